// `+ - * / %` on doubles, and rounding to integers.
//
// In the exact encoding, `a * b` is `round(a * b)`: the true product, passed through an uninterpreted function. Only a
// few facts are stated of `round`, such as the size of its error. A result that is a safe integer needs no rounding.
// The bounds of a result are computed in doubles, which is right because rounding keeps order.
//
// For example, take integers `a` and `b` from 0 to 100. `a + b` is at most 200, so it is the plain sum. `a / b` is
// `round(a / b)`, except that it is NaN when both are 0 and Infinity when only `b` is.
//
// `t` builds solver terms, and `n` works on a `Num`. Beside its `value`, a `Num` has bounds (`lo` and `hi`), the
// condition under which it is NaN (`nan`), and the condition under which it is -0 (`minus`).
import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import type { Machine } from "../state/machine.js";
import * as n from "./num.js";
import { type Num, ONE, type Range, ZERO } from "./num.js";

const NAN = n.constant(Number.NaN);
const EXACT_LIMIT = t.int(2n ** 53n);

const SMALLEST_NORMAL = 2 ** -1022;
const OVERFLOWS_AT = t.int(2n ** 1024n - 2n ** 970n);
const INFINITY = n.exactly(Infinity);

const zeroLike = (term: Term): Term => (term.sort === t.INT ? ZERO : t.ratio(0n));
const signedBy = (negative: Term, size: Term): Term => t.ite(negative, t.neg(size), size);

/** Whether a term is a constant, or an `ite` that chooses among constants. */
function isChoiceOfConstants(term: Term, depth = 6): boolean {
  if (term.value !== undefined) return true;
  if (term.op === "to_real") return isChoiceOfConstants(term.args[0] as Term, depth);
  return term.op === "ite" && depth > 0 && term.args.slice(1).every((arg) => isChoiceOfConstants(arg, depth - 1));
}

/** Writes `ite(c, 2, 3) * x` as `ite(c, 2 * x, 3 * x)`, which keeps the product linear. */
export function times(a: Term, b: Term): Term {
  const isNonlinear = a.value === undefined && b.value === undefined;
  const choice = isNonlinear ? [a, b].find((term) => isChoiceOfConstants(term)) : undefined;
  if (choice) {
    const other = choice === a ? b : a;
    const [first, yes, no] = choice.args as [Term, Term, Term];
    return choice.op === "ite" ? n.pick(first, times(yes, other), times(no, other)) : times(first, other);
  }
  return a.sort === b.sort ? t.mul(a, b) : t.mul(t.toReal(a), t.toReal(b));
}

/**
 * What is known of `rounded`: it is close to `exact`, on the same side of 0 or 2^53, and infinite only after an
 * overflow.
 */
function roundingFacts(exact: Term, rounded: Term, overflows: boolean, underflows: boolean): Term {
  const size = t.abs(exact);
  const error = t.abs(t.sub(rounded, exact));
  const hasSmallRelativeError = n.atMost(error, t.maxRoundingError(size));
  const isSubnormal = underflows ? n.below(size, n.exactly(SMALLEST_NORMAL)) : FALSE;
  // Subnormal doubles are 2^-1074 apart, so there the error is at most half of that.
  const finite = t.ite(isSubnormal, n.atMost(error, t.ratio(1n, 2n ** 1075n)), hasSmallRelativeError);
  const neverCrosses = (anchor: Term): Term =>
    t.and(
      t.implies(n.atMost(anchor, exact), n.atMost(anchor, rounded)),
      t.implies(n.atMost(exact, t.neg(anchor)), n.atMost(rounded, t.neg(anchor))),
    );
  const ordered = neverCrosses(exact.sort === t.INT ? EXACT_LIMIT : ZERO);
  if (!overflows) return t.and(ordered, finite);
  const infinite = n.equal(rounded, signedBy(t.lt(exact, zeroLike(exact)), INFINITY));
  const largest = n.atMost(t.abs(rounded), n.exactly(Number.MAX_VALUE));
  return t.and(ordered, t.ite(n.atMost(OVERFLOWS_AT, size), infinite, t.and(finite, largest)));
}

