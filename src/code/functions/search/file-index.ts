// Scans the text of every source file in a repository, and caches what it finds by git tree id.
//
// An unchanged folder keeps its id, so the next scan reads only the folders that have changed.

import { decodeText } from "../../../base/text/decode.js";
import { hashOf } from "../../../base/text/hash.js";
import type { Cache } from "../../../repo/cache.js";
import type { Snapshot } from "../../../repo/snapshot.js";
import { remembered } from "../../resolve/files.js";
import { isDeclarationFile, isSourceFile } from "../../resolve/paths.js";

type IndexedFile<T> = [name: string, blob: string, fact?: T];

interface Folder<T> {
  /** The indexed files directly in it. */
  files: IndexedFile<T>[];
  folders: [name: string, id: string][];
}

/** By a folder's tree id. */
type Index<T> = Record<string, Folder<T>>;

interface Stored<T> {
  index: Index<T>;
  /** The ids of the whole trees that it covers, the latest first. */
  trees: string[];
}

/** A check looks at a base and a head, and the next check at that head and a new one. */
const TREES_KEPT = 3;
const FILES_READ_AT_ONCE = 512;

const indexed = new WeakMap<Snapshot, Map<string, Map<string, unknown>>>();

/**
 * What `scan` finds in each source file and Prisma schema, by path from the repository's top. `key` names the scan. The
 * snapshot must not be one that records its reads, since this reads every file.
 */
export function indexFiles<T>(
  snapshot: Snapshot,
  cache: Cache,
  key: string,
  scan: (text: string, name: string) => T | undefined,
): ReadonlyMap<string, T> {
  const known = indexed.get(snapshot) ?? new Map();
  indexed.set(snapshot, known);
  return remembered(known, key, () => {
    const whole = snapshot.at("");
    const stored = cache.get<Stored<T>>("file-index", hashOf(key)) ?? { index: {}, trees: [] };
    let { index } = stored;
    if (!index[whole.id]) {
      const trees = [whole.id, ...stored.trees].slice(0, TREES_KEPT);
      index = prunedTo(trees, withNewFolders(index, whole, scan));
      cache.set("file-index", hashOf(key), { index, trees });
    }
    return new Map(factsBelow(index, whole.id, ""));
  });
}

function withNewFolders<T>(
  known: Index<T>,
  whole: Snapshot,
  scan: (text: string, name: string) => T | undefined,
): Index<T> {
  const index = { ...known };
  const byBlob = new Map<string, IndexedFile<T>>();
  for (const { files } of Object.values(known)) for (const file of files) byBlob.set(file[1], file);
  const unread: { path: string; file: IndexedFile<T> }[] = [];
  const fileAt = (path: string, name: string, blob: string): IndexedFile<T> => {
    const earlier = byBlob.get(blob);
    if (earlier?.[0] === name) return earlier;
    const file: IndexedFile<T> = [name, blob];
    unread.push({ path, file });
    return file;
  };
  const list = (prefix: string, id: string): void => {
    if (index[id]) return;
    const folder: Folder<T> = { files: [], folders: [] };
    index[id] = folder;
    for (const name of whole.children(prefix.slice(0, -1))) {
      const path = prefix + name;
      const entry = name === "node_modules" ? undefined : whole.entry(path);
      if (entry?.kind === "file" && isIndexed(name)) folder.files.push(fileAt(path, name, entry.id));
      if (entry?.kind !== "directory") continue;
      folder.folders.push([name, entry.id]);
      list(`${path}/`, entry.id);
    }
  };
  list("", whole.id);
  for (let start = 0; start < unread.length; start += FILES_READ_AT_ONCE) {
    const batch = unread.slice(start, start + FILES_READ_AT_ONCE);
    const contents = whole.readMany(batch.map(({ path }) => path));
    for (const [position, { file }] of batch.entries()) {
      const [name] = file;
      const fact = scan(codeIn(decodeText(contents[position] ?? new Uint8Array()), name), name);
      if (fact !== undefined) file[2] = fact;
    }
  }
  return index;
}

/** Removes the code examples from an MDX page, since they never run. */
function codeIn(text: string, name: string): string {
  return name.endsWith(".mdx") ? text.replace(/^[ \t]*(`{3,}|~{3,})[\s\S]*?^[ \t]*\1|`[^`\n]*`/gm, "") : text;
}

function isIndexed(name: string): boolean {
  return (isSourceFile(name) && !isDeclarationFile(name)) || name.endsWith(".prisma");
}

/** The index without the folders that none of these trees holds. */
function prunedTo<T>(trees: string[], index: Index<T>): Index<T> {
  const kept: Index<T> = {};
  const ids = new Set(trees);
  for (const id of ids) {
    const folder = index[id] as Folder<T>;
    kept[id] = folder;
    for (const [, inner] of folder.folders) ids.add(inner);
  }
  return kept;
}

function factsBelow<T>(index: Index<T>, id: string, prefix: string, found: [string, T][] = []): [string, T][] {
  const { files, folders } = index[id] as Folder<T>;
  for (const [name, , fact] of files) if (fact !== undefined) found.push([prefix + name, fact]);
  for (const [name, inner] of folders) factsBelow(index, inner, `${prefix}${name}/`, found);
  return found;
}
