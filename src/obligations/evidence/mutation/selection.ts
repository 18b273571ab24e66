// Which test files can notice a fault. The import graph gives those that may load its file. Where there are several,
// one run with a probe at each fault tells which of them really get there: runners give each test file a global object
// of its own, and a probe reports the one in which it ran.
import { globMatcher } from "../../../base/text/glob.js";
import { importEdges } from "../../../code/imports/graph.js";
import type { Syntax } from "../../../code/syntax.js";
import {
  applyEdits,
  type Edit,
  insertion,
  runnerConfigOf,
  SCRIPT,
  startOf,
  syntaxesOf,
} from "../../../engines/test-runner/index.js";
import { rolesOf, USUAL_TESTS } from "../../../engines/test-runner/inputs.js";
import type { Snapshot } from "../../../repo/snapshot.js";
import type { Cell, Matrix } from "../matrix.js";
import type { Fault } from "./faults.js";

/** With these a test can run code that it does not import. */
const RUNS_CODE =
  /^(?:node:(?:child_process|worker_threads|vm|module)|execa|tinyexec|cross-spawn|zx|jiti|@?playwright.*|puppeteer.*)$/;

/** The files of the tests that ran, or nothing if the report and the sources do not place them all. */
export function testFilesOf({ tests = [] }: Cell): string[] | undefined {
  const files = tests.map(({ file }) => file ?? "");
  return files.length > 0 && files.every((file) => SCRIPT.test(file)) ? [...new Set(files)] : undefined;
}

/** Tells which test files may load a source file. One whose imports cannot all be followed may load any. */
export async function importersAmong(
  { job, evidence }: Matrix,
  testFiles: string[],
): Promise<(file: string) => string[]> {
  const imports = new Map<string, string[]>();
  const opaque = new Set<string>();
  const setUp = [...runnerConfigOf(evidence, job.head).files];
  for (let wave = [...new Set([...testFiles, ...setUp])]; wave.length > 0; ) {
    for (const file of wave) imports.set(file, []);
    const edges = (await importEdges(job.head, job.services.cache, wave)).filter(({ typeOnly }) => !typeOnly);
    for (const { from, to, package: name } of edges) {
      if (to !== null) imports.get(from)?.push(to);
      else if (name === null || RUNS_CODE.test(name)) opaque.add(from);
    }
    wave = [...new Set(edges.flatMap(({ to }) => (to === null || imports.has(to) ? [] : to)))];
  }
  const { isTest } = rolesOf(evidence);
  const looksLikeTest = globMatcher(USUAL_TESTS);
  const reaches = testFiles.map((test) => {
    const reached = new Set([test, ...setUp]);
    for (const file of reached) for (const next of imports.get(file) ?? []) reached.add(next);
    // A test that imports none of the source gets at it some other way, such as through a server.
    const isRemote = [...reached].every((file) => isTest(file) || looksLikeTest(file) || setUp.includes(file));
    return { test, reached, isOpaque: isRemote || [...reached].some((file) => opaque.has(file)) };
  });
  return (file) => reaches.filter(({ reached, isOpaque }) => isOpaque || reached.has(file)).map(({ test }) => test);
}

/** A state in which each fault's place, and each of these test files, reports that it runs. */
export function withProbes(state: Snapshot, faults: Fault[], syntaxes: Map<string, Syntax>, tests: string[]): Snapshot {
  const edits = new Map<string, string>();
  for (const [file, syntax] of syntaxes) {
    const anchors = new Map(
      faults.filter((fault) => fault.file === file).map((fault) => [fault.anchor, placeOf(fault)]),
    );
    const probes = [...anchors].flatMap(([anchor, place]): Edit[] =>
      /(?:Statement|Declaration)$/.test(anchor.type)
        ? [insertion(startOf(anchor), `;${probe(place)};`)]
        : [insertion(anchor.start, `(${probe(place)}, `), insertion(anchor.end, ")")],
    );
    edits.set(file, applyEdits(syntax, probes));
  }
  for (const [file, syntax] of syntaxesOf(state, tests))
    edits.set(file, applyEdits(syntax, [insertion(syntax.text.length, `\n;${probe(file)};\n`)]));
  return state.with(edits);
}

const placeOf = ({ file, anchor }: Fault): string => `${file}:${anchor.start}`;

/** An expression that writes a line, once in each global object. Where there are no files, it does nothing. */
function probe(mark: string): string {
  const seen = `(globalThis[Symbol.for("proviso.probes")] ??= { id: Math.random() + "-" + globalThis.process?.pid })`;
  const write = `globalThis.process?.getBuiltinModule?.("fs").appendFileSync(process.env.PROVISO_PROBES, seen.id + " " + mark + "\\n")`;
  return `((seen, mark) => { try { if (!seen[mark]) ${write}; } catch {} seen[mark] = true; })(${seen}, ${JSON.stringify(mark)})`;
}

/** Those of the candidates that ran a fault's place, or all of them if the probes cannot tell. */
export function testsReaching(fault: Fault, candidates: string[], probes: string[]): string[] {
  const marksByRealm = new Map<string, Set<string>>();
  for (const line of probes) {
    const realm = line.slice(0, line.indexOf(" "));
    marksByRealm.set(realm, (marksByRealm.get(realm) ?? new Set()).add(line.slice(realm.length + 1)));
  }
  const realms = [...marksByRealm.values()].filter((marks) => marks.has(placeOf(fault)));
  const testsByRealm = realms.map((marks) => candidates.filter((file) => marks.has(file)));
  // A process that a test started knows nothing of that test.
  if (testsByRealm.some((tests) => tests.length === 0)) return candidates;
  return candidates.filter((file) => testsByRealm.some((tests) => tests.includes(file)));
}
