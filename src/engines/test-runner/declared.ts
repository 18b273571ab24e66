// The tests that a JavaScript or TypeScript file declares, read from its syntax. Reports seldom say where a test is.
import type { CallExpression, Node } from "oxc-parser";
import { hashOf } from "../../base/text/hash.js";
import { positionsIn } from "../../code/imports/scan.js";
import { descend, keyOf, stringOf } from "../../code/nodes.js";
import type { Syntax } from "../../code/syntax.js";
import { literalTableTest, rowsOf } from "./tables.js";

export interface DeclaredTest {
  file: string;
  line: number;
  /** The fixed parts of its title: one, unless it is a template or a row of a table. */
  title: string[];
  /** The fixed parts of the titles of the suites around it. */
  suites: string[];
  /** The source itself says that it is skipped or a todo. */
  skipped: boolean;
  /** It is declared once for each row of a table that its file does not spell out, so other files decide how often. */
  computed: boolean;
  /** It is marked as a test that has to fail. */
  expectedFailure: boolean;
  /** A hash of its source without its title and white space. */
  body: string;
  call: CallExpression;
}

const TEST = /^[xf]?(?:it|test|specify)$/;
const SUITE = /^[xf]?(?:describe|suite|context)$/;
const MODIFIER = /^(?:only|skip|todo|each|for|concurrent|sequential|shuffle|fails?|failing|fixme|skipIf|runIf|serial)$/;
const PLACEHOLDER = /%[sdifjoOp#$]|\$[\w.#]+/;

export function declaredTests(file: string, { program, text }: Syntax): DeclaredTest[] {
  const found: DeclaredTest[] = [];
  const position = positionsIn(text);
  const isLiteralTable = literalTableTest(program);
  descend(program, { suites: [] as string[], skipped: false, computed: false }, (node, around) => {
    const rows = rowsOf(node);
    const outer = rows && !isLiteralTable(rows) ? { ...around, computed: true } : around;
    if (node.type !== "CallExpression") return outer;
    const [name = "", ...modifiers] = namesOf(node.callee);
    const [first, ...rest] = node.arguments;
    const declares = (TEST.test(name) || SUITE.test(name)) && modifiers.every((word) => MODIFIER.test(word));
    // In `test.each(rows)("title", …)` the inner call is no declaration.
    const isTableCall =
      node.callee.type === "MemberExpression" && /^(?:each|for|skipIf|runIf)$/.test(modifiers.at(-1) ?? "");
    if (!declares || isTableCall || !first) return outer;
    if (rest.length === 0 && first.type !== "Literal") return outer;
    // Inside a test, Playwright's `test.skip(condition, "reason")` and its like declare nothing.
    if (modifiers.length > 0 && rest.length === 1 && stringOf(rest[0] as Node) !== undefined) return outer;
    const title = titleOf(first, modifiers.includes("each") || modifiers.includes("for"));
    const skipped = outer.skipped || name.startsWith("x") || modifiers.some(isSkip) || hasOption(node, isSkip);
    if (TEST.test(name)) {
      const source = text.slice(node.callee.start, node.callee.end) + text.slice(first.end, node.end);
      const body = hashOf(source.replace(/\s+|,(?=\s*[)\]}])/g, "")).slice(0, 16);
      const { line } = position(node.start, node.start);
      const expectedFailure = modifiers.some((word) => word.startsWith("fail")) || hasOption(node, isExpectedFailure);
      found.push({ file, line, title, ...outer, skipped, expectedFailure, body, call: node });
    }
    return { ...outer, suites: [...outer.suites, ...title], skipped };
  });
  return found;
}

const isSkip = (word: string | undefined): boolean => word === "skip" || word === "todo" || word === "fixme";
const isExpectedFailure = (word: string | undefined): boolean => word === "fails" || word === "expectFailure";

/** `expect(a).not.toBe` as its names, without the calls between them. */
export function namesOf(callee: Node): string[] {
  const names: string[] = [];
  for (let node = callee; names.length < 8; ) {
    if (node.type === "Identifier") return [node.name, ...names];
    if (node.type === "ThisExpression") return ["this", ...names];
    if (node.type === "MemberExpression") {
      names.unshift(keyOf(node.property, node.computed) ?? "");
      node = node.object;
    } else if (node.type === "CallExpression") node = node.callee;
    else if (node.type === "TaggedTemplateExpression") node = node.tag;
    else break;
  }
  return [];
}

function titleOf(node: Node, hasPlaceholders: boolean): string[] {
  let parts = ["", ""];
  if (node.type === "Literal") parts = [String(node.value)];
  if (node.type === "TemplateLiteral") parts = node.quasis.map(({ value }) => value.cooked ?? "");
  return parts.flatMap((part) => (hasPlaceholders ? part.split(PLACEHOLDER) : part)).map(plainTitle);
}

/** XML and the runners each treat white space in a name their own way. */
export function plainTitle(title: string): string {
  return title.replace(/\s+/g, " ").trim();
}

/** `test("title", { skip: true }, …)`. */
function hasOption(
  { arguments: [, options] }: CallExpression,
  isWanted: (key: string | undefined) => boolean,
): boolean {
  if (options?.type !== "ObjectExpression") return false;
  return options.properties.some(
    (property) =>
      property.type === "Property" &&
      isWanted(keyOf(property.key, property.computed)) &&
      property.value.type === "Literal" &&
      Boolean(property.value.value),
  );
}
