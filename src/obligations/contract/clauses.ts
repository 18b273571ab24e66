// Evaluates a clause of the spec on the values that a replay produced.
import { evaluate, type Host, type Locals, Unevaluable } from "../../ir/evaluate.js";
import type { Expr } from "../../ir/syntax.js";
import { rewrite } from "../../ir/walk.js";

/** Whether a clause holds, or what it threw. */
export function truthOf(expr: Expr, locals: Locals, host: Host): boolean | Error {
  try {
    return Boolean(evaluate(expr, locals, host));
  } catch (error) {
    if (error instanceof Unevaluable) throw error;
    return error as Error;
  }
}

/** The name of a hidden local function that maps a copy of an object to the object itself. */
export const ORIGINAL_OF = "(now)";
const converted = new WeakMap<Expr, Expr>();

/**
 * Rewrites comparisons so that they see through copies. `old(e)` is a copy of an object as it was on entry, yet `old(e)
 * === e` must be true when `e` is still the same object.
 */
export function comparingIdentities(root: Expr): Expr {
  const original = (expr: Expr): Expr => {
    const { at } = expr;
    return { kind: "call", callee: { kind: "local", name: ORIGINAL_OF, at }, args: [comparingIdentities(expr)], at };
  };
  const result =
    converted.get(root) ??
    rewrite(root, (expr) => {
      if (expr.kind !== "binary" || !/^[=!]==?$/.test(expr.operator)) return undefined;
      return { ...expr, left: original(expr.left), right: original(expr.right) };
    });
  converted.set(root, result);
  return result;
}
