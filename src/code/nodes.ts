// Helpers for walking and reading oxc's syntax trees.
import type { Expression, Node } from "oxc-parser";

const WRAPPER = /^(?:ChainExpression|TS(?:As|Satisfies|NonNull|Instantiation)Expression|TSTypeAssertion)$/;

function childrenOf(node: Node): [child: Node, key: string][] {
  const children: [Node, string][] = [];
  for (const [key, value] of Object.entries(node)) {
    if (typeof value !== "object" || value === null) continue;
    for (const child of Array.isArray(value) ? value : [value]) if (child?.type) children.push([child, key]);
  }
  return children;
}

/**
 * Visits every node in source order, without recursion. What `visit` returns is passed to the node's children. If it
 * returns undefined, they are skipped.
 */
export function descend<Context>(
  root: Node,
  context: Context,
  visit: (node: Node, context: Context, key: string) => Context | undefined,
): void {
  const stack: [Node, Context, string][] = [[root, context, ""]];
  for (let next = stack.pop(); next; next = stack.pop()) {
    const inner = visit(...next);
    if (inner !== undefined) for (const [child, key] of childrenOf(next[0]).reverse()) stack.push([child, inner, key]);
  }
}

/** The name of a property, if the source spells it out. */
export function keyOf(key: Node, computed: boolean): string | undefined {
  if (key.type === "Identifier") return computed ? undefined : key.name;
  return key.type === "Literal" ? String(key.value) : stringOf(key);
}

export function stringOf(node: Node): string | undefined {
  if (node.type === "Literal") return typeof node.value === "string" ? node.value : undefined;
  const plain = node.type === "TemplateLiteral" && node.expressions.length === 0;
  return plain ? (node.quasis[0]?.value.cooked ?? undefined) : undefined;
}

/** Whether the node only wraps an expression and has its value: a cast, a `!`, or an optional chain. */
export const isWrapper = (node: Node): boolean => WRAPPER.test(node.type);

export function unwrapped(wrapped: Node): Node {
  let node = wrapped;
  while (isWrapper(node)) node = (node as { expression: Expression }).expression;
  return node;
}

/** `a.b.c` as its names; an unknown step is `""`. */
export function chainOf(node: Node): string[] {
  const inner = unwrapped(node);
  if (inner.type === "Identifier") return [inner.name];
  if (inner.type !== "MemberExpression") return [""];
  return [...chainOf(inner.object), keyOf(inner.property, inner.computed) ?? ""];
}
