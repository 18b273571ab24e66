// The built-ins that make an array or a `Uint8Array`: the constructors, `from` and `of`. `Array.isArray` is here too.
import * as t from "../../../solver/index.js";
import { arrayOf, solid } from "../language/arrays.js";
import { toWhole } from "../language/convert.js";
import { raiseIf } from "../language/errors.js";
import { collect } from "../language/iterate.js";
import { getNamed, toByte } from "../language/properties.js";
import * as n from "../numbers/num.js";
import { ZERO } from "../numbers/num.js";
import { isArray } from "../outside/array-views.js";
import type { Machine } from "../state/machine.js";
import * as s from "../state/sequence.js";
import { listed, type Seq } from "../state/sequence.js";
import * as v from "../state/value.js";
import { of, UNDEFINED, UNSET, type Value } from "../state/value.js";
import { atLeast, type BuiltIns, type Constructors, callback } from "./entry.js";
import { indexValue, transform } from "./iteration.js";

const MAX_BYTES = 2 ** 31 - 1;

function sized(m: Machine, size: n.Num, most: number, item: Value): Seq {
  raiseIf(m, t.not(t.and(n.hasNoFraction(size), n.within(size, 0, most))), "RangeError");
  return s.sequence(t.floor(size.value), size.hi, () => item);
}

const newArray = (m: Machine, args: Value[]): Value =>
  args.length === 1
    ? m.split(args[0] as Value, (atom) =>
        arrayOf(m, atom.kind === "number" ? sized(m, atom.num, s.MAX_ARRAY_LENGTH, UNSET) : [of(atom)]),
      )
    : arrayOf(m, args);

/** The items of an iterable, or of `{ length }`. */
function itemsFrom(m: Machine, source: v.Atom): Seq {
  if (source.kind === "string" || v.isNullish(source) || (source.kind === "object" && source.class !== "Object"))
    return collect(m, of(source));
  if (source.kind !== "object") return listed([]);
  const { props } = m.content(source);
  if (props.base || source.proto.kind !== "native" || props.entries.some(({ key }) => v.nameOf(key) !== "length"))
    m.giveUp("this array-like object");
  const length = atLeast(m, toWhole(m, getNamed(m, of(source), "length")), ZERO);
  raiseIf(m, t.lt(t.int(s.MAX_ARRAY_LENGTH), length), "RangeError");
  return s.sequence(length, m.path.bounds(length).hi, () => UNDEFINED);
}

export function arrayFrom(
  m: Machine,
  [source = UNDEFINED, given = UNDEFINED, self]: Value[],
  kind: "Array" | "Uint8Array",
): Value {
  const change = v.only(given)?.kind === "undefined" ? undefined : callback(m, given, self);
  return m.split(source, (atom) => {
    const before = atom.kind === "object" && m.content(atom);
    const seq = itemsFrom(m, atom);
    if (!change && kind === "Array") return arrayOf(m, seq);
    return transform(m, seq, kind, (i) => {
      const item = solid(m, seq.at(i));
      const value = change ? change(item, indexValue(i, seq.most)) : item;
      if (atom.kind === "object" && atom.class !== "Iterator" && m.content(atom) !== before)
        m.giveUp("changing a collection while iterating over it");
      return kind === "Array" ? value : toByte(m, value);
    });
  });
}

export const ARRAY_CONSTRUCTORS: Constructors = {
  Array: newArray,
  Uint8Array: (m, [source = v.number(0)]) =>
    m.split(source, (atom) => {
      if (v.isObject(atom)) return arrayFrom(m, [of(atom)], "Uint8Array");
      const length = toWhole(m, of(atom));
      raiseIf(m, t.lt(length, ZERO), "RangeError");
      m.giveUpIf(
        t.lt(t.int(MAX_BYTES), length),
        "a Uint8Array that may be too large",
        "Bound its length with `requires`.",
      );
      return arrayOf(
        m,
        s.sequence(length, m.path.bounds(length).hi, () => v.number(0)),
        "Uint8Array",
      );
    }),
};

export const ARRAY_MAKING: BuiltIns = {
  Array: newArray,
  "Array.of": (m, args) => arrayOf(m, args),
  "Array.from": (m, args) => arrayFrom(m, args, "Array"),
  "Array.isArray": (m, [value = UNDEFINED]) => v.boolean(v.holds(value, (atom) => isArray(m, atom))),
  "TypedArray.from": (m, args) => arrayFrom(m, args, "Uint8Array"),
  "TypedArray.of": (m, args) =>
    arrayOf(
      m,
      args.map((arg) => toByte(m, arg)),
      "Uint8Array",
    ),
};
