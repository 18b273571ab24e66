// Publishes a verdict on a commit, twice: as a commit status, which a branch rule can require, and as a check run with
// the details.
//
// The status is needed because GitHub may file a check run under any workflow, and a later run of that workflow then
// hides it.

import type { Report } from "../../base/findings/report.js";
import { cutToBytes, printable } from "../../report/escape.js";
import { summaryOf } from "../../report/markdown.js";
import { headline, remarksOf } from "../../report/remarks.js";
import { type Client, isRefusal } from "./client.js";
import type { WorkflowRun } from "./run.js";
import { CommitStatus } from "./status.js";

const MAX_SUMMARY_BYTES = 65_535;
const MAX_MESSAGE_BYTES = 64_000;
const MAX_TITLE_BYTES = 255;
const ANNOTATIONS_PER_REQUEST = 50;
const MAX_ANNOTATION_FAILURES = 3;

const LEVELS = { error: "failure", warning: "warning", note: "notice" } as const;
const STATES = { pass: "success", blocked: "failure", error: "error" } as const;

/** A check run and a status of one name would both have to pass. */
export function reportName(verdictName: string): string {
  return `${verdictName} report`;
}

export class Check {
  /** The verdict reached GitHub under its name. */
  published = false;
  /** Every finding with a place is an annotation of the check run. */
  annotated = false;
  /** The error that prevented publishing, unless it was only a missing permission. */
  failure: unknown;
  private id: number | undefined;
  private status: CommitStatus | undefined;

  constructor(
    private readonly client: Client,
    private readonly run: WorkflowRun,
    private readonly name: string,
    private readonly head: string,
  ) {}

  /** Replaces any earlier verdict, so that a run which dies leaves the check pending and not passed. */
  async start(): Promise<void> {
    const { repository, url } = this.run;
    const status = new CommitStatus(this.client, this.run, this.name, this.head);
    // With a token that may not write statuses, the check run has to be the verdict.
    if ((await this.attempt(() => status.start())) || this.failure) this.status = status;
    const created = await this.attempt(() =>
      this.client.rest.checks.create({
        ...repository,
        name: this.status ? reportName(this.name) : this.name,
        head_sha: this.head,
        status: "in_progress",
        details_url: url,
      }),
    );
    this.id = created?.data.id;
  }

  async finish(report: Report, text?: string): Promise<void> {
    const title = cutToBytes(headline(report), MAX_TITLE_BYTES);
    const { id, status } = this;
    if (id !== undefined) {
      const output = { title, summary: summaryOf(report, { limit: MAX_SUMMARY_BYTES, comments: true }), text };
      this.annotated = await this.annotate(id, report, title);
      // Only `success` and `failure`: a required check takes `neutral` and `skipped` for a pass.
      const conclusion = report.verdict === "pass" ? "success" : "failure";
      const done = await this.attempt(() =>
        this.client.rest.checks.update({
          ...this.run.repository,
          check_run_id: id,
          status: "completed",
          conclusion,
          output,
        }),
      );
      this.published = done !== undefined;
    }
    if (status) this.published = (await this.attempt(() => status.finish(STATES[report.verdict], title))) ?? false;
  }

  /** Annotations are appended, so a request that failed is not sent again blindly: GitHub is asked how many it has. */
  private async annotate(id: number, report: Report, title: string): Promise<boolean> {
    const annotations = annotationsOf(report);
    const check = { ...this.run.repository, check_run_id: id };
    let sent = 0;
    let failures = 0;
    while (sent < annotations.length) {
      const batch = annotations.slice(sent, sent + ANNOTATIONS_PER_REQUEST);
      const output = { title, summary: title, annotations: batch };
      const done = await this.attempt(() =>
        this.client.rest.checks.update({ ...check, output, request: { retries: 0 } }),
      );
      if (done) sent += batch.length;
      else {
        const known =
          ++failures < MAX_ANNOTATION_FAILURES && (await this.attempt(() => this.client.rest.checks.get(check)));
        if (!known) return false;
        sent = known.data.output.annotations_count;
      }
    }
    return true;
  }

  private async attempt<T>(request: () => Promise<T>): Promise<T | undefined> {
    try {
      return await request();
    } catch (error) {
      if (!isRefusal(error)) this.failure = error;
      return undefined;
    }
  }
}

function annotationsOf(report: Report) {
  return remarksOf(report).flatMap(({ level, title, text, location }) => {
    if (!location) return [];
    const { file, line, column, endLine = line, endColumn = column } = location;
    return {
      path: file,
      start_line: line,
      end_line: endLine,
      ...(endLine === line && { start_column: column, end_column: endColumn }),
      annotation_level: LEVELS[level],
      title: cutToBytes(printable(title), MAX_TITLE_BYTES),
      message: cutToBytes(printable(text), MAX_MESSAGE_BYTES),
    };
  });
}
