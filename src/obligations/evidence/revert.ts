// Recognises an exact revert, which may remove the tests that the reverted commit added.
import { compareLines, contentOf } from "../../repo/lines.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Job } from "../plan.js";

const REVERTS = /^(?:This reverts commit|Refs:) ([0-9a-f]{7,64})\b/gm;

/**
 * The files of each commit that the change says it reverts, if that commit is in the base's history and is exactly
 * undone.
 */
export function revertedFiles({ head, diff, services }: Job): Set<string> {
  const commits = diff?.change.commits ?? [];
  const own = new Set(commits.map(({ id }) => id));
  // Only commits before the change count. One inside it could be made just to be reverted.
  const roots = commits.flatMap(({ parents }) => parents).filter((parent) => !own.has(parent));
  const named = commits.flatMap(({ message }) => [...message.matchAll(REVERTS)].map((match) => match[1] as string));
  const files = named.flatMap((id) => {
    const before = services.snapshotOf(`${id}^`, head.prefix);
    const after = services.snapshotOf(id, head.prefix);
    if (!diff || !before || !after || !roots.some((root) => services.isAncestor(id, root))) return [];
    const changed = before.differences(after);
    return changed.every((file) => undoes(file, [before, after], [diff.base, head])) ? changed : [];
  });
  return new Set(files);
}

/**
 * Whether the edit from `base` to `head` is the inverse of that from `before` to `after`. Other lines may have changed
 * since.
 */
function undoes(file: string, [before, after]: [Snapshot, Snapshot], [base, head]: [Snapshot, Snapshot]): boolean {
  const same = (one: Snapshot, other: Snapshot): boolean => one.entry(file)?.id === other.entry(file)?.id;
  if (same(after, base)) return same(before, head);
  const editOf = (from: Snapshot, to: Snapshot): string => {
    const { added, removed } = compareLines(
      contentOf(file, from.bytes(file)).lines,
      contentOf(file, to.bytes(file)).lines,
    );
    // Equal lines let a diff slide, which changes their order but not which there are.
    return JSON.stringify([added, removed].map((lines) => lines.map(({ text }) => text).sort()));
  };
  return !same(base, head) && editOf(before, after) === editOf(head, base);
}
