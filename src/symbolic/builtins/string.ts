// Strings, as sequences of UTF-16 code units.

import type { Term } from "../../solver/index.js";
import * as t from "../../solver/index.js";
import { arrayOf } from "../language/arrays.js";
import { textLength, textOf, toNumber, toText, toWhole } from "../language/convert.js";
import { raiseIf } from "../language/errors.js";
import { wrap } from "../numbers/bitwise.js";
import * as n from "../numbers/num.js";
import { ONE, ZERO } from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { inside, part, type Seq, sequence } from "../state/sequence.js";
import * as v from "../state/value.js";
import { UNDEFINED, type Value } from "../state/value.js";
import {
  atLeast,
  atMost,
  type BuiltIn,
  type BuiltIns,
  clamped,
  orDefault,
  prefixed,
  relative,
  span,
  wholeOr,
} from "./entry.js";
import { onHost, someText, withConstants } from "./fold.js";
import { patternMethod } from "./regex.js";

/** Every engine can build a string this long. */
const SAFE_LENGTH = 2 ** 28;
const MAX_FOLDED_LENGTH = 1_000_000;
const EMPTY = t.text("");
const { re, str } = t;
const SPACE = re.union(
  ...[
    "\t\r",
    "  ",
    "\xa0\xa0",
    "\u1680\u1680",
    "\u2000\u200a",
    "\u2028\u2029",
    "\u202f\u202f",
    "\u205f\u205f",
    "\u3000\u3000",
    "\ufeff\ufeff",
  ].map(([a = "", b = ""]) => re.range(a, b)),
);

type Method = (m: Machine, args: Value[], text: Term, length: Term) => Value | undefined;

const method =
  (run: Method): BuiltIn =>
  (m, args, self) => {
    raiseIf(m, v.holds(self, v.isNullish), "TypeError");
    const text = textOf(m, self);
    return run(m, args, text, textLength(m, text).value);
  };

const position = (index: Term, least: number): Value => v.number(n.whole(index, least, 2 ** 31));
const from = (text: Term, start: Term, length: Term): Term =>
  start.value === 0n ? text : str.substr(text, start, t.sub(length, start));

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

function repeated(m: Machine, text: Term, count: Term): Term {
  const { lo, hi } = m.path.bounds(count);
  if (count.value !== undefined && typeof text.value === "string" && text.value.length * hi <= MAX_FOLDED_LENGTH)
    return t.text(text.value.repeat(text.value ? hi : 0));
  if (lo === hi && hi <= 8) return str.concat(...Array.from({ length: hi }, () => text));
  const result = m.symbol("repeat", t.STRING, [text, count]);
  const shape = typeof text.value === "string" ? str.matches(result, re.star(re.literal(text))) : t.TRUE;
  const starts = t.implies(t.le(ONE, count), t.and(str.startsWith(result, text), str.endsWith(result, text)));
  m.facts.about(
    result,
    t.implies(t.le(ZERO, count), t.and(t.eq(str.length(result), t.mul(count, str.length(text))), shape, starts)),
  );
  return result;
}

const pad =
  (atStart: boolean): Method =>
  (m, [target, given = UNDEFINED], text, length) => {
    const missing = t.sub(toWhole(m, target), length);
    return m.branch(
      t.le(missing, ZERO),
      () => v.string(text),
      () => {
        const filler = textOf(
          m,
          m.split(given, (atom) => (atom.kind === "undefined" ? v.string(" ") : v.of(atom))),
        );
        m.giveUpIf(
          t.lt(t.int(SAFE_LENGTH), missing),
          "padding to a length that may be too great",
          "Bound the length with `requires`.",
        );
        return m.branch(
          t.eq(filler, EMPTY),
          () => v.string(text),
          () => {
            const copies = repeated(m, filler, missing);
            const padding = str.length(filler).value === 1n ? copies : str.substr(copies, ZERO, missing);
            return v.string(atStart ? str.concat(padding, text) : str.concat(text, padding));
          },
        );
      },
    );
  };

const trim =
  (start: boolean, end: boolean): Method =>
  (m, _, text) => {
    const part = (name: string, wanted: boolean): Term =>
      wanted ? m.symbol(`${name} ${start} ${end}`, t.STRING, [text]) : EMPTY;
    const [before, core, after] = [part("leading", start), part("trimmed", true), part("trailing", end)];
    const edges = re.union(
      ...(start ? [re.concat(SPACE, re.all())] : []),
      ...(end ? [re.concat(re.all(), SPACE)] : []),
    );
    const blank = [before, after].filter((side) => side !== EMPTY).map((side) => str.matches(side, re.star(SPACE)));
    m.facts.about(core, t.and(t.eq(text, str.concat(before, core, after)), ...blank, t.not(str.matches(core, edges))));
    return v.string(core);
  };

