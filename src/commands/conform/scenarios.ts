// Generates the scenarios that `conform` plays, each a list of requests.
//
// A breadth-first search of the workflow visits a few states of each kind, and makes one scenario for each request that
// is worth sending there. Longer random walks then look for state that the service keeps and the workflow does not.
import { hashOf } from "../../base/text/hash.js";
import type { State } from "../../engines/model-checker/index.js";
import { printValue } from "../../ir/print.js";
import type { Move, MoveOutcome, Moves } from "./moves.js";

const MAX_STATES_SEARCHED = 600;
const MAX_SCENARIOS = 600;
const STATES_OF_A_KIND = 2;
const WALKS = 20;
const WALK_LENGTH = 12;

export function scenariosOf(moves: Moves, initial: State): Move[][] {
  const visits = new Map<string, { state: State; path: Move[] }>([[printValue(initial), { state: initial, path: [] }]]);
  const kinds = new Map<string, number>();
  const groups: Move[][][] = [];
  for (const { state, path } of visits.values()) {
    const outcomes = moves.from(state);
    const kind = kindOf(state, outcomes);
    const seen = kinds.get(kind) ?? 0;
    kinds.set(kind, seen + 1);
    const taken = outcomes.filter(({ next }) => next);
    // A refusal must leave the state as it was. That only shows in a later answer, so one accepted request follows it.
    const followUp = (outcome: MoveOutcome, index: number): Move[] =>
      outcome.next ? [] : taken.slice(index % taken.length).slice(0, 1);
    if (seen < STATES_OF_A_KIND)
      groups.push(outcomes.map((outcome, index) => [...path, outcome, ...followUp(outcome, index)]));
    // Of states of one kind, only a few are followed with every input, so that the search gets deep.
    const followed = seen < STATES_OF_A_KIND ? taken : [...new Map(taken.map((each) => [each.route, each])).values()];
    for (const { next = state, ...move } of followed) {
      if (visits.size < MAX_STATES_SEARCHED && !visits.has(printValue(next)))
        visits.set(printValue(next), { state: next, path: [...path, move] });
    }
  }
  const walks = Array.from({ length: WALKS }, (_, seed) => walkOf(moves, initial, seed, WALK_LENGTH));
  return [...withinBudget(groups.flat()), ...walks].sort((a, b) => a.length - b.length);
}

/** States are of one kind if the same things can happen in them, and they differ only in their numbers and lists. */
function kindOf(state: State, outcomes: MoveOutcome[]): string {
  const flags = Object.values(state).map((value) =>
    typeof value === "number" || typeof value === "object" ? !value : value,
  );
  return printValue([
    flags,
    [...new Set(outcomes.map(({ route, ending }) => `${route.action.name} ${ending}`))].sort(),
  ]);
}

/** Too many are thinned out evenly, so that deep states keep their share. */
function withinBudget(scenarios: Move[][]): Move[][] {
  const size = Math.min(scenarios.length, MAX_SCENARIOS);
  return Array.from({ length: size }, (_, index) => scenarios[Math.floor((index * scenarios.length) / size)] ?? []);
}

/** A pseudo-random walk that is the same in every run. Three steps in four pick an accepted request that leads on. */
export function walkOf(moves: Moves, initial: State, seed: number, length: number): Move[] {
  const walk: Move[] = [];
  let state = initial;
  for (let step = 0; step < length; step++) {
    const dice = Number.parseInt(hashOf(seed, step).slice(0, 8), 16);
    const outcomes = moves.from(state);
    const taken = outcomes.filter(({ next }) => next);
    const leadingOn = taken.filter(({ next = state }) => moves.from(next).some((each) => each.next));
    const preferred = dice % 4 === 0 ? [outcomes] : [leadingOn, taken, outcomes];
    const pool = preferred.find((some) => some.length > 0);
    const chosen = pool?.[(dice >>> 2) % pool.length];
    if (!chosen) break;
    walk.push(chosen);
    state = chosen.next ?? state;
  }
  return walk;
}
