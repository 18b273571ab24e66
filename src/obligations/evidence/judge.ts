// Judges one piece of evidence. It runs the command on the head, and collects the findings of each check in this
// folder: failures, thresholds, weakened tests, `reproduces` and `mutates`.

import type { Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import type { Evidence } from "../../dsl/spec.js";
import { maskFor, withRunner } from "../../engines/test-runner/index.js";
import type { Job } from "../plan.js";
import { failures } from "./failures.js";
import { lostAssertions } from "./lost-assertions.js";
import { type Cell, Matrix, summaryOf } from "./matrix.js";
import { reproduction } from "./reproduction.js";
import { changedSetUp } from "./set-up.js";
import { areMet } from "./thresholds.js";
import { toolFindings } from "./tool-results.js";
import { weakenedTests } from "./weakened.js";
import { abridged, findingOf, outputLines, repeatLine } from "./wording.js";

export function judgeEvidence(job: Job, evidence: Evidence): Promise<Finding[]> {
  return withRunner(job.services, async (runner) => {
    const matrix = new Matrix(job, evidence, runner);
    const head = await matrix.cell("new", "new");
    if (head.broken) return [brokenRun(evidence, head)];
    const findings = await findingsOfRun(matrix, head);
    const passes = !findings.some(isOpen);
    if (passes) findings.unshift(success(evidence, head));
    findings.push(
      ...changedSetUp(job, evidence),
      ...(await weakenedTests(matrix, head)),
      ...lostAssertions(matrix),
      ...(await reproduction(matrix, head)),
    );
    const shown = findings.find(isOpen) ?? findings[0];
    if (shown) shown.details = [...(shown.details ?? []), ...matrix.table()];
    if (passes && evidence.mutates && job.diff)
      findings.push(...(await (await import("./mutation/judge.js")).survivingFaults(matrix, head)));
    return findings.map((finding) => ({ ...finding, cached: matrix.cached }));
  });
}

/**
 * Plants this shard's part of the faults, where another shard judges the evidence itself. A fault shows nothing if the
 * run fails without it. This shard then reports that failure, since the run may have passed in the other one.
 */
export function judgeFaultsAlone(job: Job, evidence: Evidence): Promise<Finding[]> {
  return withRunner(job.services, async (runner) => {
    const { plantsAny, survivingFaults } = await import("./mutation/judge.js");
    const matrix = new Matrix(job, evidence, runner);
    if (!plantsAny(matrix)) return [];
    const head = await matrix.cell("new", "new");
    if (head.broken) return [brokenRun(evidence, head)];
    const open = (await findingsOfRun(matrix, head)).filter(isOpen);
    return open.length > 0 ? open : survivingFaults(matrix, head);
  });
}

async function findingsOfRun(matrix: Matrix, head: Cell): Promise<Finding[]> {
  return [
    ...(await failures(matrix, head)),
    ...(await toolFindings(matrix, head)),
    ...(await thresholdFindings(matrix, head)),
    ...repeatabilityFindings(matrix, head),
  ];
}

function isOpen({ status, warning }: Finding): boolean {
  return /^(?:refuted|unknown|needs-approval)$/.test(status) && !warning;
}

function brokenRun(evidence: Evidence, run: Cell): Finding {
  const advice: [RegExp, string][] = [
    [/timed out/, "Find what hangs. If it is only slow, raise the evidence's `timeout`."],
    [/not found/, "Install the project's dependencies, or give the evidence a `setup` command."],
    [/failed before it/, "Mend that evidence first."],
    [/^exited with 0 and left no/, "Have the command run to its end and write its report to `$PROVISO_REPORT`."],
  ];
  const help = advice.find(([cause]) => cause.test(run.broken ?? ""))?.[1] ?? "Mend what its output points at.";
  const details = [...outputLines(run), repeatLine(evidence)];
  return findingOf(evidence, "run", "unknown", `\`${evidence.name}\` ${run.broken}`, {
    help,
    details,
    transient: true,
  });
}

function success(evidence: Evidence, run: Cell): Finding {
  const { name } = evidence;
  if (run.results) return findingOf(evidence, "run", "tested", `\`${name}\` has no new error or warning`);
  return findingOf(evidence, "run", "tested", run.tests ? `\`${name}\`: ${summaryOf(run)}` : `\`${name}\` passed`);
}

const THRESHOLD_WORDS = {
  tested: "meets",
  refuted: "does not meet",
  unknown: "cannot be judged by",
  skipped: "has no base here, so it is not judged by",
};

async function thresholdFindings(matrix: Matrix, head: Cell): Promise<Finding[]> {
  const { evidence, job } = matrix;
  const judged = await matrix.thresholds(head);
  if (!areMet(judged)) matrix.forgetHead();
  const mask = maskFor(job.spec.evidence);
  return judged.map(({ clause, status, details, whyNoBaseline }, index) => {
    const message = `the report of \`${evidence.name}\` ${THRESHOLD_WORDS[status]} \`${clause.text}\`${whyNoBaseline ? `: ${whyNoBaseline}` : ""}`;
    const help = whyNoBaseline
      ? "Land the change that adds the figure first, and the `must` after it."
      : "Change the code until the report meets it.";
    const fails = status === "refuted" || status === "unknown";
    return findingOf(evidence, `must:${index + 1}`, status, message, {
      clause: `must ${clause.text}`,
      location: placeOf(clause.at),
      help: fails ? help : undefined,
      details: [...details.map(mask), ...(fails ? [repeatLine(evidence)] : [])],
    });
  });
}

function repeatabilityFindings({ evidence, job }: Matrix, { differences = [] }: Cell): Finding[] {
  const { name, repeatable } = evidence;
  if (!repeatable) return [];
  if (differences.length === 0)
    return [findingOf(evidence, "repeatable", "tested", `\`${name}\` gave the same result twice`)];
  return [
    findingOf(evidence, "repeatable", "refuted", `\`${name}\` is flaky: two runs of the same tree disagree`, {
      clause: "repeatable",
      help: "Take the clock, randomness and the network out of the code, and timings out of the report.",
      details: [...abridged(differences).map(maskFor(job.spec.evidence)), repeatLine(evidence)],
    }),
  ];
}
