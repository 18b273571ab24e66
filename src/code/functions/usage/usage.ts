// Finds out how two versions of a function use the values that come from outside.
//
//     const team = await prisma.team.findFirst(query);
//     if (!team) return [];
//     return team.members.map((member) => member.role === "ADMIN");
//
// This shows that `findFirst` gives a promise of null, or of an object with a list of `members`, whose `role` may be
// "ADMIN". It is a points-to analysis that ignores the order of statements, and is run over the code a few times. It
// only steers replays, so what it misses costs a difference that is not found, and never a proof.
import type { Program } from "../../../ir/syntax.js";
import { RESULT, type Usage } from "../../../ir/usage.js";
import { Analysis } from "./analysis.js";
import { settle } from "./operations.js";
import { OutsideValue, setOf } from "./values.js";

const PASSES = 4;

/** `asyncFunctions` are the `MODULE#NAME`s of the outside functions that are known to be `async`. */
export function usageOf(programs: readonly [Program, Program], asyncFunctions: readonly string[] = []): Usage {
  const roots = new Map<string, OutsideValue>();
  const root = (key: string): OutsideValue => {
    if (!roots.has(key)) roots.set(key, new OutsideValue([key]));
    return roots.get(key) as OutsideValue;
  };
  for (const id of asyncFunctions) {
    const [module, name] = id.split("#");
    const owner = root(`package:${module}`);
    settle(setOf((name ? owner.member(name) : owner)?.member(RESULT)), true);
  }
  const analyses = [new Analysis(programs[0], "before", root), new Analysis(programs[1], "after", root)];
  for (let pass = 0; pass < PASSES; pass++) for (const analysis of analyses) analysis.pass();
  return { roots: Object.fromEntries([...roots].map(([key, value]) => [key, value.toShape()])) };
}
