// Collects everything that `proviso report` shows of one project: its spec, how the code stands against it, and what a
// change does.

import path from "node:path";
import { ProvisoError, type Status } from "../../base/findings/finding.js";
import type { Report } from "../../base/findings/report.js";
import { type Declared, declarationsOf, type Spec } from "../../dsl/spec.js";
import type { TestResult } from "../../engines/test-runner/result.js";
import { type Comparison, comparisonsFor, inFull } from "../../gate/comparison.js";
import { judgeIn } from "../../gate/judge.js";
import type { CheckOptions } from "../../gate/options.js";
import { openProject, type Project } from "../../gate/project.js";
import type { Session } from "../../gate/session.js";
import { NO_SPEC, specOf } from "../../gate/specs.js";
import { jobOf } from "../../gate/stages/discharge.js";
import { hasLapsed } from "../../gate/verdict/waive.js";
import { uncheckedCalls } from "../../obligations/contract/callers.js";
import { headRun } from "../../obligations/evidence/matrix.js";
import { changeBetween } from "../../repo/compare.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { type LedgerView, readLedger } from "../replay/ledger.js";
import { type Architecture, architectureOf, markChanges } from "./architecture.js";
import { type Phases, phasesOf } from "./phases.js";
import { statusesOf, type TraceRow, traceOf } from "./trace.js";

export type OverviewOptions = Pick<CheckOptions, "base" | "head" | "evidence">;

export type Mark = "added" | "changed" | "removed";

export interface ChangeOverview {
  base: string;
  /** What `check --base` says. */
  report: Report;
  files: number;
  commits: number;
  /** The declarations that differ, the removed ones as the base had them. */
  edits: (Pick<Declared, "key" | "name"> & { mark: Mark })[];
}

export interface Overview {
  project: string;
  /** `the work tree`, or the revision. */
  subject: string;
  spec: Spec;
  /** What `check --all` says of the head. */
  standing: Report;
  /** By declaration key. */
  statuses: Record<string, Status>;
  /** By a contract's key, the calls of its function that are not proved to meet its types and `requires`. */
  uncheckedCalls: Record<string, number>;
  change?: ChangeOverview;
  architecture: Architecture;
  trace: TraceRow[];
  testsRan: boolean;
  workflows: Phases[];
  /** Keys of waivers. */
  lapsed: string[];
  /** The files of signed approvals. */
  signatures: string[];
  ledger: LedgerView;
}

interface Subject extends Project {
  comparison: Comparison;
  base?: Snapshot;
}

async function openSubject(session: Session, { base, head }: OverviewOptions): Promise<Subject> {
  const range = base === undefined ? { all: true, head } : { base, head };
  const [comparison] = comparisonsFor(session.repo, range) as [Comparison];
  const project = await openProject(session, comparison.head);
  return { ...project, comparison, base: comparison.parents[0]?.state.at(project.state.prefix) };
}

async function architectureIn({ services }: Session, { state, spec, base }: Subject): Promise<Architecture> {
  const now = await architectureOf(state, spec, services.cache);
  if (!base) return now;
  return markChanges(now, await architectureOf(base, spec, services.cache), spec, changeBetween(base, state, {}).files);
}

/** The component graph alone, which needs no proof and runs nothing. */
export async function readArchitecture(session: Session, options: OverviewOptions): Promise<Architecture> {
  return architectureIn(session, await openSubject(session, options));
}

export async function readOverview(session: Session, options: OverviewOptions): Promise<Overview> {
  const subject = await openSubject(session, options);
  const { state, spec, comparison } = subject;
  const judged = async (what: Comparison): Promise<Report> => {
    const report = await judgeIn(session, { evidence: options.evidence }, [what]);
    const error = report.diagnostics.find(({ severity }) => severity === "error");
    if (error) throw new ProvisoError(error.code, error.message, error.help, error.location);
    return report;
  };
  const standing = await judged(inFull(comparison.head, comparison.time));
  const statuses = statusesOf(standing.obligations);
  const testsRan = options.evidence !== false;
  const workflows: Phases[] = [];
  for (const workflow of spec.workflows) workflows.push(await phasesOf(session, workflow));
  const { workTree, gitDir } = session.repo;
  return {
    project: path.basename(path.join(workTree ?? gitDir, state.prefix)),
    subject: options.head ?? (options.base === undefined ? "the work tree" : "HEAD"),
    spec,
    standing,
    statuses,
    uncheckedCalls: Object.fromEntries(
      spec.contracts.map((contract) => [
        contract.key,
        uncheckedCalls({ head: state, services: session.services }, contract, standing.obligations),
      ]),
    ),
    change: subject.base && {
      base: options.base ?? "",
      report: await judged(comparison),
      files: changeBetween(subject.base, state, {}).files.length,
      commits: comparison.commits?.length ?? 0,
      edits: editsBetween((await specOf(session, subject.base)).spec ?? NO_SPEC, spec),
    },
    architecture: await architectureIn(session, subject),
    trace: traceOf(spec, statuses, testsRan ? await testResults(session, subject) : []),
    testsRan,
    workflows,
    lapsed: spec.waivers.filter(({ until }) => hasLapsed(until, comparison.time)).map(({ key }) => key),
    signatures: state.paths("spec/approvals"),
    ledger: readLedger(session, 0),
  };
}

/** The gate has just run these tests, so the results come from the cache. */
async function testResults({ services }: Session, { state, spec }: Subject): Promise<TestResult[]> {
  const job = jobOf({
    head: state,
    spec,
    services,
    settings: { z3: false, evidence: "all", tier: "standard" },
    note: () => {},
  });
  const results: TestResult[][] = [];
  for (const evidence of spec.requirements.length > 0 ? spec.evidence : []) {
    if (evidence.report === "junit") results.push((await headRun(job, evidence)).tests ?? []);
  }
  return results.flat();
}

function editsBetween(base: Spec, head: Spec): ChangeOverview["edits"] {
  const before = new Map(declarationsOf(base).map((declaration) => [declaration.key, declaration]));
  const edits = declarationsOf(head).flatMap(({ key, name, fingerprint }): ChangeOverview["edits"] => {
    const old = before.get(key);
    before.delete(key);
    return old?.fingerprint === fingerprint ? [] : [{ key, name, mark: old ? "changed" : "added" }];
  });
  return [...edits, ...[...before.values()].map(({ key, name }) => ({ key, name, mark: "removed" as const }))];
}
