// The requests that edit a document: formatting, and quick fixes.
import { type CodeAction, CodeActionKind, type Position, type Range, type TextEdit } from "vscode-languageserver";
import { formatSpec } from "../dsl/format.js";
import { quote } from "../dsl/problems.js";
import { topOfFile } from "../ir/span.js";
import { editorDiagnostic } from "./convert.js";
import type { DocumentPlace } from "./workspace.js";

export function formatting({ project, file }: DocumentPlace): TextEdit[] {
  const source = project.textOf(file);
  const { text = source } = formatSpec(file, source);
  return text === source ? [] : [{ range: project.rangeOf({ ...topOfFile(file), end: source.length }), newText: text }];
}

export function quickFixes({ project, file }: DocumentPlace, asked: Range): CodeAction[] {
  const isAfter = (a: Position, b: Position): boolean => (a.line - b.line || a.character - b.character) > 0;
  return project
    .analysis()
    .diagnostics()
    .flatMap((diagnostic) => {
      const { location, replacement } = diagnostic;
      if (location?.file !== file || replacement === undefined) return [];
      const shown = editorDiagnostic(diagnostic, location);
      const { range } = shown;
      if (isAfter(range.start, asked.end) || isAfter(asked.start, range.end)) return [];
      return {
        title: replacement ? `Change to ${quote(replacement)}` : "Remove it",
        kind: CodeActionKind.QuickFix,
        isPreferred: true,
        diagnostics: [shown],
        edit: { changes: { [project.uriOf(file)]: [{ range, newText: replacement }] } },
      };
    });
}
