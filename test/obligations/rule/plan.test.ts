import { describe, expect, test } from "vitest";
import { blocks, gate, has, passes, textOf } from "../../support/gate.js";
import { Scratch } from "../../support/scratch.js";
import { judged, SPEC } from "./support.js";

const lines = (count: number) => "// line\n".repeat(count);
const COMPONENTS = 'component ui { files "ui/**"  uses db }\ncomponent db { files "db/**"  because "Rows." }\n';
const TREE = { "ui/a.ts": "export {};\n", "db/rows.ts": "export type Row = 1;\n", "old.txt": "one\ntwo\nthree\n" };

describe.each([false, true])("with z3 %s", (z3) => {
  test.each([
    ["must change.added <= 2", { "a.txt": lines(3) }, { "a.txt": lines(2) }],
    ["must change.removed * 2 < 6", { "old.txt": null }, { "old.txt": "one\n" }],
    [
      'for f in change.files  must f.status !== "renamed" || f.oldPath !== "old.txt"',
      { "old.txt": null, "new.txt": TREE["old.txt"] },
      { "old.txt": "" },
    ],
    [
      'for f in change.files  must !f.matches("old.*")',
      { "old.txt": null, "new.txt": TREE["old.txt"] },
      { "new.txt": "" },
    ],
    ["for f in change.files  must !f.adds(/TODO\\b/i)", { "a.txt": "a todo\n" }, { "a.txt": "todos\n" }],
    ["for f in change.files  must !f.removes(/^two$/)", { "old.txt": "one\n" }, { "old.txt": "two\n" }],
    ['for f in change.files  must f.component !== "db"', { "db/x.ts": "" }, { "ui/x.ts": "" }],
    [
      'when change.files.some(f => f.matches("db/**"))  must change.files.some(f => f.matches("*.md"))',
      { "db/x.ts": "" },
      { "db/x.ts": "", "a.md": "" },
    ],
    [
      'for f in files  when f.matches("ui/**")  must f.lines <= 2',
      { "ui/a.ts": lines(3) },
      { "ui/a.ts": lines(2), "db/x.ts": lines(3) },
    ],
    [
      'for i in imports  when i.to?.component === "db"  must i.typeOnly',
      { "ui/a.ts": 'import "../db/rows.js";' },
      { "ui/a.ts": 'import type { Row } from "../db/rows.js";' },
    ],
    [
      'for i in imports  must i.package !== "node:fs" || i.from.matches("db/**")',
      { "ui/a.ts": 'import "fs/promises";' },
      { "db/x.ts": 'import "fs";' },
    ],
    ["for c in components  must c.files.length < 2", { "ui/b.ts": "" }, { "b.ts": "" }],
  ])("%s", async (body, breaking, keeping) => {
    const before = { ...TREE, [SPEC]: `${COMPONENTS}rule r { ${body} }` };
    const { failures } = await judged("rule", before, breaking, { z3 });
    expect(failures).toMatchObject([{ name: "r", status: "refuted", engine: z3 ? "z3" : "fold" }]);
    expect((await judged("rule", before, keeping, { z3 })).failures).toEqual([]);
  });
});

test("a merge is known by its parents, not by its subject", async () => {
  const repo = new Scratch().commit({
    [SPEC]: 'rule typed { for c in change.commits  must c.merge || c.type !== "" }',
  });
  const base = repo.git("rev-parse", "HEAD").trim();
  repo.branch("side").commit({ "a.txt": "" });
  repo.branch("work", base).commit({ "b.txt": "" });
  repo.git("merge", "side", "-m", "Merge branch 'side'");
  passes(await gate(repo, { base }), { name: "typed", status: "proved" });
  blocks(await gate(repo.commit({ "c.txt": "" }, "Merge branch 'side'"), { base }), { name: "typed" });
});

test("commits, trailers, agents and tiers", async () => {
  const status = async (body: string, options: object) =>
    (await judged("rule", { [SPEC]: `rule r { ${body} }` }, { a: "" }, options)).findings[0].status;
  const ticket = 'for c in change.commits  when c.type === "fix"  must c.trailer("Ticket")?.startsWith("T-") === true';
  expect(await status(ticket, { message: "fix(ui): a" })).toBe("refuted");
  expect(await status(ticket, { message: "fix(ui): a\n\nticket: T-1" })).toBe("proved");
  expect(await status("must !change.byAgent", { message: "a\n\nCo-authored-by: Codex <noreply@openai.com>" })).toBe(
    "refuted",
  );
  expect(await status('must change.features.includes("pay")', { message: "a\n\nFeature: pay" })).toBe("proved");
  expect(await status('must change.tier !== "restricted"', { tier: "restricted" })).toBe("refuted");
});

