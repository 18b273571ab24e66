import { describe, expect, test } from "vitest";
import { expectStatus, job, prove, stepList, workflow } from "./support.js";

const TITLE = "${{ github.event.issue.title }}";
const BODY = "${{ github.event.comment.body }}";
const echo = (expression: string) => `run: |\n  echo "${expression}"`;
const withTitle = (script: string) => `id: a\nenv:\n  T: ${TITLE}\nrun: |\n  ${script.replaceAll("\n", "\n  ")}`;
const withBody = (script: string) => withTitle(script).replace("issue.title", "issue.body");
const script = (code: string) =>
  `id: a\nuses: actions/github-script@v7\nenv:\n  T: ${TITLE}\nwith:\n  script: |\n    ${code.replaceAll("\n", "\n    ")}`;
const OUTPUT = echo("${{ steps.a.outputs.x }}");
const checkout = (ref: string, more = "") => `uses: actions/checkout@v4\nwith:\n  ref: ${ref}${more}`;
const HEAD = checkout("${{ github.event.pull_request.head.sha }}");
const claude = (prompt: string, more = '\n  allowed_non_write_users: "*"') =>
  `id: a\nuses: anthropics/claude-code-action@v1\nwith:\n  anthropic_api_key: \${{ secrets.KEY }}\n  claude_args: --allowedTools Bash${prompt && `\n  prompt: ${prompt}`}${more}`;

type Case = [status: string, on: string, steps: string[], head?: string];
const cases = (table: Record<string, Case>) =>
  test.each(Object.entries(table))("%s", (_, [status, ...rest]) => expectStatus(status, workflow(...rest)));

describe("sources", () => {
  cases({
    "a title": ["refuted", "issues", [echo(TITLE)]],
    "a number": ["proved", "issues", [echo("${{ github.event.issue.number }}")]],
    "a login": ["proved", "issues", [echo("${{ github.event.issue.user.login }} ${{ github.actor }}")]],
    "another spelling": ["refuted", "issues", [echo("${{ GitHub.Event['issue']['TITLE'] }}")]],
    "a computed key": ["refuted", "issues", [echo("${{ github.event.issue[vars.FIELD] }}")]],
    "the whole event": ["refuted", "issues", [echo("${{ toJSON(github.event) }}")]],
    "the whole context": ["refuted", "issues", [echo("${{ toJSON(github) }}")]],
    "a field that this event lacks": ["proved", "issues", [echo(BODY)]],
    "a branch": ["refuted", "pull_request", [echo("${{ github.head_ref }}")]],
    "the base branch": ["proved", "pull_request", [echo("${{ github.base_ref }}")]],
    "a commit message": ["refuted", "push", [echo("${{ github.event.head_commit.message }}")]],
    "all commit messages": ["refuted", "push", [echo("${{ join(github.event.commits.*.message) }}")]],
    "the first commit's author": ["refuted", "push", [echo("${{ github.event.commits[0].author.name }}")]],
    "a review": ["refuted", "pull_request_review", [echo("${{ github.event.review.body }}")]],
    "a discussion": ["refuted", "discussion", [echo("${{ github.event.discussion.title }}")]],
    "the text before an edit": ["refuted", "issues", [echo("${{ github.event.changes.title.from }}")]],
    "a member's own input": ["proved", "workflow_dispatch", [echo("${{ inputs.name }} ${{ github.event.inputs.x }}")]],
    "a test of the text": ["proved", "issues", [echo("${{ contains(github.event.issue.title, 'x') }}")]],
    "a choice by the text": ["proved", "issues", [echo("${{ github.event.issue.title && 'a' || 'b' }}")]],
    "a fallback": ["refuted", "issues", [echo("${{ inputs.title || github.event.issue.title }}")]],
    format: ["refuted", "issues", [echo("${{ format('{0}!', github.event.issue.title) }}")]],
    "a title that a member labels": ["refuted", "{ issues: { types: [labeled] } }", [echo(TITLE)]],
    "a branch that gh fetches": [
      "refuted",
      "issue_comment",
      [
        'id: a\nrun: echo "x=$(gh pr view ${{ github.event.issue.number }} --json headRefName -q .headRefName)" >> $GITHUB_OUTPUT',
        OUTPUT,
      ],
    ],
    "the event's file": [
      "refuted",
      "issues",
      ['id: a\nrun: echo "x=$(jq -r .issue.title "$GITHUB_EVENT_PATH")" >> $GITHUB_OUTPUT', OUTPUT],
    ],
  });
});

