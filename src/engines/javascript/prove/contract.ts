// Proves a contract. The function is run on arbitrary arguments that meet `requires`, and each claim of the contract
// becomes a goal: the condition under which that run breaks the claim. For `ensures result >= 0`, it is "the function
// returns, and its result is not at least 0". `search.ts` then shows that each goal is out of reach, or finds an input.

import { bare } from "../../../ir/bare-type.js";
import { type Assumption, type CallRule, countedIn } from "../../../ir/calls.js";
import type { Program } from "../../../ir/syntax.js";
import type { Behaviour, Clause, Type } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import type { Claim, ClaimOutcome, ContractOptions, ProofOptions } from "../api.js";
import { claimKey, claimsOf } from "../claims.js";
import { mayBeIrregular, mayViolate } from "../inputs/conforms.js";
import { inputs } from "../inputs/fresh.js";
import { freshArguments } from "../inputs/parameters.js";
import { readback } from "../inputs/readback.js";
import { holdsObjects } from "../inputs/sharing.js";
import { createMachine } from "../language/interpreter.js";
import { goals as loopGoals } from "../loops/candidates.js";
import { boundaryOf, configure } from "../outside/boundary.js";
import { handOver } from "../outside/exposure.js";
import { whenPassedFailure } from "../outside/failures.js";
import { hiddenCalls } from "../outside/hidden-calls.js";
import { bareName } from "../outside/names.js";
import { Exhausted } from "../state/budget.js";
import { callStack } from "../state/call-stack.js";
import { aliases } from "../state/equality.js";
import type { Exit, Gap, Machine, Write } from "../state/machine.js";
import { Scope, scopeOf } from "../state/scope.js";
import type { Seq } from "../state/sequence.js";
import type { Outcome } from "../state/state.js";
import { shownName } from "../state/trail.js";
import type { Value } from "../state/value.js";
import * as v from "../state/value.js";
import { endsGoal, type RecursiveCall, recursiveCall } from "./ending.js";
import type { Goal } from "./goal.js";
import { guessesFrom } from "./guesses.js";
import { byContract } from "./recursion.js";
import {
  anyHolds,
  coveredBy,
  type Entry,
  entryOf,
  isPromise,
  judge,
  scopeFor,
  selfOf,
  settled,
  startEntry,
  truthOf,
} from "./run.js";
import { search } from "./search.js";
import { Session } from "./session.js";
import { allowConcurrentCalls } from "./waiting.js";

const settledType = (type: Type): Type => {
  const inner = bare(type);
  return inner.kind === "promise" ? inner.value : type;
};

/** The writes that reach an argument which `modifies` does not list, each with when it does. */
function forbiddenWrites({ modifies, params }: Behaviour, args: Value[], writes: Write[]): Write[] {
  const allowed = args.filter((_, i) => modifies.includes(params[i]?.name ?? ""));
  return writes.flatMap((write) => {
    const { target } = write;
    if (target.kind !== "object" || !target.input || target.input.isOutside || modifies.includes(target.input.root))
      return [];
    const isAllowed = allowed.map((arg) => v.holds(arg, (atom) => atom.kind === "object" && aliases(atom, target)));
    return [{ ...write, when: t.and(write.when, t.not(t.anyOf(isAllowed))) }];
  });
}

function modifiesGoal(m: Machine, behaviour: Behaviour, args: Value[]): Goal {
  const writes = forbiddenWrites(behaviour, args, m.writes);
  const causes = writes.flatMap(({ handedTo, target, when, at }) => {
    if (handedTo === undefined || target.kind !== "object") return [];
    const root = target.input?.root;
    const isCall = !handedTo.includes(" ");
    const reason = `${isCall ? `\`${handedTo}\`` : handedTo} is handed \`${root}\` or a part of it, and may change that`;
    const trust = isCall
      ? `If it does not, say so in the spec: \`assume ${bareName(handedTo)} { modifies none }\`. Otherwise add`
      : "Add";
    return [{ when, at, reason, help: `${trust} \`modifies ${root}\` to the contract.` }];
  });
  return { violation: t.anyOf(writes.map(({ when }) => when)), gaps: [], causes };
}

