// Settles goals by trying one strategy after another. Every strategy over-approximates, so any of them can prove a
// goal; a model is only a candidate, which refutes a goal once it has been confirmed by running.
import type { Script } from "../../../ir/script.js";
import type { Param } from "../../../ir/type.js";
import type { Constant, Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { Answer } from "../../../solver/runner.js";
import type { Doubt, Inputs, Outcome, ProofOptions } from "../api.js";
import { freshArguments } from "../inputs/parameters.js";
import { type Model, type Readback, readback } from "../inputs/readback.js";
import { createMachine } from "../language/interpreter.js";
import { boundaryOf, configure } from "../outside/boundary.js";
import { TooCostly } from "../outside/helpers.js";
import { Exhausted } from "../state/budget.js";
import type { Gap, Machine, Remark } from "../state/machine.js";
import type { Strategy } from "../state/strategy.js";
import type { Value } from "../state/value.js";
import { blameAnswers, blameOutside, blameValues, missingFields, nothingChanges, nothingFails } from "./blame.js";
import { settleInvariants } from "./invariants.js";
import { Session } from "./session.js";

/** It is proved when neither the violation nor any gap can be reached. */
export interface Goal {
  violation: Term;
  gaps: Gap[];
  /** The run assumed the other goals, of smaller calls. */
  inductive?: boolean;
  /** Parts of the violation that have an explanation of their own. */
  causes?: (Remark & { when: Term })[];
  /** It fails if some answers of the outside make it fail, even if they are a package's. */
  speaksOfCalls?: boolean;
  /** No other goal rests on it, even in a proof by induction. */
  isIndependent?: boolean;
  /** No run could show that it fails. */
  cannotReplay?: boolean;
  /** Inputs to try although it is proved. It is refuted if a run fails for each condition of one list, in turn. */
  trials?: Term[][];
  /** Gives a narrower violation, once the loops' invariants are known. */
  sharpen?(session: Session): Promise<Pick<Goal, "violation" | "causes">>;
}

export interface Problem<Witness> {
  params: readonly Param[];
  /** How many goals `pose` gives. */
  count: number;
  pose(m: Machine, args: Value[]): Goal[];
  confirm(inputs: Inputs, goal: number, script?: Script): Witness | undefined | Promise<Witness | undefined>;
  onRefuted?(inputs: Inputs, witness: Witness): void;
  /** Goals that are known to be false. */
  failed?: number[];
  /** The goal is that two functions behave alike. */
  comparing?: boolean;
  /** Only the first strategy is tried, and no counterexample is looked for. */
  isHasty?: boolean;
  /** Is shown each run once its goals have been tried. */
  review?(session: Session): Promise<void>;
}

interface Stage extends Strategy {
  /** It is tried only if an earlier run met one of these. */
  after?: ((Machine["met"] extends Set<infer Kind> ? Kind : never) | "mixed" | "gap" | "exhausted")[];
}

const MAX_HELPER_TERMS = 4_000;

export const STAGES: Stage[] = [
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

/** Bounds on numbers and on lengths within which a counterexample is looked for first. */
const MODESTY: [number, number][] = [
  [10, 2],
  [100, 3],
  [1e6, 8],
];
const MAX_RETRIES = 2;
const MAX_RESTARTS = 6;

/** The more it says about the user's code, the earlier it stands. */
const RANKS = ["outside", "construct", "hint", "loop", "approximation", "solver", "cut"] as const;
type Ranked = Doubt & { rank: (typeof RANKS)[number] };

class Attempt<Witness> {
  private readonly session: Session;
  private readonly problem: Problem<Witness>;
  private readonly args: Value[];
  private readback: Readback | undefined;
  private hints: Remark[] = [];
  /** The goal that is being settled. */
  private goal: Goal | undefined;

  constructor(session: Session, problem: Problem<Witness>, args: Value[]) {
    this.session = session;
    this.problem = problem;
    this.args = args;
  }

  async settle(goals: Map<number, Goal>): Promise<Map<number, Outcome<Witness> | Ranked>> {
    const { session } = this;
    const doubtsOf = ({ violation, gaps }: Goal): Term[] => [violation, ...gaps.map(({ when }) => when)];
    if (t.anyOf([...goals.values()].flatMap(doubtsOf)) !== t.FALSE) this.hints = await settleInvariants(session);
    for (const goal of goals.values()) Object.assign(goal, await goal.sharpen?.(session));
    const doubts = [...goals.values()].flatMap(doubtsOf);
    const outcomes = new Map<number, Outcome<Witness> | Ranked>();
    const several = new Set(doubts.filter((term) => term !== t.FALSE)).size > 1;
    const together = several && !this.isSlow && (await session.ask(t.anyOf(doubts), "invariant")).status === "unsat";
    for (const [index, goal] of goals) {
      const outcome: Outcome<Witness> | Ranked = together ? { status: "proved" } : await this.settleOne(index, goal);
      const final = (outcome.status !== "refuted" && (await this.failedTrial(index, goal))) || outcome;
      if (final.status === "refuted") this.problem.onRefuted?.(final.inputs, final.witness);
      outcomes.set(index, final);
    }
    return outcomes;
  }

  private async failedTrial(index: number, { trials = [] }: Goal): Promise<Outcome<Witness> | undefined> {
    const reader = trials.length > 0 ? this.reader : undefined;
    const fails = async (condition: Term): Promise<Outcome<Witness> | undefined> => {
      const answer = await this.session.ask(condition, "tidying", reader?.terms);
      if (answer.status !== "sat" || !reader) return undefined;
      const values = new Map(reader.terms.map((term, i) => [term, answer.values[i]]));
      const inputs = reader.inputs((term) => values.get(term));
      const witness = await this.problem.confirm(inputs, index);
      return witness === undefined ? undefined : { status: "refuted", inputs, witness };
    };
    for (const conditions of trials) {
      let outcome: Outcome<Witness> | undefined;
      for (const condition of conditions) {
        outcome = await fails(condition);
        if (!outcome) break;
      }
      if (outcome) return outcome;
    }
    return undefined;
  }

  private async settleOne(index: number, goal: Goal): Promise<Outcome<Witness> | Ranked> {
    const { session } = this;
    const { violation, gaps } = goal;
    this.goal = goal;
    const answer = await session.ask(violation, "proof", this.isSlow ? this.reader?.terms : []);
    const found = answer.status === "unsat" ? undefined : await this.counterexample(violation, index, answer);
    if (found) return found;
    const whens = gaps.map(({ when }) => when);
    const open = await session.ask(t.anyOf(whens), "proof", whens);
    if (open.status !== "unsat") {
      const { reason, at, help, cut } =
        (open.status === "sat" && gaps.find((_, i) => open.values[i])) || (gaps[0] as Gap);
      const beyond = cut || this.isSlow ? undefined : await this.counterexample(t.anyOf(whens), index, open, 0);
      return (
        beyond ??
        this.blamedOnHint(cut) ?? {
          status: "unknown",
          reason,
          at,
          help,
          rank: cut && !session.m.strategy.summarise ? "cut" : "construct",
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

  private async blamedOnOutside({ violation, causes = [] }: Goal): Promise<Ranked | undefined> {
    const { session } = this;
    if (this.problem.comparing && causes.length === 0) return undefined;
    for (const { when, ...remark } of causes)
      if ((await session.ask(when, "invariant")).status !== "unsat")
        return { status: "unknown", ...remark, rank: "outside" };
    const blame = await blameOutside(session, violation, session.m.summaries.length > 0 ? undefined : this.reader);
    return blame && { status: "unknown", ...blame, rank: "outside" };
  }

  /** Whether the same inputs could keep the goal, if packages answered otherwise. */
  private async dependsOnPackages(violation: Term, model: Model, script: Script | undefined): Promise<boolean> {
    const { session, reader } = this;
    const usesPackages = script && (script.calls.some(({ isOpen }) => isOpen) || Object.keys(script.values).length > 0);
    if (!usesPackages || !reader || this.goal?.speaksOfCalls || this.problem.comparing) return false;
    const anyFails = script.calls.some(({ isOpen, outcome }) => isOpen && /throws|rejects/.test(outcome));
    const calm = t.and(nothingChanges(session.m), anyFails ? t.TRUE : nothingFails(session.m));
    return (
      (await session.ask(t.and(reader.sameChoices(model), calm, t.not(violation)), "invariant")).status !== "unsat"
    );
  }

  private blamedOnHint(cut: boolean | undefined): Ranked | undefined {
    return this.hints[0] && !cut ? { status: "unknown", ...this.hints[0], rank: "hint" } : undefined;
  }

  private explain(undecided: string | undefined): Ranked {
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

  private get reader(): Readback | undefined {
    const { m } = this.session;
    const calls = m.events.filter((event) => event.kind === "call");
    const read = (): undefined => {
      this.readback = readback(m, this.problem.params, this.args, calls);
    };
    if (!this.readback) m.aside(m.root, read, true);
    return this.readback;
  }

  /** `first` is the answer to the condition by itself. Smaller inputs are tried before its model is. */
  private async counterexample(
    condition: Term,
    index: number,
    first: Answer,
    retries = MAX_RETRIES,
  ): Promise<Outcome<Witness> | Ranked | undefined> {
    if (this.problem.isHasty) return undefined;
    const { session, reader } = this;
    if (!reader || this.goal?.cannotReplay) return undefined;
    const tried: Term[] = [];
    const confirmed = async (answer: Answer): Promise<Outcome<Witness> | Ranked | undefined> => {
      if (answer.status !== "sat") return undefined;
      const values = new Map(reader.terms.map((term, i) => [term, answer.values[i]]));
      const model = (term: Term): Constant | undefined => values.get(term);
      const inputs = reader.inputs(model);
      const script = reader.script(model);
      const witness = await this.problem.confirm(inputs, index, script);
      tried.push(reader.differs(model));
      if (witness === undefined) return undefined;
      if (!(await this.dependsOnPackages(condition, model, script))) return { status: "refuted", inputs, witness };
      const blame = blameAnswers(script as Script) ?? blameValues(script as Script);
      return { status: "unknown", ...blame, rank: "outside" };
    };
    if (this.isSlow) return this.goal?.trials ? undefined : confirmed(first);
    // A model of a loop's summary is seldom a real run, and a later stage unrolls the loop.
    const once = session.m.summaries.length > 0;
    if (once && !session.m.strategy.guess) return undefined;
    // The sandbox's stack is smaller than Node's, so an overflow shows a fault only on a small input.
    const isSmallOnly = this.goal?.trials !== undefined;
    const modest = (once && !isSmallOnly ? [] : MODESTY.slice(0, isSmallOnly ? 2 : undefined)).map(([size, length]) =>
      reader.modest(size, length),
    );
    const plain: Term[] = Array(first.status === "sat" && !isSmallOnly ? 1 + (once ? 0 : retries) : 0).fill(t.TRUE);
    // A replay's stand-ins change nothing, and a story in which no call fails is the easier one to believe.
    const replayable = nothingChanges(session.m);
    const calm = nothingFails(session.m);
    const preferences =
      calm === t.TRUE ? modest : [...modest.slice(0, 2).map((each) => t.and(each, calm)), calm, ...modest.slice(0, 1)];
    for (const preference of [...preferences, ...plain]) {
      const answer = await session.ask(t.and(condition, replayable, preference, ...tried), "tidying", reader.terms);
      const found = await confirmed(answer);
      if (found || (answer.status !== "sat" && preference === t.TRUE)) return found;
    }
    return undefined;
  }

  /** A query in Float64 is too dear to repeat for its model. */
  private get isSlow(): boolean {
    return this.session.m.strategy.encoding === "float";
  }
}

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

export async function search<Witness>(problem: Problem<Witness>, options: ProofOptions): Promise<Outcome<Witness>[]> {
  const results: (Outcome<Witness> | Ranked | undefined)[] = Array.from({ length: problem.count });
  const met = new Set<string>();
  const lessons = new Set<string>();
  const unreplayable = new Set<number>();
  /** The goals that rest on code which was taken for an outside call. No way of treating loops or numbers helps them. */
  const unfollowed = new Set<number>();
  let transient = false;
  const isOpen = (index: number): boolean =>
    !problem.failed?.includes(index) && (results[index]?.status ?? "unknown") === "unknown";
  const note = (index: number, outcome: Outcome<Witness> | Ranked): void => {
    const rank = (one: typeof outcome | undefined): number =>
      !one ? RANKS.length : "rank" in one ? RANKS.indexOf(one.rank) : -1;
    if (rank(outcome) < rank(results[index])) results[index] = outcome;
  };
  for (const stage of problem.isHasty ? STAGES.slice(0, 1) : STAGES) {
    // The stages that cut loops short are there to find counterexamples.
    const open = [...results.keys()]
      .filter((index) => isOpen(index) && (stage.summarise || !unreplayable.has(index)))
      .filter((index) => stage.maxHelperTerms !== undefined || !unfollowed.has(index));
    if (open.length === 0) continue;
    if (stage.after && !stage.after.some((kind) => met.has(kind))) continue;
    // A comparison needs its guesses at once, and so gains from the stage that adds them only if it unrolled less.
    if (problem.comparing && stage.guess && !met.has("unrolled")) continue;
    // A run that has met the outside has recovered from all that it could already.
    if (stage.recover && (problem.comparing || (stage.depth === undefined && met.has("outside")))) continue;
    const strategy = {
      maxHelperTerms: MAX_HELPER_TERMS,
      ...stage,
      guess: stage.guess || problem.comparing,
      recover: stage.recover || met.has("recovered"),
    };
    let m = createMachine(strategy);
    let session = new Session(m, options);
    try {
      const pose = (machine: Machine): { args: Value[]; goals: Goal[] } => {
        const given = freshArguments(machine, problem.params);
        return { args: given, goals: problem.pose(machine, given) };
      };
      const { args, goals } = runToTheEnd(strategy, lessons, pose, (machine) => {
        m = machine;
      }).posed;
      session = new Session(m, options);
      session.comparing = problem.comparing === true;
      for (const [index, goal] of goals.entries()) if (goal.cannotReplay) unreplayable.add(index);
      const inductive = goals.some((goal) => goal.inductive);
      // Invariants beside an unrolled loop or a recursive call: the stage that summarises every loop cannot stand in.
      if (!m.strategy.guess && m.summaries.length > 0 && (inductive || m.met.has("unrolled"))) met.add("mixed");
      const wanted = inductive
        ? [...goals.keys()].filter((index) => isOpen(index) || results[index]?.status === "proved")
        : open;
      const outcomes = await new Attempt(session, problem, args).settle(
        new Map(wanted.map((index) => [index, goals[index] as Goal])),
      );
      await problem.review?.(session);
      if ([...outcomes.values()].some((outcome) => "rank" in outcome && outcome.rank === "construct")) met.add("gap");
      if (stage.recover && stage.depth === undefined) met.add("recovered");
      for (const [index, outcome] of m.met.has("costly") ? outcomes : [])
        if ("rank" in outcome && outcome.rank === "construct") unfollowed.add(index);
      if (
        m.met.has("outside") &&
        [...outcomes.values()].some((outcome) => "rank" in outcome && outcome.rank === "solver")
      )
        met.add("exhausted");
      const broken =
        inductive &&
        (goals.some((goal, index) => !outcomes.has(index) && !goal.isIndependent) ||
          [...outcomes].some(([index, { status }]) => status !== "proved" && !goals[index]?.isIndependent));
      for (const [index, outcome] of outcomes) note(index, broken && outcome.status === "proved" ? CIRCULAR : outcome);
    } catch (error) {
      if (!(error instanceof Exhausted || (error instanceof RangeError && /call stack/.test(error.message))))
        throw error;
      transient ||= error.cause === "time";
      const reason = error instanceof Exhausted ? error.message : "it is nested too deeply to follow";
      for (const index of open)
        note(index, {
          status: "unknown",
          reason,
          at: m.at,
          help: "Split the function, or narrow its inputs with `requires`.",
          rank: "solver",
        });
      met.add("unrolled");
      if (m.met.has("outside")) met.add("exhausted");
    }
    transient ||= session.transient;
    if (session.isRefused) break;
    for (const kind of m.met) met.add(kind);
    // Exact rounding is dear, and cannot make up for a value that is arbitrary.
    if (m.approximations.length > 0) met.delete("rounding");
  }
  return results.map((result) => {
    if (result && result.status !== "unknown") return result;
    const { reason, at, help } = result ?? CIRCULAR;
    return { status: "unknown", reason, at, help, transient };
  });
}

const CIRCULAR: Ranked = {
  status: "unknown",
  reason: "its recursive calls rely on the whole contract, and another part of that is not proved",
  rank: "solver",
};
