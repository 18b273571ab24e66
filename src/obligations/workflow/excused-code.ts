// Checks that an edit to a workflow does not ask less of the functions that implement its actions (`by`).
//
// A workflow with fewer runs is a stricter model, but its code then has fewer cases to handle. So where there is such
// code, every run of the old workflow has to stay a run. Otherwise one edit could put a state out of reach, and the
// next could add an invariant that excludes it.

import type { Action, Workflow } from "../../dsl/spec.js";
import {
  clauseFails,
  Decider,
  endOf,
  fieldIsIllTyped,
  type Goal,
  type Witness,
  withSystem,
} from "../../engines/model-checker/index.js";
import { sameMeaning } from "../../ir/meaning.js";
import { printExpr } from "../../ir/print.js";
import type { Span } from "../../ir/span.js";
import type { Clause } from "../../ir/type.js";
import { conjunctsOf, freeLocals } from "../../ir/walk.js";
import type { Solver } from "../../solver/runner.js";
import { uncoveredInputs } from "../ratchet/behaviour.js";
import type { Weakening } from "../ratchet/row.js";
import { stepDiffers } from "./differing-step.js";
import { doubtOf } from "./judge.js";
import { callOf, counterexampleOf, describeState, tableOf, whenReached } from "./trace.js";

/** A state or a step that the new workflow rules out. It is a loss if some run of the old workflow reaches it. */
interface Loss {
  goal: Goal;
  at: Span;
  /** Completes "… no longer has to". */
  describe(witness: Witness): string;
}

/** The new workflow as far as it concerns the old one's fields. */
interface Projection {
  workflow: Workflow;
  /** The clauses that make the old fields depend on a new one. */
  mixedClauses: Clause[];
}

const isAmong = (item: unknown, items: unknown[]): boolean => items.some((other) => sameMeaning(item, other));

/** `after` has all of `before`'s fields, and keeps each `by`. */
export async function excusedCode(before: Workflow, whole: Workflow, solver: Solver): Promise<Weakening[]> {
  const subject = before.actions.flatMap(({ by }) => (by ? `\`${by.name}\`` : [])).join(" or ");
  if (subject === "") return [];
  const { workflow: after, mixedClauses } = projected(whole, before);
  const found: Weakening[] = mixedClauses.map(({ text, at }) => ({
    message: `\`${text}\` reads a new field, so ${subject} may be held to less than before`,
    undecided: true,
    at,
  }));
  const lostSteps: Loss[] = [];
  for (const old of before.actions) {
    const action = after.actions.find(({ name }) => name === old.name);
    if (!action)
      found.push({ message: `${subject} no longer has to handle what \`${old.name}\` leads to`, at: after.at });
    else if (!sameMeaning([old.params, old.when, old.set], [action.params, action.when, action.set])) {
      if (old.by) found.push(...(await fewerInputs(old, action, solver)));
      lostSteps.push(lostStep(before, old, after, action));
    }
  }
  if (found.length > 0) return found;

  const broken = (clauses: Clause[], kept: Clause[]): Loss[] =>
    clauses
      .filter((clause) => !isAmong(clause, conjuncts(kept)))
      .map((clause, i) => lostState(clauseFails(`ratchet by clause:${i + 1}`, clause), clause.at));
  const narrowed = after.state
    .filter((field) => !isAmong(field, before.state))
    .map((field) => lostState(fieldIsIllTyped(`ratchet by state:${field.name}`, field), after.at));
  const lostStarts = await firstReachedLoss(
    { ...before, actions: [] },
    broken(after.init, before.init),
    subject,
    solver,
  );
  if (lostStarts.length > 0) return lostStarts;
  return firstReachedLoss(
    before,
    [...narrowed, ...broken(after.invariants, before.invariants), ...lostSteps],
    subject,
    solver,
  );
}

function conjuncts(clauses: Clause[]): Clause[] {
  return clauses.flatMap((clause) =>
    conjunctsOf(clause.expr).map((expr) => ({ ...clause, expr, text: printExpr(expr, { spec: true }) })),
  );
}

function projected(after: Workflow, before: Workflow): Projection {
  const isOld = (name: string): boolean => before.state.some((field) => field.name === name);
  const fieldsIn = ({ expr }: Clause): string[] =>
    after.state.map(({ name }) => name).filter((name) => freeLocals(expr).has(name));
  const aboutOldFields = (clauses: Clause[]): Clause[] =>
    conjuncts(clauses).filter((each) => fieldsIn(each).some(isOld));
  const actions = after.actions
    .filter((action) => before.actions.some(({ name }) => name === action.name))
    .map((action) => ({ ...action, set: action.set.filter(({ field }) => isOld(field)) }));
  const init = aboutOldFields(after.init);
  const invariants = aboutOldFields(after.invariants);
  const ofActions = actions.flatMap(({ when, set }) => [...when, ...set.map(({ value }) => value)]);
  return {
    workflow: { ...after, state: after.state.filter(({ name }) => isOld(name)), init, invariants, actions },
    mixedClauses: [...init, ...invariants, ...ofActions].filter((clause) => !fieldsIn(clause).every(isOld)),
  };
}

/** The code had to refuse the inputs that the guard refuses, so those count too. */
async function fewerInputs(old: Action, action: Action, solver: Solver): Promise<Weakening[]> {
  const subject = `\`${old.by?.name}\``;
  if (action.params.length < old.params.length)
    return [{ message: `${subject} is now called with fewer arguments`, at: action.at }];
  const domainOf = ({ params }: Action) => ({ params, requires: [] });
  const uncovered = await uncoveredInputs(domainOf(old), domainOf(action), { solver });
  return uncovered.map((weakening) => ({
    ...weakening,
    message: `for ${subject}, ${weakening.message}`,
    at: action.at,
  }));
}

function lostState(goal: Goal, at: Span): Loss {
  return { goal, at, describe: (witness) => `handle ${describeState(endOf(witness))}` };
}

function lostStep(before: Workflow, old: Action, after: Workflow, action: Action): Loss {
  const verb = old.by ? "carry out" : "handle what follows";
  return {
    goal: { ...stepDiffers(after, action, before, old), label: `ratchet by action:${old.name}` },
    at: action.when[0]?.at ?? action.at,
    describe: (witness) => `${verb} \`${callOf({ action: old, inputs: witness.inputs })}\` ${whenReached(witness)}`,
  };
}

async function firstReachedLoss(
  before: Workflow,
  losses: Loss[],
  subject: string,
  solver: Solver,
): Promise<Weakening[]> {
  if (losses.length === 0) return [];
  return withSystem(before, solver, async (system) => {
    const decider = new Decider(system);
    for (const { goal, at, describe } of losses) {
      const decision = await decider.decide(goal, "unreachable");
      if (decision.status === "unknown") {
        const message = `${subject} may be held to less than before: ${doubtOf(decision)}`;
        return [{ at, message, undecided: true, transient: system.transient || undefined }];
      }
      if (decision.status !== "reached") continue;
      const { witness } = decision;
      const counterexample = counterexampleOf(witness, "only the old workflow holds the code to the end of this run");
      const message = `${subject} no longer has to ${describe(witness)}`;
      return [{ at, message, details: tableOf(witness), counterexample }];
    }
    return [];
  });
}
