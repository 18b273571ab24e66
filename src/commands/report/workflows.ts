// Finds a workflow by name, and a state that meets its `init`. The simulator and the report both use this.

import { ProvisoError } from "../../base/findings/finding.js";
import { closest } from "../../base/text/suggest.js";
import type { Spec, Workflow } from "../../dsl/spec.js";
import { Decider, type State, withSystem } from "../../engines/model-checker/index.js";
import type { Solver } from "../../solver/runner.js";

export function workflowNamed({ workflows }: Spec, name: string): Workflow {
  const found = workflows.find((workflow) => workflow.name === name);
  if (found) return found;
  const names = workflows.map((workflow) => workflow.name);
  const near = closest(name, names);
  let help = "Declare one with `workflow NAME { … }`.";
  if (near) help = `Did you mean \`${near}\`?`;
  else if (names.length > 0) help = `It has ${names.map((known) => `\`${known}\``).join(", ")}.`;
  throw new ProvisoError("unknown-workflow", `the spec has no workflow \`${name}\``, help);
}

/** Z3 is loaded only if the plainest values do not meet `init`. */
export async function initialStateOf(solver: Solver, workflow: Workflow): Promise<State | undefined> {
  const found = await withSystem(workflow, solver, (system) => new Decider(system).initialState(true));
  return typeof found === "string" ? undefined : found;
}

export async function requireInitialState(solver: Solver, workflow: Workflow): Promise<State> {
  const initial = await initialStateOf(solver, workflow);
  if (initial) return initial;
  const message = `no state was found that meets the \`init\` of \`${workflow.name}\``;
  throw new ProvisoError("no-initial-state", message, "`proviso check --all` says why.");
}
