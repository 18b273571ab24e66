// Something that the code seems to do nearly everywhere, and the helpers that write it as a declaration.
import { isIdentifier } from "../../ir/print.js";

/** With fewer places than this, a likeness may be chance. */
export const MIN_SUPPORT = 5;
/** The share of places that have to keep a habit. The rest are its exceptions. */
export const MIN_SHARE = 0.85;

const NOT_TESTS = "!**/*{.test,.spec,-spec,.stories}.*";

/** Suggestions exclude these, since tests and one-off scripts rightly skip guards and log what they like. */
export const NOT_SHIPPED: string[] = [
  NOT_TESTS,
  "!**/{test,tests,*-tests,__tests__,e2e,playwright,scripts,seed,examples}/**",
];
/** A framework serves `app/api/test/route.ts` like any other route, so rules about routes exclude less. */
export const NOT_SERVED: string[] = [NOT_TESTS, "!**/{__tests__,examples}/**"];
/** A policy tells tests from routes by itself. */
const NOT_JUDGED: string[] = ["!**/{*-tests,playwright,scripts,seed,examples}/**"];

export interface Habit {
  kind: "rule" | "policy" | "assume";
  /** The declaration's name, or the pattern of an `assume`. */
  name: string;
  title: string;
  /** The whole declaration, in any layout. */
  source: string;
  /** How many places it applies to. The gate finds out which of them keep it. */
  places: number;
  /** What those places are, in the plural: "routes". */
  noun: string;
  /** It speaks of changes, so that the code as it is can neither keep it nor break it. */
  isAboutChanges?: true;
  /** Of a policy: it names some files singly, so one in which it does not hold is simply no part of it. */
  isByFile?: boolean;
  /** Of a policy: the same, with these files left out. */
  without?(files: string[]): Habit;
}

/** A glob gives these a meaning. */
export const GLOB_SPECIAL: RegExp = /[*?{},!\\\p{Cc}]/u;

export function isHabit(kept: number, places: number, least: number = MIN_SUPPORT): boolean {
  return kept >= least && kept >= MIN_SHARE * places;
}

/** Whatever comes from the code enters the spec through this, so that it stays a string. */
export const quoted = (...texts: string[]): string => texts.map((text) => JSON.stringify(text)).join(", ");

/** `["a", "b"].includes(x)`, or `x === "a"`. */
export function isOneOf(expression: string, texts: string[]): string {
  return texts.length === 1 ? `${expression} === ${quoted(...texts)}` : `[${quoted(...texts)}].includes(${expression})`;
}

/** The part of a pattern that matches any of these. */
export function either(parts: string[]): string {
  const distinct = [...new Set(parts)].sort();
  return distinct.length === 1 ? distinct.join() : `{${distinct.join(",")}}`;
}

/** Whether it can stand in a pattern, and match nothing but itself. */
export const isPlainName = (name: string): boolean => name.split(".").every(isIdentifier);

const MAX_LISTED = 4;

/** "`a`, `b` or `c`". */
export function listed(names: string[], conjunction = "or"): string {
  const shown = names.slice(0, MAX_LISTED).map((name) => `\`${name}\``);
  const last = names.length > MAX_LISTED ? `${names.length - MAX_LISTED} more` : shown.pop();
  return shown.length > 0 ? `${shown.join(", ")} ${conjunction} ${last}` : (last ?? "");
}

/** `routes-with-session`, from "routes" and "withSession". */
export function nameFrom(...words: string[]): string {
  const spaced = words.join(" ").replace(/(?<=[a-z\d])(?=[A-Z])/g, " ");
  return (spaced.toLowerCase().match(/[a-z\d]+/g) ?? []).join("-");
}

interface Draft extends Pick<Habit, "name" | "title" | "places" | "noun"> {
  /** The globs of the folders in which it holds. */
  scope: string[];
  /** By default, what is not shipped. */
  excluded?: string[];
  clauses: string[];
  help: string;
}

/** A rule over `functions`, as `f`, or over `calls`, as `c`. */
export function ruleOver(
  fact: "functions" | "calls",
  { scope, excluded = NOT_SHIPPED, clauses, help, ...habit }: Draft,
): Habit {
  const item = fact.charAt(0);
  const subject = [`for ${item} in ${fact}`, `when ${item}.file.matches(${quoted(...scope, ...excluded)})`];
  const body = [...subject, ...clauses, `help ${quoted(help)}`].join("\n");
  return { ...habit, kind: "rule", source: `rule ${habit.name} ${quoted(habit.title)} {\n${body}\n}` };
}

export function policyOf(draft: Draft): Habit {
  const { scope, clauses, help, ...habit } = draft;
  const body = [`files ${quoted(...scope, ...NOT_JUDGED)}`, ...clauses, `help ${quoted(help)}`].join("\n");
  return {
    ...habit,
    kind: "policy",
    source: `policy ${habit.name} ${quoted(habit.title)} {\n${body}\n}`,
    isByFile: scope.some((glob) => !glob.endsWith("**")),
    without: (files) => policyOf({ ...draft, scope: [...scope, ...files.map((file) => `!${file}`)] }),
  };
}
