// Finds tests that a change edited to fit the code ("bent"), skipped or removed. Each needs an owner's approval.
//
// The main tool is a run of the old tests on the new code. A test whose old form fails there, while its new form
// passes, was bent.

import type { Finding } from "../../base/findings/finding.js";
import { plural } from "../../base/text/plain.js";
import {
  type DeclaredTest,
  declaredTests,
  maskFor,
  setUpChanges,
  syntaxesOf,
} from "../../engines/test-runner/index.js";
import { rolesOf } from "../../engines/test-runner/inputs.js";
import { hasRun, isFailure, isPass, type TestResult } from "../../engines/test-runner/result.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Cell, Matrix } from "./matrix.js";
import { revertedFiles } from "./revert.js";
import { abridged, findingOf, locationOf, messageLines, outputLines } from "./wording.js";

/** With more tests than this lost in one way from one file, they share a finding. */
const TESTS_LISTED = 3;

const WAYS = {
  bent: [
    "was edited to fit: its old form fails on the new code",
    "were edited to fit: their old forms fail on the new code",
  ],
  skipped: ["is now skipped", "are now skipped"],
  removed: ["no longer runs", "no longer run"],
} as const;
const HELP = {
  bent: "Make the old test pass. If the behaviour is meant to change, ask an owner to approve.",
  skipped: "Run the test again, or ask an owner to approve.",
  removed: "Restore the test, or ask an owner to approve.",
};

interface Loss {
  key: string;
  way: keyof typeof WAYS;
  test: TestResult;
}

export async function weakenedTests(matrix: Matrix, head: Cell): Promise<Finding[]> {
  const { evidence, job } = matrix;
  if (!job.diff) return [];
  const { isTest, selectsTests } = rolesOf(evidence);
  const touched = [...job.diff.change.touched];
  const edited =
    touched.some(isTest) || Object.values(setUpChanges(evidence, job.diff.base, job.head)).flat().length > 0;
  if (!head.tests) return edited ? weakenedAsAWhole(matrix, head) : [];

  // Usually the old tests all pass on the new code. That run then lists the same tests as the base's, which is spared.
  const oldTestsRun = edited ? await matrix.cell("new", "old") : head;
  const needsBaseRun =
    oldTestsRun.broken ||
    oldTestsRun.gaps ||
    oldTestsRun.exit !== 0 ||
    oldTestsRun.tests?.some(isFailure) ||
    touched.some(selectsTests);
  const base = needsBaseRun ? await matrix.cell("old", "old") : oldTestsRun;
  if (base.broken) {
    const message = `in the base, \`${evidence.name}\` ${base.broken}, so its tests could not be compared with the base's`;
    job.note({ severity: "warning", code: "no-baseline", message });
  }
  const losses = lossesOf(matrix, base.broken ? oldTestsRun : base, oldTestsRun, head);
  if (losses.length === 0) return [];
  const reverted = revertedFiles(job);
  const excused = ({ key, test }: Loss): boolean =>
    !head.keyed.has(key) &&
    edited &&
    (test.file ? [test.file] : touched.filter(isTest)).every((file) => reverted.has(file));
  return findingsOf(
    matrix,
    losses.filter((loss) => !excused(loss)),
  );
}

