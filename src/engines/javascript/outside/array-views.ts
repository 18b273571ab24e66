// Treats an outside value as an array, where the code indexes it, iterates over it or calls an array method on it.

import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import { raiseIf } from "../language/errors.js";
import type { Machine } from "../state/machine.js";
import type { Place } from "../state/trail.js";
import type { Atom, Obj, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { learn } from "./boundary.js";
import { noteIteration } from "./self-changing.js";
import { atomOf, isOpaque, outsideInput, splitOutside, UNKNOWN } from "./values.js";

export const objectIn = (outside: Outside): Obj => atomOf(outside, "object") as Obj;

export function isArray(m: Machine, atom: Atom): Term {
  if (isOpaque(atom)) return atom.call || atom.outside.prototype ? FALSE : m.symbol("isArray", t.BOOL, [atom.input.id]);
  if (atom.kind === "native") return t.bool(atom.name === "Array.prototype");
  return t.bool(atom.kind === "object" && atom.class === "Array");
}

const arrayViews = (): Map<Outside, Obj> => new Map();

/** The same object as an array of outside values. */
export function arrayView(m: Machine, outside: Outside): Obj {
  const { id, trail } = outside;
  const view: Obj = m.own(arrayViews).get(outside) ?? {
    ...objectIn(outside),
    serial: ++m.serial,
    class: "Array",
    proto: v.prototypeNamed("Array"),
    input: outsideInput(id, { kind: "array", element: UNKNOWN }, trail),
    readOnly: "an array that came from outside",
  };
  m.own(arrayViews).set(outside, view);
  noteUse(m, outside, "array");
  return view;
}

type Use = "array" | "date" | "promise";

/** How the code has used the value at each place. A counterexample's stubs take their shape from this. */
export const usedAs = (): Map<Place, Set<Use>> => new Map();

export function noteUse(m: Machine, { trail }: Outside, use: Use): void {
  const uses = m.own(usedAs);
  for (const place of trail.places.keys()) uses.set(place, (uses.get(place) ?? new Set<Use>()).add(use));
}

/** Splits each outside value into two cases: it is an array, or it is not. */
export function splitOffArrays(m: Machine, value: Value): Value {
  const apart = (outside: Outside, cases: Value): Value =>
    m.branch(
      v.holds(cases, (atom) => isArray(m, atom)),
      () => v.of(arrayView(m, outside)),
      () => cases,
    );
  return splitOutside(m, value, apart, (others) => others);
}

/** An outside value that is iterated gives some finite list of items, or is not iterable. */
export function asIterable(m: Machine, value: Value): Value {
  const items = (outside: Outside, cases: Value): Value => {
    const iterable = (atom: Atom): Term | boolean =>
      atom.kind === "object"
        ? t.or(isArray(m, atom), m.symbol("iterable", t.BOOL, [outside.id]))
        : atom.kind === "string";
    raiseIf(m, t.not(v.holds(cases, iterable)), "TypeError");
    noteIteration(m, outside, m.at);
    return v.of(arrayView(m, outside));
  };
  return splitOutside(m, value, items, (others) => others);
}

/** The results of `.slice()` on outside values, each with the guess that the receiver was an array. */
export const slices = (): Map<Atom, string> => new Map();

/** Writing numbers into a slice suggests a `Buffer`, whose slices share memory. The guess is then withdrawn. */
export function noteElementWrite(m: Machine, list: Atom, value: Value): void {
  const guess = m.own(slices).get(list);
  if (guess && value.every(({ atom }) => atom.kind === "number")) learn(m, guess);
}
