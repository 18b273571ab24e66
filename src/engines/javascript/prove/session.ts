// Asking the solver about one run.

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

const isPlain = (term: Term): boolean =>
  [t.BOOL, t.INT, t.REAL].includes(term.sort) && !isNonlinear(term) && !["to_int", "div", "mod"].includes(term.op);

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
  async ask(condition: Term, purpose: keyof typeof BUDGETS, values: readonly Term[] = []): Promise<Answer> {
    if (condition === t.FALSE) return { status: "unsat" };
    if (this.isTired && purpose !== "proof")
      return { status: "unknown", reason: "the solver could not decide it within its budget" };
    const facts = this.m.facts.closure([condition, ...values], this.invariants);
    const answer = purpose === "proof" ? await this.askOfSlice(condition, facts) : undefined;
    return answer?.status === "unsat" ? answer : this.askOf([condition, ...facts], purpose, values);
  }

  /** A query of its own pays only if what it leaves out is dear. */
  private async askOfSlice(condition: Term, facts: Term[]): Promise<Answer | undefined> {
    if (condition.op !== "and") return undefined;
    const { slice, rest } = sliceOf(condition, facts);
    const dropped = t.subterms(rest);
    const pays = priceOf(dropped) !== USUAL_PRICE || dropped.length > MIN_TERMS_SLICED_AWAY;
    return pays ? this.askOf(slice, "invariant", []) : undefined;
  }

  private async askOf(assertions: Term[], purpose: keyof typeof BUDGETS, values: readonly Term[]): Promise<Answer> {
    if (this.comparing && purpose !== "tidying" && t.subterms(assertions).some(isNonlinear)) {
      const terms = linearised([...assertions, ...values]);
      const answer = await this.check(terms.slice(0, assertions.length), purpose, terms.slice(assertions.length));
      if (answer.status === "unsat" || purpose === "invariant") return answer;
    }
    const numbered = this.needsNoStrings ? withoutStrings([...values, ...assertions]) : undefined;
    if (numbered) {
      const { terms, facts, isExact } = numbered;
      const answer = await this.check(
        [...terms.slice(values.length), ...facts],
        purpose,
        terms.slice(0, values.length),
      );
      if (answer.status !== "sat" || isExact) return answer;
      if (t.subterms(assertions).length > MAX_TERMS_WITH_STRINGS) {
        this.m.approximate("what its operations on strings give");
        return answer;
      }
    }
    return this.check(assertions, purpose, values);
  }

  private async check(assertions: Term[], purpose: keyof typeof BUDGETS, values: readonly Term[]): Promise<Answer> {
    const parts = t.subterms(assertions);
    const floats = parts.some(({ sort }) => sort === t.FLOAT);
    const onlyFloats =
      floats && parts.every(({ sort, op }) => ![t.INT, t.REAL, t.STRING].includes(sort) && op !== "call");
    const sifting = purpose === "invariant" && values.length > 0;
    // A run in which the invariants are too hard to sift seldom gets further by trying as hard again.
    const budget = sifting ? BUDGETS[purpose] / (1 + this.undecided) : BUDGETS[purpose];
    const answer = await this.options.solver.check({
      assertions,
      values,
      rlimit: Math.ceil(budget * (floats ? FLOAT_FACTOR : parts.some(isNonlinear) ? NONLINEAR_FACTOR : 1)),
      price: priceOf(parts),
      seconds: WATCHDOG_SECONDS,
      label: `${this.options.label ?? "claim"} ${purpose}`,
      tactic: onlyFloats ? FLOAT_TACTIC : sifting && parts.every(isPlain) ? SIMPLEX_TACTIC : QUICK_TACTIC,
    });
    if (answer.status === "unknown") this.undecided++;
    this.isRefused ||= answer.status === "unknown" && answer.isFinal === true;
    this.transient ||= answer.status === "unknown" && answer.transient === true;
    return answer;
  }
}
