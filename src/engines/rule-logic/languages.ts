// Turns globs and regular expressions into the regular languages of `automata.ts`, so that they can be compared with
// each other.
//
// A glob is translated one segment at a time. A regular expression is translated from right to left, because an
// assertion such as `\b` or `^` depends on what stands before it. So each step keeps three languages for the rest of
// the text: one for the very start, one for after a word character, and one for after any other.
import { type GlobPart, type GlobSegment, parseGlob } from "../../base/text/glob.js";
import { common, complement as gaps, parseRegex, type Ranges, type Regex, WORD } from "../regex/index.js";
import {
  complement,
  concat,
  EMPTY,
  EVERYTHING,
  exactly,
  intersection,
  type Language,
  NOTHING,
  oneOf,
  repeat,
  union,
} from "./automata.js";

const SLASH = exactly("/");
const NAME_UNIT = oneOf(
  gaps([
    [0, 0],
    [0x2f, 0x2f],
  ]),
);
const NAME = repeat(NAME_UNIT, 1);
const FOLDERS = repeat(concat(NAME, SLASH), 0);
const REAL_NAME = intersection(NAME, complement(repeat(exactly("."), 1, 2)));
const OUTSIDE = exactly("../");

/** What git can hold below a root. */
export const PATHS: Language = concat(repeat(concat(REAL_NAME, SLASH), 0), REAL_NAME);
/** Those, and the paths that lead out of the root. A glob's language is exact on these. */
export const ANY_PATHS: Language = concat(repeat(OUTSIDE, 0), PATHS);
export const LINES: Language = repeat(
  oneOf(
    gaps([
      [10, 10],
      [13, 13],
    ]),
  ),
  0,
);

function partLanguage(part: GlobPart): Language {
  if (part === "*") return repeat(NAME_UNIT, 0);
  return part === "?" ? NAME_UNIT : exactly(part.text);
}

function isParentFolder(segment: GlobSegment): boolean {
  const [first, ...rest] = segment === "**" ? [] : segment;
  return typeof first === "object" && first.text === ".." && rest.length === 0;
}

function alternativeLanguage(segments: GlobSegment[]): Language {
  const parts = segments.map((segment, index) => {
    const last = index === segments.length - 1;
    if (segment === "**") return last ? concat(FOLDERS, NAME) : FOLDERS;
    return concat(...segment.map(partLanguage), last ? EMPTY : SLASH);
  });
  // No wildcard leads out of the root.
  const steps = segments.findIndex((segment) => !isParentFolder(segment));
  return intersection(concat(...parts), complement(concat(repeat(OUTSIDE, steps + 1, steps + 1), EVERYTHING)));
}

export function globLanguage(globs: readonly string[]): Language {
  const anyOf = (some: string[]): Language => union(...some.flatMap(parseGlob).map(alternativeLanguage));
  const excluded = globs.filter((glob) => glob.startsWith("!")).map((glob) => glob.slice(1));
  return intersection(anyOf(globs.filter((glob) => !glob.startsWith("!"))), complement(anyOf(excluded)));
}

const OTHER = gaps(WORD);
const SURROGATES: Ranges = [[0xd800, 0xdfff]];
const PAIR = concat(oneOf([[0xd800, 0xdbff]]), oneOf([[0xdc00, 0xdfff]]));
const STARTS_WITH_WORD = concat(oneOf(WORD), EVERYTHING);

/** The matcher steps by code point, so one character of a negated class may be two code units. */
function characterOf(ranges: Ranges): Language {
  if (common(ranges, SURROGATES).length === 0) return oneOf(ranges);
  return union(oneOf(common(ranges, gaps(SURROGATES))), PAIR);
}

/** The texts that a tree matches as a whole. Returns nothing if it has an assertion in it. */
function languageOfTree(tree: Regex): Language | undefined {
  switch (tree.kind) {
    case "set":
      return characterOf(tree.ranges);
    case "capture":
      return languageOfTree(tree.item);
    case "sequence":
    case "choice": {
      const items = tree.items.map(languageOfTree);
      if (!items.every((item) => item !== undefined)) return undefined;
      return tree.kind === "choice" ? union(...items) : concat(...items);
    }
    case "repeat": {
      const item = languageOfTree(tree.item);
      if (!item || Number.isFinite(tree.max)) return item && repeat(item, tree.min, tree.max);
      const more = repeat(tree.item.kind === "set" ? oneOf(tree.item.ranges) : item, 0);
      return tree.min === 0 ? more : concat(repeat(item, tree.min, tree.min), more);
    }
    default:
      return undefined;
  }
}

/** What the rest of the text may be: at its very start, after a word character, and after any other. */
type Rest = [start: Language, word: Language, other: Language];

const mapRest = (rest: Rest, change: (language: Language, index: number) => Language): Rest => rest.map(change) as Rest;
const endingIn = (language: Language, ranges: Ranges): Language =>
  intersection(language, concat(EVERYTHING, oneOf(ranges)));

/**
 * What the text may be if it starts with `language` and goes on with `rest`. The last character matched picks one of
 * the three.
 */
function followedBy(language: Language, rest: Rest): Rest {
  const [start, word, other] = rest;
  if (start === word && word === other) return mapRest(rest, () => concat(language, word));
  const consuming = union(concat(endingIn(language, WORD), word), concat(endingIn(language, OTHER), other));
  return mapRest(rest, (here) => union(concat(intersection(language, EMPTY), here), consuming));
}

/** What the text may be from the start of `tree` on, if `rest` has to follow it. */
function prependTree(tree: Regex, rest: Rest): Rest | undefined {
  const language = languageOfTree(tree);
  if (language) return followedBy(language, rest);
  switch (tree.kind) {
    case "start":
      return [rest[0], NOTHING, NOTHING];
    case "end":
      return mapRest(rest, (here) => intersection(here, EMPTY));
    case "boundary":
    case "inside":
      return mapRest(rest, (here, after) =>
        intersection(
          here,
          (after === 1) === (tree.kind === "inside") ? STARTS_WITH_WORD : complement(STARTS_WITH_WORD),
        ),
      );
    case "capture":
      return prependTree(tree.item, rest);
    case "sequence": {
      let result: Rest | undefined = rest;
      let run: Language[] = [];
      const flushed = (): Rest | undefined => (result && run.length > 0 ? followedBy(concat(...run), result) : result);
      for (const item of tree.items.toReversed()) {
        const part = languageOfTree(item);
        if (part) run.unshift(part);
        else {
          const next = flushed();
          result = next && prependTree(item, next);
          run = [];
        }
      }
      return flushed();
    }
    case "choice": {
      const ways = tree.items.map((item) => prependTree(item, rest));
      return ways.every((way) => way !== undefined)
        ? mapRest(rest, (_, i) => union(...ways.map((way) => way[i] as Language)))
        : undefined;
    }
    default:
      return undefined;
  }
}

/** The texts in which the expression finds a match; nothing if that is beyond this reading. */
export function searchLanguage(pattern: string, flags: string): Language | undefined {
  const tree = parseRegex(pattern, flags);
  const rest = tree && prependTree(tree, [EVERYTHING, EVERYTHING, EVERYTHING]);
  if (!rest) return undefined;
  const [start, word, other] = rest;
  if (start === word && word === other) return concat(EVERYTHING, start);
  return union(start, concat(EVERYTHING, oneOf(WORD), word), concat(EVERYTHING, oneOf(OTHER), other));
}
