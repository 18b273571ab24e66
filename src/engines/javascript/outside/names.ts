// Matches the spec's call patterns against the names of values.
import {
  endsInBeginning,
  expandBraces,
  isBeginning,
  matchesEnd,
  matchesWhole,
  pathFrom,
} from "../../../ir/call-pattern.js";
import type { CallPattern } from "../../../ir/calls.js";
import { printPattern } from "../../../ir/print.js";
import type { ExportPath } from "../../../ir/syntax.js";
import type { Term } from "../../../solver/index.js";
import { COMPUTED, type Guarded, Name, some } from "../state/trail.js";

/** `node:fs` and `fs` are one module. */
export const canonicalModule = (module: string): string => module.replace(/^node:/, "");

/** A default or namespace import goes by the package's own name. */
export function packageName(exported: ExportPath): Name {
  const { module, path } = exported;
  return new Name(path.length > 0 ? path : canonicalModule(module).split("."), exported);
}

export const trackedName = (exported: ExportPath): Name => new Name(undefined, exported);

/** The pattern for a name as messages show it. */
export const bareName = (name: string): string => printPattern({ text: name.replace(/^.*(\]|\bthis)\./, "") });

export const samePattern = (a: CallPattern, b: CallPattern): boolean => a.text === b.text && a.module === b.module;

/** The segments of a name that a pattern is held against; nothing if it cannot match. */
function segmentsFor({ module }: CallPattern, { segments, exported, isBuiltIn }: Name): readonly string[] | undefined {
  if (isBuiltIn) return undefined;
  if (module === undefined) return segments;
  return exported && pathFrom(module, exported);
}

/** The same, and for what tracked code gave that was not followed, as `connect().token` is, the path from its export. */
function possibleSegmentsFor(pattern: CallPattern, name: Name): readonly string[] | undefined {
  const path = pattern.module === undefined ? name.exported?.path : undefined;
  return segmentsFor(pattern, name) ?? (path && path.length > 1 ? path : undefined);
}

export function matches(pattern: CallPattern, name: Name): boolean {
  const segments = segmentsFor(pattern, name);
  if (!segments || segments.at(-1) === COMPUTED) return false;
  return (pattern.module === undefined ? matchesEnd : matchesWhole)(pattern.text, segments);
}

/** Whether a pattern with no `in` matches the members that were read from tracked code, as in `connect().roles.check`. */
export function matchesMembers({ text, module }: CallPattern, { segments, exported }: Name): boolean {
  return module === undefined && !segments && matchesEnd(text, exported?.path.slice(1) ?? []);
}

export const whenMatched = (pattern: CallPattern, names: Guarded<Name>): Term =>
  some(names, (name) => matches(pattern, name));

/** The name once for each word of the pattern that its computed segments could spell. */
function spellings(pattern: CallPattern, segments: readonly string[]): (readonly string[])[] {
  const position = segments.lastIndexOf(COMPUTED);
  if (position < 0) return [segments];
  const words = new Set(expandBraces(pattern.text).flatMap((each) => each.replaceAll("*", "x").split(".")));
  const MAX_COMPUTED_DEPTH = 3;
  if (segments.length - position > MAX_COMPUTED_DEPTH) return [segments];
  return [...words].flatMap((word) => spellings(pattern, segments.with(position, word)));
}

/** Whether a name that does not plainly match could do so, by what its computed keys turn out to be. */
export function mayMatch(pattern: CallPattern, name: Name): boolean {
  const segments = possibleSegmentsFor(pattern, name);
  if (!segments?.includes(COMPUTED) || matches(pattern, name)) return false;
  const test = pattern.module === undefined ? matchesEnd : matchesWhole;
  return spellings(pattern, segments).some((each) => test(pattern.text, each));
}

/** Whether code that is handed a value of this name could make a matching call with it. */
export function leadsToMatch(pattern: CallPattern, name: Name): boolean {
  if (!name.isResult && matches(pattern, name)) return true;
  const segments = possibleSegmentsFor(pattern, name);
  if (!segments) return false;
  if (!name.isResult && !name.segments && pattern.module === undefined && matchesEnd(pattern.text, segments))
    return true;
  if (pattern.module !== undefined) return name.exported?.path.length === 0 || isBeginning(pattern.text, segments);
  // Every name begins `*.delete`, which says nothing about it.
  return expandBraces(pattern.text).some((each) => endsInBeginning(each.replace(/^(\*+\.)+/, ""), segments));
}
