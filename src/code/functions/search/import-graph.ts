// Answers questions about who imports what, across a whole repository.
//
// It works from the text scan of `import-uses.ts`, and resolves only the imports that a question needs. Paths are from
// the repository's top. A file's "stem" is the name by which an import would spell it, such as `cart` for `src/cart.ts`.

import type { Cache } from "../../../repo/cache.js";
import type { Snapshot } from "../../../repo/snapshot.js";
import { remembered } from "../../resolve/files.js";
import { isInNuxtProject } from "../../resolve/nuxt.js";
import { ancestors, child, folderOf, join, stemOf } from "../../resolve/paths.js";
import { type Resolution, Resolver, trackedFileOf } from "../../resolve/resolver.js";
import { indexFiles } from "./file-index.js";
import { mayChangeName } from "./handling.js";
import { ANY_NAME, type ImportUse, importUsesIn, type Use } from "./import-uses.js";

const TEST_FILE = /[.-](?:test|spec|bench|cy|stories)\.[^./]+$|(?:^|\/)(?:(?:vitest|jest)\.setup|setupTests)\.[^/]+$/;
const TEST_FOLDER = /(?:^|\/)(?:__tests__|__mocks__|tests?|e2e)\//;
/** A framework loads these by their place, with no import. */
const ROUTE = /(?:^|\/)(?:pages|routes)\/(?!.*__(?:tests|mocks)__)|(?:^|\/)app\/.*\/(?:route|page|layout)\.[^./]+$/;

