// Completion. It inserts a marker character at the cursor, which makes the word there unknown to the checker. The
// checker's error then lists the names that could stand in its place.
import { type CompletionItem, CompletionItemKind } from "vscode-languageserver";
import { typeNames } from "../dsl/check/built-in-types.js";
import type { Problem } from "../dsl/problems.js";
import type { BlockNode } from "../dsl/tree.js";
import { BLOCKS, type BlockKind, isDeclarationKind } from "../dsl/vocabulary.js";
import { type Analysis, type Cursor, covers } from "./project.js";

const MARK = "\u01c2";
/** Closing text to try after the cursor, since a half-typed clause may not parse without it. */
const ENDINGS = ["", ")", "))", '"', ")))"];

const HEADER_AWAITING_TYPE = /^(?:sealed )?(?:contract|define|value|type|assume\s*"[^"]*")(?![\w$])[^"/]*[:<|=]\s*\w*$/;

const KINDS: Record<string, CompletionItemKind> = {
  "unknown-keyword": CompletionItemKind.Keyword,
  "unknown-type": CompletionItemKind.TypeParameter,
  "unknown-property": CompletionItemKind.Field,
  "ill-typed": CompletionItemKind.EnumMember,
  "bad-use": CompletionItemKind.File,
};

export function complete({ project, file, offset }: Cursor): CompletionItem[] {
  const text = project.textOf(file);
  const before = text.slice(0, offset);
  const offer = (analysis: Analysis, { code, candidates = [], at }: Problem): CompletionItem[] => {
    const typed = before.slice(at.start);
    const skipped = code === "bad-use" ? typed.search(/[^"':/]*$/) : Number(/^["']/.test(typed));
    const range = project.rangeOf({ ...at, column: at.column + skipped, start: at.start + skipped, end: offset });
    return [...new Set(candidates)].map((label, index) => ({
      label,
      kind: KINDS[code] ?? CompletionItemKind.Variable,
      detail:
        code === "unknown-keyword"
          ? summaryOf(label, blockAt(analysis, file, offset))
          : analysis.checker.symbols.named("requirement").get(label)?.title?.text,
      sortText: String(index).padStart(6, "0"),
      textEdit: { range, newText: label },
    }));
  };
  for (const ending of ENDINGS) {
    const analysis = project.supposing(new Map([[file, before + MARK + ending + text.slice(offset)]]));
    const problem = analysis.problems.find(
      ({ at, candidates }) => candidates && at.file === file && at.start <= offset && offset < at.end,
    );
    if (problem) return offer(analysis, problem);
    if (!analysis.file(file)?.problems.length) return [];
  }
  // An unfinished header never reaches the checker. After its `:` we still know that a type is wanted.
  if (!HEADER_AWAITING_TYPE.test(before.slice(before.lastIndexOf("\n") + 1))) return [];
  return typeNames(project.analysis().checker.symbols).map((label) => ({
    label,
    kind: CompletionItemKind.TypeParameter,
  }));
}

/** The innermost body around an offset. */
export function blockAt(analysis: Analysis, file: string, offset: number): BlockKind | undefined {
  const node = analysis.file(file)?.declarations.find(({ at, name }) => name.at.end < offset && offset < at.end);
  const isInside = (body: BlockNode | undefined): boolean =>
    !!body && body.name.at.end < offset && covers(body.at, offset);
  if (node?.clauses.some(({ action }) => isInside(action))) return "action";
  return node?.clauses.some(({ rule }) => isInside(rule)) ? "at" : node?.kind;
}

export function summaryOf(keyword: string, block: BlockKind | undefined): string | undefined {
  if (block) return BLOCKS[block].clauses.get(keyword)?.summary;
  if (keyword === "sealed") return "Nobody can weaken, waive or override this declaration.";
  return isDeclarationKind(keyword) ? BLOCKS[keyword].summary : undefined;
}
