// Renders a report as text, for people and agents. What blocks comes first, and a clean change gets one line.

import { bindings, type Diagnostic, type Location, type Status } from "../base/findings/finding.js";
import { isNoticed, type Obligation, type Report } from "../base/findings/report.js";
import { plainLine, plural } from "../base/text/plain.js";
import type { Style } from "./formats.js";
import { type Paint, painter } from "./paint.js";

const SEVERITY_COLOURS = { error: "red", warning: "yellow", note: "cyan" } as const;
const MAX_IN_FULL = 20;
const MAX_IN_BRIEF = 30;
const MAX_DEFERRED = 10;
const ORDER: Status[] = [
  "refuted",
  "unknown",
  "needs-approval",
  "proved",
  "tested",
  "approved",
  "overridden",
  "waived",
  "inherited",
  "deferred",
  "skipped",
];

export function render(report: Report, style: Style): string {
  const paint = painter(style);
  const blocking = report.obligations
    .filter((item) => item.blocking)
    .sort((a, b) => ORDER.indexOf(a.status) - ORDER.indexOf(b.status));
  const noticed = report.obligations.filter((item) => isNoticed(item) && !item.overBudget);
  const blocks = [
    ...report.diagnostics
      .filter(({ severity }) => severity === "error")
      .map((diagnostic) => renderDiagnostic(diagnostic, style)),
    ...withoutRepeatedAdvice(blocking.slice(0, MAX_IN_FULL)).map((item) => renderObligation(item, style)),
    inBrief(blocking.slice(MAX_IN_FULL), style),
    inBrief(noticed, style),
    overBudget(report.obligations, style),
    ...report.diagnostics
      .filter(({ severity }) => severity !== "error")
      .map((diagnostic) => renderDiagnostic(diagnostic, style)),
    timeTable(Object.entries(report.timings ?? {})),
    timeTable(report.slowest?.map(({ name, milliseconds }) => [name, milliseconds]) ?? []),
    [summary(report, paint), ...nextSteps(report)].join("\n"),
  ];
  return `${blocks.filter(Boolean).join("\n\n")}\n`;
}

function timeTable(rows: [name: string, milliseconds: number][]): string {
  return rows.map(([name, time]) => `${String(time).padStart(7)} ms  ${plainLine(name)}`).join("\n");
}

/**
 * Lists the deferred proofs. There may be hundreds, so the list is shorter than others and its advice is given once.
 */
function overBudget(obligations: Obligation[], style: Style): string {
  const items = obligations.filter((item) => item.overBudget);
  if (items.length === 0) return "";
  const them = items.length > 1 ? "them" : "it";
  const advice = `To decide ${them} now, run \`proviso check\`, which has no budget. For commits that are made, add \`--base REF\`.`;
  return `${inBrief(items, style, MAX_DEFERRED)}\n${advice}`;
}

/** One `Needs-Approval` trailer covers all pending items, so of those with the same advice only the last keeps it. */
function withoutRepeatedAdvice(items: Obligation[]): Obligation[] {
  return items.map((item) =>
    saysHowToAsk(item) && items.findLast(({ help }) => help === item.help) !== item
      ? { ...item, help: undefined }
      : item,
  );
}

function saysHowToAsk({ help }: Obligation): boolean {
  return help?.includes("Needs-Approval") === true;
}

function place({ file, line, column }: Location): string {
  return plainLine(`${file}:${line}:${column}`);
}

function title({ kind, name, commit }: Obligation): string {
  return plainLine(`${kind} ${name}${commit ? ` in ${commit.slice(0, 10)}` : ""}`);
}

function inBrief(items: Obligation[], style: Style, limit = MAX_IN_BRIEF): string {
  const paint = painter(style);
  const most = style.complete ? items.length : limit;
  const lines = items.slice(0, most).map((item) => {
    const label = item.warning ? "warning" : item.status;
    const by = item.approvedBy ? plainLine(` (by ${item.approvedBy})`) : "";
    const help = item.warning && item.help ? `\n  ${plainLine(item.help)}` : "";
    const status = paint(item.blocking ? "red" : "yellow", label);
    const where = item.location ? paint("dim", `  ${place(item.location)}`) : "";
    return `${status} ${title(item)}: ${plainLine(item.message)}${by}${where}${help}`;
  });
  if (items.length > most) lines.push(`… and ${items.length - most} more; \`--format json\` lists them all`);
  return lines.join("\n");
}

