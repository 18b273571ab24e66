// A JavaScript number as terms. Everything here is pure: it states no facts and needs no path.
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";

export interface Range {
  lo: number;
  hi: number;
}

/** `lo` and `hi` bound it whenever it is not NaN, on the path where it was made. */
export interface Num extends Range {
  /** Its exact value: an Int if it is certainly whole, else a Real. The infinities are ±2^1024. Meaningless for NaN. */
  value: Term;
  nan: Term;
  /** Whether it is -0. */
  minus: Term;
  known?: number;
  /** In the Float64 encoding this is the number, and `value` is an uninterpreted function of it. */
  float?: Term;
  /** In the Float64 encoding, its low 32 bits. */
  word?: Term;
  /** It is the rounded quotient of these safe integers. */
  quotient?: [Num, Num];
}

export const SAFE: number = Number.MAX_SAFE_INTEGER;
export const EVERYTHING: Range = { lo: -Infinity, hi: Infinity };
export const ZERO: Term = t.int(0);
export const ONE: Term = t.int(1);
const HUGE = 2n ** 1024n;

/** The term for a number that is not NaN. */
export function exactly(value: number): Term {
  if (!Number.isFinite(value)) return t.int(value > 0 ? HUGE : -HUGE);
  return Number.isInteger(value) ? t.int(value) : t.real(value);
}

/** The double nearest to a constant, if the constant came from one or is whole. */
export function nearest(value: t.Constant): number {
  return typeof value === "object" ? t.approximate(value) : Number(value);
}

export function constant(known: number): Num {
  if (Number.isNaN(known)) return { value: ZERO, nan: TRUE, minus: FALSE, lo: Infinity, hi: -Infinity, known };
  return { value: exactly(known), nan: FALSE, minus: t.bool(Object.is(known, -0)), lo: known, hi: known, known };
}

/** Notices when nothing about a number is left open. */
export function settled(num: Num): Num {
  if (num.nan === TRUE) return constant(Number.NaN);
  if (num.nan !== FALSE || num.float) return num;
  const onlyInRange = num.lo === num.hi ? num.lo : undefined;
  const only = num.value.value === undefined ? onlyInRange : nearest(num.value.value);
  if (only === undefined) return num;
  if (only !== 0) return constant(only);
  return num.minus.value === undefined ? num : constant(num.minus === TRUE ? -0 : 0);
}

export const whole = (value: Term, lo: number, hi: number): Num => settled({ value, nan: FALSE, minus: FALSE, lo, hi });
export const isWhole = (num: Num): boolean => num.value.sort === t.INT;
export const magnitude = ({ lo, hi }: Range): number => Math.max(Math.abs(lo), Math.abs(hi));
export const isSafe = (num: Num): boolean => isWhole(num) && magnitude(num) <= SAFE;
export const hull = (a: Range, b: Range): Range => ({ lo: Math.min(a.lo, b.lo), hi: Math.max(a.hi, b.hi) });

/** Lifts an operator on terms of one sort to a mixture of Int and Real. */
const mixed =
  (op: (a: Term, b: Term) => Term) =>
  (a: Term, b: Term): Term =>
    a.sort === b.sort ? op(a, b) : op(t.toReal(a), t.toReal(b));
type Binary = (a: Term, b: Term) => Term;
export const below: Binary = mixed(t.lt);
export const atMost: Binary = mixed(t.le);
export const equal: Binary = mixed(t.eq);
export const plus: Binary = mixed(t.add);
export const minus: Binary = mixed(t.sub);
export const pick = (test: Term, yes: Term, no: Term): Term => mixed((a, b) => t.ite(test, a, b))(yes, no);
export const between = (value: Term, { lo, hi }: Range): Term =>
  t.and(atMost(exactly(lo), value), atMost(value, exactly(hi)));

export function fromFloat(float: Term, integer: boolean, range: Range = EVERYTHING): Num {
  if (typeof float.value === "number") return constant(float.value);
  const value = integer ? t.call("whole", t.INT, [float]) : t.call("real", t.REAL, [float]);
  return { value, nan: t.fpTest("fp.isNaN", float), minus: t.eq(float, t.float(-0)), ...range, float };
}

function floatTree(value: Term, depth: number): Term | undefined {
  if (value.value !== undefined) return t.float(nearest(value.value));
  if (value.op === "to_real") return floatTree(value.args[0] as Term, depth);
  if (value.op !== "ite" || depth === 0) return undefined;
  const yes = floatTree(value.args[1] as Term, depth - 1);
  const no = floatTree(value.args[2] as Term, depth - 1);
  return yes && no && t.ite(value.args[0] as Term, yes, no);
}

/** Its Float64 term, unless it comes from a length or the like, which has none. */
export function floatOf(num: Num): Term | undefined {
  if (num.float) return num.float;
  const tree = floatTree(num.value, 10);
  return tree && t.ite(num.nan, t.float(Number.NaN), t.ite(num.minus, t.float(-0), tree));
}

