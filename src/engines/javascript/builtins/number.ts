// `Number`, `BigInt`, `Boolean` and `Symbol`.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { textOf, toNumber, toNumeric, toPrimitive, toText, toWhole } from "../language/convert.js";
import { raise, raiseIf } from "../language/errors.js";
import { ANY_NUMBER, identityOf, namedNumber } from "../numbers/arbitrary.js";
import * as n from "../numbers/num.js";
import { noteFixed, parsedNumber } from "../numbers/text.js";
import type { Machine } from "../state/machine.js";
import * as v from "../state/value.js";
import { of, UNDEFINED, type Value } from "../state/value.js";
import { type BuiltIn, type BuiltIns, wholeOr } from "./entry.js";
import { someText } from "./fold.js";

const numberTest =
  (check: (num: n.Num) => Term): BuiltIn =>
  (_, [value = UNDEFINED]) =>
    v.boolean(v.holds(value, (atom) => atom.kind === "number" && check(atom.num)));

/** Throws a `TypeError` unless `this` is of this kind, and returns it. */
function receiver(m: Machine, self: Value, kind: v.Atom["kind"]): Value {
  raiseIf(
    m,
    v.holds(self, (atom) => atom.kind !== kind),
    "TypeError",
  );
  return m.split(self, (atom) => (atom.kind === kind ? of(atom) : m.abandon()));
}

function fromBigint(m: Machine, term: Term): n.Num {
  if (term.value !== undefined) return n.constant(Number(term.value));
  const { lo, hi } = m.path.bounds(term);
  const exact = n.whole(term, Math.max(lo, -n.SAFE), Math.min(hi, n.SAFE));
  const safe = m.decide(n.between(term, { lo: -n.SAFE, hi: n.SAFE }));
  if (safe === t.TRUE) return exact;
  const size = namedNumber(m, "Number of bigint", [t.abs(term)], {
    lo: 2 ** 53,
    hi: Infinity,
    whole: true,
    nan: false,
    minus: false,
  });
  return n.choose(safe, exact, n.choose(t.lt(term, n.ZERO), n.negate(size), size));
}

function inRadix(m: Machine, self: Value, given: Value | undefined): Value {
  const radix = wholeOr(m, given, t.int(10));
  raiseIf(m, t.not(n.between(radix, { lo: 2, hi: 36 })), "RangeError");
  if (radix.value === 10n) return toText(m, self);
  const atom = v.only(self) as v.Atom;
  const known = v.constantOf(atom)?.value as number | bigint | undefined;
  if (radix.value !== undefined && (typeof known === "bigint" || Number.isSafeInteger(known)))
    return v.string(known?.toString(Number(radix.value)) ?? "");
  const terms = atom.kind === "number" ? identityOf(atom.num) : [(atom as { term: Term }).term];
  const text = someText(m, "toString", [...terms, radix], 1);
  if (atom.kind !== "number" || radix.value === undefined) return v.string(text);
  // A natural number is below `base ** digits` exactly if its text has at most that many digits.
  const base = Number(radix.value);
  for (let digits = 1; base ** digits <= n.SAFE && digits <= 16; digits++) {
    const isNatural = t.and(n.isSafeInteger(atom.num), n.lessOrEqual(n.constant(0), atom.num));
    const isBelow = n.less(atom.num, n.constant(base ** digits));
    m.know(text, t.implies(isNatural, t.eq(isBelow, t.le(t.str.length(text), t.int(digits)))));
  }
  return v.string(text);
}

/** Makes `toFixed`, `toExponential` or `toPrecision`. `least` is the fewest digits that it allows. */
const formatted =
  (name: string, least: number): BuiltIn =>
  (m, [given], self) => {
    const num = toNumber(m, receiver(m, self, "number"));
    const digits = wholeOr(m, given, t.int(least));
    const checked = name === "toFixed" ? t.TRUE : n.isFiniteNumber(num);
    raiseIf(m, t.and(checked, t.not(n.between(digits, { lo: least, hi: 100 }))), "RangeError");
    const text = someText(m, name, [...identityOf(num), digits, v.holds(given ?? UNDEFINED, v.isNullish)], 1);
    if (name === "toFixed" && digits.value !== undefined) noteFixed(m, text, num, Number(digits.value));
    return v.string(text);
  };

