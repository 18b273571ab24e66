// Whether a change can affect a site, asked from the site's side: up through its callers, and down through their helpers.
import type { CallGraph, Unit } from "../../code/facts/call-graph.js";
import { remembered } from "../../code/resolve/files.js";
import { callersOf } from "./callers.js";
import { MAX_CALLER_DEPTH, MAX_HELPER_DEPTH } from "./limits.js";
import type { Frontier } from "./raise.js";

/** The search takes a unit for unaffected once `hasRoom` says no. */
export function leadsToChange(graph: CallGraph, frontier: Frontier, hasRoom: () => boolean): (unit: Unit) => boolean {
  const { changed, called, hasAllUsers, methods } = frontier;
  const helpersOf = (unit: Unit): Unit[] =>
    [unit, unit.statement ?? []]
      .flat()
      .flatMap((part) => graph.referencesOf(part))
      .flatMap((reference) => [...graph.namedBy(reference), ...graph.ownMethodsNamedBy(reference)]);
  const callersAbove = (unit: Unit): Unit[] => {
    const above = callersOf(graph, unit);
    return "entry" in above ? [] : above.callers.map((caller) => caller.unit);
  };

  /** A test of whether `isGoal` holds of a unit, or of one that `next` leads to in so many steps. */
  const within = (steps: number, next: (unit: Unit) => Unit[], isGoal: (unit: Unit) => boolean) => {
    const neighbours = new Map<Unit, Unit[]>();
    return (start: Unit): boolean => {
      const distances = new Map([[start, 0]]);
      if (isGoal(start)) return true;
      for (const [unit, distance] of distances) {
        if (distance === steps || !hasRoom()) break;
        for (const other of remembered(neighbours, unit, () => next(unit))) {
          if (distances.has(other)) continue;
          if (isGoal(other)) return true;
          distances.set(other, distance + 1);
        }
      }
      return false;
    };
  };
  const usesChange = within(hasAllUsers ? 0 : MAX_HELPER_DEPTH, helpersOf, (unit) => changed.has(unit));
  const isCalledByEdit = (unit: Unit): boolean =>
    called.has(unit) || (!unit.isEntry && methods.includes(unit.method ?? ""));
  return within(MAX_CALLER_DEPTH, callersAbove, (unit) => isCalledByEdit(unit) || usesChange(unit));
}
