// Turns a workflow into a state diagram.
//
// A workflow has too many states to draw, so they are grouped into phases by a few fields, such as `status`. The states
// and steps come from random runs.

import type { Workflow } from "../../dsl/spec.js";
import { explore, membersOf, type State, sampleInitialStates } from "../../engines/model-checker/index.js";
import type { Session } from "../../gate/session.js";
import { printValue } from "../../ir/print.js";
import type { Param } from "../../ir/type.js";
import { initialStateOf } from "./workflows.js";

/** Only steps that were really taken, on sampled inputs. */
export interface Phases {
  workflow: string;
  phases: { label: string; initial: boolean }[];
  /** Between indices of `phases`. */
  steps: { from: number; to: number; actions: string[] }[];
  /** The actions that no sampled run took. */
  unseen: string[];
}

const ATTEMPTS = 30_000;
const MAX_PHASES = 16;

const isEnumerable = (kind: string): boolean => ["literal", "boolean", "null", "undefined"].includes(kind);

/** The kinds of field that can tell phases apart, the most telling first. */
const FIELD_KINDS = ["enum", "flag", "nullable", "list"] as const;

function fieldKindOf({ type }: Param): (typeof FIELD_KINDS)[number] | undefined {
  const kinds = membersOf(type).map(({ kind }) => kind);
  if (kinds.every(isEnumerable)) return kinds.includes("literal") ? "enum" : "flag";
  if (kinds.some(isEnumerable)) return "nullable";
  return kinds.includes("array") ? "list" : undefined;
}

/** The label of the phase that a state is in, such as `paid` or `items: []`. */
function phaseOf(fields: Param[], state: State): string {
  const parts = fields.map((field) => {
    const value = state[field.name];
    const kind = fieldKindOf(field);
    if (kind === "enum" && typeof value === "string" && fields.length === 1) return value;
    if (kind === "list") return `${field.name}: ${Array.isArray(value) && value.length === 0 ? "[]" : "[…]"}`;
    return `${field.name}: ${kind === "nullable" && value != null ? "…" : printValue(value)}`;
  });
  return parts.join("\n") || "any state";
}

/**
 * The first field of the most telling kind, and each further one of that kind that adds phases without adding too many.
 */
function phaseFieldsOf(workflow: Workflow, states: State[]): Param[] {
  const byKind = FIELD_KINDS.map((kind) => workflow.state.filter((field) => fieldKindOf(field) === kind));
  const candidates = byKind.find((fields) => fields.length > 0) ?? [];
  const countPhases = (fields: Param[]): number => new Set(states.map((state) => phaseOf(fields, state))).size;
  const chosen = candidates.slice(0, 1);
  for (const field of candidates.slice(1)) {
    const count = countPhases([...chosen, field]);
    if (count > countPhases(chosen) && count <= MAX_PHASES) chosen.push(field);
  }
  return chosen;
}

export async function phasesOf(session: Session, workflow: Workflow): Promise<Phases> {
  const sampled = sampleInitialStates(workflow);
  const solved = sampled.length > 0 ? undefined : await initialStateOf(session.services.solver, workflow);
  const starts = solved ? [solved] : sampled;
  const { states, steps } = explore(workflow, starts, ATTEMPTS);
  const fields = phaseFieldsOf(workflow, states);
  const labels = [...new Set(states.map((state) => phaseOf(fields, state)))];
  const initial = new Set(starts.map((state) => phaseOf(fields, state)));
  const arrows = new Map<string, Phases["steps"][number]>();
  for (const { from: before, step } of steps) {
    const from = labels.indexOf(phaseOf(fields, before));
    const to = labels.indexOf(phaseOf(fields, step.state));
    const arrow = arrows.get(`${from} ${to}`) ?? { from, to, actions: [] };
    if (!arrow.actions.includes(step.action.name)) arrow.actions.push(step.action.name);
    arrows.set(`${from} ${to}`, arrow);
  }
  const taken = new Set(steps.map(({ step }) => step.action));
  return {
    workflow: workflow.name,
    phases: labels.map((label) => ({ label, initial: initial.has(label) })),
    steps: [...arrows.values()],
    unseen: workflow.actions.filter((action) => !taken.has(action)).map(({ name }) => name),
  };
}
