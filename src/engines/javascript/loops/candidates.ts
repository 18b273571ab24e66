// Guesses candidate invariants for a loop. For `for (let i = 0; i < n; i++) sum += 2`, the guesses include `0 <= i`,
// `i <= n` and `sum == 2 * i`. The prover keeps those that hold on entry and after each step, so a wrong guess is
// harmless. The guesses about sums and bounds are in `linear-guesses.ts`.
//
// A guess is a function that builds its formula in the current state. It is built three times: on `entry` to the loop,
// at the `head` of an arbitrary iteration, and at that iteration's `end`. To mean the same in all three, it may only
// mention what the loop writes and what was fixed before the loop, and it must not depend on how a value is
// represented.
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import { isList } from "../language/arrays.js";
import * as n from "../numbers/num.js";
import { sameValue } from "../state/equality.js";
import type { Candidate, Machine } from "../state/machine.js";
import type { Seq } from "../state/sequence.js";
import { existedAt, type State } from "../state/state.js";
import { mentions, predates, substituted } from "../state/terms.js";
import type { Value } from "../state/value.js";
import * as v from "../state/value.js";
import { linearGuesses, type Progress } from "./linear-guesses.js";
import type { Loop } from "./loop.js";
import { forAll } from "./quantify.js";
import { countParts, isPrefix, type Parts, partsOf, recurrenceGuesses, type Track } from "./recurrence.js";

/** A place that the loop writes, read in the current state. */
export interface Observed {
  read(): Value;
}

/** One arbitrary iteration, as `summary.ts` has run it. `end` is absent if no path goes on to another iteration. */
export interface LoopRun {
  loop: Loop;
  entry: State;
  head: State;
  end: State | undefined;
  places: Observed[];
  serial: number;
  operands: Machine["operands"];
}

interface Goals {
  /**
   * Guesses made from a contract's own clauses, with a variable in place of `result` and a counter in place of a
   * length.
   */
  guess?(results: Observed[], progress: (() => Term)[]): (() => Term)[];
  /** When two functions are compared: the array that the other one returns. `serial` tells which of them is running. */
  counterpart?(serial: number): Seq | undefined;
}

export const goals = (): Goals => ({});

const MAX_MEASURES = 6;

/** A value as one number: the number itself, or a length or a size. Returns nothing if it has none. */
function magnitudeOf(m: Machine, value: Value): Term | undefined {
  const atom = v.only(value);
  if (atom?.kind === "number") return n.pick(atom.num.nan, n.ZERO, atom.num.value);
  if (atom?.kind === "bigint") return atom.term;
  if (atom?.kind === "object")
    return atom.class === "opaque" ? undefined : (m.content(atom).items?.length ?? m.content(atom).entries?.size);
  if (value.length === 0 || !value.every((one) => one.atom.kind === "string")) return undefined;
  return value.reduceRight(
    (rest, one) => t.ite(one.guard, t.str.length((one.atom as { term: Term }).term), rest),
    n.ZERO,
  );
}

/** Reads something in another state, leaving the run as it is. */
export function inState<T>(m: Machine, state: State | undefined, read: () => T): T | undefined {
  let result: T | undefined;
  const run = (): undefined => {
    result = read();
  };
  if (state) m.aside(state, run, true);
  return result;
}

function itemsIn(m: Machine, place: Observed): Seq | undefined {
  const atom = v.only(place.read());
  return atom?.kind === "object" && isList(atom) ? m.content(atom).items : undefined;
}

function measuresOf(m: Machine, run: LoopRun): Progress[] {
  const measures = run.places.flatMap((place): Progress[] => {
    const read = (): Term | undefined => magnitudeOf(m, place.read());
    const entry = inState(m, run.entry, read);
    const head = inState(m, run.head, read);
    const end = inState(m, run.end, read);
    if (!entry || !head || head.value !== undefined || entry === head) return [];
    const step = end?.op === "+" && end.args[0] === head ? end.args[1]?.value : undefined;
    return [
      { now: () => read() ?? m.giveUp("this value"), entry, head, step: typeof step === "bigint" ? step : undefined },
    ];
  });
  return measures.slice(0, MAX_MEASURES);
}

/** Guesses that the tests which an iteration passed also held at every earlier value of the counter. */
function earlierIterationGuesses(m: Machine, run: LoopRun, counter: Progress): (() => Term)[] {
  const isOfCounterAlone = (term: Term): boolean =>
    mentions(term, counter.head) && predates(term, run.serial, [counter.head]);
  const tests = testsPassed(run).filter(isOfCounterAlone);
  const step = t.int(counter.step as bigint);
  const passedInIteration = (k: Term): Term => {
    const passed = t.allOf(tests);
    const counterThen = counter.step === 1n ? t.add(counter.entry, k) : t.sub(counter.entry, k);
    return substituted(passed, new Map([[counter.head, counterThen]]));
  };
  const readsElement = (term: Term): boolean =>
    (term.op === "call" || term.op === "str.substr") && mentions(term, counter.head);
  if (!t.subterms(tests).some(readsElement)) return [];
  const iterationsDone = (): Term => t.mul(step, t.sub(counter.now(), counter.entry));
  return [() => forAll(m, iterationsDone(), passedInIteration)];
}

