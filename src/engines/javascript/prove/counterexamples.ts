// Turns the solver's models into inputs, and runs them. Only a run that fails refutes a goal.
import type { Script } from "../../../ir/script.js";
import type { Constant, Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { Answer } from "../../../solver/runner.js";
import { type Readback, readback } from "../inputs/readback.js";
import type { Model } from "../inputs/value-reader.js";
import type { Value } from "../state/value.js";
import { blameAnswers, blameValues, nothingChanges, nothingFails } from "./blame.js";
import type { Goal, Problem, Result } from "./goal.js";
import type { Session } from "./session.js";

/** Bounds on numbers and on lengths within which a counterexample is looked for first. */
const MODESTY: [number, number][] = [
  [10, 2],
  [100, 3],
  [1e6, 8],
];
const MAX_RETRIES = 2;

/** A goal, with its place among the problem's. */
export interface NumberedGoal extends Goal {
  index: number;
}

function modelOf(reader: Readback, values: readonly (Constant | undefined)[]): Model {
  const byTerm = new Map(reader.terms.map((term, i) => [term, values[i]]));
  return (term) => byTerm.get(term);
}

function sizesToTry(isSmallOnly: boolean, hasSummary: boolean): [size: number, length: number][] {
  if (isSmallOnly) return MODESTY.slice(0, 2);
  return hasSummary ? [] : MODESTY;
}

/** A run in which no call fails is the easier one to believe, so the smallest one with a failure is tried last. */
function withoutFailuresFirst(modest: Term[], noCallFails: Term): Term[] {
  if (noCallFails === t.TRUE) return modest;
  const smallWithoutFailures = modest.slice(0, 2).map((each) => t.and(each, noCallFails));
  return [...smallWithoutFailures, noCallFails, ...modest.slice(0, 1)];
}

export class Counterexamples<Witness> {
  private readonly session: Session;
  private readonly problem: Problem<Witness>;
  private readonly args: Value[];
  private readback: Readback | undefined;

  constructor(session: Session, problem: Problem<Witness>, args: Value[]) {
    this.session = session;
    this.problem = problem;
    this.args = args;
  }

  get reader(): Readback | undefined {
    const { m } = this.session;
    const calls = m.events.filter((event) => event.kind === "call");
    const read = (): undefined => {
      this.readback = readback(m, this.problem.params, this.args, calls);
    };
    if (!this.readback) m.aside(m.root, read, true);
    return this.readback;
  }

  /** Runs the inputs that a goal wants tried although it is proved. */
  async inTrials({ index, trials = [] }: NumberedGoal): Promise<Result<Witness> | undefined> {
    const reader = trials.length > 0 ? this.reader : undefined;
    const fails = async (condition: Term): Promise<Result<Witness> | undefined> => {
      const answer = await this.session.ask(condition, "tidying", reader?.terms);
      if (answer.status !== "sat" || !reader) return undefined;
      const inputs = reader.inputs(modelOf(reader, answer.values));
      const witness = await this.problem.confirm(inputs, index);
      return witness === undefined ? undefined : { status: "refuted", inputs, witness };
    };
    for (const conditions of trials) {
      let outcome: Result<Witness> | undefined;
      for (const condition of conditions) {
        outcome = await fails(condition);
        if (!outcome) break;
      }
      if (outcome) return outcome;
    }
    return undefined;
  }

  /** `first` is the answer to the condition by itself. Smaller inputs are tried before its model is. */
  async under(
    goal: NumberedGoal,
    condition: Term,
    first: Answer,
    retries: number = MAX_RETRIES,
  ): Promise<Result<Witness> | undefined> {
    if (this.problem.isHasty) return undefined;
    const { session, reader } = this;
    if (!reader || goal.cannotReplay) return undefined;
    const tried: Term[] = [];
    const confirmed = async (answer: Answer): Promise<Result<Witness> | undefined> => {
      if (answer.status !== "sat") return undefined;
      const model = modelOf(reader, answer.values);
      const inputs = reader.inputs(model);
      const script = reader.script(model);
      const witness = await this.problem.confirm(inputs, goal.index, script);
      tried.push(reader.differs(model));
      if (witness === undefined) return undefined;
      const isDoubtful = !goal.speaksOfCalls && (await this.dependsOnPackages(condition, model, script));
      if (!isDoubtful) return { status: "refuted", inputs, witness };
      const blame = blameAnswers(script as Script) ?? blameValues(script as Script);
      return { status: "unknown", ...blame, rank: "outside" };
    };
    if (session.isSlow) return goal.trials ? undefined : confirmed(first);
    // A model of a loop's summary is seldom a real run, and a later stage unrolls the loop.
    const hasSummary = session.m.summaries.length > 0;
    if (hasSummary && !session.m.strategy.guess) return undefined;
    // The sandbox's stack is smaller than Node's, so an overflow shows a fault only on a small input.
    const isSmallOnly = goal.trials !== undefined;
    const modest = sizesToTry(isSmallOnly, hasSummary).map(([size, length]) => reader.modest(size, length));
    const triesOfAnySize = hasSummary ? 1 : 1 + retries;
    const ofAnySize: Term[] = first.status === "sat" && !isSmallOnly ? Array(triesOfAnySize).fill(t.TRUE) : [];
    // A replay's stand-ins change nothing.
    const replayable = nothingChanges(session.m);
    for (const preference of [...withoutFailuresFirst(modest, nothingFails(session.m)), ...ofAnySize]) {
      const answer = await session.ask(t.and(condition, replayable, preference, ...tried), "tidying", reader.terms);
      const found = await confirmed(answer);
      if (found || (answer.status !== "sat" && preference === t.TRUE)) return found;
    }
    return undefined;
  }

  /** Whether the same inputs could keep the goal, if packages answered otherwise. */
  private async dependsOnPackages(violation: Term, model: Model, script: Script | undefined): Promise<boolean> {
    const { session, reader } = this;
    const usesPackages = script && (script.calls.some(({ isOpen }) => isOpen) || Object.keys(script.values).length > 0);
    if (!usesPackages || !reader || this.problem.comparing) return false;
    const anyFails = script.calls.some(({ isOpen, outcome }) => isOpen && /throws|rejects/.test(outcome));
    const calm = t.and(nothingChanges(session.m), anyFails ? t.TRUE : nothingFails(session.m));
    const keepsGoal = t.and(reader.sameChoices(model), calm, t.not(violation));
    const answer = await session.ask(keepsGoal, "invariant");
    return answer.status !== "unsat";
  }
}
