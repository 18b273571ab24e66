// Helps to prove that two differently written loops compute the same thing.
//
// Each variable that a loop writes gets an uninterpreted function of the number of iterations done. For `sum += xs[i]`
// it is defined by `f(0) = 0` and `f(k + 1) = f(k) + xs[k]`. That `sum` equals `f(done)` is then one more candidate
// invariant, and it is offered to the other function's loops too. If both keep it, their results are equal.
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import * as n from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import type { Seq } from "../state/sequence.js";
import { predates, substituted } from "../state/terms.js";
import * as v from "../state/value.js";
import { forAll } from "./quantify.js";

/** A value as a fixed list of terms. */
export interface Parts {
  kind: string;
  terms: Term[];
}

/**
 * A variable's terms on entry, at the head and at the end of an iteration. `indexed` marks the elements of an array.
 */
export interface Track {
  indexed: boolean;
  /** Reads it in the current state. */
  now(): { length?: Term; at(index: Term): Parts | undefined };
  entry: Parts;
  head: Parts;
  end: Parts;
}

interface Recurrence {
  kind: string;
  indexed: boolean;
  after(done: Term, index: Term): Term[];
}

/** The recurrences that depend only on the arguments, and so can be offered to every other loop. */
export const recurrences = (): { values: Recurrence[]; conditions: ((done: Term) => Term)[] } => ({
  values: [],
  conditions: [],
});

export const countParts = (count: Term): Parts => ({ kind: "number", terms: [count, t.FALSE, t.FALSE] });

export function partsOf(value: v.Value): Parts | undefined {
  if (value.length > 0 && value.every(({ atom }) => atom.kind === "string")) {
    const text = value.reduceRight(
      (rest, { guard, atom }) => t.ite(guard, (atom as { term: Term }).term, rest),
      t.text(""),
    );
    return { kind: "string", terms: [text] };
  }
  const atom = v.only(value);
  if (atom?.kind === "number") return { kind: atom.kind, terms: [atom.num.value, atom.num.nan, atom.num.minus] };
  if (atom?.kind === "object")
    return atom.input && !atom.vague ? { kind: atom.kind, terms: [atom.input.id] } : undefined;
  return atom && "term" in atom ? { kind: atom.kind, terms: [atom.term] } : undefined;
}

/** The condition that two values are the same. Two NaNs are, whatever their other terms say. */
function agree({ kind, terms }: Parts, others: Term[]): Term {
  const [sameValue = t.TRUE, sameNan, sameSign] = terms.map((term, i) => n.equal(term, others[i] as Term));
  if (kind !== "number") return sameValue;
  const isNan = terms[1] as Term;
  return t.and(sameNan as Term, t.or(isNan, t.and(sameValue, sameSign as Term)));
}

/** The condition that one array is a prefix of another. */
export function isPrefix(m: Machine, part: Seq, whole: Seq): Term {
  return forAll(m, part.length, (i) => {
    const a = partsOf(part.at(i));
    const b = partsOf(whole.at(i));
    return a && a.kind === b?.kind ? agree(a, b.terms) : t.FALSE;
  });
}

export interface Stepping {
  tracks: Track[];
  /** The variable at which indexed tracks were read. */
  index: Term;
  /** Counters, whose values need no recurrence. */
  counters: { head: Term; after(done: Term): Term }[];
  /** What holds of an iteration that goes on to the next. */
  passed: readonly Term[];
  serial: number;
  done(): Term;
}

