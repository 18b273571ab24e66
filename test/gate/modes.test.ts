// What is judged, in the situations that git really produces.
import fs from "node:fs";
import path from "node:path";
import { describe, expect, test } from "vitest";
import { judge } from "../../src/gate/judge.js";
import { blocks, cannotJudge, gate, passes, textOf } from "../support/gate.js";
import { Scratch, temporaryFolder } from "../support/scratch.js";
import { code, forbidden, LAYERS, loosened, SPEC, shop, trespass } from "../support/shop.js";

const inList = { kind: "import", file: "src/ui/list.ts" } as const;
const under = (folder: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, text]));

test("the index is judged apart from the work tree", async () => {
  const repo = shop().write(trespass);
  passes(await gate(repo));
  blocks(await gate(repo, {}), inList);
  blocks(await gate(repo.stage().write({ "src/ui/list.ts": "export {};\n" })), inList);
  passes(await gate(repo, {}));
});

test("the first commit, and a subfolder", async () => {
  const repo = new Scratch().stage({ ...code, [SPEC]: LAYERS, ...trespass });
  blocks(await gate(repo, { staged: true, cwd: path.join(repo.dir, "src/db") }), inList);
});

test("old debt follows a rename, and covers no new debt", async () => {
  const repo = shop(LAYERS, { "src/ui/old.ts": forbidden });
  repo.git("mv", "src/ui/old.ts", "src/ui/moved.ts");
  passes(await gate(repo), { status: "inherited", file: "src/ui/moved.ts" });
  blocks(await gate(repo, { all: true }), { file: "src/ui/moved.ts" });
  blocks(await gate(repo.commit().stage(trespass)), inList);
});

test("`--base` judges the merge, in which two sound branches can break", async () => {
  const repo = shop().branch("work").commit({ "src/ui/list.ts": 'import "../core/rate.js";\n' });
  passes(await gate(repo, { base: "main" }));
  repo.git("checkout", "-q", "main");
  repo.commit({ "src/core/rate.ts": null, "src/core/fee.ts": "export const fee = 1;\n" });
  blocks(await gate(repo, { base: "main", head: "work" }), { ...inList, status: "unknown" });
});

test("`--range` names the commit, even if a later one mends it", async () => {
  const repo = shop().branch("work").commit(trespass);
  const commit = repo.git("rev-parse", "HEAD");
  repo.commit({ "src/ui/list.ts": null });
  blocks(await gate(repo, { range: "main..work" }), { ...inList, commit });
  passes(await gate(repo, { base: "main" }));
});

test("a backdated commit does not revive a lapsed waiver", async () => {
  const repo = shop(`${LAYERS}waive ui for "src/ui/**" { because "old"  until "2020-01-01" }`).branch("work");
  await repo.run("git", ["commit", "--allow-empty", "-m", "x"], {
    env: { GIT_COMMITTER_DATE: "2019-01-01T00:00:00Z" },
  });
  blocks(await gate(repo.commit(trespass), { range: "main..work" }), inList);
});

test("a graft hides no commit of a range", async () => {
  const repo = shop().branch("work").commit(trespass).commit();
  repo.write({ ".git/info/grafts": `${repo.git("rev-parse", "work", "main").replace("\n", " ")}\n` });
  blocks(await gate(repo, { range: "main..work" }), inList);
});

test("above every root, it says where the roots are", async () => {
  const repo = new Scratch().commit(under("app", { ...code, [SPEC]: LAYERS }));
  expect(cannotJudge(await gate(repo), "no-spec")?.help).toContain("`app/`");
});

describe("a merge", () => {
  function merging(onBranch: object, onMain: object = { "a.txt": "a\n" }, repo = shop()) {
    repo.branch("work").commit(onBranch);
    repo.git("checkout", "-q", "main");
    repo.commit(onMain).git("merge", "--no-commit", "--no-ff", "work");
    return repo;
  }

  test("blocks only what is new against every parent", async () => {
    const repo = merging(trespass);
    passes(await gate(repo), { ...inList, status: "inherited" });
    blocks(await gate(repo.stage({ "src/ui/evil.ts": forbidden })), { file: "src/ui/evil.ts" });
  });

  test("cannot bring back an older, looser spec", async () => {
    const repo = merging(
      { "b.txt": "b\n" },
      { [SPEC]: LAYERS.replace('"src/core/**"', '"src/core/**"  packages none') },
    );
    passes(await gate(repo));
    blocks(await gate(repo.stage({ [SPEC]: LAYERS })), { kind: "ratchet" });
  });

  test.each([
    ["an unrelated parent", "main", ["orphan"]],
    ["several parents", "main", ["one", "two"]],
    ["a first parent", "one", ["main"]],
  ])("cannot loosen the spec by way of %s older than it", async (_, ours, theirs) => {
    const repo = new Scratch().commit({ "a.txt": "a\n" });
    repo.git("branch", "orphan", repo.git("commit-tree", "-m", "orphan", "HEAD^{tree}"));
    repo.branch("one").commit({ "b.txt": "b\n" }).branch("two", "main").commit({ "c.txt": "c\n" });
    repo.git("checkout", "-q", "main");
    repo.commit({ ...code, [SPEC]: LAYERS }).git("checkout", "-q", ours);
    repo.git("merge", "--no-commit", "--allow-unrelated-histories", ...theirs);
    passes(await gate(repo));
    blocks(await gate(repo.stage(loosened())), { kind: "ratchet" });
  });

  test("answers to rules about the change for its own edits only", async () => {
    const rules = `rule small { must change.added <= 2 }
      rule kept { for f in change.files  must f.status !== "modified" }`;
    const lines = "1\n2\n3\n";
    const repo = merging({ "b.txt": lines }, { "a.txt": lines }, shop(rules));
    passes(await gate(repo), { name: "small", status: "inherited" });
    blocks(await gate(repo.stage({ "a.txt": "1\n" })), { name: "kept" });
    blocks(await gate(repo.stage({ "a.txt": lines, "c.txt": lines })), { name: "small" });
  });

  test("is computed with no local merge driver", async () => {
    const page = (first: string, last: string) => ({ "src/ui/list.ts": `${first}\n${"//\n".repeat(9)}${last}` });
    const repo = shop(LAYERS, page("", "")).branch("work").commit(page("", forbidden));
    repo.git("checkout", "-q", "main");
    repo.commit(page("// new", "")).write({ ".git/info/attributes": "* merge=ours\n" });
    repo.git("config", "merge.ours.driver", "true");
    blocks(await gate(repo, { base: "main", head: "work" }), inList);
  });

  test("with conflicts says so", async () => {
    const repo = shop().branch("work").commit({ "a.txt": "one\n" });
    repo.git("checkout", "-q", "main");
    cannotJudge(await gate(repo.commit({ "a.txt": "two\n" }), { base: "main", head: "work" }), "merge-conflict");
    await repo.run("git", ["merge", "work"]);
    cannotJudge(await gate(repo), "unmerged");
    passes(await gate(repo, {}));
  });
});

