// Tracks what the outside can reach. Passing a value to an outside call exposes every object inside it, for the rest of
// the run.
import { bare } from "../../../ir/bare-type.js";
import type { Type } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import { holdsObjects } from "../inputs/sharing.js";
import * as n from "../numbers/num.js";
import type { Content } from "../state/content.js";
import { aliases } from "../state/equality.js";
import type { Machine } from "../state/machine.js";
import { type Cell, isModuleState } from "../state/state.js";
import { type Exposure, type Guarded, type Name, Place, rootsOf, type Trail } from "../state/trail.js";
import type { Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { bookkeepingCell, boundaryOf, changeFlag, increment, momentOf } from "./boundary.js";
import { hideCallsIn, hideCallsThrough } from "./hidden-calls.js";
import { noteWrite } from "./late-accesses.js";
import { bareName } from "./names.js";

export type Exposable = Cell | Obj | Place;

/** What the outside could reach from some values. */
export interface Reach {
  /** Objects that the program made, and typed arguments. */
  objects: Set<Obj>;
  places: Set<Place>;
  functions: Set<Obj>;
  /** Tracked code that it could run, such as the methods of an instance. */
  code: Set<object>;
  names: Guarded<Name>[];
}

const isPrototype = (content: Content): boolean =>
  content.props.entries.some(({ key, hidden }) => hidden && v.nameOf(key) === "constructor");

/** The values in an object that the run has listed one by one, and a sample of any others. */
function valuesIn(m: Machine, { props, items, entries }: Content): Value[] {
  const tables = entries ? [props, entries] : [props];
  const listedValues = tables.flatMap((table) => table.entries.flatMap(({ key, value }) => [v.of(key), value]));
  const sampleValues = tables.map(({ base }) => base?.(v.textAtom(m.fresh("key", t.STRING))).value ?? []);
  return [...listedValues, ...sampleValues, ...(items?.items ?? (items ? [items.at(m.fresh("k", t.INT))] : []))];
}

function reachOf(m: Machine, values: readonly Value[]): Reach {
  const reach: Reach = { objects: new Set(), places: new Set(), functions: new Set(), code: new Set(), names: [] };
  const seen = new Set<Obj>();
  const pending = [...values];
  const follow = (trail: Trail | undefined): void => {
    if (trail) reach.names.push(trail.names);
    for (const place of trail?.places.keys() ?? []) reach.places.add(place);
    for (const { related = [], borrowed = [], code = [] } of rootsOf(trail)) {
      for (const place of related) reach.places.add(place);
      for (const syntax of code) reach.code.add(syntax as object);
      pending.push(...borrowed.map(v.of));
    }
  };
  let readLog = false;
  for (const value of pending)
    for (const { atom } of value) {
      if (atom.kind === "accessor") pending.push(atom.get ?? [], atom.set ?? []);
      if (atom.kind !== "object" || seen.has(atom)) continue;
      seen.add(atom);
      m.spend(1);
      follow(atom.trail);
      for (let link = atom.proto; link.kind === "object" && !link.outside; link = link.proto) {
        const content = m.storedContent(link);
        if (!content || !isPrototype(content)) pending.push(v.of(link));
        else
          for (const method of valuesIn(m, content).flat())
            if ("code" in method.atom && method.atom.code) {
              reach.code.add(method.atom.code.fn);
              // The methods of a class that this call has made can write to the call's variables.
              if (!link.origin) pending.push([method]);
            }
      }
      if (atom.input) {
        if (!atom.input.isOutside && !atom.call) reach.objects.add(atom);
        // An argument may hold whatever the function has stored in any of them.
        for (let write = readLog ? undefined : m.state.log; write; write = write.previous)
          if (!write.target.input?.isOutside) pending.push(...valuesIn(m, m.storedContent(write.target)));
        readLog = true;
        continue;
      }
      if (atom.declares && atom.origin) reach.code.add(atom.origin.syntax as object);
      else (atom.call ? reach.functions : reach.objects).add(atom);
      const content = atom.declares && atom.origin ? undefined : m.storedContent(atom);
      if (content) pending.push(...valuesIn(m, content));
    }
  return reach;
}

/** Objects that stand for many, such as the elements that a loop made, share one record. */
const vagueObjects = (): { exposure?: Exposure } => ({});

export function exposureOf(m: Machine, target: Exposable): Exposure | undefined {
  if (target instanceof Place) return target.exposure;
  // Module state is exposed from the start, at a time that the clock never shows.
  if (!target.exposure && isModuleState(target)) target.exposure = exposedBefore(`\`${target.origin?.name}\``);
  return target.exposure ?? (isVague(target) ? m.own(vagueObjects).exposure : undefined);
}

export const exposedBefore = (by: string): Exposure => ({ since: bookkeepingCell("exposure", v.number(-1), 0), by });

const isVague = (target: Exposable): boolean => "vague" in target && target.vague === true && !target.input;

/** The condition under which the outside may have changed something since we last knew its contents. */
export function isStale(m: Machine, exposure: Exposure | undefined, now: n.Num): Term {
  if (!exposure) return FALSE;
  const differs = (atom: v.Atom): Term | boolean => atom.kind === "number" && t.not(n.equals(atom.num, now));
  const stale = m.decide(v.holds(m.storedValue(exposure.since), differs));
  return stale === FALSE ? FALSE : t.and(stale, changeFlag(m, exposure.by));
}

export const isExposed = (m: Machine, exposure: Exposure | undefined): boolean =>
  exposure !== undefined && m.storedValue(exposure.since).every(({ atom }) => atom.kind === "number");

/** Arguments and outside values go by the clock alone, since writes to them are logged by identity. */
const timeFor = (m: Machine, target: Exposable): n.Num =>
  target instanceof Place || "input" in target ? m.count(m.clock) : momentOf(m);

/** By the cell of each record, what it is the record of. */
const exposedTargets = (): Map<Cell, Exposable> => new Map();

/** Marks one thing, and nothing that it holds. */
export function markExposed(m: Machine, target: Exposable, by: string): void {
  const boundary = boundaryOf(m);
  boundary.isObserved = true;
  let exposure = exposureOf(m, target);
  if (!exposure) {
    const owner = isVague(target) ? m.own(vagueObjects) : target;
    const isShared = owner !== target || "input" in target;
    const serial = target instanceof Place ? target.root.serial : target.serial;
    exposure = { since: bookkeepingCell("exposure", v.UNDEFINED, isShared ? 0 : serial), by };
    owner.exposure = exposure;
    m.own(exposedTargets).set(exposure.since, target);
    if ("input" in target) boundary.exposedArguments.push(target);
  }
  if (isExposed(m, exposure)) return;
  noteWrite(m, target);
  if ("input" in target) m.writes.push({ target, when: m.path.term, handedTo: by, at: m.at });
  const now = v.number(timeFor(m, target));
  const since = m.storedValue(exposure.since);
  m.write(
    exposure.since,
    v.mapCases(since, (atom) => (atom.kind === "number" ? v.of(atom) : now)),
  );
}

/** Whether nothing can change an object, whoever holds it. */
function isImmutable(m: Machine, object: Obj): boolean {
  if (object.origin?.loaded && !isModuleState(object) && !object.input) return true;
  return object.class === "Promise" || (object.frozen !== undefined && m.decide(object.frozen) === TRUE);
}

export interface Handing {
  /** The name of the call. */
  by: string;
  /** It changes nothing that it is handed, though it may still call the functions among that. */
  readOnly?: boolean;
  /** It is known to make no call through the outside values that it is handed. */
  isInert?: boolean;
  /** The object whose method is called. Calling one method is no way to hide a call of another. */
  receiver?: Value;
  /** Runs a function that it was handed. By default that gets arguments of which nothing is known. */
  runCallback?(fn: Obj): void;
}

/** Lets a call reach these values. */
export function handOver(m: Machine, values: readonly Value[], handing: Handing): Reach {
  const { by, readOnly, isInert } = handing;
  const boundary = boundaryOf(m);
  const reach = reachOf(m, values);
  if (!isInert) {
    for (const names of reach.names) hideCallsThrough(m, names, by);
    const help = `If it runs none of the code that it is handed, never fails and changes nothing, say so in the spec: \`assume ${bareName(by)} { harmless }\`.`;
    for (const syntax of reach.code)
      hideCallsIn(m, syntax, `code that is handed to \`${by}\``, by.includes(" ") ? undefined : help);
  }
  const asArguments = [...reach.places];
  const { objects, places, functions } = reachOf(m, [handing.receiver ?? []]);
  for (const object of objects) reach.objects.add(object);
  for (const place of places) reach.places.add(place);
  for (const fn of functions) reach.functions.add(fn);
  for (const object of [...reach.objects, ...reach.functions]) {
    object.sharedAt ??= boundary.answers.length;
    boundary.sharesArguments ||= object.input !== undefined;
  }
  if (!readOnly) {
    for (const object of reach.objects) if (!isImmutable(m, object)) markExposed(m, object, by);
    for (const place of reach.places) markExposed(m, place, by);
    for (const { exposure } of asArguments) if (exposure) exposure.wasArgument = true;
  }
  for (const fn of reach.functions) (handing.runCallback ?? (() => m.language.runCallback(m, fn, by)))(fn);
  return reach;
}

/** Exposes one thing with all that it holds. */
export function expose(m: Machine, target: Exposable, by: string): void {
  if (target instanceof Place) markExposed(m, target, by);
  else if (target.kind === "object") handOver(m, [v.of(target)], { by });
  else {
    const held = m.storedValue(target);
    markExposed(m, target, by);
    handOver(m, [held], { by });
  }
}

/** Gives the outside a turn: the clock moves on, so everything exposed becomes stale. */
export function advance(m: Machine): void {
  const { rewritten, isObserved } = boundaryOf(m);
  if (!isObserved) return;
  exposeRewritten(m, rewritten);
  increment(m, m.clock);
}

const rescanning = (): { isActive: boolean } => ({ isActive: false });

/** What was stored in an exposed object is exposed too. */
function exposeRewritten(m: Machine, rewritten: ReadonlySet<Cell | Obj>): void {
  const scan = m.own(rescanning);
  if (scan.isActive) return;
  scan.isActive = true;
  try {
    for (const target of [...rewritten]) {
      const exposure = "input" in target ? argumentExposures(m, target)[0]?.exposure : exposureOf(m, target);
      if (!exposure || m.storedValue(exposure.since).every(({ atom }) => atom.kind !== "number")) continue;
      const held = target.kind === "cell" ? [m.storedValue(target)] : valuesIn(m, m.storedContent(target) ?? EMPTY);
      handOver(m, held, { by: exposure.by });
    }
  } finally {
    scan.isActive = false;
  }
}

const EMPTY: Content = { props: { entries: [] } };

/** Whether a value of this type holds no other object. */
function isFlat(full: Type): boolean {
  const type = bare(full);
  if (type.kind === "array" || type.kind === "set") return !holdsObjects(type.element);
  if (type.kind === "tuple") return !type.elements.some(holdsObjects);
  if (type.kind === "map") return !holdsObjects(type.key) && !holdsObjects(type.value);
  return type.kind === "date" || type.kind === "bytes";
}

/** The records that bear on a typed argument. An object may hold any other, in a property that its type leaves out. */
export function argumentExposures(m: Machine, object: Obj): { exposure: Exposure; when: Term }[] {
  return boundaryOf(m).exposedArguments.flatMap((handed) => {
    const when = handed.input && isFlat(handed.input.type) ? aliases(handed, object) : TRUE;
    return when === FALSE || !handed.exposure ? [] : [{ exposure: handed.exposure, when }];
  });
}
