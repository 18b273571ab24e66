// Defers the clauses that read a value which an open feature has not written yet.
import type { Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import type { Rule, Value } from "../../dsl/spec.js";
import type { Clause } from "../../ir/type.js";
import { freeLocals } from "../../ir/walk.js";
import { featureAwaited, valueTarget, waitingFinding } from "../not-written.js";
import type { Job } from "../plan.js";
import { sourceOf, valuesOf } from "./shape.js";

/** The finding of a value that is still to be written. */
export async function waitingValue(job: Job, value: Value): Promise<Finding | undefined> {
  const feature = await featureAwaited(job, valueTarget(job, value));
  return feature && waitingFinding("rule", value, `\`${sourceOf(value)}\``, feature);
}

/**
 * Splits a rule into what can be judged now, and a finding for each clause that waits. If a `for` or `when` waits, all
 * do.
 */
export async function withoutWaitingClauses(job: Job, rule: Rule): Promise<{ rest?: Rule; waiting: Finding[] }> {
  const awaited: string[] = [];
  for (const value of valuesOf(rule, job.spec)) if (await waitingValue(job, value)) awaited.push(value.name);
  if (awaited.length === 0) return { rest: rule, waiting: [] };
  const awaitedBy = ({ expr }: Clause): string | undefined => awaited.find((name) => freeLocals(expr).has(name));
  const guard = [...rule.subjects.map(({ source }) => source), ...rule.when].find(awaitedBy);
  const waiting = rule.must.flatMap((clause, index): Finding | [] => {
    const name = awaitedBy(guard ?? clause);
    if (name === undefined) return [];
    return {
      id: `${rule.key}:must:${index + 1}`,
      kind: "rule",
      name: rule.name,
      status: "deferred",
      engine: "fold",
      message: `a clause of \`${rule.name}\` waits for \`${name}\`, which is not written yet`,
      clause: `must ${clause.text}`,
      declaration: rule.key,
      declaredAt: placeOf(clause.at),
    };
  });
  if (waiting.length === rule.must.length) return { waiting };
  const must = rule.must.filter((clause) => !awaitedBy(clause));
  return { rest: { ...rule, must, values: rule.values.filter((name) => !awaited.includes(name)) }, waiting };
}
