// Who lets a pull request in: the command against the stand-in.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { temporaryFolder } from "../../support/scratch.js";
import { TEAMS_TOKEN } from "./stand-in.js";
import { BASE, COMPONENTS, digestIn, FORBIDDEN, loosening, pullRequest, SPEC } from "./support.js";

const [STRICT, LOOSE] = loosening();
const comments = (sender: string, action = "created") => ({
  event: "issue_comment",
  payload: { action, issue: { number: 7, pull_request: {} }, sender: { login: sender } },
});

describe("a pull request that would let itself in", () => {
  test("by naming its author an owner", async () => {
    const self = 'owner agent { github "agent"  approves own }\n';
    const { ci, comment } = await pullRequest({
      ...FORBIDDEN,
      [SPEC]: self + COMPONENTS.replace('core/**"', 'core/**"  uses web'),
    });
    const first = await ci();
    for (const [line] of first.summary.matchAll(/\/proviso approve \w+/g)) comment("agent", line);
    const { exit, summary } = await ci(comments("agent"));
    expect([first.exit, exit]).toEqual([1, 1]);
    expect(summary).toContain("does not name them as an owner");
  });

  test("by editing the workflow and Proviso's version, which are never run", async () => {
    const marker = path.join(temporaryFolder(), "ran");
    const touch = `node -e "require('fs').writeFileSync('${marker}', '')"`;
    const workflow = (step: string) =>
      `on: pull_request_target\njobs:\n  judge:\n    runs-on: x\n    steps:\n      - run: ${step}\n`;
    const spec = `use "proviso:baseline"\n${BASE[SPEC]}evidence unit { run ${JSON.stringify(touch)} }\n`;
    const manifest = (version: string, scripts = {}) =>
      JSON.stringify({ devDependencies: { "proviso-gate": version }, scripts }, null, 2);
    const { ci } = await pullRequest(
      {
        ...FORBIDDEN,
        ".github/workflows/proviso.yml": workflow("exit 0"),
        "package.json": manifest("npm:true@1", { prepare: touch }),
      },
      { [SPEC]: spec, ".github/workflows/proviso.yml": workflow("proviso ci"), "package.json": manifest("0.1.0") },
    );
    const { exit, stdout } = await ci({ args: ["--no-evidence", "--format", "json"] });
    const blocking = JSON.parse(stdout).obligations.filter((each) => each.blocking);
    expect(exit).toBe(1);
    expect(blocking.map(({ status, location }) => `${status} ${location.file}`)).toEqual(
      expect.arrayContaining([
        "refuted src/core/a.ts",
        "needs-approval .github/workflows/proviso.yml",
        "needs-approval package.json",
      ]),
    );
    const unguarded = await ci({ args: [] });
    expect([unguarded.exit, unguarded.stdout]).toEqual([
      2,
      expect.stringContaining("evidence cannot run on `pull_request_target`"),
    ]);
    expect(fs.existsSync(marker)).toBe(false);
  });

  test("by starting from a base whose spec was laxer", async () => {
    const { ci, repo } = await pullRequest({ "src/core/a.ts": 'import "left-pad";\n' });
    repo.commit(STRICT).git("update-ref", "refs/remotes/origin/main", "main");
    expect((await ci()).exit).toBe(1);
  });
});

describe("approval", () => {
  const evidenceRun = (conclusion: string) => [
    { id: 5, path: ".github/workflows/proviso-evidence.yml", status: "completed", conclusion },
  ];

  test("the summary's line approves, and the evidence job is run again", async () => {
    const { ci, github, comment } = await pullRequest(LOOSE, STRICT);
    const { exit, check } = await ci();
    expect([exit, check.output.summary]).toEqual([1, expect.stringContaining("Awaiting an owner's approval")]);
    comment("ada", `Fine by me.\r\n/proviso approve ${digestIn(check.output.summary)}`);
    github.runs = evidenceRun("failure");
    expect((await ci(comments("ada"))).check.conclusion).toBe("success");
    expect(github.reruns).toEqual([5]);
  });

  test("a review on a fork's pull request arrives through `workflow_run`, and so does its dismissal", async () => {
    const { ci, github, review, head } = await pullRequest(LOOSE, STRICT);
    const payload = {
      workflow_run: {
        head_sha: head,
        head_branch: "topic",
        head_repository: { owner: { login: "acme" } },
        actor: { login: "ada" },
      },
    };
    review("ada");
    github.runs = evidenceRun("success");
    expect([(await ci({ event: "workflow_run", payload })).check.conclusion, github.reruns]).toEqual(["success", []]);
    review("ada", "DISMISSED");
    expect([(await ci({ event: "workflow_run", payload })).check.conclusion, github.reruns]).toEqual(["failure", [5]]);
  });

  test("the evidence job learns a team's members from the trusted check", async () => {
    const [strict, loose] = loosening('owner core { github "@acme/core" }\n');
    const { ci, github, review } = await pullRequest(loose, strict);
    github.teams["acme/core"] = ["ada"];
    review("ada");
    github.runs = evidenceRun("failure");
    expect((await ci({ env: { PROVISO_TEAMS_TOKEN: TEAMS_TOKEN } })).exit).toBe(0);
    expect(github.reruns).toEqual([5]);
    github.forbidden = ["checks/create", "repos/create-commit-status"];
    expect((await ci({ event: "pull_request", args: [] })).exit).toBe(0);
  });

  test("a queue entry is judged with its pull request's approvals", async () => {
    const { ci, repo, review, base } = await pullRequest(LOOSE, STRICT);
    const queued = repo.git("commit-tree", "topic^{tree}", "-p", base, "-m", "feat: change (#7)");
    const merge_group = {
      head_sha: queued,
      base_sha: base,
      base_ref: "refs/heads/main",
      head_ref: `refs/heads/gh-readonly-queue/main/pr-7-${base}`,
    };
    review("ada");
    const { check } = await ci({ event: "merge_group", payload: { merge_group } });
    expect(check).toMatchObject({ name: "Proviso report", head_sha: queued, conclusion: "success" });
    expect(check.output.summary).toContain("Let through by an owner");
  });
});
