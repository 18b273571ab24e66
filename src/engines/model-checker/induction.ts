// Proofs by induction. Lemmas are found as in Houdini (Flanagan and Leino, 2001): candidates are dropped until the
// rest hold initially and are kept, together, by every action.

import { conjunctsOf } from "../../ir/walk.js";
import * as smt from "../../solver/index.js";
import { anyGap } from "./encode/context.js";
import type { System, Truth } from "./encode/system.js";
import type { Fields } from "./encode/value.js";
import type { Goal } from "./goal.js";
import { conditionsOf } from "./shapes.js";

/** A property of states. */
export type Lemma = (state: Fields) => smt.Term;

const holdsWithoutGap = ({ holds, gaps }: Truth): smt.Term => smt.and(holds, smt.not(anyGap(gaps)));

/** What the workflow itself says of its states. */
export function statedCandidates(system: System): Lemma[] {
  const { state: fields, invariants, init } = system.workflow;
  const conjuncts = [...invariants, ...init].flatMap(({ expr }) => conjunctsOf(expr));
  const constrainedFields = fields.filter(({ type }) => conditionsOf(type).length > 0);
  return [
    ...conjuncts.map((expr) => (state: Fields) => holdsWithoutGap(system.truth(expr, state))),
    ...constrainedFields.map((field) => (state: Fields) => holdsWithoutGap(system.typed([field], state))),
  ];
}

/**
 * The conjunction of those candidates that hold in every state reached without passing a gap, given that `known` does.
 */
export async function strengthen(system: System, candidates: Lemma[], known: Lemma = () => smt.TRUE): Promise<Lemma> {
  const { possible, after } = system.transition(0);
  let kept = candidates.map((lemma) => ({ lemma, before: lemma(system.start), after: lemma(after) }));
  for (const side of ["before", "after"] as const) {
    while (kept.length > 0) {
      const claims = kept.map((candidate) => candidate[side]);
      const assumed =
        side === "before" ? [system.initial] : [known(system.start), possible, ...kept.map(({ before }) => before)];
      // A model gives no value to a quantified formula, so each claim is named by a variable.
      const flags = claims.map((_, i) => smt.variable(`lemma ${i}`, smt.BOOL));
      const definitions = claims.map((claim, i) => {
        const flag = flags[i] as smt.Term;
        return isQuantified(claim) ? smt.or(flag, smt.not(claim)) : smt.eq(flag, claim);
      });
      const label = side === "before" ? "lemmas hold initially" : "lemmas are kept";
      const someClaimFails = smt.not(smt.allOf(flags));
      const answer = await system.ask(label, smt.allOf([...assumed, ...definitions, someClaimFails]), flags);
      if (answer.status === "unsat") break;
      const survivors = answer.status === "sat" ? kept.filter((_, i) => answer.values[i] !== false) : [];
      kept = survivors.length < kept.length ? survivors : [];
    }
  }
  return (state) => smt.allOf([known(state), ...kept.map(({ lemma }) => lemma(state))]);
}

export function isQuantified(term: smt.Term): boolean {
  return smt.subterms([term]).some(({ op }) => op === "forall" || op === "exists" || op === "call");
}

/** What a proof must rule out at some depth: the goal, and every gap in it or in the next action. */
export function goalOrGap(system: System, goal: Goal, depth: number): smt.Term {
  const { holds, gaps } = goal.symbolic(system, system.stateAt(depth));
  return smt.or(holds, anyGap(gaps), anyGap(system.transition(depth).gaps));
}

/** Whether the goal is never reached, because no `depth` safe states in a row are followed by it. */
export async function provesByInduction(system: System, goal: Goal, lemma: Lemma, depth: number): Promise<boolean> {
  const depths = Array.from({ length: depth }, (_, i) => i);
  const path = (length: number): smt.Term =>
    smt.allOf(depths.slice(0, length).map((i) => system.transition(i).possible));
  const baseCase = smt.and(system.initial, smt.anyOf(depths.map((i) => smt.and(path(i), goalOrGap(system, goal, i)))));
  // Inputs are not quantified, so only a goal about states alone can be assumed of the earlier ones.
  const safe = depths
    .map((i) => goal.symbolic(system, system.stateAt(i)))
    .map(({ holds }) => (goal.action ? smt.TRUE : smt.not(holds)));
  const inductiveStep = smt.allOf([lemma(system.start), ...safe, path(depth), goalOrGap(system, goal, depth)]);
  const answer = await system.ask(`${goal.label} by induction over ${depth}`, smt.or(baseCase, inductiveStep));
  return answer.status === "unsat";
}
