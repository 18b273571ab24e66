// Just enough of Markdown to find requirements: lines that are neither code nor comment, with their places.
import type { Span } from "../../ir/span.js";

export interface ProseLine {
  /** Without comments or trailing space. */
  text: string;
  /** Inside a fenced block, where nothing is a heading or a list item. */
  code: boolean;
  heading?: { level: number; title: string };
  at: Span;
}

export interface Prose {
  lines: ProseLine[];
  /** A fence or comment that never ends, and so hides the rest of the file. */
  unclosed?: { what: "code block" | "comment"; at: Span };
}

export function readProse(file: string, source: string): Prose {
  const lines: ProseLine[] = [];
  let fence: string | undefined;
  let unclosed: Prose["unclosed"];
  for (const match of source.matchAll(/([^\r\n]*)(?:\r\n|\n|\r|$)/g)) {
    const raw = match[1] ?? "";
    const indent = raw.length - raw.trimStart().length;
    const at = {
      file,
      line: lines.length + 1,
      column: indent + 1,
      start: match.index + indent,
      end: match.index + raw.length,
    };
    const [, marks, after = ""] = /^(`{3,}|~{3,})(.*)/s.exec(raw.trim()) ?? [];
    if (fence !== undefined) {
      if (marks?.startsWith(fence) && after === "") {
        fence = undefined;
        unclosed = undefined;
      }
      lines.push({ text: raw.trimEnd(), code: true, at });
    } else if (marks !== undefined && !unclosed && !after.includes("`")) {
      fence = marks;
      unclosed = { what: "code block", at };
      lines.push({ text: raw.trimEnd(), code: true, at });
    } else {
      const { text, open } = withoutComments(raw.replace(/^\uFEFF/, ""), unclosed !== undefined);
      unclosed = open ? (unclosed ?? { what: "comment", at }) : undefined;
      const [, hashes, title] = /^ {0,3}(#{1,6})(?!#)(.*)/s.exec(text) ?? [];
      lines.push({
        text,
        code: false,
        at,
        heading: hashes ? { level: hashes.length, title: title?.trim() ?? "" } : undefined,
      });
    }
  }
  return { lines, unclosed };
}

/** A `<!--` inside a code span is text. */
function withoutComments(line: string, inComment: boolean): { text: string; open: boolean } {
  let text = "";
  let open = inComment;
  let inCode = false;
  for (const piece of line.split(/(<!--|-->|`+)/)) {
    if (open) open = piece !== "-->";
    else if (piece === "<!--" && !inCode) open = true;
    else {
      if (piece.startsWith("`")) inCode = !inCode;
      text += piece;
    }
  }
  return { text: text.trimEnd(), open };
}

/** The words of some lines, so that wrapping, bullets and bold type make no difference. */
export function wordsOf(texts: string[]): string {
  return texts
    .map((text) => text.trim().replace(/^[-*+]\s+(?:\[[ xX]\]\s+)?/, ""))
    .filter((text) => !/^[-*_]{3,}$/.test(text))
    .join(" ")
    .replace(/(?<![/*])\*\*(?![/*])/g, "")
    .replace(/\s+/g, " ")
    .trim();
}

/** The texts of the lines after one, up to the first that ends them. */
export function until(lines: ProseLine[], index: number, ends: (line: ProseLine) => boolean): string[] {
  const texts: string[] = [];
  for (let next = index + 1; next < lines.length; next++) {
    const line = lines[next];
    if (!line || ends(line)) break;
    texts.push(line.text);
  }
  return texts;
}
