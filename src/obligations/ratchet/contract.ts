// The ratchet's checks for a contract that is edited, and for one that is new.

import { globMatcher } from "../../base/text/glob.js";
import { readerOf } from "../../code/functions/footprint.js";
import type { Contract, Preserve } from "../../dsl/spec.js";
import type { Domain } from "../../ir/type.js";
import { backThrough } from "../../repo/renames.js";
import { behaviourWeakenings, takesTheSameArguments, uncoveredInputs } from "./behaviour.js";
import { type Comparer, type Edit, type Weakening, when } from "./row.js";

export const compareContracts: Comparer<Contract> = async (before, after, edit) => [
  ...when(edit.renamed(before.file) !== after.file, `it now points to \`${after.file}\`, not \`${before.file}\``),
  ...when(after.byTesting && !before.byTesting, "it is now only tested, not proved"),
  ...when(before.checksCallers && !after.checksCallers, "its callers no longer have to be proved"),
  ...(await behaviourWeakenings(before, after, edit)),
  ...(await newlyAllowedCalls(before, after, edit)),
];

/** Under `checks callers` the types and `requires` are also a rule for callers, so covering more inputs loosens that rule. */
async function newlyAllowedCalls(before: Contract, after: Contract, edit: Edit): Promise<Weakening[]> {
  if (!before.checksCallers || !after.checksCallers || !takesTheSameArguments(after.params, before.params)) return [];
  const [gained] = await uncoveredInputs(after, before, edit);
  if (!gained) return [];
  const outcome = "callers had to be proved not to pass this, and now they may";
  const counterexample = gained.counterexample && { ...gained.counterexample, outcome };
  return [{ ...gained, message: "its callers may pass arguments that they could not pass before", counterexample }];
}

/** `preserve` compares a function on its contract's inputs, so a first contract can take inputs out of the comparison. */
export async function narrowsPreserve(contract: Contract, edit: Edit): Promise<Weakening[]> {
  const oldFile = backThrough(edit.change.files)(contract.file);
  const covering = edit.baseSpec.preserves.filter(({ files }) => [oldFile, contract.file].some(globMatcher(files)));
  const preserve = covering.find(({ sealed }) => sealed) ?? covering[0];
  const declared = preserve && edit.base.entry(oldFile) && (await declaredInputs(oldFile, contract, edit));
  if (!preserve || !declared) return [];
  const [lost] = takesTheSameArguments(declared.params, contract.params)
    ? await uncoveredInputs(declared, contract, edit)
    : [{ message: "its parameters do not match the function's", undecided: true }];
  return lost ? [asLossOf(preserve, contract, lost)] : [];
}

/** The inputs on which the function is compared while it has no contract. Returns nothing if it is not compared. */
async function declaredInputs(file: string, contract: Contract, { base, cache }: Edit): Promise<Domain | undefined> {
  const { link } = await import("../../code/functions/link.js");
  const { signatureOf } = await import("../../code/functions/types/signature.js");
  const linked = link(base, file, contract.name, readerOf(base, cache).mentioning);
  const signature = linked.status === "linked" ? signatureOf(linked) : undefined;
  return signature && { params: signature.params, requires: [] };
}

function asLossOf(preserve: Preserve, { name }: Contract, lost: Weakening): Weakening {
  const outcome = `\`${preserve.name}\` compared these inputs, and the contract leaves them out`;
  return {
    ...lost,
    message: `the new contract for \`${name}\` narrows what \`${preserve.name}\` compares: ${lost.message}`,
    details: [
      ...(lost.details ?? []),
      "A contract that takes the function's declared types, and says `ensures condition ==> promise`, narrows nothing.",
    ],
    counterexample: lost.counterexample && { ...lost.counterexample, outcome },
    loosens: preserve.key,
  };
}
