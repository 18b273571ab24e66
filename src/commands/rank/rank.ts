// `proviso rank`: orders many attempts at one task, best first.
//
// The gate judges each candidate. Then every candidate's tests and contracts are run on every candidate's code
// (matrix.ts), and the results become scores (scores.ts). Ties are broken by signs of overfitting.

import { type Kind, ProvisoError } from "../../base/findings/finding.js";
import { failureReport, type Report } from "../../base/findings/report.js";
import { type Runner, withRunner } from "../../engines/test-runner/index.js";
import { rolesOf } from "../../engines/test-runner/inputs.js";

import { judgeIn } from "../../gate/judge.js";
import type { CheckOptions } from "../../gate/options.js";
import { openProject } from "../../gate/project.js";
import { type Session, withSession } from "../../gate/session.js";
import { specOf } from "../../gate/specs.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { attemptsOf, type Candidate, comparisonOf } from "./candidates.js";
import { crossContracts } from "./contracts.js";
import { withJournal } from "./journal.js";
import { crossAll, type Entrant } from "./matrix.js";
import { overfittingOf } from "./overfitting.js";
import * as scoring from "./scores.js";

export interface RankOptions extends Pick<CheckOptions, "cwd" | "cache" | "evidence" | "message" | "onProgress"> {
  base: string;
  candidates: readonly Candidate[];
  /** A ref with tests that the candidates never saw. */
  tests?: string;
}

export interface Ranked extends scoring.Merits {
  name: string;
  /** From 1. Candidates that nothing tells apart share one, and stand in the order given. */
  rank: number;
  /** Why it stands where it does. */
  reasons: string[];
  rewards: Partial<Record<Kind, number>>;
  report: Report;
}

export interface Ranking {
  format: 1;
  /** The base's commit. */
  base: string;
  /** Best first. */
  candidates: Ranked[];
  /** The columns of the test matrix. Tests of the base are left out if every candidate gets the base's result. */
  tests: (scoring.CrossedTest & { weight: number })[];
}

interface Judged {
  name: string;
  report: Report;
  state?: Snapshot;
}

/** Rejects with a `ProvisoError` on bad usage. A candidate that cannot be judged only comes last. */
export function rank(options: RankOptions): Promise<Ranking> {
  return withSession(options, (session) =>
    withRunner(session.services, (runner) => {
      const { id } = session.repo.commit(options.base);
      return withJournal(session, runner, id, async () => ({
        format: 1,
        base: id,
        ...(await rankIn(session, runner, options)),
      }));
    }),
  );
}

async function rankIn(
  session: Session,
  runner: Runner,
  options: RankOptions,
): Promise<Pick<Ranking, "candidates" | "tests">> {
  const { repo } = session;
  const { state, spec } = await openProject(session, repo.snapshot(repo.commit(options.base).tree));
  const base = { name: "the base", state, spec };
  const runsTests = options.evidence !== false;
  const hidden = options.tests === undefined ? undefined : hiddenSuiteOf(session, base, options.tests, runsTests);
  const judged = await judgeAll(session, options, state.prefix);
  const entrants: Entrant[] = [];
  for (const { name, state } of judged)
    if (state) entrants.push({ name, state, spec: (await specOf(session, state)).spec ?? spec });
  const columns = [
    ...(runsTests ? await crossAll(runner, base, entrants, hidden) : []),
    ...(await crossContracts(session, base, entrants)),
  ];
  if (hidden && entrants.length > 0 && !columns.some((test) => test.hidden)) {
    const message = `the tests of \`${hidden.name}\` gave no result that the base's own tests do not`;
    throw new ProvisoError("usage", message, "Check that they run with `proviso check --all` on that ref.");
  }
  const { tests, scored } = score(judged, columns);
  for (const candidate of runsTests ? tiedAmong(scored) : []) {
    const entrant = entrants.find(({ name }) => name === candidate.name) as Entrant;
    if (spec.evidence.some((evidence) => evidence.tests.length > 0))
      candidate.overfitting = await overfittingOf(session, runner, base, entrant);
  }
  return {
    candidates: order(scored, tests),
    tests: tests.map((test) => ({ ...test, weight: scoring.rounded(test.weight) })),
  };
}

function hiddenSuiteOf({ repo }: Session, base: Entrant, ref: string, runsTests: boolean): Entrant {
  if (!runsTests) throw new ProvisoError("usage", "`--tests` runs tests, which `--no-evidence` forbids");
  const state = repo.snapshot(repo.commit(ref).tree).at(base.state.prefix);
  const changed = base.state.differences(state);
  if (base.spec.evidence.some((evidence) => changed.some(rolesOf(evidence).isTest)))
    return { ...base, name: ref, state };
  const help = "Commit the hidden tests there, in files that the `tests` of some evidence matches.";
  throw new ProvisoError("usage", `\`${ref}\` has the same tests as the base`, help);
}

