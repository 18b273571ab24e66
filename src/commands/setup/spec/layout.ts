// Divides a project into parts, which become the components of the first spec.
//
// 1. Draft a part for each workspace package and each top folder of the product. `src/` is split into its subfolders,
// and so is a package that holds most of the code.
//
// 2. Write each draft's globs, leaving out tests. A "mark" is what makes a path a test: `.spec` or `test/`.
// 3. If a part imports a file that is in no part, adopt that file and go back to step 2.
import type { FileImports } from "../../../code/imports/graph.js";
import { denoMembers } from "../../../code/resolve/deno.js";
import { UnreadableSettings } from "../../../code/resolve/files.js";
import { ancestors, below, child, folderOf, nameOf, rootedAt } from "../../../code/resolve/paths.js";
import { resolverFor } from "../../../code/resolve/resolver.js";
import { canImport } from "../../../obligations/import/checks.js";
import { ownersOf } from "../../../obligations/import/owners.js";
import type { Snapshot } from "../../../repo/snapshot.js";

export interface Part {
  /** The path that it is named after. */
  label: string;
  /** The folder of its workspace package. */
  home?: string;
  files: string[];
}

interface Draft extends Omit<Part, "files"> {
  /** It holds all below `folder`, or only what lies directly in it, or only the listed files. */
  holds: "below" | "directly" | string[];
  folder: string;
  /** Test marks that are not excluded from this part, because the product imports such files. */
  kept: Set<string>;
  /** It is one of several parts of its package, and so must not grow to hold the whole package. */
  isSection?: boolean;
}

const NOT_PRODUCT =
  /^(?:\..*|__\w+__|tests?|spec|e2e|cypress|playwright|fixtures?|examples?|samples?|demos?|playgrounds?|sandbox(?:es)?|templates?|bench(?:marks?)?|docs?|scripts?|dist|build|out|coverage|vendor|public|static|.*-(?:tests?|docs?)|perf.*)$/;
const SOURCE_ROOT = /^(?:src|source)$/;
/** Nuxt and React Router keep all of an application in `app/`, which these files tell from the routes of Next.js. */
const APP_ENTRIES = ["app.vue", "root.tsx", "root.jsx"];
const CONTAINER = /^(?:packages|apps|libs|services)$/;
const TEST_SUFFIXES = ["test", "spec", "test-d", "stories", "bench", "slow-spec", "e2e"];
const USUAL_TEST_MARKS = [".spec", ".test"];
/** Deno also takes `rows_test.ts` for a test. */
const DENO_TEST_MARK = "_test";
/** The settings of tools, such as `tailwind.config.js`, are no part of the product unless it imports them. */
const CONFIG_MARK = "config";
const TEST_FOLDERS = ["__tests__", "__mocks__", "__fixtures__", "test", "tests", "fixtures"];
const MAX_ENTRIES = 6;

export function partsOf(snapshot: Snapshot, graph: FileImports[]): Part[] {
  const sources = graph.map(({ file }) => file).filter((file) => marksOf(file).length === 0);
  const homes = workspaceFolders(snapshot).filter((home) => sources.some((file) => below(home, file) !== undefined));
  const drafts = firstDrafts(sources, homes, graph);
  const tests = graph.map(({ file }) => file).filter((file) => marksOf(file).length > 0 || file.includes(".config."));
  const marksFound = (draft: Draft): string[] =>
    tests.flatMap((file) => (holds(draft, file) ? marksIn(draft, file) : []));
  // The project's test suffixes are excluded from every part, even from one that has no tests yet.
  const suffixes = new Set(drafts.flatMap(marksFound).filter((mark) => /^[._]\w[^/]*$/.test(mark)));
  // A project's first tests should not be refused for importing their helpers.
  if (suffixes.size === 0) for (const mark of USUAL_TEST_MARKS) suffixes.add(mark);
  for (;;) {
    const parts = drafts.map((draft) => ({
      label: draft.label,
      home: draft.home,
      files: globsOf(draft, drafts, new Set([...suffixes, ...marksFound(draft)])),
    }));
    const owners = ownersOf(parts);
    const unowned = graph
      .flatMap(({ file, imports }) => (owners(file).length > 0 ? imports.flatMap(({ targets }) => targets) : []))
      .filter(({ kind, name }) => (kind === "file" || kind === "declaration") && !name.startsWith("../"))
      .filter(({ name }) => canImport(name) && owners(name).length === 0);
    const adopted = [...new Set(unowned.map(({ name }) => name))].filter((file) => adopt(file, drafts, homes));
    if (adopted.length === 0) return parts;
  }
}

function workspaceFolders(snapshot: Snapshot): string[] {
  const { toTop, fromTop } = rootedAt(snapshot.prefix);
  const { workspaces, files } = resolverFor(snapshot);
  try {
    return ancestors(toTop("").replace(/\/$/, ""))
      .flatMap((root) => [...workspaces.membersOf(root).folders.values(), ...denoMembers(files, root)])
      .map(fromTop)
      .filter((folder) => folder !== "" && !folder.startsWith(".."));
  } catch (error) {
    if (error instanceof UnreadableSettings) return [];
    throw error;
  }
}

