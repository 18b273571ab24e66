// The two comparisons with Node. This file imports no parser and no solver, so that a faulty copy is quick to build.
import { isDeepStrictEqual } from "node:util";
import vm from "node:vm";
import { evaluateCall } from "../src/engines/javascript/index.js";
import { freshArguments } from "../src/engines/javascript/inputs/parameters.js";
import { itemsOf } from "../src/engines/javascript/language/arrays.js";
import { listedKeys } from "../src/engines/javascript/language/enumerate.js";
import { createMachine } from "../src/engines/javascript/language/interpreter.js";
import { settleInvariants } from "../src/engines/javascript/prove/invariants.js";
import { callEntry, entryOf, judge } from "../src/engines/javascript/prove/run.js";
import { Session } from "../src/engines/javascript/prove/session.js";
import { Exhausted } from "../src/engines/javascript/state/budget.js";
import { sameValue, strictlyEqual } from "../src/engines/javascript/state/equality.js";
import type { Machine } from "../src/engines/javascript/state/machine.js";
import type { Strategy } from "../src/engines/javascript/state/strategy.js";
import { lookUp } from "../src/engines/javascript/state/table.js";
import * as v from "../src/engines/javascript/state/value.js";
import type { Program } from "../src/ir/syntax.js";
import * as t from "../src/solver/index.js";
import type { Solver } from "../src/solver/runner.js";
import { PARAMS } from "./generate.js";

export interface Sample {
  code: string;
  program: Program;
  inputs: Record<string, string>;
}

const valuesOf = ({ inputs }: Sample): unknown[] =>
  vm.compileFunction(
    `${Object.entries(inputs)
      .map(([name, source]) => `const ${name} = ${source};`)
      .join("")} return [${Object.keys(inputs)}]`,
  )();

function inNode(sample: Sample): { value: unknown[]; args: unknown[] } {
  const args = valuesOf(sample);
  return { value: vm.compileFunction(`"use strict"; ${sample.code}; return f`)()(...args), args };
}

/** Whether the symbolic meaning on concrete arguments is Node's. */
export function compareRun(sample: Sample): "agrees" | "inexact" | "differs" {
  const ours = evaluateCall(sample.program, valuesOf(sample));
  if (ours.status === "inexact") return "inexact";
  return isDeepStrictEqual(ours, { status: "returned", ...inNode(sample) }) ? "agrees" : "differs";
}

/** That a symbolic value is this one, with the same objects shared. */
function pinned(m: Machine, value: v.Value, real: unknown, seen: [v.Value, unknown][]): t.Term {
  if (Object(real) !== real) return sameValue(value, v.primitive(real as v.Primitive));
  const identities = seen.map(([other, known]) => t.eq(strictlyEqual(value, other), t.bool(known === real)));
  seen.push([value, real]);
  const parts = (atom: v.Atom): t.Term => {
    if (atom.kind !== "object") return t.FALSE;
    if (Array.isArray(real)) {
      const { length, at } = itemsOf(m, atom);
      return t.and(t.eq(length, t.int(real.length)), ...real.map((item, i) => pinned(m, at(t.int(i)), item, seen)));
    }
    const { props } = m.content(atom);
    const count = listedKeys(m, props)?.length;
    const slots = [...new Set([...Object.keys(real), "k"])].map((key) => {
      const { present, value: held } = lookUp(props, v.textAtom(key));
      return Object.hasOwn(real as object, key) ? t.and(present, pinned(m, held, real[key], seen)) : t.not(present);
    });
    return t.and(...slots, count ? t.eq(count, t.int(Object.keys(real).length)) : t.TRUE);
  };
  return t.and(...identities, v.holds(value, parts));
}

/**
 * Puts the false claim "these arguments never give this result" to one strategy. The function is run on arbitrary
 * arguments, which are fixed only in the query, so the claim tests the encoding and not the folding of constants.
 */
export async function putFalseClaim(
  sample: Sample,
  strategy: Strategy,
  solver: Solver,
): Promise<"refused" | "undecided" | "proved"> {
  const m = createMachine(strategy);
  const { value: real } = inNode(sample);
  try {
    const args = freshArguments(m, PARAMS);
    const end = m.attempt(() => callEntry(m, entryOf(m, sample.program), PARAMS, args));
    const gives = end && judge(m, end.state, () => pinned(m, end.value, real, []));
    const used = (i: number): boolean =>
      new RegExp(`\\b${PARAMS[i].name}\\b`, "g")[Symbol.match](sample.code).length > 1;
    const seen = [];
    const given = judge(m, m.root, () =>
      t.allOf(valuesOf(sample).map((value, i) => (used(i) ? pinned(m, args[i], value, seen) : t.TRUE))),
    );
    const gaps = [...m.gaps, ...(gives?.gaps ?? [])].map(({ when }) => when);
    const session = new Session(m, { solver });
    await settleInvariants(session);
    const { status } = await session.ask(t.and(given.fails, t.or(gives?.fails ?? t.FALSE, ...gaps)), "tidying");
    return status === "unsat" ? "proved" : status === "sat" ? "refused" : "undecided";
  } catch (error) {
    if (error instanceof Exhausted) return "undecided";
    throw error;
  }
}
