// Sorting. The result is some permutation, which is known to be in order only if the comparison is a consistent one.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { arrayOf, itemsOf, setItems, solid } from "../language/arrays.js";
import { textOf, toNumber } from "../language/convert.js";
import { binary } from "../language/operators.js";
import { subtract } from "../numbers/arithmetic.js";
import * as n from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { inside, listed, type Seq, sequence } from "../state/sequence.js";
import { existedAt } from "../state/state.js";
import * as v from "../state/value.js";
import { type Obj, of, UNDEFINED, type Value } from "../state/value.js";
import { type BuiltIns, callback, type Method, methodsOf } from "./entry.js";

type Compare = (a: Value, b: Value) => n.Num;

const MAX_COMPARED = 100;
const MAX_ORDERED_PICKS = 10;

/** Sorts items whose comparisons all come out as constants and are consistent. Returns nothing otherwise. */
function sortKnown(m: Machine, items: readonly Value[], compare: Compare): Value[] | undefined {
  if (items.length > MAX_COMPARED || items.some((item) => item.length !== 1)) return undefined;
  const present = items.filter((item) => v.only(item)?.kind !== "undefined");
  const { serial } = m;
  let signs: (number | undefined)[][] = [];
  const compareAll = (): undefined => {
    signs = present.map((a, i) => present.map((b, j) => (i === j ? 0 : compare(a, b).known)));
  };
  const { end, exits, gaps, writes } = m.aside(m.state, compareAll, true);
  const alwaysReturns = end !== undefined && exits.length === 0 && gaps.length === 0;
  const hasEffects = writes.some(({ target }) => existedAt(target, serial));
  if (!alwaysReturns || hasEffects || signs.flat().includes(undefined)) return undefined;

  const sign = (i: number, j: number): number => Math.sign(signs[i]?.[j] || 0);
  // An item's rank is how many come before it. A consistent comparison agrees with the ranks on every pair.
  const ranks = present.map((_, i) => present.filter((_, j) => sign(j, i) < 0).length);
  const isConsistent = ranks.every((a, i) => ranks.every((b, j) => Math.sign(a - b) === sign(i, j)));
  if (!isConsistent) return undefined;
  const order = [...present.keys()].sort((i, j) => sign(i, j));
  return [...order.map((i) => present[i] as Value), ...items.slice(present.length).map(() => UNDEFINED)];
}

/** Tries the comparison on two arbitrary items. Gives 1 if it is `a - b`, -1 if it is `b - a`, and 0 for any other. */
function direction(m: Machine, seq: Seq, compare: Compare): number {
  const i = m.fresh("i", t.INT);
  const j = m.fresh("j", t.INT);
  const { serial } = m;
  let found = 0;
  const trial = m.aside(m.state, () => {
    m.assume(t.and(inside(i, seq.length), inside(j, seq.length), t.not(t.eq(i, j))));
    const a = solid(m, seq.at(i));
    const b = solid(m, seq.at(j));
    m.assume(t.and(...[a, b].map((item) => v.holds(item, ({ kind }) => kind !== "undefined"))));
    const result = compare(a, b);
    const x = v.only(a);
    const y = v.only(b);
    if (x?.kind !== "number" || y?.kind !== "number" || result.nan !== t.FALSE) return undefined;
    if (result.value === subtract(m, x.num, y.num).value) found = 1;
    else if (result.value === subtract(m, y.num, x.num).value) found = -1;
    return undefined;
  });
  if (trial.writes.some(({ target }) => existedAt(target, serial))) m.giveUp("sorting by a comparison that writes");
  const thrown = trial.exits.map(({ state }) => ({
    reason: "the comparison of a `sort` may throw",
    at: m.at,
    when: state.path.term,
  }));
  m.adopt({ gaps: [...trial.gaps, ...thrown], summaries: trial.summaries });
  return v.only(seq.at(i))?.kind === "number" ? found : 0;
}

