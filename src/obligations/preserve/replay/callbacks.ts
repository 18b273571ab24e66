// Pairs up the callbacks of two runs.
//
// A function that a run passes to untracked code, such as an `onClick`, is called afterwards, and its steps are
// recorded too. To compare those steps, each callback of the old version needs its counterpart in the new one.
import type { Step } from "../../../engines/sandbox/index.js";

type Callback = Step & { kind: "callback" };

const HANDLER_NAME = /^(on([A-Z]\w*)?|once|setTimeout|setInterval|addEventListener)$/;

/** Splits a run's steps into sections: first those of the function itself, then one for each callback. */
function sectionsOf(steps: Step[]): Step[][] {
  const sections: Step[][] = [[]];
  for (const step of steps) {
    if (step.kind === "callback") sections.push([step]);
    else sections.at(-1)?.push(step);
  }
  return sections;
}

/**
 * Two callbacks with the same name and text are a pair. The others of one name are paired in order, but only if each
 * side has as many. Otherwise one added `onClick` would shift all the later ones.
 */
function partnersOf(before: Callback[], after: Callback[]): Map<Callback, Callback> {
  const partners = new Map<Callback, Callback>();
  const unpaired = new Set(after);
  for (const old of before) {
    const twin = [...unpaired].find(({ name, text }) => name === old.name && text === old.text);
    if (twin && unpaired.delete(twin)) partners.set(old, twin);
  }
  const changed = before.filter((old) => !partners.has(old));
  for (const old of changed) {
    const mine = changed.filter(({ name }) => name === old.name);
    const theirs = [...unpaired].filter(({ name }) => name === old.name);
    const partner = theirs[mine.indexOf(old)];
    if (partner && mine.length === theirs.length) partners.set(old, partner);
  }
  return partners;
}

/** Nothing reads what an event's handler returns, so `() => save()` is as good as `() => { save() }`. */
function withIgnoredResult(old: Step[], now: Step[]): Step[] {
  const [callback] = old;
  const ends = [old.at(-1), now.at(-1)];
  const returnsNothing = (step: Step | undefined): boolean =>
    step?.kind === "end" && JSON.stringify(step.args.roots[0]) === '["undefined","undefined"]';
  const bothReturn = ends.every((step) => step?.kind === "end" && step.ending === "returned");
  const isHandler = callback?.kind === "callback" && HANDLER_NAME.test(callback.name);
  return isHandler && bothReturn && ends.some(returnsNothing) ? now.with(-1, ends[0] as Step) : now;
}

/** The steps of two runs, with only the callbacks that both have. */
export function withPairedCallbacks(before: Step[], after: Step[]): [Step[], Step[]] {
  const [oldSteps = [], ...oldSections] = sectionsOf(before);
  const [newSteps = [], ...newSections] = sectionsOf(after);
  const headsOf = (sections: Step[][]): Callback[] => sections.map(([head]) => head as Callback);
  const partners = partnersOf(headsOf(oldSections), headsOf(newSections));
  let position = -1;
  for (const old of oldSections) {
    const next = newSections.findIndex(([head]) => head === partners.get(old[0] as Callback));
    if (next < 0) continue;
    // Once two have run in another order, the states of the sides cannot be compared.
    if (next < position) break;
    position = next;
    oldSteps.push(...old);
    newSteps.push(...withIgnoredResult(old, newSections[next] as Step[]).with(0, old[0] as Step));
  }
  return [oldSteps, newSteps];
}
