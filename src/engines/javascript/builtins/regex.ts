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

/** The result of `exec` on a symbolic text. Each group is only known to be some part of that text. */
function someMatch(m: Machine, object: Obj, text: Term): Value {
  const { source, flags } = compiled(m, object);
  return m.branch(
    finds(m, object, text),
    () => {
      if (/\(\?<[^=!]/.test(source) || /[gd]/.test(flags))
        m.giveUp("the matches of this regular expression in unknown text");
      const name = `match ${inHex(`${source}/${flags}`)}`;
      const groups = Array.from(new RegExp(`|${source}`, flags).exec("") ?? [], (_, i) => {
        const group = someText(m, `${name} ${i}`, [text]);
        m.know(group, t.str.contains(text, group));
        return i === 0
          ? v.string(group)
          : v.merge(m.symbol(`${name} has ${i}`, t.BOOL, [text]), v.string(group), UNDEFINED);
      });
      const index = v.number(
        n.whole(m.bounded(m.symbol(`${name} index`, t.INT, [text]), { lo: 0, hi: 2 ** 31 }), 0, 2 ** 31),
      );
      return of(
        m.allocate("Array", {
          items: listed(groups),
          props: tableOf({ index, input: v.string(text), groups: UNDEFINED }),
        }),
      );
    },
    () => v.NULL,
  );
}

function replaceKnown(m: Machine, text: string, object: Obj, by: Value): Value {
  const template = v.constantOf(v.only(by))?.value;
  if (typeof template === "string") return v.string(runConcretely(m, object, (regex) => text.replace(regex, template)));
  const replacer = by.every(({ atom }) => v.isCallable(atom))
    ? callback(m, by)
    : m.giveUp("`replace` with text that is not a constant");
  const matches: unknown[][] = [];
  runConcretely(m, object, (regex) => text.replace(regex, (...match) => String(matches.push(match))));
  let result = v.string("");
  let done = 0;
  for (const match of matches) {
    const start = match.find((part) => typeof part === "number") as number;
    result = concatenate(
      m,
      concatenate(m, result, v.string(text.slice(done, start))),
      toText(m, replacer(...match.map((part) => fromHost(m, part)))),
    );
    done = start + (match[0] as string).length;
  }
  return concatenate(m, result, v.string(text.slice(done)));
}

/**
 * `replace` with a function, on a symbolic text. The function must neither write nor throw, and the result is
 * arbitrary.
 */
function replaceByFunction(m: Machine, text: Term, object: Obj, replacer: Value): Value {
  const { source, flags } = compiled(m, object);
  if (/\(\?<[^=!]/.test(source)) m.giveUp("named groups in unknown text");
  const found = finds(m, object, text);
  const { serial } = m;
  const trial = m.aside(m.state, () => {
    m.assume(found);
    const groups = Array.from(new RegExp(`|${source}`, flags).exec("") ?? [], (_, i) => {
      const group = v.string(m.fresh("group", t.STRING));
      return i === 0 ? group : v.merge(m.fresh("took part", t.BOOL), group, UNDEFINED);
    });
    const index = n.whole(m.bounded(m.fresh("index", t.INT), { lo: 0, hi: 2 ** 31 }), 0, 2 ** 31);
    return toText(m, callback(m, replacer)(...groups, v.number(index), v.string(text)));
  });
  if (trial.writes.some(({ target }) => existedAt(target, serial))) m.giveUp("`replace` with a function that writes");
  const reason = "the function given to `replace` may throw";
  const thrown = trial.exits.map(({ state }) => ({ reason, at: m.at, when: state.path.term }));
  m.adopt({ gaps: [...trial.gaps, ...thrown], summaries: trial.summaries });
  m.approximate("`replace` with a function");
  return v.string(t.ite(found, m.fresh("replaced", t.STRING), text));
}

/** A string's `match`, `matchAll`, `search`, `split`, `replace` or `replaceAll` with a regular expression. */
export function patternMethod(m: Machine, name: string, text: Term, object: Obj, [second = UNDEFINED]: Value[]): Value {
  const { source, flags } = compiled(m, object);
  if (name.endsWith("All") && !flags.includes("g")) raise(m, "TypeError");
  const known = text.value as string | undefined;
  const extra = v.constantOf(v.only(second));
  if (known !== undefined && name.startsWith("replace")) return replaceKnown(m, known, object, second);
  if (known !== undefined && extra) {
    const result = runConcretely(m, object, (regex) =>
      name === "matchAll"
        ? [...known.matchAll(regex)]
        : Reflect.apply(Reflect.get(String.prototype, name), known, [regex, extra.value]),
    );
    return name === "matchAll"
      ? of(m.allocate("Iterator", { items: listed((result as unknown[]).map((match) => fromHost(m, match))) }))
      : fromHost(m, result);
  }
  const label = `${name} ${inHex(`${source}/${flags}`)}`;
  if (name === "match") return someMatch(m, object, text);
  if (name === "search") {
    m.approximate("`search`");
    const index = m.bounded(m.symbol(label, t.INT, [text]), { lo: 0, hi: 2 ** 31 });
    m.know(index, t.le(index, t.str.length(text)));
    return v.number(n.whole(t.ite(finds(m, object, text), index, t.int(-1)), -1, 2 ** 31));
  }
  if (name === "split" && extra && extra.value === undefined && !/\((?!\?:)/.test(source)) {
    const count = m.bounded(m.symbol(`${label} count`, t.INT, [text]), {
      lo: new RegExp(source, flags).test("") ? 0 : 1,
      hi: 2 ** 31 + 1,
    });
    return arrayOf(
      m,
      sequence(count, 2 ** 31 + 1, (i) => v.string(someText(m, label, [text, i]))),
    );
  }
  if (name.startsWith("replace") && second.every(({ atom }) => v.isCallable(atom)))
    return replaceByFunction(m, text, object, second);
  if (!name.startsWith("replace") || second.some(({ atom }) => v.isObject(atom)))
    return m.giveUp(`this \`${name}\` on unknown text`);
  const found = finds(m, object, text);
  const by = textOf(m, second);
  const replaced = someText(m, label, [text, by]);
  if (by.value === "") m.know(replaced, t.le(t.str.length(replaced), t.str.length(text)));
  return v.string(t.ite(found, replaced, text));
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
