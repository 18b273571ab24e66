// What happens in a call although the function's own text does not show it. Each false claim has a true one beside it.
import { describe } from "vitest";
import { contracts } from "./outside-support.js";

const code = (text: string) => `import { ext, db } from "pkg";\n${text}`;
const files = (own: string, other: string) => ({ "src/f.ts": own, "src/w.ts": other });
const NO_DELETE = '{{ may throw  ensures called("token.delete") === 0 }}';
const TRUE = "{{ may throw  ensures result === true }}";
const ONE = "{{ may throw  ensures result === 1 }}";

describe("a value that changes although it was not handed on", () =>
  contracts({
    "a signal across a wait": [
      /^unknown.*the owner of `aborted`/,
      code("export async function f(s) { if (s.aborted) return 1; await ext.sleep(); return s.aborted ? 2 : 1; }"),
      `f(s: unknown): Promise<unknown> ${ONE}`,
    ],
    "but not between two reads": [
      "proved",
      "export function f(s) { if (s.aborted) return 1; return s.aborted ? 2 : 1; }",
      `f(s: unknown): unknown ${ONE}`,
    ],
    "a context after `next`": [
      "open",
      "export async function f(ctx, next) { ctx.status = 1; await next(); return ctx.status; }",
      `f(ctx: unknown, next: unknown): Promise<unknown> ${ONE}`,
    ],
    "but not after another function": [
      "proved",
      "export async function f(ctx, log) { ctx.status = 1; await log(); return ctx.status; }",
      `f(ctx: unknown, log: unknown): Promise<unknown> ${ONE}`,
    ],
    "the environment after it is loaded": [
      "open",
      'import { config } from "dotenv"; export function f() { const a = process.env.X; config(); return a === process.env.X; }',
      `f(): unknown ${TRUE}`,
    ],
    "what is written to the environment": [
      "open",
      "export function f() { process.env.N = 1; return process.env.N; }",
      `f(): unknown ${ONE}`,
    ],
    "the answer to the same lookup": [
      "open",
      code(
        'export function f() { const a = ext.get("k"); const n = a.n; ext.bump(ext.get("k")); return Object.is(a.n, n); }',
      ),
      `f(): unknown ${TRUE}`,
    ],
    "but not the answer to another": [
      "proved",
      code(
        'export function f() { const a = ext.get("k"); const n = a.n; ext.bump(ext.get("j")); return Object.is(a.n, n); }',
      ),
      `f(): unknown ${TRUE}`,
    ],
    "a part of a store that is then written": [
      "open",
      code(
        "export function f(store) { const s = store.getState(); if (s.n !== 1) return 1; store.dispatch(); return s.n; }",
      ),
      `f(store: unknown): unknown ${ONE}`,
    ],
    "a URL whose query is written": [
      "open",
      'export function f(u) { const h = u.href; u.searchParams.set("a", "b"); return Object.is(h, u.href); }',
      `f(u: unknown): unknown ${TRUE}`,
    ],
    "but not under another key": [
      "proved",
      code('export function f(c) { const s = c.get("user"); if (s.n !== 1) return 1; c.set("team", 2); return s.n; }'),
      `f(c: unknown): unknown ${ONE}`,
    ],
    "nor a row that was awaited": [
      "proved",
      code(
        "export async function f() { const s = await db.get(); if (s.n !== 1) return 1; await db.update(); return s.n; }",
      ),
      `f(): Promise<unknown> ${ONE}`,
    ],
    "an iterator that is used twice": [
      "open",
      code(
        "export function f() { const it = ext.keys(); const a = [...it]; const b = [...it]; return a.length === b.length; }",
      ),
      `f(): unknown ${TRUE}`,
    ],
    "a buffer, through its slice": [
      "open",
      code(
        "export function f() { const b = ext.read(); if (b[0] !== 1) return 1; const h = b.slice(0, 4); h[0] = 2; return b[0]; }",
      ),
      `f(): unknown ${ONE}`,
    ],
  }));

