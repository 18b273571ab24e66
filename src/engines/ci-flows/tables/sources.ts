// Where an outsider's work enters a run.

/** `line` and `text` are free words, on one line or several. `name` is an account's or a fork's, and `fork` also leads to its code. */
export type Carries = "line" | "text" | "code" | "number" | "name" | "fork" | "association";

function below(prefix: string, fields: Record<string, Carries>): [string, Carries][] {
  return Object.entries(fields).map(([path, carries]) => [`${prefix}.${path}`, carries]);
}

const AUTHORED = { "user.login": "name", "user.id": "name", author_association: "association", body: "text" } as const;
const THREAD = {
  ...AUTHORED,
  title: "line",
  number: "number",
  html_url: "number",
  url: "number",
  comments_url: "number",
} as const;
const COMMIT = {
  message: "text",
  "author.name": "line",
  "author.email": "line",
  "committer.name": "line",
  "committer.email": "line",
} as const;
const SUITE = { head_branch: "line", head_sha: "code" } as const;
const FORK = {
  full_name: "fork",
  clone_url: "fork",
  html_url: "fork",
  ssh_url: "fork",
  git_url: "fork",
  url: "fork",
  id: "name",
  "owner.login": "fork",
  "owner.id": "name",
  description: "line",
  homepage: "line",
  default_branch: "line",
} as const;

/** Paths below `github.event`; `*` is any index. The first segment says whose work it is. */
export const FIELDS: ReadonlyMap<string, Carries> = new Map([
  ...below("issue", { ...THREAD, "pull_request.url": "number", "pull_request.html_url": "number" }),
  ...below("discussion", THREAD),
  ...below("comment", { ...AUTHORED, diff_hunk: "text", path: "line" }),
  ...below("review", AUTHORED),
  ...below("answer", AUTHORED),
  ...below("pull_request", { ...THREAD, merge_commit_sha: "code", diff_url: "code", patch_url: "code" }),
  ...below("pull_request.head", { ref: "line", label: "line", sha: "code", "user.login": "name" }),
  ...below("pull_request.head.repo", FORK),
  ...below("commits.*", COMMIT),
  ...below("head_commit", COMMIT),
  ...below("merge_group.head_commit", COMMIT),
  ...below("workflow_run", { head_branch: "line", display_title: "line", path: "line", head_sha: "code" }),
  ...below("workflow_run.head_commit", { ...COMMIT, id: "code" }),
  ...below("workflow_run.head_repository", FORK),
  ...below("check_suite", SUITE),
  ...below("check_suite.head_commit", { ...COMMIT, id: "code" }),
  ...below("check_run", { head_sha: "code", "output.title": "line", "output.summary": "text", "output.text": "text" }),
  ...below("check_run.check_suite", SUITE),
  ...below("commit", { sha: "code" }),
  ...below("commit.commit", COMMIT),
  ...below("pages.*", { page_name: "line", title: "line", summary: "line" }),
  ...below("forkee", { description: "line", homepage: "line", default_branch: "line" }),
]);

/** Signs that an address leads to a repository's files, rather than to a page or a record about them. */
export const ADDRESS_OF_FILES: RegExp =
  /\bgit(\+|:|@)|\bgithub:(?!\s)|\.git\b(?![/-])|\b(raw\.githubusercontent|codeload\.github|cdn\.jsdelivr)\.|\/(raw|archive|contents|git\/blobs)\/|\/(tarball|zipball|readme)\b|\/(pull|commit|compare)\/\S+\.(diff|patch)\b|\/\S+#(\$|__pasted)/;

/** Sources that name a whole fork, and not one commit. */
export const FORK_NAME: RegExp = /repo(sitory)?\./;

/** Fields of the event that hold such an address. */
export const ADDRESS_FIELD: RegExp = /\.(diff|patch)_url$/;

/** A branch's name holds no space, and does not start with a hyphen. */
export const BRANCH_NAME: RegExp = /head[._](ref|branch|label)$|default_branch$|fork's branch$/;

/** Sources that are, or may well be, the name of a branch. */
export const BRANCH_SOURCE: RegExp =
  /head[._](ref|branch|label)$|default_branch$|fork's branch$|^the (output|result) of /;

export interface SourceAction {
  uses: RegExp;
  /** By the output's name. */
  outputs: [name: RegExp, carries: "line" | "text" | "code"][];
}

/** Actions that fetch an outsider's work by themselves. */
export const SOURCE_ACTIONS: SourceAction[] = [
  {
    uses: /\/(pull-request-comment-branch|gh-pr-branch|branch-names|pr-branch)$/,
    outputs: [
      [/^(head_ref|head_ref_branch|current_branch|branch)$/, "line"],
      [/^head_(sha|repo|owner)$/, "code"],
    ],
  },
  {
    uses: /changed-?(files|dir)|files?-change|paths?-filter|\/get-diff-action$/,
    outputs: [
      [/^(all|added|modified|removed|deleted|renamed|added_modified|diff|changed_keys|modified_keys)$/, "line"],
      [/(^|[-_])(files|dirs|directories|folders|paths)(_(added|modified|removed|created|updated|deleted))?$/, "line"],
    ],
  },
  { uses: /^peter-evans\/find-comment$/, outputs: [[/^comment-body$/, "text"]] },
  { uses: /\/(github-issue-parser|issue-forms-body-parser)$|^issue-ops\/parser$/, outputs: [[/./, "text"]] },
];

/** Actions that unpack what the run behind a `workflow_run` event uploaded, if they are given this input. */
export const ARTIFACT_ACTIONS: [uses: RegExp, input: RegExp][] = [
  [/^actions\/download-artifact$/, /^run-id$/],
  [/^dawidd6\/action-download-artifact$/, /^(run_id|workflow|pr|commit)$/],
];

/** An output of code that is not read is taken to repeat that code's inputs, unless its name says that it holds no free text. */
export const PLAIN_OUTPUT: RegExp =
  /(^|[-_])(id|ids|number|count|sha|commit|digest|url|hit|token|path|dir|file|status|conclusion|outcome|code|operation|created|changed|exists|found|triggered)$|^(is|has|should|can|any)[-_]/;

/** Outputs of an action in no table that may hold what an outsider wrote. */
export const TEXT_OUTPUT: RegExp =
  /^((pr|issue|comment|commit)[-_]?)?(title|body|message)$|^(pr[-_])?head[-_]?(ref|branch)$/;

/** Those that may name a fork or its commit. */
export const CODE_OUTPUT: RegExp = /^((pr|pull[-_]?request)[-_]?)?(head|merge)[-_]?(commit[-_]?)?(sha|repo\w*)$/;
