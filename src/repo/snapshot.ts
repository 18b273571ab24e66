export interface Entry {
  kind: "file" | "symlink" | "submodule" | "directory";
  /** The git object's id. */
  id: string;
  executable: boolean;
}

/**
 * One immutable state of a repository, read from git objects, as seen from a project root. Paths use `/` and are
 * relative to the root; `../` reaches the rest of the repository. Symbolic links are never followed: a link's content is its target.
 */
export interface Snapshot {
  /** The id of the repository's whole tree. A staged state has the id that its commit will have. */
  readonly id: string;
  /** The root's place in the repository: `""` or `"apps/web/"`. */
  readonly prefix: string;
  entry(path: string): Entry | undefined;
  /** The names in a folder (`""` is the root); none if it is no folder. With `like`, a result depends on no other name. */
  children(folder: string, like?: RegExp): string[];
  /** All but folders below a folder, by default the root. This walks the tree, so a small change should not need it. */
  paths(folder?: string): string[];
  /** The paths that match; only the globs' own folders are walked. */
  match(globs: readonly string[]): string[];
  bytes(path: string): Uint8Array | undefined;
  /** Decoded, whatever it was saved as. */
  text(path: string): string | undefined;
  /** The size in bytes, without reading the content. */
  size(path: string): number | undefined;
  /** Reads many files in one round trip, in order. Git unpacks the `next` ones while the caller works on these. */
  readMany(paths: readonly string[], next?: readonly string[]): (Uint8Array | undefined)[];
  /** The same state seen from another root; `at("")` is the whole repository. */
  at(prefix: string): Snapshot;
  /** The state with another `id`, from the same root. Reading it throws `missing-object` if the repository lacks it. */
  ofTree(id: string): Snapshot;
  /** A state in memory with these files written, or deleted for `null`. It copies nothing else. */
  with(
    edits: ReadonlyMap<string, Uint8Array | string | { id: string; kind: Entry["kind"]; executable: boolean } | null>,
  ): Snapshot;
  /** The paths, anywhere in the repository, at which another state differs. Equal folders cost nothing. */
  differences(other: Snapshot): string[];
}
