import { describe, expect, test } from "vitest";
import { tryHandler } from "../../fuzz/handlers.js";
import { render as renderSarif } from "../../src/report/sarif.js";
import { blocks, gate, has, passes } from "../support/gate.js";
import { policyFindings } from "../support/policies.js";
import { Scratch } from "../support/scratch.js";

const TENANT = 'policy tenant { at "token.{findMany,delete}"(query)  must Object.hasOwn(query.where, "teamId") }\n';
const EDITORS = `policy editors {
  at "resetSite"(site) in "src/sites.ts"
  after allowed = await "canEdit"(user, checked) in "src/permissions.ts"
  must allowed && checked === site
}\n`;
const SHARED = {
  "src/db.ts": 'import { PrismaClient } from "@prisma/client";\nexport const db = new PrismaClient();\n',
  "src/permissions.ts": `import { db } from "./db";
export async function canEdit(user, id) { return (await db.site.findUnique({ where: { id } }))?.ownerId === user.id; }\n`,
  "src/sites.ts":
    'import { db } from "./db";\nexport async function resetSite(id) { await db.visit.deleteMany({ id }); }\n',
};
const IMPORTS = `import { db } from "./db"; import { canEdit } from "./permissions"; import { resetSite } from "./sites";
import { app, Post, Injectable, send, wrap } from "framework";\n`;
const CHECK = 'if (!(await canEdit(user, id))) throw new Error("no");';
const WIPE = "export const wipe = (id) => resetSite(id);";
const GUARDED = `export async function POST(user, id) { ${CHECK} await wipe(id); }`;

type Source = string | Record<string, string>;

function filesOf(source: Source) {
  const own = Object.entries(typeof source === "string" ? { "src/a.tsx": source } : source);
  return { ...SHARED, ...Object.fromEntries(own.map(([file, text]) => [file, `${IMPORTS}${text}\n`])) };
}

const faultsOf = async (spec: string, source: Source) =>
  (await policyFindings(spec, filesOf(source))).filter(({ status }) => status !== "proved");

/** Between `«` and `»` stands what makes the code safe, and after a `¦` what takes its place in the faulty version. */
function pairs(spec: string, cases: Record<string, Source>) {
  test.each(Object.entries(cases))("%s", async (_, source) => {
    const version = (kept: string) => JSON.parse(JSON.stringify(source).replace(/«([^¦»]*)¦?([^»]*)»/g, kept));
    const findings = await policyFindings(spec, filesOf(version("$1")));
    expect(findings.map(({ status, message }) => (status === "proved" ? status : message))).toEqual(
      Array(Math.max(findings.length, 1)).fill("proved"),
    );
    expect(await faultsOf(spec, version("$2"))).not.toEqual([]);
  });
}

