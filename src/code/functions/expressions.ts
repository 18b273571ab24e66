// Lowers expressions from TypeScript's syntax tree to the IR.
import type { Span } from "../../ir/span.js";
import type { Argument, BinaryOperator, Expr, LogicalOperator, ObjectMember, UnaryOperator } from "../../ir/syntax.js";
import { METADATA_FUNCTION } from "../../ir/syntax.js";
import { lowerClass } from "./classes.js";
import { type TS, ts, unwrapped } from "./compiler.js";
import type { Context } from "./context.js";
import { lowerFn, lowerFunction } from "./functions.js";
import { lowerInlineImport } from "./inline-imports.js";
import { isJsx, lowerJsx } from "./jsx.js";
import { computed, declare, keyOf, literal, member, unsupported } from "./nodes.js";
import { assignmentPattern } from "./patterns.js";

const Syntax = ts.SyntaxKind;
const LOGICAL = new Set(["&&", "||", "??"]);
const WORD_OPERATORS = new Map<TS.SyntaxKind, UnaryOperator>([
  [Syntax.TypeOfExpression, "typeof"],
  [Syntax.VoidExpression, "void"],
  [Syntax.DeleteExpression, "delete"],
]);
const KEYWORD_VALUES = new Map<TS.SyntaxKind, boolean | null>([
  [Syntax.TrueKeyword, true],
  [Syntax.FalseKeyword, false],
  [Syntax.NullKeyword, null],
]);
const UNSUPPORTED = new Map<TS.SyntaxKind, string>([
  [Syntax.YieldExpression, "`yield`"],
  [Syntax.OmittedExpression, "a hole in an array"],
]);

export function lowerExpression(cx: Context, node: TS.Expression): Expr {
  return cx.nested(() => {
    const inner = unwrapped(node);
    return ts.isOptionalChain(inner)
      ? { kind: "chain", expr: lowerChainStep(cx, inner), at: cx.at(inner) }
      : lowerUnwrapped(cx, inner);
  });
}

export function lowerKey(cx: Context, name: TS.PropertyName): Expr {
  if (ts.isComputedPropertyName(name)) return lowerExpression(cx, name.expression);
  return literal(name.kind === Syntax.BigIntLiteral ? name.text.slice(0, -1) : name.text, cx.at(name));
}

/** A construct with no IR of its own. The code inside it is kept, since it may write to module state. */
export function opaque(cx: Context, what: string, node: TS.Node): Expr {
  const parts: Expr[] = [];
  const visit = (child: TS.Node): void => {
    if (ts.isExpression(child)) parts.push(lowerExpression(cx, child));
    else if (!ts.isTypeNode(child)) ts.forEachChild(child, visit);
  };
  ts.forEachChild(node, visit);
  return unsupported(what, cx.at(node), parts);
}

