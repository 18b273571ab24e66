// Finds the files that a path in an import stands for. It tries extensions, folder indexes, and the sources of build
// output.
import { type Files, remembered, stringsOf } from "./files.js";
import { dependsOnAny } from "./installed.js";
import { ENTRY_FIELDS } from "./manifest.js";
import { sourcesOf } from "./outputs.js";
import { child, folderOf, isDeclarationFile, isSourceFile, join, nameOf, stemOf } from "./paths.js";
import type { Projects } from "./tsconfig.js";

/** What an import leads to. An `untracked` path is ignored by git or lies in a submodule, so it cannot be read. */
export interface Target {
  kind: "file" | "declaration" | "untracked" | "package";
  /** A path, or for a package the whole specifier: `react-dom/client`, `node:fs/promises`. */
  name: string;
  /** Node or a bundler takes this file, while tsc looks on for another. */
  beyondTsc?: true;
}

const SCRIPTS = [".ts", ".tsx", ".d.ts", ".js", ".jsx"];
/** The order in which tsc tries them. */
const SUBSTITUTES: Record<string, string[]> = {
  ".js": SCRIPTS,
  ".jsx": [".tsx", ".ts", ".d.ts", ".jsx", ".js"],
  ".mjs": [".mts", ".d.mts", ".mjs"],
  ".cjs": [".cts", ".d.cts", ".cjs"],
};
/** What Node, bundlers and React Native add where tsc finds nothing. */
const LAST_RESORTS = [".mts", ".mjs", ".cts", ".cjs", ".json", ".vue", ".svelte", ".node"];
/** React Native takes `a.ios.js` for `./a` on that platform, even if there is an `a.js`. */
const NATIVE_PLATFORMS = [".native", ".ios", ".android"];
const PLATFORMS = [...NATIVE_PLATFORMS, ".web", ".windows", ".macos", ".visionos"];
const endingsOf = (platform: string): string[] => [".ts", ".tsx", ".js", ".jsx"].map((end) => platform + end);
const NATIVE_ENDINGS = NATIVE_PLATFORMS.flatMap(endingsOf);
const PLATFORM_ENDINGS = PLATFORMS.flatMap(endingsOf);
/** React Native takes `logo@2x.png` for `./logo.png` on a screen of that density. */
const DENSITIES = ["", "@0.75x", "@1x", "@1.5x", "@2x", "@3x", "@4x"];
const IMAGE = /\.(?:png|jpe?g|gif|webp|bmp|svg|tiff?|heic|avif)$/i;
const MAX_ENTRY_DEPTH = 4;

/** Whether some target has code that runs, rather than only types. */
export function hasRunnable(targets: readonly Target[]): boolean {
  return targets.some((target) => target.kind !== "declaration");
}

/** Whether every tool would end its search with these. */
export function endsSearch(targets: readonly Target[]): boolean {
  return targets.some((target) => target.kind !== "declaration" && !target.beyondTsc);
}

export class Lookup {
  /** The stems of all that was looked for since the caller last replaced this set. */
  stems: Set<string> = new Set();
  readonly #files: Files;
  readonly #projects: Projects;
  readonly #known = new Map<string, { targets: Target[]; stems: Set<string> }>();

  constructor(files: Files, projects: Projects) {
    this.#files = files;
    this.#projects = projects;
  }

  /** The tracked files for a path, or for the source that it is built from. A final `/` asks for a folder. */
  find(path: string, suffixes: string[] = [""]): Target[] {
    const outer = this.stems;
    const { targets, stems } = remembered(this.#known, `${path}\0${suffixes}`, () => {
      this.stems = new Set();
      try {
        return { targets: this.#find(path, suffixes, 0), stems: this.stems };
      } finally {
        for (const stem of this.stems) outer.add(stem);
        this.stems = outer;
      }
    });
    for (const stem of stems) outer.add(stem);
    return targets;
  }

