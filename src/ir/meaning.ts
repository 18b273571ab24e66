// Compares syntax and types by what they mean, ignoring how they were written.
import { withoutSpans } from "./walk.js";

/** A key that is equal for nodes that differ only in position, source text and the names of types. */
export function meaningOf(node: unknown): string {
  return JSON.stringify(withoutSpans(node), (_, part) => {
    let plain = part;
    while (plain?.kind === "named") plain = plain.type;
    // An earlier call keeps its source only for messages.
    if (plain?.pattern && "awaited" in plain) return { ...plain, text: undefined };
    return plain?.expr && "text" in plain ? plain.expr : plain;
  });
}

export function sameMeaning(a: unknown, b: unknown): boolean {
  return meaningOf(a) === meaningOf(b);
}
