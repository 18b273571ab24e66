// The errors that reading a spec can find, and how each becomes a diagnostic with a location and a suggestion.
import type { Diagnostic, Location } from "../base/findings/finding.js";
import { closest } from "../base/text/suggest.js";
import type { Span } from "../ir/span.js";

/** A diagnostic that still has its offsets. Without a severity it is an error. */
export interface Problem {
  code: string;
  message: string;
  at: Span;
  severity?: "warning" | "note";
  help?: string;
  replacement?: string;
  /** What could stand here instead; an editor completes from it. */
  candidates?: readonly string[];
}

/** Ends the reading of one clause or declaration. */
export class Fault extends Error {
  readonly problem: Problem;

  constructor(problem: Problem) {
    super(problem.message);
    this.problem = problem;
  }
}

const MAX_LISTED = 16;
const MAX_GUESSED = 80;
const MAX_QUOTED = 60;
const MAX_EXCERPT = 400;

/** A user's text as it stands in a one-line message. */
export function quote(text: string): string {
  const line = text.slice(0, MAX_QUOTED).replace(/\s+/g, " ").replace(/\p{C}/gu, "\ufffd");
  return `\`${line}${text.length > MAX_QUOTED ? "…" : ""}\``;
}

function anyOf(words: readonly string[]): string {
  const quoted = words.map(quote);
  return quoted.length < 2 ? quoted.join("") : `${quoted.slice(0, -1).join(", ")} or ${quoted.at(-1)}`;
}

/** A word that is none of the candidates: suggests the closest, or lists a few. */
export function misspelt(
  problem: Problem,
  word: string,
  candidates: readonly string[],
  write: (candidate: string) => string = String,
): Problem {
  const guess = word !== "" && word.length <= MAX_GUESSED ? closest(word, candidates) : undefined;
  if (guess !== undefined)
    return { ...problem, candidates, help: `did you mean ${quote(write(guess))}?`, replacement: write(guess) };
  const listed = candidates.length > 0 && candidates.length <= MAX_LISTED;
  return { ...problem, candidates, help: problem.help ?? (listed ? `use ${anyOf(candidates.map(write))}` : undefined) };
}

export function locate(at: Span, text: string): Location {
  const lines = text.slice(at.start, at.end).split(/\r\n|\n|\r/);
  const endColumn = (lines.length === 1 ? at.column : 1) + (lines.at(-1) ?? "").length;
  return { file: at.file, line: at.line, column: at.column, endLine: at.line + lines.length - 1, endColumn };
}

/** `text` is that of the problem's file. */
export function diagnosticOf(problem: Problem, text: string): Diagnostic {
  const { severity = "error", code, message, help, replacement, at } = problem;
  const lineStart = at.start - at.column + 1;
  const [excerpt] = text.slice(lineStart, lineStart + MAX_EXCERPT).split(/[\r\n]/, 1);
  return { severity, code, message, help, location: locate(at, text), replacement, excerpt };
}