function floatsOf(a: Num, b: Num): [Term, Term] | undefined {
  if (!a.float && !b.float) return undefined;
  const x = floatOf(a);
  const y = floatOf(b);
  return x && y && [x, y];
}

export function choose(test: Term, a: Num, b: Num): Num {
  if (test.value !== undefined) return test.value ? a : b;
  if (a === b || (a.known !== undefined && Object.is(a.known, b.known))) return a;
  const floats = floatsOf(a, b);
  if (floats) return fromFloat(t.ite(test, ...floats), isWhole(a) && isWhole(b), hull(a, b));
  // The term of a NaN means nothing, so the other side's can stand for both.
  let value = a.nan === TRUE ? b.value : a.value;
  if (a.nan !== TRUE && b.nan !== TRUE) value = pick(test, a.value, b.value);
  return { value, nan: t.ite(test, a.nan, b.nan), minus: t.ite(test, a.minus, b.minus), ...hull(a, b) };
}

const ordered = (a: Num, b: Num, relation: Term): Term => t.and(t.not(a.nan), t.not(b.nan), relation);

export function less(a: Num, b: Num): Term {
  if (a.lo >= b.hi) return FALSE;
  const floats = floatsOf(a, b);
  return floats ? t.fpTest("fp.lt", ...floats) : ordered(a, b, a.hi < b.lo ? TRUE : below(a.value, b.value));
}

export function lessOrEqual(a: Num, b: Num): Term {
  if (a.lo > b.hi) return FALSE;
  const floats = floatsOf(a, b);
  return floats ? t.fpTest("fp.leq", ...floats) : ordered(a, b, a.hi <= b.lo ? TRUE : atMost(a.value, b.value));
}

/** `===`. */
export function equals(a: Num, b: Num): Term {
  if (a.lo > b.hi || a.hi < b.lo) return FALSE;
  const floats = floatsOf(a, b);
  return floats ? t.fpTest("fp.eq", ...floats) : ordered(a, b, equal(a.value, b.value));
}

export const sameValueZero = (a: Num, b: Num): Term => t.or(t.and(a.nan, b.nan), equals(a, b));

/** `Object.is`. */
export function sameValue(a: Num, b: Num): Term {
  const floats = floatsOf(a, b);
  return floats ? t.eq(...floats) : t.or(t.and(a.nan, b.nan), t.and(equals(a, b), t.eq(a.minus, b.minus)));
}

export const is = (num: Num, value: number): Term => equals(num, constant(value));
export const isInfinite = (num: Num): Term => t.or(is(num, Infinity), is(num, -Infinity));
export const isFiniteNumber = (num: Num): Term => t.and(less(constant(-Infinity), num), less(num, constant(Infinity)));
/** Whether its sign bit is set. */
export const isNegative = (num: Num): Term => t.or(less(num, constant(0)), num.minus);
export const within = (num: Num, lo: number, hi: number): Term =>
  t.and(lessOrEqual(constant(lo), num), lessOrEqual(num, constant(hi)));

/** Whether it has no fraction, given that it is finite. */
export function hasNoFraction(num: Num): Term {
  if (isWhole(num)) return TRUE;
  if (num.float) return t.fpTest("fp.eq", t.fp("fp.roundToIntegral RTZ", num.float), num.float);
  return equal(t.floor(num.value), num.value);
}

export const isInteger = (num: Num): Term => t.and(isFiniteNumber(num), hasNoFraction(num));
export const isSafeInteger = (num: Num): Term => t.and(within(num, -SAFE, SAFE), hasNoFraction(num));

export function negate(a: Num): Num {
  if (a.known !== undefined) return constant(-a.known);
  const range = { lo: -a.hi, hi: -a.lo };
  if (a.float) return fromFloat(t.fp("fp.neg", a.float), isWhole(a), range);
  return { value: t.neg(a.value), nan: a.nan, minus: t.and(is(a, 0), t.not(a.minus)), ...range };
}

export function absolute(a: Num): Num {
  if (a.known !== undefined) return constant(Math.abs(a.known));
  const range = { lo: Math.max(0, a.lo, -a.hi), hi: magnitude(a) };
  if (a.float) return fromFloat(t.fp("fp.abs", a.float), isWhole(a), range);
  return { value: a.lo >= 0 ? a.value : t.abs(a.value), nan: a.nan, minus: FALSE, ...range };
}

export function extreme(which: "min" | "max", a: Num, b: Num): Num {
  if (a.nan === TRUE || b.nan === TRUE) return constant(Number.NaN);
  const low = which === "min" ? a : b;
  const high = which === "min" ? b : a;
  const range = { lo: Math[which](a.lo, b.lo), hi: Math[which](a.hi, b.hi) };
  const first = t.or(less(low, high), t.and(low.minus, is(high, 0)));
  if (floatsOf(a, b)) return { ...choose(t.or(a.nan, first), a, b), ...range };
  const value = choose(less({ ...low, nan: FALSE }, { ...high, nan: FALSE }), a, b).value;
  return settled({ value, nan: t.or(a.nan, b.nan), minus: t.ite(first, a.minus, b.minus), ...range });
}