async function judgeAll(session: Session, options: RankOptions, prefix: string): Promise<Judged[]> {
  const { repo } = session;
  const base = repo.commit(options.base);
  // All of git's work comes first: starting a process costs several times more once the solver is in memory.
  const changes = attemptsOf(repo, options.candidates, options.cwd).map((attempt) => {
    try {
      return { name: attempt.name, comparison: comparisonOf(repo, base, attempt, options.message) };
    } catch (error) {
      return { name: attempt.name, report: reportOfError(error) };
    }
  });
  const judged: Judged[] = [];
  for (const { name, comparison, report: refused } of changes) {
    session.services.progress(`candidate ${judged.length + 1} of ${changes.length}`);
    // Every project root is judged. Otherwise a candidate could add a laxer spec nearer to the current folder.
    const checkOptions = { evidence: options.evidence, everyRoot: true };
    const report = comparison ? await judgeIn(session, checkOptions, [comparison]).catch(reportOfError) : refused;
    judged.push({ name, report, state: report.verdict === "error" ? undefined : comparison?.head.at(prefix) });
  }
  return judged;
}

/** Turns a problem with one candidate into its report. An internal error ends the whole ranking. */
function reportOfError(error: unknown): Report {
  if (!(error instanceof ProvisoError)) throw error;
  return failureReport(error);
}

type Scored = Omit<Ranked, "rank" | "reasons">;

function score(judged: Judged[], matrix: scoring.CrossedTest[]): { tests: Ranking["tests"]; scored: Scored[] } {
  const voting = judged.filter(({ report }) => ["passes", "blocked"].includes(scoring.standingOf(report)));
  const voters = new Set(voting.map(({ name }) => name));
  const weights = scoring.weigh(matrix, voters);
  const tests = matrix.map((test, index) => ({ ...test, weight: weights[index] ?? 0 }));
  const kinds = [...new Set(judged.flatMap(({ report }) => report.obligations.map(({ kind }) => kind)))].sort();
  const scored = judged.map(({ name, report }) => ({
    name,
    standing: scoring.standingOf(report),
    scores: scoring.scoresOf(name, tests, voters),
    failures: report.obligations.filter(scoring.isFailing).length,
    rewards: scoring.rewardsOf(report, kinds),
    report,
  }));
  return { tests, scored };
}

/** The candidates that pass, and whose code the matrix does not tell from another's. */
function tiedAmong(scored: Scored[]): Scored[] {
  const passing = scored.filter(({ standing }) => standing === "passes");
  const areTied = ({ scores: one }: Scored, { scores: other }: Scored): boolean =>
    one.code === other.code && one.hidden === other.hidden;
  return passing.filter((one) => passing.some((other) => other !== one && areTied(one, other)));
}

function order(scored: Scored[], tests: Ranking["tests"]): Ranked[] {
  const sorted = scored.toSorted((a, b) => scoring.compareMerits(a, b).order);
  return sorted.map(({ name, ...rest }): Ranked => {
    const place = sorted.findIndex((other) => scoring.compareMerits(other, rest).order === 0);
    const above = sorted[place - 1];
    const behind = above ? [`behind \`${above.name}\`: it ${scoring.compareMerits(above, rest).reason}`] : [];
    return { name, rank: place + 1, reasons: [...behind, ...faultsOf(name, rest.report, tests)], ...rest };
  });
}

const MAX_FAULTS_SHOWN = 3;

function faultsOf(name: string, { obligations, diagnostics }: Report, tests: Ranking["tests"]): string[] {
  const errors = diagnostics.filter(({ severity }) => severity === "error");
  const failing = obligations.filter(scoring.isFailing);
  const missed = tests
    .filter(
      ({ weight, hidden, passedBy, authors }) =>
        (weight > 0 || hidden) && !passedBy.includes(name) && !authors.includes(name),
    )
    .sort((a, b) => b.weight - a.weight)
    .map(
      ({ name, passedBy }) =>
        `fails \`${name}\`, which ${passedBy.length} ${passedBy.length === 1 ? "passes" : "pass"}`,
    );
  const gravest = [...new Set([...failing.filter(scoring.weakens), ...failing])];
  const messages = [...errors, ...gravest].map(({ message }) => message);
  return [...messages.slice(0, MAX_FAULTS_SHOWN), ...(errors.length > 0 ? [] : missed.slice(0, MAX_FAULTS_SHOWN))];
}
