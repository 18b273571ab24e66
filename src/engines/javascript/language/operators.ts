// Unary and binary operators on values of any type.

import { applyBinary } from "../../../ir/operators.js";
import type { BinaryOperator, UnaryOperator } from "../../../ir/syntax.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import { inherits, mayBeInstance } from "../inputs/instances.js";
import { add, divide, multiply, noteDouble, remainder, subtract } from "../numbers/arithmetic.js";
import { type BitwiseOperator, bitwise } from "../numbers/bitwise.js";
import * as n from "../numbers/num.js";
import { power } from "../numbers/power.js";
import { instanceOfOutside, outsideBinary } from "../outside/operators.js";
import { isOpaque, splitOutside } from "../outside/values.js";
import { strictlyEqual } from "../state/equality.js";
import type { Machine } from "../state/machine.js";
import { refine } from "../state/state.js";
import * as v from "../state/value.js";
import { type Atom, chainOf, of, type Value } from "../state/value.js";
import { bigintOperation } from "./bigints.js";
import { concatenate, toKey, toNumber, toNumeric, toPrimitive } from "./convert.js";
import { raise, raiseIf } from "./errors.js";
import { getNamed, has, prototypeOf } from "./properties.js";

const ARITHMETIC: Partial<Record<BinaryOperator, (m: Machine, a: n.Num, b: n.Num) => n.Num>> = {
  "+": add,
  "-": subtract,
  "*": multiply,
  "/": divide,
  "%": remainder,
  "**": power,
};

const forEachPair = (m: Machine, left: Value, right: Value, run: (a: Atom, b: Atom) => Value): Value =>
  m.split(left, (a) => m.split(right, (b) => run(a, b)));

function numeric(m: Machine, op: BinaryOperator, left: Value, right: Value): Value {
  return forEachPair(m, toNumeric(m, left), toNumeric(m, right), (a, b) => {
    if (a.kind === "bigint" && b.kind === "bigint") return v.bigint(bigintOperation(m, op, a.term, b.term));
    if (a.kind !== "number" || b.kind !== "number") return raise(m, "TypeError");
    return v.number(ARITHMETIC[op]?.(m, a.num, b.num) ?? bitwise(m, op as BitwiseOperator, a.num, b.num));
  });
}

function plus(m: Machine, left: Value, right: Value): Value {
  const first = toPrimitive(m, left, "default");
  const second = toPrimitive(m, right, "default");
  const isText = (value: Value): boolean => value.every(({ atom }) => atom.kind === "string");
  if (isText(first) || isText(second)) return concatenate(m, first, second);
  return forEachPair(m, first, second, (a, b) =>
    a.kind === "string" || b.kind === "string" ? concatenate(m, of(a), of(b)) : numeric(m, "+", of(a), of(b)),
  );
}

function noteComparison(m: Machine, a: n.Num, b: n.Num): void {
  if (a.known !== undefined && b.known !== undefined) return;
  m.operands.push({ op: "compare", a, b });
  noteDouble(m, a);
  noteDouble(m, b);
}

/**
 * Compares two numerics of which at least one is a bigint. An infinity is a huge term, which a bigint could exceed, so
 * beside an infinity the bigint counts as 0.
 */
function compareWithBigint(a: Atom, b: Atom, relation: (x: Term, y: Term) => Term): Term {
  if (a.kind === "bigint" && b.kind === "bigint") return relation(a.term, b.term);
  const { num } = (a.kind === "number" ? a : b) as { num: n.Num };
  const { term } = (a.kind === "bigint" ? a : b) as { term: Term };
  const big = t.ite(n.isInfinite(num), n.ZERO, term);
  return t.and(t.not(num.nan), a.kind === "number" ? relation(num.value, big) : relation(big, num.value));
}

/** `a < b`, or `a <= b` unless it is `strict`, for two primitives. */
function isLess(m: Machine, a: Atom, b: Atom, strict: boolean): Value {
  if (a.kind === "string" && b.kind === "string")
    return v.boolean(strict ? t.str.less(a.term, b.term) : t.not(t.str.less(b.term, a.term)));
  if ([a.kind, b.kind].sort().join() === "bigint,string") return compareBigintAndString(m, strict ? "<" : "<=", a, b);
  return forEachPair(m, toNumeric(m, of(a)), toNumeric(m, of(b)), (x, y) => {
    if (x.kind === "bigint" && y.kind === "bigint") {
      const unbounded = (term: Term): n.Num => n.whole(term, -Infinity, Infinity);
      m.operands.push({ op: "compare", a: unbounded(x.term), b: unbounded(y.term) });
    }
    if (x.kind !== "number" || y.kind !== "number")
      return v.boolean(compareWithBigint(x, y, strict ? n.below : n.atMost));
    noteComparison(m, x.num, y.num);
    return v.boolean((strict ? n.less : n.lessOrEqual)(x.num, y.num));
  });
}

/** Compares a bigint with a string, which is only followed for constants. */
function compareBigintAndString(m: Machine, op: BinaryOperator, a: Atom, b: Atom): Value {
  const x = v.constantOf(a);
  const y = v.constantOf(b);
  return x && y
    ? v.boolean(applyBinary(op, x.value, y.value) as boolean)
    : m.giveUp("comparing a bigint with a string");
}

