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

/** An attribute's name, and its value in double quotes, in single quotes or bare. */
const ATTRIBUTE = /([^\s=/>"']+)(?:\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s>]*)))?/g;
/** `import(` or `require(`. Group 3 is its argument if that is a plain string, and group 4 if it is a template. */
const CALL = /(?<![\w$.])(import|require)\s*\(\s*(?:(["'`])([^"'`$\\\n]*)\2\s*[,)]|`([^`\\\n]*)`\s*[,)])?/g;
/** The values of a script's `type` under which it is code. */
const SCRIPT_TYPE = /^$|module|script|babel|^ts$/i;
/** The elements in whose content `<` starts no tag. */
const RAW_TEXT = /^(?:script|style|textarea)$/;

export function splitComponent(text: string, language: "vue" | "svelte"): Markup {
  return new ComponentReader(text, language === "vue").read();
}

class ComponentReader {
  private readonly text: string;
  private readonly isVue: boolean;
  private readonly markup: Markup = { scripts: [], imports: [] };
  /** How many `<template>` elements are open. */
  private openTemplates = 0;

  constructor(text: string, isVue: boolean) {
    this.text = text;
    this.isVue = isVue;
  }

  /** Goes from one comment, tag or brace to the next. Each method that reads one returns where to go on. */
  read(): Markup {
    const { text } = this;
    const next = /<!--|<(\/template|[a-z][\w:.-]*)|\{/gi;
    for (let match = next.exec(text); match; match = next.exec(text)) {
      const { 0: opener, index } = match;
      const name = match[1]?.toLowerCase();
      if (opener === "<!--") next.lastIndex = after(text, /-->/g, index + 2);
      else if (name === undefined) next.lastIndex = this.readExpression(index);
      else if (name === "/template") this.openTemplates = Math.max(0, this.openTemplates - 1);
      else next.lastIndex = this.readElement(name, index, next.lastIndex);
    }
    return this.markup;
  }

  /** Reads Svelte's `{…}`, or Vue's `{{…}}`, which counts only inside a template. */
  private readExpression(start: number): number {
    const { text, isVue } = this;
    const isInterpolation = text[start + 1] === "{" && this.openTemplates > 0;
    if (isVue && !isInterpolation) return start + 1;
    const end = isVue ? after(text, /\}\}|(?=<\/template)/g, start) : endOf(text, start + 1, "}");
    this.search(start, end, callsIn);
    return end;
  }

  /** Reads an opening tag, and also the element's content if that is raw text. */
  private readElement(name: string, start: number, nameEnd: number): number {
    const { text } = this;
    const tagEnd = endOf(text, nameEnd, ">");
    const attributes = attributesOf(text.slice(nameEnd, tagEnd - 1));
    const hasContent = text[tagEnd - 2] !== "/";
    const isRaw = this.holdsRawText(name, attributes);
    if (name === "template" && hasContent && !isRaw) this.openTemplates++;
    const end = isRaw && hasContent ? after(text, new RegExp(`(?=</${name}[\\s>])`, "gi"), tagEnd) : tagEnd;
    if (name !== "script") {
      // A template in another language, such as Pug, is searched whole.
      this.search(start, name === "template" ? end : tagEnd, callsIn);
      return end;
    }
    this.addScript(attributes, tagEnd, end);
    const specifier = this.isVue && attributes.get("src");
    if (specifier) this.markup.imports.push({ specifier, style: "import", start, end: tagEnd });
    return end;
  }

  /** Every block at the top of a Vue file is raw text, but for an HTML template. */
  private holdsRawText(name: string, attributes: Map<string, string>): boolean {
    if (RAW_TEXT.test(name)) return true;
    const isHtmlTemplate = name === "template" && (attributes.get("lang") ?? "html") === "html";
    return this.isVue && this.openTemplates === 0 && !isHtmlTemplate;
  }

  /** A script of an unknown type cannot be parsed, so its text is only searched. */
  private addScript(attributes: Map<string, string>, start: number, end: number): void {
    const type = attributes.get("type") ?? "";
    const language = scriptLanguage(attributes.get("lang") ?? type);
    if (SCRIPT_TYPE.test(type)) this.markup.scripts.push({ language, start, end });
    else this.search(start, end, roughImports);
  }

  private search(start: number, end: number, find: (code: string) => Found[]): void {
    for (const found of find(this.text.slice(start, end))) this.markup.imports.push(shifted(found, start));
  }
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
    const isAtScript = character === "\n";
    const closes = character === closer && depth === 0 && !quote;
    if (isAtScript || closes) return token.lastIndex;
    if (quote) {
      const isEscaped = text[match.index - 1] === "\\";
      if (character === quote && !isEscaped) quote = "";
    } else if (character === "{") depth++;
    else if (character === "}") depth = Math.max(0, depth - 1);
    else if (character !== ">") quote = character;
  }
  return text.length;
}

export function attributesOf(tag: string): Map<string, string> {
  return new Map([...tag.matchAll(ATTRIBUTE)].map((match) => [match[1] ?? "", match[2] ?? match[3] ?? match[4] ?? ""]));
}
