// Regular expressions. On a constant text they are run in Node. On a symbolic text, whether there is a match is a
// regular language for Z3, while the groups and the results of `replace` are arbitrary within a few bounds.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { languageOf } from "../../../solver/regex-language.js";
import { MATCH_TOOK_TOO_LONG, matchWithinTimeLimit } from "../../regex/index.js";
import { arrayOf } from "../language/arrays.js";
import { concatenate, textOf, toText } from "../language/convert.js";
import { raise } from "../language/errors.js";
import { define, getNamed } from "../language/properties.js";
import * as n from "../numbers/num.js";
import { Exhausted } from "../state/budget.js";
import type { Machine } from "../state/machine.js";
import { listed, sequence } from "../state/sequence.js";
import { existedAt } from "../state/state.js";
import { tableOf } from "../state/table.js";
import * as v from "../state/value.js";
import { type Obj, of, UNDEFINED, type Value } from "../state/value.js";
import { type BuiltIns, type Constructors, callback, methodsOf } from "./entry.js";
import { fromHost, someText } from "./fold.js";

const LAST_INDEX = v.textAtom("lastIndex");
/** Finds `(?<name>` in a pattern, but not the lookbehinds `(?<=` and `(?<!`. */
const NAMED_GROUP = /\(\?<[^=!]/;
/** Finds any `(` but that of `(?:`. */
const POSSIBLE_CAPTURE = /\((?!\?:)/;
const MAX_INDEX = 2 ** 31;

/** Runs a match under the time limit, because the pattern comes from the change and may backtrack for ever. */
export function limited<T>(run: () => T): T {
  const result = matchWithinTimeLimit(run);
  if (!result) throw new Exhausted(MATCH_TOOK_TOO_LONG, { cause: "time" });
  return result.value;
}

export function regexObject(m: Machine, source: string, flags: string): Value {
  let regex: RegExp;
  try {
    regex = new RegExp(source, flags);
  } catch {
    return m.giveUp("a regular expression that this engine refuses");
  }
  const object = m.allocate("RegExp", { props: tableOf({ lastIndex: v.number(0) }, true) });
  return of(Object.assign(object, { pattern: { source: regex.source, flags: regex.flags } }));
}

function compiled(m: Machine, object: Obj): RegExp {
  const { source, flags } = object.pattern ?? m.giveUp("this regular expression");
  const lastIndex = /[gy]/.test(flags) ? v.constantOf(v.only(getNamed(m, of(object), "lastIndex")))?.value : 0;
  return typeof lastIndex === "number"
    ? Object.assign(new RegExp(source, flags), { lastIndex })
    : m.giveUp("a regular expression whose `lastIndex` is not known");
}

/** Runs the real regular expression, and writes its `lastIndex` back. */
function runConcretely<T>(m: Machine, object: Obj, use: (regex: RegExp) => T): T {
  const regex = compiled(m, object);
  const before = regex.lastIndex;
  m.spend(200);
  const result = limited(() => use(regex));
  if (regex.lastIndex !== before) define(m, object, LAST_INDEX, v.number(regex.lastIndex), true);
  return result;
}

/** The condition that the regular expression finds a match in a text. */
function finds(m: Machine, object: Obj, text: Term): Term {
  const { source, flags, lastIndex } = compiled(m, object);
  if (lastIndex !== 0 || flags.includes("y"))
    m.giveUp("a regular expression that starts in the middle of unknown text");
  const language = languageOf({ source, flags });
  if (language) return t.str.matches(text, language);
  m.approximate(`the regular expression \`/${source}/${flags}\``);
  return m.symbol(`matches ${inHex(source + flags)}`, t.BOOL, [text]);
}

/** A pattern in hex, which is safe in a solver's name. */
const inHex = (source: string): string => Buffer.from(source, "utf16le").toString("hex");

/** How many groups a match has, counting the whole match. With an empty alternative, the pattern always matches. */
const groupCount = ({ source, flags }: RegExp): number => new RegExp(`|${source}`, flags).exec("")?.length ?? 0;

/** A term as a position in a string. */
const asIndex = (m: Machine, term: Term): Value =>
  v.number(n.whole(m.bounded(term, { lo: 0, hi: MAX_INDEX }), 0, MAX_INDEX));

/** The result of `exec` on a symbolic text. Each group is only known to be some part of that text. */
function someMatch(m: Machine, object: Obj, text: Term): Value {
  const regex = compiled(m, object);
  const match = (): Value => {
    if (NAMED_GROUP.test(regex.source) || regex.global || regex.hasIndices)
      m.giveUp("the matches of this regular expression in unknown text");
    const name = `match ${inHex(`${regex.source}/${regex.flags}`)}`;
    const groups = Array.from({ length: groupCount(regex) }, (_, i) => {
      const group = someText(m, `${name} ${i}`, [text]);
      m.know(group, t.str.contains(text, group));
      if (i === 0) return v.string(group);
      const tookPart = m.symbol(`${name} has ${i}`, t.BOOL, [text]);
      return v.merge(tookPart, v.string(group), UNDEFINED);
    });
    const index = asIndex(m, m.symbol(`${name} index`, t.INT, [text]));
    const items = listed(groups);
    const props = tableOf({ index, input: v.string(text), groups: UNDEFINED });
    return of(m.allocate("Array", { items, props }));
  };
  return m.branch(finds(m, object, text), match, () => v.NULL);
}

function replaceKnown(m: Machine, text: string, object: Obj, by: Value): Value {
  const template = v.constantOf(v.only(by))?.value;
  if (typeof template === "string") return v.string(runConcretely(m, object, (regex) => text.replace(regex, template)));
  const replacer = by.every(({ atom }) => v.isCallable(atom))
    ? callback(m, by)
    : m.giveUp("`replace` with text that is not a constant");
  // The real `replace` only collects the arguments of each call. The calls are then made symbolically.
  const matches: unknown[][] = [];
  runConcretely(m, object, (regex) => text.replace(regex, (...match) => String(matches.push(match))));
  let result = v.string("");
  let done = 0;
  for (const match of matches) {
    const start = match.find((part) => typeof part === "number") as number;
    const before = concatenate(m, result, v.string(text.slice(done, start)));
    const replacement = replacer(...match.map((part) => fromHost(m, part)));
    result = concatenate(m, before, toText(m, replacement));
    done = start + (match[0] as string).length;
  }
  return concatenate(m, result, v.string(text.slice(done)));
}

/**
 * `replace` with a function, on a symbolic text. The function must neither write nor throw, and the result is
 * arbitrary.
 */
function replaceByFunction(m: Machine, text: Term, object: Obj, replacer: Value): Value {
  const regex = compiled(m, object);
  if (NAMED_GROUP.test(regex.source)) m.giveUp("named groups in unknown text");
  const found = finds(m, object, text);
  const { serial } = m;
  const trial = m.aside(m.state, () => {
    m.assume(found);
    const groups = Array.from({ length: groupCount(regex) }, (_, i) => {
      const group = v.string(m.fresh("group", t.STRING));
      return i === 0 ? group : v.merge(m.fresh("took part", t.BOOL), group, UNDEFINED);
    });
    const index = asIndex(m, m.fresh("index", t.INT));
    return toText(m, callback(m, replacer)(...groups, index, v.string(text)));
  });
  if (trial.writes.some(({ target }) => existedAt(target, serial))) m.giveUp("`replace` with a function that writes");
  const reason = "the function given to `replace` may throw";
  const thrown = trial.exits.map(({ state }) => ({ reason, at: m.at, when: state.path.term }));
  m.adopt({ gaps: [...trial.gaps, ...thrown], summaries: trial.summaries });
  m.approximate("`replace` with a function");
  return v.string(t.ite(found, m.fresh("replaced", t.STRING), text));
}

/** Runs `match`, `matchAll`, `search` or `split` in Node. */
function onKnownText(m: Machine, name: string, text: string, object: Obj, limit: v.Primitive): Value {
  if (name === "matchAll") {
    const matches = runConcretely(m, object, (regex) => [...text.matchAll(regex)]);
    const items = listed(matches.map((match) => fromHost(m, match)));
    return of(m.allocate("Iterator", { items }));
  }
  const method = Reflect.get(String.prototype, name);
  const result = runConcretely(m, object, (regex) => Reflect.apply(method, text, [regex, limit]));
  return fromHost(m, result);
}

/** The result of `search` on a symbolic text: some position in it, or -1 if there is no match. */
function somePosition(m: Machine, label: string, text: Term, object: Obj): Value {
  m.approximate("`search`");
  const index = m.bounded(m.symbol(label, t.INT, [text]), { lo: 0, hi: MAX_INDEX });
  m.know(index, t.le(index, t.str.length(text)));
  return v.number(n.whole(t.ite(finds(m, object, text), index, t.int(-1)), -1, MAX_INDEX));
}

/** The result of `split` on a symbolic text. Only a pattern that matches the empty text can leave no part at all. */
function someParts(m: Machine, label: string, text: Term, { source, flags }: RegExp): Value {
  const range = { lo: new RegExp(source, flags).test("") ? 0 : 1, hi: MAX_INDEX + 1 };
  const count = m.bounded(m.symbol(`${label} count`, t.INT, [text]), range);
  const parts = sequence(count, range.hi, (i) => v.string(someText(m, label, [text, i])));
  return arrayOf(m, parts);
}

/** `replace` with a text, on a symbolic text. The result is arbitrary if there is a match. */
function replaceByText(m: Machine, label: string, text: Term, object: Obj, replacement: Value): Value {
  const found = finds(m, object, text);
  const by = textOf(m, replacement);
  const replaced = someText(m, label, [text, by]);
  if (by.value === "") m.know(replaced, t.le(t.str.length(replaced), t.str.length(text)));
  return v.string(t.ite(found, replaced, text));
}

/** A string's `match`, `matchAll`, `search`, `split`, `replace` or `replaceAll` with a regular expression. */
export function patternMethod(m: Machine, name: string, text: Term, object: Obj, [second = UNDEFINED]: Value[]): Value {
  const regex = compiled(m, object);
  if (name.endsWith("All") && !regex.global) raise(m, "TypeError");
  const replaces = name.startsWith("replace");
  const known = text.value as string | undefined;
  const limit = v.constantOf(v.only(second));
  if (known !== undefined && replaces) return replaceKnown(m, known, object, second);
  if (known !== undefined && limit) return onKnownText(m, name, known, object, limit.value);

  const label = `${name} ${inHex(`${regex.source}/${regex.flags}`)}`;
  const hasNoLimit = limit !== undefined && limit.value === undefined;
  if (name === "match") return someMatch(m, object, text);
  if (name === "search") return somePosition(m, label, text, object);
  if (name === "split" && hasNoLimit && !POSSIBLE_CAPTURE.test(regex.source)) return someParts(m, label, text, regex);
  if (replaces && second.every(({ atom }) => v.isCallable(atom))) return replaceByFunction(m, text, object, second);
  if (replaces && !second.some(({ atom }) => v.isObject(atom))) return replaceByText(m, label, text, object, second);
  return m.giveUp(`this \`${name}\` on unknown text`);
}

function newRegExp(m: Machine, [pattern = UNDEFINED, given = UNDEFINED]: Value[]): Value {
  const atom = v.only(pattern);
  const flags = v.constantOf(v.only(given));
  const old = atom?.kind === "object" ? atom.pattern : undefined;
  const source = old?.source ?? (atom && v.nameOf(atom));
  if (source === undefined || !flags) return m.giveUp("a regular expression made from unknown text");
  return regexObject(m, source, String(flags.value === undefined ? (old?.flags ?? "") : flags.value));
}

export const REGEX_CONSTRUCTORS: Constructors = { RegExp: newRegExp };

export const REGEX: BuiltIns = methodsOf("RegExp", "RegExp", {
  test: (m, [value], self) =>
    m.split(toText(m, value), (atom) => {
      const known = v.nameOf(atom);
      if (known !== undefined) return v.boolean(runConcretely(m, self, (regex) => regex.test(known)));
      return self.pattern?.flags.includes("g")
        ? m.giveUp("`test` of a global regular expression on unknown text")
        : v.boolean(finds(m, self, textOf(m, of(atom))));
    }),
  exec: (m, [value], self) => {
    const text = textOf(m, value);
    return typeof text.value === "string"
      ? fromHost(
          m,
          runConcretely(m, self, (regex) => regex.exec(text.value as string)),
        )
      : someMatch(m, self, text);
  },
  toString: (_: Machine, __: Value[], { pattern }: Obj) => v.string(`/${pattern?.source}/${pattern?.flags}`),
  "get source": (_, __, { pattern }) => v.primitive(pattern?.source),
  "get flags": (_, __, { pattern }) => v.primitive(pattern?.flags),
  "get global": (_, __, { pattern }) => v.primitive(pattern?.flags.includes("g")),
});