describe("scripts", () => {
  const shell = (status: string, text: string, ...later: string[]): Case => [
    status,
    "issues",
    [withTitle(text), ...later],
  ];
  cases({
    "a quoted variable": shell("proved", 'echo "$T" | grep -i bug'),
    "env pasted back": shell("refuted", 'echo "${{ env.T }}"'),
    "a paste in a comment": ["refuted", "issues", ["run: |\n  # ${{ github.event.issue.body }}\n  true"]],
    eval: shell("refuted", 'eval "echo $T"'),
    "eval of a copy": shell("refuted", 'export U="a ${T:-none}"\nif true; then eval $U; fi'),
    "bash -c": shell("refuted", 'sudo bash -c "echo $T"'),
    "bash -c that expands it by itself": shell("proved", "bash -c 'echo \"$T\"'"),
    "a pipe into a shell": shell("refuted", 'echo "$T" | sh'),
    "an argument of a script": shell("skipped", 'bash scripts/label.sh "$T"'),
    "node -e": shell("refuted", "node -e \"console.log('$T')\""),
    "a here-document for python": shell("refuted", 'python3 - <<EOF\nprint("$T")\nEOF'),
    "a quoted here-document": shell("skipped", "python3 - <<'EOF'\nprint(\"$T\")\nEOF"),
    "a command's name": shell("refuted", "$T --help"),
    "a script that was written": shell("refuted", 'echo "echo $T" > s.sh', "run: bash s.sh"),
    "a loop over its lines": shell("refuted", 'while read -r line; do eval "$line"; done <<< "$T"'),
    "case patterns": shell("proved", 'case "$T" in\n  bug*|fix*) echo a ;;\n  *) echo b ;;\nesac'),
    PowerShell: shell("refuted", "Invoke-Expression $env:T"),
    "an output": shell("refuted", 'echo "x=$T" >> "$GITHUB_OUTPUT"', OUTPUT),
    "another output": shell("proved", 'echo "y=$T" >> "$GITHUB_OUTPUT"\necho x=1 >> "$GITHUB_OUTPUT"', OUTPUT),
    "another output, after line breaks": ["refuted", "issues", [withBody('echo "y=$T" >> "$GITHUB_OUTPUT"'), OUTPUT]],
    "a block": shell("refuted", '{\n  echo "x<<END"\n  echo "$T"\n  echo END\n} >> "$GITHUB_OUTPUT"', OUTPUT),
    printf: shell("refuted", "printf 'x=%s\\n' \"$T\" | tee -a $GITHUB_OUTPUT", OUTPUT),
    "set-output": shell("refuted", 'echo "::set-output name=x::$T"', OUTPUT),
    "a script that is not read": shell("refuted", "node scripts/parse.js", OUTPUT),
    "a slug": shell("proved", 'T=$(echo "$T" | tr -cd \'a-z0-9-\')\necho "x=$T" >> $GITHUB_OUTPUT', OUTPUT),
    "a slug by sed": shell("proved", 'echo "x=$(echo "$T" | sed \'s/[^a-zA-Z0-9]/-/g\')" >> $GITHUB_OUTPUT', OUTPUT),
    "sed that mends one character": shell(
      "refuted",
      'echo "x=$(echo "$T" | sed \'s/[^a-z]/-/\')" >> $GITHUB_OUTPUT',
      OUTPUT,
    ),
    "a slug by expansion": shell("proved", 'echo "x=${T//[^a-z]/}" >> $GITHUB_OUTPUT', OUTPUT),
    "digits picked out": shell("proved", 'echo "x=$(grep -oE \'[0-9]+\' <<< "$T")" >> $GITHUB_OUTPUT', OUTPUT),
    "anything picked out": shell("refuted", 'echo "x=$(grep -oE \'v.*\' <<< "$T")" >> $GITHUB_OUTPUT', OUTPUT),
    "one of a few words": shell("proved", 'case "$T" in bug|feat) echo "x=$T" >> $GITHUB_OUTPUT;; esac', OUTPUT),
    "the other arm": shell("refuted", 'case "$T" in bug) true;; *) echo "x=$T" >> $GITHUB_OUTPUT;; esac', OUTPUT),
    "after other words exit": shell(
      "proved",
      'case "$T" in a|b) ;; *) exit 1;; esac\necho "x=$T" >> $GITHUB_OUTPUT',
      OUTPUT,
    ),
    "after an open pattern": shell(
      "refuted",
      'case "$T" in a*) ;; *) exit 1;; esac\necho "x=$T" >> $GITHUB_OUTPUT',
      OUTPUT,
    ),
    "a validated value": shell("proved", '[[ "$T" =~ ^[0-9]+$ ]] || exit 1\necho "x=$T" >> $GITHUB_OUTPUT', OUTPUT),
    "a refusal in an if": shell(
      "proved",
      'if ! [[ $T =~ ^v[0-9.]+$ ]]; then\n  exit 1\nfi\necho "x=$T" >> $GITHUB_OUTPUT',
      OUTPUT,
    ),
    "the branch that fits": shell("proved", 'if [[ $T =~ ^[a-z]+$ ]]; then echo "x=$T" >> $GITHUB_OUTPUT; fi', OUTPUT),
    "the branch that does not": shell(
      "refuted",
      'if [[ $T =~ ^[a-z]+$ ]]; then true; else echo "x=$T" >> $GITHUB_OUTPUT; fi',
      OUTPUT,
    ),
    "half an anchor": shell("refuted", '[[ $T =~ ^a|b$ ]] || exit 1\necho "x=$T" >> $GITHUB_OUTPUT', OUTPUT),
    "a validation that refuses nothing": shell(
      "refuted",
      '[[ "$T" =~ ^[0-9]+$ ]] || echo odd\necho "x=$T" >> $GITHUB_OUTPUT',
      OUTPUT,
    ),
    "an exported title, quoted": shell("proved", 'echo "U=$T" >> $GITHUB_ENV', 'run: echo "$U"'),
    "an exported title, pasted": shell("refuted", 'echo "U=$T" >> $GITHUB_ENV', echo("${{ env.U }}")),
    "an exported body": ["refuted", "issues", [withBody('echo "U=$T" >> $GITHUB_ENV')]],
    "an exported body between random delimiters": [
      "proved",
      "issues",
      [withBody('D=$(uuidgen)\n{ echo "U<<$D"; echo "$T"; echo "$D"; } >> $GITHUB_ENV')],
    ],
    "github-script, pasted": ["refuted", "issues", [script(`console.log("${TITLE}")`)]],
    "github-script, as data": ["proved", "issues", [script("console.log(process.env.T, context.payload.issue.body)")]],
    "github-script, run": ["refuted", "issues", [script("const { T } = process.env;\nawait exec.exec(`echo ${T}`)")]],
    "github-script's output": [
      "refuted",
      "issues",
      [script("const { issue } = context.payload;\ncore.setOutput('x', issue.title.trim())"), OUTPUT],
    ],
    "github-script's test": ["proved", "issues", [script("core.setOutput('x', /bug/.test(process.env.T))"), OUTPUT]],
    "github-script's result": [
      "refuted",
      "issues",
      [script("return context.payload.issue.body"), echo("${{ steps.a.outputs.result }}")],
    ],
    "an action's input": ["skipped", "issues", [`uses: someone/notify@v1\nwith:\n  text: ${TITLE}`]],
    "an action's output": ["refuted", "issues", [`id: a\nuses: someone/replace@v1\nwith:\n  text: ${TITLE}`, OUTPUT]],
    "a matrix": ["refuted", "issues", [echo("${{ matrix.t }}")], `strategy:\n  matrix:\n    t:\n      - ${TITLE}`],
  });
});