function looselyEqual(m: Machine, left: Value, right: Value): Value {
  const nullish = (value: Value): Term => v.holds(value, v.isNullish);
  if (nullish(left) === t.TRUE || nullish(right) === t.TRUE) return v.boolean(t.and(nullish(left), nullish(right)));
  return forEachPair(m, left, right, (a, b) => {
    if (v.isNullish(a) || v.isNullish(b)) return v.boolean(v.isNullish(a) && v.isNullish(b));
    if (a.kind === b.kind || (v.isObject(a) && v.isObject(b))) return v.boolean(strictlyEqual(of(a), of(b)));
    if (v.isObject(a) || v.isObject(b))
      return looselyEqual(m, toPrimitive(m, of(a), "default"), toPrimitive(m, of(b), "default"));
    if (a.kind === "symbol" || b.kind === "symbol") return v.boolean(false);
    if ([a.kind, b.kind].sort().join() === "bigint,string") return compareBigintAndString(m, "==", a, b);
    return forEachPair(m, toNumeric(m, of(a)), toNumeric(m, of(b)), (x, y) =>
      v.boolean(x.kind === "number" && y.kind === "number" ? n.equals(x.num, y.num) : compareWithBigint(x, y, n.equal)),
    );
  });
}

function instanceOf(m: Machine, value: Value, maker: Atom): Value {
  if (!v.isCallable(maker)) raise(m, "TypeError");
  if (isOpaque(maker)) return instanceOfOutside(m, value, maker.outside);
  if (!value.some(({ atom }) => v.isObject(atom))) return v.boolean(false);
  const prototypes = getNamed(m, of(maker), "prototype");
  const prototype = v.only(prototypes) ?? m.giveUp("`instanceof` a function whose prototype is not fixed");
  if (!v.isObject(prototype)) m.giveUp("`instanceof` a function that has no prototype");
  const isInstance = (atom: Atom): Term => {
    if (!v.isObject(atom)) return FALSE;
    if (mayBeInstance(atom, prototype)) return inherits(m, atom, prototype);
    const links = atom.kind === "object" ? chainOf(atom.proto) : [];
    if (links.includes(prototype as v.Obj)) return t.TRUE;
    const last = links.at(-1) ?? atom;
    if (last.kind === "object" && last.proto.outside)
      return prototype.kind === "native" ? m.fresh("inherits", t.BOOL) : FALSE;
    let found = FALSE;
    for (let link = prototypeOf(m, last); link.kind !== "null"; link = prototypeOf(m, link))
      found = t.or(found, strictlyEqual(of(link), of(prototype)));
    return found;
  };
  return m.split(value, (atom) => v.boolean(isInstance(atom)));
}

export function binary(m: Machine, op: BinaryOperator, first: Value, second: Value): Value {
  const left = refine(m.path, first);
  const right = refine(m.path, second);
  const withOutside = outsideBinary(m, op, left, right);
  if (withOutside) return withOutside;
  switch (op) {
    case "+":
      return plus(m, left, right);
    case "===":
    case "!==": {
      const a = v.only(left);
      const b = v.only(right);
      if (a?.kind === "number" && b?.kind === "number") noteComparison(m, a.num, b.num);
      return v.boolean(op === "===" ? strictlyEqual(left, right) : t.not(strictlyEqual(left, right)));
    }
    case "==":
      return looselyEqual(m, left, right);
    case "!=":
      return unary(m, "!", looselyEqual(m, left, right));
    case "<":
    case "<=":
    case ">":
    case ">=":
      return forEachPair(m, toPrimitive(m, left, "number"), toPrimitive(m, right, "number"), (a, b) =>
        op[0] === "<" ? isLess(m, a, b, op === "<") : isLess(m, b, a, op === ">"),
      );
    case "in":
      raiseIf(m, t.not(v.holds(right, v.isObject)), "TypeError");
      return m.split(v.pruned(right.filter(({ atom }) => v.isObject(atom))), (object) =>
        m.split(toKey(m, left), (key) => has(m, object, key)),
      );
    case "instanceof":
      return splitOutside(
        m,
        right,
        (maker) => instanceOfOutside(m, left, maker),
        (makers) => m.split(makers, (maker) => instanceOf(m, left, maker)),
      );
    default:
      return numeric(m, op, left, right);
  }
}

function typeOf(atom: Atom): string {
  if (v.isCallable(atom)) return "function";
  return v.isObject(atom) || atom.kind === "null" ? "object" : atom.kind;
}

export function unary(m: Machine, op: Exclude<UnaryOperator, "delete">, operand: Value): Value {
  if (op === "!") return v.boolean(t.not(v.truthy(operand)));
  if (op === "void") return v.UNDEFINED;
  if (op === "typeof") return v.mapCases(operand, (atom) => v.string(typeOf(atom)));
  if (op === "+") return v.number(toNumber(m, operand));
  return m.split(toNumeric(m, operand), (atom) => {
    if (atom.kind === "bigint") return v.bigint(t.sub(t.int(op === "-" ? 0 : -1), atom.term));
    const { num } = atom as { num: n.Num };
    return v.number(op === "-" ? n.negate(num) : bitwise(m, "^", num, n.constant(-1)));
  });
}
