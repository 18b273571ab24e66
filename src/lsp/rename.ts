// Renames a name throughout the spec. For a requirement, the `[ID]` tags in tests are renamed too.
import { LSPErrorCodes, type Range, ResponseError, type TextEdit, type WorkspaceEdit } from "vscode-languageserver";
import type { Mention } from "../dsl/check/unit.js";
import { quote } from "../dsl/problems.js";
import { BUILT_IN } from "../dsl/sources.js";
import type { Span } from "../ir/span.js";
import { tagsOf } from "./code.js";
import type { Analysis, Cursor, Project } from "./project.js";

function refuse(message: string): never {
  throw new ResponseError(LSPErrorCodes.RequestFailed, message);
}

function renamable({ project, file, offset }: Cursor): Mention & { target: Span } {
  const analysis = project.analysis();
  const mention = analysis.mentionAt(file, offset);
  const { target, declaration } = mention ?? {};
  if (!mention || !target || declaration?.kind === "use" || declaration?.kind === "requirements")
    refuse("there is nothing to rename here");
  if (declaration?.kind === "contract") refuse("a contract has the name of its function; rename that in the code");
  if (declaration?.kind === "assume") refuse("an `assume` has the name of what it matches; rename that in the code");
  if (target.file.startsWith(BUILT_IN) || !analysis.file(target.file))
    refuse(`this name is declared in ${quote(target.file)}`);
  return { ...mention, target };
}

/** The name alone, where it is written as a string. */
function unquoted(project: Project, at: Span): Span {
  const isQuoted = /["']/.test(project.textOf(at.file).charAt(at.start));
  return isQuoted ? { ...at, column: at.column + 1, start: at.start + 1, end: at.end - 1 } : at;
}

export function prepareRename(cursor: Cursor): Range {
  return cursor.project.rangeOf(unquoted(cursor.project, renamable(cursor).at));
}

/** The renamed spec is checked first: it may have no new error, and every name must still mean what it meant. */
export function rename(cursor: Cursor, name: string): WorkspaceEdit {
  const { project } = cursor;
  const before = project.analysis();
  const { target, declaration } = renamable(cursor);
  if (!/^[\p{L}\d_$][\p{L}\d_$.-]*$/u.test(name)) refuse(`${quote(name)} is not a name`);
  const spans = before.mentionsOf(target).map(({ at }) => unquoted(project, at));
  const texts = new Map<string, string>();
  for (const { file, start, end } of spans.toSorted((a, b) => b.start - a.start)) {
    const text = texts.get(file) ?? project.textOf(file);
    texts.set(file, text.slice(0, start) + name + text.slice(end));
  }
  const after = project.supposing(texts);
  if (after.problems.length > before.problems.length) {
    const known = new Set(before.problems.map(({ message }) => message));
    refuse(after.problems.find(({ message }) => !known.has(message))?.message ?? `${quote(name)} cannot be used here`);
  }
  if (bindingsOf(after) !== bindingsOf(before)) refuse(`${quote(name)} already means something else here`);
  const changes: Record<string, TextEdit[]> = {};
  for (const at of [...spans, ...(declaration?.kind === "requirement" ? tagsOf(project, declaration.name.text) : [])]) {
    const { uri, range } = project.locationOf(at);
    changes[uri] = [...(changes[uri] ?? []), { range, newText: name }];
  }
  return { changes };
}

/** Numbers each mention by what it refers to. A rename must leave this sequence unchanged. */
function bindingsOf(analysis: Analysis): string {
  const numbers = new Map<Span | undefined, number>();
  const sequence = analysis.mentions().map(({ target }) => {
    if (!numbers.has(target)) numbers.set(target, numbers.size);
    return numbers.get(target);
  });
  return sequence.join();
}