/** One run of the function under its contract. */
interface Run {
  /** Where it returns, with the settled result. */
  end: Outcome | undefined;
  returned: Value;
  scope: Scope;
  mustThrow: Term;
  /** When a `requires` or `throws` condition throws. */
  faults: Term;
  clauseGaps: Gap[];
  /** What could not be followed in the functions that it returns. */
  laterGaps: Gap[];
  /** Its recursive calls were taken to keep the contract. */
  inductive: boolean;
}

/** When a throw is the function's own, and not the failure of something that was passed in. */
const ownThrows = (m: Machine, exits: readonly Exit[]): Term =>
  t.anyOf(exits.map(({ state, value }) => t.and(state.path.term, t.not(whenPassedFailure(m, value)))));

/** A property that the type of `this` lists is taken for data, which a getter is only while nothing is written. */
function refuseAccessorsAsData(m: Machine, { params, modifies }: Behaviour): void {
  const type = params[0]?.name === "this" && modifies.includes("this") ? bare(params[0].type) : undefined;
  const members = boundaryOf(m).classes?.flatMap((each) => each.members) ?? [];
  const accessors = members.flatMap(({ kind, key }) =>
    (kind === "get" || kind === "set") && key.kind === "literal" ? key.value : [],
  );
  const listed = type?.kind === "object" ? type.properties.find(({ name }) => accessors.includes(name)) : undefined;
  if (!listed) return;
  const reason = `\`${listed.name}\` is an accessor of the class, and the type of \`this\` lists it as data`;
  m.gap({ reason, help: "List the fields that it reads instead.", final: true });
}

/** Holds the calls in the functions that a result holds against the `at` clauses, since its caller may run them. */
function judgeReturnedFunctions(m: Machine, result: Value): Gap[] {
  if (!result.some(({ atom }) => atom.kind === "object" && !atom.input)) return [];
  const handing = { by: "the caller", readOnly: true, isInert: true };
  const { events, gaps, summaries } = m.aside(m.state, () => void handOver(m, [result], handing));
  m.adopt({ summaries, events: events.filter(({ kind }) => kind === "check") });
  return gaps;
}

/** Lets the contract stand in for the function's calls of itself, if the strategy and the contract allow that. */
function allowRecursion(
  m: Machine,
  program: Program,
  behaviour: Behaviour,
  entry: Entry,
  args: Value[],
  run: Run,
): void {
  const target = v.only(entry.fn);
  const isAllowed = m.strategy.summarise && m.strategy.unroll > 0 && behaviour.modifies.length === 0;
  if (target?.kind !== "object" || !isAllowed) return;
  const promises = bare(behaviour.result).kind === "promise";
  const noteCall = (inner: Value[]): void => {
    m.events.push({ kind: "recursion", call: recursiveCall(m, target, behaviour.params, args, inner) });
  };
  const apply = (self: Value, passed: Seq): Value => {
    run.inductive = true;
    return byContract(m, { ...behaviour, result: settledType(behaviour.result) }, self, passed, promises, noteCall);
  };
  m.own(callStack).recursion = { of: target, covers: coveredBy(program, entry), apply };
}

/** A recursive call is taken to give a promise, or to throw at once, as the type of the result says. */
function noteMistypedRecursion(m: Machine, run: Run, promises: boolean): void {
  const when = promises
    ? t.anyOf(m.exits.map(({ state }) => state.path.term))
    : t.and(m.path.term, v.holds(run.returned, isPromise));
  const reason =
    "recursion that returns a promise on some calls only, or not by its contract's type, is beyond the prover";
  if (run.inductive && when !== FALSE) m.gaps.push({ reason, at: m.at, when });
}

