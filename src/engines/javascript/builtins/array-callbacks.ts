// The array methods that take a callback.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { filled, itemsOf, solid } from "../language/arrays.js";
import { raiseIf } from "../language/errors.js";
import { toByte } from "../language/properties.js";
import { countUp } from "../loops/loop.js";
import { probe } from "../loops/quantify.js";
import * as n from "../numbers/num.js";
import { ONE, ZERO } from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { inside, listed, part, type Seq } from "../state/sequence.js";
import { existedAt, type State } from "../state/state.js";
import { mentions, substituted } from "../state/terms.js";
import * as v from "../state/value.js";
import { type Obj, of, type Value } from "../state/value.js";
import { flatten } from "./array.js";
import { type BuiltIns, callback, type Method, methodsOf } from "./entry.js";
import { indexValue, lifted, search, select, transform } from "./iteration.js";

interface Visit {
  /** The array as the method found it, which fixes the length. */
  seq: Seq;
  /** An element as it is now. */
  item(index: Term): Value;
  apply(item: Value, index: Term): Value;
}

/** Prepares to call a method's callback on each element of an array. */
function visit(m: Machine, [fn, receiver]: Value[], self: Obj, skipsHoles = true): Visit {
  const seq = itemsOf(m, self);
  const run = callback(m, fn, receiver);
  const original = m.content(self).items;
  const item = (index: Term): Value => {
    const now = m.content(self).items === original ? seq : itemsOf(m, self);
    if (now.length !== seq.length) m.giveUpIf(t.le(now.length, index), "shortening an array while iterating over it");
    return solid(m, skipsHoles ? now.at(index) : filled(now.at(index)));
  };
  return { seq, item, apply: (value, index) => run(value, indexValue(index, seq.most), of(self)) };
}

const mirrored = (seq: Seq, index: Term): Term => t.sub(t.sub(seq.length, ONE), index);

/** Makes `find`, `findIndex`, `findLast` or `findLastIndex`. */
const finder =
  (backwards: boolean, wantsIndex: boolean): Method =>
  (m, args, self) => {
    const { seq, item, apply } = visit(m, args, self, false);
    const indexAt = (i: Term): Term => (backwards ? mirrored(seq, i) : i);
    const before = m.content(self).items;
    const found = search(m, seq, (i) => apply(item(indexAt(i)), indexAt(i)));
    if (wantsIndex)
      return v.number(n.choose(n.is(found, -1), n.constant(-1), n.whole(indexAt(found.value), 0, seq.most)));
    if (m.content(self).items !== before) m.giveUp("changing an array while searching it");
    return m.branch(t.not(n.is(found, -1)), () => item(indexAt(found.value)));
  };

/**
 * States that the result of a pure numeric `reduce` is `f(length)`, where `f` is defined by the callback's step. A loop
 * that adds up the same way can then be proved equal to it.
 */
function nameFold(
  m: Machine,
  from: State,
  length: Term,
  first: n.Num,
  result: n.Num,
  step: (sum: Value, index: Term) => Value,
): void {
  const mayBeNaN = first.nan !== t.FALSE || result.nan !== t.FALSE;
  const startFitsSort = first.value.sort === result.value.sort || n.isWhole(first);
  if (mayBeNaN || result.float || !startFitsSort) return;

  // Placeholders for the sum so far, and for whether that is -0.
  const { serial } = m;
  const sum = m.symbol(`sum${m.probes}`, result.value.sort);
  const minus = m.symbol(`minus${m.probes}`, t.BOOL);
  const soFar = v.number({ value: sum, nan: t.FALSE, minus, ...n.hull(first, result) });
  const known = probe(m, (index) => {
    const start = { ...from, path: from.path.and(inside(index, length)) };
    const { end, writes } = m.aside(start, () => step(soFar, index), true);
    const atom = v.only(end?.value);
    const hasEffects = writes.some(({ target }) => existedAt(target, serial));
    if (hasEffects || atom?.kind !== "number") return undefined;
    const isOfSumAlone = atom.num.nan === t.FALSE && !mentions(atom.num.value, minus);
    return isOfSumAlone ? [atom.num.value, first.value] : undefined;
  });
  if (!known || known.terms[0]?.sort !== sum.sort) return;

  const upTo = (end: Term): Term => m.symbol(known.name, sum.sort, [end]);
  const last = t.sub(length, ONE);
  const atLastStep = new Map([
    [known.index, last],
    [sum, upTo(last)],
  ]);
  const afterLastStep = substituted(known.terms[0], atLastStep);
  const total = upTo(length);
  const startsAtFirst = n.equal(upTo(ZERO), first.value);
  const endsWithStep = t.implies(t.le(ZERO, last), t.eq(upTo(length), afterLastStep));
  m.facts.about(total, t.and(startsAtFirst, endsWithStep));
  m.know(result.value, t.eq(result.value, upTo(length)));
}

