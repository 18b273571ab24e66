// Settles the goals of one symbolic run: each is proved, refuted, or left open with the likeliest reason.
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { Gap, Remark } from "../state/machine.js";
import type { Value } from "../state/value.js";
import { blameOutside, missingFields } from "./blame.js";
import { Counterexamples, type NumberedGoal } from "./counterexamples.js";
import type { Goal, Problem, RankedDoubt, Result } from "./goal.js";
import { settleInvariants } from "./invariants.js";
import type { Session } from "./session.js";

const doubtsOf = ({ violation, gaps }: Goal): Term[] => [violation, ...gaps.map(({ when }) => when)];

export class Attempt<Witness> {
  private readonly session: Session;
  private readonly problem: Problem<Witness>;
  private readonly counterexamples: Counterexamples<Witness>;
  private hints: Remark[] = [];

  constructor(session: Session, problem: Problem<Witness>, args: Value[]) {
    this.session = session;
    this.problem = problem;
    this.counterexamples = new Counterexamples(session, problem, args);
  }

  async settle(goals: Map<number, Goal>): Promise<Map<number, Result<Witness>>> {
    const { session } = this;
    if (t.anyOf([...goals.values()].flatMap(doubtsOf)) !== t.FALSE) this.hints = await settleInvariants(session);
    for (const goal of goals.values()) Object.assign(goal, await goal.sharpen?.(session));
    const doubts = [...goals.values()].flatMap(doubtsOf);
    const several = new Set(doubts.filter((term) => term !== t.FALSE)).size > 1;
    const together = several && !session.isSlow && (await session.ask(t.anyOf(doubts), "invariant")).status === "unsat";
    const results = new Map<number, Result<Witness>>();
    for (const [index, each] of goals) {
      const goal = { ...each, index };
      const outcome: Result<Witness> = together ? { status: "proved" } : await this.settleOne(goal);
      const final = (outcome.status !== "refuted" && (await this.counterexamples.inTrials(goal))) || outcome;
      if (final.status === "refuted") this.problem.onRefuted?.(final.inputs, final.witness);
      results.set(index, final);
    }
    return results;
  }

  private async settleOne(goal: NumberedGoal): Promise<Result<Witness>> {
    const { session } = this;
    const { violation, gaps } = goal;
    const answer = await session.ask(violation, "proof", session.isSlow ? this.counterexamples.reader?.terms : []);
    const found = answer.status === "unsat" ? undefined : await this.counterexamples.under(goal, violation, answer);
    if (found) return found;
    const whens = gaps.map(({ when }) => when);
    const open = await session.ask(t.anyOf(whens), "proof", whens);
    if (open.status !== "unsat") {
      const { reason, at, help, cut } =
        (open.status === "sat" && gaps.find((_, i) => open.values[i])) || (gaps[0] as Gap);
      const beyond =
        cut || session.isSlow ? undefined : await this.counterexamples.under(goal, t.anyOf(whens), open, 0);
      return (
        beyond ??
        this.blamedOnHint(cut) ?? {
          status: "unknown",
          reason,
          at,
          help,
          rank: cut && !session.m.strategy.summarise ? "cut" : "construct",
          hasNoModel: answer.status !== "sat",
        }
      );
    }
    if (answer.status === "unsat") return { status: "proved" };
    const blamed =
      this.blamedOnHint(false) ??
      (answer.status === "sat" || goal.causes ? await this.blamedOnOutside(goal) : undefined);
    const doubt = blamed ?? this.explain(answer.status === "unknown" ? answer.reason : undefined);
    // A dropped guard looks just like this when a replay cannot get as far as the call.
    const advice =
      "The prover sees a path on which the clause may fail, so first check the guards on the way to the call.";
    return goal.speaksOfCalls && answer.status === "sat"
      ? { ...doubt, help: `${advice} ${doubt.help ?? ""}`.trim() }
      : doubt;
  }

  private async blamedOnOutside({ violation, causes = [] }: Goal): Promise<RankedDoubt | undefined> {
    const { session } = this;
    if (this.problem.comparing && causes.length === 0) return undefined;
    for (const { when, ...remark } of causes)
      if ((await session.ask(when, "invariant")).status !== "unsat")
        return { status: "unknown", ...remark, rank: "outside" };
    const blame = await blameOutside(
      session,
      violation,
      session.m.summaries.length > 0 ? undefined : this.counterexamples.reader,
    );
    return blame && { status: "unknown", ...blame, rank: "outside" };
  }

  private blamedOnHint(cut: boolean | undefined): RankedDoubt | undefined {
    return this.hints[0] && !cut ? { status: "unknown", ...this.hints[0], rank: "hint" } : undefined;
  }

  private explain(undecided: string | undefined): RankedDoubt {
    const { summaries, approximations } = this.session.m;
    const [loop] = summaries;
    const [rough] = approximations;
    const fields = missingFields(this.session.m);
    if (loop) {
      const help =
        "State what holds at the start of each iteration in a `// @invariant` comment above the loop, or bound the input with `requires`.";
      return {
        status: "unknown",
        reason: "no invariant was found for the loop that is strong enough",
        at: loop.at,
        help: fields ?? help,
        rank: "loop",
      };
    }
    if (rough)
      return {
        status: "unknown",
        reason: `it depends on ${rough.reason}`,
        at: rough.at,
        help: fields,
        rank: "approximation",
      };
    const failure = this.problem.comparing ? "on which the two differ" : "that fails when it is run";
    const reason = undecided ?? `the solver found neither a proof nor an input ${failure}`;
    return {
      status: "unknown",
      reason,
      help: fields ?? "Narrow the inputs with `requires`, or split the clause.",
      rank: "solver",
    };
  }
}
