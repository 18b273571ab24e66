// Symbolic JavaScript values. A value is a list of cases, each with a guard and an atom of one kind. On the path where
// it is used, exactly one guard holds.
//
// `found ? 3 : null` has two cases: the number 3 under `found`, and `null` otherwise. When two values are merged, atoms
// of the same primitive kind become one atom with an `ite` in it, while different objects stay separate cases.
import type { Expr, Fn } from "../../../ir/syntax.js";
import type { Type } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import * as n from "../numbers/num.js";
import type { Content } from "./content.js";
import type { Scope } from "./scope.js";
import type { Seq } from "./sequence.js";
import type { State } from "./state.js";
import type { Exposure, Trail } from "./trail.js";

export type Atom = Obj | (NonObject & { outside?: Outside });

type NonObject =
  /** `unset` is a hole in an array, or a variable before its declaration. */
  | { kind: "undefined" }
  | { kind: "null" }
  | { kind: "unset" }
  | { kind: "boolean"; term: Term }
  | { kind: "string"; term: Term }
  | { kind: "bigint"; term: Term }
  | { kind: "symbol"; term: Term }
  | { kind: "number"; num: n.Num }
  /** Part of the standard library, by a path such as `Array.prototype.map`. */
  | { kind: "native"; name: string; callable: boolean }
  /** Found only in a table of properties. */
  | { kind: "accessor"; get?: Value; set?: Value };

/**
 * A value that the prover did not see being made. It has a case for each kind of value, so code that knows nothing of
 * the outside treats it soundly. Each of those atoms points back here, so other code can take them all at once.
 */
export interface Outside {
  /** An Int that identifies the value. Its kind, its number, its text and its properties are functions of this. */
  id: Term;
  trail: Trail;
  cases: Value;
  /** It is an instance of the tracked class that has this prototype. */
  prototype?: Obj;
  /** It is what an `await` gave, and so is no promise. */
  isAwaited?: boolean;
  /** It is another value as that was in an earlier state. */
  past?: { of: Outside; state: State };
  /** One value that is this one if `test` holds, and otherwise the other. Returns nothing if they must stay apart. */
  mergedWith(test: Term, other: Outside): Outside | undefined;
}

export type ObjectClass =
  | "Object"
  | "Array"
  | "Uint8Array"
  | "Map"
  | "Set"
  | "Function"
  | "Error"
  | "Promise"
  | "RegExp"
  | "Date"
  | "Iterator"
  /** The object or the function that an outside value may be. */
  | "opaque";

export interface Obj {
  kind: "object";
  /** Orders objects, variables and fresh names by their making. */
  serial: number;
  class: ObjectClass;
  proto: Atom;
  /** What it holds wherever the store says nothing. */
  initial?: Content;
  call?(self: Value, args: Value[]): Value;
  /** Calls it with any number of arguments. */
  spread?(self: Value, args: Seq): Value;
  construct?(args: Value[], target: Atom): Value;
  /** It existed before the call. Two such objects are the same when their `id`s are equal. */
  input?: Input;
  /** Why a write to it cannot be followed. */
  readOnly?: string;
  /** The paths on which it was frozen. */
  frozen?: Term;
  /** Its identity is not known: it may be the same object as any other. */
  vague?: boolean;
  origin?: Origin;
  /** Nothing writes to it, whatever else of its origin may change. */
  steady?: boolean;
  /** The method that made it, if its bytes may be another array's. A `slice` shares those of a `Buffer` only. */
  viewBy?: "subarray" | "slice";
  /** It is an error that the language itself throws, in words that depend on the engine. */
  isRaised?: boolean;
  /** Of a class. */
  declares?: Declared;
  /** Of an arrow function in a field, which counts as a method: the object and the key that it was made for. */
  method?: { of: Atom | undefined; key: Atom };
  /** Of a regular expression. */
  pattern?: { source: string; flags: string };
  /** Of an iterator: ends the path with a gap if its source has changed. */
  recheck?(): void;
  /** Of a function that the program made: its syntax, and the variables that it can see. */
  code?: { fn: Fn; scope: Scope };
  /** Of a promise: runs when it is awaited, before its outcome is looked at. */
  onAwait?(): void;
  /** The outside value that it is a case of, or that it shows as an array. */
  outside?: Outside;
  /** Of an argument or an answer that has a type, and of tracked code that a pattern can name. */
  trail?: Trail;
  /** Set once some path has let the outside reach it. */
  exposure?: Exposure;
  /** Set once some call was given it: how many answers there had been by then. Any later one may be this object. */
  sharedAt?: number;
  /** It is another object as that was in an earlier state. */
  past?: { of: Obj; state: State };
  /** When a logged write no longer shows, since other code has had its turn. */
  isLost?(write: { time: Term; round: Term }): Term;
  /** Where it was made. */
  site?: unknown;
}

