// Comparisons of application code, which calls packages and services on nearly every line.
import { describe, expect, test } from "vitest";
import { compared } from "../../support/comparisons.js";

const DB =
  'import { db } from "orm"; import { send, on, off } from "bus"; import { useState, useEffect, memo } from "react";\n';
const app = (code: string) => DB + code;
const REVOKE = (guard: string, where: string) => `export async function f(id: number, teamId: number) {
  const team = await db.team.findFirst({ where: { id: teamId } });
  ${guard}
  ${where}
}`;
const GUARD = 'if (!team) throw new Error("not yours");';
const DELETE = "await db.token.delete({ where: { id, teamId } });";

describe("is proved the same", () => {
  test.each([
    [
      "a query named first",
      REVOKE(GUARD, `«${DELETE}|const where = { id, teamId }; await db.token.delete({ where });»`),
    ],
    [
      "an extracted helper that waits",
      `«|async function drop(id: number, teamId: number) { ${DELETE} }»\n${REVOKE(GUARD, `«${DELETE}|await drop(id, teamId);»`)}`,
    ],
    ["a returned promise", "export async function f(id: string) { return «await |»db.get(id) }"],
    ["calls in branches", "export function f(b: boolean) { «if (b) send(1); else send(2)|send(b ? 1 : 2)» }"],
    [
      "an object that is handed on twice",
      "export function f(n: number) { const o = { n }; send(o); «send(o, o.n)|const k = o.n; send(o, k)» }",
    ],
    [
      "code beside a loop that calls out",
      "export async function f(ids: string[], b: boolean) { for (const id of ids) await send(id); «if (b) return 1; else return 2|return b ? 1 : 2» }",
    ],
    [
      "code beside a callback that calls out",
      "export async function f() { const rows = await db.all(); «return Promise.all(rows.map((row) => send(row.id)))|const sent = rows.map((r) => send(r.id)); return Promise.all(sent)» }",
    ],
    [
      "a rewritten callback",
      'export function f(k: number) { on("a", (e) => { «if (!e.ok) return; send(k)|if (e.ok) send(k)» }) }',
    ],
    [
      "module state",
      "let n = 0; export function f() { «n = n + 1; return n|const next = n + 1; n = next; return next» }",
    ],
    ["the clock", "export const f = () => «send(Date.now())|{ const now = Date.now(); return send(now) }»"],
    [
      "JSON",
      "export const f = (o: { a: 1 }) => «send(JSON.stringify(o))|{ const body = JSON.stringify(o); return send(body) }»",
    ],
    [
      "a component",
      `export function f({ count }: { count: number }) { const [open, set] = useState(false);
        if (open) return <b onClick={() => set(false)}>{count}</b>;
        «return <i>{count > 9 ? "9+" : count}</i>|const label = count > 9 ? "9+" : count; return <i>{label}</i>» }`,
    ],
    [
      "a decorated service",
      `@send() export class A { constructor(private q: Knex) {} @on() async find(a: boolean) {
        «if (a) { return this.q("u").where({ a: true }) } else { return this.q("u").where({}) }|return this.q("u").where(a ? { a: true } : {})» } other() { return 1 } }`,
    ],
    [
      "callbacks in another order",
      "export const f = () => <b «onA={() => send(1)} onB={() => send(2)}|onB={() => send(2)} onA={() => send(1)}» />",
    ],
    ["a wrapped function", "export const f = memo((n: number) => «{ if (n > 1) return 1; return 2 }|n > 1 ? 1 : 2»)"],
  ])("%s", async (_, code) => {
    expect((await compared(app(code))).map((each) => each.reason ?? each.witness?.summary ?? each.status)).toEqual([
      "same",
    ]);
  });

  test("a wrapped handler that uses a client of another module", async () => {
    const files = {
      "f.ts": `import { client } from "./client"; import { guard } from "./guard";
        export const POST = guard(async (r) => { «return client.get(r.id)|const { id } = r; return client.get(id)» })`,
      "client.ts": "export const client = global.client ?? global.other; global.client = client;",
      "guard.ts": app("export const guard = (handler) => on(handler);"),
    };
    expect(await compared(files)).toMatchObject([{ name: "POST", status: "same" }]);
  });

  test("a page is the same exactly if the component that it renders is", async () => {
    const page = (edit: string) =>
      `const Row = ({ n }: { n: number }) => <b>{${edit}}</b>; export const f = () => <Row n={1} />`;
    expect(await compared(page("«n > 1 ? 1 : 2|!(n > 1) ? 2 : 1»"))).toMatchObject([{ status: "same" }]);
    expect(await compared(page("«1|2»"))).toMatchObject([{ reason: "it renders `Row`, which behaves differently" }]);
  });

  test("a dropped call that is assumed to be harmless", async () => {
    const code = app('export function f(n: number) { «send("hello");|» return n }');
    expect(await compared(code, 'assume "send" { harmless }')).toMatchObject([{ status: "same" }]);
  });
});

