// Encodes the methods of strings and regular expressions that rules use, such as `startsWith` and `match`.
//
// A test against a constant becomes membership of a regular language. Anything else becomes an unknown value, which is
// the same whenever the arguments are.
import * as smt from "../../solver/index.js";
import { concat, EMPTY, EVERYTHING, exactly } from "./automata.js";
import { searchLanguage } from "./languages.js";
import { boolean, type Context, constantText, type Of, type Sym, string } from "./symbols.js";

/** Each gives some string, and cannot throw on strings and numbers. */
const TO_TEXT = new Set("toLowerCase toUpperCase trim trimStart trimEnd slice substring charAt".split(" "));

export function finds(context: Context, regex: Of<"regex">, text: Of<"string">): smt.Term {
  const language = searchLanguage(regex.pattern, regex.flags);
  return language
    ? context.strings.matches(text.term, language)
    : context.variable(`finds ${context.key(regex.key, text.key)}`);
}

export function textMethod(context: Context, text: Of<"string">, name: string, args: Sym[]): Sym | undefined {
  const [first] = args;
  if (TO_TEXT.has(name) && args.every(({ kind }) => kind === "number"))
    return string(context.variable(`text ${context.key(name, text.key, ...args.map(({ key }) => key))}`, smt.STRING));
  if (args.length !== 1 || !first) return undefined;
  if (name === "match" && first.kind === "regex") {
    const key = context.key(name, text.key, first.key);
    const groups: Sym = { kind: "object", key: `groups ${key}`, field: () => undefined };
    return context.branch(
      finds(context, first, text),
      () => groups,
      () => ({ kind: "nullish", value: null, key: "null" }),
    );
  }
  if (first.kind !== "string" || !(name === "startsWith" || name === "endsWith" || name === "includes"))
    return undefined;
  const part = constantText(first);
  if (part === undefined) return boolean(context.variable(`${name} ${context.key(text.key, first.key)}`));
  const language = concat(
    name === "startsWith" ? EMPTY : EVERYTHING,
    exactly(part),
    name === "endsWith" ? EMPTY : EVERYTHING,
  );
  return boolean(context.strings.matches(text.term, language));
}