function runUnder(m: Machine, program: Program, behaviour: Behaviour, given: Value[]): Run {
  const { params } = behaviour;
  const promises = bare(behaviour.result).kind === "promise";
  const args = [...given];
  const run: Run = {
    end: undefined,
    returned: v.NOTHING,
    scope: scopeFor(m, params, args),
    mustThrow: FALSE,
    faults: FALSE,
    clauseGaps: [],
    laterGaps: [],
    inductive: false,
  };
  run.end = m.attempt(() => {
    let entry: Entry;
    try {
      entry = entryOf(m, program, selfOf(params, args));
      if (params[0]?.name === "this" && entry.receiver) args[0] = entry.receiver;
      refuseAccessorsAsData(m, behaviour);
      run.scope = scopeFor(m, params, args);
      for (const { expr } of behaviour.requires) m.assume(truthOf(m, expr, run.scope));
      run.mustThrow = anyHolds(m, behaviour.throws, run.scope);
    } finally {
      // All that has thrown or given up so far did so before the function was called.
      run.faults = ownThrows(m, m.exits.splice(0));
      run.clauseGaps = [...m.gaps];
    }
    configure(m, { ruleScope: Object.assign(new Scope(run.scope), { onEntry: true }) });
    allowConcurrentCalls(m, behaviour, args, run.scope, entry.owner);
    allowRecursion(m, program, behaviour, entry, args, run);
    m.own(loopGoals).guess = guessesFrom(m, behaviour, args);
    try {
      run.returned = startEntry(m, entry, params, args);
    } finally {
      noteMistypedRecursion(m, run, promises);
    }
    const result = settled(m, run.returned, promises);
    if (behaviour.callRules?.length) run.laterGaps = judgeReturnedFunctions(m, result);
    return result;
  });
  return run;
}

/** The condition that the result is not of its type. `value` is the result once it has settled. */
function resultJudgement(
  m: Machine,
  { result }: Behaviour,
  { returned, mustThrow, inductive }: Run,
  value: Value,
): Term {
  const type = settledType(result);
  // A recursive call's result was taken for plain data.
  if (inductive && holdsObjects(type))
    m.giveUpIf(mayBeIrregular(m, value, type), "a recursive function whose result may not be plain data of its type");
  if (bare(result).kind !== "promise") return t.and(t.not(mustThrow), mayViolate(m, returned, result));
  // An outside value that is returned stands for the promise of what awaiting it gives.
  const outsides = v.outsidesIn(returned);
  const promised = v.holds(returned, (atom) => isPromise(atom) || outsides.some((each) => v.isCaseOf(atom, each)));
  return t.and(t.not(mustThrow), t.or(t.not(promised), mayViolate(m, value, type)));
}

function goalFor(m: Machine, behaviour: Behaviour, args: Value[], run: Run, claim: Claim): Goal {
  const { end, mustThrow } = run;
  const onReturn = (violation: (value: Value) => Term): Goal => {
    const { fails, gaps } = end ? judge(m, end.state, () => violation(end.value)) : { fails: FALSE, gaps: [] };
    return { violation: fails, gaps };
  };
  switch (claim.kind) {
    case "requires":
      return { violation: t.or(run.faults, ...m.own(inputs).faults), gaps: [] };
    case "throws": {
      const thrown = behaviour.mayThrow ? FALSE : ownThrows(m, m.exits);
      return {
        violation: t.or(t.and(thrown, t.not(mustThrow)), t.and(end?.state.path.term ?? FALSE, mustThrow)),
        gaps: [],
      };
    }
    case "result":
      return onReturn((value) => resultJudgement(m, behaviour, run, value));
    case "modifies":
      return modifiesGoal(m, behaviour, args);
    case "ends":
      return endsGoal(
        m,
        m.events.flatMap((event) => (event.kind === "recursion" ? [event.call as RecursiveCall] : [])),
      );
    case "at": {
      const rule = behaviour.callRules?.[claim.index] as CallRule;
      const checks = m.events.filter((event) => event.kind === "check").filter((event) => event.rule === rule);
      const hidden = hiddenCalls(m, [rule.pattern, ...countedIn(rule)]);
      const gaps = [...checks.flatMap((check) => check.gaps), ...hidden, ...run.laterGaps];
      return { violation: t.anyOf(checks.map(({ violation }) => violation)), gaps, speaksOfCalls: true };
    }
    case "ensures": {
      const { expr } = behaviour.ensures[claim.index] as Clause;
      const { violation, gaps } = onReturn((value) => {
        m.assume(t.not(mustThrow));
        return t.not(truthOf(m, expr, scopeOf(m, [["result", value]], run.scope)));
      });
      const counted = countedIn(expr);
      return { violation, gaps: [...gaps, ...hiddenCalls(m, counted)], speaksOfCalls: counted.length > 0 };
    }
  }
}

