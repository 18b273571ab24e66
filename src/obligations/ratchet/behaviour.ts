// Compares what two versions of a contract say of their function. The new one is at least as strict if it:
//
// - accepts all the old inputs;
// - throws on them as before;
// - writes to no more of them;
// - allows only results that were allowed before.
//
// Each is a question for the solver. If `ensures result > 0` becomes `ensures result >= 0`, it assumes the new clause and
// tries to prove the old one. That fails, and `result = 0` is the "witness" of the weakening.

import { bare } from "../../ir/bare-type.js";
import type { CallRule } from "../../ir/calls.js";
import { meaningOf } from "../../ir/meaning.js";
import { printType } from "../../ir/print.js";
import type { Span } from "../../ir/span.js";
import type { Expr } from "../../ir/syntax.js";
import type { Behaviour, Clause, Domain, Param, Type } from "../../ir/type.js";
import { conjunctsOf, freeLocals, substitute } from "../../ir/walk.js";
import {
  afterCall,
  afterWrites,
  comparesObjectsAcrossCall,
  extraKindChoices,
  laterName,
  withOutsideState,
} from "./after-call.js";
import { callRuleWeakenings } from "./call-rule.js";
import { all, any, build, UNDEFINED } from "./formulas.js";
import { isProved, unlessProved } from "./implications.js";
import { membership } from "./membership.js";
import { newlyCalledFunctions, newlyOutside } from "./parameters.js";
import { beyond, type Edit, type Weakening, when } from "./row.js";
import { isPrimitive } from "./type-shapes.js";

const { local, not } = build;

/** Both behaviours, with the new one's parameters under the old one's names. */
interface Pair {
  before: Behaviour;
  after: Behaviour;
  edit: Edit;
  /** What holds of the inputs under both. */
  domain: Expr[];
}

export async function behaviourWeakenings(before: Behaviour, written: Behaviour, edit: Edit): Promise<Weakening[]> {
  if (!takesTheSameArguments(before.params, written.params))
    return [{ message: "its parameters no longer match the old ones", undecided: true }];
  const after = underNamesOf(before, written);
  const given = before.requires.map(({ expr }) => expr);
  const narrower = await uncoveredInputs(before, written, edit);
  const domain = narrower.length > 0 ? [...given, ...demandsOn(before, after)] : given;
  const pair = { before, after, edit, domain };
  return [
    ...narrower,
    ...newlyCalledFunctions(before, after),
    ...newlyOutside(before, after),
    ...beyond(after.modifies, before.modifies, (names) => `it may now write to ${names}`),
    ...when(after.mayHang && !before.mayHang, "it no longer has to end"),
    ...(await throwsDifferently(pair)),
    ...(await promisesLess(pair)),
    ...(await weakerCallRules(pair)),
  ];
}

/** The new parameters stand where the old ones did, and any further one can be left out of a call. */
export function takesTheSameArguments(before: Param[], after: Param[]): boolean {
  const roleOf = (param?: Param): string => {
    if (param?.name === "this") return "this";
    return param?.rest ? "rest" : "plain";
  };
  return after.length >= before.length && after.every((param, i) => roleOf(param) === roleOf(before[i]));
}

/** A parameter that the old domain lacks is `undefined` in the old calls. */
function oldNames(before: Domain, after: Domain): Map<string, Expr> {
  return new Map(
    after.params.map(({ name }, i) => {
      const old = before.params[i];
      return [name, old ? local(old.name) : UNDEFINED];
    }),
  );
}

function renamed(clauses: Clause[], names: Map<string, Expr>): Clause[] {
  return clauses.map((clause) => ({ ...clause, expr: substitute(clause.expr, names) }));
}

function underNamesOf(before: Behaviour, after: Behaviour): Behaviour {
  const names = oldNames(before, after);
  const positions = after.modifies.map((name) => after.params.findIndex((param) => param.name === name));
  return {
    ...after,
    params: after.params.map((param, i) => ({ ...param, name: before.params[i]?.name ?? `${param.name}$new` })),
    requires: renamed(after.requires, names),
    throws: renamed(after.throws, names),
    ensures: renamed(after.ensures, names),
    modifies: positions.flatMap((position) => before.params[position]?.name ?? []),
    callRules: after.callRules?.map((rule) => renamedCallRule(rule, names)),
  };
}

