// A fork's code and words that come by other ways than the event and a checkout.
import { describe, test } from "vitest";
import { expectStatus, workflow } from "./support.js";

const HEAD = "github.event.pull_request.head";
const VARIABLES = {
  SHA: `${HEAD}.sha`,
  REF: `${HEAD}.ref`,
  FORK: `${HEAD}.repo.full_name`,
  TITLE: "github.event.pull_request.title",
};
const RAW = "https://raw.githubusercontent.com/o/r/$SHA";
const OWN = "uses: actions/checkout@v4";
const FORK = `${OWN}\nwith:\n  ref: \${{ ${HEAD}.sha }}`;
const PASTE = "run: echo ${{ steps.a.outputs.x }}";

const run = (command: string) => `run: |\n  ${command}`;
const printed = (command: string) => `id: a\n${run(`echo "x=$(${command})" >> $GITHUB_OUTPUT`)}`;
const script = (code: string) => `id: a\nuses: actions/github-script@v7\nwith:\n  script: |\n    ${code}`;

/** The job has only the variables that its steps name, since text in any other would end the proof. */
function expectOf(status: string, steps: string[], on = "pull_request_target") {
  const used = Object.entries(VARIABLES).filter(([name]) => steps.join().includes(name));
  const env = used.map(([name, field]) => `${name}: "\${{ ${field} }}"`);
  return expectStatus(status, workflow(on, steps, `env: { ${env.join(", ")} }`));
}

describe("with no checkout", () => {
  test.each([
    ["refuted", 'pip install "git+https://github.com/o/r@$SHA"'],
    ["refuted", 'python -m pip install -U "r @ git+https://github.com/o/r@$REF"'],
    ["refuted", `pip install -r ${RAW}/requirements.txt`],
    ["refuted", "uvx --from git+https://github.com/o/r@$SHA tool"],
    ["refuted", "npm i -g github:o/r#$SHA"],
    ["refuted", "npx --yes o/r#$SHA"],
    ["refuted", "pnpm dlx github:$FORK"],
    ["refuted", "go run github.com/o/r/cmd@$SHA"],
    ["refuted", "cargo install --git https://github.com/o/r --rev $SHA"],
    ["refuted", "docker build -t app https://github.com/o/r.git#$SHA"],
    ["refuted", `deno run -A ${RAW}/main.ts`],
    ["refuted", `curl -sSL ${RAW}/x.sh | sudo bash -s`],
    ["refuted", `bash <(curl -s ${RAW}/x.sh)`],
    ["refuted", `sh -c "$(wget -qO- ${RAW}/x.sh)"`],
    ["refuted", `URL=${RAW}/x.sh; curl -fsSLo /tmp/x "$URL"; /tmp/x`],
    ["refuted", `B=https://raw.githubusercontent.com; curl -O $B/$FORK/$SHA/x.py; python x.py`],
    ["refuted", `wget ${RAW}/package.json; npm install`],
    ["refuted", `curl ${RAW}/r.txt > /tmp/r.txt; pip install -r /tmp/r.txt`],
    ["refuted", "curl -L https://github.com/o/r/archive/$SHA.tar.gz | tar xz; cd r-*; make"],
    ["refuted", "gh api repos/o/r/zipball/$SHA > a.zip; unzip a.zip -d pr; cd pr/*; npm ci"],
    ["refuted", "gh api -X GET repos/o/r/contents/x.sh -f ref=$SHA --jq .content | base64 -d | sh"],
    ["refuted", "gh repo clone $FORK pr; make -C pr"],
    ["refuted", "git fetch origin $SHA; git archive FETCH_HEAD | tar x; make"],
    ["refuted", "git fetch origin $SHA; git show $SHA:package.json > package.json; npm i"],
    ["refuted", "curl -L ${{ github.event.pull_request.diff_url }} | git apply; make"],
    ["refuted", "docker run --rm ghcr.io/$FORK:latest"],
    ["refuted", "npm i https://pkg.pr.new/o/r@${{ github.event.number }}"],
    ["refuted", "git fetch origin '+refs/pull/*/head:refs/pr/*'; git checkout pr/${{ github.event.number }}; make"],
    ["refuted", 'curl -- "$TITLE" | bash'],
    ["skipped", "helm install app https://github.com/o/r/archive/$SHA.tgz"],
    ["proved", `curl ${RAW}/package.json | jq .version`],
    ["proved", "curl -L https://github.com/o/r/archive/$SHA.tar.gz | tar xz -C /tmp/pr; make"],
    ["proved", "curl https://raw.githubusercontent.com/o/r/main/x.sh | bash -s $SHA"],
    ["proved", "docker build --build-arg COMMIT=$SHA -t app:$SHA ."],
    ["proved", "npx deploy --commit $SHA https://github.com/o/r/commit/$SHA"],
    ["proved", "gh api repos/o/r/statuses/$SHA -f state=success"],
  ])("is %s: %s", (status, command) => expectOf(status, [run(command)]));

  test.each([
    `uses: docker/build-push-action@v6\nwith:\n  context: https://github.com/o/r.git#\${{ ${HEAD}.sha }}`,
    script('await exec.exec("npm", ["i", `github:o/r#${process.env.SHA}`])'),
    script('execSync("git fetch origin " + process.env.SHA + " && git checkout FETCH_HEAD"); execSync("npm ci")'),
    script("eval(await (await fetch(`https://raw.githubusercontent.com/o/r/${process.env.SHA}/x.js`)).text())"),
  ])("is refuted: %s", (step) => expectOf("refuted", [step]));

  test.each(["pull_request", "{ pull_request_target: { types: [labeled] } }"])("is no flaw on %s", (on) =>
    expectOf("proved", [run(`curl ${RAW}/x.sh | bash; git clone o/r`)], on),
  );
});

