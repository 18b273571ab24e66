// Runs a function once in the sandbox, and checks what happened against its contract.

import type { CallStory } from "../../base/findings/finding.js";
import { claimKey } from "../../engines/javascript/claims.js";
import type { Claim, Inputs } from "../../engines/javascript/index.js";
import {
  type ArgumentsSnapshot,
  type Completion,
  type Inconclusive,
  type RecordedCall,
  reachable,
  type Sandbox,
  show,
} from "../../engines/sandbox/index.js";
import { bare } from "../../ir/bare-type.js";
import { countedIn, type EarlierCall } from "../../ir/calls.js";
import { type Host, type Locals, Unevaluable } from "../../ir/evaluate.js";
import { inType, mismatchOf } from "../../ir/membership.js";
import { printType, printValue } from "../../ir/print.js";
import { PASSED_FAILURE, type Script } from "../../ir/script.js";
import type { Behaviour, Clause, Domain, Param, Type } from "../../ir/type.js";
import { describeCalls, firstBreakingCall, listedCalls, withCounts } from "./call-trial.js";
import { comparingIdentities, ORIGINAL_OF, truthOf } from "./clauses.js";

export interface Failure {
  claim: Claim;
  /** What happened: `returns 3`. */
  outcome: string;
  /** The clause at fault, if it is one clause. */
  clause?: Clause;
  /** The clause threw, rather than being false. */
  clauseThrew?: boolean;
  /** Completes the message: the part of a result that is ill-typed, or the argument that was written. */
  culprit?: string;
  /** The calls to the outside that led to it. */
  calls?: CallStory[];
  /** The `after` that no earlier call matches. */
  missing?: EarlierCall;
}

/** The result of one run. It is `undefined` if the inputs are outside the domain. */
export type Trial = { failures: Failure[]; after?: Completion } | Inconclusive | undefined;

export function failureOf(trial: Trial, claim: Claim): Failure | undefined {
  // Only the prover asks about this claim, and only with inputs on which Node's stack would overflow too.
  if (claim.kind === "ends" && trial && "doubt" in trial && /stack overflow/.test(trial.doubt))
    return { claim, outcome: "overflows the stack" };
  const failures = trial && "failures" in trial ? trial.failures : [];
  return failures.find((failure) => claimKey(failure.claim) === claimKey(claim));
}

class GuestRegex {
  constructor(readonly source: string) {}
}

/** A spec's regular expressions run in the sandbox, where their meaning is exact and their time is bounded. */
function hostAt({ values }: ArgumentsSnapshot): Host {
  const source = (value: unknown): string => (value instanceof GuestRegex ? value.source : printValue(value));
  return {
    regex: (pattern, flags) => new GuestRegex(`new RegExp(${printValue(pattern)}, ${printValue(flags)})`),
    method: (receiver, name, args) =>
      args.some((arg) => arg instanceof GuestRegex)
        ? { value: values.evaluate(`${source(receiver)}[${printValue(name)}](${args.map(source)})`) }
        : undefined,
  };
}

function localsAt(params: Param[], { args, values }: ArgumentsSnapshot): Locals {
  return Object.fromEntries(params.map(({ name }, index) => [name, values.get(args[index])]));
}

/**
 * Whether an error came from a callback or a promise that was passed in. The function under test is not to blame for
 * it.
 */
const isPassedFailure = (error: unknown): boolean => (error as Error | undefined)?.message === PASSED_FAILURE;

function clauseThrewFailure(clause: Clause, claim: Claim, error: Error, outcome = "is never run"): Failure {
  return { claim, clause, clauseThrew: true, outcome, culprit: `${error.name}: ${error.message}` };
}

/** Whether prepared arguments lie in the domain, or the failure of a `requires` that throws on them. */
export function admits({ params, requires }: Domain, before: ArgumentsSnapshot): boolean | Failure {
  const locals = localsAt(params, before);
  const host = hostAt(before);
  if (!params.every(({ name, type }) => inType(locals[name], type, host))) return false;
  for (const clause of requires) {
    const truth = truthOf(clause.expr, locals, host);
    if (truth !== true)
      return truth && !isPassedFailure(truth) && clauseThrewFailure(clause, { kind: "requires" }, truth);
  }
  return true;
}

/** Makes the run inconclusive if a clause cannot be evaluated here. */
export function unlessUnevaluable<T>(work: () => T): T | Inconclusive {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof Unevaluable)) throw error;
    return { doubt: error.message };
  }
}

export function tryOn(sandbox: Sandbox, behaviour: Behaviour, inputs: Inputs, steps?: number, script?: Script): Trial {
  const before = sandbox.prepare(behaviour.params, inputs, script);
  if ("doubt" in before) return before;
  return unlessUnevaluable((): Trial => {
    const admitted = admits(behaviour, before);
    if (admitted !== true) return admitted ? { failures: [admitted] } : undefined;
    let mustThrow: Clause | undefined;
    for (const clause of behaviour.throws) {
      const truth = truthOf(clause.expr, localsAt(behaviour.params, before), hostAt(before));
      if (isPassedFailure(truth)) return undefined;
      if (typeof truth !== "boolean") return { failures: [clauseThrewFailure(clause, { kind: "requires" }, truth)] };
      if (truth) mustThrow ??= clause;
    }
    const after = sandbox.call(steps);
    const calls = script && !script.isPartial ? sandbox.calls() : undefined;
    const broken = calls ? brokenRules(sandbox, behaviour, before, calls) : [];
    if ("doubt" in after) return broken.length > 0 ? { failures: broken } : after;
    const listed = listedCalls(calls ?? []);
    const withCalls = (failure: Failure): Failure =>
      listed.length > 0
        ? { ...failure, calls: listed, outcome: `${failure.outcome} when ${describeCalls(listed)}` }
        : failure;
    return { failures: [...broken, ...failuresOf(behaviour, before, after, mustThrow, calls).map(withCalls)], after };
  });
}

