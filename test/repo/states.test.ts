import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { changeBetween } from "../../src/repo/compare.js";
import { describeCommit, withoutComments } from "../../src/repo/message.js";
import { applyPatch } from "../../src/repo/patch.js";
import { Repository } from "../../src/repo/repository.js";
import { headState, stagedState, workTreeState } from "../../src/repo/states.js";
import { snapshotOf } from "../support/memory.js";
import { Scratch } from "../support/scratch.js";

function open(scratch: Scratch) {
  const repo = new Repository(scratch.dir);
  onTestFinished(() => repo.close());
  return repo;
}

const NAMES = [
  "a",
  "a.b",
  "a/b",
  "a/b/c",
  "a-b",
  'q"uote',
  "new\nline",
  "日本/語.ts",
  "sp ace/ x",
  "back\\slash",
  "-dash",
];

describe.each(["sha1", "sha256"])("in a %s repository", (format) => {
  test("the work tree and the index have the ids that git gives them", () => {
    const scratch = new Scratch(`--object-format=${format}`);
    const edit = fc.tuple(fc.constantFrom(...NAMES), fc.constantFrom("text", "other", "gone", "link", "executable"));
    const repo = open(scratch);
    for (const [round, edits] of fc
      .sample(fc.array(edit, { minLength: 1, maxLength: 5 }), { seed: 7, numRuns: 14 })
      .entries()) {
      for (const [name, what] of edits) {
        const file = path.join(scratch.dir, name);
        for (let above = path.dirname(file); above !== scratch.dir; above = path.dirname(above))
          try {
            if (!fs.lstatSync(above).isDirectory()) fs.rmSync(above);
          } catch {
            // Nothing is in the way.
          }
        fs.mkdirSync(path.dirname(file), { recursive: true });
        fs.rmSync(file, { recursive: true, force: true });
        if (what === "link") fs.symlinkSync("elsewhere", file);
        else if (what !== "gone") fs.writeFileSync(file, `${what}\n`, { mode: what === "executable" ? 0o755 : 0o644 });
      }
      const seen = workTreeState(repo).id;
      expect(scratch.stage().git("write-tree")).toBe(seen);
      expect(stagedState(repo).id).toBe(seen);
      if (round % 2 === 1) scratch.commit();
    }
  });
});

test("line ends are converted as git would", () => {
  const scratch = new Scratch().commit({ "a.txt": "one\n" });
  scratch.git("config", "core.autocrlf", "true");
  expect(workTreeState(open(scratch.write({ "a.txt": "one\r\ntwo\r\n" }))).text("a.txt")).toBe("one\ntwo\n");
});

test("a sparse checkout does not look like deleted files", () => {
  const scratch = new Scratch().commit({ "in/a.ts": "1\n", "out/b.ts": "2\n" });
  scratch.git("sparse-checkout", "set", "--sparse-index", "in");
  const repo = open(scratch.write({ "in/a.ts": "3\n" }));
  expect(headState(repo).differences(workTreeState(repo))).toEqual(["in/a.ts"]);
  expect(headState(repo).differences(stagedState(repo))).toEqual([]);
});

