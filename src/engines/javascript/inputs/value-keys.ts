// Turns values into arguments of uninterpreted functions, so that equal values give equal results. That is how a map's
// entry depends on its key, and a pure call's result on its arguments.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { identityOf } from "../numbers/arbitrary.js";
import { momentOf } from "../outside/boundary.js";
import type { Machine } from "../state/machine.js";
import { type Atom, outsidesIn, type Value } from "../state/value.js";

/** A key as arguments of a function, and a name for their sorts. */
export function keyTerms(m: Machine, key: Atom): [string, Term[]] {
  if (key.kind === "number") return [key.num.float ? "float" : "number", identityOf(key.num)];
  if (key.kind === "object") return key.input && !key.vague ? ["object", [key.input.id]] : [m.freshName("object"), []];
  return "term" in key ? [key.kind, [key.term]] : [key.kind === "native" ? key.name : key.kind, []];
}

/** Equal lists of terms mean equal values, though not the other way round. */
export function wholeValue(m: Machine, value: Value): [string, t.Term[]] {
  const [outside] = outsidesIn(value);
  if (outside && value.every(({ atom }) => atom.outside === outside)) return ["outside", [outside.id]];
  const parts = value.map(({ guard, atom }) => [guard, ...keyTerms(m, atom)] as const);
  return [`[${parts.map(([, kind]) => kind)}]`, parts.flatMap(([guard, , terms]) => [guard, ...terms])];
}

/** One Int for a value, which is the same for equal values of whichever cases. */
export function valueKey(m: Machine, value: Value): t.Term {
  const keyOf = (atom: Value[number]["atom"]): t.Term => {
    const [kind, terms] = keyTerms(m, atom);
    return m.symbol(`key of ${kind}`, t.INT, terms);
  };
  const [last, ...others] = value.toReversed();
  return others.reduce((rest, { guard, atom }) => t.ite(guard, keyOf(atom), rest), last ? keyOf(last.atom) : t.int(0));
}

/**
 * The terms on which the outcome of a deterministic call depends. With an object among them, so does the time of the
 * call.
 */
export function argumentKey(m: Machine, args: readonly Value[]): { kinds: string; terms: t.Term[] } {
  const terms = args.map((arg) => valueKey(m, arg));
  if (!args.flat().some(({ atom }) => atom.kind === "object")) return { kinds: `${args.length}`, terms };
  if (m.state.log) return { kinds: m.freshName("written"), terms };
  return { kinds: `${args.length} at a time`, terms: [...terms, momentOf(m).value] };
}
