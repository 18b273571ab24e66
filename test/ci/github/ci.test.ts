// The command and the real Octokit, against the stand-in.
import fs from "node:fs";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../../support/scratch.js";
import { BASE, COMPONENTS, FORBIDDEN, HARMLESS, loosening, OWNER, pullRequest, SPEC } from "./support.js";

const [STRICT, LOOSE] = loosening();
const NO_WIP = 'rule finished { for c in change.commits  must !c.subject.startsWith("wip") }\n';

describe("publishing", () => {
  test("a pass is a successful status on the head, decided by Z3", async () => {
    const { ci, github, head } = await pullRequest(HARMLESS);
    const { exit, stdout, check } = await ci({ args: ["--no-evidence", "--format", "json"], built: true });
    expect(exit).toBe(0);
    expect(github.statuses).toMatchObject([{ state: "pending" }, { state: "success", sha: head, context: "Proviso" }]);
    expect(check).toMatchObject({ name: "Proviso report", head_sha: head, status: "completed", conclusion: "success" });
    expect(JSON.parse(stdout).obligations).toContainEqual(expect.objectContaining({ kind: "import", engine: "z3" }));
  });

  test("a finding is annotated on its line", async () => {
    const { exit, stdout, check } = await (await pullRequest(FORBIDDEN)).ci({ built: true });
    expect([exit, check.conclusion]).toEqual([1, "failure"]);
    expect(check.annotations).toMatchObject([{ path: "src/core/a.ts", start_line: 1, annotation_level: "failure" }]);
    expect(stdout).not.toContain("::error");
  });

  test("the summary tells what the change does to each function, and that blocks nothing", async () => {
    const fee = (extra: number) => ({ "src/core/fee.ts": `export const fee = () => ${extra};\n` });
    const { exit, check } = await (await pullRequest(fee(31), fee(30))).ci();
    expect(exit).toBe(0);
    expect(check.output.summary).toContain("- `fee` at `src/core/fee.ts:1`: returns 31 instead of 30");
  });

  test("could not judge is a failure", async () => {
    const { exit, check } = await (await pullRequest({ [SPEC]: "component {" })).ci();
    expect([exit, check.conclusion, check.output.title]).toEqual([2, "failure", "Could not judge"]);
  });

  test("a run that started later keeps its verdict, whenever it ends, and a stranger's status is not followed", async () => {
    const { ci, github, head } = await pullRequest(HARMLESS);
    const lastWith = async (login: string, operation: string, nth: number) => {
      const later = { sha: head, context: "proviso", target_url: `${github.url}/runs/100`, creator: { login } };
      let count = 0;
      github.onRequest = (id) => {
        if (id === operation && ++count === nth)
          github.statuses.push({ ...later, state: "pending" }, { ...later, state: "failure" });
      };
      github.statuses.length = 0;
      await ci();
      return github.statuses.slice(3).map(({ state }) => state);
    };
    expect(await lastWith("github-actions[bot]", "pulls/get", 2)).toEqual([]);
    expect(await lastWith("github-actions[bot]", "repos/create-commit-status", 2)).toEqual(["success", "failure"]);
    expect(await lastWith("mallory", "pulls/get", 2)).toEqual(["success"]);
  });

  test("without the right to write statuses the check run is the verdict, and without that it prints commands", async () => {
    const { ci, github } = await pullRequest(FORBIDDEN);
    github.forbidden = ["repos/create-commit-status"];
    expect((await ci()).check).toMatchObject({ name: "Proviso", conclusion: "failure" });
    github.forbidden.push("checks/create");
    const { exit, stdout, summary } = await ci({ event: "pull_request", args: [] });
    expect(exit).toBe(1);
    expect(stdout).toMatch(/^::error file=src\/core\/a.ts,line=1,/m);
    expect(summary).toContain("## Proviso: Blocked");
  });

  test("hundreds of findings are each annotated once, though an answer is lost and the summary overflows", async () => {
    const name = "long-name-".repeat(20);
    const files = Array.from({ length: 120 }, (_, i) => [
      `src/core/${name}/${name}/${name}${i}.ts`,
      'import "../../../web/b.js";\n',
    ]);
    const { ci, github } = await pullRequest(Object.fromEntries(files));
    github.faults["checks/update"] = [{ applied: true }];
    const { check, stdout } = await ci();
    expect(check.annotations.map((each) => each.path).sort()).toEqual(files.map(([file]) => file).sort());
    expect(check.output.summary).toMatch(/\d+ more did not fit/);
    expect(files.filter(([file]) => !stdout.includes(file))).toEqual([]);
  });

  test("text from the repository injects no command, mention or markup", async () => {
    const specifier = "@acme/x ##[error]<img src=x>";
    const { ci, github } = await pullRequest(
      { "src/core/a.ts": `/*\n::set-output name=a::b */ import "${specifier}";\n` },
      STRICT,
    );
    github.forbidden = ["checks/create", "repos/create-commit-status"];
    const { exit, stdout, summary } = await ci({ built: true });
    expect(exit).toBe(1);
    expect(stdout.match(/^\s*::[\w-]+/gm)).toEqual(["::error"]);
    expect(stdout).not.toContain("##[");
    expect(summary).not.toMatch(/<img|@acme/);
  });

  test("a pull request into another branch cannot pass for the default branch", async () => {
    const { ci, github, base } = await pullRequest(HARMLESS);
    github.pull.base = { sha: base, ref: "scratch" };
    await ci();
    expect(github.statuses.at(-1).context).toBe("Proviso (into scratch)");
  });
});

