// Calls a method of an outside value. If the name and the arguments fit a built-in method, as in `rows.map(f)`, we
// guess that it is the built-in. Any other method is an outside call. If later code contradicts a guess, the run
// restarts without it.

import type { Span } from "../../../ir/span.js";
import type { Expr } from "../../../ir/syntax.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import { raise, raiseIf } from "../language/errors.js";
import { promiseOf } from "../language/promises.js";
import { get } from "../language/properties.js";
import type { Machine } from "../state/machine.js";
import type { Seq } from "../state/sequence.js";
import { mapGuarded, rootsOf, shownName } from "../state/trail.js";
import type { Atom, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { arrayView, isArray, noteUse, slices } from "./array-views.js";
import { whenAssumed } from "./assumptions.js";
import { boundaryOf, learn } from "./boundary.js";
import { converted, outsideText } from "./conversions.js";
import { hideCallsThrough, patternsInClauses } from "./hidden-calls.js";
import { isPositional, isTrackedMember, memberOf } from "./members.js";
import { whenMatched } from "./names.js";
import { atomOf, type Kind, numberOf, onlyOutside } from "./values.js";
import { isSchema } from "./zod.js";

type Use = "array" | "string" | "number" | "date" | "promise" | "object";

interface Method {
  /** What has a built-in method of this name. */
  of: Use[];
  /** Whether the arguments are those of the built-in. `repo.find({ id })` and `router.replace(url)` are not. */
  fits(args: readonly Value[]): boolean;
}

const isFunction = (value: Value | undefined): boolean =>
  value?.every(({ atom }) => v.isCallable(atom) && !atom.outside) === true;
const isTextOrPattern = (value: Value | undefined): boolean =>
  value?.every(({ atom }) => atom.kind === "string" || (atom.kind === "object" && atom.class === "RegExp")) === true;
const readsKey = (callback: Value): boolean =>
  callback.some(({ atom }) => "code" in atom && atom.code && (atom.code.fn.params.length > 1 || atom.code.fn.rest));
const upTo = (count: number) => (args: readonly Value[]) => args.length <= count;

const METHODS = new Map<string, Method>();
function define(names: string, of: Use[], fits: Method["fits"]): void {
  for (const name of names.split(" ")) METHODS.set(name, { of, fits });
}
define("map filter some every find findIndex findLast findLastIndex flatMap reduce reduceRight", ["array"], ([first]) =>
  isFunction(first));
// A `Map`, a `Headers` and a `FormData` have `forEach` too, and hand its callback a key that is no index.
define("forEach", ["array"], ([first]) => isFunction(first) && !readsKey(first as Value));
define("includes indexOf lastIndexOf slice", ["array", "string"], upTo(2));
define("at", ["array", "string"], upTo(1));
define("concat", ["array", "string"], () => true);
define("join flat toReversed toSorted", ["array"], upTo(1));
define("trim trimStart trimEnd toLowerCase toUpperCase", ["string"], upTo(0));
define("startsWith endsWith padStart padEnd substring charAt charCodeAt localeCompare", ["string"], upTo(2));
define("split match", ["string"], ([first]) => isTextOrPattern(first));
define("replace replaceAll", ["string"], (args) => args.length === 2 && isTextOrPattern(args[0]));
define("toFixed", ["number"], upTo(1));
define("getTime toISOString", ["date"], upTo(0));
define("then catch finally", ["promise"], ([first]) => isFunction(first));
define("hasOwnProperty", ["object"], (args) => args.length === 1);
define("toString", ["object"], upTo(0));

/** A package's functions are no methods of data, whatever they are called: `path.join`, `_.map`. */
const isLibrary = ({ trail }: Outside): boolean =>
  [...trail.names.keys()].some(({ exported, isResult }) => exported && !isResult) &&
  [...trail.places.keys()].every(({ root }) => root.isImport);

export function mayBeBuiltIn(m: Machine, outside: Outside, key: string | undefined): boolean {
  if (key === undefined || !METHODS.has(key) || isLibrary(outside) || outside.prototype) return false;
  const { assumptions, inClause, isShallow } = boundaryOf(m);
  if (isShallow || isSchema(m, outside)) return false;
  const names = mapGuarded(outside.trail.names, (name) => name.member(key));
  const patterns = [...assumptions.map(({ pattern }) => pattern), ...patternsInClauses(m)];
  return inClause || patterns.every((pattern) => whenMatched(pattern, names) === FALSE);
}

export const fitsBuiltIn = (key: string, args: Seq): boolean =>
  args.items !== undefined && METHODS.get(key)?.fits(args.items) === true;

/** The places at which a method of an outside value has been taken for a built-in one. */
const guesses = (): Set<string> => new Set();

const guessAt = (at: Span | undefined): string => `the method at ${at?.file}:${at?.end} is no built-in`;

const discarded = new WeakSet<Expr>();

/** Notes that nothing uses the value of an expression. */
export function noteDiscarded(expr: Expr): void {
  discarded.add(expr.kind === "await" ? expr.operand : expr);
}

/** The statement `socket.join(room);` is there for its effect, and a built-in that takes no function has none. */
export function isWrongGuess(m: Machine, call: Expr, args: Seq): boolean {
  return (discarded.has(call) && !isFunction(args.items?.[0])) || boundaryOf(m).lessons.has(guessAt(call.at));
}

/**
 * Reads a property that the code names. In `cursor.map(f).toArray()`, that is something which no array has. So `map` was
 * not the built-in, and the run starts again. Otherwise the path would end in a `TypeError`, and hide all that follows.
 */
export function readProperty(m: Machine, holder: Value, key: Atom): Value {
  const withdraw = (): void => {
    for (const guess of m.own(guesses)) learn(m, guess);
  };
  const isBuiltInResult = ({ atom }: Value[number]): boolean =>
    atom.kind === "object" ? /^(Array|Promise)$/.test(atom.class) : !atom.outside || holder.length === 1;
  const isNothing = (value: Value): boolean => value.every(({ atom }) => atom.kind === "undefined" && !atom.outside);
  // The built-in `forEach` gives nothing.
  if (isNothing(holder)) withdraw();
  const found = get(m, holder, key);
  if (isNothing(found) && holder.every(isBuiltInResult)) withdraw();
  return found;
}

const native = (name: string): Value => v.of({ kind: "native", name, callable: true });

/** Calls a built-in method on an outside value. `cases` are the kinds that it may still be. */
export function callAsBuiltIn(m: Machine, outside: Outside, cases: Value, key: string, args: Value[]): Value {
  const uses = METHODS.get(key)?.of ?? [];
  const call = (owner: string, self: Value): Value =>
    m.language.call(m, native(`${owner}.prototype.${key}`), self, args);
  if (!boundaryOf(m).inClause && !uses.includes("object")) m.own(guesses).add(guessAt(m.at));
  if (uses.includes("promise"))
    return call(
      "Promise",
      promiseOf(m, () => cases, false),
    );
  if (uses.includes("object")) return key === "toString" ? outsideText(m, outside, cases) : call("Object", cases);
  const is = (kind: Kind): Term =>
    v.holds(cases, (atom) => atom.kind === atomOf(outside, kind).kind && !v.isCallable(atom));
  const object = atomOf(outside, "object");
  const asObject = (): Value => {
    if (uses.includes("date")) {
      noteUse(m, outside, "date");
      const time = v.number(numberOf(m, converted(m, outside)));
      return key === "getTime" ? time : call("Date", m.language.construct(m, native("Date"), [time]));
    }
    // A clause has to hold whatever the value is, so it takes nothing for granted.
    if (boundaryOf(m).inClause) raiseIf(m, t.not(isArray(m, object)), "TypeError");
    if (key !== "forEach") m.assume(isArray(m, object));
    const guess = guessAt(m.at);
    const result = call("Array", v.of(arrayView(m, outside)));
    for (const { atom } of key === "slice" ? result : []) m.own(slices).set(atom, guess);
    return result;
  };
  const ways: [Term, () => Value][] = [];
  if (uses.includes("array") || uses.includes("date")) ways.push([is("object"), asObject]);
  if (uses.includes("string")) ways.push([is("string"), () => call("String", v.of(atomOf(outside, "string")))]);
  if (uses.includes("number")) ways.push([is("number"), () => call("Number", v.of(atomOf(outside, "number")))]);
  // A decimal, as a database gives for money, has `toFixed` too.
  if (uses.includes("number") && !boundaryOf(m).inClause)
    ways.push([is("object"), () => call("Number", v.number(numberOf(m, converted(m, outside))))]);
  return m.cases([...ways, [t.not(t.anyOf(ways.map(([when]) => when))), () => raise(m, "TypeError")]]);
}

/** What a chain such as `this.gateway.refunds` gives, read without asking whether each link is there. */
export interface Chain {
  value: Value;
  /** When a link that is data is `null` or `undefined`. A service that is missing makes the call fail instead. */
  isBroken: Term;
}

export function breakAt(m: Machine, { isBroken }: Chain): void {
  raiseIf(m, isBroken, "TypeError");
}

/** One more link of a chain. Returns nothing if it must be read in the ordinary way. */
export function extendChain(m: Machine, chain: Chain, expr: Expr & { kind: "member" }): Chain | undefined {
  const outside = onlyOutside(chain.value);
  const key: Atom | undefined = expr.key.kind === "literal" ? v.textAtom(String(expr.key.value)) : undefined;
  if (!outside || !key || expr.optional || expr.private || isPositional(key) || isTrackedMember(m, outside, key))
    return undefined;
  const isService = rootsOf(outside.trail).every(({ kind }) => kind === "service");
  const isBroken = isService ? chain.isBroken : t.or(chain.isBroken, v.holds(chain.value, v.isNullish));
  return { value: unobserved(m, () => memberOf(m, outside, key).value), isBroken };
}

/** Reads without recording the read. Replacing a service's method changes nothing, since any call may do anything. */
function unobserved<T>(m: Machine, read: () => T): T {
  const boundary = boundaryOf(m);
  boundary.readsCallee = true;
  try {
    return read();
  } finally {
    boundary.readsCallee = false;
  }
}

/**
 * Ends a chain at the function that is called. If that is assumed never to fail, no link before it is missing either.
 */
export function endChain(m: Machine, chain: Chain): void {
  const names = onlyOutside(chain.value)?.trail.names ?? new Map();
  const neverFails = whenAssumed(m, names, ({ pure, harmless }) => pure || harmless);
  raiseIf(m, t.and(chain.isBroken, t.not(neverFails)), "TypeError");
}

/** `f.call(x)`, `f.apply(x)` and `f.bind(x)` make a call of `f` under another name. */
export function noteIndirectCall(m: Machine, holder: Value, key: string | undefined): void {
  if (!/^(call|apply|bind)$/.test(key ?? "")) return;
  for (const { trail } of v.outsidesIn(holder)) hideCallsThrough(m, trail.names, `${shownName(trail.names)}.${key}`);
}
