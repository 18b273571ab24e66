// Invariants made from a contract: each part of `ensures`, said of a variable in place of the result, and of the
// work done so far in place of an array or a count.

import { bare } from "../../../ir/bare-type.js";
import type { Behaviour } from "../../../ir/type.js";
import { freeLocals } from "../../../ir/walk.js";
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
import { conjunctsOf } from "./waiting.js";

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

export function guessesFrom(
  m: Machine,
  behaviour: Behaviour,
  args: Value[],
): (places: Observed[], progress: (() => Term)[]) => (() => Term)[] {
  const { params } = behaviour;
  const wanted = bare(behaviour.result);
  const fits = (value: Value): boolean => {
    const objects = value.some(({ atom }) => atom.kind === "object");
    return wanted.kind === "union" || objects !== /^(int|number|string|boolean|bigint)$/.test(wanted.kind);
  };
  return (places, progress) =>
    behaviour.ensures
      .flatMap(({ expr }) => conjunctsOf(expr))
      .flatMap((expr) => {
        const used = freeLocals(expr);
        const shorter = params.flatMap(({ name }, i) =>
          used.has(name) ? shortened(m, args[i] as Value).map((make) => ({ name, make })) : [],
        );
        const changes = [
          () => [],
          ...progress.flatMap((done) =>
            shorter.map(({ name, make }) => (): [string, Value][] => [[name, make(done())]]),
          ),
        ];
        return (used.has("result") ? places : [undefined]).flatMap((place) =>
          changes.map((change) => (): Term => {
            const result = place?.read() ?? v.UNDEFINED;
            if (place && !fits(result)) return t.FALSE;
            return truthOf(m, expr, scopeOf(m, [["result", result], ...change()], scopeFor(m, params, args)));
          }),
        );
      })
      .slice(0, MAX_GUESSES);
}