describe("faults", () => {
  test("rate limits, a 5xx, a time-out and a broken answer are waited out", async () => {
    const { ci, github, review } = await pullRequest(LOOSE, STRICT);
    review("ada");
    github.faults = {
      "checks/create": [
        {
          status: 403,
          message: "API rate limit exceeded",
          headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": "1" },
        },
      ],
      "pulls/get": [
        { status: 429, message: "You have exceeded a secondary rate limit", headers: { "retry-after": "1" } },
      ],
      "pulls/list-reviews": [{ cut: true }],
      "issues/list-comments": [{ hang: true }],
      "issues/list-events": [{ status: 503 }],
    };
    const { exit, check } = await ci({ env: { PROVISO_GITHUB_TIMEOUT: "2" } });
    expect([exit, check.conclusion, github.statuses.at(-1).state, Object.values(github.faults).flat()]).toEqual([
      0,
      "success",
      "success",
      [],
    ]);
  });

  test("a limit that does not lift fails the check, and keeps the findings", async () => {
    const { ci, github, review } = await pullRequest(LOOSE, STRICT);
    review("ada");
    const reset = String(Math.floor(Date.now() / 1000) + 3000);
    github.faults["pulls/list-reviews"] = [
      {
        status: 403,
        message: "API rate limit exceeded",
        headers: { "x-ratelimit-remaining": "0", "x-ratelimit-reset": reset },
      },
    ];
    const { exit, check } = await ci();
    expect([exit, check.conclusion]).toEqual([2, "failure"]);
    expect(check.output.summary).toMatch(/github-rate-limit.*needs-approval/s);
  });

  test("a pass that cannot be published is no success, and a refused token is not shown", async () => {
    const { exit, stdout } = await (await pullRequest(HARMLESS)).ci({ env: { GITHUB_TOKEN: "ghs_expired" } });
    expect(exit).toBe(2);
    expect(stdout).toContain("Bad credentials ***");
    expect(stdout).not.toContain("ghs_expired");
  });

  test("a head that moves during the run gets no success", async () => {
    const { ci, github, head, base } = await pullRequest(HARMLESS);
    let reads = 0;
    github.onRequest = (id) => {
      if (id === "pulls/get" && ++reads === 2) github.pull.head = { sha: base };
    };
    const { exit, check } = await ci();
    expect([exit, check.head_sha, check.conclusion]).toEqual([2, head, "failure"]);
    expect(check.output.summary).toContain("head moved");
  });

  test("the title is judged, and again when it is edited during the run", async () => {
    const { ci, github } = await pullRequest(HARMLESS, { [SPEC]: BASE[SPEC] + NO_WIP });
    let reads = 0;
    github.onRequest = (id) => {
      if (id === "pulls/get" && ++reads === 2) github.pull.title = "wip: change";
    };
    const { exit, check } = await ci();
    expect([exit, reads]).toEqual([1, 3]);
    expect(check.output.summary).toContain("finished");
  });

  test("a shallow clone of the base is completed, or gets the remedy", async () => {
    const { ci, repo } = await pullRequest(FORBIDDEN);
    const clone = () => {
      const folder = temporaryFolder();
      repo.git("clone", "-q", "--depth=1", pathToFileURL(repo.dir).href, folder);
      return folder;
    };
    expect((await ci({ cwd: clone() })).exit).toBe(1);
    const cut = clone();
    repo.git("-C", cut, "remote", "remove", "origin");
    const { exit, stdout } = await ci({ cwd: cut });
    expect([exit, stdout]).toEqual([2, expect.stringContaining("fetch-depth: 0")]);
  });
});

