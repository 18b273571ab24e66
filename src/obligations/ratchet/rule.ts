// Compares two versions of a rule. The new one is at least as strict if no change or repository passes it and fails the
// old one. Z3 searches for such an example, which is then confirmed by evaluating both rules on it.

import type { Rule, Spec, Value } from "../../dsl/spec.js";
import { withRegexes } from "../../engines/regex/index.js";
import { Unevaluable } from "../../ir/evaluate.js";
import { meaningOf } from "../../ir/meaning.js";
import type { Expr } from "../../ir/syntax.js";
import type { Clause } from "../../ir/type.js";
import { walk } from "../../ir/walk.js";
import { and, not } from "../../solver/index.js";
import { type Failure, type Judgement, judgeRule, passes } from "../rule/judge.js";
import { sourceOf, valuesOf } from "../rule/shape.js";
import { factsOf } from "../rule/witness/concrete-facts.js";
import { search } from "../rule/witness/search.js";
import type { Sketch } from "../rule/witness/symbolic-facts.js";
import { all, any, build } from "./formulas.js";
import { unlessProved, widerType } from "./implications.js";
import { type Comparer, type Edit, lowerLevel, type Weakening, when } from "./row.js";
import { type RuleVersion, readsTheSame } from "./rule-version.js";
import { witnessed } from "./witness.js";

/** Limits on confirming examples. If none is confirmed, the edit still needs approval. */
const WITNESS_STEPS = { each: 1_000_000, inAll: 5_000_000 };

export const compareRules: Comparer<Rule> = async (before, after, edit) => {
  const values = valuesOf(after, edit.spec);
  // Pointing a value elsewhere is a finding of its own, which an owner can approve. A sealed rule must not be loosened
  // that way.
  const oldValues = valuesOf(before, edit.baseSpec).map(
    (value) =>
      (before.sealed ? undefined : values.find(({ name }) => name === value.name)) ?? {
        ...value,
        file: edit.renamed(value.file),
      },
  );
  return [
    ...lowerLevel(before.level, after.level),
    // Such a rule is also no longer raised from outside its root, and backs no requirement.
    ...when(
      after.facts.includes("change") && !before.facts.includes("change"),
      "it now reads `change`, so `check --all` leaves it out; a demand on the change can go in a rule of its own",
    ),
    ...(await letsMoreThrough({ rule: before, values: oldValues }, { rule: after, values }, edit)),
  ];
};

export const compareValues: Comparer<Value> = async (before, after, { renamed, solver }) => [
  ...when(
    sourceOf({ ...before, file: renamed(before.file) }) !== sourceOf(after),
    `it now reads \`${sourceOf(after)}\`, not \`${sourceOf(before)}\``,
  ),
  ...(await widerType(after.name, before.type, after.type, solver)),
];

function plainlyStricter(before: RuleVersion, after: RuleVersion): boolean {
  const among = (some: Clause[], others: Clause[]): boolean =>
    some.every((clause) => others.some((other) => meaningOf(other) === meaningOf(clause)));
  const old = before.rule;
  const now = after.rule;
  return (
    readsTheSame(before, after) &&
    meaningOf([old.subjects, old.when]) === meaningOf([now.subjects, now.when]) &&
    among(old.must, now.must)
  );
}

export async function letsMoreThrough(
  before: RuleVersion,
  after: RuleVersion,
  { spec, solver }: Edit,
): Promise<Weakening[]> {
  if (plainlyStricter(before, after)) return [];
  const found = await search(
    {
      label: `ratchet:${after.rule.key}`,
      components: spec.components.toSorted(
        (a, b) => Number(mentions(before, after, b.name)) - Number(mentions(before, after, a.name)),
      ),
      formula(world) {
        const fails = ({ rule, values }: RuleVersion) => world.encoder.fails(rule, world.scope(values));
        return and(not(fails(after)), fails(before));
      },
      confirm: separates(before, after, spec),
    },
    solver,
  );
  if (found.status === "impossible") return [];
  const old = [...before.rule.when, ...before.rule.must].map(meaningOf);
  const at = [...after.rule.when, ...after.rule.must].find((clause) => !old.includes(meaningOf(clause)))?.at;
  if (found.status === "found")
    return [
      {
        ...(await withRegexes(() =>
          witnessed(
            found.sketch,
            judgeRule(before.rule, factsOf(found.sketch, spec, before.values)).failures[0] as Failure,
            before,
            after,
          ),
        )),
        at,
      },
    ];

  const doubted = "it was not proved to refuse all that it refused";
  const isOnlyAboutValues = ({ rule }: RuleVersion): boolean =>
    rule.facts.length + rule.subjects.length === 0 && rule.values.length > 0;
  if (![before, after].every(isOnlyAboutValues) || !readsTheSame(before, after)) {
    const { reason = "it uses something that the comparison does not model", transient } =
      found.status === "unknown" ? found : {};
    return [{ message: doubted, details: [reason], undecided: true, transient, at }];
  }
  // A rule that reads only values can go to the prover of contracts, which knows more of JavaScript.
  const statement = {
    params: after.values.map(({ name, type }) => ({ name, type })),
    assume: [passing(after.rule)],
    goal: passing(before.rule),
  };
  return unlessProved(statement, solver, {
    shown: (inputs) => `${inputs} now passes`,
    doubted,
    outcome: "passes the new rule, and broke the old",
    at,
  });
}

/** Whether a sketch fails the old rule and passes the new. A rule can be quadratic in a sketch of thousands of files. */
function separates(before: RuleVersion, after: RuleVersion, spec: Spec): (sketch: Sketch) => boolean {
  let spent = 0;
  return (sketch) => {
    const limit = Math.min(spent + WITNESS_STEPS.each, WITNESS_STEPS.inAll);
    const step = ({ at }: Expr): void => {
      if (++spent > limit) throw new Unevaluable("the witness is too large", at);
    };
    const judged = ({ rule, values }: RuleVersion): Judgement =>
      judgeRule(rule, factsOf(sketch, spec, values), { step });
    return spent < limit && judged(before).failures.length > 0 && passes(judged(after));
  };
}

/** Whether either version of the rule names this, as a variable, a property or a string. */
function mentions(before: RuleVersion, after: RuleVersion, name: string): boolean {
  let found = false;
  walk([before.rule, after.rule], (expr) => {
    found ||= (expr.kind === "local" && expr.name === name) || (expr.kind === "literal" && expr.value === name);
  });
  return found;
}

const passing = ({ when, must }: Rule): Expr =>
  any([...when.map(({ expr }) => build.not(expr)), all(must.map(({ expr }) => expr))]);
