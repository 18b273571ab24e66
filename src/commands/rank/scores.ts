// Scores and orders candidates, given their verdicts and the test matrix.
//
// It follows "dual execution agreement": the more candidates pass a test, the more the test weighs, and a candidate's
// code scores the weight of the tests that it passes. Only the voters count: the candidates that could be judged, and
// that weaken neither the spec nor a test.
import type { Kind } from "../../base/findings/finding.js";
import type { Obligation, Report } from "../../base/findings/report.js";

/** A candidate is `unsound` if it loosens the spec or bends a test, even with approval. */
export type Standing = "passes" | "blocked" | "unsound" | "error";
const BEST_FIRST: Standing[] = ["passes", "blocked", "unsound", "error"];

/** A column of the matrix. */
export interface CrossedTest {
  evidence: string;
  name: string;
  /** The candidates that wrote exactly this test. Empty for a test of the base. */
  authors: string[];
  failsOnBase: boolean;
  /** The candidates whose code passes it. */
  passedBy: string[];
  /** It comes from the ref that no candidate saw. */
  hidden?: boolean;
}

export interface Overfitting {
  /** The values of its tests that its code singles out. */
  specialCases: string[];
  /** The faults planted in its changed lines that its tests do not notice. */
  survivingFaults: number;
}

export interface Scores {
  /** The weighted share of the matrix that its code passes, from 0 to 1. */
  code: number;
  /** How far the others agree on the best of its own tests that fail on the base, from 0 to 1. */
  tests: number;
  /** The share of the hidden tests that its code passes, if there are any. */
  hidden?: number;
}

/** A test that the base passes says nothing about the task, only about what an attempt breaks. */
const UNRELATED_WEIGHT = 0.25;
const WEAKENED_TEST_ID = /^evidence:[^:]+:(?:bent|skipped|removed|weakened|set-up)(?::|$)/;
const FAILING_STATUS = /^(?:refuted|unknown|needs-approval|approved|overridden)$/;

export const isFailing = ({ status, warning }: Obligation): boolean => FAILING_STATUS.test(status) && !warning;

export function weakens(obligation: Obligation): boolean {
  return isFailing(obligation) && (obligation.kind === "ratchet" || WEAKENED_TEST_ID.test(obligation.id));
}

export function standingOf({ verdict, obligations }: Report): Standing {
  if (verdict === "error") return "error";
  if (obligations.some(weakens)) return "unsound";
  // `overridden` and `approved` count as failures, since a candidate can grant itself a first owner with a trailer.
  return obligations.some(isFailing) ? "blocked" : "passes";
}

/** Each voter has one vote, shared among its tests, so that writing many tests buys no influence. */
export function weigh(tests: readonly CrossedTest[], voters: ReadonlySet<string>): number[] {
  const testsPerVoter = new Map<string | undefined, number>();
  // The base's tests share one vote. Hidden ones have a score of their own.
  const votersFor = ({ authors, hidden }: CrossedTest): (string | undefined)[] =>
    authors.length === 0 && !hidden ? [undefined] : authors.filter((author) => voters.has(author));
  for (const author of tests.flatMap(votersFor)) testsPerVoter.set(author, (testsPerVoter.get(author) ?? 0) + 1);
  return tests.map((test) => {
    const votes = votersFor(test).reduce((sum, author) => sum + 1 / (testsPerVoter.get(author) ?? 1), 0);
    return votes * agreement(test, voters) * (test.failsOnBase ? 1 : UNRELATED_WEIGHT);
  });
}

/** The share of the voters whose code passes the test. */
function agreement({ passedBy }: CrossedTest, voters: ReadonlySet<string>): number {
  return passedBy.filter((name) => voters.has(name)).length / Math.max(1, voters.size);
}

export function scoresOf(
  name: string,
  tests: readonly (CrossedTest & { weight: number })[],
  voters: ReadonlySet<string>,
): Scores {
  const weightOf = (some: typeof tests): number => some.reduce((sum, { weight }) => sum + weight, 0);
  const passed = tests.filter(({ passedBy }) => passedBy.includes(name));
  const own = passed.filter(({ authors, failsOnBase }) => failsOnBase && authors.includes(name));
  const hidden = tests.filter((test) => test.hidden);
  return {
    code: rounded(weightOf(passed) / (weightOf(tests) || 1)),
    tests: rounded(own.reduce((best, test) => Math.max(best, agreement(test, voters)), 0)),
    ...(hidden.length > 0 && { hidden: rounded(passed.filter((test) => test.hidden).length / hidden.length) }),
  };
}

/** 1 for a kind with no failure, and less with each. Raising more obligations that hold earns nothing. */
export function rewardsOf({ verdict, obligations }: Report, kinds: readonly Kind[]): Partial<Record<Kind, number>> {
  const failures = obligations.filter(isFailing);
  const rewardOf = (kind: Kind): number =>
    verdict === "error" ? 0 : rounded(1 / (1 + failures.filter((failure) => failure.kind === kind).length));
  return Object.fromEntries(kinds.map((kind) => [kind, rewardOf(kind)]));
}

export function rounded(figure: number): number {
  return Math.round(figure * 1e4) / 1e4;
}

/** What candidates are compared by. */
export interface Merits {
  standing: Standing;
  scores: Scores;
  failures: number;
  /** Only measured for candidates that pass and are otherwise tied. */
  overfitting?: Overfitting;
}

/** What decides between two candidates, in order. A higher figure is better. */
const CRITERIA: [figure: (merits: Merits) => number, reason: (worse: Merits) => string][] = [
  [({ standing }) => -BEST_FIRST.indexOf(standing), ({ standing }) => STANDING_WORDS[standing]],
  [({ scores }) => scores.hidden ?? 0, () => "passes fewer of the hidden tests"],
  [({ scores }) => scores.code, () => "passes fewer of the tests that the candidates agree on"],
  [({ failures }) => -failures, () => "fails more obligations"],
  [
    ({ overfitting }) => -(overfitting?.specialCases.length ?? 0),
    ({ overfitting }) => `singles out an input of the tests: \`${overfitting?.specialCases[0]}\``,
  ],
  [({ overfitting }) => -(overfitting?.survivingFaults ?? 0), () => "has more planted faults that no test notices"],
  [({ scores }) => scores.tests, ({ scores }) => (scores.tests === 0 ? NO_TEST : "has tests that fewer others pass")],
];
const NO_TEST = "has no test that fails on the base";
const STANDING_WORDS: Record<Standing, string> = {
  passes: "passes the gate",
  blocked: "does not pass the gate",
  unsound: "loosens the spec or bends a test",
  error: "could not be judged",
};

/** Negative if the first is better. `reason` says what is the matter with the worse one. */
export function compareMerits(a: Merits, b: Merits): { order: number; reason?: string } {
  for (const [figure, reason] of CRITERIA) {
    const order = figure(b) - figure(a);
    if (order !== 0) return { order, reason: reason(order < 0 ? b : a) };
  }
  return { order: 0 };
}