const emitter = (listens: string) =>
  code(`export class A { open = true; constructor() { ${listens} }
    close() { this.open = false; }
    f() { if (!this.open) return true; ext.emit("x"); return this.open; } }`);

describe("listeners and hooks", () =>
  contracts({
    "one of the class writes in the middle of a method": [
      "open",
      emitter('ext.on("x", () => this.close());'),
      `A.f(this: { open: boolean }): unknown ${TRUE}`,
    ],
    "without one nothing does": ["proved", emitter(""), `A.f(this: { open: boolean }): unknown ${TRUE}`],
    "one of the module makes a watched call": [
      /^unknown.*the code behind `bus.emit`/,
      code('const bus = ext.bus(); bus.on("x", () => db.token.delete({})); export function f() { bus.emit("x"); }'),
      `f(): void ${NO_DELETE}`,
    ],
    "one that makes another call is of no concern": [
      "proved",
      code('const bus = ext.bus(); bus.on("x", () => db.audit.create({})); export function f() { bus.emit("x"); }'),
      `f(): void ${NO_DELETE}`,
    ],
    "a client's extension": [
      /^unknown.*the code behind `client.user.findMany`/,
      code(`const client = db.$extends({ query: { findMany() { return db.token.delete({}); } } });
        export function f() { client.user.findMany({}); }`),
      `f(): void ${NO_DELETE}`,
    ],
    "a hook that a package's base class calls": [
      /^unknown.*the code behind `this.save`/,
      code("export class A extends ext { beforeSave() { db.token.delete({}); } f() { this.save(); } }"),
      `A.f(this: unknown): void ${NO_DELETE}`,
    ],
    "a list that the class fills": [
      "open",
      code(`export class A { all = []; on(h) { this.all.push(h); } constructor() { this.on(() => db.token.delete({})); }
        f() { for (const h of this.all) h(); } }`),
      `A.f(this: unknown): void ${NO_DELETE}`,
    ],
  }));

const promise = (executor: string) =>
  code(`export async function f(a) { ext.start(); await new Promise((resolve, reject) => { ${executor} }); }`);
const WAITS = "f(a: boolean): Promise<void> {{ may throw }}";
const NEVER_SETTLES = /^unknown.*neither resolved nor rejected/;

describe("a function that may not end", () =>
  contracts({
    "a promise that is settled on one branch": [NEVER_SETTLES, promise("if (a) resolve();"), WAITS],
    "the same before any outside call": [
      NEVER_SETTLES,
      "export async function f(a) { await new Promise((resolve) => { if (a) resolve(); }); }",
      WAITS,
    ],
    "a callback that forgets to reject": [
      NEVER_SETTLES,
      promise("ext.read((error) => { if (error) return; resolve(); });"),
      WAITS,
    ],
    "one that remembers": [
      "proved",
      promise("ext.read((error) => { if (error) return reject(error); resolve(); });"),
      WAITS,
    ],
    "a `then` with no `catch`": [NEVER_SETTLES, promise("ext.read().then(resolve);"), WAITS],
    "one with a `catch`": ["proved", promise("ext.read().then((x) => resolve(x)).catch(reject);"), WAITS],
    "a wait that may fail before it is resolved": [
      NEVER_SETTLES,
      promise("setTimeout(async () => { await ext.read(); resolve(); });"),
      WAITS,
    ],
    "one whose failure is caught": [
      "proved",
      promise("setTimeout(async () => { try { await ext.read(); resolve(); } catch (e) { reject(e); } });"),
      WAITS,
    ],
    "a map whose entries are put back": [
      /^unknown.*adds to the list/,
      "export function f(m) { for (const [k, x] of m) { m.delete(k); m.set(k, x); } }",
      "f(m: unknown): void {{ may throw }}",
    ],
    "one side of a choice": [NEVER_SETTLES, promise("ext.read((e) => (e ? ext.log(e) : resolve()));"), WAITS],
    "both sides": ["proved", promise("ext.read((e) => (e ? reject(e) : resolve()));"), WAITS],
    "a loop that may have no turn": [NEVER_SETTLES, promise("for (const x of ext.all()) resolve(x);"), WAITS],
    "only an error is awaited": [NEVER_SETTLES, promise('ext.on("error", reject);'), WAITS],
    "a timer": ["proved", promise("setTimeout(resolve, 5);"), WAITS],
    "a work list from outside": [
      /^unknown.*adds to the list/,
      "export function f(q) { for (const x of q) q.push(x); }",
      "f(q: unknown): void {{ may throw }}",
    ],
    "a loop behind a package's wrapper": [
      /^unknown.*`spin` wraps a loop/,
      code("const spin = ext.memoize((k) => { while (k > 0) {} }); export function f(k) { spin(k); }"),
      "f(k: int): void {{ may throw }}",
    ],
    "a loop in a module that is loaded late": [
      /^unknown: cannot prove that `f` ends/,
      files(
        'export async function f(k) { const w = await import("./w"); w.spin(k); }',
        "export function spin(k) { while (k > 0) {} }",
      ),
      "f(k: int): Promise<void> {{ may throw }}",
    ],
  }));

