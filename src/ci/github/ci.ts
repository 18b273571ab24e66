// `proviso ci` on GitHub Actions: finds the pull request, judges it, and publishes the verdict.
//
// Two jobs run it. The trusted job can write, and never runs the pull request's code. The evidence job runs the tests,
// and has no secrets. A new approval starts only the trusted job, which then has GitHub run the evidence job again.

import { type Diagnostic, ProvisoError } from "../../base/findings/finding.js";
import { failureReport, type Report, reportOf, withDiagnostics } from "../../base/findings/report.js";
import { TRUSTED_CHECK } from "../../base/platform/github-names.js";
import { type CiOptions, judgeProposal } from "../../gate/ci.js";
import type { GateOptions } from "../../gate/options.js";
import { grantsFrom } from "./approvals.js";
import { authorsOf } from "./authors.js";
import { Check, reportName } from "./check.js";
import { type Client, connect, explained } from "./client.js";
import { People } from "./people.js";
import { rerunEvidence } from "./rerun.js";
import { type Decisions, decisionsOn } from "./reviews-and-comments.js";
import { redacted, SET_TOKEN, type WorkflowRun } from "./run.js";
import { entriesAhead, type Pull, prepareBase, readPull, type Subject, subjectsOf } from "./subject.js";

/** How often a pull request is judged, at most, if its title or body keeps changing during the run. */
const MAX_ATTEMPTS = 3;

export interface GithubOptions extends CiOptions {
  name?: string;
}

export interface CheckOutcome {
  report: Report;
  /** The findings are on the pull request's lines already. */
  annotated: boolean;
}

export async function runOnGithub(run: WorkflowRun, options: GithubOptions): Promise<CheckOutcome> {
  const client = run.token === undefined ? undefined : connect(run, run.token);
  const outcomes: CheckOutcome[] = [];
  try {
    for (const subject of await subjectsOf(run, client))
      outcomes.push(await new Judgement(run, client, subject, options).complete());
  } catch (error) {
    outcomes.push({ report: failureReport(explained(error)), annotated: false });
  }
  const noPullRequest: Diagnostic = {
    severity: "note",
    code: "no-pull-request",
    message: "this event belongs to no open pull request, so nothing was judged",
  };
  const report = reportOf(
    outcomes.flatMap(({ report }) => report.obligations),
    outcomes.length > 0 ? outcomes.flatMap(({ report }) => report.diagnostics) : [noPullRequest],
  );
  const compared = outcomes.filter((outcome) => outcome.report.behaviour);
  if (compared.length > 0) report.behaviour = compared.flatMap((outcome) => outcome.report.behaviour ?? []);
  return { report: redacted(report, run), annotated: outcomes.every(({ annotated }) => annotated) };
}

class Judgement {
  private readonly people: People | undefined;
  private readonly teams = new Set<string>();
  private pull: Pull | undefined;
  private decisions: Promise<Decisions> | undefined;

  constructor(
    private readonly run: WorkflowRun,
    private readonly client: Client | undefined,
    private readonly subject: Subject,
    private readonly options: GithubOptions,
  ) {
    const trustedCheck = this.runsEvidence
      ? { name: reportName(this.named(TRUSTED_CHECK)), head: subject.head }
      : undefined;
    this.people = client && new People(client, run, trustedCheck);
  }

  private get runsEvidence(): boolean {
    return this.options.evidence !== false && !this.run.privileged;
  }

  /**
   * The check's name. A result belongs to a commit, so one for another base branch gets another name: that branch's
   * spec may be laxer.
   */
  private named(name: string): string {
    const { branch } = this.subject;
    return (this.run.payload.repository?.default_branch ?? branch) === branch ? name : `${name} (into ${branch})`;
  }

  async complete(): Promise<CheckOutcome> {
    const { run, client, subject, options } = this;
    const { shard, name = this.runsEvidence ? `${TRUSTED_CHECK} with evidence` : TRUSTED_CHECK } = options;
    const check =
      client &&
      new Check(client, run, this.named(shard ? `${name} ${shard.index}/${shard.count}` : name), subject.head);
    await check?.start();
    const report = redacted(await this.judgeWithQueue().catch((error) => failureReport(explained(error))), run);
    await check?.finish(report, this.people?.record());
    const rerun = await this.rerunEvidenceIfNeeded().catch(() => []);
    return {
      report: withDiagnostics(report, [...this.unpublished(check), ...rerun]),
      annotated: check?.annotated === true,
    };
  }

  private async readCurrentPull(): Promise<Pull | undefined> {
    const { client, run, subject } = this;
    const pull = client && subject.number !== undefined ? await readPull(client, run, subject.number) : subject.known;
    if (pull && !subject.queued && (pull.head !== subject.head || pull.branch !== subject.branch)) {
      const message = `the pull request's ${pull.head === subject.head ? "base branch changed" : "head moved"} after this run began`;
      throw new ProvisoError("head-moved", message, "The run for its new state decides.");
    }
    return pull;
  }

