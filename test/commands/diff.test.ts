import assert from "node:assert/strict";
import { expect, test } from "vitest";
import { diff } from "../../src/commands/diff/diff.js";
import { testsOf } from "../../src/report/behaviour.js";
import { Scratch } from "../support/scratch.js";

const before = `export const twice = (n: number) => n * 2;
/** @param {number} n */
const floor = (n) => Math.floor(n);
export const stamp = () => Math.random();
export const gone = () => 1;
`;
const after = `export const twice = (count: number) => count * 2;
const floor = (n) => Math.trunc(n);
export const stamp = () => 1 - Math.random();
`;
const edited = () => new Scratch().commit({ "src/m.ts": before }).write({ "src/m.ts": after });

test("prints a verdict for each changed function, with no spec", async () => {
  const { exit, stdout } = await edited().proviso(["diff"]);
  expect(exit).toBe(0);
  expect(stdout).toMatch(/^src\/m.ts:1 twice: same behaviour, proved\n/);
  expect(stdout).toMatch(
    /floor: behaves differently: returns -0 instead of -1\n {2}call {4}floor\(-0\.\d\)\n {2}before {2}returns -1\n {2}after {3}returns -0\n/,
  );
  expect(stdout).toContain("stamp: cannot tell: ");
  expect(stdout).toContain("gone: removed");
});

test("takes a target from a subfolder, and compares with where a branch began", async () => {
  const repo = edited().branch("work").commit();
  expect((await diff({ cwd: repo.dir })).functions).toEqual([]);
  const { functions } = await diff({ cwd: `${repo.dir}/src`, base: "main", target: "m.ts#twice" });
  expect(functions).toMatchObject([{ name: "twice", status: "same" }]);
});

test.each([
  [{ target: "src/nope.ts" }, "is not a file"],
  [{ target: "src/m.ts#twise" }, "has no function `twise`"],
  [{ base: "nope" }, "nope"],
])("refuses %j", async (options, message) => {
  await expect(diff({ cwd: edited().dir, ...options })).rejects.toThrow(message);
});

const guarded = (guard: string) => `export function pay(bank: { charge(cents: number): void }, cents: number) {
  ${guard}
  bank.charge(cents);
}
`;
const unguarded = () =>
  new Scratch().commit({ "pay.ts": guarded("if (cents > 1) return;") }).write({ "pay.ts": guarded("") });

test("tells each function in one line of Markdown", async () => {
  const { stdout } = await unguarded().inProcess(["diff", "--format", "markdown"]);
  expect(stdout).toBe("### Behaviour\n\n**Behaves differently**\n\n- `pay` at `pay.ts:1`: now calls `bank.charge`\n");
});

test("prints a test that passes on the old version and fails on the new", async () => {
  const { stdout } = await unguarded().inProcess(["diff", "--tests", "--runner", "node"]);
  expect(stdout).toContain('import { pay } from "./pay.ts";');
  const runOn = (guard: string) => {
    const code = guarded(guard).replace(/^export (.*?\()bank.*/, "$1bank, cents) {");
    new Function("assert", "test", code + stdout.replace(/^import .*/gm, ""))(assert, (_, body) => body());
  };
  runOn("if (cents > 1) return;");
  expect(() => runOn("")).toThrow(assert.AssertionError);
});

test("asks the type checker before it believes that an argument may be missing", async () => {
  const code = (read: string) => `import type { Row } from "orm";\nexport const f = (row: Row) => ${read};\n`;
  const repo = new Scratch().commit({ ".gitignore": "node_modules", "f.ts": code("row.team?.id") });
  repo.write({ "f.ts": code("row.team.id") });
  const statusWith = async (team: string) => {
    repo.write({ "node_modules/orm/index.d.ts": `export type Row = { team: ${team} };` });
    return (await diff({ cwd: repo.dir })).functions[0]?.status;
  };
  expect(await statusWith("{ id: number }")).toBe("same");
  expect(await statusWith("{ id: number } | null")).toBe("different");
});

test("lists a file that does not parse, and still compares the others", async () => {
  const repo = new Scratch().commit({ "a.ts": "export const a = () => 1;", "b.ts": "export const b = () => 1;" });
  repo.write({ "a.ts": "export const a = () => (;", "b.ts": "export const b = () => 2;" });
  expect((await diff({ cwd: repo.dir })).functions).toMatchObject([
    { name: "a", status: "unknown", reason: expect.stringContaining("does not parse") },
    { name: "b", status: "different" },
  ]);
});

test("prints a test with mocks for the services that are injected", async () => {
  const service = (guard: string) => `export class Tokens {
    constructor(readonly db: Client) {}
    async revoke(id: number) { const team = await this.db.team.find(id); ${guard} return team?.owner; }
  }`;
  const guard = 'if (!team) throw new RangeError("no");';
  const repo = new Scratch().commit({ "t.ts": service(guard) }).write({ "t.ts": service("") });
  const printed = testsOf((await diff({ cwd: repo.dir })).functions, "vitest").filter((line) => !/^import/.test(line));
  expect(printed.join("\n")).toContain('spy("this.db.team.find", async () => null)');
  const runOn = (text: string) => {
    const code = service(text).replace(/export |constructor.*|: number/g, "");
    return new Function("assert", "test", `${code}; return ${printed.join("\n").trim()}`)(assert, (_, body) => body());
  };
  await runOn(guard);
  await expect(runOn("")).rejects.toThrow(assert.AssertionError);
});