const capped = (field: string) => code(`export class A { ${field} f(n) { ext.take(Math.min(n, this.max)); } }`);
const CAPPED = 'A.f(this: unknown, n: int): void {{ may throw  at "ext.take"(k) { must k <= 60 } }}';

describe("what other code does to an instance", () =>
  contracts({
    "a private constant keeps its value": ["proved", capped("private readonly max = 6 * 10;"), CAPPED],
    "and a wrong one is refuted": [/^refuted.*called with 61/, capped("private max = 61;"), CAPPED],
    "a public one may be filled": ["open", capped("max = 60;"), CAPPED],
    "one that a method counts up": ["open", capped("private max = 60; grow() { this.max++; }"), CAPPED],
    "one that is copied in": ["open", capped("private max = 60; set(o) { Object.assign(this, o); }"), CAPPED],
    "one that is written through a cast": [
      "open",
      files(capped("private max = 60;"), 'import { A } from "./f"; export const a = new A(); (a as any).max = 99;'),
      CAPPED,
    ],
    "one that a subclass declares again": [
      "open",
      files(capped("protected max = 60;"), 'import { A } from "./f"; export class B extends A { protected max = 99; }'),
      CAPPED,
    ],
    "a method that is replaced": [
      /^unknown: `src\/w.ts` may give an instance its own `x`/,
      files(
        "export class A { x() { return 1; } f() { return this.x(); } }",
        'import { A } from "./f"; const a = new A(); a.x = () => 2;',
      ),
      `A.f(this: {}): unknown ${ONE}`,
    ],
    "data of the same name replaces nothing": [
      "proved",
      files(
        "export class A { x() { return 1; } f() { return this.x(); } }",
        'import { A } from "./f"; export function move(point) { point.x = new A().f(); }',
      ),
      `A.f(this: {}): unknown ${ONE}`,
    ],
    "a `require` of another name writes to a module": [
      "refuted",
      {
        "src/f.ts": 'import c from "./c.cjs"; export const f = () => c.n;',
        "src/c.cjs": "module.exports = { n: 1 };",
        "src/w.ts":
          'import { createRequire } from "node:module"; const load = createRequire(import.meta.url); load("./c.cjs").n = 2;',
      },
      `f(): unknown ${ONE}`,
    ],
  }));

const LIMITS = "export const LIMITS = { n: 1 }; export const f = () => LIMITS.n;";
const F_IS_ONE = `f(): unknown ${ONE}`;

