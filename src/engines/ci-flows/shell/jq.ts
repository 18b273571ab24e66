// Works out which marks of a JSON text are left after a `jq` filter. For example, `.number` drops the marks of an
// issue's text, and `.title` keeps them. A filter that is not understood lets all of them through.
//
// It descends through jq's grammar: a pipeline has stages, a stage has expressions, and an expression has terms. Each
// function takes the marks of its input, and returns those of its output.
import { asField, inField } from "../fields.js";
import { type Mark, union } from "../taint.js";

/** Real filters are short, and a bound keeps this quick on any input. */
const MAX_FILTER = 2000;
const GIVES_NO_TEXT =
  /^(length|any|all|test|contains|has|startswith|endswith|index|tonumber|type|not|empty|null|true|false|\d+)\b/;
const KEEPS_ITS_INPUT =
  /^(select|(sort|group|unique|min|max)_by|first|last|add|flatten|reverse|sort|unique|values|tostring|tojson)\b/;

/** A keyword or an assignment, neither of which is modelled. */
const UNMODELLED = /\b(if|as|reduce|foreach|def|try)\b|[^=!<>]=(?!=)/;
/** The `,` of `.a, .b` and the `//` of `.a // .b`. Either side may come out. */
const ALTERNATIVES = /,|\/\//g;
const GIVES_BOOLEAN = /[=!]=|[<>]|\b(and|or)\b/;
const ARITHMETIC = /[-+*/%]/g;
/** A term such as `map(…).id`, `[…]` or `@sh "…"`, once `topLevelOf` has blanked out what its brackets hold. */
const BRACKETED = /^(\w*|@\w+ )([([{"])( *)[)\]}"](.*)$/s;
/** These give what the filter in their brackets gives. So do brackets with no name. */
const GIVES_ITS_ARGUMENT = /^(map|first|last|)$/;
const READS_BEYOND_INPUT = /\$|\benv\b|\binputs?\b/;
const PLAIN_KEY = /^"?\w+"?$/;

/** `variables` is what `--arg` and the like carry. */
export function afterJq(filter: string, input: Mark[], variables: Mark[] = []): Mark[] {
  const everything = union(input, variables);
  return filter.length > MAX_FILTER ? everything : afterPipeline(filter, input, everything);
}

/** `everything` is all that the whole filter can read, which is the answer for a part that is not understood. */
function afterPipeline(text: string, input: Mark[], everything: Mark[]): Mark[] {
  const choice = choiceIn(text);
  if (choice) {
    const given = afterPipeline(`${choice.before}.`, input, everything);
    return union(...choice.branches.map((branch) => afterPipeline(branch, given, everything)));
  }
  if (UNMODELLED.test(topLevelOf(text))) return inAnyField(everything);
  let marks = input;
  for (const stage of split(text, /\|/g)) {
    const outputs = split(stage, ALTERNATIVES).map((each) => afterExpression(each, marks, everything));
    marks = union(...outputs);
  }
  return marks;
}

function afterExpression(text: string, input: Mark[], everything: Mark[]): Mark[] {
  if (GIVES_BOOLEAN.test(topLevelOf(text))) return [];
  return union(...split(text, ARITHMETIC).map((term) => afterTerm(term, input, everything)));
}

function afterTerm(text: string, input: Mark[], everything: Mark[]): Mark[] {
  if (text === "" || GIVES_NO_TEXT.test(text)) return [];
  if (text.startsWith(".")) return atPath(text, input);
  const { name, opening, inner, after } = bracketsOf(text);
  if (opening === '"') {
    if (inner.includes("$")) return everything;
    return union(...holesIn(inner).map((hole) => afterPipeline(hole, input, everything)));
  }
  if (opening === "{") {
    const entries = split(inner, /,/g).map((entry) => afterEntry(entry, input, everything));
    return atPath(after, union(...entries));
  }
  if (opening && GIVES_ITS_ARGUMENT.test(name)) return atPath(after, afterPipeline(inner, input, everything));
  if (KEEPS_ITS_INPUT.test(text)) return atPath(after, input);
  return inAnyField(READS_BEYOND_INPUT.test(text) ? everything : input);
}

/** Takes `map(.user).id` apart into `map`, `(`, `.user` and `.id`. A term of another form has no `opening`. */
function bracketsOf(term: string): { name: string; opening: string | undefined; inner: string; after: string } {
  const [, name = "", opening, blanks = "", rest = ""] = BRACKETED.exec(topLevelOf(term)) ?? [];
  const innerStart = name.length + 1;
  const inner = term.slice(innerStart, innerStart + blanks.length);
  return { name, opening, inner, after: term.slice(term.length - rest.length) };
}

/** An entry of an object, such as `name: .title`. A lone `title` is short for `title: .title`. */
function afterEntry(entry: string, input: Mark[], everything: Mark[]): Mark[] {
  const [key = "", value = `.${key}`] = split(entry, /:/g);
  if (key === "") return [];
  if (!PLAIN_KEY.test(key)) return inAnyField(everything);
  return asField(afterPipeline(value, input, everything), key.replaceAll('"', ""));
}

/** Stops narrowing marks by field names, after an operation that may have renamed the fields. */
const inAnyField = (marks: Mark[]): Mark[] => union(marks.map((each) => ({ ...each, inRecord: false })));

/** `A | if B then C else D end`, with no other `if`. */
function choiceIn(text: string): { before: string; branches: string[] } | undefined {
  const [before = "", , ...rest] = split(text, /\b(if|then|else|end)\b/g);
  const keywords = topLevelOf(text)
    .match(/\b(if|then|elif|else|end|as|def)\b/g)
    ?.join();
  const fits = keywords === "if,then,else,end" && /(^|\|)$/.test(before) && rest.pop() === "";
  return fits ? { before, branches: rest } : undefined;
}

/** The marks at a path such as `.issue.title`. */
function atPath(path: string, marks: Mark[]): Mark[] {
  // Unlike a person's name, a repository's is no free text.
  const renamed = topLevelOf(path).replace(/(repo\w*\??\.)name\b/gi, "$1full_name");
  const keys = renamed.match(/(?<=\.)\w+/g) ?? [];
  return keys.reduce(inField, marks);
}

/** The text with all that stands within brackets and quotes blanked out. */
function topLevelOf(text: string): string {
  const open: string[] = [];
  let shown = "";
  for (let at = 0; at < text.length; at++) {
    const next = text[at] as string;
    const before = open.length;
    if (open.at(-1) !== '"') {
      if ('([{"'.includes(next)) open.push(next);
      else if (")]}".includes(next)) open.pop();
    } else if (next === '"') open.pop();
    else if (next === "\\") {
      shown += " ";
      if (text[++at] === "(") open.push("(");
    }
    shown += before === 0 || open.length === 0 ? next : " ";
  }
  return shown;
}

/** Splits at the separators that stand outside all brackets and quotes. */
function split(text: string, separator: RegExp): string[] {
  const parts: string[] = [];
  let start = 0;
  for (const found of topLevelOf(text).matchAll(separator)) {
    parts.push(text.slice(start, found.index));
    start = found.index + found[0].length;
  }
  return [...parts, text.slice(start)].map((part) => part.trim());
}

/** The filters of a string's `\( … )`. */
function holesIn(string: string): string[] {
  const start = /^(?:[^\\]|\\[^(])*\\\(/s.exec(string)?.[0].length;
  if (start === undefined) return [];
  const end = start - 1 + topLevelOf(string.slice(start - 1)).indexOf(")");
  return end < start ? ["$unknown"] : [string.slice(start, end), ...holesIn(string.slice(end + 1))];
}
