// Asks the prover whether some spec expressions imply another, and words a failure as a weakening.

import type { Statement } from "../../engines/javascript/index.js";
import { meaningOf } from "../../ir/meaning.js";
import { printExpr, printType, printValue } from "../../ir/print.js";
import type { Span } from "../../ir/span.js";
import type { Expr } from "../../ir/syntax.js";
import type { Param, Type } from "../../ir/type.js";
import { rewrite } from "../../ir/walk.js";
import type { Solver } from "../../solver/runner.js";
import { PATIENT, withWorkLimit } from "../contract/solver-budget.js";
import { build, isTrue } from "./formulas.js";
import { assumingUntestable, membership } from "./membership.js";
import type { Weakening } from "./row.js";

export interface Wording {
  /** The message for a counterexample with these inputs. */
  shown(inputs: string): string;
  /** The message for when there is neither a proof nor a counterexample. */
  doubted: string;
  outcome: string;
  /** What to call the parameters that the user did not name. */
  labels?: ReadonlyMap<string, string>;
  at?: Span;
}

/** No weakening if the statement is proved. */
export async function unlessProved(written: Statement, solver: Solver, wording: Wording): Promise<Weakening[]> {
  const { statement, labels } = withCounters(written);
  const goal = meaningOf(statement.goal);
  if (isTrue(statement.goal) || statement.assume.some((given) => meaningOf(given) === goal)) return [];
  const { proveClaim } = await import("../../engines/javascript/index.js");
  const outcome = await proveClaim(statement, { solver: withWorkLimit(solver, PATIENT), label: "ratchet" });
  if (outcome.status === "proved") return [];
  if (outcome.status === "unknown")
    return [
      {
        message: wording.doubted,
        details: [outcome.reason],
        undecided: true,
        transient: outcome.transient,
        at: wording.at,
      },
    ];
  const relaxed = assumingUntestable(written.goal);
  if (relaxed) {
    const certain = await unlessProved({ ...written, goal: relaxed }, solver, wording);
    const details = ["a property that a type does not list may hold anything, and not every type can be tested for"];
    return certain.length > 0 ? certain : [{ message: wording.doubted, details, undecided: true, at: wording.at }];
  }
  const labelled = (text: string): string => wording.labels?.get(text) ?? labels.get(text) ?? text;
  const inputs = Object.fromEntries(
    statement.params.map(({ name }) => [
      labelled(name),
      labelled(outcome.inputs[name] ?? printValue(outcome.values[name])),
    ]),
  );
  return [
    {
      message: wording.shown(listed(inputs)),
      counterexample: { inputs, outcome: wording.outcome, replayed: true },
      at: wording.at,
    },
  ];
}

export async function isProved(statement: Statement, solver: Solver): Promise<boolean> {
  return (await unlessProved(statement, solver, { shown: String, doubted: "", outcome: "" })).length === 0;
}

/** Each `called("pattern")` becomes a parameter that may be any count, and `labels` has its source. */
function withCounters(written: Statement): { statement: Statement; labels: Map<string, string> } {
  const names = new Map<string, string>();
  const counter = (expr: Expr): Expr | undefined => {
    if (expr.kind !== "called") return undefined;
    const source = printExpr(expr);
    const name = names.get(source) ?? `calls$${names.size}`;
    names.set(source, name);
    return build.local(name);
  };
  const assume = rewrite(written.assume, counter);
  const goal = rewrite(written.goal, counter);
  const counters = [...names.values()].map((name): Param => ({ name, type: { kind: "int" } }));
  const counts = counters.map(({ name }) => build.binary(">=", build.local(name), build.literal(0)));
  return {
    statement: { params: [...written.params, ...counters], assume: [...counts, ...assume], goal },
    labels: new Map([...names].map(([source, name]) => [name, source])),
  };
}

/** A weakening, unless every value of the new type is of the old. A witness calls the value `name`. */
export function widerType(name: string, before: Type, after: Type, solver: Solver): Promise<Weakening[]> {
  const statement = { params: [{ name, type: after }], assume: [], goal: membership(build.local(name), before, after) };
  const old = `\`${printType(before)}\``;
  return unlessProved(statement, solver, {
    shown: (inputs) => `${inputs} now passes`,
    doubted: `its type was not proved to lie within ${old}`,
    outcome: `is of the new type, and not of ${old}`,
  });
}

const MAX_WITNESS_LENGTH = 160;

export function listed(inputs: Record<string, string>): string {
  const text = Object.entries(inputs)
    .map(([name, value]) => `${name} = ${value}`)
    .join(", ");
  return text === ""
    ? "a call"
    : `\`${text.length > MAX_WITNESS_LENGTH ? `${text.slice(0, MAX_WITNESS_LENGTH)}…` : text}\``;
}
