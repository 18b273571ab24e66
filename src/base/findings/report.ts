// The report of a whole check: its findings as users see them, its diagnostics, and the verdict that follows from them.
import type { FunctionDiff } from "./behaviour.js";
import { type Diagnostic, type Finding, ProvisoError, SpecError, type Status } from "./finding.js";

export type Verdict = "pass" | "blocked" | "error";

/** A finding as users see it. Its paths are relative to the repository. */
export interface Obligation extends Omit<Finding, "debt" | "alsoIn" | "covers" | "transient" | "note"> {
  blocking: boolean;
  cached: boolean;
  /** What an owner approves or overrides; present on whatever is, or was, pending or failing. */
  digest?: string;
  /** Neither a waiver nor an override applies. */
  sealed?: boolean;
  approvedBy?: string;
  /** The source line at `location`, on failures. */
  excerpt?: string;
  /** The project root, unless it is the repository's. */
  root?: string;
  /** The commit that raised it, where commits are judged one by one. */
  commit?: string;
}

/** The `--format json` object, and what the library returns. */
export interface Report {
  format: 1;
  verdict: Verdict;
  obligations: Obligation[];
  diagnostics: Diagnostic[];
  /** From `proviso ci`: what the change does to each function that it edits. It has no part in the verdict. */
  behaviour?: FunctionDiff[];
  /** Milliseconds per stage, with `--timings`. */
  timings?: Record<string, number>;
  /** The declarations that took longest, with `--timings`. */
  slowest?: { name: string; milliseconds: number }[];
}

export function exitCodeOf(verdict: Verdict): number {
  if (verdict === "pass") return 0;
  return verdict === "blocked" ? 1 : 2;
}

/** The verdict follows from the findings, here and nowhere else. */
export function reportOf(
  obligations: Obligation[],
  diagnostics: Diagnostic[],
  timings?: Record<string, number>,
): Report {
  const distinct = [...new Map(diagnostics.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic])).values()];
  let verdict: Report["verdict"] = "pass";
  if (obligations.some(({ blocking }) => blocking)) verdict = "blocked";
  if (distinct.some(({ severity }) => severity === "error")) verdict = "error";
  const rounded =
    timings && Object.fromEntries(Object.entries(timings).map(([stage, time]) => [stage, Math.round(time)]));
  return { format: 1, verdict, obligations, diagnostics: distinct, ...(rounded && { timings: rounded }) };
}

/** Whatever went wrong, as a report that could not judge. */
export function failureReport(error: unknown): Report {
  if (error instanceof SpecError) return reportOf([], error.diagnostics);
  if (error instanceof ProvisoError) return reportOf([], [error.diagnostic]);
  const { message = String(error), stack, syscall } = (error ?? {}) as NodeJS.ErrnoException;
  if (syscall)
    return reportOf(
      [],
      [
        {
          severity: "error",
          code: "system-error",
          message,
          help: "Check the path, its permissions and the free disk space.",
        },
      ],
    );
  const help = process.env.PROVISO_DEBUG
    ? stack
    : "This is a fault in Proviso. Run again with PROVISO_DEBUG=1, and report what that prints.";
  return reportOf([], [{ severity: "error", code: "internal-error", message: `the gate failed: ${message}`, help }]);
}

export function withDiagnostics(report: Report, more: Diagnostic[]): Report {
  return { ...report, ...reportOf(report.obligations, [...report.diagnostics, ...more], report.timings) };
}

export function isSettled({ status }: Obligation): boolean {
  return status === "proved" || status === "tested";
}

/** Whether a finding that does not block should still be shown to whoever commits. */
export function isNoticed({ blocking, status, warning, kind, overBudget }: Obligation): boolean {
  if (blocking) return false;
  if (overBudget) return true;
  if (status === "skipped") return kind === "preserve";
  return (
    ["needs-approval", "approved", "overridden"].includes(status) ||
    (warning === true && (status === "refuted" || status === "unknown"))
  );
}

/** The `assume`s that any of these rests on. */
export function assumptionsOf(obligations: Obligation[]): string[] {
  return [...new Set(obligations.flatMap(({ assumptions = [] }) => assumptions))].sort();
}

/** In the order in which each status first occurs. */
export function countByStatus(obligations: Obligation[]): Map<Status, number> {
  const counts = new Map<Status, number>();
  for (const { status } of obligations) counts.set(status, (counts.get(status) ?? 0) + 1);
  return counts;
}
