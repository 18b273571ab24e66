// Scans a file's text for its imports, and for what it may do with each imported name.
//
// It uses no parser, since it runs on every file of the repository. It only chooses the files that are worth analysing,
// so it may find too much, such as an import in a comment.
//
// `import { A, b } from "./m"; class C extends A {}` gives `{ specifier: "./m", takes: ["A", "b"], extends: ["A"] }`.
import type { ImportStyle } from "../../resolve/resolver.js";
import { isRunOnLoad, mayExtendName, mayPatchName } from "./handling.js";

/** In a list of imported names: any of the module's exports. */
export const ANY_NAME = "*";

/** The imported names that a file `takes` at all, may `patch`, may `extend` with a class, or may `run` as it loads. */
export type Use = "takes" | "patches" | "extends" | "runs";

export interface ImportUse extends Partial<Record<Use, string[]>> {
  /** If it is `computed`, the text of the call's arguments. */
  specifier: string;
  style?: Exclude<ImportStyle, "import">;
  computed?: true;
}

const COMMENTS = String.raw`(?:\s|/\*[^*]*\*/|//.*\n)*`;
const QUOTED = String.raw`["'\x60]([^"'\x60\n]*)["'\x60]`;
/** `from "a"` or `import "a"`. Its groups are the keyword and the specifier. */
const STATEMENT = String.raw`(from|import)\s*${QUOTED}`;
/** `require("a")` or `import(path)`. Its groups are the callee, and either the specifier or the rest of the line. */
const CALL = String.raw`(require|import)\s*\(${COMMENTS}(?:${QUOTED}(?=${COMMENTS}[,)])|([^\n]{1,200}))`;
const IMPORT = new RegExp(String.raw`\b(?:${STATEMENT}|${CALL})`, "g");
/** `import.meta.glob("./jobs/*.ts")` or `require.context("./jobs")`. */
const IMPORT_BY_PATTERN = /\b(?:import\.meta\.glob\w*|require\.context)(?:<[^(]*>)?\(([^\n]{1,200})/g;
const MAX_CLAUSE_LENGTH = 8000;
/** The text before a call that says where its result goes, as `const { a } = await ` does. */
const DECLARED = /\b(?:const|let|var|import)\s+(\{[^{}]*\}|[\w$]+)\s*(?::[^=\n]*)?=\s*(?:await\s+)?$/;
/** A line that starts a statement which declares nothing, or that goes on to one after an import. */
const EFFECT =
  /(?:^|from\s*["'][^"'\n]*["'];\s*)(?!(?:import|export|const|let|var|function|async function|class|abstract|interface|type|enum|declare|module\.exports|exports)\b)[A-Za-z_$([]/m;
/** Any `.prototype`, other than in a borrowed method such as `Object.prototype.toString.call`. */
const PROTOTYPE = /\.prototype\b(?!\.\w+\.call\b)/;
/** The `load` of `load = createRequire(…)`. */
const MADE_REQUIRE = /\b(\w+)\s*=\s*[\w.]*createRequire\(/g;
const COMMENT = /\/\*[\s\S]*?\*\/|\/\/.*/g;
/** Splits `a, { b, c }` into what stands before the braces and what stands in them. */
const CLAUSE_PARTS = /^([^{]*)(?:\{([^}]*))?/;
/** A pattern with a rest, a default or an array in it. */
const COMPLEX_PATTERN = /\.\.\.|=|\[/;
/** The `).b` of `require("a").b`. */
const MEMBER_OF_RESULT = /^\s*\)\s*[.[]/;
/** The `b` of `a.b.c = …`. */
const WRITE_BELOW_MEMBER = /\.([\w$]+)(?:\.[\w$]+|\[[^\]\n]+\]){1,6}\s*(?:[-+*/|&?]*=(?![=>])|\+\+|--)/g;

let lastText = { text: "", names: [] as string[] };

/** The variables that hold a `require` which `createRequire` made. It is asked many times in a row of the same text. */
export function requireNamesIn(text: string): string[] {
  if (lastText.text === text) return lastText.names;
  const made = text.includes("createRequire") ? text.matchAll(MADE_REQUIRE) : [];
  lastText = { text, names: Array.from(made, ([, name]) => name as string) };
  return lastText.names;
}

/** The text, with each call of a function that `createRequire` made written as a call of `require`. */
function withPlainRequires(written: string): string {
  let text = written;
  for (const name of requireNamesIn(written))
    text = text.replace(new RegExp(`(?<![\\w$.])${name}\\(`, "g"), "require(");
  return text;
}

export function importUsesIn(written: string): ImportUse[] {
  const text = withPlainRequires(written);
  const uses: ImportUse[] = [];
  // Code that handles prototypes may patch any class that it can name.
  const handlesAll = PROTOTYPE.test(text);
  const hasEffects = EFFECT.test(text);
  let previousEnd = 0;
  for (const { 0: whole, 1: keyword, 2: source, 3: call, 4: argument, 5: computed, index } of text.matchAll(IMPORT)) {
    const before = text.slice(Math.max(previousEnd, index - MAX_CLAUSE_LENGTH), index);
    previousEnd = index + whole.length;
    const style = call === "import" ? "dynamic" : "require";
    let use: ImportUse | undefined;
    if (keyword === "import") use = { specifier: source as string };
    else if (keyword) use = readImportStatement(text, before, source as string);
    else if (argument !== undefined && !argument.includes("${"))
      use = { specifier: argument, style, ...readImportCall(text, before, text.slice(previousEnd, previousEnd + 20)) };
    else use = { specifier: argument ?? computed ?? "", style, computed: true, patches: membersWritten(text) };
    if (use?.takes && handlesAll) use.patches = use.takes;
    if (use?.takes && hasEffects) use.runs = use.takes;
    if (use) uses.push(use);
  }
  for (const [, pattern = ""] of text.matchAll(IMPORT_BY_PATTERN))
    uses.push({ specifier: pattern, style: "dynamic", computed: true, patches: membersWritten(text) });
  return uses;
}

/** `import … from` or `export … from`. Returns nothing if it is only of types. */
function readImportStatement(text: string, before: string, specifier: string): ImportUse | undefined {
  const code = before.replace(COMMENT, " ");
  const start = [...code.matchAll(/\b(?:import|export)\b/g)].at(-1);
  const clause = code.slice((start?.index ?? 0) + "import".length).trim();
  // With no keyword in sight, this is no import, unless its list of names is too long to see the start of.
  if (!start && before.length < MAX_CLAUSE_LENGTH) return undefined;
  const isOnlyTypes = /^type\s*[{*\w]/.test(clause);
  if (isOnlyTypes) return undefined;
  const [, outside = "", listed = ""] = CLAUSE_PARTS.exec(clause) ?? [];
  const pairs = pairsIn(listed, /\s+as\s+/);
  if (start?.[0] !== "import") {
    // The files that import a barrel decide what becomes of its names.
    const names = !start || outside.includes("*") ? [ANY_NAME] : pairs.map(([name]) => name);
    return { specifier, takes: names, patches: names, extends: names, runs: names };
  }
  const whole = /\*\s*as\s+([\w$]+)/.exec(outside)?.[1];
  const byDefault = /^[\w$]+/.exec(outside)?.[0];
  if (whole) pairs.push([ANY_NAME, whole]);
  if (byDefault) pairs.push(["default", byDefault]);
  return { specifier, ...usesOf(text, pairs) };
}

/** `require("a")` or `import("a")`. Unless it is plainly put in variables, anything may be done with it. */
function readImportCall(text: string, before: string, after: string): Pick<ImportUse, Use> {
  const target = DECLARED.exec(before.slice(-400))?.[1];
  const isPlain = target && !COMPLEX_PATTERN.test(target) && !MEMBER_OF_RESULT.test(after);
  if (!isPlain) return { takes: [ANY_NAME], patches: [ANY_NAME], extends: [ANY_NAME] };
  return usesOf(text, target.startsWith("{") ? pairsIn(target.slice(1, -1), /\s*:\s*/) : [[ANY_NAME, target]]);
}

type Pair = [imported: string, local: string];

/** Reads a list such as `a, b as c` or `a, b: c`, and leaves out the types. */
function pairsIn(list: string, separator: RegExp): Pair[] {
  return list.split(",").flatMap((item): Pair[] => {
    const [name = "", local = name] = item.trim().replace(/["']/g, "").split(separator);
    return name === "" || /^type\s/.test(name) ? [] : [[name, local]];
  });
}

function usesOf(text: string, pairs: Pair[]): Pick<ImportUse, Use> {
  const namesWhere = (test: (text: string, local: string, whole: boolean) => boolean): string[] | undefined => {
    const found = pairs.filter(([name, local]) => test(text, local, name === ANY_NAME)).map(([name]) => name);
    return found.length > 0 ? found : undefined;
  };
  return {
    takes: pairs.map(([name]) => name),
    patches: namesWhere(mayPatchName),
    extends: namesWhere(mayExtendName),
    runs: namesWhere(isRunOnLoad),
  };
}

/** The names `b` in `a.b.c = …`, which may be the exports of a module whose path is computed. */
function membersWritten(text: string): string[] {
  const writes = text.matchAll(WRITE_BELOW_MEMBER);
  return [...new Set(Array.from(writes, ([, name]) => name as string))];
}
