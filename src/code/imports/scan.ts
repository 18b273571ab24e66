// The result of scanning one source file: its imports as they are written, before anything is resolved.
//
// It is plain JSON, and is cached by the file's blob id.
import type { ImportStyle } from "../resolve/resolver.js";

export interface Mention {
  /** For a computed import, the source text of the call. */
  specifier: string;
  style: ImportStyle;
  /** `always` is erased by any compiler; `inline` is `import { type A }`, which `verbatimModuleSyntax` keeps. */
  types?: "always" | "inline";
  computed?: true;
  /** For a computed import that a pattern bounds: its globs, or one template with a mark for each variable. */
  patterns?: string[];
}

/** A mention with its UTF-16 offsets. */
export type Found = Mention & { start: number; end: number };

export interface Position {
  line: number;
  column: number;
  endColumn: number;
}

export interface Scan {
  imports: (Mention & Position)[];
  /** Why `imports` may be incomplete, as the end of a sentence. `unread` says that not even a rough search was made. */
  fault?: Position & { reason: string; unread?: true };
}

/** Part of a scan's key, since the same text reads differently under another extension. */
export type Language = "js" | "ts" | "tsx" | "dts" | "vue" | "svelte" | "astro" | "mdx";

export function languageOf(file: string): Language {
  const name = file.toLowerCase();
  if (/\.d\.(?:[cm]?ts|[^./]+\.ts)$/.test(name)) return "dts";
  if (/\.[cm]?ts$/.test(name)) return "ts";
  return (
    (["tsx", "vue", "svelte", "astro", "mdx"] as const).find((extension) => name.endsWith(`.${extension}`)) ?? "js"
  );
}

/** Turns offsets, which must come in rising order, into lines and columns. A range is cut at the end of its line. */
export function positionsIn(text: string): (start: number, end: number) => Position {
  const breaks = /\r\n?|\n/g;
  let line = 1;
  let lineStart = 0;
  let next = breaks.exec(text);
  return (start, end) => {
    for (; next && breaks.lastIndex <= start; next = breaks.exec(text)) {
      line++;
      lineStart = breaks.lastIndex;
    }
    const last = Math.max(start, Math.min(end, next?.index ?? end));
    return { line, column: start - lineStart + 1, endColumn: last - lineStart + 1 };
  };
}
