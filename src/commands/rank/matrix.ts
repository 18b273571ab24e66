// Builds the test matrix: it runs every candidate's tests on every candidate's code. A row is one candidate's code, and
// a column is one test. Combinations with identical files run only once.
import type { Evidence, Spec } from "../../dsl/spec.js";
import { codeWithTestsOf, type Runner } from "../../engines/test-runner/index.js";
import { byKey, type Run } from "../../engines/test-runner/result.js";
import { areMet, thresholdsOf } from "../../obligations/evidence/thresholds.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { CrossedTest } from "./scores.js";

/** One version of the project: the base, a candidate, or the hidden test suite. */
export interface Entrant {
  name: string;
  state: Snapshot;
  spec: Spec;
}

/** The columns of the matrix. The base's evidence declarations are used, so no candidate chooses how it is measured. */
export async function crossAll(
  runner: Runner,
  base: Entrant,
  entrants: readonly Entrant[],
  hidden?: Entrant,
): Promise<CrossedTest[]> {
  const columns: CrossedTest[][] = [];
  const among = base.spec.evidence;
  for (const evidence of among.filter(({ tests }) => tests.length > 0)) {
    const run = (code: Entrant, tests: Entrant): Promise<Run> => {
      const label = `the code of ${code.name} and the tests of ${tests.name}`;
      return runner.run({ evidence, among, state: codeWithTestsOf(evidence, code.state, tests.state), label });
    };
    const runTests: RunTests = async (code, tests) => {
      const version = codeWithTestsOf(evidence, base.state, tests.state).id;
      return resultsOf(evidence, await run(code, tests), version, () => run(base, base));
    };
    columns.push(await columnsOf(evidence, base, entrants, runTests));
    if (hidden) columns.push(await hiddenColumnsOf(evidence, base, entrants, hidden, runTests));
  }
  return columns.flat();
}

/**
 * By test key. `version` tells two tests of the same name apart: it is the test's body, or else the suite's tree id.
 */
type Results = Map<string, { name: string; version: string; passed: boolean; wholeFile?: boolean }>;
/** Runs the tests of one version on the code of another. */
type RunTests = (code: Entrant, tests: Entrant) => Promise<Results>;

async function resultsOf(
  evidence: Evidence,
  run: Run,
  version: string,
  baseline: () => Promise<Run>,
): Promise<Results> {
  if (run.broken) return new Map();
  if (!run.tests) {
    const passed = run.exit === 0 && areMet(await thresholdsOf(evidence, run, baseline));
    return new Map([["", { name: evidence.name, version, passed }]]);
  }
  const cases = [...byKey(run.tests)].filter(([, { outcome }]) => outcome !== "skipped");
  return new Map(
    cases.map(([key, { name, body = "", outcome, wholeFile }]) => [
      key,
      { name, wholeFile, version: body, passed: outcome === "passed" },
    ]),
  );
}

/** A column for each distinct test. Candidates that wrote the same test share its column. */
async function columnsOf(
  evidence: Evidence,
  base: Entrant,
  entrants: readonly Entrant[],
  runTests: RunTests,
): Promise<CrossedTest[]> {
  const suites = new Map<string, Entrant[]>();
  for (const author of [base, ...entrants]) {
    const { id } = codeWithTestsOf(evidence, base.state, author.state);
    suites.set(id, [...(suites.get(id) ?? []), author]);
  }
  const columns = new Map<string, CrossedTest>();
  for (const authors of suites.values()) {
    const suite = authors[0] as Entrant;
    const onBase = await runTests(base, suite);
    const rows = new Map<Entrant, Results>();
    for (const code of entrants) rows.set(code, await runTests(code, suite));
    // The tests of a suite are those that it has on its author's code. Other code may fail to load it, or generate
    // more.
    for (const [key, { name, version }] of rows.get(suite) ?? onBase) {
      const passedBy = entrants.filter((code) => rows.get(code)?.get(key)?.passed).map((code) => code.name);
      const failsOnBase = !onBase.get(key)?.passed;
      const identity = JSON.stringify([key, version, failsOnBase, passedBy]);
      const known = columns.get(identity);
      const names = suite === base ? [] : authors.map((author) => author.name);
      if (!known) columns.set(identity, { evidence: evidence.name, name, authors: names, failsOnBase, passedBy });
      else if (known.authors.length > 0) known.authors.push(...names);
    }
  }
  // A test of the base tells nothing if every candidate gets the result that the base gets.
  const isUninformative = ({ authors, failsOnBase, passedBy }: CrossedTest): boolean =>
    authors.length === 0 && passedBy.length === (failsOnBase ? 0 : entrants.length);
  return [...columns.values()].filter((test) => !isUninformative(test));
}

/**
 * The columns for the hidden suite. A test that the base has too, and that no candidate changes the result of, is left
 * out.
 */
async function hiddenColumnsOf(
  evidence: Evidence,
  base: Entrant,
  entrants: readonly Entrant[],
  hidden: Entrant,
  runTests: RunTests,
): Promise<CrossedTest[]> {
  if (codeWithTestsOf(evidence, base.state, hidden.state).id === base.state.id) return [];
  const known = await runTests(base, base);
  const onBase = await runTests(base, hidden);
  const rows = new Map<string, Results>();
  for (const code of entrants) rows.set(code.name, await runTests(code, hidden));
  const all = [onBase, ...rows.values()];
  return [...new Map(all.flatMap((row) => [...row]))].flatMap(([key, { name, version, wholeFile }]) => {
    const passedBy = [...rows].filter(([, row]) => row.get(key)?.passed).map(([candidate]) => candidate);
    const failsOnBase = !onBase.get(key)?.passed;
    const old = known.get(key);
    const isKnown =
      old?.version === version && old.passed !== failsOnBase && passedBy.length === (failsOnBase ? 0 : entrants.length);
    // A file that loads on some code is represented by its tests.
    const loadsSomewhere = wholeFile && all.some((row) => row.size > 0 && !row.has(key));
    return isKnown || loadsSomewhere
      ? []
      : { evidence: evidence.name, name, authors: [], failsOnBase, passedBy, hidden: true };
  });
}