export interface Declared {
  syntax: Expr & { kind: "class" };
  /** The keys that its private names stand for. */
  keys: ReadonlyMap<string, string>;
  /** The keys of its fields that are no methods, and of what its code assigns. */
  variable: Pick<ReadonlySet<unknown>, "has">;
  /** Its other fields, for one instance. */
  methods(self: Value): [key: string, method: Value][];
}

/** The top-level name whose initialiser made a variable or an object. */
export interface Origin {
  /** Its key in `Program.bindings`. */
  id: string;
  name: string;
  /** Its initialiser. */
  syntax: unknown;
  /** Once it is known. */
  value?: Value;
  loaded: boolean;
  /** If other code may have changed what it holds since: the names of the variables that are ever assigned. */
  volatile?: ReadonlySet<string>;
}

export interface Input {
  id: Term;
  type: Type;
  /** The parameter through which it was reached. */
  root: string;
  /** A view of it as it was on entry. */
  old?: boolean;
  /** It belongs to the outside, so that `modifies` does not cover it. */
  isOutside?: boolean;
  /** It came from a call that knew none of the typed arguments, and so is none of them. */
  isApart?: boolean;
}

export interface Case {
  guard: Term;
  atom: Atom;
}

export type Value = readonly Case[];

export const of = (atom: Atom): Value => [{ guard: TRUE, atom }];
/** The value on a path that cannot be taken. */
export const NOTHING: Value = [];
export const UNDEFINED: Value = of({ kind: "undefined" });
export const NULL: Value = of({ kind: "null" });
export const UNSET: Value = of({ kind: "unset" });

export const boolean = (term: Term | boolean): Value =>
  of({ kind: "boolean", term: typeof term === "boolean" ? t.bool(term) : term });
export const textAtom = (term: Term | string): Atom => ({
  kind: "string",
  term: typeof term === "string" ? t.text(term) : term,
});
export const string = (term: Term | string): Value => of(textAtom(term));
export const bigint = (term: Term): Value => of({ kind: "bigint", term });
export const number = (num: n.Num | number): Value =>
  of({ kind: "number", num: typeof num === "number" ? n.constant(num) : num });
export const prototypeNamed = (name: string): Atom => ({ kind: "native", name: `${name}.prototype`, callable: false });

export type Primitive = undefined | null | boolean | number | string | bigint;

export function primitive(value: Primitive): Value {
  if (value === undefined || value === null) return value === null ? NULL : UNDEFINED;
  if (typeof value === "bigint") return bigint(t.int(value));
  if (typeof value === "number") return number(value);
  return typeof value === "string" ? string(value) : boolean(value);
}

export const only = (value: Value | undefined): Atom | undefined => (value?.length === 1 ? value[0]?.atom : undefined);

export function constantOf(atom: Atom | undefined): { value: Primitive } | undefined {
  if (atom?.kind === "undefined" || atom?.kind === "null") return { value: atom.kind === "null" ? null : undefined };
  if (atom?.kind === "number") return atom.num.known === undefined ? undefined : { value: atom.num.known };
  if (!atom || !("term" in atom) || atom.kind === "symbol" || atom.term.value === undefined) return undefined;
  return { value: atom.term.value as Primitive };
}

export const nameOf = (key: Atom): string | undefined =>
  key.kind === "string" ? (key.term.value as string | undefined) : undefined;
export const isNullish = (atom: Atom): boolean => atom.kind === "undefined" || atom.kind === "null";
export const isObject = (atom: Atom): boolean => atom.kind === "object" || atom.kind === "native";
export const isCallable = (atom: Atom): boolean =>
  atom.kind === "native" ? atom.callable : atom.kind === "object" && atom.call !== undefined;

/** The condition under which a test holds of whichever case applies. */
export function holds(value: Value, test: (atom: Atom) => Term | boolean): Term {
  const results = value.map(({ atom }) => test(atom)).map((one) => (typeof one === "boolean" ? t.bool(one) : one));
  if (results.length > 0 && results.every((result) => result === TRUE)) return TRUE;
  return t.anyOf(value.map(({ guard }, i) => t.and(guard, results[i] as Term)));
}

export function truthy(value: Value): Term {
  return holds(value, (atom) => {
    if (atom.kind === "boolean") return atom.term;
    if (atom.kind === "number") return t.not(t.or(atom.num.nan, n.is(atom.num, 0)));
    if (atom.kind === "string") return t.not(t.eq(atom.term, t.text("")));
    if (atom.kind === "bigint") return t.not(t.eq(atom.term, n.ZERO));
    return atom.kind === "symbol" || isObject(atom);
  });
}

/** Up to this many constant strings stay apart, so that tags and keys need no theory of strings. */
const MAX_SEPARATE_STRINGS = 24;

