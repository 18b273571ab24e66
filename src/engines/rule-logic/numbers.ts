// JavaScript's arithmetic in a rule. Whole numbers are exact up to 2^53, and any other result is only known to lie
// within its rounding error. The terms for `%`, the bit operators and the error bound come from `solver`, which the
// other engines share.
import * as smt from "../../solver/index.js";
import type { Context, Of, Sym } from "./symbols.js";

export type Num = Of<"number">;

const MAX_EXACT = 2 ** 53;
const INFINITY = 1n << 1024n;
const FAR_FROM_OVERFLOW = 1e300;
/** Between these sizes nothing overflows or underflows. */
const TINY = smt.real(2 ** -100);
const HUGE = smt.real(2 ** 100);
const ZERO = smt.real(0);

export function whole(key: string, term: smt.Term, low: number, high: number): Num {
  return { kind: "number", key, term, nan: smt.FALSE, range: [low, high] };
}

export function literalNumber(value: number): Num {
  const key = `n${value}`;
  if (Number.isSafeInteger(value)) return whole(key, smt.int(value), value, value);
  const term = Number.isFinite(value) ? smt.real(value) : smt.ratio(value > 0 ? INFINITY : -INFINITY);
  return { kind: "number", key, term, nan: smt.bool(Number.isNaN(value)) };
}

export function anyNumber(context: Context, key: string): Num {
  const nan = context.variable(`nan ${key}`);
  return { kind: "number", key, term: context.variable(`number ${key}`, smt.REAL), nan };
}

export function anyWhole(context: Context, key: string, low: number, high: number): Num {
  const term = context.variable(key, smt.INT);
  context.assumptions.push(smt.le(smt.int(low), term), smt.le(term, smt.int(high)));
  return whole(key, term, low, high);
}

const inCommonSort = (a: Num, b: Num): [smt.Term, smt.Term] =>
  a.range && b.range ? [a.term, b.term] : [smt.toReal(a.term), smt.toReal(b.term)];

const RELATIONS: Record<string, (a: smt.Term, b: smt.Term) => smt.Term> = {
  "<": smt.lt,
  "<=": smt.le,
  ">": smt.gt,
  ">=": smt.ge,
  "===": smt.eq,
};

export function compare(operator: string, a: Num, b: Num): smt.Term | undefined {
  const relation = RELATIONS[operator];
  return relation && smt.and(smt.not(a.nan), smt.not(b.nan), relation(...inCommonSort(a, b)));
}

export function negate(context: Context, a: Num): Num {
  return { ...a, key: context.key("neg", a.key), term: smt.neg(a.term), range: a.range && [-a.range[1], -a.range[0]] };
}

interface Operation {
  onTerms(a: smt.Term, b: smt.Term): smt.Term;
  onNumbers(a: number, b: number): number;
}

const DIVISION: Operation = { onTerms: smt.divide, onNumbers: (a, b) => a / b };
const OPERATIONS: Record<string, Operation> = {
  "+": { onTerms: smt.add, onNumbers: (a, b) => a + b },
  "-": { onTerms: smt.sub, onNumbers: (a, b) => a - b },
  "*": { onTerms: smt.mul, onNumbers: (a, b) => a * b },
  "/": DIVISION,
};

/** `%` and the operators on 32 bits, which never round. Returns nothing where they are not modelled. */
function onWholeNumbers(key: string, operator: string, a: Num, b: Num): Num | undefined {
  if (!a.range || !b.range) return undefined;
  if (operator !== "%") {
    const term = smt.bitwiseWithConstant(operator, a.term, b.term);
    return term && whole(key, term, -(2 ** 31), 2 ** 32 - 1);
  }
  const mayBeZero = b.range[0] <= 0 && b.range[1] >= 0;
  const largest = Math.max(...b.range.map(Math.abs));
  return mayBeZero ? undefined : whole(key, smt.remainder(a.term, b.term), -largest, largest);
}

/** An exact result of whole numbers, which lies from `low` to `high`. Past 2^53 it is only known to stay past 2^53. */
function wholeResult(context: Context, key: string, exact: smt.Term, low: number, high: number): Num {
  if (-MAX_EXACT < low && high < MAX_EXACT) return whole(key, exact, low, high);
  const limit = smt.int(MAX_EXACT);
  const beyond = smt.add(limit, smt.abs(context.variable(`excess ${key}`, smt.INT)));
  const unlessTooHigh = smt.ite(smt.lt(exact, smt.neg(limit)), smt.neg(beyond), exact);
  return whole(key, smt.ite(smt.gt(exact, limit), beyond, unlessTooHigh), low, high);
}

/** Any number that is within the rounding error of the exact result, as long as all the sizes are ordinary. */
function roundedResult(context: Context, key: string, operation: Operation, a: Num, b: Num): Num {
  const result = anyNumber(context, key);
  const x = smt.toReal(a.term);
  const y = smt.toReal(b.term);
  const exact = operation.onTerms(x, y);
  const size = smt.abs(exact);
  const isOrdinary = smt.and(
    smt.not(a.nan),
    smt.not(b.nan),
    ...[smt.abs(x), smt.abs(y), size].map((term) => smt.le(term, HUGE)),
    smt.or(smt.eq(exact, ZERO), smt.ge(size, TINY)),
    operation === DIVISION ? smt.not(smt.eq(y, ZERO)) : smt.TRUE,
  );
  const isClose = smt.le(smt.abs(smt.sub(result.term, exact)), smt.maxRoundingError(size));
  context.assumptions.push(smt.implies(isOrdinary, smt.and(smt.not(result.nan), isClose)));
  context.witnessHints.push(isOrdinary, smt.eq(result.term, exact));
  return result;
}

export function arithmetic(context: Context, operator: string, a: Num, b: Num): Num {
  const commutes = operator === "+" || operator === "*";
  const key = context.key(operator, ...(commutes ? [a.key, b.key].sort() : [a.key, b.key]));
  const operation = OPERATIONS[operator];
  if (!operation) return onWholeNumbers(key, operator, a, b) ?? anyNumber(context, key);
  const { range } = b;
  if (operation !== DIVISION && a.range && range) {
    const extremes = a.range.flatMap((x) => range.map((y) => operation.onNumbers(x, y)));
    if (extremes.every((extreme) => Math.abs(extreme) < FAR_FROM_OVERFLOW))
      return wholeResult(context, key, operation.onTerms(a.term, b.term), Math.min(...extremes), Math.max(...extremes));
  }
  return roundedResult(context, key, operation, a, b);
}

/** `Math.name(...)`, which never throws on numbers. */
export function callMath(context: Context, name: string, args: Num[]): Sym | undefined {
  const key = context.key("Math", name, ...args.map((arg) => arg.key));
  const [a, b] = args;
  if (!a) return undefined;
  if ((name === "min" || name === "max") && b && args.length === 2) {
    const range =
      a.range && b.range && ([Math.min(a.range[0], b.range[0]), Math.max(a.range[1], b.range[1])] as [number, number]);
    return {
      kind: "number",
      key,
      term: (name === "min" ? smt.min : smt.max)(...inCommonSort(a, b)),
      nan: smt.or(a.nan, b.nan),
      range,
    };
  }
  if (name === "abs")
    return { ...a, key, term: smt.abs(a.term), range: a.range && [0, Math.max(-a.range[0], a.range[1])] };
  if (name !== "floor" && name !== "ceil" && name !== "trunc" && name !== "round") return undefined;
  const term = smt.roundToInteger(name, a.term);
  return { ...a, key, term: a.range ? term : smt.toReal(term) };
}
