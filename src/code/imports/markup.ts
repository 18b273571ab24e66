// Splits a Vue or Svelte component into its scripts, and finds the imports in the markup around them. oxc cannot parse
// markup, so that part is searched with regular expressions.

import { VARIABLE } from "../resolve/patterns.js";
import type { Found } from "./scan.js";
import { roughImports } from "./unparsable.js";

export interface Script {
  language: "js" | "ts" | "tsx";
  start: number;
  end: number;
  /** What to parse in place of the text between `start` and `end`. It has the same length. */
  code?: string;
}

/** A file of markup, taken apart. `imports` are those outside its scripts. */
export interface Markup {
  scripts: Script[];
  imports: Found[];
}

const ATTRIBUTE = /([^\s=/>"']+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?/g;
const CALL = /(?<![\w$.])(import|require)\s*\(\s*(?:(["'`])([^"'`$\\\n]*)\2\s*[,)]|`([^`\\\n]*)`\s*[,)])?/g;
const SCRIPT_TYPE = /^$|module|script|babel|^ts$/i;
const RAW_TEXT = /^(?:script|style|textarea)$/;

export function splitComponent(text: string, language: "vue" | "svelte"): Markup {
  const scripts: Script[] = [];
  const imports: Found[] = [];
  const next = /<!--|<(\/template|[a-z][\w:.-]*)|\{/gi;
  const search = (start: number, end: number, find = callsIn): void => {
    for (const found of find(text.slice(start, end))) imports.push(shifted(found, start));
  };
  let templates = 0;
  for (let match = next.exec(text); match; match = next.exec(text)) {
    const { 0: opener, index } = match;
    const name = match[1]?.toLowerCase();
    if (opener === "<!--") next.lastIndex = after(text, /-->/g, index + 2);
    else if (name === "/template") templates = Math.max(0, templates - 1);
    else if (name === undefined) {
      if (language === "vue" && (text[index + 1] !== "{" || templates === 0)) continue;
      next.lastIndex = language === "vue" ? after(text, /\}\}|(?=<\/template)/g, index) : endOf(text, index + 1, "}");
      search(index, next.lastIndex);
    } else {
      const body = endOf(text, next.lastIndex, ">");
      const attributes = attributesOf(text.slice(next.lastIndex, body - 1));
      const isOpen = text[body - 2] !== "/";
      // Every block at the top of a Vue file is raw text too, but for an HTML template.
      const isTemplate = name === "template" && (attributes.get("lang") ?? "html") === "html";
      const raw = RAW_TEXT.test(name) || (language === "vue" && templates === 0 && !isTemplate);
      if (name === "template" && isOpen && !raw) templates++;
      const end = raw && isOpen ? after(text, new RegExp(`(?=</${name}[\\s>])`, "gi"), body) : body;
      next.lastIndex = end;
      if (name !== "script") search(index, name === "template" ? end : body);
      else if (!SCRIPT_TYPE.test(attributes.get("type") ?? "")) search(body, end, roughImports);
      else {
        const lang = attributes.get("lang") ?? attributes.get("type") ?? "";
        scripts.push({ language: scriptLanguage(lang), start: body, end });
      }
      const specifier = name === "script" && language === "vue" && attributes.get("src");
      if (specifier) imports.push({ specifier, style: "import", start: index, end: body });
    }
  }
  return { scripts, imports };
}

function scriptLanguage(attribute: string): Script["language"] {
  if (attribute === "tsx") return "tsx";
  return /^ts$|typescript/.test(attribute) ? "ts" : "js";
}

export function shifted<T extends { start: number; end: number }>(item: T, by: number): T {
  return { ...item, start: item.start + by, end: item.end + by };
}

export function callsIn(code: string): Found[] {
  return [...code.matchAll(CALL)].map(({ 0: call, 1: callee, 3: specifier, 4: template, index }): Found => {
    const place = {
      style: callee === "import" ? "dynamic" : "require",
      start: index,
      end: index + call.length,
    } as const;
    if (specifier !== undefined) return { ...place, specifier };
    const pattern = template?.replace(/\$\{[^}]*\}/g, VARIABLE);
    const patterns = pattern?.includes(VARIABLE) ? [pattern] : undefined;
    return { ...place, specifier: `${callee}(…)`, computed: true, patterns };
  });
}

/** The offset just past the next match of `closer`, or the end of the text. */
export function after(text: string, closer: RegExp, from: number): number {
  closer.lastIndex = from;
  return closer.test(text) ? closer.lastIndex : text.length;
}

/**
 * Just past the end of a tag or a Svelte expression, skipping strings and nested braces. An unbalanced quote or brace
 * must not swallow a script, so one that starts a line always ends the search.
 */
export function endOf(text: string, from: number, closer: ">" | "}"): number {
  const token = /\n(?=<script[\s>])|["'`{}>]/gi;
  token.lastIndex = from;
  let depth = 0;
  let quote = "";
  for (let match = token.exec(text); match; match = token.exec(text)) {
    const [character] = match;
    if (character === "\n" || (character === closer && depth === 0 && !quote)) return token.lastIndex;
    if (quote) quote = character === quote && text[match.index - 1] !== "\\" ? "" : quote;
    else if (character === "{") depth++;
    else if (character === "}") depth = Math.max(0, depth - 1);
    else if (character !== ">") quote = character;
  }
  return text.length;
}

export function attributesOf(tag: string): Map<string, string> {
  return new Map([...tag.matchAll(ATTRIBUTE)].map((match) => [match[1] ?? "", match[2] ?? match[3] ?? match[4] ?? ""]));
}
