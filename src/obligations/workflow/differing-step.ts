// The goal that one version of a workflow makes a step which the other does not. The ratchet asks whether a run reaches
// it.

import type { Action, Workflow } from "../../dsl/spec.js";
import { equal, type Goal, stepFrom, UNDEFINED } from "../../engines/model-checker/index.js";
import { printValue } from "../../ir/print.js";
import { allOf, and, not } from "../../solver/index.js";

/**
 * Passes the inputs of one version of an action to the other. They are matched by position, so that names may change.
 */
export function byPosition<T>(from: Action, to: Action, inputs: Record<string, T>, missing: T): Record<string, T> {
  return Object.fromEntries(
    to.params.map(({ name }, i) => [name, from.params[i] ? (inputs[from.params[i].name] as T) : missing]),
  );
}

/** The goal that `action` fires in `after`, while `old` would not fire in `before`, or would set other values. */
export function stepDiffers(before: Workflow, old: Action, after: Workflow, action: Action): Goal {
  return {
    label: `ratchet action:${action.name}`,
    action,
    symbolic(system, state) {
      const now = system.move(action, state);
      const then = system.move(old, state, byPosition(action, old, now.inputs, UNDEFINED), before.state);
      const alike = before.state.map(({ name }) =>
        equal(system.context, now.after[name] ?? [], then.after[name] ?? []),
      );
      return {
        holds: and(now.moves, not(allOf([then.moves, ...alike]))),
        gaps: [...now.gaps, ...then.gaps],
        inputs: now.inputs,
      };
    },
    concrete(state, inputs) {
      const now = stepFrom(after, state, action, inputs)?.state;
      const then = stepFrom(before, state, old, byPosition<unknown>(action, old, inputs, undefined))?.state;
      return (
        now !== undefined &&
        (!then || before.state.some(({ name }) => printValue(now[name]) !== printValue(then[name])))
      );
    },
  };
}
