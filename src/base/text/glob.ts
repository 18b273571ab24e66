// The spec's globs have only `*`, `**`, `?` and `{a,b}`. Brackets and parentheses are ordinary characters, as in
// `app/(shop)/[id]/page.tsx`. Matching and the ratchet's proofs start from the same reading, `parseGlob`.
import { ProvisoError } from "../findings/finding.js";

export type PathTest = (path: string) => boolean;

/** `*` and `?` never match `/`, and `?` is one UTF-16 code unit. */
export type GlobPart = "*" | "?" | { text: string };
/** `**` is any number of folders, or at the end anything below the folder. */
export type GlobSegment = "**" | GlobPart[];

export const MAX_GLOB_LENGTH = 1000;
export const MAX_GLOB_ALTERNATIVES = 4096;

/** One list of segments for each way through the braces. */
export function parseGlob(glob: string): GlobSegment[][] {
  return spellingsOf(glob).map((plain) =>
    plain
      .replace(/^(?:\.\/)+/, "")
      .split("/")
      .map(segmentOf),
  );
}

/** The glob with its braces multiplied out. */
export function spellingsOf(glob: string): string[] {
  const done: string[] = [];
  for (const pending = [glob]; pending.length > 0; ) {
    const next = pending.pop() as string;
    const positions = bracePositions(next);
    if (!positions) done.push(next);
    else {
      const before = next.slice(0, positions[0]);
      const after = next.slice((positions.at(-1) as number) + 1);
      for (let i = positions.length - 1; i > 0; i--)
        pending.push(before + next.slice((positions[i - 1] as number) + 1, positions[i]) + after);
    }
    if (done.length + pending.length > MAX_GLOB_ALTERNATIVES) {
      const message = `the glob \`${glob.slice(0, 80)}\` has more than the limit of ${MAX_GLOB_ALTERNATIVES} alternatives`;
      throw new ProvisoError("glob-too-large", message, "Split it into several globs.");
    }
  }
  return [...new Set(done)];
}

/** Where a pair of braces and its own commas stand. Braces without a comma are ordinary characters. */
function bracePositions(text: string): number[] | undefined {
  const open: number[][] = [];
  let outermost: number[] | undefined;
  for (let i = 0; i < text.length; i++) {
    if (text[i] === "\\") i++;
    else if (text[i] === "{") open.push([i]);
    else if (text[i] === ",") open.at(-1)?.push(i);
    else if (text[i] === "}") {
      const positions = open.pop();
      if (positions && positions.length > 1) outermost = [...positions, i];
    }
  }
  return outermost;
}

function segmentOf(text: string): GlobSegment {
  if (text === "**") return "**";
  return (text.match(/\*+|\?|(?:\\.?|[^*?\\])+/gs) ?? []).map(partOf);
}

function partOf(token: string): GlobPart {
  if (token.startsWith("*")) return "*";
  return token === "?" ? "?" : { text: token.replace(/\\(.)/gs, "$1") };
}

/**
 * Matches a list of steps with wildcards (`star`) against `length` items, which are characters or path segments.
 * `advance` returns the position after a step, or -1. A mismatch backtracks only to the last star, so the time is at
 * most quadratic.
 */
function matchWithWildcards<Step>(
  steps: readonly Step[],
  star: Step,
  length: number,
  advance: (step: Step, at: number) => number,
): boolean {
  let step = 0;
  let at = 0;
  let lastStar = -1;
  let resume = 0;
  while (step < steps.length || at < length) {
    const current = steps[step];
    if (current === star) {
      if (step === steps.length - 1) return true;
      lastStar = step++;
      resume = at;
      continue;
    }
    const next = current === undefined || at >= length ? -1 : advance(current, at);
    if (next >= 0) {
      step++;
      at = next;
    } else if (lastStar < 0 || resume >= length) return false;
    else {
      step = lastStar + 1;
      at = ++resume;
    }
  }
  return true;
}

function nameMatches(parts: GlobPart[], name: string): boolean {
  if ((name === ".." || name === "") && parts.some((part) => typeof part === "string")) return false;
  return matchWithWildcards(parts, "*", name.length, (part, at) => {
    if (typeof part === "string") return at + 1;
    return name.startsWith(part.text, at) ? at + part.text.length : -1;
  });
}

const compiled = new Map<string, PathTest>();

function compile(glob: string): PathTest {
  let test = compiled.get(glob);
  if (test === undefined) {
    const tests = parseGlob(glob).map(alternativeTest);
    test = (path) => tests.some((matches) => matches(path));
    compiled.set(glob, test);
  }
  return test;
}

function alternativeTest(written: GlobSegment[]): PathTest {
  const segments: GlobSegment[] = written.at(-1) === "**" ? [...written, ["*"]] : written;
  const literal = (part: GlobPart | undefined): string => (typeof part === "object" ? part.text : "");
  const start = literal(segments[0]?.[0] as GlobPart);
  const end = literal(segments.at(-1)?.at(-1) as GlobPart);
  return (path) => {
    if (!path.startsWith(start) || !path.endsWith(end)) return false;
    // No wildcard leads out of the root.
    if (segments[0] === "**" && path.startsWith("../")) return false;
    const names = path.split("/");
    return matchWithWildcards(segments, "**", names.length, (segment, at) =>
      nameMatches(segment as GlobPart[], names[at] as string) ? at + 1 : -1,
    );
  };
}

/** A path matches when some glob matches it and no `!` glob does, in whatever order they stand. */
export function globMatcher(globs: readonly string[]): PathTest {
  const included = globs.filter((glob) => !glob.startsWith("!")).map(compile);
  const excluded = globs.filter((glob) => glob.startsWith("!")).map((glob) => compile(glob.slice(1)));
  return (path) => included.some((test) => test(path)) && !excluded.some((test) => test(path));
}

/** The folder, possibly `""`, that holds everything the glob can match. */
export function globFolder(glob: string): string {
  const literal = glob.slice(0, glob.search(/[*?{\\]|$/)).replace(/^(?:\.\/)+/, "");
  return literal.slice(0, Math.max(0, literal.lastIndexOf("/")));
}
