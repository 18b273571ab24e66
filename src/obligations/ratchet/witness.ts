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

/** `failure` is the old version's. Call it inside `withRegexes`. */
export function witnessed(sketch: Sketch, failure: Failure, before: RuleVersion, after: RuleVersion): Weakening {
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
  // If the subjects and figures leave out what matters, such as an added line, the whole example is shown instead.
  const hidden = subjects.length > 0 ? /Lines: \["|status: "(?:added|deleted)"/ : /Lines: \["|path: "/;
  const needsWholeExample = Object.values(inputs).some((text) => hidden.test(text));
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