test("the shards together are the whole run, and one that is missing fails it", async () => {
  const files = Array.from({ length: 8 }, (_, i) => [`src/web/m${i}.ts`, 'import "../core/a.js";\n']);
  const { ci } = await pullRequest(Object.fromEntries(files), { [SPEC]: OWNER + COMPONENTS + NO_WIP });
  const parts = temporaryFolder();
  const run = (...args: string[]) => ci({ args: ["--no-evidence", "--format", "json", ...args] });
  const idsOf = ({ stdout }) =>
    JSON.parse(stdout)
      .obligations.map(({ id, status }) => `${id} ${status}`)
      .sort();
  expect((await run("--shard", "1/2", "--parts", parts)).check.name).toBe("Proviso 1/2 report");
  const early = await run("--parts", parts);
  expect([early.exit, early.check.name, early.check.conclusion]).toEqual([2, "Proviso report", "failure"]);
  expect(early.stdout).toContain("shard 2 of 2 left no report");
  await run("--shard", "2/2", "--parts", parts);
  const gathered = await run("--parts", parts);
  expect([gathered.exit, idsOf(gathered)]).toEqual([0, idsOf(await run())]);
  expect(idsOf(gathered).length).toBeGreaterThan(8);
  const vouching = await ci({ event: "pull_request", args: ["--parts", parts] });
  expect([vouching.exit, vouching.stdout]).toEqual([2, expect.stringContaining("shard 1 of 2 ran no evidence")]);
});

test("an entry of a merge queue passes only if those ahead of it do, each with its own approvals", async () => {
  const { ci, repo, review, head: ahead, base } = await pullRequest(LOOSE, STRICT);
  const last = repo.branch("queue", "topic").commit({ "README.md": "hello\n" }).git("rev-parse", "HEAD");
  repo.git("update-ref", "refs/remotes/origin/main", base);
  repo.git("update-ref", `refs/remotes/origin/gh-readonly-queue/main/pr-7-${base}`, ahead);
  const merge_group = { base_sha: ahead, head_sha: last, base_ref: "refs/heads/main" };
  const judged = () => ci({ event: "merge_group", payload: { merge_group } });
  expect(await judged()).toMatchObject({ exit: 1, stdout: expect.stringContaining("pull request 7, which is ahead") });
  review("ada");
  expect((await judged()).exit).toBe(0);
});

test.each([
  ["Copilot", { assignees: [{ login: "Ada" }] }, [], 1],
  ["Copilot", {}, [{ event: "copilot_work_started", actor: { login: "ada" } }], 1],
  ["Copilot", { assignees: [{ login: "bob" }] }, [], 0],
  ["renovate[bot]", { assignees: [{ login: "ada" }] }, [], 0],
])("whoever asked %s for a pull request cannot approve it (%#)", async (login, more, events, exit) => {
  const { ci, github, review } = await pullRequest(LOOSE, STRICT);
  Object.assign(github.pull, { user: { login, type: "Bot" }, ...more });
  github.events = events;
  review("ada");
  expect((await ci()).exit).toBe(exit);
});

test("a GitLab merge request is judged against its target's tip, from a shallow clone", async () => {
  const { repo, head, base } = await pullRequest({ "src/core/a.ts": 'import "left-pad";\n' });
  repo.commit(STRICT);
  const cwd = temporaryFolder();
  repo.git("clone", "-q", "--depth=1", "--branch=topic", pathToFileURL(repo.dir).href, cwd);
  const env = {
    GITLAB_CI: "true",
    CI_COMMIT_SHA: head,
    CI_MERGE_REQUEST_IID: "7",
    CI_MERGE_REQUEST_TITLE: "feat: change",
    CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
    CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main",
  };
  expect((await repo.proviso(["ci", "--report", "gitlab=out/quality.json"], { cwd, env })).exit).toBe(1);
  const quality = JSON.parse(fs.readFileSync(path.join(cwd, "out/quality.json"), "utf8"));
  expect(quality).toMatchObject([{ severity: "blocker", location: { path: "src/core/a.ts" } }]);
  const lost = await repo.inProcess(["ci"], { cwd, env: { ...env, CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "gone" } });
  expect([lost.exit, lost.stdout]).toEqual([2, expect.stringContaining("could not be fetched")]);
});
