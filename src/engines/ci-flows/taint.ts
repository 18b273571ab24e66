// Marks, which are the taint labels of this analysis. A mark says what of an outsider's a value may hold, where it came
// from, on which condition, and by which way.
import type { Location } from "../../base/findings/finding.js";
import { and, FALSE, or, type Term, TRUE } from "../../solver/index.js";

export interface Hop {
  what: string;
  at: Location;
}

export interface Mark {
  /**
   * `text`: words that an outsider chose. `code`: the name of a fork or of its commit. `number`: the number of an
   * outsider's issue or pull request. `check`: the answer of a permission check that the analysis cannot follow.
   * `encoded`: text in Base64, which is harmless until it is decoded.
   * `guess`: what code that is not read gives back. It may have fetched an outsider's text by itself.
   */
  kind: "text" | "code" | "number" | "secret" | "check" | "encoded" | "guess";
  /** `github.event.issue.title`; for a `check`, the reason for the doubt. */
  source: string;
  when: Term;
  trail: Hop[];
  /** It can hold line breaks. */
  multiline?: boolean;
  /** The value is one of GitHub's records, or a list of them, so a field's name tells whether the mark lies in it. */
  inRecord?: boolean;
  /** It comes from a filtered list, so it is there only on this condition, in words: "their work gets the label…". */
  provided?: string;
  /** The source's own text, which a guard may pin to something harmless. */
  term?: Term;
  /** For the content of a fork's file that was fetched by itself: the mark that named the fork or its commit. */
  origin?: Mark;
  /** The fields of its record that hold none of it, whatever their names suggest. */
  notIn?: RegExp;
}

export function mark(kind: Mark["kind"], source: string, more: Partial<Mark> = {}): Mark {
  return { kind, source, when: TRUE, trail: [], ...more };
}

/** Merges marks of the same source and kind, so that their number does not grow with the number of paths. */
export function union(...lists: (readonly Mark[])[]): Mark[] {
  const merged = new Map<string, Mark>();
  for (const next of lists.flat()) {
    if (next.when === FALSE) continue;
    const key = `${next.kind} ${next.source} ${!next.multiline} ${!next.inRecord} ${next.provided} ${next.origin?.source}`;
    const known = merged.get(key);
    merged.set(key, known ? { ...known, when: or(known.when, next.when) } : next);
  }
  return [...merged.values()];
}

export function onlyIf(test: Term, marks: readonly Mark[]): Mark[] {
  return union(marks.map((each) => ({ ...each, when: and(test, each.when) })));
}

export function withHop(hop: Hop, marks: readonly Mark[]): Mark[] {
  return marks.map((each) => ({ ...each, trail: [...each.trail, hop] }));
}

export function ofKind(marks: readonly Mark[], ...kinds: Mark["kind"][]): Mark[] {
  return marks.filter(({ kind }) => kinds.includes(kind));
}

export function withoutText(marks: readonly Mark[]): Mark[] {
  return marks.filter(({ kind }) => kind !== "text" && kind !== "guess");
}

export function onOneLine(marks: readonly Mark[]): Mark[] {
  return union(marks.map((each) => ({ ...each, multiline: false })));
}

/**
 * The marks of a string that is put together from these. In `refs/pull/N/head`, a pull request's number names its code.
 */
export function marksOfJoinedText(written: string, marks: readonly Mark[]): Mark[] {
  return /(^|refs\/|[\s+"'`=])pull\/|\bpkg\.pr\.new\//.test(written) ? union(marks, asCode(marks)) : union(marks);
}

/** For text that names a commit to check out, or is a patch. */
export function textAsCode(marks: readonly Mark[]): Mark[] {
  return union(ofKind(marks, "text").map((each) => ({ ...each, kind: "code" })));
}

/** The fork's code of which these marks are the content. To run such text is to run that code. */
export function codeBehind(marks: readonly Mark[]): Mark[] {
  return union(marks.flatMap(({ origin, when, trail }) => (origin ? { ...origin, when, trail } : [])));
}

export function asCode(marks: readonly Mark[]): Mark[] {
  return union(ofKind(marks, "code", "number").map((each) => ({ ...each, kind: "code" })));
}
