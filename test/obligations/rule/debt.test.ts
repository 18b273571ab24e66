// Old debt hides no new debt, however the rule is written.
import { expect, test } from "vitest";
import { blocks, gate, passes } from "../../support/gate.js";
import { Scratch } from "../../support/scratch.js";
import { judged, SPEC } from "./support.js";

const ENV = 'f => f.matches("**/.env")';
const lines = (count: number) => "x\n".repeat(count);
const COMPONENT = 'component all { files "**" }\n';

async function isOldDebt(body: string, before: object, edits: object) {
  const { failures } = await judged("rule", { [SPEC]: `${COMPONENT}rule r { ${body} }`, ...before }, { ...edits });
  expect(failures).not.toEqual([]);
  return failures.every(({ debt }) => debt);
}

test.each([
  `files.find(${ENV}) === undefined`,
  `!files.findLast(${ENV})`,
  `files.findIndex(${ENV}) === -1`,
  `files.findIndex(${ENV}) < 0`,
  `files.filter(${ENV}).length === 0`,
  `!files.filter(${ENV}).length`,
  `files.filter(${ENV})[0] === undefined`,
  `!files.map(${ENV}).includes(true)`,
  `files.map(${ENV}).indexOf(true) === -1`,
  `!files.map(f => f.path.split("/").at(-1)).includes(".env")`,
  `!files.map(f => f.path).join("\\n").includes(".env")`,
  `files.reduce((ok, f) => ok && !f.matches("**/.env"), true)`,
  `!components.some(c => c.files.some(${ENV}))`,
  `!components.flatMap(c => c.files).map(${ENV}).includes(true)`,
  `files.some(${ENV}) === false`,
  `files.some(f => f.path === "x") ? !files.some(${ENV}) : false`,
  `[files.some(f => f.path === "x"), !files.some(${ENV})].every(ok => ok)`,
  `Math.max(files.filter(${ENV}).length, 100) === 0`,
  `files.find(f => f.path === "VERSION").lines > 0  must !files.some(${ENV})`,
  `files.filter(${ENV}).length < files.find(f => f.path === "VERSION").lines`,
  `files.every(f => f.path.match(/^[^.]*[^/]\\.\\w+$/).length > 0)`,
  `!files.some(${ENV})  when files.find(f => f.path === "VERSION").lines > 0`,
])("a second culprit is new under `%s`", async (clause) => {
  const before = { "m/.env": "A=1\n" };
  expect(await isOldDebt(`must ${clause}`, before, { "a.txt": "", "z.txt": "" })).toBe(true);
  for (const added of ["a/.env", "z/.env"])
    expect(await isOldDebt(`must ${clause}`, before, { [added]: "" })).toBe(false);
});

test("one culprit for another is new", async () => {
  const edits = { "m/.env": null, "z/.env": "OTHER=2\n" };
  expect(await isOldDebt(`must files.filter(${ENV}).length === 0`, { "m/.env": "A=1\n" }, edits)).toBe(false);
});

test("a sum of counts that tolerates nothing has culprits, and a budget has only its gap", async () => {
  const edits = { "m/.env": null, "z/.env": "OTHER=2\n" };
  const sum = `files.filter(${ENV}).length + files.filter(f => f.matches("*.pem")).length === 0`;
  expect(await isOldDebt(`must ${sum}`, { "m/.env": "A=1\n" }, edits)).toBe(false);
  const before = { "a/.env": "B=1\n", "m/.env": "A=1\n" };
  expect(await isOldDebt(`must files.filter(${ENV}).length <= 1`, before, edits)).toBe(true);
});

test("a file that a wider component takes in brings no debt along", async () => {
  const spec = (files: string) => ({ [SPEC]: `component core { files ${files} }\ncomponent db { files "db/**" }\n` });
  const repo = new Scratch().commit({
    ...spec('"core/**"'),
    "core/a.js": "",
    "db/a.js": "",
    "door.js": 'import "./db/a.js";\n',
  });
  blocks(await gate(repo.stage(spec('"core/**", "door.js"'))), { kind: "import", file: "door.js" });
});

test.each([
  "files.every(f => f.lines <= 5)",
  "!files.find(f => f.lines > 5)",
  "Math.max(...files.map(f => f.lines)) <= 5",
])("a culprit may shrink and not grow under `%s`", async (clause) => {
  const before = { "a.txt": lines(8), "b.txt": lines(20) };
  expect(await isOldDebt(`must ${clause}`, before, { "a.txt": lines(7), "c.txt": lines(5) })).toBe(true);
  expect(await isOldDebt(`must ${clause}`, before, { "a.txt": lines(9) })).toBe(false);
});

