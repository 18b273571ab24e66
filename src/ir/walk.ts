// Generic traversal. Nodes are plain data, and expressions and statements are exactly the nodes with `kind` and `at`.
import type { Expr, Fn, Pattern, Statement } from "./syntax.js";

const NOT_EXPRESSIONS = new Set(
  "spread declare expression block if loop each switch labelled break continue return throw try".split(" "),
);

function isExpr(node: object): node is Expr {
  return "at" in node && "kind" in node && !NOT_EXPRESSIONS.has(node.kind as string);
}

/** Visits every expression in any piece of syntax or type, outermost first. Returning `false` skips what is inside. */
export function walk(node: unknown, visit: (expr: Expr) => unknown): void {
  if (typeof node !== "object" || node === null) return;
  if (isExpr(node) && visit(node) === false) return;
  if (Array.isArray(node)) for (const item of node) walk(item, visit);
  else for (const key of Object.keys(node)) if (key !== "at") walk((node as Record<string, unknown>)[key], visit);
}

/** Every expression and statement in some syntax, outermost first. */
export function nodesIn(part: unknown, found: (Expr | Statement)[] = []): (Expr | Statement)[] {
  if (typeof part !== "object" || part === null) return found;
  if ("kind" in part && "at" in part) found.push(part as Expr | Statement);
  for (const [key, child] of Object.entries(part)) if (key !== "at") nodesIn(child, found);
  return found;
}

/** A copy in which each expression that `replace` answers for is replaced; a replacement is not searched again. */
export function rewrite<T>(node: T, replace: (expr: Expr) => Expr | undefined): T {
  if (typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) return node.map((item) => rewrite(item, replace)) as T;
  return ((isExpr(node) && replace(node)) || rewriteInside(node, replace)) as T;
}

function rewriteInside<T extends object>(node: T, replace: (expr: Expr) => Expr | undefined): T {
  const copy = { ...node } as Record<string, unknown>;
  for (const key of Object.keys(copy)) if (key !== "at") copy[key] = rewrite(copy[key], replace);
  return copy as T;
}

/** The same syntax with no positions: equal results mean equal code. */
export function withoutSpans(node: unknown): unknown {
  if (typeof node !== "object" || node === null) return node;
  if (Array.isArray(node)) return node.map(withoutSpans);
  return Object.fromEntries(
    Object.entries(node).flatMap(([key, child]) =>
      key === "at" || child === undefined ? [] : [[key, withoutSpans(child)]],
    ),
  );
}

/** The places that a pattern writes. */
export function targetsOf(pattern: Pattern | null | undefined): Expr[] {
  if (!pattern) return [];
  if (pattern.kind === "target") return [pattern.target];
  if (pattern.kind === "default") return targetsOf(pattern.pattern);
  const parts = pattern.kind === "array" ? pattern.items : pattern.properties.map((property) => property.pattern);
  return [...parts, pattern.rest].flatMap(targetsOf);
}

export function namesOf(pattern: Pattern | null | undefined): string[] {
  return targetsOf(pattern).flatMap((target) => (target.kind === "local" ? [target.name] : []));
}

export function parametersOf(fn: Fn): string[] {
  return [...fn.params, fn.rest].flatMap(namesOf);
}

/** The locals that a spec expression reads and does not bind. */
export function freeLocals(expr: Expr | Statement[] | Pattern[]): Set<string> {
  const names = new Set<string>();
  walk(expr, (inner) => {
    if (inner.kind === "local") names.add(inner.name);
    if (inner.kind !== "function") return true;
    const bound = parametersOf(inner.fn);
    for (const name of [...freeLocals(inner.fn.body), ...freeLocals(inner.fn.params)])
      if (!bound.includes(name)) names.add(name);
    return false;
  });
  return names;
}

/** Replaces free locals of a spec expression, renaming arrow parameters that would capture what is put in. */
export function substitute(expr: Expr, values: ReadonlyMap<string, Expr>): Expr {
  return rewrite(expr, (inner) => {
    if (inner.kind === "local") return values.get(inner.name);
    if (inner.kind !== "function") return undefined;
    const bound = parametersOf(inner.fn);
    const inside = new Map([...values].filter(([name]) => !bound.includes(name)));
    const incoming = new Set([...inside.values()].flatMap((value) => [...freeLocals(value)]));
    const taken = new Set([...incoming, ...bound, ...freeLocals(inner)]);
    for (const name of bound.filter((name) => incoming.has(name))) {
      let fresh = name;
      while (taken.has(fresh)) fresh += "_";
      taken.add(fresh);
      inside.set(name, { kind: "local", name: fresh, at: inner.at });
    }
    return rewriteInside(inner, (part) => substitute(part, inside));
  });
}

/** A function's `length`: its parameters before the first that has a default. */
export function arityOf({ params, length }: Fn): number {
  const required = params.findIndex(({ kind }) => kind === "default");
  return length ?? (required < 0 ? params.length : required);
}

/** Whether `this` or `super` occurs anywhere in some syntax. */
export function mentionsThis(node: unknown): boolean {
  let found = false;
  walk(node, ({ kind }) => {
    found ||= kind === "this" || kind === "super";
  });
  return found;
}

/** The conditions that `&&` joins, from left to right: `a && (b && c)` gives `a`, `b` and `c`. */
export function conjunctsOf(expr: Expr): Expr[] {
  if (expr.kind !== "logical" || expr.operator !== "&&") return [expr];
  return [...conjunctsOf(expr.left), ...conjunctsOf(expr.right)];
}

/** The name of the method that the expression calls, if it is such a call. */
export function methodOf(expr: Expr): unknown {
  if (expr.kind !== "call" || expr.callee.kind !== "member") return undefined;
  return expr.callee.key.kind === "literal" ? expr.callee.key.value : undefined;
}

/** The methods that change an array, a `Map` or a `Set`. */
export const MUTATORS: RegExp = /^(push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin|set|add|delete|clear)$/;
