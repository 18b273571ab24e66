// Breadth-first search on concrete states and sampled inputs. It finds runs that are too long to unroll or that pass
// through expressions without an encoding, and the states from which lemmas are guessed.

import { hashOf } from "../../base/text/hash.js";
import type { Action, Workflow } from "../../dsl/spec.js";
import { printValue } from "../../ir/print.js";
import { ifEvaluable } from "./goal.js";
import { type Run, type Step, takeAction } from "./machine.js";
import { samplesOf } from "./samples.js";
import { isExact, type State } from "./values.js";

/**
 * Limits count actions tried and characters of state, and not time, so a search ends at the same place on every
 * machine.
 */
const TEXT_PER_ATTEMPT = 200;
const SWARM = { searches: 40, attempts: 2_500 };

interface Visit {
  state: State;
  from?: { visit: Visit; step: Step };
}

export interface Exploration {
  /** Nearest first. */
  states: State[];
  /** Every step that was found, also to a state seen before. */
  steps: { from: State; step: Step }[];
  samples: Map<Action, State[]>;
  /** No step with the sampled inputs leads out of `states`. */
  closed: boolean;
  /** Every step that was tried had an exact outcome. */
  exact: boolean;
  runTo(index: number): Run;
}

export function explore(
  workflow: Workflow,
  starts: State[],
  attempts: number,
  samples: Exploration["samples"] = new Map(
    workflow.actions.map((action) => [action, samplesOf(workflow, action.params)]),
  ),
): Exploration {
  const visits = new Map(starts.map((state): [string, Visit] => [printValue(state), { state }]));
  const steps: Exploration["steps"] = [];
  let attemptsLeft = attempts;
  let textLeft = attempts * TEXT_PER_ATTEMPT;
  let closed = true;
  let exact = true;
  for (const visit of visits.values()) {
    closed = attemptsLeft >= 0 && textLeft >= 0;
    if (!closed) break;
    for (const [action, rows] of samples) {
      attemptsLeft -= rows.length;
      for (const inputs of rows) {
        const outcome = ifEvaluable(() => takeAction(workflow, action, visit.state, inputs));
        if (!outcome || (outcome.kind === "moved" && !isExact(outcome.state))) exact = false;
        else if (outcome.kind === "moved") {
          const key = printValue(outcome.state);
          const step = { action, inputs, state: outcome.state };
          textLeft -= key.length;
          steps.push({ from: visit.state, step });
          if (!visits.has(key)) visits.set(key, { state: step.state, from: { visit, step } });
        }
      }
    }
  }
  const order = [...visits.values()];
  const runTo = (index: number): Run => {
    const path: Step[] = [];
    let visit = order[index] as Visit;
    for (; visit.from; visit = visit.from.visit) path.push(visit.from.step);
    return { start: visit.state, steps: path.reverse() };
  };
  return { states: order.map(({ state }) => state), steps, samples, closed, exact, runTo };
}

/**
 * Searches that each have only some of the actions, with one input apiece, and so go deep where a full search stays
 * wide (swarm testing: Groce and others, 2012). The choices come from a hash, so they are the same in every run.
 */
export function swarm(workflow: Workflow, starts: State[], { samples }: Exploration): Exploration[] {
  const choices = Array.from({ length: SWARM.searches }, (_, round) =>
    [...samples].map(([action, rows], i): [Action, State[]] => {
      const dice = Number.parseInt(hashOf(round, i).slice(0, 8), 16);
      const row = (dice >>> 2) % rows.length;
      return [action, dice % 3 === 0 ? [] : rows.slice(row, row + 1)];
    }),
  );
  // With few actions and inputs, most choices repeat.
  const distinct = new Map(choices.map((chosen) => [printValue(chosen.map(([, rows]) => rows)), chosen]));
  return [...distinct.values()].map((chosen) => ({
    ...explore(workflow, starts, SWARM.attempts, new Map(chosen)),
    samples,
    closed: false,
  }));
}
