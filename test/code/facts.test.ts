import fc from "fast-check";
import { expect, test } from "vitest";
import { filesWithOtherFacts } from "../../src/code/facts/affected.js";
import { codeIndexOf } from "../../src/code/facts/code-index.js";
import { endExpression, matchesEnd } from "../../src/ir/call-pattern.js";
import { memoryCache } from "../../src/repo/cache.js";
import { snapshotOf } from "../support/memory.js";

const indexOf = (files: Record<string, string | Uint8Array>) => codeIndexOf(snapshotOf(files), memoryCache());

const OTHERS = {
  "db.ts": `import { Client } from "orm";
export const prisma = new Client();
export const tokens = prisma.token;
export const models = { keys: prisma.token };
export default prisma;`,
  "barrel.ts": 'export * from "./db"; export { prisma as store } from "./db";',
};

/** The call whose argument is `HERE`. */
function marked(source: string) {
  const calls = indexOf({ ...OTHERS, "a.ts": source }).callsIn("a.ts");
  return calls.find(({ args }) => args.includes("HERE"));
}

test.each([
  ['import { prisma as db } from "./db"; const t = db.token; t.delete(HERE)', "prisma.token.delete"],
  ["class A { m(x) { this.repo.save(HERE) } }", "this.repo.save"],
  ["prisma.$transaction((tx) => tx.token.delete(HERE))", "tx.token.delete"],
  ['class A { m() { this.db("users").where(HERE) } }', "this.db.where"],
  ["function f(db) { const { token: { delete: remove } } = db; remove(HERE) }", "db.token.delete"],
  ["async function f() { const c = await connect(); (c as any)?.token!.delete?.(HERE) }", "connect.token.delete"],
  ["const f = ({ ctx: { db: d } }) => d.run(HERE)", "ctx.db.run"],
  ['import v from "semver"; v.lt(HERE)', "semver.lt"],
  ['import * as v from "semver"; v.lt(HERE)', "semver.lt"],
  ['const v = require("semver"); v.lt(HERE)', "semver.lt"],
  ['import { lt as less } from "semver"; less(HERE)', "lt"],
  ['import Stripe from "stripe"; const gateway = new Stripe(); gateway.refunds.create(HERE)', "gateway.refunds.create"],
  ["function f(db, verb) { db.token[verb](HERE) }", "db.token.[…]"],
  ["[1].concat(HERE)", "(…).concat"],
  ["function f() { const console = []; { const log = console.push; log(HERE) } }", "console.push"],
])("in `%s` the call is shown as %s", (source, name) => {
  expect(marked(source)?.names[0]).toBe(name);
});

test.each([
  "class A { t = db.token; m() { this.t.delete(HERE) } }",
  "class A { constructor(db) { this.#t = db.token } #t; m() { const self = this; self.#t.delete(HERE) } }",
  "function f(c) { let t; if (c) t = db.user; else t = db.token; t.delete(HERE) }",
  "function f(t = db.token) { t.delete(HERE) }",
  "const all = { a: { t: db.token } }; all.a.t.delete(HERE)",
  "for (const t of [db.user, db.token]) t.delete(HERE)",
  "const remove = db.token.delete.bind(db.token); remove(HERE)",
  "db.token.delete.call(null, HERE)",
  "(x ? db.token : db.user).delete(HERE)",
  'import { tokens } from "./db"; tokens.delete(HERE)',
  'import { tokens as t } from "./barrel"; t.delete(HERE)',
  'import * as all from "./barrel"; all.models.keys.delete(HERE)',
  'async function f() { const { tokens } = await import("./db"); tokens.delete(HERE) }',
])("`%s` does not hide `token.delete`", (source) => {
  expect(marked(source)?.names.filter((name) => matchesEnd("token.delete", name.split(".")))).not.toEqual([]);
});

test("a call has the paths from each module that it comes through", () => {
  const modulesOf = (source: string) =>
    marked(source)?.modules.map(({ module, path }) => `${module}#${path.join(".")}`);
  expect(modulesOf('import { store } from "./barrel"; store.end(HERE)')).toEqual(
    expect.arrayContaining(["barrel.ts#store.end", "db.ts#prisma.end", "orm#Client.end"]),
  );
  expect(modulesOf("function f() {} export { f as g }; f(HERE)")).toEqual(["a.ts#f", "a.ts#g"]);
  expect(modulesOf('import { store } from "./barrel"; (store) => store.end(HERE)')).toEqual([]);
});

