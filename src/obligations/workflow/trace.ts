// A run as users see it: data for tools, and a table for people.

import type { Counterexample } from "../../base/findings/finding.js";
import { table } from "../../base/text/table.js";
import { type Run, type State, type Step, sourcesOf } from "../../engines/model-checker/index.js";
import { printValue } from "../../ir/print.js";

/** For a longer run, the table shows only its two ends. */
const MAX_TABLE_STEPS = 24;

export function callOf({ action, inputs }: Pick<Step, "action" | "inputs">): string {
  return `${action.name}(${action.params.map(({ name }) => printValue(inputs[name])).join(", ")})`;
}

export function describeState(state: State): string {
  return `\`${printValue(state)}\``;
}

export function whenReached({ steps }: Run): string {
  return steps.length === 0 ? "in an initial state" : `after ${steps.length} ${steps.length === 1 ? "step" : "steps"}`;
}

/** `inputs` is the initial state. */
export function counterexampleOf({ start, steps }: Run, outcome: string): Counterexample {
  const trace = steps.map(({ action, inputs, state }) => ({
    action: action.name,
    inputs: sourcesOf(inputs),
    state: sourcesOf(state),
  }));
  return { inputs: sourcesOf(start), outcome, replayed: true, trace };
}

export function tableOf({ start, steps }: Run): string[] {
  const cells = (state: State): string[] => Object.keys(start).map((name) => printValue(state[name]));
  const body = steps.map((step, i) => [String(i + 1), callOf(step), ...cells(step.state)]);
  if (body.length > MAX_TABLE_STEPS) body.splice(MAX_TABLE_STEPS / 2, body.length - MAX_TABLE_STEPS, ["…"]);
  const rows = [["step", "action", ...Object.keys(start)], ["0", "init", ...cells(start)], ...body];
  return table(rows);
}
