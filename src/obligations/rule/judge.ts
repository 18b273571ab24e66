// Evaluates a rule on concrete facts, and lists the subjects that fail each clause.

import type { Rule } from "../../dsl/spec.js";
import { HOST, UnrunnableRegex } from "../../engines/regex/index.js";
import { evaluate, type Host, type Locals, Unevaluable } from "../../ir/evaluate.js";
import type { Clause } from "../../ir/type.js";
import { MessageNeeded } from "./facts/change.js";
import { Unknowable } from "./facts/item.js";

const MAX_SUBJECTS = 2_000_000;

/** One clause on one choice of subjects. */
export interface Case {
  clause: Clause;
  /** The facts, the values and the subjects. */
  locals: Locals;
  subjects: unknown[];
}

export interface Failure extends Case {
  /** What was thrown, if the clause was not simply false. */
  threw?: string;
  /** Why it has no result for these subjects. */
  doubt?: string;
}

export interface Judgement {
  failures: Failure[];
  /** How many choices of subjects met `when`. */
  judged: number;
  /** Why some case could not be decided. */
  doubt?: string;
  needsMessage?: boolean;
}

interface Watchers {
  /** Called for each `when` and `must` that has a result. */
  observe?(item: Case, holds: boolean): void;
  /** Called at each step of the evaluator. It may end the evaluation by throwing `Unevaluable`. */
  step?: Host["observe"];
}

/** Call it inside `withRegexes`. */
export function judgeRule(rule: Rule, facts: Locals, { observe, step }: Watchers = {}): Judgement {
  const host = step ? { ...HOST, observe: step } : HOST;
  const judgement: Judgement = { failures: [], judged: 0 };
  let visited = 0;

  const attempt = <T>(item: Case, use: (value: unknown) => T): T | undefined => {
    try {
      return use(evaluate(item.clause.expr, item.locals, host));
    } catch (error) {
      if (error instanceof MessageNeeded) judgement.needsMessage = true;
      else if (error instanceof Unknowable) judgement.failures.push({ ...item, doubt: error.message });
      else if (error instanceof Unevaluable || error instanceof UnrunnableRegex) judgement.doubt ??= error.message;
      else if (error instanceof TypeError || error instanceof RangeError || error instanceof SyntaxError)
        judgement.failures.push({ ...item, threw: error.message });
      else throw error;
      return undefined;
    }
  };

  const visit = (locals: Locals, subjects: unknown[]): void => {
    const next = rule.subjects[subjects.length];
    if (next) {
      const candidates = attempt({ clause: next.source, locals, subjects }, (list) => [...(list as unknown[])]) ?? [];
      for (const subject of candidates) {
        if (++visited > MAX_SUBJECTS) judgement.doubt ??= `it has more than the limit of ${MAX_SUBJECTS} subjects`;
        if (judgement.doubt) return;
        visit({ ...locals, [next.variable]: subject }, [...subjects, subject]);
      }
      return;
    }
    const holds = (clause: Clause): boolean | undefined => {
      const result = attempt({ clause, locals, subjects }, Boolean);
      if (result !== undefined) observe?.({ clause, locals, subjects }, result);
      return result;
    };
    if (!rule.when.every(holds)) return;
    judgement.judged++;
    const known = judgement.failures.length;
    const failed = rule.must.find((clause) => holds(clause) === false || judgement.failures.length > known);
    if (failed && judgement.failures.length === known) judgement.failures.push({ clause: failed, locals, subjects });
  };

  visit(facts, []);
  return judgement;
}

export const passes = ({ failures, doubt, needsMessage }: Judgement): boolean =>
  failures.length === 0 && !doubt && !needsMessage;
