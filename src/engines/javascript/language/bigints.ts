// Arithmetic on bigints, which is exact.
import { applyBinary } from "../../../ir/operators.js";
import type { BinaryOperator } from "../../../ir/syntax.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { ONE, ZERO } from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { raise, raiseIf } from "./errors.js";

const MAX_BITS = 100_000n;
const MAX_SYMBOLIC_POWER = 8n;
const MAX_LISTED_EXPONENTS = 128;

/** Case-splits on an exponent or a shift count, which must have few possible values, and applies `make` to each. */
function byCount(m: Machine, count: Term, op: string, make: (count: bigint) => Term): Term {
  if (typeof count.value === "bigint")
    return count.value > MAX_BITS || count.value < -MAX_BITS ? m.giveUp("so large a bigint") : make(count.value);
  const { lo, hi } = m.path.bounds(count);
  if (hi - lo > MAX_LISTED_EXPONENTS || hi > MAX_BITS || lo < -MAX_BITS)
    m.giveUp(`\`${op}\` on bigints with an unbounded right side`, "Bound it with `requires`.");
  let result = make(BigInt(hi));
  for (let i = hi - 1; i >= lo; i--) result = t.ite(t.eq(count, t.int(i)), make(BigInt(i)), result);
  return result;
}

function power(m: Machine, base: Term, exponent: bigint): Term {
  if (typeof base.value === "bigint")
    return BigInt(base.value.toString(2).length) * exponent > MAX_BITS
      ? m.giveUp("so large a bigint")
      : t.int(base.value ** exponent);
  if (exponent > MAX_SYMBOLIC_POWER) m.giveUp("a high power of a bigint");
  return Array.from({ length: Number(exponent) }, () => base).reduce(t.mul, ONE);
}

const shifted = (a: Term, left: bigint): Term =>
  left >= 0n ? t.mul(a, t.int(1n << left)) : t.div(a, t.int(1n << -left));

/** The quotient and the remainder, for a divisor that is not known. */
function divided(m: Machine, a: Term, b: Term): [Term, Term] {
  const quotient = m.symbol("quotient", t.INT, [a, b]);
  const rest = t.sub(a, t.mul(b, quotient));
  const restHasDividendsSign = t.ite(t.lt(a, ZERO), t.le(rest, ZERO), t.le(ZERO, rest));
  const haveSameSign = t.eq(t.lt(a, ZERO), t.lt(b, ZERO));
  const quotientHasSign = t.ite(haveSameSign, t.le(ZERO, quotient), t.le(quotient, ZERO));
  const isByZero = t.eq(b, ZERO);
  const restIsSmall = t.lt(t.abs(rest), t.abs(b));
  const quotientIsSmall = t.le(t.abs(quotient), t.abs(a));
  m.facts.about(quotient, t.or(isByZero, t.and(restHasDividendsSign, quotientHasSign, restIsSmall, quotientIsSmall)));
  return [quotient, rest];
}

export function bigintOperation(m: Machine, op: BinaryOperator, a: Term, b: Term): Term {
  switch (op) {
    case "+":
      return t.add(a, b);
    case "-":
      return t.sub(a, b);
    case "*":
      if (typeof a.value === "bigint") m.spend(a.value.toString(16).length >> 2);
      return t.mul(a, b);
    case "/":
    case "%": {
      raiseIf(m, t.eq(b, ZERO), "RangeError");
      if (b.value === undefined) return divided(m, a, b)[op === "/" ? 0 : 1];
      // JavaScript rounds towards zero and the solver does not, so divide the sizes and then put the sign back.
      const negative = m.decide(t.lt(a, ZERO));
      const size = m.ite(t.lt(b, ZERO), t.neg(b), b);
      const result = (op === "/" ? t.div : t.mod)(t.ite(negative, t.neg(a), a), size);
      const flipped = op === "/" ? t.not(t.eq(negative, m.decide(t.lt(b, ZERO)))) : negative;
      return t.ite(flipped, t.neg(result), result);
    }
    case "**":
      raiseIf(m, t.lt(b, ZERO), "RangeError");
      return byCount(m, b, op, (count) => power(m, a, count));
    case "<<":
    case ">>":
      return byCount(m, b, op, (count) => shifted(a, op === "<<" ? count : -count));
    case "&":
    case "|":
    case "^": {
      if (a.value !== undefined && b.value !== undefined) return t.int(applyBinary(op, a.value, b.value) as bigint);
      const other = a.value === undefined ? a : b;
      const mask = a.value ?? b.value;
      if (typeof mask !== "bigint") return m.giveUp(`\`${op}\` on two unknown bigints`);
      const both = t.masked(other, mask);
      return op === "&" ? both : t.sub(t.add(a, b), op === "|" ? both : t.add(both, both));
    }
    default:
      return raise(m, "TypeError");
  }
}