  /** A merge queue may let its last entry decide for those ahead of it, so an entry passes only if they all do. */
  private async judgeWithQueue(): Promise<Report> {
    const { run, client, subject, options } = this;
    const report = await this.judgeLatest();
    // The job that gathers the shards does this for all of them.
    if (!subject.queued || options.shard || report.verdict !== "pass") return report;
    for (const entry of entriesAhead(run, subject, options.cwd)) {
      const ahead = await new Judgement(run, client, entry, { ...options, parts: undefined }).judgeLatest();
      if (ahead.verdict === "pass") continue;
      const what = entry.number === undefined ? "what is" : `pull request ${entry.number}, which is`;
      const message = `these findings are of ${what} ahead in the merge queue, and would be merged along with this entry`;
      return withDiagnostics(ahead, [{ severity: "note", code: "queue-ahead", message }]);
    }
    return report;
  }

  private async judgeLatest(): Promise<Report> {
    this.pull = await this.readCurrentPull();
    for (let attempt = 1; attempt <= MAX_ATTEMPTS; attempt++) {
      const judged = this.pull;
      const report = await this.judge(judged);
      this.pull = await this.readCurrentPull();
      if (this.pull?.message === judged?.message) return report;
    }
    throw new ProvisoError(
      "head-moved",
      "the pull request's title or body kept changing during this run",
      "Run the job again.",
    );
  }

  private async judge(pull: Pull | undefined): Promise<Report> {
    const { run, subject, options, people } = this;
    const base = prepareBase(
      run,
      subject,
      subject.queued === true || options.shard !== undefined || options.parts !== undefined,
      options.cwd,
    );
    const notes: Diagnostic[] = [];
    const grants: GateOptions["grants"] = async (requests) => {
      if (!people || !pull) {
        if (!people)
          notes.push({
            severity: "warning",
            code: "no-token",
            message: "without a token, no review or comment was read",
            help: SET_TOKEN,
          });
        return [];
      }
      try {
        const authors = await authorsOf(this.client as Client, run, pull, {
          base,
          head: subject.head,
          cwd: options.cwd,
        });
        const result = await grantsFrom(requests, (await this.readDecisions(pull)).all, authors, people);
        notes.push(...result.notes);
        return result.grants;
      } catch (error) {
        // The findings stand, and are reported with the reason why the approvals could not be read.
        notes.push(...failureReport(explained(error)).diagnostics);
        return [];
      }
    };
    const onSpec: GateOptions["onSpec"] = (_, { owners }) => {
      for (const name of owners.flatMap(({ github }) => github)) if (name.includes("/")) this.teams.add(name);
    };
    const evidence = this.runsEvidence ? undefined : false;
    const report = await judgeProposal(
      { base, head: subject.head, squashMessage: pull?.message, grants, onSpec },
      { ...options, evidence },
    );
    if (run.teamsToken && pull) await this.confirmTeams(pull);
    const withheld = report.obligations.some(({ kind, status }) => kind === "evidence" && status === "deferred");
    if (run.privileged && options.evidence !== false && withheld) {
      const message = `evidence cannot run on \`${run.event}\`, where the pull request's code would have the base's token`;
      const help =
        "Add `--no-evidence` here, and run the evidence in a `pull_request` job, as `proviso init --github` sets up.";
      notes.push({ severity: "error", code: "privileged-evidence", message, help });
    }
    return withDiagnostics(report, notes);
  }

  private readDecisions(pull: Pull): Promise<Decisions> {
    this.decisions ??= decisionsOn(this.client as Client, this.run, pull);
    return this.decisions;
  }

  /**
   * Looks up every team membership that might matter. The evidence job cannot, and reads them from this job's check.
   */
  private async confirmTeams(pull: Pull): Promise<void> {
    for (const team of this.teams) {
      for (const { login } of (await this.readDecisions(pull)).all) await this.people?.is(login, team);
    }
  }

  /** Reruns the evidence job if an approval was given or withdrawn. Only people with write access can cause that. */
  private async rerunEvidenceIfNeeded(): Promise<Diagnostic[]> {
    const { run, client, people, pull, options } = this;
    const { sender, action, workflow_run } = run.payload;
    const prompted = /^(issue_comment|workflow_run)$/.test(run.event) && (options.shard?.index ?? 1) === 1;
    if (!client || !people || !pull) return [];
    // After a push both jobs start together, and the evidence job may have ended before it could learn the teams.
    if (run.event === "pull_request_target" || workflow_run?.event === "pull_request") {
      if (!people.record() || options.shard) return [];
      const { all } = await this.readDecisions(pull);
      return all.some(({ whyInvalid }) => !whyInvalid) ? rerunEvidence(client, run, pull.head, false) : [];
    }
    if (!prompted) return [];
    const actor = workflow_run?.actor?.login ?? sender?.login;
    if (actor !== undefined && !(await people.mayWrite(actor))) return [];
    const decisions = await this.readDecisions(pull);
    const withdrawn = run.event === "workflow_run" ? decisions.withdrawn : action === "deleted" || action === "edited";
    return withdrawn || decisions.all.some(({ whyInvalid }) => !whyInvalid)
      ? rerunEvidence(client, run, pull.head, withdrawn)
      : [];
  }

  private unpublished(check: Check | undefined): Diagnostic[] {
    if (check?.published) return [];
    // The result of a job that a comment or another run started shows nowhere on the pull request.
    const lost = /^(issue_comment|workflow_run)$/.test(this.run.event);
    if (!check?.failure && !lost) return [];
    const cause = check?.failure
      ? (explained(check.failure) as Error).message
      : "the token may write neither checks nor statuses";
    const help = check?.failure ? "Run the job again." : "Give the job `statuses: write` and `checks: write`.";
    return [{ severity: "error", code: "not-published", message: `the verdict was not published: ${cause}`, help }];
  }
}
