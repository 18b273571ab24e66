import fc from "fast-check";
import { expect, test } from "vitest";
import { readValue } from "../../../src/code/values/read.js";
import { memoryCache } from "../../../src/repo/cache.js";
import { snapshotOf } from "../../support/memory.js";

async function read(file: string, content: string | Uint8Array, path = "X", others = {}) {
  const figure = await readValue(memoryCache(), snapshotOf({ [file]: content, ...others }), file, path.split("."));
  return "fault" in figure
    ? `${figure.location.line}: ${figure.fault}${figure.help?.startsWith("Did") ? ` ${figure.help}` : ""}`
    : figure.value;
}

test.each([
  ["export const X = 30 * 1_000;", "X", 30000],
  ["const X: number = -0;", "X", -0],
  ["const A = 2, B = A ** 3; export { B as X };", "X", 8],
  ["export const X = `a${1 + 1}` as const;", "X", "a2"],
  ["export const X = Math.max(3, Number.MAX_SAFE_INTEGER > 0 ? 4 : 5);", "X", 4],
  ["export const c = { n: 1, hits: 0, seen: [] }; c.hits++; c.seen.push(1);", "c.n", 1],
  ["export const X = 10n;", "X", 10n],
  ["export const c = Object.freeze({ db: { pool: 5, url: process.env.URL } }) satisfies C;", "c.db.pool", 5],
  ["const d = { a: 1, b: 2 }; export const c = { a: 0, ...d, b: 3 };", "c", { a: 1, b: 3 }],
  ["const d = { b: 2 }; export const c = { a: 7, ...d };", "c.a", 7],
  ["const { a: { b: X } } = { a: { b: 6 } };", "X", 6],
  ["export enum E { A = 4, B, C = B * 2 }", "E.C", 10],
  ["export class K { static readonly N = 3 }", "K.N", 3],
  ["export default { port: 80 };", "port", 80],
  ["module.exports = { port: 81 };", "port", 81],
  ["exports.port = 82;", "port", 82],
  ["export const X = [1, ...[2, 3]];", "X.2", 3],
])("%s gives %s", async (source, path, expected) => {
  expect(await read("a.ts", source, path)).toEqual(expected);
});

test.each([
  ["export let X = 1; export const set = (x) => { X = x; };", "X", /may give `X` another value/],
  ["export const X = Number(process.env.X);", "X", /`process` in `a.ts` is not a constant/],
  ["export const X = Math.random();", "X", /not a constant/],
  ["const Math = other; export const X = Math.abs(1);", "X", /not a constant/],
  ["export const c = { n: 1 };\nif (fast) c.n = 99;", "c.n", /^2: `c.n` in `a.ts` may change `c`/],
  ["export const c = { n: 1 }; Object.assign(c, more);", "c.n", /may change `c`/],
  ["const d = { n: 1 }; export const c = d; d.n++;", "c.n", /may change `d`/],
  ["export const c = { a: { n: 1 } }; const d = c, e = d.a; e.n = 9;", "c.a.n", /may change `c`/],
  ["export const c = { n: 1 }; [{ x: c.n = 0 }] = more;", "c.n", /may change `c`/],
  ["export const c = { n: 1 }; for (c[key] of more);", "c.n", /may change `c`/],
  ["export const c = [1]; c.length = 0;", "c.0", /may change `c`/],
  ["exports.n = 1; exports.n = 2;", "n", /may give `n` another value/],
  ["export const c = { n: 1, ...overrides() };", "c.n", /not a constant/],
  ["export const c = { n: 1, [key]: 2 };", "c.n", /not a constant/],
  ["export const c = { get n() { return 1; } };", "c.n", /not a constant/],
  ["const d = { a: {} }; export const c = { a: { n: 1 }, ...d };", "c.a.n", /has no `n`/],
  ["export const X = Y, Y = X;", "X", /refers to itself/],
  ["export const RETRIES = 1;", "RETRYS", /has no `RETRYS` Did you mean `RETRIES`/],
  ["export const X = ;", "X", /does not parse/],
])("%s is refused", async (source, path, message) => {
  expect(await read("a.ts", source, path)).toMatch(message);
});

test("constants are followed through imports, barrels and JSON", async () => {
  const others = {
    "lib/index.ts": 'export * from "./other.js"; export * from "./time.js";',
    "lib/other.ts": 'export * from "./index.js";',
    "lib/time.ts": "export const SECOND = 1000;",
    "limits.json": '{ "tries": 3 }',
  };
  const source =
    'import * as lib from "./lib"; import limits from "./limits.json"; export const X = limits.tries * lib.SECOND;';
  expect(await read("a.ts", source, "X", others)).toBe(3000);
  expect(await read("a.ts", 'export { X } from "outside";')).toMatch(/does not lead to one tracked file/);
});

test("a write is seen from a function that is handed the object, and from another module", async () => {
  const limits = "export const LIMITS = { max: 1, hits: 0 };";
  const widen = "const widen = (all) => { all.max = 9; }; widen(LIMITS);";
  const beside = (code: string) => ({ "b.ts": `import { LIMITS } from "./a"; ${code}` });
  expect(await read("a.ts", limits + widen, "LIMITS.max")).toMatch("`all.max` in `a.ts` may change `LIMITS`");
  expect(await read("a.ts", limits, "LIMITS.max", beside(widen))).toMatch("`all.max` in `b.ts` may change `LIMITS`");
  expect(await read("a.ts", limits, "LIMITS.max", beside("send(LIMITS);"))).toMatch("may change `LIMITS`");
  expect(await read("a.ts", limits, "LIMITS.max", beside("LIMITS.hits++; send(LIMITS.max);"))).toBe(1);
  expect(await read("a.js", "exports.n = 1;", "n", { "b.js": `require("./a").n = 2;` })).toMatch("another value");
});