/** The double nearest to `exact`, which is the result of an operation on `operands` when `valid` holds. */
function round(m: Machine, exact: Term, range: Range, valid: Term, operands: Num[], underflows: boolean): Term {
  const integer = exact.sort === t.INT;
  if (integer && n.magnitude(range) <= n.SAFE) return exact;
  m.met.add("rounding");
  const rounded = m.symbol("round", exact.sort, [exact]);
  const mayUnderflow = underflows && !integer && range.lo <= SMALLEST_NORMAL && range.hi >= -SMALLEST_NORMAL;
  const mayOverflow = n.magnitude(range) === Infinity;
  const facts = roundingFacts(exact, rounded, mayOverflow, mayUnderflow);
  m.know(rounded, t.implies(valid, t.and(facts, n.between(rounded, range))));
  for (const operand of operands) noteDouble(m, operand);
  if (!integer) return rounded;
  const fitsInDouble = t.and(t.le(t.neg(EXACT_LIMIT), exact), t.le(exact, EXACT_LIMIT));
  return t.ite(fitsInDouble, exact, rounded);
}

/** Records that a number is a double, so that rounding is known never to cross it. */
export function noteDouble(m: Machine, num: Num): void {
  if (num.nan !== t.TRUE && !num.float) m.facts.double(num.value, t.and(m.path.term, t.not(num.nan)));
}

/** The operation in Z3's own Float64, if the run uses that encoding. */
function inFloat(m: Machine, op: Parameters<typeof t.fp>[0], a: Num, b: Num, range: Range): Num | undefined {
  if (m.strategy.encoding !== "float") return undefined;
  const x = n.floatOf(a);
  const y = n.floatOf(b);
  if (!x || !y) return undefined;
  const staysWhole = op !== "fp.div RNE" && n.isWhole(a) && n.isWhole(b);
  return n.fromFloat(t.fp(op, x, y), staysWhole, range);
}

/** The range of an operation's results, from the ends of its operands' ranges. */
function rangeOfResults(a: Range, b: Range, op: (x: number, y: number) => number): Range {
  const values = [op(a.lo, b.lo), op(a.lo, b.hi), op(a.hi, b.lo), op(a.hi, b.hi)];
  return values.some(Number.isNaN) ? n.EVERYTHING : { lo: Math.min(...values), hi: Math.max(...values) };
}

/** The result, if it is a constant. */
function foldConstants(a: Num, b: Num, op: (x: number, y: number) => number): Num | undefined {
  if (a.nan === t.TRUE || b.nan === t.TRUE) return NAN;
  return a.known !== undefined && b.known !== undefined ? n.constant(op(a.known, b.known)) : undefined;
}

const isZero = (value: Term, { lo, hi }: Range): Term => (lo > 0 || hi < 0 ? FALSE : t.eq(value, zeroLike(value)));
const signsDiffer = (a: Num, b: Num): Term => t.not(t.eq(n.isNegative(a), n.isNegative(b)));

export function add(m: Machine, a: Num, b: Num): Num {
  const known = foldConstants(a, b, (x, y) => x + y);
  if (known) return known;
  m.operands.push({ op: "add", a, b });
  const lo = a.lo + b.lo;
  const hi = a.hi + b.hi;
  const range = { lo: Number.isNaN(lo) ? -Infinity : lo, hi: Number.isNaN(hi) ? Infinity : hi };
  const float = inFloat(m, "fp.add RNE", a, b, range);
  if (float) return float;
  const minus = t.and(a.minus, b.minus);
  if (a.known === 0 || b.known === 0)
    return { ...(a.known === 0 ? b : a), minus, quotient: undefined, float: undefined };
  const addsOppositeInfinities = t.or(
    t.and(n.is(a, Infinity), n.is(b, -Infinity)),
    t.and(n.is(a, -Infinity), n.is(b, Infinity)),
  );
  const nan = t.or(a.nan, b.nan, addsOppositeInfinities);
  const aIsInfinite = n.isInfinite(a);
  const bIsInfinite = n.isInfinite(b);
  const bIsNegated = b.value.op === "-" && b.value.args.length === 1;
  const exact = bIsNegated ? n.minus(a.value, t.neg(b.value)) : n.plus(a.value, b.value);
  const valid = t.not(t.or(nan, aIsInfinite, bIsInfinite));
  // A sum that is tiny is exact, so the relative bound on the error holds throughout.
  const sum = round(m, exact, range, valid, [a, b], false);
  const value = n.pick(aIsInfinite, a.value, n.pick(bIsInfinite, b.value, sum));
  return n.settled({ value, nan, minus, ...range });
}

