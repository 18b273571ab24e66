// Judges a merge commit. It is only blamed for what it adds itself: what is new against every parent, or against the
// merge that git would have made.

import { type Finding, ProvisoError } from "../../base/findings/finding.js";
import type { Spec } from "../../dsl/spec.js";
import { type Merge, mergeOfAll } from "../../repo/merges.js";
import type { Comparison, Parent } from "../comparison.js";
import { isRoot } from "../roots.js";
import { specOf } from "../specs.js";
import { newAgainstAll } from "../verdict/inherit.js";
import { type Judged, withFurther } from "../verdict/judged.js";
import { type Against, type Examination, examine } from "./examine.js";
import { deletedApprovals } from "./signatures.js";

/** Puts the parents that have a spec first, because the first parent's spec names the owners. */
export function governedFirst(comparison: Comparison, prefix: string): Comparison {
  if (comparison.parents.length < 2) return comparison;
  const rank = ({ state }: Parent): number => Number(!isRoot(state, prefix));
  return { ...comparison, parents: comparison.parents.toSorted((a, b) => rank(a) - rank(b)) };
}

/** Narrows `items`, which were found against the first parent. With a `trial` spec, the ratchet does not apply. */
export async function asMerge(
  examination: Examination,
  items: Judged[],
  against: (parent: Parent) => Promise<Against>,
  trial: Spec | undefined,
): Promise<Judged[]> {
  const { session, comparison, head, spec } = examination;
  const silent = { ...examination, shard: undefined, note: () => {} };
  const againstOthers: Judged[][] = [];
  if (items.some(({ blocking }) => blocking))
    for (const other of comparison.parents.slice(1)) againstOthers.push(await examine(silent, await against(other)));
  const merged = newAgainstAll(items, againstOthers);

  const specIn = async ({ state }: Parent): Promise<Spec | undefined> =>
    trial ?? (await specOf(session, state.at(head.prefix))).spec;
  const specsDiffer = new Set(await Promise.all(comparison.parents.map(specIn))).size > 1;
  const rules = spec.rules.filter(({ facts, values }) => facts.join() === "change" && values.length === 0);
  const automatic = specsDiffer || rules.length > 0 ? automaticMerge(examination, specsDiffer) : undefined;
  if (!automatic) return merged;

  // A merge could pick the looser spec of an old commit. That is new against neither parent, but it differs from git's
  // merge.
  const parent = { state: automatic.state };
  const baseSpec = specsDiffer ? await specIn(parent) : undefined;
  const more = async (): Promise<Finding[]> => (trial ? [] : deletedApprovals(automatic.state.at(head.prefix), head));
  const found = await examine(examination, { parent, baseSpec: baseSpec ?? spec, kinds: ["ratchet", "rule"], more });
  // Rules about the change are also compared with git's merge, since each side's work looks new from the other side.
  const keys = new Set<string | undefined>(rules.map(({ key }) => key));
  const isAboutChange = ({ finding }: Judged): boolean => keys.has(finding.declaration);
  // Resolving a conflict differs from git's merge without being new work, so with conflicts those rules add nothing.
  const further = found.filter(
    (item) => item.finding.kind === "ratchet" || (isAboutChange(item) && automatic.conflicts.length === 0),
  );
  const narrowed = [
    ...merged.filter((item) => !isAboutChange(item)),
    ...newAgainstAll(merged.filter(isAboutChange), [found]),
  ];
  return withFurther(narrowed, further);
}

/** The merge that git would make. If git is too old to compute it, that is an error only when the ratchet needs it. */
function automaticMerge({ session, comparison }: Examination, needed: boolean): Merge | undefined {
  const [first, ...others] = comparison.parents.flatMap(({ commit }) => commit ?? []);
  try {
    return first && mergeOfAll(session.repo, first, others);
  } catch (error) {
    if (!needed && error instanceof ProvisoError && error.diagnostic.code === "old-git") return undefined;
    throw error;
  }
}
