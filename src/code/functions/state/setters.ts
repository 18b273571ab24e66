// Finds the modules that set up a function's state as they load, such as one that calls `register("eur", 2)`.
//
// A replay has to load them too. Otherwise it would start from a state that the program never has.
import { decoratorsIn, partsOf } from "../../../ir/decorators.js";
import type { Binding } from "../../../ir/syntax.js";
import { walk } from "../../../ir/walk.js";
import type { Linked } from "../link.js";
import { codeOf, idOf, type Module, nameOf, type Unit } from "../module.js";
import { type Modules, NO_READING } from "../modules.js";
import { UNCERTAIN } from "../search/questions.js";
import { outlineOf } from "./outline.js";

const MAX_SETTER_FILES = 40;

/** `unknown` says, by name, why a replay cannot tell what state it starts in. */
export function stateSetters(
  linked: Linked,
  changing: string[],
): { loaded: Module[]; unknown: Record<string, string> } {
  const loaded = new Set(linked.loaded);
  const unknown: Record<string, string> = {};
  const limit = loaded.size + MAX_SETTER_FILES;
  for (const [id, binding] of Object.entries(linked.program.bindings))
    if (changing.includes(id) && holdsTrackedState(binding) && !readSetters(linked, id, loaded, limit))
      unknown[id] = `\`${nameOf(id)}\` may be set up by more modules than a replay loads`;
  return { loaded: [...loaded], unknown };
}

/** Whether running a statement does more than define its names. */
export function hasLoadEffects(module: Module, unit: Unit): boolean {
  let calls = unit.effects.length > 0;
  walk(codeOf(module, unit), (expr) => {
    const { kind } = expr;
    calls ||= kind === "call" || kind === "new" || kind === "assign" || kind === "update";
    calls ||= expr.kind === "class" && decoratorsIn(expr).length > 0;
    return !calls && kind !== "function" && kind !== "class";
  });
  return calls;
}

/** The definitions that a module exports, among the files that have been read. */
export function exportedIds(modules: Modules, file: string): string[] {
  return modules.exportNames(file, NO_READING).flatMap((name) => {
    const meaning = modules.exported(file, name, NO_READING);
    return meaning?.kind === "binding" ? meaning.id : [];
  });
}

/** Something writes to it, or tracked code made it and may keep state in it. */
function holdsTrackedState({ stability, changedAt, value }: Binding): boolean {
  if (stability === "fixed" || changedAt) return stability !== "fixed";
  const maker = value.kind === "new" ? value.callee : partsOf(value).root;
  return (value.kind === "new" || value.kind === "call") && (maker.kind === "binding" || maker.kind === "function");
}

/**
 * Adds to `loaded` each file that, as it loads, runs an export which reaches the state. It gives false if it could not
 * find them all.
 */
function readSetters({ modules, ask, entry }: Linked, state: string, loaded: Set<Module>, limit: number): boolean {
  const reaching = new Set([state]);
  const names = new Set<string>();
  const asked = new Set<string>();
  for (let size = 0; size < reaching.size + asked.size; ) {
    size = reaching.size + asked.size;
    for (const module of loaded) {
      addReaching(modules, module, reaching, entry.id);
      const { file, exports, stars } = module;
      for (const name of new Set([...exports.keys(), ...(stars.length > 0 ? names : [])])) {
        const meaning = modules.exported(file, name, NO_READING);
        const isReaching =
          meaning?.kind === "binding"
            ? reaching.has(meaning.id)
            : name === "*" && [...reaching].some((id) => id.startsWith(`${file}#`));
        if (!isReaching || asked.has(idOf(file, name))) continue;
        asked.add(idOf(file, name));
        if (name !== "*" && name !== "default") names.add(name);
        const importers = ask({ kind: "importers", file, names: [name], use: "runs" });
        if (importers.some((each) => each.startsWith(UNCERTAIN)) || loaded.size + importers.length > limit)
          return false;
        for (const importer of importers) loaded.add(modules.get(importer));
      }
    }
  }
  return true;
}

/**
 * Adds the module's definitions that reach the state. The function under proof is left out, since the replay calls it
 * itself.
 */
function addReaching(modules: Modules, module: Module, reaching: Set<string>, entry: string): void {
  for (const [{ names }, mentions] of outlineOf(module).mentions) {
    const reaches = mentions.some((mention) => {
      const meaning = modules.meaningOf(mention, NO_READING);
      if (meaning?.kind === "namespace") return exportedIds(modules, meaning.file).some((id) => reaching.has(id));
      return meaning?.kind === "binding" && reaching.has(meaning.id);
    });
    for (const id of reaches ? names.map((name) => idOf(module.file, name)) : []) if (id !== entry) reaching.add(id);
  }
}
