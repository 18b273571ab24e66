// Lowers functions from TypeScript's syntax tree to the IR: their parameters, their body, and their use of `arguments`.
import type { Expr, Fn, Statement } from "../../ir/syntax.js";
import { arityOf, parametersOf, targetsOf, walk } from "../../ir/walk.js";
import { hasModifier, type TS, ts } from "./compiler.js";
import { boundNames, type Context, lexicalNames, varNames } from "./context.js";
import { lowerExpression } from "./expressions.js";
import { hintsAboveFunction } from "./hints.js";
import { declare, keyOf, local, run, target, thunk, unsupported } from "./nodes.js";
import { bindingPattern, withDefault } from "./patterns.js";
import { lowerStatements } from "./statements.js";

export function lowerFunction(cx: Context, node: TS.FunctionLikeDeclaration): Expr {
  const fn = lowerFn(cx, node);
  return { kind: "function", fn, at: fn.at };
}

export function lowerFn(cx: Context, node: TS.FunctionLikeDeclaration): Fn {
  cx.functionDepth++;
  const fn = lowerFnInside(cx, node);
  cx.functionDepth--;
  return fn;
}

function lowerFnInside(cx: Context, node: TS.FunctionLikeDeclaration): Fn {
  const at = cx.at(node);
  const arrow = ts.isArrowFunction(node);
  const parameters = node.parameters.filter(({ name }) => !(ts.isIdentifier(name) && name.text === "this"));
  const names = parameters.flatMap(({ name }) => boundNames(name));
  return cx.within(arrow ? [] : ["arguments"], (used) =>
    cx.within(names, () => {
      const params = parameters.map((param) => withDefault(cx, bindingPattern(cx, param.name), param.initializer));
      const rest = parameters.at(-1)?.dotDotDotToken ? params.pop() : undefined;
      const name = node.name && !ts.isComputedPropertyName(node.name) ? node.name.text : undefined;
      const fn: Fn = { name, params, rest, body: lowerBody(cx, node.body, names), arrow, at };
      if (hasModifier(node, ts.SyntaxKind.AsyncKeyword)) fn.async = true;
      const hints = hintsAboveFunction(cx, node);
      if (hints.length > 0) fn.hints = hints;
      if (!cx.strict) fn.sloppy = true;
      const plain = used.size > 0 ? withArguments(fn) : fn;
      const called = splitsParameter(node, fn) ? unfollowable(plain, "a `var` that is named like a parameter") : plain;
      return node.asteriskToken ? unfollowable(called, "a generator") : called;
    }),
  );
}

/**
 * Whether a `var` has the name of a parameter while a default value holds a function. The two are then different
 * variables.
 */
function splitsParameter({ body }: TS.FunctionLikeDeclaration, fn: Fn): boolean {
  let hasClosure = false;
  walk([fn.params, fn.rest], ({ kind }) => {
    hasClosure ||= kind === "function" || kind === "class";
  });
  const vars = hasClosure && body && ts.isBlock(body) ? varNames(body.statements) : [];
  return vars.some((name) => parametersOf(fn).includes(name));
}

/** Lowers the body of a function, a namespace or a static block. Its `var`s are declared first. */
export function lowerBody(
  cx: Context,
  body: TS.ConciseBody | TS.ModuleBlock | undefined,
  params: string[],
): Statement[] {
  if (!body) return [];
  const at = cx.at(body);
  if (!ts.isBlock(body) && !ts.isModuleBlock(body)) return [{ kind: "return", value: lowerExpression(cx, body), at }];
  const lexical = lexicalNames(body.statements);
  const vars = varNames(body.statements).filter((name) => !params.includes(name) && !lexical.includes(name));
  return cx.within([...vars, ...lexical], () => [
    ...vars.map((name) => declare(name, undefined, false, at)),
    ...lowerStatements(cx, body.statements),
  ]);
}

/** A function that exists, but whose call cannot be followed. */
function unfollowable(fn: Fn, what: string, ...exposed: Expr[]): Fn {
  return { ...fn, body: [run(unsupported(what, fn.at, [thunk(fn.body, fn.at), ...exposed]))] };
}

/** Turns `arguments` into a rest parameter. That is exact only if the function uses it as it would use an array. */
function withArguments(fn: Fn): Fn {
  const isArguments = (expr: unknown): boolean => {
    const { kind, name } = expr as { kind: string; name?: string };
    return kind === "local" && name === "arguments";
  };
  const names = parametersOf(fn);
  const harmless = new Set<unknown>();
  let isLikeArray = true;
  walk([fn.params, fn.body], (expr) => {
    if (isArguments(expr) && !harmless.has(expr)) isLikeArray = false;
    if (expr.kind === "member" && /^(length|\d+)$/.test(keyOf(expr.key) ?? "0")) harmless.add(expr.object);
    if (expr.kind === "call" || expr.kind === "new" || expr.kind === "array")
      for (const item of expr.kind === "array" ? expr.items : expr.args)
        if (item.kind === "spread") harmless.add(item.operand);
    if (expr.kind === "call" && expr.callee.kind === "member") {
      const { object, key } = expr.callee;
      if (keyOf(key) === "apply") harmless.add(expr.args[1]);
      const copies = keyOf(key) === "call" && object.kind === "member" && keyOf(object.key) === "slice";
      if (copies || (keyOf(key) === "from" && object.kind === "global")) harmless.add(expr.args[0]);
    }
    // Outside strict mode a parameter and its place in `arguments` are one variable.
    const updated = expr.kind === "update" ? [expr.target] : [];
    const written = expr.kind === "assign" ? targetsOf(expr.target) : updated;
    for (const place of written) {
      if (place.kind === "member" && isArguments(place.object)) isLikeArray = false;
      if (fn.sloppy && place.kind === "local" && names.includes(place.name)) isLikeArray = false;
    }
  });

  const all = local("arguments", fn.at);
  const pattern = { kind: "array" as const, items: fn.params, rest: fn.rest };
  const unpack: Statement = { kind: "declare", pattern, value: all, constant: false, at: fn.at };
  const body: Statement[] = [unpack, { kind: "block", body: fn.body, at: fn.at }];
  const gathering = { ...fn, params: [], rest: target(all), length: arityOf(fn), body };
  return isLikeArray ? gathering : unfollowable(gathering, "this use of `arguments`", all);
}
