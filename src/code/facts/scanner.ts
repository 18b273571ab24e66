// From a file's text to its functions, calls and exports. It needs the fast parser alone, and no types.

import type { Node, Program } from "oxc-parser";
import { decodeText, FULL_OF_NULS, isFullOfNuls } from "../../base/text/decode.js";
import { languageOf } from "../imports/scan.js";
import { MAX_SOURCE_BYTES } from "../imports/scan-files.js";
import { isMarkup, SPLITTERS } from "../imports/scanner.js";
import { unwrapped } from "../nodes.js";
import { type NodePath, outermost } from "../scopes.js";
import { parseSource } from "../syntax.js";
import { dottedNameOf, keysOf, namesReadBy } from "./arguments.js";
import { type Export, exportedValuesOf, exportsAllIn, exportsIn } from "./exports.js";
import { type CallFact, type CodeFacts, type FunctionFact, NO_FACTS, type SourceRange, type UseFact } from "./facts.js";
import { aliasesAmong, functionAt } from "./functions.js";
import { reachedOf } from "./names.js";
import { templateOf } from "./template.js";
import { isServerFile, type OutermostFunction, unitsIn } from "./units.js";
import { fieldAt, useAt } from "./uses.js";
import { isFunction, Variables } from "./variables.js";

/** What the parts of the scanner share. */
export interface FileContext {
  text: string;
  variables: Variables;
  exports: Export[];
  /** The offsets of a node, with the line and columns of the part of it that a finding should point at. */
  rangeOf(node: Node, shown: Node): SourceRange;
  linesOf(node: Node): number;
  /** Whether the variable that an identifier names is exported under that name, or as the default. */
  isExported(identifier: Node): boolean;
}

export function scanCode(file: string, bytes: Uint8Array): CodeFacts {
  const facts = readSource(file, bytes, factsIn);
  return "reason" in facts ? { ...NO_FACTS, fault: facts } : facts;
}

/** What `read` makes of a file, or why it cannot be read. `markup` is what stands around a component's scripts. */
export function readSource<Result>(
  file: string,
  bytes: Uint8Array,
  read: (context: FileContext, program: Program, markup: string | undefined) => Result,
): Result | NonNullable<CodeFacts["fault"]> {
  const atStart = { line: 1, column: 1 };
  if (bytes.length > MAX_SOURCE_BYTES)
    return { reason: `is larger than the limit of ${MAX_SOURCE_BYTES / 2 ** 20} MiB for a source file`, ...atStart };
  const text = decodeText(bytes);
  // NULs break a script's syntax, but in markup the scripts would simply not be found.
  if (isMarkup(languageOf(file)) && isFullOfNuls(text)) return { reason: FULL_OF_NULS, ...atStart };
  const lines = new Lines(text);
  const script = scriptOf(file, text);
  const program = parseSource(script.file, script.text, true);
  if ("reason" in program) return { reason: program.reason, ...lines.at(program.offset) };
  try {
    return read(contextOf(program, text, lines), program, script.markup);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return { reason: "nests too deeply to be read", ...atStart };
  }
}

/** Of markup, such as a Vue component, only the scripts are read. The rest is blanked, so that positions stay. */
function scriptOf(file: string, text: string): { file: string; text: string; markup?: string } {
  const language = languageOf(file);
  if (!isMarkup(language)) return { file, text };
  const { scripts } = SPLITTERS[language](text);
  let kept = "";
  let markup = "";
  for (const { start, end, code = text.slice(start, end) } of scripts.toSorted((a, b) => a.start - b.start)) {
    markup += text.slice(kept.length, start);
    const blank = text.slice(kept.length, start).replace(/[^\r\n]/g, " ");
    // A semicolon keeps one script's last statement from running on into the next script.
    kept += blank.replace(" ", ";") + code;
  }
  const dialect = scripts.find((script) => script.language !== "js")?.language ?? "js";
  return { file: `script.${dialect}`, text: kept, markup: markup + text.slice(kept.length) };
}

function contextOf(program: Program, text: string, lines: Lines): FileContext {
  const variables = new Variables(program);
  const exports = exportsIn(program);
  const exported = new Set(
    exports.flatMap(({ name, value }) => {
      const variable = value && variables.of(unwrapped(value));
      return variable && (name === variable.name || name === "default") ? variable : [];
    }),
  );
  return {
    text,
    exports,
    variables,
    rangeOf: ({ start, end }, shown) => ({ start, end, ...lines.span(shown) }),
    linesOf: ({ start, end }) => lines.at(end).line - lines.at(start).line + 1,
    isExported: (identifier) => (exported as Set<unknown>).has(variables.of(identifier)),
  };
}

