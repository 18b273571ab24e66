// A rule is at least as strict as another if no change or repository passes it and fails the other.

import type { Rule, Value } from "../../dsl/spec.js";
import type { Locals } from "../../ir/evaluate.js";
import { printKey, printValue } from "../../ir/print.js";
import type { Expr } from "../../ir/syntax.js";
import type { Clause } from "../../ir/type.js";
import { and, not } from "../../solver/index.js";
import { meaningOf } from "../meaning.js";
import { explain } from "../rule/explain.js";
import { aboutOf } from "../rule/facts/item.js";
import { type Failure, judgeRule, passes } from "../rule/judge.js";
import { search } from "../rule/logic/search.js";
import { factsOf } from "../rule/logic/sketch.js";
import type { Sketch } from "../rule/logic/world.js";
import { withRegexes } from "../rule/regex/linear.js";
import { sourceOf, valuesOf } from "../rule/shape.js";
import { listed, unlessProved, widerType } from "./claims.js";
import { all, any, build } from "./formulas.js";
import { type Edit, type Row, type Weakening, when } from "./row.js";

const LEVELS: Rule["level"][] = ["warn", "review", "block"];

export const ruleRow: Row<Rule> = async (before, after, edit) => {
  const values = valuesOf(after, edit.spec);
  // A value that points elsewhere has an item of its own, which an owner can approve; a seal must not yield to that.
  const oldValues = valuesOf(before, edit.baseSpec).map(
    (value) =>
      (before.sealed ? undefined : values.find(({ name }) => name === value.name)) ?? {
        ...value,
        file: edit.renamed(value.file),
      },
  );
  return [
    ...when(
      LEVELS.indexOf(after.level) < LEVELS.indexOf(before.level),
      `its level goes from \`${before.level}\` to \`${after.level}\``,
    ),
    // Such a rule is also no longer raised from outside its root, and backs no requirement.
    ...when(
      after.facts.includes("change") && !before.facts.includes("change"),
      "it now reads `change`, so `check --all` leaves it out; a demand on the change can go in a rule of its own",
    ),
    ...(await letsMoreThrough({ rule: before, values: oldValues }, { rule: after, values }, edit)),
  ];
};

export const valueRow: Row<Value> = async (before, after, { renamed, solver }) => [
  ...when(
    sourceOf({ ...before, file: renamed(before.file) }) !== sourceOf(after),
    `it now reads \`${sourceOf(after)}\`, not \`${sourceOf(before)}\``,
  ),
  ...(await widerType(after.name, before.type, after.type, solver)),
];

export interface Side {
  rule: Rule;
  values: Value[];
}

const readsTheSame = (before: Side, after: Side): boolean =>
  before.values.every((old) =>
    after.values.some((value) => value.name === old.name && sourceOf(value) === sourceOf(old)),
  );

function plainlyStricter(before: Side, after: Side): boolean {
  const among = (some: Clause[], others: Clause[]): boolean =>
    some.every((clause) => others.some((other) => meaningOf(other) === meaningOf(clause)));
  const [old, now] = [before.rule, after.rule];
  return (
    readsTheSame(before, after) &&
    meaningOf([old.subjects, old.when]) === meaningOf([now.subjects, now.when]) &&
    among(old.must, now.must)
  );
}