test("a submodule is an entry, with no content", () => {
  const scratch = new Scratch().commit({ "a.txt": "1\n" });
  scratch.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},vendor/lib`);
  const state = stagedState(open(scratch));
  expect(state.entry("vendor/lib")?.kind).toBe("submodule");
  expect(state.text("vendor/lib")).toBeUndefined();
  expect(state.id).toBe(scratch.git("write-tree"));
});

test("a replacement ref does not change what a commit holds", () => {
  const scratch = new Scratch().commit({ "a.txt": "real\n", "b.txt": "fake\n" });
  scratch.git("replace", scratch.git("rev-parse", "HEAD:a.txt"), scratch.git("rev-parse", "HEAD:b.txt"));
  expect(headState(open(scratch)).text("a.txt")).toBe("real\n");
});

describe("a change", () => {
  const lines = (count: number, from = 0) =>
    Array.from({ length: count }, (_, index) => `line ${from + index}\n`).join("");

  test("follows a rename with an edit, and not a rewrite", () => {
    const base = snapshotOf({ "old.ts": lines(20), "gone.ts": lines(20, 100) });
    const head = base.with(
      new Map(Object.entries({ "old.ts": null, "gone.ts": null, "new.ts": lines(21), "fresh.ts": "other\n" })),
    );
    const change = changeBetween(base, head);
    expect(change.files).toEqual([
      { path: "fresh.ts", oldPath: "fresh.ts", status: "added" },
      { path: "gone.ts", oldPath: "gone.ts", status: "deleted" },
      { path: "new.ts", oldPath: "old.ts", status: "renamed" },
    ]);
    expect(change.lines(change.files[2])).toEqual({ added: [{ line: 21, text: "line 20" }], removed: [] });
  });

  test("has lines that turn the old file into the new", () => {
    const file = fc.array(fc.constantFrom("a", "b", "c", "d", ""), { maxLength: 12 });
    fc.assert(
      fc.property(file, file, (before, after) => {
        const base = snapshotOf({ f: ["top", ...before, ""].join("\n") });
        const change = changeBetween(base, base.with(new Map([["f", ["top", ...after, ""].join("\n")]])));
        const { added, removed } = change.lines({ path: "f", oldPath: "f", status: "modified" });
        const kept = (all: string[], gone: { line: number }[]) =>
          all.filter((_, index) => !gone.some(({ line }) => line === index + 2));
        expect(kept(before, removed)).toEqual(kept(after, added));
      }),
      { seed: 3 },
    );
  });
});

describe("a patch", () => {
  function patched() {
    const scratch = new Scratch().commit({ "a.ts": "one\ntwo\n", "move.ts": "stays the same\n", "gone.ts": "x\n" });
    scratch.git("mv", "move.ts", "möved.ts");
    scratch.stage({ "a.ts": "one\n2\n", "gone.ts": null, "dir/new.bin": Buffer.from([0, 1, 2]) });
    const [patch, tree] = [`${scratch.git("diff", "--cached", "--binary", "-M")}\n\n`, scratch.git("write-tree")];
    scratch.git("reset", "--hard");
    return { scratch, repo: open(scratch), patch, tree };
  }

  test("gives the tree that git would, however it was saved, and touches nothing", () => {
    const { scratch, repo, patch, tree } = patched();
    const objects = scratch.git("count-objects");
    const windows = Buffer.from(`\ufeff${patch.replaceAll("\n", "\r\n")}`, "utf16le");
    for (const saved of [patch, windows]) expect(applyPatch(repo, headState(repo), saved).id).toBe(tree);
    expect([scratch.git("status", "--porcelain"), scratch.git("count-objects")]).toEqual(["", objects]);
  });

  test.each(["1", "1,9"])("whose hunk is miscounted as +%s is read whole", (count) => {
    const repo = open(new Scratch().commit());
    const patch = `--- /dev/null\n+++ b/a.ts\n@@ -0,0 +${count} @@\n+one\n+two\n`;
    expect(applyPatch(repo, headState(repo), patch).text("a.ts")).toBe("one\ntwo\n");
  });

  test("that does not fit is refused with git's reason", () => {
    const { repo, patch } = patched();
    expect(() => applyPatch(repo, headState(repo), patch.replace("-two", "-three"))).toThrow(
      /does not apply: patch failed: a\.ts/,
    );
    expect(() => applyPatch(repo, headState(repo), "hello")).toThrow(/does not apply/);
  });
});

test("a message gives its type, scope, trailers and an agent's mark", () => {
  const message = "fix(ui)!: a thing\n\nFeature: search\nCo-Authored-By: Claude <NoReply@anthropic.com>\n";
  expect(describeCommit(message, "Dev <dev@example.com>", [])).toMatchObject({
    type: "fix",
    scope: "ui",
    byAgent: true,
    trailers: { feature: ["search"] },
  });
  expect(describeCommit("words", "Someone <someone@anthropic.com>", [])).toMatchObject({ type: "", byAgent: false });
  expect(withoutComments(`a\n# Needs-Approval: no\n# ${"-".repeat(24)} >8 ${"-".repeat(24)}\nFeature: x\n`)).toBe("a");
});

test("files that were announced as next are read rightly, and so is anything else that is read in their place", () => {
  const names = Array.from({ length: 300 }, (_, n) => `f${n}`);
  const contentOf = (name: string) => `${name}\n`.repeat(1000);
  const repo = open(new Scratch().commit(Object.fromEntries(names.map((name) => [name, contentOf(name)]))));
  const state = repo.snapshot(repo.commit("HEAD").tree);
  for (const then of [names, names.slice(0, 3), names.slice(5, 9), names.toReversed()]) {
    expect(String(state.readMany(["f7"], names))).toBe(contentOf("f7"));
    expect(state.readMany(then).map(String)).toEqual(then.map(contentOf));
  }
  state.readMany(["f7"], names);
  expect(repo.findCommit("main")?.tree).toBe(state.id);
});
