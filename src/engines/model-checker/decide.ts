// Decides whether a goal is reachable, trying the cheapest means first. A search that finds nothing decides nothing,
// unless it is proved to have visited every state.

import { once } from "../../base/once.js";
import type { Span } from "../../ir/span.js";
import { and, anyOf, FALSE, not, TRUE } from "../../solver/index.js";
import { guessedCandidates, isAmong } from "./candidate-invariants.js";
import { anyGap } from "./encode/context.js";
import type { System } from "./encode/system.js";
import { type Exploration, explore, swarm } from "./explore.js";
import { ANY_STATE, type Goal, ifEvaluable, type Witness } from "./goal.js";
import { askHorn } from "./horn.js";
import { type Lemma, provesByInduction, statedCandidates, strengthen } from "./induction.js";
import { sampleInitialStates } from "./samples.js";
import { confirms, search, shorten } from "./search.js";
import type { State } from "./values.js";

export type Decision =
  | { status: "unreachable" }
  /** `ran` says that the witness came from running concrete values, and that Z3 has not confirmed it. */
  | { status: "reached"; witness: Witness; shortest: boolean; ran?: boolean }
  /** `searched` is the length up to which no run reaches the goal; `gap` is what the encoding left out. */
  | { status: "unknown"; searched?: number; gap?: { what: string; at: Span } };

/** Gives a witness, or `true` for a proof that there is none, or `false` if it decides nothing. */
type Attempt = () => Promise<Witness | boolean>;

const STEPS = { shallow: 4, deep: 12, deepest: 40 };
const ATTEMPTS = { brief: 5_000, long: 100_000 };
const HORN_BUDGET = { brief: 500_000, long: 1_500_000 };

export class Decider {
  private readonly system: System;
  private readonly starts = once(async () => {
    const sampled = sampleInitialStates(this.system.workflow);
    const solved = sampled.length > 0 ? "none" : await this.initialState(true);
    return typeof solved === "string" ? sampled : [solved];
  });
  private readonly briefExploration = once(async () =>
    explore(this.system.workflow, await this.starts(), ATTEMPTS.brief),
  );
  private readonly longExploration = once(async () =>
    explore(this.system.workflow, await this.starts(), ATTEMPTS.long),
  );
  private readonly deepExplorations = once(async () =>
    swarm(this.system.workflow, await this.starts(), await this.briefExploration()),
  );
  private readonly statedLemma = once(() => strengthen(this.system, statedCandidates(this.system)));
  private readonly guessedLemma = once(async () => {
    const guesses = guessedCandidates(this.system, (await this.briefExploration()).states);
    return strengthen(this.system, [...statedCandidates(this.system), ...guesses], await this.statedLemma());
  });
  /** Whether the samples are all the initial states and all the inputs that there are. */
  private readonly isFinite = once(async () => {
    const { system } = this;
    const otherStart = and(
      system.initial,
      not(isAmong(system, system.workflow.state, system.start, await this.starts())),
    );
    const otherInputs = [...(await this.briefExploration()).samples].map(([{ params }, rows]) => {
      const { value: inputs, gaps } = system.context.isolated(() => system.arbitrary(params));
      const typed = system.typed(params, inputs);
      return anyOf([anyGap([...gaps, ...typed.gaps]), and(typed.holds, not(isAmong(system, params, inputs, rows)))]);
    });
    const other = anyOf([anyGap(system.stateGaps), otherStart, ...otherInputs]);
    return (await system.ask("has no other starts or inputs", other)).status === "unsat";
  });

  constructor(system: System) {
    this.system = system;
  }

  /** An initial state; `none` if it is proved that there is none. */
  async initialState(readable = false): Promise<State | "none" | "unsure"> {
    const [sampled] = sampleInitialStates(this.system.workflow);
    const found = sampled ? { start: sampled } : await search(this.system, ANY_STATE, 0, readable);
    if (typeof found !== "string") return found.start;
    return this.system.stateGaps.length === 0 ? found : "unsure";
  }

