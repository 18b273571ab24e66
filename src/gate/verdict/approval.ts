// Applies an owner's approval or override to a finding, or else a `Needs-Approval` request for one.

import { globMatcher } from "../../base/text/glob.js";
import type { Owner } from "../../dsl/spec.js";
import { annotate, type Judged, settle } from "./judged.js";

/** An owner's decision on the one item that has this digest. */
export interface Grant {
  digest: string;
  kind: "approve" | "override";
  by: string;
  reason?: string;
}

/** `defer`: the message is not known yet. `request`: asking is enough. `require`: merges are decided here. */
export type ApprovalStage = "defer" | "request" | "require";

export interface Standing {
  stage: ApprovalStage;
  /** The reason that a `Needs-Approval` trailer gives. */
  request: string | undefined;
  /** There is nobody to ask, and the change does nothing but name the first owner. */
  trailerSuffices: boolean;
}

const BY_TRAILER = "the Needs-Approval trailer";

export function ownersFor({ concerns = [] }: Judged, owners: Owner[]): Owner[] {
  return owners.filter(
    ({ scope }) => scope === undefined || concerns.some((files) => files.length > 0 && files.every(globMatcher(scope))),
  );
}

/** The grants must come from owners who may decide this item. */
export function applyGrants(item: Judged, grants: Grant[]): Judged {
  if (!item.blocking) return item;
  const pending = item.finding.status === "needs-approval";
  const grant = grants.find(
    ({ digest, kind, reason }) =>
      digest === item.digest && (pending ? kind === "approve" : kind === "override" && reason?.trim()),
  );
  if (!grant) return item;
  if (pending) return { ...settle(item, "approved"), approvedBy: grant.by };
  if (!item.sealed) return { ...settle(item, "overridden", `Overridden: ${grant.reason}`), approvedBy: grant.by };
  const refused = annotate(item, `${grant.by} overrode this, but a sealed declaration cannot be overridden.`);
  return { ...refused, finding: { ...refused.finding, status: "refuted" } };
}

export function applyRequest(item: Judged, { stage, request, trailerSuffices }: Standing): Judged {
  if (!item.blocking || item.finding.status !== "needs-approval") return item;
  if (stage === "defer") return settle(item, "deferred");
  if (request === undefined) return item;
  if (trailerSuffices) return { ...settle(item, "approved", `The reason given: ${request}`), approvedBy: BY_TRAILER };
  const { finding } = annotate(item, `Approval was asked for: ${request}`);
  const help =
    "The `Needs-Approval` trailer has asked an owner. Wait for their approval, or mend the change so that it needs none.";
  return { ...item, finding: { ...finding, help }, blocking: stage === "require" };
}