/**
 * An arbitrary permutation of a sequence. Item `j` comes from index `source(j)`, and `place` is the inverse of that.
 * Unless `order` is 0, the items that are read are stated to be in that order.
 */
function permuted(m: Machine, seq: Seq, order: number): Seq {
  if (order === 0) m.approximate("the order after `sort`");
  const name = m.freshName("sorted");
  const path = m.path.term;
  const sourceOf = (i: Term): Term => m.symbol(`${name}.source`, t.INT, [i]);
  const placeOf = (i: Term): Term => m.symbol(`${name}.place`, t.INT, [i]);
  const valueAt = (source: Term): Term => (v.only(seq.at(source)) as { num: n.Num }).num.value;
  // Every item's fact mentions this, so a query that reads any item also gets the facts about the places.
  const subject = m.symbol(name, t.BOOL);
  const picks: Term[] = [];
  /** Gives `source(j)`, and states its facts when item `j` is first read. */
  const pick = (j: Term): Term => {
    // Each pick reads several items of the sequence below, so sorting again and again multiplies them.
    m.spend(1);
    const source = sourceOf(j);
    if (picks.some((other) => t.same(other, j))) return source;
    const ordered = (order === 0 ? [] : picks.slice(0, MAX_ORDERED_PICKS)).map((other) => {
      const a = valueAt(sourceOf(other));
      const b = valueAt(source);
      const low = order > 0 ? a : b;
      const high = order > 0 ? b : a;
      return t.implies(inside(other, seq.length), t.ite(t.le(other, j), n.atMost(low, high), n.atMost(high, low)));
    });
    picks.push(j);
    const isInResult = t.and(path, inside(j, seq.length));
    const comesFromSource = t.and(inside(source, seq.length), t.eq(placeOf(source), j), ...ordered);
    m.facts.about(source, t.and(subject, t.implies(isInResult, comesFromSource)));
    return source;
  };
  const sample = m.fresh("k", t.INT);
  /** The fact that the old item `i` has a place in the result. A `source(j)` needs none: its place is `j`. */
  const placed = (i: Term): Term => {
    if (i.name === `${name}.source`) return t.TRUE;
    const exists = t.and(path, inside(i, seq.length));
    return t.implies(exists, t.and(inside(placeOf(i), seq.length), t.eq(pick(placeOf(i)), i)));
  };
  if (seq.items)
    m.facts.later(subject, () => seq.items?.slice(0, MAX_ORDERED_PICKS).map((_, i) => placed(t.int(i))) ?? []);
  else m.facts.always(subject, sample, v.leavesOf(seq.at(sample)), placed);
  return sequence(seq.length, seq.most, (j) => seq.at(pick(j)));
}

function sorted(m: Machine, self: Obj, given: Value = UNDEFINED): Seq {
  const seq = itemsOf(m, self);
  const custom = v.only(given)?.kind === "undefined" ? undefined : callback(m, given);
  const compare: Compare = (a, b) => {
    if (custom || self.class !== "Array") return toNumber(m, custom ? custom(a, b) : binary(m, "-", a, b));
    const x = textOf(m, a);
    const y = textOf(m, b);
    return n.choose(t.str.less(x, y), n.constant(-1), n.choose(t.str.less(y, x), n.constant(1), n.constant(0)));
  };
  const items = seq.items?.map((item) => solid(m, item));
  const known = items && sortKnown(m, items, compare);
  if (known) return listed(known);
  return seq.most < 2 ? seq : permuted(m, seq, direction(m, seq, compare));
}

const METHODS: Record<string, Method> = {
  sort: (m, [compare], self) => {
    setItems(m, self, sorted(m, self, compare));
    return of(self);
  },
  toSorted: (m, [compare], self) => arrayOf(m, sorted(m, self, compare), self.class),
};

export const SORT: BuiltIns = {
  ...methodsOf("Array", "Array", METHODS),
  ...methodsOf("TypedArray", "Uint8Array", METHODS),
};
