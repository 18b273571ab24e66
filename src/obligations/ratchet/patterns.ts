// Decides whether a call pattern matches a name that some others do not. Patterns are regular languages, so this covers
// every possible name.

import {
  complement,
  concat,
  exactly,
  exampleOf,
  intersection,
  type Language,
  oneOf,
  repeat,
  TooIntricate,
  union,
} from "../../engines/rule-logic/index.js";
import { expandBraces } from "../../ir/call-pattern.js";
import type { CallPattern } from "../../ir/calls.js";
import type { Weakening } from "./row.js";

// A name is written with a dot before each of its segments.
const DOT = exactly(".");
const DOT_CODE = ".".charCodeAt(0);
const LETTER = oneOf([
  [0, DOT_CODE - 1],
  [DOT_CODE + 1, 0xffff],
]);
const SEGMENTS = repeat(concat(DOT, repeat(LETTER, 1)), 0);
const NAMES = concat(DOT, repeat(LETTER, 1), SEGMENTS);

function segmentLanguage(segment: string): Language {
  if (segment === "**") return SEGMENTS;
  const pieces = segment.split(/(\*)/).map((piece) => (piece === "*" ? repeat(LETTER, 0) : exactly(piece)));
  return concat(DOT, ...pieces);
}

/** A pattern with a module matches a whole name, and any other the end of one. */
function patternLanguage({ text, module }: CallPattern): Language {
  const whole = union(...expandBraces(text).map((each) => concat(...each.split(".").map(segmentLanguage))));
  return module === undefined ? concat(SEGMENTS, whole) : whole;
}

/** A weakening, if `some` matches a call that none of `others` does. Patterns for another module match other calls. */
export function callBeyond(some: CallPattern, others: CallPattern[], word: (call: string) => string): Weakening[] {
  const comparable = others.filter(({ module }) => module === some.module);
  try {
    const names = intersection(NAMES, patternLanguage(some), complement(union(...comparable.map(patternLanguage))));
    const name = exampleOf(names)?.slice(1);
    if (name === undefined) return [];
    const where = some.module === undefined ? "" : ` in \`${some.module}\``;
    const counterexample = { inputs: { call: JSON.stringify(name) }, outcome: word("it"), replayed: true };
    return [{ message: word(`\`${name}\`${where}`), counterexample }];
  } catch (error) {
    if (error instanceof TooIntricate) return [{ message: error.message, undecided: true }];
    throw error;
  }
}

/** The pattern of the base's spec, with its module where the head has it. */
export function moved(pattern: CallPattern, renamed: (file: string) => string): CallPattern {
  return pattern.module === undefined ? pattern : { ...pattern, module: renamed(pattern.module) };
}
