// Finds the packages of npm, yarn, pnpm and lerna workspaces by name.

import { splitLines } from "../../base/text/decode.js";
import { globMatcher } from "../../base/text/glob.js";
import type { Cache } from "../../repo/cache.js";
import { type Files, isJson, remembered, stringsOf, UnreadableSettings } from "./files.js";
import { ancestors, child, join } from "./paths.js";

/** A workspace's packages. `unreadable` is a member whose name could not be read, and so might be any. */
export interface Members {
  folders: Map<string, string>;
  unreadable?: string;
}

/** A member's name, or `""` if it has none, by the id of its folder. */
type Names = Record<string, string>;

const NO_MEMBERS: Members = { folders: new Map() };
/** The names are stored again once this many have had to be read. */
const MAX_UNSTORED_NAMES = 8;
const SPACE = "workspace";

export class Workspaces {
  readonly #cache: Cache | undefined;
  readonly #files: Files;
  readonly #members = new Map<string, Members>();

  /** With a cache, the ids of the members' folders are read rather than every package.json. */
  constructor(files: Files, cache?: Cache) {
    this.#cache = cache;
    this.#files = files;
  }

  /** The folder of the package of this name, in any workspace that holds the importer's folder. */
  find(from: string, name: string): string | undefined {
    for (const root of ancestors(from)) {
      const { folders, unreadable } = this.membersOf(root);
      if (folders.has(name)) return folders.get(name);
      if (unreadable !== undefined) throw new UnreadableSettings(unreadable);
    }
    return undefined;
  }

  membersOf(root: string): Members {
    return remembered(this.#members, root, () => {
      const globs = this.#globsOf(root);
      if (globs.length === 0) return NO_MEMBERS;
      const excluded = globMatcher(globs.flatMap((glob) => (glob.startsWith("!") && join(root, glob.slice(1))) || []));
      const folders = globs
        .filter((glob) => !glob.startsWith("!"))
        .flatMap((glob) => this.#expand(root, join("", glob).split("/")))
        .filter((folder) => !excluded(folder));
      return this.#named(root, [...new Set(folders)]);
    });
  }

  #named(root: string, folders: string[]): Members {
    const { whole } = this.#files;
    const stored = this.#cache?.get<Names>(SPACE, root) ?? {};
    const ids = folders.map((folder) => {
      const entry = this.#cache && whole.entry(folder);
      return entry?.kind === "directory" ? entry.id : "";
    });
    const unread = folders.filter((_, index) => stored[ids[index] as string] === undefined);
    this.#files.preload(unread.map((folder) => child(folder, "package.json")));
    const members: Members = { folders: new Map() };
    const names: Names = {};
    for (const [index, folder] of folders.entries()) {
      const id = ids[index] as string;
      const manifest = child(folder, "package.json");
      try {
        const name = stored[id] ?? stringsOf(this.#files.json(manifest)?.name)[0] ?? "";
        if (name !== "" && !members.folders.has(name)) members.folders.set(name, folder);
        // What a link leads to is not part of the folder's id.
        if (id !== "" && (id in stored || whole.entry(manifest)?.kind !== "symlink")) names[id] = name;
      } catch (error) {
        if (!(error instanceof UnreadableSettings)) throw error;
        members.unreadable ??= error.file;
      }
    }
    if (Object.keys(names).filter((id) => !(id in stored)).length >= MAX_UNSTORED_NAMES)
      this.#cache?.set(SPACE, root, names);
    return members;
  }

  #globsOf(root: string): string[] {
    const declared = this.#files.json(child(root, "package.json"))?.workspaces;
    return [
      ...stringsOf(isJson(declared) ? declared.packages : declared),
      ...pnpmPackages(this.#files.text(child(root, "pnpm-workspace.yaml")) ?? ""),
      ...stringsOf(this.#files.json(child(root, "lerna.json"))?.packages),
    ];
  }

  /** A segment at a time, so that `packages/*` lists one folder and walks no further. */
  #expand(folder: string, segments: string[]): string[] {
    const [segment, ...rest] = segments;
    if (segment === undefined) return [folder];
    if (!/[*?{]/.test(segment)) return this.#expand(join(folder, segment), rest);
    const { kind, path } = this.#files.place(folder);
    if (kind !== "directory") return [];
    if (segment === "**" || (segment.includes("{") && !segment.includes("}"))) {
      const manifests = this.#files.whole.match([child(path, `${segments.join("/")}/package.json`)]);
      return manifests.filter((file) => !file.includes("node_modules/")).map((file) => join(file, ".."));
    }
    const names = this.#files.whole.children(path).filter(globMatcher([segment]));
    return names.flatMap((name) => this.#expand(child(path, name), rest));
  }
}

/**
 * The `packages` list of pnpm-workspace.yaml, in block or flow style. Loading a YAML library would triple the time that
 * a small commit takes.
 */
export function pnpmPackages(text: string): string[] {
  const lines = splitLines(text).map((line) => line.replace(/(?:^|\s)#.*/, ""));
  const start = lines.findIndex((line) => /^["']?packages["']?\s*:/.test(line));
  if (start < 0) return [];
  const end = lines.findIndex((line, index) => index > start && /^[^\s\-\]]/.test(line));
  const list = lines.slice(start, end < 0 ? undefined : end).join("\n");
  const items = list.slice(list.indexOf(":") + 1).matchAll(/"([^"\n]*)"|'([^'\n]*)'|((?:\{[^{}\n]*\}|[^\s,[\]])+)/g);
  return [...items].map((item) => item[1] ?? item[2] ?? item[3] ?? "-").filter((item) => item !== "-");
}
