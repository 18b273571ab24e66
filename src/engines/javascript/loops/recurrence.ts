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

/** A value as a fixed list of terms. A number has three: its value, whether it is NaN, and whether it is -0. */
export interface Parts {
  kind: string;
  terms: Term[];
}

/**
 * Something that the loop changes, with its terms on entry, at the head and at the end of an iteration. An array gives
 * two tracks: one for its length, and one that is `indexed`, for its element at an arbitrary index.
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
  /** Its terms after `done` iterations. */
  after(done: Term, index: Term): Term[];
}

/** The recurrences that depend only on the arguments, and so can be offered to every other loop. */
export const recurrences = (): { values: Recurrence[]; conditions: ((done: Term) => Term)[] } => ({
  values: [],
  conditions: [],
});

export const countParts = (count: Term): Parts => ({ kind: "number", terms: [count, t.FALSE, t.FALSE] });

/** Returns nothing for a value of several kinds, or an object whose identity is not a term. */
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

/** One arbitrary iteration of a loop. */
export interface Stepping {
  tracks: Track[];
  /** The variable at which indexed tracks were read. */
  index: Term;
  /** Counters, whose values need no recurrence. */
  counters: { head: Term; after(done: Term): Term }[];
  /** What holds of an iteration that goes on to the next. */
  passed: readonly Term[];
  /** The machine's serial on entry to the loop. */
  serial: number;
  /** How many iterations are done in the state in which a guess is being built. */
  done(): Term;
}

const isSymbol = ({ op }: Term): boolean => op === "variable" || op === "call";

/** The unknown that the loop's havoc made for a term at its head. The flag for -0 has the form `flag && value == 0`. */
function unknownIn(term: Term): Term | undefined {
  if (term.op === "and") return term.args.find(isSymbol);
  return isSymbol(term) ? term : undefined;
}

/** Gives the terms of the `i`-th track after `count` iterations. If the track is indexed, they are those at `at`. */
type TermsAfter = (i: number, count: Term, at: Term) => Term[];

/** The uninterpreted functions of one loop: the `f` of the example above, for each term of each track. */
class LoopFunctions {
  /** The tracks whose steps read nothing but the other tracks, the counters and what was fixed before the loop. */
  readonly definable: Track[];
  private readonly m: Machine;
  private readonly loop: Stepping;
  private readonly names: string[];
  /** The unknowns at the loop's head that a function or a counter stands for. */
  private readonly varying: Term[];

  constructor(m: Machine, loop: Stepping) {
    this.m = m;
    this.loop = loop;
    this.names = loop.tracks.map(() => m.freshName("after"));
    this.varying = [...this.stateAfter(n.ZERO, loop.index, this.applied).keys()];
    this.definable = loop.tracks.filter(({ entry, end }) =>
      this.dependOnlyOn([...entry.terms, ...end.terms], loop.serial),
    );
  }

  /** Whether the terms mention nothing made after `serial`, other than what varies with the count. */
  dependOnlyOn(terms: readonly Term[], serial: number): boolean {
    return terms.every((term) => predates(term, serial, this.varying));
  }

  /** The substitution that turns the terms at the loop's head into those after `count` iterations. */
  stateAfter(count: Term, at: Term, termsAfter: TermsAfter): Map<Term, Term> {
    const { tracks, index, counters } = this.loop;
    const changes = new Map([[index, at]]);
    for (const [i, { head }] of tracks.entries())
      for (const [j, value] of termsAfter(i, count, at).entries()) {
        const unknown = unknownIn(head.terms[j] as Term);
        if (unknown) changes.set(unknown, value);
      }
    for (const counter of counters) changes.set(counter.head, counter.after(count));
    return changes;
  }

  /** `f(count)`, with nothing stated of it. A term that is a constant at the head needs no function. */
  private readonly applied: TermsAfter = (i, count, at) => {
    const { head, indexed } = this.loop.tracks[i] as Track;
    const args = indexed ? [count, at] : [count];
    return head.terms.map((term, j) =>
      term.value === undefined ? this.m.symbol(`${this.names[i]}.${j}`, term.sort, args) : term,
    );
  };