test("variables that hold each other end the search", () => {
  const call = marked("let a = b.x, b = a.y, o = { o }; a = a.next(); a.run(HERE, o.o.o)");
  expect(call).toMatchObject({ names: expect.arrayContaining(["a.run", "b.x.run"]), incomplete: undefined });
});

test.each([
  ['log(HERE, "token", { token: 1 })', false],
  ["log(HERE, { token })", true],
  ["log(HERE, `${user?.token}`)", true],
  ['log(HERE, user["token"])', true],
  ["log(HERE, list.map((one) => one.token))", true],
  ["const { token: t } = user; log(HERE, t)", true],
  ["(({ token: t }) => log(HERE, t))", true],
  ['const line = "got " + JSON.stringify({ token }); log(HERE, line)', true],
  ["const user = find(token); log(HERE, user.id)", false],
  ["const isSet = token !== undefined; log(HERE, isSet)", false],
  ["const both = { id, token }; log(HERE, both.id)", false],
  ["const both = { id, token }; log(HERE, both)", true],
  ["log(HERE, id as typeof token)", false],
  ["function f(token) { const o = {}; o.t = token; log(o, HERE) }", true],
  ["function f(token) { const o = []; o.push(token); log(o, HERE) }", true],
])("whether `%s` mentions `token`: %s", (source, expected) => {
  expect(marked(source)?.mentions.includes("token")).toBe(expected);
});

test.each([
  ["log(HERE, user.token)", true],
  ["log(HERE, token.toString(), other)", true],
  ["const { token: t } = user; log(HERE, `${t}`)", true],
  ["log(HERE, token.id, token.length)", false],
  ["const { id } = user.token; log(HERE, id)", false],
  ["(({ token: { id } }) => log(HERE, id))", false],
])("whether `%s` passes `token`: %s", (source, expected) => {
  expect(marked(source)).toMatchObject({ mentions: expect.arrayContaining(["token"]) });
  expect(marked(source)?.passes.includes("token")).toBe(expected);
});

test("functions have their names, wrappers and decorators", () => {
  const functions = indexOf({
    "lib.ts": "export const shared = limited(() => 1); export const LIMIT = 5;",
    "a.ts": `import { Allow as May, Resolver } from "gql";
import { LIMIT, shared } from "./lib";
@Resolver("Rate") export class Rates {
  @May(Permission.Write, "x") create() {
    const inner = () => [].map(() => 1);
  }
  private helper = () => 1;
}
export const POST = withSession(withBody(schema)(async () => 1), { strict: true });
const update = logged(function () {});
export const PUT = withSession(update);
export const PATCH = PUT;
export { update as DELETE };
export const GET = withSession(shared);
export const router = make({ list: authed.input(x).query(() => 1) });
export const ids = rows.map((row) => row.id), size = clamp(LIMIT);
export default function () {}`,
  }).functionsIn("a.ts");
  const named = functions.filter(({ name }) => name);
  expect(named.map(({ name, exported, wrappers }) => `${exported ? "+" : "-"}${name} ${wrappers}`.trim())).toEqual([
    "+Rates.create",
    "-inner",
    "-Rates.helper",
    "+POST withSession,withBody",
    "-update logged",
    "+router.list authed.input.query",
    "+default",
    "+PUT withSession,logged",
    "+PATCH withSession,logged",
    "+DELETE logged",
    "+GET withSession,limited",
  ]);
  expect(named[0]).toMatchObject({
    line: 4,
    lines: 3,
    decorators: [{ name: "Allow", args: ["Permission.Write", '"x"'] }],
    classDecorators: [{ name: "Resolver", args: ['"Rate"'] }],
  });
});

