// Without `setup`, the base runs on the packages that are installed for the head. If the change replaces or removes
// one, a failure there may be the change's own doing.
import type { Evidence } from "../../dsl/spec.js";
import { stepsOf } from "../../engines/test-runner/index.js";
import { LOCKFILE } from "../../engines/test-runner/inputs.js";
import type { Job } from "../plan.js";

const MANIFEST = /(?:^|\/)package\.json$/;
const PINS = /^(?:\w*[dD]ependencies|overrides|resolutions)$/;

/** Whether the change takes away a package that the base's tests may need. */
export function upgrades({ spec, head, diff }: Job, evidence: Evidence): boolean {
  if (!diff || stepsOf(evidence, spec.evidence).some(({ setup }) => setup !== undefined)) return false;
  return [...diff.change.touched].some((file) => {
    const ifLockfile = LOCKFILE.test(file) ? lockfilePins : undefined;
    const pinsIn = MANIFEST.test(file) ? manifestPins : ifLockfile;
    if (!pinsIn) return false;
    const kept = new Set(pinsIn(head.text(file) ?? ""));
    return pinsIn(diff.base.text(file) ?? "").some((pin) => !kept.has(pin));
  });
}

function manifestPins(text: string): string[] {
  try {
    return Object.entries(JSON.parse(text))
      .filter(([field]) => PINS.test(field))
      .flatMap(([, pins]) => Object.entries(pins ?? {}).map((pin) => JSON.stringify(pin)));
  } catch {
    return [];
  }
}

/** Adding a package only adds lines, and a comma. */
function lockfilePins(text: string): string[] {
  return text.split("\n").map((line) => line.trim().replace(/,$/, ""));
}
