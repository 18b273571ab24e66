// Resolves import specifiers inside a snapshot, as tsc would, and as Node and bundlers do where tsc only reads types.
//
// A relative specifier is a path. Any other is tried as an alias (of a tsconfig, a bundler or an import map), then as
// the name of a package, and last as a framework's convention. `lookup.ts` then finds the files that a path stands for.
//
// Each resolution also lists the stems that it looked for, such as `rows` for `./rows`. Adding `rows.tsx` later can
// change only the resolutions with that stem, so a change need not resolve the others again.
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { type Alias, Aliases, aliasesFor, type Line } from "./aliases.js";
import { type TemplateImport, type VariableReach, variableReach } from "./bundled.js";
import { conventionalTarget } from "./conventions.js";
import { Files, MAX_LINK_HOPS, remembered, stringsOf, UnreadableSettings } from "./files.js";
import { dependsOnAny, Installed } from "./installed.js";
import { endsSearch, hasRunnable, Lookup, type Target } from "./lookup.js";
import { canonicalPackage, dependencyOn, ENTRY_FIELDS, mappedTargets, matchPattern, splitPackage } from "./manifest.js";
import { packageHome } from "./package-home.js";
import { ancestors, below, child, folderOf, join, nameOf, rootedAt } from "./paths.js";
import { filesMatching } from "./patterns.js";
import { externalPackage, merged, type Outcome, type Request, unresolved } from "./request.js";
import {
  BARE_NAME,
  installedNameIn,
  ONLY_FOLDER,
  plainPathOf,
  QUERY_OR_LOADER,
  RELATIVE,
  SCHEME,
  UNFOLLOWABLE_URL,
  withoutVersion,
} from "./specifiers.js";
import { configPath, type Project, Projects } from "./tsconfig.js";
import { Workspaces } from "./workspaces.js";

export type { Target } from "./lookup.js";

const MAX_SPECIFIER_LENGTH = 2048;
const MAX_REDIRECTS = 8;
/** Names may lead to lists of names, so the work for one import is bounded as a whole. */
const MAX_STEPS = 1000;

/** `import` is a declaration, which becomes `require` in a file that is compiled to CommonJS; `dynamic` never does. */
export type ImportStyle = "import" | "require" | "dynamic";

/** The paths of its targets are relative to the project root. */
export interface Resolution extends Outcome {
  /** The stems of the files, and the names of the dependencies, that were looked for. */
  stems: ReadonlySet<string>;
}

interface Importer {
  folder: string;
  /** The nearest folder with one of `HOME_MARKS`. */
  home: string;
  project: Project | undefined;
  commonJs: boolean;
}

