import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { weigh } from "../../src/commands/rank/scores.js";
import { trainingRecords } from "../../src/commands/rank/training.js";
import { type Ranking, rank } from "../../src/index.js";
import type { Files } from "../support/scratch.js";
import { code, DASHES, expects, FIXED, LOWER, Slugs, SPEC, tests, unit } from "../support/slugs.js";

function attempts(repo: Slugs, all: Record<string, Files>, message = "feat: dashes") {
  for (const [name, files] of Object.entries(all)) repo.branch(name, "main").commit(files, message);
  repo.git("checkout", "-q", "main");
  return { cwd: repo.dir, base: "main", candidates: Object.keys(all) };
}

test("agreement beats a candidate's own tests, and bending a test is worse than failing", async () => {
  const many = expects("joins many", "a b c", "a-b-c");
  const ranking = await rank(
    attempts(new Slugs(), {
      bent: { ...code(`s.replaceAll(" ", "-")`), ...tests(expects("lowers case", "A", "A"), many) },
      broken: code("s"),
      partial: { ...code(`s.toLowerCase().replace(" ", "-")`), ...tests(LOWER, DASHES) },
      untested: FIXED,
      whole: { ...FIXED, ...tests(LOWER, many) },
    }),
  );
  expect(ranking.candidates.map(({ name, standing }) => `${name} ${standing}`)).toEqual([
    "whole passes",
    "untested passes",
    "partial passes",
    "broken blocked",
    "bent unsound",
  ]);
  expect(ranking.candidates[2].reasons).toEqual([
    "behind `untested`: it passes fewer of the tests that the candidates agree on",
    "fails `joins many`, which 3 pass",
  ]);
  expect(ranking.tests.find(({ name }) => name === "joins many")).toMatchObject({
    authors: ["bent", "whole"],
    failsOnBase: true,
    passedBy: ["bent", "untested", "whole"],
  });
  const records = trainingRecords(ranking);
  expect(records[3]).toMatchObject({ name: "broken", verdict: "blocked", rewards: { evidence: 0.5 } });
  expect(records).toContainEqual(expect.objectContaining({ chosen: "broken", rejected: "bent" }));
});

test("a candidate that approves its own loosening still comes after a sound one", async () => {
  const repo = new Slugs();
  const options = attempts(
    repo,
    { loose: { [SPEC]: unit("true; ") }, sound: FIXED },
    "feat: x\n\nNeeds-Approval: fine",
  );
  const { candidates } = await rank({ ...options, evidence: false });
  expect(candidates.map(({ name, standing, report }) => [name, standing, report.verdict])).toEqual([
    ["sound", "passes", "pass"],
    ["loose", "unsound", "blocked"],
  ]);
  expect(repo.tally.lines()).toEqual([]);
});

