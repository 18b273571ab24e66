// Evaluates what stands between `${{` and `}}` to a symbolic value, with GitHub's own parser.
//
// For example, `github.head_ref || 'main'` is a choice between two values, and carries the branch name's mark only
// where that name is not empty. A `Hole` is one `${{ }}` in the text of a YAML scalar.
import type { Expr } from "@actions/expressions";
import * as ast from "@actions/expressions/ast";
import { Kind } from "@actions/expressions/data/expressiondata";
import { and, anyOf, BOOL, bool, FALSE, not, str, type Term, TRUE, variable } from "../../solver/index.js";
import type { YamlNode } from "./document.js";
import { type Mark, ofKind, onOneLine, union } from "./taint.js";
import { conditionOf, type Hole, type Template, templateOf } from "./template.js";
import {
  anyBoolean,
  boolean,
  type Constant,
  choose,
  concatenate,
  constant,
  equal,
  inEachCase,
  memberOf,
  NULL,
  record,
  string,
  unknown,
  type Value,
  via,
} from "./value.js";

export interface Scope {
  /** By lower-case name. */
  contexts: Record<string, Value | undefined>;
  /** What `success()` and `failure()` give here. */
  success: Term;
  failure: Term;
}

export function holeValue(hole: Hole, part: YamlNode, scope: Scope): Value {
  const value = evaluate(hole.expression, scope);
  if (value.marks.length === 0) return value;
  return via({ what: hole.source.replace(/\s+/g, " "), at: part.place(hole.source, hole.offset) }, value);
}

function templateValue(template: Template, part: YamlNode, scope: Scope): Value {
  const values = template.map((piece) => (typeof piece === "string" ? constant(piece) : holeValue(piece, part, scope)));
  return values.length === 1 ? (values[0] as Value) : concatenate(values);
}

export function scalarValue(part: YamlNode | undefined, scope: Scope): Value {
  if (!part) return NULL;
  return typeof part.scalar === "string" ? templateValue(templateOf(part), part, scope) : constant(part.scalar);
}

/** All that a list or a mapping carries, at any depth. */
export function marksWithin(part: YamlNode | undefined, scope: Scope, seen: Set<YamlNode> = new Set()): Mark[] {
  if (!part || seen.has(part)) return [];
  seen.add(part);
  const children = [...(part.items ?? part.entries?.values() ?? [])];
  return union(scalarValue(part, scope).marks, ...children.map((child) => marksWithin(child, scope, seen)));
}

/**
 * When a job or step runs. Without a status function, GitHub adds `success()`. Any text outside the braces, even a
 * final line break, makes the whole a string, which is true.
 */
