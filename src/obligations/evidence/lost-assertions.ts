// Finds tests that check less than they did. Such a test passes on both the old code and the new, so only its text can
// tell. The strength of the assertions that it lost is weighed against the strength of those that it gained.

import type { Finding } from "../../base/findings/finding.js";
import {
  type Assertion,
  checksOf,
  type DeclaredTest,
  Definitions,
  declaredTests,
  syntaxesOf,
  testScriptsOf,
} from "../../engines/test-runner/index.js";
import { runsTests } from "../../engines/test-runner/inputs.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Matrix } from "./matrix.js";
import { revertedFiles } from "./revert.js";
import { abridged, findingOf } from "./wording.js";

const MAX_SHOWN_LENGTH = 160;

interface TestWithAssertions {
  test: DeclaredTest;
  name: string;
  assertions: Assertion[];
}

export function lostAssertions(matrix: Matrix): Finding[] {
  const { evidence, job } = matrix;
  if (!job.diff || !runsTests(evidence)) return [];
  const { base, change } = job.diff;
  const oldFiles = testScriptsOf(base, evidence);
  if (!oldFiles.some((file) => change.touched.has(file))) return [];
  const before = assertionsByTest(base, oldFiles, (file) => matrix.moved(file));
  const after = assertionsByTest(job.head, testScriptsOf(job.head, evidence), (file) => file);
  const assertionsAddedTo = (key: string): Assertion[] =>
    without(after.get(key)?.assertions ?? [], before.get(key)?.assertions ?? []);
  // An assertion that moves to another test, as when one is split, is not lost.
  const addedAnywhere = [...after.keys()].flatMap((key) =>
    after.get(key)?.test.skipped ? [] : assertionsAddedTo(key),
  );

  const losses = [...before].flatMap(([key, old]) => {
    const now = after.get(key);
    if (!now || old.test.skipped || now.test.skipped) return [];
    const gone = without(without(old.assertions, now.assertions), addedAnywhere);
    const lost = gone.reduce((sum, { strength }) => sum + strength, 0);
    const gained = assertionsAddedTo(key).reduce((sum, { strength, parts }) => sum + strength * parts, 0);
    return lost > gained ? [{ key, now, gone }] : [];
  });
  const reverted = losses.length > 0 ? revertedFiles(job) : undefined;
  return losses
    .filter(({ now }) => !reverted?.has(now.test.file))
    .map(({ key, now: { name, test }, gone }) =>
      findingOf(evidence, `weakened:${key}`, "needs-approval", `the test \`${name}\` checks less than it did`, {
        help: "Keep its assertions, or ask an owner to approve.",
        location: { file: test.file, line: test.line, column: 1 },
        details: abridged(gone.map(({ text }) => `gone or weaker: ${text.slice(0, MAX_SHOWN_LENGTH)}`)),
      }),
    );
}

/** Each test with its assertions, by a key that is the same in both states. Tests with the same name are numbered. */
function assertionsByTest(
  state: Snapshot,
  files: string[],
  moved: (file: string) => string,
): Map<string, TestWithAssertions> {
  const syntaxes = syntaxesOf(state, files);
  const definitions = new Definitions(syntaxes);
  const checked = new Map<string, TestWithAssertions>();
  for (const [file, syntax] of syntaxes) {
    for (const test of declaredTests(file, syntax)) {
      const name = [...test.suites.filter(Boolean), test.title.join("…")].join(" > ");
      let key = `${moved(file)} > ${name}`;
      for (let number = 2; checked.has(key); number++) key = `${moved(file)} > ${name} #${number}`;
      checked.set(key, { test, name, assertions: checksOf(test.call, file, syntax.text, definitions).assertions });
    }
  }
  return checked;
}

/** Each of `others` cancels one equal assertion. */
function without(assertions: Assertion[], others: Assertion[]): Assertion[] {
  const identityOf = ({ text, strength }: Assertion): string =>
    `${strength} ${text.replace(/[\s"'`;]|,(?=\s*[)\]}])/g, "")}`;
  const counts = new Map<string, number>();
  for (const identity of others.map(identityOf)) counts.set(identity, (counts.get(identity) ?? 0) + 1);
  return assertions.filter((assertion) => {
    const left = counts.get(identityOf(assertion)) ?? 0;
    counts.set(identityOf(assertion), left - 1);
    return left <= 0;
  });
}
