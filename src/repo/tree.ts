import path from "node:path";
import { decodeText } from "../base/text/decode.js";
import { globFolder, globMatcher } from "../base/text/glob.js";
import { ObjectStore } from "./objects.js";
import type { Entry, Snapshot } from "./snapshot.js";
import { entryOf, type Folder, Trees } from "./trees.js";

/** A snapshot of one git tree, read only as far as it is asked about. */
export class TreeSnapshot implements Snapshot {
  readonly id: string;
  readonly prefix: string;
  readonly #trees: Trees;
  readonly #folders = new Map<string, Folder>();
  readonly #listings = new Map<string, string[]>();
  readonly #views: Map<string, TreeSnapshot>;

  constructor(trees: Trees, id: string, prefix = "", views: Map<string, TreeSnapshot> = new Map()) {
    this.#trees = trees;
    this.id = id;
    this.prefix = prefix;
    this.#views = views.set(prefix, this);
  }

  entry(file: string): Entry | undefined {
    return this.#entryAt(this.#fromTop(file));
  }

  #entryAt(file: string): Entry | undefined {
    let end = file.length;
    while (file[end - 1] === "/") end--;
    if (end === 0) return entryOf("40000", this.id);
    const slash = file.lastIndexOf("/", end - 1);
    const above = file.slice(0, Math.max(0, slash));
    return (this.#folders.get(above) ?? this.#folderAt(above))?.get(file.slice(slash + 1, end));
  }

  /** From the top down, since a path that some file merely names may be of any depth. */
  #folderAt(place: string): Folder | undefined {
    let folder = this.#trees.folder(this.id);
    for (const name of place.split("/")) {
      if (name === "") continue;
      const entry = folder.get(name);
      if (entry?.kind !== "directory") return undefined;
      folder = this.#trees.folder(entry.id);
    }
    this.#folders.set(place, folder);
    return folder;
  }

  children(folder: string, like?: RegExp): string[] {
    const entry = this.entry(folder);
    const names = entry?.kind === "directory" ? [...this.#trees.folder(entry.id).keys()] : [];
    return like ? names.filter((name) => like.test(name)) : names;
  }

  paths(folder = ""): string[] {
    const known = this.#listings.get(folder);
    if (known) return known;
    const found: string[] = [];
    const walk = (id: string, prefix: string): void => {
      for (const [name, entry] of this.#trees.folder(id)) {
        if (entry.kind === "directory") walk(entry.id, `${prefix}${name}/`);
        else found.push(prefix + name);
      }
    };
    const top = this.entry(folder);
    if (top?.kind === "directory") {
      this.#trees.load(top.id);
      walk(top.id, folder === "" ? "" : `${folder}/`);
    }
    this.#listings.set(folder, found);
    return found;
  }

  match(globs: readonly string[]): string[] {
    const candidates = globs
      .filter((glob) => !glob.startsWith("!"))
      .flatMap((glob) => {
        if (/[*?{\\]/.test(glob)) return this.paths(globFolder(glob));
        return (this.entry(glob)?.kind ?? "directory") === "directory" ? [] : [glob];
      });
    return [...new Set(candidates)].filter(globMatcher(globs));
  }

  bytes(file: string): Uint8Array | undefined {
    return this.readMany([file])[0];
  }

  text(file: string): string | undefined {
    const bytes = this.bytes(file);
    return bytes && decodeText(bytes);
  }

  size(file: string): number | undefined {
    const id = this.#blobId(file);
    return id === undefined ? undefined : this.#trees.store.size(id);
  }

  readMany(files: readonly string[], next: readonly string[] = []): (Uint8Array | undefined)[] {
    const ids = files.map((file) => this.#blobId(file));
    const nextIds = next.flatMap((file) => this.#blobId(file) ?? []);
    const blobs = this.#trees.store.readMany(
      ids.filter((id) => id !== undefined),
      nextIds,
    );
    let taken = 0;
    return ids.map((id) => (id === undefined ? undefined : blobs[taken++]));
  }

  at(prefix: string): Snapshot {
    return this.#views.get(prefix) ?? new TreeSnapshot(this.#trees, this.id, prefix, this.#views);
  }

  ofTree(id: string): Snapshot {
    return id === this.id ? this : new TreeSnapshot(this.#trees, id, this.prefix);
  }

  with(edits: Parameters<Snapshot["with"]>[0]): Snapshot {
    const entries = new Map<string, Entry | null>();
    for (const [file, content] of edits) {
      if (typeof content === "string" || content instanceof Uint8Array) {
        const id = this.#trees.store.add("blob", Buffer.from(content));
        entries.set(this.#fromTop(file), { kind: "file", id, executable: this.entry(file)?.executable ?? false });
      } else entries.set(this.#fromTop(file), content);
    }
    return entries.size === 0 ? this : new TreeSnapshot(this.#trees, this.#trees.edit(this.id, entries), this.prefix);
  }

  differences(other: Snapshot): string[] {
    const found = this.#trees.differences(this.id, other.id).sort();
    return this.prefix === "" ? found : found.map((file) => path.posix.relative(`/${this.prefix}`, `/${file}`));
  }

  #fromTop(file: string): string {
    if (!/(^|\/)\.\.?(\/|$)/.test(file)) return this.prefix + file;
    const joined = path.posix.join(this.prefix, file);
    return joined === "." || joined === "./" ? "" : joined;
  }

  #blobId(file: string): string | undefined {
    const entry = this.entry(file);
    return entry?.kind === "file" || entry?.kind === "symlink" ? entry.id : undefined;
  }
}

/** An empty state that belongs to no repository; fill it with `with`. */
export function memorySnapshot(): Snapshot {
  const trees = new Trees(new ObjectStore({ read: () => [], size: () => undefined }, "sha1"));
  return new TreeSnapshot(trees, trees.empty);
}
