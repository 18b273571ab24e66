// Remembers which proofs ran out of a hook's budget, so that later commits do not spend their budget on them in vain.
import { OutOfWork, stopWork, workLeft } from "../base/platform/work.js";
import { type Reader, type Results, readerOf } from "../code/functions/footprint.js";
import { inTurn } from "./contract/concurrency.js";
import { type Job, OVER_BUDGET } from "./plan.js";

/** A proof that was cut short is tried again only with this many times the work. */
const RETRY_FACTOR = 1.5;

/**
 * Runs a proof that is not cached. If the same code has already run out of about as much work as is left, it stops at
 * once.
 */
export function proveInTurn<T>(
  { head, services }: Job,
  results: Results<unknown>,
  prove: (reader: Reader) => Promise<T>,
): Promise<T> {
  const attempts = results.beside<number>(OVER_BUDGET);
  const left = workLeft();
  const failedWith = Number.isFinite(left) ? attempts.find(head)?.value : undefined;
  if (failedWith !== undefined && left < failedWith * RETRY_FACTOR) stopWork();
  return inTurn(async () => {
    const reader = readerOf(head, services.cache);
    try {
      return await prove(reader);
    } catch (error) {
      if (error instanceof OutOfWork) attempts.add(reader.footprint, left);
      throw error;
    }
  });
}
