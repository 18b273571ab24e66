// Finds the imports in a file's text. It uses the parser's module record if that is enough, the syntax tree if not, and
// a rough text search if the file does not parse.
import type { ParseResult, ParserOptions, Program } from "oxc-parser";
import { FULL_OF_NULS, isFullOfNuls } from "../../base/text/decode.js";
import { asClause } from "../../base/text/plain.js";
import { splitAstro } from "./astro.js";
import { readInBulk } from "./bulk-parser.js";
import { IN_COMMENTS, importsInComments } from "./comments.js";
import { BEYOND_THE_RECORD, declaredImports } from "./declarations.js";
import { type Markup, shifted, splitComponent } from "./markup.js";
import { splitMdx } from "./mdx.js";
import { parser, TREE_TOO_LARGE, treeOf } from "./native.js";
import { type Found, type Language, positionsIn, type Scan } from "./scan.js";
import { importsInTree } from "./tree.js";
import { roughImports } from "./unparsable.js";

export const SPLITTERS: Record<MarkupLanguage, (text: string) => Markup> = {
  vue: (text: string): Markup => splitComponent(text, "vue"),
  svelte: (text: string): Markup => splitComponent(text, "svelte"),
  astro: splitAstro,
  mdx: splitMdx,
};

type MarkupLanguage = "vue" | "svelte" | "astro" | "mdx";
type ScriptLanguage = Exclude<Language, MarkupLanguage>;

export function isMarkup(language: Language): language is MarkupLanguage {
  return language in SPLITTERS;
}

/** A longer file might be past the limit on syntax trees, which only the usual interface can tell. */
const MAX_BULK_LENGTH = 2 ** 19;

interface Reading {
  found: Found[];
  fault?: { reason: string; start: number; end: number };
}

/** The ways to read a file, tried in turn: CommonJS allows a top-level `return`, and much of Flow parses as TypeScript. */
const DIALECTS: Record<ScriptLanguage, ParserOptions[]> = {
  js: [
    { lang: "jsx", sourceType: "module" },
    { lang: "jsx", sourceType: "commonjs" },
    { lang: "tsx", sourceType: "module" },
  ],
  ts: [
    { lang: "ts", sourceType: "module" },
    { lang: "ts", sourceType: "commonjs" },
  ],
  tsx: [
    { lang: "tsx", sourceType: "module" },
    { lang: "tsx", sourceType: "commonjs" },
  ],
  dts: [
    { lang: "dts", sourceType: "module" },
    { lang: "ts", sourceType: "module" },
  ],
};

/** `inBulk` says that many files are being scanned, which is worth a faster parser that is slower to load. */
export function scanText(text: string, language: Language, inBulk = false): Scan {
  const { found, fault } = isMarkup(language)
    ? readComponent(text, language, inBulk)
    : readScript(text, language, inBulk);
  // Markup has no syntax that NULs would break, and its scripts would simply not be found.
  if ((fault || isMarkup(language)) && isFullOfNuls(text)) return scanRoughly(text.replaceAll("\0", ""), FULL_OF_NULS);
  return located(text, { found, fault });
}

/** The scan of a file that cannot be parsed at all. */
export function scanRoughly(text: string, reason: string): Scan {
  return located(text, { found: roughImports(text), fault: { reason, start: 0, end: 0 } });
}

function located(text: string, { found, fault }: Reading): Scan {
  const position = positionsIn(text);
  const imports = found
    .sort((a, b) => a.start - b.start)
    .map(({ specifier, style, types, computed, patterns, start, end }) => ({
      specifier,
      style,
      types,
      computed,
      patterns,
      ...position(start, end),
    }));
  return { imports, fault: fault && { reason: fault.reason, ...positionsIn(text)(fault.start, fault.end) } };
}

function readComponent(text: string, language: MarkupLanguage, inBulk: boolean): Reading {
  const { scripts, imports } = SPLITTERS[language](text);
  const whole: Reading = { found: imports };
  for (const script of scripts) {
    const code = script.code ?? text.slice(script.start, script.end);
    const { found, fault } = readScript(code, script.language, inBulk);
    for (const mention of found) whole.found.push(shifted(mention, script.start));
    whole.fault ??= fault && shifted(fault, script.start);
  }
  return whole;
}

function readScript(text: string, language: ScriptLanguage, inBulk: boolean): Reading {
  const beyondRecord = BEYOND_THE_RECORD.test(text) || (language === "dts" && /\b(?:module|namespace)\b/.test(text));
  const inComments = IN_COMMENTS.test(text);
  const importsIn = (result: Omit<ParseResult, "program">, tree: Program | undefined): Found[] => {
    const found = tree ? importsInTree(tree, text) : declaredImports(result.module, text);
    const isCommented = inComments || (tree !== undefined && language === "js");
    return isCommented ? found.concat(importsInComments(result.comments, language === "js")) : found;
  };
  if (inBulk && text.length <= MAX_BULK_LENGTH) {
    const needsTree = beyondRecord || inComments;
    const found = readInBulk(text, DIALECTS[language][0] ?? {}, needsTree, (result) =>
      importsIn(result, beyondRecord ? result.program : undefined),
    );
    if (found) return { found };
  }
  let fault: Reading["fault"];
  for (const [attempt, dialect] of DIALECTS[language].entries()) {
    const needsTree = beyondRecord || attempt > 0;
    // The parser always writes the tree out, and without TypeScript's fields that costs less.
    const options: ParserOptions = { ...dialect, preserveParens: false, astType: needsTree ? "ts" : "js" };
    const result = parser().parseSync("source", text, options);
    const errors = result.errors.filter(({ severity }) => severity === "Error");
    // TypeScript's grammar checks, such as for a misplaced modifier, leave the tree whole. Any other error empties it.
    const checksAlone = language !== "js" && errors.every(({ code }) => code?.scope === "TS");
    const wanted = errors.length === 0 ? needsTree : needsTree && checksAlone;
    const tree = wanted ? treeOf(result) : undefined;
    if (wanted && !tree) return { found: roughImports(text), fault: { reason: TREE_TOO_LARGE, start: 0, end: 0 } };
    if (errors[0] && !tree?.body.length) {
      const { start = 0, end = 0 } = errors[0].labels[0] ?? {};
      // The dialect that read furthest is the one that the author meant.
      if (!fault || start > fault.start)
        fault = { reason: `does not parse: ${asClause(errors[0].message)}`, start, end };
      continue;
    }
    return { found: importsIn(result, tree) };
  }
  return { found: roughImports(text), fault };
}
