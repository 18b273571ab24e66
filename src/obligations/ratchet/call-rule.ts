// Compares two versions of a policy, or of a contract's `at`. The new one is at least as strict if it checks all the
// calls that the old one did, and lets through only calls that were let through before.

import type { Policy } from "../../dsl/spec.js";
import type { CallRule, EarlierCall } from "../../ir/calls.js";
import { meaningOf } from "../../ir/meaning.js";
import type { Expr } from "../../ir/syntax.js";
import type { Clause, Param, Type } from "../../ir/type.js";
import { conjunctsOf, freeLocals, rewrite, substitute } from "../../ir/walk.js";
import { all, any, build } from "./formulas.js";
import { unlessProved, type Wording } from "./implications.js";
import { pathBeyond } from "./paths.js";
import { callBeyond, moved } from "./patterns.js";
import { plainTypeOf } from "./plain-data.js";
import { type Comparer, type Edit, lowerLevel, type Weakening } from "./row.js";
import { UNKNOWN } from "./type-shapes.js";

const MAX_PAIRINGS = 24;

/** The parameters of the contract that holds the rule, and what is known of them. */
interface Context {
  params: Param[];
  assume: Expr[];
}

export const comparePolicies: Comparer<Policy> = async (before, after, edit) => [
  ...lowerLevel(before.level, after.level),
  ...pathBeyond(before.files, after.files, (path) => `calls in ${path} are no longer checked`),
  ...(await callRuleWeakenings(before.rule, after.rule, edit, { params: [], assume: [] })),
];

export async function callRuleWeakenings(
  before: CallRule,
  after: CallRule,
  edit: Edit,
  context: Context,
): Promise<Weakening[]> {
  const word = (call: string): string => `a call of ${call} is no longer checked`;
  const unmatched = callBeyond(moved(before.pattern, edit.renamed), [after.pattern], word);
  if (unmatched.length > 0) return unmatched;

  const successors = before.after.map((old) => after.after.filter((call) => standsFor(call, old, before, edit)));
  const pairings = pairingsOf(successors);
  if (pairings.length === 0) return [lostCall(before, after, successors, edit)];
  let first: Weakening[] | undefined;
  for (const pairing of pairings) {
    const found = await weakerConditions(before, after, pairing, edit, context);
    if (found.length === 0) return [];
    first ??= found;
  }
  return first ?? [];
}

/** Whether every earlier call that meets the new `after` meets the old one, and binds the same result. */
function standsFor(call: EarlierCall, old: EarlierCall, { must }: CallRule, { renamed }: Edit): boolean {
  const readsResult = must.some(({ expr }) => old.result !== undefined && freeLocals(expr).has(old.result));
  const waitsAlike = readsResult ? call.awaited === old.awaited : call.awaited || !old.awaited;
  return waitsAlike && callBeyond(call.pattern, [moved(old.pattern, renamed)], String).length === 0;
}

/** The ways to give each old `after` a new one of its own. */
function pairingsOf(successors: EarlierCall[][]): EarlierCall[][] {
  let pairings: EarlierCall[][] = [[]];
  for (const choices of successors) {
    pairings = pairings
      .flatMap((taken) => choices.filter((call) => !taken.includes(call)).map((call) => [...taken, call]))
      .slice(0, MAX_PAIRINGS);
  }
  return pairings;
}

function lostCall(before: CallRule, after: CallRule, successors: EarlierCall[][], { renamed }: Edit): Weakening {
  const unpaired = successors.findIndex(({ length }) => length === 0);
  const old = before.after.at(unpaired) as EarlierCall;
  const edited = after.after.length === before.after.length ? after.after.at(unpaired) : undefined;
  const word = (call: string): string => `a call of ${call} now counts for \`after ${old.text}\``;
  const [wider] = edited ? callBeyond(edited.pattern, [moved(old.pattern, renamed)], word) : [];
  return { message: `it no longer demands \`after ${old.text}\``, ...wider, at: edited?.at ?? after.at };
}

