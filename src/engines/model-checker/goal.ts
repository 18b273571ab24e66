// Every question about a workflow is whether some run reaches a goal.
import type { Action, Workflow } from "../../dsl/spec.js";
import { Unevaluable } from "../../ir/evaluate.js";
import type { Clause, Param } from "../../ir/type.js";
import { not, or, TRUE } from "../../solver/index.js";
import type { System, Truth } from "./encode/system.js";
import type { Fields } from "./encode/value.js";
import { firstIllTyped, type Run, takeAction } from "./machine.js";
import { isTrue, type State } from "./values.js";

export interface Goal {
  /** Names its solver scripts. */
  label: string;
  /** If set, the goal is met by trying this action in the run's last state. Otherwise it is met by that state alone. */
  action?: Action;
  symbolic(system: System, state: Fields): Truth & { inputs?: Fields };
  /** The same on concrete values: a witness counts only if this agrees. */
  concrete(state: State, inputs: State): boolean;
}

export interface Witness extends Run {
  /** The inputs of the goal's action. */
  inputs: State;
}

const negated = ({ holds, gaps }: Truth): Truth => ({ holds: not(holds), gaps });

export const ANY_STATE: Goal = { label: "init", symbolic: () => ({ holds: TRUE, gaps: [] }), concrete: () => true };

export function clauseHolds(label: string, clause: Clause): Goal {
  return {
    label,
    symbolic: (system, state) => system.truth(clause.expr, state),
    concrete: (state) => isTrue(clause, state),
  };
}

export function clauseFails(label: string, clause: Clause): Goal {
  return {
    label,
    symbolic: (system, state) => negated(system.truth(clause.expr, state)),
    concrete: (state) => !isTrue(clause, state),
  };
}

export function fieldIsIllTyped(label: string, field: Param): Goal {
  return {
    label,
    symbolic: (system, state) => negated(system.typed([field], state)),
    concrete: (state) => firstIllTyped([field], state) !== undefined,
  };
}

/**
 * The goal that an action passes its guards (`firing`), or that it then goes wrong (`breaking`). `firing` includes an
 * action that goes wrong, so that it is not also reported as one that can never fire.
 */
export function actionIsTried(label: string, workflow: Workflow, action: Action, how: "firing" | "breaking"): Goal {
  return {
    label,
    action,
    symbolic(system, state) {
      const { moves, breaks, gaps, inputs } = system.move(action, state);
      return { holds: how === "firing" ? or(moves, breaks) : breaks, gaps, inputs };
    },
    concrete(state, inputs) {
      if (firstIllTyped(action.params, inputs)) return false;
      const { kind } = takeAction(workflow, action, state, inputs);
      return how === "firing" ? kind !== "refused" : kind === "broken";
    },
  };
}

/** Undefined if some clause has no concrete value here. */
export function ifEvaluable<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof Unevaluable) return undefined;
    throw error;
  }
}
