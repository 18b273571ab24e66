// The table of all kinds of obligation. The gate runs each kind whose `applies` is true for a job.
import type { Kind } from "../base/findings/finding.js";
import type { Job, Planner } from "./plan.js";

export interface KindEntry {
  kind: Kind;
  /** A cheap test, so that a kind's code loads only for a spec that needs it. */
  applies(job: Job): boolean;
  load(): Promise<{ plan: Planner }>;
  /** Handed each commit of a pull request against its parent, rather than the whole diff. */
  perCommit?: boolean;
}

export const KINDS: KindEntry[] = [
  {
    kind: "ratchet",
    applies: ({ spec, diff }) => diff !== undefined && diff.baseSpec !== spec,
    load: () => import("./ratchet/plan.js"),
  },
  { kind: "import", applies: ({ spec }) => spec.components.length > 0, load: () => import("./import/plan.js") },
  {
    kind: "contract",
    applies: ({ spec }) => spec.contracts.length + spec.assumes.length > 0,
    load: () => import("./contract/plan.js"),
  },
  {
    kind: "contract",
    applies: ({ spec }) => spec.contracts.some(({ checksCallers, requires }) => checksCallers || requires.length > 0),
    load: () => import("./contract/callers.js"),
  },
  { kind: "policy", applies: ({ spec }) => spec.policies.length > 0, load: () => import("./policy/plan.js") },
  {
    kind: "rule",
    applies: ({ spec }) => spec.rules.length + spec.values.length > 0,
    load: () => import("./rule/plan.js"),
  },
  { kind: "workflow", applies: ({ spec }) => spec.workflows.length > 0, load: () => import("./workflow/plan.js") },
  { kind: "pipeline", applies: ({ spec }) => spec.pipelines.length > 0, load: () => import("./pipeline/plan.js") },
  { kind: "evidence", applies: ({ spec }) => spec.evidence.length > 0, load: () => import("./evidence/plan.js") },
  { kind: "trace", applies: ({ spec }) => spec.features.length > 0, load: () => import("./trace/plan.js") },
  {
    kind: "preserve",
    applies: ({ spec, diff }) => diff !== undefined && spec.preserves.length > 0,
    load: () => import("./preserve/plan.js"),
    perCommit: true,
  },
  {
    kind: "trace",
    applies: ({ diff }) => diff?.change.commits?.some((commit) => commit.trailers.feature !== undefined) ?? false,
    load: () => import("./scope/plan.js"),
    perCommit: true,
  },
];