/** The rule's own names get a suffix, so that none can capture a parameter that is renamed. */
function renamedCallRule(rule: CallRule, names: Map<string, Expr>): CallRule {
  const suffixed = (name: string): string => `${name}$`;
  const ownNames = [...rule.params, ...rule.after.flatMap(({ params, result }) => [...params, result])];
  const inRule = new Map(names);
  for (const name of ownNames) if (name) inRule.set(name, local(suffixed(name)));
  return {
    ...rule,
    params: rule.params.map(suffixed),
    after: rule.after.map((call) => ({
      ...call,
      params: call.params.map(suffixed),
      result: call.result && suffixed(call.result),
    })),
    when: renamed(rule.when, inRule),
    must: renamed(rule.must, inRule),
  };
}

/** What the new domain asks of the old one's parameters, beyond what the old one asked. */
function demandsOn(before: Domain, after: Domain): Expr[] {
  const typed = after.params.map(({ type }, i) => {
    const old = before.params[i];
    return old ? membership(local(old.name), type, old.type) : membership(UNDEFINED, type, { kind: "undefined" });
  });
  const given = new Set(before.requires.map(({ expr }) => meaningOf(expr)));
  return [...typed, ...after.requires.map(({ expr }) => expr)].filter((expr) => !given.has(meaningOf(expr)));
}

/** A weakening, unless `after` admits every input that `before` admits. Parameters are matched by position. */
export function uncoveredInputs(before: Domain, after: Domain, { solver }: Pick<Edit, "solver">): Promise<Weakening[]> {
  const requires = renamed(after.requires, oldNames(before, after));
  const demands = demandsOn(before, { params: after.params, requires });
  const statement = { params: before.params, assume: before.requires.map(({ expr }) => expr), goal: all(demands) };
  return unlessProved(statement, solver, {
    shown: (inputs) => `it no longer covers ${inputs}`,
    doubted: "it was not proved to cover all the old inputs",
    outcome: "the old contract covers these inputs, and the new one does not",
    at: requires.find(({ expr }) => demands.includes(expr))?.at,
  });
}

const throwing = ({ throws }: Behaviour): Expr => any(throws.map(({ expr }) => expr));

async function throwsDifferently({ before, after, edit, domain }: Pair): Promise<Weakening[]> {
  const { params } = before;
  const at = after.throws[0]?.at;
  const found = when(after.mayThrow && !before.mayThrow, "it may now throw on any input");
  if (before.throws.length > 0) {
    const statement = { params, assume: [...domain, throwing(before)], goal: throwing(after) };
    const noLongerThrows = await unlessProved(statement, edit.solver, {
      shown: (inputs) => `${inputs} no longer has to throw`,
      doubted: "it was not proved to throw wherever it had to",
      outcome: "only the old contract demands a throw",
      at,
    });
    found.push(...noLongerThrows);
  }
  if (after.throws.length > 0 && !before.mayThrow) {
    const statement = { params, assume: [...domain, throwing(after)], goal: throwing(before) };
    const nowThrows = await unlessProved(statement, edit.solver, {
      shown: (inputs) => `${inputs} now throws`,
      doubted: "it was not proved to throw only where it did",
      outcome: "the old contract demands a result, and the new one a throw",
      at,
    });
    found.push(...nowThrows);
  }
  // Under `may throw` some input still has to return.
  if (after.throws.length > 0 && before.mayThrow && meaningOf(before.throws) !== meaningOf(after.throws)) {
    const never = await isProved({ params, assume: domain, goal: throwing(after) }, edit.solver);
    if (never) found.push({ message: "it no longer has to return on any input", at });
  }
  return found;
}

/** What a call gives once it is awaited. */
export function settled(type: Type): Type {
  const plain = bare(type);
  return plain.kind === "promise" ? plain.value : type;
}

