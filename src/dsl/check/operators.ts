// Gives the type of each operator's result, and reports operands that are surely a mistake, such as `lines > "400"`.
import type { Span } from "../../ir/span.js";
import type { BinaryOperator, UnaryOperator } from "../../ir/syntax.js";
import type { Type } from "../../ir/type.js";
import { quote } from "../problems.js";
import {
  BIGINT,
  BOOLEAN,
  COMPONENT_NAME,
  casesOf,
  describe,
  familyOf,
  isAbsent,
  mayBe,
  NUMBER,
  oneOf,
  overlap,
  STRING,
  UNKNOWN,
  unionOf,
} from "./shapes.js";
import type { Typed, Unit } from "./unit.js";

const TYPE_NAMES = oneOf("number", "bigint", "boolean", "string", "undefined", "object", "function", "symbol");
const PRIMITIVES = { number: NUMBER, bigint: BIGINT, string: STRING };
type Primitive = keyof typeof PRIMITIVES;

export function unaryType(unit: Unit, operator: UnaryOperator, operand: Typed): Type {
  const { type, expr } = operand;
  if (operator === "typeof") return TYPE_NAMES;
  if (operator === "!") {
    checkTruth(unit, operand);
    return BOOLEAN;
  }
  if (operator === "+") return NUMBER;
  if (operator === "-" && type.kind === "literal" && typeof type.value === "number")
    return { kind: "literal", value: 0 - type.value };
  const results = (["number", "bigint"] as const).filter((family) => mayBe(type, family));
  if (results.length === 0)
    unit.error("ill-typed", `\`${operator}\` needs a number, but this is ${describe(type)}`, expr.at);
  return unionOf(results.map((family) => PRIMITIVES[family]));
}

export function binaryType(unit: Unit, operator: BinaryOperator, left: Typed, right: Typed, at: Span): Type {
  const both = (...families: Primitive[]): boolean => mayBe(left.type, ...families) && mayBe(right.type, ...families);
  const refuse = (): void => {
    const chained = left.expr.kind === "binary" && left.type === BOOLEAN;
    let help: string | undefined;
    if (chained) help = "comparisons do not chain; join them with `&&`";
    else if (both("number", "bigint")) help = "convert one side with `BigInt(…)` or `Number(…)`";
    unit.error(
      "ill-typed",
      `\`${operator}\` cannot be applied to ${describe(left.type)} and ${describe(right.type)}`,
      at,
      help,
    );
  };
  if (operator.length > 1 && /^[=!]=/.test(operator)) {
    if (operator.length === 3 || !both("number", "bigint") || overlap(left.type, right.type))
      checkComparable(unit, left, right, at);
    return BOOLEAN;
  }
  const areTimes = mayBeTime(left.type) && mayBeTime(right.type);
  if (/^[<>]=?$/.test(operator)) {
    if (!both("number", "bigint") && !both("string") && !areTimes) refuse();
    return BOOLEAN;
  }
  if (operator === "-" && areTimes && !both("number")) return NUMBER;
  if (/^[&|^]$/.test(operator) && left.type === BOOLEAN && right.type === BOOLEAN) {
    const logical = operator === "^" ? "!==" : operator.repeat(2);
    unit.error("ill-typed", `\`${operator}\` works on the bits of numbers`, at, `did you mean \`${logical}\`?`);
    return UNKNOWN;
  }
  const results: Primitive[] = (["number", "bigint"] as const).filter((family) => both(family));
  if (operator === "+" && (mayBe(left.type, "string") || mayBe(right.type, "string"))) results.push("string");
  if (results.length === 0) refuse();
  return unionOf(results.map((family) => PRIMITIVES[family]));
}

/** JavaScript orders and subtracts dates as their numbers of milliseconds. */
function mayBeTime(type: Type): boolean {
  return mayBe(type, "number") || casesOf(type).some(({ kind }) => kind === "date");
}

/** Anything may be compared with `null` and `undefined`, since an index can be out of range. */
function checkComparable(unit: Unit, left: Typed, right: Typed, at: Span): void {
  if (checkSpelling(unit, left, right.type) || checkSpelling(unit, right, left.type)) return;
  const isConstant = ({ expr }: Typed): boolean => expr.kind === "literal" || expr.kind === "unary";
  if (
    [left, right].some(({ type }) => casesOf(type).every(isAbsent)) ||
    [left, right].every((side) => side.type.kind === "literal" && isConstant(side))
  )
    return;
  if (!overlap(left.type, right.type))
    unit.error("ill-typed", `${describe(left.type)} and ${describe(right.type)} have no value in common`, at);
  else if ([left, right].some(({ expr }) => expr.kind === "array" || expr.kind === "object"))
    unit.error(
      "ill-typed",
      "a new array or object is never the same as another",
      at,
      "compare their parts, or their `length`",
    );
}

/** Reports a string literal that is none of the strings which the type allows. */
export function checkSpelling(unit: Unit, { expr }: Typed, type: Type): boolean {
  if (expr.kind !== "literal" || typeof expr.value !== "string" || type.kind === "literal") return false;
  const cases = casesOf(type).filter((one) => one.kind === "unknown" || familyOf(one) === "string");
  if (cases.length === 0 || cases.some((one) => one.kind !== "literal" && one !== COMPONENT_NAME)) return false;
  const components = cases.includes(COMPONENT_NAME) ? unit.around.symbols.named("component") : undefined;
  const component = components && unit.find("component", expr.value);
  if (component && expr.at.end - expr.at.start > expr.value.length)
    unit.mention({ at: expr.at, target: component.name.at, declaration: component });
  const literals = cases.flatMap((one) => (one.kind === "literal" ? [String(one.value)] : []));
  if (component || literals.includes(expr.value)) return false;
  const problem = components
    ? { code: "unknown-name", message: `there is no component ${quote(expr.value)}`, at: expr.at }
    : {
        code: "ill-typed",
        message: `${quote(JSON.stringify(expr.value))} is not a value of ${describe(type)}`,
        at: expr.at,
      };
  unit.suggest(problem, expr.value, [...(components?.keys() ?? []), ...literals], JSON.stringify);
  return true;
}

/** Reports a condition that is true whatever happens. */
export function checkTruth(unit: Unit, { expr, type }: Typed): boolean {
  const cases = casesOf(type);
  const isCallable = cases.every(({ kind }) => kind === "function");
  if (!isCallable && (!cases.every((one) => familyOf(one) === "object") || mayBeMissing(expr))) return true;
  const help = isCallable ? "call it" : "compare it, or its `length`, with something";
  unit.error("ill-typed", `this is ${describe(type)}, which always counts as true`, expr.at, help);
  return false;
}

/** An index, or a property of a `Record` or of one case of a union, may find nothing whatever its type says. */
function mayBeMissing(expr: Typed["expr"]): boolean {
  return expr.kind !== "local" && expr.kind !== "call" && expr.kind !== "array" && expr.kind !== "object";
}
