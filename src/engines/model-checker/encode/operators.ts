// JavaScript's operators on symbolic values.
import { applyBinary } from "../../../ir/operators.js";
import type { BinaryOperator, UnaryOperator } from "../../../ir/syntax.js";
import * as smt from "../../../solver/index.js";
import type { Context } from "./context.js";
import { arithmetic, bitwise, compare, inCommonSort, isZero, quotient, toNumber } from "./numbers.js";
import {
  type Atom,
  boolean,
  constant,
  isCompound,
  isNullish,
  isText,
  known,
  only,
  UNDEFINED,
  type Value,
  when,
} from "./value.js";

export function truthy(context: Context, value: Value): smt.Term {
  return when(value, (atom) => {
    if (atom.kind === "constant") return Boolean(atom.value);
    if (atom.kind === "boolean") return atom.term;
    if (atom.kind === "string") return smt.not(smt.eq(atom.term, context.literal("")));
    return "term" in atom ? smt.not(isZero(atom.term)) : true;
  });
}

export function typeOf(atom: Atom): string {
  if (atom.kind === "constant") return typeof atom.value;
  return "term" in atom || atom.kind === "function" ? atom.kind : "object";
}

/** `===` of two atoms of which at least one is primitive. */
export function identical(context: Context, a: Atom, b: Atom): smt.Term {
  if (a.kind === "constant" && b.kind === "constant") return smt.bool(a.value === b.value);
  if (isText(a) && isText(b)) return smt.eq(context.string(a), context.string(b));
  return "term" in a && "term" in b && a.kind === b.kind ? smt.eq(...inCommonSort(a.term, b.term)) : smt.FALSE;
}

export function pairs(context: Context, left: Value, right: Value, operation: (a: Atom, b: Atom) => Value): Value {
  return context.cases(left, (a) => context.cases(right, (b) => operation(a, b)));
}

export function unary(context: Context, operator: UnaryOperator, operand: Value): Value {
  if (operator === "!") return boolean(smt.not(truthy(context, operand)));
  if (operator === "void") return UNDEFINED;
  return context.cases(operand, (atom) => {
    if (operator === "typeof") return constant(typeOf(atom));
    if (operator === "+") return toNumber(context, only(atom));
    if (operator === "~") return binary(context, "^", only(atom), constant(-1));
    if (operator !== "-") return context.gap(`the operator \`${operator}\``);
    return context.cases(atom.kind === "bigint" ? only(atom) : toNumber(context, only(atom)), (amount) =>
      "term" in amount ? only({ ...amount, term: smt.neg(amount.term) }) : constant(-Number(known(amount)?.value)),
    );
  });
}

export function binary(context: Context, operator: BinaryOperator, left: Value, right: Value): Value {
  if (operator === "!==" || operator === "!=") {
    return unary(context, "!", binary(context, operator === "!=" ? "==" : "===", left, right));
  }
  if (operator !== "===" && operator !== "==")
    return pairs(context, left, right, (a, b) => compute(context, operator, a, b));
  const objects = smt.and(when(left, isCompound), when(right, isCompound));
  context.gap("a comparison of two objects by identity", objects);
  const eachPair = (test: (a: Atom, b: Atom) => smt.Term | boolean): smt.Term =>
    when(left, (a) => when(right, (b) => test(a, b)));
  const loose = operator === "==";
  const converts = (a: Atom, b: Atom): boolean => typeOf(a) !== typeOf(b) && !isNullish(a) && !isNullish(b);
  if (loose) context.gap("`==` between different types", eachPair(converts));
  return boolean(eachPair((a, b) => (loose && isNullish(a) && isNullish(b)) || identical(context, a, b)));
}

function compute(context: Context, operator: BinaryOperator, a: Atom, b: Atom): Value {
  if (operator === "+" && (isText(a) || isText(b))) return concatenate(context, a, b);
  const numbers = (operation: (x: Atom, y: Atom) => Value): Value =>
    pairs(context, toNumber(context, only(a)), toNumber(context, only(b)), operation);
  switch (operator) {
    case "<":
    case "<=":
    case ">":
    case ">=": {
      if (a.kind === "bigint" && b.kind === "bigint") return compare(operator, a, b);
      if (!isText(a) || !isText(b)) return numbers((x, y) => compare(operator, x, y));
      const x = context.characters(a);
      const y = context.characters(b);
      const less = operator === "<" || operator === ">=" ? smt.str.less(x, y) : smt.str.less(y, x);
      return boolean(operator.length === 1 ? less : smt.not(less));
    }
    case "+":
    case "-":
    case "*":
    case "/":
    case "%": {
      if (a.kind !== "bigint" || b.kind !== "bigint") return numbers((x, y) => arithmetic(context, operator, x, y));
      if (operator === "/" || operator === "%") context.fail(isZero(b.term));
      const divided = (x: smt.Term, y: smt.Term): smt.Term => quotient("trunc", x, y);
      const operation = { "+": smt.add, "-": smt.sub, "*": smt.mul, "/": divided, "%": smt.remainder }[operator];
      return only({ kind: "bigint", term: operation(a.term, b.term) });
    }
    case "&":
    case "|":
    case "^":
    case "<<":
    case ">>":
    case ">>>":
      return numbers((x, y) => bitwise(context, operator, x, y));
  }
  const x = known(a)?.value;
  const y = known(b)?.value;
  // A negative power tells the two zeros apart.
  if (typeof x === "number" && typeof y === "number" && (x !== 0 || y >= 0))
    return constant(applyBinary(operator, x, y));
  return context.gap(`the operator \`${operator}\``);
}

/** Returns nothing for a kind of atom whose text is not modelled. */
function textOf(context: Context, atom: Atom): smt.Term | undefined {
  const literal = (value: string): smt.Term => context.characters({ kind: "constant", value });
  const fixed = known(atom);
  if (fixed) return literal(String(fixed.value));
  if (isText(atom)) return context.characters(atom);
  if (atom.kind === "boolean") return smt.ite(atom.term, literal("true"), literal("false"));
  if (atom.kind !== "number" || atom.term.sort !== smt.INT) return undefined;
  const sign = smt.ite(smt.lt(atom.term, smt.int(0)), literal("-"), literal(""));
  return smt.str.concat(sign, smt.str.fromInt(smt.abs(atom.term)));
}

export function concatenate(context: Context, a: Atom, b: Atom): Value {
  const x = known(a);
  const y = known(b);
  if (x && y) return constant(`${x.value}${y.value}`);
  const first = textOf(context, a);
  const second = textOf(context, b);
  if (!first || !second) return context.gap("this conversion to text");
  return only({ kind: "string", term: smt.str.concat(first, second) });
}
