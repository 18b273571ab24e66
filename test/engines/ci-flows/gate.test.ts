import { expect, test } from "vitest";
import { blocks, gate, has, passes } from "../../support/gate.js";
import { Scratch } from "../../support/scratch.js";
import { FILE, stepList, workflow } from "./support.js";

const SPEC = { "spec/ci.proviso": 'pipeline ci { files ".github/workflows/*" }\n' };
const PASTE = 'run: echo "${{ github.event.issue.title }}"';
const ACTION = ".github/actions/say/action.yml";
const action = (step: string) => `runs:\n  using: composite\n  steps:\n${stepList([step], "    ")}`;

test("an old flaw is inherited wherever it moves, and a second one is not", async () => {
  const repo = new Scratch().commit({ ...SPEC, [FILE]: workflow("issues", [PASTE]) });
  const renamed = ".github/workflows/renamed.yml";
  passes(await gate(repo.stage({ [FILE]: null, [renamed]: workflow("issues", ["run: ls", PASTE]) })), {
    status: "inherited",
  });
  const report = await gate(repo.stage({ [renamed]: null, [FILE]: workflow("issues", [PASTE, PASTE]) }));
  blocks(report, { kind: "pipeline", status: "refuted", line: 7 });
  has(report, { status: "inherited", line: 6 });
});

test("giving an old flaw more privilege is new", async () => {
  const step = PASTE.replace("issue", "pull_request");
  const repo = new Scratch().commit({ ...SPEC, [FILE]: workflow("pull_request", [step]) });
  blocks(await gate(repo.stage({ [FILE]: workflow("pull_request_target", [step]) })), { kind: "pipeline" });
});

test("an old flaw is new once its trigger loses a filter, or its token is left on the disk", async () => {
  const flawed = (filters: string, checkout = "with: { persist-credentials: false }") => ({
    [FILE]: workflow(`{ pull_request_target: { ${filters} } }`, [
      `uses: actions/checkout@v4\n${checkout}`,
      PASTE.replace("issue", "pull_request"),
    ]),
  });
  const FILTERS = "branches: [main, next], paths-ignore: [docs]";
  const repo = new Scratch().commit({ ...SPEC, ...flawed(FILTERS) });
  const wider = ["paths-ignore: [docs]", "branches: [main, next]", "branches: [main, old], paths-ignore: [docs]"];
  for (const edit of [...wider.map((filters) => flawed(filters)), flawed(FILTERS, "")])
    blocks(await gate(repo.stage(edit)), { kind: "pipeline", status: "refuted" });
  passes(await gate(repo.stage(flawed("branches: [main], paths-ignore: [docs, art]"))), { status: "inherited" });
});

test("an edit raises the workflows that call or follow the file, and no others", async () => {
  const follower = workflow("{ workflow_run: { workflows: [CI] } }", [
    'run: echo "${{ github.event.workflow_run.head_branch }}"',
  ]);
  const first = (on: string) => ({ ".github/workflows/ci.yml": `name: CI\n${workflow(on, ["run: make"])}` });
  const repo = new Scratch().commit({
    ...SPEC,
    ...first("push"),
    ".github/workflows/after.yml": follower,
    [FILE]: workflow("issues", ["uses: ./.github/actions/say"]),
    [ACTION]: action("run: ls"),
  });
  expect((await gate(repo.stage({ "config.yml": "a: 1\n" }))).obligations).toEqual([]);
  blocks(await gate(repo.stage({ [ACTION]: action(PASTE) })), { file: ACTION });
  const report = await gate(repo.commit().stage(first("pull_request")));
  blocks(report, { file: ".github/workflows/after.yml" });
  expect(report.obligations.filter(({ id }) => id.includes(FILE))).toEqual([]);
});

test("deleting a script raises the workflow that would now take it from a fork's artifact", async () => {
  const download = "uses: actions/download-artifact@v4\nwith:\n  run-id: ${{ github.event.workflow_run.id }}";
  const steps = ["uses: actions/checkout@v4", download, "run: ./tools/publish.sh"];
  const repo = new Scratch().commit({
    ...SPEC,
    ".github/workflows/ci.yml": `name: CI\n${workflow("pull_request", ["run: make"])}`,
    [FILE]: workflow("{ workflow_run: { workflows: [CI] } }", steps),
    "tools/publish.sh": "",
    "tools/other.sh": "",
  });
  passes(await gate(repo, { all: true }));
  expect((await gate(repo.stage({ "tools/other.sh": null }))).obligations).toEqual([]);
  blocks(await gate(repo.stage({ "tools/publish.sh": null })), { kind: "pipeline", file: FILE });
});

test("a workflow that does not parse blocks, unless it is old and untouched", async () => {
  const repo = new Scratch().commit({ [FILE]: "on: [push\n" });
  passes(await gate(repo.stage(SPEC)), { kind: "pipeline", status: "inherited" });
  blocks(await gate(repo.commit().stage({ [FILE]: "on: [issues\n" })), { status: "unknown", file: FILE });
});

test("a spec in a subfolder sees the workflows at the repository's top", async () => {
  const repo = new Scratch().commit({
    "app/spec/a.proviso": 'use "proviso:baseline"\n',
    [FILE]: workflow("issues", [PASTE]),
  });
  const cwd = `${repo.dir}/app`;
  blocks(await gate(repo, { cwd, all: true }), { kind: "pipeline", status: "refuted", file: FILE });
  const added = ".github/workflows/new.yml";
  const report = await gate(repo.stage({ [added]: workflow("issues", [PASTE]) }), { cwd, staged: true });
  expect(blocks(report, { kind: "pipeline" }).location?.file).toBe(added);
});

test("a pipeline that matches no workflow says so", async () => {
  const { diagnostics } = await gate(new Scratch().commit({ "a.txt": "" }).stage(SPEC));
  expect(diagnostics).toMatchObject([{ code: "glob-matches-nothing", severity: "warning" }]);
});

test("a waiver excuses a file", async () => {
  const waiver = { "spec/waiver.proviso": `waive ci for "${FILE}" { because "The repository is private." }\n` };
  const repo = new Scratch().commit({ ...SPEC, ...waiver });
  passes(await gate(repo.stage({ [FILE]: workflow("issues", [PASTE]) })), { status: "waived" });
});
