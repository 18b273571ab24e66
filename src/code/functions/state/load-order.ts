// Finds top-level names that may be read before they have their values, and so give `undefined`.
//
// That happens to a `var` above its statement, and to an import in a cycle. Cases that throw are ignored, since the
// program would then never start.
import type { Span } from "../../../ir/span.js";
import type { Expr } from "../../../ir/syntax.js";
import { walk } from "../../../ir/walk.js";
import { codeOf, fileOf, type Import, idOf, type Module, nameOf } from "../module.js";
import { type Modules, NO_READING } from "../modules.js";
import type { Ask } from "../search/questions.js";
import { outlineOf } from "./outline.js";

const MAX_CYCLE_FILES = 40;

/** For each of `ids` that may be `undefined` where the others read it, a place that shows why. */
export function earlyReads(modules: Modules, ask: Ask, ids: ReadonlySet<string>): Map<string, Span> {
  const early = new Map<string, Span>();
  for (const id of ids) {
    const file = fileOf(id);
    const module = modules.get(file);
    const { kind, value, at } = modules.definition(id);
    if (kind === "var" && (isReadAbove(module, nameOf(id)) || (isExporting(module) && loads(modules, ask, file, file))))
      early.set(id, at);
    for (const { expr, source } of importsTakenOnLoad(modules, module, value)) {
      const meaning = modules.meaningOf(expr, NO_READING);
      const from = modules.fileFor(file, source);
      if (meaning?.kind !== "binding" || !ids.has(meaning.id) || from === undefined) continue;
      const home = modules.get(fileOf(meaning.id));
      const isHoisted = !home.commonJs && modules.definition(meaning.id).kind === "function";
      // A barrel that is still loading has not passed on all of its names, but the module behind it tells the same.
      const first = modules.get(from).commonJs ? from : home.file;
      if (!isHoisted && loads(modules, ask, first, file)) early.set(meaning.id, expr.at);
    }
  }
  return early;
}

const isExporting = ({ exports }: Module): boolean => exports.size > 0;

/** The imports in a definition whose values are fixed while its module loads. */
function importsTakenOnLoad(modules: Modules, module: Module, value: Expr): { expr: Expr; source: Import }[] {
  const found: { expr: Expr; source: Import }[] = [];
  const used = new Set<Expr | undefined>();
  const visit = (code: unknown, isLoading: boolean): void =>
    walk(code, (expr) => {
      if (isLoading && (expr.kind === "function" || expr.kind === "class")) {
        const statics =
          expr.kind === "class" ? expr.members.filter((each) => each.static && each.kind === "field") : [];
        visit(statics, true);
        visit(expr, false);
        return false;
      }
      const meaning = modules.meaningOf(expr, NO_READING);
      let root = expr;
      while (root.kind === "member") root = root.object;
      const source = meaning && root.kind === "binding" ? module.imports.get(nameOf(root.id)) : undefined;
      // `require` gives the exports as they are at that moment, and a name keeps what it gave.
      const isCopied = source?.style === "require" && !source.inline && root === expr;
      if (source && (isCopied || (isLoading && !used.has(expr)))) found.push({ expr, source });
      // Reading a member of `undefined`, or calling it, throws.
      if (expr.kind === "member" && !expr.optional) used.add(expr.object);
      if (expr.kind === "call" || expr.kind === "new") used.add(expr.callee);
      return meaning === undefined;
    });
  visit(value, true);
  return found;
}

/** Whether loading one file loads another. Imports that only types need are erased, so each step is read. */
function loads(modules: Modules, ask: Ask, file: string, other: string): boolean {
  if (loadedImports(modules.get(file)).length === 0) return false;
  const candidates = new Set(ask({ kind: "between", file, other }));
  const reached = new Set(candidates.has(file) ? [file] : []);
  for (const next of reached) {
    if (reached.size > MAX_CYCLE_FILES) return true;
    for (const source of loadedImports(modules.get(next))) {
      const target = modules.fileFor(next, source);
      if (target === other) return true;
      if (target !== undefined && candidates.has(target)) reached.add(target);
    }
  }
  return false;
}

/** The imports that load their modules when this one loads. */
export function loadedImports(module: Module): Import[] {
  const mentioned = [...outlineOf(module).mentions.values()].flat().map(({ id }) => nameOf(id));
  const exported = [...module.exports.values()];
  const used = new Set([...mentioned, ...exported]);
  const isLoaded = (name: string, { style, inline }: Import): boolean =>
    inline ? inline === "top level" : style === "require" || used.has(name);
  return [
    ...[...module.imports].flatMap(([name, source]) => (isLoaded(name, source) ? source : [])),
    ...exported.filter((source) => typeof source !== "string"),
    ...module.stars.map((specifier): Import => ({ specifier, name: "*", style: "import" })),
    ...module.preludes,
  ];
}

/** Whether code that runs before a `var`'s statement, or as part of it, can reach the variable. */
function isReadAbove(module: Module, name: string): boolean {
  const end = module.units.findIndex((unit) => unit.names.includes(name));
  const reached = new Set<string>();
  const note = (code: unknown, deeply: boolean): void =>
    walk(code, (expr) => {
      if (expr.kind === "binding") reached.add(expr.id);
      if (expr.kind === "call" || expr.kind === "new") note([expr.callee, expr.args], true);
      else return deeply || expr.kind !== "function";
      return false;
    });
  for (const unit of module.units.slice(0, end + 1)) if (!unit.hoisted) note(codeOf(module, unit), false);
  for (const id of reached) note(module.definitions.get(nameOf(id))?.value, true);
  return reached.has(idOf(module.file, name));
}