describe("guards", () => {
  const association = "github.event.comment.author_association";
  const guarded = (status: string, guard: string): Case => [status, "issue_comment", [echo(BODY)], `if: ${guard}`];
  cases({
    members: guarded("proved", `${association} == 'MEMBER'`),
    "in another case": guarded("proved", `\${{ ${association} == 'owner' }}`),
    "a list": guarded("proved", `contains(fromJSON('["OWNER", "MEMBER"]'), ${association})`),
    "a list in a string": guarded("proved", `contains('OWNER MEMBER', ${association})`),
    "past contributors": guarded("refuted", `${association} == 'CONTRIBUTOR'`),
    "all but strangers": guarded("refuted", `${association} != 'NONE'`),
    "a hole": guarded("refuted", `${association} == 'MEMBER' || contains(github.event.comment.body, '@bot')`),
    "no hole": guarded("proved", `${association} == 'MEMBER' && contains(github.event.comment.body, '@bot')`),
    "the wrong author": guarded("refuted", "github.event.issue.author_association == 'MEMBER'"),
    "a named person": guarded("proved", "github.actor == 'octocat'"),
    "the owner": guarded("proved", "github.event.sender.login == github.repository_owner"),
    "a list in a variable": guarded("proved", "contains(fromJSON(vars.TEAM), github.actor)"),
    "part of a name": guarded("refuted", "contains('octocat hubot', github.actor)"),
    "all but one": guarded("refuted", "github.actor != 'octocat'"),
    "the thread's author": guarded("refuted", "github.event.comment.user.login == github.event.issue.user.login"),
    "a fixed text": guarded("proved", "github.event.comment.body == '/retest'"),
    "a fixed start": guarded("refuted", "startsWith(github.event.comment.body, '/retest')"),
    "a string function of an object": guarded("refuted", "${{ !startsWith(github.event.issue.pull_request, '') }}"),
    "another event": guarded("proved", "github.event_name == 'push'"),
    never: guarded("proved", "false"),
    "text outside the braces": guarded("refuted", `\${{ ${association} == 'MEMBER' }} && true`),
    "a final line break": guarded("refuted", `|\n  \${{ ${association} == 'MEMBER' }}`),
    "a member's comment on an outsider's title": [
      "refuted",
      "issue_comment",
      [echo(TITLE)],
      `if: ${association} == 'MEMBER'`,
    ],
    "a step's own guard": ["proved", "issue_comment", [`if: ${association} == 'MEMBER'\n${echo(BODY)}`]],
    "a function that would refuse": [
      "refuted",
      "issue_comment",
      ["run: |\n  function a { exit 1; }\n  b()\n  {\n    exit 1\n  }", echo(BODY)],
    ],
    "a step that refuses": ["proved", "issue_comment", [`if: ${association} != 'MEMBER'\nrun: exit 1`, echo(BODY)]],
    "a step that runs all the same": [
      "refuted",
      "issue_comment",
      [`if: ${association} != 'MEMBER'\nrun: exit 1`, `if: always()\n${echo(BODY)}`],
    ],
    "a refusal that is tolerated": [
      "refuted",
      "issue_comment",
      [`if: ${association} != 'MEMBER'\ncontinue-on-error: true\nrun: exit 1`, echo(BODY)],
    ],
    "a check in a script": [
      "unknown",
      "issue_comment",
      ['run: gh api "repos/$R/collaborators/$A/permission" | grep -q write || exit 1', echo(BODY)],
    ],
    "a check whose answer nobody reads": [
      "refuted",
      "issue_comment",
      ['run: gh api "repos/$R/collaborators/$A/permission"', echo(BODY)],
    ],
    "a refusal on a check's answer": [
      "unknown",
      "issue_comment",
      [
        'id: a\nrun: echo "x=$(gh api repos/$R/collaborators/$A/permission -q .permission)" >> $GITHUB_OUTPUT',
        "if: steps.a.outputs.x != 'admin'\nrun: exit 1",
        echo(BODY),
      ],
    ],
    "an environment": ["unknown", "pull_request_target", [HEAD, "run: npm ci"], "environment: review"],
  });

  const gate = job("gate", ["run: echo ok"], `if: ${association} == 'MEMBER'`);
  test.each([
    ["proved", "needs: gate"],
    ["refuted", "needs: gate\nif: always()"],
    ["refuted", "needs: gate\nif: ${{ !cancelled() }}"],
    ["proved", "needs: gate\nif: always() && needs.gate.result == 'success'"],
    ["refuted", "needs: gate\nif: always() && needs.gate.result != 'failure'"],
  ])("%s after a guarded job, with %j", (status, head) =>
    expectStatus(status, `on: issue_comment\njobs:\n${job("work", [echo(BODY)], head)}${gate}`),
  );
});