describe("what a call is handed", () => {
  pairs(TENANT, {
    "at the top level": "await db.token.delete({ where: { «teamId: 1» } });",
    "in a constructor": "export class A { constructor(teamId) { db.token.delete({ where: { «teamId» } }); } }",
    "in a field's first value": "export class A { all = db.token.findMany({ where: { «teamId: 1» } }); }",
    "in a getter": "export class A { get all() { return db.token.findMany({ where: { «teamId: 1» } }); } }",
    "through a field that holds the model": `@Injectable() export class A {
      tokens = db.token;
      @Post() remove(teamId) { return this.tokens.delete(this.#scope(teamId)); }
      #scope(teamId) { return { where: { «teamId» } }; }
    }`,
    "a method that a subclass overrides": `export class A {
      scope(teamId) { return { teamId }; }
      @Post() remove(teamId) { return db.token.delete({ where: this.scope(teamId) }); }
    }
    export class B extends A { «other¦scope»() { return {}; } }`,
    "under another name, among many files": {
      ...Object.fromEntries(Array.from({ length: 160 }, (_, index) => [`src/page${index}.ts`, ""])),
      "src/models.ts": "export const keys = db.token;",
      "src/all.ts": 'export { keys as secrets } from "./models";',
      "src/a.ts": 'import { secrets } from "./all"; export const f = () => secrets.delete({ where: { «teamId: 1» } });',
    },
    "in a curried function": "export const f = (teamId) => (id) => db.token.delete({ where: { id, «teamId» } });",
    "in a component's handler":
      "export const Page = ({ teamId }) => <button onClick={() => db.token.delete({ where: { «teamId» } })} />;",
    "from a constant": "const ALL = { «teamId: 1» };\nexport const f = () => db.token.findMany({ where: { ...ALL } });",
    "built step by step": `export function f(teamId, query) {
      const where = { «teamId» };
      if (query.name) where.name = { contains: query.name };
      return Promise.all([db.token.findMany({ where }), db.token.count({ where })]);
    }`,
    "from its caller": `const list = (where) => db.token.findMany({ where });
      export const GET = (teamId) => list({ «teamId» });`,
    "from one property of its caller's options": `const list = ({ filter: where, title }) => db.token.findMany({ where, title });
      export const GET = (teamId, rows) => list({ filter: scope(teamId), title: rows.map(send).join() });
      const scope = (teamId) => ({ «teamId» });`,
    "a model that is handed to a helper": `const drop = (model, where) => model.delete({ where });
      export const GET = (teamId) => drop(db.token, { «teamId» });`,
    "a model that is handed to a package":
      "export function f() { db.token.delete({ where: { teamId: 1 } }); «¦send(db.token);» }",
    "a method that is bound":
      "export function f() { db.token.delete({ where: { teamId: 1 } }); «¦send(db.token.delete.bind(db));» }",
    "data that is named like the model":
      "export const f = (input) => [send(input.token), db.token.delete({ where: { «teamId: 1» } })];",
    "with filters that are spread in if they are given":
      "export async function f(teamId, { a, b }) { const rows = await db.token.findMany({ where: { ...(a && { a }), ...(b && { b }), «teamId» } }); return send(rows); }",
    "in a generator": "export async function* f(teamId) { yield await db.token.delete({ where: { «teamId» } }); }",
    "in a loop over keys":
      "export function f(teamId, all) { const where = { teamId }; for (const id in all) { db.token.delete({ where«: { teamId, id }» }); delete where[id]; } }",
    "in a recursive closure": `export async function f(teamId, top) {
      const visit = async (id) => { for (const row of await db.token.findMany({ where: { «teamId,» id } })) await visit(row.id); };
      await visit(top);
    }`,
    "in a class's decorator":
      "@Injectable({ make: (teamId) => db.token.findMany({ where: { «teamId» } }) }) export class A {}",
    "through a field that a subclass gives": {
      "src/base.ts": "export class Base { all(teamId) { return this.model.findMany({ where: { «teamId» } }); } }",
      "src/a.ts": 'import { Base } from "./base"; export class A extends Base { model = db.token; }',
    },
    "a transaction under any name": `const drop = (model, where) => model.delete({ where });
      export const f = (teamId) => db.$transaction((t) => drop(t.token, { «teamId» }));`,
    "a closure that is called in code which slicing leaves out": `export function f(teamId) {
      let where = { teamId };
      const widen = () => { where = {}; };
      const steps = { widen };
      «¦steps.widen();»
      return db.token.delete({ where });
    }`,
    "a client that is extended, and exported under another name": {
      "src/client.ts": `import { PrismaClient } from "@prisma/client";
        const base = new PrismaClient(); const extended = «base.$extends({})¦wrap(base)»; export { extended as prisma };`,
      "src/a.ts": `import { prisma } from "./client";
        export async function f(teamId) { const where = { teamId }; await prisma.token.count({ where }); await prisma.token.findMany({ where }); }`,
    },
    "a tagged template beside it":
      "export async function f(teamId) { await db.$queryRaw`x ${teamId}`; await db.token.delete({ where: { «teamId» } }); }",
  });
});

