// Lists the functions that a change may have altered: their own code changed, or code that they call.
//
// Each is paired with its new version, even if it has moved to another file.

import { ImportChange } from "../../code/imports/affected.js";
import { importEdges } from "../../code/imports/graph.js";
import { type Span, topOfFile } from "../../ir/span.js";
import type { Cache } from "../../repo/cache.js";
import type { ChangedFile } from "../../repo/change.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { loadingChange } from "./loading.js";
import { type Entry, reexportedSubjects, type Subject, subjectsOf } from "./subjects.js";
import { traitChange } from "./traits.js";
import { type Versions, versionsOf } from "./versions.js";

const READABLE: RegExp = /(?<!\.d)\.(?:[cm]?[jt]s|[jt]sx)$/;

export interface ChangedFunction {
  name: string;
  oldFile: string;
  /** Where to look for it now. */
  file: string;
  exported: boolean;
  /** Where it was. */
  at: Span;
  /** Its two versions. If both are absent, look the function up by `name` in each file. */
  before?: Subject;
  after?: Subject;
  /** Why its two versions cannot be compared, if that is plain already. */
  obstacle?: string;
  /** Only if its own file is untouched: how many definitions it reaches. */
  reach?: number;
}

export interface Sides {
  base: Snapshot;
  head: Snapshot;
  files: ChangedFile[];
}

/** A finding about a file as a whole uses this as its name. */
export const baseNameOf = (file: string): string => file.replace(/^.*\//, "");

/** The name by which a contract would know the old version. */
export function contractNameOf({ name, before }: ChangedFunction): string {
  const entry: Entry | undefined = before?.entry;
  return typeof entry === "string" ? entry : name;
}

/** The changed functions, sorted by file. New functions are left out, since they have no behaviour to preserve. */
export async function changedFunctions(
  sides: Sides,
  cache: Cache,
  inScope: (file: string) => boolean,
): Promise<ChangedFunction[]> {
  const { base, head, files } = sides;
  const versions = versionsOf(base, head);
  const queue = new Set(files.map(({ path }) => path));
  const importers = await importersIn(head, cache);
  for (const file of await new ImportChange(base, head, cache).importers()) queue.add(file);
  const changed: ChangedFunction[] = [];
  for (const file of queue) {
    const oldFile = files.find(({ path }) => path === file)?.oldPath ?? file;
    if (!READABLE.test(file) && !file.endsWith(".json")) continue;
    const callers = (importers.get(file) ?? []).filter((importer) => !queue.has(importer));
    if (callers.length > 0 && exportsChanged(versions, oldFile, file)) for (const caller of callers) queue.add(caller);
    if (inScope(file) || inScope(oldFile)) changed.push(...changedIn(sides, file));
  }
  return changed.sort((a, b) => (a.oldFile < b.oldFile ? -1 : +(a.oldFile > b.oldFile)));
}

/** The changed functions of one file. Functions that `wanted` rejects are skipped before their callees are read. */
export function changedIn(
  { base, head, files }: Sides,
  file: string,
  wanted: (subject: Subject) => boolean = () => true,
): ChangedFunction[] {
  if (!READABLE.test(file)) return [];
  const versions = versionsOf(base, head);
  const edit = files.find(({ path }) => path === file);
  const oldFile = edit?.oldPath ?? file;
  const problem = versions.before.has(oldFile) && versions.before.modules.get(oldFile).problem;
  if (problem) {
    const obstacle = `its old version ${problem.reason}`;
    return edit ? [{ name: baseNameOf(file), oldFile, file, exported: true, at: problem.at, obstacle }] : [];
  }
  const now = subjectsOf(versions.after, file);
  const changed = subjectsOf(versions.before, oldFile)
    .filter(wanted)
    .flatMap((before): ChangedFunction[] => {
      const { name, at, exportedAs, inherited } = before;
      const successor = successorOf(before, now);
      if (successor && isUntouched(versions, before, successor)) return [];
      // Top-level statements with the same name are numbered, so adding one renumbers those after it.
      if (now.some((each) => isMovedStatement(versions, before, each))) return [];
      // An inherited method is checked in the exported parent class, unless it is now overridden.
      if (inherited?.covered && (!successor || successor.inherited?.covered)) return [];
      // A class or a table that is gone has no behaviour apart from its functions'.
      if (!successor && !before.entry && (!exportedAs || !before.frame || "texts" in before.frame)) return [];
      const { file: newFile = file, after = successor } = successor ? {} : movedTo(versions, files, before);
      const needs = edit ? undefined : versions.before.digestOf([before.code, before.frame?.value]).needs;
      const reach = needs && [...versions.before.reachOf(needs)].length;
      return [{ name, oldFile, file: newFile, exported: exportedAs !== undefined, at, before, after, reach }];
    });
  const redirected = edit ? redirectedExports(versions, oldFile, file).filter(wanted) : [];
  const others = redirected.filter(({ name }) => !changed.some((each) => each.name === name));
  const loading = edit && loadingChange(versions, oldFile, file);
  const top = topOfFile(file);
  return [
    ...(loading ? [{ name: baseNameOf(file), oldFile, file, exported: true, at: top, obstacle: loading }] : []),
    ...changed,
    ...others.map(({ name, at, obstacle }) => ({ name, oldFile, file, exported: true, at, obstacle })),
  ];
}

function isMovedStatement(versions: Versions, before: Subject, after: Subject): boolean {
  const stemOf = ({ name }: Subject): string => name.replace(/\)\[\d+\]/, ")");
  const isRenumbered = before.name !== after.name && stemOf(before) === stemOf(after);
  return isRenumbered && isUntouched(versions, before, { ...after, exportedAs: before.exportedAs });
}