function mergeAtoms(test: Term, a: Atom, b: Atom, hasTooManyCases: boolean): Atom | undefined {
  if (a === b) return a;
  if (a.kind === "number" && b.kind === "number") {
    const outside = a.outside === b.outside ? a.outside : undefined;
    return { kind: "number", num: n.choose(test, a.num, b.num), outside };
  }
  if (a.kind === "native" && b.kind === "native") return a.name === b.name ? a : undefined;
  if (a.kind !== b.kind || a.kind === "object" || a.kind === "accessor") return undefined;
  if (!("term" in a && "term" in b)) return a.outside ? { ...a, outside: undefined } : a;
  const constant = a.term.value !== undefined || b.term.value !== undefined;
  if (a.kind === "string" && constant && !hasTooManyCases && !t.same(a.term, b.term)) return undefined;
  return { kind: a.kind, term: t.ite(test, a.term, b.term) };
}

const NONE: readonly Outside[] = [];

/** The outside values in a value that may still be objects. One that is known to be a primitive is an ordinary value. */
export function outsidesIn(value: Value): readonly Outside[] {
  let found = NONE;
  for (const { atom } of value) {
    const outside = atom.kind === "object" && atom.class === "opaque" ? atom.outside : undefined;
    if (outside && !found.includes(outside)) found = [...found, outside];
  }
  return found;
}

export const isCaseOf = (atom: Atom, outside: Outside): boolean =>
  atom.outside === outside && (atom.kind !== "object" || atom.class === "opaque");

/** Replaces the cases of one outside value by the matching cases of another, which must equal it where they apply. */
export function recast(value: Value, from: Outside, to: Outside): Value {
  const counterpart = (atom: Atom): Atom =>
    to.cases.find((one) => one.atom.kind === atom.kind && isCallable(one.atom) === isCallable(atom))?.atom ?? atom;
  return value.map((one) => (isCaseOf(one.atom, from) ? { guard: one.guard, atom: counterpart(one.atom) } : one));
}

export function merge(test: Term, yes: Value, no: Value): Value {
  if (test === TRUE || yes === no || no.length === 0) return yes;
  if (test === FALSE || yes.length === 0) return no;
  const [first] = outsidesIn(yes);
  const [second] = outsidesIn(no);
  // Two outside values become one, so that a value does not grow by nine cases at every join.
  const both = first && second && first !== second ? first.mergedWith(test, second) : undefined;
  if (!first || !second || !both) return mergeCases(test, yes, no);
  return mergeCases(test, recast(yes, first, both), recast(no, second, both));
}

function mergeCases(test: Term, yes: Value, no: Value): Value {
  const hasTooManyCases = yes.length + no.length > MAX_SEPARATE_STRINGS;
  const whole = [...outsidesIn(yes), ...outsidesIn(no)];
  const keepsApart = (a: Atom, b: Atom): boolean =>
    a.outside !== b.outside && whole.some((outside) => outside === a.outside || outside === b.outside);
  const rest = [...no];
  const cases = yes.map(({ guard, atom }) => {
    for (const [i, other] of rest.entries()) {
      const merged = keepsApart(atom, other.atom) ? undefined : mergeAtoms(test, atom, other.atom, hasTooManyCases);
      if (!merged) continue;
      rest.splice(i, 1);
      return { guard: t.ite(test, guard, other.guard), atom: merged };
    }
    return { guard: t.and(test, guard), atom };
  });
  for (const { guard, atom } of rest) cases.push({ guard: t.and(t.not(test), guard), atom });
  return pruned(cases);
}

export function pruned(cases: readonly Case[]): Value {
  const live = cases.filter(({ guard }) => guard !== FALSE);
  const certain = live.length === 1 ? live[0] : live.find(({ guard }) => guard === TRUE);
  return certain ? of(certain.atom) : live;
}

/** Joins values whose conditions exclude each other and cover the path. */
export function oneOf(options: readonly (readonly [Term, Value])[]): Value {
  return options.reduceRight((rest, [test, value]) => (test === FALSE ? rest : merge(test, value, rest)), NOTHING);
}

export const mapCases = (value: Value, change: (atom: Atom) => Value): Value =>
  oneOf(value.map(({ guard, atom }) => [guard, change(atom)]));

/** The variables and applications that a value's terms are built from. */
export function leavesOf(value: Value): Term[] {
  const inner = (atom: Atom): Term[] => {
    if (atom.kind === "number") return atom.num.float ? [atom.num.float] : [atom.num.value, atom.num.nan];
    if ("term" in atom) return [atom.term];
    return atom.kind === "object" && atom.input ? [atom.input.id] : [];
  };
  const terms = value.flatMap(({ guard, atom }) => [guard, ...inner(atom)]);
  return t.subterms(terms).filter(({ op }) => op === "variable" || op === "call");
}

/** The top-level name that stands for this very object, or for the class or function whose prototype it is. */
export function bindingOf(object: Obj): string | undefined {
  const named = only(object.origin?.value);
  const slot =
    named?.kind === "object" ? named.initial?.props.entries.find(({ key }) => nameOf(key) === "prototype") : undefined;
  return named === object || only(slot?.value) === object ? object.origin?.id : undefined;
}

/** An object and those that it inherits from, as far as the program made them. */
export function chainOf(start: Atom | undefined): Obj[] {
  return start?.kind === "object" && !start.outside ? [start, ...chainOf(start.proto)] : [];
}