describe("a call cannot hide", () => {
  const DROP = "export const drop = (model) => model.delete({ where: { «teamId: 1» } });";
  const ODD = `${DROP} export const purge = (store) => drop(store.token);`;
  pairs(TENANT, {
    "behind two parameters": `${ODD} const tidy = (a) => purge(a); export const GET = () => tidy(db);`,
    "behind a destructured parameter": `${DROP} const purge = ({ token }) => drop(token); export const GET = () => purge(db);`,
    "behind a local variable": `${DROP} export function GET() { const store = db; return drop(store.token); }`,
    "behind a returned value": `${DROP} const open = async () => db; export const GET = async () => drop((await open()).token);`,
    "behind a callback": `${DROP} const using = (work) => work(db); export const GET = () => using((s) => drop(s.token));`,
    "behind a constructor": `${DROP} class Purge { constructor(s) { drop(s.token); } } export function GET() { new Purge(db); }`,
    "behind a framework's context": {
      "src/context.ts": "export const context = () => ({ store: db });",
      "src/a.ts": `${DROP} export const route = app.mutation(({ ctx }) => drop(ctx.store.token));`,
    },
  });
  pairs(TENANT.replace("{ at", '{ files "src/in.ts"  at'), {
    "behind a caller outside `files`": {
      "src/in.ts": DROP,
      "src/out.ts": 'import { drop } from "./in"; const on = (m) => drop(m); export const GET = () => on(db.token);',
    },
    "behind a function outside `files` that returns the model": {
      "src/in.ts":
        'import { model } from "./out"; export const GET = () => model().delete({ where: { «teamId: 1» } });',
      "src/out.ts": "export const model = () => db.token;",
    },
    "but a call outside `files` is none": {
      "src/in.ts": DROP,
      "src/out.ts": `import { drop } from "./in"; const own = (m) => m.delete({ where: {} });
        export const GET = () => [own(db.token), drop(db.token)];`,
    },
  });
  test.each([
    "const run = (store, verb) => store.token[verb]({}); export const GET = (verb) => run(db, verb);",
    "const run = (store) => Reflect.apply(store.token.delete, store.token, [{}]); export const GET = () => run(db);",
    "const run = (model) => model.delete({}); export const GET = (name) => run(db[name]);",
    "export const GET = (name, verb) => db[name][verb]({});",
    'export const GET = () => Reflect.get(db, "token").delete({});',
    "export function GET() { for (const model of Object.values(db)) model.delete({}); }",
  ])("%s", async (source) => expect(await faultsOf(TENANT, source)).not.toEqual([]));
  test.each([
    "const run = (store, input) => [send(input.token), store.page.count()]; export const GET = (input) => run(db, input);",
    "const find = (store) => store.user.findFirst(); export const GET = async () => send((await find(db)).token);",
    "export const lazy = new Proxy({}, { get: (_, key) => Reflect.get(db, key) });",
    "export const GET = (valueFromDb, key) => send(valueFromDb[key]);",
    'import { Kind } from "@prisma/client"; export const GET = () => send(Kind.token);',
    "export function GET(name) { const model = db[name]; return model.count(); }",
  ])("but this raises nothing: %s", async (source) => expect(await faultsOf(TENANT, source)).toEqual([]));
});

