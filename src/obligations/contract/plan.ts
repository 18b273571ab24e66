// Finds the contracts that a change could break, and makes a task to check each.
//
// A contract is "raised" if its text changed, or if anything that its proof reads changed. What a proof reads is its
// footprint, which is cached. So with a warm cache this file loads neither the compiler nor the solver.

import { areRepeatable, type Finding } from "../../base/findings/finding.js";
import { placeOf } from "../../base/findings/location.js";
import { holdsIn, Results } from "../../code/functions/footprint.js";
import { isSourceFile } from "../../code/resolve/paths.js";
import type { Contract } from "../../dsl/spec.js";
import { printPattern } from "../../ir/print.js";
import { functionTarget, isNowDemanded, waitingContract } from "../not-written.js";
import { proveInTurn } from "../over-budget.js";
import type { Job, Planner, Task } from "../plan.js";
import { assumesChanged, fingerprintsOf, patternsOf } from "./assumes.js";
import type { ProofServices } from "./judge.js";

/** No proof reads a file of these kinds. */
const NEVER_READ = /\.(?:md|mdx|txt|rst|proviso|sig|lock|css|scss|html|svg|png|jpe?g|gif|webp|ico|woff2?|pdf)$/i;

export const plan: Planner = async (job) => {
  // A focus on files is used only to look for violations that the base already had, and contracts have none such.
  if (job.focus?.files) return [];
  const before = new Map(job.diff?.baseSpec.contracts.map(({ key, fingerprint }) => [key, fingerprint]));
  const tasks: Task[] = [];
  for (const contract of job.spec.contracts) {
    if (job.focus?.declarations?.has(contract.key) === false) continue;
    tasks.push(...(await planContract(job, contract, before.get(contract.key) !== contract.fingerprint)));
  }
  const trusted = new Set(job.diff?.baseSpec.assumes.map(({ fingerprint }) => fingerprint));
  const fresh = job.focus ? [] : job.spec.assumes.filter(({ fingerprint }) => !trusted.has(fingerprint));
  if (fresh.length > 0) tasks.push(...(await import("./assume-checks.js")).planAssumeChecks(job, fresh));
  return tasks;
};

/**
 * Gives one task if the contract is raised, and none otherwise. `changed` says that the contract's own text changed.
 */
export async function planContract(job: Job, contract: Contract, changed: boolean): Promise<Task[]> {
  let raised = changed || assumesChanged(job) || knownChange(job, contract);
  if (!raised && (await isNowDemanded(job, functionTarget(job, contract)))) raised = true;
  // Linking can take long, so under a budget it waits for the task's turn and counts as its work.
  if (job.budget === undefined) raised ??= await changeByLinking(job, contract);
  const check = async (): Promise<Finding[]> => {
    if (!(raised ?? (await changeByLinking(job, contract)))) return [];
    const findings = (await waitingContract(job, contract)) ?? (await discharge(job, contract));
    for (const { note } of findings) if (note) job.note(note);
    return [...findings, ...(await lostMatches(job, contract, findings))];
  };
  const { key, name, file, at } = contract;
  const subject = { kind: "contract", name, declaration: key, declaredAt: placeOf(at) } as const;
  const proof = { name, file, subject, mayBeUnaffected: raised === undefined };
  return raised === false ? [] : [{ key, proof, discharge: check }];
}

/**
 * An `at` rule that matches no call is true of any code. So a change after which it no longer matches needs approval.
 */
