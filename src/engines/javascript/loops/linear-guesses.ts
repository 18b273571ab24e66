// Guesses linear invariants for a loop: bounds on each number that it changes, and relations between two of them.
//
// Take `for (let i = 0; i < n; i++) sum += 2`. That `i` is compared with `n` suggests `i <= n`. That `sum` gains 2 while
// `i` gains 1 suggests `sum == 2 * i`, which is guessed as two inequalities so that either can survive alone.
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { times } from "../numbers/arithmetic.js";
import * as n from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { mentions, predates } from "../state/terms.js";

/** A number that the loop changes: a variable, a property, a length or a size. */
export interface Progress {
  now(): Term;
  entry: Term;
  head: Term;
  /** What an iteration adds to it, if that is a constant. */
  step?: bigint;
}

/** The comparisons and additions that one iteration made, and the machine's serial on entry to the loop. */
interface Iteration {
  operands: Machine["operands"];
  serial: number;
}

/** It builds its term in the current state. */
type Guess = () => Term;

const MAX_BOUNDS = 8;

function distinct(terms: Term[]): Term[] {
  return terms.filter((term, i) => terms.findIndex((other) => t.same(term, other)) === i).slice(0, MAX_BOUNDS);
}

const bothOrders = (left: () => Term, right: () => Term): Guess[] => [
  () => n.atMost(left(), right()),
  () => n.atMost(right(), left()),
];

/** How far it has moved since the loop began. */
const moved = ({ now, entry }: Progress): Term => n.minus(now(), entry);

/** Its step, if that skips some integers. */
const strideOf = ({ step }: Progress): bigint | undefined => (step && step ** 2n > 1n ? step : undefined);

/** The numbers that the iteration compared it with, or added to it. */
function partnersOf({ operands }: Iteration, op: "compare" | "add", { head }: Progress): n.Num[] {
  const partners: n.Num[] = [];
  for (const { a, b } of operands.filter((each) => each.op === op)) {
    if (mentions(a.value, head)) partners.push(b);
    if (mentions(b.value, head)) partners.push(a);
  }
  return partners;
}

/** Guesses that a number stays on one side of a bound, or passes it by one step at most. */
function boundGuesses(a: Progress, bound: Term, isCompared: boolean, thorough: boolean): Guess[] {
  const overshoot = t.abs(t.int(strideOf(a) ?? 1n));
  const rising = [
    () => n.atMost(a.now(), bound),
    () => n.below(a.now(), bound),
    () => n.atMost(a.now(), n.plus(bound, overshoot)),
  ];
  const falling = [() => n.atMost(bound, a.now()), () => n.atMost(n.minus(bound, overshoot), a.now())];
  let limits: Guess[] = [];
  if (thorough) limits = [...rising, ...falling];
  else if (a.step && isCompared) limits = a.step > 0n ? rising : falling;
  // It may start on the wrong side of the bound, in which case the loop does not run.
  const onceMoved = limits.map((limit) => () => t.or(n.equal(a.now(), a.entry), limit()));
  return [...bothOrders(a.now, () => bound), ...onceMoved];
}

/** Guesses about one number: which way it moves, in what strides, and within which bounds. */
function guessesAboutOne(iteration: Iteration, a: Progress, thorough: boolean): Guess[] {
  const guesses = bothOrders(a.now, () => a.entry);
  const stride = strideOf(a);
  if (stride) guesses.push(() => t.eq(t.mod(t.floor(moved(a)), t.int(stride)), n.ZERO));

  const own = partnersOf(iteration, "compare", a).map(({ value }) => value);
  const comparisons = thorough ? iteration.operands.filter(({ op }) => op === "compare") : [];
  const others = comparisons.flatMap((each) => [each.a.value, each.b.value]);
  const bounds = [...own, ...others, n.ZERO].filter((term) => predates(term, iteration.serial));
  for (const bound of distinct(bounds)) guesses.push(...boundGuesses(a, bound, own.includes(bound), thorough));
  return guesses;
}

/** Guesses that `a` grows by a bounded amount for each step of a counter. */
function rateGuesses(iteration: Iteration, a: Progress, counter: Progress): Guess[] {
  const { step } = counter;
  if (!step) return [];
  const rates: Term[] = [];
  for (const { lo, hi, value } of partnersOf(iteration, "add", a)) {
    rates.push(...[lo, hi].filter(Number.isFinite).map(n.exactly));
    if (predates(value, iteration.serial)) rates.push(value);
  }
  if (a.step) rates.push(t.int(a.step));
  const growth = (): Term => times(t.int(step), moved(a));
  return distinct(rates).flatMap((rate) => bothOrders(growth, () => times(rate, moved(counter))));
}

/** Each wrong guess can cost a query, so only a `thorough` search tries what the loop's own comparisons do not suggest. */
export function linearGuesses(iteration: Iteration, measures: Progress[], thorough: boolean): Guess[] {
  const guesses: Guess[] = [];
  for (const [i, a] of measures.entries()) {
    guesses.push(...guessesAboutOne(iteration, a, thorough));
    for (const [j, b] of measures.entries()) {
      if (i === j) continue;
      guesses.push(() => n.atMost(moved(a), moved(b)));
      if (thorough || partnersOf(iteration, "compare", a).some(({ value }) => mentions(value, b.head))) {
        guesses.push(() => n.atMost(a.now(), b.now()));
        guesses.push(() => n.atMost(a.now(), n.plus(b.now(), n.ONE)));
      }
      // One loses what the other gains. That reads the same both ways, so each pair is tried once.
      const lostByB = (): Term => t.neg(moved(b));
      if (thorough && i < j) guesses.push(...bothOrders(() => moved(a), lostByB));
      guesses.push(...rateGuesses(iteration, a, b));
    }
  }
  return guesses;
}
