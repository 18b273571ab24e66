// When a guard counts, and which calls are sites. Between `«` and `»` stands the safe code, and after `¦` the faulty code.
import { expect, test } from "vitest";
import { policyFindings } from "../support/policies.js";

const IMPORTS =
  'import { PrismaClient } from "@prisma/client"; import { ext } from "fw"; const db = new PrismaClient();';
const CHECK = "«await ext.check();¦»";
const route = (body: string, more = "") => `${more} export async function POST(a, b) { ${body} }`;

test.each([
  [
    "a `when` that reads what is missing",
    'at "site.deleteMany"(q)  when q.where.teamId === undefined  after await "ext.check"',
    route("db.site.deleteMany(«{ where: { teamId: 1 } }¦»);"),
  ],
  [
    "a `when` that throws",
    'at "site.deleteMany"(q)  when !Object.hasOwn(q.where, "teamId")  after await "ext.check"',
    route(`${CHECK} db.site.deleteMany({});`),
  ],
  [
    "an injected guard that is not awaited",
    'at "site.delete"  after ok = "can"  must ok',
    route("if («await ¦»a.can(b)) db.site.delete({});", "class Auth { async can(x) { return ext.ok(x); } }"),
  ],
  [
    "a guard that returns a query",
    'at "site.delete"  after ok = "can" in "src/a.ts"  must ok',
    route("if («await ¦»can(a)) db.site.delete({});", "export const can = (id) => db.acl.findFirst({ id });"),
  ],
  [
    "a helper that refuses with a response",
    'at "site.delete"  after await "ext.check"',
    route(
      "const refusal = await deny(); «if (refusal) return refusal;¦» db.site.delete({});",
      "async function deny() { try { await ext.check(); return null; } catch { return Response.json({}); } }",
    ),
  ],
  [
    "a guard that a helper runs",
    'at "site.delete"  after await "ext.check"',
    route("await timed(() => ext.check()); db.site.delete({});", "async function timed(f) { «await ¦»f(); }"),
  ],
  [
    "a query string that is written under another name",
    'at "site.delete"(id)  after await "ext.check"(checked)  must id === checked',
    route('const p = a.searchParams; await ext.check(p.get("id")); «¦p.set("id", b);» db.site.delete(p.get("id"));'),
  ],
  [
    "a body that is read, and not sent",
    'at "site.delete"  after await "ext.check"',
    `export async function POST(c) { if (!c.text()) { ${CHECK} db.site.delete({}); } }`,
  ],
  [
    "a query that is never sent",
    'at "site.delete"  after "audit.create"',
    route("«await¦void» db.audit.create({}); db.site.delete({});"),
  ],
  [
    "an object that is written after its check",
    'at "site.delete"(q)  after await "ext.check"(checked)  must q.where === checked',
    route("const where = { id: a }; await ext.check(where); «¦where.id = b;» db.site.delete({ where });"),
  ],
  [
    "a parsed value that is filled again",
    'at "site.create"(q)  after input = "ext.parse"  must q.data === input',
    route("const data = ext.parse(a); «¦Object.assign(data, a);» db.site.create({ data });"),
  ],
  [
    "a module that is loaded late",
    'at "exec" in "node:child_process"  after await "ext.check"',
    route(`${CHECK} import("node:child_process").then((m) => m.exec(a));`),
  ],
  [
    "a module under another name",
    'at "rm" in "node:fs/promises"  after await "ext.check"',
    route(`${CHECK} await fs.promises.rm(a);`, 'import fs from "fs";'),
  ],
  [
    "a decorator that swallows the guard's error",
    'at "site.delete"  after await "ext.check"',
    `function Logged(target, key, descriptor) {
       const original = descriptor.value;
       descriptor.value = async function (...args) {
         try { return await original.apply(this, args); } catch (error) { console.error(error); «throw error;¦» }
       };
     }
     export class Sites {
       @Logged async check() { await ext.check(); }
       async remove() { await this.check(); db.site.delete({}); }
     }`,
  ],
  [
    "a method that the constructor replaces",
    'at "site.delete"  after await "ext.check"',
    `export class Sites {
       constructor(check) { this.check = «this.check.bind(this)¦check»; }
       async check() { await ext.check(); }
       async remove() { await this.check(); db.site.delete({}); }
     }`,
  ],
])("%s", async (_, clauses, source) => {
  const statusesOf = async (kept: string) => {
    const files = { "src/a.ts": IMPORTS + source.replace(/«([^¦»]*)¦([^»]*)»/g, kept) };
    return (await policyFindings(`policy p { ${clauses} }`, files)).map(({ status }) => status);
  };
  expect(await statusesOf("$1")).not.toContainEqual(expect.stringMatching(/refuted|unknown/));
  expect(await statusesOf("$2")).toContainEqual(expect.stringMatching(/refuted|unknown/));
});
