// Lists the assertions that a test makes, from its syntax and that of the helpers which it calls.
//
// Each gets a strength, so that a change which weakens a test can be noticed. `expect(fee(0)).toBe(30)` is exact,
// `toBeGreaterThan(0)` is partial, and `toBeDefined()` is weak. One that runs only on a condition counts half, and one
// that cannot fail, such as `expect(1).toBe(1)`, is left out.
import type { CallExpression, Node } from "oxc-parser";
import { descend, unwrapped } from "../../code/nodes.js";
import type { Syntax } from "../../code/syntax.js";
import { namesOf } from "./declared.js";
import { rowsOf } from "./tables.js";

export interface Assertion {
  /** Its source on one line. In a loop over a table, there is one assertion for each row. */
  text: string;
  /** How much it pins down: an equality more than a bound, and a bound more than mere existence. */
  strength: number;
  /** How many simpler assertions it can replace: one for each value in the object that it expects. */
  parts: number;
}

const EXACT = 6;
const PARTIAL = 4;
const WEAK = 2;
/** The matchers that fix a value exactly. */
const EQUALITY =
  /^(?:toBe|to(?:Strict)?Equal|toBe(?:Null|Undefined|NaN)|\w*Snapshot|(?:deep|strict|deepStrict)?[eE]quals?|eql|is|same|true|false|null|toHaveBeen\w*CalledWith)$/;
const EXISTENCE =
  /^(?:toBe(?:Defined|Truthy|Falsy|InstanceOf|TypeOf)|ok|assert|exist|truthy|falsy|an?|not[A-Z]\w*|doesNot\w+)$/;
const ASSERT_FUNCTION =
  /^(?:(?:deep|strict|deepStrict|not(?:Deep)?(?:Strict)?)?[eE]qual|ok|throws|rejects|match|fail)$/;
const CONTEXT_METHOD = /^(?:assert|is|not|true|false|truthy|falsy|like|same|regex|throwsAsync|snapshot)$/;
const MAX_HELPER_DEPTH = 4;

interface Definition {
  node: Node;
  text: string;
}

/** What the names in some test files stand for. A file's own definition comes before another file's. */
export class Definitions {
  readonly #byFile = new Map<string, Map<string, Definition[]>>();
  readonly #exported = new Map<string, Definition[]>();

  constructor(syntaxes: ReadonlyMap<string, Syntax>) {
    for (const [file, { program, text }] of syntaxes) {
      const own = new Map<string, Definition[]>();
      this.#byFile.set(file, own);
      const isHelper = /^\s*(?:export\b|module\.exports\b|exports\.)/m.test(text);
      descend(program, true, (node) => {
        const [name, value] = definitionOf(node) ?? [];
        if (name === undefined || !value) return true;
        own.set(name, [...(own.get(name) ?? []), { node: value, text }]);
        if (isHelper && isFunction(value)) this.#exported.set(name, [{ node: value, text }]);
        return true;
      });
    }
  }

  /** If several have the same name, the last one before the use is taken. */
  find(file: string, use: Node): Definition | undefined {
    if (use.type !== "Identifier") return undefined;
    const sameNamed = this.#byFile.get(file)?.get(use.name) ?? this.#exported.get(use.name) ?? [];
    return sameNamed.findLast(({ node }) => node.start < use.start) ?? sameNamed[0];
  }
}

function definitionOf(node: Node): [name: string, value: Node] | undefined {
  if (node.type === "FunctionDeclaration" && node.id) return [node.id.name, node];
  if (node.type === "VariableDeclarator" && node.id.type === "Identifier" && node.init)
    return [node.id.name, unwrapped(node.init)];
  return undefined;
}

export function isFunction({ type }: Node): boolean {
  return type === "ArrowFunctionExpression" || type === "FunctionExpression" || type === "FunctionDeclaration";
}

/** The loop and the conditions that enclose a node. */
interface Enclosing {
  /** The source of each row of the table that is looped over, or nothing if the rows are computed. */
  rows: string[] | undefined;
  conditional: boolean;
}

export interface Checks {
  assertions: Assertion[];
  /** It calls something other than an assertion, which may throw. */
  calls: boolean;
}

