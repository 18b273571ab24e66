// Iterates over a value, for `for...of`, spreads and array patterns. Only built-in iterables are supported.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { ONE, ZERO } from "../numbers/num.js";
import { asIterable } from "../outside/array-views.js";
import type { Machine } from "../state/machine.js";
import { listed, mapped, type Seq, sequence } from "../state/sequence.js";
import { NO_PROPERTIES } from "../state/table.js";
import { type Atom, type Obj, of, only, string, type Value } from "../state/value.js";
import { arrayOf, filled, isList, itemsOf } from "./arrays.js";
import { textLength } from "./convert.js";
import { collectionEntries } from "./enumerate.js";
import { raise } from "./errors.js";

/** A pair that may be made long after its sequence was, so it lives outside the store. */
function pairOf(m: Machine, first: Value, second: Value, lazy: boolean): Value {
  if (!lazy) return arrayOf(m, [first, second]);
  const initial = { props: NO_PROPERTIES, items: listed([first, second]) };
  const proto: Atom = { kind: "native", name: "Array.prototype", callable: false };
  return of({
    kind: "object",
    serial: ++m.serial,
    class: "Array",
    proto,
    initial,
    vague: true,
    readOnly: "an entry of a collection of unknown size",
  });
}

/** Builds a sequence of pairs, which are ordinary arrays if they can all be made now. */
export function withPairs(m: Machine, build: (pair: (first: Value, second: Value) => Value) => Seq): Seq {
  let lazy = false;
  const seq = build((first, second) => pairOf(m, first, second, lazy));
  lazy = true;
  return seq;
}

function codePoints(m: Machine, text: Term): Seq {
  if (typeof text.value === "string") return listed([...text.value].map((point) => string(point)));
  const units = textLength(m, text);
  const count = m.symbol("codePoints", t.INT, [text]);
  m.facts.about(count, t.and(t.le(count, units.value), t.le(units.value, t.add(count, count))));
  return sequence(count, units.hi, (i) => {
    const point = m.symbol("codePoint", t.STRING, [text, i]);
    const size = t.str.length(point);
    const surrogate = t.le(t.int(0xd800), t.str.toCode(t.str.at(point, ZERO)));
    const shape = t.or(t.eq(size, ONE), t.and(t.eq(size, t.int(2)), surrogate));
    const plain = t.implies(t.eq(count, units.value), t.eq(point, t.str.at(text, i)));
    m.facts.about(point, t.implies(t.and(t.le(ZERO, i), t.lt(i, count)), t.and(shape, plain)));
    return string(point);
  });
}

/** An iterator over what `source` holds now. Changing the source before the iterator is done leaves a gap. */
export function iteratorOver(m: Machine, source: Obj, items: Seq): Value {
  const content = m.content(source);
  const iterator = m.allocate("Iterator", { items });
  iterator.recheck = () => {
    if (m.content(source) !== content) m.giveUp("changing a collection while iterating over it");
  };
  return of(iterator);
}

function defaultItems(m: Machine, object: Obj): Seq {
  if (object.class === "Set") return collectionEntries(m, object, (key) => key);
  return withPairs(m, (pair) => collectionEntries(m, object, pair));
}

/** Starts an iteration. The result gives the items as they are when it is called, since an array may grow meanwhile. */
export function iterate(m: Machine, atom: Atom): () => Seq {
  if (atom.kind === "string") {
    const points = codePoints(m, atom.term);
    return () => points;
  }
  if (atom.kind !== "object") return raise(m, "TypeError");
  if (atom.class === "opaque") return iterate(m, only(asIterable(m, of(atom))) as Atom);
  if (isList(atom)) return () => itemsOf(m, atom);
  if (atom.class === "Map" || atom.class === "Set")
    return iterate(m, only(iteratorOver(m, atom, defaultItems(m, atom))) as Atom);
  const { items } = m.content(atom);
  if (atom.class !== "Iterator") return atom.input ? m.giveUp("iterating over an object") : raise(m, "TypeError");
  if (!items) return m.giveUp("using an iterator twice");
  m.change(atom, ({ props }) => ({ props }));
  return () => {
    atom.recheck?.();
    return items;
  };
}

/** All the items of an iterable, with holes read as `undefined`. */
export function collect(m: Machine, given: Value): Seq {
  const value = asIterable(m, given);
  const copy = (atom: Atom): Seq => {
    const seq = iterate(m, atom)();
    m.spend((seq.items?.length ?? 0) >> 3);
    return mapped(seq, filled);
  };
  const single = only(value);
  if (single) return copy(single);
  const holder = m.allocate("Array", { items: listed([]) });
  m.split(value, (atom) => {
    const items = copy(atom);
    m.change(holder, (content) => ({ ...content, items }));
    return undefined;
  });
  return itemsOf(m, holder);
}
