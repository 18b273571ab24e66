// Reads and writes the objects and variables that the outside can reach.
//
// After the outside has had a turn, their contents are unknown. They are then read from a new *version*: an arbitrary
// value that depends on the object's identity and on the clock. So two reads between the same turns agree.

import type { Type } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import { objectOf } from "../inputs/fresh.js";
import * as n from "../numbers/num.js";
import { type Content, mergeContents } from "../state/content.js";
import type { Machine } from "../state/machine.js";
import { type Cell, isModuleState } from "../state/state.js";
import { byKey, lookUp } from "../state/table.js";
import {
  type Exposure,
  type Guarded,
  Name,
  type Place,
  rootsOf,
  some,
  type Trail,
  trailFrom,
  unite,
} from "../state/trail.js";
import type { Obj, ObjectClass, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { boundaryOf, changeFlag, increment, meetOutside, momentOf, plus, someCount } from "./boundary.js";
import { advance, argumentExposures, exposureOf, handOver, isExposed, isStale, markExposed } from "./exposure.js";
import { noteRead, noteWrite } from "./late-accesses.js";
import { contentInThePast } from "./past.js";
import { isEnvironment } from "./self-changing.js";
import { whenChangedByOthers } from "./shared-names.js";
import { traceWrite } from "./trace.js";
import { alsoNamed, newRoot, outsideAt, UNKNOWN } from "./values.js";

const ANY_OBJECT: Type = { kind: "object", properties: [] };

/** What an object of each class may hold after the outside has changed it. */
const ANY_CONTENTS: Partial<Record<ObjectClass, Type>> = {
  Array: { kind: "array", element: UNKNOWN },
  Uint8Array: { kind: "bytes" },
  Map: { kind: "map", key: UNKNOWN, value: UNKNOWN },
  Set: { kind: "set", element: UNKNOWN },
  Date: { kind: "date" },
};

function anyContents(m: Machine, like: Obj, version: Term, trail: Trail): Content {
  const source = { name: "version", args: [version], valid: TRUE, root: "", trail, isOutside: true };
  const object = objectOf(m, ANY_CONTENTS[like.class] ?? ANY_OBJECT, source, version);
  // Its own properties hide none of its class's methods.
  if (like.proto.kind === "object") object.proto = like.proto;
  return object.initial as Content;
}

/** The outside arguments of a run, any of which may be another. */
export const aliasedArguments = (): { outside: Outside; place: Place }[] => [];

/** The condition under which the value at a place may have changed. */
function whenChanged(m: Machine, place: Place): Term {
  const now = m.count(m.clock);
  const { changedBy, related = [], borrowed = [], twins = [], isConstant } = place.root;
  if (isConstant) return FALSE;
  const around = related.flatMap((other) => [...other.holders, ...other.descendants]);
  const handedTwins = twins.filter(({ exposure }) => exposure?.wasArgument);
  const exposures = [...place.holders, ...around, ...handedTwins].map(({ exposure }) => exposure);
  if (!exposures.some((exposure) => isExposed(m, exposure))) noteRead(m, place);
  if (changedBy !== undefined) boundaryOf(m).isObserved = true;
  const peers = m.own(aliasedArguments);
  const own = peers.find((peer) => peer.place.root === place.root);
  const throughPeers = peers
    .filter((peer) => own && peer !== own && peer.place.exposure?.wasArgument)
    .map((peer) => t.and(t.eq(peer.outside.id, own?.outside.id as Term), isStale(m, peer.place.exposure, now)));
  return t.or(
    changedBy === undefined ? FALSE : changeFlag(m, changedBy),
    ...exposures.map((exposure) => isStale(m, exposure, now)),
    ...borrowed.map((object) => isStale(m, object.exposure, object.input ? now : momentOf(m))),
    ...throughPeers,
    whenChangedByOthers(m, place),
  );
}

/** The condition under which an argument or an outside object may have changed. */
function whenInputChanged(m: Machine, object: Obj): Term {
  // A module may have loaded long ago, so what it read then tells nothing of now.
  if (m.origin && object.input?.isOutside && !rootsOf(object.trail).every(({ isConstant }) => isConstant)) return TRUE;
  if (object.input?.isOutside) return some(object.trail?.places ?? new Map(), (place) => whenChanged(m, place));
  const now = m.count(m.clock);
  return t.anyOf(argumentExposures(m, object).map(({ exposure, when }) => t.and(when, isStale(m, exposure, now))));
}

/** An Int that identifies an outside object together with what it holds now. */
export function versionOf(m: Machine, object: Obj, changed: Term = whenInputChanged(m, object)): Term {
  const id = object.input?.id as Term;
  return changed === FALSE ? id : t.ite(changed, m.symbol("version", t.INT, [id, m.count(m.clock).value]), id);
}

/** Each object as it is between two turns of the outside, by its version. */
const versions = (): Map<Obj | Outside, Map<Term, Obj[]>> => new Map();

const rounds = (): Map<Obj, Map<unknown, Obj>> => new Map();

/** A typed argument after concurrent calls of the same code have run. It may hold any other contents of its type. */
function afterOtherCalls(m: Machine, object: Obj): Obj {
  const { input, initial } = object;
  const round = m.count(m.rounds);
  if (!input || !initial || input.isOutside || round.known === 0) return object;
  const { when = FALSE, keys } = boundaryOf(m).concurrent?.(object) ?? {};
  if (when === FALSE) return object;
  const known = m.own(rounds).get(object) ?? new Map<unknown, Obj>();
  const earlier = known.get(round.known ?? round.value);
  if (earlier) return earlier;
  const id = m.symbol("round", t.INT, [input.id, round.value]);
  const source = { name: "round", args: [id], valid: TRUE, root: input.root, trail: object.trail };
  const other = Object.assign(objectOf(m, input.type, source, id), { proto: object.proto }).initial as Content;
  const base = byKey((key) => lookUp((!keys || keys(v.nameOf(key)) ? other : initial).props, key));
  const renewed = keys ? { ...initial, props: { ...initial.props, base } } : other;
  const hasWaited = t.and(when, t.lt(n.ZERO, round.value));
  const isLost: Obj["isLost"] = (write) => t.and(when, t.not(t.eq(write.round, round.value)));
  const current = { ...object, initial: mergeContents(hasWaited, renewed, initial), isLost };
  m.own(rounds).set(object, known.set(round.known ?? round.value, current));
  return current;
}

/** The input with the contents that the outside left in it. The function's own logged writes are applied on top. */
export function currentVersion(m: Machine, object: Obj): Obj {
  const changed = whenInputChanged(m, object);
  const typed = afterOtherCalls(m, object);
  if (changed === FALSE && !object.outside) return typed;
  const version = versionOf(m, object, changed);
  const kind = object.class === "opaque" ? "Object" : object.class;
  const owner = object.outside ?? typed;
  const time = m.count(m.clock).value;
  const known = m.own(versions).get(owner) ?? new Map<Term, Obj[]>();
  const earlier = known.get(version)?.find((each) => each.class === kind);
  if (earlier) return earlier;
  const trail = object.input?.isOutside ? (object.trail as Trail) : changedArgument(m, object);
  const anything = anyContents(m, object, version, trail);
  const current: Obj = {
    ...object,
    class: kind,
    call: undefined,
    initial: typed.initial ? mergeContents(changed, anything, typed.initial) : anything,
    exposure: undefined,
    isLost: (write) => t.or(t.and(changed, t.not(t.eq(write.time, time))), typed.isLost?.(write) ?? FALSE),
  };
  m.own(versions).set(owner, known.set(version, [...(known.get(version) ?? []), current]));
  return current;
}

/** What the outside leaves in an argument goes by the argument's names, and may change again at any turn. */
function changedArgument(m: Machine, object: Obj): Trail {
  const { places, names } = stateTrail(m, argumentExposures(m, object)[0]?.exposure.by ?? "a call");
  return { places, names: object.trail?.names ?? names };
}

function stateTrail(m: Machine, changedBy: string, target?: Cell | Obj): Trail {
  const origin = target?.origin?.loaded ? target.origin : undefined;
  const code = origin && [origin.syntax, ...(boundaryOf(m).program?.bindings[origin.id]?.assigned ?? [])];
  const moduleState = origin && target?.kind;
  const root = newRoot(m, { kind: "state", label: origin?.name ?? "changed", changedBy, code, moduleState });
  return trailFrom({ ...root, serial: target?.serial ?? 0 }, origin ? [new Name([origin.name])] : []);
}

interface OutsideView {
  id: Term;
  trail: Trail;
  contents: Map<Term, Content>;
}

/** How each exposed object or variable of the program looks from the outside. */
const outsideViews = (): Map<Cell | Obj, OutsideView> => new Map();

/** Gives the Int that stands for an exposed object. A comparison sets this, so that both sides agree on it. */
export const identities = (): { of?(target: Cell | Obj): Term | undefined } => ({});

function outsideViewOf(m: Machine, target: Cell | Obj, exposure: Exposure): OutsideView & { version: Term } {
  const view = m.own(outsideViews).get(target) ?? {
    id: m.fresh("exposed", t.INT),
    trail: stateTrail(m, exposure.by, target),
    contents: new Map(),
  };
  m.own(outsideViews).set(target, view);
  boundaryOf(m).isObserved = true;
  meetOutside(m, isModuleState(target) ? "module state that can change" : "what an outside call was handed");
  const id = m.own(identities).of?.(target) ?? view.id;
  return { ...view, version: m.symbol("version", t.INT, [id, momentOf(m).value]) };
}

/** A place that once held `prisma.token` may still hold it, so the name must not get lost. */
function formerNames(m: Machine, value: Value): Guarded<Name> {
  const names = unite(v.outsidesIn(value).map(({ trail }) => trail.names));
  return new Map([...names.keys()].map((name) => [name, m.fresh("kept", t.BOOL)]));
}

function exposedContent(m: Machine, object: Obj, exposure: Exposure, stored: Content): Content {
  const stale = isStale(m, exposure, momentOf(m));
  if (stale === FALSE) return stored;
  if (/^(RegExp|Iterator)$/.test(object.class)) m.giveUp("an iterator or a pattern that other code may have used");
  const { version, trail, contents } = outsideViewOf(m, object, exposure);
  const known = contents.get(version);
  if (known) return mergeContents(stale, known, stored);
  const anything = anyContents(m, object, version, trail);
  const { base } = anything.props;
  const named = byKey((key) => {
    const slot = (base as NonNullable<typeof base>)(key);
    return { ...slot, value: alsoNamed(m, slot.value, formerNames(m, lookUp(stored.props, key).value)) };
  });
  const content = { ...anything, props: { ...anything.props, base: base && named } };
  contents.set(version, content);
  return mergeContents(stale, content, stored);
}

export function contentNow(m: Machine, object: Obj): Content {
  if (object.past || object.outside?.past) return contentInThePast(m, object);
  if (object.input) {
    if (rootsOf(object.trail).some(({ isUnreadable }) => isUnreadable))
      m.giveUp("looking into a value of unknown type", "Give the value a type in the contract.");
    const isFixed = object.input.old || object.class === "Function" || object.class === "Promise";
    if (!isFixed && !object.input.isOutside) noteRead(m, object);
    return m.storedContent(isFixed ? object : currentVersion(m, object));
  }
  noteRead(m, object);
  const stored = m.storedContent(object);
  const exposure = exposureOf(m, object);
  if (!exposure || object.class === "Promise") return stored;
  const isCode =
    object.call || stored.props.entries.some(({ key, hidden }) => hidden && v.nameOf(key) === "constructor");
  if (isCode && object.origin && isModuleState(object)) m.giveUpOnState(object.origin);
  return isCode ? stored : exposedContent(m, object, exposure, stored);
}

export function valueNow(m: Machine, cell: Cell): Value {
  const stored = m.storedValue(cell);
  if (!cell.constant) noteRead(m, cell);
  const exposure = cell.exposure || cell.origin ? exposureOf(m, cell) : undefined;
  const stale = isStale(m, exposure, momentOf(m));
  if (!exposure || stale === FALSE) return stored;
  const { version, trail } = outsideViewOf(m, cell, exposure);
  if (cell.role === "count") {
    const more = someCount(m, m.symbol("further calls", t.INT, [version]));
    return v.merge(stale, v.number(plus(m.count(cell), more)), stored);
  }
  return v.merge(stale, alsoNamed(m, outsideAt(m, version, trail).cases, formerNames(m, stored)), stored);
}

/** An answer may be an object that the call was given, so a write under either name shows under the other. */
function invalidateAliases(m: Machine, target: Obj): void {
  const boundary = boundaryOf(m);
  if (target.input?.isOutside) {
    const borrowed = rootsOf(target.trail).flatMap((root) => root.borrowed ?? []);
    const made = borrowed.filter(({ input }) => !input);
    handOver(m, made.map(v.of), { by: "a write", isInert: true });
    if (boundary.isObserved) increment(m, boundary.outsideWrites);
  } else if (!target.input && target.sharedAt !== undefined && target.sharedAt < boundary.answers.length) {
    for (const place of boundary.answers.slice(target.sharedAt)) markExposed(m, place, "a write");
    advance(m);
  }
}

export function writeAndNotify(m: Machine, target: Cell | Obj, store: () => void): void {
  noteWrite(m, target);
  if (target.kind === "object") invalidateAliases(m, target);
  store();
  const boundary = boundaryOf(m);
  if ("input" in target) {
    // What is written to `process.env` is turned into text.
    if (isEnvironment(target)) {
      handOver(m, [v.of(target)], { by: "a write", isInert: true });
      advance(m);
    }
    if (!target.input?.isOutside && boundary.exposedArguments.length > 0) boundary.rewritten.add(target);
    return;
  }
  const exposure = exposureOf(m, target);
  traceWrite(m, target, exposure !== undefined);
  if (!exposure) return;
  boundary.isObserved = true;
  if (!("role" in target)) boundary.rewritten.add(target);
  const now = v.number(momentOf(m));
  m.write(
    exposure.since,
    v.mapCases(m.storedValue(exposure.since), (atom) => (atom.kind === "number" ? now : v.of(atom))),
  );
}