function lowerUnwrapped(cx: Context, node: TS.Expression): Expr {
  const at = cx.at(node);
  const lower = (inner: TS.Expression): Expr => lowerExpression(cx, inner);
  if (ts.isIdentifier(node)) return cx.reference(node.text, at);
  const loaded = lowerInlineImport(cx, node);
  if (loaded) return loaded;
  if (isJsx(node)) return lowerJsx(cx, node);
  if (ts.isPropertyAccessExpression(node) || ts.isElementAccessExpression(node) || ts.isCallExpression(node))
    return lowerChainStep(cx, node);
  if (ts.isBinaryExpression(node)) return lowerBinary(cx, node);
  if (ts.isStringLiteralLike(node)) return literal(node.text, at);
  if (ts.isNumericLiteral(node)) {
    const value = Number(node.text);
    return Number.isFinite(value) ? literal(value, at) : { kind: "global", name: "Infinity", at };
  }
  if (ts.isBigIntLiteral(node)) return { kind: "bigint", digits: String(BigInt(node.text.slice(0, -1))), at };
  if (ts.isRegularExpressionLiteral(node)) {
    const end = node.text.lastIndexOf("/");
    return { kind: "regex", pattern: node.text.slice(1, end), flags: node.text.slice(end + 1), at };
  }
  if (ts.isTemplateExpression(node)) {
    const texts = [node.head.text, ...node.templateSpans.map((span) => span.literal.text)];
    return { kind: "template", texts, parts: node.templateSpans.map((span) => lower(span.expression)), at };
  }
  if (ts.isPrefixUnaryExpression(node) || ts.isPostfixUnaryExpression(node)) {
    const operator = ts.tokenToString(node.operator) as UnaryOperator | "++" | "--";
    if (operator !== "++" && operator !== "--") return { kind: "unary", operator, operand: lower(node.operand), at };
    return { kind: "update", operator, prefix: ts.isPrefixUnaryExpression(node), target: lower(node.operand), at };
  }
  if (ts.isConditionalExpression(node)) {
    const test = lower(node.condition);
    const consequent = lower(node.whenTrue);
    const alternate = lower(node.whenFalse);
    return { kind: "conditional", test, consequent, alternate, at };
  }
  if (ts.isArrayLiteralExpression(node)) return { kind: "array", items: lowerArguments(cx, node.elements), at };
  if (ts.isObjectLiteralExpression(node)) return object(cx, node);
  if (ts.isNewExpression(node))
    return { kind: "new", callee: lower(node.expression), args: lowerArguments(cx, node.arguments ?? []), at };
  if (ts.isAwaitExpression(node)) return { kind: "await", operand: lower(node.expression), at };
  if (ts.isArrowFunction(node)) return lowerFunction(cx, node);
  if (ts.isFunctionExpression(node)) return selfNamed(cx, node.name, () => lowerFunction(cx, node));
  if (ts.isClassExpression(node)) return selfNamed(cx, node.name, () => lowerClass(cx, node));
  if (node.kind === Syntax.ThisKeyword) return { kind: "this", at };
  if (node.kind === Syntax.SuperKeyword) return { kind: "super", at };
  const value = KEYWORD_VALUES.get(node.kind);
  const operator = WORD_OPERATORS.get(node.kind);
  if (value !== undefined) return literal(value, at);
  if (operator) return { kind: "unary", operator, operand: lower((node as TS.VoidExpression).expression), at };
  if (ts.isMetaProperty(node) && node.name.text === "target") return { kind: "global", name: "new.target", at };
  if (ts.isTaggedTemplateExpression(node)) return taggedTemplate(cx, node, at);
  return opaque(cx, UNSUPPORTED.get(node.kind) ?? "this syntax", node);
}

/** The call that the language makes: with the texts, which also hold their `raw` forms, and then the values. */
function taggedTemplate(cx: Context, { tag, template }: TS.TaggedTemplateExpression, at: Span): Expr {
  const spans = ts.isTemplateExpression(template) ? template.templateSpans : [];
  const pieces = ts.isTemplateExpression(template) ? [template.head, ...spans.map((span) => span.literal)] : [template];
  const listOf = (texts: string[]): Expr => ({ kind: "array", items: texts.map((text) => literal(text, at)), at });
  const raw = listOf(pieces.map(({ rawText }) => (rawText ?? "").replace(/\r\n?/g, "\n")));
  const rawOnly: Expr = { kind: "object", members: [{ kind: "property", key: literal("raw", at), value: raw }], at };
  const assign = member({ kind: "global", name: "Object", at }, "assign");
  const texts: Expr = { kind: "call", callee: assign, args: [listOf(pieces.map(({ text }) => text)), rawOnly], at };
  const values = spans.map(({ expression }) => lowerExpression(cx, expression));
  return { kind: "call", callee: lowerExpression(cx, tag), args: [texts, ...values], at };
}

