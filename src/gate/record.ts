// Judges a change for a hook, and writes the verdict to the ledger.

import { failureReport, isSettled, type Obligation, type Report } from "../base/findings/report.js";
import { holdsSecret } from "../base/text/secrets.js";
import type { Comparison } from "./comparison.js";
import { judgeIn } from "./judge.js";
import type { LedgerEntry, RecordedChange, RecordedFinding } from "./ledger/entry.js";
import { Ledger } from "./ledger/log.js";
import type { GateOptions } from "./options.js";
import type { Session } from "./session.js";
import { currentTier, othersLeases } from "./stages/author.js";

export interface Recorded {
  report: Report;
  /** Whether any spec judged the change. */
  governed: boolean;
  entry?: LedgerEntry;
  /** The entry before it. */
  earlier?: LedgerEntry;
}

export function recordedFindings(obligations: Obligation[]): RecordedFinding[] {
  return obligations
    .filter((obligation) => !isSettled(obligation))
    .map(({ id, kind, name, status, blocking }) => ({ id, kind, name, status, blocking }));
}

function recordedChange(session: Session, comparison: Comparison, hasSecret: boolean): RecordedChange {
  const { head, parents, steps, commits, byAgent, approvals, evidence, leases } = comparison;
  const pendingCommit = steps ? undefined : commits?.[0];
  return {
    base: parents[0]?.state.id ?? session.repo.trees.empty,
    head: head.id,
    parents: parents.flatMap(({ commit }) => commit?.id ?? []),
    commits: steps?.map(({ id }) => id),
    message: hasSecret || holdsSecret(pendingCommit?.message ?? "") ? undefined : pendingCommit?.message,
    author: pendingCommit && session.repo.authorIdentity(),
    byAgent: byAgent || undefined,
    approvals,
    evidence,
    leases: leases?.length ? leases : undefined,
  };
}

/**
 * Which files of a refused change must not be copied to the ledger, because they may hold a secret. Any rule may be
 * looking for secrets, so a file that breaks a rule is withheld. All files are withheld if a secret was found (only the
 * first place is reported), or after an error (the rules may not have run).
 */
function withheldBy({ verdict, obligations }: Report): (file: string) => boolean {
  if (verdict === "error" || obligations.some(({ secret }) => secret)) return () => true;
  const objections = obligations.filter((obligation) => obligation.kind === "rule" && !isSettled(obligation));
  return (file) => objections.some(({ location }) => location?.file === file);
}

export async function judgeAndRecord(
  session: Session,
  hook: string,
  options: GateOptions,
  given: Comparison[],
): Promise<Recorded> {
  const { repo } = session;
  const actor = given[0]?.actor ?? repo.actor();
  const tier = options.authority ? "standard" : currentTier(repo, actor);
  const leases = options.authority ? [] : othersLeases(repo, actor);
  const comparisons = given.map((comparison) => ({ ...comparison, tier, leases }));
  const spec: Record<string, string> = {};
  const onSpec: GateOptions["onSpec"] = (prefix, { id }) => {
    spec[prefix || "."] = id;
  };
  const report = await judgeIn(session, { ...options, onSpec }, comparisons).catch(failureReport);
  if (Object.keys(spec).length === 0 && report.verdict === "pass") return { report, governed: false };

  const ledger = new Ledger(repo.commonDir);
  const findings = recordedFindings(report.obligations);
  const hasSecret = report.obligations.some(({ secret }) => secret);
  const changes = comparisons.map((comparison) => recordedChange(session, comparison, hasSecret));
  try {
    const earlier = ledger.recent(1 << 12).at(-1);
    const passed = report.obligations.length - findings.length;
    const { verdict } = report;
    const entry = ledger.append({
      time: new Date().toISOString(),
      hook,
      actor,
      tier,
      verdict,
      changes,
      spec,
      findings,
      passed,
    });
    if (verdict !== "pass") {
      const { keepRefused } = await import("./ledger/refused.js");
      for (const { head, parents } of comparisons)
        keepRefused(ledger, parents[0]?.state ?? repo.snapshot(), head, withheldBy(report));
    }
    return { report, governed: true, entry, earlier };
  } catch (error) {
    const message = `this verdict is not in the ledger: ${(error as Error).message}`;
    const diagnostics = [...report.diagnostics, { severity: "warning" as const, code: "ledger-unwritable", message }];
    return { report: { ...report, diagnostics }, governed: true };
  }
}
