// Works out the exports of a CommonJS module from its text, where that is possible.
import type { Expr } from "../../ir/syntax.js";
import { walk } from "../../ir/walk.js";
import { codeOf, DEFAULT, type Module, nameOf } from "./module.js";
import { keyOf } from "./nodes.js";

/** The local names in `module.exports = { a, b: c }`, if it holds nothing else. */
export function listedExports(module: Module): Map<string, string> | undefined {
  const definition = module.definitions.get(DEFAULT);
  if (definition?.value.kind !== "object" || definition.redefined) return undefined;
  const names = new Map<string, string>();
  for (const each of definition.value.members) {
    const key = each.kind === "property" ? keyOf(each.key) : undefined;
    if (key === undefined || each.kind !== "property" || each.value.kind !== "binding") return undefined;
    names.set(key, nameOf(each.value.id));
  }
  return names;
}

const dynamicExports = new WeakMap<Module, boolean>();

/**
 * Whether its exports cannot be read from the text. That is so if it uses `module` or `exports` other than to declare
 * an export, or if it both replaces its exports and adds to them.
 */
export function buildsExports(module: Module): boolean {
  let found = dynamicExports.get(module);
  if (found !== undefined) return found;
  found = module.exports.has("*") && module.exports.size > 1;
  const compared = new Set<Expr>();
  for (const unit of module.units)
    walk(codeOf(module, unit), (expr) => {
      if (expr.kind === "binary") compared.add(expr.left).add(expr.right);
      if (expr.kind === "global" && /^(module|exports)$/.test(expr.name) && !compared.has(expr)) found = true;
    });
  dynamicExports.set(module, found);
  return found;
}
