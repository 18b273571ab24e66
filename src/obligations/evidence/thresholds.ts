// Judges the `must` clauses of evidence on a run's report, as in `must report.accuracy >= old(report.accuracy)`. A
// "figure" is a value that a clause reads from the report.

import type { Evidence } from "../../dsl/spec.js";
import { HOST, UnrunnableRegex, withRegexes } from "../../engines/regex/index.js";
import { briefly } from "../../engines/test-runner/index.js";
import type { Run } from "../../engines/test-runner/result.js";
import { evaluate, Unevaluable } from "../../ir/evaluate.js";
import { printExpr } from "../../ir/print.js";
import type { Expr } from "../../ir/syntax.js";
import type { Clause } from "../../ir/type.js";
import { walk } from "../../ir/walk.js";

export interface Threshold {
  clause: Clause;
  /** `skipped`: it compares with the base, and one state is judged by itself. */
  status: "tested" | "refuted" | "unknown" | "skipped";
  /** The figures that it read, and why it has no value if it has none. */
  details: string[];
  /** Why the base has no figure to compare with. */
  whyNoBaseline?: string;
}

const FIGURES_SHOWN = 8;
const ORDERINGS = new Set(["<", "<=", ">", ">="]);

/** `baseline` is only asked for if a clause has `old`. */
export async function thresholdsOf(evidence: Evidence, run: Run, baseline?: () => Promise<Run>): Promise<Threshold[]> {
  const base = evidence.must.some(readsBase) ? await baseline?.() : undefined;
  return withRegexes(() =>
    evidence.must.map((clause): Threshold => {
      if (!base && readsBase(clause)) return { clause, status: "skipped", details: [] };
      if (base?.broken && readsBase(clause))
        return { clause, status: "unknown", details: base.output, whyNoBaseline: `in the base, it ${base.broken}` };
      return judge(clause, reportOf(run), base && reportOf(base));
    }),
  );
}

function readsBase({ expr }: Clause): boolean {
  let found = false;
  walk(expr, ({ kind }) => {
    found ||= kind === "old";
  });
  return found;
}

function reportOf({ tests, results, report }: Run): unknown {
  if (results) {
    const countAtLevel = (wanted: string): number => results.filter(({ level }) => level === wanted).length;
    return {
      results: results.length,
      errors: countAtLevel("error"),
      warnings: countAtLevel("warning"),
      notes: countAtLevel("note"),
    };
  }
  if (!tests) return report;
  const countWithOutcome = (wanted: string): number => tests.filter(({ outcome }) => outcome === wanted).length;
  return {
    tests: tests.length,
    passed: countWithOutcome("passed"),
    failed: countWithOutcome("failed"),
    skipped: countWithOutcome("skipped"),
  };
}

function judge(clause: Clause, report: unknown, oldReport: unknown): Threshold {
  // The parts of the clause that read the base's report.
  const ofBase = new Set<Expr>();
  walk(clause.expr, (expr) => {
    if (isFigure(expr) ? readsBase({ ...clause, expr }) : expr.kind === "old") walk(expr, (inner) => ofBase.add(inner));
  });
  const figures = new Map<Expr, unknown>();
  let nonNumber: Expr | undefined;
  const observe = (expr: Expr, value: unknown): void => {
    if (isFigure(expr)) {
      if (expr.kind === "member") figures.delete(expr.object);
      if (expr.kind === "old") figures.delete(expr.operand);
      figures.set(expr, value);
    } else if (expr.kind === "binary" && ORDERINGS.has(expr.operator)) {
      // `NaN` is written to JSON as `null`, and in JavaScript `null <= 0.01` holds.
      const sides = [expr.left, expr.right];
      const typeOf = (side: Expr): string => typeof (side.kind === "literal" ? side.value : figures.get(side));
      const textual = sides.every((side) => typeOf(side) === "string");
      nonNumber ??= sides.find((side) => !textual && figures.has(side) && typeOf(side) !== "number");
    } else if (expr.kind === "logical" && expr.operator === "??") {
      // The clause itself says what stands in for a missing figure.
      if (ofBase.has(expr.left)) figures.delete(expr.left);
    }
  };
  const nameOf = (expr: Expr): string =>
    ofBase.has(expr) && !printExpr(expr).startsWith("old(") ? `old(${printExpr(expr)})` : printExpr(expr);
  const bar = (status: Threshold["status"], reason?: string): Threshold => {
    const read = [...figures].map(([expr, value]) => `${nameOf(expr)} = ${briefly(value)}`);
    const details = [...new Set(read)].slice(0, FIGURES_SHOWN);
    const missing = [...figures].find(([expr, value]) => ofBase.has(expr) && (value ?? null) === null)?.[0];
    if (missing)
      return {
        clause,
        status: "unknown",
        details,
        whyNoBaseline: `the base's report has no \`${nameOf(missing).replace(/^old\((.*?)\)/, "$1")}\``,
      };
    return { clause, status, details: reason ? [...details, reason] : details };
  };
  try {
    const holds = evaluate(clause.expr, { report }, { ...HOST, observe, old: { report: oldReport } });
    return bar(holds && !nonNumber ? "tested" : "refuted", nonNumber && `\`${nameOf(nonNumber)}\` is not a number`);
  } catch (error) {
    const doubt = error instanceof Unevaluable || error instanceof UnrunnableRegex;
    return bar(doubt ? "unknown" : "refuted", (error as Error).message);
  }
}

function isFigure(expr: Expr): boolean {
  if (expr.kind === "old") return isFigure(expr.operand);
  return expr.kind === "member" ? isFigure(expr.object) : expr.kind === "local" && expr.name === "report";
}

export function areMet(thresholds: Threshold[]): boolean {
  return thresholds.every(({ status }) => status === "tested" || status === "skipped");
}