export function subtract(m: Machine, a: Num, b: Num): Num {
  return add(m, a, n.negate(b));
}

/** Scaling by a power of two is exact unless the result leaves the normal range. */
function exactIfPowerOfTwo(exact: Term, rounded: Term, factor: number | undefined): Term {
  if (exact === rounded || !factor) return rounded;
  const isPowerOfTwo = 2 ** Math.round(Math.log2(Math.abs(factor))) === Math.abs(factor);
  if (!isPowerOfTwo) return rounded;
  return t.ite(n.between(t.abs(exact), { lo: SMALLEST_NORMAL, hi: Number.MAX_VALUE }), exact, rounded);
}

export function multiply(m: Machine, a: Num, b: Num): Num {
  const known = foldConstants(a, b, (x, y) => x * y);
  if (known) return known;
  if (a.known === 1 || b.known === 1) return a.known === 1 ? b : a;
  const range = rangeOfResults(a, b, (x, y) => (x === 0 || y === 0 ? 0 : x * y));
  // A square is never negative.
  if (a.value === b.value) range.lo = Math.max(range.lo, 0);
  const float = inFloat(m, "fp.mul RNE", a, b, range);
  if (float) return float;
  const infinite = t.or(n.isInfinite(a), n.isInfinite(b));
  const nan = t.or(a.nan, b.nan, t.and(infinite, t.or(n.is(a, 0), n.is(b, 0))));
  const exact = times(a.value, b.value);
  const valid = t.not(t.or(nan, infinite));
  const isNonlinear = exact.op === "*" && exact.args.every((arg) => arg.value === undefined);
  if (isNonlinear) m.know(exact, t.implies(valid, productBounds(exact, a, b)));
  const rounded = round(m, exact, range, valid, [a, b], true);
  const product = exactIfPowerOfTwo(exact, rounded, a.known ?? b.known);
  const value = n.pick(infinite, signedBy(signsDiffer(a, b), INFINITY), product);
  const zero = exact.sort === t.INT ? t.or(n.is(a, 0), n.is(b, 0)) : isZero(value, range);
  return n.settled({ value, nan, minus: t.and(zero, signsDiffer(a, b)), ...range });
}

/**
 * McCormick's linear bounds on a product, which settle many claims with no nonlinear reasoning.
 * For example, `(a - a.lo) * (b - b.lo)` is never negative, and multiplying that out gives a lower bound on `a * b`.
 * Two lower ends or two upper ends give a lower bound. One of each gives an upper bound.
 */
function productBounds(product: Term, a: Num, b: Num): Term {
  const facts: Term[] = [];
  for (const [i, x] of [a.lo, a.hi].entries())
    for (const [j, y] of [b.lo, b.hi].entries()) {
      if (Math.abs(x) > n.SAFE || Math.abs(y) > n.SAFE) continue;
      const p = n.exactly(x);
      const q = n.exactly(y);
      const plane = n.minus(n.plus(times(p, b.value), times(q, a.value)), times(p, q));
      facts.push(i === j ? n.atMost(plane, product) : n.atMost(product, plane));
    }
  return t.allOf(facts);
}

function quotientRange(a: Num, b: Num): Range {
  if (b.lo > 0 || b.hi < 0) return rangeOfResults(a, b, (x, y) => x / y);
  return a.lo >= 0 && b.lo >= 0 && b.minus === FALSE ? { lo: 0, hi: Infinity } : n.EVERYTHING;
}

