// Plans the proofs of workflows. A workflow is proved when it changes. A function that implements one of its actions is
// proved when either the function or the workflow changes.

import { areRepeatable, type Finding } from "../../base/findings/finding.js";
import { hashOf } from "../../base/text/hash.js";
import type { Workflow } from "../../dsl/spec.js";
import type { Job, Services, Task } from "../plan.js";

export async function plan(job: Job): Promise<Task[]> {
  const tasks: Task[] = [];
  for (const workflow of job.spec.workflows) {
    if (job.focus?.declarations?.has(workflow.key) === false) continue;
    const before = job.diff?.baseSpec.workflows.find(({ key }) => key === workflow.key);
    if (before?.fingerprint !== workflow.fingerprint)
      tasks.push({ key: workflow.key, discharge: () => prove(workflow, job.services) });
    if (workflow.actions.some(({ by }) => by)) tasks.push(...(await planImplementations(job, workflow, before)));
  }
  return tasks;
}

/** Their findings belong to the workflow, so that its seal and its waivers apply to them. */
async function planImplementations(job: Job, workflow: Workflow, before: Workflow | undefined): Promise<Task[]> {
  const [{ contractsOf }, { planContract }] = await Promise.all([
    import("./implementation.js"),
    import("../contract/plan.js"),
  ]);
  const unchanged = new Set((before ? contractsOf(before) : []).map(({ fingerprint }) => fingerprint));
  const tasks: Task[] = [];
  for (const contract of contractsOf(workflow))
    tasks.push(...(await planContract(job, contract, !unchanged.has(contract.fingerprint))));
  return tasks.map(({ key, proof, discharge }) => ({
    key,
    proof,
    discharge: async () => (await discharge()).map((finding) => ({ ...finding, declaration: workflow.key })),
  }));
}

async function prove(workflow: Workflow, { cache, solver }: Services): Promise<Finding[]> {
  const key = hashOf(workflow);
  const known = cache.get<Finding[]>("workflow", key);
  if (known) return known.map((finding) => ({ ...finding, cached: true }));
  const findings = await (await import("./judge.js")).judgeWorkflow(workflow, solver);
  if (areRepeatable(findings)) cache.set("workflow", key, findings);
  return findings;
}
