// What the prover is asked, and what it answers.

import type { Assumption, CallRule } from "../../ir/calls.js";
import type { Script } from "../../ir/script.js";
import type { Span } from "../../ir/span.js";
import type { Expr, Start } from "../../ir/syntax.js";
import type { Behaviour, Param, Type } from "../../ir/type.js";
import type { InstanceUse, WrittenNames } from "../../ir/written-names.js";
import type { Solver } from "../../solver/runner.js";

/** JavaScript source by parameter name, in parameter order. It may name an earlier parameter; a rest parameter's is an array. */
export type Inputs = Record<string, string>;

/** One thing that a contract says. `index` counts `ensures` or `at` clauses from 0. */
export type Claim =
  /** Some arguments meet every `requires`, and no `requires`, `throws` or `where` condition can itself throw. */
  | { kind: "requires" }
  /** It throws exactly when it should. */
  | { kind: "throws" }
  | { kind: "result" }
  /** The clause holds, and does not throw. */
  | { kind: "ensures"; index: number }
  /** The rule holds at every matching call. */
  | { kind: "at"; index: number }
  /** Every loop and recursion ends, and no input overflows the stack. */
  | { kind: "ends" }
  | { kind: "modifies" };

export interface Doubt {
  status: "unknown";
  /** One line in the user's words: the construct, or the loop and the invariant that failed. */
  reason: string;
  at?: Span;
  /** The ways forward, as a sentence. */
  help?: string;
  transient?: boolean;
}

export type Outcome<Witness> =
  | { status: "proved" }
  /** `witness` is what `confirm` returned for these inputs. */
  | { status: "refuted"; inputs: Inputs; witness: Witness }
  | Doubt;

export interface ClaimOutcome<Witness> {
  claim: Claim;
  /** `unsatisfiable`: for `requires`, no arguments meet them; for `throws`, the function never returns. */
  outcome: Outcome<Witness> | { status: "unsatisfiable" };
  /** The assumptions that the proof applied. */
  assumed?: Assumption[];
  /** Of an `at` that matches no call: the names of the calls that were seen. */
  unmatched?: string[];
}

export interface ProofOptions {
  solver: Solver;
  /** Names the scripts of `--emit-smt`. */
  label?: string;
}

export interface ContractOptions<Witness> extends ProofOptions {
  /** Runs the real function on a candidate. Undefined means that the claim did not fail, and the search goes on. */
  confirm(inputs: Inputs, claim: Claim, script?: Script): Witness | undefined | Promise<Witness | undefined>;
  /** Hears of each refutation at once, so that it is not lost if the search is stopped. */
  onRefuted?(inputs: Inputs, witness: Witness): void;
  /** Claims that the caller has refuted already, which get no outcome. */
  skip?: Claim[];
  /** The caller has seen arguments that meet every `requires`, which saves a query. */
  satisfiable?: boolean;
  /** It has also seen the function return. */
  returns?: boolean;
  assumptions?: readonly Assumption[];
}

/** The top-level classes and objects of the old program, each with the one that takes its place in the new. */
export type Twins = [before: string, after: string][];

export interface EquivalenceOptions<Witness> extends ProofOptions {
  twins?: Twins;
  /** The top-level names that are the same in both programs, with all that they reach. */
  unchanged?: readonly string[];
  /** The members of the function's own class or object that are not. */
  changedMembers?: readonly string[];
  /** What another call of either function, or of its class, may change during a wait. */
  written?: WrittenNames & InstanceUse;
  assumptions?: readonly Assumption[];
  /** Take even the methods of outside data for outside calls, and look for no counterexample. */
  isShallow?: boolean;
  /** What the old function is declared to return. It is proved before anything relies on it. */
  result?: Type;
  /** Runs both functions on a candidate. Undefined means that they behaved alike. */
  confirm(inputs: Inputs): Witness | undefined | Promise<Witness | undefined>;
}

/** For all values of `params`: if every `assume` is truthy without throwing, so is `goal`. */
export interface Statement {
  params: Param[];
  assume: Expr[];
  goal: Expr;
}

export type StatementOutcome =
  | { status: "proved" }
  /** The witness has been checked by evaluating the expressions on `values`. */
  | { status: "refuted"; inputs: Inputs; values: Record<string, unknown> }
  | Doubt;

/** The symbolic meaning of one call on concrete arguments. */
export type Evaluation =
  /** `args` are copies of the arguments as the call left them. A promise is awaited. */
  | { status: "returned"; value: unknown; args: unknown[] }
  | { status: "threw"; value: unknown; args: unknown[] }
  /** It met something unsupported, or an arbitrary value. */
  | { status: "inexact"; reason: string; at?: Span };

export type CodeRange = Pick<Span, "file" | "start" | "end">;

export interface PolicySite extends CodeRange {
  /** It is no matching call by its text, but a value or a computed name that may lead to one. */
  isSuspect: boolean;
  /** Of the calls that it leads to, only those in a file that passes this test count. */
  counts?(file: string): boolean;
  /** An earlier attempt has decided it. */
  isSettled?: boolean;
}

/** A function on the way to some sites. */
export interface PolicyStep {
  start: Start;
  range: CodeRange;
  isMethod: boolean;
  /** It is run only on the arguments that this admits. */
  contract?: Behaviour;
  /** Where it calls or mentions the next. */
  ways: (CodeRange & { isCall: boolean })[];
}

export interface PolicyProblem {
  rule: CallRule;
  /** The first is run on any arguments, and the last holds the sites. */
  steps: PolicyStep[];
  sites: PolicySite[];
  /** It is the last attempt, so loops are worth more work, and so is explaining a failure. */
  isThorough: boolean;
  /** A failure goes no further than the first step, and so is worth explaining. */
  isEntry: boolean;
  /** The run gives up once it has built this many terms. */
  maxTerms: number;
}

export interface PolicyOptions extends ProofOptions {
  assumptions?: readonly Assumption[];
}

/** A path on which a call breaks its rule. */
export interface Breach {
  status: "broken";
  at?: Span;
  /** The calls of tracked functions on it, outermost first. */
  calls: Span[];
  /** The last few conditions that it passes. */
  branches: { at: Span; isTrue: boolean }[];
  /** The position of the `must` that fails. Absent if no earlier call matches an `after`. */
  clause?: number;
  /** It rests on nothing that the prover left out. */
  isExact: boolean;
  /** Every path to the call breaks the rule. */
  isCertain: boolean;
  /** At an entry: how many different chains of calls lead to a breach. */
  arrivals?: number;
  /** The top-level names whose objects it needs to have changed. */
  state?: string[];
  /** The tracked functions that are called before it and were not followed, nearest first. */
  unfollowed?: string[];
  /** What was left out, if the path needs that. */
  blame?: Omit<Doubt, "status">;
}

export type SiteOutcome =
  | { status: "proved"; assumed: Assumption[] }
  /** No matching call is made there. */
  | { status: "unreached" }
  | Breach
  | (Doubt & { isTooLarge?: boolean });
