// Flattens a report into remarks: messages with a level and a place. The SARIF, GitHub, GitLab, JUnit and Markdown
// formats are all built from these.

import { bindings, type Diagnostic, type Location } from "../base/findings/finding.js";
import { countByStatus, isSettled, type Obligation, type Report } from "../base/findings/report.js";
import { hashOf } from "../base/text/hash.js";

export interface Remark {
  /** Only an `error` blocks. A `note` is known debt, or something that an owner let through. */
  level: "error" | "warning" | "note";
  /** `contract/share`, or `proviso/CODE` for a diagnostic. */
  rule: string;
  title: string;
  message: string;
  /** The message with its evidence and advice, as plain lines. */
  text: string;
  /** Absent when no file of the repository is to blame. */
  location?: Location;
  /** For formats that cannot do without a place: `location`, or else the spec's folder. */
  anchor: Location;
  /** Unique in the report, and the same when lines move. */
  fingerprint: string;
  obligation?: Obligation;
}

/** Reported as a failure, whether or not it blocks. */
function isFailing({ status, blocking }: Obligation): boolean {
  return blocking || status === "refuted" || status === "unknown" || status === "needs-approval";
}

/** Everything but what was proved, tested or left for another stage, the gravest first. */
export function remarksOf(report: Report): Remark[] {
  const shown = report.obligations.filter((each) => !isSettled(each) && each.status !== "deferred");
  const seen = new Map<string, number>();
  const remarks = [...report.diagnostics.map(fromDiagnostic), ...shown.map(fromObligation)].map((remark) => {
    const earlier = seen.get(remark.fingerprint) ?? 0;
    seen.set(remark.fingerprint, earlier + 1);
    return { ...remark, fingerprint: hashOf(remark.fingerprint, earlier).slice(0, 32) };
  });
  return (["error", "warning", "note"] as const).flatMap((level) => remarks.filter((each) => each.level === level));
}

/**
 * The first location that is a file of the repository. A built-in guidebook has locations too, but no forge can show
 * them.
 */
export function placeOf(...candidates: (Location | undefined)[]): Location | undefined {
  return candidates.find((place) => place?.file && !place.file.includes("proviso:"));
}

/** Why the obligation fails: the clause, the witness and the details, as plain lines. */
export function witnessOf({ clause, counterexample, details }: Obligation): string[] {
  const lines = clause ? [`clause: ${clause}`] : [];
  if (counterexample) {
    const { call, inputs, outcome, trace = [] } = counterexample;
    const given = call ?? bindings(inputs);
    lines.push(`counterexample: ${[given, outcome].filter(Boolean).join(call ? " " : ": ")}`);
    for (const [index, step] of trace.entries()) {
      lines.push(`  ${index + 1}. ${step.action}(${bindings(step.inputs)}) gives ${bindings(step.state)}`);
    }
  }
  return [...lines, ...(details ?? [])];
}

/** `2 refuted, 14 proved`. */
function tally({ obligations }: Report): string {
  const counts = countByStatus(obligations.toSorted((a, b) => Number(b.blocking) - Number(a.blocking)));
  const parts = [...counts].map(([status, count]) => `${count} ${status.replace("needs-", "awaiting ")}`);
  return parts.join(", ") || "no obligations raised";
}

/** One line for a title or a commit status. It holds no text from the repository. */
export function headline(report: Report): string {
  if (report.verdict === "error") return "Could not judge";
  return `${report.verdict === "pass" ? "Passed" : "Blocked"}: ${tally(report)}`;
}

function fromObligation(obligation: Obligation): Remark {
  const { id, kind, name, status, message, because, help, root = "" } = obligation;
  const location = placeOf(obligation.location, obligation.declaredAt);
  return {
    level: levelOf(obligation),
    rule: `${kind}/${name}`,
    title: `${kind} ${name}: ${status}`,
    message,
    text: [message, ...witnessOf(obligation), because && `because: ${because}`, help].filter(Boolean).join("\n"),
    location,
    anchor: location ?? { file: `${root.replace(/[^/]$/, "$&/")}spec`, line: 1, column: 1 },
    fingerprint: `${root} ${id}`,
    obligation,
  };
}

function fromDiagnostic({ severity, code, message, help, location: place }: Diagnostic): Remark {
  const location = placeOf(place);
  return {
    level: severity,
    rule: `proviso/${code}`,
    title: code,
    message,
    text: help ? `${message}\n${help}` : message,
    location,
    anchor: location ?? { file: "spec", line: 1, column: 1 },
    fingerprint: `${code} ${location?.file} ${message}`,
  };
}

function levelOf(obligation: Obligation): Remark["level"] {
  if (obligation.blocking) return "error";
  return isFailing(obligation) ? "warning" : "note";
}