const wholeFolder = (folder: string, label = folder): Draft => ({ label, folder, holds: "below", kept: new Set() });

function firstDrafts(sources: string[], homes: string[], graph: FileImports[]): Draft[] {
  const foldersIn = (folder: string): string[] => [
    ...new Set(sources.flatMap((file) => /^(.+?)\//s.exec(below(folder, file) ?? "")?.[1] ?? [])),
  ];
  const ofPackage = (home: string): Draft => {
    const root = foldersIn(home).find((name) => SOURCE_ROOT.test(name));
    return { ...wholeFolder(root ? child(home, root) : home, home), home };
  };
  const split = (folder: string): Draft[] => {
    const inner = foldersIn(folder).map((name) => child(folder, name));
    const loose = sources.filter((file) => folderOf(file) === folder);
    if (inner.length === 0) return [wholeFolder(folder)];
    if (inner.length === 1 && loose.length === 0 && foldersIn(inner[0] as string).length > 1)
      return split(inner[0] as string);
    return [...inner.map((path) => wholeFolder(path)), ...looseDrafts(folder, loose, graph)];
  };
  const isAppRoot = (folder: string): boolean => APP_ENTRIES.some((entry) => sources.includes(child(folder, entry)));
  const packages = homes.filter((home) => !NOT_PRODUCT.test(home.split("/")[0] ?? "")).map(ofPackage);
  const sizeOf = ({ folder }: Draft): number => sources.filter((file) => below(folder, file) !== undefined).length;
  /** Splits a package that holds most of the code. As one component, it would leave almost no import to check. */
  const withLargestDivided = (all: Draft[]): Draft[] => {
    const total = all.reduce((sum, draft) => sum + sizeOf(draft), 0);
    return all.flatMap((draft) => {
      const { home, folder } = draft;
      const isMost = home !== undefined && sizeOf(draft) * 2 > total;
      const holdsOthers = all.some((other) => other !== draft && below(folder, other.folder) !== undefined);
      if (!isMost || holdsOthers) return draft;
      // The folder of a package.json also holds tools' folders and settings, which are not the product.
      const isProduct = (section: Draft): boolean =>
        folder !== home || (section.holds === "below" && !NOT_PRODUCT.test(nameOf(section.folder)));
      const sections = split(folder)
        .filter(isProduct)
        .flatMap((section) =>
          section.holds === "below" && isAppRoot(section.folder) ? split(section.folder) : section,
        );
      if (sections.filter(({ holds }) => holds === "below").length < 2) return draft;
      const loose: Draft[] = folder === home ? [{ ...wholeFolder(home, child(home, "root")), holds: "directly" }] : [];
      const hasLoose = sources.some((file) => folderOf(file) === home && !/\.config\./.test(nameOf(file)));
      return [...sections, ...(hasLoose ? loose : [])].map((section) => ({
        ...section,
        label: `${home}/${nameOf(home)}-${nameOf(section.label)}`,
        home,
        isSection: true,
      }));
    });
  };
  const tops = foldersIn("").filter(
    (top) => !NOT_PRODUCT.test(top) && !homes.some((home) => below(top, home) !== undefined),
  );
  const drafts = withLargestDivided([
    ...(packages.length === 1 && packages[0] ? split(packages[0].folder) : packages),
    ...tops.flatMap((top) => {
      if (CONTAINER.test(top)) return foldersIn(top).map((name) => ofPackage(child(top, name)));
      const isRoot = SOURCE_ROOT.test(top) || isAppRoot(top) || tops.length + packages.length === 1;
      return isRoot ? split(top) : wholeFolder(top);
    }),
  ]);
  const atRoot = sources.some((file) => !file.includes("/") && !/^\.|\.config\./.test(file));
  const flat = atRoot && packages.length === 0 && !tops.some((top) => SOURCE_ROOT.test(top));
  return flat ? [...drafts, { ...wholeFolder("", "root"), holds: "directly" }] : drafts;
}

/**
 * Drafts for the files that lie beside a folder's subfolders: `main` for entry points, `shared` for what the subfolders
 * import.
 */
function looseDrafts(folder: string, loose: string[], graph: FileImports[]): Draft[] {
  const byFile = new Map(graph.map((facts) => [facts.file, facts]));
  const needed = new Set(
    graph.flatMap(({ file }) => (below(folder, folderOf(file)) && marksOf(file).length === 0 ? file : [])),
  );
  for (const file of needed)
    for (const { targets } of byFile.get(file)?.imports ?? []) for (const { name } of targets) needed.add(name);
  const entries = loose.filter((file) => !needed.has(file));
  const rest = (name: string): Draft => ({ ...wholeFolder(folder, child(folder, name)), holds: "directly" });
  if (entries.length === loose.length) return loose.length > 0 ? [rest("main")] : [];
  if (entries.length > MAX_ENTRIES) return [rest("root")];
  return entries.length > 0 ? [rest("shared"), { ...rest("main"), holds: entries }] : [rest("shared")];
}

/** Makes some part hold a file that is imported and in no part. Returns false if that changes nothing. */
function adopt(file: string, drafts: Draft[], homes: string[]): boolean {
  const [holder] = drafts.filter((draft) => holds(draft, file)).sort((a, b) => b.folder.length - a.folder.length);
  if (holder) {
    const marks = marksIn(holder, file).filter((mark) => !holder.kept.has(mark));
    for (const mark of marks) holder.kept.add(mark);
    return marks.length > 0;
  }
  const home = ancestors(folderOf(file)).find(
    (folder) => homes.includes(folder) || drafts.some((draft) => draft.home === folder),
  );
  const samePackage = drafts.find((draft) => home !== undefined && draft.home === home);
  if (samePackage && !samePackage.isSection && home !== undefined) samePackage.folder = home;
  else if (!samePackage && home !== undefined) drafts.push({ ...wholeFolder(home), home });
  else {
    const folder = folderOf(file);
    const holdsNoDraft = folder !== "" && !drafts.some((draft) => below(folder, draft.folder) !== undefined);
    drafts.push(
      holdsNoDraft ? wholeFolder(folder) : { ...wholeFolder(folder, child(folder, "root")), holds: "directly" },
    );
  }
  return true;
}

function holds(draft: Draft, file: string): boolean {
  if (Array.isArray(draft.holds)) return draft.holds.includes(file);
  return draft.holds === "below" ? below(draft.folder, file) !== undefined : folderOf(file) === draft.folder;
}

/** What marks a path as a test: `.spec` for a suffix, `test/` for a folder. */
function marksOf(file: string): string[] {
  const suffixes = TEST_SUFFIXES.filter((suffix) => file.includes(`.${suffix}.`, file.lastIndexOf("/") + 1));
  const folders = TEST_FOLDERS.filter(
    (folder) => `/${file}`.includes(`/${folder}/`) && !`/${file}`.includes(`/${folder}/src/`),
  );
  const deno = nameOf(file).includes(`${DENO_TEST_MARK}.`) ? [DENO_TEST_MARK] : [];
  return [...deno, ...suffixes.map((suffix) => `.${suffix}`), ...folders.map((folder) => `${folder}/`)];
}

/** The test marks in a file's path below the draft's folder. */
function marksIn(draft: Draft, file: string): string[] {
  const path = `/${below(draft.folder, file)}`;
  const isConfig = draft.folder === (draft.home ?? "") && /^\/[^/]*\.config\.[^/]*$/.test(path);
  return [
    ...(isConfig ? [CONFIG_MARK] : []),
    ...marksOf(path),
    ...TEST_FOLDERS.flatMap((folder) => (path.includes(`/${folder}/`) ? `${folder}/` : [])),
  ];
}

/** The draft's own globs, then exclusions for the drafts inside it and for tests. */
function globsOf(draft: Draft, drafts: Draft[], marks: Set<string>): string[] {
  const own = (other: Draft): string[] =>
    Array.isArray(other.holds)
      ? other.holds.map(literal)
      : [child(literal(other.folder), other.holds === "below" ? "**" : "*")];
  if (Array.isArray(draft.holds)) return own(draft);
  const isInner = (other: Draft): boolean =>
    draft.holds === "below"
      ? below(draft.folder, other.folder) !== undefined
      : Array.isArray(other.holds) && other.folder === draft.folder;
  const inner = drafts.filter((other) => other !== draft && isInner(other));
  const left = [...marks].filter((mark) => !draft.kept.has(mark)).sort();
  const suffixes = left.flatMap((mark) => (mark.startsWith(".") ? mark.slice(1) : []));
  const folders = left.flatMap((mark) => (mark.endsWith("/") && draft.holds === "below" ? mark.slice(0, -1) : []));
  const within = folders.some((name) => draft.folder.split("/").includes(name)) ? `${literal(draft.folder)}/` : "";
  const excluded = [
    ...inner.flatMap(own),
    ...(suffixes.length > 0 ? [`**/*.${oneOf(suffixes)}.*`] : []),
    ...(left.includes(DENO_TEST_MARK) ? [`**/*${DENO_TEST_MARK}.*`] : []),
    ...(left.includes(CONFIG_MARK) ? [child(literal(draft.folder), "*.config.*")] : []),
    ...(folders.length > 0 ? [`${within}**/${oneOf(folders)}/**`] : []),
  ];
  return [...own(draft), ...excluded.map((glob) => `!${glob}`)];
}

function oneOf(names: string[]): string {
  return names.length > 1 ? `{${names.join(",")}}` : (names[0] ?? "");
}

/** A glob for a path, in which `?` stands for each character that globs give a meaning. */
export function literal(path: string): string {
  return path.replace(/[*?{}\\]|^!/g, "?");
}
