// Tests a contract whose function needs packages or host globals. That runs the change's code with the user's rights,
// so it is evidence: it runs in a scratch copy, and not at all where evidence is off.
import v8 from "node:v8";
import { workerPath } from "../../base/platform/install.js";
import type { Contract, Evidence } from "../../dsl/spec.js";
import { withRunner } from "../../engines/test-runner/index.js";
import type { Bundle } from "../../ir/bundle.js";
import type { Job } from "../plan.js";
import type { Search } from "./search.js";
import type { Failure } from "./trial.js";

const TASK_FILE = ".proviso-contract";
const MAX_SECONDS = 120;

/** What `real-node.worker.ts` reads. `code` seeds the inputs. */
export interface TestTask {
  contract: Contract;
  bundle: Bundle;
  code: unknown;
}

/** JSON would lose `undefined`, NaN and maps. */
export const pack = (value: unknown): string => v8.serialize(value).toString("base64");
export const unpack = <T>(text: string): T => v8.deserialize(Buffer.from(text, "base64"));

/** Gives the result of the test, or the reason why there is none. */
export async function testInNode({ head, services }: Job, task: TestTask): Promise<Search<Failure> | string> {
  const evidence: Evidence = {
    ...task.contract,
    run: `"${process.execPath}" "${workerPath("real-node")}" ${TASK_FILE}`,
    report: "json",
    timeout: MAX_SECONDS,
    stage: "commit",
    tests: [],
    reproduces: [],
    env: [],
    must: [],
    after: [],
    repeatable: false,
  };
  const state = head.with(new Map([[TASK_FILE, pack(task)]]));
  const request = { evidence, among: [evidence], state, label: "generated inputs" };
  const { report, broken, output } = await withRunner(services, (runner) => runner.run(request));
  return typeof report === "string" ? unpack(report) : `the test ${broken ?? `ended early (${output.at(-1)})`}`;
}
