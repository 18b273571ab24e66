// Detects a change that replaces or removes a package.
//
// Without `setup`, the base's tests run on the packages that are installed for the head. After such a change, a failure
// on the base may be caused by the change itself.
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
    const pinsIn = pinReaderFor(file);
    if (!pinsIn) return false;
    const kept = new Set(pinsIn(head.text(file) ?? ""));
    return pinsIn(diff.base.text(file) ?? "").some((pin) => !kept.has(pin));
  });
}

/** The function that lists the package versions in this file, if it is a manifest or a lockfile. */
function pinReaderFor(file: string): ((text: string) => string[]) | undefined {
  if (MANIFEST.test(file)) return manifestPins;
  return LOCKFILE.test(file) ? lockfilePins : undefined;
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

/** Each line of a lockfile counts as a pin. Adding a package only adds lines, and a comma to the line before. */
function lockfilePins(text: string): string[] {
  return text.split("\n").map((line) => line.trim().replace(/,$/, ""));
}