export function field(label: string, lines: (string | undefined)[], paint: Paint): string[] {
  return lines
    .flatMap((line) => line?.split(/\r?\n/) ?? [])
    .map((line, index) => `  ${paint("dim", (index === 0 ? label : "").padEnd(8))} ${plainLine(line)}`);
}

export function renderObligation(item: Obligation, style: Style): string {
  const paint = painter(style);
  const { counterexample: example, location, declaredAt } = item;
  const inputs = bindings(example?.inputs ?? {});
  const call = example?.call ? `${example.call} ` : "";
  const outcome = example && `${call}${example.outcome}`;
  const isOutcomeNews = outcome && !item.message.includes(outcome);
  const inSpec = location?.file === declaredAt?.file && location?.line === declaredAt?.line;
  const inCode = location && !inSpec ? [place(location), item.excerpt?.trim() || undefined] : [];
  const status = paint(item.status === "refuted" ? "red" : "yellow", item.status);
  const headline = paint("bold", `${title(item)}: ${plainLine(item.message)}`);
  return [
    `${status} ${headline}`,
    ...field("spec", [declaredAt && place(declaredAt), item.clause], paint),
    ...field("because", [item.because], paint),
    ...field("at", inCode, paint),
    ...field("input", [inputs || undefined], paint),
    ...field(example?.replayed ? "run" : "shows", isOutcomeNews ? [outcome] : [], paint),
    ...field("assumes", item.assumptions ?? [], paint),
    ...field("details", item.details ?? [], paint),
    ...field("next", [item.help], paint),
    ...field("id", [item.id], paint),
  ].join("\n");
}

export function renderDiagnostic(
  { severity, code, message, help, location, excerpt }: Diagnostic,
  style: Style,
): string {
  const paint = painter(style);
  const colour = SEVERITY_COLOURS[severity];
  const lines = [`${paint(colour, severity)}${paint("dim", `[${code}]`)}: ${paint("bold", plainLine(message))}`];
  if (location) lines.push(`  --> ${place(location)}`);
  if (location && excerpt !== undefined) {
    const { line, column, endLine = line, endColumn = column + 1 } = location;
    const marked = excerpt.slice(column - 1, endLine === line ? endColumn - 1 : undefined);
    const margin = " ".repeat(plainLine(excerpt.slice(0, column - 1)).length);
    const gutter = " ".repeat(String(line).length);
    const underline = "^".repeat(Math.max(1, plainLine(marked).length));
    lines.push(`  ${line} | ${plainLine(excerpt)}`, `  ${gutter} | ${margin}${paint(colour, underline)}`);
  }
  for (const [index, line] of (help?.split("\n") ?? []).entries())
    lines.push(`  ${index === 0 ? "help:" : "     "} ${plainLine(line)}`);
  return lines.join("\n");
}

function summary({ verdict, obligations }: Report, paint: Paint): string {
  if (verdict === "error") return `proviso: ${paint("red", "could not judge")}`;
  const counts = ORDER.flatMap((status) => {
    const count = obligations.filter((item) => item.status === status && (item.blocking || !item.warning)).length;
    if (count === 0) return [];
    return status === "needs-approval" ? `${count} awaiting approval` : `${count} ${status}`;
  });
  const warnings = obligations.filter((item) => item.warning && !item.blocking).length;
  if (warnings > 0) counts.push(plural(warnings, "warning"));
  const outcome = verdict === "pass" ? paint("green", "pass") : paint("red", "blocked");
  return `proviso: ${outcome} (${counts.join(", ") || "nothing to prove"})`;
}

function nextSteps({ verdict, obligations }: Report): string[] {
  const pending = obligations.filter(({ status, warning }) => status === "needs-approval" && !warning);
  if (pending.length === 0 || verdict === "error") return [];
  if (pending.every(({ blocking }) => !blocking))
    return ["The change can be pushed for review. It cannot be merged until an owner approves."];
  // A rule's own help need not say how to ask.
  if (pending.every(saysHowToAsk)) return [];
  return [
    "Mend the code so that the spec holds as it is. If this change is really meant, ask an owner:",
    "add the line `Needs-Approval: <the reason>` to the commit message.",
  ];
}