/** What takes a function's place: the export of the same name, or else the declaration. */
function successorOf({ name, exportedAs }: Subject, now: Subject[]): Subject | undefined {
  const exported = now.find((each) => exportedAs !== undefined && each.exportedAs === exportedAs);
  return exported ?? now.find((each) => each.name === name);
}

function isUntouched(versions: Versions, before: Subject, after: Subject): boolean {
  if (traitChange(before.traits, after.traits)) return false;
  const isReachedAlike = before.way === after.way && (!before.exportedAs || before.exportedAs === after.exportedAs);
  return isReachedAlike && versions.isSameCode([before.code, before.frame?.value], [after.code, after.frame?.value]);
}

/** The one changed file that newly exports a function which its old file has lost. */
function movedTo(
  versions: Versions,
  files: ChangedFile[],
  { name, exportedAs }: Subject,
): { file?: string; after?: Subject } {
  const isSameFunction = (each: Subject): boolean => each.name === name && each.exportedAs === exportedAs;
  const [owner = ""] = name.split(".");
  const newFiles = files.flatMap(({ path }) => {
    const mayHoldIt = READABLE.test(path) && versions.after.modules.snapshot.text(path)?.includes(owner);
    const after = mayHoldIt ? subjectsOf(versions.after, path).find(isSameFunction) : undefined;
    return after && !subjectsOf(versions.before, path).some(isSameFunction) ? [{ file: path, after }] : [];
  });
  return exportedAs && name !== "default" && newFiles.length === 1 ? (newFiles[0] ?? {}) : {};
}

/** The functions behind each export that now leads to other code, although its old definition is still there. */
function redirectedExports(versions: Versions, oldFile: string, file: string): Subject[] {
  const { before, after } = versions;
  if (!before.has(oldFile) || !after.has(file)) return [];
  return before.modules.exportNames(oldFile).flatMap((name) => {
    const old = before.modules.exported(oldFile, name);
    const now = after.modules.exported(file, name);
    if (old?.kind !== "binding" || !now || old.path.length > 0 || (now.kind === "binding" && now.id === old.id))
      return [];
    const isSame =
      now.kind === "binding" &&
      versions.isSameCode(before.modules.definition(old.id).value, after.modules.definition(now.id).value);
    return after.defines(old.id) && !isSame ? reexportedSubjects(before, old.id, name) : [];
  });
}

/** Whether any export of the file now leads to different code, so that its importers must be looked at too. */
function exportsChanged(versions: Versions, oldFile: string, file: string): boolean {
  const { before, after } = versions;
  if (!before.has(oldFile) || !after.has(file) || after.modules.get(file).problem) return true;
  const sources = [...after.modules.get(file).exports.values()];
  if (sources.some((source) => typeof source !== "string" && source.name === "*")) return true;
  return before.modules.exportNames(oldFile).some((name) => {
    const old = before.modules.exported(oldFile, name);
    const isRedirected = JSON.stringify(old) !== JSON.stringify(after.modules.exported(file, name));
    return isRedirected || (old?.kind === "binding" && !versions.isUnchanged(old.id));
  });
}

async function importersIn(snapshot: Snapshot, cache: Cache): Promise<Map<string, string[]>> {
  const importers = new Map<string, string[]>();
  for (const { from, to, typeOnly } of await importEdges(snapshot, cache)) {
    if (to === null || typeOnly) continue;
    if (!importers.has(to)) importers.set(to, []);
    importers.get(to)?.push(from);
  }
  return importers;
}
