// Reads a package.json: its `exports` and `imports` maps, and its dependencies.
import { isBuiltin } from "node:module";
import { isJson, type Json } from "./files.js";

const MAX_CONDITION_DEPTH = 32;

export const ENTRY_FIELDS: readonly string[] = ["types", "typings", "main", "module", "source", "browser", "svelte"];
export const DEPENDENCY_FIELDS: readonly string[] = [
  "dependencies",
  "devDependencies",
  "peerDependencies",
  "optionalDependencies",
];

export type Condition = "import" | "require";

/** `@a/b/c` is the subpath `./c` of `@a/b`. Returns nothing for what no registry would accept as a name, such as `@/x`. */
export function splitPackage(specifier: string): { name: string; subpath: string } | undefined {
  const match = /^((?:@[\w.~-]+\/)?\w[\w.~-]*)(\/.*)?$/s.exec(specifier);
  return match ? { name: match[1] as string, subpath: `.${match[2] ?? ""}` } : undefined;
}

/** One spelling for a package: a built-in always has `node:`. */
export function canonicalPackage(specifier: string): string {
  return !specifier.startsWith("node:") && isBuiltin(specifier) ? `node:${specifier}` : specifier;
}

/** The key that matches best, as Node and tsc choose it, and what its `*` stood for. */
export function matchPattern(keys: string[], subject: string): { key: string; star: string } | undefined {
  if (keys.includes(subject)) return { key: subject, star: "" };
  let best: { key: string; star: string } | undefined;
  for (const key of keys) {
    const at = key.indexOf("*");
    if (at < 0 || subject.length < key.length - 1) continue;
    if (!subject.startsWith(key.slice(0, at)) || !subject.endsWith(key.slice(at + 1))) continue;
    const lead = best ? at - best.key.indexOf("*") || key.length - best.key.length : 1;
    if (lead > 0) best = { key, star: subject.slice(at, subject.length - (key.length - at - 1)) };
  }
  return best;
}

/**
 * Where `exports` or `imports` may send a subpath. A condition such as `browser` holds in some builds and not in
 * others, so its branch is listed along with the ones after it.
 */
export function mappedTargets(map: unknown, subpath: string, condition: Condition): string[] {
  const table: Json = isJson(map) && Object.keys(map).some((key) => /^[.#]/.test(key)) ? map : { ".": map };
  const match = matchPattern(Object.keys(table), subpath);
  if (!match) return [];
  const found: string[] = [];
  const settles = (target: unknown, depth: number): boolean => {
    if (typeof target === "string") found.push(target.replaceAll("*", () => match.star));
    if (typeof target !== "object" || target === null || depth > MAX_CONDITION_DEPTH) return true;
    if (Array.isArray(target)) return target.map((item) => settles(item, depth + 1)).includes(true);
    return Object.entries(target).some(([key, branch]) => {
      if (key === (condition === "import" ? "require" : "import")) return false;
      return settles(branch, depth + 1) && (key === condition || key === "default");
    });
  };
  settles(table[match.key], 0);
  return found;
}

/** The version range under which a manifest depends on a package. */
export function dependencyOn(manifest: Json, name: string): string | undefined {
  for (const field of DEPENDENCY_FIELDS) {
    const listed = manifest[field];
    if (isJson(listed) && typeof listed[name] === "string") return listed[name];
  }
  return undefined;
}
