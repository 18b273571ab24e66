// A recursive call is replaced by what is being proved of the function, which is induction on the depth of calls.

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
import type { Machine } from "../state/machine.js";
import { scopeOf } from "../state/scope.js";
import { after, type Seq } from "../state/sequence.js";
import { holds, type Value } from "../state/value.js";
import { anyHolds, scopeFor, truthOf } from "./run.js";

const HELP = "A recursive call is known only by the function's own contract: widen that until it covers the call.";

/** The arguments of a recursive call, which must be ones that the claim covers. */
function admitted(m: Machine, { params, requires }: Domain, self: Value, given: Seq): Value[] {
  m.met.add("summarised");
  const skipped = params[0]?.name === "this" ? 1 : 0;
  if (!params.at(-1)?.rest)
    m.giveUpIf(
      t.lt(t.int(params.length - skipped), given.length),
      "a recursive call with more arguments than the contract has",
      HELP,
    );
  const args = params.map(({ rest }, i) => {
    if (i < skipped) return self;
    return rest ? arrayOf(m, after(given, i - skipped)) : elementAt(m, given, t.int(i - skipped));
  });
  const outside = (what: string): never => m.gap({ reason: `a recursive call may break ${what}`, help: HELP });
  const { rules, counted, isObserved } = boundaryOf(m);
  // The contract says nothing of the calls that the function makes, or of what it lets the outside change.
  if (rules.length + counted.length > 0 || (isObserved && m.met.has("outside")))
    m.giveUp("a recursive call in a function that calls the outside");
  if (m.state.log) m.giveUp("a recursive call after a write to an argument");
  for (const [i, { name, type }] of params.entries()) {
    const arg = args[i] as Value;
    m.branch(mayViolate(m, arg, type), () => outside(`the type of \`${name}\``));
    if (!holdsObjects(type)) continue;
    share(m, arg);
    if (i >= skipped)
      m.giveUpIf(mayBeIrregular(m, arg, type), `a recursive call whose \`${name}\` is not plain data of its type`);
  }
  const scope = scopeFor(m, params, args);
  const clause = (what: string, run: () => undefined): void =>
    void m.catching(
      ({ kind }) => kind === "throw",
      run,
      () => outside(what),
    );
  for (const { expr, text } of requires)
    clause(`\`${text}\``, () => void m.branch(t.not(truthOf(m, expr, scope)), () => outside(`\`${text}\``)));
  return args;
}

/** It stands only if the whole contract is proved. */
export function byContract(
  m: Machine,
  behaviour: Behaviour,
  self: Value,
  given: Seq,
  promised: boolean,
  note: (args: Value[]) => void,
): Value {
  m.approximate("a recursive call, which is known only by the function's own contract");
  const args = admitted(m, behaviour, self, given);
  note(args);
  const scope = scopeFor(m, behaviour.params, args);
  const outcome = (): Value => {
    const throws = t.or(anyHolds(m, behaviour.throws, scope), behaviour.mayThrow ? m.fresh("throws", t.BOOL) : t.FALSE);
    m.branch(throws, () => m.leave("throw", arbitraryValue(m, "error")));
    const result = arbitraryValue(m, "result", behaviour.result);
    const assume = (): undefined =>
      void behaviour.ensures.map(({ expr }) => m.assume(truthOf(m, expr, scopeOf(m, [["result", result]], scope))));
    m.catching(
      ({ kind }) => kind === "throw",
      assume,
      () => m.abandon(),
    );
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
  if (domain.params[0]?.name !== "this")
    m.giveUpIf(
      holds(self, ({ kind }) => kind !== "undefined"),
      "a recursive call on an object",
    );
  const outcome = ([next, ...others]: Value[], keys: [string, t.Term[]][]): Value => {
    if (next) return m.split(next, (atom) => outcome(others, [...keys, keyTerms(m, atom)]));
    const name = `again(${keys.map(([kind]) => kind)})`;
    const args = keys.flatMap(([, terms]) => terms);
    const any = (part: string, type: Type): Value =>
      freshValue(m, type, { name: `${name} ${part}`, args, valid: m.path.term, root: "", foreign: true });
    return m.branch(
      m.symbol(`${name} throws`, t.BOOL, args),
      () => m.leave("throw", any("error", UNKNOWN)),
      () => any("result", result),
    );
  };
  return outcome(admitted(m, domain, self, given), []);
}