function factsIn(file: FileContext, program: Program, markup: string | undefined): CodeFacts {
  const { variables, exports } = file;
  const functions: FunctionFact[] = [];
  const calls: CallFact[] = [];
  const uses: UseFact[] = [];
  const outermostFunctions: OutermostFunction[] = [];
  const indexes = new Map<Node, number>();
  for (const place of variables.places) {
    if (isFunction(place.node)) {
      indexes.set(place.node, functions.length);
      const fact = functionAt(file, place, enclosing(place, indexes));
      functions.push(fact);
      if (fact.within === undefined) outermostFunctions.push({ place, fact });
    }
    const use = useAt(file, place);
    if (use) uses.push(use);
    const call = callAt(file, place);
    if (call) calls.push({ ...call, within: enclosing(place, indexes) });
  }
  const template = markup === undefined ? undefined : templateOf(file, markup);
  return {
    functions: [...functions, ...aliasesAmong(file, exports, functions)],
    calls,
    uses: [...uses, ...(template?.uses ?? [])],
    fields: variables.places.flatMap((place) => fieldAt(file, place) ?? []),
    units: [...unitsIn(file, program, outermostFunctions), ...(template ? [template.unit] : [])],
    isOnServer: isServerFile(program) || undefined,
    importsLate: variables.places.some(({ node }) => node.type === "ImportExpression") || undefined,
    exports: [...new Set(exports.map(({ name }) => name))],
    exportedValues: exportedValuesOf(variables, exports),
    exportsAllOf: exportsAllIn(program),
  };
}

function enclosing(from: NodePath, indexes: Map<Node, number>): number | undefined {
  let place = from.parent;
  while (place && !indexes.has(place.node)) place = place.parent;
  return place && indexes.get(place.node);
}

function callAt({ variables, rangeOf }: FileContext, place: NodePath): CallFact | undefined {
  const parts = calleeAndArguments(place);
  if (!parts) return undefined;
  const { callee, args, form } = parts;
  const user = outermost(place).parent;
  const awaited = user?.node.type === "AwaitExpression";
  const keys = args.map((argument) => keysOf(variables, argument));
  return {
    ...rangeOf(place.node, shownPartOf(callee)),
    ...reachedOf(variables, callee, true),
    form,
    ...namesReadBy(variables, args),
    args: args.map(dottedNameOf),
    keys: keys.flat().some((key) => key !== "*") ? keys : undefined,
    awaited: awaited || undefined,
    dropped: isDropped(place) || undefined,
  };
}

/** Whether nothing reads a value, as in `verify(x);` and `x && verify(x);`. */
function isDropped(from: NodePath): boolean {
  const { key, parent } = outermost(from);
  const node = parent?.node;
  if (!parent || !node) return false;
  if (node.type === "ExpressionStatement" || (node.type === "UnaryExpression" && node.operator === "void")) return true;
  const isChosen =
    node.type === "LogicalExpression" ? key === "right" : node.type === "ConditionalExpression" && key !== "test";
  return (isChosen || node.type === "AwaitExpression") && isDropped(parent);
}

export function calleeAndArguments({
  node,
  parent,
}: NodePath): { callee: Node; args: Node[]; form?: CallFact["form"] } | undefined {
  switch (node.type) {
    case "CallExpression":
      return {
        callee: node.callee,
        args: node.arguments,
        form: parent?.node.type === "Decorator" ? "decorator" : undefined,
      };
    case "NewExpression":
      return { callee: node.callee, args: node.arguments, form: "new" };
    case "TaggedTemplateExpression":
      return { callee: node.tag, args: node.quasi.expressions, form: "tag" };
    case "Decorator":
      return node.expression.type === "CallExpression"
        ? undefined
        : { callee: node.expression, args: [], form: "decorator" };
    default:
      return undefined;
  }
}

/** In a chain of calls, each is shown at its own method and not at the start of the chain. */
function shownPartOf(wrapped: Node): Node {
  const callee = unwrapped(wrapped);
  return callee.type === "MemberExpression" && dottedNameOf(callee) === "" ? callee.property : callee;
}

/** Turns offsets, in any order, into lines and columns. */
class Lines {
  readonly #text: string;
  readonly #starts: number[] = [0];

  constructor(text: string) {
    this.#text = text;
    for (const { 0: mark, index } of text.matchAll(/\r\n?|\n/g)) this.#starts.push(index + mark.length);
  }

  at(offset: number): { line: number; column: number } {
    let low = 0;
    let high = this.#starts.length - 1;
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if ((this.#starts[middle] as number) <= offset) low = middle;
      else high = middle - 1;
    }
    return { line: low + 1, column: offset - (this.#starts[low] as number) + 1 };
  }

  /** A range is cut at the end of its first line. */
  span({ start, end }: Node): { line: number; column: number; endColumn: number } {
    const { line, column } = this.at(start);
    return { line, column, endColumn: column + this.#text.slice(start, end).search(/[\r\n]|$/) };
  }
}
