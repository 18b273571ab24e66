// Numbers as text, and text as numbers.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { Machine } from "../state/machine.js";
import type { Path } from "../state/path.js";
import { ANY_NUMBER, identityOf, namedNumber } from "./arbitrary.js";
import { divide, times } from "./arithmetic.js";
import * as n from "./num.js";

const DIGIT = t.re.range("0", "9");
/** Up to this many values are listed, which spares the solver its weak reasoning about digits. */
const MAX_LISTED = 16;
const MAX_EXACT_DIGITS = 15;

/** The decimal digits of an Int that is not negative. */
function digitsOf(m: Machine, size: Term, most: number): Term {
  const digits = t.str.fromInt(size);
  const length = t.str.length(digits);
  const facts = [t.str.matches(digits, t.re.plus(DIGIT)), t.le(n.ONE, length)];
  for (let count = 1; count <= 21; count++) {
    facts.push(t.eq(t.lt(size, t.int(10n ** BigInt(count))), t.le(length, t.int(count))));
    if (10 ** count > most) break;
  }
  m.facts.about(digits, t.implies(t.le(n.ZERO, size), t.allOf(facts)));
  return digits;
}

export function integerText(m: Machine, value: Term, range: n.Range): Term {
  const digits = digitsOf(m, range.lo >= 0 ? value : t.abs(value), n.magnitude(range));
  return range.lo >= 0 ? digits : t.str.concat(t.ite(t.lt(value, n.ZERO), t.text("-"), t.text("")), digits);
}

export function numberText(m: Machine, num: n.Num): Term {
  if (num.known !== undefined) return t.text(String(num.known));
  if (n.isSafe(num) && num.hi - num.lo < MAX_LISTED) {
    let text = t.text(String(num.hi));
    for (let i = num.hi - 1; i >= num.lo; i--) text = t.ite(n.is(num, i), t.text(String(i)), text);
    return t.ite(num.nan, t.text("NaN"), text);
  }
  const safe = n.isSafeInteger(num);
  const range = { lo: Math.max(num.lo, -n.SAFE), hi: Math.min(num.hi, n.SAFE) };
  const integer = integerText(m, t.floor(num.value), range);
  if (safe === t.TRUE) return integer;
  const other = m.symbol("numberText", t.STRING, identityOf(num));
  const alphabet = t.re.union(DIGIT, ...[..."-+.e"].map((char) => t.re.literal(char)));
  m.facts.about(other, t.and(t.str.matches(other, t.re.plus(alphabet)), t.le(t.str.length(other), t.int(25))));
  const special = [Number.NaN, Infinity, -Infinity].reduce(
    (rest, value) => t.ite(n.sameValue(num, n.constant(value)), t.text(String(value)), rest),
    other,
  );
  return t.ite(safe, integer, special);
}

/** Each text that `toFixed` has given, with the number that it came from. Parsing it again can then be exact. */
const fixedTexts = (): Map<Term, { num: n.Num; digits: number; path: Path }> => new Map();

/** States the form of `num.toFixed(digits)`, and remembers what it spells. */
export function noteFixed(m: Machine, text: Term, num: n.Num, digits: number): void {
  // Said as a regular language, this would stall the solver.
  const before = m.symbol("before the point", t.STRING, [text]);
  const after = m.symbol("after the point", t.STRING, [text]);
  const sizes = t.and(t.le(n.ONE, t.str.length(before)), t.eq(t.str.length(after), t.int(digits)));
  const form = digits > 0 ? t.and(t.eq(text, t.str.concat(before, t.text("."), after)), sizes) : t.TRUE;
  m.know(text, t.implies(n.within(num, -n.SAFE, n.SAFE), form));
  if (digits <= MAX_EXACT_DIGITS) m.own(fixedTexts).set(text, { num, digits, path: m.path });
}

/**
 * `Number(num.toFixed(digits))`: the exact value is rounded to a count of units, and that is divided by `10 ** digits`.
 */
function parsedFixed(m: Machine, num: n.Num, digits: number, otherwise: n.Num): n.Num {
  const scale = 10 ** digits;
  const most = Math.min(Math.ceil(n.magnitude(num)), Math.floor(n.SAFE / scale));
  if (!(most >= 0) || num.float) return otherwise;
  const small = n.within(num, -most, most);
  const units = t.floor(t.add(t.toReal(times(t.int(scale), n.absolute(num).value)), t.ratio(1n, 2n)));
  const size = divide(m, n.whole(t.ite(small, units, n.ZERO), 0, most * scale), n.constant(scale));
  return n.choose(small, n.choose(n.less(num, n.constant(0)), n.negate(size), size), otherwise);
}

/** `Number(text)`, `parseInt` or `parseFloat`: exact for a short run of digits, and otherwise some function of the text. */
export function parsedNumber(m: Machine, name: string, text: Term): n.Num {
  const fixed = name.startsWith("parseInt") ? undefined : m.own(fixedTexts).get(text);
  if (fixed && m.path.descendsFrom(fixed.path))
    return parsedFixed(m, fixed.num, fixed.digits, parsedText(m, name, text));
  return parsedText(m, name, text);
}

function parsedText(m: Machine, name: string, text: Term): n.Num {
  m.approximate(`\`${name}\` of text that is not a run of digits`);
  const other = namedNumber(m, name, [text], { ...ANY_NUMBER, whole: name.startsWith("parseInt") });
  const digits = t.str.matches(text, t.re.repeat(DIGIT, 1, MAX_EXACT_DIGITS));
  const value = t.str.toInt(text);
  const limits = Array.from({ length: MAX_EXACT_DIGITS }, (_, i) =>
    t.implies(t.le(t.str.length(text), t.int(i + 1)), t.lt(value, t.int(10 ** (i + 1)))),
  );
  m.facts.about(value, t.implies(digits, t.and(t.le(n.ZERO, value), ...limits)));
  const empty = n.constant(name === "Number" ? 0 : Number.NaN);
  return n.choose(digits, n.whole(value, 0, 10 ** MAX_EXACT_DIGITS), n.choose(t.eq(text, t.text("")), empty, other));
}
