// Combines the code of one state with the tests of another, such as the new code with the old tests. The test runner's
// set-up files and aliases count as tests, because they can also make broken code pass.
import type { Evidence } from "../../dsl/spec.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { inputsKey, rolesOf } from "./inputs.js";
import { runnerConfigOf } from "./runner-config.js";

export interface SetUpChanges {
  /** Set-up files that are edited, added or no longer loaded. */
  files: string[];
  /** Configuration files in which the list of set-up files or the aliases have changed. */
  configurations: string[];
}

export function setUpChanges(evidence: Evidence, one: Snapshot, other: Snapshot): SetUpChanges {
  const before = runnerConfigOf(evidence, one);
  const after = runnerConfigOf(evidence, other);
  const files = [...new Set([...before.files, ...after.files])].filter(
    (file) => one.entry(file)?.id !== other.entry(file)?.id || before.files.has(file) !== after.files.has(file),
  );
  // A configuration that only moves, as from JavaScript to TypeScript, keeps its settings.
  const changedFrom = (first: Map<string, string>, second: Map<string, string>): string[] =>
    [...first].flatMap(([file, text]) => {
      const moved = !second.has(file) && [...second].some(([name, same]) => same === text && !first.has(name));
      return second.get(file) === text || moved ? [] : file;
    });
  const configurations = [
    ...changedFrom(before.settings, after.settings),
    ...changedFrom(after.settings, before.settings),
  ];
  return { files, configurations: [...new Set(configurations)] };
}

/** The snapshot `code`, with its tests and set-up replaced by those of `tests`. */
export function codeWithTestsOf(evidence: Evidence, code: Snapshot, tests: Snapshot): Snapshot {
  const { isTest } = rolesOf(evidence);
  const { files, configurations } = setUpChanges(evidence, code, tests);
  // A manifest also says what the code depends on, so it stays with the code.
  const setUp = new Set([...files, ...configurations.filter((file) => !file.endsWith("package.json"))]);
  const edits = code
    .differences(tests)
    .filter((file) => isTest(file) || setUp.has(file))
    .map((file) => {
      const entry = tests.entry(file);
      return [file, entry && entry.kind !== "directory" ? entry : null] as const;
    });
  return code.with(new Map(edits));
}

/** Equal for states on which the evidence has to give the same result. */
export function contentKey(evidence: Evidence, state: Snapshot): string {
  return inputsKey(evidence, state, () => {
    const { files, settings } = runnerConfigOf(evidence, state);
    return [...files, ...settings.keys()];
  });
}
