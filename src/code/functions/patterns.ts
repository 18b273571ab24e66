// Lowers the left sides of declarations and assignments, such as `{ a, b: [c = 1] }`, to the IR.
import type { Expr, Pattern } from "../../ir/syntax.js";
import { type TS, ts, unwrapped } from "./compiler.js";
import type { Context } from "./context.js";
import { lowerExpression, lowerKey, opaque } from "./expressions.js";
import { target } from "./nodes.js";

export function withDefault(cx: Context, pattern: Pattern, value: TS.Expression | undefined): Pattern {
  return value ? { kind: "default", pattern, value: lowerExpression(cx, value) } : pattern;
}

/** The left side of a declaration. Its names must be in scope already. */
export function bindingPattern(cx: Context, name: TS.BindingName): Pattern {
  if (ts.isIdentifier(name)) return target(cx.reference(name.text, cx.at(name)));
  const element = (item: TS.BindingElement): Pattern =>
    cx.nested(() => withDefault(cx, bindingPattern(cx, item.name), item.initializer));
  const last = name.elements.at(-1);
  const rest = last && ts.isBindingElement(last) && last.dotDotDotToken ? element(last) : undefined;
  const end = rest ? -1 : undefined;
  if (ts.isArrayBindingPattern(name)) {
    const items = name.elements.slice(0, end).map((item) => (ts.isBindingElement(item) ? element(item) : null));
    return { kind: "array", items, rest };
  }
  const properties = name.elements.slice(0, end).map((item) => ({
    key: lowerKey(cx, item.propertyName ?? (item.name as TS.Identifier)),
    pattern: element(item),
  }));
  return { kind: "object", properties, rest };
}

/** The left side of an assignment. */
export function assignmentPattern(cx: Context, written: TS.Expression): Pattern {
  const node = unwrapped(written);
  const inner = (part: TS.Expression): Pattern => cx.nested(() => assignmentPattern(cx, part));
  if (ts.isBinaryExpression(node) && node.operatorToken.kind === ts.SyntaxKind.EqualsToken)
    return withDefault(cx, inner(node.left), node.right);
  if (ts.isArrayLiteralExpression(node)) {
    const rest = node.elements.find(ts.isSpreadElement);
    const items = node.elements.filter((item) => item !== rest);
    return {
      kind: "array",
      items: items.map((item) => (ts.isOmittedExpression(item) ? null : inner(item))),
      rest: rest && inner(rest.expression),
    };
  }
  if (!ts.isObjectLiteralExpression(node)) return target(lowerExpression(cx, node));
  const properties: { key: Expr; pattern: Pattern }[] = [];
  let rest: Pattern | undefined;
  for (const property of node.properties) {
    if (ts.isSpreadAssignment(property)) {
      rest = inner(property.expression);
      continue;
    }
    let pattern: Pattern;
    if (ts.isShorthandPropertyAssignment(property))
      pattern = withDefault(cx, inner(property.name), property.objectAssignmentInitializer);
    else if (ts.isPropertyAssignment(property)) pattern = inner(property.initializer);
    else pattern = target(opaque(cx, "a method in a pattern", property));
    properties.push({ key: lowerKey(cx, property.name), pattern });
  }
  return { kind: "object", properties, rest };
}