/** Outside ASCII a change of case can change the length, so less is known. */
const recased =
  (name: string, first: string, last: string): Method =>
  (m, _, text, length) => {
    const result = someText(m, name, [text]);
    const [ascii, changing] = [re.star(re.range("\0", "\x7f")), re.concat(re.all(), re.range(first, last), re.all())];
    const plain = t.and(
      t.eq(str.length(result), length),
      str.matches(result, ascii),
      t.or(str.matches(text, changing), t.eq(result, text)),
    );
    const bounds = t.and(t.le(length, str.length(result)), t.le(str.length(result), t.mul(t.int(3), length)));
    const again = t.eq(m.symbol(name, t.STRING, [result]), result);
    m.know(
      result,
      t.and(bounds, t.not(str.matches(result, changing)), t.implies(str.matches(text, ascii), t.and(plain, again))),
    );
    return v.string(result);
  };

function split(m: Machine, text: Term, separator: Term, length: Term): Seq {
  if (separator.value === "") return sequence(length, 2 ** 31, (i) => v.string(str.at(text, i)));
  m.giveUpIf(t.eq(separator, EMPTY), "`split` on a separator that may be empty");
  m.approximate("the later parts of a `split`");
  const count = m.bounded(m.symbol("parts", t.INT, [text, separator]), { lo: 1, hi: 2 ** 31 + 1 });
  const cut = (rest: Term): { head: Term; tail: Term; found: Term } => {
    const index = str.indexOf(rest, separator, ZERO);
    const found = str.contains(rest, separator);
    return {
      found,
      head: t.ite(found, str.substr(rest, ZERO, index), rest),
      tail: from(rest, t.add(index, str.length(separator)), str.length(rest)),
    };
  };
  const first = cut(text);
  const second = cut(first.tail);
  m.know(
    count,
    t.and(
      t.eq(first.found, t.lt(ONE, count)),
      t.eq(t.and(first.found, second.found), t.lt(t.int(2), count)),
      t.le(count, t.add(length, ONE)),
    ),
  );
  const { term: path } = m.path;
  return sequence(count, 2 ** 31 + 1, (i) => {
    const part = m.symbol("part", t.STRING, [text, separator, i]);
    const known = t.and(
      t.implies(t.eq(i, ZERO), t.eq(part, first.head)),
      t.implies(t.eq(i, ONE), t.eq(part, second.head)),
    );
    const last = t.implies(t.eq(t.add(i, ONE), count), str.endsWith(text, part));
    m.facts.about(
      part,
      t.implies(
        t.and(path, inside(i, count)),
        t.and(t.not(str.contains(part, separator)), str.contains(text, part), known, last),
      ),
    );
    return v.string(part);
  });
}

const replace =
  (all: boolean): Method =>
  (m, [pattern, given = UNDEFINED], text, length) => {
    const search = textOf(m, pattern);
    if (given.some(({ atom }) => v.isCallable(atom))) return m.giveUp("`replace` with a function");
    const by = textOf(m, given);
    m.giveUpIf(str.contains(by, t.text("$")), "`replace` with text that may hold `$`");
    if (!all) return v.string(str.replace(text, search, by));
    const result = someText(m, "replaceAll", [text, search, by]);
    const [old, size, next] = [search, by, result].map((one) => str.length(one)) as [Term, Term, Term];
    const gone = t.implies(t.and(t.eq(old, ONE), t.not(str.contains(by, search))), t.not(str.contains(result, search)));
    const sizes = t.and(t.implies(t.le(size, old), t.le(next, length)), t.implies(t.le(old, size), t.le(length, next)));
    m.know(result, t.and(t.or(str.contains(text, search), t.eq(result, text)), gone, sizes));
    return v.string(result);
  };

