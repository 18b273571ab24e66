// The files on which an edit can have an effect, through imports.
import { edgesOf, importsOf, sourceFilesOf } from "../../code/imports/graph.js";
import { nameOf, stemOf } from "../../code/resolve/paths.js";
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";

export interface Dependants {
  /** They import one of the files, or would once it exists. */
  direct: string[];
  /** The files themselves, and all that reach them at run time. */
  reaching: Set<string>;
}

/** It decides where imports lead, so an edit to it can affect any file. */
function configuresResolution(state: Snapshot, file: string): boolean {
  if (/^(package\.json|.*[tj]sconfig.*\.json|\.gitignore|pnpm-workspace\.ya?ml)$/.test(nameOf(file))) return true;
  if (state.entry(file)?.kind === "symlink") return true;
  return file.endsWith(".json") && (state.text(file)?.includes('"compilerOptions"') ?? false);
}

export async function dependantsOf(state: Snapshot, cache: Cache, files: string[]): Promise<Dependants> {
  const sources = sourceFilesOf(state);
  if (files.some((file) => configuresResolution(state, file)))
    return { direct: sources, reaching: new Set([...files, ...sources]) };
  const edited = new Set(files);
  const newStems = files.filter((file) => !state.entry(file)).map(stemOf);
  const importers = new Map<string, string[]>();
  const direct: string[] = [];
  const reaching = new Set(files);
  for (const facts of await importsOf(state, cache, sources)) {
    const wouldFind = facts.imports.some(({ stems }) => newStems.some((stem) => stems.has(stem)));
    if (wouldFind) reaching.add(facts.file);
    if (wouldFind || facts.imports.some(({ targets }) => targets.some(({ name }) => edited.has(name))))
      direct.push(facts.file);
    for (const { to, typeOnly } of edgesOf(facts)) {
      if (to === null || typeOnly) continue;
      if (!importers.get(to)?.push(facts.file)) importers.set(to, [facts.file]);
    }
  }
  // A set visits what is added to it on the way.
  for (const file of reaching) for (const importer of importers.get(file) ?? []) reaching.add(importer);
  return { direct, reaching };
}
