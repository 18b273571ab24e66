// A finding while the gate is deciding whether it blocks, and the steps that change it.
import type { Finding, Status } from "../../base/findings/finding.js";
import type { Snapshot } from "../../repo/snapshot.js";

/** A finding on its way to a verdict. */
export interface Judged {
  finding: Finding;
  blocking: boolean;
  digest?: string;
  sealed?: boolean;
  approvedBy?: string;
  /** The commit that raised it, and that commit's state, where it is not the head. */
  commit?: string;
  state?: Snapshot;
  /** An owner of some files only may decide it if they own every file of one of these groups. */
  concerns?: string[][];
}

export function fails({ status }: Finding): boolean {
  return status === "refuted" || status === "unknown" || status === "needs-approval";
}

export function raised(finding: Finding): Judged {
  return { finding, blocking: fails(finding) && !finding.warning };
}

export function annotate(item: Judged, line: string): Judged {
  return { ...item, finding: { ...item.finding, details: [...(item.finding.details ?? []), line] } };
}

/** The item no longer blocks. */
export function settle(item: Judged, status: Status, why?: string): Judged {
  const { finding } = why === undefined ? item : annotate(item, why);
  return { ...item, blocking: false, finding: { ...finding, status, warning: undefined } };
}

/** Merges in the findings of a second check of the same change: those that are new, and those that only block there. */
export function withFurther(items: Judged[], further: Judged[]): Judged[] {
  const known = new Set(items.map(({ finding }) => finding.id));
  const blocked = new Set(items.filter(({ blocking }) => blocking).map(({ finding }) => finding.id));
  const added = further.filter(
    ({ finding, blocking }) => !known.has(finding.id) || (blocking && !blocked.has(finding.id)),
  );
  const replaced = new Set(added.map(({ finding }) => finding.id));
  return [...items.filter(({ finding, commit }) => commit !== undefined || !replaced.has(finding.id)), ...added];
}
