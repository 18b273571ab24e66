// Binary operators on outside values. Each operand is converted as a whole, by `conversions.ts`.

import type { BinaryOperator } from "../../../ir/syntax.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { wholeValue } from "../inputs/value-keys.js";
import { concatenate, toNumeric, toPrimitive, toText } from "../language/convert.js";
import { strictlyEqual } from "../state/equality.js";
import type { Machine } from "../state/machine.js";
import type { Atom, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { converted, givesText, isOf, outsideText } from "./conversions.js";
import { isOpaque, splitOutside } from "./values.js";

const hasOutside = (value: Value): boolean => v.outsidesIn(value).length > 0;

/** Converts all but the outside values, which the operators below convert as a whole. */
function withPrimitives(m: Machine, value: Value, hint: "number" | "default"): Value {
  return splitOutside(
    m,
    value,
    (_, cases) => cases,
    (others) => toPrimitive(m, others, hint),
  );
}

const isTextual = (m: Machine, value: Value, hint: string): Term =>
  v.holds(value, (atom) => (isOpaque(atom) ? givesText(m, atom.outside, hint) : atom.kind === "string"));

function add(m: Machine, first: Value, second: Value): Value {
  const left = withPrimitives(m, first, "default");
  const right = withPrimitives(m, second, "default");
  const textOf = (value: Value): Value => {
    // An object with `valueOf` is not joined to text as it would be put into a template.
    const joined = (outside: Outside, cases: Value): Value => {
      const own = m.symbol("joined text", t.STRING, [converted(m, outside)]);
      return v.merge(m.decide(isOf(cases, "object")), v.string(own), outsideText(m, outside, cases));
    };
    return splitOutside(m, value, joined, (others) => toText(m, others));
  };
  return m.branch(
    t.or(isTextual(m, left, "default"), isTextual(m, right, "default")),
    () => concatenate(m, textOf(left), textOf(right)),
    () => m.language.binary(m, "+", toNumeric(m, left), toNumeric(m, right)),
  );
}

function compare(m: Machine, operator: BinaryOperator, first: Value, second: Value): Value {
  const left = withPrimitives(m, first, "number");
  const right = withPrimitives(m, second, "number");
  const byText = (): Value => {
    const texts = [toText(m, left), toText(m, right)] as const;
    const [a, b] = texts.map(v.only);
    if (!hasOutside(left) || !hasOutside(right) || a?.kind !== "string" || b?.kind !== "string")
      return m.language.binary(m, operator, ...texts);
    // The order of two unknown strings is left open, which spares the solver its theory of strings.
    const swapped = operator === ">" || operator === "<=";
    const before = m.symbol("sorts before", t.BOOL, swapped ? [b.term, a.term] : [a.term, b.term]);
    return v.boolean(operator.length === 1 ? before : t.not(before));
  };
  const byNumber = (): Value => {
    const isPlainText = (value: Value): Term => v.holds(value, (atom) => atom.kind === "string" && !atom.outside);
    const mixed = t.or(
      t.and(isPlainText(left), isOf(right, "bigint")),
      t.and(isPlainText(right), isOf(left, "bigint")),
    );
    return m.branch(
      mixed,
      () => v.boolean(m.fresh("order", t.BOOL)),
      () => m.language.binary(m, operator, toNumeric(m, left), toNumeric(m, right)),
    );
  };
  return m.branch(t.and(isTextual(m, left, "number"), isTextual(m, right, "number")), byText, byNumber);
}

function looselyEqual(m: Machine, left: Value, right: Value): Term {
  const leftIsNullish = v.holds(left, v.isNullish);
  const rightIsNullish = v.holds(right, v.isNullish);
  const family = (atom: Atom): string => (v.isObject(atom) ? "object" : atom.kind);
  const alike = v.holds(left, (a) => v.holds(right, (b) => family(a) === family(b)));
  const keys = [left, right].map((value) => wholeValue(m, value));
  const coerced = m.symbol(
    `loosely equal ${keys.map(([kinds]) => kinds)}`,
    t.BOOL,
    keys.flatMap(([, terms]) => terms),
  );
  const either = t.or(leftIsNullish, rightIsNullish);
  return t.ite(either, t.and(leftIsNullish, rightIsNullish), t.ite(alike, strictlyEqual(left, right), coerced));
}

export const isInstanceOf = (m: Machine, id: Term, maker: Outside): Term =>
  m.symbol("is instance", t.BOOL, [id, maker.id]);

/** An outside class decides for itself what its instances are. */
export function instanceOfOutside(m: Machine, value: Value, maker: Outside): Value {
  const isInstance = (atom: Atom): Term | boolean => {
    if (atom.kind === "object" && atom.input) return isInstanceOf(m, atom.input.id, maker);
    return v.isObject(atom) && m.fresh("is instance", t.BOOL);
  };
  m.approximate("the class of an outside value");
  return v.boolean(v.holds(value, isInstance));
}

/** Returns nothing if the operator needs no help with outside values. */
export function outsideBinary(m: Machine, operator: BinaryOperator, left: Value, right: Value): Value | undefined {
  if (!hasOutside(left) && !hasOutside(right)) return undefined;
  if (operator === "+") return add(m, left, right);
  if (operator === "==") return v.boolean(looselyEqual(m, left, right));
  if (operator === "!=") return v.boolean(t.not(looselyEqual(m, left, right)));
  return /^[<>]=?$/.test(operator) ? compare(m, operator, left, right) : undefined;
}