test("exports include types, CommonJS and what `export *` passes on", () => {
  const index = indexOf({
    ...OTHERS,
    "a.ts": "export type A = 1; export interface B {} export const { c, d: [e] } = x; export * as f from './db';",
    "b.js": "exports.a = 1; module.exports.b = () => 2;",
    "c.cjs": "module.exports = { a, b() {} };",
    "d.d.ts": "export const a: number; declare module 'm' { declare const b: 1; }",
  });
  expect(["a.ts", "b.js", "c.cjs", "d.d.ts", "barrel.ts"].map((file) => `${index.exportsOf(file).names}`)).toEqual([
    "A,B,c,e,f",
    "a,b",
    "a,b",
    "a",
    "store,prisma,tokens,models",
  ]);
});

test("a call is at its place, however the file was saved", () => {
  const text = "// é\nfunction f() {\n  db.run();\n}\n";
  const saved = [text, `\ufeff${text.replaceAll("\n", "\r\n")}`, Buffer.from(`\ufeff${text}`, "utf16le")];
  const place = { names: ["db.run"], line: 3, column: 3, endColumn: 9, within: 0 };
  for (const content of saved) expect(indexOf({ "a.ts": content }).callsIn("a.ts")).toMatchObject([place]);
  const component = `<template><p>x</p></template><script lang="ts">${text}</script>`;
  expect(indexOf({ "a.vue": component }).callsIn("a.vue")).toMatchObject([place]);
  const markup = {
    "a.astro": "---\n\n  db.run();\n---\n<p>= x</p>",
    "a.mdx": "# A = b\n\nexport const a = db.run();\n",
  };
  for (const file of Object.keys(markup))
    expect(indexOf(markup).callsIn(file)).toMatchObject([{ names: ["db.run"], line: 3 }]);
  expect(indexOf({ "a.ts": "f();\nconst = ;" }).factsOf("a.ts").fault).toMatchObject({ line: 2 });
});

test("every file whose facts a change alters is among the affected ones", async () => {
  const other = fc.constantFrom("./a", "./b", "./c", "./d");
  const statement = fc.oneof(
    other.map((from) => `export * from "${from}";`),
    other.map((from) => `export { x } from "${from}";`),
    other.map((from) => `import { x as y } from "${from}"; export const x = y.next;`),
    other.map((from) => `import { x as y } from "${from}"; export const x = wrap(y);`),
    other.map((from) => `import { x as y } from "${from}"; y.run();`),
    fc.constantFrom("export const x = db.token;", "export const x = guard(() => 1);", "export function x() {}", ""),
  );
  const name = fc.constantFrom("a.ts", "b.ts", "c.ts", "d.ts");
  const files = fc.dictionary(name, statement, { minKeys: 3 });
  const property = fc.asyncProperty(files, name, fc.option(statement), async (start, edited, text) => {
    const cache = memoryCache();
    const base = snapshotOf(start);
    const head = base.with(new Map([[edited, text]]));
    const factsIn = (snapshot: typeof base, file: string) => {
      const index = codeIndexOf(snapshot, cache);
      return JSON.stringify([index.callsIn(file).map(({ names }) => names), index.functionsIn(file)]);
    };
    const altered = head.paths().filter((file) => factsIn(base, file) !== factsIn(head, file));
    expect(await filesWithOtherFacts(base, head, cache)).toEqual(expect.arrayContaining(altered));
  });
  await fc.assert(property, { seed: 1, numRuns: 120 });
});

test("a pattern's regular expression finds what the pattern matches", () => {
  const dotted = (...parts: string[]) => fc.array(fc.constantFrom(...parts), { minLength: 1, maxLength: 4 });
  const property = fc.property(
    dotted("a", "$b", "*", "**", "a*", "{a,$b.a}"),
    dotted("a", "$b", "ab"),
    (parts, name) => {
      const pattern = parts.join(".");
      expect(new RegExp(endExpression(pattern)).test(name.join("."))).toBe(matchesEnd(pattern, name));
    },
  );
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test.each([
  ["x && verify(HERE);", true],
  ["x ? await verify(HERE) : null;", true],
  ["verify(HERE) && go();", undefined],
])("whether nothing reads the result in `%s`", (source, expected) => expect(marked(source)?.dropped).toBe(expected));

test.each([
  'import { handlers } from "auth"; export const { POST } = handlers;',
  "const make = () => () => 1; export const POST = make();",
])("a route's handler is a function however it is made: %s", (source) => {
  expect(indexOf({ "a.ts": source }).functionsIn("a.ts")).toContainEqual(expect.objectContaining({ name: "POST" }));
});