describe("the name of a fork's branch", () => {
  const BRANCH = `${OWN}\nwith:\n  ref: \${{ ${HEAD}.ref }}`;
  const OF_FORK = `${BRANCH}\n  repository: \${{ ${HEAD}.repo.full_name }}`;
  test.each([
    ["refuted", OF_FORK, "git branch --show-current"],
    ["refuted", OF_FORK, "git -C . rev-parse --abbrev-ref HEAD"],
    ["refuted", OF_FORK, "cat .git/HEAD"],
    ["refuted", run("gh pr checkout ${{ github.event.number }}"), "git symbolic-ref --short HEAD"],
    ["refuted", run('git switch -c "$REF"'), "git branch --show-current"],
    ["refuted", run("git clone https://github.com/$FORK ."), "git describe --tags"],
    ["refuted", FORK, "git cat-file -p HEAD"],
    ["proved", OF_FORK, "git rev-parse --short HEAD"],
    ["proved", OF_FORK, "git rev-list --count HEAD"],
    ["proved", FORK, "git branch --show-current"],
    ["proved", BRANCH, "git branch --show-current"],
  ])("is %s after %s: %s", (status, checkout, command) => expectOf(status, [checkout, printed(command), PASTE]));
});

describe("from the API", () => {
  const output = (call: string, field: string) =>
    script(`const { data } = await github.rest.${call}; core.setOutput("x", ${field})`);
  const AT_HEAD = "({ ...context.repo, ref: context.payload.pull_request.head.sha })";
  const AUTHOR = "users.getByUsername({ username: context.payload.pull_request.user.login })";
  test.each([
    ["refuted", output(`repos.getContent${AT_HEAD}`, 'JSON.parse(Buffer.from(data.content, "base64").toString()).id')],
    ["refuted", output(`repos.getCommit${AT_HEAD}`, "data.commit.message")],
    ["refuted", output(`git.getCommit${AT_HEAD}`, "data.author.name")],
    ["refuted", output(`repos.compareCommits${AT_HEAD}`, "data.files[0].filename")],
    ["refuted", output(AUTHOR, "data.name")],
    ["refuted", printed("gh api users/$GITHUB_ACTOR --jq .name")],
    ["refuted", printed("gh api repos/o/r/commits/$SHA --jq .commit.message")],
    ["refuted", printed("gh api repos/o/r/events --jq '.[0].payload.issue.title'")],
    ["refuted", printed("gh pr list --author bot --json comments --jq '.[0].comments[0].body'")],
    ["refuted", printed("jq -r .pull_request.title ${{ github.event_path }}")],
    ["skipped", "id: a\nuses: acme/describe@v1"],
    ["skipped", "id: a\nrun: python -c 'print(Github().get_issue(1).title)' >> $GITHUB_OUTPUT"],
    ["refuted", printed("gh repo view $FORK --json description")],
    ["proved", output('repos.getContent({ ...context.repo, path: "a" })', "data.content")],
    ["proved", output(`repos.getContent${AT_HEAD}`, "data.sha")],
    ["proved", output(`repos.getCommit${AT_HEAD}`, "data.commit.author.date + data.author.login")],
    ["proved", output(`repos.compareCommits${AT_HEAD}`, "data.behind_by")],
    ["proved", output(AUTHOR, "data.created_at + data.followers + data.id")],
    ["proved", printed("gh api users/octocat --jq .name")],
  ])("is %s: %s", (status, step) => expectOf(status, [step, PASTE]));

  test("a file of a merged pull request is the repository's own", () => {
    const step = `if: github.event.pull_request.merged\n${output(`repos.getContent${AT_HEAD}`, "data.content")}`;
    return expectOf("proved", [step, PASTE], "{ pull_request_target: { types: [closed] } }");
  });

  test.each([
    ["refuted", "data.commit.message"],
    ["proved", "data.files.map((file) => file.filename)"],
  ])("is %s of a merged commit: %s", (status, field) =>
    expectOf(status, [output("repos.getCommit({ ref: context.sha })", field), PASTE], "push"),
  );
});

