// Describes the example that the new version of a rule lets through and the old one refused.

import { meaningOf } from "../../ir/meaning.js";
import { printKey, printValue } from "../../ir/print.js";
import { explain } from "../rule/explain.js";
import { aboutOf } from "../rule/facts/item.js";
import type { Failure } from "../rule/judge.js";
import { sourceOf } from "../rule/shape.js";
import type { Sketch } from "../rule/witness/symbolic-facts.js";
import { listed } from "./implications.js";
import type { Weakening } from "./row.js";
import { type RuleVersion, readsTheSame } from "./rule-version.js";

// Signs, in the printed example, of something that a summary would leave out.
const UNSAID_BY_SUBJECTS = /Lines: \["|status: "(?:added|deleted)"/;
const UNSAID_BY_FIGURES = /Lines: \["|path: "/;

/** The example's facts and values as source text, by name. A value whose name now reads another source is `old(name)`. */
function inputsOf(sketch: Sketch, before: RuleVersion, after: RuleVersion): Record<string, string> {
  const namesBySource = new Map([...before.values, ...after.values].map((value) => [sourceOf(value), value.name]));
  const newNames = new Set(after.values.map(({ name }) => name));
  const newSources = new Set(after.values.map((value) => sourceOf(value)));
  const inputs: Record<string, string> = {};
  for (const [key, data] of Object.entries(sketch)) {
    const name = namesBySource.get(key);
    const isNameReused = name !== undefined && newNames.has(name) && !newSources.has(key);
    inputs[isNameReused ? `old(${name})` : (name ?? key)] = sourceText(data);
  }
  return inputs;
}

/** `sketch` is the example that the solver found, and `failure` is the old version's. Call it inside `withRegexes`. */
export function witnessed(sketch: Sketch, failure: Failure, before: RuleVersion, after: RuleVersion): Weakening {
  const inputs = inputsOf(sketch, before, after);
  const newConditions = after.rule.when.filter(
    (clause) => !before.rule.when.some((old) => meaningOf(old) === meaningOf(clause)),
  );
  const tests = [failure.clause, ...newConditions].map(({ expr }) => expr);
  const { figures, culprits } = explain(tests, failure.locals);
  const subjects = [...failure.subjects, ...culprits.slice(0, 1)].flatMap((subject) => aboutOf(subject)?.words ?? []);
  const read = figures.size > 0 && readsTheSame(before, after) ? [listed(Object.fromEntries(figures))] : [];
  // If the subjects and figures leave out what matters, such as an added line, the whole example is shown instead.
  const unsaid = subjects.length > 0 ? UNSAID_BY_SUBJECTS : UNSAID_BY_FIGURES;
  const needsWholeExample = Object.values(inputs).some((text) => unsaid.test(text));
  const summary = needsWholeExample ? "" : [...subjects, ...read].join(" with ");
  const words = summary || (Object.keys(inputs).length > 0 ? listed(inputs) : "everything");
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