test("a clause that throws is refuted, and a file that hides its imports is unknown", async () => {
  const throwing = await judged(
    "rule",
    { [SPEC]: "rule r { must change.files[3].added === 0  level review }" },
    { a: "" },
  );
  expect(throwing.failures).toMatchObject([{ status: "refuted", message: expect.stringContaining("throws") }]);
  const spec = 'rule r { for i in imports  when i.from.matches("src/**")  must i.package !== "left-pad" }';
  const { failures } = await judged(
    "rule",
    { [SPEC]: spec },
    { "src/a.ts": "const = ;", "fixtures/b.ts": "const = ;" },
  );
  expect(failures).toMatchObject([{ status: "unknown", location: { file: "src/a.ts" } }]);
});

test("a regular expression cannot run away", async () => {
  const spec = 'rule r { for f in change.files  must !f.adds(/^(a+)+$/) && f.path.match("^(a+)+$") === null }';
  const name = `${"a".repeat(80)}b`;
  expect((await judged("rule", { [SPEC]: spec }, { [name]: `${"a".repeat(5000)}b` })).failures).toEqual([]);
});

test("only what a change can affect is raised, and the solver is left alone", async () => {
  const spec = `value n: int = n in "a.json"\nrule figure { must n < 5 }\nrule short { for f in files  must f.lines < 9 }\nrule named { for r in requirements  must r.text !== "" }`;
  const { findings, queries } = await judged(
    "rule",
    { [SPEC]: spec, "a.json": '{"n":1}', "long.ts": lines(20) },
    { "b.ts": "" },
  );
  expect([findings.map(({ message }) => message), queries]).toEqual([["`short` holds for 1 subject"], 0]);
});

