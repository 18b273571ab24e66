// `ci --results`: what a trusted run has stored saves work, and a pull request has no way to it.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { temporaryFolder } from "../../support/scratch.js";
import { brokenFee, code, FEE } from "../../support/shop.js";
import { pullRequest, SPEC } from "./support.js";

const BASE = { ...code, [SPEC]: FEE };
const COMMENTED = { "src/core/rate.ts": `// Per cent.\n${code["src/core/rate.ts"]}` };
const contentsOf = (folder: string) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .flatMap((entry) => (entry.isFile() ? fs.readFileSync(path.join(entry.parentPath, entry.name), "latin1") : []));

test("the default branch's results are reused where they apply, and are never written", async () => {
  const { repo, ci, github } = await pullRequest(COMMENTED, BASE);
  await repo.inProcess(["check", "--all", "--no-evidence"]);
  const results = temporaryFolder();
  fs.cpSync(path.join(repo.dir, ".git/proviso/cache"), results, { recursive: true });
  const stored = contentsOf(results);
  const reused = async (...more: string[]) => {
    const { stdout, exit } = await ci({ args: ["--no-evidence", "--format", "json", ...more] });
    return [exit, ...new Set(JSON.parse(stdout).obligations.map(({ cached }) => cached))];
  };
  expect(await reused("--results", results)).toEqual([0, true]);
  // The clone's own cache holds the same, and is still not read.
  expect(await reused()).toEqual([0, false]);

  repo.branch("broken", "topic").commit(brokenFee);
  github.pull.head.sha = repo.git("rev-parse", "HEAD");
  expect(await reused("--results", results)).toEqual([1, false]);
  expect(contentsOf(results)).toEqual(stored);
});

test("results that the pull request could have written are refused", async () => {
  const { repo, ci } = await pullRequest({ ...brokenFee, "results/added": "0" }, BASE);
  repo.git("checkout", "-q", "topic");
  const link = path.join(temporaryFolder(), "link");
  fs.symlinkSync(path.join(repo.dir, "results"), link);
  for (const folder of ["results", link]) {
    const { exit, stdout } = await ci({ args: ["--no-evidence", "--results", folder] });
    expect([exit, stdout]).toEqual([2, expect.stringContaining("lies in the checkout")]);
  }
  const { exit, stdout } = await ci({ event: "pull_request", args: ["--results", temporaryFolder()] });
  expect([exit, stdout]).toEqual([2, expect.stringContaining("cannot be used where evidence runs")]);
});
