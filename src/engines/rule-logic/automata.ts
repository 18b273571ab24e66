// Regular languages with intersection and complement. Z3's own string solver can spend minutes, past any budget, on two
// everyday globs, so questions about patterns are decided here.
//
// The method is that of derivatives (Brzozowski 1964; Owens, Reppy and Turon 2009). The derivative of a language by a
// character is what may follow that character: for `ab|ac|d` and `a`, it is `b|c`. A text is in the language if taking the
// derivative by each of its characters leaves a language that holds the empty text. Derivatives are the states of an
// automaton, which is built only as far as a search needs it. To ask whether one glob covers another, search for an example
// of "the second and not the first".
import { ANY, type Ranges } from "../regex/index.js";

/** A node of a regular expression. Nodes are interned, so that a search can tell a state that it has seen before. */
export interface Language {
  readonly id: number;
  readonly op: "set" | "empty" | "concat" | "union" | "intersection" | "complement" | "repeat";
  readonly parts: readonly Language[];
  /** For a `set`, the code units that it matches. */
  readonly ranges: Ranges;
  /** For a `repeat`, how often its part occurs. */
  readonly bounds: [least: number, most: number];
  /** Whether it holds the empty text. */
  readonly nullable: boolean;
  readonly derivatives: Map<number, Language>;
}

const MAX_SEARCH_STEPS = 1_500_000;
const MAX_INTERNED = 400_000;

const interned = new Map<string, Language>();
let lastId = 0;

function intern(
  op: Language["op"],
  nullable: boolean,
  parts: readonly Language[],
  ranges: Ranges = [],
  bounds: Language["bounds"] = [1, 1],
): Language {
  const key = `${op} ${parts.map(({ id }) => id)} ${ranges} ${bounds}`;
  let language = interned.get(key);
  if (!language) {
    // Forgetting nodes costs sharing, and no more: no answer rests on two of them being one object.
    if (interned.size >= MAX_INTERNED) interned.clear();
    language = { id: ++lastId, op, parts, ranges, bounds, nullable, derivatives: new Map() };
    interned.set(key, language);
  }
  return language;
}

/** No text at all. `EMPTY` holds one text, which is the empty one. */
export const NOTHING: Language = intern("set", false, []);
export const EMPTY: Language = intern("empty", true, []);
export const EVERYTHING: Language = intern("complement", true, [NOTHING]);

/** One UTF-16 code unit. */
export const oneOf = (ranges: Ranges): Language => (ranges.length === 0 ? NOTHING : intern("set", false, [], ranges));

export const exactly = (text: string): Language =>
  concat(...text.split("").map((unit) => oneOf([[unit.charCodeAt(0), unit.charCodeAt(0)]])));

export function concat(...parts: Language[]): Language {
  return parts.reduceRight((rest, first) => {
    if (first === NOTHING || rest === NOTHING) return NOTHING;
    if (first === EMPTY || rest === EMPTY) return first === EMPTY ? rest : first;
    return intern("concat", first.nullable && rest.nullable, [first, rest]);
  }, EMPTY);
}

/** A union or an intersection in normal form. Its `neutral` part can be dropped, and a `decisive` part is the whole result. */
function combine(op: "union" | "intersection", given: Language[], neutral: Language, decisive: Language): Language {
  const parts = [
    ...new Set(
      given.flatMap((part) => {
        if (part.op === op) return part.parts;
        return part === neutral ? [] : [part];
      }),
    ),
  ];
  if (parts.includes(decisive)) return decisive;
  if (parts.length <= 1) return parts[0] ?? neutral;
  const nullable = op === "union" ? parts.some((part) => part.nullable) : parts.every((part) => part.nullable);
  return intern(
    op,
    nullable,
    parts.sort((a, b) => a.id - b.id),
  );
}

export const union = (...parts: Language[]): Language => combine("union", parts, NOTHING, EVERYTHING);
export const intersection = (...parts: Language[]): Language => combine("intersection", parts, EVERYTHING, NOTHING);

