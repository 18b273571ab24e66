// Works out what a check compares. The options (`--staged`, `--base`, `--range`, `--all`) become a list of comparisons,
// each with a head and the parents that it is judged against.
import { ProvisoError } from "../base/findings/finding.js";
import type { Settings } from "../obligations/plan.js";
import type { Commit } from "../repo/change.js";
import { mergeOf, mergingParents } from "../repo/merges.js";
import { describeCommit, runByAgent } from "../repo/message.js";
import type { Repository, StoredCommit } from "../repo/repository.js";
import type { Snapshot } from "../repo/snapshot.js";
import { stagedState, workTreeState } from "../repo/states.js";
import type { Lease } from "./ledger/lease.js";
import type { GateOptions } from "./options.js";
import type { ApprovalStage } from "./verdict/approval.js";

/** Both places are prefixes, such as `""` and `"app/"`. */
export interface RootMove {
  from: string;
  to: string;
  /** What is still in the old root and not in the new one, by path from the old root. */
  leftBehind: string[];
}

/** A state that a change starts from. Before the first commit it is empty, and has no commit. */
export interface Parent {
  state: Snapshot;
  commit?: StoredCommit;
}

export interface Comparison {
  head: Snapshot;
  /**
   * With no parent, the head is judged in full. With several it is a merge, and only what is new against all of them
   * blocks.
   */
  parents: Parent[];
  /** Absent while the message is not known. */
  commits?: Commit[];
  /** Stored commits, to which `preserve` and `Feature:` apply one by one. */
  steps?: StoredCommit[];
  /** The commit that findings are attributed to. */
  commit?: string;
  /** Where signatures are looked for, if not between the first parent and the head. */
  signatures?: { base: Snapshot; tip: Snapshot };
  /** The state whose spec names the owners, if the base branch has moved on since the first parent. */
  ownedBy?: Snapshot;
  /** The roots that the change moves to another folder. The parents' states have them in their new places. */
  moves?: RootMove[];
  /** The time by which waivers lapse, in epoch seconds. */
  time?: number;
  byAgent?: boolean;
  /** Whose change it is, if not the current actor's. */
  actor?: string;
  /** The actor's tier, if not the ledger's present one. */
  tier?: Settings["tier"];
  /** Other actors' claims, if not those that are live now. */
  leases?: Lease[];
  approvals: ApprovalStage;
  evidence: Settings["evidence"];
}

export function parentOf(repo: Repository, commit: StoredCommit | undefined): Parent {
  return { state: repo.snapshot(commit?.tree), commit };
}

export function comparisonsFor(repo: Repository, options: GateOptions): Comparison[] {
  refuseMixedModes(options);
  if (options.range !== undefined) return comparisonPerCommit(repo, options.range);
  const comparison =
    options.base === undefined
      ? localComparison(repo, options)
      : pullRequestComparison(repo, options.base, options.head ?? "HEAD");
  return [options.edits ? { ...comparison, head: withEdits(comparison.head, options.edits) } : comparison];
}

/** Lays the edits over a state. A malformed path is refused, since it would match no glob and so go unjudged. */
function withEdits(state: Snapshot, edits: Record<string, string | null>): Snapshot {
  const malformed = Object.keys(edits).find((file) => /(^|\/)(\.\.)?(\/|$)|(^|\/)\.$|^[a-z]:|[\\\0]/i.test(file));
  if (malformed === undefined) return state.with(new Map(Object.entries(edits)));
  const help = "Name it from the repository's top, with `/` between folders.";
  throw new ProvisoError("usage", `\`${malformed}\` in \`edits\` is not the path of a file in the repository`, help);
}

