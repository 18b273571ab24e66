// Real test runners, driven by the evidence that `init` offers for them.
import { expect, test } from "vitest";
import { suggestEvidence } from "../../src/commands/setup/spec/test-runner.js";
import { blocks, gate, has } from "../support/gate.js";
import { snapshotOf } from "../support/memory.js";
import { PROJECT, Scratch } from "../support/scratch.js";
import { SPEC } from "../support/slugs.js";

const RUNNERS = {
  vitest: ["vitest run --globals", "import { describe, test } from 'vitest';"],
  jest: ["jest", ""],
  "node --test": ["node --test", "const { describe, test } = require('node:test');"],
};

test.each(Object.entries(RUNNERS))("%s: a fix, a failure and a todo are each told", async (_, [script, header]) => {
  const suite = (...lines: string[]) => ({
    "test/sum.test.js": `${header}\nconst assert = require("node:assert");\nconst sum = require("../sum.js");
describe("sum", () => {\n${lines.join("\n")}\n});\n`,
  });
  const adds = `test("adds \\"one\\" & <two>", () => assert.equal(sum(1, 2), 3));`;
  const files = {
    "package.json": JSON.stringify({ scripts: { test: script }, devDependencies: { "jest-junit": "*" } }),
    ".gitignore": "node_modules\n",
    "sum.js": "module.exports = (a, b) => a + b;",
    ...suite(adds, `test("zero", () => assert.equal(sum(0, 0), 0));`),
  };
  const spec = suggestEvidence(snapshotOf(files)) ?? "";
  const repo = new Scratch().commit({ ...files, [SPEC]: spec, node_modules: { link: `${PROJECT}/node_modules` } });
  repo.stage({
    "sum.js": "module.exports = (a, b = 0) => a + b;",
    ...suite(
      adds,
      `test.todo("zero");`,
      `test("one", () => assert.equal(sum(1), 1));`,
      `test("wrong", () => assert.equal(sum(1), 7, "seven"));`,
    ),
  });
  const report = await gate(repo, { staged: true, evidence: true, message: "fix: one argument" });
  const failure = blocks(report, { status: "refuted", file: "test/sum.test.js", line: 8 });
  expect(failure.details?.join("\n")).toContain("seven");
  expect(has(report, { status: "needs-approval" }).message).toMatch(/^the test `sum( >)? zero` is now skipped$/);
  has(report, { id: "evidence:unit:reproduces", status: "tested", line: 7 });
  expect(report.obligations).toHaveLength(3);
});

test("a project with no known runner is offered nothing, and jest without its reporter is judged as a whole", () => {
  const offer = (manifest: object) => suggestEvidence(snapshotOf({ "package.json": JSON.stringify(manifest) }));
  expect(offer({ scripts: { test: "tap" } })).toBeUndefined();
  expect(offer({ scripts: { test: "mocha --reporter spec --bail --check-leaks test/" } })).toContain(
    'run "mocha --check-leaks test/ --reporter xunit --reporter-option output=$PROVISO_REPORT"',
  );
  expect(offer({ scripts: { test: "tsc; jest -t 'a||b'" } })).toContain(`run "jest -t 'a||b' --ci"`);
  expect(offer({ scripts: { test: "(tsc && jest src)" } })).toContain('run "jest src --ci"');
  expect(offer({ scripts: { test: "ls test | xargs mocha" } })).toContain('run "ls test | xargs mocha --reporter');
  expect(offer({ scripts: { test: "bun test --bail=2 src" } })).toContain('run "bun test src --reporter=junit --');
  expect(suggestEvidence(snapshotOf({ "package.json": "{" }))).toBeUndefined();
  expect(offer({ scripts: { test: "tsc && jest -c a.json --watch" } })).toMatch(/run "jest -c a.json --ci"\n {2}tests/);
});
