// Finds the largest set of candidate invariants that holds on entry and after each step, given itself
// (Flanagan and Leino's Houdini): assume them all, drop those that can fail, and repeat.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { Candidate, Remark, Summary } from "../state/machine.js";
import type { Session } from "./session.js";

type Failure = "failsOnEntry" | "failsAfterStep";

/** Makes each loop's Boolean imply the candidates that the loop still has. */
function assume(session: Session, live: Map<Summary, Candidate[]>): void {
  const invariants = new Map<Term, Term[]>();
  for (const [{ invariant }, candidates] of live) {
    const facts = candidates.map(({ holds }) => t.implies(invariant, holds));
    invariants.set(invariant, facts);
  }
  session.invariants = invariants;
}

/** Some of the candidates that may fail, or none if none can. If the solver cannot tell, it is asked about fewer at a time. */
async function failing(session: Session, candidates: Candidate[], failure: Failure): Promise<Candidate[]> {
  const terms = candidates.map((candidate) => candidate[failure]);
  const answer = await session.ask(t.anyOf(terms), "invariant", terms);
  if (answer.status === "unsat") return [];
  const shown = answer.status === "sat" ? candidates.filter((_, i) => answer.values[i] === true) : [];
  if (shown.length > 0) return shown;
  if (candidates.length === 1 || session.isTired) return candidates;
  const half = candidates.length >> 1;
  const inFirstHalf = await failing(session, candidates.slice(0, half), failure);
  const inSecondHalf = await failing(session, candidates.slice(half), failure);
  return [...inFirstHalf, ...inSecondHalf];
}

/** Drops a loop's candidates from `live` until none of the rest can fail in this way. Returns those that it dropped. */
async function dropFailing(
  session: Session,
  live: Map<Summary, Candidate[]>,
  summary: Summary,
  failure: Failure,
): Promise<Candidate[]> {
  const allDropped: Candidate[] = [];
  for (;;) {
    assume(session, live);
    const candidates = live.get(summary) ?? [];
    const dropped = await failing(session, candidates, failure);
    if (dropped.length === 0) return allDropped;
    const kept = candidates.filter((candidate) => !dropped.includes(candidate));
    live.set(summary, kept);
    allDropped.push(...dropped);
  }
}

function remarkOnHint(text: string, { at }: Summary, failure: Failure): Remark {
  const when = failure === "failsOnEntry" ? "when the loop starts" : "after an iteration";
  return {
    reason: `the invariant \`${text}\` may not hold ${when}`,
    at,
    help: "Correct the hint, or add what it relies on.",
  };
}

/** Sets the session's invariants, and returns what there is to say of the hints that did not hold. */
export async function settleInvariants(session: Session): Promise<Remark[]> {
  const live = new Map<Summary, Candidate[]>(session.m.summaries.map((summary) => [summary, summary.candidates()]));
  const remarks: Remark[] = [];
  for (let needsPass = true; needsPass; ) {
    needsPass = false;
    for (const summary of live.keys())
      for (const failure of ["failsOnEntry", "failsAfterStep"] as const) {
        const dropped = await dropFailing(session, live, summary, failure);
        // A loop's entry does not depend on its own invariants, so one loop needs no second pass.
        if (dropped.length > 0 && live.size > 1) needsPass = true;
        for (const { hint } of dropped) if (hint) remarks.push(remarkOnHint(hint.text, summary, failure));
      }
  }
  return remarks;
}
