// What a run of evidence leaves behind. It is plain JSON data, so that it can be cached.

export type TestOutcome = "passed" | "failed" | "skipped" | "flaky";

/** A case as a report names it. */
export interface ReportedTest {
  /** With the titles of its suites. */
  name: string;
  /** The file or module that the report puts it in, if any, in the report's words. */
  scope: string;
  outcome: TestOutcome;
  message?: string;
  /** It is marked as a test that has to fail, so it counts as skipped. */
  expectedFailure?: boolean;
}

export interface TestResult extends ReportedTest {
  file?: string;
  line?: number;
  /** A hash of its source without its title, by which a renamed test is known again. */
  body?: string;
  /** It stands for a whole file: one that did not load, or a script that declares no test. */
  wholeFile?: boolean;
}

/** A result of a SARIF report. */
export interface ToolResult {
  rule: string;
  level: "error" | "warning" | "note";
  message: string;
  file?: string;
  line?: number;
  column?: number;
}

export interface Run {
  /** Why nothing can be concluded, as words that follow the evidence's name. */
  broken?: string;
  exit: number;
  /** The last lines that the command printed. */
  output: string[];
  /** With `report junit`. */
  tests?: TestResult[];
  /**
   * Other files may decide which tests run: a declared test is not reported, is skipped for no visible reason, or has
   * computed rows.
   */
  gaps?: boolean;
  /** With `report json`. */
  report?: unknown;
  /** With `report sarif`. */
  results?: ToolResult[];
  /** The lines that probes in the code wrote to `$PROVISO_PROBES`. */
  probes?: string[];
  /** How long the command took. */
  seconds?: number;
  /** How a second run of the same tree differed. */
  differences?: string[];
  cached?: boolean;
}

/**
 * Tests by a key that is the same in another run. Tests with the same name are numbered. `moved` renames their files.
 */
export function byKey(
  tests: readonly TestResult[],
  moved: (scope: string) => string = (scope) => scope,
): Map<string, TestResult> {
  const keyed = new Map<string, TestResult>();
  const counts = new Map<string, number>();
  for (const test of tests) {
    const name = test.wholeFile ? moved(test.name) : [moved(test.scope), test.name].filter(Boolean).join(" > ");
    const count = (counts.get(name) ?? 0) + 1;
    counts.set(name, count);
    keyed.set(count === 1 ? name : `${name}\0${count}`, test);
  }
  return keyed;
}

export function hasRun({ outcome }: TestResult): boolean {
  return outcome !== "skipped";
}

export function isFailure({ outcome }: TestResult): boolean {
  return outcome === "failed" || outcome === "flaky";
}

export function isPass({ outcome }: TestResult): boolean {
  return outcome === "passed";
}

export function hangs({ broken }: Run): boolean {
  return broken?.startsWith("timed out") ?? false;
}

/** A report that is not what its evidence says it is. The message follows the words "the report". */
export class UnreadableReport extends Error {}
