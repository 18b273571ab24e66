// Looks for two signs that a patch fits the tests rather than the task: code that special-cases a test's input, and
// mutants of the changed lines that no test kills. This is slow, so it is only used to break ties.

import type { Runner } from "../../engines/test-runner/index.js";
import { rolesOf } from "../../engines/test-runner/inputs.js";
import type { Session } from "../../gate/session.js";
import { jobOf } from "../../gate/stages/discharge.js";
import { Matrix } from "../../obligations/evidence/matrix.js";
import { mutate } from "../../obligations/evidence/mutation/survivors.js";
import { ControlRunFails } from "../../obligations/evidence/mutation/trials.js";
import { specialCasesOf } from "../../obligations/evidence/special-cases.js";
import { changeBetween } from "../../repo/compare.js";
import type { Entrant } from "./matrix.js";
import type { Overfitting } from "./scores.js";

export async function overfittingOf(
  session: Session,
  runner: Runner,
  base: Entrant,
  { state }: Entrant,
): Promise<Overfitting> {
  const change = changeBetween(base.state, state);
  const job = jobOf({
    head: state,
    spec: base.spec,
    diff: { base: base.state, baseSpec: base.spec, change },
    services: session.services,
    settings: { z3: false, evidence: "all", tier: "standard" },
    note: () => {},
  });
  const specialCases = new Set<string>();
  let survivingFaults = 0;
  for (const evidence of base.spec.evidence.filter(({ tests }) => tests.length > 0)) {
    const { isSource } = rolesOf(evidence);
    const found = specialCasesOf(evidence, { base: base.state, head: state, change }, isSource);
    for (const input of found.flatMap(({ inputs, constant }) => constant ?? inputs)) specialCases.add(String(input));
    // Under `mutates`, the gate has already counted each survivor as a failure.
    if (evidence.mutates) continue;
    const matrix = new Matrix(job, evidence, runner);
    try {
      const { survivors } = await mutate(matrix, await matrix.cell("new", "new"), isSource);
      survivingFaults += survivors.length;
    } catch (error) {
      // The tests fail even without a mutant, so this evidence can judge no candidate's mutants.
      if (!(error instanceof ControlRunFails)) throw error;
    }
  }
  return { specialCases: [...specialCases], survivingFaults };
}
