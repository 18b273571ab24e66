// A workflow run on concrete values. It replays the solver's traces and drives the simulator.

import type { Action, Workflow } from "../../dsl/spec.js";
import { Unevaluable } from "../../ir/evaluate.js";
import type { Mismatch } from "../../ir/membership.js";
import { printValue } from "../../ir/print.js";
import type { Clause, Param } from "../../ir/type.js";
import { describeType, oneLine } from "./shapes.js";
import { isTrue, mismatch, ownValue, type State, valueIn, withDeclaredProperties } from "./values.js";

export type ActionOutcome =
  | { kind: "moved"; state: State }
  | { kind: "refused"; guard: Clause }
  /** The action has no meaning here: a clause throws, or a value does not have its field's shape. */
  | { kind: "broken"; clause: Clause; problem: string };

export interface Step {
  action: Action;
  inputs: State;
  /** The state afterwards. */
  state: State;
}

export interface Run {
  start: State;
  steps: Step[];
}

export function endOf(run: Run): State {
  return run.steps.at(-1)?.state ?? run.start;
}

/** The first of these parameters or fields whose value is not of its type. */
export function firstIllTyped(params: Param[], values: State): Mismatch | undefined {
  return params.map(({ name, type }) => mismatch(type, ownValue(values, name), "full", name)).find(Boolean);
}

export function isInitial(workflow: Workflow, state: State): boolean {
  return !firstIllTyped(workflow.state, state) && workflow.init.every((clause) => isTrue(clause, state));
}

/** Takes one action, whose inputs are of their types. Every `set` reads the state as it was before. */
export function takeAction(workflow: Workflow, action: Action, state: State, inputs: State): ActionOutcome {
  const locals = { ...state, ...inputs };
  const changes: [string, unknown][] = [];
  let clause: Clause | undefined;
  try {
    for (clause of action.when) if (!valueIn(clause, locals)) return { kind: "refused", guard: clause };
    for (const { name, type } of workflow.state) {
      clause = action.set.find(({ field }) => field === name)?.value;
      if (!clause) continue;
      const value = valueIn(clause, locals);
      if (mismatch(type, value, "shape")) {
        const problem = `sets \`${name}\` to \`${printValue(value)}\`, which is not of type \`${describeType(type)}\``;
        return { kind: "broken", clause, problem };
      }
      changes.push([name, withDeclaredProperties(type, value)]);
    }
  } catch (error) {
    if (!clause || error instanceof Unevaluable) throw error;
    return { kind: "broken", clause, problem: `throws in \`${oneLine(clause.text)}\`` };
  }
  return { kind: "moved", state: { ...state, ...Object.fromEntries(changes) } };
}

/** The step that an action makes from a state, if its inputs are of their types and it can be taken. */
export function stepFrom(workflow: Workflow, state: State, action: Action, inputs: State): Step | undefined {
  if (firstIllTyped(action.params, inputs)) return undefined;
  const outcome = takeAction(workflow, action, state, inputs);
  return outcome.kind === "moved" ? { action, inputs, state: outcome.state } : undefined;
}