/** A method whose first argument may be a regular expression. */
function withPattern(name: string, plain: Method | undefined): BuiltIn {
  return method((m, [pattern = UNDEFINED, ...rest], text, length) =>
    m.split(pattern, (atom) => {
      if (atom.kind === "object" && atom.pattern) return patternMethod(m, name, text, atom, rest);
      const apply = Reflect.get(String.prototype, name) as () => unknown;
      const small = typeof text.value === "string" && text.value.length < 1e4 && plain;
      const known = small
        ? withConstants(m, [v.of(atom), ...rest], (args) => onHost(m, () => Reflect.apply(apply, text.value, args)))
        : undefined;
      return (
        known ??
        (plain ? plain(m, [v.of(atom), ...rest], text, length) : m.giveUp(`\`${name}\` with no regular expression`))
      );
    }),
  );
}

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
    const [high, low] = [codeAt(m, text, i), codeAt(m, text, t.add(i, ONE))];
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
    const [search, end] = [needle(m, part), clamped(m, wholeOr(m, given, length), length)];
    return v.boolean(str.endsWith(end === length ? text : str.substr(text, ZERO, end), search));
  },
  includes: (m, [part, start], text, length) => {
    const search = needle(m, part);
    return v.boolean(str.contains(from(text, clamped(m, toWhole(m, start), length), length), search));
  },
  indexOf: (m, [part, start], text, length) => {
    const [search, first] = [textOf(m, part), clamped(m, toWhole(m, start), length)];
    const index = str.indexOf(text, search, first);
    // Z3 is slow to find these for itself.
    if (first.value === 0n) {
      const earliest = t.or(t.eq(search, EMPTY), t.not(str.contains(str.substr(text, ZERO, index), search)));
      m.facts.about(index, t.and(earliest, t.eq(t.eq(index, ZERO), str.startsWith(text, search))));
    }
    return position(index, -1);
  },
  lastIndexOf: (m, [part, given], whole, length) => {
    const [search, limit] = [textOf(m, part), toNumber(m, given)];
    const size = str.length(search);
    const text =
      limit.nan === t.TRUE
        ? whole
        : str.substr(
            whole,
            ZERO,
            t.add(t.ite(limit.nan, length, clamped(m, toWhole(m, v.number(limit)), length)), size),
          );
    const index = m.symbol("lastIndexOf", t.INT, [text, search]);
    const later = str.contains(from(text, t.add(index, ONE), str.length(text)), search);
    const there = str.startsWith(from(text, index, str.length(text)), search);
    const fits = t.and(t.le(ZERO, index), t.le(t.add(index, size), str.length(text)));
    const found = t.and(fits, there, t.eq(str.substr(text, index, size), search), t.not(later));
    m.facts.about(
      index,
      t.ite(
        t.eq(search, EMPTY),
        t.eq(index, str.length(text)),
        t.ite(str.contains(text, search), found, t.eq(index, t.int(-1))),
      ),
    );
    return position(index, -1);
  },
  slice: (m, [start, end], text, length) => v.string(str.substr(text, ...span(m, length, start, end))),
  substring: (m, [start, end], text, length) => {
    const [a, b] = [clamped(m, toWhole(m, start), length), clamped(m, wholeOr(m, end, length), length)];
    const [first, last] = [atMost(m, a, b), atLeast(m, a, b)];
    return v.string(str.substr(text, first, t.sub(last, first)));
  },
  substr: (m, [start, count], text, length) =>
    v.string(str.substr(text, relative(m, toWhole(m, start), length), wholeOr(m, count, length))),
  repeat: (m, [given], text, length) => {
    const count = toWhole(m, given);
    raiseIf(m, t.or(t.lt(count, ZERO), t.eq(count, n.exactly(Infinity))), "RangeError");
    m.giveUpIf(
      t.lt(t.int(SAFE_LENGTH), t.mul(count, length)),
      "repeating to a length that may be too great",
      "Bound the count with `requires`.",
    );
    return v.string(repeated(m, text, count));
  },
  padStart: pad(true),
  padEnd: pad(false),
  trim: trim(true, true),
  trimStart: trim(true, false),
  trimEnd: trim(false, true),
  toLowerCase: recased("toLowerCase", "A", "Z"),
  toUpperCase: recased("toUpperCase", "a", "z"),
};

const itself: BuiltIn = (m, _, self) => {
  raiseIf(
    m,
    v.holds(self, ({ kind }) => kind !== "string"),
    "TypeError",
  );
  return self;
};

/** It throws on half a surrogate pair. */
const encoded =
  (name: string): BuiltIn =>
  (m, [value]) => {
    const text = textOf(m, value);
    const unit = re.union(
      re.range("\0", "\ud7ff"),
      re.range("\ue000", "\uffff"),
      re.concat(re.range("\ud800", "\udbff"), re.range("\udc00", "\udfff")),
    );
    raiseIf(m, t.not(str.matches(text, re.star(unit))), "URIError");
    const result = someText(m, name, [text]);
    const kept = [..."-_.!~*'()%", ...(name === "encodeURI" ? ";/?:@&=+$,#" : "")].map((char) => re.literal(char));
    const alphabet = re.union(re.range("a", "z"), re.range("A", "Z"), re.range("0", "9"), ...kept);
    m.know(result, t.and(str.matches(result, re.star(alphabet)), t.le(str.length(text), str.length(result))));
    return v.string(result);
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
      const [point, page] = [t.floor(num.value), t.int(0x400)];
      const pair = str.concat(
        str.fromCode(t.add(t.div(point, page), t.int(0xd7c0))),
        str.fromCode(t.add(t.mod(point, page), t.int(0xdc00))),
      );
      return m.ite(t.le(point, t.int(0xffff)), str.fromCode(point), pair);
    });
    return v.string(str.concat(...units));
  },
  encodeURIComponent: encoded("encodeURIComponent"),
  encodeURI: encoded("encodeURI"),
  ...prefixed("String.prototype", {
    ...Object.fromEntries(Object.entries(METHODS).map(([name, run]) => [name, method(run)])),
    toString: itself,
    valueOf: itself,
    split: withPattern("split", (m, [separator = UNDEFINED, limit], text, length) => {
      if (separator.some(({ atom }) => atom.kind === "undefined")) m.giveUp("`split` with no separator");
      const most = limit && wrap(m, toNumber(m, orDefault(m, limit, v.number(-1))), { lo: 0, hi: 2 ** 32 - 1 });
      const parts = split(m, text, textOf(m, separator), length);
      return arrayOf(m, most ? part(parts, ZERO, atMost(m, most.value, parts.length), most.hi) : parts);
    }),
    replace: withPattern("replace", replace(false)),
    replaceAll: withPattern("replaceAll", replace(true)),
    match: withPattern("match", undefined),
    matchAll: withPattern("matchAll", undefined),
    search: withPattern("search", undefined),
  }),
};
