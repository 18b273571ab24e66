// Reads a JavaScript regular expression into a tree, from which come the literals that a match needs, the pattern
// that re2js runs, and the language that Z3 reasons about. One reading for all three keeps their meanings equal.

import { type AST, RegExpParser, RegExpSyntaxError } from "@eslint-community/regexpp";

/** Sorted, disjoint and inclusive, within 0 to 0xFFFF. A character beyond that range counts as a surrogate. */
export type Ranges = [number, number][];

export type Regex =
  | { kind: "set"; ranges: Ranges }
  | { kind: "sequence" | "choice"; items: Regex[] }
  | { kind: "repeat"; item: Regex; min: number; max: number; lazy: boolean }
  | { kind: "capture"; item: Regex }
  | { kind: "ahead"; item: Regex; negated: boolean }
  | { kind: "start" | "end" | "boundary" | "inside" };

const MAX_REGEX_DEPTH = 100;
const LAST = 0xffff;

export const ANY: Ranges = [[0, LAST]];
export const WORD: Ranges = rangesOf("09AZ__az");
const DIGIT = rangesOf("09");
const SPACE = rangesOf(
  "\t\r  \u00a0\u00a0\u1680\u1680\u2000\u200a\u2028\u2029\u202f\u202f\u205f\u205f\u3000\u3000\ufeff\ufeff",
);
const LINE_END = rangesOf("\n\n\r\r\u2028\u2029");
const CLASSES = { digit: DIGIT, word: WORD, space: SPACE };

/** Reads each two characters as the first and the last of a range, so `"09AZ"` is `[0-9A-Z]`. */
function rangesOf(pairs: string): Ranges {
  return Array.from({ length: pairs.length / 2 }, (_, i) => [pairs.charCodeAt(2 * i), pairs.charCodeAt(2 * i + 1)]);
}

function merged(ranges: Ranges): Ranges {
  const result: Ranges = [];
  for (const [low, high] of ranges.toSorted((a, b) => a[0] - b[0])) {
    const last = result.at(-1);
    if (last && low <= last[1] + 1) last[1] = Math.max(last[1], high);
    else result.push([low, high]);
  }
  return result;
}

export function complement(ranges: Ranges): Ranges {
  const gaps: Ranges = [];
  let next = 0;
  for (const [low, high] of ranges) {
    if (low > next) gaps.push([next, low - 1]);
    next = high + 1;
  }
  return next <= LAST ? [...gaps, [next, LAST]] : gaps;
}

export function common(a: Ranges, b: Ranges): Ranges {
  return complement(merged([...complement(a), ...complement(b)]));
}

/** The pattern says something that the tree cannot. */
class Inexpressible extends Error {}

/** Returns nothing for what the tree cannot say exactly: backreferences, named groups, Unicode properties, the flag `m`. */
export function parseRegex(pattern: string, flags: string): Regex | undefined {
  if (/[^dgisu]/.test(flags) || (flags.includes("i") && flags.includes("u"))) return undefined;
  try {
    const { alternatives } = new RegExpParser().parsePattern(pattern, 0, pattern.length, {
      unicode: flags.includes("u"),
    });
    return choiceOf(alternatives, flags, 0);
  } catch (error) {
    // The library recurses, so a pattern that nests thousands deep exhausts the stack.
    if (error instanceof Inexpressible || error instanceof RegExpSyntaxError || error instanceof RangeError)
      return undefined;
    throw error;
  }
}

function choiceOf(alternatives: AST.Alternative[], flags: string, depth: number): Regex {
  if (depth > MAX_REGEX_DEPTH) throw new Inexpressible();
  const joined = (kind: "sequence" | "choice", items: Regex[]): Regex =>
    items.length === 1 ? (items[0] as Regex) : { kind, items };
  const sequenceOf = ({ elements }: AST.Alternative): Regex =>
    joined(
      "sequence",
      elements.map((each) => treeOf(each, flags, depth)),
    );
  return joined("choice", alternatives.map(sequenceOf));
}

function treeOf(node: AST.Element, flags: string, depth: number): Regex {
  switch (node.type) {
    case "Quantifier":
      return {
        kind: "repeat",
        item: treeOf(node.element, flags, depth),
        min: node.min,
        max: node.max,
        lazy: !node.greedy,
      };
    case "Group":
      if (node.modifiers) throw new Inexpressible();
      return choiceOf(node.alternatives, flags, depth + 1);
    case "CapturingGroup":
      if (node.name !== null) throw new Inexpressible();
      return { kind: "capture", item: choiceOf(node.alternatives, flags, depth + 1) };
    case "Assertion":
      if (node.kind === "word") return { kind: node.negate ? "inside" : "boundary" };
      if (node.kind === "lookahead")
        return { kind: "ahead", item: choiceOf(node.alternatives, flags, depth + 1), negated: node.negate };
      if (node.kind === "lookbehind") throw new Inexpressible();
      return { kind: node.kind };
    default:
      return { kind: "set", ranges: charactersOf(node, flags) };
  }
}

function charactersOf(node: AST.Node, flags: string): Ranges {
  switch (node.type) {
    case "Character":
      return inEitherCase(node.value, node.value, flags);
    case "CharacterClassRange":
      return inEitherCase(node.min.value, node.max.value, flags);
    case "CharacterClass": {
      const ranges = merged(node.elements.flatMap((element) => charactersOf(element, flags)));
      return node.negate ? complement(ranges) : ranges;
    }
    case "CharacterSet":
      if (node.kind === "any") return flags.includes("s") ? ANY : complement(LINE_END);
      if (node.kind === "property") throw new Inexpressible();
      return node.negate ? complement(CLASSES[node.kind]) : CLASSES[node.kind];
    default:
      throw new Inexpressible();
  }
}

/** Without the flag `u`, case joins no ASCII letter to any other character. */
function inEitherCase(low: number, high: number, flags: string): Ranges {
  if (high > LAST || (high >= 0xd800 && low <= 0xdfff)) throw new Inexpressible();
  const ranges: Ranges = [[low, high]];
  if (!flags.includes("i")) return ranges;
  if (high > 0x7f) throw new Inexpressible();
  const shifted = (letters: string, by: number): Ranges =>
    common(ranges, rangesOf(letters)).map(([from, to]) => [from + by, to + by]);
  return merged([...ranges, ...shifted("AZ", 32), ...shifted("az", -32)]);
}