describe("is shown to differ", () => {
  test.each([
    [
      "no longer throws when `db.team.findFirst` returns null, and goes on to call `db.token.delete`",
      REVOKE(`«${GUARD}|»`, DELETE),
    ],
    ["no longer passes `where.teamId` to `db.token.delete`", REVOKE(GUARD, DELETE.replace(", teamId", "«, teamId|»"))],
    [
      "now passes true to `disk.rm`",
      "export function f(disk: { rm(p: string): void }, p: string) { disk.rm(p«|, true») }",
    ],
    [
      "now calls `bank.charge`",
      "export const f = (bank: { charge(): string }) => { const id = bank.charge(); return [id, «id|bank.charge()»] }",
    ],
    [
      "no longer waits for `c.query` before it calls `c.release`",
      "export async function f(c: { query(): Promise<number>; release(): void }) { try { return «await |»c.query() } finally { c.release() } }",
    ],
    ["calls `p.fmt` on another object", "export const f = (p: { fmt(n: number): string }) => «p.fmt(1)|(0, p.fmt)(1)»"],
    [
      'when `db.get().role` is "OWNER"',
      'export async function f() { const u = await db.get(); return u.role === "ADMIN"«| || u.role === "OWNER"» }',
    ],
    ["when `db.all` returns []", "export async function f() { const rows = await db.all(); return rows[0]«|?».id }"],
    ["when `send` fails", "export async function f() { «await send()|try { await send() } catch {}» }"],
    [
      "in the `onClick` callback, passes 2 instead of 1 to `send`",
      "export const f = () => <b onClick={() => send(«1|2»)} />",
    ],
    ['renders "b" instead of "a" as `<i> title`', 'export const f = () => <b><i title="«a|b»" /></b>'],
    ["sets `res.status` to 404 instead of 400", "export function f(res) { res.status = «400|404» }"],
    [
      "callback, returns 1 instead of 2 when `send` fails",
      "export function f() { let n = 1; on(() => n); «n = 2; send(); n = 1|send()» }",
    ],
    [
      "callback, returns 2 instead of 1",
      "export function f(k: number) { on(() => n); const n = k * 3 === 1e6 + 0.5 ? «1|2» : 0 }",
    ],
    ["resolves to 2", "export async function f() { await new Promise((go) => setTimeout(go, 5)); return «1|2» }"],
    ["passes 2 instead of 1", "export const f = (d: Date) => send(d.toLocaleDateString(), «1|2»)"],
    [`returns "…${"x".repeat(20)}b" instead`, `export const f = () => "${"x".repeat(90)}«a|b»"`],
    ["is 20 instead of 10", "export const LIMIT = «10|20»"],
    ['is "/b" instead of "/a" in `matcher[0]`', 'export const config = { matcher: ["«/a|/b»"] }'],
    ["no longer calls `super.f`", "export class A extends db.Base { f() { «super.f();|» return 1 } }"],
    ["returns 2 instead of 1", "export class A { #p() { return «1|2» } f() { return this.#p() } }"],
    [
      "when the state `row` is set",
      "export function f() { const [row] = useState(null); return row ? <b>{row.«id|name»}</b> : null }",
    ],
    ["is now a subclass of", "export class A extends «on|off» {}"],
    ['passes "team" instead of 1', "export const f = (id: string«|, team: string») => send(«1|team»)"],
    ["on a second call, returns", "let n = 0; export function f() { const old = n; n += «1|2»; return old }"],
    ["in `name`", 'export function f() { throw Object.assign(new Error(), { name: "«A|B»" }) }'],
    ["is now a method, and no longer a getter", "export class B { «get |»size() { return 1 } }"],
    ["is now a method, and no longer a static method", "export class B { «static |»of() { return 1 } }"],
    ["is now the default export", "export «|default »function f() { return 1 }"],
    ['no longer has `@on("admin")`', 'export class A { «@on("admin") |»f() { return 1 } }'],
    ['now has `@on("user")`', 'export class A { @on("«admin|user»") f() { return 1 } }'],
    ["as it is set up, passes", 'export const f = on(async (r) => r.id, { role: "«admin|user»" })'],
    [
      "passes 1000 instead of 100",
      'db.get("/page", (req, res) => { res.json({ size: Math.min(req.size, «100|1000») }) })',
    ],
    [
      "returns 2 instead of 1",
      "export const api = db.router({ one: db.input(1).query(() => «1|2»), two: db.query(() => 3) })",
    ],
    ["returns 2 instead of 1", "function Row() { return «1|2» } export default memo(Row)"],
    [
      "returns",
      'import type { Plan } from "orm"; export const f = (p: Plan, c: number) => p.kind === "percent" ? «c * p.rate / 100|Math.round(c * p.rate / 100)» : 0',
    ],
  ])("%s", async (summary, code) => {
    const told = (await compared(app(code))).map((each) =>
      each.status === "different" ? each.witness.summary : `${each.status}: ${each.reason}`,
    );
    expect(told).toEqual([expect.stringContaining(summary)]);
  });

  test("an unchanged callee is one call, until a side does its work in place", async () => {
    const helper = app("export async function load(id: string) { return db.get(id) }");
    const caller = (body: string) => ({
      "f.ts": app(`import { load } from "./h"; export async function f(id: string) { ${body} }`),
      "h.ts": helper,
    });
    expect(await compared(caller("return load(«id|id + 1»)"))).toMatchObject([
      { witness: { after: 'calls load("id1")' } },
    ]);
    expect(await compared(caller("return «load|db.get»(id)"))).toMatchObject([{ status: "same" }]);
  });

  test("a new handler is not held against its neighbour", async () => {
    const code = "export const f = () => { «|on(() => send(0));» on(() => send(1)); return 1 }";
    expect(await compared(app(code))).toMatchObject([{ witness: { summary: "now calls `on`" } }]);
  });

  test("a method is run on what its constructor makes", async () => {
    const code =
      "export class A { #n: number; constructor(n: number) { this.#n = n } f(k: number) { return this.#n «+|-» k } }";
    const call = expect.stringMatching(/^new A\(-?\d\)\.f\(-?\d\)$/);
    expect(await compared(code)).toMatchObject([{ status: "different", witness: { call } }]);
  });

  test("a table that a helper fills", async () => {
    const code = `const H = new Map<string, (n: number) => number>(); function on(k: string, h: (n: number) => number) { H.set(k, h) }
      on("tax", (n) => n * «2|3»); export const apply = (k: string, n: number) => H.get(k)?.(n)`;
    expect((await compared(code)).map(({ name, status }) => `${name} ${status}`)).toEqual([
      "apply different",
      'on("tax") different',
    ]);
  });
});

