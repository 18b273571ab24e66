// Works out which marks of a JSON text are left after a `jq` filter. For example, `.number` drops the marks of an
// issue's text, and `.title` keeps them. A filter that is not understood lets all of them through.
import { asField, inField } from "../fields.js";
import { type Mark, union } from "../taint.js";

/** Real filters are short, and a bound keeps this quick on any input. */
const MAX_FILTER = 2000;
const GIVES_NO_TEXT =
  /^(length|any|all|test|contains|has|startswith|endswith|index|tonumber|type|not|empty|null|true|false|\d+)\b/;
const KEEPS_ITS_INPUT =
  /^(select|(sort|group|unique|min|max)_by|first|last|add|flatten|reverse|sort|unique|values|tostring|tojson)\b/;

/** `variables` is what `--arg` and the like carry. */
export function afterJq(filter: string, input: Mark[], variables: Mark[] = []): Mark[] {
  const everything = union(input, variables);
  if (filter.length > MAX_FILTER) return everything;

  const pipe = (text: string, marks: Mark[]): Mark[] => {
    const choice = choiceIn(text);
    if (choice) {
      const given = pipe(`${choice.before}.`, marks);
      return union(...choice.branches.map((branch) => pipe(branch, given)));
    }
    if (/\b(if|as|reduce|foreach|def|try)\b|[^=!<>]=(?!=)/.test(topLevelOf(text))) return inAnyField(everything);
    const stage = (given: Mark[], part: string): Mark[] =>
      union(...split(part, /,|\/\//g).map((each) => expression(each, given)));
    return split(text, /\|/g).reduce(stage, marks);
  };

  const expression = (text: string, marks: Mark[]): Mark[] =>
    /[=!]=|[<>]|\b(and|or)\b/.test(topLevelOf(text))
      ? []
      : union(...split(text, /[-+*/%]/g).map((part) => term(part, marks)));

  const term = (text: string, marks: Mark[]): Mark[] => {
    if (text === "" || GIVES_NO_TEXT.test(text)) return [];
    const [, name = "", opening, blanks = "", rest = ""] =
      /^(\w*|@\w+ )([([{"])( *)[)\]}"](.*)$/s.exec(topLevelOf(text)) ?? [];
    const inner = text.slice(name.length + 1, name.length + 1 + blanks.length);
    const after = text.slice(text.length - rest.length);
    if (text.startsWith(".")) return atPath(text, marks);
    if (opening === '"')
      return /\$/.test(inner) ? everything : union(...holesIn(inner).map((hole) => pipe(hole, marks)));
    if (opening === "{") return atPath(after, union(...split(inner, /,/g).map((entry) => member(entry, marks))));
    if (opening && /^(map|first|last|)$/.test(name)) return atPath(after, pipe(inner, marks));
    if (KEEPS_ITS_INPUT.test(text)) return atPath(after, marks);
    return inAnyField(/\$|\benv\b|\binputs?\b/.test(text) ? everything : marks);
  };

  const member = (entry: string, marks: Mark[]): Mark[] => {
    const [key = "", value = `.${key}`] = split(entry, /:/g);
    if (key === "") return [];
    return /^"?\w+"?$/.test(key) ? asField(pipe(value, marks), key.replaceAll('"', "")) : inAnyField(everything);
  };

  return pipe(filter, input);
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
  const keys =
    topLevelOf(path)
      .replace(/(repo\w*\??\.)name\b/gi, "$1full_name")
      .match(/(?<=\.)\w+/g) ?? [];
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