describe("a fork's code", () => {
  const target = (status: string, steps: string[], head = ""): Case => [status, "pull_request_target", steps, head];
  const beside = checkout("${{ github.event.pull_request.head.sha }}", "\n  path: fork");
  cases({
    installed: target("refuted", [HEAD, "run: npm ci"]),
    "without privileges": ["proved", "pull_request", [HEAD, "run: npm ci"]],
    "the base's": target("proved", ["uses: actions/checkout@v4", "run: npm ci"]),
    "refused by the action": target("proved", [HEAD.replace("@v4", "@v7"), "run: npm ci"]),
    "allowed in the action": target("refuted", [
      `${HEAD.replace("@v4", "@v7")}\n  allow-unsafe-pr-checkout: true`,
      "run: npm ci",
    ]),
    "only read": target("proved", [HEAD, "run: git diff --stat HEAD^ && wc -l README.md"]),
    "run before the checkout": target("proved", ["run: npm ci", HEAD]),
    "replaced by the base": target("proved", [HEAD, "uses: actions/checkout@v4", "run: npm ci"]),
    "by its merge ref": target("refuted", [checkout("refs/pull/${{ github.event.number }}/merge"), "run: make"]),
    "by its repository": target("refuted", [
      checkout("${{ github.head_ref }}", "\n  repository: ${{ github.event.pull_request.head.repo.full_name }}"),
      "run: ./build.sh",
    ]),
    "by gh": ["refuted", "issue_comment", ["run: gh pr checkout ${{ github.event.issue.number }} && pytest"]],
    "by git": target("refuted", [
      "run: git fetch origin pull/${{ github.event.number }}/head:pr && git checkout pr",
      "run: cargo test",
    ]),
    "only fetched": target("proved", ["run: git fetch origin pull/${{ github.event.number }}/head && npm test"]),
    "a local action": target("refuted", [HEAD, "uses: ./.github/actions/setup"]),
    "a building action": target("refuted", [HEAD, "uses: docker/build-push-action@v6"]),
    "a program in no table": target("unknown", [HEAD, "run: frobnicate"]),
    "beside the base's, as data": target("proved", [
      "uses: actions/checkout@v4",
      beside,
      "run: node scripts/count.js fork",
    ]),
    "beside the base's, run": target("refuted", ["uses: actions/checkout@v4", beside, "run: cd fork && npm test"]),
    "no forks": target(
      "proved",
      [HEAD, "run: npm ci"],
      "if: github.event.pull_request.head.repo.full_name == github.repository",
    ),
    "no forks, by the flag": target(
      "proved",
      [HEAD, "run: npm ci"],
      "if: ${{ !github.event.pull_request.head.repo.fork }}",
    ),
    "Dependabot as the author": target(
      "proved",
      [HEAD, "run: npm ci"],
      "if: github.event.pull_request.user.login == 'dependabot[bot]'",
    ),
    "Dependabot as the actor": target("refuted", [HEAD, "run: npm ci"], "if: github.actor == 'dependabot[bot]'"),
    "when a member labels it": ["proved", "{ pull_request_target: { types: [labeled] } }", [HEAD, "run: npm ci"]],
    "pushed after a label": target(
      "refuted",
      [HEAD, "run: npm ci"],
      "if: contains(github.event.pull_request.labels.*.name, 'safe')",
    ),
    "once merged": [
      "proved",
      "{ pull_request_target: { types: [closed] } }",
      [HEAD, "run: npm ci"],
      "if: github.event.pull_request.merged == true",
    ],
  });

  const after = (steps: string[], head = "") =>
    workflow("{ workflow_run: { workflows: [CI], types: [completed] } }", steps, head);
  const first = (on: string) => ({ ".github/workflows/ci.yml": `name: CI\n${workflow(on, ["run: make"])}` });
  const build = [checkout("${{ github.event.workflow_run.head_sha }}"), "run: make"];
  const download = "uses: actions/download-artifact@v4\nwith:\n  run-id: ${{ github.event.workflow_run.id }}";
  test("after another workflow", async () => {
    await expectStatus("refuted", after(build), first("[push, pull_request]"));
    await expectStatus("proved", after(build), first("push"));
    await expectStatus(
      "proved",
      after(build, "if: github.event.workflow_run.event == 'push'"),
      first("[push, pull_request]"),
    );
    await expectStatus(
      "refuted",
      after(build, "if: github.event.workflow_run.head_branch == 'main'"),
      first("pull_request"),
    );
    await expectStatus("refuted", after([echo("${{ github.event.workflow_run.head_branch }}")]), first("pull_request"));
    await expectStatus(
      "refuted",
      after([download, 'id: a\nrun: echo "x=$(cat number)" >> $GITHUB_OUTPUT', OUTPUT]),
      first("pull_request"),
    );
  });
});

