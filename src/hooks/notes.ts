// Decides what a git hook prints besides its verdict, and when it prints nothing.
import type { Diagnostic } from "../base/findings/finding.js";
import { isNoticed, type Obligation, type Report } from "../base/findings/report.js";
import type { GitHook } from "../base/platform/hook-names.js";
import type { Comparison } from "../gate/comparison.js";
import type { Recorded } from "../gate/record.js";

/**
 * Explains that a push's commits are judged together, if a rule refused the push. Each commit alone may have passed.
 */
export function notesOn({ obligations }: Report, comparisons: Comparison[]): Diagnostic[] {
  const blocking = obligations.filter((item) => item.blocking);
  const byRule = blocking.some(({ kind, status }) => kind === "rule" && status === "refuted");
  if (!byRule || !comparisons.some(({ steps = [] }) => steps.length > 1)) return [];
  const message = "the commits of this push are judged together, as a pull request of them would be";
  return [{ severity: "note", code: "net-effect", message }];
}

export function isQuiet(hook: GitHook, recorded: Recorded): boolean {
  if (!recorded.governed) return true;
  return hook === "commit-msg"
    ? !hasNewFindings(recorded)
    : hook.endsWith("-commit") && leavesChecksForMessage(recorded.report);
}

const awaitsMessage = ({ kind, status }: Pick<Obligation, "kind" | "status">): boolean =>
  status === "deferred" && kind !== "evidence";

/**
 * Whether `pre-commit` passed with checks left for `commit-msg`. Printing "pass" just above a refusal would mislead.
 */
function leavesChecksForMessage({ verdict, obligations, timings }: Report): boolean {
  return verdict === "pass" && !timings && obligations.some(awaitsMessage);
}

/** Whether `commit-msg` has anything to say that `pre-commit` has not said already. */
function hasNewFindings({ report, entry, earlier }: Recorded): boolean {
  if (report.verdict !== "pass" || !earlier?.hook.endsWith("-commit")) return true;
  if (earlier.changes[0]?.head !== entry?.changes[0]?.head || earlier.findings.some(awaitsMessage)) return true;
  const printed = new Set(earlier.findings.map(({ id, status }) => `${id} ${status}`));
  return report.obligations.some((item) => isNoticed(item) && !printed.has(`${item.id} ${item.status}`));
}
