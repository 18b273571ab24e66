// Plans a task for each piece of evidence. The task runs it if the change touches its inputs and this stage allows
// that.
import type { Finding } from "../../base/findings/finding.js";
import type { Evidence } from "../../dsl/spec.js";
import type { Job, Planner } from "../plan.js";
import { inShard } from "../shard.js";
import { isRaised, mayRun } from "./raised.js";
import { findingOf } from "./wording.js";

export const plan: Planner = (job) =>
  job.spec.evidence
    .filter(({ key }) => job.focus?.declarations?.has(key) ?? true)
    .map((evidence) => ({ key: evidence.key, dividesItself: true, discharge: () => discharge(job, evidence) }));

/** One shard judges the evidence, and each plants its own part of the faults. */
async function discharge(job: Job, evidence: Evidence): Promise<Finding[]> {
  if (!inShard(`evidence:${evidence.key}`, job.shard)) {
    const plantsFaults = evidence.mutates && job.diff && mayRun(job, evidence) && isRaised(job, evidence);
    return plantsFaults ? (await import("./judge.js")).judgeFaultsAlone(job, evidence) : [];
  }
  if (!mayRun(job, evidence)) return isRaised(job, evidence) ? [deferral(job, evidence)] : [];
  if (isRaised(job, evidence)) return (await import("./judge.js")).judgeEvidence(job, evidence);
  // Even with no run due, a change to the runner's set-up needs approval, because later changes are tested under it.
  return (await import("./set-up.js")).changedSetUp(job, evidence);
}

function deferral({ settings }: Job, evidence: Evidence): Finding {
  const when = settings.evidence === "none" ? "was not run" : "runs before a push and on the pull request";
  return findingOf(evidence, "run", "deferred", `\`${evidence.name}\` ${when}`, {
    engine: "fold",
    help: "Add `--evidence` to run it now.",
  });
}
