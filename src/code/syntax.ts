// Parses a source file with oxc. This is for the facts that need no type checker.
import type { Program } from "oxc-parser";
import { decodeText } from "../base/text/decode.js";
import { asClause } from "../base/text/plain.js";
import { scanInChildProcess } from "./imports/child-process.js";
import { parser, TREE_TOO_LARGE, treeOf } from "./imports/native.js";
import { mayOverloadParser } from "./imports/parser-limits.js";
import { languageOf } from "./imports/scan.js";
import { MAX_SOURCE_BYTES } from "./imports/scan-files.js";

export interface Syntax {
  program: Program;
  text: string;
}

/** Why a file has no tree, as the end of a sentence. */
export interface Unparsed {
  reason: string;
  offset: number;
}

/** With `lenient`, an error that leaves the tree whole, such as a misplaced TypeScript modifier, is ignored. */
export function parseSource(file: string, text: string, lenient = false): Program | Unparsed {
  const bytes = Buffer.from(text);
  const language = languageOf(file);
  const trial = mayOverloadParser(bytes) && scanInChildProcess(bytes, language);
  if (typeof trial === "string") return { reason: trial, offset: 0 };
  const lang = language === "tsx" || language === "ts" || language === "dts" ? language : "jsx";
  let first: Unparsed | undefined;
  for (const sourceType of ["module", "commonjs"] as const) {
    const result = parser().parseSync(file, text, { lang, sourceType, preserveParens: false });
    const errors = result.errors.filter(({ severity }) => severity === "Error");
    const [fault] = errors;
    if (!fault) return treeOf(result) ?? { reason: TREE_TOO_LARGE, offset: 0 };
    const mayBeWhole = lenient && lang !== "jsx" && errors.every(({ code }) => code?.scope === "TS");
    const tree = mayBeWhole ? treeOf(result) : undefined;
    if (tree?.body.length) return tree;
    first ??= { reason: `does not parse: ${asClause(fault.message)}`, offset: fault.labels[0]?.start ?? 0 };
  }
  return first as Unparsed;
}

/** Returns nothing for a file that does not parse, or that is past a limit. */
export function syntaxOf(file: string, bytes: Uint8Array): Syntax | undefined {
  if (bytes.length > MAX_SOURCE_BYTES) return undefined;
  const text = decodeText(bytes);
  const program = parseSource(file, text);
  return "reason" in program ? undefined : { program, text };
}