describe("what comes before a call", () => {
  pairs(EDITORS, {
    "a guard that throws, two helpers down": `const deny = () => { throw new Error("no"); };
      async function check(user, id) { if (!(await canEdit(user, id))) deny(); }
      async function demand(user, id) { «await» check(user, id); }
      export async function POST(user, id) { await demand(user, id); await resetSite(id); }`,
    "a tracked wrapper": `const asEditor = (work) => async (user, id) => { «${CHECK}» return work(id); };
      export const POST = asEditor(async (id) => resetSite(id));`,
    "a named function in a tracked wrapper": `const asEditor = (work) => async (user, id) => { «${CHECK}» return work(id); };
      ${WIPE} export const POST = asEditor(wipe);`,
    "a procedure of a router": `export const routes = app.router({
      reset: app.input(1).mutation(async ({ ctx: { user }, input: { id } }) => { «${CHECK}» await resetSite(id); }),
    });`,
    "an injected service": {
      "src/service.ts": "@Injectable() export class Sites { reset(id) { return resetSite(id); } }",
      "src/controller.ts": `export class Controller {
        constructor(private sites) {}
        @Post() async post(user, id) { «${CHECK}» await this.sites.reset(id); }
      }`,
    },
    "a decorated method is an entry": `export class A {
      «¦@Post()» reset(id) { return resetSite(id); }
      @Post() async post(user, id) { ${CHECK} await this.reset(id); }
    }`,
    "each item of a list": `export async function POST(user, ids) { for (const id of ids) { «${CHECK}» await resetSite(id); } }`,
    "a helper that is handed on": `${WIPE} ${GUARDED} «¦app.post("/", wipe);»`,
    "a helper in a table": `${WIPE} ${GUARDED} «¦export const jobs = { wipe };»`,
    "a helper that is stored": `${WIPE} ${GUARDED} const jobs = []; export function add() { «¦jobs.push(wipe);» }`,
    "a helper under a route's name": `${WIPE} ${GUARDED} «¦export { wipe as DELETE };»`,
    "a helper under another name": {
      "src/a.ts": `${WIPE} ${GUARDED}`,
      "src/b.ts": 'export { wipe as clear } from "./a";',
      "src/c.ts": `import { clear } from "./b"; export async function GET(user, id) { «${CHECK}» await clear(id); }`,
    },
    "a default export": {
      "src/lib/index.ts": 'import { resetSite as reset } from "../sites"; export default (id) => reset(id);',
      "src/b.ts": `import run from "./lib"; export async function GET(user, id) { ${CHECK} await run(id); }`,
      "src/c.ts": `import go from "./lib"; export async function GET(user, id) { «${CHECK}» await go(id); }`,
    },
    "a helper that is imported late": {
      "src/a.ts": `${WIPE} ${GUARDED}`,
      "src/b.ts": '«¦export const GET = (id) => import("./a").then((all) => all.wipe(id));»',
    },
    "a module that is handed on whole": {
      "src/a.ts": `${WIPE} ${GUARDED}`,
      "src/b.ts": '«¦import * as all from "./a"; send(all);»',
    },
    "a guard among other promises": `export async function POST(user, id) {
      const [«allowed, site¦site, allowed»] = await Promise.all([canEdit(user, id), send(id)]);
      if (allowed) await resetSite(id);
    }`,
    "an answer that goes to `then`":
      "export const POST = (user, id) => canEdit(user, id).then((ok) => { «if (!ok) return;» return resetSite(id); });",
    "a flag that the answer sets": `export async function POST(user, id) {
      let status = 200;
      if (!(await canEdit(user, id))) status = 403;
      «if (status !== 200) return status;»
      await resetSite(id);
    }`,
    "a write through another parameter": `export async function POST(user, site, other) {
      if (!(await canEdit(user, site.id))) return;
      other.«name¦id» = 1;
      await resetSite(site.id);
    }`,
    "a method that is called by a computed name": `export class A {
      wipe(id) { return resetSite(id); }
      @Post() async post(user, id) { ${CHECK} await this.wipe(id); }
      «¦@Post() run(name, id) { return this[name](id); }»
    }`,
    "a member that is used as a component": `export const Ui = { Wipe({ id }) { resetSite(id); } };
      export async function POST(user, id) { ${CHECK} Ui.Wipe({ id }); } «¦export const page = <Ui.Wipe id="1" />;»`,
    "a helper that a template calls": {
      "src/a.ts": `${WIPE} ${GUARDED}`,
      "src/b.vue": '<script setup>import { wipe } from "./a";</script><template><b «¦@click="wipe(1)"» /></template>',
    },
    "a caller that is a generator": `${WIPE} ${GUARDED} «¦export function* all(id) { yield wipe(id); }»`,
    "a server action": `export async function wipe(id) { «¦"use server";» await resetSite(id); } ${GUARDED}`,
    "a test is no caller": {
      "src/a.ts": `${WIPE} ${GUARDED}`,
      "src/b«.test».ts": 'import { wipe } from "./a"; wipe(1);',
    },
    "the call itself is handed on": `export async function POST(user, id) { ${CHECK} await resetSite(id); } «¦app.post("/", resetSite);»`,
    "a caller that never takes the branch": `function tidy(id, hard) { if (hard) resetSite(id); }
      export const GET = (id) => tidy(id, «false¦true»);`,
  });
  pairs(
    'policy editors { at "resetSite"(site)  after allowed = "{canEdit,mayEdit}"(_, checked)  must allowed && checked === site }',
    {
      "tracked functions need no `in`": `export async function POST(user, id) { if (!(«await» canEdit(user, id))) return; await resetSite(id); }`,
      "a method of what a package gave": `export async function POST(user, id) {
        const { roles } = await wrap(); if (await roles.mayEdit(user, «id¦user»)) await resetSite(id);
      }`,
      "a method of what a helper gave": `async function open() { return { roles: await wrap() }; }
        export async function POST(user, id) { const { roles } = await open(); if (await roles.mayEdit(user, «id¦user»)) await resetSite(id); }`,
      "a method as the guard": `export class A {
      async mayEdit(user, id) { return send(user, id); }
      @Post() async post(user, id) { if («await» this.mayEdit(user, id)) await resetSite(id); }
    }`,
    },
  );
});

