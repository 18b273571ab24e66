// The operators that work on 32 bits. In the exact encoding they are written with Ints, so `x & 3` is `x mod 4`. In the
// Float64 encoding they use Z3's bit-vectors. The case with one constant operand is shared with the other engines, in
// `solver`.
import { applyBinary } from "../../../ir/operators.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { Machine } from "../state/machine.js";
import { toInteger } from "./arithmetic.js";
import * as n from "./num.js";
import { type Num, ONE, type Range, ZERO } from "./num.js";

export type BitwiseOperator = "&" | "|" | "^" | "<<" | ">>" | ">>>" | "imul";

const INT32: Range = { lo: -(2 ** 31), hi: 2 ** 31 - 1 };
const UINT32: Range = { lo: 0, hi: 2 ** 32 - 1 };
const WORD = t.bitVector(32);
/** Up to this width two unknown operands are taken apart bit by bit. */
const MAX_SPLIT_BITS = 8;
const powerOfTwo = (exponent: number): Term => t.int(2n ** BigInt(exponent));

function wrapTerm(value: Term, range: Range, into: Range): Num {
  if (range.lo >= into.lo && range.hi <= into.hi) return n.whole(value, range.lo, range.hi);
  return n.whole(t.wrapInto(value, into.lo, into.hi), into.lo, into.hi);
}

/** ToInt32 and the like. The infinities are ±2^1024 here, which wraps to 0 as it should. */
export function wrap(m: Machine, num: Num, into: Range): Num {
  const integer = toInteger(m, num, "trunc");
  const range = integer.nan === t.FALSE ? integer : n.hull(integer, { lo: 0, hi: 0 });
  return wrapTerm(t.ite(integer.nan, ZERO, integer.value), range, into);
}

/** The number as a 32-bit vector, if it has a Float64 term or is a constant. */
function toBitVector(num: Num): Term | undefined {
  if (num.word) return num.word;
  if (num.known !== undefined) return t.bits(BigInt(num.known | 0), 32);
  const float = n.floatOf(num);
  if (!float) return undefined;
  // From 2^84 on, every double is a multiple of 2^32.
  const width = n.magnitude(num) <= n.SAFE ? 55 : 86;
  const wide = t.apply(`(_ fp.to_sbv ${width}) RTZ`, t.bitVector(width), [float]);
  const fits = t.fpTest("fp.lt", t.fp("fp.abs", float), t.float(2 ** (width - 2)));
  return t.ite(fits, t.apply("(_ extract 31 0)", WORD, [wide]), t.bits(0n, 32));
}

function onBitVectors(op: BitwiseOperator, a: Term, b: Term): Num {
  const names = {
    "&": "bvand",
    "|": "bvor",
    "^": "bvxor",
    "<<": "bvshl",
    ">>": "bvashr",
    ">>>": "bvlshr",
    imul: "bvmul",
  } as const;
  // A shift uses only the low five bits of its count.
  const isShift = op === "<<" || op === ">>" || op === ">>>";
  const word = t.bv(names[op], a, isShift ? t.bv("bvand", b, t.bits(31n, 32)) : b);
  const float = t.apply(`(_ ${op === ">>>" ? "to_fp_unsigned" : "to_fp"} 11 53) RNE`, t.FLOAT, [word]);
  return { ...n.fromFloat(float, true, op === ">>>" ? UINT32 : INT32), word };
}

/** How many bits a number that is not negative needs. */
const widthOf = ({ hi }: Range): number => 32 - Math.clz32(hi);

/** How many of its low bits are certainly zero. */
function lowZeros({ op, args, value }: Term, depth = 8): number {
  if (typeof value === "bigint") return value === 0n ? 32 : (value & -value).toString(2).length - 1;
  const parts = depth > 0 && (op === "*" || op === "+") ? args.map((arg) => lowZeros(arg, depth - 1)) : [0];
  return op === "*" ? parts.reduce((sum, part) => sum + part) : Math.min(...parts);
}

/** Whether all of one number's bits lie below the other's, as with fields that are packed into one word. */
const liesBelow = (low: Num, high: Num): boolean => low.lo >= 0 && widthOf(low) <= lowZeros(high.value);

/**
 * `a & b` as an Int. With two wide unknown operands it is an uninterpreted function, of which only bounds are stated.
 */
function bitwiseAnd(m: Machine, a: Num, b: Num): Term {
  if (liesBelow(a, b) || liesBelow(b, a)) return ZERO;
  if (b.known !== undefined) return t.masked(a.value, BigInt(b.known));
  if (a.known !== undefined) return bitwiseAnd(m, b, a);
  const width = Math.min(...[a, b].map((num) => (num.lo >= 0 ? widthOf(num) : 32)));
  return width <= MAX_SPLIT_BITS ? bitByBit(a, b, width) : boundedAnd(m, a, b);
}

