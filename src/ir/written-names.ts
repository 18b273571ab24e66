// The names of the properties that some code changes on objects which it did not make itself.
import type { Expr } from "./syntax.js";
import { MUTATORS, mentionsThis, methodOf, namesOf, nodesIn, targetsOf, walk } from "./walk.js";

export interface WrittenNames {
  /** `total` in `cart.total += 1`. */
  assigned: string[];
  /** `items` in `cart.items.push(x)` and in `cart.items[i] = x`, and `items` in `items.push(x)`. */
  changedInside: string[];
}

/** The variables that are only ever declared with an object or an array literal. */
function freshVariables(code: unknown): Set<string> {
  const declarations = nodesIn(code).filter((node) => node.kind === "declare");
  const namesWhere = (isFresh: boolean): string[] =>
    declarations
      .filter(({ value }) => /^(object|array)$/.test(value?.kind ?? "") === isFresh)
      .flatMap(({ pattern }) => namesOf(pattern));
  const others = namesWhere(false);
  return new Set(namesWhere(true).filter((name) => !others.includes(name)));
}

function lastName(expr: Expr): string | undefined {
  if (expr.kind === "local") return expr.name;
  return expr.kind === "member" && expr.key.kind === "literal" ? String(expr.key.value) : undefined;
}

export function writtenNamesIn(code: unknown): WrittenNames {
  const fresh = freshVariables(code);
  const assigned = new Set<string>();
  const changedInside = new Set<string>();
  const isFresh = (object: Expr): boolean => object.kind === "local" && fresh.has(object.name);
  const noteChange = (object: Expr): void => {
    const name = lastName(object);
    if (name !== undefined && !isFresh(object)) changedInside.add(name);
  };
  const noteWrite = (place: Expr): void => {
    if (place.kind !== "member" || isFresh(place.object)) return;
    if (place.key.kind === "literal" && typeof place.key.value === "string") assigned.add(place.key.value);
    else noteChange(place.object);
  };
  const visit = (expr: Expr): boolean => {
    if (expr.kind === "assign") targetsOf(expr.target).forEach(noteWrite);
    if (expr.kind === "update") noteWrite(expr.target);
    if (expr.kind === "unary" && expr.operator === "delete") noteWrite(expr.operand);
    if (expr.kind === "call" && expr.callee.kind === "member" && MUTATORS.test(String(methodOf(expr))))
      noteChange(expr.callee.object);
    // A constructor has ended before any method runs.
    if (expr.kind === "class") walk(expr.members, visit);
    return expr.kind !== "class";
  };
  walk(code, visit);
  return { assigned: [...assigned], changedInside: [...changedInside] };
}

/** What stays the same on an instance while one of its methods runs. */
export interface InstanceUse {
  /** The fields that the constructor takes from its parameters, as it does with injected services. */
  injected: string[];
  /** The constructor makes functions that use `this`, which any outside call may run. */
  hasListeners: boolean;
}

export function instanceUseIn(classes: readonly (Expr & { kind: "class" })[]): InstanceUse {
  const constructors = classes.flatMap(({ construct }) => construct ?? []);
  const injected = constructors
    .flatMap(({ body }) => body)
    .flatMap((statement) => (statement.kind === "expression" ? statement.expr : []))
    .flatMap((expr) => (expr.kind === "assign" && expr.value.kind === "local" ? targetsOf(expr.target) : []))
    .flatMap((place) => lastName(place) ?? []);
  const hasListeners = nodesIn(constructors).some((node) => node.kind === "function" && mentionsThis(node));
  return { injected, hasListeners };
}
