// Making, searching and slicing strings, as sequences of UTF-16 code units.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { textOf, toNumber, toText, toWhole } from "../language/convert.js";
import { raiseIf } from "../language/errors.js";
import { wrap } from "../numbers/bitwise.js";
import * as n from "../numbers/num.js";
import { ONE, ZERO } from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { inside } from "../state/sequence.js";
import * as v from "../state/value.js";
import { UNDEFINED, type Value } from "../state/value.js";
import { atLeast, atMost, type BuiltIn, type BuiltIns, clamped, prefixed, relative, span, wholeOr } from "./entry.js";
import { someText } from "./fold.js";
import { EMPTY, from, type Method, stringMethods } from "./string-method.js";

const { str } = t;
const position = (index: Term, least: number): Value => v.number(n.whole(index, least, 2 ** 31));
/** The text that `includes` and the like search for. They refuse a regular expression. */
function needle(m: Machine, value: Value = UNDEFINED): Term {
  raiseIf(
    m,
    v.holds(value, (atom) => atom.kind === "object" && atom.class === "RegExp"),
    "TypeError",
  );
  return textOf(m, value);
}

function codeAt(m: Machine, text: Term, index: Term): Term {
  const code = str.toCode(str.at(text, index));
  m.know(code, t.le(code, t.int(0xffff)));
  return code;
}

/** The solver has no such operation. The result is an index at which the part is found, and after which it is not. */
const lastIndexOf: Method = (m, [part, given], whole, length) => {
  const search = textOf(m, part);
  const limit = toNumber(m, given);
  const size = str.length(search);
  // A match may start at `limit` at the latest, so the text after such a match is cut off. NaN means no limit.
  let text = whole;
  if (limit.nan !== t.TRUE) {
    const lastStart = t.ite(limit.nan, length, clamped(m, toWhole(m, v.number(limit)), length));
    text = str.substr(whole, ZERO, t.add(lastStart, size));
  }
  const index = m.symbol("lastIndexOf", t.INT, [text, search]);
  const occursLater = str.contains(from(text, t.add(index, ONE), str.length(text)), search);
  const occursThere = str.startsWith(from(text, index, str.length(text)), search);
  const fits = t.and(t.le(ZERO, index), t.le(t.add(index, size), str.length(text)));
  const isLastMatch = t.and(fits, occursThere, t.eq(str.substr(text, index, size), search), t.not(occursLater));
  const isEmpty = t.eq(search, EMPTY);
  const isAtEnd = t.eq(index, str.length(text));
  const unlessEmpty = t.ite(str.contains(text, search), isLastMatch, t.eq(index, t.int(-1)));
  m.facts.about(index, t.ite(isEmpty, isAtEnd, unlessEmpty));
  return position(index, -1);
};

const METHODS: Record<string, Method> = {
  at: (m, [index], text, length) => {
    const given = toWhole(m, index);
    const i = m.ite(t.lt(given, ZERO), t.add(length, given), given);
    return m.branch(inside(i, length), () => v.string(str.at(text, i)));
  },
  charAt: (m, [index], text) => v.string(str.at(text, toWhole(m, index))),
  charCodeAt: (m, [index], text, length) => {
    const i = toWhole(m, index);
    return v.number(
      n.choose(m.decide(inside(i, length)), n.whole(codeAt(m, text, i), 0, 0xffff), n.constant(Number.NaN)),
    );
  },
  codePointAt: (m, [index], text, length) => {
    const i = toWhole(m, index);
    const high = codeAt(m, text, i);
    const low = codeAt(m, text, t.add(i, ONE));
    // A surrogate pair stands for `(high - 0xd800) * 0x400 + (low - 0xdc00) + 0x10000`.
    const pair = t.and(n.between(high, { lo: 0xd800, hi: 0xdbff }), n.between(low, { lo: 0xdc00, hi: 0xdfff }));
    const point = t.add(t.add(t.mul(t.int(0x400), high), low), t.int(0x10000 - 0xd800 * 0x400 - 0xdc00));
    return m.branch(inside(i, length), () => v.number(n.whole(t.ite(pair, point, high), 0, 0x10ffff)));
  },
  concat: (m, args, text) => v.string(str.concat(text, ...args.map((arg) => textOf(m, arg)))),
  startsWith: (m, [part, start], text, length) => {
    const search = needle(m, part);
    return v.boolean(str.startsWith(from(text, clamped(m, toWhole(m, start), length), length), search));
  },
  endsWith: (m, [part, given], text, length) => {
    const search = needle(m, part);
    const end = clamped(m, wholeOr(m, given, length), length);
    return v.boolean(str.endsWith(end === length ? text : str.substr(text, ZERO, end), search));
  },
  includes: (m, [part, start], text, length) => {
    const search = needle(m, part);
    return v.boolean(str.contains(from(text, clamped(m, toWhole(m, start), length), length), search));
  },
  indexOf: (m, [part, start], text, length) => {
    const search = textOf(m, part);
    const first = clamped(m, toWhole(m, start), length);
    const index = str.indexOf(text, search, first);
    // Z3 is slow to find these for itself.
    if (first.value === 0n) {
      const earliest = t.or(t.eq(search, EMPTY), t.not(str.contains(str.substr(text, ZERO, index), search)));
      m.facts.about(index, t.and(earliest, t.eq(t.eq(index, ZERO), str.startsWith(text, search))));
    }
    return position(index, -1);
  },
  lastIndexOf,
  slice: (m, [start, end], text, length) => v.string(str.substr(text, ...span(m, length, start, end))),
  substring: (m, [start, end], text, length) => {
    const a = clamped(m, toWhole(m, start), length);
    const b = clamped(m, wholeOr(m, end, length), length);
    const first = atMost(m, a, b);
    const last = atLeast(m, a, b);
    return v.string(str.substr(text, first, t.sub(last, first)));
  },
  substr: (m, [start, count], text, length) =>
    v.string(str.substr(text, relative(m, toWhole(m, start), length), wholeOr(m, count, length))),
};

const thisString: BuiltIn = (m, _, self) => {
  raiseIf(
    m,
    v.holds(self, ({ kind }) => kind !== "string"),
    "TypeError",
  );
  return self;
};

export const STRING: BuiltIns = {
  String: (m, [value = v.string("")]) =>
    m.split(value, (atom) =>
      atom.kind === "symbol" ? v.string(someText(m, "String of a symbol", [atom.term], 8)) : toText(m, v.of(atom)),
    ),
  "String.fromCharCode": (m, args) =>
    v.string(str.concat(...args.map((arg) => str.fromCode(wrap(m, toNumber(m, arg), { lo: 0, hi: 0xffff }).value)))),
  "String.fromCodePoint": (m, args) => {
    const units = args.map((arg) => {
      const num = toNumber(m, arg);
      raiseIf(m, t.not(t.and(n.isInteger(num), n.within(num, 0, 0x10ffff))), "RangeError");
      const point = t.floor(num.value);
      const page = t.int(0x400);
      const pair = str.concat(
        str.fromCode(t.add(t.div(point, page), t.int(0xd7c0))),
        str.fromCode(t.add(t.mod(point, page), t.int(0xdc00))),
      );
      return m.ite(t.le(point, t.int(0xffff)), str.fromCode(point), pair);
    });
    return v.string(str.concat(...units));
  },
  ...stringMethods(METHODS),
  ...prefixed("String.prototype", {
    toString: thisString,
    valueOf: thisString,
  }),
};
