// What may be taken for granted about an instance, whose class other code fills, extends and writes to.
import { describe } from "vitest";
import { contracts } from "./outside-support.js";

const code = (text: string) => `import { ext, merge, plainToInstance } from "pkg";\n${text}`;
const capped = (field: string) => code(`export class A { ${field} f(n) { ext.take(Math.min(n, this.max)); } }`);
const CAPPED = 'A.f(this: unknown, n: int): void {{ may throw  at "ext.take"(k) { must k <= 60 } }}';
const usedBy = (text: string, own = capped("private max = 60;")) => ({
  "src/f.ts": own,
  "src/w.ts": code(`import { A } from "./f"; ${text}`),
});

describe("a private field that is filled from data", () =>
  contracts({
    "a new instance": ["open", usedBy("export const load = (json) => Object.assign(new A(), json);"), CAPPED],
    "a variable": ["open", usedBy("export function set(a: A, k, x) { (a as any)[k] = x; }"), CAPPED],
    "a package that makes instances": ["open", usedBy("export const load = (j) => plainToInstance(A, j);"), CAPPED],
    "a bare prototype": ["open", usedBy("export const make = () => Object.create(A.prototype);"), CAPPED],
    "a helper that is given `this`": ["open", capped("private max = 60; set(o) { merge(this, o); }"), CAPPED],
    "a factory": ["open", capped("private max = 60; static of(o) { return Object.assign(new this(), o); }"), CAPPED],
    "a file that imports only its type": [
      "open",
      { "src/f.ts": capped("private max = 60;"), "src/w.ts": "export const set = (a: A, o) => Object.assign(a, o);" },
      CAPPED,
    ],
    "one that cannot be worked out is no counterexample": [
      /^unknown.*`this.max`, which is not known to keep its first one/,
      capped("private max = Math.floor(120 / 2);"),
      CAPPED,
    ],
    "a subclass": ["open", usedBy("export class B extends A { set(o) { Object.assign(this, o); } }"), CAPPED],
    "but not if other things are filled": [
      "proved",
      usedBy("export function run(a: A, seen, k) { seen[k] = 1; a.f(Object.assign(seen, {}).n); }"),
      CAPPED,
    ],
  }));

const admitting = (members: string, test: string) =>
  code(`const LIMIT = 60; enum Role { Admin = "admin" }
    export class A { ${members} f(role) { if (${test}) ext.take(role); } }`);
const ADMINS = 'A.f(this: unknown, role: string): void {{ may throw  at "ext.take"(r) { must r === "admin" } }}';

describe("a private field that keeps its first value", () =>
  contracts({
    "a named constant": [
      "proved",
      capped("private max = LIMIT;").replace("export", "const LIMIT = 60; export"),
      CAPPED,
    ],
    "a member of an enum": ["proved", admitting("private role = Role.Admin;", "role === this.role"), ADMINS],
    "a `#name`": ["proved", admitting('#role = "admin";', "role === this.#role"), ADMINS],
    "a set": ["proved", admitting('private roles = new Set(["admin"]);', "this.roles.has(role)"), ADMINS],
    "a table of lists": [
      "proved",
      admitting("private can = { drop: [Role.Admin] };", "this.can.drop.includes(role)"),
      ADMINS,
    ],
    "a wrong list is refuted": [
      /^refuted.*"guest"/,
      admitting('private roles = ["admin", "guest"];', "this.roles.includes(role)"),
      ADMINS,
    ],
    "a list that grows": [
      "open",
      admitting('private roles = ["admin"]; allow(r) { this.roles.push(r); }', "this.roles.includes(role)"),
      ADMINS,
    ],
    "a frozen list that is copied": [
      "proved",
      admitting(
        'private roles = Object.freeze(["admin"]); all() { return [...this.roles]; }',
        "this.roles.includes(role)",
      ),
      ADMINS,
    ],
    "a list that a pattern takes out": [
      "open",
      admitting(
        'private roles = ["admin"]; all() { const { roles } = this; ext.add(roles); }',
        "this.roles.includes(role)",
      ),
      ADMINS,
    ],
    "a list that is given out": [
      "open",
      admitting('private can = { drop: ["admin"] }; all() { return this.can.drop; }', "this.can.drop.includes(role)"),
      ADMINS,
    ],
  }));

