// Looks for a counterexample by running a function on generated inputs.
//
// This proves nothing, but it is quick, and most faults show at some edge value.

import { stopIfOutOfWork, workLeft } from "../../base/platform/work.js";
import { hashOf } from "../../base/text/hash.js";
import { claimKey } from "../../engines/javascript/claims.js";
import type { Inputs } from "../../engines/javascript/index.js";
import { type Inconclusive, type Sandbox, using } from "../../engines/sandbox/index.js";
import type { Behaviour, Domain } from "../../ir/type.js";
import { withoutSpans } from "../../ir/walk.js";
import { argumentsFor, mayAdmit } from "./inputs/generate.js";
import { shrinking } from "./inputs/shrink.js";
import { inputsOf } from "./inputs/source.js";
import { type Failure, tryOn } from "./trial.js";

/** How hard a search tries. */
export interface Effort {
  /** How many inputs to generate. */
  inputs: number;
  /** The sandbox's limit for each run. */
  steps: number;
  /** The search ends once this many runs have hit that limit. */
  stops: number;
  /** The search ends once inconclusive runs outnumber conclusive ones by more than this. */
  doubts?: number;
}

/** The efforts used before a proof, after an undecided proof, and for `by testing`. */
export const QUICK: Effort = { inputs: 40, steps: 50_000, stops: 2 };
export const THOROUGH: Effort = { inputs: 600, steps: 500_000, stops: 6 };
export const TESTING: Effort = { inputs: 1000, steps: 20_000_000, stops: 1 };

/**
 * Runs the function once. It gives a witness for each claim that the run refutes, or nothing if the inputs are outside
 * the domain.
 */
export type Attempt<W> = (inputs: Inputs, steps: number) => Map<string, W> | Inconclusive | undefined;

export interface Search<W> {
  found: Map<string, { inputs: Inputs; witness: W }>;
  /** Different inputs in the domain on which the function ran to its end. */
  runs: number;
  /** The first run that was inconclusive. */
  inconclusive?: Inconclusive & { inputs: Inputs };
  transient?: boolean;
}

const MAX_DOUBTS = 12;

/**
 * The runs of a batch share one watchdog timer. A batch ends after this long, so that the timer fires only for a run
 * that hangs.
 */
const BATCH_MS = 500;

/** `code` is the syntax of the function. It seeds the generator, and its constants are tried as inputs. */
export async function search<W>(
  sandboxes: Sandbox[],
  domain: Domain,
  code: unknown,
  effort: Effort,
  attempt: Attempt<W>,
): Promise<Search<W>> {
  const seed = Number.parseInt(hashOf(withoutSpans([domain.params, domain.requires, code]), effort).slice(0, 7), 16);
  const result: Search<W> = { found: new Map(), runs: 0 };
  const candidates = explore(domain, argumentsFor(domain, code, seed, effort.inputs), result);
  let next = candidates.next();
  let stops = 0;
  let doubts = 0;
  const isMostlyInconclusive = (): boolean =>
    doubts > result.runs + (effort.doubts ?? Infinity) && result.found.size === 0;
  const recordInconclusive = (doubt: Inconclusive): void => {
    result.inconclusive ??= { ...doubt, inputs: next.value as Inputs };
    result.transient ||= doubt.transient;
    if (doubt.stopped) stops++;
    doubts++;
  };
  while (!next.done && stops < effort.stops && !result.transient && !isMostlyInconclusive()) {
    // A fault that has been found is worth the work of shrinking it.
    const mayStop = (): boolean => result.found.size === 0;
    if (mayStop()) stopIfOutOfWork();
    const end = performance.now() + BATCH_MS;
    const interrupted = await using(sandboxes, () => {
      while (!next.done && sandboxes.every(({ isReady }) => isReady) && performance.now() < end) {
        const outcome = attempt(next.value, effort.steps);
        if (outcome && !(outcome instanceof Map)) recordInconclusive(outcome);
        next = candidates.next(outcome instanceof Map ? outcome : undefined);
        if ((mayStop() && workLeft() <= 0) || isMostlyInconclusive()) return;
      }
    });
    if (interrupted) recordInconclusive(interrupted);
  }
  return result;
}

/** Searches for inputs that break a contract. The witnesses are keyed by the claim that they refute. */
export function searchForFailures(
  sandbox: Sandbox,
  behaviour: Behaviour,
  code: unknown,
  effort: Effort,
): Promise<Search<Failure>> {
  // A run that calls untracked code is inconclusive, and the modules must be loaded again after it. So allow only a
  // few.
  const doubts = effort === TESTING ? undefined : MAX_DOUBTS;
  return search([sandbox], behaviour, code, { ...effort, doubts }, (inputs, steps) => {
    const trial = tryOn(sandbox, behaviour, inputs, steps);
    return trial && "failures" in trial ? new Map(trial.failures.map((each) => [claimKey(each.claim), each])) : trial;
  });
}

/** Yields the inputs to run, and is told what each run refuted. Every new fault is shrunk before the search goes on. */
function* explore<W>(
  domain: Domain,
  lists: Iterable<unknown[]>,
  result: Search<W>,
): Generator<Inputs, void, Map<string, W> | undefined> {
  for (const values of lists) {
    const inputs = inputsOf(domain.params, values);
    const witnesses = yield inputs;
    if (witnesses) result.runs++;
    const fresh = [...(witnesses ?? [])].filter(([key]) => !result.found.has(key));
    for (const [key, witness] of fresh) result.found.set(key, { inputs, witness });
    for (const [key] of fresh) {
      const simpler = shrinking(values);
      for (let step = simpler.next(); !step.done; ) {
        const smaller = inputsOf(domain.params, step.value);
        const witness = mayAdmit(domain, step.value) ? (yield smaller)?.get(key) : undefined;
        if (witness !== undefined) result.found.set(key, { inputs: smaller, witness });
        step = simpler.next(witness !== undefined);
      }
    }
  }
}