test("a figure is read again once another file writes to it", async () => {
  const cache = memoryCache();
  const before = snapshotOf({ "a.ts": "export const c = { n: 1 };" });
  const after = before.with(new Map([["b.ts", `import { c } from "./a"; c.n = 2;`]]));
  expect(await readValue(cache, before, "a.ts", ["c", "n"])).toMatchObject({ value: 1 });
  expect(await readValue(cache, after, "a.ts", ["c", "n"])).toMatchObject({ location: { file: "b.ts" } });
});

test("an enum of a Prisma schema is a constant", async () => {
  const schema = `generator client {\n provider = "prisma-client-js"\n}\nenum Role {\n ADMIN\n}`;
  const source = `import { Role } from "@prisma/client"; export const X = [Role.ADMIN];`;
  expect(await read("a.ts", source, "X", { "schema.prisma": schema })).toEqual(["ADMIN"]);
  expect(await read("schema.prisma", schema, "Role")).toEqual({ ADMIN: "ADMIN" });
});

test("JSON and YAML", async () => {
  expect(await read("a.json", '{ // why\n "a": [{ "b": 1, }] }', "a.0.b")).toBe(1);
  expect(await read("a.json", '{ "a": 1,\n "a": 2 }', "a")).toMatch(/^2: .*twice/);
  expect(await read("a.json", '{ "a": 1\n "b": 2 }', "a")).toMatch(/^2: `a.json` is not valid JSON/);
  expect(await read("a.yaml", "base: &b { n: 2 }\nprod:\n  <<: *b\n", "prod.n")).toBe(2);
  expect(await read("a.yaml", "n: 1\n---\nn: 2\n", "n")).toMatch(/two documents/);
  expect(await read("a.yaml", "n: [1\n", "n")).toMatch(/not valid YAML/);
  expect(await read("a.yaml", "n: 1", "constructor")).toMatch(/has no `constructor`/);
  expect(await read("a.toml", "n = 1", "n")).toMatch(/is not TypeScript, JavaScript, JSON or YAML/);
});

test.each([
  ["a.ts", "// é\nexport const n = 7;\n"],
  ["a.json", '{\n"é": 0, "n": 7\n}\n'],
  ["a.yml", "é: 0\nn: 7\n"],
])("%s reads the same however it was saved", async (file, text) => {
  for (const saved of [`\ufeff${text}`, text.replaceAll("\n", "\r\n"), Buffer.from(`\ufeff${text}`, "utf16le")]) {
    const figure = await readValue(memoryCache(), snapshotOf({ [file]: saved }), file, ["n"]);
    expect(figure).toMatchObject({ value: 7, location: { line: 2 } });
  }
});

test("what is too deep or expands too far is refused", async () => {
  const doubling = (step: (i: number) => string) => Array.from({ length: 60 }, (_, i) => step(i + 1)).join("\n");
  expect(
    await read("a.ts", `const a0 = "x";${doubling((i) => `const a${i} = a${i - 1} + a${i - 1};`)}`, "a60"),
  ).toMatch(/limit/);
  expect(
    await read("a.yaml", `a0: &a0 [1]\n${doubling((i) => `a${i}: &a${i} [*a${i - 1}, *a${i - 1}]`)}`, "a60"),
  ).toMatch(/alias|limit/);
  expect(await read("a.yaml", "X: &x [*x]")).toMatch(/limit/);
  for (const file of ["a.json", "a.yaml", "a.ts"])
    expect(
      await read(file, `${file === "a.ts" ? "const X = " : ""}${"[".repeat(100_000)}${"]".repeat(100_000)}`),
    ).toMatch(/^\d+: /);
});

test("damaged files give a figure or a message, never a crash", async () => {
  const samples = {
    "a.ts": "enum E { A = 1 }\nconst d = { b: [E.A, `x${2}`] };\nexport const X = { ...d, n: -d.b[0] * 2 };",
    "a.json": '{ "X": { "n": [1, "a", null] } /* c */ }',
    "a.yaml": "a: &a { n: 1 }\nX:\n  <<: *a\n  m: [1, 'b', !!str 3]\n",
  };
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(3), fc.constantFrom("", ..."{}[]:,.*&!\"'`\n\0-")), {
    maxLength: 3,
  });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...Object.entries(samples)), damage, async ([file, clean], cuts) => {
      const text = cuts.reduce(
        (all, [at, length, put]) => all.slice(0, at % all.length) + put + all.slice((at % all.length) + length),
        clean,
      );
      expect((await readValue(memoryCache(), snapshotOf({ [file]: text }), file, ["X"])).location.file).toBe(file);
    }),
    { seed: 4, numRuns: 600 },
  );
});

test("a decorator may give a static field another value", async () => {
  const source = 'import { Env } from "config"; export class K { @Env("N") static N = 3 }';
  expect(await read("a.ts", source, "K.N")).toMatch(/is not a constant/);
});