export function divide(m: Machine, a: Num, b: Num): Num {
  const known = foldConstants(a, b, (x, y) => x / y);
  if (known) return known;
  if (b.known === 1) return a;
  const range = quotientRange(a, b);
  const float = inFloat(m, "fp.div RNE", a, b, range);
  if (float) return float;
  const byZero = m.decide(n.is(b, 0));
  const byInfinity = n.isInfinite(b);
  const nan = t.or(a.nan, b.nan, t.and(byZero, n.is(a, 0)), t.and(byInfinity, n.isInfinite(a)));
  const infinite = t.or(byZero, n.isInfinite(a));
  const valid = t.not(t.or(nan, infinite, byInfinity));
  const integers = n.isSafe(a) && n.isSafe(b);
  const exact = t.divide(t.toReal(a.value), t.toReal(b.value));
  if (exact.op === "/") m.know(exact, t.implies(valid, quotientFacts(exact, a, b)));
  // Dividing by an integer other than 0 never makes a number larger.
  const limit = n.magnitude(a);
  const finiteRange = integers ? { lo: Math.max(range.lo, -limit), hi: Math.min(range.hi, limit) } : range;
  const rounded = round(m, exact, finiteRange, valid, [a, n.constant(1)], !integers);
  if (integers && b.known) {
    const dividesEvenly = t.and(valid, t.eq(t.mod(a.value, b.value), ZERO));
    m.know(rounded, t.implies(dividesEvenly, t.eq(rounded, exact)));
  }
  const quotient = n.pick(byInfinity, ZERO, exactIfPowerOfTwo(exact, rounded, b.known));
  const value = n.pick(infinite, signedBy(signsDiffer(a, b), INFINITY), quotient);
  const minus = t.and(integers ? n.is(a, 0) : isZero(value, range), signsDiffer(a, b));
  return n.settled({
    value,
    nan,
    minus,
    ...(byZero === FALSE ? finiteRange : range),
    // The operands are kept so that `Math.floor(a / b)` can become a division of integers.
    quotient: integers ? [a, b] : undefined,
  });
}

/** Linear consequences of `quotient = a / b`. */
function quotientFacts(quotient: Term, a: Num, b: Num): Term {
  const size = t.abs(quotient);
  const dividend = t.abs(a.value);
  const divisor = t.abs(b.value);
  return t.and(
    t.eq(n.equal(quotient, ZERO), n.is(a, 0)),
    t.eq(n.below(quotient, ZERO), t.and(t.not(n.is(a, 0)), signsDiffer(a, b))),
    t.eq(n.atMost(size, ONE), n.atMost(dividend, divisor)),
    t.eq(n.below(size, ONE), n.below(dividend, divisor)),
    t.implies(n.atMost(ONE, divisor), n.atMost(size, dividend)),
  );
}

/** The remainder of two terms that are not negative. Linear facts about it are recorded for the solver. */
function remainderSize(m: Machine, dividend: Term, divisor: Term, integers: boolean, nan: Term): Term {
  const wholeQuotient = (): Term => t.floor(t.divide(t.toReal(dividend), t.toReal(divisor)));
  const size = integers ? t.mod(dividend, divisor) : n.minus(dividend, times(divisor, wholeQuotient()));
  const keepsSmallDividend = t.implies(n.below(dividend, divisor), n.equal(size, dividend));
  m.know(
    size,
    t.or(nan, t.and(n.atMost(ZERO, size), n.below(size, divisor), n.atMost(size, dividend), keepsSmallDividend)),
  );
  if (integers && divisor.value === undefined) {
    const fitsOnce = t.and(t.le(divisor, dividend), t.lt(dividend, t.add(divisor, divisor)));
    m.know(size, t.or(nan, t.implies(fitsOnce, t.eq(size, t.sub(dividend, divisor)))));
  }
  return size;
}

/** JavaScript's remainder is exact, and takes the sign of the dividend. */
export function remainder(m: Machine, a: Num, b: Num): Num {
  const known = foldConstants(a, b, (x, y) => x % y);
  if (known) return known;
  const nan = t.or(a.nan, b.nan, n.isInfinite(a), m.decide(n.is(b, 0)));
  const dividend = n.absolute(a).value;
  const divisor = n.absolute(b).value;
  const integers = n.isWhole(a) && n.isWhole(b);
  const size = remainderSize(m, dividend, divisor, integers, nan);
  // A remainder is smaller than the divisor, and between safe integers it is smaller by at least 1.
  const limit = Math.max(0, n.magnitude(b) - (integers && n.isSafe(b) ? 1 : 0));
  const range = { lo: Math.max(Math.min(a.lo, 0), -limit), hi: Math.min(Math.max(a.hi, 0), limit) };
  const value = signedBy(n.less(a, n.constant(0)), size);
  return n.settled({ value, nan, minus: t.and(n.isNegative(a), isZero(size, range)), ...range });
}

