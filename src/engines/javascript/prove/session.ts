// Asks the solver about one symbolic run. Each query gets the facts that it needs, a budget of work and a tactic.
// Cheaper forms of it are tried first: a slice of it, then one without nonlinear arithmetic, then one without strings.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { type Answer, QUICK_TACTIC, USUAL_PRICE } from "../../../solver/runner.js";
import type { ProofOptions } from "../api.js";
import type { Machine } from "../state/machine.js";
import { rebuilt } from "../state/terms.js";
import { sliceOf } from "./slicing.js";
import { withoutStrings } from "./string-free.js";

/** Z3's units of work. */
const BUDGETS = { proof: 3_000_000, invariant: 600_000, tidying: 300_000 } as const;
type Purpose = keyof typeof BUDGETS;
/** A unit of bit-blasting is much quicker than most, and a unit of nonlinear arithmetic much slower. */
const FLOAT_FACTOR = 12;
const NONLINEAR_FACTOR = 0.4;
/** In units of a budget of work, as measured. */
const PRICES = { floats: 1.5, nonlinear: 10, strings: 5 } as const;
/** After this many undecided queries a run has shown that it is too hard. */
const MAX_UNDECIDED = 6;
/** Z3 does not count its work on strings, and past this size it often runs until the watchdog stops it. */
const MAX_TERMS_WITH_STRINGS = 1000;
const MIN_TERMS_SLICED_AWAY = 1000;
const WATCHDOG_SECONDS = 60;
const FLOAT_TACTIC = "(then simplify propagate-values fpa2bv simplify bit-blast smt)";
/** Z3's older arithmetic is a third quicker on the many small queries about invariants, but weak beyond sums. */
const SIMPLEX_TACTIC = "(then simplify solve-eqs (using-params smt :arith.solver 2))";

function isNonlinear({ op, args }: Term): boolean {
  if (op === "*") return args.every((arg) => arg.value === undefined);
  return (op === "/" || op === "div" || op === "mod") && args[1]?.value === undefined;
}

function priceOf(parts: Term[]): number {
  if (parts.some(({ sort }) => sort === t.FLOAT)) return PRICES.floats;
  if (parts.some(isNonlinear)) return PRICES.nonlinear;
  return parts.some(({ op }) => op.startsWith("str.")) ? PRICES.strings : USUAL_PRICE;
}

function budgetFactorOf(parts: Term[]): number {
  if (parts.some(({ sort }) => sort === t.FLOAT)) return FLOAT_FACTOR;
  return parts.some(isNonlinear) ? NONLINEAR_FACTOR : 1;
}

function isLinearArithmetic(term: Term): boolean {
  if (![t.BOOL, t.INT, t.REAL].includes(term.sort)) return false;
  return !isNonlinear(term) && !["to_int", "div", "mod"].includes(term.op);
}

const canBeBitBlasted = ({ sort, op }: Term): boolean => ![t.INT, t.REAL, t.STRING].includes(sort) && op !== "call";

function tacticFor(parts: Term[], isSifting: boolean): string {
  const hasFloats = parts.some(({ sort }) => sort === t.FLOAT);
  if (hasFloats && parts.every(canBeBitBlasted)) return FLOAT_TACTIC;
  if (isSifting && parts.every(isLinearArithmetic)) return SIMPLEX_TACTIC;
  return QUICK_TACTIC;
}

/** Treats products and quotients of unknowns as arbitrary functions, which is enough where both sides do the same. */
function linearised(terms: readonly Term[]): Term[] {
  const results = new Map<Term, Term>();
  for (const term of t.subterms(terms)) {
    const args = term.args.map((arg) => results.get(arg) as Term);
    results.set(term, isNonlinear(term) ? t.call(`nonlinear ${term.op}`, term.sort, args) : rebuilt(term, args));
  }
  return terms.map((term) => results.get(term) as Term);
}

