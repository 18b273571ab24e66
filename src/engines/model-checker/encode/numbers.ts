// Arithmetic in a workflow. A whole number is an Int, which is exact and has no bounds.
//
// A finite double is a Real, while NaN and the infinities are constants. The result of `a * 0.029` is a new variable,
// of which it is only known that it lies within the rounding error of the exact product. That over-approximates, so a
// proof holds for real doubles.
import { applyBinary } from "../../../ir/operators.js";
import * as smt from "../../../solver/index.js";
import type { Context } from "./context.js";
import { type Atom, boolean, choose, constant, known, number, only, type Value } from "./value.js";

type Term = smt.Term;
export type Arithmetic = "+" | "-" | "*" | "/" | "%";
export type Comparison = "<" | "<=" | ">" | ">=";

const ZERO = smt.int(0);
const COMPARISONS = { "<": smt.lt, "<=": smt.le, ">": smt.gt, ">=": smt.ge };
const EXACT = { "+": smt.add, "-": smt.sub, "*": smt.mul, "/": smt.divide };

/** Larger than the error of an underflow, and short to write. */
const ABSOLUTE_ERROR = smt.ratio(1n, 2n ** 200n);
const LARGEST_DOUBLE = smt.real(Number.MAX_VALUE);

export const zeroLike = (term: Term): Term => (term.sort === smt.INT ? ZERO : smt.ratio(0n));
export const isZero = (term: Term): Term => smt.eq(term, zeroLike(term));
const isNegative = (term: Term): Term => smt.lt(term, zeroLike(term));

/** Two terms of one sort. An Int beside a Real becomes a Real. */
export function inCommonSort(a: Term, b: Term): [Term, Term] {
  return a.sort === b.sort ? [a, b] : [smt.toReal(a), smt.toReal(b)];
}

/** A Real beyond the largest double is an infinity. */
export function double(term: Term): Value {
  const finite = choose(smt.lt(term, smt.neg(LARGEST_DOUBLE)), constant(-Infinity), number(term));
  return choose(smt.gt(term, LARGEST_DOUBLE), constant(Infinity), finite);
}

export function toNumber(context: Context, value: Value): Value {
  return context.cases(value, (atom) => {
    if (atom.kind === "number") return only(atom);
    if (atom.kind === "constant") return constant(Number(atom.value));
    if (atom.kind === "boolean") return number(smt.ite(atom.term, smt.int(1), ZERO));
    return context.gap(`a ${atom.kind === "list" ? "list" : "value"} that is used as a number`);
  });
}

/**
 * Computes with -1, 0 or 1 in place of a finite number. Only its sign matters when the other operand is NaN or
 * infinite.
 */
function bySign(atom: Atom, compute: (standIn: number) => Value): Value {
  if (!("term" in atom)) return compute(known(atom)?.value as number);
  return choose(isNegative(atom.term), compute(-1), choose(isZero(atom.term), compute(0), compute(1)));
}

/** The encoding has one zero, so dividing by it gives either infinity. */
function eitherInfinity(context: Context): Value {
  if (context.quantified) return context.gap("a division by zero in a callback");
  const positive = context.define("sign", smt.BOOL, () => ({ fact: smt.TRUE, ideal: smt.TRUE }));
  return choose(positive, constant(Infinity), constant(-Infinity));
}

export function compare(operator: Comparison, a: Atom, b: Atom): Value {
  if ("term" in a && "term" in b) return boolean(COMPARISONS[operator](...inCommonSort(a.term, b.term)));
  return constant(applyBinary(operator, "term" in a ? 0 : known(a)?.value, "term" in b ? 0 : known(b)?.value));
}

