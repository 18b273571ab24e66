// Decides whether a change calls for a run of some evidence, and whether this stage may run it.
import type { Evidence, Feature, Spec } from "../../dsl/spec.js";
import { rolesOf } from "../../engines/test-runner/inputs.js";
import type { Job } from "../plan.js";

export function isRaised({ spec, diff, focus }: Job, evidence: Evidence): boolean {
  if (focus?.declarations && !focus.declarations.has(evidence.key)) return false;
  if (!diff) return true;
  const before = diff.baseSpec.evidence.find(({ key }) => key === evidence.key);
  return (
    before?.fingerprint !== evidence.fingerprint ||
    [...diff.change.touched].some(rolesOf(evidence).isInput) ||
    spec.features.some((feature) => newlyDelivered(feature, diff.baseSpec).length > 0)
  );
}

export function mayRun({ settings }: Job, evidence: Evidence): boolean {
  return settings.evidence === "all" || settings.evidence === evidence.stage;
}

/** The requirements that a feature delivers and did not in the base. */
export function newlyDelivered(feature: Feature, baseSpec: Spec): string[] {
  if (feature.status !== "delivered") return [];
  const before = baseSpec.features.find(({ key, status }) => key === feature.key && status === "delivered");
  return feature.delivers.filter((id) => !before?.delivers.includes(id));
}
