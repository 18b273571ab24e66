// No damage makes a reader crash, hang, or point outside its text.
import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { UnreadableReport } from "../../src/evidence/result.js";
import { ProvisoError } from "../../src/findings/finding.js";
import { damaged, RUNS, stretched } from "../support/damage.js";
import { READERS, solver } from "./readers.js";

afterAll(() => solver.close());

async function survives([, read]: (typeof READERS)[string], text: string) {
  try {
    const lines = text.split(/\r\n|\r|\n/).length;
    for (const place of await read(text)) if (place) expect(place.line >= 1 && place.line <= lines).toBe(true);
  } catch (error) {
    if (!(error instanceof ProvisoError || error instanceof UnreadableReport)) throw error;
  }
}

test.each(Object.entries(READERS))("%s", async (_, reader) => {
  const [sample, read] = reader;
  await read(sample);
  for (const [texts, share] of [
    [damaged(sample), 1 / 3],
    [stretched(sample, 10_000), 1 / 75],
  ] as const) {
    const options = { ...RUNS, numRuns: Math.ceil(RUNS.numRuns * share), endOnFailure: true };
    await fc.assert(
      fc.asyncProperty(texts, (text) => survives(reader, text)),
      options,
    );
  }
});

test.each([
  [".gitignore", "*.l".repeat(10_000)],
  ["a workflow", `on: issues\njobs: { a: { uses: ./${"a/".repeat(20_000)}b.yml } }`],
  ["an agent's payload", '{"loop_count":{"toString":1},"command":[{"toString":1}]}'],
  ["a lease", READERS["a lease"][0].replace("src/", "a".repeat(30_000))],
  ["lefthook.yml", "a: *b\n"],
  [".pre-commit-config.yaml", "default_install_hook_types: [*a]\n"],
])("%s that once crashed its reader", (name, text) => survives(READERS[name], text));
