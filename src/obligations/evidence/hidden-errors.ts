// Finds a new error outside any test, such as an unhandled rejection. It shows only in the exit code, which is already
// non-zero when an old test fails. So the tests are run once more with the old failures left out.

import type { Finding } from "../../base/findings/finding.js";
import { applyEdits, declarationOf, declaredTests, skipTest, syntaxesOf } from "../../engines/test-runner/index.js";
import { isFailure, type Run } from "../../engines/test-runner/result.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Cell, Matrix } from "./matrix.js";
import { findingOf, outputLines, repeatLine } from "./wording.js";

/** vitest's summary, which tells one more error from the old ones. */
const ERROR_COUNT = /^\s*Errors\s+(\d+) error/m;

export async function hiddenErrors(matrix: Matrix, head: Cell, base: Cell): Promise<Finding[]> {
  const { evidence, job } = matrix;
  const quiet = withoutFailures(job.head, head);
  if (!job.diff || !quiet) return [];
  const now = await matrix.variant(quiet, "the new code without the old failures");
  if (now.broken || now.exit === 0) return [];
  const before = await matrix.variant(
    withoutFailures(job.diff.base, base) ?? job.diff.base,
    "the old code without them",
  );
  if (before.broken || errorsOf(now) <= errorsOf(before)) return [];
  const message = `\`${evidence.name}\` has a new error outside its tests: without the old failures it still exits with ${now.exit}, and the base does not`;
  return [
    findingOf(evidence, "errors", "refuted", message, {
      help: "Look for an unhandled rejection, or an exception after a test has ended.",
      details: [...outputLines(now), repeatLine(evidence)],
    }),
  ];
}

function errorsOf({ exit, output }: Run): number {
  return exit === 0 ? 0 : Number(ERROR_COUNT.exec(output.join("\n"))?.[1] ?? 1);
}

/** A failing test is skipped. A failing hook, or a file that does not load, takes its whole file out. */
function withoutFailures(state: Snapshot, { tests = [] }: Run): Snapshot | undefined {
  const failing = tests.filter(isFailure);
  const files = failing.flatMap(({ file }) => file ?? []);
  const edits = new Map<string, string | null>(files.map((file) => [file, null]));
  for (const [file, syntax] of syntaxesOf(state, files)) {
    const declared = declaredTests(file, syntax);
    const sources = failing.filter((test) => test.file === file).map((test) => declarationOf(test, declared));
    if (sources.every((source) => source !== undefined)) edits.set(file, applyEdits(syntax, sources.map(skipTest)));
  }
  return edits.size > 0 ? state.with(edits) : undefined;
}
