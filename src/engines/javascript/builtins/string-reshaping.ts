// Models the methods that repeat, pad, trim, recase or encode a string.
//
// The solver has no such operations. So each result is a new symbol, with facts that describe it. For `trim`, the text
// is leading blanks, then the result, then trailing blanks, and the result has no blank at either end.
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { textOf, toWhole } from "../language/convert.js";
import { raiseIf } from "../language/errors.js";
import * as n from "../numbers/num.js";
import { ONE, ZERO } from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import * as v from "../state/value.js";
import { UNDEFINED } from "../state/value.js";
import type { BuiltIn, BuiltIns } from "./entry.js";
import { someText } from "./fold.js";
import { EMPTY, type Method, stringMethods } from "./string-method.js";

/** Every engine can build a string this long. */
const SAFE_LENGTH = 2 ** 28;
const MAX_FOLDED_LENGTH = 1_000_000;
const { re, str } = t;
/** Up to this many copies are written out as a concatenation. */
const MAX_COPIES_WRITTEN_OUT = 8;
/** A change of case turns one code unit into at most this many, as `ﬃ` becomes `FFI`. */
const MAX_CASE_GROWTH = 3;
/** A character that `trim` removes. Each string below has the first and the last character of a range. */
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

function repeated(m: Machine, text: Term, count: Term): Term {
  const { lo, hi } = m.path.bounds(count);
  if (count.value !== undefined && typeof text.value === "string" && text.value.length * hi <= MAX_FOLDED_LENGTH)
    return t.text(text.value.repeat(text.value ? hi : 0));
  if (lo === hi && hi <= MAX_COPIES_WRITTEN_OUT) return str.concat(...Array.from({ length: hi }, () => text));
  const result = m.symbol("repeat", t.STRING, [text, count]);
  const shape = typeof text.value === "string" ? str.matches(result, re.star(re.literal(text))) : t.TRUE;
  const hasTextAtEnds = t.implies(t.le(ONE, count), t.and(str.startsWith(result, text), str.endsWith(result, text)));
  const isValidCount = t.le(ZERO, count);
  const hasLength = t.eq(str.length(result), t.mul(count, str.length(text)));
  m.facts.about(result, t.implies(isValidCount, t.and(hasLength, shape, hasTextAtEnds)));
  return result;
}

/** Adds `missing` characters to one side of a text that is too short. An empty filler adds none. */
function padded(m: Machine, text: Term, missing: Term, given: v.Value, atStart: boolean): v.Value {
  const givenOrSpace = m.split(given, (atom) => (atom.kind === "undefined" ? v.string(" ") : v.of(atom)));
  const filler = textOf(m, givenOrSpace);
  const isTooLong = t.lt(t.int(SAFE_LENGTH), missing);
  m.giveUpIf(isTooLong, "padding to a length that may be too great", "Bound the length with `requires`.");
  const filled = (): v.Value => {
    const copies = repeated(m, filler, missing);
    const padding = str.length(filler).value === 1n ? copies : str.substr(copies, ZERO, missing);
    return v.string(atStart ? str.concat(padding, text) : str.concat(text, padding));
  };
  return m.branch(t.eq(filler, EMPTY), () => v.string(text), filled);
}

const pad =
  (atStart: boolean): Method =>
  (m, [target, given = UNDEFINED], text, length) => {
    const missing = t.sub(toWhole(m, target), length);
    return m.branch(
      t.le(missing, ZERO),
      () => v.string(text),
      () => padded(m, text, missing, given, atStart),
    );
  };

const trim =
  (start: boolean, end: boolean): Method =>
  (m, _, text) => {
    const part = (name: string, wanted: boolean): Term =>
      wanted ? m.symbol(`${name} ${start} ${end}`, t.STRING, [text]) : EMPTY;
    const before = part("leading", start);
    const core = part("trimmed", true);
    const after = part("trailing", end);
    const untrimmed = re.union(
      ...(start ? [re.concat(SPACE, re.all())] : []),
      ...(end ? [re.concat(re.all(), SPACE)] : []),
    );
    const sides = [before, after].filter((side) => side !== EMPTY);
    const areBlank = sides.map((side) => str.matches(side, re.star(SPACE)));
    const addsUp = t.eq(text, str.concat(before, core, after));
    const isTrimmed = t.not(str.matches(core, untrimmed));
    m.facts.about(core, t.and(addsUp, ...areBlank, isTrimmed));
    return v.string(core);
  };

/**
 * Models `toLowerCase` or `toUpperCase`, which changes the letters from `first` to `last`. Outside ASCII the length can
 * change too, so less is known.
 */
const recased =
  (name: string, first: string, last: string): Method =>
  (m, _, text, length) => {
    const result = someText(m, name, [text]);
    const ascii = re.star(re.range("\0", "\x7f"));
    const withLetterToChange = re.concat(re.all(), re.range(first, last), re.all());
    const keepsLength = t.eq(str.length(result), length);
    const staysAscii = str.matches(result, ascii);
    const changesOnlyIfNeeded = t.or(str.matches(text, withLetterToChange), t.eq(result, text));
    const ofAscii = t.and(keepsLength, staysAscii, changesOnlyIfNeeded);
    const isNoShorter = t.le(length, str.length(result));
    const isNotMuchLonger = t.le(str.length(result), t.mul(t.int(MAX_CASE_GROWTH), length));
    const hasBoundedLength = t.and(isNoShorter, isNotMuchLonger);
    const isIdempotent = t.eq(m.symbol(name, t.STRING, [result]), result);
    const leavesNoLetter = t.not(str.matches(result, withLetterToChange));
    const ifAscii = t.implies(str.matches(text, ascii), t.and(ofAscii, isIdempotent));
    m.know(result, t.and(hasBoundedLength, leavesNoLetter, ifAscii));
    return v.string(result);
  };

/** Models `encodeURI` or `encodeURIComponent`, which throws on half a surrogate pair. */
const encoded =
  (name: string): BuiltIn =>
  (m, [value]) => {
    const text = textOf(m, value);
    const codePoint = re.union(
      re.range("\0", "\ud7ff"),
      re.range("\ue000", "\uffff"),
      re.concat(re.range("\ud800", "\udbff"), re.range("\udc00", "\udfff")),
    );
    raiseIf(m, t.not(str.matches(text, re.star(codePoint))), "URIError");
    const result = someText(m, name, [text]);
    const kept = [..."-_.!~*'()%", ...(name === "encodeURI" ? ";/?:@&=+$,#" : "")].map((char) => re.literal(char));
    const alphabet = re.union(re.range("a", "z"), re.range("A", "Z"), re.range("0", "9"), ...kept);
    m.know(result, t.and(str.matches(result, re.star(alphabet)), t.le(str.length(text), str.length(result))));
    return v.string(result);
  };

export const STRING_RESHAPING: BuiltIns = {
  encodeURIComponent: encoded("encodeURIComponent"),
  encodeURI: encoded("encodeURI"),
  ...stringMethods({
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
  }),
};
