// What two versions of a file come to, with no repository.
import { expect, test } from "vitest";
import { compared } from "../../support/comparisons.js";

async function verdicts(text: string, others: Record<string, string> = {}) {
  return (await compared({ "f.ts": text, ...others })).map(({ name, status }) => `${name} ${status}`);
}

const STORE = "class S { n = 0; add() { this.n++ } } const a = new S(), b = new S();";

test.each([
  // An object holds data beside its methods.
  ["default.fetch same,default different", "export default { port: «80|81», fetch(request) { return request } }"],
  ["api.f same", "export const api = { port: 80, f(n: number) { «return n + 1|const next = n + 1; return next» } }"],
  ["Limits.MAX different", "export class Limits { static readonly MAX = «5|500» }"],
  ["ORDER unknown", "export const ORDER = «{ at: 'desc', id: 'asc' }|{ id: 'asc', at: 'desc' }»"],
  // A function declaration is hoisted, and an arrow is not.
  ["f.ts unknown", "«const a = 1; export const b = a + 1;|export const b = a + 1; const a = 1;»"],
  // Things that are written alike, but are not one.
  [
    "f unknown",
    "export class A extends Error {} export class B extends Error {} export function f() { throw new «A|B»() }",
  ],
  ["f unknown", `${STORE} export const f = () => «a|b».n`],
  [
    "f.ts unknown,f unknown,a.add() unknown",
    `${STORE} «a|b».add(); export const f = (k: number) => (k * 3 === 123456 ? a.n : 0)`,
  ],
  ["f unknown", "const a = [], b = []; export const g = () => a.push(1) + b.pop(); export const f = () => «a|b»"],
  ["f unknown", "class I { n() { return «1|2» } } export const f = () => new I()"],
  [
    "f same",
    "export class E extends Error {} export function f(b: boolean) { «if (b) throw new E()|if (!b) return; throw new E()» }",
  ],
  ["f unknown", 'export function f() { throw new Error(""«, { cause: 1 }|») }'],
  ["f unknown", "export const f = () => «|Object.freeze»({})"],
  ["f unknown", "export const f = () => «[[], []]|Array(2).fill([])»"],
  // Calls to the outside.
  ["f different", "export async function f(db: { put(b: boolean): Promise<boolean> }) { «await db.put(true)|» }"],
  ["f different", "export function f(send: (b: boolean) => boolean) { «[true].forEach((b) => send(b))|» }"],
  ["f different", "export async function f(go: () => Promise<void>) { try { return «await |»go() } catch {} }"],
  [
    "f different",
    "export function f(o: { b: boolean }, put: (o: {}) => void) { «o.b = true; put(o)|put(o); o.b = true» }",
  ],
  ["f same", "export function f(log: (n: number) => void, b: boolean) { «if (b) log(1); else log(2)|log(b ? 1 : 2)» }"],
  [
    "f same",
    "export async function f(db: { get(): Promise<{ n: number }> }) { «return (await db.get()).n|const { n } = await db.get(); return n» }",
  ],
  // Types.
  ["f different", "enum P { R = 1, W = 2 } export const f = (p: P) => «(p & P.R) !== 0|p === P.R»"],
  ["f same", 'const R = { a: 1, b: 2 }; export const f = (k: keyof typeof R) => «R[k]|k === "a" ? 1 : 2»'],
  ["f same", 'const R = ["a", "b"] as const; export const f = (k: (typeof R)[number]) => «k === "a"|k !== "b"»'],
  ["f different", 'interface O { a: Date; b: 1 } export const f = (k: keyof O) => «k === "b"|true»'],
  ["f same", "enum K { A, B } export const f = (s: { k: K.A } | { k: K.B }) => «s.k === K.A|s.k !== K.B»"],
  // Recursion.
  [
    "f same",
    "export function f(a: number, b: number): number { «if (b === 0) return a; return f(b, a % b)|return b !== 0 ? f(b, a % b) : a» }",
  ],
  ["f different", "export function f(n: number): boolean { return n * 3 === 123456 ? «f(0)|f(1)» : n === 0 }"],
  ["f different", "export function f(n: number): boolean { return n * 3 === 123456 ? «f(0)|!!f(0)» : 5 }"],
  [
    "f different",
    "export function f(o: { n: number }, k: number): null { if (k * 3 === 123456) «f(o, 0)|»; if (k === 0) o.n = 7; return null }",
  ],
  // Classes.
  ["A.add same", "export class A { #n = 0; add(k: number) { «this.#n += k|this.#n = k + this.#n» } }"],
  ["A.add different", "export class A { n = 0; add = (k: number) => { this.n «+|-»= k } }"],
  [
    "A.m unknown,B.k same,B.m different",
    "export class A { k() { return 1 } m() { return «this.k()|1» } } export class B extends A { k() { return 2 } }",
  ],
  ["A.get different", "export class B { get() { return 1 } } export class A extends B { «|get() { return 2 }» }"],
  // Nothing that holds code changes in silence.
  ["N.f different", "export namespace N { export const f = () => «1|2» }"],
  ["api.f different", "const f = () => «1|2»; export const api = Object.freeze({ f })"],
  ["f different", 'import { memo } from "lodash"; export const f = memo(() => «1|2»)'],
  ["api.users.f different", "export const api = { users: { f: () => «1|2» } }"],
  ["A unknown", "export class A { set x(n) { this.n = «n|-n» } }"],
  ["f different", "const f = () => «1|2»; module.exports = { f }"],
  ["RATE different", "export const RATE = «1|2»"],
])("%s: %s", async (expected, text) => expect((await verdicts(text)).join()).toBe(expected));

test("an export that now leads to another file is compared", async () => {
  const others = { "a.ts": "export const f = () => 1", "b.ts": "export const f = () => 2" };
  expect(await verdicts('export { f } from "./«a|b».js"', others)).toEqual(["f different"]);
});
