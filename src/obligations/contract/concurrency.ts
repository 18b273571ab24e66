// Limits how many proofs run at once.
import os from "node:os";
import { stopIfOutOfWork } from "../../base/platform/work.js";

/** Enough to keep every solver busy, and few enough to bound the programs and sandboxes held at once. */
let freeSlots = os.availableParallelism() + 1;
const waiting: (() => void)[] = [];

/** Runs `work` as soon as a slot is free. */
export async function withProofSlot<T>(work: () => Promise<T>): Promise<T> {
  stopIfOutOfWork();
  if (freeSlots > 0) freeSlots--;
  else await new Promise<void>((resolve) => waiting.push(resolve));
  try {
    return await work();
  } finally {
    const next = waiting.shift();
    if (next) next();
    else freeSlots++;
  }
}