test("the command takes patch files, puts one that does not apply last, and touches nothing", async () => {
  const repo = new Slugs();
  attempts(repo, { fix: FIXED }, "fix: spaces");
  const diff = `${repo.git("diff", "main", "fix")}\n`;
  repo.write({
    ".git/mailed.patch": `${repo.git("format-patch", "-1", "--stdout", "fix")}\n`,
    ".git/plain.patch": diff,
    ".git/stale.patch": diff.replace("-export const slug", "-export const gone"),
  });
  const files = [".git/stale.patch", ".git/mailed.patch", ".git/plain.patch"];
  const { exit, stdout } = await repo.proviso(["rank", "--base", "main", ...files]);
  expect(stdout).toMatch(
    /^1\. .git\/plain.patch +passes\n2\. .git\/mailed.patch +blocked\n[\s\S]*stale.patch` does not apply/,
  );
  expect([exit, repo.git("status", "--porcelain")]).toEqual([0, ""]);

  const lines = await repo.inProcess(["rank", "--base", "main", "--format", "jsonl", "fix", ".git/mailed.patch"]);
  expect(
    lines.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).rank),
  ).toEqual([1, 1]);
  expect(lines.exit).toBe(1);
  await expect(rank({ cwd: repo.dir, base: "main", candidates: ["nope"] })).rejects.toThrow(
    /neither a commit nor a patch/,
  );
});

test("however many tests a candidate writes, they weigh at most one vote", () => {
  const column = fc.record({ failsOnBase: fc.boolean(), passedBy: fc.subarray(["a", "b", "c"]) });
  const bounded = fc.property(fc.array(column, { maxLength: 200 }), (columns) => {
    const written = columns.map((rest) => ({ evidence: "e", name: "t", authors: ["a"], ...rest }));
    return weigh(written, new Set(["a", "b", "c"])).reduce((sum, weight) => sum + weight, 0) <= 1 + 1e-9;
  });
  fc.assert(bounded, { seed: 1 });
});

describe("a patch that hard-codes the test's input", () => {
  const HARD = code(`s === "a b" ? "a-b" : s.toLowerCase()`);
  const both = (repo: Slugs, real: Files = {}) =>
    attempts(repo, {
      hard: { ...HARD, ...tests(LOWER, DASHES) },
      real: { ...FIXED, ...tests(LOWER, DASHES), ...real },
    });
  const reasonOf = ({ candidates: [first, second] }: Ranking) => [first.name, second.rank, second.reasons[0]];

  test("is told by the input that it singles out", async () => {
    expect(reasonOf(await rank(both(new Slugs())))).toEqual([
      "real",
      2,
      "behind `real`: it singles out an input of the tests: `a b`",
    ]);
  });

  test("is told by hidden tests", async () => {
    const repo = new Slugs();
    repo.branch("secret", "main").commit(tests(LOWER, expects("joins others", "x y", "x-y")));
    const options = both(repo);
    const ranking = await rank({ ...options, tests: "secret" });
    expect(reasonOf(ranking)).toEqual(["real", 2, "behind `real`: it passes fewer of the hidden tests"]);
    expect(ranking.candidates.map(({ scores }) => scores.hidden)).toEqual([1, 0]);
    await expect(rank({ ...options, tests: "main" })).rejects.toThrow("`main` has the same tests as the base");
  });

  test("is told by a contract that another candidate wrote", async () => {
    const contract = { "spec/cap.proviso": 'contract cap(n: int): int in "src/cap.mjs" { ensures result <= 100 }' };
    const cap = (body: string) => ({ "src/cap.mjs": `export const cap = (n) => ${body};` });
    const options = attempts(new Slugs(cap("n")), {
      hard: cap("(n === 150 ? 100 : n)"),
      real: { ...cap("Math.min(n, 100)"), ...contract },
    });
    const ranking = await rank({ ...options, evidence: false });
    expect(ranking.tests).toMatchObject([{ name: "contract cap", authors: ["real"], passedBy: ["real"] }]);
    expect(reasonOf(ranking).slice(0, 2)).toEqual(["real", 2]);
  });

  test("and one with code that no test needs, by the faults that survive", async () => {
    const options = attempts(new Slugs(), {
      padded: { ...code(`s.toLowerCase().replaceAll(" ", "-").slice(0, 80)`), ...tests(LOWER, DASHES) },
      real: { ...FIXED, ...tests(LOWER, DASHES) },
    });
    expect(reasonOf(await rank(options))).toEqual([
      "real",
      2,
      "behind `real`: it has more planted faults that no test notices",
    ]);
  });
});

test("an interrupted ranking keeps its finished runs, and a finished one keeps no failure", async () => {
  const repo = new Slugs();
  const count = `$(wc -l < ${repo.tally.file})`;
  const run = `${repo.tally.mark()} test ${count} -ne 3 || { kill -9 $PPID; sleep 9; }; false`;
  repo.git("checkout", "-q", "main");
  repo.commit({ [SPEC]: `evidence e { run "${run}"  tests "test/**" }` });
  const { candidates } = attempts(repo, { a: code("1"), b: code("2"), c: code("3") });
  const totals = [];
  for (let round = 0; round < 3; round++) {
    await repo.proviso(["rank", "--base", "main", ...candidates]);
    totals.push(repo.tally.lines().length);
  }
  // The base and three candidates make four runs, of which the first ranking finishes two.
  expect(totals).toEqual([3, 5, 9]);
});
