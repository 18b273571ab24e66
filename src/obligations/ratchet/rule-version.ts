// One version of a rule, as the ratchet compares it.
import type { Rule, Value } from "../../dsl/spec.js";
import { sourceOf } from "../rule/shape.js";

/** One version of a rule, with the values that it reads. */
export interface RuleVersion {
  rule: Rule;
  values: Value[];
}

export const readsTheSame = (before: RuleVersion, after: RuleVersion): boolean =>
  before.values.every((old) =>
    after.values.some((value) => value.name === old.name && sourceOf(value) === sourceOf(old)),
  );
