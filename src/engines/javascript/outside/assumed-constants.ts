// Gives a type to the outside values that have one: `process.env`, and the constants that an `assume` declares.

import type { Assumption } from "../../../ir/calls.js";
import type { Type } from "../../../ir/type.js";
import { TRUE } from "../../../solver/index.js";
import { freshValue } from "../inputs/fresh.js";
import type { Machine } from "../state/machine.js";
import { always, Place, shownName } from "../state/trail.js";
import type { Value } from "../state/value.js";
import { boundaryOf } from "./boundary.js";
import { whenMatched } from "./names.js";
import { ENVIRONMENT_NAME, environments } from "./self-changing.js";
import { newRoot, onlyOutside } from "./values.js";

const ENVIRONMENT: Type = { kind: "record", value: { kind: "string" } };

const constants = (): Map<unknown, Value> => new Map();

/** Gives an outside value the type that is assumed for its name, if there is one. */
export function assumedConstant(m: Machine, value: Value): Value {
  const outside = onlyOutside(value);
  if (!outside) return value;
  const { names } = outside.trail;
  const { assumptions, used } = boundaryOf(m);
  const assumption = assumptions.find((each) => each.constant && whenMatched(each.pattern, names) === TRUE);
  const isEnvironment = [...names.keys()].some(({ text }) => ENVIRONMENT_NAME.test(text));
  if (!assumption && !(isEnvironment && names.size === 1)) return value;
  if (assumption) used.add(assumption);
  const key = `${assumptions.indexOf(assumption as Assumption)} ${shownName(names)}`;
  const known = m.own(constants).get(key);
  if (known) return known;
  const root = { ...newRoot(m, { kind: "service", label: shownName(names), isConstant: !!assumption }), serial: 0 };
  const trail = { names, places: always([new Place(root)]) };
  const source = {
    name: `constant ${key.replace(/[#?]/g, "")}`,
    args: [],
    valid: TRUE,
    root: "",
    trail,
    isOutside: true,
  };
  const constant = freshValue(m, assumption?.constant ?? ENVIRONMENT, source);
  for (const place of outside.trail.places.keys()) m.own(typedPlaces).set(place, constant);
  m.own(constants).set(key, constant);
  if (!assumption) m.own(environments).push(constant);
  return constant;
}

/** The typed values that stand at places of the outside, which a counterexample has to put there. */
export const typedPlaces = (): Map<Place, Value> => new Map();
