// Lowers `require("a")`, `import("a")` and `import.meta` inside expressions.
//
// Each becomes a made-up top-level name that imports the module, so that linking treats it like any other import.

import type { Span } from "../../ir/span.js";
import type { Expr, Pattern } from "../../ir/syntax.js";
import { type TS, ts, unwrapped } from "./compiler.js";
import type { Context } from "./context.js";
import { lowerExpression } from "./expressions.js";
import { isName } from "./linkage.js";
import { COMPUTED_IMPORT } from "./module.js";
import { keyOf } from "./nodes.js";
import { requireNamesIn } from "./search/import-uses.js";

/** Returns nothing if it is any other expression. */
export function lowerInlineImport(cx: Context, node: TS.Expression): Expr | undefined {
  if (ts.isMetaProperty(node) && node.name.text === "meta") return cx.inlineImport(node, "import.meta", "import");
  const call = ts.isAwaitExpression(node) ? unwrapped(node.expression) : node;
  if (!ts.isCallExpression(call)) return undefined;
  const isAwaited = call !== node;
  const isImport = call.expression.kind === ts.SyntaxKind.ImportKeyword;
  if (!isImport && (isAwaited || !isRequire(cx, call.expression))) return undefined;
  const at = cx.at(node);
  const [specifier] = call.arguments;
  if (!specifier || !ts.isStringLiteralLike(specifier)) {
    // The `await` is lowered as any other is, and the call inside it then comes here.
    if (isAwaited) return undefined;
    const callee = cx.inlineImport(call.expression, COMPUTED_IMPORT, "dynamic");
    return { kind: "call", callee, args: call.arguments.map((each) => lowerExpression(cx, each)), at };
  }
  if (!isImport) return cx.inlineImport(call, specifier.text, "require");
  if (isAwaited) return { kind: "await", operand: cx.inlineImport(call, specifier.text, "dynamic"), at };
  const module = cx.inlineImport(call, specifier.text, "dynamic", (name) => `Promise.resolve(${name})`);
  return promiseOf(module, at);
}

/** `(async () => value)()`. */
function promiseOf(value: Expr, at: Span): Expr {
  const fn = { params: [], body: [{ kind: "return" as const, value, at }], arrow: true, async: true, at };
  return { kind: "call", callee: { kind: "function", fn, at }, args: [], at };
}

/** Node's own `require`, or one that `createRequire` made. */
function isRequire(cx: Context, callee: TS.Expression): boolean {
  if (!ts.isIdentifier(callee)) return false;
  if (callee.text === "require" && cx.reference("require", cx.at(callee)).kind === "global") return true;
  return (
    requireNamesIn(cx.source.text).includes(callee.text) && cx.reference(callee.text, cx.at(callee)).kind === "binding"
  );
}

/** The innermost block that holds a node. */
function blockAround(node: TS.Node, outer: TS.Node): TS.Node | undefined {
  const child = ts.forEachChild(outer, (each) => (each.pos <= node.pos && node.end <= each.end ? each : undefined));
  return (child && blockAround(node, child)) ?? (ts.isBlock(outer) ? outer : undefined);
}

/** The names `f` of a module that a block loads into a variable, and uses only as `variable.f(…)`. */
function calledMembers(cx: Context, { name, initializer }: TS.VariableDeclaration): string[] | undefined {
  if (!ts.isIdentifier(name) || !initializer || !/\b(import|require)\(/.test(cx.text(initializer))) return undefined;
  const members = new Set<string>();
  const isUsedOtherwise = (node: TS.Node): boolean => {
    const callee = ts.isCallExpression(node) ? node.expression : undefined;
    if (callee && ts.isPropertyAccessExpression(callee) && isName(callee.expression, name.text)) {
      members.add(callee.name.text);
      return (node as TS.CallExpression).arguments.some(isUsedOtherwise);
    }
    return (node !== name && isName(node, name.text)) || ts.forEachChild(node, isUsedOtherwise) === true;
  };
  const block = blockAround(name, cx.source);
  return block && !isUsedOtherwise(block) ? [...members] : undefined;
}

/** The value of `const { a, b } = name`, marked with the names that are taken from it, in case it is a module. */
export function pickedBy(cx: Context, pattern: Pattern, value: Expr, node: TS.VariableDeclaration): Expr {
  if (value.kind === "await") return { ...value, operand: pickedBy(cx, pattern, value.operand, node) };
  if (value.kind !== "binding") return value;
  if (pattern.kind !== "object" || pattern.rest) {
    const called = calledMembers(cx, node);
    return called?.length ? { ...value, picked: called } : value;
  }
  const picked = pattern.properties.flatMap(({ key }) => keyOf(key) ?? []);
  return picked.length === pattern.properties.length ? { ...value, picked } : value;
}
