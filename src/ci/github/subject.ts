// Finds what a run has to judge: a pull request, or its entry in the merge queue.
import { ProvisoError } from "../../base/findings/finding.js";
import { fetchWhole, type Remote, requireCommits, withRepository } from "../../repo/fetch.js";
import type { Client } from "./client.js";
import { basicCredential, SET_TOKEN, type WorkflowRun } from "./run.js";

export interface Pull {
  number: number;
  /** Absent for a deleted account. */
  author: string | undefined;
  byBot: boolean;
  assignees: string[];
  /** Its title and body, as a squash would commit them. */
  message: string;
  head: string;
  base: string;
  branch: string;
  open: boolean;
}

export interface Subject {
  /** The commit that the result is attached to. */
  head: string;
  base: string;
  /** The branch that it would be merged into. */
  branch: string;
  /** Absent only for a queue entry that names none. */
  number: number | undefined;
  /** As the event has it, for a job without a token. */
  known?: Pull;
  queued?: boolean;
}

const CHECK_OUT =
  "Check the repository out with `actions/checkout` and `fetch-depth: 0`, and give the job `contents: read`.";
/** The branch of a merge queue's entry ends in its pull request's number and the commit that it rests on. */
const QUEUE_BRANCH = /\/pr-(\d+)-([0-9a-f]+)$/;

interface PullData {
  number?: number;
  state?: string;
  title?: string;
  body?: string | null;
  user?: { login?: string; type?: string } | null;
  assignees?: { login: string }[] | null;
  head?: { sha?: string };
  base?: { sha?: string; ref?: string };
}

function commitId(value: unknown, what: string): string {
  if (typeof value === "string" && /^([0-9a-f]{40}|[0-9a-f]{64})$/.test(value)) return value;
  throw new ProvisoError("bad-event", `GitHub gave no commit id for ${what}`, "Run the job again.");
}

function pullOf(data: PullData | undefined): Pull {
  return {
    number: Number(data?.number),
    author: data?.user?.login,
    byBot: data?.user?.type === "Bot",
    assignees: (data?.assignees ?? []).map(({ login }) => login),
    message: [data?.title, data?.body].filter(Boolean).join("\n\n").replace(/\r\n/g, "\n"),
    head: commitId(data?.head?.sha, "the pull request's head"),
    base: commitId(data?.base?.sha, "the pull request's base"),
    branch: String(data?.base?.ref ?? ""),
    open: data?.state !== "closed",
  };
}

export async function readPull(client: Client, run: WorkflowRun, number: number): Promise<Pull> {
  return pullOf((await client.rest.pulls.get({ ...run.repository, pull_number: number })).data);
}

function subjectOf(known: Pull): Subject {
  return { head: known.head, base: known.base, branch: known.branch, number: known.number, known };
}