/** Compares each test of the base with the head. `oldTestsRun` is the run of the old tests on the new code. */
function lossesOf(matrix: Matrix, base: Cell, oldTestsRun: Cell, head: Cell): Loss[] {
  const runningBodies = new Set(head.tests?.filter(hasRun).map(({ body }) => body?.split(" ")[0]));
  const keepsTests = (file: string | undefined): boolean => {
    const declared = declaredIn(matrix.job.diff?.base, file).filter(({ skipped }) => !skipped);
    return declared.length > 0 && declared.every(({ body }) => runningBodies.has(body));
  };
  const filesThatDoNotLoad = new Set(
    head.tests?.filter((test) => test.wholeFile && isFailure(test)).map(({ file }) => file),
  );
  const filesWithTests = new Set(head.tests?.filter(({ wholeFile }) => !wholeFile).map(({ file }) => file));
  const newTestsByBody = new Map<string | undefined, TestResult[]>();
  for (const [key, test] of head.keyed) {
    if (!test.body || base.keyed.has(key)) continue;
    const alike = newTestsByBody.get(test.body) ?? [];
    alike.push(test);
    newTestsByBody.set(test.body, alike);
  }
  const testsWereEdited = oldTestsRun !== head;

  return [...base.keyed].flatMap(([key, old]): Loss[] => {
    const file = old.file && matrix.moved(old.file);
    // A line of the old file means nothing in the new one.
    const former = { ...old, file, line: undefined };
    const onNewCode = oldTestsRun.keyed.get(key);
    // A test that has only a new title or place is the same test.
    const now = head.keyed.get(key) ?? newTestsByBody.get(old.body)?.shift();
    if (!hasRun(old)) return [];
    // A failure is reported by itself, and the tests of a file that does not load are not gone.
    const isReportedElsewhere = now ? isFailure(now) : filesThatDoNotLoad.has(file);
    if (isReportedElsewhere) return [];
    if (now?.outcome === "skipped") return [{ key, way: "skipped", test: now }];
    // A test that failed in the base is mended by the code, and then its old form passes too.
    const oldFormShouldPass = isPass(old) || now !== undefined;
    const oldFormFails = onNewCode ? isFailure(onNewCode) : now !== undefined;
    if (testsWereEdited && oldFormShouldPass && oldFormFails) {
      const cause = onNewCode ?? oldTestsRun.tests?.find((test) => test.wholeFile && test.file === old.file);
      const message = cause?.message ?? oldTestsRun.output.join("\n");
      return [{ key, way: "bent", test: { ...(now ?? former), message } }];
    }
    // A hook or a file that still fails in its old form was mended by an edit to the tests, which may hide anything.
    const isFailedHookOrFile = isFailure(old) && !old.body;
    const isMendedByEdit = isFailedHookOrFile && !now && testsWereEdited;
    if (isMendedByEdit && onNewCode && !keepsTests(old.file)) {
      const way = file && filesWithTests.has(file) ? "bent" : "removed";
      return [{ key, way, test: { ...former, message: onNewCode.message } }];
    }
    // Reports also hold cases for failing hooks and files, which go away when they are mended.
    const mended = isFailedHookOrFile || (old.wholeFile && filesWithTests.has(file));
    return now || mended ? [] : [{ key, way: "removed", test: former }];
  });
}

function declaredIn(state: Snapshot | undefined, file: string | undefined): DeclaredTest[] {
  const syntaxes = state && file !== undefined ? [...syntaxesOf(state, [file])] : [];
  return syntaxes.flatMap(([name, syntax]) => declaredTests(name, syntax));
}

function findingsOf(matrix: Matrix, losses: Loss[]): Finding[] {
  const groups = new Map<string, Loss[]>();
  for (const loss of losses) {
    const group = `${loss.way}:${loss.test.file ?? ""}`;
    if (!groups.get(group)?.push(loss)) groups.set(group, [loss]);
  }
  const findingFor = (part: string, { way, test }: Loss, words: string, details: string[]): Finding => {
    return findingOf(matrix.evidence, part, "needs-approval", words, {
      help: HELP[way],
      location: locationOf(test),
      details,
    });
  };
  return [...groups].flatMap(([group, members]) => {
    if (members.length <= TESTS_LISTED) {
      return members.map((loss) => {
        const { key, way, test } = loss;
        const details = way === "bent" ? messageLines(test) : [];
        return findingFor(`${way}:${key}`, loss, `the test \`${test.name}\` ${WAYS[way][0]}`, details);
      });
    }
    const first = members[0] as Loss;
    const words = `${plural(members.length, "test")} ${WAYS[first.way][1]}`;
    return findingFor(group, first, words, abridged(members.map(({ test }) => test.name)));
  });
}

/**
 * For evidence with no results per test. It catches, for example, expected outputs that were edited until the run
 * passes.
 */
async function weakenedAsAWhole(matrix: Matrix, head: Cell): Promise<Finding[]> {
  const { evidence } = matrix;
  if (!(await matrix.passes(head))) return [];
  const oldTestsRun = await matrix.cell("new", "old");
  if (await matrix.passes(oldTestsRun)) return [];
  // The base may lack the command itself, as when the change brings the evidence in.
  const isNew = !matrix.job.diff?.baseSpec.evidence.some(({ key }) => key === evidence.key);
  if (isNew || (await matrix.cell("old", "old")).broken) return [];
  const message = `the tests of \`${evidence.name}\` were edited to fit: their old form fails on the new code`;
  const figures = oldTestsRun.broken ? [] : (await matrix.thresholds(oldTestsRun)).flatMap(({ details }) => details);
  const details =
    oldTestsRun.exit === 0 && figures.length > 0
      ? figures.map(maskFor(matrix.job.spec.evidence))
      : outputLines(oldTestsRun);
  return [findingOf(evidence, "bent", "needs-approval", message, { help: HELP.bent, details })];
}
