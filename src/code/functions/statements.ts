// Lowers statements from TypeScript's syntax tree to the IR.
import type { Expr, Statement } from "../../ir/syntax.js";
import { lowerClass, lowerEnum } from "./classes.js";
import { isErased, type TS, ts } from "./compiler.js";
import { type Context, isVar, lexicalNames, namesIn } from "./context.js";
import { lowerExpression } from "./expressions.js";
import { lowerFunction } from "./functions.js";
import { hintsAbove } from "./hints.js";
import { pickedBy } from "./inline-imports.js";
import { lowerNamespace } from "./namespaces.js";
import { declare, literal, local, run, target, thunk, unsupported } from "./nodes.js";
import { assignmentPattern, bindingPattern } from "./patterns.js";

/** The statements of one scope, whose names are in scope already. Function declarations come first. */
export function lowerStatements(cx: Context, nodes: readonly TS.Statement[]): Statement[] {
  return [...hoisted(cx, nodes), ...inOrder(cx, nodes)];
}

function hoisted(cx: Context, nodes: readonly TS.Statement[]): Statement[] {
  return nodes.flatMap((node) =>
    ts.isFunctionDeclaration(node) && node.name && node.body
      ? declare(node.name.text, lowerFunction(cx, node), false, cx.at(node))
      : [],
  );
}

function inOrder(cx: Context, nodes: readonly TS.Statement[]): Statement[] {
  return nodes.flatMap((node) => (ts.isFunctionDeclaration(node) ? [] : lowerStatement(cx, node)));
}

function block(cx: Context, nodes: readonly TS.Statement[]): Statement[] {
  const body = cx.within(lexicalNames(nodes), () => lowerStatements(cx, nodes));
  // Outside strict mode such a function also leaks into the enclosing one.
  const leaking = cx.strict ? undefined : nodes.find(ts.isFunctionDeclaration);
  return leaking ? [run(unsupported("a function in a block, outside strict mode", cx.at(leaking))), ...body] : body;
}

function lowerAsOne(cx: Context, node: TS.Statement): Statement {
  const body = block(cx, [node]);
  return body.length === 1 && body[0] ? body[0] : { kind: "block", body, at: cx.at(node) };
}

export function lowerStatement(cx: Context, node: TS.Statement): Statement[] {
  if (isErased(node) || ts.isDebuggerStatement(node)) return [];
  if (ts.isVariableStatement(node)) return lowerVariables(cx, node.declarationList);
  return [cx.nested(() => lowerOne(cx, node))];
}

function lowerOne(cx: Context, node: TS.Statement): Statement {
  const at = cx.at(node);
  const lower = (inner: TS.Expression): Expr => lowerExpression(cx, inner);
  if (ts.isExpressionStatement(node)) return { kind: "expression", expr: lower(node.expression), at };
  if (ts.isReturnStatement(node)) return { kind: "return", value: node.expression && lower(node.expression), at };
  if (ts.isThrowStatement(node)) return { kind: "throw", value: lower(node.expression), at };
  if (ts.isBlock(node)) return { kind: "block", body: block(cx, node.statements), at };
  if (ts.isIfStatement(node)) {
    const test = lower(node.expression);
    const consequent = lowerAsOne(cx, node.thenStatement);
    return { kind: "if", test, consequent, alternate: node.elseStatement && lowerAsOne(cx, node.elseStatement), at };
  }
  if (ts.isBreakOrContinueStatement(node))
    return { kind: ts.isBreakStatement(node) ? "break" : "continue", label: node.label?.text, at };
  if (ts.isIterationStatement(node, false)) return loop(cx, node, node);
  if (ts.isLabeledStatement(node)) {
    const inner = node.statement;
    const body = ts.isIterationStatement(inner, false) ? loop(cx, inner, node) : lowerAsOne(cx, inner);
    return { kind: "labelled", label: node.label.text, body, at };
  }
  if (ts.isSwitchStatement(node)) return lowerSwitch(cx, node);
  if (ts.isTryStatement(node)) return lowerTry(cx, node);
  if (ts.isClassDeclaration(node) && node.name) return declare(node.name.text, lowerClass(cx, node), false, at);
  if (ts.isEnumDeclaration(node)) return declare(node.name.text, lowerEnum(cx, node), false, at);
  if (ts.isModuleDeclaration(node)) return declare(node.name.text, lowerNamespace(cx, node), false, at);
  if (ts.isWithStatement(node))
    return run(unsupported("`with`", at, [lower(node.expression), thunk([lowerAsOne(cx, node.statement)], at)]));
  return run(unsupported("this statement", at));
}

