import os from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer, type TestSpecification } from "vitest/node";
import { compiledSource } from "./test/support/compiled-source.js";

/** Without timings from an earlier run, vitest starts the largest files first, and these are small but take longest. */
const SLOW =
  /docs\/examples|ratchet\/(mutation|sequences)|github\/ci|javascript\/(contracts|fuzz|outside)\.|limits\/limits|gate\/cache|evidence-runners|worktrees|conform|contract\/plan/;

/** A slow file that started last would leave the other cores idle. */
class SlowFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]): Promise<TestSpecification[]> {
    const usual = await super.sort(files);
    return usual.sort((a, b) => Number(SLOW.test(b.moduleId)) - Number(SLOW.test(a.moduleId)));
  }
}

export default defineConfig({
  plugins: [compiledSource()],
  test: {
    include: ["test/**/*.test.ts"],
    exclude: ["**/fixtures/**"],
    // Sharing modules between files loads Z3 and the compiler once per worker.
    isolate: false,
    // Many tests wait for a child process or a timer, so one more worker keeps the cores busy.
    maxWorkers: os.availableParallelism() + 1,
    // Proofs make many short-lived objects, and with Node's default much of the time goes into copying them.
    execArgv: ["--max-semi-space-size=64"],
    sequence: { sequencer: SlowFirst },
    // No test asserts on time; these only end a hang.
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
