// Concrete values of a workflow's types. Unlike a contract's, a workflow's `int` has no bounds and no -0, and its
// objects inherit nothing.

import { evaluate, type Host, Unevaluable } from "../../ir/evaluate.js";
import {
  commonMismatch,
  firstMismatch,
  isPlainObject,
  type Mismatch,
  type Part,
  type TypeTest,
} from "../../ir/membership.js";
import { printValue } from "../../ir/print.js";
import type { Expr } from "../../ir/syntax.js";
import type { Clause, Type } from "../../ir/type.js";
import { MATCH_TOOK_TOO_LONG, matchWithinTimeLimit } from "../regex/index.js";
import { membersOf, typeOfProperty } from "./shapes.js";

export type State = Record<string, unknown>;

export function ownValue(object: State, name: string): unknown {
  return Object.hasOwn(object, name) ? object[name] : undefined;
}

/** A clause's value. A double cannot stand for an unbounded `int` once a result has left the safe range. */
export function valueIn(clause: Clause, locals: State): unknown {
  return evaluate(clause.expr, locals, hostFor(clause));
}

function hostFor({ expr }: Clause): Host {
  return {
    observe: refuseInexact,
    regex: (pattern, flags) => new RegExp(pattern, flags),
    method(receiver, name, args) {
      if (typeof receiver !== "string" || !(args[0] instanceof RegExp)) return undefined;
      if (name !== "match") throw new Unevaluable("a workflow can only pass a regular expression to `match`", expr.at);
      const result = matchWithinTimeLimit(() => receiver.match(args[0] as RegExp));
      if (!result) throw new Unevaluable(MATCH_TOOK_TOO_LONG, expr.at);
      return result;
    },
  };
}

function refuseInexact(expr: Expr, value: unknown): void {
  if (expr.kind === "binary" && !isExact(value)) throw new Unevaluable("a whole number grows beyond 2^53", expr.at);
}

/** Whether a clause is true. One that throws is not. */
export function isTrue(clause: Clause, locals: State): boolean {
  try {
    return Boolean(valueIn(clause, locals));
  } catch (error) {
    if (error instanceof Unevaluable) throw error;
    return false;
  }
}

/** The first reason why a value is not of a type. With `shape`, the type's `where` conditions are left out. */
export function mismatch(type: Type, value: unknown, depth: "shape" | "full", path = ""): Mismatch | undefined {
  const test: TypeTest = (part, partType, partPath) => mismatch(partType, part, depth, partPath);
  const here = { path, value, expected: type };
  switch (type.kind) {
    case "named":
      return test(value, type.type, path);
    case "where": {
      const inBase = test(value, type.base, path);
      if (inBase || depth === "shape") return inBase;
      return isTrue(type.condition, { it: value }) ? undefined : here;
    }
    case "int":
      return Number.isInteger(value) ? undefined : here;
    case "object": {
      if (!isPlainObject(value)) return here;
      const parts = type.properties.map(
        (part): Part => [ownValue(value, part.name), typeOfProperty(part), `.${part.name}`],
      );
      return firstMismatch(parts, path, test);
    }
    default:
      return commonMismatch(value, type, path, test);
  }
}

/** A copy of a value of this shape, with only the properties that the type declares. */
export function withDeclaredProperties(type: Type, value: unknown): unknown {
  const member = membersOf(type).find((candidate) => !mismatch(candidate, value, "shape"));
  if (member?.kind === "int" || member?.kind === "literal") return value === 0 ? 0 : value;
  if (Array.isArray(value) && member?.kind === "array")
    return value.map((item) => withDeclaredProperties(member.element, item));
  if (Array.isArray(value) && member?.kind === "tuple")
    return member.elements.map((part, i) => withDeclaredProperties(part, value[i]));
  if (isPlainObject(value) && member?.kind === "record") {
    const entries = Object.entries(value).map(([key, item]) => [key, withDeclaredProperties(member.value, item)]);
    return Object.setPrototypeOf(Object.fromEntries(entries), null);
  }
  if (isPlainObject(value) && member?.kind === "object") {
    const present = member.properties.filter(({ name }) => ownValue(value, name) !== undefined);
    return Object.fromEntries(present.map((part) => [part.name, withDeclaredProperties(part.type, value[part.name])]));
  }
  return value;
}

/** Whether every whole number in a value is one that a double holds exactly, with its neighbours. */
export function isExact(value: unknown): boolean {
  if (typeof value === "object" && value !== null) return Object.values(value).every(isExact);
  return !Number.isInteger(value) || Number.isSafeInteger(value);
}

export function sourcesOf(values: State): Record<string, string> {
  return Object.fromEntries(Object.entries(values).map(([name, value]) => [name, printValue(value)]));
}
