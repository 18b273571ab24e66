// Asks whether any change or repository makes a formula true.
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
  /** Evaluates the same on a candidate. Without it, no witness is sought. */
  confirm?(sketch: Sketch): boolean;
  components?: Component[];
}

/** `open` means that the solver's model is no confirmed witness. */
export type Found = { status: "impossible" } | { status: "found"; sketch: Sketch } | { status: "open" } | Undecided;

const PROOF_RLIMIT = 2_000_000;
/** The verdict is the same without a witness, so it gets less. */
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
  for (const wish of new Set([...attempts, TRUE])) {
    const model = wish === TRUE ? any : await solve(context, wish, `${label} witness`, solver);
    const sketch = typeof model === "function" && (await withRegexes(() => tidied(world.sketch(model), confirm)));
    if (sketch) return { status: "found", sketch };
    if ("transient" in model && model.transient) return model;
  }
  return { status: "open" };
}

/** Z3 proposes, and the strings' own check answers with lemmas, until the two agree. */
async function solve(
  context: Context,
  wish: Term,
  label: string,
  solver: Solver,
): Promise<Model | { status: "impossible" } | Undecided> {
  const values = [...context.variables.values()].filter(({ sort }) => sort !== STRING);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const assertions = [...context.assumptions, wish];
    const answer = await solver.check({
      assertions,
      values,
      label,
      rlimit: wish === TRUE ? PROOF_RLIMIT : WITNESS_RLIMIT,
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