export function complement(language: Language): Language {
  if (language === NOTHING) return EVERYTHING;
  return language.op === "complement"
    ? (language.parts[0] as Language)
    : intern("complement", !language.nullable, [language]);
}

export function repeat(language: Language, least: number, most: number = Number.POSITIVE_INFINITY): Language {
  if (most === 0) return EMPTY;
  if (least === 0 && !Number.isFinite(most) && String(language.ranges) === String(ANY)) return EVERYTHING;
  return intern("repeat", least === 0 || language.nullable, [language], [], [language.nullable ? 0 : least, most]);
}

function derivative(language: Language, unit: number): Language {
  let rest = language.derivatives.get(unit);
  if (!rest) {
    rest = derive(language, unit);
    language.derivatives.set(unit, rest);
  }
  return rest;
}

const includes = (ranges: Ranges, unit: number): boolean => ranges.some(([low, high]) => low <= unit && unit <= high);

function derive({ op, parts, ranges, bounds: [least, most] }: Language, unit: number): Language {
  const [first, second] = parts as [Language, Language];
  switch (op) {
    case "set":
    case "empty":
      return includes(ranges, unit) ? EMPTY : NOTHING;
    case "concat":
      return union(concat(derivative(first, unit), second), first.nullable ? derivative(second, unit) : NOTHING);
    case "repeat":
      return concat(derivative(first, unit), repeat(first, Math.max(0, least - 1), most - 1));
    case "complement":
      return complement(derivative(first, unit));
    default:
      return (op === "union" ? union : intersection)(...parts.map((part) => derivative(part, unit)));
  }
}

export function accepts(language: Language, text: string): boolean {
  return text.split("").reduce((rest, unit) => derivative(rest, unit.charCodeAt(0)), language).nullable;
}

const READABLE = "abcdefghijklmnopqrstuvwxyz0123456789/.-_ ABCDEFGHIJKLMNOPQRSTUVWXYZ"
  .split("")
  .map((unit) => unit.charCodeAt(0));

/** One code unit from each class of those that the language cannot tell apart, the most readable first. */
function alphabetOf(language: Language): number[] {
  const nodes = new Set([language]);
  for (const { parts } of nodes) for (const part of parts) nodes.add(part);
  const sets = [...nodes].flatMap(({ op, ranges }) => (op === "set" ? [ranges] : []));
  // A class can only begin where some range begins or ends. Control characters are tried last.
  const edges = sets.flat().flatMap(([low, high]) => [low, (high + 1) & 0xffff]);
  edges.sort((a, b) => Number(a < 32) - Number(b < 32) || a - b);
  const classes = new Map<string, number>();
  for (const unit of new Set([...READABLE, ...edges, 0])) {
    const signature = sets.map((ranges) => Number(includes(ranges, unit))).join("");
    if (!classes.has(signature)) classes.set(signature, unit);
  }
  return [...classes.values()];
}

export class TooIntricate extends Error {}

/** The shortest text of a language, or one of exactly this length. Returns nothing if there is none. */
export function exampleOf(language: Language, length?: number): string | undefined {
  const alphabet = alphabetOf(language);
  const seen = new Set([language]);
  let steps = 0;
  // A breadth-first search. A layer holds the states after `depth` characters, each with a text that leads to it.
  let layer = new Map([[language, ""]]);
  for (let depth = 0; layer.size > 0; depth++) {
    if (length === undefined || length === depth) {
      for (const [state, text] of layer) if (state.nullable) return text;
    }
    if (length === depth) break;
    const next = new Map<Language, string>();
    for (const [state, text] of layer) {
      steps += alphabet.length;
      if (steps > MAX_SEARCH_STEPS)
        throw new TooIntricate(`its patterns take more than the limit of ${MAX_SEARCH_STEPS} steps to compare`);
      for (const unit of alphabet) {
        const rest = derivative(state, unit);
        if (rest === NOTHING || next.has(rest) || (length === undefined && seen.has(rest))) continue;
        seen.add(rest);
        next.set(rest, text + String.fromCharCode(unit));
      }
    }
    layer = next;
  }
  return undefined;
}
