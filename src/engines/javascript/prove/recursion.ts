// Replaces a recursive call by what is being proved of the function. This is induction on the depth of calls.
//
// Take `sum(n)`, with `requires n >= 0` and `ensures result >= 0`. At the call `sum(n - 1)`, the prover first shows that
// `n - 1 >= 0`. It then goes on with an arbitrary result, of which it knows only that it is not negative.

import type { Behaviour, Domain, Type } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import { mayBeIrregular, mayViolate } from "../inputs/conforms.js";
import { arbitraryValue, freshValue } from "../inputs/fresh.js";
import { holdsObjects, share } from "../inputs/sharing.js";
import { keyTerms } from "../inputs/value-keys.js";
import { arrayOf, elementAt } from "../language/arrays.js";
import { promiseOf } from "../language/promises.js";
import { boundaryOf } from "../outside/boundary.js";
import { UNKNOWN } from "../outside/values.js";
import { waitState } from "../state/call-stack.js";
import type { Exit, Machine } from "../state/machine.js";
import { scopeOf } from "../state/scope.js";
import { after, type Seq } from "../state/sequence.js";
import { holds, type Value } from "../state/value.js";
import { anyHolds, scopeFor, truthOf } from "./run.js";

const HELP = "A recursive call is known only by the function's own contract: widen that until it covers the call.";

const isThrow = ({ kind }: Exit): boolean => kind === "throw";

/** Ends this path with a gap, because the claim says nothing about such a call. */
function notCovered(m: Machine, what: string): never {
  return m.gap({ reason: `a recursive call may break ${what}`, help: HELP });
}

/** One value for each parameter. A contract on a method may list `this` as its first. */
function argumentsFor(m: Machine, params: Domain["params"], self: Value, given: Seq): Value[] {
  const firstArgument = params[0]?.name === "this" ? 1 : 0;
  if (!params.at(-1)?.rest) {
    const hasTooMany = t.lt(t.int(params.length - firstArgument), given.length);
    m.giveUpIf(hasTooMany, "a recursive call with more arguments than the contract has", HELP);
  }
  return params.map(({ rest }, i) => {
    if (i < firstArgument) return self;
    const position = i - firstArgument;
    return rest ? arrayOf(m, after(given, position)) : elementAt(m, given, t.int(position));
  });
}

/** The contract says nothing of the calls that the function makes, or of what it lets the outside change. */
function giveUpOnEffects(m: Machine): void {
  const { rules, counted, isObserved } = boundaryOf(m);
  const watchesCalls = rules.length > 0 || counted.length > 0;
  if (watchesCalls || (isObserved && m.met.has("outside")))
    m.giveUp("a recursive call in a function that calls the outside");
  if (m.state.log) m.giveUp("a recursive call after a write to an argument");
}

function checkTypes(m: Machine, params: Domain["params"], args: Value[]): void {
  for (const [i, { name, type }] of params.entries()) {
    const arg = args[i] as Value;
    m.branch(mayViolate(m, arg, type), () => notCovered(m, `the type of \`${name}\``));
    if (!holdsObjects(type)) continue;
    share(m, arg);
    const isReceiver = i === 0 && name === "this";
    if (!isReceiver)
      m.giveUpIf(mayBeIrregular(m, arg, type), `a recursive call whose \`${name}\` is not plain data of its type`);
  }
}

/** A precondition is broken where it is false, and also where it throws. */
function checkPreconditions(m: Machine, { params, requires }: Domain, args: Value[]): void {
  const scope = scopeFor(m, params, args);
  for (const { expr, text } of requires) {
    const broken = (): never => notCovered(m, `\`${text}\``);
    const check = (): undefined => void m.branch(t.not(truthOf(m, expr, scope)), broken);
    m.catching(isThrow, check, broken);
  }
}

/** The arguments of a recursive call. Each path on which the claim may not cover them ends with a gap. */
function coveredArguments(m: Machine, domain: Domain, self: Value, given: Seq): Value[] {
  m.met.add("summarised");
  const args = argumentsFor(m, domain.params, self, given);
  giveUpOnEffects(m);
  checkTypes(m, domain.params, args);
  checkPreconditions(m, domain, args);
  return args;
}

/** The outcome of a recursive call as the contract describes it. This is sound only if the whole contract is proved. */
export function byContract(
  m: Machine,
  behaviour: Behaviour,
  self: Value,
  given: Seq,
  promised: boolean,
  note: (args: Value[]) => void,
): Value {
  m.approximate("a recursive call, which is known only by the function's own contract");
  const args = coveredArguments(m, behaviour, self, given);
  note(args);
  const scope = scopeFor(m, behaviour.params, args);
  const outcome = (): Value => {
    const mustThrow = anyHolds(m, behaviour.throws, scope);
    const choosesToThrow = behaviour.mayThrow ? m.fresh("throws", t.BOOL) : t.FALSE;
    m.branch(t.or(mustThrow, choosesToThrow), () => m.leave("throw", arbitraryValue(m, "error")));
    const result = arbitraryValue(m, "result", behaviour.result);
    const assumePostconditions = (): undefined => {
      for (const { expr } of behaviour.ensures) {
        const withResult = scopeOf(m, [["result", result]], scope);
        m.assume(truthOf(m, expr, withResult));
      }
    };
    // A result on which a postcondition throws is not one that the contract allows.
    m.catching(isThrow, assumePostconditions, () => m.abandon());
    return result;
  };
  return promised ? promiseOf(m, outcome, m.own(waitState).awaited) : outcome();
}

/**
 * In a comparison, both sides' recursive calls are one uninterpreted function (Godlin and Strichman, "Regression
 * verification"). That stands only if neither side has any effect, and each keeps to the type of the result.
 */
export function byCounterpart(m: Machine, domain: Domain, result: Type, self: Value, given: Seq): Value {
  m.approximate("a recursive call, which must be made with the same arguments on both sides");
  if (domain.params[0]?.name !== "this") {
    const hasReceiver = holds(self, ({ kind }) => kind !== "undefined");
    m.giveUpIf(hasReceiver, "a recursive call on an object");
  }
  // There is one function for each combination of the arguments' kinds, so each argument is split by kind in turn.
  const splitByKind = ([next, ...others]: Value[], keys: Key[]): Value => {
    if (!next) return uninterpretedOutcome(m, keys, result);
    return m.split(next, (atom) => splitByKind(others, [...keys, keyTerms(m, atom)]));
  };
  return splitByKind(coveredArguments(m, domain, self, given), []);
}

/** An argument's kind, and the terms that tell it from others of that kind. */
type Key = [kind: string, terms: t.Term[]];

/** Returns or throws an arbitrary value, which is the same whenever the arguments are. */
function uninterpretedOutcome(m: Machine, keys: Key[], result: Type): Value {
  const name = `again(${keys.map(([kind]) => kind)})`;
  const args = keys.flatMap(([, terms]) => terms);
  const arbitrary = (part: string, type: Type): Value =>
    freshValue(m, type, { name: `${name} ${part}`, args, valid: m.path.term, root: "", foreign: true });
  return m.branch(
    m.symbol(`${name} throws`, t.BOOL, args),
    () => m.leave("throw", arbitrary("error", UNKNOWN)),
    () => arbitrary("result", result),
  );
}