/** Such as `.`, `..` and `./index`, which do not spell the name of the folder that they lead to. */
const NAMES_FOLDER = /^[./]*(?:index(?:\.\w+)?)?$/;
/** The folders whose exports Nuxt gives to every file. */
export const AUTOMATICALLY_IMPORTED: RegExp = /(?:^|\/)(?:composables|utils|stores)\//;
/** Of the computed specifier `./jobs/daily-${name}`, the folder `./jobs` and the start of a name, `daily-`. */
const FIXED_PREFIX = /^\[?["'`]?(\.\.?(?:\/[^"'`$*{]*)?)\/([^"'`$*{/]*)/;
/** The `config` of `~/config`, `@/config` or `$lib/config`. */
const PATH_AFTER_ALIAS = /^(?:[~@]{1,2}|[#$][\w-]*)\/(.+)$/;
/** What an import may leave out, such as `.ts` or `/index.js`. */
const OPTIONAL_ENDING = /(?:\/index)?(?:\.[cm]?[jt]sx?)?$/;
/** The `settings` of `"settings"` or of `"../settings"`. */
const LAST_QUOTED_SEGMENT = /["'`/]([\w.-]+)["'`]/g;
const SETTINGS = ["package.json", "tsconfig.json", "jsconfig.json"];

/** One import in one file. */
type Entry = ImportUse & { file: string };

export interface Importer {
  file: string;
  /** The import may lead elsewhere too, so that an analysis of the file would not follow it. */
  uncertain: boolean;
}

export const MINIFIED_FILE: RegExp = /\.min\.[cm]?js$/;

export class ImportGraph {
  readonly #whole: Snapshot;
  readonly #resolver: Resolver;
  readonly #uses: ReadonlyMap<string, ImportUse[]>;
  readonly #imported = new Map<string, string[]>();
  readonly #entries: Entry[] = [];
  readonly #computed: Entry[] = [];
  readonly #byUse = new Map<Use, Map<string, Entry[]>>();
  readonly #aliases = new Map<string, Resolution>();
  readonly #settingsFolders = new Map<string, string>();
  readonly #production = new Map<string, boolean>();
  #byStem: Map<string, Entry[]> | undefined;
  #importers: Map<string, string[]> | undefined;

  constructor(snapshot: Snapshot, cache: Cache) {
    this.#whole = snapshot.at("");
    this.#resolver = new Resolver(this.#whole, cache);
    this.#uses = indexFiles(snapshot, cache, "imports", importUsesIn);
    for (const [file, uses] of this.#uses)
      for (const use of uses) (use.computed ? this.#computed : this.#entries).push({ ...use, file });
  }

  /** The files, tests aside, that import one of these names from a file for this use. */
  importersOf(target: string, names: string[], use: Use): Importer[] {
    const stem = stemOf(target);
    const byName = this.#entriesFor(use);
    const keys = names.includes(ANY_NAME) ? [...byName.keys()] : [...names, ANY_NAME];
    const entries = [...new Set(keys.flatMap((name) => byName.get(name) ?? []))];
    // Resolving is costly, so the text of each specifier is looked at first.
    const candidates = entries.filter((entry) => mayName(entry.specifier, stem) || this.#isAliasOf(entry, target));
    const found = this.#leadingTo(target, candidates);
    for (const { file, specifier, patches } of use === "extends" ? [] : this.#computed) {
      const isNamed = patches?.some((name) => names.includes(name)) || namesStem(specifier, stem);
      if (isNamed && file !== target) found.push({ file, uncertain: true });
    }
    if (use === "takes") found.push(...this.#automaticImportersOf(target, names));
    return found.filter(({ file }) => this.isProduction(file));
  }

  /** A file of a Nuxt application may change an export of `utils/` without importing it. */
  #automaticImportersOf(target: string, names: string[]): Importer[] {
    const isNuxt = (file: string): boolean => isInNuxtProject((config) => !!this.#whole.entry(config), file);
    if (!AUTOMATICALLY_IMPORTED.test(target) || !isNuxt(target)) return [];
    return [...this.#uses].flatMap(([file, uses]) => {
      const free = names.filter((name) => !uses.some(({ takes }) => takes?.includes(name)));
      const text = file !== target && isNuxt(file) ? (this.#whole.text(file) ?? "") : "";
      return free.some((name) => mayChangeName(text, name)) ? { file, uncertain: true } : [];
    });
  }

  /** Whether a computed import starts with a relative path that leads to the file, as `./jobs/` does to all in that folder. */
  isLoadedByPattern(target: string): boolean {
    return this.#computed.some(({ file, specifier }) => {
      const [, folder, start = ""] = FIXED_PREFIX.exec(specifier) ?? [];
      if (folder === undefined || file === target) return false;
      const prefix = child(join(folderOf(file), folder), start);
      return target.startsWith(prefix) && this.isProduction(file);
    });
  }

  /** Whether a file is not a test. A file is a test only if it is named like one, and only tests import it. */
  isProduction(file: string): boolean {
    return remembered(this.#production, file, () => {
      const loading = new Set([file]);
      for (const next of loading) {
        if (!TEST_FILE.test(next) && (!TEST_FOLDER.test(next) || ROUTE.test(next))) return true;
        const stem = stemOf(next);
        const entries = [...(this.#entriesByStem().get(stem) ?? []), ...(this.#entriesByStem().get("") ?? [])];
        for (const importer of this.#leadingTo(next, entries)) loading.add(importer.file);
      }
      return false;
    });
  }

  /** A file and all that it imports, at any depth. */
  closureOf(file: string): Set<string> {
    const reached = new Set([file]);
    for (const next of reached) for (const imported of this.#importedBy(next)) reached.add(imported);
    return reached;
  }

  /** The files on any chain of imports from one file to another, without the last. */
  between(from: string, to: string): string[] {
    const closure = this.closureOf(from);
    if (!closure.has(to)) return [];
    const importers = this.#reversed(closure);
    const leading = new Set(importers.get(to));
    for (const file of leading) for (const importer of importers.get(file) ?? []) leading.add(importer);
    return [...leading];
  }

  /** Whether one process may load both files: some package holds a file that is or imports each. */
  mayRunTogether(one: string, other: string): boolean {
    // A minified library that nothing imports, such as `public/pdf.worker.min.js`, is only handed out by a web server.
    if (MINIFIED_FILE.test(other) && one !== other && !this.#isImported(other)) return false;
    if (this.#packageOf(one) === this.#packageOf(other)) return true;
    const packages = this.#packagesLoading(one);
    return [...this.#packagesLoading(other)].some((folder) => packages.has(folder));
  }

  /** The specifiers that a file's imports are written with; `undefined` for one that is computed. */
  specifiersIn(file: string): (string | undefined)[] {
    return (this.#uses.get(file) ?? []).map(({ specifier, computed }) => (computed ? undefined : specifier));
  }

  #isImported(file: string): boolean {
    const stem = stemOf(file);
    return this.#leadingTo(file, this.#entriesByStem().get(stem) ?? []).length > 0;
  }

  /** The imports that are put to this use, by imported name. */
  #entriesFor(use: Use): Map<string, Entry[]> {
    return remembered(this.#byUse, use, () => grouped(this.#entries, (entry) => entry[use] ?? []));
  }

  /** The imports, by the stem that they spell. Those that spell none, such as `..`, are under the empty string. */
  #entriesByStem(): Map<string, Entry[]> {
    this.#byStem ??= grouped(this.#entries, ({ specifier }) => [NAMES_FOLDER.test(specifier) ? "" : stemOf(specifier)]);
    return this.#byStem;
  }

  #leadingTo(target: string, entries: Entry[]): Importer[] {
    return entries.flatMap((entry) => {
      const resolution = this.#resolve(entry.file, entry);
      // An alias that cannot be resolved, such as `~/config`, may lead to any file with that ending.
      if (resolution.targets.length === 0 && mayBeAliasOf(entry.specifier, target))
        return { file: entry.file, uncertain: true };
      if (!resolution.targets.some(({ name }) => name === target)) return [];
      return { file: entry.file, uncertain: trackedFileOf(resolution) !== target };
    });
  }

  /** An alias or a package's name may lead to a file of any name. It is resolved once for all files with the same settings. */
  #isAliasOf(entry: Entry, target: string): boolean {
    if (entry.specifier.startsWith(".")) return false;
    const key = `${this.#settingsFolderOf(folderOf(entry.file))}\0${entry.style}\0${entry.specifier}`;
    const { targets } = remembered(this.#aliases, key, () => this.#resolve(entry.file, entry));
    return targets.some(({ name }) => name === target);
  }

  #settingsFolderOf(folder: string): string {
    return remembered(this.#settingsFolders, folder, () => {
      const hasSettings = folder === "" || SETTINGS.some((name) => this.#whole.entry(child(folder, name)));
      return hasSettings ? folder : this.#settingsFolderOf(folderOf(folder));
    });
  }

  #resolve(file: string, { specifier, style }: ImportUse): Resolution {
    return this.#resolver.resolve(file, specifier, style);
  }

  #importedBy(file: string): string[] {
    return remembered(this.#imported, file, () =>
      (this.#uses.get(file) ?? [])
        .flatMap((each) => (each.computed ? [] : this.#resolve(file, each).targets))
        .flatMap(({ kind, name }) => (kind === "file" ? name : [])),
    );
  }

  #reversed(files: Iterable<string>): Map<string, string[]> {
    const importers = new Map<string, string[]>();
    for (const file of files)
      for (const imported of this.#importedBy(file)) remembered(importers, imported, () => []).push(file);
    return importers;
  }

  #packagesLoading(file: string): Set<string> {
    this.#importers ??= this.#reversed(this.#uses.keys());
    const loading = new Set([file]);
    for (const next of loading)
      for (const importer of this.#importers.get(next) ?? []) if (!TEST_FILE.test(importer)) loading.add(importer);
    return new Set([...loading].map((each) => this.#packageOf(each)));
  }

  #packageOf(file: string): string {
    return ancestors(folderOf(file)).find((folder) => this.#whole.entry(child(folder, "package.json"))) ?? "";
  }
}

function mayName(specifier: string, stem: string): boolean {
  return specifier.includes(stem) || NAMES_FOLDER.test(specifier);
}

/** Whether a specifier such as `~/config`, which no setting explains, may stand for a file. */
export function mayBeAliasOf(specifier: string, target: string): boolean {
  const [, path] = PATH_AFTER_ALIAS.exec(specifier) ?? [];
  const bare = (file: string): string => `/${file}`.replace(OPTIONAL_ENDING, "");
  return path !== undefined && bare(target).endsWith(bare(path));
}

function grouped(entries: Entry[], keysOf: (entry: Entry) => string[]): Map<string, Entry[]> {
  const groups = new Map<string, Entry[]>();
  for (const entry of entries) for (const key of keysOf(entry)) remembered(groups, key, () => []).push(entry);
  return groups;
}

/** Whether the arguments of a computed import, such as `path.join(dir, "settings")`, end a path with a file's name. */
function namesStem(text: string, stem: string): boolean {
  return Array.from(text.matchAll(LAST_QUOTED_SEGMENT), ([, name]) => stemOf(name as string)).includes(stem);
}
