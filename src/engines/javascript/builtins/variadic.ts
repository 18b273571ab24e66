// Calls whose arguments are spread from an array of unknown length, such as `Math.max(...xs)` or `list.push(...xs)`.
import * as t from "../../../solver/index.js";
import { solid } from "../language/arrays.js";
import { toNumber } from "../language/convert.js";
import { countUp } from "../loops/loop.js";
import { firstIndex } from "../loops/quantify.js";
import * as n from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { inside, type Seq } from "../state/sequence.js";
import type { Atom, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { extend } from "./array.js";
import { lifted, search } from "./iteration.js";

/** `Math.min` or `Math.max` of a sequence. For a long one, it is the item at some index that no other item beats. */
function extreme(m: Machine, which: "min" | "max", args: Seq): Value {
  const none = n.constant(which === "min" ? Infinity : -Infinity);
  const item = (i: t.Term): Value => v.number(toNumber(m, solid(m, args.at(i))));
  const instance = lifted(m, args, item);
  if (!instance) {
    const best = m.cell(which, v.number(none));
    countUp(
      m,
      () => args,
      {},
      (i) => m.write(best, v.number(n.extreme(which, toNumber(m, m.read(best)), toNumber(m, item(i))))),
    );
    return m.read(best);
  }
  const numAt = (i: t.Term): n.Num => (v.only(instance(i).value) as { num: n.Num } | undefined)?.num ?? none;
  const mayHaveNaN = numAt(m.fresh("k", t.INT)).nan !== t.FALSE;
  const firstNaN = (): n.Num => search(m, args, (i) => v.boolean(numAt(i).nan));
  const hasNaN = mayHaveNaN ? t.not(n.is(firstNaN(), -1)) : t.FALSE;
  return m.cases([
    [t.eq(args.length, n.ZERO), () => v.number(none)],
    [t.and(t.lt(n.ZERO, args.length), hasNaN), () => v.number(Number.NaN)],
    [
      t.and(t.lt(n.ZERO, args.length), t.not(hasNaN)),
      () => {
        const index = m.fresh(which, t.INT);
        const beats = (i: t.Term): t.Term => t.not(n.sameValue(n.extreme(which, numAt(i), numAt(index)), numAt(index)));
        const beaten = firstIndex(m, args.length, (i) => ({ when: instance(i).when, holds: beats(i) }));
        m.know(index, t.and(inside(index, args.length), t.eq(beaten, args.length)));
        return v.number(numAt(index));
      },
    ],
  ]);
}

export function callWithSequence(m: Machine, callee: Atom, self: Value, args: Seq): Value {
  const name = callee.kind === "native" ? callee.name : "";
  const array = v.only(self);
  if (name === "Math.min" || name === "Math.max") return extreme(m, name === "Math.min" ? "min" : "max", args);
  if (/^Array\.prototype\.(push|unshift)$/.test(name) && array?.kind === "object" && array.class === "Array")
    return extend(m, array, args, name.endsWith("push"));
  if (callee.kind === "object" && callee.spread && !callee.vague) return callee.spread(self, args);
  return m.giveUp("spreading an array of unknown length into this call");
}
