// Compares the declarations that are only lists of names, globs and settings: requirements, features, evidence and so
// on.

import type { Evidence, Feature, Owner, Pipeline, Preserve, Requirement, Rule, Spec, Value } from "../../dsl/spec.js";
import { meaningOf } from "../../ir/meaning.js";
import type { Clause } from "../../ir/type.js";
import { rewrite, substitute } from "../../ir/walk.js";
import { pathBeyond, pathWeakening } from "./paths.js";
import { beyond, type Comparer, type Weakening, when } from "./row.js";
import { letsMoreThrough } from "./rule.js";
import type { RuleVersion } from "./rule-version.js";

/** Naming these as tests takes no source file out of anything's reach. */
const USUAL_TESTS = ["**/{test,tests,__tests__,e2e}/**", "**/*{.,_,-}{test,spec}.*"];

const BASE_REPORT = "oldReport";

const words = (text: string): string => text.trim().replace(/\s+/g, " ");

function reworded(before: string, after: string): Weakening[] {
  const details = [`before: ${words(before)}`, `after:  ${words(after)}`];
  return words(before) === words(after) ? [] : [{ message: "it is reworded", undecided: true, details }];
}

export const compareRequirements: Comparer<Requirement> = (before, after) => [
  ...reworded(before.text, after.text),
  ...beyond(before.refines, after.refines, (ids) => `it no longer refines ${ids}`),
  ...beyond(
    (before.scenarios ?? []).map(words),
    (after.scenarios ?? []).map(words),
    (names) => `it loses or rewords the scenario ${names}`,
  ),
  ...when(after.outcome && !before.outcome, "it is now an outcome, which nothing has to satisfy"),
];

export const compareFeatures: Comparer<Feature> = (before, after, { baseSpec }) => {
  const word = (path: string): string => `${path} is now in its scope`;
  const knownTests = [before.code, before.tests, USUAL_TESTS, ...baseSpec.evidence.map(({ tests }) => tests)];
  return [
    ...(before.title === undefined ? [] : reworded(before.title, after.title ?? "")),
    ...when(before.status === "delivered" && after.status !== "delivered", "it is no longer `delivered`"),
    ...beyond(before.delivers, after.delivers, (ids) => `it no longer delivers ${ids}`),
    ...pathBeyond(after.code, before.code, word),
    ...pathWeakening({ within: [after.tests], outside: knownTests, word }),
  ];
};

export const comparePreserves: Comparer<Preserve> = (before, after) => [
  ...beyond(before.commits, after.commits, (types) => `it no longer applies to ${types} commits`),
  ...pathBeyond(before.files, after.files, (path) => `${path} is no longer preserved`),
];

export const comparePipelines: Comparer<Pipeline> = (before, after) =>
  pathBeyond(before.files, after.files, (path) => `${path} is no longer checked`);

export const compareOwners: Comparer<Owner> = (before, after) => {
  const powers = ({ github, keys, scope, approvesOwn }: Owner): string =>
    meaningOf([github.toSorted(), keys.toSorted(), scope?.toSorted(), approvesOwn]);
  return powers(before) === powers(after)
    ? []
    : [{ message: "who may approve, or what, has changed", undecided: true, details: describeOwner(after) }];
};

export function describeOwner({ github, keys, scope, approvesOwn }: Owner): string[] {
  const lists = { github, key: keys, for: scope ?? [] };
  return [
    ...Object.entries(lists).flatMap(([keyword, items]) => items.map((item) => `${keyword} ${JSON.stringify(item)}`)),
    ...(approvesOwn ? ["approves own"] : []),
  ];
}

/** Evidence is a command that runs with these variables, so a new one may not be the first to get a secret. */
export function newEnvironment({ env }: Evidence, baseSpec: Spec): Weakening[] {
  return beyond(
    env,
    baseSpec.evidence.flatMap((evidence) => evidence.env),
    (names) => `it hands ${names} to a command`,
  );
}

export const compareEvidence: Comparer<Evidence> = async (before, after, edit) => {
  const changed = (["run", "setup", "report"] as const).flatMap((keyword) =>
    before[keyword] === after[keyword]
      ? []
      : [
          {
            message: `its \`${keyword}\` is another`,
            undecided: true,
            details: [`before: ${before[keyword] ?? "none"}`, `after:  ${after[keyword] ?? "none"}`],
          },
        ],
  );
  const { DEFAULT_TIMEOUT_SECONDS } = await import("../../engines/test-runner/index.js");
  const seconds = ({ timeout }: Evidence): number => timeout ?? DEFAULT_TIMEOUT_SECONDS;
  const inputs = {
    within: [before.inputs ?? ["**"]],
    outside: [after.inputs ?? ["**"], after.tests],
    word: (path: string) => `a change to ${path} no longer runs it`,
  };
  const excused = {
    within: [after.tests],
    outside: [before.tests, USUAL_TESTS],
    word: (path: string) => `${path} now counts as a test, not as code`,
  };
  return [
    ...changed,
    ...beyond(after.env, before.env, (names) => `it now gets ${names}`),
    ...pathWeakening(inputs),
    ...when(edit.nested && !before.inputs && after.inputs, "a change outside its root need no longer run it"),
    ...pathBeyond(before.tests, after.tests, (path) => `${path} no longer counts as a test`),
    ...(before.tests.length + before.reproduces.length > 0 ? pathWeakening(excused) : []),
    ...beyond(before.reproduces, after.reproduces, (types) => `${types} commits no longer need a failing test`),
    ...pathBeyond(before.mutates ?? [], after.mutates ?? [], (path) => `faults are no longer planted in ${path}`),
    ...(before.must.length > 0 ? await letsMoreThrough(...asRules(before, after), edit) : []),
    ...beyond(before.after, after.after, (names) => `it no longer waits for ${names}`),
    ...beyond(after.after, before.after, (names) => `it now runs in a copy that ${names} may have altered`),
    ...when(before.repeatable && !after.repeatable, "it no longer has to repeat"),
    ...when(before.stage === "commit" && after.stage !== "commit", "it no longer runs on each commit"),
    ...when(seconds(after) > seconds(before), `it may now take ${seconds(after)} seconds, not ${seconds(before)}`),
  ];
};

/** The `must`s of evidence are a rule over figures of any shape: the report, and the base's where `old` reads it. */
function asRules(before: Evidence, after: Evidence): [RuleVersion, RuleVersion] {
  const names = new Set(["report"]);
  const withoutOld = (clause: Clause): Clause =>
    rewrite(clause, (expr) => {
      if (expr.kind !== "old") return undefined;
      names.add(BASE_REPORT);
      return substitute(
        withoutOld({ ...clause, expr: expr.operand }).expr,
        new Map([["report", { kind: "local", name: BASE_REPORT, at: expr.at }]]),
      );
    });
  const sideOf = (evidence: Evidence, must: Clause[]): RuleVersion => {
    const values = [...names].map(
      (name): Value => ({ ...evidence, name, type: { kind: "unknown" }, path: [], file: name }),
    );
    const rule: Rule = {
      ...evidence,
      must,
      subjects: [],
      when: [],
      level: "block",
      satisfies: [],
      facts: [],
      values: [...names],
    };
    return { rule, values };
  };
  const oldMust = before.must.map(withoutOld);
  const newMust = after.must.map(withoutOld);
  return [sideOf(before, oldMust), sideOf(after, newMust)];
}
