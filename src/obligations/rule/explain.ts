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
const MAX_ITEMS_SHOWN = 20;

function shownData(value: unknown): string {
  if (!Array.isArray(value)) return printValue(value);
  return `[${value.slice(0, MAX_ITEMS_SHOWN).map(shown).join(", ")}]`;
}

export function shown(value: unknown): string {
  const text = aboutOf(value)?.words.replaceAll("`", "") ?? shownData(value);
  return text.length > MAX_FIGURE_LENGTH ? `${text.slice(0, MAX_FIGURE_LENGTH)}…` : text;
}

/** Call it inside `withRegexes`. */
export function explain(expressions: Expr[], locals: Locals): Explanation {
  const explainer = new Explainer(locals);
  for (const expr of expressions) {
    try {
      explainer.visit(expr);
    } catch {
      // The verdict stands, and says what was thrown; the explanation is only shorter.
    }
  }
  return explainer.found;
}

class Explainer {
  readonly found: Explanation = { figures: new Map(), culprits: [] };
  private readonly locals: Locals;

  constructor(locals: Locals) {
    this.locals = locals;
  }

  /** Goes down to the parts of a condition that decided its value. */
  visit(written: Expr): void {
    const expr = inlined(written);
    if (expr.kind === "unary" && expr.operator === "!") this.visit(expr.operand);
    else if (expr.kind === "chain") this.visit(expr.expr);
    else if (expr.kind === "logical") this.visitLogical(expr);
    else if (expr.kind === "call") this.visitCall(expr);
    else if (expr.kind === "conditional") {
      this.visit(expr.test);
      this.visit(this.run(expr.test) ? expr.consequent : expr.alternate);
    } else if (expr.kind === "binary" && COMPARISONS.has(expr.operator)) {
      this.addFigure(expr.left);
      this.addFigure(expr.right);
    } else this.addFigure(expr);
  }

  private run(expr: Expr): unknown {
    return evaluate(expr, this.locals, HOST);
  }

  /** If one side decides the result by itself, only that side is explained. Otherwise both are. */
  private visitLogical({ operator, left, right }: Expr & { kind: "logical" }): void {
    const leftDecides = operator === "??" || Boolean(this.run(left)) === (operator === "||");
    const rightDecides = !leftDecides && Boolean(this.run(right)) === (operator !== "&&");
    if (!rightDecides) this.visit(left);
    if (!leftDecides) this.visit(right);
  }

  private visitCall(expr: Expr & { kind: "call" }): void {
    const { callee, args } = expr;
    const [first] = args;
    const result = this.run(expr);
    const method = methodOf(expr);
    const receiver = callee.kind === "member" ? this.run(callee.object) : undefined;
    const argument = first && first.kind !== "spread" ? this.run(first) : undefined;
    if (method === "every" || method === "some") {
      const decisiveAnswer = method === "some";
      if (Boolean(result) === decisiveAnswer) this.addCulprits(receiver, argument, decisiveAnswer);
    } else if (method === "adds" || method === "removes") {
      this.addLine(receiver as object, method, argument as LinearRegex);
    } else if (callee.kind !== "member" || typeof result !== "boolean") {
      this.addFigure(expr);
    } else if (method !== "matches") {
      for (const part of [callee.object, ...args]) if (part.kind !== "spread") this.addFigure(part);
    }
  }

  /** Records the entries of a list for which the test gives this answer. */
  private addCulprits(list: unknown, test: unknown, answer: boolean): void {
    if (!Array.isArray(list) || typeof test !== "function") return;
    const culprits = list.filter((...args) => Boolean(test(...args)) === answer);
    this.found.culprits = this.found.culprits.concat(culprits);
  }

  /** An added line becomes the finding's place. A removed one has no place any more, so it is quoted. */
  private addLine(changedFile: object, method: "adds" | "removes", pattern: LinearRegex): void {
    const match = matchingLine(changedFile, method, pattern);
    if (!match) return;
    const { line, text } = match;
    const file = aboutOf(changedFile)?.location?.file;
    if (method === "removes") this.found.figures.set(`removed line ${line}`, shown(text.trim()));
    else if (file) this.found.location ??= { file, line, column: text.search(/\S|$/) + 1 };
  }

  /** Records the value of an expression that is not a constant, and those of its operands. */
  private addFigure(written: Expr): void {
    const expr = inlined(written);
    if (freeLocals(expr).size === 0) return;
    const value = this.run(expr);
    if (expr.kind === "binary") for (const side of [expr.left, expr.right]) this.addFigure(side);
    const isTest = typeof value === "boolean" && expr.kind === "call";
    if (!isTest) this.found.figures.set(printExpr(expr, { spec: true }), shown(value));
  }
}

/** A `define` is a called arrow function, whose body says more than the call. */
export function inlined(expr: Expr): Expr {
  if (expr.kind !== "call" || expr.callee.kind !== "function") return expr;
  const { fn } = expr.callee;
  const [statement] = fn.body;
  if (statement?.kind !== "return" || !statement.value) return expr;
  const hasPlainParams = !fn.rest && fn.params.every(({ kind }) => kind === "target");
  const hasOneArgumentEach = fn.params.length === expr.args.length && expr.args.every(({ kind }) => kind !== "spread");
  if (!hasPlainParams || !hasOneArgumentEach) return expr;
  const args = new Map(parametersOf(fn).map((name, i) => [name, expr.args[i] as Expr]));
  return inlined(substitute(statement.value, args));
}
