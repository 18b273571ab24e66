// `**` and square roots. The standard leaves most powers to the engine, so only exact ones are given a value.
import * as t from "../../../solver/index.js";
import type { Machine } from "../state/machine.js";
import { ANY_NUMBER, identityOf, type NumberKind, namedNumber } from "./arbitrary.js";
import { multiply, times } from "./arithmetic.js";
import type { Num } from "./num.js";
import * as n from "./num.js";

const MAX_LISTED_EXPONENTS = 70;

/** A result that is only known to be a function of its arguments, and to be of this kind. */
export function approximated(m: Machine, name: string, args: Num[], kind: Partial<NumberKind> = {}): Num {
  m.approximate(`\`${name}\`, whose exact result depends on the engine`);
  const full = { ...ANY_NUMBER, ...kind };
  return namedNumber(m, `${name} ${Object.values(full)}`, args.flatMap(identityOf), full);
}

/** The power of two constants, if every engine has to give the same result. */
function exactPower(base: number, exponent: number): number | undefined {
  const special = (x: number): boolean => x === 0 || !Number.isFinite(x);
  if (special(base) || special(exponent) || (base < 0 && !Number.isInteger(exponent))) return base ** exponent;
  if (base === 1 || exponent === 1) return base;
  if (!Number.isInteger(base) || !Number.isInteger(exponent) || Math.abs(exponent) > 1023) return undefined;
  const size = BigInt(base) ** BigInt(Math.abs(exponent));
  if (base === 2 && exponent > -1023) return exponent < 0 ? 1 / Number(size) : Number(size);
  return exponent > 0 && Number.isSafeInteger(Number(size)) ? Number(size) : undefined;
}

/** For a constant base, as in `10 ** digits`, each possible exponent whose power is exact, with that power. */
function exactPowersOf(base: Num, exponent: Num): [exponent: number, power: number][] {
  if (base.known === undefined || exponent.known !== undefined || !n.isWhole(exponent)) return [];
  const first = Math.max(exponent.lo, -MAX_LISTED_EXPONENTS);
  const last = Math.min(exponent.hi, MAX_LISTED_EXPONENTS);
  const table: [number, number][] = [];
  for (let i = first; i <= last; i++) {
    const value = exactPower(base.known, i);
    if (value !== undefined) table.push([i, value]);
  }
  return table;
}

export function power(m: Machine, base: Num, exponent: Num): Num {
  const exact =
    base.known !== undefined && exponent.known !== undefined ? exactPower(base.known, exponent.known) : undefined;
  if (exact !== undefined) return n.constant(exact);
  if (exponent.known === 0) return n.constant(1);
  const count = exponent.known ?? 0;
  // A small power of an integer is a product, as long as no step of it is rounded.
  const isSmallPower = Number.isInteger(count) && count > 0 && count <= 8;
  if (isSmallPower && n.isWhole(base) && n.magnitude(base) ** count < n.SAFE / 2)
    return Array.from({ length: count }, () => base).reduce((a, b) => multiply(m, a, b));
  const table = exactPowersOf(base, exponent);
  const isTableComplete =
    table.length > 0 && table.length === exponent.hi - exponent.lo + 1 && exponent.nan === t.FALSE;
  // Past the exact powers of an integer, every double is an integer.
  const hasNaturalExponent = exponent.lo >= 0 && exponent.nan === t.FALSE;
  const isWholePastTable = table.length > 0 && base.lo >= 2 && n.isWhole(base) && hasNaturalExponent;
  let rest: n.Num;
  if (isTableComplete) rest = n.constant(table.pop()?.[1] as number);
  else if (isWholePastTable)
    rest = approximated(m, "**", [base, exponent], { lo: 2 ** 52, whole: true, nan: false, minus: false });
  else rest = inexactPower(m, base, exponent);
  return table.reduceRight((other, [i, value]) => n.choose(n.is(exponent, i), n.constant(value), other), rest);
}

/** An arbitrary power, of which the sign is known if the base is positive or the exponent is even. */
function inexactPower(m: Machine, base: Num, exponent: Num): Num {
  const hasEvenExponent = exponent.known !== undefined && exponent.known % 2 === 0;
  const isNeverNegative = hasEvenExponent || base.lo > 0;
  if (!isNeverNegative) return approximated(m, "**", [base, exponent]);
  const mayBeOneToInfinity = n.magnitude(exponent) === Infinity && base.lo <= 1 && base.hi >= 1;
  const nan = base.nan !== t.FALSE || exponent.nan !== t.FALSE || mayBeOneToInfinity;
  const lo = base.lo >= 1 && exponent.lo >= 0 ? 1 : 0;
  return approximated(m, "**", [base, exponent], { lo, nan, minus: false });
}

/** The root is correctly rounded, so its square is within three rounding errors of the operand. */
export function squareRoot(m: Machine, a: Num): Num {
  if (a.known !== undefined) return n.constant(Math.sqrt(a.known));
  const range = { lo: Math.sqrt(Math.max(a.lo, 0)), hi: Math.sqrt(Math.max(a.hi, 0)) };
  if (a.float) return n.fromFloat(t.fp("fp.sqrt RNE", a.float), false, range);
  m.met.add("rounding");
  const value = m.symbol("sqrt", t.REAL, [t.toReal(a.value)]);
  const nan = t.or(a.nan, n.less(a, n.constant(0)));
  const error = t.abs(n.minus(times(value, value), a.value));
  const close = t.and(n.atMost(error, times(t.ratio(3n, 2n ** 53n), a.value)), n.atMost(value, n.exactly(2 ** 512)));
  const towardsOne = t.ite(
    n.atMost(n.ONE, a.value),
    t.and(n.atMost(n.ONE, value), n.atMost(value, a.value)),
    t.and(n.atMost(a.value, value), n.atMost(value, n.ONE)),
  );
  m.know(
    value,
    t.or(nan, t.and(n.between(value, range), towardsOne, t.ite(n.is(a, Infinity), n.equal(value, a.value), close))),
  );
  return n.settled({ value, nan, minus: a.minus, ...range });
}
