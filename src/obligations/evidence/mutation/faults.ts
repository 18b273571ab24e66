// The small faults that can be planted in a file's changed lines. As in Petrović and Ivanković's mutation testing for
// code review, code that nobody would write a test for is left alone: logging, the wording of errors, delays.
import type { Node } from "oxc-parser";
import { positionsIn } from "../../../code/imports/scan.js";
import { descend, keyOf, unwrapped } from "../../../code/nodes.js";
import type { Syntax } from "../../../code/syntax.js";
import { bodyOf, type Edit, namesOf } from "../../../engines/test-runner/index.js";

export interface Fault extends Edit {
  file: string;
  line: number;
  column: number;
  /** The source that it replaces. */
  original: string;
  /** The part of it that is left out, if that is all that happens. */
  dropped?: string;
  /** The statement, or the body of an arrow function, that runs whenever the fault does. */
  anchor: Node;
  /** Of a line's faults, the lowest is tried first: it is the likeliest to show a test that is missing. */
  rank: number;
}

const RANKS = { boundary: 0, operand: 1, condition: 2, call: 3, operator: 4, statement: 5, constant: 6, result: 7 };
const BOUNDARIES: Record<string, string> = { "<": "<=", "<=": "<", ">": ">=", ">=": ">" };
const OPERATORS: Record<string, string> = {
  "===": "!==",
  "!==": "===",
  "==": "!=",
  "!=": "==",
  "+": "-",
  "-": "+",
  "*": "/",
  "/": "*",
  "%": "*",
};
const OPPOSITES: Record<string, string> = {
  min: "max",
  max: "min",
  some: "every",
  every: "some",
  floor: "ceil",
  ceil: "floor",
  round: "floor",
  startsWith: "endsWith",
  endsWith: "startsWith",
};
/** A call of one of these can be dropped, because its result is of the same kind as its receiver. */
const DROPPABLE_METHOD =
  /^(?:trim(?:Start|End)?|to(?:Lower|Upper)Case|filter|slice|(?:toS|s)ort(?:ed)?|reverse|replace(?:All)?|normalize)$/;
const LOGS =
  /^_?(?:console|log|debug|trace|warn|metrics|telemetry|analytics|Sentry|statsd|\w*[lL]ogger|log[A-Z]\w*|\w+Log|stderr)$/;
const DELAYS = /^(?:setTimeout|setInterval|sleep|delay|wait)$/;
const DECLARATION_ONLY =
  /^(?:ImportDeclaration|Decorator|TS(?:Enum|Interface|TypeAlias)Declaration|TSTypeAnnotation|TSTypeParameter\w+)$/;
/** A fallback to one of these mostly satisfies the type checker. */
const EMPTY = /^(?:\[\]|\{\}|""|''|null|undefined)$/;
const STATEMENT_LIST = /^(?:Program|BlockStatement|StaticBlock|TSModuleBlock|SwitchCase)$/;

/** `at` is where the change shows, if that is not the node's start. */
interface Change {
  node: Node;
  text: string;
  rank: number;
  at?: number;
  dropped?: string;
}

export function faultsIn(file: string, { program, text }: Syntax, lines: ReadonlySet<number>): Fault[] {
  const position = positionsIn(text);
  const source = (node: Node): string => text.slice(node.start, node.end);
  const faults: Fault[] = [];
  const skipped = new Set<Node>();
  descend<{ parent: Node; anchor: Node }>(program, { parent: program, anchor: program }, (node, around, key) => {
    if (skipped.has(node) || isArid(node)) return undefined;
    for (const part of aridPartsOf(node)) skipped.add(part);
    const { parent } = around;
    const isListed = STATEMENT_LIST.test(parent.type) && key !== "test";
    const isArrowResult = bodyOf(parent) === node && node.type !== "BlockStatement";
    const anchor = isListed || isArrowResult ? node : around.anchor;
    const changes = changesOf(node, source);
    if (key === "test" && (parent.type === "IfStatement" || parent.type === "ConditionalExpression"))
      changes.push(...["false", "true"].map((value) => ({ node, text: value, rank: RANKS.condition })));
    // Few callers can tell `undefined` from `false` or `null`.
    if ((isArrowResult || parent.type === "ReturnStatement") && !/^(?:false|null)$/.test(source(node)))
      changes.push({ node, text: "undefined", rank: RANKS.result });
    for (const { node: target, text: replacement, rank, dropped, at = target.start } of changes) {
      const { line, column } = position(at, at);
      const original = source(target);
      if (lines.has(line) && original !== replacement)
        faults.push({
          file,
          line,
          column,
          start: target.start,
          end: target.end,
          text: replacement,
          original,
          dropped,
          anchor,
          rank,
        });
    }
    return { parent: node, anchor };
  });
  return faults.sort((a, b) => a.line - b.line || a.rank - b.rank);
}