describe("a policy can speak of the standard library", () => {
  pairs('policy fixed-text { at "{JSON.parse,RegExp}"(text)  must text === "1" }', {
    "a function": 'export const f = (text) => JSON.parse(«"1"¦text»);',
    "a constructor": 'export const f = (text) => new RegExp(«"1"¦text»);',
  });
});

describe("conditions on strings", () => {
  pairs('policy no-admins { at "user.create"(query)  must query.role !== "admin" && query.role !== "" }', {
    "equality and length":
      'export function f(role) { if (typeof role !== "string" || role.length === 0 || role.length === «5¦4») return; db.user.create({ role }); }',
    "a prefix":
      'export function f(role) { if (typeof role === "string" && role.startsWith("«guest¦adm»")) db.user.create({ role }); }',
  });
});

test("a long function is judged by the statements that bear on the call", async () => {
  const step = (
    i: number,
  ) => `const r${i} = await Promise.all(input.rows.map(async (row) => ({ ...row, n: await send(row) })));
    if (r${i}.some((row) => row.n > ${i})) throw new Error(\`row \${r${i}.length}\`);`;
  const steps = Array.from({ length: 40 }, (_, i) => step(i));
  steps.splice(10, 0, "await db.token.delete({ where });");
  const source = `export async function f(teamId, input) { const where = { teamId };\n${steps.join("\n")} }`;
  expect((await policyFindings(TENANT, filesOf(source))).map(({ status }) => status)).toEqual(["proved"]);
});

test("so is a call, by the parts of its arguments that the policy reads", async () => {
  const parts = Array.from({ length: 12 }, (_, i) => `p${i}: [...new Set(input.p${i})].join(" ")`);
  const source = `export const f = (teamId, input) => db.token.delete({ where: { teamId }, data: { ${parts} } });`;
  expect((await policyFindings(TENANT, filesOf(source))).map(({ status }) => status)).toEqual(["proved"]);
});

describe("what cannot be judged is unknown, with its cause", () => {
  const chain = Array.from({ length: 8 }, (_, i) => `const f${i + 1} = (id) => f${i}(id);`).join("\n");
  test.each<[string, Source, RegExp]>([
    ["a file that does not parse", "const = resetSite(", /`src\/a.tsx` does not parse/],
    [
      "a caller that does not parse",
      { "src/a.ts": `${WIPE} ${GUARDED}`, "src/b.ts": "wipe(" },
      /`src\/b.ts`, which may be one/,
    ],
    [
      "recursion",
      `function wipe(id) { resetSite(id); again(id); } const again = (id) => id.next && wipe(id.next); ${GUARDED}`,
      /recursion/,
    ],
    [
      "a guard in an earlier loop",
      `export async function POST(user, ids) { for (const id of ids) { ${CHECK} } for (const id of ids) await resetSite(id); }`,
      /may break .* unless a loop/,
    ],
    ["too many callers in a row", `const f0 = (id) => resetSite(id);\n${chain}`, /limit of 6 levels/],
  ])("%s", async (_, source, cause) => {
    const unknown = (await faultsOf(EDITORS, source)).filter(({ status }) => status === "unknown");
    expect(unknown.map(({ message }) => message).join("\n")).toMatch(cause);
  });
});

