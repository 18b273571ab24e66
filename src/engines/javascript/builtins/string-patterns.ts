// The methods of strings that take a separator or a pattern.
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { arrayOf } from "../language/arrays.js";
import { textOf, toNumber } from "../language/convert.js";
import { wrap } from "../numbers/bitwise.js";
import { ONE, ZERO } from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { inside, part, type Seq, sequence } from "../state/sequence.js";
import * as v from "../state/value.js";
import { UNDEFINED } from "../state/value.js";
import { atMost, type BuiltIn, type BuiltIns, orDefault, prefixed } from "./entry.js";
import { onHost, someText, withConstants } from "./fold.js";
import { patternMethod } from "./regex.js";
import { EMPTY, from, type Method, method } from "./string-method.js";

const { str } = t;

/**
 * The parts of a symbolic text. The first two are exact, and a later one is only known to lie in it with no separator.
 */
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
  const hasSecondIfFound = t.eq(first.found, t.lt(ONE, count));
  const hasThirdIfFoundAgain = t.eq(t.and(first.found, second.found), t.lt(t.int(2), count));
  const fitsInText = t.le(count, t.add(length, ONE));
  m.know(count, t.and(hasSecondIfFound, hasThirdIfFoundAgain, fitsInText));
  const { term: path } = m.path;
  return sequence(count, 2 ** 31 + 1, (i) => {
    const part = m.symbol("part", t.STRING, [text, separator, i]);
    const ifFirst = t.implies(t.eq(i, ZERO), t.eq(part, first.head));
    const ifSecond = t.implies(t.eq(i, ONE), t.eq(part, second.head));
    const ifEarly = t.and(ifFirst, ifSecond);
    const ifLast = t.implies(t.eq(t.add(i, ONE), count), str.endsWith(text, part));
    const exists = t.and(path, inside(i, count));
    const hasNoSeparator = t.not(str.contains(part, separator));
    m.facts.about(part, t.implies(exists, t.and(hasNoSeparator, str.contains(text, part), ifEarly, ifLast)));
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
    const searchLength = str.length(search);
    const replacementLength = str.length(by);
    const resultLength = str.length(result);
    const isNoneLeft = t.implies(
      t.and(t.eq(searchLength, ONE), t.not(str.contains(by, search))),
      t.not(str.contains(result, search)),
    );
    const sizes = t.and(
      t.implies(t.le(replacementLength, searchLength), t.le(resultLength, length)),
      t.implies(t.le(searchLength, replacementLength), t.le(length, resultLength)),
    );
    m.know(result, t.and(t.or(str.contains(text, search), t.eq(result, text)), isNoneLeft, sizes));
    return v.string(result);
  };

const MAX_FOLDED_LENGTH = 10_000;

/** Runs a method in Node, if the text is a short constant and the arguments are constants. */
function foldedIfShort(m: Machine, name: string, { value: text }: Term, args: v.Value[]): v.Value | undefined {
  if (typeof text !== "string" || text.length >= MAX_FOLDED_LENGTH) return undefined;
  const real = Reflect.get(String.prototype, name) as () => unknown;
  return withConstants(m, args, (constants) => onHost(m, () => Reflect.apply(real, text, constants)));
}

/** A method whose first argument may be a regular expression. */
function withPattern(name: string, plain: Method | undefined): BuiltIn {
  return method((m, [pattern = UNDEFINED, ...rest], text, length) =>
    m.split(pattern, (atom) => {
      if (atom.kind === "object" && atom.pattern) return patternMethod(m, name, text, atom, rest);
      if (!plain) return m.giveUp(`\`${name}\` with no regular expression`);
      const args = [v.of(atom), ...rest];
      return foldedIfShort(m, name, text, args) ?? plain(m, args, text, length);
    }),
  );
}

export const STRING_PATTERNS: BuiltIns = prefixed("String.prototype", {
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
});