export function guardOf(part: YamlNode | undefined, scope: Scope, implied: Term): { holds: Term; checks: Mark[] } {
  if (!part) return { holds: implied, checks: [] };
  const template = conditionOf(part);
  const { truthy, marks } = templateValue(template, part, scope);
  const overrides = template.some(
    (piece) =>
      typeof piece !== "string" &&
      /\b(always|success|failure|cancelled)\s*\(/i.test(piece.source.replace(/'[^']*'/g, "")),
  );
  return { holds: and(overrides ? TRUE : implied, truthy), checks: ofKind(marks, "check") };
}

function evaluate(node: Expr, scope: Scope): Value {
  const valueOfChild = (child: Expr): Value => evaluate(child, scope);
  if (node instanceof ast.Literal) return constant(literalOf(node));
  if (node instanceof ast.Grouping) return valueOfChild(node.group);
  if (node instanceof ast.ContextAccess) return scope.contexts[node.name.lexeme.toLowerCase()] ?? NULL;
  if (node instanceof ast.IndexAccess) {
    const target = valueOfChild(node.expr);
    const key = node.index instanceof ast.Star ? constant("*") : valueOfChild(node.index);
    return key.type === "constant" ? memberOf(target, String(key.constant)) : unknown(target.marks);
  }
  if (node instanceof ast.Unary) {
    const operand = valueOfChild(node.expr);
    return boolean(not(operand.truthy), [operand]);
  }
  if (node instanceof ast.Logical) {
    return node.args.map(valueOfChild).reduceRight((rest, first) => {
      const picked =
        node.operator.lexeme === "||" ? choose(first.truthy, first, rest) : choose(first.truthy, rest, falsy(first));
      const checks = ofKind(first.marks, "check");
      return checks.length === 0 ? picked : { ...picked, marks: union(picked.marks, checks) };
    });
  }
  if (node instanceof ast.Binary)
    return compare(node.operator.lexeme, valueOfChild(node.left), valueOfChild(node.right));
  const { functionName, args } = node as ast.FunctionCall;
  return call(functionName.lexeme.toLowerCase(), args.map(valueOfChild), scope);
}

/** An empty value carries nothing. */
function falsy(value: Value): Value {
  return value.type === "boolean" ? constant(false) : { ...value, marks: [] };
}

function literalOf({ literal }: ast.Literal): Constant {
  return literal.kind === Kind.Null ? null : (literal as { value: Constant }).value;
}

function compare(operator: string, left: Value, right: Value): Value {
  const a = left.constant;
  const b = right.constant;
  let holds = anyBoolean();
  if (operator === "==") holds = equal(left, right);
  else if (operator === "!=") holds = not(equal(left, right));
  else if (typeof a === "number" && typeof b === "number") {
    holds = bool((operator.startsWith("<") ? a < b : a > b) || (operator.endsWith("=") && a === b));
  }
  return boolean(holds, [left, right]);
}

function call(name: string, args: Value[], scope: Scope): Value {
  const [first = NULL, second = NULL] = args;
  const marks = union(...args.map((arg) => arg.marks));
  switch (name) {
    case "always":
      return constant(true);
    case "success":
      return boolean(scope.success);
    case "failure":
      return boolean(scope.failure);
    case "cancelled":
      return boolean(anyBoolean());
    case "contains":
      return boolean(
        inEachCase(first, (whole) => contains(whole, second)),
        args,
      );
    case "startswith":
    case "endswith": {
      const test = name === "startswith" ? str.startsWith : str.endsWith;
      return boolean(and(isScalar(first), isScalar(second), test(first.text, second.text)), args);
    }
    case "format":
      return typeof first.constant === "string" ? format(first.constant, args.slice(1)) : string(marks);
    case "tojson":
      return string(first.type === "string" ? onOneLine(marks) : marks);
    case "fromjson":
      return typeof first.constant === "string"
        ? valueOfJson(first.constant)
        : { ...unknown(marks), ...emptiness(first) };
    case "case": {
      let result = args.at(-1) ?? NULL;
      for (let i = args.length - 3; i >= 0; i -= 2)
        result = choose(args[i]?.truthy ?? FALSE, args[i + 1] ?? NULL, result);
      return result;
    }
    default:
      return string(name === "hashfiles" ? [] : marks);
  }
}

/** `fromJSON` of an empty text, as from a step that was skipped, is never truthy. */
function emptiness(json: Value): Pick<Value, "truthy"> {
  return { truthy: and(json.truthy, anyBoolean()) };
}

/** The functions on strings are false of a list or an object. */
function isScalar(value: Value): Term {
  return inEachCase(value, ({ type, text }) =>
    type === "unknown" ? variable(`free scalar ${text.name}`, BOOL) : bool(type !== "object"),
  );
}

function contains(whole: Value, part: Value): Term {
  if (whole.items) return anyOf(whole.items.map((item) => equal(item, part)));
  if (whole.type === "object") return FALSE;
  if (whole.type !== "unknown") return and(isScalar(part), str.contains(whole.text, part.text));
  // A list that the repository keeps holds no outsider's name.
  const trusted = ofKind(whole.marks, "text").length === 0;
  return inEachCase(part, (item) => {
    if (item.isOutsidersName && trusted) return FALSE;
    return item.type === "constant" ? variable(`contains(${whole.text.name}, '${item.constant}')`, BOOL) : anyBoolean();
  });
}

function format(pattern: string, args: Value[]): Value {
  const pieces = pattern.split(/(\{\{|\}\}|\{\d+\})/).filter(Boolean);
  return concatenate(
    pieces.map((piece) =>
      /^\{\d+\}$/.test(piece)
        ? (args[Number(piece.slice(1, -1))] ?? NULL)
        : constant(piece === "{{" || piece === "}}" ? piece.slice(1) : piece),
    ),
  );
}

function valueOfJson(json: string): Value {
  const convert = (data: unknown): Value => {
    if (data === null || typeof data !== "object") return constant(data as Constant);
    const entries = new Map(Object.entries(data).map(([key, item]) => [key.toLowerCase(), convert(item)]));
    return Array.isArray(data)
      ? { ...record(entries), items: [...entries.values()], text: constant("Array").text }
      : record(entries);
  };
  try {
    return convert(JSON.parse(json));
  } catch {
    return unknown([]);
  }
}
