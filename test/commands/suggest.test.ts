import { expect, test } from "vitest";
import { suggest, suggestionsFor } from "../../src/commands/suggest/suggest.js";
import { emptySpec } from "../../src/dsl/spec.js";
import type { Services } from "../../src/obligations/plan.js";
import { memoryCache } from "../../src/repo/cache.js";
import { createSolver } from "../../src/solver/runner.js";
import { judged, SPEC } from "../obligations/rule/support.js";
import { blocks, gate, passes } from "../support/gate.js";
import { snapshotOf } from "../support/memory.js";
import { policyFindings } from "../support/policies.js";
import { Scratch } from "../support/scratch.js";

type Files = Record<string, string>;

const solver = createSolver();
const lines = (count: number, line: (i: number) => string) =>
  Array.from({ length: count }, (_, i) => `${line(i)}\n`).join("");
const files = (count: number, file: (i: number) => [string, string]): Files =>
  Object.fromEntries(Array.from({ length: count }, (_, i) => file(i)));

function checked(code: Files, maxProvedCalls?: number) {
  const services = { cache: memoryCache(), solver, progress() {}, timed: async (_, work) => work() } as Services;
  return suggestionsFor(snapshotOf(code), emptySpec(), services, maxProvedCalls);
}

const suggestionsIn = async (code: Files) => (await checked(code)).suggestions;

const resolver = (name: string, permission: string) =>
  `import { Allow, Mutation, Permission } from "framework";
export class ${name} {\n${lines(9, (i) => `  @Mutation() @Allow(Permission.${permission}) m${i}() {}`)}}\n`;
const RESOLVERS = { "api/admin/a.ts": resolver("A", "Write"), "api/shop/b.ts": resolver("B", "Public") };
const routes = (folder: string, value: string) =>
  files(9, (i) => [`app/${folder}/r${i}/route.ts`, `export const POST = ${value};\n`]);
const ROUTES = { ...routes("admin", "withAdmin(() => 1)"), ...routes("user", "withSession(() => 1)") };
const action = (i: number) =>
  `export const a${i} = authClient.schema(s).action(async ({ ctx }) => { requireRole(ctx); });`;

const SITES = {
  "permissions.ts":
    'import { db } from "orm";\nexport const canEdit = async (user, id) => (await db.role.find(user, id)) === 1;',
  "sites.ts":
    'import { db } from "orm";\nexport async function resetSite(id) { await db.visit.deleteMany({ where: { id } }); }',
  "routes.ts": `import { canEdit } from "./permissions";
import { resetSite } from "./sites";
${lines(5, (i) => `export async function r${i}(user, id) { if (!(await canEdit(user, id))) return; await resetSite(id); }`)}`,
};
const QUERIES = {
  "a.ts": lines(5, (i) => `export const q${i} = (teamId) => db.token.findMany({ where: { teamId } });`),
};
const write = (guard: string) => `export async function run(ctx) { ${guard} await db.post.update({ data: 1 }); }\n`;
const SCATTERED = {
  ...files(5, (i) => [`actions/guarded${i}.ts`, write("requireRole(ctx);")]),
  ...files(5, (i) => [`actions/own${i}.ts`, write("")]),
};
const search = (where: string) => (i: number) =>
  `export const q${i} = (teamId) => db.tag.${i % 2 ? "count" : "findMany"}({ where: { ${where} } });`;
const SEARCHES = { "api/a.ts": lines(8, search("teamId")), "jobs/b.ts": lines(8, search("old: true")) };
const SIGNED = { "a.ts": lines(5, (i) => `export async function h${i}(request) { await verifySignature(request); }`) };
const MODELS = files(6, (i) => [
  `m${i}.ts`,
  `export const q = (teamId) => [${["findMany", "count", "deleteMany"].map((verb) => `db.m${i}.${verb}({ where: { teamId } })`)}];`,
]);
const CHARGES = {
  "a.ts": lines(
    5,
    (i) => `export const c${i} = (key) => stripe.charges.create({ amount: 1 }, { idempotencyKey: key });`,
  ),
};

