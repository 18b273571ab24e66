// Lowers classes and enums from TypeScript's syntax tree to the IR.
import { evaluate } from "../../ir/evaluate.js";
import type { ClassMember, Decorated, Decorator, Expr, Fn, ObjectMember } from "../../ir/syntax.js";
import { rewrite, walk } from "../../ir/walk.js";
import { hasModifier, type TS, ts } from "./compiler.js";
import type { Context } from "./context.js";
import { lowerExpression, lowerKey, opaque } from "./expressions.js";
import { lowerBody, lowerFn } from "./functions.js";
import { keyOf, literal, local, member, run, target, thunk, unsupported } from "./nodes.js";

const Syntax = ts.SyntaxKind;
export const ORDERED_FIELD = "a field that reads `this` beside parameter properties";

export function lowerClass(cx: Context, node: TS.ClassLikeDeclaration): Expr {
  const at = cx.at(node);
  const heritage = node.heritageClauses?.find(({ token }) => token === Syntax.ExtendsKeyword)?.types[0];
  const parent = heritage && lowerExpression(cx, heritage.expression);
  const members: ClassMember[] = [];
  const decorators = decoratorsOf(cx, node);
  let construct: Fn | undefined;
  let properties: string[] = [];
  for (const element of node.members) {
    const earlierMember = decoratorsOf(cx, element);
    if (hasModifier(element, Syntax.DeclareKeyword) || hasModifier(element, Syntax.AbstractKeyword))
      decorators.push(...earlierMember.map((each) => ({ ...each, field: cx.text(element.name ?? element) })));
    else if (ts.isClassStaticBlockDeclaration(element)) members.push(staticBlock(cx, element, members.length));
    else if (ts.isConstructorDeclaration(element) && element.body) {
      const declared = element.parameters.filter((param) => ts.isParameterPropertyDeclaration(param, element));
      properties = declared.map((param) => cx.text(param.name));
      construct = withParameterProperties(lowerFn(cx, element), properties);
      decorators.push(...earlierMember);
    } else members.push(...lowerMember(cx, element).map((each) => decorated(each, earlierMember)));
  }
  const fields = members.map((each) => (each.kind === "field" ? refusedIfOrderMatters(each, properties) : each));
  return decorated<Expr & Decorated>(
    { kind: "class", name: node.name?.text, parent, construct, members: fields, at },
    decorators,
  );
}

function decorated<T extends Decorated>(node: T, decorators: Decorator[]): T {
  return decorators.length > 0 ? { ...node, decorators } : node;
}

function decoratorsOf(cx: Context, node: TS.Node): Decorator[] {
  const written = (owner: TS.Node): Expr[] =>
    ((ts.canHaveDecorators(owner) && ts.getDecorators(owner)) || []).map((each) =>
      lowerExpression(cx, each.expression),
    );
  const parameters = ts.isFunctionLike(node) ? node.parameters : [];
  return [
    ...written(node).map((expr) => ({ expr })),
    ...parameters.flatMap((each, parameter) => written(each).map((expr) => ({ expr, parameter }))),
  ];
}

/** A static block becomes the initialiser of a hidden static field, so that it runs in order with the others. */
function staticBlock(cx: Context, node: TS.ClassStaticBlockDeclaration, position: number): ClassMember {
  const at = cx.at(node);
  const value: Expr = { kind: "call", callee: thunk(lowerBody(cx, node.body, []), at), args: [], at };
  return { kind: "field", key: literal(`#static ${position}`, at), static: true, private: true, value };
}

function lowerMember(cx: Context, element: TS.ClassElement): ClassMember[] {
  if (!element.name) return [];
  const common = {
    key: lowerKey(cx, element.name),
    static: hasModifier(element, Syntax.StaticKeyword),
    ...(ts.isPrivateIdentifier(element.name) && { private: true }),
  };
  if (ts.isPropertyDeclaration(element)) {
    const value = element.initializer && lowerExpression(cx, element.initializer);
    const isAccessor = hasModifier(element, Syntax.AccessorKeyword);
    const checked = isAccessor ? unsupported("an `accessor` field", cx.at(element), value && [value]) : value;
    return [{ ...common, kind: "field", value: checked }];
  }
  if (!(ts.isMethodDeclaration(element) || ts.isAccessor(element)) || !element.body) return [];
  const accessorKind = ts.isGetAccessor(element) ? "get" : "set";
  const kind = ts.isMethodDeclaration(element) ? "method" : accessorKind;
  return [{ ...common, kind, fn: lowerFn(cx, element) }];
}

/** Adds the assignments that `constructor(private x)` stands for, after `super(…)` if there is one. */
function withParameterProperties(fn: Fn, properties: string[]): Fn {
  const { at } = fn;
  const stores = properties.map((name) =>
    run({ kind: "assign", target: target(member({ kind: "this", at }, name)), value: local(name, at), at }),
  );
  const call = fn.body.findIndex(
    (each) => each.kind === "expression" && each.expr.kind === "call" && each.expr.callee.kind === "super",
  );
  return { ...fn, body: fn.body.toSpliced(call + 1, 0, ...stores) };
}

/** Compiler options decide whether fields or parameter properties are set first, so no proof may depend on it. */
function refusedIfOrderMatters(field: ClassMember & { kind: "field" }, properties: string[]): ClassMember {
  const { value } = field;
  if (!value || value.kind === "function" || field.static || properties.length === 0) return field;
  let readsThis = false;
  walk(value, (expr) => {
    readsThis ||= expr.kind === "this";
  });

  return readsThis ? { ...field, value: unsupported(ORDERED_FIELD, value.at, [value]) } : field;
}

/** The object that an enum compiles to, reverse entries included. */
export function lowerEnum(cx: Context, node: TS.EnumDeclaration): Expr {
  const known = new Map<string, Expr>();
  const members: ObjectMember[] = [];
  const names = node.members.map(({ name }) => keyOf(lowerKey(cx, name)) ?? "");
  const earlierMember = (expr: Expr): Expr | undefined => {
    if (expr.kind === "local") return known.get(expr.name);
    const isSibling = expr.kind === "member" && expr.object.kind === "local" && expr.object.name === node.name.text;
    return isSibling ? known.get(keyOf(expr.key) ?? "") : undefined;
  };
  let next: number | undefined = 0;
  for (const [index, { initializer, name }] of node.members.entries()) {
    const key = literal(names[index] as string, cx.at(name));
    const written = initializer && cx.within([...names, node.name.text], () => lowerExpression(cx, initializer));
    const constant: unknown = written ? constantOf(rewrite(written, earlierMember)) : next;
    if (typeof constant !== "string" && !(Number.isFinite(constant) && !Object.is(constant, -0)))
      return opaque(cx, "an enum with a computed member", node);
    const value = literal(constant as string | number, key.at);
    next = typeof constant === "number" ? constant + 1 : undefined;
    known.set(names[index] as string, value);
    members.push({ kind: "property", key, value });
    if (next !== undefined) members.push({ kind: "property", key: literal(String(constant), key.at), value: key });
  }
  return { kind: "object", members, at: cx.at(node) };
}

function constantOf(expr: Expr): unknown {
  let isConstant = true;
  walk(expr, ({ kind }) => {
    isConstant &&= kind === "literal" || kind === "unary" || kind === "binary" || kind === "template";
  });
  try {
    return isConstant ? evaluate(expr) : undefined;
  } catch {
    return undefined;
  }
}
