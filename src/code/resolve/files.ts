// The resolver's view of the repository. It follows symbolic links, parses settings files, and remembers every answer.
import ignore, { type Ignore } from "ignore";
import { type ParseError, parse } from "jsonc-parser";
import { decodeText, FULL_OF_NULS, isFullOfNuls } from "../../base/text/decode.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { ancestors, below, child, folderOf, join, leavesRepository, nameOf } from "./paths.js";

export const MAX_LINK_HOPS = 40;
const MAX_SETTINGS_LENGTH: number = 4 * 2 ** 20;

export type Json = Record<string, unknown>;

/** Where a path really leads. `opaque` is in a submodule, and `outside` is beyond the repository or a loop of links. */
export interface RealPath {
  kind: "file" | "directory" | "absent" | "opaque" | "outside";
  path: string;
  /** It lies past the limit on links. */
  looped?: boolean;
}

/** A settings file that cannot be read, so that nothing which depends on it can be resolved. */
export class UnreadableSettings extends Error {
  constructor(
    readonly file: string,
    readonly fault: string = "is not valid JSON",
  ) {
    super(`\`${file}\` ${fault}`);
  }
}

export function isJson(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function stringsOf(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

/** An object in JSON with comments and trailing commas, or nothing if the text is no such thing. */
export function parseSettings(text: string): Json | undefined {
  if (text.length > MAX_SETTINGS_LENGTH) return undefined;
  const strict = (): unknown => JSON.parse(text);
  const lenient = (): unknown => {
    const errors: ParseError[] = [];
    const value: unknown = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    return errors.length > 0 ? undefined : (value ?? {});
  };
  for (const reader of [strict, lenient]) {
    try {
      const value = reader();
      return isJson(value) ? value : undefined;
    } catch {
      // The strict reader refuses comments, and either may run out of stack.
    }
  }
  return undefined;
}

export function remembered<K, V>(known: Map<K, V>, key: K, compute: () => V): V {
  const value = known.get(key);
  if (value !== undefined || known.has(key)) return value as V;
  const computed = compute();
  known.set(key, computed);
  return computed;
}

export class Files {
  readonly whole: Snapshot;
  readonly #texts = new Map<string, string | undefined>();
  readonly #folders = new Map<string, RealPath>([["", { kind: "directory", path: "" }]]);
  readonly #json = new Map<string, Json | undefined>();
  readonly #manifests = new Map<string, { folder: string; json: Json }[]>();
  readonly #ignores = new Map<string, Ignore | undefined>();

  constructor(snapshot: Snapshot) {
    this.whole = snapshot.at("");
  }

  place(file: string, hops = 0): RealPath {
    if (file === "") return { kind: "directory", path: "" };
    if (hops > MAX_LINK_HOPS || leavesRepository(file))
      return { kind: "outside", path: file, looped: hops > MAX_LINK_HOPS };
    const folder = folderOf(file);
    const parent = remembered(this.#folders, folder, () => this.place(folder, hops));
    const path = parent.path === folder ? file : child(parent.path, nameOf(file));
    if (parent.kind !== "directory") return { ...parent, kind: parent.kind === "file" ? "absent" : parent.kind, path };
    const kind = this.whole.entry(path)?.kind ?? "absent";
    if (kind !== "symlink") return { kind: kind === "submodule" ? "opaque" : kind, path };
    const target = this.whole.text(path) ?? "";
    return target.startsWith("/") ? { kind: "outside", path } : this.place(join(parent.path, target), hops + 1);
  }

  isFile(file: string): boolean {
    return this.place(file).kind === "file";
  }

  text(file: string): string | undefined {
    const { kind, path } = this.place(file);
    return remembered(this.#texts, path, () => (kind === "file" ? this.whole.text(path) : undefined));
  }

  /** Every file whose text was asked for, there or not, with links followed. */
  consulted(): string[] {
    return [...this.#texts.keys()];
  }

  /** Reads many settings files in one round trip. */
  preload(files: string[]): void {
    const paths = files.map((file) => this.place(file)).flatMap(({ kind, path }) => (kind === "file" ? path : []));
    const unread = paths.filter((path) => !this.#texts.has(path));
    for (const [index, bytes] of this.whole.readMany(unread).entries()) {
      this.#texts.set(unread[index] as string, bytes && decodeText(bytes));
    }
  }

  /** Returns nothing if the file is absent; throws if it is unreadable. */
  json(file: string): Json | undefined {
    return remembered(this.#json, file, () => {
      const text = this.text(file);
      const value = text === undefined ? undefined : parseSettings(text);
      if (text !== undefined && value === undefined) {
        if (isFullOfNuls(text)) throw new UnreadableSettings(file, FULL_OF_NULS);
        if (text.length <= MAX_SETTINGS_LENGTH) throw new UnreadableSettings(file);
        throw new UnreadableSettings(file, `is past the limit of ${MAX_SETTINGS_LENGTH / 2 ** 20} MiB`);
      }
      return value;
    });
  }

  /** The package.json files above a folder, nearest first. Throws if one is unreadable. */
  manifestsAbove(start: string): { folder: string; json: Json }[] {
    return remembered(this.#manifests, start, () => {
      const json = this.json(child(start, "package.json"));
      const above = start === "" ? [] : this.manifestsAbove(folderOf(start));
      return json ? [{ folder: start, json }, ...above] : above;
    });
  }

  /** Like `manifestsAbove`, but an unreadable manifest gives an empty list instead of an error. */
  readableManifestsAbove(folder: string): Json[] {
    try {
      return this.manifestsAbove(folder).map(({ json }) => json);
    } catch (error) {
      if (!(error instanceof UnreadableSettings)) throw error;
      return [];
    }
  }

  /** Whether a tracked `.gitignore` covers the path; the nearest one that mentions it decides. */
  isIgnored(file: string): boolean {
    for (const folder of ancestors(folderOf(file))) {
      const rules = remembered(this.#ignores, folder, () => {
        // Git does not follow a link of this name.
        const name = child(folder, ".gitignore");
        const text = this.whole.entry(name)?.kind === "file" ? this.whole.text(name) : undefined;
        return text === undefined ? undefined : ignore({ ignorecase: false, allowRelativePaths: true }).add(text);
      });
      const relative = below(folder, file);
      const verdict = relative && rules ? verdictOf(rules, relative, child(folder, ".gitignore")) : undefined;
      if (verdict?.ignored || verdict?.unignored) return verdict.ignored;
    }
    return false;
  }
}

/** The library compiles a pattern when it first tries it. */
function verdictOf(rules: Ignore, path: string, file: string): ReturnType<Ignore["test"]> {
  try {
    return rules.test(path);
  } catch {
    throw new UnreadableSettings(file, "has a pattern that cannot be read");
  }
}
