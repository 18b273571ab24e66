// Exact arithmetic over Int and Real. Both operands have the same sort.
import { bool, ite } from "./logic.js";
import { apply, BOOL, constant, FALSE, INT, type Ratio, REAL, same, type Term, TRUE } from "./term.js";

export const int = (value: number | bigint): Term => constant(INT, BigInt(value));

function greatestCommonDivisor(first: bigint, second: bigint): bigint {
  let a = first < 0n ? -first : first;
  let b = second < 0n ? -second : second;
  while (b !== 0n) {
    const rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

export function ratio(numerator: bigint, denominator = 1n): Term {
  const common = greatestCommonDivisor(numerator, denominator);
  const divisor = denominator < 0n ? -common : common;
  return constant(REAL, { numerator: numerator / divisor, denominator: denominator / divisor });
}

/** The exact value of a finite double. */
export function real(value: number): Term {
  let scaled = value;
  let denominator = 1n;
  while (Number.isFinite(scaled) && !Number.isInteger(scaled)) {
    scaled *= 2;
    denominator *= 2n;
  }
  return ratio(BigInt(scaled), denominator);
}

function ratioOf({ value }: Term): Ratio | undefined {
  return typeof value === "bigint" ? { numerator: value, denominator: 1n } : (value as Ratio | undefined);
}

const constantLike = (term: Term, numerator: bigint, denominator = 1n): Term =>
  term.sort === INT ? int(numerator) : ratio(numerator, denominator);
const isOne = (value: Ratio | undefined): boolean => value?.numerator === 1n && value.denominator === 1n;

export function add(a: Term, b: Term): Term {
  const x = ratioOf(a);
  const y = ratioOf(b);
  if (x && y)
    return constantLike(a, x.numerator * y.denominator + y.numerator * x.denominator, x.denominator * y.denominator);
  if (x) return add(b, a);
  if (y?.numerator === 0n) return a;
  if (y && a.op === "+" && a.args[1]?.value !== undefined) return add(a.args[0] as Term, add(a.args[1], b));
  return apply("+", a.sort, y || a.id < b.id ? [a, b] : [b, a]);
}

export function neg(a: Term): Term {
  const x = ratioOf(a);
  if (x) return constantLike(a, -x.numerator, x.denominator);
  return a.op === "-" && a.args.length === 1 ? (a.args[0] as Term) : apply("-", a.sort, [a]);
}

export function sub(a: Term, b: Term): Term {
  if (same(a, b)) return constantLike(a, 0n);
  return b.value === undefined ? apply("-", a.sort, [a, b]) : add(a, neg(b));
}

export function mul(a: Term, b: Term): Term {
  const x = ratioOf(a);
  const y = ratioOf(b);
  if (x && y) return constantLike(a, x.numerator * y.numerator, x.denominator * y.denominator);
  if (y) return mul(b, a);
  if (x?.numerator === 0n) return a;
  return isOne(x) ? b : apply("*", a.sort, a.id < b.id ? [a, b] : [b, a]);
}

/** Real division. Dividing by zero gives some number, as it does for `div` and `mod`. */
export function divide(a: Term, b: Term): Term {
  const y = ratioOf(b);
  return y && y.numerator !== 0n ? mul(ratio(y.denominator, y.numerator), a) : apply("/", REAL, [a, b]);
}

/** Splits an Int into `size * quotient + rest`, by looking at its syntax only. */
function splitMultiples(size: bigint, a: Term, depth = 8): { quotient: Term; rest: Term } {
  const [x, y] = a.args as [Term, Term];
  if (a.op === "*" && typeof x.value === "bigint" && x.value % size === 0n)
    return { quotient: mul(int(x.value / size), y), rest: int(0) };
  if (a.op === "+" && depth > 0) {
    const p = splitMultiples(size, x, depth - 1);
    const q = splitMultiples(size, y, depth - 1);
    if (p.rest !== x || q.rest !== y) return { quotient: add(p.quotient, q.quotient), rest: add(p.rest, q.rest) };
  }
  return { quotient: int(0), rest: a };
}

/** SMT-LIB's remainder, which is never negative: not JavaScript's `%`. */
export function mod(whole: Term, b: Term): Term {
  const a = typeof b.value === "bigint" && b.value > 0n ? splitMultiples(b.value, whole).rest : whole;
  if (typeof a.value !== "bigint" || typeof b.value !== "bigint" || b.value === 0n) return apply("mod", INT, [a, b]);
  const size = b.value < 0n ? -b.value : b.value;
  return int(((a.value % size) + size) % size);
}

/** The quotient that goes with `mod`: it rounds down when the divisor is positive. */
export function div(a: Term, b: Term): Term {
  if (b.value === 1n) return a;
  // Z3 takes seconds to unpack a field that was packed by a shift.
  const parts = typeof b.value === "bigint" && b.value > 0n ? splitMultiples(b.value, a) : undefined;
  if (parts && parts.rest !== a) return add(parts.quotient, div(parts.rest, b));
  if (typeof a.value !== "bigint" || typeof b.value !== "bigint" || b.value === 0n) return apply("div", INT, [a, b]);
  return int((a.value - (mod(a, b).value as bigint)) / b.value);
}

export function lt(a: Term, b: Term): Term {
  const x = ratioOf(a);
  const y = ratioOf(b);
  if (x && y) return bool(x.numerator * y.denominator < y.numerator * x.denominator);
  return a === b ? FALSE : apply("<", BOOL, [a, b]);
}

export function le(a: Term, b: Term): Term {
  if (a.value !== undefined && b.value !== undefined) return bool(!lt(b, a).value);
  return a === b ? TRUE : apply("<=", BOOL, [a, b]);
}

export const gt = (a: Term, b: Term): Term => lt(b, a);
export const ge = (a: Term, b: Term): Term => le(b, a);
export const min = (a: Term, b: Term): Term => ite(le(a, b), a, b);
export const max = (a: Term, b: Term): Term => ite(le(a, b), b, a);
export const abs = (a: Term): Term => ite(lt(a, constantLike(a, 0n)), neg(a), a);

export function toReal(a: Term): Term {
  if (a.sort === REAL) return a;
  return typeof a.value === "bigint" ? ratio(a.value) : apply("to_real", REAL, [a]);
}

/** The Int that a number rounds down to. */
export function floor(a: Term): Term {
  if (a.sort === INT) return a;
  if (a.op === "to_real") return a.args[0] as Term;
  const x = ratioOf(a);
  return x ? div(int(x.numerator), int(x.denominator)) : apply("to_int", INT, [a]);
}
