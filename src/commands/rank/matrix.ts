// Runs every candidate's tests on every candidate's code. Equal content runs once.
import type { Evidence, Spec } from "../../dsl/spec.js";
import { codeWithTestsOf, type Runner } from "../../engines/test-runner/index.js";
import { byKey, type Run } from "../../engines/test-runner/result.js";
import { areMet, thresholdsOf } from "../../obligations/evidence/thresholds.js";
import type { Snapshot } from "../../repo/snapshot.js";
import type { CrossedTest } from "./scores.js";

export interface Entrant {
  name: string;
  state: Snapshot;
  spec: Spec;
}

/** The evidence is the base's, so that no candidate chooses how it is measured. */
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
    const results: Crossing = async (code, tests) => {
      const form = codeWithTestsOf(evidence, base.state, tests.state).id;
      return resultsOf(evidence, await run(code, tests), form, () => run(base, base));
    };
    columns.push(await columnsOf(evidence, base, entrants, results));
    if (hidden) columns.push(await hiddenColumnsOf(evidence, base, entrants, hidden, results));
  }
  return columns.flat();
}

/** By test: whether it passed, and what tells it from another test of that name. */
type Results = Map<string, { name: string; form: string; passed: boolean; wholeFile?: boolean }>;
type Crossing = (code: Entrant, tests: Entrant) => Promise<Results>;

async function resultsOf(evidence: Evidence, run: Run, form: string, baseline: () => Promise<Run>): Promise<Results> {
  if (run.broken) return new Map();
  if (!run.tests) {
    const passed = run.exit === 0 && areMet(await thresholdsOf(evidence, run, baseline));
    return new Map([["", { name: evidence.name, form, passed }]]);
  }
  const cases = [...byKey(run.tests)].filter(([, { outcome }]) => outcome !== "skipped");
  return new Map(
    cases.map(([key, { name, body = "", outcome, wholeFile }]) => [
      key,
      { name, wholeFile, form: body, passed: outcome === "passed" },
    ]),
  );
}

async function columnsOf(
  evidence: Evidence,
  base: Entrant,
  entrants: readonly Entrant[],
  results: Crossing,
): Promise<CrossedTest[]> {
  const suites = new Map<string, Entrant[]>();
  for (const author of [base, ...entrants]) {
    const { id } = codeWithTestsOf(evidence, base.state, author.state);
    suites.set(id, [...(suites.get(id) ?? []), author]);
  }
  const columns = new Map<string, CrossedTest>();
  for (const authors of suites.values()) {
    const suite = authors[0] as Entrant;
    const onBase = await results(base, suite);
    const rows = new Map<Entrant, Results>();
    for (const code of entrants) rows.set(code, await results(code, suite));
    // Which tests a suite has is its author's to say: other code may fail to load it, or generate more.
    for (const [key, { name, form }] of rows.get(suite) ?? onBase) {
      const passedBy = entrants.filter((code) => rows.get(code)?.get(key)?.passed).map((code) => code.name);
      const failsOnBase = !onBase.get(key)?.passed;
      const identity = JSON.stringify([key, form, failsOnBase, passedBy]);
      const known = columns.get(identity);
      const names = suite === base ? [] : authors.map((author) => author.name);
      if (!known) columns.set(identity, { evidence: evidence.name, name, authors: names, failsOnBase, passedBy });
      else if (known.authors.length > 0) known.authors.push(...names);
    }
  }
  const settled = ({ authors, failsOnBase, passedBy }: CrossedTest): boolean =>
    authors.length === 0 && passedBy.length === (failsOnBase ? 0 : entrants.length);
  return [...columns.values()].filter((test) => !settled(test));
}

/** The tests of the hidden suite, but for those that give every candidate the result that the base's own suite gives. */
async function hiddenColumnsOf(
  evidence: Evidence,
  base: Entrant,
  entrants: readonly Entrant[],
  hidden: Entrant,
  results: Crossing,
): Promise<CrossedTest[]> {
  if (codeWithTestsOf(evidence, base.state, hidden.state).id === base.state.id) return [];
  const known = await results(base, base);
  const onBase = await results(base, hidden);
  const rows = new Map<string, Results>();
  for (const code of entrants) rows.set(code.name, await results(code, hidden));
  const all = [onBase, ...rows.values()];
  return [...new Map(all.flatMap((row) => [...row]))].flatMap(([key, { name, form, wholeFile }]) => {
    const passedBy = [...rows].filter(([, row]) => row.get(key)?.passed).map(([candidate]) => candidate);
    const failsOnBase = !onBase.get(key)?.passed;
    const old = known.get(key);
    const isKnown =
      old?.form === form && old.passed !== failsOnBase && passedBy.length === (failsOnBase ? 0 : entrants.length);
    // A file that loads on some code is represented by its tests.
    const loadsSomewhere = wholeFile && all.some((row) => row.size > 0 && !row.has(key));
    return isKnown || loadsSomewhere
      ? []
      : { evidence: evidence.name, name, authors: [], failsOnBase, passedBy, hidden: true };
  });
}
