// A test backs a requirement only if it can fail: when the feature's functions are emptied, or on the base's code.
//
// Emptying them outright may stop a test's file from loading, or break a hook, and then even an empty test "fails".
// So they are first emptied only while a tagged test is in its own body. A test that still passes may check what a hook
// or its file computed earlier, so they are then emptied throughout, and there only a failure of the test itself counts.

import { globMatcher } from "../../base/text/glob.js";
import type { Feature } from "../../dsl/spec.js";
import {
  applyEdits,
  declarationOf,
  declaredTests,
  emptyFunctions,
  emptyPythonFunctions,
  idleTestsIn,
  markTestBody,
  runnerConfigOf,
  SCRIPT,
  syntaxesOf,
} from "../../engines/test-runner/index.js";
import { rolesOf, USUAL_TESTS } from "../../engines/test-runner/inputs.js";
import { hangs, isPass, type TestResult } from "../../engines/test-runner/result.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Cell, Matrix } from "../evidence/matrix.js";

type When = "always" | "in tests";

/** The first of these passing tests that can fail. Adds to `shortfalls` why the others back nothing. */
export async function firstAbleToFail(
  matrix: Matrix,
  feature: Feature,
  tests: TestResult[],
  shortfalls: string[],
): Promise<TestResult | undefined> {
  const { job, evidence } = matrix;
  const head = await matrix.cell("new", "new");
  const keys = new Map([...head.keyed].map(([key, test]) => [test, key]));
  const isIdle = idleTestsIn(job.head, evidence);
  const candidates = tests.filter((test) => !isIdle(test));
  for (const { name } of tests.filter(isIdle)) shortfalls.push(`the test \`${name}\` checks nothing`);
  if (candidates.length === 0) return undefined;

  // The functions of other languages cannot be emptied. Their files are, and a test must then stop passing.
  const isReadable = (file = ""): boolean => SCRIPT.test(file) || file.endsWith(".py");
  const code = codeOf(matrix, feature);
  const isOtherLanguage = !candidates.some(({ file }) => isReadable(file)) && !code.some(isReadable);
  const fails = (run: Cell, test: TestResult): boolean => {
    const result = run.keyed.get(keys.get(test) ?? "");
    return isOtherLanguage ? !(result && isPass(result)) : result?.outcome === "failed";
  };
  const failingIn = async (running: Promise<Cell>): Promise<TestResult | undefined> => {
    const run = await running;
    return candidates.find((test) => fails(run, test));
  };
  const onEmptied = (when: When, marked: TestResult[]): Promise<Cell> => {
    const state = isOtherLanguage
      ? job.head.with(new Map(code.map((file) => [file, ""])))
      : emptied(job.head, code, marked, when);
    return matrix.variant(state, `the code of ${feature.name}, emptied`);
  };
  // All tagged tests are marked at once, so that one run serves every requirement of the feature.
  const tagged = (head.tests ?? []).filter(({ name }) => name.includes("["));
  let first = await onEmptied("in tests", tagged);
  if (first.broken && !isOtherLanguage) first = await onEmptied("in tests", candidates);
  // A test that waits for what an emptied function never does has noticed.
  const found =
    candidates.find((test) => hangs(first) || fails(first, test)) ??
    (await failingIn(onEmptied("always", []))) ??
    (job.diff && !isOtherLanguage ? await failingIn(matrix.cell("old", "new")) : undefined);
  if (found) return found;
  const emptiedCode = `the functions in ${feature.code.length > 0 ? "the feature's `code`" : "the source"} are emptied`;
  const { broken } = first;
  if (broken) shortfalls.push(`when ${emptiedCode}, \`${evidence.name}\` ${broken}`);
  else for (const { name } of candidates) shortfalls.push(`the test \`${name}\` does not fail when ${emptiedCode}`);
  return undefined;
}

function codeOf({ job, evidence }: Matrix, feature: Feature): string[] {
  const { isTest, isSource, selectsTests } = rolesOf({ ...evidence, inputs: undefined });
  const isOwnTest = globMatcher([...feature.tests, ...USUAL_TESTS]);
  const setUp = runnerConfigOf(evidence, job.head).files;
  const files =
    feature.code.length > 0
      ? job.head.match(feature.code)
      : job.head.paths().filter((file) => isSource(file) && !selectsTests(file));
  return files.filter(
    (file) => !isTest(file) && !isOwnTest(file) && !setUp.has(file) && job.head.entry(file)?.kind === "file",
  );
}

function emptied(head: Snapshot, code: string[], tagged: TestResult[], when: When): Snapshot {
  const edits = new Map<string, string>();
  for (const [file, syntax] of syntaxesOf(head, code)) {
    const changes = emptyFunctions(syntax, when);
    if (changes.length > 0) edits.set(file, applyEdits(syntax, changes));
  }
  for (const file of code) if (file.endsWith(".py")) edits.set(file, emptyPythonFunctions(head.text(file) ?? "", when));
  const testFiles = tagged.flatMap((test) => test.file ?? []);
  for (const [file, syntax] of syntaxesOf(head, testFiles)) {
    const declared = declaredTests(file, syntax);
    const sources = new Set(tagged.flatMap((test) => declarationOf(test, declared) ?? []));
    edits.set(file, applyEdits(syntax, [...sources].flatMap(markTestBody)));
  }
  return head.with(edits);
}
