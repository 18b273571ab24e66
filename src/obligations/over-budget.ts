// Remembers which proofs ran out of a hook's budget, so that later commits do not spend their budget on them in vain.
import { OutOfWork, stopWork, workLeft } from "../base/platform/work.js";
import { type Reader, type Results, readerOf } from "../code/functions/footprint.js";
import type { Cache } from "../repo/cache.js";
import { withProofSlot } from "./contract/concurrency.js";
import { type Job, OVER_BUDGET } from "./plan.js";

/** A proof that was cut short is tried again only with this many times the work. */
const RETRY_FACTOR = 1.5;

interface Attempts {
  /** The work that was too little last time. */
  find(): number | undefined;
  add(work: number): void;
}

async function unlessTriedInVain<T>(attempts: Attempts, prove: () => Promise<T>): Promise<T> {
  const left = workLeft();
  const tooLittle = Number.isFinite(left) ? attempts.find() : undefined;
  if (tooLittle !== undefined && left < tooLittle * RETRY_FACTOR) stopWork();
  try {
    return await prove();
  } catch (error) {
    if (error instanceof OutOfWork) attempts.add(left);
    throw error;
  }
}

/** `key` is that of a linked program, which stays the same when only a manifest or another function is edited. */
export function proveUnlessTried<T>(cache: Cache, key: string, prove: () => Promise<T>): Promise<T> {
  const find = (): number | undefined => cache.get(OVER_BUDGET, key);
  return unlessTriedInVain({ find, add: (work) => cache.set(OVER_BUDGET, key, work) }, prove);
}

/** Runs a proof that is not in `results`, unless the same code has already failed to fit the work that is left. */
export function proveInTurn<T>(
  { head, services }: Job,
  results: Results<unknown>,
  prove: (reader: Reader) => Promise<T>,
): Promise<T> {
  return withProofSlot(() => {
    const stored = results.beside<number>(OVER_BUDGET);
    const reader = readerOf(head, services.cache);
    const attempts: Attempts = {
      find: () => stored.find(head)?.value,
      add: (work) => stored.add(reader.footprint, work),
    };
    return unlessTriedInVain(attempts, () => prove(reader));
  });
}