function brokenRules(
  sandbox: Sandbox,
  { params, callRules = [] }: Behaviour,
  before: ArgumentsSnapshot,
  calls: RecordedCall[],
): Failure[] {
  const locals = localsAt(params, before);
  const scope = { locals, values: before.values, host: { ...hostAt(before), old: locals } };
  return callRules.flatMap((rule, index) => {
    const broken = firstBreakingCall(rule, calls, sandbox, scope);
    if (!broken) return [];
    const listed = listedCalls(calls.slice(0, broken.position + 1));
    const outcome = `goes wrong: ${describeCalls(listed.slice(0, -1), listed.at(-1))}`;
    return [{ claim: { kind: "at", index }, outcome, calls: listed, clause: broken.clause, missing: broken.missing }];
  });
}

function failuresOf(
  behaviour: Behaviour,
  before: ArgumentsSnapshot,
  after: Completion,
  mustThrow: Clause | undefined,
  calls?: RecordedCall[],
): Failure[] {
  const { params, modifies } = behaviour;
  const outcome = outcomeOf(params, before, after);
  const failures: Failure[] = [];
  // `modifies` does not cover the inner state of outside values.
  const untyped = params.filter(({ type }) => bare(type).kind === "unknown").map(({ name }) => name);
  const written = changedArguments(params, before, after, [...modifies, ...untyped])[0];
  if (written !== undefined) failures.push({ claim: { kind: "modifies" }, outcome, culprit: params[written]?.name });
  if (after.ending === "threw") {
    const isAllowed = mustThrow || behaviour.mayThrow || isPassedFailure(after.values.get(after.value));
    return isAllowed ? failures : [{ claim: { kind: "throws" }, outcome }, ...failures];
  }
  if (mustThrow) return [{ claim: { kind: "throws" }, outcome, clause: mustThrow }, ...failures];

  const result = after.values.get(after.value);
  const host = { ...hostAt(after), old: localsAt(params, before) };
  const culprit = typeFaultOf(result, behaviour.result, after, host);
  if (culprit !== undefined) failures.push({ claim: { kind: "result" }, outcome, culprit });
  const originalOf = (value: unknown): unknown => {
    const id = before.values.idOf(value);
    return id === undefined ? value : after.values.get(id);
  };
  const locals = { ...localsAt(params, after), result, [ORIGINAL_OF]: originalOf };
  for (const [index, clause] of behaviour.ensures.entries()) {
    const claim: Claim = { kind: "ensures", index };
    const counts = countedIn(clause).length > 0;
    if (counts && !calls) continue;
    const truth = truthOf(
      comparingIdentities(counts ? withCounts(clause.expr, calls ?? []) : clause.expr),
      locals,
      host,
    );
    if (truth !== true)
      failures.push(truth ? clauseThrewFailure(clause, claim, truth, outcome) : { claim, outcome, clause });
  }
  return failures;
}

/** The `T` of a `Promise<T>`, or nothing for any other type. */
export function promised(type: Type): Type | undefined {
  if (type.kind === "named") return promised(type.type);
  if (type.kind === "where") return promised(type.base);
  return type.kind === "promise" ? type.value : undefined;
}

/** Describes how a result fails its type. It is "" if the result as a whole is wrong, and `undefined` if it fits. */
function typeFaultOf(result: unknown, type: Type, { awaited }: Completion, host: Host): string | undefined {
  const settled = promised(type);
  if (!settled && awaited) return inType(new Promise(() => {}), type, host) ? undefined : "";
  if (settled && !awaited) return "";
  const mismatch = mismatchOf(result, settled ?? type, host);
  return mismatch?.path && `\`result${mismatch.path}\` is not \`${printType(mismatch.expected)}\``;
}

/**
 * The positions of the arguments that the call changed. A change to an object that an `allowed` argument reaches does
 * not count.
 */
function changedArguments(
  params: Param[],
  before: ArgumentsSnapshot,
  after: ArgumentsSnapshot,
  allowed: string[] = [],
): number[] {
  const mayChange = reachable(
    before.graph,
    params.flatMap(({ name }, i) => (allowed.includes(name) ? [before.args[i]] : [])),
  );
  const state = ({ graph }: ArgumentsSnapshot, id: number): string => {
    const { properties, items, length } = graph.objects[id] ?? {};
    return JSON.stringify([properties, items, length]);
  };
  return params.flatMap((_, index) => {
    const ids = [...reachable(before.graph, [before.args[index]])];
    return ids.some((id) => !mayChange.has(id) && state(before, id) !== state(after, id)) ? index : [];
  });
}

/** `returns 3`, `throws RangeError("…")`, `returns undefined and leaves xs = []`. */
export function outcomeOf(params: Param[], before: ArgumentsSnapshot, after: Completion): string {
  const { ending, awaited, graph, value, usedClockOrRandom } = after;
  const verbs = awaited ? { threw: "rejects with", gave: "resolves to" } : { threw: "throws", gave: "returns" };
  const verb = ending === "threw" ? verbs.threw : verbs.gave;
  const changes = changedArguments(params, before, after).map(
    (index) => `${params[index]?.name} = ${show(graph, after.args[index])}`,
  );
  const caveat = usedClockOrRandom ? " (for one reading of the clock or of `Math.random`)" : "";
  return `${verb} ${show(graph, value)}${changes.length > 0 ? ` and leaves ${changes.join(", ")}` : ""}${caveat}`;
}
