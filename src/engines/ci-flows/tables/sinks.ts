// Where text becomes code, and what runs the code of a checkout. Actions are named `owner/repository`, in lower case.

/** Inputs that an action runs as a script. */
export const SCRIPT_INPUTS: [uses: RegExp, inputs: string[]][] = [
  [/^actions\/github-script$/, ["script"]],
  [/^azure\/(cli|powershell)$/, ["inlinescript"]],
  [/^appleboy\/ssh-action$/, ["script"]],
  [/^nick-(fields|invision)\/retry$/, ["command", "on_retry_command", "new_command_on_retry"]],
  [/^wandalen\/wretry\.action$/, ["command"]],
  [/^addnab\/docker-run-action$/, ["run", "options"]],
  [/^(uraimo\/run-on-arch-action|cross-platform-actions\/action|vmactions\/.+-vm)$/, ["run", "install", "prepare"]],
  [/^(coactions\/setup-xvfb|gabrielbb\/xvfb-action)$/, ["run"]],
  [/^reactivecircus\/android-emulator-runner$/, ["script"]],
  [/^devcontainers\/ci$/, ["runcmd"]],
  [/^mikefarah\/yq$/, ["cmd"]],
  [/^sergeysova\/jq-action$/, ["cmd"]],
  [/^mathiasvr\/command-output$/, ["run"]],
  [/^(jannekem\/run-python-script-action|amadevus\/pwsh-script|cardinalby\/js-eval-action)$/, ["script", "expression"]],
  [/^cloudflare\/wrangler-action$/, ["precommands", "postcommands"]],
  [/^cypress-io\/github-action$/, ["command", "build", "start", "install-command"]],
];

/** Inputs that any other action is taken to run, and those of them that are taken to be for a shell. */
export const CODE_INPUT: RegExp =
  /(^|[-_]|^inline|^pre|^post)(commands?|cmd|scripts?)$|^(run|eval|exec|entrypoint|shell)$/;
export const SHELL_INPUT: RegExp = /(commands?|cmd|^run)$/;

/** Actions that are known to treat their inputs and variables as data. */
export const DATA_ACTIONS: RegExp[] = [
  /^actions\/(checkout|cache(\/\w+)?|setup-[\w-]+|(up|down)load-[\w-]*artifact|labeler|stale|first-interaction|add-to-project)$/,
  /^actions\/(create-github-app-token|configure-pages|deploy-pages|dependency-review-action)$/,
  /^peter-evans\/(create-or-update-comment|find-comment|close-issue|commit-comment|create-issue-from-file|slash-command-dispatch)$/,
  /^(marocchino\/sticky-pull-request-comment|thollander\/actions-comment-pull-request|mshick\/add-pr-comment)$/,
  /^(actions-cool\/(issues-helper|maintain-one-comment)|actions-ecosystem\/action-[\w-]+|github\/command)$/,
  /^(slackapi\/slack-github-action|amannn\/action-semantic-pull-request|dawidd6\/action-download-artifact)$/,
  /^(docker\/(login|setup-[\w-]+)-action|pnpm\/action-setup|oven-sh\/setup-bun)$/,
];

/** Actions that build, test or install whatever is checked out. */
export const BUILDING_ACTIONS: RegExp[] = [
  /^docker\/(build-push|bake)-action$/,
  /^(gradle\/gradle-build-action|actions-rs\/cargo|goreleaser\/goreleaser-action|golangci\/golangci-lint-action)$/,
  /^(cypress-io\/github-action|bahmutov\/npm-install|borales\/actions-yarn|changesets\/action|chromaui\/action)$/,
  /^(pre-commit\/action|github\/codeql-action\/autobuild|(github|super-linter)\/super-linter|oxsecurity\/megalinter)/,
  /^(preactjs\/compressed-size-action|andresz1\/size-limit-action|ramsey\/composer-install|devcontainers\/ci)$/,
  /^(nick-(fields|invision)\/retry|cloudflare\/wrangler-action|withastro\/action|actions\/jekyll-build-pages)$/,
];

/** Set-up actions that run the checkout's code or settings when this input is on, or has one of these values. */
export const INSTALLING_INPUTS: [uses: RegExp, input: string, values?: RegExp][] = [
  [/^pnpm\/action-setup$/, "run_install"],
  [/^ruby\/setup-ruby$/, "bundler-cache"],
  // To find the cache it starts the package manager, and `.yarnrc.yml` or `packageManager` says which program that is.
  [/^actions\/setup-node$/, "cache", /^(yarn|pnpm)$/],
  [/^actions\/setup-python$/, "pip-install", /(^|\s)(-[re]|\.)/],
  [/^gradle\/actions\/setup-gradle$/, "arguments"],
];

/** Inputs that name what an action builds. */
export const CONTEXT_INPUT: RegExp = /^(context|source|build-contexts)$/;

/** Signs in the name of an action that it fetches the code which its inputs name. */
export const FETCHING_ACTION: RegExp = /checkout|clone|download|fetch|install/;

/** Signs that a step asks GitHub who the actor is, in a script or in an action's name. */
export const PERMISSION_CHECK: RegExp =
  /getCollaboratorPermissionLevel|check(Collaborator|Membership)|getMembershipForUser|collaborators\/|\/memberships?\/|\/members\/|author_association|(allow|white)[-_]?list|(user|actor|check)s?-(teams?-)?(permission|membership|access)|permission-check|has-permission|is-organization-member|^github\/(command|branch-deploy)$|slash-command/i;