  /** The path itself, if git is told not to track it or it lies in a submodule. */
  untracked(written: string): Target[] {
    const { kind, path } = this.#files.place(written.replace(/\/$/, ""));
    if (kind === "outside" || path === "") return [];
    if (kind === "opaque") return [{ kind: "untracked", name: path }];
    this.stems.add(".gitignore");
    const names = [...this.#spellings(path, [""]), `${path}.json`, child(path, "index.ts"), child(path, "index.js")];
    const name = (isSourceFile(path) ? [path, ...names] : [...names, path]).find((name) => this.#files.isIgnored(name));
    return name === undefined ? [] : [{ kind: "untracked", name: this.#files.isIgnored(path) ? path : name }];
  }

  #find(path: string, suffixes: string[], depth: number): Target[] {
    const found = this.#module(path, suffixes, depth);
    if (hasRunnable(found)) return found;
    const real = this.#files.place(path.replace(/\/$/, ""));
    if (real.kind === "outside" || real.kind === "opaque" || real.kind === "file") return found;
    for (const source of sourcesOf(real.path, this.#files, this.#projects)) {
      const built = this.#module(source, suffixes, MAX_ENTRY_DEPTH);
      if (hasRunnable(built) || (built.length > 0 && found.length === 0)) return [...found, ...built];
    }
    return found;
  }

  #module(written: string, suffixes: string[], depth: number): Target[] {
    const path = written.replace(/\/$/, "");
    const found = path === written && path !== "" ? this.#file(path, suffixes) : [];
    if (endsSearch(found)) return found;
    const folder = this.#files.place(path);
    this.stems.add(stemOf(child(folder.path, "index")));
    if (folder.kind !== "directory") return found;
    const manifest = depth < MAX_ENTRY_DEPTH ? this.#files.json(child(folder.path, "package.json")) : undefined;
    for (const entry of ENTRY_FIELDS.flatMap((field) => stringsOf(manifest?.[field])[0] ?? [])) {
      found.push(...this.#find(join(folder.path, entry), suffixes, depth + 1));
    }
    return endsSearch(found) ? found : [...found, ...this.#file(child(folder.path, "index"), suffixes)];
  }

  #file(path: string, suffixes: string[]): Target[] {
    this.stems.add(stemOf(this.#files.place(path).path)).add(stemOf(path));
    const exact = /\.[cm]?jsx?$/.test(path) ? [] : this.#existing([path]);
    // An asset or a TypeScript file, named in full. Without an extension, tsc prefers a script of that name.
    if (exact.length > 0 && /\.[^./]+$/.test(path)) return exact;
    const spellings = this.#spellings(path, suffixes);
    // A suffix such as `_web` makes another stem.
    if (suffixes.some(Boolean)) for (const spelling of spellings) this.stems.add(stemOf(spelling));
    const found = this.#existing(spellings);
    const others =
      hasRunnable(found) || exact.length > 0 ? exact : this.#existing(LAST_RESORTS.map((end) => path + end));
    const variants = IMAGE.test(path) ? this.#imageVariants(path) : this.#platformVariants(path, [...found, ...others]);
    return [...found, ...[...others, ...variants].map((target): Target => ({ ...target, beyondTsc: true }))];
  }

  #platformVariants(path: string, plain: Target[]): Target[] {
    if (/\.[cm]?jsx?$/.test(path)) return [];
    // The folder is placed once, and each name costs one look-up, since this is asked for nearly every import.
    const base = child(this.#files.place(folderOf(path)).path, nameOf(path));
    const variants = (endings: string[]): Target[] =>
      this.#existing(endings.filter((end) => this.#files.whole.entry(base + end)).map((end) => path + end));
    // Elsewhere `a.web.ts` beside `a.ts` is simply another module.
    const isForReactNative =
      !hasRunnable(plain) || this.#isReactNative(folderOf(path)) || variants(NATIVE_ENDINGS).length > 0;
    return isForReactNative ? variants(PLATFORM_ENDINGS) : [];
  }

  #isReactNative(folder: string): boolean {
    return dependsOnAny(this.#files.readableManifestsAbove(folder), ["react-native", "expo"], this.stems);
  }

  #imageVariants(path: string): Target[] {
    const dot = path.lastIndexOf(".");
    const marks = DENSITIES.flatMap((density) => ["", ...PLATFORMS].map((platform) => density + platform));
    const names = marks.filter(Boolean).map((mark) => path.slice(0, dot) + mark + path.slice(dot));
    for (const name of names) this.stems.add(stemOf(name));
    return this.#existing(names);
  }

  #spellings(path: string, suffixes: string[]): string[] {
    const written = /\.[cm]?jsx?$/.exec(path)?.[0] ?? "";
    const stem = path.slice(0, path.length - written.length);
    return (SUBSTITUTES[written] ?? SCRIPTS).flatMap((end) => suffixes.map((suffix) => stem + suffix + end));
  }

  #existing(paths: string[]): Target[] {
    const found: Target[] = [];
    for (const written of paths) {
      const { kind, path } = this.#files.place(written);
      // A link may lead to a file of another name, whether or not that file is there yet.
      if (path !== written) this.stems.add(stemOf(path));
      if (kind === "file") found.push({ kind: isDeclarationFile(path) ? "declaration" : "file", name: path });
    }
    return found;
  }
}
