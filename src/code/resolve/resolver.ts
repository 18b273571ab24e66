// Resolves import specifiers inside a snapshot, as tsc would, and as Node and bundlers do where tsc only reads types.
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { Files, type Json, MAX_LINK_HOPS, remembered, stringsOf, UnreadableSettings } from "./files.js";
import { Lookup, runs, settles, type Target } from "./lookup.js";
import {
  type Condition,
  canonicalPackage,
  dependencyOn,
  ENTRY_FIELDS,
  mappedTargets,
  matchPattern,
  splitPackage,
} from "./manifest.js";
import { ancestors, below, child, folderOf, join, nameOf, rootedAt } from "./paths.js";
import { configPath, type Project, Projects } from "./tsconfig.js";
import { Workspaces } from "./workspaces.js";

export type { Target } from "./lookup.js";

const MAX_SPECIFIER_LENGTH = 2048;
const MAX_REDIRECTS = 8;
/** Names may lead to lists of names, so the work for one import is bounded as a whole. */
const MAX_STEPS = 1000;

/** `import` is a declaration, which becomes `require` in a file that is compiled to CommonJS; `dynamic` never does. */
export type ImportStyle = "import" | "require" | "dynamic";

export interface Resolution {
  /** All that the import may lead to, in some build. Paths are relative to the project root. Empty with a `problem`. */
  targets: Target[];
  /** Why it leads nowhere, as the end of a sentence. */
  problem?: string;
  /** The name of the workspace package that it goes through. */
  workspace?: string;
  /** Convention alone chose the target. */
  guessed?: boolean;
  /** The stems of the files, and the names of the dependencies, that were looked for. */
  stems: ReadonlySet<string>;
}

type Outcome = Omit<Resolution, "stems">;

interface Request {
  folder: string;
  project: Project | undefined;
  condition: Condition;
  redirects: number;
}

interface Importer {
  folder: string;
  /** The nearest folder with one of `HOME_MARKS`. */
  home: string;
  project: Project | undefined;
  commonJs: boolean;
}

const HOME_MARKS = ["package.json", "pnpm-workspace.yaml", "lerna.json"];

const resolvers = new WeakMap<Snapshot, Resolver>();

/** One resolver for each snapshot object, so that a tracked snapshot sees every read that its answers rest on. */
export function resolverFor(snapshot: Snapshot): Resolver {
  const resolver = resolvers.get(snapshot) ?? new Resolver(snapshot);
  resolvers.set(snapshot, resolver);
  return resolver;
}

export class Resolver {
  readonly files: Files;
  readonly workspaces: Workspaces;
  readonly #projects: Projects;
  readonly #lookup: Lookup;
  readonly #root: ReturnType<typeof rootedAt>;
  readonly #resolved = new Map<string, Resolution>();
  readonly #importers = new Map<string, Importer>();
  readonly #homes = new Map<string, string>();
  readonly #manifests = new Map<string, { folder: string; json: Json }[]>();

  #steps = 0;

  constructor(snapshot: Snapshot, cache?: Cache) {
    this.files = new Files(snapshot);
    this.workspaces = new Workspaces(this.files, cache);
    this.#projects = new Projects(this.files, this.workspaces);
    this.#lookup = new Lookup(this.files, this.#projects);
    this.#root = rootedAt(snapshot.prefix);
  }

  resolve(importer: string, specifier: string, style: ImportStyle = "import"): Resolution {
    try {
      const {
        folder: own,
        home,
        project,
        commonJs,
      } = remembered(this.#importers, importer, () => this.#importer(importer));
      // A name leads to the same place from everywhere in a package.
      const folder = /^[\w@#][^!]*$/.test(specifier) ? home : own;
      const condition = style === "require" || (style === "import" && commonJs) ? "require" : "import";
      return remembered(this.#resolved, `${folder}\0${project?.file}\0${condition}\0${specifier}`, () => {
        const stems = new Set<string>();
        this.#lookup.stems = stems;
        const { targets, problem, workspace, guessed } = this.#attempt(specifier, {
          folder,
          project,
          condition,
          redirects: 0,
        });
        return { targets: this.#fromRoot(targets), problem, workspace, guessed, stems };
      });
    } catch (error) {
      return { ...this.#unreadable(error), stems: new Set() };
    }
  }

  #attempt(specifier: string, request: Request): Outcome {
    try {
      this.#steps = 0;
      const outcome = this.#specifier(specifier, request);
      return this.#steps > MAX_STEPS ? nowhere(`takes more than ${MAX_STEPS} steps to resolve`) : outcome;
    } catch (error) {
      return this.#unreadable(error);
    }
  }

