import vm from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseExpression } from "../../src/dsl/expression.js";
import { SpecParser } from "../../src/dsl/parser/declarations.js";
import { evaluate } from "../../src/ir/evaluate.js";
import { printExpr } from "../../src/ir/print.js";
import { RUNS } from "../support/damage.js";

const LOCALS = { a: 3, b: -2, s: "x", n: null, xs: [1, 2, 3], o: { k: { j: 5 } } };
const OPERATORS = "+ - * / % ** & | ^ << >> >>> < <= > >= === !== == != && || ??".split(" ");
const LEAVES = String.raw`a b s n 0 1.5 .5 1e3 0x1f 0b11 1_000 'q\'' "\u{1F600}\x41\n" true null undefined NaN xs[1] o.k.j n?.k.j o?.["k"].j`;

const { source } = fc.letrec<{ source: string }>((tie) => {
  const part = tie("source");
  const around = (make: (...parts: string[]) => string) => fc.tuple(part, part, part).map((parts) => make(...parts));
  return {
    source: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(...LEAVES.split(" ")),
      { weight: 6, arbitrary: fc.tuple(part, fc.constantFrom(...OPERATORS), part).map((parts) => parts.join(" ")) },
      fc.tuple(fc.constantFrom("-", "+", "!", "~", "typeof"), part).map((parts) => parts.join(" ")),
      around((x) => `(${x})`),
      around((x, y, z) => `${x} ? ${y} : ${z}`),
      around((x, y) => `\`<\${${x}}\\\`\${{ k: ${y} }.k}\``),
      around((x, y) => `xs.map((a, b) => ${x}).concat([...xs, ${y}]).join()`),
      around((x, y) => `[{ a: ${x} }].map(({ a }) => ${y})[0]`),
    ),
  };
});

test("an expression means what it means in JavaScript, and is refused where JavaScript refuses it", () => {
  let compared = 0;
  fc.assert(
    fc.property(source, (text) => {
      const { expr } = parseExpression(text);
      const compile = () => vm.compileFunction(`"use strict"; return (${text})`, Object.keys(LOCALS));
      if (!expr) return void expect(compile).toThrow();
      expect(evaluate(expr, LOCALS)).toEqual(compile()(...Object.values(LOCALS)));
      compared++;
    }),
    { ...RUNS, numRuns: RUNS.numRuns * 10 },
  );
  expect(compared).toBeGreaterThan(RUNS.numRuns * 5);
});

test.each([
  ["a ==> b ==> c", "!a || (!b || c)"],
  ["a || b ==> c ?? d", "!(a || b) || (c ?? d)"],
  ["a ==> b ? c : d ==> e", "(!a || b) ? c : (!d || e)"],
])("`%s` is `%s`", (text, plain) => {
  const [left, right] = [text, plain].map((one) => parseExpression(one).expr);
  for (let bits = 0; bits < 32; bits++) {
    const locals = Object.fromEntries([..."abcde"].map((name, index) => [name, Boolean((bits >> index) & 1)]));
    expect(evaluate(left, locals)).toBe(evaluate(right, locals));
  }
});

test.each([
  "010",
  "1__0",
  "1_",
  "0b12",
  '"\\1"',
  '"\\u12"',
  "a--b",
  "a = 1",
  "a, b",
  "a!",
  "a in b",
  "a as b",
  "new Set()",
  "",
])("`%s` is refused", (text) => expect(parseExpression(text)).toMatchObject({ diagnostics: [{ code: "syntax" }] }));

test("a hint's names and errors have their place in its own file", () => {
  const origin = { file: "a.ts", line: 7, column: 20, start: 100 };
  const { expr } = parseExpression("old(n) < Math.abs(i)", origin);
  expect(expr).toMatchObject({
    left: { kind: "old", at: { line: 7, column: 20 } },
    right: { callee: { object: { kind: "global" } } },
  });
  expect(printExpr(expr)).toBe("old(n) < Math.abs(i)");
  expect(parseExpression("NaN", origin, () => true).expr?.kind).toBe("local");
  expect(parseExpression("i < ) 3", origin).diagnostics[0]?.location).toMatchObject({
    file: "a.ts",
    line: 7,
    column: 24,
    endColumn: 25,
  });
});

test("the grammar passes chevrotain's own validation", () => {
  expect(() => new SpecParser(true)).not.toThrow();
});
