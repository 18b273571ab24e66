// A declaration's fingerprint is a hash of what it means. Moving it, reformatting it or rewording its `because` leaves
// the fingerprint the same, so none of those needs a new proof or a new approval.
import { hashOf } from "../base/text/hash.js";

/** Fields that are only for readers, or that note where the meaning came from. */
const NOT_MEANING = new Set(["title", "because", "help", "sealed", "refers", "clauses"]);

/** Hashes what declarations mean. A part that many share, such as a named type, is hashed once. */
export function fingerprinter(): (declared: object, ...more: unknown[]) => string {
  const named = new Map<object, string>();
  const meaning = (part: unknown): unknown => {
    if (typeof part !== "object" || part === null) return part;
    if (Array.isArray(part)) return part.map(meaning);
    const record = part as Record<string, unknown>;
    if ("expr" in record && "text" in record) return meaning(record.expr);
    if (record.kind === "named") return meaning(record.type);
    const known = named.get(part);
    if (known) return known;
    const copy: Record<string, unknown> = {};
    for (const key in record) if (key !== "at") copy[key] = meaning(record[key]);
    // An earlier call keeps its source only for messages.
    if ("awaited" in record) copy.text = undefined;
    if (record.kind !== "where" && record.arrow !== true) return copy;
    named.set(part, hashOf(copy));
    return named.get(part);
  };
  return (declared, ...more) =>
    hashOf(meaning(Object.entries(declared).filter(([key]) => key !== "at" && !NOT_MEANING.has(key))), meaning(more));
}