export async function letsMoreThrough(before: Side, after: Side, { spec, solver }: Edit): Promise<Weakening[]> {
  if (plainlyStricter(before, after)) return [];
  const factsFor = ({ values }: Side, sketch: Sketch): Locals => factsOf(sketch, spec, values);
  const oldFailure = (sketch: Sketch): Failure | undefined =>
    judgeRule(before.rule, factsFor(before, sketch)).failures[0];
  const found = await search(
    {
      label: `ratchet:${after.rule.key}`,
      components: spec.components.toSorted(
        (a, b) => Number(mentions(before, after, b.name)) - Number(mentions(before, after, a.name)),
      ),
      formula(world) {
        const fails = ({ rule, values }: Side) => world.encoder.fails(rule, world.scope(values));
        return and(not(fails(after)), fails(before));
      },
      confirm: (sketch) => oldFailure(sketch) !== undefined && passes(judgeRule(after.rule, factsFor(after, sketch))),
    },
    solver,
  );
  if (found.status === "impossible") return [];
  const old = [...before.rule.when, ...before.rule.must].map(meaningOf);
  const at = [...after.rule.when, ...after.rule.must].find((clause) => !old.includes(meaningOf(clause)))?.at;
  if (found.status === "found")
    return [
      { ...(await withRegexes(() => witnessed(found.sketch, oldFailure(found.sketch) as Failure, before, after))), at },
    ];

  const doubted = "it was not proved to refuse all that it refused";
  if (
    [before, after].some(({ rule }) => rule.facts.length + rule.subjects.length > 0 || rule.values.length === 0) ||
    !readsTheSame(before, after)
  ) {
    const { reason = "it uses something that the comparison does not model", transient } =
      found.status === "unknown" ? found : {};
    return [{ message: doubted, details: [reason], undecided: true, transient, at }];
  }
  // Over figures alone, the prover knows more of JavaScript.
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

const mentions = (before: Side, after: Side, name: string): boolean =>
  meaningOf([before.rule, after.rule]).includes(JSON.stringify(name));

const passing = ({ when, must }: Rule): Expr =>
  any([...when.map(({ expr }) => build.not(expr)), all(must.map(({ expr }) => expr))]);

function witnessed(sketch: Sketch, failure: Failure, before: Side, after: Side): Weakening {
  const names = new Map([...before.values, ...after.values].map((value) => [sourceOf(value), value.name]));
  const taken = new Set(after.values.map(({ name }) => name));
  const inputs: Record<string, string> = {};
  for (const [key, data] of Object.entries(sketch)) {
    const name = names.get(key);
    const displaced = name !== undefined && taken.has(name) && !after.values.some((value) => sourceOf(value) === key);
    inputs[displaced ? `old(${name})` : (name ?? key)] = sourceText(data);
  }
  const conditions = after.rule.when.filter(
    (clause) => !before.rule.when.some((old) => meaningOf(old) === meaningOf(clause)),
  );
  const { figures, culprits } = explain(
    [failure.clause, ...conditions].map(({ expr }) => expr),
    failure.locals,
  );
  const subjects = [...failure.subjects, ...culprits.slice(0, 1)].flatMap((subject) => aboutOf(subject)?.words ?? []);
  const read = figures.size > 0 && readsTheSame(before, after) ? [listed(Object.fromEntries(figures))] : [];
  // Where the subjects and figures leave out what matters, the witness itself says it best.
  const hidden = subjects.length > 0 ? /Lines: \["|status: "(?:added|deleted)"/ : /Lines: \["|path: "/;
  const untold = Object.values(inputs).some((text) => hidden.test(text));
  const told = untold ? "" : [...subjects, ...read].join(" with ");
  const words = told || (Object.keys(inputs).length > 0 ? listed(inputs) : "everything");
  return {
    message: `${words} now passes`,
    counterexample: { inputs, outcome: `passes now, and broke \`${failure.clause.text}\``, replayed: true },
  };
}

/** JavaScript source in which a run of equal items is written once. */
function sourceText(data: unknown): string {
  if (typeof data !== "object" || data === null) return printValue(data);
  if (!Array.isArray(data)) {
    const members = Object.entries(data).map(([key, item]) => `${printKey(key)}: ${sourceText(item)}`);
    return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
  }
  const runs: [text: string, count: number][] = [];
  for (const text of data.map(sourceText)) {
    const last = runs.at(-1);
    if (last?.[0] === text) last[1]++;
    else runs.push([text, 1]);
  }
  return `[${runs.map(([text, count]) => (count > 1 ? `...Array(${count}).fill(${text})` : text)).join(", ")}]`;
}