test.each<[title: string, code: Files, file: string, from: string, to: string]>([
  ["Every `@Mutation` method has `@Allow`", RESOLVERS, "api/shop/b.ts", "@Allow(Permission.Public)", ""],
  ["No method in `api/admin` gives `Permission.Public` to `@Allow`", RESOLVERS, "api/admin/a.ts", ".Write", ".Public"],
  ["Every route in `app/admin` goes through `withAdmin`", ROUTES, "app/admin/r1/route.ts", "withAdmin", "withSession"],
  [
    "Every procedure goes through `protectedProcedure`",
    {
      "a.ts": `export const r = router({\n${lines(6, (i) => `p${i}: protectedProcedure.input(s).mutation(() => 1),`)}});`,
    },
    "a.ts",
    "protectedProcedure",
    "publicProcedure",
  ],
  [
    "Every route of `withTeam` other than `GET` passes `permission`",
    files(6, (i) => [
      `app/r${i}/route.ts`,
      'export const GET = withTeam(() => 1);\nexport const POST = withTeam(() => 1, { permission: "write" });\n',
    ]),
    "app/r1/route.ts",
    ', { permission: "write" }',
    "",
  ],
  [
    "Every route goes through `withSession`",
    { ...routes("user", "withSession(() => 1)"), ...routes("test", "withSession(() => 1)") },
    "app/test/r1/route.ts",
    "withSession",
    "",
  ],
  ["Every action calls `requireRole`", { "a.ts": lines(6, action) }, "a.ts", "requireRole(ctx);", ""],
  [
    "Every route is registered with `requireUser`",
    { "a.js": `const router = Router();\n${lines(6, (i) => `router.post("/${i}", requireUser, handle);`)}` },
    "a.js",
    "requireUser, ",
    "",
  ],
  [
    "No secret is logged",
    {
      "a.ts": `export function f(user) {\n  check(user.password);\n${lines(6, () => 'console.log("password", user.id);')}}`,
    },
    "a.ts",
    "user.id",
    "user.newPassword",
  ],
  ["Every call of `resetSite` comes after `canEdit`", SITES, "routes.ts", "resetSite(id);", "resetSite(user.site);"],
  ["These queries of `token` name their team", QUERIES, "a.ts", "{ teamId }", "{}"],
  ["These queries of `tag` in `api` name their team", SEARCHES, "api/a.ts", "{ teamId }", "{}"],
  [
    "Every write to the database in these files comes after `requireRole`",
    SCATTERED,
    "actions/guarded1.ts",
    "requireRole(ctx);",
    "if (ctx.isNew) requireRole(ctx);",
  ],
  ["A guard's answer is awaited or read", SIGNED, "a.ts", "await verify", "void verify"],
  ["These queries of `m0`, `m1`, `m2`, `m3` and 2 more name their team", MODELS, "m5.ts", "{ teamId }", "{}"],
  ["Every call of `charges.create` passes `idempotencyKey`", CHARGES, "a.ts", ", { idempotencyKey: key }", ""],
])("it finds, and then enforces: %s", async (title, code, file, from, to) => {
  const found = (await suggestionsIn(code)).find((suggestion) => suggestion.title === title);
  expect(found?.exceptions).toEqual([]);
  const edit = { [file]: code[file].replace(from, to) };
  const { failures } = await judged(found.kind as "rule" | "policy", { [SPEC]: found.declaration, ...code }, edit);
  expect(failures).toMatchObject([{ status: "refuted", location: { file } }]);
});

test("exceptions are listed, tests and a folder that goes another way are left out, and a mere trend is no habit", async () => {
  const bare = "export const POST = () => 1;\n";
  const code = {
    ...routes("user", "withSession(() => 1)"),
    ...files(4, (i) => [`app/webhooks/${i}/route.ts`, bare]),
    "app/user/open/route.ts": bare,
    "app/user/route.test.ts": bare,
  };
  expect(await suggestionsIn(code)).toMatchObject([
    {
      support: 9,
      declaration: expect.stringContaining('"!app/webhooks/**"'),
      exceptions: [{ file: "app/user/open/route.ts", line: 1, status: "refuted" }],
    },
  ]);
  expect(await suggestionsIn({ ...code, "app/user/a/route.ts": bare, "app/user/b/route.ts": bare })).toEqual([]);
});

test("a decorator that opens a method is never demanded, and guards that take turns are demanded as a family", async () => {
  const method = (i: number) => `@Post() @AllowAnonymous() @${i % 2 ? "UseGuards" : "HasPermission"}(x) m${i}() {}`;
  const found = await suggestionsIn({ "a.ts": `export class A {\n${lines(10, method)}}` });
  expect(found.map(({ title }) => title)).toEqual(["Every `@Post` method has `@HasPermission` or `@UseGuards`"]);
});

test("a policy is shown only if the gate proves it, and one past the limit is named", async () => {
  const ignored = { ...SITES, "routes.ts": SITES["routes.ts"].replaceAll("return;", "log();") };
  const suggestions = [{ kind: "rule" }];
  expect(await checked(ignored)).toMatchObject({ suggestions, untried: [] });
  expect(await checked(SITES, 4)).toMatchObject({ suggestions, untried: ["reset-site-after-can-edit"] });
});

test("a guard that is kept file by file is proposed for the files in which it is proved", async () => {
  const unsure = files(2, (i) => [`actions/unsure${i}.ts`, write("if (ctx.isNew) requireRole(ctx);")]);
  const [found] = await suggestionsIn({ ...SCATTERED, ...unsure });
  expect(found).toMatchObject({ name: "writes-after-require-role", support: 5, exceptions: [] });
  expect(found.declaration).toContain('"!actions/unsure1.ts"');
});

test("an old migration may not be edited, while a new one and their index may", async () => {
  const code = { ...files(5, (i) => [`db/migrations/00${i}-step.ts`, "up();\n"]), "db/migrations/index.ts": "" };
  const [{ declaration }] = await suggestionsIn(code);
  const repo = new Scratch().commit({ ...code, [SPEC]: declaration });
  passes(await gate(repo.stage({ "db/migrations/005-step.ts": "add();\n", "db/migrations/index.ts": "all();\n" })));
  blocks(await gate(repo.stage({ "db/migrations/001-step.ts": "down();\n" })), { status: "needs-approval" });
});

