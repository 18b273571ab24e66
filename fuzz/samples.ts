// Samples by seed, and the strategies that they are put to.
import type { Strategy } from "../src/engines/javascript/state/strategy.js";
import { programOf } from "../test/support/program.js";
import type { Sample } from "./compare.js";
import { argumentsFor, Generator, programWith } from "./generate.js";
import { loopProgram } from "./loops.js";
import { Random } from "./random.js";

export function sampleOf(code: string, random: Random): Sample {
  return { code, program: programOf(code), inputs: argumentsFor(random) };
}

export function generated(seed: number, size: number, depth: number, scalar = false): Sample {
  const random = new Random(seed);
  return sampleOf(new Generator(random, scalar).program(size, depth), random);
}

/** One expression on variables. */
export function single(template: string, seed: number): Sample {
  const random = new Random(seed);
  return sampleOf(programWith(`return [${new Generator(random).fill(template, 0)}].flat();`), random);
}

export const ENCODINGS: Record<string, { strategy: Strategy; sample(seed: number): Sample }> = {
  "Int and Real": {
    strategy: { encoding: "exact", unroll: 66, summarise: true },
    sample: (seed) => generated(seed, 2, 2, true),
  },
  Float64: {
    strategy: { encoding: "float", unroll: 12, summarise: false },
    sample: (seed) => generated(seed, 1, 1, true),
  },
  "structures, unrolled": {
    strategy: { encoding: "exact", unroll: 3, summarise: false },
    sample: (seed) => generated(seed, 2, 1),
  },
  "structures, by invariants": {
    strategy: { encoding: "exact", unroll: 0, summarise: true, guess: true },
    sample: (seed) => generated(seed, 1, 1),
  },
  "loops and aliases, by invariants": {
    strategy: { encoding: "exact", unroll: 0, summarise: true, guess: true },
    sample(seed) {
      const random = new Random(seed);
      return sampleOf(loopProgram(random), random);
    },
  },
};

export const shown = ({ code, inputs }: Sample): string =>
  `${code.slice(code.indexOf("function f("))}\n${JSON.stringify(inputs)}`;
