// The formatter. It splits a file into pieces, lays them out, and then parses the result to check that its meaning is
// the same.
import type { Diagnostic } from "../base/findings/finding.js";
import { topOfFile } from "../ir/span.js";
import { print } from "./format/layout.js";
import { piecesOf } from "./format/pieces.js";
import { layOut } from "./format/style.js";
import { parseFile } from "./parse.js";
import type { Role } from "./parser/base.js";
import { diagnosticOf } from "./problems.js";
import type { SpecFile } from "./tree.js";

export interface Formatted {
  /** Absent if the text has a syntax error. */
  text?: string;
  diagnostics: Diagnostic[];
}

/** Lays out one spec file. It keeps every comment, and the kind of line end that the file begins with. */
export function formatSpec(path: string, source: string): Formatted {
  const plain = source.replace(/\r\n?/g, "\n");
  const roles = new Map<number, Role>();
  const before = parseFile(path, plain, roles);
  if (before.problems.length > 0)
    return { diagnostics: before.problems.map((problem) => diagnosticOf(problem, plain)) };
  const text = print(layOut(piecesOf(plain, roles)));
  if (text !== plain && syntaxOf(parseFile(path, text)) !== syntaxOf(before)) {
    const message = "laying this file out would change its meaning, so it is left as it is";
    return {
      diagnostics: [
        diagnosticOf(
          { code: "internal-error", message, at: topOfFile(path), help: "this is a fault in Proviso" },
          plain,
        ),
      ],
    };
  }
  return { text: /^[^\n]*\r\n/.test(source) ? text.replaceAll("\n", "\r\n") : text, diagnostics: [] };
}

/** The syntax tree as text, without positions. It does not recurse, because a tree may be too deep for the stack. */
function syntaxOf({ declarations, problems }: SpecFile): string {
  const parts: unknown[] = [declarations, problems];
  const words: string[] = [];
  for (const part of parts) {
    const isNode = typeof part === "object" && part !== null;
    const entries = isNode
      ? Object.entries(part).filter(
          ([key]) => key !== "at" && !(key === "text" && ("expr" in part || "pattern" in part)),
        )
      : [];
    words.push(JSON.stringify(isNode ? entries.map(([key]) => key) : part));
    for (const [, child] of entries) parts.push(child);
  }
  return words.join("\n");
}