describe("is neither proved nor shown to differ", () => {
  test.each([
    ["another function of a package", "export const f = (a: string, b: string) => «db.lt(a, b)|db.gt(b, a)»"],
    ["keys in another order", "export const f = () => send(«{ a: 1, b: 2 }|{ b: 2, a: 1 }»)"],
    [
      "values worked out in another order",
      'export function f() { «const a = db.t("a"), b = db.t("b")|const b = db.t("b"), a = db.t("a")»; return [a, b] }',
    ],
    ["an extracted component", "«|const Part = () => <i />;» export const f = () => <b>«<i />|<Part />»</b>"],
    [
      "a listener that is not the one that was added",
      "export function f() { const h = () => 1; on(h); off(«h|() => 1») }",
    ],
    [
      "a read that moves past a call",
      "export function f() { const o = { n: 1 }; on(o); «const n = o.n; send(); return n|send(); return o.n» }",
    ],
    [
      "a write that moves past a call",
      "export function f() { const o = { n: 1 }; on(o); «o.n = 2; send()|send(); o.n = 2» }",
    ],
    [
      "a loop that may not end",
      "export function f(xs: number[], k: number) { let i = 0; while (i < xs.length && xs[i] !== k) { «i++|» } return 0 }",
    ],
  ])("%s", async (_, code) => {
    const [{ status }] = await compared(app(code));
    expect(status).toBe("unknown");
  });

  test.each([
    [
      "a callback that gains a wrapper",
      "export const f = () => <b><i onA={«on|() => on()»} /><i onA={() => send(2)} /></b>",
    ],
    [
      "parameters that become one object",
      "export const f = («a: string, b: string|{ a, b }: { a: string; b: string }») => send(a, b)",
    ],
    [
      "states in another order",
      `export function f() { «const [a, setA] = useState(0); const [b] = useState("x");|const [b] = useState("x"); const [a, setA] = useState(0);»
        return <b onClick={() => setA(1)}>{a}{b}</b> }`,
    ],
    ["a fragment that is dropped", "export const f = () => «<><b /></>|<b />»"],
    ["a handler that returns nothing now", "export const f = () => <b onClick={() => «send(1)|{ send(1) }»} />"],
    [
      "a schema that is made once now",
      "«|const S = db.object(1);» export const f = (x: string) => «db.object(1)|S».parse(x)",
    ],
    [
      "a header that is read once now",
      'export function f(r: Request) { «return r.headers.get("a") ? r.headers.get("a") : 1|const a = r.headers.get("a"); return a ? a : 1» }',
    ],
    ["another way to format", 'export const f = (d: Date) => «d.toLocaleString("en")|db.format(d)»'],
    [
      "a variable that a large shared expression reads",
      "export function f(k: number) { const n = k * 3 === 1e6 + 0.5 && db.x > 7e9 ? «1|2» : 0; return send({ a: [n, n + 1, n + 2], b: { c: n * 2, d: n * 3 } }) }",
    ],
    ["a query that the host builds now", 'export const f = () => «"?a=1"|"?" + new URLSearchParams({ a: "1" })»'],
    ["the message of an error that is handed on", 'export const f = () => send(new Error("«a|b»"))'],
    ["the order of keys that a callback gives", "export const f = () => send(() => («{ a: 1, b: 2 }|{ b: 2, a: 1 }»))"],
    ["a table that gains a key", "export const KEYS = { a: 1«|, b: 2» }"],
    [
      "a call in a comparator",
      "export function f(xs: number[]) { xs.sort((a, b) => { if (a * 3 === 1e6 + 0.5) send(«1|2»); return a - b }) }",
    ],
    [
      "a call in a changed loop",
      "export function f(n: number) { for (let i = 0; i < n; i++) send(i === 7777 ? «1|2» : 0) }",
    ],
    [
      "a static field that a package fills",
      "export class A { static c = db.make(«1|2»); static f() { return typeof A.c } }",
    ],
  ])("%s", async (_, code) => {
    expect(new Set((await compared(app(code))).map(({ status }) => status))).toEqual(new Set(["unknown"]));
  });

  test.each([
    ['no longer has the directive "use server"', '«"use server";|» export async function f() {}'],
    ['no longer has the directive "use cache"', 'export async function f() { «"use cache";|» return 1 }'],
    ["no longer imports `server-only`", '«import "server-only";|» export const f = () => 1'],
    ["run in another order", '«db.use(on); db.get("/a", off);|db.get("/a", off); db.use(on);»'],
    ["run in another order", "db.use(«on|off»); db.use(«off|on»);"],
    ["now runs a further `db.use()`", '«|db.use(on);» db.get("/a", off);'],
    ["no longer passes on the same `f`", 'export { «a|b» as f } from "pkg";'],
    ["no longer takes 4 parameters", "db.use((error, req, res«, next|») => { res.send(error) })"],
    ["no longer declares the types `(Dto)`", "export class A { @on() f(x: «Dto|any») { return x } }"],
    ["no longer keeps its `this`", "export class A { n = 1; «f = () => this.n|f() { return this.n }» }"],
    ["a method `f` that may override", "export class A extends db.Base { «|f() { return 1 }» }"],
    ["extends a class that is made in another way", 'export class A extends on("«jwt|none»") {}'],
    ["a static block", "export class A { static { send(«1|2») } }"],
  ])("what no call shows: %s", async (reason, code) => {
    expect(await compared(`${code}\n${DB}`)).toMatchObject([{ reason: expect.stringContaining(reason) }]);
  });

  test("only the runs that reach the change count", async () => {
    const code = app(
      'export function f(s: string) { if (s.normalize("NFD").length !== s.length + 40) throw new Error(); return «1|2» }',
    );
    expect(await compared(code)).toMatchObject([{ status: "unknown", runs: 0 }]);
  });
});