  /**
   * Tries each method in turn. A witness for a goal that is expected to be unreachable is shown to the user, so it is
   * made short and readable.
   */
  async decide(goal: Goal, expectation: "unreachable" | "reachable"): Promise<Decision> {
    const { system } = this;
    // The greatest depth at which a search found no run.
    let searched: number | undefined;
    // Once a search is undecided, a deeper one would be too.
    let searchable = true;
    // A proof is not tried if the state has a gap, or once the Horn solver has shown that there is no invariant.
    let provable = system.stateGaps.length === 0;
    // An exploration has left out no start and no input, so its answer is final and its witness is a shortest one.
    let exhaustive = false;
    // The witness comes from running concrete values, and not from Z3.
    let ran = false;
    const boundedSearch =
      (depth: number): Attempt =>
      async () => {
        const found = searchable ? await search(system, goal, depth) : "unsure";
        if (found === "none") searched = depth;
        searchable = found !== "unsure";
        return typeof found !== "string" && found;
      };
    const concreteSearch =
      (exploration: () => Promise<Exploration>): Attempt =>
      async () => {
        const explored = await exploration();
        const { witness, exact } = findIn(explored, goal);
        ran = witness !== undefined;
        if (witness && expectation === "reachable") return witness;
        exhaustive = exact && (witness !== undefined || explored.closed) && (await this.isFinite());
        return witness ?? exhaustive;
      };
    const deepConcreteSearch: Attempt = async () => {
      const witnesses = (await this.deepExplorations()).flatMap((explored) => findIn(explored, goal).witness ?? []);
      ran = witnesses.length > 0;
      return witnesses.sort((a, b) => a.steps.length - b.steps.length)[0] ?? false;
    };
    const induction =
      (lemma: () => Promise<Lemma>, depth: number): Attempt =>
      async () =>
        provable && provesByInduction(system, goal, await lemma(), depth);
    const horn =
      (lemma: () => Promise<Lemma>, budget: number): Attempt =>
      async () => {
        const answer = provable && (await askHorn(system, goal, await lemma(), budget));
        provable &&= answer !== "no invariant";
        return answer === "proved";
      };
    const cheapest = [induction(this.statedLemma, 0), concreteSearch(this.briefExploration)];
    const attempts = [
      ...(expectation === "unreachable" ? cheapest : cheapest.reverse()),
      induction(this.guessedLemma, 1),
      async () => (await this.isFinite()) && concreteSearch(this.longExploration)(),
      boundedSearch(STEPS.shallow),
      horn(this.statedLemma, HORN_BUDGET.brief),
      boundedSearch(STEPS.deep),
      concreteSearch(this.longExploration),
      deepConcreteSearch,
      induction(this.guessedLemma, STEPS.shallow),
      horn(this.guessedLemma, HORN_BUDGET.long),
      boundedSearch(STEPS.deepest),
    ];
    for (const attempt of attempts) {
      const result = await attempt();
      if (result === true) return { status: "unreachable" };
      if (result === false) continue;
      if (expectation === "reachable" || exhaustive || result.steps.length > STEPS.deepest) {
        const solved = !ran || exhaustive || (await this.confirms(goal, result));
        return { status: "reached", witness: result, shortest: exhaustive, ran: !solved };
      }
      const { witness, shortest } = await shorten(system, goal, result);
      return { status: "reached", witness, shortest: shortest && (witness.steps.length === 0 || !this.gapOf(goal)) };
    }
    const gap = this.gapOf(goal);
    return { status: "unknown", searched: gap ? undefined : searched, gap };
  }

  /** Whether Z3 agrees with a witness. One that is longer than the deepest search would make too large a formula. */
  async confirms(goal: Goal, witness: Witness): Promise<boolean> {
    return witness.steps.length <= STEPS.deepest && confirms(this.system, goal, witness);
  }

  /** The first part of the workflow or the goal that has no encoding, preferring one that every run meets. */
  private gapOf(goal: Goal): { what: string; at: Span } | undefined {
    const { system } = this;
    const gaps = [
      system.stateGaps,
      goal.symbolic(system, system.start).gaps,
      system.transition(0).gaps,
      system.initialGaps,
    ].flat();
    const gap = gaps.find(({ condition }) => condition === TRUE) ?? gaps.find(({ condition }) => condition !== FALSE);
    return gap && { what: gap.what, at: gap.at };
  }
}

/** Looks for the goal among states that were explored. `exact` says that it could be evaluated in all of them. */
function findIn(explored: Exploration, goal: Goal): { witness?: Witness; exact: boolean } {
  const samples = (goal.action && explored.samples.get(goal.action)) ?? [{}];
  let { exact } = explored;
  for (const [index, state] of explored.states.entries()) {
    for (const inputs of samples) {
      const met = ifEvaluable(() => goal.concrete(state, inputs));
      if (met) return { witness: { ...explored.runTo(index), inputs }, exact };
      exact &&= met !== undefined;
    }
  }
  return { exact };
}