describe("a module that is changed without a plain import", () =>
  contracts({
    "by a pattern": [
      "open",
      files(LIMITS, 'for (const m of Object.values(import.meta.glob("./*.ts", { eager: true }))) m.LIMITS.n = 2;'),
      F_IS_ONE,
    ],
    "by an alias that nothing declares": [
      "open",
      files(LIMITS, 'import { LIMITS } from "~/f"; LIMITS.n = 2;'),
      F_IS_ONE,
    ],
    "by a file that Nuxt gives the name to": [
      "open",
      {
        "src/f.ts": 'import { LIMITS } from "../utils/limits"; export const f = () => LIMITS.n;',
        "utils/limits.ts": "export const LIMITS = { n: 1 };",
        "nuxt.config.ts": "export default {};",
        "plugins/wide.ts": "LIMITS.n = 2;",
      },
      F_IS_ONE,
    ],
    "as JSON that is loaded late": [
      "open",
      {
        "src/f.ts": 'import c from "./c.json"; export const f = () => c.n;',
        "src/c.json": '{ "n": 1 }',
        "src/w.ts": 'export async function w() { const c = (await import("./c.json")).default; c.n = 2; }',
      },
      F_IS_ONE,
    ],
  }));

const SCOPED = '{{ may throw  at "token.delete"(q) { must q.team === 1 } }}';

describe("the calls that an `at` covers", () =>
  contracts({
    "one in a function that is returned": [
      "open",
      code("export function f() { db.token.delete({ team: 1 }); return { drop: () => db.token.delete({}) }; }"),
      `f(): unknown ${SCOPED}`,
    ],
    "the same with its team": [
      "proved",
      code("export function f() { const team = 1; return () => db.token.delete({ team }); }"),
      `f(): unknown ${SCOPED}`,
    ],
    "one in a `toJSON`": [
      "open",
      code("class M { toJSON() { db.token.delete({}); } } export const f = () => JSON.stringify(new M());"),
      `f(): unknown ${SCOPED}`,
    ],
    "none after the process has ended": [
      "proved",
      code("export function f(team) { if (team !== 1) process.exit(1); db.token.delete({ team }); }"),
      `f(team: int): void ${SCOPED}`,
    ],
    "one with an id that Node made": [
      "proved",
      code(
        'import { randomUUID } from "node:crypto"; export function f() { ext.take(randomUUID(), crypto.randomUUID()); }',
      ),
      'f(): void {{ may throw  at "ext.take"(a, b) { must typeof a === "string" && typeof b === "string" } }}',
    ],
    "one with a key that a schema strips": [
      "proved",
      code('import { z } from "zod"; const S = z.object({}); export function f(body) { ext.take(S.parse(body)); }'),
      'f(body: unknown): void {{ may throw  at "ext.take"(data) { must data.role === undefined } }}',
    ],
    "but not if it passes keys through": [
      "refuted",
      code(
        'import { z } from "zod"; const S = z.object({}).passthrough(); export function f(body) { ext.take(S.parse(body)); }',
      ),
      'f(body: unknown): void {{ may throw  at "ext.take"(data) { must data.role === undefined } }}',
    ],
    "one with a value that a refined schema gave": [
      "proved",
      code(`import { z } from "zod"; const S = z.object({ team: z.literal(1), n: z.number() }).refine((s) => s.n > 0);
        export function f(body) { db.token.delete(S.parse(body)); }`),
      `f(body: unknown): void ${SCOPED}`,
    ],
  }));

describe("the text of an error that the engine words", () =>
  contracts({
    "a message is no counterexample": [
      /^unknown/,
      'export function f() { try { JSON.parse("{"); } catch (e) { return e?.message.includes("JSON"); } }',
      `f(): unknown ${TRUE}`,
    ],
    "nor is a stack": [
      /^unknown/,
      'export const f = () => new Error("boom").stack.includes("boom");',
      `f(): unknown ${TRUE}`,
    ],
    "the code's own message is": [
      "refuted",
      'export function f() { try { throw new TypeError("no"); } catch (e) { return e.message === "yes"; } }',
      `f(): unknown ${TRUE}`,
    ],
  }));
