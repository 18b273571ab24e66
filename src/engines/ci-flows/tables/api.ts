// Tables about GitHub's API: which requests return text that an outsider wrote, and which fields of a response hold
// what.

/**
 * `thread`: one issue or pull request, whose author is known. `list`: entries that anyone may have written. `file`: what a
 * commit holds. `commit`: what is said of a commit or a repository. `profile`: an account. `run`: the parts of a workflow's run.
 */
export type Extent = "thread" | "list" | "file" | "commit" | "profile" | "run";

/** By the path of a request, without its query. The first row that fits counts. */
export const ROUTES: [path: RegExp, extent: Extent][] = [
  [/\/(issues|pulls|discussions|forks|comments|reviews|timeline|events|runs)$/, "list"],
  [/\/(comments|reviews|runs)\/[^/]+$|\bsearch\/(issues|commits)$/, "list"],
  [/\/(issues|pulls|discussions)\/[^/]+(\/(files|commits))?$/, "thread"],
  [/\/(commits|branches|tags|releases)(\/[^/]+)?$|\/(compare|git\/trees)\/|\brepos\/[^/]+(\/[^/]+)?$/, "commit"],
  [/(^|[\s/])users?\/[^/]*[$_{][^/]*$/, "profile"],
  [/\/runs\/[^/]+\/(jobs|artifacts|logs)$/, "run"],
];

/** By the words after `gh`. */
export const COMMANDS: [words: RegExp, extent: Extent][] = [
  [/^(issue|pr|discussion) (list|ls|status)$|^run (list|ls|view)$|^search (issues|prs|commits)$/, "list"],
  [/^(issue|pr|discussion) view$|^pr (diff|checks)$/, "thread"],
  [/^repo view$/, "commit"],
];

/** By the name of Octokit's method. */
export const METHODS: [name: RegExp, extent: Extent][] = [
  [/\bissues\.(list(ForRepo|ForOrg|Comments(ForRepo)?|Events(ForTimeline|ForRepo)?|SubIssues)?|getComment)\b/, "list"],
  [/\bpulls\.(list(Reviews|ReviewComments(ForRepo)?|CommentsForReview)?|getReview(Comment)?)\b/, "list"],
  [/\bsearch\.(issues(AndPullRequests)?|commits)\b|\bactions\.(listWorkflowRuns(ForRepo)?|getWorkflowRun)\b/, "list"],
  [/\brepos\.(listPullRequestsAssociatedWithCommit|listForks|listCommentsForCommit)\b/, "list"],
  [/\b(issues\.get|pulls\.(get|listFiles|listCommits))\b/, "thread"],
  [/\b(repos\.(getContents?|getReadme\w*|download\w*Archive)|git\.getBlob)\b/, "file"],
  [/\b(repos|git)\.(get(Commit|Tree|Branch|Tag)?|compareCommits\w*|list(Commits|Branches|Tags|Releases))\b/, "commit"],
  [/\busers\.getBy(Username|Id)\b/, "profile"],
  [/\bactions\.(listJobsForWorkflowRun\w*|listWorkflowRunArtifacts)\b/, "run"],
];

// Names of fields are matched in lower case and without underscores, which makes REST's and GraphQL's alike.

export const TEXT_FIELD: RegExp = /body|^(message|patch|diffhunk|description)$/;
export const LINE_FIELD: RegExp =
  /title$|^(ref|label|headrefname|headbranch|messageheadline|(previous)?filename|path|email)$/;
export const NUMBER_FIELD: RegExp = /^(number|url|htmlurl|issueurl)$/;
export const CODE_FIELD: RegExp =
  /^(sha|oid|head(sha|refoid)|mergecommitsha|fullname|namewithowner|(clone|ssh|diff|patch)url)$/;

/** Nothing at or below these is free text. Any field that is in no table may be. */
export const PLAIN_FIELD: RegExp = new RegExp(
  `^(${[
    "(node|database|workflow|commit)?id|login|type|authorassociation|(run)?(number|attempt)|\\w*(count|url|cursor)",
    "(created|updated|closed|merged|submitted|published|started|completed)at|date",
    "state(reason)?|status|conclusion|event|reviewdecision|merged|mergeable(state)?|mergestatestatus",
    "draft|locked|fork|is(?!sue)[a-z]+|has[a-z]+|maintainercanmodify|pageinfo|additions|deletions|changedfiles",
    "aheadby|behindby|totalcommits|size(inbytes)?|encoding|expired|verified|stats|public(repos|gists)|siteadmin",
    "labels|milestone|assignees?|reactions|reactiongroups|base(ref(name|oid)?)?|workflowname|statuscheckrollup",
  ].join("|")})$`,
);

/** The fields of a comparison that are about the repository's own commits. */
export const OF_THE_BASE: RegExp = /^(merge)?basecommit$/;

/** Of a merged commit only the words about it are an outsider's. Its files are the repository's own. */
export const MERGED_FILES: RegExp = /^(files|tree|parents)$/;

/** The counts in a profile. */
export const PROFILE_COUNTS: RegExp = /^follow(ers|ing)$/;

/** Signs that a request asks only for what one account wrote. One that is not spelled out may be an outsider's. */
export const BY_AUTHOR: RegExp =
  /(^|\s)(--author|--app|-A)[\s=][a-z@]|(?<!-)\b(author:|creator=|creator:\s*["'])[a-z@]/i;

/** Signs that it asks only for what has a label, which as a rule a member gave. */
export const BY_LABEL: RegExp = /(^|\s)(--label|-l)[\s=]|(?<![-:])\b(label:|labels=|labels:\s*\[?)["'`\w$]/;

/** Signs that a script goes through a list and keeps some authors' entries. */
export const TESTS_AUTHORS: RegExp = /\b(login|user\??\.type)\)?\s*[=!]=|author_?association/i;

/** Signs that it keeps only the pull requests that come from no fork. */
export const TESTS_FORKS: RegExp = /\bisCrossRepository\b|\brepo\??\.(fork\b|full_name\s*[=!]=)/;

/** Signs that an agent is told, or allowed, to read lists by itself. */
export const LOOKS_THROUGH_LISTS: RegExp = /\bgh ((issue|pr) list|search)\b|(list|search)_(issues|pull_requests)\b/;
