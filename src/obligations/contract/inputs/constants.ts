// Collects hints about which inputs are worth trying: the literals in the code, and the bounds in `requires`.
import type { Expr } from "../../../ir/syntax.js";
import { parametersOf, walk } from "../../../ir/walk.js";

const MAX_CONSTANTS = 40;

export interface Constants {
  numbers: number[];
  strings: string[];
  patterns: string[];
}

/** The literals in a piece of syntax, except those that only name a property. */
export function constantsIn(code: unknown): Constants {
  const numbers = new Set<number>();
  const strings = new Set<string>();
  const patterns = new Set<string>();
  const names = new Set<Expr>();
  walk(code, (expr) => {
    if (expr.kind === "member") names.add(expr.key);
    if (expr.kind === "regex") patterns.add(expr.pattern);
    if (expr.kind === "bigint") numbers.add(Number(expr.digits));
    if (expr.kind === "template") for (const text of expr.texts) strings.add(text);
    if (expr.kind !== "literal" || names.has(expr)) return;
    if (typeof expr.value === "number") numbers.add(expr.value);
    if (typeof expr.value === "string" && expr.value.length < 40) strings.add(expr.value);
  });
  const first = <T>(items: Set<T>): T[] => [...items].slice(0, MAX_CONSTANTS);
  return { numbers: first(numbers), strings: first(strings), patterns: first(patterns) };
}

export interface Range {
  min: number;
  max: number;
}

/** Ranges by path: `order.paid`, `xs.length`, `xs[]`. They only steer generation, so they may be too wide. */
export class Bounds {
  readonly #ranges = new Map<string, Range>();

  of(path: string): Range {
    return this.#ranges.get(path) ?? { min: Number.NEGATIVE_INFINITY, max: Number.POSITIVE_INFINITY };
  }

  /**
   * Narrows the ranges by a condition that holds. `paths` gives the path of each local. In a path, "?" means "not
   * known".
   */
  assume(expr: Expr, paths: ReadonlyMap<string, string>): void {
    if (expr.kind === "logical" && expr.operator === "&&")
      for (const part of [expr.left, expr.right]) this.assume(part, paths);
    else if (expr.kind === "binary") {
      this.#limit(pathOf(expr.left, paths), expr.operator, numberOf(expr.right));
      const mirrored = expr.operator.replace(/[<>]/, (sign) => (sign === "<" ? ">" : "<"));
      this.#limit(pathOf(expr.right, paths), mirrored, numberOf(expr.left));
    } else if (expr.kind === "call") {
      const { callee, args } = expr;
      const every = callee.kind === "member" && callee.key.kind === "literal" && callee.key.value === "every";
      const fn = every ? args[0] : callee;
      const [body] = fn?.kind === "function" ? fn.fn.body : [];
      if (fn?.kind !== "function" || body?.kind !== "return" || !body.value) return;
      const given = every ? [`${pathOf(callee.object, paths)}[]`] : args.map((arg) => pathOf(arg as Expr, paths));
      this.assume(
        body.value,
        new Map([...paths, ...parametersOf(fn.fn).map((name, i) => [name, given[i] ?? "?"] as const)]),
      );
    }
  }

  #limit(path: string, operator: string, value: number): void {
    if (path.includes("?") || Number.isNaN(value)) return;
    const { min, max } = this.of(path);
    this.#ranges.set(path, {
      min: /^(>=?|===?)$/.test(operator) ? Math.max(min, value) : min,
      max: /^(<=?|===?)$/.test(operator) ? Math.min(max, value) : max,
    });
  }
}

function pathOf(expr: Expr, paths: ReadonlyMap<string, string>): string {
  if (expr.kind === "local") return paths.get(expr.name) ?? "?";
  return expr.kind === "member" && expr.key.kind === "literal"
    ? `${pathOf(expr.object, paths)}.${expr.key.value}`
    : "?";
}

function numberOf(expr: Expr): number {
  if (expr.kind === "literal" && typeof expr.value === "number") return expr.value;
  if (expr.kind === "bigint") return Number(expr.digits);
  if (expr.kind === "unary" && expr.operator === "-") return -numberOf(expr.operand);
  if (expr.kind !== "binary") return Number.NaN;
  const left = numberOf(expr.left);
  const right = numberOf(expr.right);
  const values: Record<string, number> = {
    "+": left + right,
    "-": left - right,
    "*": left * right,
    "**": left ** right,
  };
  return values[expr.operator] ?? Number.NaN;
}
