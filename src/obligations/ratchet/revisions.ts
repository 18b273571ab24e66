// Pairs up the declarations of the base's spec and the head's. `TABLE` says, for each kind of declaration, how an edit,
// an addition and a removal are judged.

import { type Declared, declarationsOf, type Spec, type Waiver, type Workflow } from "../../dsl/spec.js";
import { sourceOf } from "../rule/shape.js";
import { newlyAssumed } from "./assume.js";
import { comparePolicies } from "./call-rule.js";
import { compareComponents } from "./component.js";
import { loosenedRules } from "./component-rules.js";
import { compareContracts, narrowsPreserve } from "./contract.js";
import { widerType } from "./implications.js";
import { pathWeakening } from "./paths.js";
import {
  compareEvidence,
  compareFeatures,
  compareOwners,
  comparePipelines,
  comparePreserves,
  compareRequirements,
  describeOwner,
  newEnvironment,
} from "./records.js";
import { beyond, type Comparer, type Edit, type Weakening, when } from "./row.js";
import { compareRules, compareValues } from "./rule.js";

/** One declaration that was added, removed or changed. */
export interface Revision {
  noun: string;
  before?: Declared;
  after?: Declared;
  /** For an added or a removed declaration, a message is a whole sentence. */
  weakenings(edit: Edit): Weakening[] | Promise<Weakening[]>;
}

type List = Exclude<keyof Spec, "id" | "sources">;

interface Entry<T> {
  noun: string;
  changed: Comparer<T>;
  added?(after: T, edit: Edit): Weakening[] | Promise<Weakening[]>;
  /** By default it needs approval. */
  removed?(before: T, edit: Edit): Weakening[] | Promise<Weakening[]>;
  /** Whether `after` is what became of `before`, though their keys differ. */
  became?(before: T, after: T, renamed: Edit["renamed"]): boolean;
}

const harmless = (): Weakening[] => [];

/**
 * A type or a define is inlined wherever it is used, and its users are compared. So it only needs a check of its own if
 * it is sealed.
 */
function inlined<T extends Declared>(noun: string, wider: Comparer<T> = harmless): Entry<T> {
  return {
    noun,
    changed: async (before, after, edit) =>
      before.sealed ? [...(await wider(before, after, edit)), ...(await weakerUses(before, edit))] : [],
    removed: (before) => when(before.sealed, `${noun} \`${before.name}\` is removed`),
  };
}

/**
 * Whether an edit to a type loosens the spec depends on its use: a narrower type makes a result stricter, but a
 * parameter laxer.
 */
async function weakerUses({ key }: Declared, edit: Edit): Promise<Weakening[]> {
  const uses = (declared?: Declared): boolean =>
    !!declared?.refers.includes(key) && !/^(type|define):/.test(declared.key);
  const users = declarationsOf(edit.baseSpec).filter(uses);
  const revisions = revisionsOf(edit);
  const found: Weakening[] = [];
  for (const user of users) {
    const revision = revisions.find(({ before }) => before === user);
    const successor = revision ? revision.after : declarationsOf(edit.spec).find((each) => each.key === user.key);
    if (!uses(successor)) found.push({ message: `\`${user.name}\` no longer uses it` });
    for (const each of (await revision?.weakenings(edit)) ?? [])
      found.push({ ...each, message: `in \`${user.name}\`, ${each.message}`, at: undefined });
  }
  return users.length > 0
    ? found
    : [{ message: "nothing uses it that could show the edit to be stricter", undecided: true }];
}

function withOnlySealedRules(edit: Edit): Edit {
  return { ...edit, baseSpec: { ...edit.baseSpec, rules: edit.baseSpec.rules.filter(({ sealed }) => sealed) } };
}

const compareWorkflows: Comparer<Workflow> = async (before, after, { solver, renamed }) =>
  (await import("../workflow/ratchet.js")).workflowWeakenings(before, after, solver, renamed);

/** The paths that a waiver newly covers. The base's waivers of the same name count together, however they are split. */
function newlyWaived(waiver: Waiver, { baseSpec }: Edit): Weakening[] {
  const { name, files, targets, until } = waiver;
  const existing = new Set(declarationsOf(baseSpec).map(({ key }) => key));
  const isNewContract = (key: string): boolean => key.startsWith("contract:") && !existing.has(key);
  const covering = baseSpec.waivers.filter((old) => {
    const lastsAsLong = old.until === undefined || (until !== undefined && until <= old.until);
    const wasTarget = (key: string): boolean =>
      old.targets.includes(key) || (isNewContract(key) && targets.length <= old.targets.length);
    return old.name === name && lastsAsLong && targets.every(wasTarget);
  });
  const word = (path: string): string => `\`${name}\` is now waived for ${path}${until ? ` until ${until}` : ""}`;
  return pathWeakening({ within: [files], outside: covering.map((old) => old.files), word });
}

