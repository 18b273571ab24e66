// Orders proofs so that a hook's limited budget goes first to the functions that the change edits.
import { backThrough } from "../repo/renames.js";
import type { Job, Proof, ProofTask } from "./plan.js";

/** First the functions that the change edits, then the others in their files, then the rest, and last what may be unaffected. */
export async function editedFirst(job: Job, tasks: ProofTask[]): Promise<ProofTask[]> {
  const { head, diff, services } = job;
  if (!diff || tasks.length < 2) return tasks;
  const { callGraphOf } = await import("../code/facts/call-graph.js");
  const before = callGraphOf(diff.base, services.cache);
  const after = callGraphOf(head, services.cache);
  const back = backThrough(diff.change.files);
  const rankOf = ({ file, name, mayBeUnaffected }: Proof): number => {
    if (mayBeUnaffected) return 3;
    if (!diff.change.touched.has(file)) return 2;
    const known = new Set(before.unitsIn(back(file)).map(({ hash }) => hash));
    return after.unitsIn(file).some((unit) => unit.name === name && !known.has(unit.hash)) ? 0 : 1;
  };
  const ranked = tasks.map((task) => ({ task, rank: rankOf(task.proof) }));
  return ranked.sort((a, b) => a.rank - b.rank).map(({ task }) => task);
}
