// Asks each kind of obligation for its tasks, runs them, and collects the findings. ("Discharging" an obligation is
// deciding whether it holds.)
import type { Finding } from "../../base/findings/finding.js";
import { once } from "../../base/once.js";
import { KINDS, type KindEntry } from "../../obligations/kinds.js";
import { editedFirst } from "../../obligations/order.js";
import type { Job, ProofTask, Task } from "../../obligations/plan.js";
import { inShard } from "../../obligations/shard.js";
import type { Budget } from "./budget.js";
import { Progress } from "./progress.js";

/** Enough to keep every solver busy, and few enough that thousands of obligations are not all in memory at once. */
const TASKS_AT_ONCE = 16;

/** Completes a job with `findingsOf`, which checks declarations on demand even if the change does not touch them. */
export function jobOf(parts: Omit<Job, "findingsOf">): Job {
  const asked = new Map<string, Promise<Finding[]>>();
  return {
    ...parts,
    findingsOf(kind, declarations) {
      const key = JSON.stringify([kind, ...declarations]);
      const focused = (): Job =>
        jobOf({ ...parts, diff: undefined, shard: undefined, focus: { declarations }, note: () => {} });
      const answer =
        asked.get(key) ??
        discharge(
          focused(),
          KINDS.filter((entry) => entry.kind === kind),
        );
      asked.set(key, answer);
      return answer;
    },
  };
}

export interface Schedule {
  budget?: Budget;
  /** Called with each task's findings as soon as they are decided. */
  onDecided?(findings: Finding[]): void;
}

const isProof = (task: Task): task is ProofTask => task.proof !== undefined;

export async function discharge(job: Job, kinds: KindEntry[], schedule: Schedule = {}): Promise<Finding[]> {
  const { services } = job;
  const { budget, onDecided } = schedule;
  const entries = kinds.filter((entry) => entry.applies(job));
  const progress = new Progress(services.progress);
  const results = new Map<Task, Finding[]>();

  const plan = async ({ kind, load }: KindEntry): Promise<Task[]> => {
    const planner = (): Promise<Task[]> => services.timed(kind, async () => (await load()).plan(job));
    const tasks = await (budget ? budget.plan(planner) : planner());
    const own = tasks.filter(({ key, dividesItself }) => dividesItself || inShard(`${kind}:${key}`, job.shard));
    progress.expect(kind, own);
    return own;
  };
  const run = async (task: Task, work: Task["discharge"] = task.discharge): Promise<void> => {
    const kind = progress.start(task);
    const start = process.uptime();
    const findings = await services.timed(kind, work);
    const name = (task.proof?.subject ?? findings[0])?.name;
    if (name !== undefined) services.account?.(`${kind} ${name}`, (process.uptime() - start) * 1000);
    results.set(task, findings);
    onDecided?.(findings);
    progress.finish(task);
  };

  // When timings are wanted, tasks run one at a time, so that each time belongs to one task.
  const oneAtATime = services.measuring === true;
  const plans = entries.map((entry) => once(() => plan(entry)));
  const runUnbudgeted = (tasksOf: () => Promise<Task[]>) => async (): Promise<void> => {
    const tasks = (await tasksOf()).filter((task) => !(budget && isProof(task)));
    await runAll(
      tasks.map((task) => () => run(task)),
      oneAtATime ? 1 : TASKS_AT_ONCE,
    );
  };
  const runWithinBudget = async (): Promise<void> => {
    if (!budget) return;
    const tasks = (await allAfterSettling(plans.map((tasksOf) => tasksOf()))).flat();
    const proofs = await editedFirst(job, tasks.filter(isProof));
    for (const task of proofs) await run(task, () => budget.discharge(job, task, task === proofs.at(-1)));
  };
  await runAll([...plans.map(runUnbudgeted), runWithinBudget], oneAtATime ? 1 : Number.POSITIVE_INFINITY);
  const tasks = (await Promise.all(plans.map((tasksOf) => tasksOf()))).flat();
  return tasks.flatMap((task) => results.get(task) ?? []);
}

async function runAll(work: (() => Promise<void>)[], atOnce: number): Promise<void> {
  const queue = work.values();
  const worker = async (): Promise<void> => {
    for (const next of queue) await next();
  };
  await allAfterSettling(Array.from({ length: Math.min(atOnce, work.length) }, worker));
}

/** Like `Promise.all`, but a failure waits for the others, which may have processes to end and folders to remove. */
async function allAfterSettling<T>(work: Promise<T>[]): Promise<T[]> {
  await Promise.allSettled(work);
  return Promise.all(work);
}