describe("a read that moves across a wait is not the same", () => {
  test.each([
    [
      "a field",
      "export class A { total = 0; async f() { «const n = await db.n(); this.total += n|this.total += await db.n()» } }",
    ],
    [
      "a typed argument",
      "export async function f(a: { total: number }) { «const n = await db.n(); a.total += n|a.total += await db.n()» }",
    ],
    [
      "a field that another method writes",
      "export class A { stop() { this.on = false } async f() { «const on = this.on; await db.n(); send(on)|await db.n(); send(this.on)» } }",
    ],
    [
      "a field that the class does not write by its name",
      "export class A { n = 0; set(o) { Object.assign(this, o) } async f() { «const n = this.n; await db.n();|await db.n(); const n = this.n;» return n } }",
    ],
    [
      "a call that may run a listener",
      "export class A { n = 0; constructor() { on(() => this.n++) } f() { «const n = this.n; send();|send(); const n = this.n;» return n } }",
    ],
    [
      "the length of a list",
      "export async function f(xs: number[]) { «const n = xs.length; await db.n();|await db.n(); const n = xs.length;» xs.push(1); return n }",
    ],
  ])("%s", async (_, code) => {
    expect((await compared(app(code))).map(({ status }) => status)).toEqual([
      expect.stringMatching(/different|unknown/),
    ]);
  });

  test("unless it was injected", async () => {
    const code =
      "export class A { constructor(private on) {} async f() { «const on = this.on; await db.n(); this.last = on|await db.n(); this.last = this.on» } }";
    expect(await compared(app(code))).toMatchObject([{ status: "same" }]);
  });
});

