// The prover assumes that an outside value does not change until it is passed to an outside call. This file models the
// common exceptions:
//
//     await sleep(); signal.aborted;   // the platform sets it
//     await next(); ctx.status;        // `next` already knows `ctx`
//     dotenv.config(); process.env.X;  // every package knows `process.env`
//     s = store.get(); store.set(x);   // `s` may be a part of `store`

import type { Span } from "../../../ir/span.js";
import * as t from "../../../solver/index.js";
import { strictlyEqual } from "../state/equality.js";
import type { Machine } from "../state/machine.js";
import type { Cell } from "../state/state.js";
import { type Name, type Place, rootsOf, shownName, stepInto, type Trail } from "../state/trail.js";
import type { Obj, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { bookkeepingCell, boundaryOf, changeFlag, learn } from "./boundary.js";
import type { Call } from "./calls.js";
import { markExposed } from "./exposure.js";
import { onlyOutside, outsideAt } from "./values.js";

/** The state of a signal, a stream, a socket, a response, a child process or a React ref. */
export const LIVE_PROPERTY: RegExp =
  /^(aborted|headersSent|(writ|read)able(Ended|Finished)?|destroyed|closed|(dis)?connected|listening|readyState|bodyUsed|exitCode|killed|current|currentTarget|onLine)$/;

/** What a property holds now, given what it held when its object was last handed on. */
export function liveValue(m: Machine, holder: Outside, name: string | undefined, earlier: Value): Value {
  if (name === undefined || !LIVE_PROPERTY.test(name)) return earlier;
  boundaryOf(m).isObserved = true;
  const id = m.symbol(`live ${name}`, t.INT, [holder.id, m.count(m.clock).value]);
  const now = outsideAt(m, id, stepInto(holder.trail, name)).cases;
  return v.merge(changeFlag(m, `the owner of \`${name}\``), now, earlier);
}

/** The `next` of a middleware runs the later handlers, which are given the same request. */
export function noteMiddleware(args: readonly Value[]): void {
  const outsides = args.flatMap(v.outsidesIn);
  for (const root of outsides.flatMap(({ trail }) => rootsOf(trail)))
    if (root.label === "next") root.knows = outsides.map(({ cases }) => cases);
}

export const ENVIRONMENT_NAME: RegExp = /^(globalThis\.)?process\.env$/;

/** The values of `process.env` that the run has read. */
export const environments = (): Value[] => [];

export const isEnvironment = ({ trail }: Obj): boolean =>
  rootsOf(trail).some(({ label }) => ENVIRONMENT_NAME.test(label));

const loadsEnvironment = ({ text, exported }: Name): boolean =>
  /\b(dotenv|loadEnv)/.test(`${exported?.module} ${text}`);

/** What a function can reach without being handed it. */
export function knownTo(m: Machine, callee: Trail): Value[] {
  const known = rootsOf(callee).flatMap(({ knows = [] }) => knows);
  return [...callee.names.keys()].some(loadsEnvironment) ? [...known, ...m.own(environments)] : known;
}

const lookups = (): { args: readonly Value[]; place: Place }[] => [];

function isSameValue(a: Value, b: Value): boolean {
  const id = onlyOutside(a)?.id;
  return id ? id === onlyOutside(b)?.id : strictlyEqual(a, b) === t.TRUE;
}

/**
 * Links the results of two equal calls, such as `cache.get("k")`. They may be one object, so a change to either changes
 * both.
 */
export function noteLookup(m: Machine, args: readonly Value[], place: Place): void {
  for (const earlier of m.own(lookups)) {
    const isRepeated =
      earlier.place.label === place.label &&
      earlier.args.length === args.length &&
      earlier.args.every((arg, i) => isSameValue(arg, args[i] as Value));
    if (!isRepeated) continue;
    earlier.place.root.twins = [...(earlier.place.root.twins ?? []), place];
    place.root.twins = [...(place.root.twins ?? []), earlier.place];
  }
  m.own(lookups).push({ args, place });
}

const WRITING_METHOD =
  /^(set|add|put|push|pop|shift|unshift|splice|append|insert|update|patch|merge|assign|delete|remove|clear|reset|inc|dec|increment|decrement|toggle|dispatch|mutate|apply|reload|refresh)($|[A-Z])/;

/** The text of a call's first argument, if that is a constant such as the key in `context.get("user")`. */
function keyIn([first]: readonly Value[]): string | undefined {
  const atom = v.only(first);
  return atom?.kind === "string" ? v.nameOf(atom) : undefined;
}

interface OwnedAnswer {
  owner: Place;
  key: string | undefined;
  answer: Place;
  /** It is the whole state of a store, which any method but a getter may change. */
  isState: boolean;
  /** Is true on the paths that have made the call. */
  isGiven: Cell;
}

const ownedAnswers = (): OwnedAnswer[] => [];

/** Notes that a method of an outside object has given an answer, which may be a part of that object. */
export function noteOwner(m: Machine, callee: Trail, args: readonly Value[], answer: Place): void {
  for (const { parent: owner, key: method } of callee.places.keys()) {
    if (!owner || WRITING_METHOD.test(method)) continue;
    const isGiven = bookkeepingCell("exposure", v.boolean(false), answer.root.serial);
    m.write(isGiven, v.boolean(true));
    m.own(ownedAnswers).push({
      owner,
      key: keyIn(args),
      answer,
      isGiven,
      isState: /^get(State|Snapshot)$/.test(method),
    });
  }
}

/** Lets a method that writes change the parts which its object has given out. A unit of work's `flush` also changes its rows. */
export function changeOwnedAnswers(m: Machine, callee: Trail, args: readonly Value[], by: string): void {
  const written = keyIn(args);
  for (const { parent, key: method } of callee.places.keys())
    for (const { owner, key, answer, isGiven, isState } of m.own(ownedAnswers)) {
      const isOtherKey = key !== undefined && written !== undefined && key !== written;
      const writes = isState ? !/^(get|has|is)/.test(method) : WRITING_METHOD.test(method);
      const isWritten = method === "flush" || (writes && !answer.root.wasAwaited && !isOtherKey);
      if (owner === parent && isWritten && v.truthy(m.storedValue(isGiven)) !== t.FALSE) markExposed(m, answer, by);
    }
}

/** The places of the entries that `get` has taken from a table, such as a `Map` in a field. */
export function entriesTakenFrom(m: Machine, table: Place): Place[] {
  const isEntry = ({ owner, answer, isGiven }: OwnedAnswer): boolean =>
    owner === table &&
    /\.(get|at)\(\)$/.test(answer.label) &&
    !answer.root.wasAwaited &&
    v.truthy(m.storedValue(isGiven)) !== t.FALSE;
  return m
    .own(ownedAnswers)
    .filter(isEntry)
    .map(({ answer }) => answer);
}

/** A part of an object, and those of its methods that also change the rest, as `url.searchParams.set` changes `url.href`. */
const LINKED_WRITE =
  /^((searchParams|classList|style)\.(set|append|delete|sort|add|remove|toggle|replace)\w*|session\.(destroy|regenerate|reload))$/;

export function changeLinkedObjects(m: Machine, callee: Trail, by: string): void {
  for (const { parent: part, key: method } of callee.places.keys())
    if (part?.parent && LINKED_WRITE.test(`${part.key}.${method}`)) markExposed(m, part.parent, by);
}

/** A request gives the same each time that it is asked for one of its parts. */
const REQUEST_GETTER =
  /(?:^|\.)(?:req\.(?:param|query|header|valid)|(?:searchParams|params|formData|form|data|headers|cookies)\.get)$/;
const PLAIN_KEY = /^[\w.-]+$/;

const requestParts = (): { name: string; receiver: t.Term; key: string; id: t.Term }[] => [];

/** A lesson: the run calls a writing method of the table at this place. */
const writesTo = (table: Place): string => `writes to ${table.label}`;

/** Makes a second `c.req.param("id")` give what the first did, unless anything may have written to what it reads. */
export function repeatRequestPart(m: Machine, { callee, self, args }: Call, given: Value): void {
  const name = shownName(callee.names);
  const tables = [...callee.places.keys()].flatMap(({ parent }) => parent ?? []);
  const parts = m.own(requestParts);
  const receiver = onlyOutside(self)?.id;
  const wasRead = parts.some((each) => receiver !== undefined && t.same(each.receiver, receiver));
  if (wasRead && WRITING_METHOD.test(name.slice(name.lastIndexOf(".") + 1)))
    for (const table of tables) learn(m, writesTo(table));
  const key = keyIn(args.items ?? []) ?? "";
  const id = onlyOutside(given)?.id;
  if (!REQUEST_GETTER.test(name) || !PLAIN_KEY.test(key) || !receiver || !id) return;
  const mayHaveChanged = (table: Place): boolean =>
    boundaryOf(m).lessons.has(writesTo(table)) || table.holders.some(({ exposure }) => exposure?.wasArgument);
  // Hono's `req` has no method that writes.
  if (name.endsWith(".get") && tables.some(mayHaveChanged)) return;
  const first = parts.find((each) => each.name === name && each.key === key && t.same(each.receiver, receiver));
  if (first) m.assume(t.eq(id, first.id));
  else parts.push({ name, receiver, key, id });
}

const MAKES_ITERATOR = /^(keys|values|entries|matchAll|iterate)$/;

/** By an iterator's identity, where it was first iterated. */
const firstUses = (): Map<t.Term, Span | undefined> => new Map();

/** An iterator has nothing left for a second loop. */
export function noteIteration(m: Machine, { id, trail }: Outside, at: Span | undefined): void {
  const isIterator = [...trail.names.keys()].some(
    ({ segments, isResult }) => isResult && MAKES_ITERATOR.test(segments?.at(-1) ?? ""),
  );
  // The two sides of a comparison each have a first use.
  if (!isIterator || boundaryOf(m).comparing) return;
  const uses = m.own(firstUses);
  if (!uses.has(id)) uses.set(id, at);
  if (uses.get(id)?.start !== at?.start) m.giveUp("using an iterator twice");
}
