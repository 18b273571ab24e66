// Runs a project's own command, usually its tests, on any state of the repository, and reads what the command reports.
//
// Suppose that a change edits both `fee.ts` and `fee.test.ts`. To see whether the test was bent, the caller asks for the
// new code with the old tests, which `codeWithTestsOf` gives. The `Runner` writes that snapshot into a scratch folder,
// links the installed packages in, runs the command with a clean environment, and parses its JUnit, JSON or SARIF report
// into a `Run`. Snapshots with equal content share one run. What a run means for the verdict is decided by the caller.
//
// The other exports read and rewrite the source of tests: which tests a file declares, and what each of them asserts.
//
// Every commit has to ask whether evidence is due. So `inputs.ts` and `result.ts`, which load no parser and start no
// process, may also be imported directly.

export { type Assertion, checksOf, Definitions } from "./assertions.js";
export { likelyCauses } from "./causes.js";
export { codeWithTestsOf, contentKey, setUpChanges } from "./crossing.js";
export { type DeclaredTest, declaredTests, namesOf } from "./declared.js";
export { idleTestsIn } from "./idle.js";
export { briefly } from "./json-report.js";
export { declarationOf, SCRIPT, syntaxesOf, testScriptsOf } from "./locate.js";
export {
  applyEdits,
  bodyOf,
  type Edit,
  emptyFunctions,
  emptyPythonFunctions,
  insertion,
  markTestBody,
  skipTest,
  startOf,
} from "./rewrite.js";
export { type Request, type Runner, stepsOf, withRunner } from "./runner.js";
export { runnerConfigOf } from "./runner-config.js";
export { maskFor } from "./secrets.js";
export { DEFAULT_TIMEOUT_SECONDS } from "./workspace.js";
