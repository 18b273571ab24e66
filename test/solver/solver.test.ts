import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import v8 from "node:v8";
import { expect, test } from "vitest";
import { compiledWasm } from "../../src/base/platform/wasm.js";
import * as t from "../../src/solver/index.js";
import { createSolver, QUICK_TACTIC } from "../../src/solver/runner.js";

const solver = createSolver();
const x = t.variable("x", t.INT);
const y = t.variable("and | y", t.INT);
const cube = (n) => t.mul(n, t.mul(n, n));
const z = t.variable("z", t.INT);
const hard = [t.eq(t.add(t.add(cube(x), cube(y)), cube(z)), t.int(33))];

test("equal applications are one term, and constants fold", () => {
  expect(t.add(x, t.int(1))).toBe(t.add(t.int(1), x));
  expect(t.and(t.lt(x, y), t.not(t.lt(x, y)))).toBe(t.FALSE);
  expect([t.div(t.int(-7), t.int(2)).value, t.mod(t.int(-7), t.int(-2)).value]).toEqual([-4n, 1n]);
});

test("dividing a sum of multiples by a constant keeps its value, for operands of any sign", async () => {
  const sum = t.add(t.add(t.mul(t.int(-12), x), t.add(y, t.mul(t.int(4), z))), t.int(-7));
  for (const size of [2, 3, 4, 5, -4].map(t.int)) {
    const folded = [t.div(sum, size), t.mod(sum, size)];
    const plain = ["div", "mod"].map((op) => t.apply(op, t.INT, [sum, size]));
    expect(folded[0] === plain[0]).toBe(size.value === 5n || size.value === -4n);
    const differs = t.not(t.allOf(folded.map((term, i) => t.eq(term, plain[i]))));
    expect(await solver.check({ assertions: [differs] })).toEqual({ status: "unsat" });
  }
});

test("values of every sort survive the trip through Z3", async () => {
  const constants = [
    ...[0, -0, Number.NaN, -Infinity, 0.1, 5e-324].map(t.float),
    ...["", 'a"\\u{41}\\', "\ud83d\ude00\n\0é", '(error "x")'].map(t.text),
    ...[t.int(-(2n ** 70n)), t.real(-0.1), t.bits(-2n, 32), t.TRUE],
  ];
  const values = constants.map((constant, i) => t.variable(`v${i}`, constant.sort));
  const answer = await solver.check({ assertions: values.map((value, i) => t.eq(value, constants[i])), values });
  expect(answer).toEqual({ status: "sat", values: constants.map((constant) => constant.value) });
  for (const value of [0.1, -1e300, 5e-324, 3]) expect(t.approximate(t.real(value).value)).toBe(value);
});

test("nested quantifiers share their subterms", async () => {
  const f = (k) => t.call("f", t.INT, [k]);
  const rising = t.forall(t.INT, (i) =>
    t.forall(t.INT, (j) => t.implies(t.lt(i, j), t.lt(t.add(f(i), f(i)), t.add(f(j), f(j))))),
  );
  const answer = await solver.check({ assertions: [rising, t.lt(x, y), t.ge(f(x), f(y))], tactic: QUICK_TACTIC });
  expect(answer.status).toBe("unsat");
});

test("a script with an error has no verdict", async () => {
  expect(await solver.run("(assert false)(assert missing)(check-sat)")).toMatchObject({
    status: "unknown",
    reason: expect.stringContaining("unknown constant missing"),
  });
});

test("Z3 goes on after each of many exceptions, with its stack as it was", async () => {
  const { output } = await solver.run(`${"(assert missing)".repeat(200)}(declare-const x Int)(simplify (+ x 1 2))`);
  expect(output.match(/unknown constant missing/g)).toHaveLength(200);
  expect(output).toContain("(+ 3 x)");
});

test("compiling WebAssembly leaves V8's flags as they were, so the code cache still fits", () => {
  const tag = v8.cachedDataVersionTag();
  expect(compiledWasm("@jitl/quickjs-wasmfile-release-sync/wasm")).toBeInstanceOf(WebAssembly.Module);
  expect(v8.cachedDataVersionTag()).toBe(tag);
});

test("a spent budget is a lasting doubt, and does not leak into the next query", async () => {
  const answer = await solver.check({ assertions: hard, rlimit: 2000 });
  expect(answer).toMatchObject({ status: "unknown", reason: expect.stringContaining("budget") });
  expect(answer.transient).toBeUndefined();
  expect((await solver.check({ assertions: [t.lt(x, y)] })).status).toBe("sat");
});

test("the watchdog's doubt is transient, and the pool recovers", async () => {
  expect(await solver.check({ assertions: hard, rlimit: 2e9, seconds: 0.05 })).toMatchObject({ transient: true });
  expect((await solver.check({ assertions: [t.lt(x, y), t.lt(y, x)] })).status).toBe("unsat");
});

test("an emitted script stands alone and records the answer", async () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "proviso-smt-"));
  await createSolver({ emitSmt: folder }).check({ assertions: [t.lt(x, y), t.lt(y, x)], label: "a/b\n(exit)" });
  const script = fs.readFileSync(path.join(folder, fs.readdirSync(folder)[0]), "utf8");
  fs.rmSync(folder, { recursive: true });
  expect(script).toContain("; z3: unsat");
  expect((await solver.run(script)).status).toBe("unsat");
});