describe("a change", () => {
  const SPEC = "spec/main.proviso";
  const start = (spec: string, source: Source) => new Scratch().commit({ [SPEC]: spec, ...filesOf(source) });
  const caller = (name: string) => `import { wipe } from "./a"; export const ${name} = (id) => wipe(id);`;

  test("shows the path in the report and as a SARIF code flow", async () => {
    const route = (test: string) =>
      `${WIPE}\nexport async function POST(user, id) {\n  if (${test}!(await canEdit(user, id))) return;\n  await wipe(id);\n}`;
    const report = await gate(start(EDITORS, route("")).stage(filesOf(route("id && "))));
    const { details } = blocks(report, { kind: "policy", status: "refuted", line: 3 });
    expect(details).toEqual([
      "src/a.tsx:4: `POST` is called by a framework",
      "src/a.tsx:5: this condition is false",
      "src/a.tsx:6: `wipe` is called",
      "src/a.tsx:3: `resetSite` is called",
    ]);
    const [{ locations }] = JSON.parse(renderSarif(report)).runs[0].results[0].codeFlows[0].threadFlows;
    expect(locations.map(({ location }) => location.physicalLocation.region.startLine)).toEqual([4, 5, 6, 3]);
  });

  test("raises only the sites that it can affect", async () => {
    const functions = (id: string, other: string) =>
      `const scope = (teamId) => ({ teamId, id: ${id} });\nexport const one = (t) => db.token.delete({ where: scope(t) });
      export const two = (teamId) => db.token.delete({ where: { teamId } });\nexport const other = () => ${other};`;
    const repo = start(TENANT, functions("1", "1"));
    expect((await gate(repo.stage(filesOf(functions("1", "2"))))).obligations).toEqual([]);
    const { obligations } = await gate(repo.stage(filesOf(functions("2", "1"))));
    expect(obligations.map(({ id }) => id)).toEqual(["policy:tenant:src/a.tsx#one:db.token.delete:1"]);
  });

  test("that writes to a shared object in another file raises its readers", async () => {
    const repo = start(
      TENANT,
      "export const SCOPE = { teamId: 1 };\nexport const f = () => db.token.delete({ where: { ...SCOPE } });",
    );
    repo.stage({ "src/b.ts": 'import { SCOPE } from "./a";\nexport function widen() { delete SCOPE.teamId; }\n' });
    blocks(await gate(repo), { kind: "policy", file: "src/a.tsx" });
  });

  test("that gives a field its model raises the calls through that field", async () => {
    const subclass = (model: string) => ({ "src/a.ts": `export class A { model = db.${model}; }` });
    const base = { "src/base.ts": "export class Base { all() { return this.model.findMany({ where: {} }); } }" };
    const repo = start(TENANT, { ...base, ...subclass("page") });
    blocks(await gate(repo.stage(filesOf(subclass("token")))), { kind: "policy", file: "src/base.ts" });
  });

  test.each<[string, string, Record<string, string>, Record<string, string>]>([
    [
      "that hands a client to old code",
      "**",
      { "src/in.ts": "export const route = app.mutation(({ ctx }) => send(ctx.store.token));" },
      { "src/out.ts": "export const context = () => ({ store: db });" },
    ],
    [
      "that calls a model which old code outside `files` hands out",
      "src/in.ts",
      { "src/out.ts": 'app.provide("model", db.token);' },
      { "src/in.ts": "export class A { all() { return this.model.findMany({}); } }" },
    ],
  ])("%s raises that code", async (_, files, old, added) => {
    const repo = start(TENANT.replace("{ at", `{ files "${files}"  at`), old);
    blocks(await gate(repo.stage(filesOf(added))), { kind: "policy", file: Object.keys(old)[0] });
  });

  test("with too much to search from it is found from the sites, and raises no others", async () => {
    const others = Array.from({ length: 310 }, (_, n) => [`src/c${n}.ts`, "export class C { clear() {} }"]);
    const route = (check: string) => `export async function POST(user, id, sites) { ${check} await sites.clear(id); }`;
    const repo = start(EDITORS, {
      ...Object.fromEntries(others),
      "src/a.ts": `${WIPE} export class Sites { clear(id) { return wipe(id); } }`,
      "src/b.ts": route(CHECK),
      "src/c.ts": `export async function POST(user, id) { ${CHECK} await resetSite(id); }`,
    });
    const { obligations } = await gate(repo.stage(filesOf({ "src/b.ts": route("") })));
    expect(obligations.map(({ status, location }) => `${status} ${location?.file}`)).toEqual(["refuted src/a.ts"]);
  });

  test.each([
    ["a route among many", "POST", ""],
    ["a call of a common method", "one", "sites.clear();"],
  ])("to %s does not raise the other users of its guard", async (_, name, call) => {
    const others = Array.from({ length: 310 }, (_, n) => [`src/c${n}.ts`, "export class POST { clear() {} }"]);
    const route = (more: string) =>
      `export async function ${name}(user, id, sites) { ${CHECK} await resetSite(id); ${call} ${more} }`;
    const repo = start(EDITORS, { ...Object.fromEntries(others), "src/a.ts": route(""), "src/b.ts": route("") });
    const { obligations } = await gate(repo.stage(filesOf({ "src/b.ts": route("send();") })));
    expect(obligations.map(({ status, location }) => `${status} ${location?.file}`)).toEqual(["proved src/b.ts"]);
  });

  test("finds the importer of a helper with a common name", async () => {
    const others = Array.from({ length: 45 }, (_, n) => [`src/c${n}.ts`, "export const wipe = 1;"]);
    const repo = start(EDITORS, { ...Object.fromEntries(others), "src/a.ts": `${WIPE} ${GUARDED}` });
    blocks(await gate(repo.stage(filesOf({ "src/b.ts": caller("GET") }))), { kind: "policy", file: "src/a.ts" });
  });

  const CHECKED = 'policy checked { at "site.delete"  after await "canEdit" }\n';
  const DROP = "db.site.delete({});";

  test.each<[string, string, Source]>([
    [
      "a second way from the same entry",
      CHECKED,
      `function drop() { ${DROP} } export async function POST(k) { if (k) return drop(); «await canEdit();¦» drop(); }`,
    ],
    [
      "a guard that moves to another route",
      CHECKED,
      `app.get("/a", async () => { «¦await canEdit();» ${DROP} }); app.get("/b", async () => { «await canEdit();¦» ${DROP} });`,
    ],
    [
      "a tenant that moves to another call",
      TENANT,
      "export function POST(t) { db.token.delete({ where: { a: 1«¦, teamId: t» } }); db.token.delete({ where: { b: 1«, teamId: t¦» } }); }",
    ],
    [
      "a guard that a subclass overrides",
      CHECKED,
      {
        "src/a.ts": `export class B { async ok() { await canEdit(); } async run() { await this.ok(); ${DROP} } }`,
        "src/b.ts": 'import { B } from "./a"; export class X extends B { «¦async ok() {}» }',
      },
    ],
  ])("is blocked for %s", async (_, spec, source) => {
    const version = (kept: string) => JSON.parse(JSON.stringify(source).replace(/«([^¦»]*)¦([^»]*)»/g, kept));
    blocks(await gate(start(spec, version("$1")).stage(filesOf(version("$2")))), { kind: "policy" });
  });

  test("inherits old debt through a rename, but not a new way to it", async () => {
    const repo = start(EDITORS, { "src/a.ts": WIPE, "src/b.ts": caller("GET") });
    passes(await gate(repo.stage(filesOf({ "src/b.ts": caller("PUT") }))), { kind: "policy", status: "inherited" });
    const { details } = blocks(await gate(repo.stage(filesOf({ "src/c.ts": caller("GET") }))), { kind: "policy" });
    expect(details?.join("\n")).toContain("src/c.ts");
  });

  const BOTH = TENANT.replace(/}\n$/, " must query.take === 1 && query.skip === 0 }\n");
  const HALF = 'contract half(n: int): number in "src/half.ts" { requires n >= 0  checks callers }\n';
  const query = (fields: string) => `export const f = (teamId, all) => db.token.delete({ ${fields} });`;
  const reset = (check: string) => `export async function POST(user, id) { ${check} await resetSite(id); }`;
  const halving = (body: string) => ({
    "src/half.ts": "export const half = (n) => n / 2;",
    "src/a.ts": `import { half } from "./half"; export function f(n) { ${body} }`,
  });
  test.each([
    ["a second `must`", BOTH, query("where: {}, take: 1, skip: 0"), query("where: {}, take: 2, skip: 0")],
    ["a second part of one", BOTH, query("where: { teamId }, skip: 0"), query("where: { teamId }")],
    ["every path", TENANT, query("where: all ? {} : { teamId }"), query("where: {}")],
    ["every path, for want of its guard", EDITORS, reset(`if (user.isGuest) { ${CHECK} }`), reset("")],
    ["a contract for certain", HALF, halving("return half(n | 0);"), halving("return half(-4);")],
    ["one under a condition", HALF, halving("return half(n | 0);"), halving("if ((n | 0) < 0) half(n | 0);")],
  ])("that has an old site fail %s is new, and the way back is not", async (_, spec, bad, worse) => {
    const repo = start(spec, bad);
    blocks(await gate(repo.stage(filesOf(worse))), { status: "refuted" });
    passes(await gate(repo.commit().stage(filesOf(bad))), { status: "inherited" });
  });

  test("that tightens the policy does not excuse what the old one refused", async () => {
    const stricter = TENANT.replace(/}\n$/, " must query.take }\n");
    const repo = start(TENANT, query("where: { teamId }"));
    passes(await gate(repo.stage({ [SPEC]: stricter })), { kind: "policy", status: "inherited" });
    blocks(await gate(repo.stage(filesOf(query("where: {}")))), { kind: "policy" });
  });

  test("meets levels, waivers and seals, and a proved policy backs a requirement", async () => {
    const loose = filesOf("export const f = () => db.token.delete({ where: {} });");
    const under = (spec: string) => gate(start(spec, "").stage(loose));
    const withClause = (clause: string) => TENANT.replace(/}\n$/, ` ${clause} }\n`);
    const waiver = 'waive tenant for "src/a.tsx" { because "It is a job." }\n';
    passes(await under(withClause("level warn")), { kind: "policy", warning: true });
    has(await under(withClause("level review")), { kind: "policy", status: "needs-approval" });
    passes(await under(TENANT + waiver), { kind: "policy", status: "waived" });
    blocks(await under(`sealed ${TENANT}`), { kind: "policy", sealed: true });

    const backed = `${withClause("satisfies SEC-1")}requirement SEC-1 "Teams are apart."\nfeature teams { delivers SEC-1  status delivered }\n`;
    const scoped = "export const f = (teamId) => db.token.delete({ where: { teamId } });";
    passes(await gate(start(backed, scoped), { all: true }), { kind: "trace", status: "proved" });
    blocks(await gate(start(backed, ""), { all: true }), { kind: "trace" });
  });
});

test("no site of a generated handler is proved if some run in Node violates it", async () => {
  const trials = [];
  for (let seed = 1; seed <= 4; seed++) trials.push(await tryHandler(seed));
  expect(trials.flatMap(({ failure }) => failure ?? [])).toEqual([]);
  for (const kind of ["violated", "proved"]) expect(trials.some(({ sites }) => sites[kind] > 0)).toBe(true);
});

test("an edit outside a project raises the policy that rests on it", async () => {
  const repo = new Scratch().commit({
    "app/spec/main.proviso": TENANT,
    "app/src/db.ts": SHARED["src/db.ts"],
    "app/src/a.ts": `import { db } from "./db"; import { scope } from "../../lib/scope";
export const list = (teamId) => db.token.findMany({ where: scope(teamId) });\n`,
    "lib/scope.ts": "export const scope = (teamId) => ({ teamId });\n",
  });
  repo.write({ "lib/scope.ts": "export const scope = () => ({});\n" });
  blocks(await gate(repo, { everyRoot: true }), { kind: "policy", status: "refuted" });
});
