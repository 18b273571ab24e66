// Settles goals by trying one strategy after another. Every strategy over-approximates, so any of them can prove a
// goal; a model is only a candidate, which refutes a goal once it has been confirmed by running.
import type { Outcome, ProofOptions } from "../api.js";
import { freshArguments } from "../inputs/parameters.js";
import { createMachine } from "../language/interpreter.js";
import { boundaryOf, configure } from "../outside/boundary.js";
import { TooCostly } from "../outside/helpers.js";
import { Exhausted, isPastLimit } from "../state/budget.js";
import type { Machine } from "../state/machine.js";
import type { Strategy } from "../state/strategy.js";
import type { Value } from "../state/value.js";
import { Attempt } from "./attempt.js";
import { type Goal, type Problem, RANKS, type RankedDoubt, type Result } from "./goal.js";
import { Session } from "./session.js";
import { Stages } from "./stages.js";

const MAX_RESTARTS = 6;

const CIRCULAR: RankedDoubt = {
  status: "unknown",
  reason: "its recursive calls rely on the whole contract, and another part of that is not proved",
  rank: "solver",
};

/** Runs `pose` until it learns nothing that it should have known from the start. */
export function runToTheEnd<T>(
  strategy: Strategy,
  lessons: Set<string>,
  pose: (m: Machine) => T,
  created?: (m: Machine) => void,
): { m: Machine; posed: T } {
  for (let restarts = 0; restarts <= MAX_RESTARTS; ) {
    const m = createMachine(strategy);
    created?.(m);
    configure(m, { lessons });
    try {
      const posed = pose(m);
      if (!boundaryOf(m).mustRestart) return { m, posed };
      restarts++;
    } catch (error) {
      // This happens at most once for each function of the program.
      if (!(error instanceof TooCostly)) throw error;
    }
  }
  throw new Exhausted("too much of what its callbacks read is written after they are handed over");
}

/** The lower it is, the more the result says. */
function rankOf(result: Result<unknown> | undefined): number {
  if (!result) return RANKS.length;
  return result.status === "unknown" ? RANKS.indexOf(result.rank) : -1;
}

/** A run that skips what it cannot follow says whether that code matters, so its own reason is the better one. */
function afterSkipping<Witness>(earlier: Result<Witness> | undefined): Result<Witness> | undefined {
  return earlier?.status === "unknown" && earlier.rank === "construct" ? { ...earlier, rank: "skipped" } : earlier;
}

/** A proof by induction assumes every goal of the smaller calls, so it stands only if the same run proves them all. */
function isCircular(goals: Goal[], results: Map<number, Result<unknown>>): boolean {
  const isUnproved = (goal: Goal, index: number): boolean =>
    !goal.isIndependent && results.get(index)?.status !== "proved";
  return goals.some((goal) => goal.inductive) && goals.some(isUnproved);
}

/** Each strategy runs the function once, and all the goals are asked of that one run. */
export async function search<Witness>(problem: Problem<Witness>, options: ProofOptions): Promise<Outcome<Witness>[]> {
  const best: (Result<Witness> | undefined)[] = Array.from({ length: problem.count });
  const stages = new Stages(problem);
  const lessons = new Set<string>();
  let transient = false;
  const isOpen = (index: number): boolean =>
    !problem.failed?.includes(index) && (best[index]?.status ?? "unknown") === "unknown";
  const note = (index: number, result: Result<Witness>): void => {
    if (rankOf(result) < rankOf(best[index])) best[index] = result;
  };
  const pose = (machine: Machine): { args: Value[]; goals: Goal[] } => {
    const args = freshArguments(machine, problem.params);
    return { args, goals: problem.pose(machine, args) };
  };
  for (const { strategy, open, isFirstToSkip } of stages.worthTrying(() => [...best.keys()].filter(isOpen))) {
    let m = createMachine(strategy);
    let session = new Session(m, options);
    try {
      const { args, goals } = runToTheEnd(strategy, lessons, pose, (machine) => {
        m = machine;
      }).posed;
      session = new Session(m, options);
      session.comparing = problem.comparing === true;
      stages.noteGoals(m, goals);
      const wanted = goals.some((goal) => goal.inductive)
        ? [...goals.keys()].filter((index) => isOpen(index) || best[index]?.status === "proved")
        : open;
      const attempt = new Attempt(session, problem, args);
      const results = await attempt.settle(new Map(wanted.map((index) => [index, goals[index] as Goal])));
      await problem.review?.(session);
      stages.noteResults(m, results);
      if (isFirstToSkip) for (const index of results.keys()) best[index] = afterSkipping(best[index]);
      const isBroken = isCircular(goals, results);
      for (const [index, result] of results) note(index, isBroken && result.status === "proved" ? CIRCULAR : result);
    } catch (error) {
      if (!isPastLimit(error)) throw error;
      transient ||= error.cause === "time";
      const reason = error instanceof Exhausted ? error.message : "it is nested too deeply to follow";
      const help = "Split the function, or narrow its inputs with `requires`.";
      for (const index of open) note(index, { status: "unknown", reason, at: m.at, help, rank: "solver" });
      stages.noteExhaustion(m);
    }
    transient ||= session.transient;
    if (session.isRefused) break;
  }
  return best.map((result) => {
    if (result && result.status !== "unknown") return result;
    const { reason, at, help } = result ?? CIRCULAR;
    return { status: "unknown", reason, at, help, transient };
  });
}
