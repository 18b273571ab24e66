// The cache never changes a verdict, whatever happens to it.
import { spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { DiskCache } from "../../src/gate/disk-cache.js";
import { judgeIn } from "../../src/gate/judge.js";
import { withSession } from "../../src/gate/session.js";
import { edit, richProject } from "../support/edits.js";
import { blocks, gate } from "../support/gate.js";
import { BIN, Scratch, temporaryFolder } from "../support/scratch.js";
import { brokenFee, FEE, LAYERS, shop, trespass } from "../support/shop.js";

const findingsOf = (report) => [report.verdict, ...report.obligations.map(({ cached: _, ...rest }) => rest)];

function filesBelow(folder: string) {
  return fs
    .readdirSync(folder, { recursive: true })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile());
}

async function verdictOf(repo: Scratch, options = {}) {
  const { stdout, exit } = await repo.proviso(["check", "--staged", "--format", "json"], options);
  return [exit, ...JSON.parse(stdout).obligations.map(({ id, status }) => `${id} ${status}`)];
}

test("a proof is reused in another worktree, on a commit that edits other code in its file", async () => {
  const fee = (more: string) => ({ "src/fee.ts": `export const fee = (n: number) => n + 1;\n${more}` });
  const spec = 'contract fee(n: int): int in "src/fee.ts" { requires n >= 0 && n < 9  ensures result > n }';
  const repo = new Scratch().commit({ "spec/a.proviso": spec, ...fee("") });
  const cachedIn = async (cwd: string) =>
    new Set((await gate(repo, { all: true, cwd })).obligations.map(({ cached }) => cached));
  expect(await cachedIn(repo.dir)).toEqual(new Set([false]));
  const linked = path.join(temporaryFolder(), "linked");
  repo.commit(fee("export const other = 2;\n")).git("worktree", "add", "-q", "--detach", linked);
  expect(await cachedIn(linked)).toEqual(new Set([true]));
});

test("over random edits, a cached check equals an uncached one", async () => {
  const repo = richProject();
  let served = 0;
  for (const [edits, commits] of fc.sample(fc.tuple(fc.array(edit, { minLength: 1, maxLength: 3 }), fc.boolean()), {
    seed: 11,
    numRuns: 25,
  })) {
    repo.stage(Object.fromEntries(edits));
    const cached = await gate(repo);
    expect(findingsOf(cached)).toEqual(findingsOf(await gate(repo, { staged: true, cache: false })));
    served += cached.obligations.filter((item) => item.cached).length;
    if (commits) repo.commit();
  }
  expect(served).toBeGreaterThan(0);
});

test("a truncated, corrupt or swapped cache is a miss, the code cache too", async () => {
  const repo = shop(LAYERS + FEE).stage({ ...trespass, ...brokenFee });
  const env = { XDG_CACHE_HOME: temporaryFolder() };
  const right = await verdictOf(repo, { env });
  expect(right[0]).toBe(1);
  for (const damage of [
    (bytes: Buffer) => bytes.subarray(0, bytes.length >> 1),
    (bytes: Buffer) =>
      Buffer.from(bytes.toString("latin1").replaceAll("refuted", "proved").replace(/.{9}$/s, "\0".repeat(9)), "latin1"),
    (_: Buffer, other: Buffer) => other,
  ]) {
    const files = [...filesBelow(path.join(repo.dir, ".git/proviso/cache")), ...filesBelow(env.XDG_CACHE_HOME)];
    const contents = files.map((file) => fs.readFileSync(file));
    for (const [index, file] of files.entries())
      fs.writeFileSync(file, damage(contents[index], contents.at(index - 1)));
    expect(await verdictOf(repo, { env })).toEqual(right);
  }
});

test("another version's cache is not read", () => {
  const folder = temporaryFolder();
  const older = new DiskCache(folder, "one");
  older.set("space", "key", "value");
  older.save();
  expect(new DiskCache(folder, "one").get("space", "key")).toBe("value");
  fs.renameSync(path.join(folder, "one"), path.join(folder, "two"));
  expect(new DiskCache(folder, "two").get("space", "key")).toBeUndefined();
});

test("the cache keeps to its size", () => {
  const [folder, limit] = [temporaryFolder(), 1 << 20];
  for (let round = 0; round < 200; round++) {
    const cache = new DiskCache(folder, `build-${round % 3}`, limit);
    cache.set("space", `key-${round}`, "x".repeat(30_000));
    cache.save();
  }
  expect(filesBelow(folder).reduce((sum, file) => sum + fs.statSync(file).size, 0)).toBeLessThanOrEqual(limit);
});

test("16 gates at once agree", async () => {
  const repo = shop().stage(trespass);
  const verdicts = await Promise.all(Array.from({ length: 16 }, () => verdictOf(repo)));
  expect(new Set([...verdicts, await verdictOf(repo)].map(String)).size).toBe(1);
  expect(verdicts[0][0]).toBe(1);
});

test("after `kill -9` at any moment, the next run is right", async () => {
  const repo = shop();
  const start = performance.now();
  await repo.stage(trespass).proviso(["hook", "pre-commit"]);
  const whole = performance.now() - start;
  for (let round = 1; round <= 12; round++) {
    repo.stage({ "src/ui/list.ts": `${trespass["src/ui/list.ts"]}// ${round}\n` });
    const child = spawn(process.execPath, [BIN, "hook", "pre-commit"], { cwd: repo.dir, stdio: "ignore" });
    setTimeout(() => child.kill("SIGKILL"), (whole * round) / 20);
    expect(await new Promise((resolve) => child.on("exit", resolve))).not.toBe(0);
    expect((await repo.proviso(["hook", "pre-commit"])).exit).toBe(1);
  }
  expect((await repo.proviso(["ledger", "--verify"])).exit).toBe(0);
});

test("on a full disk the verdict stands, and the ledger's loss is told", async () => {
  const repo = shop().stage(trespass);
  // No file may grow past zero bytes, which fails each write as a full disk does.
  const { exit, stderr } = await repo.run("sh", [
    "-c",
    `trap '' XFSZ; ulimit -f 0; exec "$0" "$1" hook pre-commit`,
    process.execPath,
    BIN,
  ]);
  expect([exit, stderr]).toEqual([1, expect.stringMatching(/src\/ui\/list\.ts.*ledger-unwritable/s)]);
  blocks(await gate(repo));
  expect((await repo.proviso(["ledger", "--verify"])).exit).toBe(0);
});

test("in a git directory that cannot be written, the verdict stands", async () => {
  // Permissions do not bind root, but a file where the folder should be stops anyone.
  const repo = shop().stage(trespass).write({ ".git/proviso": "" });
  expect((await repo.proviso(["hook", "pre-commit"])).exit).toBe(1);
  expect((await repo.stage({ "src/ui/list.ts": null }).proviso(["hook", "pre-commit"])).exit).toBe(0);
});

test("a solver that aborts proves nothing, and is not remembered", async () => {
  const repo = shop(LAYERS + FEE).stage({ "src/core/rate.ts": "export const RATE = 4;\n" });
  const { Worker } = await import("node:worker_threads");
  const sabotage = vi.spyOn(Worker.prototype, "postMessage").mockImplementation(function () {
    void this.terminate();
  });
  onTestFinished(() => sabotage.mockRestore());
  const report = await withSession({ cwd: repo.dir }, (session) => judgeIn(session, { staged: true })).catch(() => ({
    verdict: "error",
  }));
  expect(sabotage).toHaveBeenCalled();
  expect(report.verdict).not.toBe("pass");
  sabotage.mockRestore();
  expect((await gate(repo)).verdict).toBe("pass");
});
