// Reading and writing the elements of arrays.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { ONE, ZERO } from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import {
  concatenated,
  inside,
  listed,
  MAX_ARRAY_LENGTH,
  part,
  replaced,
  type Seq,
  sequence,
} from "../state/sequence.js";
import { refine } from "../state/state.js";
import { mapCases, type Obj, of, UNDEFINED, UNSET, type Value } from "../state/value.js";

export const isList = (object: Obj): boolean => object.class === "Array" || object.class === "Uint8Array";
export const arrayOf = (m: Machine, items: Seq | readonly Value[], kind: Obj["class"] = "Array"): Value =>
  of(m.allocate(kind, { items: "length" in items && "most" in items ? items : listed(items) }));

/** The sequence, with the tighter bound on its length that the current path implies. */
export function tightened(m: Machine, seq: Seq): Seq {
  if (seq.items) return seq;
  const { lo, hi } = m.path.bounds(seq.length);
  if (lo === hi && hi <= 64) return sequence(t.int(hi), hi, seq.at);
  return hi < seq.most ? { ...seq, most: Math.max(hi, 0) } : seq;
}

export const itemsOf = (m: Machine, object: Obj): Seq => tightened(m, m.content(object).items as Seq);

export function setItems(m: Machine, object: Obj, items: Seq): void {
  m.spend((items.items?.length ?? 0) >> 6);
  m.change(object, (content) => ({ ...content, items }));
}

const hasHole = (value: Value): boolean => value.some(({ atom }) => atom.kind === "unset");

/** A hole read as `undefined`. */
export const filled = (value: Value): Value =>
  hasHole(value) ? mapCases(value, (atom) => (atom.kind === "unset" ? UNDEFINED : of(atom))) : value;

/** An element that must not be a hole. Methods such as `map` skip holes, which is not modelled. */
export function solid(m: Machine, value: Value): Value {
  if (value.length === 0) m.abandon();
  if (!hasHole(value)) return refine(m.path, value);
  return m.split(value, (atom) => (atom.kind === "unset" ? m.giveUp("a hole in an array") : of(atom)));
}

export function elementAt(m: Machine, seq: Seq, index: Term): Value {
  return m.branch(inside(index, seq.length), () => solid(m, filled(seq.at(index))));
}

export function withLength(seq: Seq, length: Term, most: number): Seq {
  return part(
    concatenated(
      seq,
      sequence(t.int(MAX_ARRAY_LENGTH), MAX_ARRAY_LENGTH, () => UNSET),
    ),
    ZERO,
    length,
    most,
  );
}

export function setElement(m: Machine, array: Obj, index: Term, value: Value): void {
  const seq = itemsOf(m, array);
  const store = (items: Seq) => (): undefined => void setItems(m, array, items);
  const grow = (): undefined => {
    if (index.value === undefined || Number(index.value) >= MAX_ARRAY_LENGTH)
      m.giveUp("a write beyond the end of an array");
    return store(replaced(withLength(seq, t.add(index, ONE), Number(index.value) + 1), index, value))();
  };
  const append = (): undefined => store(concatenated(seq, listed([value])))();
  m.branch(
    t.lt(index, seq.length),
    () => store(replaced(seq, index, value))(),
    () => (array.class === "Array" ? m.branch(t.eq(index, seq.length), append, grow) : undefined),
  );
}
