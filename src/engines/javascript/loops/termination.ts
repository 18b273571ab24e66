// Collects the measures that could show that a summarised loop ends: a `@decreases` hint, and the numbers and lengths
// that an iteration changes. `measures.ts` explains how they are used.
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { inClause } from "../outside/boundary.js";
import type { Machine, Steps } from "../state/machine.js";
import type { State } from "../state/state.js";
import { mentions, predates } from "../state/terms.js";
import { inState, type LoopRun } from "./candidates.js";
import { type Change, hintedMeasure, measuresFrom, plainlyCounts, type Quantity, quantityOf } from "./measures.js";

/** Returns nothing if the loop plainly ends. */
export function stepsOf(m: Machine, run: LoopRun): Steps | undefined {
  const { loop, head, end, serial, operands } = run;
  if (!end) return undefined;
  const { length, scope, hints = [] } = loop;
  const lengths = length ? [head, end].map((state) => inState(m, state, length)) : [];
  const [first, second] = lengths;
  if (first && second && t.same(first, second) && predates(first, serial)) return undefined;

  const compared = operands.filter(({ op }) => op === "compare");
  const comparedWith = ({ size }: Quantity): Term[] =>
    compared.flatMap(({ a, b }) => [
      ...(mentions(a.value, size) ? [b.value] : []),
      ...(mentions(b.value, size) ? [a.value] : []),
    ]);
  const changes = run.places.flatMap((place): Change[] => {
    const measure = () => quantityOf(m, place.read());
    const before = inState(m, head, measure);
    const after = inState(m, end, measure);
    const bounds = before ? [...new Set(comparedWith(before).filter((term) => predates(term, serial)))] : [];
    return before && after ? [{ before, after, bounds }] : [];
  });
  if (plainlyCounts(changes)) return undefined;

  const hint = hints.find(({ decreases }) => decreases);
  const hinted = (state: State): Quantity | undefined =>
    hint &&
    scope &&
    inState(m, state, () => inClause(m, () => quantityOf(m, m.language.evaluate(m, hint.expr, scope))));
  const areCompared = (a: Change, b: Change): boolean =>
    comparedWith(a.before).some((term) => mentions(term, b.before.size));
  const measures = [...hintedMeasure(hinted(head), hinted(end)), ...measuresFrom(changes, areCompared)];
  return { at: loop.at, when: end.path.term, measures, hint, what: "loop" };
}