test("work that keeps a balance is no new debt", async () => {
  const count = (glob: string) => `files.filter(f => f.matches("${glob}")).length`;
  const rule = `must ${count("src/*")} <= ${count("test/*")}`;
  expect(await isOldDebt(rule, { "src/a": "" }, { "src/b": "", "test/b": "" })).toBe(true);
  expect(await isOldDebt(rule, { "src/a": "" }, { "src/b": "" })).toBe(false);
});

test("a second import like an old one is new, and so is an edit to a file that cannot be read", async () => {
  const rule = 'for i in imports  must i.package !== "got"';
  const before = { "a.js": 'import "got";\n' };
  expect(await isOldDebt(rule, before, { "a.js": '\nimport "got";\n' })).toBe(true);
  expect(await isOldDebt(rule, before, { "a.js": 'import "got";\nimport "got";\n' })).toBe(false);
  expect(await isOldDebt(rule, { "a.js": "let (;\n" }, { "a.js": 'let (;\nimport "got";\n' })).toBe(false);
});

test.each([
  "for f in files  must !f.contains(/eval\\(/)",
  "for f in files  must f.contains(/eval\\(/) === false",
  'for f in files  when f.contains(/eval\\(/)  must f.matches("legacy/**")',
  'for f in files  must f.contains(/eval\\(/) ==> f.matches("legacy/**")',
  "must !files.some(f => f.contains(/eval\\(/))",
  "must files.filter(f => f.contains(/eval\\(/)).length === 0",
  'for f in functions  must !f.calls("eval")',
])("a second match is new under `%s`", async (body) => {
  const file = (calls: string) => ({ "a.js": `export function f(a) { ${calls} }\n` });
  expect(await isOldDebt(body, file("eval(a); eval(1);"), file("a++; eval(a + 1);"))).toBe(true);
  expect(await isOldDebt(body, file("eval(a);"), file("eval(a); eval(1);"))).toBe(false);
});

test.each([
  "when f.contains(/useState\\(/)  must f.contains(/use.client\\W;/)",
  'when f.contains(/useState\\(/)  must files.some(g => g.path === "a.test.js")',
  "must f.contains(/useState\\(/) ==> f.contains(/use.client\\W;/)",
])("a second match is no worse where one line mends them all: `%s`", async (body) => {
  const edits = { "a.js": "useState(1); useState(2);" };
  expect(await isOldDebt(`for f in files  ${body}`, { "a.js": "useState(1);" }, edits)).toBe(true);
});

test("a file may not grow further past a limit that a `when` sets", async () => {
  const rule = 'for f in files  when f.lines > 5  must f.matches("legacy/**")';
  expect(await isOldDebt(rule, { "a.txt": lines(8) }, { "a.txt": lines(7) })).toBe(true);
  expect(await isOldDebt(rule, { "a.txt": lines(8) }, { "a.txt": lines(9) })).toBe(false);
});

test("one secret for another is new", async () => {
  const rule = 'for f in files  must !f.contains(/sk_\\d+/)  because "No secrets."';
  expect(await isOldDebt(rule, { "a.js": "sk_1" }, { "a.js": "\nsk_1" })).toBe(true);
  expect(await isOldDebt(rule, { "a.js": "sk_1" }, { "a.js": "sk_2" })).toBe(false);
});

test.each(['for i in imports  must i.package !== "got"', 'must !imports.some(i => i.package === "got")'])(
  "an import of types that comes to load its module is new under `%s`",
  async (rule) => {
    const types = { "a.ts": 'import type { A } from "got";' };
    const values = { "a.ts": 'import { A } from "got";' };
    expect(await isOldDebt(rule, values, types)).toBe(true);
    expect(await isOldDebt(rule, types, values)).toBe(false);
  },
);

test("a rule that is edited so that it throws is refuted", async () => {
  const rule = (more: string) => ({ [SPEC]: `rule r { ${more} must !files.some(${ENV}) }` });
  const repo = new Scratch().commit(rule("")).stage(rule('must files.find(f => f.path === "VERSION").lines > 0'));
  blocks(await gate(repo), { kind: "rule", status: "refuted" });
});

test("a waiver for a contract's file covers a finding that points elsewhere", async () => {
  const spec = 'contract fee(n: int): int in "fee.js"\nwaive fee for "fee.js" { because "Not written yet." }\n';
  passes(await gate(new Scratch().commit({ "a.txt": "" }).stage({ [SPEC]: spec })), {
    kind: "contract",
    status: "waived",
  });
});
