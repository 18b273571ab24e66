import { expect, test } from "vitest";
import { diagnosticsOf, lineOf, specOf } from "../../support/spec.js";
import { judged, SPEC } from "./support.js";

const QUIET = 'rule quiet { for c in calls  when c.matches("console.*")  must !c.mentions.includes("token") }';
const WRAPPED = 'rule wrapped { for f in functions  when f.name === "POST"  must f.wrappers.includes("withSession") }';

const VERIFIED = 'rule verified { for f in functions  when f.name === "POST"  must f.calls("verify") }';

const failuresOf = async (spec: string, before: Record<string, string>, edits: Record<string, string | null>) =>
  (await judged("rule", { [SPEC]: spec, ...before }, edits)).failures;

test("a call that breaks a rule is shown at its place", async () => {
  const edits = {
    "a.ts": 'const { warn } = console;\nfunction find(token) {\n  warn("token");\n  warn({ token });\n}',
  };
  expect(await failuresOf(QUIET, {}, edits)).toMatchObject([
    {
      status: "refuted",
      message: "the call of `console.warn` in `find` of `a.ts` breaks `quiet`",
      location: { file: "a.ts", line: 4, column: 3 },
      debt: undefined,
    },
  ]);
});

test("a rule about secrets names the variable that was logged", async () => {
  const rule = 'rule no-secrets { for c in calls  must !c.passes.some(name => name.endsWith("Password")) }';
  const [{ details }] = await failuresOf(rule, {}, { "a.ts": "log(user.oldPassword);" });
  expect(details.join()).toContain("oldPassword");
});

test("a private field is mentioned by its plain name", async () => {
  const edits = { "a.ts": "class Client { #token = ''; show() { console.log(this.#token); } }" };
  expect(await failuresOf(QUIET, {}, edits)).toMatchObject([{ status: "refuted" }]);
});

test("an old call excuses itself, and not a second one beside it", async () => {
  const old = 'function f(token) {\n  console.log("old", token);\n}';
  const added = `function g(token) { console.log(token); }\n${old}`;
  const failures = await failuresOf(QUIET, { "a.ts": old }, { "a.ts": added });
  expect(failures.map(({ location, debt }) => [location.line, debt !== undefined])).toEqual([
    [1, false],
    [3, true],
  ]);
});

test("an edit raises the files that import what it changes, and no others", async () => {
  const before = {
    "out.ts": "export const out = other;",
    "a.ts": 'import { out } from "./out"; out.log(token);',
    "b.ts": "console.log(token);",
    "handlers.ts": "export const create = withSession(() => 1);",
    "route.ts": 'export { create as POST } from "./handlers";',
  };
  expect(await failuresOf(QUIET, before, { "out.ts": "export const out = console;" })).toMatchObject([
    { location: { file: "a.ts" }, debt: undefined },
  ]);
  expect(await failuresOf(WRAPPED, before, { "handlers.ts": "export const create = () => 1;" })).toMatchObject([
    { location: { file: "route.ts" }, debt: undefined },
  ]);
  expect((await judged("rule", { [SPEC]: QUIET, ...before }, { "README.md": "x" })).findings).toEqual([]);
});

test("a function calls what its callbacks and its file's helpers call", async () => {
  const file = (body: string) => ({
    "a.ts": `import { verify as v } from "auth";
const helper = () => v();
function handler() { ${body} }
export { handler as POST };`,
  });
  for (const body of ["v();", "run(() => v());", "helper();"])
    expect(await failuresOf(VERIFIED, {}, file(body))).toEqual([]);
  expect(await failuresOf(VERIFIED, {}, file("/* v(); */ handler();"))).toMatchObject([{ status: "refuted" }]);
});

test("a file that does not parse is unknown, also after a further edit", async () => {
  const failures = await failuresOf(QUIET, { "a.ts": "const = ;" }, { "a.ts": "const = ; console.log(token);" });
  expect(failures).toMatchObject([{ status: "unknown", message: expect.stringContaining("does not parse") }]);
  expect(failures[0].debt).toBeUndefined();
});

test("an export that goes is missed through `export *`, and `contains` reads the whole file", async () => {
  const api = 'rule api { for f in files  when f.path === "index.ts"  must f.exports.includes("parse") }';
  const before = { "index.ts": 'export * from "./a";', "a.ts": '"use server";\nexport const parse = 1;' };
  expect(await failuresOf(api, before, { "a.ts": "export const read = 1;" })).toMatchObject([
    { status: "refuted", location: { file: "index.ts" } },
  ]);
  const server = 'rule server { for f in files  when f.path === "a.ts"  must f.contains(/^"use server"/) }';
  expect(await failuresOf(server, before, { "a.ts": `${before["a.ts"]}\n` })).toEqual([]);
  expect(await failuresOf(server, before, { "a.ts": "export const parse = 1;" })).toHaveLength(1);
});

test.each([
  [QUIET, '"console.*"', '"console.log"'],
  [QUIET, '"console.*"', '"window.console.*"'],
  [QUIET.replace('"console.*"', '"console.*", "logger.**"'), ', "logger.**"', ""],
  [QUIET, "  must", '  when c.file.matches("src/**")  must'],
  [VERIFIED, '"verify"', '"verify*"'],
  [WRAPPED, '"withSession")', '"withSession") || f.decorators.some(d => d.name === "Public")'],
  ["rule r { for f in files  must !f.contains(/secret|token/) }", "|token", ""],
  [
    'rule r { for f in files  must f.exports.includes("a") && f.exports.includes("b") }',
    ' && f.exports.includes("b")',
    "",
  ],
])("the ratchet proves the stricter of two rules, and refutes the weaker: %s without %s", async (strict, from, to) => {
  const weak = strict.replace(from, to);
  expect((await judged("ratchet", { [SPEC]: weak }, { [SPEC]: strict })).failures).toEqual([]);
  expect((await judged("ratchet", { [SPEC]: strict }, { [SPEC]: weak })).failures).toMatchObject([
    { status: "needs-approval", message: expect.stringContaining("weaker") },
  ]);
});

test("a spec may still name something `calls` or `functions`", () => {
  const { rules } = specOf(`component functions { files "functions/**" }
define calls = 3
rule a { for f in files  when f.component === functions  must f.lines > calls }
rule b { for f in functions  must f.lines < 50 }`);
  expect(rules.map(({ facts }) => facts)).toEqual([["files"], ["functions"]]);
});

test("a malformed pattern in a rule is a located error", () => {
  expect(diagnosticsOf(QUIET.replace("console.*", "console..log")).map(lineOf)[0]).toMatch(/^1:45 .* malformed/);
});