/** One step of `a.b[c](d)`. An optional chain stays open until parentheses close it. */
function lowerChainStep(cx: Context, node: TS.OptionalChain | TS.AccessExpression | TS.CallExpression): Expr {
  const continues = ts.isOptionalChain(node) && ts.isOptionalChain(node.expression);
  const object = continues
    ? cx.nested(() => lowerChainStep(cx, node.expression as TS.OptionalChain))
    : lowerExpression(cx, node.expression);
  if (ts.isNonNullExpression(node)) return object;
  const step = { at: cx.at(node), ...(node.questionDotToken && { optional: true }) };
  if (ts.isCallExpression(node))
    return { kind: "call", callee: calleeOf(object), args: lowerArguments(cx, node.arguments), ...step };
  const key = ts.isPropertyAccessExpression(node)
    ? lowerKey(cx, node.name)
    : lowerExpression(cx, node.argumentExpression);
  const isPrivate = ts.isPropertyAccessExpression(node) && ts.isPrivateIdentifier(node.name);
  return { kind: "member", object, key, ...step, ...(isPrivate && { private: true }) };
}

function calleeOf(callee: Expr): Expr {
  if (callee.kind !== "member" || callee.object.kind !== "global") return callee;
  const name = `${callee.object.name}.${keyOf(callee.key)}`;
  return METADATA_FUNCTION.test(name) ? { kind: "global", name, at: callee.at } : callee;
}

function lowerArguments(cx: Context, items: readonly TS.Expression[]): Argument[] {
  return items.map((item) =>
    ts.isSpreadElement(item)
      ? { kind: "spread", operand: lowerExpression(cx, item.expression), at: cx.at(item) }
      : lowerExpression(cx, item),
  );
}

function lowerBinary(cx: Context, node: TS.BinaryExpression): Expr {
  const at = cx.at(node);
  const { kind } = node.operatorToken;
  const token = ts.tokenToString(kind) as string;
  if (kind >= Syntax.FirstAssignment && kind <= Syntax.LastAssignment) {
    const operator = (token.slice(0, -1) || undefined) as BinaryOperator | undefined;
    const place = assignmentPattern(cx, node.left);
    return { kind: "assign", operator, target: place, value: lowerExpression(cx, node.right), at };
  }
  const left = lowerExpression(cx, node.left);
  const right = lowerExpression(cx, node.right);
  if (token === ",") return { kind: "sequence", items: [left, right], at };
  if (LOGICAL.has(token)) return { kind: "logical", operator: token as LogicalOperator, left, right, at };
  return { kind: "binary", operator: token as BinaryOperator, left, right, at };
}

function object(cx: Context, node: TS.ObjectLiteralExpression): Expr {
  const members = node.properties.map((property): ObjectMember => {
    if (ts.isSpreadAssignment(property)) return { kind: "spread", operand: lowerExpression(cx, property.expression) };
    const key = lowerKey(cx, property.name);
    if (ts.isShorthandPropertyAssignment(property))
      return { kind: "property", key, value: lowerExpression(cx, property.name) };
    if (ts.isMethodDeclaration(property)) return { kind: "property", key, value: lowerFunction(cx, property) };
    if (ts.isAccessor(property))
      return { kind: ts.isGetAccessor(property) ? "get" : "set", key, fn: lowerFn(cx, property) };
    const value = lowerExpression(cx, property.initializer);
    const setsPrototype = keyOf(key) === "__proto__" && !ts.isComputedPropertyName(property.name);
    return { kind: "property", key, value: setsPrototype ? unsupported("`__proto__:`", key.at, [value]) : value };
  });
  return { kind: "object", members, at: cx.at(node) };
}

/** A function or class expression that mentions its own name gets a scope that holds it. */
function selfNamed(cx: Context, name: TS.Identifier | undefined, lower: () => Expr): Expr {
  if (!name) return lower();
  return cx.within([name.text], (used) => {
    const value = lower();
    return used.size === 0 ? value : computed([declare(name.text, value, true, value.at)], name.text, value.at);
  });
}
