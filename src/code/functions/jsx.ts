// Lowers JSX. An element becomes a plain object, `{ type, props, key }`.
//
// The same object is built twice from the same parts: in the IR for proofs, and in the compiled code for replays.
import type { Expr, ObjectMember } from "../../ir/syntax.js";
import { parse, type TS, ts } from "./compiler.js";
import type { Context } from "./context.js";
import { lowerExpression } from "./expressions.js";
import { literal } from "./nodes.js";

export type Jsx = TS.JsxElement | TS.JsxSelfClosingElement | TS.JsxFragment;

/** A piece of code, a constant, or a list of children. */
type Part = TS.Expression | string | boolean | null | Part[];

interface Parts {
  type: Part;
  /** One with no name is spread. */
  props: { name?: string; value: Part }[];
  key: Part;
}

const FRAGMENT = "<>";

export function isJsx(node: TS.Node): node is Jsx {
  return ts.isJsxElement(node) || ts.isJsxSelfClosingElement(node) || ts.isJsxFragment(node);
}

export function lowerJsx(cx: Context, node: Jsx): Expr {
  const at = cx.at(node);
  const lower = (part: Part): Expr => {
    if (Array.isArray(part)) return { kind: "array", items: part.map(lower), at };
    return isCode(part) ? lowerExpression(cx, part) : literal(part, at);
  };
  const property = (name: string, value: Expr): ObjectMember => ({ kind: "property", key: literal(name, at), value });
  const { type, props, key } = partsOf(node);
  const given = props.map(
    ({ name, value }): ObjectMember =>
      name === undefined ? { kind: "spread", operand: lower(value) } : property(name, lower(value)),
  );
  const members = [
    property("type", lower(type)),
    property("props", { kind: "object", members: given, at }),
    property("key", lower(key)),
  ];
  return { kind: "object", members, jsx: true, at };
}

/** Rewrites each element as the object literal that it is lowered to. */
export const jsxAsObjects: TS.TransformerFactory<TS.SourceFile> = (context) => {
  const { factory } = context;
  const build = (part: Part): TS.Expression => {
    if (Array.isArray(part)) return factory.createArrayLiteralExpression(part.map(build));
    if (isCode(part)) return visit(part) as TS.Expression;
    if (typeof part === "string") return factory.createStringLiteral(part);
    return part === null ? factory.createNull() : factory.createTrue();
  };
  const property = (name: string, value: TS.Expression): TS.PropertyAssignment =>
    factory.createPropertyAssignment(factory.createStringLiteral(name), value);
  const visit = (node: TS.Node): TS.Node => {
    if (!isJsx(node)) return ts.visitEachChild(node, visit, context);
    const { type, props, key } = partsOf(node);
    const given = props.map(({ name, value }) =>
      name === undefined ? factory.createSpreadAssignment(build(value)) : property(name, build(value)),
    );
    return factory.createObjectLiteralExpression([
      property("type", build(type)),
      property("props", factory.createObjectLiteralExpression(given)),
      property("key", build(key)),
    ]);
  };
  return (source) => visit(source) as TS.SourceFile;
};

function isCode(part: Part): part is TS.Expression {
  return typeof part === "object" && part !== null;
}

function partsOf(node: Jsx): Parts {
  const opening = ts.isJsxElement(node) ? node.openingElement : node;
  const parts: Parts = { type: ts.isJsxFragment(opening) ? FRAGMENT : typeOf(opening.tagName), props: [], key: null };
  for (const attribute of ts.isJsxFragment(opening) ? [] : opening.attributes.properties) {
    if (ts.isJsxSpreadAttribute(attribute)) parts.props.push({ value: attribute.expression });
    else if (nameOf(attribute.name) === "key") parts.key = attributeValue(attribute.initializer);
    else parts.props.push({ name: nameOf(attribute.name), value: attributeValue(attribute.initializer) });
  }
  const children = ts.isJsxSelfClosingElement(node) ? [] : node.children.flatMap(childrenOf);
  const [only] = children;
  if (only !== undefined) parts.props.push({ name: "children", value: children.length === 1 ? only : children });
  return parts;
}

function nameOf(name: TS.Identifier | TS.JsxNamespacedName): string {
  return ts.isIdentifier(name) ? name.text : `${name.namespace.text}:${name.name.text}`;
}

function typeOf(tag: TS.JsxTagNameExpression): Part {
  if (ts.isJsxNamespacedName(tag)) return nameOf(tag);
  const last = ts.isPropertyAccessExpression(tag) ? tag.name : tag;
  if (ts.isIdentifier(last) && last.text === "Fragment") return FRAGMENT;
  return ts.isIdentifier(tag) && /^[a-z]|-/.test(tag.text) ? tag.text : tag;
}

function attributeValue(value: TS.JsxAttributeValue | undefined): Part {
  if (!value) return true;
  if (ts.isStringLiteral(value)) return decoded(value.text);
  return ts.isJsxExpression(value) ? (value.expression ?? true) : value;
}

function childrenOf(child: TS.JsxChild): Part[] {
  if (ts.isJsxExpression(child)) return child.expression ? [child.expression] : [];
  if (!ts.isJsxText(child)) return [child];
  // White space around a line break is layout, and the lines that remain are joined by one space.
  const text = child.text
    .split(/[ \t]*[\r\n]\s*/)
    .filter((line) => line !== "")
    .join(" ");
  return text === "" ? [] : [decoded(text)];
}

const entities = new Map<string, string>();

/**
 * Decodes character references such as `&nbsp;`. The compiler does not export its table of them, so each is compiled
 * once.
 */
function decoded(text: string): string {
  return text.replace(/&#?\w+;/g, (reference) => {
    if (!entities.has(reference)) {
      const options = { fileName: "text.tsx", compilerOptions: { jsx: ts.JsxEmit.React } };
      const [statement] = parse(
        "text.ts",
        ts.transpileModule(`<a>${reference}</a>`, options).outputText,
      ).statements.slice(-1);
      const call = (statement as TS.ExpressionStatement).expression as TS.CallExpression;
      entities.set(reference, (call.arguments[2] as TS.StringLiteral).text);
    }
    return entities.get(reference) as string;
  });
}