async function lostMatches(job: Job, contract: Contract, findings: Finding[]): Promise<Finding[]> {
  const { diff } = job;
  const unmatched = findings.filter(({ note }) => note);
  const earlier = diff?.baseSpec.contracts.find(({ key }) => key === contract.key);
  if (!diff || !earlier || unmatched.length === 0) return [];
  const before = await discharge({ ...job, head: diff.base, spec: diff.baseSpec }, earlier);
  return (earlier.callRules ?? []).flatMap(({ pattern }, index) => {
    const id = (position: number): string => `${contract.key}:at:${position + 1}`;
    const position =
      contract.callRules?.findIndex((rule) => printPattern(rule.pattern) === printPattern(pattern)) ?? -1;
    const now = unmatched.find((finding) => finding.id === id(position));
    const hadMatched = before.some((finding) => finding.id === id(index) && !finding.note);
    if (!now || !hadMatched) return [];
    const message = `\`${contract.name}\` no longer makes a call of \`${pattern.text}\`, so its \`at\` checks nothing`;
    const help = "If the call has another name now, the contract must follow it.";
    const { note: _, assumptions: __, ...place } = now;
    return [{ ...place, id: `${now.id}:unmatched`, kind: "ratchet", status: "needs-approval", message, help }];
  });
}

function footprintsOf({ head, spec, services }: Job, contract: Contract): Results<null> {
  const patterns = patternsOf(contract, spec.assumes).map((pattern) => printPattern(pattern));
  return new Results(services.cache, "footprint", head.prefix, contract.file, contract.name, patterns);
}

/** Whether something that the proof reads has changed. It is `undefined` if only linking the function can tell. */
function knownChange(job: Job, contract: Contract): boolean | undefined {
  const { head, diff, services } = job;
  if (!diff || diff.change.touched.has(contract.file)) return true;
  const isLink = (file: string): boolean => [head, diff.base].some((side) => side.entry(file)?.kind === "symlink");
  if ([...diff.change.touched].every((file) => NEVER_READ.test(file) && !isLink(file))) return false;
  // Linking is deterministic. So if one side's footprint still holds in the other side, the proof reads the same in
  // both.
  const footprints = footprintsOf(job, contract);
  const earlier = footprints.find(diff.base);
  if (earlier) return !holdsIn(earlier.footprint, head, services.cache);
  const later = footprints.find(head);
  return later && !holdsIn(later.footprint, diff.base, services.cache);
}

function changeByLinking(job: Job, contract: Contract): Promise<boolean> {
  const { diff, spec, services } = job;
  const footprints = footprintsOf(job, contract);
  return proveInTurn(job, footprints, async ({ snapshot, mentioning, footprint }) => {
    const { link } = await services.timed("load compiler", () => import("../../code/functions/link.js"));
    link(snapshot, contract.file, contract.name, mentioning, patternsOf(contract, spec.assumes));
    footprints.add(footprint, null);
    return !diff || !holdsIn(footprint, diff.base, services.cache);
  });
}

/** After any other change, such as a new version number, the proof of the linked program is likely to be in the cache. */
function editsCodeOrSpec({ diff, spec }: Job): boolean {
  return !diff || diff.baseSpec.id !== spec.id || [...diff.change.touched].some(isSourceFile);
}

async function discharge(job: Job, contract: Contract): Promise<Finding[]> {
  const { head, spec, services } = job;
  const results = new Results<Finding[]>(services.cache, "contract", head.prefix, contract, fingerprintsOf(spec));
  const known = results.find(head);
  if (known) return known.value.map((finding) => ({ ...finding, cached: true }));
  const testInNode: ProofServices["testInNode"] = async (task) =>
    job.settings.evidence === "none" ? undefined : (await import("./real-node.js")).testInNode(job, task);
  return proveInTurn(job, results, async ({ snapshot, mentioning, footprint }) => {
    if (!contract.byTesting && editsCodeOrSpec(job)) await services.solver.warm();
    const [{ link }, { judgeContract }] = await services.timed("load compiler", () =>
      Promise.all([import("../../code/functions/link.js"), import("./judge.js")]),
    );
    const linked = await services.timed("lower", () =>
      link(snapshot, contract.file, contract.name, mentioning, patternsOf(contract, spec.assumes)),
    );
    footprintsOf(job, contract).add(structuredClone(footprint), null);
    const findings = await judgeContract(contract, linked, { ...services, testInNode }, spec.assumes);
    if (areRepeatable(findings)) results.add(footprint, findings);
    return findings;
  });
}