/** `a & b` as the sum of those of the low bits that both have. */
function bitByBit(a: Num, b: Num, width: number): Term {
  const hasBit = (num: Num, i: number): Term => t.eq(t.mod(t.div(num.value, powerOfTwo(i)), powerOfTwo(1)), ONE);
  const bits = Array.from({ length: width }, (_, i) => t.ite(t.and(hasBit(a, i), hasBit(b, i)), powerOfTwo(i), ZERO));
  return bits.reduce(t.add, ZERO);
}

function boundedAnd(m: Machine, a: Num, b: Num): Term {
  // One order for both `a & b` and `b & a`, so that they are one term.
  const [x, y] = [a.value, b.value].sort((p, q) => p.id - q.id) as [Term, Term];
  if (x === y) return x;
  m.met.add("rounding");
  const both = m.symbol("bitand", t.INT, [x, y]);
  // Clearing bits lowers a number, unless the sign bit is among them.
  const boundedBy = (operand: Term, mask: Term): Term => {
    const staysNatural = t.implies(t.le(ZERO, operand), t.le(ZERO, both));
    const keepsSign = t.or(t.le(ZERO, operand), t.lt(mask, ZERO));
    return t.and(staysNatural, t.implies(keepsSign, t.le(both, operand)));
  };
  // This is `x | y`, which is negative exactly if one of them is.
  const either = t.sub(t.add(x, y), both);
  const signs = t.eq(t.lt(either, ZERO), t.or(t.lt(x, ZERO), t.lt(y, ZERO)));
  m.know(both, t.and(boundedBy(x, y), boundedBy(y, x), signs, n.between(both, INT32), n.between(either, INT32)));
  return both;
}

/** `|` and `^` are written with `&`: `a | b` is `a + b - (a & b)`, and `a ^ b` is `a + b - 2 * (a & b)`. */
function logical(m: Machine, op: "&" | "|" | "^", a: Num, b: Num): Num {
  if (op !== "&" && (a.known === 0 || b.known === 0)) return a.known === 0 ? b : a;
  const both = bitwiseAnd(m, a, b);
  const nonNegative = [a, b].filter((num) => num.lo >= 0);
  if (a.known === undefined && b.known === undefined)
    for (const { value } of nonNegative) m.know(both, t.le(both, value));
  if (op === "&")
    return nonNegative.length > 0
      ? n.whole(both, 0, Math.min(...nonNegative.map(({ hi }) => hi)))
      : n.whole(both, INT32.lo, INT32.hi);
  const value = t.sub(t.add(a.value, b.value), op === "|" ? both : t.add(both, both));
  const { lo, hi } = nonNegative.length === 2 ? { lo: 0, hi: 2 ** widthOf(n.hull(a, b)) - 1 } : INT32;
  m.know(value, n.between(value, { lo, hi }));
  return n.whole(value, lo, hi);
}

function shift(op: "<<" | ">>" | ">>>", a: Num, count: number): Num {
  const factor = 2 ** count;
  if (op === "<<") return wrapTerm(t.mul(powerOfTwo(count), a.value), { lo: a.lo * factor, hi: a.hi * factor }, INT32);
  return n.whole(t.div(a.value, powerOfTwo(count)), Math.floor(a.lo / factor), Math.floor(a.hi / factor));
}

export function bitwise(m: Machine, op: BitwiseOperator, left: Num, right: Num): Num {
  if (left.known !== undefined && right.known !== undefined)
    return n.constant(
      op === "imul" ? Math.imul(left.known, right.known) : (applyBinary(op, left.known, right.known) as number),
    );
  if (m.strategy.encoding === "float") {
    const x = toBitVector(left);
    const y = toBitVector(right);
    if (x && y) return onBitVectors(op, x, y);
  }
  const a = wrap(m, left, op === ">>>" ? UINT32 : INT32);
  if (op === "imul") return wrapTerm(t.mul(a.value, wrap(m, right, INT32).value), n.EVERYTHING, INT32);
  if (op === "&" || op === "|" || op === "^") return logical(m, op, a, wrap(m, right, INT32));
  const count = wrap(m, right, { lo: 0, hi: 31 });
  let result = shift(op, a, count.hi);
  for (let i = count.hi - 1; i >= count.lo; i--) result = n.choose(n.is(count, i), shift(op, a, i), result);
  return result;
}
