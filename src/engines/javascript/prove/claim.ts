// Claims that involve only expressions of the spec.
import vm from "node:vm";
import { evaluate, Unevaluable } from "../../../ir/evaluate.js";
import { inType } from "../../../ir/membership.js";
import type { Expr } from "../../../ir/syntax.js";
import * as t from "../../../solver/index.js";
import type { Inputs, Outcome, ProofOptions, Statement, StatementOutcome } from "../api.js";
import { limited } from "../builtins/regex.js";
import type { Machine } from "../state/machine.js";
import type { Value } from "../state/value.js";
import type { Goal } from "./goal.js";
import { judge, scopeFor, truthOf } from "./run.js";
import { search } from "./search.js";

type Values = Record<string, unknown>;

/** The source is the prover's own, and holds nothing but literals. */
function valuesOf(inputs: Inputs): Values {
  const values: Values = {};
  for (const [name, source] of Object.entries(inputs))
    values[name] = Object.hasOwn(values, source) ? values[source] : vm.runInThisContext(`(${source})`);
  return values;
}

function isWitness({ params, assume, goal }: Statement, values: Values): boolean {
  const host = { regex: (pattern: string, flags: string): RegExp => new RegExp(pattern, flags) };
  const holds = (expr: Expr): boolean => {
    try {
      return !!evaluate(expr, values, host);
    } catch (error) {
      if (error instanceof Unevaluable) throw error;
      return false;
    }
  };
  return limited(() => {
    try {
      return params.every(({ name, type }) => inType(values[name], type, host)) && assume.every(holds) && !holds(goal);
    } catch (error) {
      if (error instanceof Unevaluable) return false;
      throw error;
    }
  });
}

function pose(m: Machine, { params, assume, goal }: Statement, args: Value[]): Goal {
  const scope = scopeFor(m, params, args);
  const end = m.attempt(() => void assume.map((expr) => m.assume(truthOf(m, expr, scope))));
  const { fails, gaps } = end
    ? judge(m, end.state, () => t.not(truthOf(m, goal, scope)))
    : { fails: t.FALSE, gaps: [] };
  return { violation: fails, gaps: [...m.gaps, ...gaps] };
}

export async function proveClaim(statement: Statement, options: ProofOptions): Promise<StatementOutcome> {
  const confirm = (inputs: Inputs): Values | undefined => {
    const values = valuesOf(inputs);
    return isWitness(statement, values) ? values : undefined;
  };
  const [found] = await search(
    { params: statement.params, count: 1, pose: (m, args) => [pose(m, statement, args)], confirm },
    options,
  );
  const outcome = found as Outcome<Values>;
  return outcome.status === "refuted"
    ? { status: "refuted", inputs: outcome.inputs, values: outcome.witness }
    : outcome;
}
