// Git's tree objects: read once by id, so that the states of a range share all that they have in common.
import type { ObjectStore } from "./objects.js";
import type { Entry } from "./snapshot.js";

export type Folder = ReadonlyMap<string, Entry>;

const KINDS: Record<string, Entry["kind"]> = {
  "40000": "directory",
  "040000": "directory",
  "120000": "symlink",
  "160000": "submodule",
};

export function entryOf(mode: string, id: string): Entry {
  return { kind: KINDS[mode] ?? "file", id, executable: mode === "100755" };
}

export function modeOf({ kind, executable }: Entry): string {
  if (kind === "file") return executable ? "100755" : "100644";
  if (kind === "directory") return "40000";
  return kind === "symlink" ? "120000" : "160000";
}

export class Trees {
  readonly store: ObjectStore;
  readonly empty: string;
  readonly #folders = new Map<string, Folder>();

  constructor(store: ObjectStore) {
    this.store = store;
    this.empty = store.add("tree", Buffer.alloc(0));
  }

  folder(id: string): Folder {
    return this.#folders.get(id) ?? this.#parse(id, this.store.read(id));
  }

  /** Reads every folder below one, a level in each round trip. */
  load(id: string): void {
    for (let level = [id]; level.length > 0; ) {
      const unread = [...new Set(level)].filter((folder) => !this.#folders.has(folder));
      for (const [index, content] of this.store.readMany(unread).entries())
        this.#parse(unread[index] as string, content);
      const below: string[] = [];
      for (const folder of level) {
        for (const entry of this.folder(folder).values()) if (entry.kind === "directory") below.push(entry.id);
      }
      level = below;
    }
  }

  /** The id of the tree with these paths set or deleted, exactly as git would compute it. */
  edit(id: string, edits: ReadonlyMap<string, Entry | null>): string {
    const folder = new Map(this.folder(id));
    const nested = new Map<string, Map<string, Entry | null>>();
    for (const [path, entry] of edits) {
      const slash = path.indexOf("/");
      if (slash >= 0) {
        const name = path.slice(0, slash);
        nested.set(name, (nested.get(name) ?? new Map()).set(path.slice(slash + 1), entry));
      } else if (entry) folder.set(path, entry);
      else if (folder.get(path)?.kind !== "directory") folder.delete(path);
    }
    for (const [name, below] of nested) {
      const old = folder.get(name);
      const edited = this.edit(old?.kind === "directory" ? old.id : this.empty, below);
      if (edited !== this.empty) folder.set(name, entryOf("40000", edited));
      else if (old?.kind === "directory") folder.delete(name);
    }
    return this.#write(folder);
  }

  /** The paths of all but folders that differ between two trees. */
  differences(before: string, after: string, prefix = "", found: string[] = []): string[] {
    if (before === after) return found;
    const old = this.folder(before);
    const now = this.folder(after);
    const treeOf = (entry?: Entry): string => (entry?.kind === "directory" ? entry.id : this.empty);
    const leafOf = (entry?: Entry): string => (entry && entry.kind !== "directory" ? modeOf(entry) + entry.id : "");
    for (const name of new Set([...old.keys(), ...now.keys()])) {
      const a = old.get(name);
      const b = now.get(name);
      if (a?.id === b?.id && a?.kind === b?.kind && a?.executable === b?.executable) continue;
      if (leafOf(a) !== leafOf(b)) found.push(prefix + name);
      this.differences(treeOf(a), treeOf(b), `${prefix}${name}/`, found);
    }
    return found;
  }

  #parse(id: string, content: Buffer): Folder {
    const idBytes = this.store.algorithm === "sha1" ? 20 : 32;
    const folder = new Map<string, Entry>();
    for (let at = 0; at < content.length; ) {
      const space = content.indexOf(32, at);
      const end = content.indexOf(0, space);
      const entry = entryOf(content.toString("latin1", at, space), content.toString("hex", end + 1, end + 1 + idBytes));
      // Names that are not UTF-8 can decode alike, and one must not hide another.
      let name = content.toString("utf8", space + 1, end);
      while (folder.has(name)) name = `\ufffd${name}`;
      folder.set(name, entry);
      at = end + 1 + idBytes;
    }
    this.#folders.set(id, folder);
    return folder;
  }

  #write(folder: Folder): string {
    const rows = [...folder].map(([name, entry]) => ({
      name,
      entry,
      order: Buffer.from(entry.kind === "directory" ? `${name}/` : name),
    }));
    rows.sort((a, b) => Buffer.compare(a.order, b.order));
    const parts = rows.flatMap(({ name, entry }) => [
      Buffer.from(`${modeOf(entry)} ${name}\0`),
      Buffer.from(entry.id, "hex"),
    ]);
    const id = this.store.add("tree", Buffer.concat(parts));
    this.#folders.set(id, new Map(rows.map(({ name, entry }) => [name, entry])));
    return id;
  }
}
