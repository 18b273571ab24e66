// Limits the work that one proof may spend on queries which the solver cannot decide.
import { type Solver, USUAL_PRICE } from "../../solver/runner.js";

export interface Patience {
  /** The work that may go into undecided queries. Those that are decided are progress, and do not count. */
  waste: number;
  queries: number;
}

/** For a proof on which a verdict hinges, and for one that is worth only a short wait. */
export const PATIENT: Patience = { waste: 6_000_000, queries: Number.POSITIVE_INFINITY };
export const IMPATIENT: Patience = { waste: 4_000_000, queries: 200 };

/** One query may take this share of what is left, so that a later strategy can still settle an easy one. */
const MAX_SHARE = 0.6;
/** With less than this left, another strategy would take longer to run than its queries may take. */
const LEAST_WORK = 250_000;

/** It counts work, not time, so it gives up at the same point on every machine. */
export function withWorkLimit(solver: Solver, patience: Patience = IMPATIENT): Solver {
  const undecided = new Set<string>();
  let left = patience.waste;
  let queries = 0;
  return {
    ...solver,
    async check(query) {
      if (++queries > patience.queries || left < LEAST_WORK)
        return { status: "unknown", reason: "the solver could not decide it within its budget", isFinal: true };
      const most = Math.ceil((left * MAX_SHARE) / (query.price ?? USUAL_PRICE));
      const answer = await solver.check({ ...query, rlimit: Math.min(query.rlimit ?? most, most) });
      const wasted = answer.status === "unknown" ? answer.wasted : undefined;
      if (wasted && !undecided.has(wasted.digest)) {
        undecided.add(wasted.digest);
        left -= wasted.work;
      }
      return answer;
    },
  };
}
