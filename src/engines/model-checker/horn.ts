// Asks Z3's Horn solver for an inductive invariant that excludes a goal, and checks the one that it gives.
import * as smt from "../../solver/index.js";
import type { System } from "./encode/system.js";
import { equal } from "./encode/types.js";
import type { Fields, Value } from "./encode/value.js";
import type { Goal } from "./goal.js";
import { goalOrGap, isQuantified, type Lemma } from "./induction.js";

type Term = smt.Term;

const PREDICATE = "reachable";
// These rewritings would remove the predicate, or some of its arguments, from the answer.
const OPTIONS = ["slice", "inline_linear", "inline_eager"].map((name) => `(set-option :fp.xform.${name} false)`);

function termsOf(value: Value): Term[] {
  return value.flatMap(({ guard, atom }) => {
    if ("term" in atom) return [guard, atom.term];
    if (atom.kind === "object") return [guard, ...[...atom.fields.values()].flatMap(termsOf)];
    if (atom.kind === "table") return [smt.call("table", smt.BOOL, [guard])];
    if (atom.kind !== "list") return [guard];
    const items = Array.from({ length: Number(atom.length.value ?? 1) }, (_, i) => atom.at(smt.int(i)));
    return [guard, atom.length, ...items.flatMap(termsOf)];
  });
}

/** The terms with each variable replaced by what `replace` gives for it. */
function replaceVariables(roots: Term[], replace: (variable: Term) => Term): Term[] {
  const copies = new Map<Term, Term>();
  for (const term of smt.subterms(roots)) {
    const args = term.args.map((arg) => copies.get(arg) as Term);
    if (term.op === "variable") copies.set(term, replace(term));
    else copies.set(term, args.length > 0 ? smt.apply(term.op, term.sort, args) : term);
  }
  return roots.map((root) => copies.get(root) as Term);
}

/** A state's variables, in the order of their names within its fields, so that two states' lists correspond. */
function variablesOf(state: Fields): Term[] {
  return Object.values(state).flatMap((value) => {
    const variables = smt.subterms(termsOf(value)).filter(({ op }) => op === "variable");
    const byName = new Map(variables.map((variable) => [variable.name as string, variable]));
    return [...byName.keys()].sort().map((name) => byName.get(name) as Term);
  });
}

/** The Horn clause `body => head`, for all values of its variables. */
function hornClause(body: Term, head: Term): Term {
  const bound = new Map<string | undefined, Term>();
  const [premise, conclusion] = replaceVariables([body, head], ({ name, sort }) => {
    if (!bound.has(name)) bound.set(name, smt.boundVariable("x", sort));
    return bound.get(name) as Term;
  }) as [Term, Term];
  return smt.quantify("forall", [...bound.values()], smt.apply("=>", smt.BOOL, [premise, conclusion]));
}

const textOf = (expression: smt.Expression): string =>
  typeof expression === "string" ? expression : `(${expression.map(textOf).join(" ")})`;

/** `no invariant`: the encoding does reach the goal or a gap, so no other proof need be tried. */
export async function askHorn(
  system: System,
  goal: Goal,
  lemma: Lemma,
  budget: number,
): Promise<"proved" | "no invariant" | "unsure"> {
  const { start, context, workflow } = system;
  const next = context.isolated(() => system.arbitrary(workflow.state)).value;
  const reachable = (state: Fields): Term => smt.apply(PREDICATE, smt.BOOL, variablesOf(state));
  const from = (condition: Term): Term => smt.and(reachable(start), system.complete(smt.and(lemma(start), condition)));
  const clauses: [body: Term, head: Term][] = [
    [system.complete(system.initial), reachable(start)],
    ...system.transition(0).moves.map(({ moves, after }): [Term, Term] => {
      const arrives = Object.entries(next).map(([name, value]) => equal(context, value, after[name] ?? []));
      return [from(smt.allOf([moves, ...arrives])), reachable(next)];
    }),
    [from(goalOrGap(system, goal, 0)), smt.FALSE],
  ];
  if ([...clauses.flat(), ...Object.values(start).flatMap(termsOf)].some(isQuantified)) return "unsure";
  const sorts = variablesOf(start).map(({ sort }) => sort);
  const { script } = smt.print(clauses.map(([body, head]) => hornClause(body, head)));
  const declaration = `(declare-fun ${PREDICATE} (${sorts.join(" ")}) Bool)`;
  const question = ["(set-logic HORN)", ...OPTIONS, declaration, script, "(check-sat)"].join("\n");
  const answer = await system.runScript(`${goal.label} as Horn clauses`, question, budget, "(get-model)");
  if (answer.status === "unsat") return "no invariant";
  const model = answer.status === "sat" ? smt.parseExpressions(answer.output).at(-1) : undefined;
  const invariant = Array.isArray(model) ? model.find((entry) => entry[1] === PREDICATE) : undefined;
  if (!invariant) return "unsure";
  const broken = smt.print([smt.anyOf(clauses.map(([body, head]) => smt.and(body, smt.not(head))))]);
  const check = await system.runScript(
    `${goal.label} by an inferred invariant`,
    `${textOf(invariant)}\n${broken.script}\n(check-sat)`,
  );
  return check.status === "unsat" ? "proved" : "unsure";
}
