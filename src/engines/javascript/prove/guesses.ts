// Invariants made from a contract: each part of `ensures`, said of a variable in place of the result, and of the
// work done so far in place of an array or a count.
//
// From `ensures result <= xs.length`, and a loop that counts `i` up and writes `found`, come the guesses
// `found <= xs.length` and `found <= xs.slice(0, i).length`.

import { bare } from "../../../ir/bare-type.js";
import type { Expr } from "../../../ir/syntax.js";
import type { Behaviour, Type } from "../../../ir/type.js";
import { conjunctsOf, freeLocals } from "../../../ir/walk.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { clamped } from "../builtins/entry.js";
import { arrayOf, isList, itemsOf } from "../language/arrays.js";
import type { Observed } from "../loops/candidates.js";
import { ONE, SAFE, whole, ZERO } from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { scopeOf } from "../state/scope.js";
import { part } from "../state/sequence.js";
import type { Value } from "../state/value.js";
import * as v from "../state/value.js";
import { scopeFor, truthOf } from "./run.js";

const MAX_GUESSES = 48;

/** What an argument would be if the work ended at `done`. */
function shortened(m: Machine, arg: Value): ((done: Term) => Value)[] {
  const atom = v.only(arg);
  const count = (done: Term): Value => {
    m.giveUpIf(t.not(t.and(t.le(t.int(-SAFE), done), t.le(done, t.int(SAFE)))), "so large a count");
    return v.number(whole(done, -SAFE, SAFE));
  };
  if (atom?.kind === "number") return [count, (done) => count(t.sub(done, ONE))];
  if (atom?.kind === "string") return [(done) => v.string(t.str.substr(atom.term, ZERO, done))];
  if (atom?.kind !== "object" || !isList(atom)) return [];
  return [(done) => arrayOf(m, part(itemsOf(m, atom), ZERO, clamped(m, done, itemsOf(m, atom).length)), atom.class)];
}

const PRIMITIVE_TYPES = ["int", "number", "string", "boolean", "bigint"];

/** A rough test, which only tells objects from primitives. */
function mayBeResult(value: Value, type: Type): boolean {
  const holdsObject = value.some(({ atom }) => atom.kind === "object");
  return type.kind === "union" || holdsObject !== PRIMITIVE_TYPES.includes(type.kind);
}

/** Gives the parameters that a guess replaces, with their values in the current state. */
type Replacement = () => [name: string, value: Value][];

/** `places` are what a loop writes, and each of `progress` gives the value of one of its counters. */
export function guessesFrom(
  m: Machine,
  behaviour: Behaviour,
  args: Value[],
): (places: Observed[], progress: (() => Term)[]) => (() => Term)[] {
  const { params } = behaviour;
  const resultType = bare(behaviour.result);

  const replacementsOf = (used: ReadonlySet<string>, progress: (() => Term)[]): Replacement[] => {
    const shorter = params.flatMap(({ name }, i) =>
      used.has(name) ? shortened(m, args[i] as Value).map((make) => ({ name, make })) : [],
    );
    const replacements: Replacement[] = [() => []];
    for (const done of progress) for (const { name, make } of shorter) replacements.push(() => [[name, make(done())]]);
    return replacements;
  };

  const holdsOf = (expr: Expr, place: Observed | undefined, replacement: Replacement): Term => {
    const result = place?.read() ?? v.UNDEFINED;
    if (place && !mayBeResult(result, resultType)) return t.FALSE;
    const scope = scopeOf(m, [["result", result], ...replacement()], scopeFor(m, params, args));
    return truthOf(m, expr, scope);
  };

  return (places, progress) => {
    const guesses: (() => Term)[] = [];
    for (const expr of behaviour.ensures.flatMap((clause) => conjunctsOf(clause.expr))) {
      const used = freeLocals(expr);
      const replacements = replacementsOf(used, progress);
      for (const place of used.has("result") ? places : [undefined])
        for (const replacement of replacements) guesses.push(() => holdsOf(expr, place, replacement));
    }
    return guesses.slice(0, MAX_GUESSES);
  };
}
