// The strategies in the order in which they are tried, and what has to have happened for each to be worth a run.
import type { Machine } from "../state/machine.js";
import type { Strategy } from "../state/strategy.js";
import type { Goal, Problem, RankedDoubt, Result } from "./goal.js";

type Obstacle = (Machine["met"] extends Set<infer Kind> ? Kind : never) | "mixed" | "gap" | "exhausted";

interface Stage extends Strategy {
  /** It is tried only if an earlier run met one of these. */
  after?: Obstacle[];
}

const MAX_HELPER_TERMS = 4_000;

const STAGES: Stage[] = [
  { encoding: "exact", unroll: 66, summarise: true },
  { encoding: "exact", unroll: 66, summarise: true, recover: true, after: ["gap"] },
  { encoding: "exact", unroll: 3, summarise: true, maxHelperTerms: 8 * MAX_HELPER_TERMS, after: ["costly"] },
  { encoding: "exact", unroll: 3, summarise: true, recover: true, depth: 2, after: ["exhausted"] },
  { encoding: "exact", unroll: 3, summarise: true, recover: true, depth: 0, after: ["exhausted"] },
  { encoding: "exact", unroll: 3, summarise: false, after: ["summarised", "unrolled"] },
  { encoding: "exact", unroll: 0, summarise: true, guess: true, after: ["summarised", "unrolled"] },
  { encoding: "exact", unroll: 66, summarise: true, guess: true, after: ["mixed"] },
  { encoding: "exact", unroll: 12, summarise: false, after: ["summarised", "unrolled"] },
  { encoding: "float", unroll: 12, summarise: false, after: ["rounding"] },
];

/** Chooses each strategy from what the earlier runs met. */
export class Stages {
  private readonly met = new Set<Obstacle | "recovered">();
  private readonly unreplayable = new Set<number>();
  /** The goals that rest on code which was taken for an outside call. No way of treating loops or numbers helps them. */
  private readonly unfollowed = new Set<number>();
  /** For some goals, how far loops were unrolled in a run that was cut short, and found no way to fail. */
  private readonly searchedUpTo = new Map<number, number>();
  private readonly problem: Problem<unknown>;

  constructor(problem: Problem<unknown>) {
    this.problem = problem;
  }

  /** Each strategy that could settle one of the goals that are still open, with those goals. */
  *worthTrying(openGoals: () => number[]): Generator<{ strategy: Strategy; open: number[]; isFirstToSkip: boolean }> {
    for (const stage of this.problem.isHasty ? STAGES.slice(0, 1) : STAGES) {
      const open = openGoals().filter((index) => this.mayHelp(stage, index));
      if (open.length === 0 || !this.isCalledFor(stage)) continue;
      const guess = stage.guess || this.problem.comparing;
      const recover = stage.recover || this.met.has("recovered");
      const isFirstToSkip = stage.after?.includes("gap") === true;
      yield { strategy: { maxHelperTerms: MAX_HELPER_TERMS, ...stage, guess, recover }, open, isFirstToSkip };
    }
  }

  private mayHelp(stage: Stage, index: number): boolean {
    // The stages that cut loops short are there to find counterexamples.
    if (!stage.summarise && this.unreplayable.has(index)) return false;
    // Float64 cannot get past that cut either. The exact encoding allows every rounding error, and is the easier to solve.
    if (!stage.summarise && stage.unroll <= (this.searchedUpTo.get(index) ?? -1)) return false;
    return stage.maxHelperTerms !== undefined || !this.unfollowed.has(index);
  }

  private isCalledFor(stage: Stage): boolean {
    const { met } = this;
    const { comparing } = this.problem;
    if (stage.after && !stage.after.some((kind) => met.has(kind))) return false;
    // A comparison needs its guesses at once, and so gains from the stage that adds them only if it unrolled less.
    if (comparing && stage.guess && !met.has("unrolled")) return false;
    // A run that has met the outside has recovered from all that it could already.
    return !(stage.recover && (comparing || (stage.depth === undefined && met.has("outside"))));
  }

  noteGoals(m: Machine, goals: Goal[]): void {
    for (const [index, goal] of goals.entries()) if (goal.cannotReplay) this.unreplayable.add(index);
    const isInductive = goals.some((goal) => goal.inductive);
    // Invariants beside an unrolled loop or a recursive call: the stage that summarises every loop cannot stand in.
    if (!m.strategy.guess && m.summaries.length > 0 && (isInductive || m.met.has("unrolled"))) this.met.add("mixed");
  }

  noteResults(m: Machine, results: Map<number, Result<unknown>>): void {
    const ranked = (rank: RankedDoubt["rank"]): number[] =>
      [...results].flatMap(([index, result]) => (result.status === "unknown" && result.rank === rank ? index : []));
    for (const [index, result] of results)
      if (result.status === "unknown" && result.rank === "cut" && result.hasNoModel)
        this.searchedUpTo.set(index, m.strategy.unroll);
    const behindGaps = ranked("construct");
    if (behindGaps.length > 0) this.met.add("gap");
    if (m.met.has("costly")) for (const index of behindGaps) this.unfollowed.add(index);
    if (m.strategy.recover && m.strategy.depth === undefined) this.met.add("recovered");
    if (m.met.has("outside") && ranked("solver").length > 0) this.met.add("exhausted");
    this.noteRun(m);
  }

  /** The run was too large to finish. */
  noteExhaustion(m: Machine): void {
    this.met.add("unrolled");
    if (m.met.has("outside")) this.met.add("exhausted");
    this.noteRun(m);
  }

  private noteRun(m: Machine): void {
    for (const kind of m.met) this.met.add(kind);
    // Exact rounding is dear, and cannot make up for a value that is arbitrary.
    if (m.approximations.length > 0) this.met.delete("rounding");
  }
}
