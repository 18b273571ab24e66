// Decides whether some globs match a path that others do not. Globs are regular languages, so this covers every
// possible path, not only the files that exist.
import { globMatcher } from "../../base/text/glob.js";
import {
  ANY_PATHS,
  complement,
  concat,
  EVERYTHING,
  exactly,
  exampleOf,
  globLanguage,
  intersection,
  TooIntricate,
} from "../../engines/rule-logic/index.js";
import type { Weakening } from "./row.js";

type Globs = readonly string[];

export interface PathQuestion {
  /** The path matches each of these lists, */
  within: Globs[];
  /** and none of these. */
  outside: Globs[];
  /** What such a path shows. */
  word(path: string): string;
}

const LIKE_SOURCE = concat(EVERYTHING, exactly("a.ts"));

function findPath({ within, outside }: PathQuestion): string | undefined {
  const wanted = within.map(globLanguage);
  const unwanted = outside.map(globLanguage);
  if (wanted.some((language) => unwanted.includes(language))) return undefined;
  const paths = intersection(ANY_PATHS, ...wanted, ...unwanted.map(complement));
  const shortest = exampleOf(paths);
  const shown = (path: string): boolean =>
    within.every((globs) => globMatcher(globs)(path)) && !outside.some((globs) => globMatcher(globs)(path));
  if (shortest !== undefined && !shown(shortest))
    throw new TooIntricate(`it is not clear which of its globs match \`${shortest}\``);
  return shortest && (exampleOf(intersection(paths, LIKE_SOURCE), shortest.length + "a.ts".length - 1) ?? shortest);
}

export function pathWeakening(question: PathQuestion): Weakening[] {
  try {
    const path = findPath(question);
    if (path === undefined) return [];
    const counterexample = { inputs: { path: JSON.stringify(path) }, outcome: question.word("it"), replayed: true };
    return [{ message: question.word(`\`${path}\``), counterexample }];
  } catch (error) {
    if (error instanceof TooIntricate) return [{ message: error.message, undecided: true }];
    throw error;
  }
}

/** A weakening, if `some` matches a path that `others` does not. */
export function pathBeyond(some: Globs, others: Globs, word: PathQuestion["word"]): Weakening[] {
  return pathWeakening({ within: [some], outside: [others], word });
}