export function recurrenceGuesses(
  m: Machine,
  { tracks, index, counters, passed, serial, done }: Stepping,
): (() => Term)[] {
  const names = tracks.map(() => m.freshName("after"));
  // The applications of the function for track `i`, one for each of its terms.
  const symbols = (i: number, count: Term, at: Term): Term[] =>
    (tracks[i] as Track).head.terms.map((term, j) =>
      term.value === undefined
        ? m.symbol(`${names[i]}.${j}`, term.sort, tracks[i]?.indexed ? [count, at] : [count])
        : term,
    );
  // The substitution that turns the terms at the loop's head into those after `count` iterations.
  const stateAfter = (count: Term, at: Term, values: typeof symbols): Map<Term, Term> => {
    const changes = new Map([[index, at]]);
    for (const [i, { head }] of tracks.entries())
      for (const [j, value] of values(i, count, at).entries()) {
        const term = head.terms[j] as Term;
        const free = term.op === "and" ? term.args.find(({ op }) => op === "variable" || op === "call") : term;
        if (free?.op === "variable" || free?.op === "call") changes.set(free, value);
      }
    for (const counter of counters) changes.set(counter.head, counter.after(count));
    return changes;
  };
  const varying = [...stateAfter(n.ZERO, index, symbols).keys()];
  const dependsOnlyOn = (terms: readonly Term[], before: number): boolean =>
    terms.every((term) => predates(term, before, varying));
  const definable = tracks.filter(({ entry, end }) => dependsOnlyOn([...entry.terms, ...end.terms], serial));
  // The same applications, with their defining equations stated as facts.
  const defined: typeof symbols = (i, count, at) => {
    const track = tracks[i] as Track;
    const values = symbols(i, count, at);
    const last = t.sub(count, n.ONE);
    const equals = (terms: Term[], changes: Map<Term, Term>): Term =>
      t.allOf(
        values.map((value, j) =>
          value.value === undefined ? n.equal(value, substituted(terms[j] as Term, changes)) : t.TRUE,
        ),
      );
    if (definable.includes(track) && hasMatchingSorts(track)) {
      const start = t.implies(t.eq(count, n.ZERO), equals(track.entry.terms, new Map([[index, at]])));
      const step = t.implies(t.lt(n.ZERO, count), equals(track.end.terms, stateAfter(last, at, symbols)));
      const fact = t.and(start, step);
      for (const value of values) m.facts.about(value, fact);
    }
    return values;
  };
  const conditions = passed.filter((term) => dependsOnlyOn([term], serial));
  const own = {
    values: definable.map(
      (track): Recurrence => ({
        kind: track.head.kind,
        indexed: track.indexed,
        after: (count, at) => defined(tracks.indexOf(track), count, at),
      }),
    ),
    conditions: [(count: Term): Term => substituted(t.allOf(conditions), stateAfter(count, index, defined))],
  };
  const shared = m.own(recurrences);
  const equalsRecurrence =
    (track: Track, { after }: Recurrence) =>
    (): Term => {
      const now = track.now();
      const count = done();
      const at = (i: Term): Term => {
        const parts = now.at(i);
        return parts?.kind === track.head.kind ? agree(parts, after(count, i)) : t.FALSE;
      };
      return now.length ? forAll(m, now.length, at) : at(index);
    };
  const guesses = [
    ...definable.map((track, i) => equalsRecurrence(track, own.values[i] as Recurrence)),
    ...tracks.flatMap((track) =>
      shared.values
        .filter(({ kind, indexed }) => kind === track.head.kind && indexed === track.indexed)
        .map((other) => equalsRecurrence(track, other)),
    ),
    ...[...own.conditions, ...shared.conditions].map((condition) => (): Term => forAll(m, done(), condition)),
  ];
  const starts = counters.map((counter) => counter.after(n.ZERO));
  const definingTerms = definable.flatMap(({ entry, end }) => [...entry.terms, ...end.terms]);
  const dependsOnlyOnArguments = dependsOnlyOn([...definingTerms, ...conditions, ...starts], 0);
  if (dependsOnlyOnArguments) {
    shared.values.push(...own.values);
    shared.conditions.push(...own.conditions);
  }
  return guesses;
}

/** An Int cannot be defined as a Real. */
function hasMatchingSorts({ entry, head, end }: Track): boolean {
  return head.terms.every(
    ({ sort }, j) => sort === t.REAL || (entry.terms[j]?.sort === sort && end.terms[j]?.sort === sort),
  );
}