export class Session {
  readonly m: Machine;
  /** What has been shown of the loops' invariants. */
  invariants: ReadonlyMap<Term, readonly Term[]> = new Map();
  /** Some answer was cut short by the clock or a crash. */
  transient = false;
  /** The run compares two functions, so its invariants say only that like steps give like results. */
  comparing = false;
  /** No string is read from a model, so most questions can do without the theory of strings. */
  needsNoStrings = false;
  /** The solver will answer no more questions about this proof. */
  isRefused = false;
  private undecided = 0;
  private readonly options: ProofOptions;

  constructor(m: Machine, options: ProofOptions) {
    this.m = m;
    this.options = options;
  }

  get isTired(): boolean {
    return this.undecided >= MAX_UNDECIDED;
  }

  /** A query in Float64 is too dear to repeat for its model. */
  get isSlow(): boolean {
    return this.m.strategy.encoding === "float";
  }

  /** Whether the condition can hold. Only `unsat` is to be believed. */
  async ask(condition: Term, purpose: Purpose, values: readonly Term[] = []): Promise<Answer> {
    if (condition === t.FALSE) return { status: "unsat" };
    if (this.isTired && purpose !== "proof")
      return { status: "unknown", reason: "the solver could not decide it within its budget" };
    const facts = this.m.facts.closure([condition, ...values], this.invariants);
    if (purpose === "proof") {
      const ofSlice = await this.askOfSlice(condition, facts);
      if (ofSlice?.status === "unsat") return ofSlice;
    }
    return this.askOf([condition, ...facts], purpose, values);
  }

  /** Asks about the part of the query that bears on the claim. That pays only if what it leaves out is costly. */
  private async askOfSlice(condition: Term, facts: Term[]): Promise<Answer | undefined> {
    if (condition.op !== "and") return undefined;
    const { slice, rest } = sliceOf(condition, facts);
    const dropped = t.subterms(rest);
    const pays = priceOf(dropped) !== USUAL_PRICE || dropped.length > MIN_TERMS_SLICED_AWAY;
    return pays ? this.askOf(slice, "invariant", []) : undefined;
  }

  private async askOf(assertions: Term[], purpose: Purpose, values: readonly Term[]): Promise<Answer> {
    if (this.comparing && purpose !== "tidying" && t.subterms(assertions).some(isNonlinear)) {
      const terms = linearised([...assertions, ...values]);
      const linearAssertions = terms.slice(0, assertions.length);
      const linearValues = terms.slice(assertions.length);
      const answer = await this.check(linearAssertions, purpose, linearValues);
      if (answer.status === "unsat" || purpose === "invariant") return answer;
    }
    const stringFree = this.needsNoStrings ? withoutStrings([...values, ...assertions]) : undefined;
    if (stringFree) {
      const { terms, facts, isExact } = stringFree;
      const freeValues = terms.slice(0, values.length);
      const freeAssertions = terms.slice(values.length);
      const answer = await this.check([...freeAssertions, ...facts], purpose, freeValues);
      if (answer.status !== "sat" || isExact) return answer;
      if (t.subterms(assertions).length > MAX_TERMS_WITH_STRINGS) {
        this.m.approximate("what its operations on strings give");
        return answer;
      }
    }
    return this.check(assertions, purpose, values);
  }

  private async check(assertions: Term[], purpose: Purpose, values: readonly Term[]): Promise<Answer> {
    const parts = t.subterms(assertions);
    // To sift is to ask which of the guessed invariants fail.
    const isSifting = purpose === "invariant" && values.length > 0;
    // A run in which the invariants are too hard to sift seldom gets further by trying as hard again.
    const budget = isSifting ? BUDGETS[purpose] / (1 + this.undecided) : BUDGETS[purpose];
    const answer = await this.options.solver.check({
      assertions,
      values,
      rlimit: Math.ceil(budget * budgetFactorOf(parts)),
      price: priceOf(parts),
      seconds: WATCHDOG_SECONDS,
      label: `${this.options.label ?? "claim"} ${purpose}`,
      tactic: tacticFor(parts, isSifting),
    });
    if (answer.status === "unknown") {
      this.undecided++;
      if (answer.isFinal) this.isRefused = true;
      if (answer.transient) this.transient = true;
    }
    return answer;
  }
}
