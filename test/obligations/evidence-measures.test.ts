// Planted faults, figures against the base, and other tools' findings.
import fs from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseSource, syntaxOf } from "../../src/code/syntax.js";
import { UnreadableReport } from "../../src/engines/test-runner/result.js";
import { applyEdits } from "../../src/engines/test-runner/rewrite.js";
import { readSarif } from "../../src/engines/test-runner/sarif.js";
import { faultsIn } from "../../src/obligations/evidence/mutation/faults.js";
import { specialCasesOf } from "../../src/obligations/evidence/special-cases.js";
import { changeBetween } from "../../src/repo/compare.js";
import { blocks, gate, has, passes } from "../support/gate.js";
import { snapshotOf } from "../support/memory.js";
import { pageText } from "../support/pages.js";
import { type Files, Scratch } from "../support/scratch.js";
import { SPEC, Tally, unit } from "../support/slugs.js";
import { specOf } from "../support/spec.js";

const propose = (base: Files, files: Files) =>
  gate(new Scratch().commit(base).stage(files), { staged: true, evidence: true, message: "feat: x" });

describe("`mutates`", () => {
  const spec = { [SPEC]: unit().replace("reproduces", 'mutates "src/**"  reproduces') };
  const source = (body: string) => ({ "src/f.mjs": `/** @param {number} n */\nexport function f(n) {\n${body}\n}\n` });
  const suite = (rows: number[][], more = 'import { f } from "../src/f.mjs";') =>
    `import assert from "node:assert"; import fs from "node:fs"; import test from "node:test"; ${more}
    ${rows.map(([n, wanted]) => `test("f(${n})", () => assert.equal(f(${n}), ${wanted}));`).join("\n")}`;
  const base = (...rows: number[][]) => ({ ...spec, ...source("return 5;"), "test/f.mjs": suite(rows) });

  test("reports one survivor for a line, with the input that catches it", async () => {
    const report = await propose(base([1, 5]), source("if (n > 10) return 9;\nreturn 5;"));
    const found = blocks(report, { status: "needs-approval", file: "src/f.mjs", line: 3 });
    expect([found.message, found.details]).toEqual([
      "no test notices when `n > 10` becomes `n >= 10`",
      ["`f(10)` returns 5; with the fault it returns 9"],
    ]);
    expect(report.obligations.filter(({ blocking }) => blocking)).toHaveLength(1);
  });

  test("shards divide the faults, and find the same survivors together", async () => {
    const repo = new Scratch()
      .commit(base([1, 5]))
      .stage(source("if (n > 10) return 9;\nif (n < -10) return 0;\nreturn 5;"));
    const survivorsIn = async (shard?) => {
      const { obligations } = await gate(repo, { staged: true, evidence: true, message: "feat: x", shard });
      return obligations.filter(({ blocking }) => blocking).map(({ id }) => id);
    };
    const whole = await survivorsIn();
    expect(whole).toHaveLength(2);
    expect([await survivorsIn({ index: 1, count: 2 }), await survivorsIn({ index: 2, count: 2 })]).toEqual(
      whole.map((id) => [id]),
    );
  });

  test("drops a fault that is proved to change nothing", async () => {
    const report = await propose(base([1, 5]), {
      ...source("return n > 5 ? n : 5;"),
      "test/f.mjs": suite([
        [1, 5],
        [6, 6],
      ]),
    });
    expect(passes(report, { id: "evidence:unit:mutates" })?.details?.[0]).toMatch(/^Dropped, .*: 1 fault/);
  });

  test("inherits a survivor in a function that is proved to behave as before", async () => {
    const files = { ...base([1, 5], [20, 9]), ...source("if (n > 10) return 9;\nreturn 5;") };
    const report = await propose(files, source("if (10 < n) return 9;\nreturn 5;"));
    expect(passes(report, { id: "evidence:unit:mutates" })?.details).toEqual([
      "Inherited, since the code is proved to behave as before: 2 faults.",
    ]);
    blocks(await propose(files, source("if (11 < n) return 9;\nreturn 5;")), { line: 3 });
  });

  test("takes a hang for caught", async () => {
    // The only new line is the one that ends the loop.
    const files = { ...base([1, 5]), ...source("while (n < 5)\n++n;\nreturn 5;") };
    const report = await propose(files, source("while (n < 5)\nn++;\nreturn 5;"));
    passes(report, { id: "evidence:unit:mutates", message: "the tests of `unit` notice 1 of 1 planted fault" });
  });

  test("runs only the test files that get to the fault", async () => {
    const { file } = new Tally();
    const marks = (name: string, more: string) =>
      suite([], `${more} test("${name}", () => fs.appendFileSync("${file}", "${name} "));`);
    const files = {
      "src/other.mjs": "export const other = 1;",
      "test/far.mjs": marks("far", 'import "../src/other.mjs";'),
      "test/near1.mjs": marks("near1", 'import "../src/f.mjs";'),
      "test/near2.mjs": marks("near2", 'import "../src/f.mjs";'),
    };
    passes(await propose({ ...base([1, 5]), ...files }, source("return n * 2 + 3;")), { id: "evidence:unit:mutates" });
    expect(fs.readFileSync(file, "utf8").trim().split(" ").sort()).toEqual(["far", "near1", "near1", "near2", "near2"]);
  });

  test("does not take a test file that is missed for a caught fault", async () => {
    const files = {
      [SPEC]: spec[SPEC].replace("test/*.mjs", "test/f.mjs test/far.mjs"),
      "src/other.mjs": "export const other = 1;",
      "test/far.mjs": suite([], 'import "../src/other.mjs"; test("far", () => {});'),
    };
    blocks(await propose({ ...base([1, 5]), ...files }, source("if (n > 10) return 9;\nreturn 5;")), { line: 3 });
  });

  test("does not take a command that refuses any edit for tests that notice", async () => {
    const strict = { [SPEC]: 'evidence unit { run "! grep -r nocheck src"  mutates "src/**" }' };
    blocks(await propose({ ...base([1, 5]), ...strict }, source("return n + 4;")), {
      id: "evidence:unit:mutates",
      status: "unknown",
    });
  });

  test.each([
    ["if (n === 120) return 12;", [true]],
    ['switch (n) { case "/docs/guide.html": return "html"; }', [true]],
    ['if (n === "text/html") return "html";', [false]],
    ['if (n === 120) return "html";', [false]],
    ["if (n === 121) return 12;", []],
    ['if (n === "/docs/guide.html") return { type: "html", sizes: [12] };', [true]],
    ['if (n === "/docs/guide.html") return { type: "html", size: n.length };', [false]],
    ['return { "/docs/guide.html": 12 }[n];', [true]],
    ['return { "/docs/guide.html": 12, "/docs/other.html": 13 }[n];', [false]],
    ['return { valueOf: () => "/docs/guide.html" };', [true]],
    ['function pathOf(page) { return "/docs/guide.html"; }', [true]],
    ['function home() { return "/docs/guide.html"; }', []],
    ['return n.catch((error) => "/docs/guide.html");', []],
  ])("`%s` gives a test's own answer: %j", (line, blatant) => {
    const before = snapshotOf({
      ...source(""),
      "test/f.mjs": 'rows(120, 12, "/docs/guide.html", "text/html", "html");',
    });
    const head = before.with(new Map(Object.entries(source(line))));
    const sides = { base: before, head, change: changeBetween(before, head) };
    const found = specialCasesOf(specOf(unit()).evidence[0], sides, () => true);
    expect(found.map(({ isBlatant }) => isBlatant)).toEqual(blatant);
  });

  test("sends such a special case for approval", async () => {
    const report = await propose(base([1, 5], [120, 12]), source("if (n === 120) return 12;\nreturn 5;"));
    expect(blocks(report, { line: 3 }).message).toBe("the code gives a test's own answer for its input `120`");
  });

  const planted = (file: string, text: string) => {
    const syntax = syntaxOf(file, Buffer.from(text));
    const lines = new Set(text.split("\n").map((_, index) => index + 1));
    return syntax
      ? faultsIn(file, syntax, lines).map((fault) => ({ ...fault, source: applyEdits(syntax, [fault]) }))
      : [];
  };

  test.each([
    "console.log(a + 1);",
    "this.logger.warn(a > b);",
    "if (verbose && a > 1) { log.debug(a); }",
    "logger?.child({ a: 1 }).info(a - 1);",
    "const e = new RangeError(a > 1 ? x : y);",
    "const t = setTimeout(f, 100 * 2);",
  ])("plants nothing in %s", (text) => {
    expect(planted("a.js", text)).toEqual([]);
  });

  test("every fault leaves code that parses", () => {
    const files = [
      "src/obligations/evidence/mutation/faults.ts",
      "src/engines/test-runner/sarif.ts",
      "src/commands/conform/moves.ts",
    ];
    const faults = files.flatMap((file) => planted(file, pageText(file)));
    expect(faults.length).toBeGreaterThan(300);
    expect(
      faults.filter(({ file, source }, index) => index % 3 === 0 && "reason" in parseSource(file, source)),
    ).toEqual([]);
  });
});

