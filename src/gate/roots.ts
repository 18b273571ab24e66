// Finds project roots. A root is a folder with `spec/**/*.proviso`, and is named by its prefix (`""`, `"apps/web/"`).
import { ProvisoError } from "../base/findings/finding.js";
import type { Cache } from "../repo/cache.js";
import type { Snapshot } from "../repo/snapshot.js";

export function isRoot(state: Snapshot, prefix: string): boolean {
  return state
    .at("")
    .paths(`${prefix}spec`)
    .some((file) => file.endsWith(".proviso"));
}

export function nearestRoot(states: Snapshot[], from: string): string | undefined {
  for (let prefix = from; ; prefix = prefix.replace(/[^/]*\/$/, "")) {
    if (states.some((state) => isRoot(state, prefix))) return prefix;
    if (prefix === "") return undefined;
  }
}

/** The roots that a spec file could belong to: `a/spec/b/spec/x.proviso` gives `a/` and `a/spec/b/`. */
export function rootsAbove(file: string): string[] {
  if (!file.endsWith(".proviso")) return [];
  return [...file.matchAll(/(?<=^|\/)spec\//g)].map(({ index }) => file.slice(0, index));
}

/**
 * Every root of the base or the head. The head's are derived from the base's, so only the first check lists all files.
 */
export function allRoots(cache: Cache, base: Snapshot, head: Snapshot): string[] {
  let before = cache.get<string[]>("roots", base.id);
  if (before === undefined) {
    before = [...new Set(base.paths().flatMap(rootsAbove))];
    cache.set("roots", base.id, before);
  }
  const roots = [...new Set([...before, ...base.differences(head).flatMap(rootsAbove)])].sort();
  if (!cache.get("roots", head.id))
    cache.set(
      "roots",
      head.id,
      roots.filter((prefix) => isRoot(head, prefix)),
    );
  return roots;
}

/** The error for a missing spec. Given a state, its help names the folders that do have one. */
export function noSpec(state?: Snapshot, first = "Run `proviso init` to write a first one."): ProvisoError {
  const roots = [...new Set(state?.at("").paths().flatMap(rootsAbove))].slice(0, 5).map((prefix) => `\`${prefix}\``);
  const help = roots.length > 0 ? `Run this in a folder that has one: ${roots.join(", ")}.` : first;
  return new ProvisoError("no-spec", "there is no spec here: no `spec/**/*.proviso` at or above this folder", help);
}