/** What holds of an iteration that goes on to the next. */
function testsPassed({ head, end }: LoopRun): readonly Term[] {
  return end ? t.conjuncts(end.path.since(head.path)) : [];
}

/** Guesses for an array that is rewritten in place: the rest is untouched, or the part that is done has no holes. */
function arrayGuesses(m: Machine, run: LoopRun, counter: Progress): (() => Term)[] {
  return run.places.flatMap((place) => {
    const items = (): Seq | undefined => itemsIn(m, place);
    const before = inState(m, run.entry, items);
    if (!before || before.most === 0 || counter.step !== 1n) return [];
    const each = (holds: (now: Seq, k: Term, done: Term) => Term) => (): Term => {
      const now = items() ?? m.giveUp("this value");
      const done = counter.now();
      return forAll(m, before.length, (k) => holds(now, k, done));
    };
    const hasHoles = before.at(m.fresh("k", t.INT)).some(({ atom }) => atom.kind === "unset");
    const isFilled = (item: Value): Term => v.holds(item, ({ kind }) => kind !== "unset");
    if (hasHoles) return [each((now, k, done) => t.or(t.le(done, k), isFilled(now.at(k))))];
    return [each((now, k, done) => t.or(t.lt(k, done), sameValue(now.at(k), before.at(k))))];
  });
}

/**
 * Guesses that a variable never holds some kind of value, such as `undefined` or NaN, or only does before the first
 * step.
 */
function kindGuesses(m: Machine, run: LoopRun, counters: Progress[]): (() => Term)[] {
  return run.places.flatMap((place) => {
    const head = inState(m, run.head, place.read) ?? [];
    const isNot =
      (atom: v.Atom) =>
      (other: v.Atom): Term | boolean =>
        other.kind !== atom.kind || (v.nameOf(atom) !== undefined && t.not(sameValue(v.of(atom), v.of(other))));
    const checks = head.length > 1 ? head.map(({ atom }) => isNot(atom)) : [];
    if (head.some(({ atom }) => atom.kind === "number" && atom.num.nan !== FALSE))
      checks.push((atom) => atom.kind !== "number" || t.not(atom.num.nan));
    if (head.some(({ atom }) => atom.kind === "boolean"))
      checks.push(
        (atom) => v.truthy(v.of(atom)),
        (atom) => t.not(v.truthy(v.of(atom))),
      );
    if (head.some(({ atom }) => atom.kind === "number" && n.magnitude(atom.num) === Infinity))
      checks.push((atom) => atom.kind !== "number" || n.isFiniteNumber(atom.num));
    const start = (): Term => (counters[0] ? n.equal(counters[0].now(), counters[0].entry) : FALSE);
    return checks.flatMap((check) => [
      () => v.holds(place.read(), check),
      () => t.or(start(), v.holds(place.read(), check)),
    ]);
  });
}

/** What `recurrence.ts` is to follow of each place. The elements of an array are read at `index`. */
function tracksOf(m: Machine, run: LoopRun, index: Term): Track[] {
  return run.places.flatMap((place) => {
    const items = (): Seq => itemsIn(m, place) ?? m.giveUp("this value");
    const scalar = (parts: Parts | undefined): ReturnType<Track["now"]> => ({ at: () => parts });
    const elements = ({ length, at }: Seq): ReturnType<Track["now"]> => ({ length, at: (i) => partsOf(at(i)) });
    const readers: Pick<Track, "now" | "indexed">[] = inState(m, run.head, items)
      ? [
          { indexed: false, now: () => scalar(countParts(items().length)) },
          { indexed: true, now: () => elements(items()) },
        ]
      : [{ indexed: false, now: () => scalar(partsOf(place.read())) }];
    return readers.flatMap((reader) => {
      const readItem = (): Parts | undefined => reader.now().at(index);
      const first = inState(m, run.entry, readItem);
      const head = inState(m, run.head, readItem);
      const end = inState(m, run.end, readItem);
      // An array that starts empty has no first elements to agree with.
      const entry =
        first ??
        (reader.indexed && head ? { ...head, terms: head.terms.map(({ sort }) => m.symbol("none", sort)) } : undefined);
      if (!entry || !head || !end) return [];
      const keepsItsKind = entry.kind === head.kind && end.kind === head.kind;
      return keepsItsKind ? [{ ...reader, entry, head, end }] : [];
    });
  });
}