describe("through the gate", () => {
  const BUDGET = `value retries: int = RETRIES in "net.ts"
value timeout: int = http.timeoutMs in "config.yaml"
rule deadline "All attempts fit in 30 s" { must (retries + 1) * timeout <= 30000  help "Lower one of them." }`;
  const budget = (retries: unknown, ms: number) => ({
    "net.ts": `export const RETRIES = ${retries};\n`,
    "config.yaml": `http:\n  timeoutMs: ${ms}\n`,
  });

  test("a failure shows its figures, and where they stand", async () => {
    const report = await gate(new Scratch().commit({ [SPEC]: BUDGET, ...budget(2, 10000) }).stage(budget(2, 10001)));
    expect(blocks(report, { name: "deadline", file: "config.yaml", line: 2 }).details).toEqual([
      "retries = 2 (net.ts:1)",
      "timeout = 10001 (config.yaml:2, was 10000)",
      "retries + 1 = 3",
      "(retries + 1) * timeout = 30003",
    ]);
    expect(textOf(report)).toContain("Lower one of them.");
  });

  test("a broken budget is old debt until a figure changes", async () => {
    const repo = new Scratch().commit({ [SPEC]: BUDGET, ...budget(9, 10000) });
    passes(await gate(repo.stage(budget("9 /* same */", 10000))), { name: "deadline", status: "inherited" });
    blocks(await gate(repo.stage(budget(10, 10000))), { name: "deadline", status: "refuted" });
    expect(blocks(await gate(repo.stage(budget('"2"', 1))), { name: "retries", status: "refuted" }).message).toContain(
      "not of type `int`",
    );
    blocks(await gate(repo.stage({ "net.ts": null })), { name: "retries", status: "refuted" });
  });

  test("a long file may move and shrink, but not grow", async () => {
    const text = (count: number) => Array.from({ length: count }, (_, i) => `line ${i}\n`).join("");
    const repo = new Scratch().commit({
      [SPEC]: "rule short { for f in files  must f.lines <= 5 }",
      "a.txt": text(20),
    });
    passes(await gate(repo.stage({ "a.txt": null, "b.txt": text(19) })), { status: "inherited", file: "b.txt" });
    blocks(await gate(repo.stage({ "b.txt": text(21) })), { status: "refuted", file: "b.txt" });
  });

  test("old debt in an `every` does not hide a new culprit", async () => {
    const repo = new Scratch().commit({
      [SPEC]: 'rule none-here { must files.every(f => !f.matches("*.env")) }',
      "a.env": "",
    });
    passes(await gate(repo.stage({ "b.txt": "" })), { status: "inherited" });
    blocks(await gate(repo.stage({ "b.env": "" })), { status: "refuted" });
  });

  test.each([
    'must f.path.endsWith(".ts")  must f.lines <= 5',
    'must f.matches("src/**") ==> f.path.endsWith(".ts") && f.lines <= 5',
    'must !(f.path.endsWith(".js") || f.lines > 5)',
  ])("old debt in one demand does not hide another, and either may be paid off: %s", async (musts) => {
    const repo = new Scratch().commit({
      [SPEC]: `rule r { for f in files  when f.matches("src/**")  ${musts} }`,
      "src/a.js": lines(2),
    });
    passes(await gate(repo.stage({ "src/a.js": lines(3) })), { status: "inherited" });
    blocks(await gate(repo.stage({ "src/a.js": lines(9) })), { status: "refuted" });
    repo.commit({});
    passes(await gate(repo.stage({ "src/a.js": null, "src/a.ts": lines(9) })), { status: "inherited" });
  });

  test("a rule tightened until the base fails it excuses nothing that it refused", async () => {
    const rule = (must: string) => ({ [SPEC]: `rule r { must ${must} }` });
    const clean = '!files.some(f => f.matches(".env"))';
    const repo = new Scratch().commit(rule(clean));
    repo.stage(rule(`files.some(f => f.path === "x") ? ${clean} : false`));
    passes(await gate(repo), { kind: "rule", status: "inherited" });
    blocks(await gate(repo.stage({ ".env": "" })), { kind: "rule", status: "refuted" });
  });

  test("a waiver must cover every file at fault", async () => {
    const repo = new Scratch().commit({
      [SPEC]: `rule env { must change.files.every(f => !f.matches("**/.env")) }
        rule db { for f in change.files  must !f.matches("db/**") }
        waive env for "a/**" { because "Samples." }
        waive db for "db/seeds/**" { because "Samples." }`,
      "db/1.sql": "select 1;\n",
    });
    passes(await gate(repo.stage({ "a/.env": "" })), { name: "env", status: "waived" });
    const report = await gate(repo.stage({ "b/.env": "", "db/1.sql": null, "db/seeds/1.sql": "select 1;\n" }));
    for (const name of ["env", "db"]) blocks(report, { name, status: "refuted" });
    expect(textOf(report)).toContain("Its waiver does not cover `b/.env`.");
  });

  test("a waiver of one figure does not excuse another that changed with it", async () => {
    const repo = new Scratch().commit({
      [SPEC]: `value a: int = n in "a.yml"  value b: int = n in "b.yml"
        rule sum { must a + b < 5 }  waive sum for "a.yml" { because "A trial." }`,
      "a.yml": "n: 1",
      "b.yml": "n: 1",
    });
    passes(await gate(repo.stage({ "a.yml": "n: 9" })), { status: "waived" });
    blocks(await gate(repo.stage({ "a.yml": "n: 0", "b.yml": "n: 9" })), { name: "sum" });
  });

  test("levels, and waiting for the message", async () => {
    const rule = (name: string, level: string) =>
      `rule ${name} { for f in change.files  must !f.adds(/${name}/)  level ${level} }\n`;
    const repo = new Scratch().commit({
      [SPEC]: `${rule("soft", "warn")}${rule("seen", "review")}rule typed { for c in change.commits  must c.type !== "" }`,
    });
    const report = await gate(repo.stage({ "a.txt": "x\n  soft\n" }));
    passes(report, { name: "soft", status: "refuted", blocking: false, line: 2, column: 3 });
    has(report, { name: "typed", status: "deferred" });
    blocks(await gate(repo.stage({ "a.txt": "seen\n" }), { staged: true, message: "docs: a" }), {
      name: "seen",
      status: "needs-approval",
    });
    passes(await gate(repo, { staged: true, all: true }));
  });
});
