// One entry of the ledger: a recorded verdict, and the hash that chains it to the entry before.
import type { Kind, Status } from "../../base/findings/finding.js";
import type { Verdict } from "../../base/findings/report.js";
import { hashOf } from "../../base/text/hash.js";
import type { Settings } from "../../obligations/plan.js";
import type { Lease } from "./lease.js";

export type Tier = Settings["tier"];

/** Everything that the hook's verdict depended on, so that a replay can judge the change again. */
export interface RecordedChange {
  /** Tree ids. */
  base: string;
  head: string;
  /** Commit ids; none before the first commit. */
  parents: string[];
  /** The commits of a push. */
  commits?: string[];
  /** Set for a commit that was being made. */
  message?: string;
  author?: string;
  byAgent?: boolean;
  approvals: "defer" | "request" | "require";
  evidence: Settings["evidence"];
  /** Other actors' claims that were live. */
  leases?: Lease[];
}

export interface RecordedFinding {
  id: string;
  kind: Kind;
  name: string;
  status: Status;
  blocking: boolean;
}

export interface RecordedVerdict {
  time: string;
  hook: string;
  actor: string;
  tier: Tier;
  verdict: Verdict;
  changes: RecordedChange[];
  /** The hash of each judging spec, by project root. */
  spec: Record<string, string>;
  /** All but the proved and the tested, which `passed` counts. */
  findings: RecordedFinding[];
  passed: number;
}

export interface LedgerEntry extends RecordedVerdict {
  format: 1;
  /** Counts from 1, and is never used again. */
  number: number;
  /** The hash of the entry before; empty for the first. */
  previous: string;
  hash: string;
}

export function hashOfEntry({ hash: _hash, ...content }: Omit<LedgerEntry, "hash"> & { hash?: string }): string {
  return hashOf(content);
}

export function parseEntry(line: string): LedgerEntry | undefined {
  try {
    const entry = JSON.parse(line) as LedgerEntry;
    const texts = [entry.hash, entry.previous, entry.time, entry.actor, entry.hook];
    const lists = [entry.findings, entry.changes];
    const isWellFormed =
      Number.isInteger(entry.number) &&
      texts.every((text) => typeof text === "string") &&
      lists.every((list) => list.every((item) => typeof item === "object" && item !== null));
    return isWellFormed ? entry : undefined;
  } catch {
    return undefined;
  }
}
