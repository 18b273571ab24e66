// Compares two runs of the same tree, to find flaky tests.
import { jsonDifferences } from "./json-report.js";
import { byKey, type Run, type TestResult } from "./result.js";

/** The first run, with what the second did differently. A test on which they disagree is marked as flaky. */
export function withSecondRun(first: Run, second: Run): Run {
  if (second.broken) return { ...second, broken: `${second.broken}, when it was run a second time` };
  const differences = jsonDifferences(first.report, second.report);
  if (first.results?.length !== second.results?.length)
    differences.push(`it reported ${first.results?.length} results, then ${second.results?.length}`);
  const before = byKey(first.tests ?? []);
  const after = byKey(second.tests ?? []);
  const tests = [...new Map([...after, ...before])].map(([key, test]): TestResult => {
    const one = before.get(key);
    const other = after.get(key);
    if (one?.outcome === other?.outcome) return test;
    differences.push(`\`${test.name}\` ${verbOf(one)}, then ${verbOf(other)}`);
    return { ...test, outcome: "flaky", message: one?.message ?? other?.message };
  });
  if (differences.length === 0 && first.exit !== second.exit)
    differences.push(`it exited with ${first.exit}, then with ${second.exit}`);
  return { ...first, tests: first.tests && tests, differences, cached: first.cached && second.cached };
}

function verbOf(test: TestResult | undefined): string {
  if (!test) return "was absent";
  return test.outcome === "passed" || test.outcome === "failed" ? test.outcome : `was ${test.outcome}`;
}
