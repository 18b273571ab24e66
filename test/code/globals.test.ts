import { expect, test } from "vitest";
import { globalUses } from "../../src/code/globals/uses.js";
import { type Syntax, syntaxOf } from "../../src/code/syntax.js";

const usesIn = async (source: string) =>
  globalUses(syntaxOf("a.ts", Buffer.from(source)) as Syntax).map(({ name }) => name);

test.each([
  ["Math.floor(Math['random']())", "Math.floor Math.random"],
  ["const M = Math; M.random()", "Math.*"],
  ["const { random: r, ...rest } = Math", "Math.random Math.*"],
  ["(Math as any)!?.random()", "Math.random"],
  ["new Date(); new Date(1); Date.now()", "Date() Date Date.now"],
  ["Date(1)", "Date()"],
  ["new Date(...[])", "Date()"],
  ["class A extends Date {}", "Date.*"],
  ["globalThis.self.fetch(''); globalThis['fe' + 'tch']", "fetch() globalThis.*"],
  ["const { fetch: get } = globalThis", "fetch.*"],
  ["const a = { fetch }; (0, eval)('')", "fetch.* eval.*"],
  ["(() => {}).constructor('')", "Function()"],
  ["const { constructor: F } = () => {}", "Function()"],
  ["import.meta.url", "import.meta"],
  ["function f(fetch) {} fetch()", "fetch()"],
  ["{ let fetch } fetch()", "fetch()"],
  ["function f(a = fetch()) { var fetch }", "fetch()"],
  ["const f = function fetch() {}, c = class process {}; fetch(); process.env", "fetch() process.env"],
  ["switch (fetch()) { case 1: let fetch }", "fetch()"],
  ["try {} catch (fetch) {} for (const process of []); fetch(process)", "fetch() process.*"],
  ["declare const fetch: any; declare function atob(): void; fetch(atob())", "fetch() atob()"],
  ["import type { fetch } from 'a'; namespace process { export type A = 1 } fetch(process)", "fetch() process.*"],
  ["const { [fetch()]: a = process } = {}", "fetch() process.*"],
  ["enum E { fetch } fetch()", "fetch()"],
  ["import R = Math.random", "Math.*"],
  [
    "// fetch()\nconst s = 'Math.random()', o = { Date: 1, fetch() {} }; o.fetch(); process: for (;;) break process",
    "",
  ],
  ["import { fetch } from 'a'; export { fetch as process }; export { Date } from 'b'; fetch()", ""],
  ["function f<T extends Date>(d: Date): typeof fetch { g(arguments); { var v } return v } function g() {}", ""],
  [
    "class A { constructor(private fetch: any) { fetch() } m(e) { return e.constructor.name + new this.constructor() } }",
    "",
  ],
])("%s", async (source, uses) => {
  expect((await usesIn(source)).join(" ")).toBe(uses);
});

test("a file that does not parse, or nests without end, has no syntax", async () => {
  expect(syntaxOf("a.js", Buffer.from("let a = )"))).toBeUndefined();
  expect(syntaxOf("a.js", Buffer.from("[".repeat(200_000)))).toBeUndefined();
});
