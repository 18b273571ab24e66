// Turns the tests that fail in the head into findings. Each is sorted by its cause: the change broke it, it is flaky, a
// change of dependencies may have broken it, or it already failed in the base.

import type { Finding } from "../../base/findings/finding.js";
import { plural } from "../../base/text/plain.js";
import { likelyCauses } from "../../engines/test-runner/index.js";
import { isFailure, isPass, type TestResult } from "../../engines/test-runner/result.js";
import { hiddenErrors } from "./hidden-errors.js";
import { type Cell, type Matrix, summaryOf } from "./matrix.js";
import { upgrades } from "./upgrade.js";
import { abridged, findingOf, locationOf, messageLines, outputLines, repeatLine } from "./wording.js";

/** If more tests than this fail for one cause, the rest share a finding. */
const TESTS_LISTED = 20;
/** Skipped and inherited tests get a warning if there are this many, and they are also this share of the suite. */
const MANY_TESTS = 3;
const LARGE_SHARE = 0.1;

type Cause = keyof typeof CAUSES;

const CAUSES = {
  failed: { status: "refuted", words: "fails", help: "Change the code until the test passes." },
  flaky: {
    status: "unknown",
    words: "is flaky: two runs of the same tree disagree",
    help: "Take the clock, randomness, network or order out of the test and of the code that it runs.",
  },
  upgraded: {
    status: "unknown",
    words: "fails, and the change of dependencies may be why: the base could only be run with the new ones",
    help: "Make the test pass, or give the evidence a `setup` command, so that the base runs with its own dependencies.",
  },
  inherited: { status: "inherited", words: "fails, as it does in the base", help: undefined },
} as const;

export async function failures(matrix: Matrix, head: Cell): Promise<Finding[]> {
  const { evidence, job } = matrix;
  const { name } = evidence;
  const details = [...outputLines(head), repeatLine(evidence)];
  const failing = [...head.keyed].filter(([, test]) => isFailure(test));
  if (failing.length === 0 && head.exit !== 0 && !head.results?.length) {
    const though = head.tests ? ", though its report has no failing test" : "";
    const help = "Mend what its output points at.";
    return [findingOf(evidence, "run", "refuted", `\`${name}\` exited with ${head.exit}${though}`, { help, details })];
  }
  if (!head.tests) return [];
  if (head.tests.length === 0) {
    const help = "Check that the command finds the test files, and that they are committed.";
    return [findingOf(evidence, "run", "unknown", `\`${name}\` ran no test`, { help, details })];
  }
  const nonePasses = !head.tests.some(isPass);
  const base = job.diff && (failing.length > 0 || nonePasses) ? await matrix.cell("old", "old") : undefined;
  const failedBefore: Cause = base && upgrades(job, evidence) ? "upgraded" : "inherited";
  const causeOf = (key: string, test: TestResult): Cause => {
    const old = base?.keyed.get(key);
    if (old && isFailure(old)) return failedBefore;
    return test.outcome === "flaky" ? "flaky" : "failed";
  };
  const inherited = failing.filter(([key, test]) => causeOf(key, test) === "inherited").map(([, test]) => test);
  const areAllInherited = inherited.length === failing.length;
  // A base in which nothing passes says nothing about any test, so no failure is excused by it.
  const nonePassesInBase = !base?.tests?.some(isPass);
  if (nonePasses && areAllInherited)
    return [nothingTested(matrix, head, nonePassesInBase && base ? ", here or in the base" : "")];
  if (base && nonePassesInBase && inherited.length > 0 && areAllInherited)
    return [nothingTested(matrix, base, " in the base")];

  const findings = (Object.keys(CAUSES) as Cause[]).flatMap((why) => {
    const { status, words } = CAUSES[why];
    const tests = failing.filter(([key, test]) => causeOf(key, test) === why);
    const listed = tests.slice(0, TESTS_LISTED).map(([key, test]) => failure(matrix, head, key, test, why));
    const rest = tests.slice(TESTS_LISTED).map(([, test]) => test.name);
    if (rest.length === 0) return listed;
    const message = `${plural(rest.length, "more test")} of \`${name}\`: each ${words}`;
    return [...listed, findingOf(evidence, `tests:${why}`, status, message, { details: abridged(rest) })];
  });
  if (nonePasses && nonePassesInBase) findings[0]?.details?.push(...setUpHints(matrix, head));
  if (!areAllInherited) return findings;
  warnOfIdleTests(matrix, head);
  return base && inherited.length > 0 ? [...findings, ...(await hiddenErrors(matrix, head, base))] : findings;
}

function setUpHints({ evidence, job }: Matrix, run: Cell): string[] {
  return likelyCauses(run, evidence, job.head, job.services.workTree);
}

function nothingTested(matrix: Matrix, run: Cell, where: string): Finding {
  const { evidence } = matrix;
  const [cause, ...others] = setUpHints(matrix, run);
  const first = run.tests?.find(isFailure);
  const shown = first && !first.wholeFile ? [`\`${first.name}\`:`, ...messageLines(first)] : outputLines(run);
  const message = `no test of \`${evidence.name}\` passes${where}, so the change was not tested (${summaryOf(run)})`;
  return findingOf(evidence, "run", "unknown", message, {
    help:
      cause ??
      "The tests run in a copy of the tracked files, with only the variables that `env` names. Give them what they lack.",
    details: [...others, ...shown, repeatLine(evidence)],
    transient: true,
  });
}

function warnOfIdleTests(matrix: Matrix, head: Cell): void {
  const tests = head.tests ?? [];
  const idle = tests.filter((test) => !isPass(test));
  if (idle.length < MANY_TESTS || idle.length < tests.length * LARGE_SHARE) return;
  // Tests that skip themselves for want of a service would stay skipped in the cache.
  if (head.gaps) matrix.forgetHead();
  const [cause] = setUpHints(matrix, head);
  matrix.job.note({
    severity: "warning",
    code: "many-idle-tests",
    message: `${idle.length} of the ${tests.length} tests of \`${matrix.evidence.name}\` guard nothing: they are skipped, or failed before (${summaryOf(head)})`,
    help: cause ?? "If they pass in the work tree, the scratch copy lacks an ignored file, a variable or a service.",
  });
}

function failure({ evidence }: Matrix, run: Cell, key: string, test: TestResult, why: Cause): Finding {
  const { status, words, help } = CAUSES[why];
  // node:test says only "test failed" of a file that does not load.
  const output = test.wholeFile && run.output.length > 0 ? outputLines(run) : [];
  const message = `the test${test.wholeFile ? " file" : ""} \`${test.name}\` ${words}`;
  return findingOf(evidence, `test:${key}`, status, message, {
    help,
    location: locationOf(test),
    details: why === "inherited" ? undefined : [...messageLines(test), ...output, repeatLine(evidence)],
  });
}
