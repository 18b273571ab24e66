// A workflow as a state diagram: its states are grouped by the fields that say which phase it is in.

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

/** Fields of named values come first, then flags, then fields that may be empty. */
function rankOf({ type }: Param): number {
  const kinds = membersOf(type).map(({ kind }) => kind);
  if (kinds.every(isEnumerable)) return kinds.includes("literal") ? 0 : 1;
  if (kinds.some(isEnumerable)) return 2;
  return kinds.includes("array") ? 3 : -1;
}

function phaseOf(fields: Param[], state: State): string {
  const parts = fields.map((field) => {
    const value = state[field.name];
    const rank = rankOf(field);
    if (rank === 0 && typeof value === "string" && fields.length === 1) return value;
    if (rank === 3) return `${field.name}: ${Array.isArray(value) && value.length === 0 ? "[]" : "[…]"}`;
    return `${field.name}: ${rank < 2 || value == null ? printValue(value) : "…"}`;
  });
  return parts.join("\n") || "any state";
}

export async function phasesOf(session: Session, workflow: Workflow): Promise<Phases> {
  const sampled = sampleInitialStates(workflow);
  const solved = sampled.length > 0 ? undefined : await initialStateOf(session.services.solver, workflow);
  const starts = solved ? [solved] : sampled;
  const { states, steps } = explore(workflow, starts, ATTEMPTS);
  const candidates = workflow.state.filter((field) => rankOf(field) >= 0).sort((a, b) => rankOf(a) - rankOf(b));
  const countWith = (fields: Param[]): number => new Set(states.map((state) => phaseOf(fields, state))).size;
  const fields = candidates.slice(0, 1);
  for (const field of candidates.slice(1)) {
    const count = countWith([...fields, field]);
    if (rankOf(field) === rankOf(fields[0] as Param) && count > countWith(fields) && count <= MAX_PHASES)
      fields.push(field);
  }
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
