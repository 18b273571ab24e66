// Compares a function with its faulty version, as `proviso diff` does. That either proves that the fault changes
// nothing, or gives an input on which the two differ, for the test that is missing.

import { IMPATIENT, type Patience, withWorkLimit } from "../../contract/solver-budget.js";
import type { Job } from "../../plan.js";
import { type ChangedFunction, changedFunctions, changedIn } from "../../preserve/changed.js";
import { type Comparison, compareVersions } from "../../preserve/compare.js";
import type { Fault } from "./faults.js";

/**
 * About a second of the solver's work. A surviving fault is reported even without an input, so a long wait is not worth
 * it.
 */
const PATIENCE: Patience = { ...IMPATIENT, waste: 1_500_000 };

/** `none` is a proof that nothing changes. Otherwise `call` has been run on both versions, with these outcomes. */
export type Effect = "none" | "unknown" | { call: string; before: string; after: string };

export async function effectOf({ head, services }: Job, fault: Fault, source: string): Promise<Effect> {
  const { file, start, end, text } = fault;
  const faulty = head.with(new Map([[file, source.slice(0, start) + text + source.slice(end)]]));
  const files = [{ path: file, oldPath: file, status: "modified" as const }];
  const changed = await changedFunctions({ base: head, head: faulty, files }, services.cache, (each) => each === file);
  const compare = (each: ChangedFunction): Promise<Comparison> => {
    const solver = withWorkLimit(services.solver, PATIENCE);
    return compareVersions({ base: head, head: faulty, changed: each }, { ...services, solver });
  };
  // If the function that holds the fault behaves as before, so do its callers. A constant needs all that read it.
  const enclosing = changed.find((each) => containsFault(each, fault));
  for (const each of enclosing ? [enclosing] : changed) {
    const comparison = await compare(each);
    if (comparison.status === "same") continue;
    if (comparison.status !== "different") return "unknown";
    // A test can only call what is exported.
    const caller = each.exported ? undefined : changed.find(({ exported }) => exported);
    const outer = caller && (await compare(caller));
    return outer?.status === "different" ? outer.witness : comparison.witness;
  }
  return changed.length > 0 ? "none" : "unknown";
}

/** Whether the function that holds the fault is proved to behave as in the base. Then the test was missing there too. */
export async function isInOldBehaviour({ head, diff, services }: Job, fault: Fault): Promise<boolean> {
  const edit = diff?.change.files.find(({ path }) => path === fault.file);
  if (!diff || !edit || !diff.base.entry(edit.oldPath)) return false;
  // The sides are swapped, so that places and parameter types are the head's.
  const sides = { base: head, head: diff.base };
  const files = [{ path: edit.oldPath, oldPath: edit.path, status: "modified" as const }];
  const changed = changedIn({ ...sides, files }, edit.oldPath).find((each) => containsFault(each, fault));
  if (!changed) return false;
  const solver = withWorkLimit(services.solver, PATIENCE);
  return (await compareVersions({ ...sides, changed }, { ...services, solver })).status === "same";
}

function containsFault({ at }: ChangedFunction, { file, start, end }: Fault): boolean {
  return at.file === file && at.start <= start && end <= at.end;
}
