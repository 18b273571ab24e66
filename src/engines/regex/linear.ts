// The value of a regex literal in a rule. It runs on re2js, in time linear in the text, since both the pattern and
// the text come from the change under judgement.
import type { RE2JS } from "re2js";
import { prefilter } from "./prefilter.js";
import { parseRegex, type Regex } from "./syntax.js";

let engine: typeof RE2JS | undefined;
let engineMissed = false;

/** Runs pure work that may match regexes. If that turns out to need the engine, loads it and starts again. */
export async function withRegexes<T>(work: () => T): Promise<T> {
  if (engine === undefined) {
    engineMissed = false;
    try {
      const result = work();
      if (!engineMissed) return result;
    } catch (error) {
      if (!engineMissed) throw error;
    }
    engine = (await import("re2js")).RE2JS;
  }
  return work();
}

const known = new Map<string, LinearRegex>();

export function linearRegex(pattern: string, flags: string): LinearRegex {
  const key = `${flags}/${pattern}`;
  const regex = known.get(key) ?? new LinearRegex(pattern, flags);
  known.set(key, regex);
  return regex;
}

/** A pattern that the engine refuses: a doubt about the rule, not a failure of the change. */
export class UnrunnableRegex extends Error {}

/** `match`, `search` and `replace` are JavaScript's own algorithms, which ask `exec` for each match. */
export class LinearRegex {
  readonly source: string;
  readonly flags: string;
  readonly global: boolean;
  /** Matches are found by code point, so an empty one must never step into the middle of a pair. */
  readonly unicode = true;
  lastIndex = 0;
  readonly #tree: Regex | undefined;
  readonly #mayMatch: (text: string) => boolean;
  #compiled: RE2JS | undefined;

  constructor(source: string, flags: string) {
    this.source = source;
    this.flags = flags.includes("u") ? flags : `${flags}u`;
    this.global = flags.includes("g");
    this.#tree = parseRegex(source, flags);
    this.#mayMatch = this.#tree ? prefilter(this.#tree, flags.includes("i")) : () => true;
  }

  test(text: string): boolean {
    return this.#find(text, 0) !== null;
  }

  exec(text: string): RegExpExecArray | null {
    const match = this.#find(text, this.global ? this.lastIndex : 0);
    this.lastIndex = match && this.global ? match.index + match[0].length : 0;
    return match;
  }

  [Symbol.match](text: string): RegExpMatchArray | null {
    return RegExp.prototype[Symbol.match].call(this, text);
  }

  [Symbol.search](text: string): number {
    return this.#find(text, 0)?.index ?? -1;
  }

  [Symbol.replace](text: string, replacement: (match: string) => string): string {
    return RegExp.prototype[Symbol.replace].call(this, text, replacement);
  }

  [Symbol.split](text: string, limit?: number): string[] {
    if (text === "") return this.test(text) ? [] : [text].slice(0, limit);
    const parts: string[] = [];
    let start = 0;
    for (let match = this.#find(text, 0); match && match.index < text.length; ) {
      const end = match.index + match[0].length;
      const empty = end === start;
      if (!empty) parts.push(text.slice(start, match.index), ...match.slice(1));
      start = end;
      match = this.#find(text, empty ? end + String.fromCodePoint(text.codePointAt(end) ?? 0).length : end);
    }
    return [...parts, text.slice(start)].slice(0, limit);
  }

  #find(text: string, from: number): RegExpExecArray | null {
    if (from > text.length || (from === 0 && !this.#mayMatch(text))) return null;
    this.#compiled ??= this.#compile();
    const matcher = this.#compiled.matcher(text);
    if (!matcher.find(from)) return null;
    const groups = Array.from({ length: matcher.groupCount() + 1 }, (_, i) => matcher.group(i) ?? undefined);
    const names = Object.entries(this.#compiled.namedGroups()).map(([name, i]) => [name, groups[i]]);
    const extras = {
      index: matcher.start(),
      input: text,
      groups: names.length > 0 ? Object.fromEntries(names) : undefined,
    };
    return Object.assign(groups, extras) as RegExpExecArray;
  }

  #compile(): RE2JS {
    if (engine === undefined) {
      engineMissed = true;
      throw new UnrunnableRegex("regular expressions are not loaded");
    }
    try {
      if (this.#tree) return engine.compile(printed(this.#tree));
      if (this.flags.includes("y")) throw new Error("the flag `y` is not supported");
      const options = { i: engine.CASE_INSENSITIVE, s: engine.DOTALL, m: engine.MULTILINE };
      const flags = Object.entries(options).reduce(
        (all, [flag, bit]) => all | (this.flags.includes(flag) ? bit : 0),
        0,
      );
      return engine.compile(engine.translateRegExp(this.source), flags);
    } catch (error) {
      throw new UnrunnableRegex(`\`/${this.source}/\` cannot be matched in linear time: ${(error as Error).message}`);
    }
  }
}

/** The RE2 spelling of each assertion. `inside` is a place that is no word boundary. */
const ANCHORS = { start: "\\A", end: "\\z", boundary: "\\b", inside: "\\B" };

/** RE2's own `\s` and `.` differ from JavaScript's, so every class is spelt out. */
function printed(tree: Regex): string {
  switch (tree.kind) {
    case "set": {
      const astral = tree.ranges.some(([low, high]) => low <= 0xd800 && high >= 0xd800) ? [[0x10000, 0x10ffff]] : [];
      const ranges = [...tree.ranges, ...astral].map((range) =>
        range.map((code) => `\\x{${code.toString(16)}}`).join("-"),
      );
      return ranges.length > 0 ? `[${ranges.join("")}]` : "[^\\x{0}-\\x{10ffff}]";
    }
    case "sequence":
    case "choice":
      return `(?:${tree.items.map(printed).join(tree.kind === "choice" ? "|" : "")})`;
    case "repeat":
      return `(?:${printed(tree.item)}){${tree.min},${Number.isFinite(tree.max) ? tree.max : ""}}${tree.lazy ? "?" : ""}`;
    case "capture":
      return `(${printed(tree.item)})`;
    case "ahead":
      throw new Error("it looks ahead");
    default:
      return ANCHORS[tree.kind];
  }
}
