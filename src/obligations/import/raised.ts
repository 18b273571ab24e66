// Finds the files whose imports must be checked again after a change, although they were not edited themselves.

import { globMatcher } from "../../base/text/glob.js";
import type { ImportChange } from "../../code/imports/affected.js";
import { importsOf } from "../../code/imports/graph.js";
import type { Component, Spec } from "../../dsl/spec.js";
import type { Job } from "../plan.js";
import { memberOf, ownersOf, scopeOf } from "./owners.js";
import { Reach } from "./reach.js";

/** The names of the components that were added, removed or changed in meaning. */
export function changedComponents(before: Spec, after: Spec): Set<string> {
  if (before === after) return new Set();
  const onlyIn = (one: Spec, other: Spec): string[] => {
    const known = new Set(other.components.map(({ key, fingerprint }) => `${key} ${fingerprint}`));
    return one.components.flatMap(({ key, fingerprint, name }) => (known.has(`${key} ${fingerprint}`) ? [] : name));
  };
  return new Set([...onlyIn(before, after), ...onlyIn(after, before)]);
}

/** The files that are in a changed component, import from one, or must never reach one. */
export async function raisedBySpec(
  { head, spec, services }: Job,
  baseSpec: Spec,
  changed: Set<string>,
): Promise<string[]> {
  if (changed.size === 0) return [];
  const now = ownersOf(spec.components);
  const was = ownersOf(baseSpec.components);
  const inChanged = (file: string): boolean => [...now(file), ...was(file)].some(({ name }) => changed.has(name));
  const all = await importsOf(head, services.cache, scopeOf(spec.components).files(head));
  return all.flatMap(({ file, imports }) => {
    if (inChanged(file)) return file;
    const mustAvoidChanged = now(file).some(({ neverReaches }) => neverReaches.some((name) => changed.has(name)));
    if (mustAvoidChanged) return file;
    const targets = imports.flatMap((each) => each.targets);
    return targets.some(({ kind, name }) => kind !== "package" && inChanged(name)) ? file : [];
  });
}

/** The files that an import added elsewhere has put on a cycle or a forbidden chain. */
export async function raisedByChains(spec: Spec, change: ImportChange): Promise<{ files: string[]; reach: Reach }> {
  const owners = ownersOf(spec.components);
  const { before, after } = await change.outlines();
  const was = new Reach(before, owners);
  const reach = new Reach(after, owners);
  const added = after.redone.flatMap((file): Edge[] => {
    const from = after.numbering.of(file);
    const old = new Set(before.runsOf(file));
    return (after.runsOf(file) ?? []).flatMap((to): Edge[] => (old.has(to) ? [] : [[from, to]]));
  });
  if (added.length === 0) return { files: [], reach };
  const nodes = [...onNewChains(spec, was, reach, added), ...onNewCycles(spec, was, reach, added)];
  return { files: nodes.map((node) => after.numbering.files[node] as string), reach };
}

type Edge = [from: number, to: number];

function onNewChains({ components }: Spec, was: Reach, reach: Reach, added: Edge[]): number[] {
  const { runs, numbering } = reach.outline;
  const owners = ownersOf(components);
  const isIn = (node: number, component: Component): boolean =>
    owners(numbering.files[node] as string).includes(component);
  return components.flatMap((component) =>
    component.neverReaches.flatMap((forbidden) => {
      const old = was.leadingTo(forbidden);
      const now = reach.leadingTo(forbidden);
      const member = (node: number): string | undefined => memberOf(component, numbering.files[node] as string);
      const addsChain = added.some(([, to]) => now.has(to));
      // An import that was old debt is judged again if it now leads to more of the forbidden files.
      const leadsFurther = (to: number): boolean =>
        !old.has(to) || (addsChain && reach.entriesFrom(to, forbidden) > was.entriesFrom(to, forbidden));
      const isNewExit = (from: number, to: number): boolean =>
        now.has(to) && (!isIn(to, component) || member(from) !== member(to)) && leadsFurther(to);
      return [...now.keys()].filter((node) => isIn(node, component) && runs[node]?.some((to) => isNewExit(node, to)));
    }),
  );
}

/**
 * A new cycle is reported at the import that closed it, if cycles are forbidden there. Otherwise it is reported at each
 * of its files in which they are.
 */
function onNewCycles({ components, waivers }: Spec, was: Reach, reach: Reach, added: Edge[]): number[] {
  const { runs, numbering } = reach.outline;
  const owners = ownersOf(components);
  const acyclicOwners = (node: number): Component[] =>
    owners(numbering.files[node] as string).filter(({ acyclic }) => acyclic);
  const forbidsCycles = (node: number): boolean =>
    acyclicOwners(node).some(
      ({ key }) =>
        !waivers.some(
          ({ targets, files }) => targets.includes(key) && globMatcher(files)(numbering.files[node] as string),
        ),
    );
  const groupOf = (node: number): number => reach.cycles.groupOf(node);
  const groups = new Set(
    added.flatMap(([from, to]) => (groupOf(from) === groupOf(to) && !forbidsCycles(from) ? groupOf(from) : [])),
  );
  if (groups.size === 0) return [];
  const isNewlyOnCycle = (from: number, to: number): boolean =>
    groupOf(from) === groupOf(to) && was.cycles.groupOf(from) !== was.cycles.groupOf(to);
  return [...runs.keys()].filter(
    (node) =>
      groups.has(groupOf(node)) && acyclicOwners(node).length > 0 && runs[node]?.some((to) => isNewlyOnCycle(node, to)),
  );
}
