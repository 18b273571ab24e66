// What one run may spend. It counts work, so a run gives up at the same point on every machine.
import { charge, stopIfOutOfWork, termsMade } from "../../../solver/index.js";

export class Exhausted extends Error {}

/** Whether a run has used up its budget, or the prover's own stack. */
export function isPastLimit(error: unknown): error is Error {
  return error instanceof Exhausted || (error instanceof RangeError && /call stack/.test(error.message));
}

const MAX_STEPS = 1_500_000;
/** One step can build any number of terms, and these take about 300 MB. */
const MAX_TERMS = 400_000;
const WORK_PER_STEP = 20;
const WORK_PER_TERM = 15;

export class Budget {
  private steps = 0;
  private terms = 0;
  /** How many terms existed at the last `spend`. It is reset at an `await`, during which other runs build terms too. */
  private termsAtLastSpend: number | undefined;

  private readonly maxTerms: number;
  private allowance: { kind: string; end: number; onExcess(): void } | undefined;

  constructor(maxTerms: number = MAX_TERMS) {
    this.maxTerms = maxTerms;
  }

  /**
   * Runs `run`, calling `onExcess` at each step once it has built this many terms. Of nested calls of one kind, the
   * outermost counts.
   */
  allowing<T>(kind: string, terms: number, run: () => T, onExcess: () => void): T {
    const outer = this.allowance;
    if (outer?.kind === kind) return run();
    const start = this.terms;
    this.allowance = { kind, end: start + terms, onExcess };
    try {
      return run();
    } finally {
      this.allowance = outer && { ...outer, end: outer.end + this.terms - start };
    }
  }

  spend(steps: number): void {
    const made = termsMade();
    if (this.termsAtLastSpend === undefined)
      queueMicrotask(() => {
        this.termsAtLastSpend = undefined;
      });
    const terms = made - (this.termsAtLastSpend ?? made);
    charge(steps * WORK_PER_STEP + terms * WORK_PER_TERM);
    stopIfOutOfWork();
    this.terms += terms;
    this.termsAtLastSpend = made;
    this.steps += steps;
    if (this.allowance && this.terms > this.allowance.end) this.allowance.onExcess();
    if (this.steps > MAX_STEPS) throw new Exhausted(`following it takes more than the limit of ${MAX_STEPS} steps`);
    if (this.terms > this.maxTerms) throw new Exhausted(`its formula grows past the limit of ${this.maxTerms} terms`);
  }
}
