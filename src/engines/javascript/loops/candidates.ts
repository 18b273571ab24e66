// Guesses candidate invariants for a loop. For `for (let i = 0; i < n; i++) sum += 2`, the guesses include `0 <= i`, `i
// <= n` and `sum == 2 * i`. The prover keeps those that hold on entry and after each step, so a wrong guess is
// harmless.
//
// A guess is a function that builds its formula in the current state. It is built three times: on `entry` to the loop,
// at the `head` of an arbitrary iteration, and at that iteration's `end`. To mean the same in all three, it may only
// mention what the loop writes and what was fixed before the loop, and it must not depend on how a value is
// represented.
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import { isList } from "../language/arrays.js";
import { times } from "../numbers/arithmetic.js";
import * as n from "../numbers/num.js";
import { sameValue } from "../state/equality.js";
import type { Candidate, Machine } from "../state/machine.js";
import type { Seq } from "../state/sequence.js";
import { existedAt, type State } from "../state/state.js";
import { mentions, predates, substituted } from "../state/terms.js";
import type { Value } from "../state/value.js";
import * as v from "../state/value.js";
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

/** A number that the loop changes: a variable, a property, a length or a size. */
interface Progress {
  now(): Term;
  entry: Term;
  head: Term;
  /** What an iteration adds to it, if that is a constant. */
  step?: bigint;
}

const MAX_MEASURES = 6;
const MAX_BOUNDS = 8;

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

function distinct(terms: Term[]): Term[] {
  return terms.filter((term, i) => terms.findIndex((other) => t.same(term, other)) === i).slice(0, MAX_BOUNDS);
}

/**
 * Guesses linear bounds and relations. Each wrong guess can cost a query, so only a `thorough` search tries bounds that
 * the loop's own comparisons do not suggest.
 */
function linearGuesses(run: LoopRun, measures: Progress[], thorough: boolean): (() => Term)[] {
  const isFixed = (term: Term): boolean => predates(term, run.serial);
  const related = (op: string, head: Term): n.Num[] =>
    run.operands
      .filter((one) => one.op === op)
      .flatMap(({ a, b }) => [...(mentions(a.value, head) ? [b] : []), ...(mentions(b.value, head) ? [a] : [])]);
  const compared = run.operands.filter(({ op }) => op === "compare").flatMap(({ a, b }) => [a.value, b.value]);
  const guesses: (() => Term)[] = [];
  const guessBothOrders = (left: () => Term, right: () => Term): void => {
    guesses.push(
      () => n.atMost(left(), right()),
      () => n.atMost(right(), left()),
    );
  };
  for (const [i, a] of measures.entries()) {
    const moved = (): Term => n.minus(a.now(), a.entry);
    guessBothOrders(a.now, () => a.entry);
    if (a.step && a.step ** 2n > 1n) guesses.push(() => t.eq(t.mod(t.floor(moved()), t.int(a.step as bigint)), n.ZERO));
    const own = related("compare", a.head).map(({ value }) => value);
    for (const bound of distinct([...own, ...(thorough ? compared : []), n.ZERO].filter(isFixed))) {
      const untouched = (): Term => n.equal(a.now(), a.entry);
      const slack = t.abs(t.int(a.step && a.step ** 2n > 1n ? a.step : 1n));
      const rising = [
        () => n.atMost(a.now(), bound),
        () => n.below(a.now(), bound),
        () => n.atMost(a.now(), n.plus(bound, slack)),
      ];
      const falling = [() => n.atMost(bound, a.now()), () => n.atMost(n.minus(bound, slack), a.now())];
      const movesToBound = a.step && own.includes(bound);
      const inDirection = a.step && a.step > 0n ? rising : falling;
      const approaching = movesToBound ? inDirection : [];
      guessBothOrders(a.now, () => bound);
      for (const limit of thorough ? [...rising, ...falling] : approaching)
        guesses.push(() => t.or(untouched(), limit()));
    }
    for (const [j, b] of measures.entries()) {
      if (i === j) continue;
      const other = (): Term => n.minus(b.now(), b.entry);
      guesses.push(() => n.atMost(moved(), other()));
      if (thorough || related("compare", a.head).some(({ value }) => mentions(value, b.head)))
        guesses.push(
          () => n.atMost(a.now(), b.now()),
          () => n.atMost(a.now(), n.plus(b.now(), n.ONE)),
        );
      if (thorough && i < j) guessBothOrders(moved, () => t.neg(other()));
      if (!b.step) continue;
      // Guess that `a` grows by a bounded amount for each step of the counter `b`.
      const addends = related("add", a.head).flatMap((num) => [
        ...[num.lo, num.hi].filter(Number.isFinite).map(n.exactly),
        ...(isFixed(num.value) ? [num.value] : []),
      ]);
      for (const rate of distinct([...addends, ...(a.step ? [t.int(a.step)] : [])]))
        guessBothOrders(
          () => times(t.int(b.step as bigint), moved()),
          () => times(rate, other()),
        );
    }
  }
  return guesses;
}