const reducer =
  (backwards: boolean): Method =>
  (m, [fn = v.UNDEFINED, initial], self) => {
    const { seq, item } = visit(m, [fn], self);
    if (!initial) raiseIf(m, t.eq(seq.length, ZERO), "TypeError");
    // With no initial value, the first element is the start, and the steps are counted from the second.
    const skipped = initial ? ZERO : ONE;
    const indexAt = (i: Term): Term => (backwards ? mirrored(seq, t.add(i, skipped)) : t.add(i, skipped));
    const first = initial ?? item(indexAt(t.int(-1)));
    const step = (sum: Value, i: Term): Value =>
      callback(m, fn)(sum, item(indexAt(i)), indexValue(indexAt(i), seq.most), of(self));
    const rest = initial ? seq : part(seq, ONE, t.sub(seq.length, ONE));
    const from = m.state;
    const total = m.cell("total", first);
    countUp(
      m,
      () => rest,
      {},
      (i) => m.write(total, step(m.read(total), i)),
    );
    const start = v.only(first);
    const result = v.only(m.read(total));
    const summarised = m.strategy.summarise && !rest.items;
    if (summarised && start?.kind === "number" && result?.kind === "number" && result.num.value.op === "variable")
      nameFold(m, from, rest.length, start.num, result.num, step);
    return m.read(total);
  };

/** The methods that arrays and `Uint8Array`s both have. */
const SHARED: Record<string, Method> = {
  every: (m, args, self) => {
    const { seq, item, apply } = visit(m, args, self);
    const firstFailure = search(m, seq, (i) => v.boolean(t.not(v.truthy(apply(item(i), i)))));
    return v.boolean(n.is(firstFailure, -1));
  },
  some: (m, args, self) => {
    const { seq, item, apply } = visit(m, args, self);
    const firstMatch = search(m, seq, (i) => apply(item(i), i));
    return v.boolean(t.not(n.is(firstMatch, -1)));
  },
  find: finder(false, false),
  findIndex: finder(false, true),
  findLast: finder(true, false),
  findLastIndex: finder(true, true),
  forEach: (m, args, self) => {
    const { seq, item, apply } = visit(m, args, self);
    const work = (i: Term): Value => apply(item(i), i);
    if (!lifted(m, seq, work)) countUp(m, () => seq, {}, work);
    return undefined;
  },
  map: (m, args, self) => {
    const { seq, item, apply } = visit(m, args, self);
    return transform(m, seq, self.class, (i) =>
      self.class === "Array" ? apply(item(i), i) : toByte(m, apply(item(i), i)),
    );
  },
  filter: (m, args, self) => {
    const { seq, item, apply } = visit(m, args, self);
    return select(m, seq, self.class, item, apply);
  },
  reduce: reducer(false),
  reduceRight: reducer(true),
};

export const ARRAY_CALLBACKS: BuiltIns = {
  ...methodsOf("TypedArray", "Uint8Array", SHARED),
  ...methodsOf("Array", "Array", {
    ...SHARED,
    flatMap: (m, args, self) => {
      const { seq, item, apply } = visit(m, args, self);
      const result = m.allocate("Array", { items: listed([]) });
      countUp(
        m,
        () => seq,
        {},
        (i) => flatten(m, result, listed([apply(item(i), i)]), 1),
      );
      return of(result);
    },
  }),
};