/** Guesses that tie this loop to the other function of an equivalence. */
function equivalenceGuesses(m: Machine, run: LoopRun, measures: Progress[], done: () => Term): (() => Term)[] {
  const index = m.fresh("k", t.INT);
  const stepping = measures.filter(({ step, head }) => step && head.sort === t.INT && head.op === "variable");
  const counters = stepping.map(({ head, entry, step, now }) => ({
    head,
    now,
    after: (count: Term) => t.add(entry, t.mul(t.int(step as bigint), count)),
  }));
  const passed = testsPassed(run);
  const other = m.own(goals).counterpart?.(run.serial);
  const prefixes = run.places.filter((place) => other && inState(m, run.head, () => itemsIn(m, place)));
  return [
    () => t.le(n.ZERO, done()),
    ...counters.map((counter) => () => n.equal(counter.now(), counter.after(done()))),
    ...recurrenceGuesses(m, { tracks: tracksOf(m, run, index), index, counters, passed, serial: run.serial, done }),
    ...prefixes.map((place) => () => isPrefix(m, itemsIn(m, place) ?? m.giveUp("this value"), other as Seq)),
  ];
}

/**
 * When a guess holds in a state, and when it fails. Where it cannot be evaluated, it counts as doing both. That can
 * happen at the head alone, because less is known of the values there than on entry or after a step.
 */
function evaluateGuess(m: Machine, run: LoopRun, state: State, guess: () => Term): { holds: Term; fails: Term } {
  const { end, exits, gaps, writes } = m.aside(state, () => v.boolean(guess()), true);
  const hasEffects = writes.some(({ target }) => existedAt(target, run.serial));
  if (hasEffects) return { holds: state.path.term, fails: state.path.term };
  const reached = end?.state.path.term ?? FALSE;
  const truth = end ? v.truthy(end.value) : FALSE;
  const lost = [...exits.map((exit) => exit.state.path.term), ...gaps.map(({ when }) => when)];
  return {
    holds: t.or(t.and(reached, truth), ...lost),
    fails: t.or(t.and(reached, t.not(truth)), ...lost),
  };
}

/** `done` gives the number of iterations done in the state in which a guess is being built. */
function guessesFor(m: Machine, run: LoopRun, done: () => Term): (() => Term)[] {
  const measures = measuresOf(m, run);
  const counters = measures.filter(({ step, head }) => (step === 1n || step === -1n) && head.sort === t.INT);
  const guesses = [
    ...linearGuesses(run, measures, m.strategy.guess === true),
    ...kindGuesses(m, run, counters),
    ...counters.slice(0, 1).flatMap((counter) => earlierIterationGuesses(m, run, counter)),
  ];
  if (!m.strategy.guess) return guesses;

  const rising = counters.filter(({ step }) => step === 1n).slice(-2);
  guesses.push(...rising.flatMap((counter) => arrayGuesses(m, run, counter)));
  const progress = rising.map(({ now }) => now);
  guesses.push(...(m.own(goals).guess?.(run.places, progress) ?? []));
  if (m.own(goals).counterpart) guesses.push(...equivalenceGuesses(m, run, measures, done));
  return guesses;
}

/** The user's `@invariant` hints, and then each distinct guess that does not plainly fail. */
export function candidatesFor(m: Machine, run: LoopRun): Candidate[] {
  const iterations = m.fresh("iterations", t.INT);
  let done = n.ZERO;
  const evaluateIn = (state: State | undefined, test: () => Term): { holds: Term; fails: Term } => {
    if (!state) return { holds: TRUE, fails: FALSE };
    if (state === run.entry) done = n.ZERO;
    else done = state === run.head ? iterations : t.add(iterations, n.ONE);
    return evaluateGuess(m, run, state, test);
  };
  const candidate = (test: () => Term, hint?: Candidate["hint"]): Candidate[] => {
    const failsOnEntry = evaluateIn(run.entry, test).fails;
    if (!hint && failsOnEntry === run.entry.path.term) return [];
    return [
      { failsOnEntry, holds: evaluateIn(run.head, test).holds, failsAfterStep: evaluateIn(run.end, test).fails, hint },
    ];
  };
  const { hints = [], scope } = run.loop;
  const guesses = guessesFor(m, run, () => done);
  const invariants = hints.filter(({ decreases }) => !decreases);
  const hinted = invariants.flatMap((hint) =>
    scope ? candidate(() => v.truthy(m.language.evaluate(m, hint.expr, scope)), hint) : [],
  );
  const all = [...hinted, ...guesses.flatMap((guess) => candidate(guess))];
  const seen = new Set<Term>([run.head.path.term, FALSE]);
  return all.filter(({ holds, hint }) => hint || (!seen.has(holds) && seen.add(holds)));
}
