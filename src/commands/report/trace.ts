// Builds the traceability table: each requirement with the features, proofs and tests that back it.

import type { Status } from "../../base/findings/finding.js";
import type { Obligation } from "../../base/findings/report.js";
import type { Spec } from "../../dsl/spec.js";
import type { TestResult } from "../../engines/test-runner/result.js";
import { linksOf, type Satisfier, testsOf } from "../../obligations/trace/links.js";

export interface TraceRow {
  id: string;
  text: string;
  /** `refined`: nothing backs it directly, and all that refines it is backed. */
  status: "proved" | "tested" | "refined" | "failing" | "unbacked";
  refines: string[];
  features: { name: string; status: "open" | "delivered" }[];
  satisfiedBy: { kind: Satisfier["kind"]; name: string; key: string; status?: Status }[];
  tests: Pick<TestResult, "name" | "outcome" | "file" | "line">[];
}

const WORST_FIRST: Status[] = [
  "refuted",
  "unknown",
  "needs-approval",
  "inherited",
  "waived",
  "overridden",
  "approved",
  "deferred",
  "skipped",
  "tested",
  "proved",
];

/** Each declaration's worst status, by its key. */
export function statusesOf(obligations: Obligation[]): Record<string, Status> {
  const statuses: Record<string, Status> = {};
  for (const { declaration, status } of obligations) {
    if (declaration === undefined) continue;
    const known = statuses[declaration];
    if (!known || WORST_FIRST.indexOf(status) < WORST_FIRST.indexOf(known)) statuses[declaration] = status;
  }
  return statuses;
}

export function traceOf(spec: Spec, statuses: Record<string, Status>, results: TestResult[]): TraceRow[] {
  const links = linksOf(spec);
  const features = new Map(spec.features.map(({ name, status }) => [name, { name, status }]));
  const tagged = results.filter(({ name }) => name.includes("["));
  const rows = new Map<string, TraceRow>();
  for (const { name: id, text, refines } of spec.requirements) {
    const { satisfiedBy: satisfiers = [], deliveredBy = [] } = links.get(id) ?? {};
    const satisfiedBy = satisfiers.map(({ kind, declaration: { name, key } }) => ({
      kind,
      name,
      key,
      status: kind === "component" ? undefined : statuses[key],
    }));
    const tests = testsOf(spec, id, tagged).map(({ name, outcome, file, line }) => ({ name, outcome, file, line }));
    const outcomes = new Set<string | undefined>([
      ...satisfiedBy.map(({ status }) => status),
      ...tests.map(({ outcome }) => outcome),
    ]);
    const hasAny = (...wanted: string[]): boolean => wanted.some((sign) => outcomes.has(sign));
    let status: "failing" | "proved" | "tested" | "unbacked" = "unbacked";
    if (hasAny("refuted", "unknown", "failed", "flaky")) status = "failing";
    else if (hasAny("proved")) status = "proved";
    else if (hasAny("tested", "passed")) status = "tested";
    rows.set(id, {
      id,
      text,
      status,
      refines,
      features: deliveredBy.flatMap((name) => features.get(name) ?? []),
      satisfiedBy,
      tests,
    });
  }
  // A requirement with no backing of its own is `refined` if all the requirements that refine it are backed.
  const visited = new Set<TraceRow>();
  const isBacked = (row: TraceRow): boolean => {
    const parts = visited.has(row) ? [] : (links.get(row.id)?.refinedBy ?? []).flatMap((id) => rows.get(id) ?? []);
    visited.add(row);
    if (row.status === "unbacked" && parts.length > 0 && parts.every(isBacked)) row.status = "refined";
    return row.status !== "unbacked" && row.status !== "failing";
  };
  for (const row of rows.values()) isBacked(row);
  return [...rows.values()];
}