/** Makes `BigInt.asIntN` or `BigInt.asUintN`. */
const wrapped =
  (signed: boolean): BuiltIn =>
  (m, [bits, value = UNDEFINED]) => {
    const width = toWhole(m, bits).value;
    const atom = v.only(value);
    if (typeof width !== "bigint" || width < 1n || width > 4096n || atom?.kind !== "bigint")
      return m.giveUp("this use of `BigInt.asIntN`");
    const offset = t.int(signed ? 1n << (width - 1n) : 0n);
    return v.bigint(t.sub(t.mod(t.add(atom.term, offset), t.int(1n << width)), offset));
  };

export const NUMBER: BuiltIns = {
  Number: (m, [value = v.number(0)]) =>
    m.split(toNumeric(m, value), (atom) => (atom.kind === "bigint" ? v.number(fromBigint(m, atom.term)) : of(atom))),
  "Number.isNaN": numberTest((num) => num.nan),
  "Number.isFinite": numberTest(n.isFiniteNumber),
  "Number.isInteger": numberTest(n.isInteger),
  "Number.isSafeInteger": numberTest(n.isSafeInteger),
  "Number.prototype.valueOf": (m, _, self) => receiver(m, self, "number"),
  "Number.prototype.toString": (m, [radix], self) => inRadix(m, receiver(m, self, "number"), radix),
  "Number.prototype.toFixed": formatted("toFixed", 0),
  "Number.prototype.toExponential": formatted("toExponential", 0),
  "Number.prototype.toPrecision": formatted("toPrecision", 1),
  isNaN: (m, [value]) => v.boolean(toNumber(m, value).nan),
  isFinite: (m, [value]) => v.boolean(n.isFiniteNumber(toNumber(m, value))),
  parseFloat: (m, [value]) => v.number(parsedNumber(m, "parseFloat", textOf(m, value))),
  parseInt: (m, [value, given]) => {
    const text = textOf(m, value);
    const radix = wholeOr(m, given, n.ZERO);
    if (radix.value === 10n || radix.value === 0n)
      return v.number(parsedNumber(m, radix.value ? "parseInt" : "parseInt with no radix", text));
    m.approximate("`parseInt` in another radix");
    return v.number(namedNumber(m, "parseInt in radix", [text, radix], { ...ANY_NUMBER, whole: true }));
  },
  BigInt: (m, [value = UNDEFINED]) =>
    m.split(toPrimitive(m, value, "number"), (atom) => {
      if (atom.kind === "bigint") return of(atom);
      if (atom.kind === "string") return m.giveUp("`BigInt` of text");
      if (atom.kind !== "number" && atom.kind !== "boolean") return raise(m, "TypeError");
      const num = toNumber(m, of(atom));
      raiseIf(m, t.not(n.isInteger(num)), "RangeError");
      return v.bigint(t.floor(num.value));
    }),
  "BigInt.asIntN": wrapped(true),
  "BigInt.asUintN": wrapped(false),
  "BigInt.prototype.toString": (m, [radix], self) => inRadix(m, receiver(m, self, "bigint"), radix),
  "BigInt.prototype.valueOf": (m, _, self) => receiver(m, self, "bigint"),
  Boolean: (_, [value = UNDEFINED]) => v.boolean(v.truthy(value)),
  "Boolean.prototype.toString": (m, _, self) => toText(m, receiver(m, self, "boolean")),
  "Boolean.prototype.valueOf": (m, _, self) => receiver(m, self, "boolean"),
  Symbol: (m, [description]) => {
    if (description) m.split(description, (atom) => (atom.kind === "undefined" ? undefined : toText(m, of(atom))));
    // A loop or a callback may make many symbols where one stands here, so only a module's own are told apart.
    return of({ kind: "symbol", term: m.origin ? t.int(++m.serial) : m.fresh("symbol", t.INT) });
  },
};
