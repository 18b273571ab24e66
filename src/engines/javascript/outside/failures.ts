// Makes the values that an outside call throws, and that an outside promise rejects with.

import type { Term } from "../../../solver/index.js";
import type { Machine } from "../state/machine.js";
import { always, Place, some } from "../state/trail.js";
import type { Value } from "../state/value.js";
import * as v from "../state/value.js";
import { outsideAt } from "./values.js";

/** All failures share two places, so that merging many of them costs little. */
const failurePlaces = (): Record<"passed" | "other", Place> => {
  const place = (label: string): Place => new Place({ kind: "answer", label, serial: 0 });
  return { passed: place("failure of an argument"), other: place("failure") };
};

/** What a call throws, or a promise rejects with. */
export function failure(m: Machine, id: Term, isPassed: boolean): Value {
  const place = m.own(failurePlaces)[isPassed ? "passed" : "other"];
  return outsideAt(m, id, { names: new Map(), places: always([place]) }).cases;
}

/** The condition under which a thrown value is the failure of a function or a promise that was passed in. */
export function whenPassedFailure(m: Machine, thrown: Value): Term {
  const { passed } = m.own(failurePlaces);
  return v.holds(thrown, ({ outside }) => !!outside && some(outside.trail.places, (place) => place === passed));
}

/**
 * The key of a run's conditions that each say "this call fails". A counterexample reads best with none of them true.
 */
export const failureFlags = (): Term[] => [];
