// Finds the comments that compilers read as imports: `/// <reference>`, `@jsxImportSource` and JSDoc's import types.
import type { Comment } from "oxc-parser";
import type { Found } from "./scan.js";

export const IN_COMMENTS: RegExp = /<reference\s|@jsxImportSource|@import\s/;

const REFERENCE = /^\/\s*<reference\s+(path|types)\s*=\s*(["'])(.*?)\2/;
const JSX_SOURCE = /@jsxImportSource\s+([^\s*]+)/;
const JSDOC_TAG = /@import\s[^@"']*?\bfrom[\s*]*(["'])(.*?)\1|@(?!example|link)\w+\s*\{(?!@)[^@]*/g;
const IMPORT_TYPE = /\bimport\(\s*(["'])(.*?)\1/g;

/** TypeScript reads JSDoc types in JavaScript alone. */
export function importsInComments(comments: Comment[], javascript: boolean): Found[] {
  const found: Found[] = [];
  for (const { type, value, start, end } of comments) {
    const [, kind, , target] = (type === "Line" && REFERENCE.exec(value)) || [];
    if (target) {
      const specifier = kind === "path" ? target.replace(/^(?!\.{0,2}\/)/, "./") : target;
      found.push({ specifier, style: "import", types: "always", start, end });
    }
    if (type !== "Block") continue;
    const source = JSX_SOURCE.exec(value)?.[1];
    if (source) found.push({ specifier: `${source}/jsx-runtime`, style: "import", start, end });
    if (javascript && value.startsWith("*")) for (const mention of inJsDoc(value, start + 2)) found.push(mention);
  }
  return found;
}

function inJsDoc(text: string, offset: number): Found[] {
  const mention = (match: RegExpExecArray, from: number): Found => {
    const specifier = match[2] ?? "";
    const end = from + match.index + match[0].length;
    return { specifier, style: "import", types: "always", start: end - specifier.length - 2, end };
  };
  return [...text.matchAll(JSDOC_TAG)].flatMap((tag) =>
    tag[1]
      ? mention(tag, offset)
      : [...upToClosingBrace(tag[0]).matchAll(IMPORT_TYPE)].map((match) => mention(match, offset + tag.index)),
  );
}

function upToClosingBrace(tag: string): string {
  let depth = 0;
  for (const { 0: brace, index } of tag.matchAll(/[{}]/g)) {
    depth += brace === "{" ? 1 : -1;
    if (depth === 0) return tag.slice(0, index);
  }
  return tag;
}