/** The floor of `a / b` for Ints. */
function floorOfQuotient(m: Machine, a: Term, b: Num): Term {
  // The solver's `div` rounds down only for a positive divisor. Negating both operands keeps the quotient.
  const divisorIsNegative = n.less(b, n.constant(0));
  const dividend = signedBy(divisorIsNegative, a);
  const divisor = signedBy(divisorIsNegative, b.value);
  const quotient = t.div(dividend, divisor);
  if (divisor.value !== undefined) return quotient;
  const positive = t.implies(t.le(ZERO, dividend), t.and(t.le(ZERO, quotient), t.le(quotient, dividend)));
  const negative = t.implies(t.lt(dividend, ZERO), t.and(t.le(dividend, quotient), t.lt(quotient, ZERO)));
  const product = t.mul(divisor, quotient);
  const tight = t.and(t.le(product, dividend), t.lt(dividend, t.add(product, divisor)));
  m.facts.about(quotient, t.implies(t.lt(ZERO, divisor), t.and(positive, negative, tight)));
  return quotient;
}

/**
 * `Math.floor(a / b)` and the like, as a division of integers.
 * This is exact, because a fractional quotient of safe integers never rounds to an integer.
 * `Math.round` also needs that no quotient rounds to a half, which holds while `a` is below 2^51.
 */
function roundedQuotient(m: Machine, [a, b]: [Num, Num], direction: t.Rounding, negative: Term): Term | undefined {
  const down = (): Term => floorOfQuotient(m, a.value, b);
  const up = (): Term => t.neg(floorOfQuotient(m, t.neg(a.value), b));
  if (direction === "trunc") return negative === FALSE ? down() : t.ite(negative, up(), down());
  if (direction !== "round") return direction === "floor" ? down() : up();
  if (n.magnitude(a) >= 2 ** 51) return undefined;
  // Rounding is `floor(a / b + 1 / 2)`, which is `floor((2a + b) / 2b)`.
  const twice = t.int(2);
  return floorOfQuotient(m, t.add(t.mul(twice, a.value), b.value), {
    ...b,
    value: t.mul(twice, b.value),
    lo: b.lo * 2,
    hi: b.hi * 2,
  });
}

function floatToInteger(x: Term, direction: t.Rounding): Term {
  const modes = { floor: "RTN", ceil: "RTP", trunc: "RTZ" } as const;
  if (direction !== "round") return t.fp(`fp.roundToIntegral ${modes[direction]}`, x);
  // Adding a half could round, so compare with the half below the ceiling, which is exact where there are fractions.
  const up = floatToInteger(x, "ceil");
  return t.ite(t.fpTest("fp.lt", x, t.fp("fp.sub RNE", up, t.float(0.5))), floatToInteger(x, "floor"), up);
}

export function toInteger(m: Machine, a: Num, direction: t.Rounding): Num {
  if (a.known !== undefined) return n.constant(Math[direction](a.known));
  if (n.isWhole(a)) return a;
  const range = { lo: Math[direction](a.lo), hi: Math[direction](a.hi) };
  if (a.float) return n.fromFloat(floatToInteger(a.float, direction), true, range);
  const [dividend, divisor] = a.quotient ?? [];
  const isNegativeQuotient = dividend && divisor && t.and(signsDiffer(dividend, divisor), t.not(n.is(dividend, 0)));
  const negative = a.lo >= 0 ? FALSE : (isNegativeQuotient ?? n.less(a, n.constant(0)));
  let value = t.roundToInteger(direction, a.value, negative);
  const quotient = a.quotient && roundedQuotient(m, a.quotient, direction, negative);
  if (quotient && divisor) {
    const byZero = m.decide(n.is(divisor, 0));
    value = t.ite(byZero, signedBy(negative, INFINITY), quotient);
  } else {
    // The result is a double. In the safe range, so are the integers on either side of it.
    const offsets = n.magnitude(range) < n.SAFE ? [-1, 0, 1] : [0];
    for (const offset of offsets) m.facts.double(t.add(value, t.int(offset)), t.and(m.path.term, t.not(a.nan)), value);
  }
  // A negative number that rounds up to zero gives -0, as in `Math.ceil(-0.5)`.
  const minus = t.or(a.minus, direction === "floor" ? FALSE : t.and(negative, isZero(value, range)));
  return n.settled({ value, nan: a.nan, minus, ...range });
}
