// `proviso replay`: judges something again. That is a change recorded in the ledger, perhaps with a patch on top, or a
// range of commits under another spec.
import { ProvisoError } from "../../base/findings/finding.js";
import type { Report } from "../../base/findings/report.js";
import { type Comparison, parentOf } from "../../gate/comparison.js";
import { judgeIn } from "../../gate/judge.js";
import { hashOfEntry, type LedgerEntry, type RecordedChange, type RecordedFinding } from "../../gate/ledger/entry.js";
import { Ledger } from "../../gate/ledger/log.js";
import { restoreRefused } from "../../gate/ledger/refused.js";
import type { CheckOptions } from "../../gate/options.js";
import { recordedFindings } from "../../gate/record.js";
import type { Session } from "../../gate/session.js";
import { describeCommit } from "../../repo/message.js";
import { applyPatch } from "../../repo/patch.js";
import type { Repository } from "../../repo/repository.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { findEntry } from "./ledger.js";

export interface ReplayOptions extends Pick<CheckOptions, "cwd" | "spec" | "evidence" | "cache" | "onProgress"> {
  /** Applied to the recorded change before it is judged. */
  patch?: Uint8Array | string;
}

export interface Replay extends Report {
  replay: {
    entry: number;
    recordedVerdict: Report["verdict"];
    /** Findings that the record has and this run has not, and the other way round. */
    gone: RecordedFinding[];
    added: RecordedFinding[];
  };
}

export interface HistoryReplay extends Report {
  history: {
    commits: number;
    blocked: { commit: string; subject: string; by: string[] }[];
    /** How many commits each declaration would have blocked, most first. */
    declarations: { kind: string; name: string; commits: number }[];
  };
}

/** The files of a recorded change. They are in git, or in the ledger's own store if the change was refused. */
function headOf(repo: Repository, entry: LedgerEntry, { head }: RecordedChange, base: Snapshot): Snapshot {
  const kept = restoreRefused(new Ledger(repo.commonDir), repo.trees.store, base, head);
  if (kept) return kept;
  if (head === repo.trees.empty || repo.git.ask(["cat-file", "-t", "--end-of-options", head]) === "tree")
    return repo.snapshot(head);
  throw new ProvisoError("entry-gone", `git no longer has the files of entry ${entry.number}`, "Replay a later entry.");
}

function comparisonOf(repo: Repository, entry: LedgerEntry, change: RecordedChange): Comparison {
  const { message, author = "", byAgent, approvals, evidence, leases = [] } = change;
  const stored = change.parents.map((id) => repo.commit(id));
  const parents = (stored.length > 0 ? stored : [undefined]).map((commit) => parentOf(repo, commit));
  const steps = change.commits?.map((id) => repo.commit(id));
  return {
    head: headOf(repo, entry, change, repo.snapshot(stored[0]?.tree)),
    parents,
    commits: message === undefined ? steps : [describeCommit(message, author, change.parents)],
    steps,
    time: stored[0]?.time,
    actor: entry.actor,
    tier: entry.tier,
    byAgent,
    approvals,
    evidence,
    leases,
  };
}

export async function replayEntry(
  session: Session,
  name: string,
  { patch, ...options }: ReplayOptions = {},
): Promise<Replay> {
  const { repo } = session;
  const entry = findEntry(session, name);
  if (hashOfEntry(entry) !== entry.hash)
    throw new ProvisoError("broken-ledger", `entry ${entry.number} was edited`, "Run `proviso ledger --verify`.");
  if (entry.changes.length === 0)
    throw new ProvisoError("usage", `entry ${entry.number} is a refused command, and has no change to judge again`);
  const comparisons = entry.changes
    .map((change) => comparisonOf(repo, entry, change))
    .map((comparison) =>
      patch === undefined ? comparison : { ...comparison, head: applyPatch(repo, comparison.head, patch) },
    );
  const report = await judgeIn(session, { ...options, everyRoot: true }, comparisons);
  const without = (findings: RecordedFinding[], others: RecordedFinding[]): RecordedFinding[] => {
    const known = new Set(others.map(({ id, status, blocking }) => `${status} ${blocking} ${id}`));
    return findings.filter(({ id, status, blocking }) => !known.has(`${status} ${blocking} ${id}`));
  };
  const now = recordedFindings(report.obligations);
  const gone = without(entry.findings, now);
  const added = without(now, entry.findings);
  return { ...report, replay: { entry: entry.number, recordedVerdict: entry.verdict, gone, added } };
}

export async function replayHistory(
  session: Session,
  range: string,
  { patch, ...options }: ReplayOptions = {},
): Promise<HistoryReplay> {
  if (patch !== undefined) throw new ProvisoError("usage", "`--patch` forks one entry, and not a range");
  const report = await judgeIn(session, { ...options, range, evidence: options.evidence ?? false });
  const { repo } = session;
  const [from = "", to = ""] = range.split("..").map((end) => repo.commit(end || "HEAD").id);
  const commits = repo.commitsOf(to, [from]);
  const blockers = new Map<string | undefined, Set<string>>();
  const counts = new Map<string, HistoryReplay["history"]["declarations"][number]>();
  for (const { commit, kind, name } of report.obligations.filter(({ blocking }) => blocking)) {
    const key = `${kind} ${name}`;
    const by = blockers.get(commit) ?? new Set<string>();
    if (!by.has(key)) counts.set(key, { kind, name, commits: (counts.get(key)?.commits ?? 0) + 1 });
    blockers.set(commit, by.add(key));
  }
  const blocked = commits
    .filter(({ id }) => blockers.has(id))
    .map(({ id, subject }) => ({ commit: id, subject, by: [...(blockers.get(id) ?? [])] }));
  const declarations = [...counts.values()].sort((a, b) => b.commits - a.commits);
  return { ...report, history: { commits: commits.length, blocked, declarations } };
}
