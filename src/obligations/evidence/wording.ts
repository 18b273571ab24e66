// Helpers that put the findings about evidence into words.
import type { Finding, Location, Status } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import type { Evidence } from "../../dsl/spec.js";
import { extensionOf } from "../../engines/test-runner/inputs.js";
import type { Run, TestResult } from "../../engines/test-runner/result.js";

const LINES_SHOWN = 12;
const FINDS_ITS_PROGRAMS = /^(?:npx|npm|pnpm|yarn|node|pytest|python3?)\s[^;&|]*$/;

export function findingOf(
  evidence: Evidence,
  part: string,
  status: Status,
  message: string,
  more: Partial<Finding> = {},
): Finding {
  const { key, name, because } = evidence;
  const declaredAt = placeOf(evidence.at);
  const id = `${key}:${part.replace("\0", " #")}`;
  const location = more.location ?? declaredAt;
  return {
    id,
    kind: "evidence",
    name,
    status,
    engine: "run",
    message,
    declaredAt,
    because,
    declaration: key,
    ...more,
    location,
  };
}

export function locationOf(test: TestResult | undefined): Location | undefined {
  return test?.file === undefined ? undefined : { file: test.file, line: test.line ?? 1, column: 1 };
}

/** The first lines of a list, and how many more there are. */
export function abridged(lines: string[]): string[] {
  const more = lines.length - LINES_SHOWN;
  return more > 1 ? [...lines.slice(0, LINES_SHOWN), `… and ${more} more`] : lines;
}

export function messageLines({ message = "" }: TestResult): string[] {
  return abridged(message.split("\n").filter((line) => line.trim() !== ""));
}

export function outputLines({ output }: Run): string[] {
  return output.length === 0
    ? ["It printed nothing."]
    : ["The end of its output:", ...output.map((line) => `  ${line}`)];
}

/** A command to paste into a shell at the project root. */
export function repeatLine(evidence: Evidence): string {
  const { run, report } = evidence;
  const file = `/tmp/report.${extensionOf(evidence)}`;
  const variables = [
    ...(report ? [`PROVISO_REPORT=${file}`] : []),
    ...(FINDS_ITS_PROGRAMS.test(run) ? [] : ['PATH="node_modules/.bin:$PATH"']),
  ];
  return `To repeat it: ${variables.length > 0 ? `(export ${variables.join(" ")}; ${run})` : run}`;
}
