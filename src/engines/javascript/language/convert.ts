// JavaScript's conversions between types.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { toInteger } from "../numbers/arithmetic.js";
import * as n from "../numbers/num.js";
import { integerText, numberText, parsedNumber } from "../numbers/text.js";
import { outsideNumeric, outsidePrimitive, outsideText } from "../outside/conversions.js";
import { isOpaque, splitOutside } from "../outside/values.js";
import type { Machine } from "../state/machine.js";
import { refineNumber } from "../state/state.js";
import * as v from "../state/value.js";
import {
  type Atom,
  constantOf,
  holds,
  isCallable,
  isObject,
  number,
  type Outside,
  of,
  pruned,
  string,
  textAtom,
  UNDEFINED,
  type Value,
} from "../state/value.js";
import { raise } from "./errors.js";

/** No engine has longer strings. */
const MAX_STRING_LENGTH = 2 ** 31;

export function toPrimitive(m: Machine, value: Value, hint: "number" | "string" | "default"): Value {
  if (!value.some(({ atom }) => isObject(atom))) return value;
  return m.split(value, (atom) => {
    if (!isObject(atom)) return of(atom);
    if (isOpaque(atom)) return outsidePrimitive(m, atom.outside, hint);
    // Once the outside may have changed it, it converts as outside data does, to some text or number.
    if (atom.kind === "object" && atom.exposure && atom.class === "Object")
      m.giveUp("converting an object that the outside may have changed");
    const asText = hint === "string" || (hint === "default" && atom.kind === "object" && atom.class === "Date");
    const attempt = ([name, ...others]: string[]): Value => {
      if (name === undefined) return raise(m, "TypeError");
      return m.split(m.language.get(m, of(atom), textAtom(name)), (method) =>
        isCallable(method)
          ? m.split(m.language.call(m, of(method), of(atom), []), (result) =>
              isObject(result) ? attempt(others) : of(result),
            )
          : attempt(others),
      );
    };
    return attempt(asText ? ["toString", "valueOf"] : ["valueOf", "toString"]);
  });
}

/** A number or a bigint. */
export function toNumeric(m: Machine, value: Value): Value {
  return splitOutside(
    m,
    value,
    (outside, cases) => outsideNumeric(m, outside, cases),
    (others) => numericOf(m, others),
  );
}

function numericOf(m: Machine, value: Value): Value {
  return m.split(toPrimitive(m, value, "number"), (atom) => {
    if (atom.kind === "number" || atom.kind === "bigint") return of(atom);
    const known = constantOf(atom);
    if (known) return number(Number(known.value));
    if (atom.kind === "boolean") return number(n.whole(t.ite(atom.term, n.ONE, n.ZERO), 0, 1));
    return atom.kind === "string" ? number(parsedNumber(m, "Number", atom.term)) : raise(m, "TypeError");
  });
}

export function toNumber(m: Machine, value: Value = UNDEFINED): n.Num {
  const [first] = m.split(toNumeric(m, value), (atom) => (atom.kind === "bigint" ? raise(m, "TypeError") : of(atom)));
  return first?.atom.kind === "number" ? refineNumber(m.path, first.atom.num) : m.abandon();
}

/** ToIntegerOrInfinity, as an Int. */
export function toWhole(m: Machine, value: Value = UNDEFINED): Term {
  const num = toInteger(m, toNumber(m, value), "trunc");
  return t.ite(num.nan, n.ZERO, num.value);
}

/** Constant strings stay separate cases. */
export function toText(m: Machine, value: Value = UNDEFINED): Value {
  if (value.every(({ atom }) => atom.kind === "string")) return value;
  return splitOutside(
    m,
    value,
    (outside, cases) => outsideText(m, outside, cases),
    (others) => plainText(m, others),
  );
}

function plainText(m: Machine, value: Value): Value {
  return m.split(toPrimitive(m, value, "string"), (atom) => {
    const known = constantOf(atom);
    if (known) return string(String(known.value));
    if (atom.kind === "string") return of(atom);
    if (atom.kind === "number") return string(numberText(m, atom.num));
    if (atom.kind === "bigint") return string(integerText(m, atom.term, n.EVERYTHING));
    if (atom.kind !== "boolean") return raise(m, "TypeError");
    return m.branch(
      atom.term,
      () => string("true"),
      () => string("false"),
    );
  });
}

export function textOf(m: Machine, value: Value = UNDEFINED): Term {
  const terms = toText(m, value).map(({ guard, atom }) => ({ guard, term: (atom as { term: Term }).term }));
  const last = terms.pop() ?? m.abandon();
  return terms.reduceRight((rest, { guard, term }) => t.ite(guard, term, rest), last.term);
}

/** A property key. Numbers are kept, since arrays want them. */
export function toKey(m: Machine, value: Value): Value {
  const isKept = ({ kind }: Atom): boolean => kind === "number" || kind === "symbol";
  const ofOutside = (outside: Outside, cases: Value): Value =>
    m.branch(
      holds(cases, isKept),
      () => pruned(cases.filter(({ atom }) => isKept(atom))),
      () => outsideText(m, outside, pruned(cases.filter(({ atom }) => !isKept(atom)))),
    );
  return splitOutside(m, value, ofOutside, (others) => plainKey(m, others));
}

function plainKey(m: Machine, value: Value): Value {
  return m.split(toPrimitive(m, value, "string"), (atom) => {
    if (atom.kind === "symbol" && atom.term.value === undefined) m.giveUp("a key that may be any symbol");
    return atom.kind === "number" || atom.kind === "symbol" ? of(atom) : toText(m, of(atom));
  });
}

export const asName = (m: Machine, key: Atom): Atom => (key.kind === "number" ? textAtom(numberText(m, key.num)) : key);

export function textLength(m: Machine, text: Term): n.Num {
  const length = t.str.length(text);
  m.know(length, t.le(length, t.int(MAX_STRING_LENGTH)));
  return refineNumber(m.path, n.whole(length, 0, MAX_STRING_LENGTH));
}

export function concatenate(m: Machine, left: Value, right: Value): Value {
  const first = toText(m, left);
  const second = toText(m, right);
  return v.mapCases(first, (a) =>
    v.mapCases(second, (b) => {
      const text = t.str.concat((a as { term: Term }).term, (b as { term: Term }).term);
      if (typeof text.value === "string") m.spend(text.value.length >> 10);
      return v.string(text);
    }),
  );
}