export function checksOf(test: CallExpression, file: string, text: string, definitions: Definitions): Checks {
  const checks: Checks = { assertions: [], calls: false };
  const read = (body: Definition, start: Enclosing, depth: number): void => {
    const sourceOf = (node: Node, within = body.text): string =>
      within.slice(node.start, node.end).replace(/\s+/g, " ");
    const resolved = (node: Node): Node => definitions.find(file, node)?.node ?? unwrapped(node);
    const unreached = new Set<Node>();
    const guarded = new Set<Node>();
    descend(body.node, start, (node, outer, key) => {
      if (unreached.has(node) || (node !== body.node && isNamedFunction(node))) return undefined;
      markFlow(node, unreached, guarded);
      const enclosing = { ...outer, conditional: outer.conditional || guarded.has(node) };
      const table = rowsOf(node);
      if (table) {
        const list = resolved(table);
        const isLiteralList =
          list.type === "ArrayExpression" && list.elements.every((row) => row?.type !== "SpreadElement");
        const within = definitions.find(file, table)?.text;
        // A row that stands twice checks no more than it does once.
        enclosing.rows = isLiteralList
          ? [...new Set(list.elements.map((row) => (row ? sourceOf(row, within) : "")))]
          : undefined;
      }
      const helper = key === "callee" || key === "arguments" ? definitions.find(file, node) : undefined;
      if (helper && isFunction(helper.node) && depth < MAX_HELPER_DEPTH) read(helper, enclosing, depth + 1);
      const found = assertionAt(node, sourceOf, resolved);
      if (!found) {
        checks.calls ||= node.type === "CallExpression" || node.type === "NewExpression";
        return enclosing;
      }
      const strength = enclosing.conditional ? found.strength / 2 : found.strength;
      const parts = enclosing.rows ? found.parts : Number.POSITIVE_INFINITY;
      for (const row of strength > 0 ? (enclosing.rows ?? [""]) : [])
        checks.assertions.push({ text: sourceOf(node) + (row && ` for ${row}`), strength, parts });
      // A chain such as supertest's holds further assertions.
      return namesOf(node).lastIndexOf("expect") > 0 ? enclosing : undefined;
    });
  };
  for (const argument of test.arguments.slice(1)) {
    const body = definitions.find(file, argument) ?? { node: argument, text };
    read(body, { rows: [""], conditional: false }, 0);
    checks.calls ||= body.node.type === "Identifier";
  }
  return checks;
}

/** Such a function counts where it is called. */
function isNamedFunction(node: Node): boolean {
  const value = definitionOf(node)?.[1];
  return value !== undefined && isFunction(value);
}

/** Notes which children of a node cannot make the test fail, and which run only on a condition. */
function markFlow(node: Node, unreached: Set<Node>, guarded: Set<Node>): void {
  if (node.type === "BlockStatement") {
    let rest: Set<Node> | undefined;
    for (const statement of node.body) {
      rest?.add(statement);
      if (exitsEarly(statement)) rest = unreached;
      else if (statement.type === "IfStatement" && exitsEarly(statement.consequent)) rest ??= guarded;
    }
  } else if (node.type === "IfStatement") {
    const isNever = node.test.type === "Literal" && !node.test.value;
    (isNever ? unreached : guarded).add(node.consequent);
    if (node.alternate) guarded.add(node.alternate);
  } else if (node.type === "LogicalExpression") guarded.add(node.right);
  else if (node.type === "TryStatement" && node.handler && !canFail(node.handler)) unreached.add(node.block);
}

function exitsEarly(statement: Node): boolean {
  if (statement.type === "BlockStatement") return statement.body.some(exitsEarly);
  return statement.type === "ReturnStatement" || statement.type === "ContinueStatement";
}

/** Whether a `catch` passes a failure on, or checks it. */
function canFail(handler: Node): boolean {
  let found = false;
  descend(handler, true, (node) => {
    found ||=
      node.type === "ThrowStatement" ||
      (node.type === "Identifier" && /^(?:expect|assert|done|reject|fail)$/.test(node.name));
    return true;
  });
  return found;
}