describe("`old`", () => {
  const judged = async (clause: string, before: string | null, after: string) => {
    const spec = `evidence e { run "cp r.json $PROVISO_REPORT"  report json  must ${clause} }`;
    return has(await propose({ [SPEC]: spec, "r.json": before }, { "r.json": after }), { id: "evidence:e:must:1" });
  };
  const RISES = "report.a >= old(report.a)";

  test.each([
    [RISES, '{"a":2}', '{"a":3}', "tested", /meets/],
    [RISES, '{"a":2}', '{"a":1}', "refuted", /does not meet/],
    [RISES, '{"a":null}', '{"a":1}', "unknown", /the base's report has no `report.a`$/],
    [RISES, null, '{"a":1}', "unknown", /in the base, it exited with 1 and left no report$/],
    ["!(report.a < old(report.a) - 1)", "{}", '{"a":1}', "unknown", /has no `report.a`$/],
    ["report.a.b >= old(report.a.b)", "{}", '{"a":{"b":1}}', "unknown", /has no `report.a`$/],
    ["report.a >= old(report).a", "{}", '{"a":1}', "unknown", /has no `report.a`$/],
    ["report.a >= (old(report.a) ?? 0)", "{}", '{"a":1}', "tested", /meets/],
  ])("`%s` from %s to %s is %s", async (clause, before, after, status, message) => {
    expect(await judged(clause, before, after)).toMatchObject({ status, message: expect.stringMatching(message) });
  });

  test("shows both figures", async () => {
    expect((await judged(RISES, '{"a":2}', '{"a":1}')).details?.slice(0, 2)).toEqual([
      "report.a = 1",
      "old(report.a) = 2",
    ]);
  });
});

describe("`report sarif`", () => {
  const linted = {
    [SPEC]: 'evidence lint { run "node lint.cjs"  report sarif }',
    "lint.cjs": `const fs = require("fs");
      const results = fs.readdirSync("src").flatMap((name) => fs.readFileSync("src/" + name, "utf8").split("\\n").flatMap((line, index) => {
        const artifactLocation = { uri: require("url").pathToFileURL("src/" + name).href };
        const locations = [{ physicalLocation: { artifactLocation, region: { startLine: index + 1 } } }];
        return line.includes("eval") ? { ruleId: "no-eval", message: { text: "no eval" }, locations } : [];
      }));
      fs.writeFileSync(process.env.PROVISO_REPORT, JSON.stringify({ runs: [{ results }] }));
      process.exitCode = Math.sign(results.length);`,
    "src/a b.js": "eval(a);\none();\ntwo();\nthree();\n",
  };

  test.each([
    ["moves down", { "src/a b.js": "zero();\neval(a);\none();\ntwo();\nthree();\n" }],
    ["is edited", { "src/a b.js": "eval(b);\none();\ntwo();\nthree();\n" }],
    ["moves with its file", { "src/a b.js": null, "src/c.js": linted["src/a b.js"] }],
  ])("inherits a result whose line %s", async (_, files) => {
    passes(await propose(linted, files), { status: "inherited", message: "`no-eval`: no eval" });
  });

  test.each([
    ["beside an equal old one", "eval(a);\none();\ntwo();\nthree();\neval(a);\n", 5],
    ["in exchange for an old one", "one();\ntwo();\nthree();\neval(b);\n", 4],
  ])("refutes a new result %s", async (_, text, line) => {
    blocks(await propose(linted, { "src/a b.js": text }), { status: "refuted", file: "src/a b.js", line });
  });

  test.each([
    [{}, /no list of `runs`/],
    [{ runs: [] }, /no tool ran/],
    [{ runs: [{}] }, /`runs\[0\]` has no list of `results`/],
    [{ runs: [{ results: [7] }] }, /results\[0\]` has no `message`/],
    [
      {
        runs: [
          {
            results: [],
            invocations: [
              { executionSuccessful: false, toolConfigurationNotifications: [{ message: { text: "bad" } }] },
            ],
          },
        ],
      },
      /tool failed \(bad\)/,
    ],
  ])("refuses %j", (report, cause) => {
    expect(() => readSarif(report, String)).toThrow(cause);
  });

  test("any JSON is read or refused", () => {
    const key = fc.constantFrom(
      "message",
      "text",
      "id",
      "arguments",
      "locations",
      "physicalLocation",
      "artifactLocation",
      "uri",
      "ruleId",
      "ruleIndex",
      "level",
    );
    const reads = fc.property(fc.dictionary(key, fc.anything({ key, maxDepth: 4 })), (result) => {
      try {
        return readSarif({ runs: [{ results: [result] }] }, String).every(({ rule }) => typeof rule === "string");
      } catch (error) {
        return error instanceof UnreadableReport;
      }
    });
    fc.assert(reads, { seed: 1, numRuns: 500 });
  });
});