const BASE = "export class A { x() { return 1; } f() { return this.x(); } }";
const ONE = "A.f(this: {}): unknown {{ ensures result === 1 }}";
const OVERRIDE = "{ x() { return 2; } }";

describe("an override that is not written as `extends A`", () =>
  contracts({
    "a cast": ["open", usedBy(`class B extends (A as any) ${OVERRIDE}`, BASE), ONE],
    "a table": ["open", usedBy(`const bases = { A }; class B extends bases.A ${OVERRIDE}`, BASE), ONE],
    "a choice": ["open", usedBy(`class B extends (ext.on ? A : Object) ${OVERRIDE}`, BASE), ONE],
    "a default": ["open", usedBy(`export const make = (Base = A) => class extends Base ${OVERRIDE};`, BASE), ONE],
    "a mixin": ["open", usedBy(`const mix = (Base) => class extends Base ${OVERRIDE}; const B = mix(A);`, BASE), ONE],
    "a method that is copied in": ["open", usedBy(`export const a = Object.assign(new A(), ${OVERRIDE});`, BASE), ONE],
    "a mixin that overrides nothing": [
      "proved",
      usedBy("const mix = (Base) => class extends Base { y() {} }; const B = mix(A);", BASE),
      ONE,
    ],
  }));

const WAITER = code(
  "export class A { open = true; async f() { if (!this.open) return true; await ext.wait(); return this.open; } }",
);
const STAYS_OPEN = "A.f(this: { open: boolean }): Promise<unknown> {{ may throw  ensures result === true }}";

describe("a field across a wait", () =>
  contracts({
    "other code assigns it": ["open", usedBy("export function close(a: A) { a.open = false; }", WAITER), STAYS_OPEN],
    "other code reads it": ["proved", usedBy("export const isOpen = (a: A) => a.open;", WAITER), STAYS_OPEN],
  }));

const holding = (members: string) =>
  code(`export class A extends ext { state = { open: true }; ${members}
    async f() { if (this.state.open !== true) return; await ext.wait(); ext.take(this.state.open); } }`);
const TAKES_OPEN = 'A.f(this: unknown): Promise<unknown> {{ may throw  at "ext.take"(k) { must k === true } }}';

describe("what a field holds, across a wait", () =>
  contracts({
    "nothing changes it": ["proved", holding("isOpen() { return this.state.has(1); }"), TAKES_OPEN],
    "a method of its own": ["open", holding("stop() { this.state.close(); }"), TAKES_OPEN],
    "an inherited setter": ["open", holding("stop() { this.setState({}); }"), TAKES_OPEN],
    "a function that it is handed to": ["open", holding("edit(fn) { fn(this.state); }"), TAKES_OPEN],
    "a caller that it is given to": ["open", holding("all() { return this.state; }"), TAKES_OPEN],
    "a file with no import": [
      "open",
      { "src/f.ts": holding(""), "src/w.ts": "export function close(ctx) { ctx.a.state.open = false; }" },
      TAKES_OPEN,
    ],
  }));

const paying = (wait: string) =>
  code(`export class A { private all = new Map(); open(k) { this.all.set(k, { left: 10 }); }
    async f(k, n) { const a = this.all.get(k); if (!(a.left >= n)) return; ${wait} ext.pay(a.left, n); a.left -= n; } }`);
const COVERED =
  'A.f(this: unknown, k: string, n: int): Promise<unknown> {{ may throw  at "ext.pay"(a, b) { must a >= b } }}';

describe("an entry of a map in a field", () =>
  contracts({
    "checked and spent at once": ["proved", paying(""), COVERED],
    "with a wait in between": ["open", paying("await ext.wait();"), COVERED],
  }));
