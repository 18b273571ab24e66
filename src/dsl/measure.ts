// Measures the size of a piece of syntax, so that the checker can refuse one that is too large to work with.

export interface Size {
  nodes: number;
  depth: number;
}

/**
 * How large a piece of syntax is when written out as a tree. Parts that are shared are visited once, and there is no
 * recursion, so this is safe on whatever the parser let through.
 */
export function measure(root: object, known: Map<object, Size> = new Map()): Size {
  const pending = [root];
  for (let node = pending.at(-1); node; node = pending.at(-1)) {
    const size = { nodes: 1, depth: 0 };
    const waiting = pending.length;
    for (const key in node) {
      const child: unknown = node[key as never];
      if (key === "at" || typeof child !== "object" || child === null) continue;
      const inner = known.get(child);
      if (!inner) pending.push(child);
      size.nodes += inner?.nodes ?? 0;
      size.depth = Math.max(size.depth, inner?.depth ?? 0);
    }
    if (pending.length > waiting) continue;
    size.depth++;
    known.set(node, size);
    pending.pop();
  }
  return known.get(root) as Size;
}
