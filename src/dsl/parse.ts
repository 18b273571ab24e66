// Runs the lexer and the parser on a text, and turns characters that the lexer does not know into problems.

import { topOfFile } from "../ir/span.js";
import { MAX_ERRORS_PER_FILE } from "./limits.js";
import { type Origin, type Role, spanAt } from "./parser/base.js";
import { type Input, SpecParser } from "./parser/declarations.js";
import { endOf, tokenize } from "./parser/tokens.js";
import { type Problem, quote } from "./problems.js";
import type { SpecFile } from "./tree.js";

let shared: SpecParser | undefined;

export function parser(): SpecParser {
  shared ??= new SpecParser();
  return shared;
}

export function inputOf(text: string, origin: Origin): Input {
  const { tokens, comments, strays } = tokenize(text);
  const problems = strays.slice(0, MAX_ERRORS_PER_FILE + 1).map(({ offset, length, line, column }): Problem => {
    const stray = text.slice(offset, offset + length);
    let help: string | undefined;
    if (/[“”‘’]/.test(stray)) help = 'write straight quotes, `"`';
    else if (stray === "#") help = "a comment starts with `//`";
    return {
      code: "syntax",
      message: `unexpected ${quote(stray)}`,
      at: spanAt(origin, offset, offset + length, line, column),
      help,
    };
  });
  const last = comments.at(-1);
  if (last && endOf(last) === text.length && last.image.startsWith("/*") && !last.image.slice(2).endsWith("*/")) {
    const at = spanAt(origin, last.startOffset, last.startOffset + 2, last.startLine, last.startColumn);
    const help = /\S/.test(text.charAt(last.startOffset - 1))
      ? "a glob needs quotes, or its `/*` opens a comment"
      : undefined;
    problems.push({ code: "syntax", message: "this comment is never closed", at, help });
  }
  return { text, tokens, origin, problems };
}

/** Reads as much as it can, whatever the text. `roles` is filled in for the formatter. */
export function parseFile(path: string, text: string, roles?: Map<number, Role>): SpecFile {
  return parseInput({ ...inputOf(text, topOfFile(path)), roles });
}

export function parseInput(input: Input): SpecFile {
  const strayLines = new Set(input.problems.map(({ at }) => at.line));
  const strays = input.problems.length;
  const declarations = parser().readFile(input);
  const problems = input.problems.filter(({ at }, index) => index < strays || !strayLines.has(at.line));
  return { path: input.origin.file, text: input.text, declarations, problems };
}