const HOME_MARKS = ["package.json", "deno.json", "deno.jsonc", "pnpm-workspace.yaml", "lerna.json"];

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
  readonly #aliases: Aliases;
  readonly #installed: Installed;

  #steps = 0;

  constructor(snapshot: Snapshot, cache?: Cache) {
    this.files = new Files(snapshot);
    this.workspaces = new Workspaces(this.files, cache);
    this.#projects = new Projects(this.files, this.workspaces);
    this.#lookup = new Lookup(this.files, this.#projects);
    this.#aliases = new Aliases(this.files);
    this.#installed = new Installed(this.files);
    this.#root = rootedAt(snapshot.prefix);
  }

  /** With a `glob`, the specifier's last segment is a placeholder, and the targets are the files of its folder that match. */
  resolve(importer: string, specifier: string, style: ImportStyle = "import", glob?: string): Resolution {
    try {
      const from = remembered(this.#importers, importer, () => this.#importer(importer));
      const { project } = from;
      // A name leads to the same place from everywhere in a package.
      const folder = BARE_NAME.test(specifier) ? from.home : from.folder;
      const aliases = RELATIVE.test(specifier) || specifier.startsWith("node:") ? [] : this.#aliases.of(from.folder);
      const condition = style === "require" || (style === "import" && from.commonJs) ? "require" : "import";
      const key = `${folder}\0${project?.file}\0${aliases[0]?.scope}\0${condition}\0${specifier}\0${glob}`;
      return remembered(this.#resolved, key, () => {
        const stems = new Set<string>();
        this.#lookup.stems = stems;
        const outcome = this.#attempt(specifier, { folder, project, aliases, condition, redirects: 0, glob });
        return { ...outcome, targets: this.#fromRoot(outcome.targets), stems };
      });
    } catch (error) {
      return { ...this.#unreadable(error), stems: new Set() };
    }
  }

  /** Why an `assumedPackage` may as well be an alias, as the end of a sentence. Returns nothing if it is known to be installed. */
  doubtAbout(importer: string, name: string, stems: Set<string>): string | undefined {
    const folder = folderOf(this.#root.toTop(importer));
    if (this.#installed.isDeclared(this.files.readableManifestsAbove(folder), name, stems)) return undefined;
    const unread = this.#aliases.of(folder).find((table) => table.unread)?.unread;
    if (unread) return `is declared by no package.json, and may be an alias that ${this.#unreadAt(unread)}`;
    if (this.#installed.isLocked(folder, name, stems)) return undefined;
    return "is neither a package that a package.json declares nor an alias that the gate can find";
  }

  variableReach(site: TemplateImport, stems: Set<string>): VariableReach | undefined {
    return variableReach(this.files, { ...site, importer: this.#root.toTop(site.importer) }, stems);
  }

  #unreadAt({ file, line }: Line): string {
    return `\`${this.#root.fromTop(file)}:${line}\` sets, which cannot be read without running it`;
  }

  #attempt(specifier: string, request: Request): Outcome {
    try {
      this.#steps = 0;
      const outcome = this.#specifier(specifier, request);
      return this.#steps > MAX_STEPS ? unresolved(`takes more than ${MAX_STEPS} steps to resolve`) : outcome;
    } catch (error) {
      return this.#unreadable(error);
    }
  }

  #unreadable(error: unknown): Outcome {
    if (!(error instanceof UnreadableSettings)) throw error;
    return unresolved(`depends on \`${this.#root.fromTop(error.file)}\`, which ${error.fault}`);
  }

  #importer(importer: string): Importer {
    const file = this.#root.toTop(importer);
    const folder = folderOf(file);
    const project = this.#projects.of(file);
    const isHome = (above: string): boolean => HOME_MARKS.some((name) => this.files.whole.entry(child(above, name)));
    const home = remembered(this.#homes, folder, () => ancestors(folder).find(isHome) ?? "");
    return { folder, home, project, commonJs: this.#isCommonJs(file, project) };
  }

  /** The one tracked file that runs for an import, never a `.d.ts`. Returns nothing if it is a package, or if builds differ. */
  fileThatRuns(importer: string, specifier: string, style: ImportStyle = "import"): string | undefined {
    return QUERY_OR_LOADER.test(specifier) ? undefined : trackedFileOf(this.resolve(importer, specifier, style));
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

  /** Whether a file is compiled with `experimentalDecorators`. */
  hasLegacyDecorators(file: string): boolean {
    try {
      return this.#projects.of(this.#root.toTop(file))?.experimentalDecorators ?? false;
    } catch (error) {
      if (!(error instanceof UnreadableSettings)) throw error;
      return true;
    }
  }

  #fromRoot(targets: Target[]): Target[] {
    const distinct = new Map<string, Target>();
    const tscFirst = targets.toSorted((a, b) => Number(a.beyondTsc ?? false) - Number(b.beyondTsc ?? false));
    for (const { kind, name } of tscFirst) {
      if (!distinct.has(name)) distinct.set(name, { kind, name: kind === "package" ? name : this.#root.fromTop(name) });
    }
    return [...distinct.values()];
  }

  #isCommonJs(file: string, project: Project | undefined): boolean {
    if (/\.[cm][jt]s$/.test(file)) return /\.c[jt]s$/.test(file);
    if (project?.module === "commonjs") return true;
    return /^node/.test(project?.module ?? "") && this.files.manifestsAbove(folderOf(file))[0]?.json.type !== "module";
  }

  #specifier(written: string, request: Request): Outcome {
    if (written.length > MAX_SPECIFIER_LENGTH) return unresolved(`is longer than ${MAX_SPECIFIER_LENGTH} characters`);
    if (request.redirects > MAX_REDIRECTS) return unresolved("leads round in a circle");
    if (UNFOLLOWABLE_URL.test(written)) return unresolved("is a URL whose imports cannot be followed");
    if (SCHEME.test(written) && !written.includes("!")) {
      const aliased = written.startsWith("node:") ? undefined : this.#aliased(written, request);
      return aliased?.targets.length ? aliased : externalPackage(withoutVersion(written));
    }
    const outcome = this.#resolvePlain(written, request);
    // Node runs such a file as JavaScript.
    const lacksExtension = outcome.targets.some(({ kind, name }) => kind === "file" && !nameOf(name).includes("."));
    if (lacksExtension && request.glob === undefined)
      return unresolved("leads to a file without an extension, whose imports are not read");
    if (outcome.problem === undefined) return outcome;
    const bare = plainPathOf(written);
    return bare === written ? outcome : this.#resolvePlain(bare, request);
  }

  #resolvePlain(specifier: string, request: Request): Outcome {
    if (RELATIVE.test(specifier)) return this.#resolveRelative(specifier, request);
    const aliased = this.#aliased(specifier, request);
    if (aliased && hasRunnable(aliased.targets)) return aliased;
    const unread = aliasesFor(request.aliases, specifier).find((alias) => alias.unread)?.unread;
    if (unread) return unresolved(`goes through an alias that ${this.#unreadAt(unread)}`);
    const named = this.#named(specifier, request, aliased !== undefined);
    if (!named) return aliased ?? this.#resolveByConvention(specifier, request);
    const aliasTargets = named.problem ? [] : (aliased?.targets ?? []);
    return { ...named, targets: [...aliasTargets, ...named.targets] };
  }

  #resolveRelative(specifier: string, request: Request): Outcome {
    const path = join(request.folder, specifier);
    // `rootDirs` merges folders, so the path below the innermost of them is tried in each.
    const roots = request.project?.rootDirs ?? [];
    const rest = roots.flatMap((root) => below(root, path) ?? []).sort((a, b) => a.length - b.length)[0];
    const elsewhere = rest === undefined ? [] : roots.map((root) => join(root, rest));
    const end = ONLY_FOLDER.test(specifier) ? "/" : "";
    const paths = [path, ...elsewhere].map((candidate) => candidate + end);
    // SvelteKit generates the types of each route, and merges them in through `rootDirs`.
    if (request.project?.extendsGenerated && /\/\$types(?:\.js)?$/.test(path))
      paths.push(join(folderOf(request.project.file), ".svelte-kit/types/$types"));
    return this.#firstOf(paths, request);
  }

  /** The first of these paths that is there, or else that is known to be untracked. */
  #firstOf(paths: string[], request: Request): Outcome {
    const found: Target[] = [];
    for (const path of paths) {
      const installed = installedNameIn(this.files.place(path).path);
      const redirected = { ...request, redirects: request.redirects + 1 };
      if (installed !== undefined && redirected.redirects > MAX_REDIRECTS) return unresolved("leads round in a circle");
      if (installed !== undefined) return this.#named(installed, redirected, false) ?? externalPackage(installed);
      const targets = this.#find(path, request);
      found.push(...targets);
      if (endsSearch(targets)) break;
    }
    const isFolderOfPattern = (path: string): boolean => this.files.place(folderOf(path)).kind === "directory";
    if (found.length > 0 || (request.glob !== undefined && paths.some(isFolderOfPattern))) return { targets: found };
    const [untracked] = paths.flatMap((path) => this.#lookup.untracked(path));
    if (untracked) return { targets: [untracked] };
    const looped = paths.some((path) => this.files.place(path).looped);
    return unresolved(looped ? `passes more than the limit of ${MAX_LINK_HOPS} links` : "leads to no tracked file");
  }

  #find(path: string, { glob, project }: Request): Target[] {
    if (glob === undefined) return this.#lookup.find(path, project?.moduleSuffixes);
    return filesMatching(this.files, folderOf(path), glob, this.#lookup.stems);
  }

  /** The compiler and the bundler may disagree, and then both count. Returns nothing if no alias claims the specifier. */
  #aliased(specifier: string, request: Request): Outcome | undefined {
    const byTsconfig = this.#byTsconfig(specifier, request);
    const byTools = aliasesFor(request.aliases, specifier).flatMap((alias) => this.#byAlias(specifier, alias, request));
    const inRoots = request.aliases
      .flatMap(({ roots }) => roots)
      .flatMap((root) => this.#find(join(root, specifier), request));
    return merged([
      ...(byTsconfig ? [byTsconfig] : []),
      ...byTools,
      ...(inRoots.length > 0 ? [{ targets: inRoots }] : []),
    ]);
  }

  #byAlias(specifier: string, { paths, names }: Alias, request: Request): Outcome[] {
    const redirected = (name: string): Outcome => {
      // A package at an address goes by the name that the import map gives it, which outlasts its versions.
      if (/^https?:/.test(name)) return externalPackage(specifier);
      this.#steps++;
      if (this.#steps > MAX_STEPS) return unresolved("leads round in a circle");
      // An alias is applied once, but its target may start with a framework's own `~/`.
      const aliases = /^[~@]+\//.test(name) ? request.aliases : [];
      return this.#specifier(name, { ...request, aliases, redirects: request.redirects + 1 });
    };
    return [...paths.map((path) => this.#firstOf([join("", path)], request)), ...names.map(redirected)];
  }

  /** By `paths` or `baseUrl`. */
  #byTsconfig(specifier: string, request: Request): Outcome | undefined {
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
    const targets = this.#find(join(baseUrl, specifier), request);
    return targets.length > 0 ? { targets } : undefined;
  }

  /** By a package's name or `imports`. Where an alias has claimed the name, only a package that is known counts. */
  #named(specifier: string, request: Request, claimed: boolean): Outcome | undefined {
    const manifests = this.files.manifestsAbove(request.folder);
    const [own] = manifests;
    if (specifier.startsWith("#")) {
      const targets = own ? mappedTargets(own.json.imports, specifier, request.condition) : [];
      return own && targets.length > 0 ? this.#allOf(own.folder, targets, request) : undefined;
    }
    if (canonicalPackage(specifier) !== specifier) return externalPackage(canonicalPackage(specifier));
    const wanted = splitPackage(specifier);
    if (!wanted || /[?!]/.test(specifier)) return undefined;
    const { name, subpath } = wanted;
    this.#lookup.stems.add(name);
    const declaring = manifests.find(({ json }) => dependencyOn(json, name) !== undefined);
    const range = (declaring && dependencyOn(declaring.json, name)) ?? "";
    const home = packageHome(name, manifests, (member) => this.workspaces.find(request.folder, member));
    if (home !== undefined) {
      const outcome = this.#inPackage(home, subpath, request);
      // Without `exports` a package cannot import itself: its name may as well be an installed package's.
      const namesake = home === own?.folder && own.json.exports === undefined && outcome.problem !== undefined;
      if (!namesake || this.workspaces.find(request.folder, name) !== undefined) return { ...outcome, workspace: name };
    }
    if (range.startsWith("workspace:")) return unresolved("names no package of the workspace");
    // `react/../stripe` is `stripe`.
    if (/\/\.\.(?:\/|$)/.test(subpath)) return unresolved("climbs out of its package");
    if (declaring) return externalPackage(specifier);
    return claimed ? undefined : { ...externalPackage(specifier), assumedPackage: name };
  }

  #inPackage(folder: string, subpath: string, request: Request): Outcome {
    const home = this.files.place(folder).path;
    const manifest = this.files.json(child(home, "package.json")) ?? {};
    const exported = mappedTargets(manifest.exports, subpath, request.condition);
    const outcome =
      exported.length > 0
        ? this.#allOf(home, exported, request)
        : this.#firstOf([subpath === "." ? `${home}/` : join(home, subpath)], request);
    if (request.glob !== undefined) return outcome;
    if (outcome.targets.some((target) => target.kind === "file" || target.kind === "package")) return outcome;
    // An entry that is bundled under another name still comes from the package's source.
    const source = outcome.targets[0]?.kind === "declaration" ? [] : this.#lookup.find(join(home, `src/${subpath}`));
    if (hasRunnable(source)) return { targets: source, guessed: true };
    const entries = subpath === "." ? ENTRY_FIELDS.flatMap((field) => stringsOf(manifest[field])) : [];
    const [built] = entries.flatMap((entry) => this.#lookup.untracked(join(home, entry)));
    return outcome.problem && built ? { targets: [built] } : outcome;
  }

  /** The targets of every condition. Output that no source was found for matters only if nothing else runs. */
  #allOf(home: string, written: string[], request: Request): Outcome {
    const redirected = { ...request, folder: home, redirects: request.redirects + 1 };
    this.#steps += written.length;
    if (this.#steps > MAX_STEPS) return unresolved("leads round in a circle");
    const outcomes = written.map((target) =>
      target.startsWith(".") ? this.#firstOf([join(home, target)], redirected) : this.#specifier(target, redirected),
    );
    const targets = outcomes.flatMap((outcome) => outcome.targets);
    const known = targets.filter((target) => target.kind !== "untracked");
    if (targets.length === 0) return unresolved(outcomes[0]?.problem ?? "leads to no tracked file");
    return { targets: hasRunnable(known) ? known : targets, guessed: outcomes.some((outcome) => outcome.guessed) };
  }

  #resolveByConvention(specifier: string, request: Request): Outcome {
    const manifests = this.files.manifestsAbove(request.folder);
    const contents = manifests.map(({ json }) => json);
    const isNuxt = dependsOnAny(contents, ["nuxt"], this.#lookup.stems);
    const target = conventionalTarget(specifier, isNuxt || request.project?.extendsGenerated === true);
    if (target === undefined) return unresolved("is neither a package's name nor an alias that the gate can find");
    if (target === "package") return externalPackage(specifier);
    const paths = target.map((path) => join(manifests[0]?.folder ?? "", path));
    return { ...this.#firstOf(paths, request), guessed: true };
  }
}

/** The one tracked file that a resolution leads to. A workspace package that is built runs what its source says. */
export function trackedFileOf({ targets, guessed, workspace }: Resolution): string | undefined {
  const [only, ...others] = targets.filter((target) => target.kind !== "declaration");
  if (only?.kind !== "file" || others.length > 0) return undefined;
  return guessed && !workspace ? undefined : only.name;
}
