// Faults planted in copies of the prover, to show that the false claims would find them.

import fs from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import vm from "node:vm";
import { build } from "esbuild";
import type { Solver } from "../src/solver/runner.js";
import type * as comparisons from "./compare.js";
import { argumentsFor } from "./generate.js";
import type * as outside from "./outside.js";
import { Random } from "./random.js";
import { ENCODINGS, single } from "./samples.js";

export interface Fault {
  file: string;
  right: string;
  wrong: string;
  encoding: string;
  /** An expression on which it shows soonest. Without one, the encoding's own programs have to show it. */
  template?: string;
}

const [EXACT, SUMMARY, LOOPS] = ["Int and Real", "structures, by invariants", "loops and aliases, by invariants"];

export const FAULTS: Record<string, Fault> = {
  "integers never round": {
    file: "numbers/arithmetic.ts",
    right: "integer && n.magnitude(range) <= n.SAFE",
    wrong: "integer",
    encoding: EXACT,
    template: "a * b",
  },
  "fractions never round": {
    file: "numbers/arithmetic.ts",
    right: "if (!integer) return rounded",
    wrong: "if (!integer) return exact",
    encoding: EXACT,
    template: "x / y",
  },
  "a remainder is never negative": {
    file: "numbers/arithmetic.ts",
    right: "signedBy(n.less(a, n.constant(0)), size)",
    wrong: "size",
    encoding: EXACT,
    template: "a % b",
  },
  "a product is never -0": {
    file: "numbers/arithmetic.ts",
    right: "t.and(zero, signsDiffer(a, b))",
    wrong: "FALSE",
    encoding: EXACT,
    template: "a * b",
  },
  "NaN is ordered": {
    file: "numbers/num.ts",
    right: "ordered(a, b, a.hi < b.lo ? TRUE : below(a.value, b.value))",
    wrong: "t.or(a.nan, below(a.value, b.value))",
    encoding: EXACT,
    template: "x < y",
  },
  "halves round down": {
    file: "numbers/arithmetic.ts",
    right: '"fp.lt", x, t.fp("fp.sub',
    wrong: '"fp.leq", x, t.fp("fp.sub',
    encoding: "Float64",
    template: "Math.round(x)",
  },
  "a shift count is not masked": {
    file: "numbers/bitwise.ts",
    right: "t.bits(31n, 32)",
    wrong: "t.bits(63n, 32)",
    encoding: "Float64",
    template: "a << b",
  },
  "arguments never alias": {
    file: "state/equality.ts",
    right: "t.eq(a.input.id, b.input.id)",
    wrong: "t.bool(a.input.id === b.input.id)",
    encoding: SUMMARY,
    template: "(o.n = a, p.n)",
  },
  "a negative index is not counted from the end": {
    file: "builtins/entry.ts",
    right: "t.add(length, index)",
    wrong: "index",
    encoding: SUMMARY,
    template: "xs.slice(a)",
  },
  "invariants are not checked after a step": {
    file: "prove/invariants.ts",
    right: '["failsOnEntry", "failsAfterStep"]',
    wrong: '["failsOnEntry"]',
    encoding: SUMMARY,
    template: "xs.reduce((p) => p + 1, 0)",
  },
  "an outer loop misses what an inner one writes to elements": {
    file: "loops/summary.ts",
    right: "if (repeated) add",
    wrong: "if (false) add",
    encoding: LOOPS,
  },
  "a property that a loop adds or deletes is always there": {
    file: "loops/summary.ts",
    right: 'optional ? m.fresh("present", t.BOOL) : t.TRUE',
    wrong: "t.TRUE",
    encoding: LOOPS,
  },
};

/** Faults in the call boundary, which programs that call the outside have to show. */
export const BOUNDARY_FAULTS: Record<string, Omit<Fault, "encoding">> = {
  "a call cannot reach what an argument holds": {
    file: "outside/exposure.ts",
    right: "if (content) pending.push(...valuesIn(m, content));",
    wrong: "",
  },
  "a call never fails": { file: "outside/calls.ts", right: "m.branch(fails, () =>", wrong: "m.branch(FALSE, () =>" },
  "the outside has no turn while a function waits": {
    file: "language/promises.ts",
    right: "  noteWait(m);\n  advance(m);",
    wrong: "  noteWait(m);",
  },
  "a callback writes nothing": {
    file: "outside/later.ts",
    right: "existed(target, tracker) && shared(target)",
    wrong: "false",
  },
  "an answer is never the argument": {
    file: "outside/contents.ts",
    right: 'if (target.kind === "object") invalidateAliases(m, target);',
    wrong: "",
  },
};

export async function proverWith<Entry = typeof comparisons>(
  { file, right, wrong }: Omit<Fault, "encoding">,
  entry = "compare.ts",
): Promise<Entry> {
  const path = fileURLToPath(new URL(`../src/engines/javascript/${file}`, import.meta.url));
  const source = fs.readFileSync(path, "utf8");
  if (!source.includes(right)) throw new Error(`${file} no longer holds \`${right}\``);
  const { outputFiles } = await build({
    entryPoints: [fileURLToPath(new URL(entry, import.meta.url))],
    bundle: true,
    write: false,
    platform: "node",
    mainFields: ["module", "main"],
    // The copy finds its libraries and workers where the source does.
    define: { "import.meta.url": JSON.stringify(new URL("../src/base/platform/install.ts", import.meta.url)) },
    plugins: [
      {
        name: "fault",
        setup: (bundler) =>
          bundler.onLoad({ filter: /\.ts$/ }, (loaded) =>
            loaded.path === path ? { contents: source.replace(right, wrong), loader: "ts" } : undefined,
          ),
      },
    ],
    logLevel: "silent",
  });
  const module = { exports: {} };
  vm.compileFunction(outputFiles[0].text, ["module", "require"])(module, createRequire(import.meta.url));
  return module.exports as Entry;
}

/** How many false claims it took until the faulty prover proved one. */
export async function claimsToCatch(fault: Fault, solver: Solver, limit = 600): Promise<number | undefined> {
  const { putFalseClaim } = await proverWith(fault);
  const { strategy, sample } = ENCODINGS[fault.encoding];
  const fixed = fault.template && single(fault.template, 0);
  for (let seed = 1; seed <= limit; seed++) {
    const one = fixed ? { ...fixed, inputs: argumentsFor(new Random(seed)) } : sample(seed);
    if ((await putFalseClaim(one, strategy, solver)) === "proved") return seed;
  }
  return undefined;
}

/** The same, for a fault in the call boundary. */
export async function clausesToCatch(
  fault: Omit<Fault, "encoding">,
  solver: Solver,
  limit = 400,
): Promise<number | undefined> {
  const { putFalseClause } = await proverWith<typeof outside>(fault, "outside.ts");
  for (let seed = 1; seed <= limit; seed++) if ((await putFalseClause(seed, solver)).verdict === "proved") return seed;
  return undefined;
}