const TABLE: { [Name in List]: Entry<Spec[Name][number]> } = {
  uses: { noun: "use", changed: harmless, became: (before, after, renamed) => renamed(before.source) === after.source },
  owners: {
    noun: "owner",
    changed: compareOwners,
    added: (owner) => [{ message: `\`${owner.name}\` becomes an owner`, details: describeOwner(owner) }],
  },
  requirementSources: {
    noun: "requirements from",
    changed: harmless,
    removed: ({ files }, { spec }) =>
      pathWeakening({
        within: [files],
        outside: spec.requirementSources.map((source) => source.files),
        word: (path) => `requirements are no longer read from ${path}`,
      }),
  },
  requirements: { noun: "requirement", changed: compareRequirements },
  components: {
    noun: "component",
    changed: compareComponents,
    added: async (component, edit) =>
      (await loosenedRules(undefined, component, edit)).map((found) => ({
        ...found,
        message: `component \`${component.name}\` is new, and ${found.message}`,
      })),
    removed: async (component, edit) => [
      { message: `component \`${component.name}\` is removed` },
      // Its removal needs approval anyway, so only a seal adds anything.
      ...(await loosenedRules(component, undefined, withOnlySealedRules(edit))).map((found) => ({
        ...found,
        message: `component \`${component.name}\` is removed, and ${found.message}`,
      })),
    ],
  },
  waivers: {
    noun: "waiver of",
    changed: (_, after, edit) => newlyWaived(after, edit),
    added: newlyWaived,
    removed: harmless,
  },
  types: inlined("type", (before, after, { solver }) => widerType("it", before.type, after.type, solver)),
  defines: inlined("define"),
  contracts: {
    noun: "contract",
    changed: compareContracts,
    added: narrowsPreserve,
    became: (before, after) => before.name === after.name,
  },
  assumes: {
    noun: "assume",
    changed: (_, after, edit) => newlyAssumed(after, edit),
    added: newlyAssumed,
    removed: harmless,
  },
  policies: { noun: "policy", changed: comparePolicies },
  values: {
    noun: "value",
    changed: compareValues,
    became: (before, after, renamed) => sourceOf({ ...before, file: renamed(before.file) }) === sourceOf(after),
  },
  rules: { noun: "rule", changed: compareRules },
  pipelines: { noun: "pipeline", changed: comparePipelines },
  features: { noun: "feature", changed: compareFeatures },
  evidence: {
    noun: "evidence",
    changed: compareEvidence,
    added: (evidence, { baseSpec }) =>
      newEnvironment(evidence, baseSpec).map(({ message }) => ({
        message: `evidence \`${evidence.name}\` is new, and ${message}`,
      })),
  },
  preserves: { noun: "preserve", changed: comparePreserves },
  workflows: { noun: "workflow", changed: compareWorkflows },
};

const linksOf = (declaration: Declared): string[] => (declaration as { satisfies?: string[] }).satisfies ?? [];

function revisionsIn<T extends Declared>(entry: Entry<T>, olds: T[], news: T[], renamed: Edit["renamed"]): Revision[] {
  const { noun, changed, added = harmless, became } = entry;
  const removed = entry.removed ?? (({ name }: T) => [{ message: `${noun} \`${name}\` is removed` }]);
  const oldKeys = new Set(olds.map(({ key }) => key));
  const byKey = new Map(news.map((after) => [after.key, after]));
  const unpaired = new Set(news.filter(({ key }) => !oldKeys.has(key)));
  const revisions = olds.flatMap((before): Revision[] => {
    const successors =
      became && !byKey.has(before.key) ? [...unpaired].filter((after) => became(before, after, renamed)) : [];
    const after =
      byKey.get(before.key) ??
      successors.find((successor) => fileOf(successor) === renamed(fileOf(before))) ??
      successors[0];
    if (!after) return [{ noun, before, weakenings: (edit) => removed(before, edit) }];
    unpaired.delete(after);
    if (before.fingerprint === after.fingerprint)
      return before.sealed && !after.sealed ? [{ noun, before, after, weakenings: harmless }] : [];
    const links = beyond(linksOf(before), linksOf(after), (ids) => `it no longer satisfies ${ids}`);
    return [{ noun, before, after, weakenings: async (edit) => [...(await changed(before, after, edit)), ...links] }];
  });
  return [
    ...revisions,
    ...[...unpaired].map((after) => ({ noun, after, weakenings: (edit: Edit) => added(after, edit) })),
  ];
}

const fileOf = (declaration: Declared): string => (declaration as { file?: string }).file ?? "";

export function revisionsOf({ baseSpec, spec, renamed }: Omit<Edit, "solver">): Revision[] {
  return (Object.keys(TABLE) as List[]).flatMap((list) =>
    revisionsIn<Declared>(TABLE[list] as Entry<Declared>, baseSpec[list], spec[list], renamed),
  );
}