test("a detached HEAD in the middle of a rebase", async () => {
  const repo = shop().commit({ "a.txt": "a\n" });
  await repo.run("git", ["rebase", "-i", "HEAD~1"], { env: { GIT_SEQUENCE_EDITOR: "sed -i.bak s/^pick/edit/" } });
  expect(repo.git("branch", "--show-current")).toBe("");
  blocks(await gate(repo.stage(trespass)), inList);
});

test("a linked worktree", async () => {
  const [repo, linked] = [shop(), path.join(temporaryFolder(), "linked")];
  repo.git("worktree", "add", "-q", linked);
  fs.writeFileSync(path.join(linked, "src/ui/list.ts"), forbidden);
  blocks(await judge({ cwd: linked }), inList);
  passes(await gate(repo, {}));
});

describe("several roots", () => {
  test("a command takes the nearest, and a hook every one", async () => {
    const project = { ...code, [SPEC]: LAYERS };
    const repo = new Scratch().commit({ ...under("a", project), ...under("b", project) }).stage(under("b", trespass));
    passes(await gate(repo, { staged: true, cwd: path.join(repo.dir, "a") }));
    blocks(await gate(repo, { staged: true, everyRoot: true }), { file: "b/src/ui/list.ts", root: "b" });
  });

  test("a nested root takes no file from an outer one", async () => {
    const repo = shop().stage({ ...trespass, "src/ui/spec/own.proviso": 'requirement R "nothing"\n' });
    blocks(await gate(repo, { staged: true, everyRoot: true }), inList);
  });
});

test("`--spec` tries a spec on history that never had one", async () => {
  const repo = new Scratch()
    .commit(code)
    .commit(trespass)
    .commit({ [SPEC]: LAYERS });
  const report = await gate(repo, { range: "HEAD~2..HEAD" });
  passes(report);
  expect(report.diagnostics).toMatchObject([{ code: "before-spec" }]);
  blocks(await gate(repo, { range: "HEAD~2..HEAD", spec: "spec" }), inList);
  passes(await gate(repo.stage(loosened()), { staged: true, spec: "spec" }));
});

test("the shards together are the whole run", async () => {
  const repo = shop(`${LAYERS}rule small { for f in files  must f.lines < 3 }\n`, trespass);
  const ids = async (shard?) =>
    (await gate(repo, { all: true, shard })).obligations.map(({ id, status }) => `${id} ${status}`);
  const shards = await Promise.all([1, 2, 3].map((index) => ids({ index, count: 3 })));
  expect(shards.flat().sort()).toEqual((await ids()).sort());
  expect(shards.filter((shard) => shard.length > 0).length).toBeGreaterThan(1);
});

describe("a clone that lacks something", () => {
  function cloneOf(origin: Scratch, ...flags: string[]) {
    const clone = path.join(temporaryFolder(), "clone");
    origin.git("config", "uploadpack.allowFilter", "true");
    origin.git("clone", "-q", "--no-single-branch", ...flags, `file://${origin.dir}`, clone);
    return clone;
  }

  test("a shallow one gets the remedy", async () => {
    const cwd = cloneOf(shop().branch("work").commit(trespass).commit(), "--depth=1");
    expect(cannotJudge(await judge({ cwd, base: "origin/main" }), "no-merge-base")?.help).toContain("--unshallow");
  });

  test("a partial one fetches what it needs, or says that it cannot", async () => {
    const origin = shop().branch("work").commit(trespass).commit({ "src/ui/list.ts": null });
    const [reachable, cutOff] = [cloneOf(origin, "--filter=blob:none"), cloneOf(origin, "--filter=blob:none")];
    blocks(await judge({ cwd: reachable, range: "origin/main..HEAD" }), inList);
    origin.git("-C", cutOff, "remote", "set-url", "origin", path.join(cutOff, "nowhere"));
    expect((await judge({ cwd: cutOff, range: "origin/main..HEAD" })).verdict).toBe("error");
  });
});

test("the text leads with what blocks, and a clean change gets one line", async () => {
  const repo = shop().stage({ "src/ui/fine.ts": "export {};\n" });
  expect(textOf(await gate(repo))).toBe("proviso: pass (1 proved)\n");
  const text = textOf(await gate(repo.stage(trespass)));
  expect(text).toMatch(/^refuted import ui: /);
  for (const part of [
    "Pages never touch the database.",
    "src/ui/list.ts:1:",
    'import { rows } from "../db/rows.js";',
    "next",
  ])
    expect(text).toContain(part);
});
