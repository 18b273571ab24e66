import type { Change, ChangedFile, Commit, LineChanges } from "./change.js";
import { compareLines, contentOf } from "./lines.js";
import { findRenames } from "./renames.js";
import type { Snapshot } from "./snapshot.js";

/** A larger file has no lines, like a binary one. */
const MAX_TEXT_BYTES = 64 << 20;

export interface Authorship {
  commits?: Commit[];
  /** The environment bears an agent's mark. */
  byAgent?: boolean;
  /** Paths that are no part of the change. */
  ignores?: (path: string) => boolean;
}

/** The change between two states of one root. Nothing is compared until it is asked for. */
export function changeBetween(
  base: Snapshot,
  head: Snapshot,
  { commits, byAgent = false, ignores }: Authorship = {},
): Change {
  let touched: Set<string> | undefined;
  let files: ChangedFile[] | undefined;
  const lines = new Map<string, LineChanges>();
  const read = (snapshot: Snapshot, file: string): ReturnType<typeof contentOf> => {
    const entry = snapshot.entry(file);
    if (entry?.kind === "submodule") return { lines: [`Subproject commit ${entry.id}`], isGarbled: false };
    return contentOf(file, (snapshot.size(file) ?? 0) > MAX_TEXT_BYTES ? undefined : snapshot.bytes(file));
  };
  const compare = ({ oldPath, path }: ChangedFile): LineChanges => {
    const { lines: after, isGarbled } = read(head, path);
    const changes = compareLines(read(base, oldPath).lines, after);
    return isGarbled ? { ...changes, isGarbled } : changes;
  };
  return {
    commits,
    byAgent: byAgent || (commits?.some((commit) => commit.byAgent) ?? false),
    get touched() {
      touched ??= new Set(base.differences(head).filter((file) => !ignores?.(file)));
      return touched;
    },
    get files() {
      files ??= classify(
        base,
        head,
        [...this.touched].filter((file) => !file.startsWith("../")),
      );
      return files;
    },
    lines(file) {
      const changes = lines.get(file.path) ?? compare(file);
      lines.set(file.path, changes);
      return changes;
    },
  };
}

function classify(base: Snapshot, head: Snapshot, paths: string[]): ChangedFile[] {
  const lacks = (snapshot: Snapshot, file: string): boolean =>
    (snapshot.entry(file)?.kind ?? "directory") === "directory";
  const renames = findRenames(
    base,
    head,
    paths.filter((file) => lacks(head, file)),
    paths.filter((file) => lacks(base, file)),
  );
  const moved = new Set(renames.values());
  return paths
    .filter((path) => !moved.has(path))
    .map((path) => {
      const oldPath = renames.get(path);
      if (oldPath !== undefined) return { path, oldPath, status: "renamed" };
      if (lacks(head, path)) return { path, oldPath: path, status: "deleted" };
      return { path, oldPath: path, status: lacks(base, path) ? "added" : "modified" };
    });
}
