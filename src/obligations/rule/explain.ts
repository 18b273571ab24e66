// Explains why a clause is false: it finds the values and the list entries that decided it.

import type { Location } from "../../base/findings/finding.js";
import { HOST, type LinearRegex } from "../../engines/regex/index.js";
import { evaluate, type Locals } from "../../ir/evaluate.js";
import { printExpr, printValue } from "../../ir/print.js";
import type { Expr } from "../../ir/syntax.js";
import { freeLocals, methodOf, parametersOf, substitute } from "../../ir/walk.js";
import { matchingLine } from "./facts/change.js";
import { aboutOf } from "./facts/item.js";

export interface Explanation {
  /** Each expression that was read, with its value as JavaScript source. */
  figures: Map<string, string>;
  /** The entries for which an `every` was false, or a `some` true. */
  culprits: unknown[];
  /** The line that an `adds` matched. */
  location?: Location;
}

const COMPARISONS = new Set(["<", "<=", ">", ">=", "===", "!==", "==", "!="]);
const MAX_FIGURE_LENGTH = 120;

export function shown(value: unknown): string {
  const text =
    aboutOf(value)?.words.replaceAll("`", "") ??
    (Array.isArray(value) ? `[${value.slice(0, 20).map(shown).join(", ")}]` : printValue(value));
  return text.length > MAX_FIGURE_LENGTH ? `${text.slice(0, MAX_FIGURE_LENGTH)}…` : text;
}

/** Call it inside `withRegexes`. */
export function explain(expressions: Expr[], locals: Locals): Explanation {
  const found: Explanation = { figures: new Map(), culprits: [] };
  const run = (expr: Expr): unknown => evaluate(expr, locals, HOST);
  const textOf = (expr: Expr): string => printExpr(expr, { spec: true });

  const figure = (written: Expr): void => {
    const expr = inlined(written);
    if (freeLocals(expr).size === 0) return;
    const value = run(expr);
    if (expr.kind === "binary") for (const side of [expr.left, expr.right]) figure(side);
    if (typeof value !== "boolean" || expr.kind !== "call") found.figures.set(textOf(expr), shown(value));
  };

  const call = (expr: Expr & { kind: "call" }, result: boolean): void => {
    const [first] = expr.args;
    const { callee } = expr;
    const method = methodOf(expr);
    const receiver = callee.kind === "member" ? run(callee.object) : undefined;
    const argument = first && first.kind !== "spread" ? run(first) : undefined;
    if (method === "every" || method === "some") {
      if (result === (method === "some") && Array.isArray(receiver) && typeof argument === "function")
        found.culprits = found.culprits.concat(receiver.filter((...args) => Boolean(argument(...args)) === result));
    } else if (method === "adds" || method === "removes") {
      const line = matchingLine(receiver as object, method, argument as LinearRegex);
      const file = aboutOf(receiver)?.location?.file;
      if (line && file && method === "adds")
        found.location ??= { file, line: line.line, column: line.text.search(/\S|$/) + 1 };
      if (line && method === "removes") found.figures.set(`removed line ${line.line}`, shown(line.text.trim()));
    } else if (callee.kind !== "member" || typeof run(expr) !== "boolean") figure(expr);
    else if (method !== "matches")
      for (const part of [callee.object, ...expr.args]) if (part.kind !== "spread") figure(part);
  };

  const visit = (written: Expr): void => {
    const expr = inlined(written);
    if (expr.kind === "unary" && expr.operator === "!") visit(expr.operand);
    else if (expr.kind === "chain") visit(expr.expr);
    else if (expr.kind === "logical" && expr.operator === "??") visit(expr.left);
    else if (expr.kind === "conditional") {
      visit(expr.test);
      visit(run(expr.test) ? expr.consequent : expr.alternate);
    } else if (expr.kind === "logical" && expr.operator !== "??") {
      const decisive = expr.operator === "||";
      const settled = Boolean(run(expr.left)) === decisive;
      const rightDecides = !settled && Boolean(run(expr.right)) === (expr.operator !== "&&");
      if (!rightDecides) visit(expr.left);
      if (!settled) visit(expr.right);
    } else if (expr.kind === "binary" && COMPARISONS.has(expr.operator)) {
      figure(expr.left);
      figure(expr.right);
    } else if (expr.kind === "call") call(expr, Boolean(run(expr)));
    else figure(expr);
  };

  for (const expr of expressions) {
    try {
      visit(expr);
    } catch {
      // The verdict stands, and says what was thrown; the explanation is only shorter.
    }
  }
  return found;
}

/** A `define` is a called arrow function, whose body says more than the call. */
export function inlined(expr: Expr): Expr {
  if (expr.kind !== "call" || expr.callee.kind !== "function") return expr;
  const { fn } = expr.callee;
  const [statement] = fn.body;
  const plain = fn.params.every(({ kind }) => kind === "target") && !fn.rest && fn.params.length === expr.args.length;
  if (!plain || statement?.kind !== "return" || !statement.value || expr.args.some(({ kind }) => kind === "spread"))
    return expr;
  return inlined(substitute(statement.value, new Map(parametersOf(fn).map((name, i) => [name, expr.args[i] as Expr]))));
}
