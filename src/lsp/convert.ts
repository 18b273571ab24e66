// Converts Proviso's locations and diagnostics to those of the Language Server Protocol.
import { DiagnosticSeverity, type Diagnostic as EditorDiagnostic, type Range } from "vscode-languageserver";
import type { Diagnostic, Location } from "../base/findings/finding.js";

/** An editor cuts a position that is past the end of its line. */
const END_OF_LINE = 10_000;

/** A location with no end runs to the end of its line. */
export function rangeOf({ line, column, endLine = line, endColumn = END_OF_LINE }: Location): Range {
  return { start: { line: line - 1, character: column - 1 }, end: { line: endLine - 1, character: endColumn - 1 } };
}

const SEVERITIES = {
  error: DiagnosticSeverity.Error,
  warning: DiagnosticSeverity.Warning,
  note: DiagnosticSeverity.Information,
};

export function editorDiagnostic({ severity, code, message, help }: Diagnostic, location: Location): EditorDiagnostic {
  return {
    source: "proviso",
    code,
    severity: SEVERITIES[severity],
    range: rangeOf(location),
    message: help ? `${message}\n${help}` : message,
  };
}

/** Markdown in which the text stays text, whatever it holds. */
export function fenced(text: string, language = "proviso"): string {
  const longest = [...text.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}\n${fence}`;
}
