// Converts outside values to strings and numbers. Splitting into their nine possible kinds would multiply the cases. So
// each converts to one string and one number, which are uninterpreted functions of its identity.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { raiseIf } from "../language/errors.js";
import * as n from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import type { Atom, Obj, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { versionOf } from "./contents.js";
import { pastOf, readIn } from "./past.js";
import { atomOf, isKind, numberOf, stringOf } from "./values.js";

export const isOf = (cases: Value, kind: Atom["kind"]): Term => v.holds(cases, (atom) => atom.kind === kind);

/** The argument of those functions: the value's identity, or for an object its current version. */
export function converted(m: Machine, outside: Outside): Term {
  const object = atomOf(outside, "object") as Obj;
  const past = pastOf(m, object);
  const version = past ? readIn(m, past.state, () => versionOf(m, past.of)) : versionOf(m, object);
  return t.ite(isKind(m, outside.id, "object", "function"), version, outside.id);
}

/** Symbols do not convert, and neither does an object that has no prototype. */
function checkConvertible(m: Machine, outside: Outside, cases: Value): void {
  if (outside.prototype) m.giveUp("converting an instance of a class that has outside fields");
  const refuses = m.symbol("fails to convert", t.BOOL, [converted(m, outside)]);
  raiseIf(m, t.or(isOf(cases, "symbol"), t.and(isOf(cases, "object"), refuses)), "TypeError");
}

export function outsideText(m: Machine, outside: Outside, cases: Value): Value {
  checkConvertible(m, outside, cases);
  m.approximate("the text of an outside value");
  return v.string(stringOf(m, converted(m, outside)));
}

export function outsideNumeric(m: Machine, outside: Outside, cases: Value): Value {
  checkConvertible(m, outside, cases);
  const num = numberOf(m, converted(m, outside));
  m.facts.about(num.nan, t.implies(isKind(m, outside.id, "undefined"), num.nan));
  m.facts.about(num.nan, t.implies(isKind(m, outside.id, "null"), n.sameValue(num, n.constant(0))));
  return v.merge(m.decide(isOf(cases, "bigint")), v.of(atomOf(outside, "bigint")), v.number(num));
}

/** Whether an object's primitive value is text, as a plain object's is, and not a number, as a date's may be. */
export const givesText = (m: Machine, outside: Outside, hint: string): Term =>
  m.symbol(`text for ${hint}`, t.BOOL, [converted(m, outside)]);

export function outsidePrimitive(m: Machine, outside: Outside, hint: string): Value {
  const object = v.of(atomOf(outside, "object"));
  return m.branch(
    hint === "string" ? t.TRUE : givesText(m, outside, hint),
    () => outsideText(m, outside, object),
    () => outsideNumeric(m, outside, object),
  );
}
