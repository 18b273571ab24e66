// The elements of an array, as a length and an immutable function from index to value. Slicing or joining only wraps
// that function, so it works for any length.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { type Num, ONE, whole, ZERO } from "../numbers/num.js";
import { merge, NOTHING, type Value } from "./value.js";

export const MAX_ARRAY_LENGTH: number = 2 ** 32 - 1;
/** A sequence of known length is spelt out up to here. */
const MAX_LISTED = 20_000;

export interface Seq {
  length: Term;
  /** A bound on `length`. */
  most: number;
  /** Outside the length it gives anything. */
  at(index: Term): Value;
  /** All of it, when its length is known. */
  items?: readonly Value[];
}

export function memoised<T>(compute: (key: Term) => T): (key: Term) => T {
  const known = new Map<unknown, T>();
  return (term) => {
    const key = term.value ?? term;
    if (!known.has(key)) known.set(key, compute(term));
    return known.get(key) as T;
  };
}

export function listed(items: readonly Value[]): Seq {
  const select = memoised((index) =>
    items.reduceRight((rest, item, i) => merge(t.eq(index, t.int(i)), item, rest), NOTHING),
  );
  const at = (index: Term): Value =>
    index.value === undefined ? select(index) : (items[Number(index.value)] ?? NOTHING);
  return { length: t.int(items.length), most: items.length, at, items };
}

export function sequence(length: Term, most: number, at: (index: Term) => Value): Seq {
  if (length.value !== undefined && Number(length.value) <= MAX_LISTED)
    return listed(Array.from({ length: Number(length.value) }, (_, i) => at(t.int(i))));
  const bound = length.value === undefined ? most : Number(length.value);
  return { length, most: Math.min(bound, MAX_ARRAY_LENGTH), at: memoised(at) };
}

export const lengthOf = (seq: Seq): Num => whole(seq.length, 0, seq.most);
export const inside = (index: Term, length: Term): Term => t.and(t.le(ZERO, index), t.lt(index, length));

/** Like `merge`, but computes only the sides that can apply. */
export function either(test: Term, yes: () => Value, no: () => Value): Value {
  if (test.value === undefined) return merge(test, yes(), no());
  return test.value ? yes() : no();
}

export function mergeSequences(test: Term, a: Seq, b: Seq): Seq {
  if (a === b) return a;
  return sequence(t.ite(test, a.length, b.length), Math.max(a.most, b.most), (i) => merge(test, a.at(i), b.at(i)));
}

export function concatenated(a: Seq, b: Seq): Seq {
  if (a.items && b.items) return listed(a.items.concat(b.items));
  if (a.most === 0 || b.most === 0) return a.most === 0 ? b : a;
  return sequence(t.add(a.length, b.length), a.most + b.most, (i) =>
    either(
      Number(i.value) >= a.most ? t.FALSE : t.lt(i, a.length),
      () => a.at(i),
      () => b.at(t.sub(i, a.length)),
    ),
  );
}

/** `count` elements from `from` on, all of which must exist. */
export function part(seq: Seq, from: Term, count: Term, most: number = seq.most): Seq {
  return sequence(count, Math.min(most, seq.most), (i) => seq.at(t.add(from, i)));
}

/** Without its first `count` elements, if it has them. */
export function after(seq: Seq, count: number): Seq {
  return count === 0 ? seq : part(seq, t.int(count), t.max(t.sub(seq.length, t.int(count)), ZERO));
}

export function replaced(seq: Seq, index: Term, value: Value): Seq {
  if (seq.items && index.value !== undefined) return listed(seq.items.with(Number(index.value), value));
  return sequence(seq.length, seq.most, (i) => merge(t.eq(i, index), value, seq.at(i)));
}

export function reversed(seq: Seq): Seq {
  return sequence(seq.length, seq.most, (i) => seq.at(t.sub(t.sub(seq.length, ONE), i)));
}

export function mapped(seq: Seq, change: (value: Value, index: Term) => Value): Seq {
  return sequence(seq.length, seq.most, (i) => change(seq.at(i), i));
}

/** The sequence of those values whose conditions hold, in order. */
export function compacted(options: readonly (readonly [Term, Value])[]): Seq {
  const live = options.filter(([present]) => present !== t.FALSE);
  if (live.every(([present]) => present === t.TRUE)) return listed(live.map(([, value]) => value));
  let count = ZERO;
  const placed = live.map(([present, value]) => {
    const position = count;
    count = t.add(count, t.ite(present, ONE, ZERO));
    return { present, value, position };
  });
  return sequence(count, live.length, (i) =>
    placed
      .slice(i.value === undefined ? 0 : Math.max(0, Number(i.value)))
      .reduceRight(
        (rest, { present, value, position }) => merge(t.and(present, t.eq(i, position)), value, rest),
        NOTHING,
      ),
  );
}