export function arithmetic(context: Context, operator: Arithmetic, a: Atom, b: Atom): Value {
  if (!("term" in a && "term" in b)) {
    if (operator === "%" && "term" in a && !Number.isNaN(known(b)?.value)) return only(a);
    const onStandIns = (x: number, y: number): Value => {
      const dividesByZero = operator === "/" && y === 0 && !Number.isNaN(x);
      return dividesByZero ? eitherInfinity(context) : constant(applyBinary(operator, x, y));
    };
    return bySign(a, (x) => bySign(b, (y) => onStandIns(x, y)));
  }
  const whole = a.term.sort === smt.INT && b.term.sort === smt.INT;
  if (operator !== "/" && operator !== "%") {
    return whole ? number(EXACT[operator](a.term, b.term)) : rounded(context, operator, a, b);
  }
  const byZero = (): Value =>
    operator === "%" ? constant(Number.NaN) : choose(isZero(a.term), constant(Number.NaN), eitherInfinity(context));
  const otherwise = context.under(smt.not(isZero(b.term)), () => {
    if (operator === "/") return rounded(context, operator, a, b);
    return whole ? number(smt.remainder(a.term, b.term)) : context.gap("`%` of a number that may have a fraction");
  });
  return choose(isZero(b.term), context.under(isZero(b.term), byZero), otherwise);
}

/** `a / b` rounded to an integer, for a divisor other than zero. */
export function quotient(rounding: smt.Rounding, a: Term, b: Term): Term {
  const down = (x: Term, y: Term): Term => smt.ite(isNegative(y), smt.div(smt.neg(x), smt.neg(y)), smt.div(x, y));
  if (rounding === "round") return down(smt.add(smt.mul(smt.int(2), a), b), smt.mul(smt.int(2), b));
  const floor = down(a, b);
  const ceil = smt.neg(down(smt.neg(a), b));
  if (rounding === "floor") return floor;
  return rounding === "ceil" ? ceil : smt.ite(isNegative(floor), ceil, floor);
}

export function makeWhole(context: Context, rounding: smt.Rounding, atom: Atom): Value {
  if (!("term" in atom) || atom.term.sort === smt.INT) return only(atom);
  const { term } = atom;
  if (context.hasDoubles) context.gap(`\`Math.${rounding}\` beyond 2^53`, smt.ge(smt.abs(term), smt.real(2 ** 53)));
  return number(smt.roundToInteger(rounding, term));
}

/** The operators on 32 bits. They drop a fraction, and take NaN and the infinities for 0. */
export function bitwise(context: Context, operator: string, a: Atom, b: Atom): Value {
  const wholePart = (atom: Atom): Term => ("term" in atom ? smt.roundToInteger("trunc", atom.term) : ZERO);
  const result = smt.bitwiseWithConstant(operator, wholePart(a), wholePart(b));
  return result ? number(result) : context.gap(`the operator \`${operator}\` without a constant`);
}

/** Some Real near the exact result. Rounding is monotonic, so it stays on the same side of every double. */
function rounded(
  context: Context,
  operator: keyof typeof EXACT,
  a: Atom & { term: Term },
  b: Atom & { term: Term },
): Value {
  const x = known(a);
  const y = known(b);
  if (x && y) {
    const result = applyBinary(operator, x.value, y.value) as number;
    return Number.isFinite(result) ? number(smt.real(result)) : constant(result);
  }
  const operands = [smt.toReal(a.term), smt.toReal(b.term)] as const;
  const exact = EXACT[operator](...operands);
  if (exact.open.length > 0) return context.gap("fractions in a callback over a list of any length");
  const term =
    context.roundings.get(exact) ??
    context.define("rounded", smt.REAL, (result) => {
      const error = smt.add(smt.maxRoundingError(smt.abs(exact)), ABSOLUTE_ERROR);
      const sides = [...operands, ...[0, ...context.namedNumbers].map(smt.real)].flatMap((mark) => [
        smt.implies(smt.le(exact, mark), smt.le(result, mark)),
        smt.implies(smt.ge(exact, mark), smt.ge(result, mark)),
      ]);
      const fact = smt.allOf([smt.le(smt.sub(exact, error), result), smt.le(result, smt.add(exact, error)), ...sides]);
      return { fact, ideal: smt.eq(result, exact) };
    });
  context.roundings.set(exact, term);
  return context.hasDoubles ? double(term) : number(term);
}
