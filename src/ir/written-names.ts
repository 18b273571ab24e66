// The names of the properties that some code changes on objects which it did not make itself.
import type { Expr, Statement } from "./syntax.js";
import { MUTATORS, methodOf, namesOf, targetsOf, walk } from "./walk.js";

export interface WrittenNames {
  /** `total` in `cart.total += 1`. */
  assigned: string[];
  /** `items` in `cart.items.push(x)` and in `cart.items[i] = x`, and `items` in `items.push(x)`. */
  changedInside: string[];
}

/** The variables that are declared with an object or an array literal. */
function freshVariables(node: unknown, found: Set<string> = new Set()): Set<string> {
  if (typeof node !== "object" || node === null) return found;
  const statement = node as Statement;
  if (statement.kind === "declare" && /^(object|array)$/.test(statement.value?.kind ?? ""))
    for (const name of namesOf(statement.pattern)) found.add(name);
  for (const [key, child] of Object.entries(node)) if (key !== "at") freshVariables(child, found);
  return found;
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