describe("what a framework or a subclass notices is listed", () => {
  const nest = (code: string) => ({
    "f.ts": `import { Get, Module, Column } from "nest";\n${code}`,
    "tsconfig.json": '{ "compilerOptions": { "experimentalDecorators": true } }',
  });
  const [ME, ID] = ['@Get("me") me() {}', '@Get(":id") one() {}'];

  test.each([
    ["reads `t` from the class", "export class A { static t = 1; static f() { return «this|A».t } }"],
    ["has `toJSON`", "export class A { f() {} «|toJSON() { return 1 }» }"],
    ["has `onModuleInit`", "@Module() export class A { f() {} «|onModuleInit() {}» }"],
    ["tries the route `:id` before `me`", `export class A { «${ME} ${ID}|${ID} ${ME}» }`],
    ["`(type B)`", 'import «|type »{ B } from "b"; @Module() export class A { constructor(b: B) {} }'],
    ["`price: string`", "export class A { @Column() price: «number|string» }"],
  ])("%s", async (reason, code) => {
    expect(await compared(nest(code))).toContainEqual(
      expect.objectContaining({ reason: expect.stringContaining(reason) }),
    );
  });

  test("but not routes that cannot meet", async () => {
    const other = '@Get("a/:id") a() {}';
    expect(await compared(nest(`export class A { «${ME} ${other}|${other} ${ME}» }`))).toEqual([]);
  });
});

test("a method that a subclass overrides cannot be inlined", async () => {
  const files = {
    "f.ts": "export class A { x() { return 1 } f() { return «this.x()|1» } }",
    "b.ts": 'import { A } from "./f"; export class B extends A { x() { return 2 } }',
  };
  expect(await compared(files)).toMatchObject([{ status: "unknown", reason: expect.stringContaining("subclass `B`") }]);
});

test.each([
  [
    "a model's name",
    'import { Model } from "orm"; class «User|Account» extends Model {} export const f = () => «User|Account».all();',
  ],
  [
    "a model's private static field",
    'import { Base } from "orm"; export class U extends Base { private static table = «"a"|"b"» }',
  ],
  ["a field of an heir", 'import { Base } from "orm"; export class U extends Base { «declare |»name: string }'],
  ["a call for its effect", "«const timer = setInterval(tick);|» export const n = 1"],
  ["a write that may run a setter", 'export function f(ctx) { ctx.type = "json"; return «ctx.type|"json"» }'],
  ["a chain on a response", "export function f(res) { «res.status(400); res.json({})|res.status(400).json({})» }"],
])("only a package knows whether this matters: %s", async (_, code) => {
  expect(await compared(code)).toMatchObject([{ status: "unknown" }]);
});