/** Guesses that the tests which an iteration passed also held at every earlier value of the counter. */
function earlierIterationGuesses(m: Machine, run: LoopRun, counter: Progress): (() => Term)[] {
  const passed = run.end ? t.conjuncts(run.end.path.since(run.head.path)) : [];
  const own = passed.filter((term) => mentions(term, counter.head) && predates(term, run.serial, [counter.head]));
  const step = t.int(counter.step as bigint);
  const at = (k: Term): Term =>
    substituted(
      t.allOf(own),
      new Map([[counter.head, counter.step === 1n ? t.add(counter.entry, k) : t.sub(counter.entry, k)]]),
    );
  const reads = t
    .subterms(own)
    .some((term) => (term.op === "call" || term.op === "str.substr") && mentions(term, counter.head));
  return reads ? [() => forAll(m, t.mul(step, t.sub(counter.now(), counter.entry)), at)] : [];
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
    const holes = before.at(m.fresh("k", t.INT)).some(({ atom }) => atom.kind === "unset");
    if (holes)
      return [
        each((now, k, done) =>
          t.or(
            t.le(done, k),
            v.holds(now.at(k), ({ kind }) => kind !== "unset"),
          ),
        ),
      ];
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
  const passed = run.end ? t.conjuncts(run.end.path.since(run.head.path)) : [];
  const other = m.own(goals).counterpart?.(run.serial);
  const prefixes = run.places.filter((place) => other && inState(m, run.head, () => itemsIn(m, place)));
  return [
    () => t.le(n.ZERO, done()),
    ...counters.map(
      ({ now, after }) =>
        () =>
          n.equal(now(), after(done())),
    ),
    ...recurrenceGuesses(m, { tracks: tracksOf(m, run, index), index, counters, passed, serial: run.serial, done }),
    ...prefixes.map((place) => () => isPrefix(m, itemsIn(m, place) ?? m.giveUp("this value"), other as Seq)),
  ];
}

export function candidatesFor(m: Machine, run: LoopRun): Candidate[] {
  const iterations = m.fresh("iterations", t.INT);
  let done = n.ZERO;
  // Where a guess cannot be evaluated, it counts both as holding and as failing. That can happen at the head alone,
  // because less is known of the values there than on entry or after a step.
  const evaluateIn = (state: State | undefined, test: () => Term): { holds: Term; fails: Term } => {
    if (!state) return { holds: TRUE, fails: FALSE };
    if (state === run.entry) done = n.ZERO;
    else done = state === run.head ? iterations : t.add(iterations, n.ONE);
    const { end, exits, gaps, writes } = m.aside(state, () => v.boolean(test()), true);
    if (writes.some(({ target }) => existedAt(target, run.serial)))
      return { holds: state.path.term, fails: state.path.term };
    const reached = end?.state.path;
    const truth = end ? v.truthy(end.value) : FALSE;
    const lost = [...exits.map((exit) => exit.state.path.term), ...gaps.map(({ when }) => when)];
    return {
      holds: t.or(t.and(reached?.term ?? FALSE, truth), ...lost),
      fails: t.or(t.and(reached?.term ?? FALSE, t.not(truth)), ...lost),
    };
  };
  const candidate = (test: () => Term, hint?: Candidate["hint"]): Candidate[] => {
    const failsOnEntry = evaluateIn(run.entry, test).fails;
    if (!hint && failsOnEntry === run.entry.path.term) return [];
    return [
      { failsOnEntry, holds: evaluateIn(run.head, test).holds, failsAfterStep: evaluateIn(run.end, test).fails, hint },
    ];
  };
  const { hints = [], scope } = run.loop;
  const measures = measuresOf(m, run);
  const counters = measures.filter(({ step, head }) => (step === 1n || step === -1n) && head.sort === t.INT);
  const guesses = [
    ...linearGuesses(run, measures, m.strategy.guess === true),
    ...kindGuesses(m, run, counters),
    ...counters.slice(0, 1).flatMap((counter) => earlierIterationGuesses(m, run, counter)),
  ];
  if (m.strategy.guess) {
    const progress = counters.filter(({ step }) => step === 1n).slice(-2);
    guesses.push(
      ...progress.flatMap((counter) => arrayGuesses(m, run, counter)),
      ...(m.own(goals).guess?.(
        run.places,
        progress.map(({ now }) => now),
      ) ?? []),
    );
  }
  if (m.strategy.guess && m.own(goals).counterpart) guesses.push(...equivalenceGuesses(m, run, measures, () => done));
  const invariants = hints.filter(({ decreases }) => !decreases);
  const hinted = invariants.flatMap((hint) =>
    scope ? candidate(() => v.truthy(m.language.evaluate(m, hint.expr, scope)), hint) : [],
  );
  const all = [...hinted, ...guesses.flatMap((guess) => candidate(guess))];
  const seen = new Set<Term>([run.head.path.term, FALSE]);
  return all.filter(({ holds, hint }) => hint || (!seen.has(holds) && seen.add(holds)));
}
