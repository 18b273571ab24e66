// Looks up the trust tier of a change's author, and the claims that other actors hold. Both come from local records and
// are only advisory, so the check that decides merges ignores them.

import type { Finding } from "../../base/findings/finding.js";
import type { Spec } from "../../dsl/spec.js";
import type { Change } from "../../repo/change.js";
import type { Repository } from "../../repo/repository.js";
import type { Tier } from "../ledger/entry.js";
import { isLive, type Lease, scopeMatcher } from "../ledger/lease.js";
import { readLeases } from "../ledger/leases.js";
import { Ledger } from "../ledger/log.js";
import { tierOf } from "../ledger/summary.js";

/** Tiers are computed from this much of the ledger's end, so that a long ledger costs no more than a short one. */
const TIER_BYTES = 256 << 10;
/** The rule name under which the ledger records attempts to skip the gate. */
const SKIP = "skipping-the-gate";
const REPEAT_MS = 1000;

export function currentTier(repo: Repository, actor?: string): Tier {
  try {
    const entries = new Ledger(repo.commonDir).recent(TIER_BYTES);
    return entries.length === 0 ? "standard" : tierOf(entries, actor ?? repo.actor());
  } catch {
    // An unreadable ledger is treated like an empty one.
    return "standard";
  }
}

export function othersLeases(repo: Repository, actor?: string): Lease[] {
  return readLeases(repo).filter((lease) => isLive(lease, Date.now()) && lease.actor !== (actor ?? repo.actor()));
}

/** Why the present actor may not write a file or a folder, which is named from the repository's top. */
export function claimOnPath(repo: Repository, file: string): string | undefined {
  const lease = othersLeases(repo).find((each) => [file, `${file}/any`].some(scopeMatcher(each)));
  return lease && heldBy(lease, file);
}

function heldBy({ feature, actor, until }: Lease, file: string): string {
  return `\`${file}\` belongs to \`${feature}\`, which ${actor} holds until ${until}`;
}

/**
 * Records an agent's attempt to skip the gate. It lowers the tier as a refused commit does. The command is not stored.
 */
export function recordRefusal(repo: Repository, reason: string): void {
  const ledger = new Ledger(repo.commonDir);
  const actor = repo.actor();
  const id = `rule:${SKIP}:${reason.slice(0, 200)}`;
  // An agent that reads two agents' settings fires each hook twice.
  const last = ledger.recent(1 << 12).at(-1);
  if (last?.actor === actor && last.findings[0]?.id === id && Date.now() - Date.parse(last.time) < REPEAT_MS) return;
  ledger.append({
    time: new Date().toISOString(),
    hook: "before-tool",
    actor,
    tier: currentTier(repo, actor),
    verdict: "blocked",
    changes: [],
    spec: {},
    findings: [{ id, kind: "rule", name: SKIP, status: "refuted", blocking: true }],
    passed: 0,
  });
}

export function claimViolations(leases: Lease[], prefix: string, spec: Spec, change: Change): Finding[] {
  return leases
    .filter(({ root }) => root === prefix)
    .flatMap((lease) => {
      const inside = scopeMatcher({ ...lease, root: "" });
      const files = change.files.filter(({ path, oldPath }) => inside(path) || inside(oldPath));
      const declaredAt = spec.features.find(({ name }) => name === lease.feature)?.at;
      return files.map(({ path }) => ({
        id: `claim:${lease.feature}:${path}`,
        kind: "claim",
        name: lease.feature,
        status: "refuted",
        engine: "fold",
        message: heldBy(lease, path),
        help: "Leave these files until the claim ends. `proviso next` lists the features that are free.",
        location: { file: path, line: 1, column: 1 },
        declaredAt: declaredAt && { file: declaredAt.file, line: declaredAt.line, column: declaredAt.column },
      }));
    });
}