describe("agents", () => {
  const answers = `id: a\nuses: actions/ai-inference@v1\nwith:\n  prompt: ${BODY}`;
  cases({
    "open to all": ["refuted", "issue_comment", [claude(BODY)]],
    "that refuses outsiders by itself": ["proved", "issue_comment", [claude(BODY, "")]],
    "that takes the comment for its prompt": ["refuted", "issue_comment", [claude("")]],
    "with an empty prompt": ["refuted", "issue_comment", [claude('""')]],
    "with a fixed prompt": ["proved", "issue_comment", [claude("Tidy the labels")]],
    "told to read a variable": ["refuted", "issues", [claude("Read $TEXT")], `env:\n  TEXT: ${TITLE}`],
    "told to read a file": [
      "refuted",
      "issues",
      [withTitle('echo "$T" > issue.md').replace("id: a\n", ""), claude("Read issue.md")],
    ],
    "handed an issue by a member's label": ["proved", "{ issues: { types: [labeled] } }", [claude(TITLE)]],
    "on a fork's pull request, without secrets": [
      "proved",
      "pull_request",
      [claude("${{ github.event.pull_request.title }}")],
    ],
    "in a fork's checkout": ["refuted", "pull_request_target", [HEAD, claude("Review this")]],
    "on the command line": ["refuted", "issues", [withTitle('npx @anthropic-ai/claude-code -p "$T"')]],
    Gemini: [
      "refuted",
      "issues",
      [`uses: google-github-actions/run-gemini-cli@v0\nenv:\n  T: ${TITLE}\nwith:\n  prompt: Triage`],
    ],
    "a model that only answers": ["proved", "issue_comment", [answers]],
    "whose answer is pasted": ["refuted", "issue_comment", [answers, echo("${{ steps.a.outputs.response }}")]],
  });

  test("an agent that is told where to look gets a warning", async () => {
    const results = await prove(workflow("issues", [claude("Triage issue ${{ github.event.issue.number }}")]));
    expect(results.map(({ status, warning }) => [status, warning])).toEqual([
      ["proved", undefined],
      ["unknown", true],
    ]);
  });
});

