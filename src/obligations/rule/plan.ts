// Plans the obligations for rules and values: one task for each that the change may affect.
import type { Finding } from "../../base/findings/finding.js";
import type { Rule } from "../../dsl/spec.js";
import type { Job, Task } from "../plan.js";
import type { DiffJob } from "./facts/item.js";
import { ruleFindings, valueFinding } from "./findings.js";
import { passes } from "./judge.js";
import { Differences } from "./raise.js";
import { State } from "./state.js";
import { waitingValue, withoutWaitingClauses } from "./waiting.js";

export async function plan(job: Job): Promise<Task[]> {
  const { spec, focus } = job;
  const state = new State(job);
  const differences = job.diff && new Differences(job as DiffJob, state);
  const wanted = ({ key }: { key: string }): boolean => focus?.declarations?.has(key) ?? true;
  const tasks: Task[] = [];

  for (const value of spec.values.filter(wanted)) {
    if (differences && !(await differences.raisesValue(value))) continue;
    const judged = async (): Promise<Finding> =>
      (await waitingValue(job, value)) ?? valueFinding(value, await state.figure(value));
    tasks.push({ key: value.key, discharge: async () => [await judged()] });
  }
  for (const rule of spec.rules.filter(wanted)) {
    if (!differences && rule.facts.includes("change")) continue;
    const extent = differences ? await differences.extentOf(rule) : { files: focus?.files && [...focus.files] };
    if (!extent) continue;
    const judged = async (): Promise<Finding[]> => {
      const { rest, waiting } = await withoutWaitingClauses(job, rule);
      return [...(rest ? await discharge(rest, extent.files, state, differences) : []), ...waiting];
    };
    tasks.push({ key: rule.key, discharge: judged });
  }

  const edited = focus ? [] : spec.rules.filter((rule) => differences?.edited(rule) ?? true);
  if (edited.length > 0) tasks.push(...(await import("./coherence.js")).coherenceTasks(edited, state));
  return tasks;
}

async function discharge(
  rule: Rule,
  files: string[] | undefined,
  state: State,
  differences?: Differences,
): Promise<Finding[]> {
  const judgement = await state.judge(rule, files);
  // None of the changed files is a subject of the rule, so there is nothing to report.
  if (differences && files && judgement.judged === 0 && passes(judgement)) return [];
  const findings = await ruleFindings(rule, judgement, state, differences);
  if (!state.job.settings.z3) return findings;
  const { recheck } = await import("./recheck.js");
  const decided = await recheck(rule, await state.inputs(rule, files), state.job.services.solver);
  return findings.map((finding) => (decided && finding.status !== "deferred" ? { ...finding, engine: "z3" } : finding));
}
