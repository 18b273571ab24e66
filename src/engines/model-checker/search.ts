// Bounded search for a run that reaches a goal. Each run that the solver proposes is replayed before it is believed.
import { allOf, and, anyOf, not, type Term, TRUE } from "../../solver/index.js";
import { isAmong } from "./candidate-invariants.js";
import { anyGap } from "./encode/context.js";
import { Decoder } from "./encode/decode.js";
import type { System } from "./encode/system.js";
import { type Goal, ifEvaluable, type Witness } from "./goal.js";
import { endOf, isInitial, type Run, stepFrom } from "./machine.js";
import { isExact } from "./values.js";

/**
 * `none` is a proof that no run of that depth exists. `unsure` means that the budget ran out, or a model did not
 * replay.
 */
export type Search = Witness | "none" | "unsure";

const READABLE_RANGES = [
  [0, 3],
  [-1000, 1000],
  [-(2 ** 40), 2 ** 40],
] as const;

/**
 * Finds a model of `formula` that replays. `prepare` tells the decoder which terms it needs, and returns the function
 * that replays them. A model with small whole numbers is sought if `readable` is set, or if the first one does not
 * replay.
 */
export async function findModel<T>(
  system: System,
  label: string,
  formula: Term,
  prepare: (decoder: Decoder) => () => T | undefined,
  readable: boolean,
): Promise<T | "none" | "unsure"> {
  const decoder = new Decoder(system.context, formula);
  const confirm = prepare(decoder);
  let satisfiable = false;
  const attempt = async (extra: Term): Promise<T | "none" | "unsure"> => {
    const answer = await system.ask(label, and(formula, extra), decoder.terms);
    if (answer.status !== "sat") return answer.status === "unsat" ? "none" : "unsure";
    satisfiable = true;
    decoder.load(answer.values);
    return ifEvaluable(confirm) ?? "unsure";
  };
  const plain = await attempt(TRUE);
  if (!satisfiable || (plain !== "unsure" && !readable)) return plain;
  const ideal = allOf(system.context.definitionsIn([formula]).map((definition) => definition.ideal));
  const preferences = [...READABLE_RANGES.map(([low, high]) => and(ideal, decoder.within(low, high))), ideal];
  for (const preference of new Set(preferences)) {
    const found = preference === TRUE ? "none" : await attempt(preference);
    if (found !== "none" && found !== "unsure") return found;
  }
  return plain;
}

/** A run of at most `depth` actions that reaches the goal. */
export function search(system: System, goal: Goal, depth: number, readable = false): Promise<Search> {
  const { workflow } = system;
  const transitions = Array.from({ length: depth }, (_, i) => system.transition(i));
  const probes = Array.from({ length: depth + 1 }, (_, i) => goal.symbolic(system, system.stateAt(i)));
  const hits = probes.map(({ holds, gaps }) => and(holds, not(anyGap(gaps))));
  const reached = transitions.reduceRight(
    (later, { possible }, i) => anyOf([hits[i] as Term, and(possible, later)]),
    hits[depth] as Term,
  );
  const prepare = (decoder: Decoder): (() => Witness | undefined) => {
    const start = decoder.fields(system.start);
    const steps = transitions.map(({ choice, moves }) => ({
      choice: decoder.term(choice),
      inputs: moves.map(({ inputs }) => decoder.fields(inputs)),
    }));
    const attempts = probes.map(({ inputs }) => decoder.fields(inputs ?? {}));
    return () => {
      const run: Run = { start: start(), steps: [] };
      if (!isInitial(workflow, run.start)) return undefined;
      for (let i = 0; isExact(endOf(run)); i++) {
        const inputs = attempts[i]?.() ?? {};
        if (isExact(inputs) && goal.concrete(endOf(run), inputs)) return { ...run, inputs };
        const index = Number(steps[i]?.choice());
        const action = workflow.actions[index];
        const given = steps[i]?.inputs[index]?.();
        const step = action && given && isExact(given) && stepFrom(workflow, endOf(run), action, given);
        if (!step) break;
        run.steps.push(step);
      }
      return undefined;
    };
  };
  return findModel(system, `${goal.label} within ${depth}`, and(system.initial, reached), prepare, readable);
}

/** Whether Z3 agrees that a run which was found on concrete values is possible, and reaches the goal. */
export async function confirms(system: System, goal: Goal, { start, steps, inputs }: Witness): Promise<boolean> {
  const facts = [system.initial, isAmong(system, system.workflow.state, system.start, [start])];
  let state = system.start;
  for (const step of steps) {
    const move = system.move(step.action, state);
    facts.push(move.moves, isAmong(system, step.action.params, move.inputs, [step.inputs]));
    state = move.after;
  }
  const end = goal.symbolic(system, state);
  facts.push(end.holds, not(anyGap(end.gaps)), isAmong(system, goal.action?.params ?? [], end.inputs ?? {}, [inputs]));
  return (await system.ask(`${goal.label} by a known run`, allOf(facts))).status === "sat";
}

/** A shortest run to the same goal, with small numbers. `shortest` is false if the solver could not rule out a shorter. */
export async function shorten(
  system: System,
  goal: Goal,
  found: Witness,
): Promise<{ witness: Witness; shortest: boolean }> {
  let witness = found;
  let shortest = true;
  while (witness.steps.length > 0) {
    const shorter = await search(system, goal, witness.steps.length - 1);
    if (typeof shorter === "string") {
      shortest = shorter === "none";
      break;
    }
    witness = shorter;
  }
  const readable = await search(system, goal, witness.steps.length, true);
  return { witness: typeof readable === "string" ? witness : readable, shortest };
}