function refuseMixedModes({ staged, base, head, range, all, message, edits }: GateOptions): void {
  if (edits && range !== undefined)
    throw new ProvisoError("usage", "`edits` cannot be laid over a range", "Use `base` instead of `range`.");
  const given = Object.entries({ staged, base, head, range, all, message })
    .filter(([, value]) => value !== undefined && value !== false)
    .map(([flag]) => flag);
  const modes = [["staged", "message"], ["base", "head"], ["range"], ["all", "staged"], ["all", "head"]];
  const help =
    "Use `--staged [--message TEXT]`, `--base REF [--head REF]`, `--range A..B` or `--all [--staged | --head REF]`.";
  if (!modes.some((mode) => given.every((flag) => mode.includes(flag)))) {
    throw new ProvisoError(
      "usage",
      `${given.map((flag) => `\`--${flag}\``).join(" and ")} cannot be used together`,
      help,
    );
  }
  if (given.join() === "head") throw new ProvisoError("usage", "`--head` needs `--base` or `--all`", help);
}

function localComparison(repo: Repository, { staged, all, head: revision, message }: GateOptions): Comparison {
  const parent = parentOf(repo, revision === undefined ? repo.findCommit("HEAD") : repo.commit(revision));
  const uncommittedState = staged ? stagedState : workTreeState;
  const head = revision === undefined ? uncommittedState(repo, parent.state) : parent.state;
  const time = parent.commit?.time;
  if (all) return inFull(head, time);
  const parents = [parent, ...mergingParents(repo).map((commit) => parentOf(repo, commit))];
  const ids = parents.flatMap(({ commit }) => commit?.id ?? []);
  const commits = message === undefined ? undefined : [describeCommit(message, repo.authorIdentity(), ids)];
  return { head, parents, commits, time, byAgent: runByAgent(repo.git.env), approvals: "request", evidence: "commit" };
}

/** A comparison that checks every obligation of one state. With no parent, no failure counts as old debt. */
export function inFull(head: Snapshot, time: number | undefined): Comparison {
  return { head, parents: [], time, approvals: "require", evidence: "all" };
}

function pullRequestComparison(repo: Repository, baseRevision: string, headRevision: string): Comparison {
  const base = repo.commit(baseRevision);
  const head = repo.commit(headRevision);
  const { state, conflicts } = mergeOf(repo, base, head);
  if (conflicts.length > 0) {
    const files = conflicts
      .slice(0, 5)
      .map((file) => `\`${file}\``)
      .join(", ");
    throw new ProvisoError(
      "merge-conflict",
      `\`${headRevision}\` conflicts with \`${baseRevision}\` in ${files}`,
      "Merge or rebase, resolve the conflicts, and check again.",
    );
  }
  return ofCommits(state, [parentOf(repo, base)], repo.commitsOf(head.id, [base.id]));
}

/** Stored commits, judged by their net effect. */
export function ofCommits(head: Snapshot, parents: Parent[], commits: StoredCommit[]): Comparison {
  return {
    head,
    parents,
    commits,
    steps: commits,
    time: parents[0]?.commit?.time,
    approvals: "require",
    evidence: "all",
  };
}

function comparisonPerCommit(repo: Repository, range: string): Comparison[] {
  const ends = range.split("..");
  if (ends.length !== 2 || range.includes("..."))
    throw new ProvisoError("usage", `\`${range}\` is not a range`, "Write it as `A..B`, such as `main..HEAD`.");
  const [from, to] = ends.map((end) => repo.commit(end || "HEAD")) as [StoredCommit, StoredCommit];
  const signatures = { base: repo.snapshot(from.tree), tip: repo.snapshot(to.tree) };
  const descendants = new Set(repo.git.lines(["rev-list", "--ancestry-path", `${from.id}..${to.id}`, "--"]));
  return repo.commitsOf(to.id, [from.id]).map((commit) => {
    const parents =
      commit.parents.length === 0
        ? [parentOf(repo, undefined)]
        : commit.parents.map((id) => parentOf(repo, repo.commit(id)));
    const actor = repo.git.env.PROVISO_ACTOR?.trim() || commit.author;
    return {
      ...ofCommits(repo.snapshot(commit.tree), parents, [commit]),
      steps: undefined,
      commit: commit.id,
      signatures,
      ownedBy: descendants.has(commit.id) ? undefined : signatures.base,
      // A commit in the range could claim any date, so its own date is not used.
      time: Math.max(from.time, parents[0]?.commit?.time ?? 0),
      actor,
    };
  });
}