/** The first old promise that the new contract does not imply. The type of the result counts as a promise. */
async function promisesLess(pair: Pair): Promise<Weakening[]> {
  const { before, after } = pair;
  if ((bare(before.result).kind === "promise") !== (bare(after.result).kind === "promise"))
    return [{ message: `it now returns \`${printType(after.result)}\``, undecided: true }];
  const oldResult = settled(before.result);
  const kept = new Set(after.ensures.flatMap(({ expr }) => conjunctsOf(expr).map(meaningOf)));
  const lost = (expr: Expr): Expr => all(conjunctsOf(expr).filter((part) => !kept.has(meaningOf(part))));
  const goals = [
    { expr: membership(local("result"), oldResult, settled(after.result)), text: `result: ${printType(oldResult)}` },
    ...before.ensures.map(({ expr, text }) => ({ expr: lost(expr), text })),
  ];
  const edited = after.ensures.find(
    ({ expr }) => !before.ensures.some((old) => meaningOf(old.expr) === meaningOf(expr)),
  );
  for (const { expr, text } of goals) {
    const found = await unlessPromised(pair, expr, text, edited?.at);
    if (found.length > 0) return found;
  }
  return [];
}

/** The arguments that these clauses read, and that may hold something else after the call. */
function changingArguments({ before, after }: Pair, clauses: Expr[], params: Param[], result: Param): Param[] {
  // An argument that is not listed in `modifies` may be the same object as one that is.
  const changing =
    after.modifies.length > 0
      ? before.params.filter(({ type }) => !isPrimitive(type))
      : withOutsideState(clauses, params).filter((param) => param !== result);
  return changing.filter(({ name }) => clauses.some((expr) => freeLocals(expr).has(name)));
}

/**
 * A weakening, unless the new `ensures` imply `goal`. An argument that may change is two variables in the proof: one
 * under its own name for before the call, and one under its `laterName` for after it.
 */
async function unlessPromised(pair: Pair, goal: Expr, text: string, at: Span | undefined): Promise<Weakening[]> {
  const { before, after, edit, domain } = pair;
  const result = { name: "result", type: settled(after.result) };
  const params = [...before.params.map(({ name, type }) => ({ name, type })), result];
  const promised = after.ensures.flatMap(({ expr }) => conjunctsOf(expr));
  const clauses = [goal, ...promised];
  const written = changingArguments(pair, clauses, params, result);
  const usable = promised.filter((expr) => written.length === 0 || !comparesObjectsAcrossCall(expr, params));
  const assume = [
    ...domain,
    ...(after.throws.length > 0 ? [not(throwing(after))] : []),
    ...usable.map((expr) => afterCall(expr, written)),
  ];
  const labels = new Map(
    written.flatMap(({ name }) => [
      [name, `old(${name})`],
      [laterName(name), name],
    ]),
  );

  // Witnesses are sought among values of the declared kinds first, as those are the ones that mean something.
  const mayWrite = after.modifies.length > 0 && written.length > 0;
  const kindChoices = mayWrite ? extraKindChoices(clauses) : [[]];
  for (const extraKinds of kindChoices) {
    const later = written.map(({ name, type }) => ({ name: laterName(name), type: afterWrites(type, extraKinds) }));
    const statement = { params: [...params.slice(0, -1), ...later, result], assume, goal: afterCall(goal, written) };
    const doubted = `it was not proved to still promise \`${text}\``;
    const found = await unlessProved(statement, edit.solver, {
      shown: (inputs) => `${inputs} now passes`,
      doubted,
      outcome: `passes the new contract, and broke \`${text}\``,
      labels,
      at,
    });
    // A witness may break a clause that was left out.
    if (found.length > 0) return usable.length < promised.length ? [{ message: doubted, undecided: true, at }] : found;
  }
  return [];
}

/** Each old `at` has to follow from one of the new ones. */
async function weakerCallRules({ before, after, edit, domain }: Pair): Promise<Weakening[]> {
  const context = { params: before.params, assume: domain };
  const found: Weakening[] = [];
  for (const old of before.callRules ?? []) {
    const attempts: Weakening[][] = [];
    for (const rule of after.callRules ?? []) {
      const weakenings = await callRuleWeakenings(old, rule, edit, context);
      if (weakenings.length === 0 || rule.pattern.text === old.pattern.text) attempts.push(weakenings);
    }
    if (attempts.some(({ length }) => length === 0)) continue;
    found.push(...(attempts[0] ?? [{ message: `it no longer says what holds at \`${old.pattern.text}\`` }]));
  }
  return found;
}