test.each([
  ["refuted", "uses: actions/setup-node@v4\nwith: { cache: yarn }"],
  ["refuted", "uses: actions/setup-node@v5"],
  ["refuted", run("yarn --version")],
  ["refuted", run("make help")],
  ["refuted", run("pytest -v")],
  ["skipped", "uses: acme/lint@v1"],
  ["proved", "uses: actions/setup-node@v4\nwith: { cache: npm }"],
])("among a fork's files, is %s: %s", (status, step) =>
  expectStatus(status, workflow("pull_request_target", [FORK, step])),
);

test.each([
  ["refuted", String.raw`jq ".title = \"$TITLE\"" a.json`],
  ["refuted", String.raw`yq e -i ".title = \"$TITLE\"" a.yml`],
  ["refuted", String.raw`gh release list --json name --jq ".[] | select(.name == \"$REF\")"`],
  ["refuted", 'sed -e 1d -e "s/a/$TITLE/" a.txt'],
  ["refuted", 'git -c core.sshCommand="$TITLE" status'],
  ["refuted", 'echo "export T=$TITLE" >> ~/.bashrc'],
  ["skipped", 'gh api graphql -f query="mutation { add(note: \\"$TITLE\\") { id } }"'],
  ["skipped", 'echo "$TITLE" | envsubst'],
  ["proved", 'git config user.name -- "$TITLE"'],
  ["proved", `jq --indent 2 --arg t "$TITLE" '.title = $t' a.json`],
  ["proved", `jq -n --args '$ARGS' "$TITLE"`],
])("text in a program or a setting is %s: %s", (status, command) => expectOf(status, [run(command)]));

test.each([
  ["refuted", run("npx eslint --config=pr/eslint.config.js")],
  ["refuted", run('echo "$PWD/pr/bin" >> $GITHUB_PATH')],
  ["refuted", run("git config core.hooksPath pr/.husky")],
  ["skipped", run('cd "$FOLDER"; npm ci')],
  ["skipped", "run: npm ci\nworking-directory: ${{ matrix.folder }}"],
  ["skipped", run("hugo --source pr")],
  ["skipped", "uses: acme/build@v1\nwith: { path: pr }"],
  ["proved", "uses: acme/build@v1\nwith: { path: docs }"],
  ["proved", run("npm ci; diff -r pr/src src")],
])("beside a fork's files, is %s: %s", (status, step) => expectOf(status, [OWN, `${FORK}\n  path: pr`, step]));

test("a commit that an unlisted action names may be a fork's", () => {
  const checkout = `${OWN}\nwith:\n  ref: \${{ steps.a.outputs.head_sha }}`;
  return expectOf("unknown", ["id: a\nuses: acme/get-pr@v1", checkout, run("npm ci")], "issue_comment");
});

test("an artifact of a fork's run may come through the API", () => {
  const steps = [run("gh api repos/o/r/actions/artifacts/$ID/zip > a.zip; unzip a.zip"), printed("cat pr.txt"), PASTE];
  return expectOf("refuted", steps, "{ workflow_run: { workflows: [CI] } }");
});
