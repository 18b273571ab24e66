// Turns the gate's findings at the last save into editor diagnostics and code lenses.

import path from "node:path";
import { type CodeLens, type Diagnostic, DiagnosticSeverity } from "vscode-languageserver";
import { bindings, type Location, type Status } from "../base/findings/finding.js";
import type { Obligation, Report } from "../base/findings/report.js";
import { keyOf } from "../dsl/check/declaration-key.js";
import { BUILT_IN } from "../dsl/sources.js";
import { editorDiagnostic, rangeOf } from "./convert.js";
import type { Project } from "./project.js";

const SEVERITIES: Partial<Record<Status, DiagnosticSeverity>> = {
  refuted: DiagnosticSeverity.Error,
  unknown: DiagnosticSeverity.Error,
  "needs-approval": DiagnosticSeverity.Warning,
  inherited: DiagnosticSeverity.Hint,
};

export function verdictText({ kind, status, message, counterexample, details = [], help }: Obligation): string {
  const { call, inputs = {}, outcome, trace = [] } = counterexample ?? {};
  // Without a counterexample, the ratchet only failed to prove that the edit is as strict.
  const loosens = kind === "ratchet" && counterexample !== undefined;
  const lines = [`${loosens ? "this edit loosens the spec" : status}: ${message}`];
  for (const [index, step] of trace.entries())
    lines.push(`${index + 1}. ${step.action}(${bindings(step.inputs)}) gives ${bindings(step.state)}`);
  if (counterexample) {
    const example = [call ?? bindings(inputs), outcome].filter(Boolean).join(call ? " " : ": ");
    lines.push(`${loosens ? "witness" : "counterexample"}: ${example}`);
  }
  if (trace.length === 0) lines.push(...details);
  return [...lines, help].filter(Boolean).join("\n");
}

/** The diagnostics by file. A finding is shown both at its clause and in the code, and each links to the other. */
export function verdictDiagnostics(project: Project, report: Report): Map<string, Diagnostic[]> {
  const found = new Map<string, Diagnostic[]>();
  const fileOf = ({ file }: Location): string => path.posix.relative(`/${project.reader.prefix}`, `/${file}`);
  const add = (place: Location, diagnostic: Diagnostic): void => {
    const list = found.get(fileOf(place)) ?? [];
    list.push(diagnostic);
    found.set(fileOf(place), list);
  };
  for (const obligation of report.obligations) {
    const { status, warning, kind, location, declaredAt } = obligation;
    const severity = SEVERITIES[status] && warning ? DiagnosticSeverity.Warning : SEVERITIES[status];
    const isSame = location?.file === declaredAt?.file && (kind === "ratchet" || location?.line === declaredAt?.line);
    const places = [location, isSame ? undefined : declaredAt]
      .filter((place) => place !== undefined)
      .filter(({ file }) => !file.startsWith(BUILT_IN));
    const steps = (obligation.path ?? []).map((step) => ({
      location: { uri: project.uriOf(fileOf(step.location)), range: rangeOf(step.location) },
      message: step.message,
    }));
    for (const place of severity ? places : []) {
      const relatedInformation = places
        .filter((other) => other !== place)
        .map((other) => ({
          location: { uri: project.uriOf(fileOf(other)), range: rangeOf(other) },
          message: other === declaredAt ? "declared here" : "found here",
        }));
      add(place, {
        source: "proviso",
        code: kind,
        severity,
        range: rangeOf(place),
        message: verdictText(obligation),
        relatedInformation: [...relatedInformation, ...steps],
      });
    }
  }
  const live = new Set(
    project
      .analysis()
      .diagnostics()
      .map(({ message }) => message),
  );
  for (const diagnostic of report.diagnostics)
    if (diagnostic.location && !live.has(diagnostic.message))
      add(diagnostic.location, editorDiagnostic(diagnostic, diagnostic.location));
  return found;
}

/** Above each declaration that the change raised: `2 proved, 1 refuted`. */
export function verdictLenses(project: Project, file: string, obligations: Obligation[]): CodeLens[] {
  const counts = new Map<string | undefined, Map<Status, number>>();
  for (const { declaration, status } of obligations) {
    const own = counts.get(declaration) ?? new Map<Status, number>();
    counts.set(declaration, own.set(status, (own.get(status) ?? 0) + 1));
  }
  return (project.analysis().file(file)?.declarations ?? []).flatMap((node) => {
    const title = [...(counts.get(keyOf(node)) ?? [])].map(([status, count]) => `${count} ${status}`).join(", ");
    return title ? [{ range: project.rangeOf(node.name.at), command: { title, command: "" } }] : [];
  });
}
