// Limits the work that a hook spends on proofs. The proofs run one after another, those of edited functions first. One
// that does not fit is `deferred` to a later stage.
import type { Finding } from "../../base/findings/finding.js";
import { type Meter, metered, OutOfWork } from "../../base/platform/work.js";
import { hashOf } from "../../base/text/hash.js";
import { type Job, OVER_BUDGET, type ProofTask } from "../../obligations/plan.js";

/** The work that each hook may spend, and words for where the deferred proofs are decided. */
export const BUDGETS = {
  commit: { work: 4_000_000, later: "before a push and on the pull request" },
  push: { work: 60_000_000, later: "on the pull request" },
} as const;

export type BudgetSize = { work: number; later: string };

/** A proof may take this share of what is left, so that a hard one leaves room for those behind it. */
const MAX_SHARE = 2 / 3;
/** Checking whether a failure is old debt gets this share on top, so that a spent budget cannot hide a new failure. */
const SHARE_FOR_OLD_DEBT = 1 / 3;
/** However much the planning took, this much is left for the functions that the change edits. */
const SHARE_KEPT_FOR_PROOFS = 0.4;

export class Budget {
  readonly size: BudgetSize;
  #left: number;
  #forOldDebt: Budget | undefined;

  constructor(size: BudgetSize) {
    this.size = size;
    this.#left = size.work;
  }

  get forOldDebt(): Budget {
    this.#forOldDebt ??= new Budget({ ...this.size, work: this.size.work * SHARE_FOR_OLD_DEBT });
    return this.#forOldDebt;
  }

  /** Finding what to prove is never cut short from here, but what it takes is no longer there for the proofs. */
  async plan<T>(planner: () => Promise<T>): Promise<T> {
    const meter: Meter = { allowance: Number.POSITIVE_INFINITY, spent: 0 };
    const tasks = await metered(meter, planner);
    this.#left = Math.max(this.#left - meter.spent, Math.min(this.#left, this.size.work * SHARE_KEPT_FOR_PROOFS));
    return tasks;
  }

  /** A result that is in the cache costs nothing, so it is given even when nothing is left. */
  async discharge(job: Job, task: ProofTask, isLast: boolean): Promise<Finding[]> {
    const { cache } = job.services;
    // One commit runs several hooks. What an earlier one deferred is deferred at once by the later ones.
    const key = hashOf(job.head.id, job.diff?.base.id, job.spec.id, task.key, this.size.work);
    const wasDeferred = cache.get(OVER_BUDGET, key) === true;
    const meter: Meter = { allowance: wasDeferred ? 0 : this.#left * (isLast ? 1 : MAX_SHARE), spent: 0 };
    let findings: Finding[] = [];
    try {
      findings = await metered(meter, task.discharge);
    } catch (error) {
      if (!(error instanceof OutOfWork)) throw error;
    }
    this.#left -= meter.spent;
    if (!meter.isStopped) return findings;
    cache.set(OVER_BUDGET, key, true);
    // A counterexample that was replayed is real, even though the rest of the task was cut short.
    return [...findings.filter(({ counterexample }) => counterexample?.replayed), this.#deferral(task)];
  }

  #deferral({ key, proof: { name, subject } }: ProofTask): Finding {
    return {
      ...subject,
      id: key,
      status: "deferred",
      engine: "fold",
      overBudget: true,
      message: `\`${name}\` does not fit this hook's budget, and is decided ${this.size.later}`,
    };
  }
}
