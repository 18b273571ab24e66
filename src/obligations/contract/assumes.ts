// Small helpers for the `assume` declarations of a spec, as contracts use them.
import type { Assume, Contract, Spec } from "../../dsl/spec.js";
import { type Assumption, type CallPattern, countedIn } from "../../ir/calls.js";
import { printPattern } from "../../ir/print.js";
import type { Job } from "../plan.js";

/** Every call pattern that the proof of a contract must watch for: the contract's own, and those of the assumptions. */
export function patternsOf({ callRules = [], ensures }: Contract, assumes: readonly Assume[]): CallPattern[] {
  const own = callRules.flatMap(({ pattern, after }) => [pattern, ...after.map((each) => each.pattern)]);
  return [...own, ...countedIn([ensures, callRules]), ...assumes.map(({ pattern }) => pattern)];
}

/** The text by which a finding's `assumptions` names an assumption. */
export const describeAssumption = ({ pattern }: Assumption): string => `assume ${printPattern(pattern)}`;

export const fingerprintsOf = ({ assumes }: Spec): string => assumes.map(({ fingerprint }) => fingerprint).join();

export const assumesChanged = ({ spec, diff }: Job): boolean =>
  !!diff && fingerprintsOf(spec) !== fingerprintsOf(diff.baseSpec);
