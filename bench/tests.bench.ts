// How long `npm test` takes. It fails if a test does.
import os from "node:os";
import path from "node:path";
import { type Bench, PROJECT, show, usageOf } from "./measure.js";

const MAX_MINUTES = 5;

const bench: Bench = () => {
  const start = performance.now();
  const { seconds } = usageOf([path.join(PROJECT, "node_modules/vitest/vitest.mjs"), "run"], PROJECT);
  const minutes = (performance.now() - start) / 60_000;
  show(`minutes on these ${os.availableParallelism()} cores`, minutes, { atMost: MAX_MINUTES });
  show("minutes of CPU time for each of two cores", seconds / 60 / 2, { atMost: MAX_MINUTES });
};

export default bench;
