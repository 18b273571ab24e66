// Serialises code so that two functions that differ only in the names of their variables give the same text.

/** A name's position among those seen so far. */
function numbered(names: Map<string, number>, name: string): number {
  if (!names.has(name)) names.set(name, names.size);
  return names.get(name) as number;
}

export interface Canonical {
  text: string;
  /** The local names in it, in the order in which they first appear. */
  locals: string[];
}

/** Each local name is numbered by its first appearance, and each top-level name by its place in `ids`, which grows. */
export function canonicalOf(syntax: unknown, ids: Map<string, number>): Canonical {
  const locals = new Map<string, number>();
  const text = JSON.stringify(syntax, function (this: { kind?: string }, key, value) {
    if (key === "at" || key === "hints" || key === "steady" || key === "skipped") return undefined;
    if (key === "id") return numbered(ids, value);
    if (key !== "name" || this.kind === "global") return value;
    // A class's own name is a variable inside it.
    return this.kind === "local" || (this.kind === "class" && value) ? numbered(locals, value) : undefined;
  });
  return { text, locals: [...locals.keys()] };
}
