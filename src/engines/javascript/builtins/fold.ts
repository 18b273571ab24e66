// Constant folding: a built-in whose result the standard fixes is run in Node itself when all its operands are
// constants.
import * as t from "../../../solver/index.js";
import { arrayOf } from "../language/arrays.js";
import { raise } from "../language/errors.js";
import { hostObject } from "../language/natives.js";
import { define } from "../language/properties.js";
import type { Machine } from "../state/machine.js";
import type { Primitive, Value } from "../state/value.js";
import * as v from "../state/value.js";
import type { BuiltIns } from "./entry.js";

/** The built-ins that give the same result in every engine, and that cannot take long. */
const FOLDABLE_NAMES = [
  /^(String|Number|BigInt|isNaN|isFinite|Date\.UTC)$/,
  /^(String\.from|Number\.is|Number\.parse|BigInt\.prototype|Boolean|parse|encodeURI|decodeURI)/,
  // The methods that are left out can build a huge string, or run a regular expression.
  /^String\.prototype\.(?!repeat|pad|replace|match|search|split)/,
  /^Number\.prototype\.(toFixed|toPrecision|toExponential|valueOf)$/,
  /^Math\.(fround|clz32|sign)$/,
];
const MAX_COMBINATIONS = 64;

/** These are known only on constants. */
export const FOLDED_ONLY: BuiltIns = Object.fromEntries(
  "String.prototype.normalize decodeURIComponent decodeURI Date.UTC"
    .split(" ")
    .map((name) => [name, (m: Machine) => m.giveUp(`\`${name.split(".").at(-1)}\` of what is not a constant`)]),
);

/** Converts a value that Node computed, which is a primitive or an array or a plain object of such values. */
export function fromHost(m: Machine, value: unknown): Value {
  m.spend(1);
  if (typeof value !== "object" || value === null) return v.primitive(value as Primitive);
  const list = Array.isArray(value) ? Array.from(value, (item) => fromHost(m, item)) : undefined;
  const object = list
    ? (v.only(arrayOf(m, list)) as v.Obj)
    : m.allocate("Object", {}, Object.getPrototypeOf(value) ? undefined : { kind: "null" });
  for (const [key, item] of Object.entries(value).slice(list?.length ?? 0))
    define(m, object, v.textAtom(key), fromHost(m, item));
  return v.of(object);
}

/** Runs something in Node. If it throws, the symbolic run throws an error of the same kind. */
export function onHost(m: Machine, run: () => unknown): Value {
  let result: unknown;
  try {
    result = run();
  } catch (error) {
    return raise(m, (error as Error).name);
  }
  return fromHost(m, result);
}

/** Runs `use` on each combination of constants, if the values are nothing else. */
export function withConstants(m: Machine, values: Value[], use: (constants: Primitive[]) => Value): Value | undefined {
  const combinations = values.reduce((count, value) => count * value.length, 1);
  if (combinations > MAX_COMBINATIONS || values.flat().some(({ atom }) => !v.constantOf(atom))) return undefined;
  const next = (known: Primitive[]): Value =>
    known.length === values.length
      ? use(known)
      : m.split(values[known.length] as Value, (atom) => next([...known, v.constantOf(atom)?.value]));
  return next([]);
}

export function folded(m: Machine, name: string, self: Value, args: Value[]): Value | undefined {
  if (!FOLDABLE_NAMES.some((pattern) => pattern.test(name))) return undefined;
  const receiver = name.includes(".prototype.") ? self : v.UNDEFINED;
  return withConstants(m, [receiver, ...args], ([first, ...rest]) => {
    if (typeof first === "string") m.spend(first.length >> 10);
    return onHost(m, () => Reflect.apply(hostObject(name) as () => unknown, first, rest));
  });
}

/** An arbitrary string that is a function of these terms, and has at least `least` characters. */
export function someText(m: Machine, name: string, terms: t.Term[], least = 0): t.Term {
  // A name may go on with a pattern in hex, which means nothing to the reader.
  m.approximate(`\`${name.replace(/ [0-9a-f]{4}.*/, "")}\``);
  const text = m.symbol(name, t.STRING, terms);
  m.facts.about(text, t.le(t.int(least), t.str.length(text)));
  return text;
}
