// The options of a check: those of the command line and the library, and those that only hooks and CI set.
import type { Obligation } from "../base/findings/report.js";
import type { Owner, Spec } from "../dsl/spec.js";
import type { BudgetSize } from "./stages/budget.js";
import type { Grant } from "./verdict/approval.js";

/** The flags of `proviso check`. With none, the work tree is judged against HEAD. */
export interface CheckOptions {
  /** Where to look for the repository and the project root; by default the current folder. */
  cwd?: string;
  staged?: boolean;
  message?: string;
  base?: string;
  head?: string;
  /** `A..B`. */
  range?: string;
  all?: boolean;
  /** A folder whose spec judges both sides. */
  spec?: string;
  /** Run all the evidence that the change calls for, or none; by default the mode decides. */
  evidence?: boolean;
  cache?: boolean;
  z3?: boolean;
  emitSmt?: string;
  /** `index` counts from 1. */
  shard?: { index: number; count: number };
  timings?: boolean;
  /** Files to lay over the judged state in memory, by path from the repository's top; `null` deletes one. */
  edits?: Record<string, string | null>;
  onProgress?: (text: string) => void;
  /** Called as soon as a refutation is found. The final report may differ, since an owner may have overridden it. */
  onRefuted?: (obligation: Obligation) => void;
}

export type { Grant };

/** A pending or failing item, with the base's owners who may decide it. */
export interface ApprovalRequest {
  obligation: Obligation & { digest: string };
  owners: Owner[];
  /** The base's spec names no owner at all. */
  unowned: boolean;
}

/** What hooks and CI add to a check. */
export interface GateOptions extends CheckOptions {
  /** Judge every project root that the change touches, rather than the nearest. */
  everyRoot?: boolean;
  /** Set where merges are decided. The stored cache, claims and trust tiers are then ignored. */
  authority?: boolean;
  /** The cache folder of a trusted run, which an authority reads in place of starting cold. It is never written. */
  results?: string;
  /** The work that proofs may take; what does not fit is `deferred`. An authority ignores it. */
  budget?: BudgetSize;
  /** With `base`: also judge the whole diff under this message, as a squash would. */
  squashMessage?: string;
  /** Called with each spec that is used, and the prefix of its root. */
  onSpec?: (prefix: string, spec: Spec) => void;
  /** Asks the forge for owners' approvals. When given, `Needs-Approval` alone never passes. */
  grants?: (requests: ApprovalRequest[]) => Promise<Grant[]>;
}
