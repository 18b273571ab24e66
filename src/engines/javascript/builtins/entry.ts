// The type of a built-in, and helpers for reading its arguments. A built-in takes the machine, the arguments and `this`
// as symbolic values, and returns one. Returning nothing means `undefined`.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { toWhole } from "../language/convert.js";
import { raiseIf } from "../language/errors.js";
import { ZERO } from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { type Atom, holds, isCallable, type Obj, of, UNDEFINED, type Value } from "../state/value.js";

export type BuiltIn = (m: Machine, args: Value[], self: Value) => Value | undefined;
/** By path: `Math.floor`, `Array.prototype.map`, `get Map.prototype.size`. */
export type BuiltIns = Record<string, BuiltIn>;
/** `proto` is the prototype that the new object gets. */
export type Constructors = Record<string, (m: Machine, args: Value[], proto: Atom) => Value>;

export type Method = (m: Machine, args: Value[], self: Obj) => Value | undefined;

/** Puts a prefix before each name: `floor` becomes `Math.floor`, and `get size` becomes `get Map.prototype.size`. */
export function prefixed(prefix: string, entries: BuiltIns): BuiltIns {
  return Object.fromEntries(
    Object.entries(entries).map(([name, entry]) => [name.replace(/^(get )?/, `$1${prefix}.`), entry]),
  );
}

/** Methods whose receiver must be of one class. */
export function methodsOf(prototype: string, kind: Obj["class"], methods: Record<string, Method>): BuiltIns {
  const entries = Object.entries(methods).map(([name, method]): [string, BuiltIn] => [
    name,
    (m, args, self) =>
      m.split(self, (atom) =>
        atom.kind === "object" && atom.class === kind
          ? method(m, args, atom)
          : m.giveUp(`\`${name}\` on something that is no ${kind}`),
      ),
  ]);
  return prefixed(`${prototype}.prototype`, Object.fromEntries(entries));
}

/** Throws a `TypeError` where the argument is no function, and returns a way to call it. */
export function callback(m: Machine, value: Value = UNDEFINED, self: Value = UNDEFINED): (...args: Value[]) => Value {
  raiseIf(m, t.not(holds(value, isCallable)), "TypeError");
  return (...args) => m.language.call(m, value, self, args);
}

export function orDefault(m: Machine, value: Value = UNDEFINED, fallback: Value): Value {
  return m.split(value, (atom) => (atom.kind === "undefined" ? fallback : of(atom)));
}

/** An argument as an Int, with what stands for it when it is `undefined`. */
export function wholeOr(m: Machine, value: Value = UNDEFINED, fallback: Term): Term {
  const missing = m.decide(holds(value, ({ kind }) => kind === "undefined"));
  return missing === t.TRUE ? fallback : t.ite(missing, fallback, toWhole(m, value));
}

export const atLeast = (m: Machine, value: Term, least: Term): Term => m.ite(t.lt(value, least), least, value);
export const atMost = (m: Machine, value: Term, most: Term): Term => m.ite(t.le(value, most), value, most);

export function clamped(m: Machine, index: Term, length: Term): Term {
  return index === length || index.value === 0n ? index : m.ite(t.lt(index, ZERO), ZERO, atMost(m, index, length));
}

/** A position that counts from the end if it is negative. */
export function relative(m: Machine, index: Term, length: Term): Term {
  if (index === length || index.value === 0n) return index;
  return m.ite(t.lt(index, ZERO), atLeast(m, t.add(length, index), ZERO), atMost(m, index, length));
}

/** The start and the count of `slice(start, end)`. */
export function span(m: Machine, length: Term, start: Value | undefined, end: Value | undefined): [Term, Term] {
  const from = relative(m, wholeOr(m, start, ZERO), length);
  const to = relative(m, wholeOr(m, end, length), length);
  return [from, to === length || from.value === 0n ? t.sub(to, from) : atLeast(m, t.sub(to, from), ZERO)];
}
