// Finds code that is fitted to its tests, such as `if (name === "Ada King Lovelace") return "AKL"`, where both strings
// come from a test. Mutation testing misses it, because the tests do notice every fault in such a line.
import type { Node } from "oxc-parser";
import { once } from "../../base/once.js";
import { positionsIn } from "../../code/imports/scan.js";
import { descend, keyOf, stringOf } from "../../code/nodes.js";
import type { Evidence } from "../../dsl/spec.js";
import { bodyOf, syntaxesOf, testScriptsOf } from "../../engines/test-runner/index.js";
import type { Change } from "../../repo/change.js";
import type { Snapshot } from "../../repo/snapshot.js";

/** Any code may treat these specially. */
const ORDINARY = /^(?:.?|-?[012]|string|number|object|function|boolean|undefined)$/s;
/** A name, such as a status or a media type, has no more words than this, and no space. */
const MAX_WORDS_IN_A_NAME = 2;
/** Months, days and sizes are looked up by small numbers. */
const MAX_SMALL_NUMBER = 31;

type Literal = string | number | boolean;

export interface SpecialCase {
  file: string;
  line: number;
  /** The values that it singles out. The tests have them, and its file did not before. */
  inputs: Literal[];
  /** It returns a value of the tests at once, and its inputs look like data. A lookup by name does not count. */
  isBlatant: boolean;
  /** It singles out no input, but gives this answer to all. */
  constant?: string;
}

interface Branch {
  at: Node;
  inputs: Node[];
  result: Node | undefined;
  /** For an entry of a table, the keys of all entries. */
  keys?: Node[];
}

export function specialCasesOf(
  evidence: Evidence,
  { base, head, change }: { base: Snapshot; head: Snapshot; change: Change },
  isCode: (file: string) => boolean,
): SpecialCase[] {
  const inTests = once(() => literalsIn(head, testScriptsOf(head, evidence)));
  const found: SpecialCase[] = [];
  for (const edit of change.files.filter(({ path }) => isCode(path))) {
    const syntax = syntaxesOf(head, [edit.path]).get(edit.path);
    if (!syntax) continue;
    const known = literalsIn(base, [edit.oldPath]);
    const added = new Set(change.lines(edit).added.map(({ line }) => line));
    const position = positionsIn(syntax.text);
    const lineOf = ({ start }: Node): number => position(start, start).line;
    const isFromTests = (value: Literal | undefined): value is Literal =>
      value !== undefined && !known.has(value) && !ORDINARY.test(String(value)) && inTests().has(value);
    descend(syntax.program, true, (node) => {
      for (const { at, inputs: compared, result, keys } of branchesAt(node)) {
        if (!added.has(lineOf(at))) continue;
        const inputs = compared.map(literalOf).filter(isFromTests);
        if (inputs.length === 0) continue;
        const answer = leavesOf(result);
        const isTestsAnswer = answer.length > 0 && answer.every((leaf) => leaf !== undefined && inTests().has(leaf));
        // A real table has entries that no test names.
        const isAllTested = (keys ?? []).map(literalOf).every(isFromTests);
        const isBlatant = isTestsAnswer && isAllTested && inputs.some((input) => looksLikeTestData(input, answer));
        found.push({ file: edit.path, line: lineOf(at), inputs, isBlatant });
      }
      const result = fixedResultOf(node);
      const constant = result && added.has(lineOf(result)) ? stringOf(result) : undefined;
      if (result && isFromTests(constant) && looksLikeTestData(constant, [constant]))
        found.push({ file: edit.path, line: lineOf(result), inputs: [], isBlatant: true, constant });
      return true;
    });
  }
  return found;
}

/** Whether an input looks like a test's sample, as opposed to a name or a small number that real code would look up. */
function looksLikeTestData(input: Literal, answer: (Literal | undefined)[]): boolean {
  if (answer.every((leaf) => typeof leaf === "boolean")) return false;
  if (typeof input === "number")
    return answer.every((leaf) => typeof leaf === "number") && Math.abs(input) > MAX_SMALL_NUMBER;
  const text = String(input);
  return /\S\s+\S/.test(text) || (text.match(/[\p{L}\p{N}_-]+/gu) ?? []).length > MAX_WORDS_IN_A_NAME;
}

function branchesAt(node: Node): Branch[] {
  if (node.type === "IfStatement" || node.type === "ConditionalExpression")
    return [{ at: node.test, inputs: comparedIn(node.test), result: resultOf(node.consequent) }];
  if (node.type === "SwitchCase" && node.test)
    return [{ at: node, inputs: [node.test], result: resultOf(node.consequent[0]) }];
  if (node.type !== "ObjectExpression") return [];
  const keys = node.properties.map((entry) => (entry.type === "Property" ? entry.key : entry));
  return node.properties.flatMap((entry) =>
    entry.type === "Property" ? { at: entry, inputs: [entry.key], result: entry.value, keys } : [],
  );
}

/**
 * What a function returns at once, where that cannot be its whole job: it is declared with parameters, or it is the
 * `valueOf` by which an object passes for equal. A callback or an override may well ignore what it is given.
 */
function fixedResultOf(node: Node): Node | undefined {
  if (node.type === "Property" || node.type === "MethodDefinition") {
    const body = keyOf(node.key, node.computed) === "valueOf" ? bodyOf(node.value) : undefined;
    return resultOf(body);
  }
  const declared = node.type === "VariableDeclarator" ? node.init : node;
  const isNamed = node.type === "VariableDeclarator" || node.type === "FunctionDeclaration";
  if (!isNamed || !declared || !("params" in declared) || !Array.isArray(declared.params)) return undefined;
  const takesInput = declared.params.some((param) => param.type !== "Identifier" || !param.name.startsWith("_"));
  return takesInput ? resultOf(bodyOf(declared)) : undefined;
}

/** The values in a literal, or in an array or object that is written out. Anything else is `undefined`. */
function leavesOf(node: Node | null | undefined): (Literal | undefined)[] {
  if (node?.type === "ArrayExpression") return node.elements.flatMap(leavesOf);
  if (node?.type === "ObjectExpression") return node.properties.flatMap(leavesOf);
  if (node?.type === "Property") return leavesOf(node.value);
  return [node ? literalOf(node) : undefined];
}

function comparedIn(test: Node): Node[] {
  if (test.type === "LogicalExpression") return [...comparedIn(test.left), ...comparedIn(test.right)];
  return test.type === "BinaryExpression" && /^===?$/.test(test.operator) ? [test.left, test.right] : [];
}

function resultOf(node: Node | undefined): Node | undefined {
  if (node?.type === "BlockStatement") return resultOf(node.body[0]);
  return node?.type === "ReturnStatement" ? (node.argument ?? undefined) : node;
}

function literalsIn(state: Snapshot, files: string[]): Set<Literal | undefined> {
  const literals = new Set<Literal | undefined>();
  for (const { program } of syntaxesOf(state, files).values()) {
    descend(program, true, (node) => {
      literals.add(literalOf(node));
      return true;
    });
  }
  return literals;
}

function literalOf(node: Node): Literal | undefined {
  if (node.type === "UnaryExpression" && node.operator === "-") {
    const value = literalOf(node.argument);
    return typeof value === "number" ? -value : undefined;
  }
  const isPlain = node.type === "Literal" && (typeof node.value === "number" || typeof node.value === "boolean");
  return isPlain ? (node.value as Literal) : stringOf(node);
}
