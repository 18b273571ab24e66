// Asks Z3 whether any change or repository makes a formula true, and looks for a readable example if one does.
import type { Component } from "../../../dsl/spec.js";
import { withRegexes } from "../../../engines/regex/index.js";
import { type Context, type Model, TooIntricate } from "../../../engines/rule-logic/index.js";
import { allOf, STRING, subterms, type Term, TRUE } from "../../../solver/index.js";
import { QUICK_TACTIC, type Solver, type Undecided } from "../../../solver/runner.js";
import { tidied } from "./concrete-facts.js";
import { type Sketch, World } from "./symbolic-facts.js";

export interface Question {
  label: string;
  formula(world: World): Term;
  /** Checks a candidate with the real evaluator. Without it, no witness is sought. */
  confirm?(sketch: Sketch): boolean;
  components?: Component[];
}

/** `open` means that the solver found a model, but no witness could be confirmed from it. */
export type Found = { status: "impossible" } | { status: "found"; sketch: Sketch } | { status: "open" } | Undecided;

const PROOF_RLIMIT = 2_000_000;
/** Looking for a witness gets less work than a proof, since the verdict is the same without one. */
const WITNESS_RLIMIT = 400_000;
const SECONDS = 20;
const MAX_ROUNDS = 150;
/** Each round sends the whole formula again, with more lemmas. This many terms in all take a few seconds. */
const MAX_TERMS_SENT = 100_000;

export async function search(question: Question, solver: Solver): Promise<Found> {
  try {
    return await searchWithinLimits(question, withLimitOnTerms(solver));
  } catch (error) {
    if (error instanceof TooIntricate) return { status: "unknown", reason: error.message };
    throw error;
  }
}

function withLimitOnTerms(solver: Solver): Solver {
  let sent = 0;
  return {
    ...solver,
    async check(query) {
      if (sent > MAX_TERMS_SENT)
        return {
          status: "unknown",
          reason: `its patterns take more than the limit of ${MAX_TERMS_SENT} terms to compare`,
        };
      sent += subterms(query.assertions).length;
      return solver.check(query);
    },
  };
}

async function searchWithinLimits(
  { label, formula, confirm, components = [] }: Question,
  solver: Solver,
): Promise<Found> {
  const world = new World(components);
  const { context, pools } = world.encoder;
  context.assumptions.push(formula(world));
  pools.close();
  context.assumptions.push(...context.strings.plainLemmas());
  const any = await solve(context, TRUE, label, solver);
  if (typeof any !== "function") return any;
  if (!confirm) return { status: "open" };

  const { short, ordinary } = context.preferences;
  const attempts = [[...short, ...ordinary], ordinary, short, []].map((preferred) =>
    allOf([...context.witnessHints, ...preferred]),
  );
  for (const preference of new Set([...attempts, TRUE])) {
    const model = preference === TRUE ? any : await solve(context, preference, `${label} witness`, solver);
    const sketch = typeof model === "function" && (await withRegexes(() => tidied(world.sketch(model), confirm)));
    if (sketch) return { status: "found", sketch };
    if ("transient" in model && model.transient) return model;
  }
  return { status: "open" };
}

/** Z3 proposes a model, and the string solver checks it. If it objects, its lemmas are added and Z3 is asked again. */
async function solve(
  context: Context,
  preference: Term,
  label: string,
  solver: Solver,
): Promise<Model | { status: "impossible" } | Undecided> {
  const values = [...context.variables.values()].filter(({ sort }) => sort !== STRING);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const assertions = [...context.assumptions, preference];
    const answer = await solver.check({
      assertions,
      values,
      label,
      rlimit: preference === TRUE ? PROOF_RLIMIT : WITNESS_RLIMIT,
      seconds: SECONDS,
      tactic: QUICK_TACTIC,
    });
    if (answer.status !== "sat") return answer.status === "unsat" ? { status: "impossible" } : answer;
    const model = new Map(values.map((variable, index) => [variable, answer.values[index]]));
    const strings = context.strings.check((variable) => model.get(variable));
    if (strings.lemmas.length === 0) return (variable) => model.get(variable) ?? strings.values.get(variable);
    context.assumptions.push(...new Set(strings.lemmas));
  }
  return { status: "unknown", reason: `its patterns take more than the limit of ${MAX_ROUNDS} rounds to compare` };
}
