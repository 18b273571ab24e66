// A method with one guarded caller is still unguarded if a framework calls it, or if its instance changes in between.
import { expect, test } from "vitest";
import { policyFindings } from "../support/policies.js";

const SPEC = 'policy g { at "site.delete"(id)  after ok = await "canEdit"(checked)  must ok && checked === id }';
const DROP = "(id) { await db.site.delete(id); }";
const caller = (method: string) =>
  `export async function POST(s, id) { if (await canEdit(id)) await s.${method}(id); }`;
const SITES = `export class Sites { async drop${DROP} } ${caller("drop")}`;
const SELECTED = "async go() { if (await canEdit(this.id)) await db.site.delete(this.id); }";

async function holds(code: string, other = "") {
  const imports = 'import { app, canEdit, db, Host, Post } from "fw";';
  const findings = await policyFindings(SPEC, { "src/a.ts": `${imports} ${code}`, "src/b.ts": `${imports} ${other}` });
  return findings.map(({ status }) => status === "proved");
}

test.each([
  [true, "a plain service", SITES],
  [true, "a field that nothing writes", `export class C { @Post() ${SELECTED} }`],
  [false, "a field that another request writes", `export class C { pick(id) { this.id = id; } @Post() ${SELECTED} }`],
  [false, "a worker", `export class W extends Host { async process${DROP} } ${caller("process")}`],
  [false, "a lifecycle hook", `export class W { async onModuleInit${DROP} } ${caller("onModuleInit")}`],
  [false, "an instance that is handed on", SITES, 'import { Sites } from "./a"; app.serve(new Sites());'],
  [false, "a method that is given as a route", SITES, 'export const add = (sites) => app.post("/", sites.drop);'],
  [
    false,
    "a variable that is handed on",
    `${SITES} export const s = new Sites();`,
    'import { s } from "./a"; app.serve(s);',
  ],
  [
    false,
    "a module that is loaded by a pattern",
    `export async function drop${DROP} export async function POST(id) { if (await canEdit(id)) await drop(id); }`,
    'export const run = (name) => require("./" + name);',
  ],
  [
    true,
    "a part of a request, asked for twice",
    'app.post("/", async (c) => { if (await canEdit(c.req.param("id"))) db.site.delete(c.req.param("id")); });',
  ],
  [
    false,
    "another part",
    'app.post("/", async (c) => { if (await canEdit(c.req.param("id"))) db.site.delete(c.req.param("site")); });',
  ],
  [false, "a class that is registered", SITES, 'import { Sites } from "./a"; app.register(Sites);'],
  [
    false,
    "a caller behind an alias that nothing explains",
    `export async function drop${DROP} export async function POST(id) { if (await canEdit(id)) await drop(id); }`,
    'import { drop } from "~/a"; export const GET = (id) => drop(id);',
  ],
  [false, "a computed call", SITES, "export const go = (sites: Sites, action, id) => sites[action](id);"],
])("%s: %s", async (expected, _, code, other = "") => expect(await holds(code, other)).toEqual([expected]));
