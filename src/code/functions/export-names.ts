// Records the names under which a file exports the values of a program, so that a pattern such as `save in "src/db.ts"`
// can match calls of them.
import { isBeginning, matchesWhole } from "../../ir/call-pattern.js";
import type { CallPattern } from "../../ir/calls.js";
import type { Binding, ExportPath, Expr } from "../../ir/syntax.js";
import { walk } from "../../ir/walk.js";
import { fileOf, nameOf } from "./module.js";
import type { Meaning, Modules } from "./modules.js";

const MAX_NAMESPACE_DEPTH = 4;

type Outside = Expr & { kind: "outside" };

export interface Export extends ExportPath {
  meaning: Meaning;
}

/** Fills in `exportedAs` and `aliases`. The bindings' values must be the program's own copies. */
export function nameExports(
  modules: Modules,
  bindings: Record<string, Binding>,
  patterns: readonly CallPattern[],
): void {
  const outsideValues: Outside[] = [];
  walk(bindings, (expr) => expr.kind !== "outside" || outsideValues.push(expr));
  // `export * from "package"` lists no names, so those that the program uses are tried.
  const used = outsideValues.flatMap(({ path }) => path.slice(0, 1));
  for (const { text, module } of patterns) {
    if (module === undefined || modules.snapshot.entry(module)?.kind !== "file") continue;
    for (const [id, binding] of Object.entries(bindings))
      if (fileOf(id) === module && !nameOf(id).startsWith("$default"))
        binding.exportedAs = including(binding.exportedAs, { module, path: [nameOf(id)] });
    for (const { meaning, path } of exportsMatching(modules, module, text, used)) {
      const binding = meaning.kind === "binding" && meaning.path.length === 0 ? bindings[meaning.id] : undefined;
      if (binding) binding.exportedAs = including(binding.exportedAs, { module, path });
      for (const outsideValue of outsideValues) {
        const below = pathBelow(meaning, outsideValue);
        if (below) outsideValue.aliases = including(outsideValue.aliases, { module, path: [...path, ...below] });
      }
    }
  }
}

/** The exports of a file that the pattern matches, or matches a member of. */
export function exportsMatching(modules: Modules, module: string, text: string, used: string[]): Export[] {
  const found: Export[] = [];
  const visit = (file: string, above: string[]): void => {
    for (const name of new Set(["default", ...modules.exportNames(file), ...used])) {
      // A default export is the module itself, and may also be named as `default`.
      const paths = name === "default" ? [above, [...above, name]] : [[...above, name]];
      for (const path of paths.filter((each) => matchesWhole(text, each) || isBeginning(text, each))) {
        const meaning = modules.exported(file, name);
        if (meaning) found.push({ module, path, meaning });
        const isNested = meaning?.kind === "namespace" && name !== "default" && path.length < MAX_NAMESPACE_DEPTH;
        if (isNested) visit(meaning.file, path);
      }
    }
  };
  visit(module, []);
  return found;
}

/** The way from what a name stands for down to an outside value, if there is one. */
function pathBelow(meaning: Meaning, { module, path }: Outside): string[] | undefined {
  let origin: ExportPath | undefined;
  if (meaning.kind === "binding") origin = { module: fileOf(meaning.id), path: [nameOf(meaning.id), ...meaning.path] };
  else origin = meaning.kind === "namespace" ? { module: meaning.file, path: [] } : meaning.origin;
  const isAbove = origin?.module === module && origin.path.every((segment, index) => segment === path[index]);
  return isAbove ? path.slice(origin?.path.length) : undefined;
}

function including(known: ExportPath[] = [], added: ExportPath): ExportPath[] {
  const isSame = ({ module, path }: ExportPath): boolean =>
    module === added.module && path.join(".") === added.path.join(".");
  return known.some(isSame) ? known : [...known, added];
}
