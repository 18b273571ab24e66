// Finds everything that one project root's head raises against one parent, and applies waivers and old debt. Owners'
// approvals come later, in decide.ts.

import type { Diagnostic, Finding, Kind } from "../../base/findings/finding.js";
import type { Spec } from "../../dsl/spec.js";
import { KINDS, type KindEntry } from "../../obligations/kinds.js";
import type { Job, Settings } from "../../obligations/plan.js";
import { inShard, type Shard } from "../../obligations/shard.js";
import { type Authorship, changeBetween } from "../../repo/compare.js";
import { backThrough } from "../../repo/renames.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Comparison, Parent } from "../comparison.js";
import type { GateOptions } from "../options.js";
import type { Session } from "../session.js";
import { identify } from "../verdict/identify.js";
import { inherit, isTakenIn, mayBeInherited } from "../verdict/inherit.js";
import { fails, type Judged, raised, settle } from "../verdict/judged.js";
import { waive } from "../verdict/waive.js";
import type { Budget } from "./budget.js";
import { discharge, jobOf } from "./discharge.js";
import { present } from "./present.js";
import { isNewApproval } from "./signatures.js";

export interface Examination {
  session: Session;
  comparison: Comparison;
  /** Seen from the root. */
  head: Snapshot;
  spec: Spec;
  settings: Settings;
  shard: Shard | undefined;
  budget?: Budget;
  onRefuted?: GateOptions["onRefuted"];
  note(diagnostic: Diagnostic): void;
}

/** The parent that the head is compared with. */
export interface Against {
  parent: Parent;
  baseSpec: Spec;
  /** Only these kinds. */
  kinds?: Kind[];
  /** Findings that the gate itself adds, such as a deleted approval. */
  more?(job: Job): Promise<Finding[]>;
}

function jobFor(examination: Examination, head: Snapshot, diff?: { base: Snapshot; baseSpec: Spec } & Authorship): Job {
  const { session, spec, settings, note, shard } = examination;
  const parts = {
    head,
    spec,
    settings,
    note,
    shard,
    budget: examination.budget?.size.work,
    services: session.services,
  };
  if (!diff) return jobOf(parts);
  const { base, baseSpec } = diff;
  return jobOf({
    ...parts,
    diff: {
      base,
      baseSpec,
      change: changeBetween(base, head, { ...diff, ignores: (file) => isNewApproval(base, head, file) }),
    },
  });
}

export async function examine(examination: Examination, against?: Against): Promise<Judged[]> {
  const { comparison, head, shard } = examination;
  const kinds = KINDS.filter(({ kind }) => against?.kinds?.includes(kind) ?? true);
  if (!against) return dischargeAndExcuse(examination, jobFor(examination, head), kinds);
  const { commits, byAgent, steps } = comparison;
  const job = jobFor(examination, head, {
    base: against.parent.state.at(head.prefix),
    baseSpec: against.baseSpec,
    commits,
    byAgent,
  });
  const more = against.more && inShard("gate", shard) ? await against.more(job) : [];
  const items = await dischargeAndExcuse(
    examination,
    job,
    steps ? kinds.filter(({ perCommit }) => !perCommit) : kinds,
    more,
  );
  // Some kinds, such as `preserve`, depend on the commit's message, and so are checked commit by commit.

  const { repo } = examination.session;
  for (const commit of steps?.filter(({ parents }) => parents.length <= 1) ?? []) {
    const state = repo.snapshot(commit.tree).at(head.prefix);
    const before = repo.snapshot(commit.parents[0] && repo.commit(commit.parents[0]).tree).at(head.prefix);
    const step = jobFor(examination, state, { base: before, baseSpec: against.baseSpec, commits: [commit] });
    const found = await dischargeAndExcuse(
      examination,
      step,
      kinds.filter(({ perCommit }) => perCommit),
    );
    items.push(...found.map((item) => ({ ...item, commit: commit.id, state })));
  }
  return items;
}

/**
 * Discharges the job, and applies waivers. Failures are then looked for in the base: those that it has too are old
 * debt.
 */
async function dischargeAndExcuse(
  examination: Examination,
  job: Job,
  kinds: KindEntry[],
  more: Finding[] = [],
): Promise<Judged[]> {
  const { budget } = examination;
  const onDecided = (decided: Finding[]): void => announce(examination, job, decided);
  const findings = [...more, ...(await discharge(job, kinds, { budget, onDecided }))];
  if (!findings.some(fails)) return findings.map(raised);
  const oldPathOf = backThrough(job.diff?.change.files ?? []);
  const items = identify(findings.map(raised), job).map((item) =>
    waive(item, job.spec, examination.comparison.time, oldPathOf),
  );
  const debts = items.map(({ finding }) => finding).filter(mayBeInherited);
  if (!job.diff || debts.length === 0 || job.diff.base.id === examination.session.repo.trees.empty) return items;

  const declarations = debts.map(({ declaration }) => declaration);
  const focus = {
    files: new Set(debts.flatMap(({ debt }) => debt?.files.map(oldPathOf) ?? [])),
    subjects: debts.flatMap(({ debt }) => debt?.subject ?? []),
    declarations: declarations.every((key) => key !== undefined) ? new Set(declarations) : undefined,
  };
  const before = jobOf({ ...job, head: job.diff.base, diff: undefined, shard: undefined, focus, note: () => {} });
  const inBase = await discharge(
    before,
    kinds.filter(({ kind }) => debts.some((debt) => debt.kind === kind)),
    { budget: budget?.forOldDebt },
  );
  const { baseSpec } = job.diff;
  const judged = inherit(
    items,
    inBase.filter((finding) => !isTakenIn(finding, baseSpec, job.spec)),
    oldPathOf,
  );
  const undecided = inBase.filter(({ overBudget }) => overBudget);
  return judged.map((item) => deferIfMaybeOld(item, undecided, oldPathOf));
}

/** Defers a failure if the budget ran out before we knew whether the base has it too. It must not block as new. */
function deferIfMaybeOld(item: Judged, undecided: Finding[], oldPathOf: (path: string) => string): Judged {
  const { finding } = item;
  const files = mayBeInherited(finding) ? (finding.debt?.files.map(oldPathOf) ?? []) : [];
  const isOpen = undecided.some(
    ({ declaration, location }) => declaration === finding.declaration && files.includes(location?.file ?? ""),
  );
  if (!isOpen) return item;
  const message = `${finding.message}; whether that is old debt does not fit this hook's budget`;
  return settle({ ...item, finding: { ...finding, message, overBudget: true } }, "deferred");
}

/** Reports a task's first refutation early, if no waiver, old debt or merged branch can excuse it. */
function announce({ onRefuted, comparison, head }: Examination, job: Job, findings: Finding[]): void {
  if (!onRefuted || comparison.parents.length > 1) return;
  const finding = findings.find((each) => each.status === "refuted" && !(job.diff && mayBeInherited(each)));
  if (!finding) return;
  const oldPathOf = backThrough(job.diff?.change.files ?? []);
  for (const item of identify([raised(finding)], job))
    if (waive(item, job.spec, comparison.time, oldPathOf).blocking)
      onRefuted({ ...present(item, head), excerpt: undefined });
}
