// For `--z3`: has Z3 decide a rule a second time, as a check on the evaluator. Each value that a clause reads is given
// to Z3 as a constant. Z3 then works out the logic, comparisons and integer arithmetic itself, and must agree with the
// evaluator on every subject.

import { ProvisoError } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import type { Rule } from "../../dsl/spec.js";
import { HOST, withRegexes } from "../../engines/regex/index.js";
import { evaluate, type Locals } from "../../ir/evaluate.js";
import type { Expr } from "../../ir/syntax.js";
import * as smt from "../../solver/index.js";
import { QUICK_TACTIC, type Solver } from "../../solver/runner.js";
import { type Case, judgeRule } from "./judge.js";
import type { Inputs } from "./state.js";

const CASES_PER_QUERY = 2000;

const ARITHMETIC = new Map([
  ["+", smt.add],
  ["-", smt.sub],
  ["*", smt.mul],
]);
const ORDERS = new Map([
  ["<", smt.lt],
  ["<=", smt.le],
  [">", smt.gt],
  [">=", smt.ge],
]);

/** Throws if Z3 disagrees. Returns false if it gave no answer, and then the evaluator's result stands. */
export async function recheck(rule: Rule, { locals, unread }: Inputs, solver: Solver): Promise<boolean> {
  if (unread) return false;
  const cases = await withRegexes(() => {
    const facts = new Facts();
    const distinct = new Map<smt.Term, smt.Term[]>();
    const observe = (item: Case, holds: boolean): void => {
      facts.pins = [];
      const formula = facts.truth(item.clause.expr, item.locals);
      distinct.set(holds ? smt.not(formula) : formula, facts.pins);
    };
    const { doubt } = judgeRule(rule, locals, { observe });
    return doubt ? undefined : [...distinct];
  });
  if (!cases) return false;
  for (let start = 0; start === 0 || start < cases.length; start += CASES_PER_QUERY) {
    const batch = cases.slice(start, start + CASES_PER_QUERY);
    const assertions = [
      ...new Set(batch.flatMap(([, pins]) => pins)),
      smt.anyOf(batch.map(([disagrees]) => disagrees)),
    ];
    const { status } = await solver.check({ assertions, label: rule.key, tactic: QUICK_TACTIC });
    if (status === "unknown") return false;
    if (status === "sat") {
      const help = "This is a fault in Proviso. Report it with the script that `--emit-smt` writes.";
      throw new ProvisoError(
        "engines-disagree",
        `Z3 and folding disagree about \`${rule.name}\``,
        help,
        placeOf(rule.at),
      );
    }
  }
  return true;
}

class Facts {
  pins: smt.Term[] = [];
  readonly #known = new Map<string, smt.Term>();

  truth(expr: Expr, locals: Locals): smt.Term {
    const value = (part: Expr): unknown => evaluate(part, locals, HOST);
    if (expr.kind === "unary" && expr.operator === "!") return smt.not(this.truth(expr.operand, locals));
    if (expr.kind === "logical" && expr.operator !== "??") {
      const left = this.truth(expr.left, locals);
      // What JavaScript does not evaluate stays open, so the result must not depend on it.
      const skipped = Boolean(value(expr.left)) === (expr.operator === "||");
      const right = skipped ? smt.variable("unread", smt.BOOL) : this.truth(expr.right, locals);
      if (expr.operator === "&&") return smt.and(left, right);
      return expr.operator === "||" ? smt.or(left, right) : smt.implies(left, right);
    }
    if (expr.kind === "binary") {
      const left = this.#term(expr.left, locals);
      const right = this.#term(expr.right, locals);
      const order = ORDERS.get(expr.operator);
      if (left && right && left.sort === right.sort) {
        if (order && left.sort === smt.REAL) return order(left, right);
        if (expr.operator === "===") return smt.eq(left, right);
        if (expr.operator === "!==") return smt.not(smt.eq(left, right));
      }
    }
    return this.#fact(expr, smt.bool(Boolean(value(expr))));
  }

  #term(expr: Expr, locals: Locals): smt.Term | undefined {
    const value = evaluate(expr, locals, HOST);
    if (typeof value === "string") return value.length > 1000 ? undefined : this.#fact(expr, smt.text(value));
    if (!Number.isFinite(value)) return undefined;
    const operation = expr.kind === "binary" && ARITHMETIC.get(expr.operator);
    if (operation && [expr, expr.left, expr.right].every((part) => Number.isSafeInteger(evaluate(part, locals, HOST))))
      return operation(this.#term(expr.left, locals) as smt.Term, this.#term(expr.right, locals) as smt.Term);
    return this.#fact(expr, smt.real(value as number));
  }

  /** Subjects that read the same figures share their variables, and so their formula. */
  #fact(expr: Expr, constant: smt.Term): smt.Term {
    if (expr.kind === "literal") return constant;
    const key = JSON.stringify([expr.at.start, expr.at.end, constant.value], (_, part) =>
      typeof part === "bigint" ? `${part}` : part,
    );
    const fact = this.#known.get(key) ?? smt.variable(`fact${this.#known.size}`, constant.sort);
    this.#known.set(key, fact);
    this.pins.push(smt.eq(fact, constant));
    return fact;
  }
}