/** Names that stand for an argument or a result by its position, so that both versions share them. */
function positionalNames(rule: CallRule, calls: EarlierCall[]): Map<string, string> {
  const names = new Map(rule.params.map((name, i) => [name, `argument$${i}`]));
  for (const [position, { params, result }] of calls.entries()) {
    for (const [i, name] of params.entries()) names.set(name, `earlier$${position}$${i}`);
    if (result !== undefined) names.set(result, `earlier$${position}$result`);
  }
  return names;
}

/** In these rules `===` asks for the same value, so it also holds between NaN and itself. */
function withSameValue(expr: Expr): Expr {
  return rewrite(expr, (part) => {
    if (part.kind !== "binary" || (part.operator !== "===" && part.operator !== "!==")) return undefined;
    const sides = [part.left, part.right].map(withSameValue) as [Expr, Expr];
    if (sides.some(({ kind }) => kind === "literal")) return build.binary(part.operator, ...sides);
    const bothNaN = all(sides.map((side) => build.binary("!==", side, side)));
    const same = any([build.binary("===", ...sides), bothNaN]);
    return part.operator === "===" ? same : build.not(same);
  });
}

function conditions(clauses: Clause[], names: Map<string, string>): Expr[] {
  const values = new Map([...names].map(([name, position]) => [name, build.local(position)]));
  return clauses.flatMap(({ expr }) => conjunctsOf(substitute(expr, values))).map(withSameValue);
}

async function weakerConditions(
  before: CallRule,
  after: CallRule,
  pairing: EarlierCall[],
  { solver }: Edit,
  context: Context,
): Promise<Weakening[]> {
  const oldNames = positionalNames(before, before.after);
  const newNames = positionalNames(after, [...pairing, ...after.after.filter((call) => !pairing.includes(call))]);
  const labels = new Map([...newNames, ...oldNames].map(([name, position]) => [position, name.replace(/\$$/, "")]));
  const oldWhen = conditions(before.when, oldNames);
  const oldMust = conditions(before.must, oldNames);
  const newWhen = conditions(after.when, newNames);
  const newMust = conditions(after.must, newNames);

  const ask = async (given: Expr[], wanted: Expr[], wording: Wording): Promise<Weakening[]> => {
    const known = new Set(given.map(meaningOf));
    const goal = all(wanted.filter((expr) => !known.has(meaningOf(expr))));
    const assume = [...context.assume, ...given];
    const read = freeLocals(all([...assume, goal]));
    const bound = [...labels.keys()].filter((name) => read.has(name));
    const over = (typeOf: (name: string) => Type): Promise<Weakening[]> => {
      const params = [
        ...context.params.filter(({ name }) => read.has(name)),
        ...bound.map((name) => ({ name, type: typeOf(name) })),
      ];
      return unlessProved({ params, assume, goal }, solver, { ...wording, labels });
    };
    const amongPlainData = await over((name) => plainTypeOf(name, [...given, goal]));
    return amongPlainData.some(({ counterexample }) => counterexample) ? amongPlainData : over(() => UNKNOWN);
  };
  // A call that the new `when` leaves out is only lost if the old rule could refuse it.
  const refusable = before.after.length > 0 ? [] : oldMust;
  const stillJudged = newWhen.every((expr) => oldWhen.some((old) => meaningOf(old) === meaningOf(expr)));
  const goal = refusable.length > 0 ? [any([all(newWhen), all(refusable)])] : newWhen;
  const exempt = await ask(oldWhen, stillJudged ? [] : goal, {
    shown: (inputs) => `a call with ${inputs} is no longer checked`,
    doubted: "it was not proved to check all the calls that it checked",
    outcome: "only the old `when` holds of this call",
    at: after.when[0]?.at,
  });
  if (exempt.length > 0) return exempt;
  return ask([...oldWhen, ...newMust], oldMust, {
    shown: (inputs) => `${inputs} now passes`,
    doubted: "it was not proved to refuse all the calls that it refused",
    outcome: "passes the new `must`, and broke the old",
    at: after.must[0]?.at ?? after.at,
  });
}
