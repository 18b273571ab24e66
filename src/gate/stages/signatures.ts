// Reads and verifies the signed approvals in `spec/approvals/`.
import path from "node:path";
import type { Diagnostic, Finding } from "../../base/findings/finding.js";
import type { Owner } from "../../dsl/spec.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { isRoot } from "../roots.js";
import type { Grant } from "../verdict/approval.js";
import {
  APPROVALS,
  type Approval,
  MAX_APPROVAL_BYTES,
  NAMESPACE,
  parseApproval,
  signedText,
} from "../verdict/statement.js";

function readApproval(state: Snapshot, file: string): Approval | string {
  if (state.entry(file)?.kind !== "file") return "it is not a file";
  return (state.size(file) ?? 0) > MAX_APPROVAL_BYTES ? "it is too large" : parseApproval(state.text(file) ?? "");
}

function signedTexts(state: Snapshot): Set<string> {
  const approvals = state.paths(APPROVALS).map((file) => readApproval(state, file));
  return new Set(approvals.flatMap((approval) => (typeof approval === "string" ? [] : signedText(approval))));
}

/** Whether a file is a newly added approval. It is left out of the change, or adding it would alter what was signed. */
export function isNewApproval(base: Snapshot, head: Snapshot, file: string): boolean {
  const root = /^(.*\/)?spec\/approvals\/[^/]+\.json$/.exec(file);
  if (!root || !isRoot(base, path.posix.join(base.prefix, root[1] ?? "").replace(/^\.\/?$/, ""))) return false;
  return base.entry(file) === undefined && typeof readApproval(head, file) !== "string";
}

/** Refutes the deletion of an approval. Each counts only once, and a deleted one could be added and used again. */
export function deletedApprovals(base: Snapshot, head: Snapshot): Finding[] {
  if (base.entry(APPROVALS)?.id === head.entry(APPROVALS)?.id) return [];
  const kept = signedTexts(head);
  return base.paths(APPROVALS).flatMap((file): Finding[] => {
    const approval = head.entry(file)?.id === base.entry(file)?.id ? "kept" : readApproval(base, file);
    if (typeof approval === "string" || kept.has(signedText(approval))) return [];
    const message = `the approval \`${file}\` was deleted or altered`;
    const help = "Restore it, in a revert too. Signed approvals are kept, so that none can be used twice.";
    return [
      {
        id: `ratchet:approval:${file}`,
        kind: "ratchet",
        name: file,
        status: "refuted",
        engine: "fold",
        message,
        help,
        location: { file, line: 1, column: 1 },
      },
    ];
  });
}

/** The grants of the signatures that `tip` has and `base` lacks. The signer must be an owner in the base's spec. */
export async function signedGrants(
  base: Snapshot,
  tip: Snapshot,
  owners: Owner[],
  wanted: ReadonlySet<string>,
  note: (diagnostic: Diagnostic) => void,
): Promise<Grant[]> {
  const files = tip.paths(APPROVALS).filter((file) => file.endsWith(".json") || file.endsWith(".sig"));
  const isNew = (file: string): boolean => tip.entry(file)?.id !== base.entry(file)?.id;
  if (files.length === 0 || (wanted.size === 0 && !files.some(isNew))) return [];
  const { verify } = await import("../../base/platform/ssh.js");
  const spent = signedTexts(base);
  return files.flatMap((file) => {
    const refuse = (code: string, cause: string): [] => {
      const help = "Ask an owner to look at the change and approve it as it is now.";
      note({
        severity: "warning",
        code,
        message: `\`${file}\` approves nothing: ${cause}`,
        help,
        location: { file, line: 1, column: 1 },
      });
      return [];
    };
    const approval = readApproval(tip, file);
    if (typeof approval === "string") return isNew(file) ? refuse("corrupt-approval", approval) : [];
    const relevant = approval.items.some(({ digest }) => wanted.has(digest));
    if (spent.has(signedText(approval)))
      return relevant ? refuse("reused-approval", "the base already has this signature, and each counts once") : [];
    if (wanted.size === 0) return [];
    const owner = owners.find(({ name }) => name === approval.owner);
    if (!owner)
      return relevant ? refuse("foreign-approval", `\`${approval.owner}\` is not an owner in the base's spec`) : [];
    if (!verify(signedText(approval), NAMESPACE, approval.signature, owner.keys)) {
      return refuse(
        "foreign-approval",
        `it was altered, or not signed with a key of \`${owner.name}\` in the base's spec`,
      );
    }
    return approval.items.map(({ digest, kind, reason }) => ({ digest, kind, reason, by: owner.name }));
  });
}