function changesOf(node: Node, source: (node: Node) => string): Change[] {
  switch (node.type) {
    case "BinaryExpression": {
      const { left, right, operator } = node;
      const other = BOUNDARIES[operator] ?? OPERATORS[operator];
      if (!other || (operator === "+" && isText(node))) return [];
      const whole = source(node);
      const offset = whole.lastIndexOf(operator, right.start - node.start - operator.length);
      if (node.start + offset < left.end) return [];
      const text = `${whole.slice(0, offset).trimEnd()} ${other} ${whole.slice(offset + operator.length).trimStart()}`;
      return [{ node, text, rank: operator in BOUNDARIES ? RANKS.boundary : RANKS.operator, at: node.start + offset }];
    }
    case "LogicalExpression": {
      if (node.operator !== "&&" && EMPTY.test(source(node.right))) return [];
      // Dropping one side asks whether any test needs it.
      const withoutRight = {
        node,
        text: parenthesised(node.left, source),
        rank: RANKS.operand,
        at: node.right.start,
        dropped: `${node.operator} ${source(node.right)}`,
      };
      if (node.operator === "??" || node.left.type === "LogicalExpression") return [withoutRight];
      return [
        withoutRight,
        {
          node,
          text: parenthesised(node.right, source),
          rank: RANKS.operand,
          dropped: `${source(node.left)} ${node.operator}`,
        },
      ];
    }
    case "UnaryExpression":
      if (node.operator !== "!" || node.argument.type === "UnaryExpression") return [];
      return [{ node, text: `!${source(node)}`, rank: RANKS.operator }];
    case "CallExpression": {
      const { callee } = node;
      if (callee.type !== "MemberExpression" || callee.computed || callee.object.type === "Super") return [];
      const method = keyOf(callee.property, false) ?? "";
      const at = callee.property.start;
      if (DROPPABLE_METHOD.test(method))
        return [
          {
            node,
            text: parenthesised(callee.object, source),
            rank: RANKS.call,
            at,
            dropped: `.${source(node).slice(at - node.start)}`,
          },
        ];
      if (!Object.hasOwn(OPPOSITES, method)) return [];
      const whole = source(node);
      const text = whole.slice(0, at - node.start) + OPPOSITES[method] + whole.slice(callee.property.end - node.start);
      return [{ node, text, rank: RANKS.call, at }];
    }
    case "ExpressionStatement":
      return node.directive || /^super\b/.test(source(node)) ? [] : [removal(node, source)];
    case "ThrowStatement":
    case "ContinueStatement":
      return [removal(node, source)];
    case "Literal":
      if (typeof node.value === "boolean") return [{ node, text: String(!node.value), rank: RANKS.constant }];
      return typeof node.value === "number" ? [{ node, text: String(node.value + 1), rank: RANKS.constant }] : [];
    default:
      return [];
  }
}

function removal(node: Node, source: (node: Node) => string): Change {
  return { node, text: ";", rank: RANKS.statement, dropped: source(node) };
}

function parenthesised(node: Node, source: (node: Node) => string): string {
  const standsAlone = /^(?:Identifier|ThisExpression|(?:Member|Call|Array)Expression)$/.test(node.type);
  return standsAlone ? source(node) : `(${source(node)})`;
}

function isText(node: Node): boolean {
  if (node.type === "BinaryExpression") return node.operator === "+" && (isText(node.left) || isText(node.right));
  return node.type === "TemplateLiteral" || (node.type === "Literal" && typeof node.value === "string");
}

/** "Arid" is the paper's word for code that is not worth a test. */
function isArid(node: Node): boolean {
  if (node.type === "NewExpression") return /(?:Error|Exception)$/.test(namesOf(node.callee).join());
  if (node.type === "FunctionDeclaration") return LOGS.test(node.id?.name ?? "");
  return DECLARATION_ONLY.test(node.type) || isLogging(node);
}

/** A call that logs, or a statement that does nothing else. */
function isLogging(wrapped: Node): boolean {
  const node = unwrapped(wrapped);
  switch (node.type) {
    case "CallExpression": {
      const names = namesOf(node.callee);
      return names[0] !== "Math" && names.some((name) => LOGS.test(name));
    }
    case "ExpressionStatement":
      return isLogging(node.expression);
    case "AwaitExpression":
      return isLogging(node.argument);
    case "LogicalExpression":
      return isLogging(node.right);
    case "BlockStatement":
      return node.body.length > 0 && node.body.every(isLogging);
    case "IfStatement":
      return isLogging(node.consequent) && (!node.alternate || isLogging(node.alternate));
    case "ForOfStatement":
      return isLogging(node.body);
    default:
      return false;
  }
}

/** A delay is tuned rather than tested, and a loop without its step only hangs. */
function aridPartsOf(node: Node): Node[] {
  if (node.type === "ForStatement") return node.update ? [node.update] : [];
  if (node.type === "Property" && !node.computed) return [node.key];
  if (
    node.type === "VariableDeclarator" &&
    node.id.type === "Identifier" &&
    node.init?.type !== "ArrowFunctionExpression"
  )
    return /timeout|delay/i.test(node.id.name) && node.init ? [node.init] : [];
  if (node.type !== "CallExpression" || !DELAYS.test(namesOf(node.callee).at(-1) ?? "")) return [];
  return node.arguments.filter((argument) => !bodyOf(argument));
}