function pose(
  m: Machine,
  program: Program,
  behaviour: Behaviour,
  claims: Claim[],
  args: Value[],
): { goals: Goal[]; run: Run } {
  const run = runUnder(m, program, behaviour, args);
  const waits = m.events.filter((event) => event.kind === "wait");
  const goals = claims.map((claim): Goal => {
    const goal = goalFor(m, behaviour, args, run, claim);
    if (claim.kind === "requires") return { ...goal, gaps: run.clauseGaps, inductive: run.inductive };
    // Every claim rests on what is assumed after a wait, so each needs all of that to be shown before it.
    const unkept = waits.flatMap(({ violation, at, gaps }) => [...gaps, { ...UNKEPT_AT_WAIT, at, when: violation }]);
    return { ...goal, gaps: [...m.gaps, ...goal.gaps, ...unkept], inductive: run.inductive };
  });
  return { goals, run };
}

const UNKEPT_AT_WAIT = {
  reason: "while it waits, another call may find its types, or a condition of both `requires` and `ensures`, broken",
  help: "Restore the condition before the `await`, or make the change after it.",
};

/** Whether it is proved that no arguments meet every `requires`. */
async function isUnsatisfiable({ params, requires }: Behaviour, options: ProofOptions): Promise<boolean> {
  const m = createMachine({ encoding: "exact", unroll: 16, summarise: true });
  try {
    const args = freshArguments(m, params);
    const scope = scopeFor(m, params, args);
    const end = m.attempt(() => void requires.map(({ expr }) => m.assume(truthOf(m, expr, scope))));
    const reached = t.or(end?.state.path.term ?? FALSE, ...m.gaps.map(({ when }) => when));
    return (await new Session(m, options).ask(reached, "proof", readback(m, params, args).terms)).status === "unsat";
  } catch (error) {
    if (error instanceof Exhausted) return false;
    throw error;
  }
}

export async function proveContract<Witness>(
  program: Program,
  behaviour: Behaviour,
  options: ContractOptions<Witness>,
): Promise<ClaimOutcome<Witness>[]> {
  if (!options.satisfiable && (await isUnsatisfiable(behaviour, options)))
    return [{ claim: { kind: "requires" }, outcome: { status: "unsatisfiable" } }];
  const claims = claimsOf(behaviour);
  const failed = [...claims.keys()].filter((i) =>
    options.skip?.some((claim) => claimKey(claim) === claimKey(claims[i] as Claim)),
  );
  const { assumptions = [] } = options;
  const { callRules: rules = [] } = behaviour;
  const assumed = new Set<Assumption>();
  const matched = new Set<CallRule>();
  const seen = new Set<string>();
  let latest: Run | undefined;
  // Whether some call can return. With `may throw`, a function that always throws would keep any contract.
  let returns = options.returns === true || !behaviour.mayThrow ? true : undefined;
  const review = async (session: Session): Promise<void> => {
    const { m } = session;
    for (const assumption of boundaryOf(m).used) assumed.add(assumption);
    for (const event of m.events) {
      if (event.kind === "check") matched.add(event.rule);
      if (event.kind === "call") seen.add(shownName(event.callee.names));
    }
    const mayReturn = t.or(latest?.end?.state.path.term ?? FALSE, ...m.gaps.map(({ when }) => when));
    returns ??= (await session.ask(mayReturn, "invariant")).status !== "unsat";
  };
  const outcomes = await search<Witness>(
    {
      params: behaviour.params,
      count: claims.length,
      failed,
      pose(m, args) {
        configure(m, { assumptions, rules, counted: countedIn([behaviour.ensures, rules]) });
        const { goals, run } = pose(m, program, behaviour, claims, args);
        latest = run;
        return goals;
      },
      confirm: (given, index, script) => options.confirm(given, claims[index] as Claim, script),
      onRefuted: options.onRefuted,
      review,
    },
    options,
  );
  const results = claims.map((claim, i): ClaimOutcome<Witness> => {
    const outcome = outcomes[i] as ClaimOutcome<Witness>["outcome"];
    if (outcome.status !== "proved") return { claim, outcome };
    if (claim.kind === "throws" && returns === false) return { claim, outcome: { status: "unsatisfiable" } };
    const isUnmatched = claim.kind === "at" && !matched.has(rules[claim.index] as CallRule);
    return {
      claim,
      outcome,
      assumed: claim.kind === "requires" ? [] : [...assumed],
      unmatched: isUnmatched ? [...seen] : undefined,
    };
  });
  return results.filter((_, i) => !failed.includes(i));
}