function lowerVariables(cx: Context, list: TS.VariableDeclarationList): Statement[] {
  return list.declarations.flatMap((node): Statement[] => {
    const at = cx.at(node);
    const pattern = bindingPattern(cx, node.name);
    const value = node.initializer && pickedBy(cx, pattern, lowerExpression(cx, node.initializer), node);
    if (isVar(list)) return value ? [run({ kind: "assign", target: pattern, value, at })] : [];
    const checked = list.flags & ts.NodeFlags.Using ? unsupported("`using`", at, value && [value]) : value;
    return [{ kind: "declare", pattern, value: checked, constant: (list.flags & ts.NodeFlags.Const) !== 0, at }];
  });
}

/** `commented` is the statement that hints stand above: the loop, or its label. */
function loop(cx: Context, node: TS.IterationStatement, commented: TS.Statement): Statement {
  const at = cx.at(node);
  const head = (node as TS.ForStatement).initializer;
  const list = head && ts.isVariableDeclarationList(head) ? head : undefined;
  const declares = list !== undefined && !isVar(list);
  return cx.within(declares ? namesIn(list) : [], (): Statement => {
    const lower = (inner: TS.Expression | undefined): Expr | undefined => inner && lowerExpression(cx, inner);
    const common = { hints: hintsAbove(cx, commented), body: lowerAsOne(cx, node.statement), at };
    if (ts.isWhileStatement(node) || ts.isDoStatement(node))
      return { kind: "loop", init: [], test: lower(node.expression), testAfter: ts.isDoStatement(node), ...common };
    if (ts.isForStatement(node)) {
      let init: Statement[] = [];
      if (list) init = lowerVariables(cx, list);
      else if (head) init = [run(lowerExpression(cx, head as TS.Expression))];
      return { kind: "loop", init, test: lower(node.condition), update: lower(node.incrementor), ...common };
    }
    const { expression, awaitModifier } = node as TS.ForOfStatement;
    const name = list?.declarations[0]?.name;
    const pattern = name ? bindingPattern(cx, name) : assignmentPattern(cx, (head ?? expression) as TS.Expression);
    const items = lowerExpression(cx, expression);
    let obstacle = list && list.flags & ts.NodeFlags.Using ? "`using`" : undefined;
    if (awaitModifier && commented !== node) obstacle = "a `for await` with a label";
    const source = obstacle ? unsupported(obstacle, at, [items]) : items;
    const constant = !!list && (list.flags & ts.NodeFlags.Const) !== 0;
    const over = ts.isForOfStatement(node) ? "values" : "keys";
    const each = { kind: "each", over, pattern, declares, constant, source, ...common } as const;
    return awaitModifier && !obstacle ? asForAwait(each) : each;
  });
}

/** `for await` waits for each item, which may fail, and once more as it ends. */
function asForAwait(each: Statement & { kind: "each" }): Statement {
  const { pattern, declares, constant = false, body, at } = each;
  const item = local("for await", at);
  const value: Expr = { kind: "await", operand: item, at };
  const take: Statement = declares
    ? { kind: "declare", pattern, value, constant, at }
    : run({ kind: "assign", target: pattern, value, at });
  const loop: Statement = {
    ...each,
    pattern: target(item),
    declares: true,
    constant: true,
    body: { kind: "block", body: [take, body], at },
  };
  return { kind: "try", body: [loop], finalizer: [run({ kind: "await", operand: literal(null, at), at })], at };
}

function lowerSwitch(cx: Context, node: TS.SwitchStatement): Statement {
  const at = cx.at(node);
  const subject = lowerExpression(cx, node.expression);
  const all = node.caseBlock.clauses.flatMap((clause) => [...clause.statements]);
  return cx.within(lexicalNames(all), () => {
    const cases = node.caseBlock.clauses.map((clause) => ({
      test: ts.isCaseClause(clause) ? lowerExpression(cx, clause.expression) : undefined,
      body: inOrder(cx, clause.statements),
    }));
    const functions = hoisted(cx, all);
    if (functions.length === 0) return { kind: "switch", subject, cases, at };
    const refused = unsupported("a function declared directly in a `switch`", at, [subject, thunk(functions, at)]);
    return { kind: "switch", subject: refused, cases, at };
  });
}

function lowerTry(cx: Context, node: TS.TryStatement): Statement {
  const { catchClause, finallyBlock } = node;
  const caught = catchClause?.variableDeclaration;
  const names = caught ? namesIn({ declarations: [caught] }) : [];
  const handler =
    catchClause &&
    cx.within(names, () => ({
      pattern: caught && bindingPattern(cx, caught.name),
      body: block(cx, catchClause.block.statements),
    }));
  const finalizer = finallyBlock && block(cx, finallyBlock.statements);
  return { kind: "try", body: block(cx, node.tryBlock.statements), handler, finalizer, at: cx.at(node) };
}
