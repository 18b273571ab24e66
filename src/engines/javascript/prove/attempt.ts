// Settles the goals of one symbolic run: each is proved, refuted, or left open with the likeliest reason.
//
// A goal is proved if the solver shows that neither its violation nor any of its gaps can be reached. It is refuted
// only by an input that fails when it is run.
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { Answer } from "../../../solver/runner.js";
import type { Gap, Remark } from "../state/machine.js";
import type { Value } from "../state/value.js";
import { blameOutside, missingFields } from "./blame.js";
import { Counterexamples, type NumberedGoal } from "./counterexamples.js";
import type { Goal, Problem, RankedDoubt, Result } from "./goal.js";
import { settleInvariants } from "./invariants.js";
import type { Session } from "./session.js";

const LOOP_HELP =
  "State what holds at the start of each iteration in a `// @invariant` comment above the loop, or bound the input with `requires`.";
const GUARD_HELP =
  "The prover sees a path on which the clause may fail, so first check the guards on the way to the call.";

/** The conditions that have to be unreachable for a goal to be proved. */
const doubtsOf = ({ violation, gaps }: Goal): Term[] => [violation, ...gaps.map(({ when }) => when)];

export class Attempt<Witness> {
  private readonly session: Session;
  private readonly problem: Problem<Witness>;
  private readonly counterexamples: Counterexamples<Witness>;
  /** What is wrong with those of the user's `// @invariant` hints that were not proved. */
  private failedHints: Remark[] = [];

  constructor(session: Session, problem: Problem<Witness>, args: Value[]) {
    this.session = session;
    this.problem = problem;
    this.counterexamples = new Counterexamples(session, problem, args);
  }

  async settle(goals: Map<number, Goal>): Promise<Map<number, Result<Witness>>> {
    const { session } = this;
    const allDoubts = (): Term[] => [...goals.values()].flatMap(doubtsOf);
    if (t.anyOf(allDoubts()) !== t.FALSE) this.failedHints = await settleInvariants(session);
    for (const goal of goals.values()) Object.assign(goal, await goal.sharpen?.(session));
    const areAllProved = await this.rulesOutTogether(allDoubts());

    const results = new Map<number, Result<Witness>>();
    for (const [index, each] of goals) {
      const goal = { ...each, index };
      let result: Result<Witness> = areAllProved ? { status: "proved" } : await this.settleOne(goal);
      if (result.status !== "refuted") result = (await this.counterexamples.inTrials(goal)) ?? result;
      if (result.status === "refuted") this.problem.onRefuted?.(result.inputs, result.witness);
      results.set(index, result);
    }
    return results;
  }

  /** Most goals hold, so one cheap query about all of them usually saves a query for each. */
  private async rulesOutTogether(doubts: Term[]): Promise<boolean> {
    const distinct = new Set(doubts.filter((term) => term !== t.FALSE));
    if (distinct.size <= 1 || this.session.isSlow) return false;
    const answer = await this.session.ask(t.anyOf(doubts), "invariant");
    return answer.status === "unsat";
  }

  private async settleOne(goal: NumberedGoal): Promise<Result<Witness>> {
    const { session, counterexamples } = this;
    const termsToRead = session.isSlow ? counterexamples.reader?.terms : [];
    const answer = await session.ask(goal.violation, "proof", termsToRead);
    if (answer.status !== "unsat") {
      const found = await counterexamples.under(goal, goal.violation, answer);
      if (found) return found;
    }
    const atGap = await this.settleGaps(goal, answer);
    if (atGap) return atGap;
    return answer.status === "unsat" ? { status: "proved" } : this.likeliestDoubt(goal, answer);
  }

  /** Returns nothing if no gap can be reached. `violated` is what the solver said of the goal's violation. */
  private async settleGaps(goal: NumberedGoal, violated: Answer): Promise<Result<Witness> | undefined> {
    const { session } = this;
    const conditions = goal.gaps.map(({ when }) => when);
    const answer = await session.ask(t.anyOf(conditions), "proof", conditions);
    if (answer.status === "unsat") return undefined;
    const reached = answer.status === "sat" ? goal.gaps.find((_, i) => answer.values[i]) : undefined;
    const { reason, at, help, cut } = reached ?? (goal.gaps[0] as Gap);
    // The sandbox can run what the prover cannot follow, so an input that reaches the gap may still refute the goal.
    if (!cut && !session.isSlow) {
      const found = await this.counterexamples.under(goal, t.anyOf(conditions), answer, 0);
      if (found) return found;
    }
    const ofHint = cut ? undefined : this.blamedOnHint();
    if (ofHint) return ofHint;
    const rank = cut && !session.m.strategy.summarise ? "cut" : "construct";
    return { status: "unknown", reason, at, help, rank, hasNoModel: violated.status !== "sat" };
  }

  /** Why the violation was not ruled out, although no input was found that fails. */
  private async likeliestDoubt(goal: Goal, answer: Answer): Promise<RankedDoubt> {
    const hasModel = answer.status === "sat";
    let doubt = this.blamedOnHint();
    if (hasModel || goal.causes) doubt ??= await this.blamedOnOutside(goal);
    doubt ??= this.blamedOnProver(answer.status === "unknown" ? answer.reason : undefined);
    // A dropped guard looks just like this when a replay cannot get as far as the call.
    if (goal.speaksOfCalls && hasModel) return { ...doubt, help: `${GUARD_HELP} ${doubt.help ?? ""}`.trim() };
    return doubt;
  }

  private async blamedOnOutside({ violation, causes = [] }: Goal): Promise<RankedDoubt | undefined> {
    const { session } = this;
    if (this.problem.comparing && causes.length === 0) return undefined;
    for (const { when, ...remark } of causes) {
      const answer = await session.ask(when, "invariant");
      if (answer.status !== "unsat") return { status: "unknown", ...remark, rank: "outside" };
    }
    const hasSummarisedLoop = session.m.summaries.length > 0;
    const reader = hasSummarisedLoop ? undefined : this.counterexamples.reader;
    const blame = await blameOutside(session, violation, reader);
    return blame && { status: "unknown", ...blame, rank: "outside" };
  }

  private blamedOnHint(): RankedDoubt | undefined {
    const [hint] = this.failedHints;
    return hint && { status: "unknown", ...hint, rank: "hint" };
  }

  /** Blames a loop's summary, an approximation or the solver. `undecided` is the solver's reason for giving up. */
  private blamedOnProver(undecided: string | undefined): RankedDoubt {
    const { m } = this.session;
    const [loop] = m.summaries;
    const [approximation] = m.approximations;
    const fieldsHelp = missingFields(m);
    if (loop) {
      const reason = "no invariant was found for the loop that is strong enough";
      return { status: "unknown", reason, at: loop.at, help: fieldsHelp ?? LOOP_HELP, rank: "loop" };
    }
    if (approximation) {
      const reason = `it depends on ${approximation.reason}`;
      return { status: "unknown", reason, at: approximation.at, help: fieldsHelp, rank: "approximation" };
    }
    const failure = this.problem.comparing ? "on which the two differ" : "that fails when it is run";
    const reason = undecided ?? `the solver found neither a proof nor an input ${failure}`;
    const help = fieldsHelp ?? "Narrow the inputs with `requires`, or split the clause.";
    return { status: "unknown", reason, help, rank: "solver" };
  }
}