describe("how a file loads", () => {
  const others = {
    "db.ts": "export const db = 1",
    "routes.ts": 'import { app } from "web"; app.use(1); export const n = 1',
  };
  const [ENV, DATABASE] = ['import "dotenv/config";', 'import { db } from "./db";'];

  test.each([
    ["in another order", `«${ENV} ${DATABASE}|${DATABASE} ${ENV}» export const f = () => db`],
    ["imports `routes.ts` for its effects", '«import { n } from "./routes";|» export const f = () => «n|1»'],
    ["imports `day` in the same form", 'import «day|* as day» from "dayjs"; export const f = () => day()'],
    ["the setting `config`", 'export function f() {} «|export const config = { matcher: "/a" }»'],
    ["spells out", "export const f = () => «process.env.NEXT_PUBLIC_A|({ ...process.env }).NEXT_PUBLIC_A»"],
  ])("%s", async (reason, code) => {
    const listed = await compared({ "middleware.ts": code, ...others });
    expect(listed).toContainEqual(expect.objectContaining({ reason: expect.stringContaining(reason) }));
  });

  test("sorting imports that only define names changes nothing", async () => {
    const code = `«import { a } from "a"; ${DATABASE}|${DATABASE} import { a } from "a";» export const f = () => a(db)`;
    expect(await compared({ "f.ts": code, ...others })).toEqual([]);
  });
});

test("in JavaScript, a default value is no type", async () => {
  const files = { "f.js": "export function f(«a = 1|a») { return «a|a ?? 1» }" };
  expect(await compared(files)).toMatchObject([{ status: "different" }]);
});

test.each(["t.html", "../t.html"])(
  "code that finds files from its own folder cannot be moved unseen: %s",
  async (path) => {
    const helper = (file: string) => `export const read = () => new URL("${file}", import.meta.url)`;
    const files = {
      "f.ts": 'import { read } from "«./read|./mail/read»"; export const f = () => read()«|;»',
      "read.ts": `«${helper("t.html")}|»`,
      "mail/read.ts": `«|${helper(path)}»`,
    };
    expect(await compared(files)).toMatchObject([
      { status: "unknown", reason: expect.stringContaining("folder `mail`") },
    ]);
  },
);

test("code that leaves a server's file is not the same", async () => {
  const files = {
    "f.ts": 'import { g } from "«./server|./plain»"; export const f = () => g()«|;»',
    "server.ts": '"use server"; «export const g = () => 1|»',
    "plain.ts": "«|export const g = () => 1»",
  };
  expect(await compared(files)).toMatchObject([{ status: "unknown", reason: expect.stringContaining("use server") }]);
});

test("a fragment is the same in its short form", async () => {
  const code = 'import React from "react"; export const F = () => «<React.Fragment><b /></React.Fragment>|<><b /></>»';
  expect((await compared(code)).filter(({ status }) => status !== "same")).toEqual([]);
});

test("the size of a made-up list agrees with its items", async () => {
  const code = "export function f() { const b = db.bytes(); send(«b.byteLength|[...b].length», b[0]) }";
  expect(await compared(app(code))).toMatchObject([{ status: "unknown" }]);
});

describe("a run gets past", () => {
  test.each([
    [
      "a test of an answer against an item of an argument",
      `export async function f(wanted: { id: number }[]) { const rows = await db.all();
        if (wanted.length === 0 || !wanted.every((each) => rows.some((row) => row.id === each.id))) return;
        send(«1|2») }`,
    ],
    [
      "a client that is cached on `globalThis`",
      `function once(make) { const g = globalThis; if (!g.made) g.made = new Map(); if (!g.made.has(1)) g.made.set(1, make()); return g.made.get(1) }
        const client = once(() => new db.Client());
        export async function f() { const team = await client.team.find(); for (const user of team.users) send(user.id«|, 1») }`,
    ],
    [
      "a test of a table's key",
      `export function f(props: Record<string, unknown>) { for (const [key, held] of Object.entries(props))
        if (key === "style" && typeof held === "object") send(Object.values(held).join()«|.toLowerCase()») }`,
    ],
    [
      "options that have to agree",
      `export function f(o: { a: string; b: string; c: boolean; d: string }) {
        return () => { if (o.a === "*") if (o.b === "#") if (!o.c) if (o.d === "!") send(«1|2») } }`,
    ],
    [
      "a class that makes its methods in a loop",
      `export class A { constructor() { for (const verb of ["get"]) this[verb] = () => this } f(n: number) { return n + «1|2» } }`,
    ],
  ])("%s", async (_, code) => {
    expect((await compared(app(code))).map((each) => each.reason ?? each.status)).toContain("different");
  });
});
