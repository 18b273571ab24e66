// The interface between the gate and a kind of obligation. A `Planner` is handed a `Job` and returns `Task`s, and each
// task returns findings. A change "raises" an obligation when it touches something on which that obligation depends.

import type { Diagnostic, Finding, Kind } from "../base/findings/finding.js";
import type { Spec } from "../dsl/spec.js";
import type { Cache } from "../repo/cache.js";
import type { Change } from "../repo/change.js";
import type { Snapshot } from "../repo/snapshot.js";
import type { Solver } from "../solver/runner.js";
import type { Shard } from "./shard.js";

/** The part of the cache that tells which proofs were cut short. It holds no verdict. */
export const OVER_BUDGET = "over-budget";

export interface Services {
  cache: Cache;
  /** Loads Z3 at its first query. */
  solver: Solver;
  /** Says what a long piece of work is doing; the shell decides whether to show it. */
  progress(text: string): void;
  /** Accounts work to a stage of `--timings`. */
  timed<T>(stage: string, work: () => T | Promise<T>): Promise<T>;
  /** `--timings` was asked for, so kinds take turns: on one thread, each would be charged for all the others' work. */
  measuring?: boolean;
  /** Accounts time to a declaration, for `--timings`. */
  account?(declaration: string, milliseconds: number): void;
  /** Native paths, for evidence alone: the checkout whose dependencies are linked in, and a folder that outlives the run. */
  workTree: string | undefined;
  storage: string | undefined;
  /** The state of an earlier commit, seen from the same root. */
  snapshotOf(commit: string, prefix: string): Snapshot | undefined;
  isAncestor(earlier: string, commit: string): boolean;
}

export interface Settings {
  /** Have Z3 decide closed formulas too; a disagreement with folding is an error. */
  z3: boolean;
  /** `commit` runs only `stage commit`; what does not run is `deferred`. */
  evidence: "all" | "commit" | "none";
  tier: "trusted" | "standard" | "restricted";
}

/** Narrows a judgement of one state. A planner may do more than is asked, never less. */
export interface Focus {
  /** Only the declarations with these keys. */
  declarations?: ReadonlySet<string>;
  /** Only findings whose `debt.files` lie in this set; one with no such files always counts. */
  files?: ReadonlySet<string>;
  /** Only findings with one of these as their `debt.subject`. */
  subjects?: readonly string[];
}

export interface Job {
  head: Snapshot;
  /** The head's spec. */
  spec: Spec;
  /** Absent when one state is judged in full. */
  diff?: {
    base: Snapshot;
    /** Empty if the base has none, or an invalid one; the very same object as `spec` if they are equal. */
    baseSpec: Spec;
    change: Change;
  };
  focus?: Focus;
  /** The work that a hook has for its proofs. A planner that may search far keeps in proportion to it. */
  budget?: number;
  /** The part of the tasks that this machine does. */
  shard?: Shard;
  settings: Settings;
  services: Services;
  /** Adds a warning or a note to the report. */
  note(diagnostic: Diagnostic): void;
  /** The findings of these declarations in the head, whether or not the change raised them. */
  findingsOf(kind: Kind, declarations: ReadonlySet<string>): Promise<Finding[]>;
}

/** What a task proves, where that may take long. A hook's budget applies to such tasks alone. */
export interface Proof {
  /** The function, and the file that holds it in the head. */
  name: string;
  file: string;
  /** What the task's finding says if it is deferred. */
  subject: Pick<Finding, "kind" | "name" | "declaration" | "declaredAt" | "location">;
  /** The task has yet to find out whether the change affects it. */
  mayBeUnaffected?: boolean;
}

/** A unit of work. Tasks run concurrently, and one that throws makes the verdict an error. */
export interface Task {
  /** Stable across machines: it decides the task's shard. */
  key: string;
  proof?: Proof;
  /** It runs in every shard, and does that shard's part. */
  dividesItself?: boolean;
  discharge(): Finding[] | Promise<Finding[]>;
}

export type ProofTask = Task & { proof: Proof };

/** Plans the obligations that a job raises. What it raises never depends on the state of the cache. */
export type Planner = (job: Job) => Task[] | Promise<Task[]>;
