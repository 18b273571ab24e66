// Checks `reproduces`: a commit that says that it fixes something needs a test that fails on the old code and passes
// now.

import type { Finding } from "../../base/findings/finding.js";
import { plural } from "../../base/text/plain.js";
import { idleTestsIn } from "../../engines/test-runner/index.js";
import { rolesOf } from "../../engines/test-runner/inputs.js";
import { hasRun, isFailure, isPass, type TestResult } from "../../engines/test-runner/result.js";
import type { Commit } from "../../repo/change.js";
import type { Cell, Matrix } from "./matrix.js";
import { revertedFiles } from "./revert.js";
import { abridged, findingOf, locationOf } from "./wording.js";

export async function reproduction(matrix: Matrix, head: Cell): Promise<Finding[]> {
  const { evidence, job } = matrix;
  const { name, reproduces } = evidence;
  const sources = [...(job.diff?.change.touched ?? [])].filter(rolesOf(evidence).isSource);
  const [source] = sources;
  if (!job.diff || reproduces.length === 0 || source === undefined) return [];
  const clause = `reproduces ${reproduces.map((type) => JSON.stringify(type)).join(", ")}`;
  const { commits } = job.diff.change;
  if (!commits) {
    const message = `whether \`${name}\` needs a test that fails on the old code depends on the commit message`;
    return [findingOf(evidence, "reproduces", "deferred", message, { clause, engine: "fold" })];
  }
  const fix = commits.find((commit) => reproduces.includes(commit.type) && changesSource(matrix, commit));
  if (!fix) return [];
  // A revert takes the type of the commit that it names, and undoing a fix mends nothing.
  const reverted = revertedFiles(job);
  if (sources.every((file) => reverted.has(file))) return [];

  const before = await matrix.cell("old", "new");
  if (head.tests && !before.broken) {
    const reproducing = reproducingTests(matrix, head, before);
    const [first] = reproducing;
    if (first) {
      const which =
        reproducing.length === 1 ? `the test \`${first.name}\` fails` : `${plural(reproducing.length, "test")} fail`;
      const details = reproducing.length === 1 ? [] : abridged(reproducing.map((test) => test.name));
      const more = { clause, location: locationOf(first), details };
      return [findingOf(evidence, "reproduces", "tested", `${which} on the old code, and not on the new`, more)];
    }
  } else if (await failsAsAWhole(matrix, head, before)) {
    const message = `on the old code, \`${name}\` ${before.broken ?? "fails"}`;
    return [findingOf(evidence, "reproduces", "tested", message, { clause })];
  }
  return [
    findingOf(
      evidence,
      "reproduces",
      "needs-approval",
      `no test fails on the old code and passes with this \`${fix.type}\``,
      {
        clause,
        location: { file: source, line: 1, column: 1 },
        details: [`The commit: ${fix.subject}`],
        help: "Add a test that fails without the fix. If no test can show the fault, ask an owner to approve.",
      },
    ),
  ];
}

/** A pull request may hold a `fix` to its prose beside a feature. */
function changesSource({ job, evidence }: Matrix, { id, parents: [parent] }: Commit): boolean {
  const before = parent && job.services.snapshotOf(parent, job.head.prefix);
  const after = id && job.services.snapshotOf(id, job.head.prefix);
  return !before || !after || before.differences(after).some(rolesOf(evidence).isSource);
}

/**
 * The passing tests that fail on the old code. If there are none, those that a failing hook or file kept from running.
 */
function reproducingTests({ evidence, job }: Matrix, head: Cell, before: Cell): TestResult[] {
  const passing = [...head.keyed].filter(([, test]) => isPass(test));
  const failed = passing.filter(([key]) => before.keyed.get(key)?.outcome === "failed");
  if (failed.length > 0) return failed.map(([, test]) => test);
  const failures = [...before.keyed].filter(([, test]) => isFailure(test));
  const stopped = new Set(failures.filter(([key]) => !head.keyed.has(key)).map(([, { file }]) => file));
  // jest-junit leaves such a file out, and only the exit code tells.
  const failedSilently = before.exit !== 0 && failures.length === 0 && head.exit === 0;
  const absent = passing.filter(([key, { file }]) => {
    const old = before.keyed.get(key);
    if (old && hasRun(old)) return false;
    // A hook that belongs to no file stops them all.
    return failedSilently || stopped.has(file) || stopped.has(undefined);
  });
  if (absent.length === 0) return [];
  const isIdle = idleTestsIn(job.head, evidence);
  return absent.map(([, test]) => test).filter((test) => !isIdle(test));
}

/** Whether the command as a whole fails on the old code. A hang counts, unless the base could not run at all. */
async function failsAsAWhole(matrix: Matrix, head: Cell, before: Cell): Promise<boolean> {
  if (!(await matrix.passes(head)) || (await matrix.passes(before))) return false;
  if (!before.broken || !(await matrix.cell("old", "old")).broken) return true;
  // mocha writes no report if a file does not load. Where only code has changed, the code was the cause.
  const touched = [...(matrix.job.diff?.change.touched ?? [])];
  return (
    before.exit > 0 && /left no report$/.test(before.broken) && !touched.some(rolesOf(matrix.evidence).selectsTests)
  );
}