  #unreadable(error: unknown): Outcome {
    if (!(error instanceof UnreadableSettings)) throw error;
    return nowhere(`depends on \`${this.#root.fromTop(error.file)}\`, which ${error.fault}`);
  }

  #importer(importer: string): Importer {
    const file = this.#root.toTop(importer);
    const [folder, project] = [folderOf(file), this.#projects.of(file)];
    const isHome = (above: string): boolean => HOME_MARKS.some((name) => this.files.whole.entry(child(above, name)));
    const home = remembered(this.#homes, folder, () => ancestors(folder).find(isHome) ?? "");
    return { folder, home, project, commonJs: this.#isCommonJs(file, project) };
  }

  /** The one tracked file that runs for an import, never a `.d.ts`. Nothing if it is a package, or if builds differ. */
  fileThatRuns(importer: string, specifier: string, style: ImportStyle = "import"): string | undefined {
    const { targets, guessed } = this.resolve(importer, specifier, style);
    const [only, ...others] = targets.filter((target) => target.kind !== "declaration");
    return only?.kind === "file" && others.length === 0 && !guessed && !/.[?!]/.test(specifier) ? only.name : undefined;
  }

  /** Whether `import { type A } from "a"` still loads `a` in this file, as it does under `verbatimModuleSyntax`. */
  keepsEmptyImports(importer: string): boolean {
    try {
      return this.#projects.of(this.#root.toTop(importer))?.verbatimModuleSyntax ?? false;
    } catch (error) {
      if (!(error instanceof UnreadableSettings)) throw error;
      return true;
    }
  }

  #fromRoot(targets: Target[]): Target[] {
    const distinct = targets
      .toSorted((a, b) => Number(a.beyondTsc ?? false) - Number(b.beyondTsc ?? false))
      .filter((a, index, sorted) => sorted.findIndex((b) => b.name === a.name) === index);
    return distinct.map(({ kind, name }) => ({ kind, name: kind === "package" ? name : this.#root.fromTop(name) }));
  }

  #isCommonJs(file: string, project: Project | undefined): boolean {
    if (/\.[cm][jt]s$/.test(file)) return /\.c[jt]s$/.test(file);
    if (project?.module === "commonjs") return true;
    return /^node/.test(project?.module ?? "") && this.#manifestsAbove(folderOf(file))[0]?.json.type !== "module";
  }

  #manifestsAbove(start: string): { folder: string; json: Json }[] {
    return remembered(this.#manifests, start, () =>
      ancestors(start).flatMap((folder) => {
        const json = this.files.json(child(folder, "package.json"));
        return json ? { folder, json } : [];
      }),
    );
  }

  #specifier(written: string, request: Request): Outcome {
    if (written.length > MAX_SPECIFIER_LENGTH) return nowhere(`is longer than ${MAX_SPECIFIER_LENGTH} characters`);
    if (request.redirects > MAX_REDIRECTS) return nowhere("leads round in a circle");
    if (/^(?:data|file|blob):/i.test(written)) return nowhere("is a URL whose imports cannot be followed");
    if (/^[a-z][a-z\d+.-]+:/i.test(written) && !written.includes("!")) {
      const aliased = written.startsWith("node:") ? undefined : this.#alias(written, request);
      return aliased?.targets.length ? aliased : outside(written.replace(/^npm:(@?[^@]+)(?:@[^/]*)?/, "$1"));
    }
    const outcome = this.#plain(written, request);
    // Node runs such a file as JavaScript.
    const unread = outcome.targets.find(({ kind, name }) => kind === "file" && !nameOf(name).includes("."));
    if (unread) return nowhere("leads to a file without an extension, whose imports are not read");
    if (outcome.targets.length > 0) return outcome;
    // Bundlers take `loader!./a?query#part` for `./a`, and Node reads a specifier as a URL.
    const bare = percentDecoded(written.slice(written.lastIndexOf("!") + 1).replace(/(?<=.)[?#].*/s, ""));
    return bare === written ? outcome : this.#plain(bare, request);
  }

  #plain(specifier: string, request: Request): Outcome {
    if (/^\.\.?(?:[/\\]|$)/.test(specifier)) return this.#relative(specifier, request);
    const aliased = this.#alias(specifier, request);
    if (aliased && runs(aliased.targets)) return aliased;
    const named = this.#named(specifier, request, aliased !== undefined);
    if (!named) return aliased ?? this.#conventional(specifier, request);
    return { ...named, targets: [...(named.problem ? [] : (aliased?.targets ?? [])), ...named.targets] };
  }

  #relative(specifier: string, request: Request): Outcome {
    const path = join(request.folder, specifier);
    const roots = request.project?.rootDirs ?? [];
    const rest = roots.flatMap((root) => below(root, path) ?? []).sort((a, b) => a.length - b.length)[0];
    const merged = rest === undefined ? [] : roots.map((root) => join(root, rest));
    const end = /(?:^|\/)\.{0,2}$/.test(specifier) ? "/" : "";
    const paths = [path, ...merged].map((candidate) => candidate + end);
    // SvelteKit generates the types of each route, and merges them in through `rootDirs`.
    if (request.project?.extendsGenerated && /\/\$types(?:\.js)?$/.test(path))
      paths.push(join(folderOf(request.project.file), ".svelte-kit/types/$types"));
    return this.#firstOf(paths, request);
  }

  /** The first of these paths that is there, or else that is known to be untracked. */
  #firstOf(paths: string[], request: Request): Outcome {
    const found: Target[] = [];
    for (const path of paths) {
      const installed = /(?:^|\/)node_modules\/(?!\.)(?!.*\/node_modules\/)(.+)/s.exec(
        this.files.place(path).path,
      )?.[1];
      const redirected = { ...request, redirects: request.redirects + 1 };
      if (installed !== undefined && redirected.redirects > MAX_REDIRECTS) return nowhere("leads round in a circle");
      if (installed !== undefined) return this.#named(installed, redirected, false) ?? outside(installed);
      const targets = this.#lookup.find(path, request.project?.moduleSuffixes);
      found.push(...targets);
      if (settles(targets)) break;
    }
    if (found.length > 0) return { targets: found };
    const [untracked] = paths.flatMap((path) => this.#lookup.untracked(path));
    if (untracked) return { targets: [untracked] };
    const looped = paths.some((path) => this.files.place(path).looped);
    return nowhere(looped ? `passes more than the limit of ${MAX_LINK_HOPS} links` : "leads to no tracked file");
  }

  /** By `paths` or `baseUrl`. Nothing if neither claims the specifier. */
  #alias(specifier: string, request: Request): Outcome | undefined {
    const { paths, baseUrl, file = "" } = request.project ?? {};
    const match = paths && matchPattern(Object.keys(paths.table), specifier);
    if (paths && match) {
      const candidates = stringsOf(paths.table[match.key]).map((target) => {
        const written = target.replace("*", () => match.star);
        return configPath(written, baseUrl ?? paths.folder, folderOf(file));
      });
      const outcome = this.#firstOf(candidates, request);
      if (match.key !== "*" || outcome.targets.some((target) => target.kind !== "untracked")) return outcome;
    }
    if (baseUrl === undefined || specifier.startsWith("/")) return undefined;
    const targets = this.#lookup.find(join(baseUrl, specifier), request.project?.moduleSuffixes);
    return targets.length > 0 ? { targets } : undefined;
  }

  /** By a package's name or `imports`. Where an alias has claimed the name, only a package that is known counts. */
  #named(specifier: string, request: Request, claimed: boolean): Outcome | undefined {
    const manifests = this.#manifestsAbove(request.folder);
    const [own] = manifests;
    if (specifier.startsWith("#")) {
      const targets = own ? mappedTargets(own.json.imports, specifier, request.condition) : [];
      return own && targets.length > 0 ? this.#allOf(own.folder, targets, request) : undefined;
    }
    if (canonicalPackage(specifier) !== specifier) return outside(canonicalPackage(specifier));
    const wanted = splitPackage(specifier);
    if (!wanted || /[?!]/.test(specifier)) return undefined;
    const { name, subpath } = wanted;
    this.#lookup.stems.add(name);
    const declaring = manifests.find(({ json }) => dependencyOn(json, name) !== undefined);
    const range = (declaring && dependencyOn(declaring.json, name)) ?? "";
    const linked = /^(?:(?:file|link|portal):|workspace:(?=\.)|(?=\.\.?\/))(?!.*\.(?:tgz|tar|gz)$)(.*)/.exec(
      range,
    )?.[1];
    const renamed = /^workspace:(@?[^@]+)@/.exec(range)?.[1];
    const home =
      own?.json.name === name && (own.json.exports !== undefined || !declaring)
        ? own.folder
        : declaring && linked !== undefined
          ? join(declaring.folder, linked)
          : range.startsWith("npm:")
            ? undefined
            : this.workspaces.find(request.folder, renamed ?? name);
    if (home !== undefined) {
      const outcome = this.#inPackage(home, subpath, request);
      // Without `exports` a package cannot import itself: its name may as well be an installed package's.
      const namesake = home === own?.folder && own.json.exports === undefined && outcome.problem !== undefined;
      if (!namesake || this.workspaces.find(request.folder, name) !== undefined) return { ...outcome, workspace: name };
    }
    if (range.startsWith("workspace:")) return nowhere("names no package of the workspace");
    // `react/../stripe` is `stripe`.
    if (/\/\.\.(?:\/|$)/.test(subpath)) return nowhere("climbs out of its package");
    return claimed && !declaring ? undefined : outside(specifier);
  }

  #inPackage(folder: string, subpath: string, request: Request): Outcome {
    const home = this.files.place(folder).path;
    const manifest = this.files.json(child(home, "package.json")) ?? {};
    const exported = mappedTargets(manifest.exports, subpath, request.condition);
    const outcome =
      exported.length > 0
        ? this.#allOf(home, exported, request)
        : this.#firstOf([subpath === "." ? `${home}/` : join(home, subpath)], request);
    if (outcome.targets.some((target) => target.kind === "file" || target.kind === "package")) return outcome;
    // An entry that is bundled under another name still comes from the package's source.
    const source = outcome.targets[0]?.kind === "declaration" ? [] : this.#lookup.find(join(home, `src/${subpath}`));
    if (runs(source)) return { targets: source, guessed: true };
    const entries = subpath === "." ? ENTRY_FIELDS.flatMap((field) => stringsOf(manifest[field])) : [];
    const [built] = entries.flatMap((entry) => this.#lookup.untracked(join(home, entry)));
    return outcome.problem && built ? { targets: [built] } : outcome;
  }

  /** The targets of every condition. Output that no source was found for matters only if nothing else runs. */
  #allOf(home: string, written: string[], request: Request): Outcome {
    const redirected = { ...request, folder: home, redirects: request.redirects + 1 };
    this.#steps += written.length;
    if (this.#steps > MAX_STEPS) return nowhere("leads round in a circle");
    const outcomes = written.map((target) =>
      target.startsWith(".") ? this.#firstOf([join(home, target)], redirected) : this.#specifier(target, redirected),
    );
    const targets = outcomes.flatMap((outcome) => outcome.targets);
    const known = targets.filter((target) => target.kind !== "untracked");
    if (targets.length === 0) return nowhere(outcomes[0]?.problem ?? "leads to no tracked file");
    return { targets: runs(known) ? known : targets, guessed: outcomes.some((outcome) => outcome.guessed) };
  }

  /** The aliases that SvelteKit, Nuxt and Vite define in files which they generate, or in none. */
  #conventional(specifier: string, request: Request): Outcome {
    const home = this.#manifestsAbove(request.folder)[0]?.folder ?? "";
    const inFolders = (rest: string, folders: string[]): Outcome => {
      const paths = folders.map((folder) => join(home, `./${folder}/${rest}`));
      return { ...this.#firstOf(paths, request), guessed: true };
    };
    if (/^\$(?:app|env)\/|^\$service-worker$|^~icons\//.test(specifier)) return outside(specifier);
    if (/^\$lib(?:\/|$)/.test(specifier)) return inFolders(specifier.slice(4), ["src/lib"]);
    if (/^\/.*\.(?![cm]?[jt]sx?$)\w+$/.test(specifier)) return inFolders(specifier, ["public", "."]);
    if (request.project?.extendsGenerated) {
      const rest = /^(?:~~?|@@?)\/(.*)/.exec(specifier)?.[1];
      if (rest !== undefined) return inFolders(rest, ["app", "src", "."]);
      if (/^#(?:shared|server)\//.test(specifier)) return inFolders(specifier.slice(1), ["."]);
      if (/^#(?:app|imports|components|build|i18n|ui|internal)(?:\/|$)/.test(specifier)) return outside(specifier);
    }
    return nowhere("is neither a package's name nor an alias that a tsconfig or package.json defines");
  }
}

function nowhere(problem: string): Outcome {
  return { targets: [], problem };
}

function outside(name: string): Outcome {
  return { targets: [{ kind: "package", name }] };
}

function percentDecoded(specifier: string): string {
  try {
    return decodeURIComponent(specifier);
  } catch {
    return specifier;
  }
}