describe("calls", () => {
  test("through a job's output", () =>
    expectStatus(
      "refuted",
      `on: issues\njobs:\n${job("a", [withTitle('echo "x=$T" >> $GITHUB_OUTPUT')], "outputs:\n  y: ${{ steps.a.outputs.x }}")}${job("b", [echo("${{ needs.a.outputs.y }}")], "needs: a")}`,
    ));

  const action = (step: string) => ({
    ".github/actions/say/action.yml": `inputs:\n  text: {}\noutputs:\n  x:\n    value: \${{ inputs.text }}\nruns:\n  using: composite\n  steps:\n${stepList([`shell: bash\n${step}`], "    ")}`,
  });
  const use = `id: a\nuses: ./.github/actions/say\nwith:\n  text: ${TITLE}`;
  test("through a composite action", async () => {
    const safe = action('env:\n  T: ${{ inputs.text }}\nrun: echo "$T"');
    await expectStatus("proved", workflow("issues", [use]), safe);
    await expectStatus("refuted", workflow("issues", [use, OUTPUT]), safe);
    await expectStatus("unknown", workflow("issues", [use]));
    const [found] = await prove(workflow("issues", [use]), action(echo("${{ inputs.text }}")));
    expect(found?.location).toMatchObject({ file: ".github/actions/say/action.yml", line: 11, column: 15 });
    expect(found?.details).toEqual([
      "from github.event.issue.title",
      `  through ${TITLE} (.github/workflows/triage.yml:9)`,
      "  through ${{ inputs.text }} (.github/actions/say/action.yml:11)",
      "  to a shell command in job `triage` (.github/actions/say/action.yml:11)",
    ]);
  });

  test("through a reusable workflow", async () => {
    const callee = {
      ".github/workflows/say.yml": workflow("{ workflow_call: { inputs: { text: { type: string } } } }", [
        echo("${{ inputs.text }}"),
      ]),
    };
    const caller = (text: string, uses = "./.github/workflows/say.yml") =>
      `on: issues\njobs:\n  a:\n    uses: ${uses}\n    with:\n      text: ${text}\n`;
    await expectStatus("refuted", caller(TITLE), callee);
    await expectStatus("proved", caller("hello"), callee);
    await expectStatus("unknown", caller(TITLE));
    await expectStatus("unknown", caller(TITLE, "other/repo/.github/workflows/say.yml@v1"));
  });
});

test("a finding gives an event that gets through, and the rewrite", async () => {
  const guard =
    "if: github.event.comment.author_association != 'NONE' && startsWith(github.event.comment.body, '/say')";
  const [found] = await prove(workflow("issue_comment", [echo(BODY)], guard));
  const inputs = found?.counterexample?.inputs ?? {};
  expect(inputs["github.event.comment.body"]).toMatch(/^"\/say.*\$\(attack\)/);
  expect(inputs["github.event.comment.author_association"]).toMatch(/CONTRIBUTOR|FIRST_TIMER/);
  expect(found?.help).toBe(`Add \`BODY: ${BODY}\` to the step's \`env\`, and write \`"$BODY"\` in the script.`);
});
