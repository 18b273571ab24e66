// Matches call patterns, such as `token.{update,delete}`, against dotted names. `*` matches within one segment, `**`
// matches any number of segments, and `{a,b}` matches either.

const MAX_PATTERN_ALTERNATIVES = 256;

/** One way to read a pattern: a test for each segment, or `**`. */
type Alternative = (RegExp | "**")[];

export class MalformedPattern extends Error {}

const expansions = new Map<string, readonly string[]>();

/** The pattern once for each choice in its braces: `a.{b,c}` gives `a.b` and `a.c`. */
export function expandBraces(text: string): readonly string[] {
  const known = expansions.get(text);
  if (known) return known;
  const expanded = new Set<string>();
  const pending = [text];
  for (const next of pending) {
    const choices = choicesIn(next);
    if (choices) pending.push(...choices);
    else expanded.add(next);
    if (pending.length > 4 * MAX_PATTERN_ALTERNATIVES || expanded.size > MAX_PATTERN_ALTERNATIVES)
      throw new MalformedPattern(`it has more than ${MAX_PATTERN_ALTERNATIVES} alternatives`);
  }
  expansions.set(text, [...expanded]);
  return [...expanded];
}

/** Opens the first pair of braces. Starting with an inner pair would multiply the choices of `{a.{x,y},b.{x,y}}`. */
function choicesIn(text: string): string[] | undefined {
  const marks: number[] = [];
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(/[{},]/g)) {
    if (mark === "{") depth++;
    if (depth === 0) break;
    if (depth === 1) marks.push(index);
    if (mark === "}") depth--;
    if (depth > 0) continue;
    const before = text.slice(0, marks[0]);
    const after = text.slice(index + 1);
    return marks.slice(1).map((end, choice) => before + text.slice((marks[choice] as number) + 1, end) + after);
  }
  if (/[{},]/.test(text)) throw new MalformedPattern("its braces do not match");
  return undefined;
}

function segmentTest(segment: string): RegExp | "**" {
  if (segment === "**") return "**";
  if (segment === "") throw new MalformedPattern("it has an empty segment");
  if (segment.includes("**")) throw new MalformedPattern("`**` has to be a whole segment");
  const stray = /[^\p{ID_Continue}$#*@/:-]/u.exec(segment);
  if (stray) throw new MalformedPattern(`no name holds ${JSON.stringify(stray[0])}`);
  return new RegExp(`^${segment.replaceAll("$", "\\$").replaceAll("*", ".*")}$`, "s");
}

const parsed = new Map<string, Alternative[]>();

/** Throws `MalformedPattern`, whose message completes "the pattern is malformed: …". */
export function parsePattern(text: string): Alternative[] {
  const alternatives = parsed.get(text) ?? expandBraces(text).map((each) => each.split(".").map(segmentTest));
  parsed.set(text, alternatives);
  return alternatives;
}

/**
 * Runs the tests over the name like an automaton. Returns each count of tests that may have been used up at its end.
 */
function progressOn(tests: Alternative, name: readonly string[]): Set<number> {
  const skippingStars = (reached: Set<number>): Set<number> => {
    for (const index of reached) if (tests[index] === "**") reached.add(index + 1);
    return reached;
  };
  let reached = skippingStars(new Set([0]));
  for (const segment of name) {
    const next = new Set<number>();
    for (const index of reached) {
      const test = tests[index];
      if (test === "**") next.add(index);
      else if (test?.test(segment)) next.add(index + 1);
    }
    reached = skippingStars(next);
  }
  return reached;
}

export function matchesWhole(text: string, name: readonly string[]): boolean {
  return parsePattern(text).some((tests) => progressOn(tests, name).has(tests.length));
}

/** `token.delete` matches the end of `prisma.token.delete`. */
export function matchesEnd(text: string, name: readonly string[]): boolean {
  // Nearly every name that is asked about differs in its last segment.
  const mayEndAlike = (tests: Alternative): boolean => {
    const last = tests.at(-1) as Alternative[number];
    return last === "**" || last.test(name.at(-1) ?? "");
  };
  if (!parsePattern(text).some(mayEndAlike)) return false;
  return name.some((_, start) => matchesWhole(text, name.slice(start)));
}

/** Whether more segments could turn the name into a match: `token` is a prefix of `token.delete`. */
export function isBeginning(text: string, name: readonly string[]): boolean {
  return parsePattern(text).some((tests) => [...progressOn(tests, name)].some((used) => used < tests.length));
}

/** Whether the name ends in such a prefix, as `db.token` does for `token.delete`. */
export function endsInBeginning(text: string, name: readonly string[]): boolean {
  return name.some((_, start) => isBeginning(text, name.slice(start)));
}

/** The source of a regular expression that finds what `matchesEnd` does in a dotted name. Returns nothing if it is malformed. */
export function endExpression(text: string): string | undefined {
  const segment = (part: string): string => part.replaceAll("$", "\\$").replaceAll("*", "[^.]*");
  const alternative = (dotted: string): string => {
    // A `**` at the start adds nothing, since a match may start at any segment.
    const [first = "*", ...rest] = dotted
      .replace(/^(?:\*\*(?:\.|$))+/, "")
      .split(".")
      .filter(Boolean);
    return segment(first) + rest.map((part) => (part === "**" ? "(?:\\.[^.]*)*" : `\\.${segment(part)}`)).join("");
  };
  try {
    parsePattern(text);
  } catch (error) {
    if (error instanceof MalformedPattern) return undefined;
    throw error;
  }
  return `(?:^|\\.)(?:${expandBraces(text).map(alternative).join("|")})$`;
}

/**
 * The path of an export as seen from the module that a pattern names, or nothing if it is another module's. `fs/promises`
 * is also `fs.promises`, and `lodash/merge` is also lodash's `merge`.
 */
export function pathFrom(
  wanted: string,
  { module, path }: { module: string; path: readonly string[] },
): readonly string[] | undefined {
  const target = wanted.replace(/^node:/, "");
  const own = module.replace(/^node:/, "");
  // A module that is itself called, as in `express()`, is its default export.
  if (own === target) return path.length > 0 ? path : ["default"];
  if (target === `${own}/promises` && path[0] === "promises") return path.slice(1);
  if (own === `${target}/promises`) return ["promises", ...path];
  const part = own.startsWith(`${target}/`) ? own.slice(target.length + 1).replace(/\.js$/, "") : undefined;
  return part !== undefined && (path.length === 0 || path.join() === "default") ? [part] : undefined;
}
