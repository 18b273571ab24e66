// Splits an MDX document into its `import` and `export` blocks, and finds the imports in its expressions.
import { callsIn, type Markup, shifted } from "./markup.js";

const FRONT_MATTER = /^---[ \t]*\r?\n[\s\S]*?\n---[ \t]*(?:\r?\n|$)/;
const LAYOUT = /^(layout:[ \t]*["']?)([.~@$#][^"'\s]*\.\w+)/m;
/** Docusaurus runs what stands in an `mdx-code-block`, so that is no quotation. */
const FENCE = /^[\s>]*(?:[-*+]\s+|\d+[.)]\s+)?(`{3,}(?=[^`]*$)|~{3,})(.*)/s;
const STRING_OR_COMMENT = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`|\/\/.*|\/\*[\s\S]*?\*\//g;
const MAX_BLANK_LINES_IN_BLOCK = 200;

export function splitMdx(source: string): Markup {
  const text = source.replace(/\r(?!\n)/g, "\n");
  const markup: Markup = { scripts: [], imports: [] };
  const frontMatter = FRONT_MATTER.exec(text)?.[0] ?? "";
  const layout = LAYOUT.exec(frontMatter);
  if (layout) {
    const { 0: whole, 1: lead = "", 2: specifier = "", index } = layout;
    markup.imports.push({ specifier, style: "import", start: index + lead.length, end: index + whole.length });
  }
  const lines = /[^\r\n]*(?:\r\n?|\n)|[^\r\n]+/g;
  lines.lastIndex = frontMatter.length;
  let fence: { marks: string; isQuotation: boolean } | undefined;
  let inParagraph = false;
  let depth = 0;
  for (let match = lines.exec(text); match; match = lines.exec(text)) {
    const { 0: line, index: start } = match;
    const [, marks, info = ""] = FENCE.exec(line) ?? [];
    if (marks && (!fence || (marks.startsWith(fence.marks) && info.trim() === ""))) {
      fence = fence ? undefined : { marks, isQuotation: info.trim() !== "mdx-code-block" };
      inParagraph = false;
    } else if (fence?.isQuotation) continue;
    else if (!inParagraph && /^(?:import|export)[ {*"']/.test(line)) {
      lines.lastIndex = endOfBlock(text, start);
      markup.scripts.push({ language: "js", start, end: lines.lastIndex });
    } else {
      depth = readProse(line, start, depth, markup);
      inParagraph = !/^\s*$|^#{1,6}\s|^\s*<.*>\s*$|^\s*\{.*\}\s*$|^(?:-{3,}|\*{3,}|={3,})\s*$/.test(line);
    }
  }
  return markup;
}

/** A block ends at a blank line, unless a bracket is still open there. */
function endOfBlock(text: string, start: number): number {
  const blank = /\n[ \t]*\r?\n|\n```/g;
  blank.lastIndex = start;
  for (let count = 0; count < MAX_BLANK_LINES_IN_BLOCK; count++) {
    const end = blank.exec(text)?.index;
    if (end === undefined) break;
    const code = text.slice(start, end).replace(STRING_OR_COMMENT, "");
    if (code.split(/[[({]/).length <= code.split(/[\])}]/).length && !code.includes("`")) return end;
  }
  return text.length;
}

/** Searches what stands between braces, and returns how many braces are open after the line. */
function readProse(line: string, start: number, open: number, { imports }: Markup): number {
  let depth = open;
  let from = 0;
  const search = (end: number): void => {
    for (const call of callsIn(line.slice(from, end))) imports.push(shifted(call, start + from));
  };
  for (const { 0: token, index } of line.matchAll(/\\.|(`+)[^`]*\1|[{}]/g)) {
    if (token === "{" && depth++ === 0) from = index;
    else if (token === "}" && depth > 0 && --depth === 0) search(index);
  }
  if (depth > 0) search(line.length);
  return depth;
}
