// Finds the tsconfig that compiles a file, and reads its settings for module resolution.
import { globMatcher } from "../../base/text/glob.js";
import { type Files, isJson, type Json, remembered, stringsOf, UnreadableSettings } from "./files.js";
import { mappedTargets, splitPackage } from "./manifest.js";
import { ancestors, below, child, folderOf, join } from "./paths.js";
import type { Workspaces } from "./workspaces.js";

const MAX_EXTENDS_DEPTH = 32;

/** A tsconfig with its `extends` applied. Paths are from the repository's top, except the targets of `paths`. */
export interface Project {
  file: string;
  baseUrl?: string;
  paths?: { table: Json; folder: string };
  rootDirs?: string[];
  rootDir?: string;
  outDir?: string;
  declarationDir?: string;
  moduleSuffixes?: string[];
  module?: string;
  verbatimModuleSyntax?: boolean;
  experimentalDecorators?: boolean;
  files?: string[];
  include?: string[];
  exclude?: string[];
  references: string[];
  /** It extends or refers to a file that a framework generates, whose aliases cannot be read. */
  extendsGenerated?: boolean;
}

/** All of `compilerOptions` that resolution reads. */
export const RESOLUTION_OPTIONS: readonly string[] = [
  "baseUrl",
  "paths",
  "rootDir",
  "rootDirs",
  "outDir",
  "declarationDir",
  "moduleSuffixes",
  "module",
  "verbatimModuleSyntax",
];

type Settings = Omit<Partial<Project>, "file" | "references">;

export class Projects {
  readonly #files: Files;
  readonly #workspaces: Workspaces;
  readonly #loaded = new Map<string, Project | undefined>();
  readonly #above = new Map<string, Project[]>();
  readonly #owners = new Map<string, Project | undefined>();

  constructor(files: Files, workspaces: Workspaces) {
    this.#files = files;
    this.#workspaces = workspaces;
  }

