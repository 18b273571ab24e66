// Scans a file's text for its imports, and for what it may do with each imported name.
//
// It uses no parser, since it runs on every file of the repository. It only chooses the files that are worth analysing,
// so it may find too much, such as an import in a comment.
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
const IMPORT = new RegExp(
  String.raw`\b(?:(from|import)\s*${QUOTED}|(require|import)\s*\(${COMMENTS}(?:${QUOTED}(?=${COMMENTS}[,)])|([^\n]{1,200})))`,
  "g",
);
const IMPORT_BY_PATTERN = /\b(?:import\.meta\.glob\w*|require\.context)(?:<[^(]*>)?\(([^\n]{1,200})/g;
const MAX_CLAUSE_LENGTH = 8000;
const DECLARED = /\b(?:const|let|var|import)\s+(\{[^{}]*\}|[\w$]+)\s*(?::[^=\n]*)?=\s*(?:await\s+)?$/;
/** A line that starts a statement which declares nothing, or that goes on to one after an import. */
const EFFECT =
  /(?:^|from\s*["'][^"'\n]*["'];\s*)(?!(?:import|export|const|let|var|function|async function|class|abstract|interface|type|enum|declare|module\.exports|exports)\b)[A-Za-z_$([]/m;
const PROTOTYPE = /\.prototype\b(?!\.\w+\.call\b)/;

let lastText = { text: "", names: [] as string[] };

/** The variables that hold a `require` which `createRequire` made. It is asked many times in a row of the same text. */
export function requireNamesIn(text: string): string[] {
  if (lastText.text === text) return lastText.names;
  const made = text.includes("createRequire") ? text.matchAll(/\b(\w+)\s*=\s*[\w.]*createRequire\(/g) : [];
  lastText = { text, names: Array.from(made, ([, name]) => name as string) };
  return lastText.names;
}

export function importUsesIn(written: string): ImportUse[] {
  const text = requireNamesIn(written).reduce(
    (all, name) => all.replace(new RegExp(`(?<![\\w$.])${name}\\(`, "g"), "require("),
    written,
  );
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
  const code = before.replace(/\/\*[\s\S]*?\*\/|\/\/.*/g, " ");
  const start = [...code.matchAll(/\b(?:import|export)\b/g)].at(-1);
  const clause = code.slice((start?.index ?? 0) + "import".length).trim();
  if (!start && before.length < MAX_CLAUSE_LENGTH) return undefined;
  if (/^type\s*[{*\w]/.test(clause)) return undefined;
  const [, outside = "", listed = ""] = /^([^{]*)(?:\{([^}]*))?/.exec(clause) ?? [];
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
  const isPlain = target && !/\.\.\.|=|\[/.test(target) && !/^\s*\)\s*[.[]/.test(after);
  if (!isPlain) return { takes: [ANY_NAME], patches: [ANY_NAME], extends: [ANY_NAME] };
  return usesOf(text, target.startsWith("{") ? pairsIn(target.slice(1, -1), /\s*:\s*/) : [[ANY_NAME, target]]);
}

type Pair = [imported: string, local: string];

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
  const writes = text.matchAll(/\.([\w$]+)(?:\.[\w$]+|\[[^\]\n]+\]){1,6}\s*(?:[-+*/|&?]*=(?![=>])|\+\+|--)/g);
  return [...new Set(Array.from(writes, ([, name]) => name as string))];
}