  /** `f(count)`, with its definition stated: the value on entry for 0, and otherwise one step from `f(count - 1)`. */
  readonly defined: TermsAfter = (i, count, at) => {
    const track = this.loop.tracks[i] as Track;
    const values = this.applied(i, count, at);
    const previous = t.sub(count, n.ONE);
    if (!this.definable.includes(track) || !hasMatchingSorts(track)) return values;

    const isFirst = t.eq(count, n.ZERO);
    const start = t.implies(isFirst, equations(values, track.entry.terms, new Map([[this.loop.index, at]])));
    const isLater = t.lt(n.ZERO, count);
    const step = t.implies(isLater, equations(values, track.end.terms, this.stateAfter(previous, at, this.applied)));
    const definition = t.and(start, step);
    for (const value of values) this.m.facts.about(value, definition);
    return values;
  };
}

/** The condition that each value, unless it is a constant, equals the matching term with the changes made to it. */
function equations(values: Term[], terms: Term[], changes: Map<Term, Term>): Term {
  const equation = (value: Term, j: number): Term =>
    value.value === undefined ? n.equal(value, substituted(terms[j] as Term, changes)) : t.TRUE;
  return t.allOf(values.map(equation));
}

/** The condition that a track now has the value that a recurrence gives. For an array, that is said of every element. */
function followsRecurrence(m: Machine, { index, done }: Stepping, track: Track, recurrence: Recurrence): Term {
  const now = track.now();
  const count = done();
  const agreesAt = (i: Term): Term => {
    const parts = now.at(i);
    return parts?.kind === track.head.kind ? agree(parts, recurrence.after(count, i)) : t.FALSE;
  };
  return now.length ? forAll(m, now.length, agreesAt) : agreesAt(index);
}

/**
 * Guesses that each track follows its own recurrence or that of an earlier loop, and that every iteration so far has
 * passed the tests of this loop or of an earlier one.
 */
export function recurrenceGuesses(m: Machine, loop: Stepping): (() => Term)[] {
  const { tracks, index, counters, passed, serial, done } = loop;
  const functions = new LoopFunctions(m, loop);
  const { definable, defined } = functions;
  const tests = passed.filter((term) => functions.dependOnlyOn([term], serial));
  const passesTests = (count: Term): Term => substituted(t.allOf(tests), functions.stateAfter(count, index, defined));
  const own = definable.map(
    (track): Recurrence => ({
      kind: track.head.kind,
      indexed: track.indexed,
      after: (count, at) => defined(tracks.indexOf(track), count, at),
    }),
  );

  const shared = m.own(recurrences);
  const guesses: (() => Term)[] = [];
  for (const [i, track] of definable.entries())
    guesses.push(() => followsRecurrence(m, loop, track, own[i] as Recurrence));
  for (const track of tracks) {
    const alike = shared.values.filter(({ kind, indexed }) => kind === track.head.kind && indexed === track.indexed);
    for (const other of alike) guesses.push(() => followsRecurrence(m, loop, track, other));
  }
  for (const condition of [passesTests, ...shared.conditions]) guesses.push(() => forAll(m, done(), condition));

  const starts = counters.map((counter) => counter.after(n.ZERO));
  const definingTerms = definable.flatMap(({ entry, end }) => [...entry.terms, ...end.terms]);
  const dependsOnlyOnArguments = functions.dependOnlyOn([...definingTerms, ...tests, ...starts], 0);
  if (dependsOnlyOnArguments) {
    shared.values.push(...own);
    shared.conditions.push(passesTests);
  }
  return guesses;
}

/** An Int cannot be defined as a Real. */
function hasMatchingSorts({ entry, head, end }: Track): boolean {
  return head.terms.every(
    ({ sort }, j) => sort === t.REAL || (entry.terms[j]?.sort === sort && end.terms[j]?.sort === sort),
  );
}
