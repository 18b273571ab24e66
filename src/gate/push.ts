// Works out what to judge for a push: the net effect of the commits that the receiving side does not have yet.
import { ProvisoError } from "../base/findings/finding.js";
import type { Repository, StoredCommit } from "../repo/repository.js";
import { type Comparison, ofCommits, parentOf } from "./comparison.js";

export interface RefUpdate {
  ref: string;
  /** Absent for a new ref, and for a deleted one. */
  from?: string;
  to?: string;
}

export interface Receiver {
  /** Merges are decided on this ref, so it is judged against its own last state and nothing else. */
  isProtected(ref: string): boolean;
  /** Arguments of `git rev-list` for what it already has. */
  known: string[];
}

export function comparisonOfPush(
  repo: Repository,
  { ref, from, to }: RefUpdate,
  receiver: Receiver,
): Comparison | undefined {
  if (ref.startsWith("refs/proviso/") || ref.startsWith("refs/notes/")) return undefined;
  const guarded = receiver.isProtected(ref);
  const head = to === undefined ? undefined : repo.findCommit(to);
  if (!head) return undefined;
  const old = from === undefined ? undefined : repo.findCommit(from);
  const oldTip = old ? [old] : [];
  const bases = guarded ? oldTip : boundaryOf(repo, head, old, receiver.known);
  if (bases === undefined) return undefined;
  const starts = bases.length > 0 ? bases : beforeTheSpec(repo, head);
  const commits = repo.commitsOf(
    head.id,
    starts.map(({ id }) => id),
  );
  const parents = (starts.length > 0 ? starts : [undefined]).map((commit) => parentOf(repo, commit));
  return ofCommits(repo.snapshot(head.tree), parents, commits);
}

/**
 * A protected branch may not be deleted. It could then be created again with any spec, and no base to compare that
 * with.
 */
export function refuseDeletion({ ref, to }: RefUpdate, receiver: Receiver): void {
  if (to === undefined && receiver.isProtected(ref))
    throw new ProvisoError("protected-branch", `\`${ref}\` cannot be deleted: its spec judges what replaces it`);
}

/** The newest commits that the receiver has and the pushed ones build on. Undefined if nothing is new. */
function boundaryOf(
  repo: Repository,
  head: StoredCommit,
  old: StoredCommit | undefined,
  known: string[],
): StoredCommit[] | undefined {
  const rows = repo.git.lines(["rev-list", "--boundary", head.id, "--not", ...(old ? [old.id] : []), ...known, "--"]);
  if (rows.length === 0) return undefined;
  const boundary = rows.filter((row) => row.startsWith("-")).map((row) => row.slice(1));
  const newest = boundary.length > 1 ? repo.git.lines(["merge-base", "--independent", ...boundary]) : boundary;
  return newest.sort((a, b) => Number(b === old?.id) - Number(a === old?.id)).map((id) => repo.commit(id));
}

/** The base for a first push: the commit just before the spec was added. What was wrong by then is old debt. */
function beforeTheSpec(repo: Repository, head: StoredCommit): StoredCommit[] {
  const args = ["rev-list", "--first-parent", head.id, "--", ":(top,glob)**/spec/**/*.proviso"];
  const first = repo.git.lines(args, { env: { GIT_LITERAL_PATHSPECS: "0" } }).at(-1);
  if (first === undefined) return [head];
  return repo
    .commit(first)
    .parents.slice(0, 1)
    .flatMap((id) => repo.findCommit(id) ?? []);
}