/** The strength of the assertion that a node is, if it is one: `expect(…)`, `assert(…)`, `t.is(…)` or a `throw`. */
function assertionAt(
  node: Node,
  sourceOf: (node: Node) => string,
  resolved: (node: Node) => Node,
): Omit<Assertion, "text"> | undefined {
  if (node.type === "ThrowStatement") return { strength: 2 * EXACT, parts: 1 };
  if (node.type !== "CallExpression" && node.type !== "MemberExpression") return undefined;
  const names = namesOf(node);
  const [root = "", second = ""] = names;
  const matcher = names.at(-1) ?? "";
  const given = node.type === "CallExpression" ? node.arguments : [];
  const isFluent = /^expect(?:TypeOf)?$/.test(root) || names.includes("should");
  const isPlain =
    root === "assert" ||
    ASSERT_FUNCTION.test(root === "t" ? second : names.join()) ||
    (root === "t" && CONTEXT_METHOD.test(second));
  if (!isFluent && !isPlain)
    return matcher === "expect" && given.length > 0 ? { strength: EXACT, parts: 1 } : undefined;

  const subject = isFluent ? subjectOf(node) : given[0];
  const expected = isFluent ? given[0] : given[1];
  const isUncalled = node.type === "MemberExpression" && (isPlain || /^to[A-Z]/.test(matcher));
  const isTautology = subject && expected && sourceOf(subject) === sourceOf(expected);
  const isConstant = subject && ![subject, ...given].some(dependsOnCode);
  const hasNoMatcher = isFluent && names.length === 1;
  const cannotFail = hasNoMatcher || isUncalled || isTautology || isConstant;
  if (!subject || cannotFail) return { strength: 0, parts: 1 };
  // An expected value that the same expression computed earlier shows only that nothing changed in between.
  if (expected && sourceOf(resolved(subject)) === sourceOf(resolved(expected))) return { strength: WEAK, parts: 1 };
  const parts = expected ? Math.max(1, countValues(resolved(expected))) : 1;
  if (names.includes("not") || (expected && /^expect\.any/.test(sourceOf(expected))))
    return { strength: WEAK, parts: 1 };
  if (subject.type === "UnaryExpression" && subject.operator === "typeof") return { strength: WEAK, parts: 1 };
  if (EQUALITY.test(matcher))
    return { strength: EXACT, parts: /Snapshot/.test(matcher) ? Number.POSITIVE_INFINITY : parts };
  if (!EXISTENCE.test(matcher))
    return { strength: /[tT]hrow|rejects/.test(matcher) && !expected ? WEAK : PARTIAL, parts };
  // `assert(a === b)` is as good as an equality.
  if (subject.type === "BinaryExpression")
    return { strength: /^==/.test(subject.operator) ? EXACT : PARTIAL, parts: 1 };
  return { strength: WEAK, parts: 1 };
}

/** The `a` of `expect(a).toBe(b)`, or of `a.should.equal(b)`. */
function subjectOf(chain: Node): Node | undefined {
  for (let node = chain; ; ) {
    if (node.type === "MemberExpression") {
      if (node.property.type === "Identifier" && node.property.name === "should") return node.object;
      node = node.object;
    } else if (node.type !== "CallExpression") return undefined;
    else if (/^expect(?:TypeOf|,soft|,poll)?$/.test(namesOf(node.callee).join())) return node.arguments[0];
    else node = node.callee;
  }
}

/** False for an expression of literals alone, whose value is known before the code runs. */
function dependsOnCode(value: Node): boolean {
  if (value.type === "BinaryExpression") return dependsOnCode(value.left) || dependsOnCode(value.right);
  if (value.type === "UnaryExpression") return dependsOnCode(value.argument);
  return value.type !== "Literal";
}

function countValues(value: Node | null): number {
  if (value?.type === "ArrayExpression") return value.elements.reduce((sum, item) => sum + countValues(item), 1);
  if (value?.type === "Property") return countValues(value.value);
  if (value?.type === "ObjectExpression") return value.properties.reduce((sum, item) => sum + countValues(item), 0);
  return 1;
}
