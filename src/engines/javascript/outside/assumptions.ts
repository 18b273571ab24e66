// Applies the spec's `assume` declarations to an outside call: which effects it lacks, and what holds of its result.
import type { Assumption } from "../../../ir/calls.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import { mayViolate } from "../inputs/conforms.js";
import { arrayOf, elementAt } from "../language/arrays.js";
import type { Machine } from "../state/machine.js";
import { scopeOf } from "../state/scope.js";
import { after, type Seq } from "../state/sequence.js";
import type { Guarded, Name } from "../state/trail.js";
import type { Value } from "../state/value.js";
import * as v from "../state/value.js";
import { boundaryOf, inClause } from "./boundary.js";
import { whenMatched } from "./names.js";

/** What a call is known not to do. */
export interface Effects {
  /** It changes nothing that it is handed, then or later. */
  readOnly?: boolean;
  /** It changes nothing at all. */
  isQuiet?: boolean;
  neverFails?: boolean;
  /** It gives equal outcomes for equal arguments. */
  isDeterministic?: boolean;
  /** A comparison ignores it. */
  isHarmless?: boolean;
}

export function effectsOf(assumed: readonly Assumption[]): Effects {
  const isDeterministic = assumed.some(({ pure }) => pure);
  const isHarmless = assumed.some(({ harmless }) => harmless);
  const isQuiet = isDeterministic || isHarmless;
  const readOnly = assumed.some(({ modifiesNone }) => modifiesNone);
  return { readOnly, isQuiet, neverFails: isQuiet, isDeterministic, isHarmless };
}

/** The condition under which an assumption that passes `wanted` applies to a call with these names. */
export function whenAssumed(m: Machine, names: Guarded<Name>, wanted: (each: Assumption) => boolean): Term {
  const assumptions = boundaryOf(m).assumptions.filter((each) => !each.constant && wanted(each));
  return m.decide(t.anyOf(assumptions.map(({ pattern }) => whenMatched(pattern, names))));
}

/** Runs `use` with the assumptions that apply to a call, once for each set of them that its names may select. */
export function withAssumptions(m: Machine, names: Guarded<Name>, use: (assumed: Assumption[]) => Value): Value {
  const { assumptions, used } = boundaryOf(m);
  const select = ([next, ...others]: readonly Assumption[], chosen: Assumption[]): Value => {
    if (!next) return use(chosen);
    const applies = (): Value => {
      used.add(next);
      return select(others, [...chosen, next]);
    };
    return m.branch(whenMatched(next.pattern, names), applies, () => select(others, chosen));
  };
  const candidates = assumptions.filter((each) => !each.constant && whenMatched(each.pattern, names) !== FALSE);
  return select(candidates, []);
}

/** The arguments of a call by the names of a signature's parameters. */
function boundArguments(m: Machine, { signature }: Assumption, args: Seq): [string, Value][] {
  return (signature?.params ?? []).map(({ name, rest }, i) => [
    name,
    rest ? arrayOf(m, after(args, i)) : elementAt(m, args, t.int(i)),
  ]);
}

/** The condition under which the arguments fit an assumed signature. It says nothing about other calls. */
export function whenFitting(m: Machine, assumption: Assumption, args: Seq): Term {
  const values = boundArguments(m, assumption, args);
  const types = assumption.signature?.params.map(({ type }) => type) ?? [];
  const misfits = inClause(m, () => types.map((type, i) => mayViolate(m, values[i]?.[1] as Value, type)));
  return t.not(t.anyOf(misfits));
}

/** Goes on only where an assumption's `ensures` hold. One that throws says nothing. */
export function assumeEnsures(m: Machine, assumption: Assumption, args: Seq, result: Value): void {
  const scope = scopeOf(m, [...boundArguments(m, assumption, args), ["result", result]]);
  for (const { expr } of assumption.ensures)
    m.catching(
      ({ kind }) => kind === "throw",
      () => void m.assume(v.truthy(inClause(m, () => m.language.evaluate(m, expr, scope)))),
    );
}
