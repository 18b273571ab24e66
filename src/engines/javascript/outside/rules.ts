// Checks each call against the spec's rules about calls (`at`, with `when`, `after` and `must`), and counts it for
// `called(...)`.
//
// Every call that matches an `after` is remembered. At a call that matches the rule, `must` has to hold for at least
// one combination of such earlier calls.

import {
  type CallPattern,
  type CallRule,
  type EarlierCall,
  type Precondition,
  withOptionalMembers,
  withSameValue,
} from "../../../ir/calls.js";
import { printPattern } from "../../../ir/print.js";
import type { Span } from "../../../ir/span.js";
import type { Clause } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import { mayViolate } from "../inputs/conforms.js";
import { arrayOf, elementAt } from "../language/arrays.js";
import { callStack } from "../state/call-stack.js";
import type { Gap, Machine } from "../state/machine.js";
import { scopeOf } from "../state/scope.js";
import type { Seq } from "../state/sequence.js";
import type { Cell } from "../state/state.js";
import { rootsOf, shownName, some } from "../state/trail.js";
import type { Obj, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { whenAssumed } from "./assumptions.js";
import { bookkeepingCell, boundaryOf, inClause, isAtSite } from "./boundary.js";
import { count } from "./call-counts.js";
import type { Call } from "./calls.js";
import { hideCallsIn, noteHiddenCall, watchedPatterns } from "./hidden-calls.js";
import { lateCode } from "./late-accesses.js";
import { gapIfWritten, markWrites, namesComparedWhole, type WriteMark } from "./later-writes.js";
import { matchesMembers, mayMatch, whenMatched } from "./names.js";
import { asOf } from "./past.js";
import { codeInFields, isStoredFunction, listenersOf } from "./stored-code.js";
import { strandedCalls } from "./stranded.js";

type Bound = [name: string, value: Value];

/** An earlier call that matches an `after`. */
interface GuardCall {
  after: EarlierCall;
  args: Bound[];
  /** What the call gave, once it has finished without failing. It is unset until then. */
  result: Cell;
  /** What it gave at once, if that has to fulfil first. It is unset on paths where the call was not made. */
  promise?: Cell;
  /** Where the list of writes stood when it returned. */
  returnedAt?: WriteMark;
}

const guardCalls = (): GuardCall[] => [];

const MAX_COMBINATIONS = 64;

const boundTo = (m: Machine, names: readonly string[], args: Seq): Bound[] =>
  names.map((name, i) => [name, elementAt(m, args, t.int(i))]);

/** The arguments of a call, by the names that a rule or a contract's signature gives them. */
function ownNames(m: Machine, { params, signature }: CallRule, { self, args }: Call): Bound[] {
  if (!signature) return boundTo(m, params, args);
  const listed = signature.filter(({ name }) => name !== "this");
  const named = listed.map(({ name, rest }, i): Bound => {
    if (!rest) return [name, elementAt(m, args, t.int(i))];
    const items = args.items ?? m.gap({ reason: "the number of its arguments is not known", final: true });
    return [name, arrayOf(m, items.slice(i))];
  });
  return [["this", self], ...named];
}

/** When a rule's `when` clauses do not exempt a call. One that throws exempts nothing. */
function whenApplies(m: Machine, clauses: readonly Clause[], bound: Bound[], gaps: Gap[]): Term {
  const { path } = m;
  const run = (): undefined => {
    const scope = scopeOf(m, bound, boundaryOf(m).ruleScope);
    for (const { expr } of clauses) {
      const meets = (): undefined =>
        void m.assume(v.truthy(m.language.evaluate(m, withOptionalMembers(withSameValue(expr)), scope)));
      m.catching(
        ({ kind }) => kind === "throw",
        meets,
        () => undefined,
      );
    }
  };
  const trial = inClause(m, () => m.aside(m.state, run));
  m.adopt({ summaries: trial.summaries });
  gaps.push(...trial.gaps);
  // A path that is lost in a summarised loop neither holds nor fails, and one that meets a gap is in doubt anyway.
  return trial.end ? trial.end.state.path.since(path) : FALSE;
}

/**
 * The condition under which some clause is false or throws. It is not the negation of the above: both are false on a
 * path that was dropped.
 */
function whenSomeFails(
  m: Machine,
  rule: CallRule,
  clauses: readonly Precondition[],
  bound: Bound[],
  gaps: Gap[],
): Term {
  const { path } = m;
  const run = (): undefined => {
    const scope = scopeOf(m, bound, boundaryOf(m).ruleScope);
    for (const { expr, type } of clauses) {
      const value = m.language.evaluate(m, rule.signature ? expr : withSameValue(expr), scope);
      m.branch(type ? mayViolate(m, value, type) : t.not(v.truthy(value)), () => m.leave("throw"));
    }
  };
  const trial = inClause(m, () => m.aside(m.state, run));
  m.adopt({ summaries: trial.summaries });
  gaps.push(...trial.gaps);
  return t.anyOf(trial.exits.map(({ state }) => state.path.since(path)));
}

/** Each way to match every `after` of a rule: when it applies, and the names that it binds. */
function combinationsFor(m: Machine, rule: CallRule): { when: Term; bound: Bound[] }[] {
  let combinations = [{ when: TRUE, bound: [] as Bound[] }];
  for (const after of rule.after) {
    const options = m.own(guardCalls).flatMap((guardCall) => {
      const result = guardCall.after === after ? m.storedValue(guardCall.result) : v.UNSET;
      const given = result.filter(({ atom }) => atom.kind !== "unset");
      const bound: Bound[] = [...guardCall.args, [after.result ?? "", v.pruned(given)]];
      return given.length > 0 ? [{ when: v.holds(result, ({ kind }) => kind !== "unset"), bound }] : [];
    });
    const extend = (earlier: (typeof combinations)[number]): typeof combinations =>
      options.map(({ when, bound }) => ({ when: t.and(earlier.when, when), bound: [...earlier.bound, ...bound] }));
    combinations = combinations.flatMap(extend).slice(-MAX_COMBINATIONS);
  }
  return combinations;
}

/** The doubts about objects that a guard was given or gave, that the rule compares, and that have been written since. */
function writtenSinceGuards(m: Machine, rule: CallRule): Gap[] {
  const compared = namesComparedWhole(rule);
  return m.own(guardCalls).flatMap(({ after, args, result, returnedAt }) => {
    const stored = m.storedValue(result);
    if (!returnedAt || !rule.after.includes(after) || stored.every(({ atom }) => atom.kind === "unset")) return [];
    const bound: Bound[] = [...args, [after.result ?? "", stored]];
    return bound.flatMap(([name, value]) => (compared.has(name) ? gapIfWritten(m, name, value, returnedAt) : []));
  });
}

/** These finish what they are handed before they fulfil, which the run does not see. */
const AWAITS_ITS_ARGUMENT = /(transaction|allSettled)$/i;

function check(m: Machine, rule: CallRule, call: Call, matched: Term): void {
  const { callee } = call;
  const { at } = m;
  const stack = m.own(callStack).stack.flatMap(({ from }) => from ?? []);
  const written = writtenSinceGuards(m, rule);
  const isGuardWrapped =
    m.own(guardCalls).length > 0 &&
    m.own(lateCode).callbacks.length === 0 &&
    m.events.some((event) => event.kind === "call" && AWAITS_ITS_ARGUMENT.test(shownName(event.callee.names)));
  const judge = (): undefined => {
    m.assume(matched);
    const gaps: Gap[] = [];
    const own = ownNames(m, rule, call);
    m.assume(t.or(whenApplies(m, rule.when, own, gaps), ...gaps.map(({ when }) => when)));
    const combinations = combinationsFor(m, rule);
    const failures = combinations.map(({ when, bound }) => {
      const fails = (): Value => v.boolean(whenSomeFails(m, rule, rule.must, [...own, ...bound], gaps));
      return v.truthy(m.branch(when, fails, () => v.boolean(true)));
    });
    const latest = boundaryOf(m).watchedCode && rule.must.length > 1 ? combinations.at(-1) : undefined;
    const failedClauses = (latest ? rule.must : []).map((clause) => {
      const fails = (): Value => v.boolean(whenSomeFails(m, rule, [clause], [...own, ...(latest?.bound ?? [])], []));
      return v.truthy(m.branch(latest?.when ?? FALSE, fails, () => v.boolean(false)));
    });
    const when = m.path.term;
    gaps.push(...written.map((gap) => ({ ...gap, when: t.and(when, gap.when) })));
    const unmatched = t.and(when, ...combinations.map((each) => t.not(each.when)));
    // The guard may have been called in code that was skipped, or in an iteration that a loop's summary has forgotten.
    const mayMissGuard =
      isGuardWrapped ||
      m.own(strandedCalls).size > 0 ||
      (m.met.has("summarised") && m.own(guardCalls).length > 0 && combinations.length === 0);
    m.events.push({
      kind: "check",
      rule,
      when,
      at,
      stack,
      callee,
      unmatched,
      violation: t.and(when, ...failures),
      failedClauses,
      gaps,
      mayMissGuard: mayMissGuard && rule.after.length > 0,
    });
  };
  const { events, summaries, gaps } = m.aside(m.state, judge);
  m.adopt({ events: events.filter(({ kind }) => kind === "check"), summaries, gaps });
}

const mayBePending = (atom: v.Atom): boolean =>
  atom.kind === "object" && (atom.class === "Promise" || (atom.class === "opaque" && !atom.outside?.isAwaited));

/** Records that a call has returned. With `await`, and for an `async` function, that is not yet the end of it. */
function noteReturn(m: Machine, guardCall: GuardCall, { callee }: Call, matched: Term, result: Value): void {
  guardCall.returnedAt = markWrites(m);
  const { awaited, asyncNames = [] } = guardCall.after;
  const isAsync = asyncNames.includes(shownName(callee.names).split(".").at(-1) ?? "");
  // Prisma sends a query only when it is awaited.
  const isLazy = rootsOf(callee).some(({ isPrismaClient }) => isPrismaClient);
  const isPending = (atom: v.Atom): boolean =>
    awaited || isAsync || isLazy
      ? mayBePending(atom) || atom.outside !== undefined
      : atom.kind === "object" && atom.class === "Promise";
  const atOnce = result.filter(({ atom }) => !isPending(atom));
  const isDone = t.and(
    matched,
    v.holds(result, (atom) => atOnce.some((one) => one.atom === atom)),
  );
  if (isDone !== FALSE) m.write(guardCall.result, v.merge(isDone, asOf(m, m.state, v.pruned(atOnce)), v.UNSET));
  if (atOnce.length === result.length) return;
  guardCall.promise = bookkeepingCell("outcome", v.UNSET, guardCall.result.serial);
  m.write(guardCall.promise, v.merge(matched, result, v.UNSET));
}

/** Records that awaiting a promise or an outside value has given this value. */
export function noteFulfilment(m: Machine, awaited: Obj | Outside, value: Value): void {
  const isSame = (atom: v.Atom): Term | boolean => {
    if ("kind" in awaited || !atom.outside) return atom === awaited;
    const { id, trail } = atom.outside;
    const shared = some(trail.places, (place) => awaited.trail.places.get(place) ?? FALSE);
    return t.and(shared, t.eq(id, awaited.id));
  };
  for (const { promise, result } of m.own(guardCalls)) {
    const when = promise ? m.decide(v.holds(m.storedValue(promise), isSame)) : FALSE;
    if (when !== FALSE) m.write(result, v.merge(when, asOf(m, m.state, value), m.storedValue(result)));
  }
}

/** A singleton that is taken for an outside value is still tracked code, unless an `assume` names its file. */
function hideCallsBehind(m: Machine, { callee }: Call): void {
  const held = rootsOf(callee).flatMap(({ code }) => code ?? []);
  const behind = [...held, ...codeInFields(m, callee), ...listenersOf(m, callee)] as { at?: Span }[];
  if (behind.length === 0) return;
  if (whenAssumed(m, callee.names, ({ pattern }) => pattern.module !== undefined) === TRUE) return;
  const text = shownName(callee.names);
  for (const syntax of behind) {
    const line = `assume ${printPattern({ text, module: syntax.at?.file })} { modifies none }`;
    hideCallsIn(m, syntax, `the code behind \`${text}\``, `If it makes no such call, say so in the spec: \`${line}\`.`);
  }
}

/** Any module may have stored a function in module state, so a call of it may make any other call. */
function hideCallsOfStored(m: Machine, { callee }: Call): void {
  // A policy judges each function by itself, wherever it is stored.
  if (boundaryOf(m).watchedCode) return;
  const when = t.and(some(callee.places, isStoredFunction), t.not(whenAssumed(m, callee.names, () => true)));
  for (const pattern of when === FALSE ? [] : watchedPatterns(m)) {
    const reason = `\`${shownName(callee.names)}\` is a function that other code may have stored, and may make a call of \`${pattern.text}\``;
    noteHiddenCall(m, pattern, t.and(when, t.not(whenMatched(pattern, callee.names))), reason);
  }
}

/** Makes a call with `run`, and checks it against everything that the spec says of calls. */
export function checkedCall(m: Machine, call: Call, run: () => Value): Value {
  const { rules, counted, inClause: isClause } = boundaryOf(m);
  if (m.origin || isClause || (rules.length === 0 && counted.length === 0)) return run();
  const { names } = call.callee;
  for (const pattern of watchedPatterns(m))
    noteHiddenCall(
      m,
      pattern,
      some(names, (name) => mayMatch(pattern, name)),
      `\`${shownName(names)}\` may be a call of \`${pattern.text}\``,
    );
  hideCallsBehind(m, call);
  hideCallsOfStored(m, call);
  const whenMatching = (pattern: CallPattern): Term => m.decide(whenMatched(pattern, names));
  for (const rule of rules) {
    const matched = whenMatching(rule.pattern);
    if (matched !== FALSE) check(m, rule, call, matched);
    else if (isAtSite(m) && call.known?.source !== "built-in") check(m, rule, call, TRUE);
  }
  for (const pattern of counted) if (whenMatching(pattern) !== FALSE) count(m, pattern, whenMatching(pattern));
  // A policy follows few helpers at first, and what one of them gave may hold its guard.
  const whenGuarding = (pattern: CallPattern): Term => {
    const isMember = boundaryOf(m).watchedCode ? some(names, (name) => matchesMembers(pattern, name)) : FALSE;
    return t.or(whenMatching(pattern), m.decide(isMember));
  };
  const matching = rules.flatMap(({ after }) => after).filter(({ pattern }) => whenGuarding(pattern) !== FALSE);
  const started = matching.map((after): GuardCall => {
    const args = boundTo(m, after.params, call.args).map(([name, value]): Bound => [name, asOf(m, m.state, value)]);
    return { after, args, result: bookkeepingCell("outcome", v.UNSET, ++m.serial) };
  });
  m.own(guardCalls).push(...started);
  const result = run();
  for (const guardCall of started) noteReturn(m, guardCall, call, whenGuarding(guardCall.after.pattern), result);
  return result;
}