  /** As an editor chooses: the nearest project, or one that it references, that includes the file; else the nearest. */
  of(file: string): Project | undefined {
    return remembered(this.#owners, file, () => {
      const seen = new Set<Project>();
      const owner = (project: Project | undefined): Project | undefined => {
        if (!project || seen.has(project)) return undefined;
        seen.add(project);
        if (includes(project, file)) return project;
        for (const reference of project.references) {
          const found = owner(this.load(reference));
          if (found) return found;
        }
        return undefined;
      };
      let nearest: Project | undefined;
      for (const folder of ancestors(folderOf(file))) {
        for (const project of this.#standardIn(folder)) {
          const found = owner(project);
          if (found) return found;
          nearest ??= project;
        }
      }
      return nearest;
    });
  }

  /** Every project in a folder, `tsconfig.build.json` and the like too. */
  allIn(folder: string): Project[] {
    const names = this.#files.whole.children(folder, /^tsconfig.*\.json$/);
    return names.flatMap((name) => this.load(child(folder, name)) ?? []);
  }

  load(file: string): Project | undefined {
    return remembered(this.#loaded, file, () => {
      const json = this.#files.json(file);
      if (!json) return undefined;
      const references = (Array.isArray(json.references) ? json.references : [])
        .flatMap((reference) => (isJson(reference) ? stringsOf(reference.path) : []))
        .map((target) => join(folderOf(file), target.endsWith(".json") ? target : `${target}/tsconfig.json`));
      const extendsGenerated = references.some((reference) => /(?:^|\/)\.nuxt\//.test(reference));
      return { extendsGenerated, ...this.#settings(file, folderOf(file), new Map(), 0), file, references };
    });
  }

  #standardIn(folder: string): Project[] {
    return remembered(this.#above, folder, () =>
      ["tsconfig.json", "jsconfig.json"].flatMap((name) => this.load(child(folder, name)) ?? []),
    );
  }

  #settings(file: string, configDir: string, seen: Map<string, Settings>, depth: number): Settings {
    const known = seen.get(file);
    if (known || depth > MAX_EXTENDS_DEPTH) return known ?? {};
    // Changes to settings are noticed by file name, so settings under any other name could change unnoticed.
    if (!/\.jsonc?$/.test(this.#files.place(file).path)) throw new UnreadableSettings(file, "is not named `.json`");
    const settings: Settings = {};
    seen.set(file, settings);
    const json = this.#files.json(file) ?? {};
    for (const name of stringsOf(json.extends)) {
      const parent = this.#extended(folderOf(file), name);
      if (parent !== undefined) Object.assign(settings, this.#settings(parent, configDir, seen, depth + 1));
      else if (name.startsWith(".")) settings.extendsGenerated = true;
    }
    return Object.assign(settings, ownSettings(json, folderOf(file), configDir));
  }

  /** A base from a registry is not in the snapshot; such bases set no paths into the project. */
  #extended(folder: string, name: string): string | undefined {
    const existing = (file: string): string | undefined =>
      [file, `${file}.json`, child(file, "tsconfig.json")].find((path) => this.#files.text(path) !== undefined);
    const installed = /(?:^|\/)node_modules\/(.*)/.exec(name)?.[1];
    if (installed === undefined && name.startsWith(".")) return existing(join(folder, name));
    const wanted = splitPackage(installed ?? name);
    const home = wanted && this.#workspaces.find(folder, wanted.name);
    if (!wanted || home === undefined) return undefined;
    const manifest = this.#files.json(child(home, "package.json")) ?? {};
    const named = wanted.subpath === "." ? stringsOf(manifest.tsconfig) : [];
    return [...mappedTargets(manifest.exports, wanted.subpath, "require"), ...named, wanted.subpath]
      .map((target) => existing(join(home, target)))
      .find((file) => file?.endsWith(".json"));
  }
}

/** A path as a tsconfig writes it, where `${configDir}` is the folder of the tsconfig that extends all others. */
export function configPath(written: string, folder: string, configDir: string): string {
  return written.startsWith("${configDir}") ? join(configDir, `./${written.slice(12)}`) : join(folder, written);
}

function ownSettings(json: Json, folder: string, configDir: string): Settings {
  const options = isJson(json.compilerOptions) ? json.compilerOptions : {};
  const paths = (value: unknown): string[] => stringsOf(value).map((path) => configPath(path, folder, configDir));
  const own: Settings = {};
  for (const key of ["baseUrl", "rootDir", "outDir", "declarationDir"] as const) {
    if (key in options) own[key] = paths(options[key])[0];
  }
  for (const key of ["files", "include", "exclude"] as const) if (Array.isArray(json[key])) own[key] = paths(json[key]);
  if ("paths" in options) own.paths = isJson(options.paths) ? { table: options.paths, folder } : undefined;
  if ("rootDirs" in options) own.rootDirs = paths(options.rootDirs);
  if (Array.isArray(options.moduleSuffixes)) own.moduleSuffixes = stringsOf(options.moduleSuffixes);
  if (typeof options.module === "string") own.module = options.module.toLowerCase();
  if ("experimentalDecorators" in options) own.experimentalDecorators = options.experimentalDecorators === true;
  if ("verbatimModuleSyntax" in options) own.verbatimModuleSyntax = options.verbatimModuleSyntax === true;
  return own;
}

function includes(project: Project, file: string): boolean {
  if (project.files?.includes(file)) return true;
  const covers = (pattern: string): boolean => {
    const folder = pattern.replace(/(?:^|\/)\*\*(?:\/\*)?$/, "");
    return /[*?]/.test(folder) ? globMatcher([pattern, `${pattern}/**`])(file) : below(folder, file) !== undefined;
  };
  const included = project.include ?? (project.files ? [] : [folderOf(project.file)]);
  return included.some(covers) && !project.exclude?.some(covers);
}
