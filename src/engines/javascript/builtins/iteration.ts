// The three ways in which built-ins go through a sequence: `search`, `transform` and `select`, as in `find`, `map` and
// `filter`.
//
// A short sequence, or a callback with effects, is run as an ordinary loop. Otherwise the callback is run once on an
// arbitrary index (`lift`), and the result is described for every index at once.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { arrayOf, itemsOf, setItems, tightened } from "../language/arrays.js";
import { countUp } from "../loops/loop.js";
import { firstIndex, type Instance, lift, probe } from "../loops/quantify.js";
import { countParts, recurrences } from "../loops/recurrence.js";
import * as n from "../numbers/num.js";
import { ONE, ZERO } from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { concatenated, inside, listed, type Seq, sequence } from "../state/sequence.js";
import { predates, substituted } from "../state/terms.js";
import * as v from "../state/value.js";
import { type Obj, of, type Value } from "../state/value.js";

type Work = (index: Term) => Value;

const MAX_UNROLLED = 16;
const MAX_ORDERED_PICKS = 8;

export const indexValue = (index: Term, most: number): Value => v.number(n.whole(index, 0, Math.max(most - 1, 0)));

/** Whether this strategy takes the sequence all at once. */
export const isLong = (m: Machine, seq: Seq): boolean =>
  m.strategy.summarise && !seq.items && tightened(m, seq).most > Math.min(MAX_UNROLLED, m.strategy.unroll);

/** What `work` gives at each index, if the sequence is taken all at once. */
export function lifted(m: Machine, seq: Seq, work: Work): ((index: Term) => Instance) | undefined {
  return isLong(m, seq) ? lift(m, seq.length, work, false)?.at : undefined;
}

/** The first index at which `test` is truthy, or -1. */
export function search(m: Machine, seq: Seq, test: Work): n.Num {
  const all = isLong(m, seq) ? lift(m, seq.length, test, true) : undefined;
  if (all) {
    // The search ends at the first element that passes the test or makes it throw.
    const first = firstIndex(m, seq.length, (i) => {
      const { when, value, throws } = all.at(i);
      return { when: t.or(when, throws), holds: t.or(throws, v.truthy(value)) };
    });
    all.throwIf(t.and(t.lt(first, seq.length), all.at(first).throws));
    return n.choose(t.lt(first, seq.length), n.whole(first, 0, seq.most - 1), n.constant(-1));
  }
  const label = {};
  const found = m.catching(
    (exit) => exit.label === label,
    () => {
      countUp(
        m,
        () => seq,
        {},
        (i) => void m.branch(v.truthy(test(i)), () => m.leave("break", indexValue(i, seq.most), label)),
      );
      return v.number(-1);
    },
  );
  return (v.only(found) as { num: n.Num }).num;
}

function push(m: Machine, array: Obj, value: Value): undefined {
  setItems(m, array, concatenated(itemsOf(m, array), listed([value])));
}

/** A new array of what `work` gives at each index. */
export function transform(m: Machine, seq: Seq, kind: Obj["class"], work: Work): Value {
  const instance = lifted(m, seq, work);
  if (instance)
    return arrayOf(
      m,
      sequence(seq.length, seq.most, (i) => instance(i).value),
      kind,
    );
  const result = m.allocate(kind, { items: listed([]) });
  countUp(
    m,
    () => seq,
    {},
    (i) => push(m, result, work(i)),
  );
  return of(result);
}

/** A function `upTo(end)` that counts the indices below `end` which pass. Equal tests get the same function. */
function counting(m: Machine, passes: (index: Term) => Term): { upTo(end: Term): Term; name: string } {
  const known = probe(m, (index) => [passes(index)]);
  const name = known?.name ?? m.freshName("count");
  const symbol = (end: Term): Term => m.symbol(name, t.INT, [end]);
  const bounded = (end: Term): Term =>
    t.implies(t.le(ZERO, end), t.and(t.le(ZERO, symbol(end)), t.le(symbol(end), end)));
  const upTo = (end: Term): Term => {
    const count = symbol(end);
    const last = t.sub(end, ONE);
    m.facts.about(count, bounded(end));
    const step = known && t.ite(substituted(known.terms[0] as Term, new Map([[known.index, last]])), ONE, ZERO);
    if (step)
      m.facts.about(count, t.and(bounded(last), t.implies(t.le(ZERO, last), t.eq(count, t.add(symbol(last), step)))));
    return count;
  };
  if (known && predates(known.terms[0] as Term, 0))
    m.own(recurrences).values.push({ kind: "number", indexed: false, after: (done) => countParts(upTo(done)).terms });
  return { upTo, name };
}

/**
 * A new array of the items that pass a test. For a long sequence its length is the count of those, and its item `j` is
 * the old item at `source(j)`, which passes and which rises with `j`.
 */
export function select(
  m: Machine,
  seq: Seq,
  kind: Obj["class"],
  item: Work,
  test: (item: Value, index: Term) => Value,
): Value {
  const instance = lifted(m, seq, (i) => test(item(i), i));
  if (!instance) {
    const result = m.allocate(kind, { items: listed([]) });
    countUp(
      m,
      () => seq,
      {},
      (i) => {
        const value = item(i);
        m.branch(v.truthy(test(value, i)), () => push(m, result, value));
      },
    );
    return of(result);
  }
  const passes = (i: Term): Term => v.truthy(instance(i).value);
  const comesOut = (i: Term, wanted: boolean): Term =>
    t.implies(instance(i).when, wanted ? passes(i) : t.not(passes(i)));
  const { upTo, name } = counting(m, passes);
  const count = upTo(seq.length);
  const path = m.path.term;
  const indicesRead: Term[] = [];
  /** The index that the `j`-th kept item came from. */
  const sourceOf = (j: Term): Term => {
    const source = m.symbol(`${name}.source`, t.INT, [j]);
    if (indicesRead.some((other) => t.same(other, j))) return source;
    m.spend(indicesRead.length);
    const ordered = indicesRead
      .slice(0, MAX_ORDERED_PICKS)
      .map((other) => t.implies(inside(other, count), t.eq(t.lt(other, j), t.lt(sourceOf(other), source))));
    indicesRead.push(j);
    const room = t.and(t.le(j, source), t.le(t.sub(count, j), t.sub(seq.length, source)));
    m.facts.later(source, () => [
      t.implies(t.and(path, inside(j, count)), t.and(room, comesOut(source, true), ...ordered)),
    ]);
    return source;
  };
  // If the result is shorter, some item fails the test. And each item that passes has a place in the result.
  const dropped = m.fresh("dropped", t.INT);
  m.know(count, t.implies(t.lt(count, seq.length), t.and(inside(dropped, seq.length), comesOut(dropped, false))));
  m.know(count, t.implies(t.lt(ZERO, count), inside(sourceOf(ZERO), seq.length)));
  m.facts.always(count, dropped, [instance(dropped).when, passes(dropped)], (i) => {
    const place = m.symbol(name, t.INT, [i]);
    const kept = t.and(inside(place, count), t.eq(m.symbol(`${name}.source`, t.INT, [place]), i));
    return t.implies(
      t.and(path, inside(i, seq.length), instance(i).when),
      t.ite(passes(i), kept, t.lt(count, seq.length)),
    );
  });
  const at = (j: Term): Value => {
    // Whoever reads an item needs what is known of the count.
    m.facts.about(sourceOf(j), t.implies(t.and(path, t.le(ZERO, seq.length)), t.le(count, seq.length)));
    return seq.at(sourceOf(j));
  };
  return arrayOf(m, sequence(count, seq.most, at), kind);
}