/** None, if the event belongs to no open pull request. */
export async function subjectsOf(run: WorkflowRun, client: Client | undefined): Promise<Subject[]> {
  const { event, payload } = run;
  if (event.startsWith("pull_request")) return [subjectOf(pullOf(payload.pull_request as PullData))];
  if (event === "merge_group") {
    const { head_sha, base_sha, base_ref = "", head_ref = "" } = payload.merge_group ?? {};
    const number = QUEUE_BRANCH.exec(head_ref)?.[1];
    const head = commitId(head_sha, "the queue's head");
    const base = commitId(base_sha, "the queue's base");
    return [
      {
        head,
        base,
        branch: base_ref.replace(/^refs\/heads\//, ""),
        number: number ? Number(number) : undefined,
        queued: true,
      },
    ];
  }
  if (event !== "issue_comment" && event !== "workflow_run") {
    const help =
      "Run `proviso ci` on pull requests and merge queues. To judge a push, use `proviso check --range BEFORE..AFTER`.";
    throw new ProvisoError("no-pull-request", `the event \`${event}\` has no pull request to judge`, help);
  }
  if (!client) {
    throw new ProvisoError("no-token", `finding the pull request of a \`${event}\` event takes a token`, SET_TOKEN);
  }
  const pullsOfComment = async () =>
    payload.issue?.pull_request ? [await readPull(client, run, Number(payload.issue.number))] : [];
  const pulls = event === "workflow_run" ? await pullsOfRun(client, run) : await pullsOfComment();
  return pulls.filter(({ open }) => open).map(subjectOf);
}

/** The entries that a merge queue's entry rests on and the branch does not have yet, nearest first. */
export function entriesAhead(run: WorkflowRun, { base, branch }: Subject, cwd?: string): Subject[] {
  return withRepository(cwd, (repo) => {
    const target = `refs/remotes/origin/${branch}`;
    const queue = `refs/remotes/origin/gh-readonly-queue/${branch}`;
    // A clone of one commit has neither.
    if (!repo.findCommit(target))
      fetchWhole(repo, originOf(run), [
        `+refs/heads/${branch}:${target}`,
        `+refs/heads/gh-readonly-queue/${branch}/*:${queue}/*`,
      ]);
    const tip = [target, `refs/heads/${branch}`]
      .map((ref) => repo.git.ask(["rev-parse", "--verify", "--quiet", ref]))
      .find(Boolean);
    if (tip === undefined) {
      const message = `the branch \`${branch}\` could not be fetched, so what is ahead in its merge queue is not known`;
      throw new ProvisoError("unknown-ref", message, CHECK_OUT);
    }
    const entries: Subject[] = [];
    for (let head = base; !repo.isAncestor(head, tip); ) {
      const [name = ""] = repo.git.lines(["for-each-ref", "--format=%(refname)", `--points-at=${head}`, queue]);
      const [, number, start = ""] = QUEUE_BRANCH.exec(name) ?? [];
      const isNamed = start !== head && repo.isAncestor(start, head);
      // What no branch of the queue names is judged as one change, which no review approves.
      entries.push({
        head,
        base: isNamed ? start : tip,
        branch,
        number: isNamed ? Number(number) : undefined,
        queued: true,
      });
      head = isNamed ? start : tip;
    }
    return entries;
  });
}

/**
 * A pull request can rewrite the workflow that started this run, so only the head commit that GitHub reports is
 * trusted.
 */
async function pullsOfRun(client: Client, { repository, payload }: WorkflowRun): Promise<Pull[]> {
  const { head_sha, head_branch, head_repository } = payload.workflow_run ?? {};
  const head = commitId(head_sha, "the run's head");
  for (const filter of [{ head: `${head_repository?.owner?.login}:${head_branch}` }, {}]) {
    const open = await client.paginate(client.rest.pulls.list, {
      ...repository,
      state: "open",
      per_page: 100,
      ...filter,
    });
    const found = open.filter((pull) => pull.head.sha === head);
    if (found.length > 0) return found.map(pullOf);
  }
  return [];
}

/**
 * Fetches what the clone lacks, and gives the commit to judge against. GitHub's `base.sha` can lag behind the branch,
 * and with it the spec and its owners, so the branch's own tip is taken unless the base must stay `fixed`.
 */
export function prepareBase(run: WorkflowRun, { head, base, branch }: Subject, fixed: boolean, cwd?: string): string {
  return withRepository(cwd, (repo) => {
    requireCommits(repo, originOf(run), [base, head], CHECK_OUT);
    const tip = fixed
      ? undefined
      : repo.git.ask(["rev-parse", "--verify", "--quiet", `refs/remotes/origin/${branch}^{commit}`]);

    return tip && repo.isAncestor(base, tip) && !repo.isAncestor(head, tip) ? tip : base;
  });
}

/** The token goes to git through the environment, so that it stands on no command line. */
function originOf(run: WorkflowRun): Remote {
  const key = `http.${run.serverUrl}/.extraheader`;
  // The empty value drops the header that actions/checkout may have stored.
  const env = run.token && {
    GIT_CONFIG_COUNT: "2",
    GIT_CONFIG_KEY_0: key,
    GIT_CONFIG_VALUE_0: "",
    GIT_CONFIG_KEY_1: key,
    GIT_CONFIG_VALUE_1: `Authorization: basic ${basicCredential(run.token)}`,
  };
  return { source: "origin", env: env || undefined };
}