test("two guards of one name each get their policy", async () => {
  const area = (name: string): Files => ({
    [`${name}/guard.ts`]: "export function requireRole(ctx) { if (!ctx.role) throw new Error(); }",
    ...files(5, (i) => [`${name}/a${i}.ts`, `import { requireRole } from "./guard";\n${write("requireRole(ctx);")}`]),
  });
  const found = await suggestionsIn({ ...area("staff"), ...area("users") });
  expect(found.map(({ name }) => name)).toEqual(["writes-after-require-role", "writes-after-require-role-of-users"]);
});

test("only the loggers and decorators that are really used are assumed to be harmless", async () => {
  const found = await suggestionsIn({
    "a.ts": `import { Injectable, Get } from "@nestjs/common";
import { action } from "mobx";
import pino from "pino";
const log = pino();
@Injectable() export class A { @action run(ctx) { log.info(1); ctx.logger.warn(2); ctx.audit.log(3); } }`,
  });
  expect(found.map(({ declaration }) => declaration.split(" {")[0])).toEqual([
    'assume "{log,logger}.{debug,error,fatal,info,log,trace,verbose,warn}"',
    'assume "Injectable" in "@nestjs/common"',
  ]);
  expect(await suggestionsIn({ "a.ts": "export const f = (logger) => logger.info(1);" })).toEqual([]);
});

test("what is assumed of Next.js and of an injected Prisma client lets safe code be proved", async () => {
  const code = {
    "a.ts": `import { notFound } from "next/navigation";
      export async function GET(ctx, teamId) {
        if (!(await ctx.canRead())) notFound();
        const where = { teamId };
        await ctx.prisma.token.count({ where });
        return ctx.prisma.token.findMany({ where });
      }`,
  };
  const policy = `policy p { at "token.findMany"(query)  after allowed = await "canRead"  must allowed && Object.hasOwn(query.where, "teamId") }\n`;
  const assumes = (await suggestionsIn(code)).map(({ declaration }) => declaration).join("\n");
  expect(await policyFindings(policy, code)).not.toMatchObject([{ status: "proved" }]);
  const repo = new Scratch().commit({ ...code, [SPEC]: policy + assumes });
  passes(await gate(repo, { all: true }), { kind: "policy", status: "proved" });
});

test("names from the code stay text", async () => {
  const folder = 'x" }\nowner evil { github "evil';
  const repo = new Scratch().commit({
    ...routes('a "b" `c`', "withAdmin(() => 1)"),
    ...routes("user", "withSession(() => 1)"),
    "app/user/one\nrule x { must false } /route.ts": "export const POST = () => 1;",
    [`${folder}/a.ts`]: "",
  });
  const { stdout } = await repo.proviso(["suggest"]);
  const { obligations } = await gate(repo.write({ [SPEC]: stdout }), { all: true });
  expect([...new Set(obligations.map(({ name }) => name))].sort()).toEqual(["route-with-admin", "route-with-session"]);
});

test("`--write` adds what the spec lacks, and keeps what the user made of the rest", async () => {
  const repo = new Scratch().commit({ "README.md": "x\n" });
  expect((await repo.inProcess(["suggest", "--write"])).stdout).toContain("Found nothing");
  expect(await suggest({ cwd: repo.commit(ROUTES).dir, write: true })).toMatchObject({
    written: "spec/suggested.proviso",
  });
  passes(await gate(repo.commit(), { all: true }));
  blocks(await gate(repo.stage({ "app/admin/new/route.ts": "export function GET() {}" })), {
    name: "route-with-admin",
  });

  const edited = `// Mine.\r\n${repo.read("spec/suggested.proviso").replaceAll("\n", "\r\n")}`;
  const again = await suggest({
    cwd: repo.commit({ ...RESOLVERS, "spec/suggested.proviso": edited }).dir,
    write: true,
  });
  expect(again.suggestions.map(({ name }) => name)).toEqual(["entries-have-allow", "allow-is-not-open"]);
  expect(repo.read("spec/suggested.proviso").startsWith(edited)).toBe(true);
});

test("`init` writes the assumes, and adds the rules only if it is told to", async () => {
  const code = { ...ROUTES, "log.ts": 'import pino from "pino";\nconst logger = pino();\nlogger.info(1);\n' };
  const plain = new Scratch().commit(code);
  expect((await plain.inProcess(["init", "--yes", "--no-hooks"])).stdout).toContain("keeps 2 habits");
  expect(plain.read("spec/project.proviso")).toMatch(
    /assume "logger\..*\n {2}harmless\n {2}because "Logging with pino/,
  );
  const told = new Scratch().commit(code);
  await told.inProcess(["init", "--yes", "--no-hooks", "--suggested"]);
  expect(told.read("spec/suggested.proviso")).toContain("rule route-with-admin");
});
