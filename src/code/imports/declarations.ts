// Reads a file's imports from the parser's module record. That is much cheaper than walking the syntax tree
// (`tree.ts`), and is enough for a file that has only plain `import` and `export` declarations.
import type { EcmaScriptModule, ValueSpan } from "oxc-parser";
import type { Found } from "./scan.js";

const WORDS = [
  // Before another word, `require` is prose.
  /require\b(?! (?!as\b|satisfies\b)[a-zA-Z])/,
  /import\s*(?:\(|\/[/*]|<!--|\.(?!meta\.(?:url|env|dirname)\b))/,
  /export\s*(?:type\s*)?(?:\/[/*]|\{\s*[}/])/,
  /module\s*(?:["'][.\\]|\/[/*])/,
  /(?:define|Worker|SharedWorker)\s*(?:\(|\/[/*])/,
  /createRequire|Astro\s*\.\s*glob|getBuiltinModule|__non_webpack_require__/,
];

/**
 * Matches wherever a file may import in a way that the record leaves out: a call, `import x = …`, an import in type
 * position, `export {} from`, a module augmentation, or a name that is spelt with an escape.
 */
export const BEYOND_THE_RECORD: RegExp = new RegExp(
  `\\b(?:${WORDS.map(({ source }) => source).join("|")})|\\\\u(?:00[4-7]|\\{)`,
);

export function declaredImports(record: EcmaScriptModule, text: string): Found[] {
  const found = new Map<number, Found>();
  const add = (statement: number, { value, start, end }: ValueSpan, entries: { isType: boolean }[]): void => {
    const types = typesOf(entries, text.slice(statement, end));
    found.set(start, { specifier: value, style: "import", types, start, end });
  };
  for (const { start, moduleRequest, entries } of record.staticImports) add(start, moduleRequest, entries);
  for (const { start, entries } of record.staticExports) {
    // The record also lists `import { a } from "a"; export { a }` as a re-export.
    const request = entries[0]?.moduleRequest;
    if (request && !found.has(request.start)) add(start, request, entries);
  }
  return [...found.values()];
}

function typesOf(entries: { isType: boolean }[], statement: string): Found["types"] {
  if (!entries.every((entry) => entry.isType)) return undefined;
  if (hasTypeKeyword(statement)) return "always";
  return entries.length > 0 ? "inline" : undefined;
}

function hasTypeKeyword(statement: string): boolean {
  return /^(?:import|export)\s+type\b/.test(statement.replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, " "));
}
