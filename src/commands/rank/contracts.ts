// Checks each candidate's contracts against every candidate's code, and adds them to the test matrix as columns. A
// contract covers every input, so code that only fits the tests breaks it.
import type { Contract, Spec } from "../../dsl/spec.js";
import type { Session } from "../../gate/session.js";
import { discharge, jobOf } from "../../gate/stages/discharge.js";
import { KINDS } from "../../obligations/kinds.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { Entrant } from "./matrix.js";
import type { CrossedTest } from "./scores.js";

/** The contracts that a candidate adds or changes, and those of the base that its own code breaks. */
export async function crossContracts(
  session: Session,
  base: Entrant,
  entrants: readonly Entrant[],
): Promise<CrossedTest[]> {
  const identityOf = ({ key, fingerprint }: Contract): string => `${key} ${fingerprint}`;
  const edited = new Set(entrants.flatMap(({ state }) => base.state.differences(state)));
  const contracts = new Map<string, { contract: Contract; spec: Spec; authors: string[] }>();
  for (const contract of base.spec.contracts)
    contracts.set(identityOf(contract), { contract, spec: base.spec, authors: [] });
  const inBase = new Set(contracts.keys());
  for (const { name, spec } of entrants) {
    for (const contract of spec.contracts.filter((each) => !inBase.has(identityOf(each)))) {
      const known = contracts.get(identityOf(contract)) ?? { contract, spec, authors: [] };
      contracts.set(identityOf(contract), { ...known, authors: [...known.authors, name] });
    }
  }
  const columns: CrossedTest[] = [];
  for (const { contract, spec, authors } of contracts.values()) {
    if (authors.length === 0 && !edited.has(contract.file)) continue;
    const failsOnBase = !(await holds(session, base.state, spec, contract));
    // The gate has already held each candidate to this one.
    if (authors.length === 0 && !failsOnBase) continue;
    const passedBy: string[] = [];
    for (const { name, state } of entrants) if (await holds(session, state, spec, contract)) passedBy.push(name);
    columns.push({ evidence: contract.key, name: `contract ${contract.name}`, authors, failsOnBase, passedBy });
  }
  return columns;
}

async function holds({ services }: Session, head: Snapshot, spec: Spec, { key }: Contract): Promise<boolean> {
  const settings = { z3: false, evidence: "none", tier: "standard" } as const;
  const job = jobOf({ head, spec, services, settings, focus: { declarations: new Set([key]) }, note: () => {} });
  const findings = await discharge(
    job,
    KINDS.filter(({ kind }) => kind === "contract"),
  );
  return findings.length > 0 && findings.every(({ status }) => status === "proved" || status === "tested");
}
