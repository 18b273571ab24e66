// Resolves the names in an expression and gives it a type. A part with an error gets the type `unknown`, so that one
// mistake causes only one error.
import type { Argument, Expr, ObjectMember } from "../../ir/syntax.js";
import type { Clause, Property, Type } from "../../ir/type.js";
import { quote } from "../problems.js";
import { checkCalled } from "./call-patterns.js";
import { checkArrow, checkCall } from "./calls.js";
import { indexedOf, memberNames, memberOf } from "./members.js";
import { resolveName } from "./names.js";
import { binaryType, checkTruth, unaryType } from "./operators.js";
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  casesOf,
  describe,
  elementOf,
  mayBe,
  NULL,
  NUMBER,
  optional,
  present,
  STRING,
  UNKNOWN,
  unionOf,
} from "./shapes.js";
import type { ClauseScope, Typed, Unit } from "./unit.js";

/** A clause that has to be true or false. */
export function checkCondition(unit: Unit, clause: Clause, scope: ClauseScope): Clause {
  const typed = checkExpression(unit, clause.expr, scope);
  const isNumber = mayBe(typed.type, "number", "bigint") && !mayBe(typed.type, "boolean");
  const isList = casesOf(typed.type).every(({ kind }) => kind === "array") && !scope.old;
  if (checkTruth(unit, typed) && (isNumber || isList))
    unit.error(
      "ill-typed",
      `expected a condition, but this is ${describe(typed.type)}`,
      clause.at,
      "compare it with something",
    );
  return { ...clause, expr: typed.expr };
}

export function checkExpression(unit: Unit, expr: Expr, scope: ClauseScope): Typed {
  const typed = unit.deeper(expr.at, () => infer(unit, expr, scope));
  unit.spend(
    casesOf(typed.type).reduce((sum, one) => sum + (one.kind === "object" ? one.properties.length : 1), 0),
    expr.at,
  );
  return typed;
}

function infer(unit: Unit, expr: Expr, scope: ClauseScope): Typed {
  const check = (part: Expr): Typed => checkExpression(unit, part, scope);
  switch (expr.kind) {
    case "literal": {
      const { value } = expr;
      if (value === null) return { expr, type: NULL };
      return { expr, type: typeof value === "boolean" ? BOOLEAN : { kind: "literal", value } };
    }
    case "bigint":
      return { expr, type: BIGINT };
    case "global":
      return { expr, type: NUMBER };
    case "local":
      return resolveName(unit, expr.name, expr.at, scope);
    case "template":
      return { expr: { ...expr, parts: expr.parts.map((part) => check(part).expr) }, type: STRING };
    case "array": {
      const items = expr.items.map((item) => checkArgument(unit, item, scope));
      return {
        expr: { ...expr, items: items.map((item) => item.expr) },
        type: arrayOf(unionOf(items.map(({ type }) => type))),
      };
    }
    case "object":
      return checkObject(unit, expr, scope);
    case "member": {
      const object = check(expr.object);
      const key = check(expr.key);
      const isNamed =
        expr.key.kind === "literal" && typeof expr.key.value === "string" && !/^\d+$/.test(expr.key.value);
      const type = isNamed ? propertyOf(unit, object.type, expr.key) : itemOf(unit, object, key.type);
      return { expr: { ...expr, object: object.expr, key: key.expr }, type };
    }
    case "call":
      return checkCall(unit, expr, scope);
    case "called":
      return checkCalled(unit, expr, scope);
    case "chain": {
      const inner = check(expr.expr);
      return { expr: { ...expr, expr: inner.expr }, type: optional(inner.type) };
    }
    case "unary": {
      const operand = check(expr.operand);
      return { expr: { ...expr, operand: operand.expr }, type: unaryType(unit, expr.operator, operand) };
    }
    case "binary": {
      const left = check(expr.left);
      const right = check(expr.right);
      return {
        expr: { ...expr, left: left.expr, right: right.expr },
        type: binaryType(unit, expr.operator, left, right, expr.at),
      };
    }
    case "logical": {
      const left = check(expr.left);
      const right = check(expr.right);
      const sound = expr.operator === "??" || checkTruth(unit, left);
      let kept: Type;
      if (!sound) kept = UNKNOWN;
      else if (expr.operator === "==>") kept = BOOLEAN;
      else kept = expr.operator === "&&" ? left.type : present(left.type);
      if (right.type.kind === "function") checkTruth(unit, right);
      return { expr: { ...expr, left: left.expr, right: right.expr }, type: unionOf([kept, right.type]) };
    }
    case "conditional": {
      const test = check(expr.test);
      const consequent = check(expr.consequent);
      const alternate = check(expr.alternate);
      checkTruth(unit, test);
      const type = unionOf([consequent.type, alternate.type]);
      return { expr: { ...expr, test: test.expr, consequent: consequent.expr, alternate: alternate.expr }, type };
    }
    case "function":
      return checkArrow(unit, expr, scope, []);
    default:
      unit.error(
        "wrong-place",
        "a regular expression is only ever an argument",
        expr.at,
        "write `text.match(/…/) !== null`",
      );
      return { expr, type: UNKNOWN };
  }
}

/** The type of a spread is that of its items. */
export function checkArgument(unit: Unit, item: Argument, scope: ClauseScope): { expr: Argument; type: Type } {
  if (item.kind !== "spread") return checkExpression(unit, item, scope);
  const { expr, type } = checkExpression(unit, item.operand, scope);
  const element = elementOf(type);
  if (!element) unit.error("ill-typed", `this is ${describe(type)}, which is no list`, expr.at);
  return { expr: { ...item, operand: expr }, type: element ?? UNKNOWN };
}

function checkObject(unit: Unit, expr: Expr & { kind: "object" }, scope: ClauseScope): Typed {
  const properties = new Map<string, Property>();
  let open = false;
  const members = expr.members.map((member): ObjectMember => {
    if (member.kind !== "property") {
      open = true;
      return member.kind === "spread"
        ? { ...member, operand: checkExpression(unit, member.operand, scope).expr }
        : member;
    }
    const key = checkExpression(unit, member.key, scope);
    const value = checkExpression(unit, member.value, scope);
    if (key.expr.kind === "literal")
      properties.set(String(key.expr.value), { name: String(key.expr.value), type: value.type });
    else open = true;
    return { ...member, key: key.expr, value: value.expr };
  });
  return {
    expr: { ...expr, members },
    type: open ? UNKNOWN : { kind: "object", properties: [...properties.values()] },
  };
}

/**
 * The type of a property. It need only exist in one case of a union. Whether the read can throw is left to the prover.
 */
export function propertyOf(unit: Unit, object: Type, key: Expr): Type {
  const name = key.kind === "literal" ? String(key.value) : "";
  const cases = casesOf(object);
  const found = cases.flatMap((one) => memberOf(one, name) ?? []);
  const type = unionOf(found);
  if (found.length > 0) unit.mention({ at: key.at, type });
  else {
    const problem = { code: "unknown-property", message: `${describe(object)} has no ${quote(name)}`, at: key.at };
    const isQuoted = key.at.end - key.at.start > name.length;
    unit.suggest(problem, name, [...new Set(cases.flatMap(memberNames))], isQuoted ? JSON.stringify : String);
  }
  return type;
}

function itemOf(unit: Unit, object: Typed, key: Type): Type {
  const found = casesOf(object.type).flatMap((one) => indexedOf(one, key) ?? []);
  if (found.length === 0)
    unit.error("ill-typed", `${describe(object.type)} has no item at ${describe(key)}`, object.expr.at);
  return unionOf(found);
}
