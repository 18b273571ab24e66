// The ratchet for `assume`. An assumption is trusted without proof, so a new or edited one passes only if the base's
// spec already assumed at least as much.

import type { Assume } from "../../dsl/spec.js";
import type { CallPattern } from "../../ir/calls.js";
import type { Behaviour } from "../../ir/type.js";
import { behaviourWeakenings } from "./behaviour.js";
import { widerType } from "./implications.js";
import { callBeyond, moved } from "./patterns.js";
import { type Edit, type Weakening, when } from "./row.js";
import { UNKNOWN } from "./type-shapes.js";

export async function newlyAssumed(assume: Assume, edit: Edit): Promise<Weakening[]> {
  const covering: CallPattern[] = [];
  let moreThanBefore: Weakening[] = [];
  for (const old of edit.baseSpec.assumes) {
    const pattern = comparablePattern(old.pattern, assume.pattern, edit);
    if (pattern.module !== assume.pattern.module) continue;
    const further = await assumesMore(old, assume, edit);
    if (further.length === 0) covering.push(pattern);
    else if (pattern.text === assume.pattern.text) moreThanBefore = further;
  }
  const trusted = callBeyond(assume.pattern, covering, (call) => `${call} is now trusted`);
  return trusted.length > 0 && moreThanBefore.length > 0 ? moreThanBefore : trusted;
}

/** A pattern without a module also matches a package's exports, by the end of their names, but no tracked code. */
function comparablePattern(old: CallPattern, { module }: CallPattern, { head, renamed }: Edit): CallPattern {
  const isPackage = module !== undefined && !head.entry(module) && !/\.[cm]?[jt]sx?$/.test(module);
  return old.module === undefined && isPackage ? { ...old, text: `**.${old.text}`, module } : moved(old, renamed);
}

async function assumesMore(before: Assume, after: Assume, edit: Edit): Promise<Weakening[]> {
  const subject = `\`${after.name}\` is now taken to`;
  return [
    ...when(after.harmless && !before.harmless, `${subject} be \`harmless\``),
    ...when(after.pure && !before.pure, `${subject} be \`pure\``),
    ...when(after.modifiesNone && !before.modifiesNone, `${subject} change nothing`),
    ...when(before.signature && !after.signature, `${subject} behave so whatever its arguments are`),
    ...(await promisesMore(before, after, edit)).map(({ undecided, counterexample, details }) => ({
      message: `${subject} give what the old assumption did not promise`,
      counterexample: counterexample && { ...counterexample, outcome: "only the new assumption rules this out" },
      undecided,
      details,
    })),
  ];
}

/** Assuming more is what loosens, so this is the comparison of contracts with old and new swapped. */
async function promisesMore(before: Assume, after: Assume, edit: Edit): Promise<Weakening[]> {
  if (after.constant)
    return before.constant ? widerType("it", after.constant, before.constant, edit.solver) : [{ message: "" }];
  const params = after.signature?.params ?? [];
  const asContract = ({ signature = { params, result: UNKNOWN }, ensures }: Assume): Behaviour => ({
    ...signature,
    ensures,
    requires: [],
    throws: [],
    mayThrow: true,
    modifies: [],
  });
  return behaviourWeakenings(asContract(after), asContract(before), edit);
}
