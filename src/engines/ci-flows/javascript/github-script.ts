// Runs the script of an `actions/github-script` step.

import { bool } from "../../../solver/index.js";
import type { YamlNode } from "../document.js";
import { Exports } from "../exports.js";
import type { Pasted } from "../interpolation.js";
import type { Step, StepOutcome } from "../run.js";
import { reachUnreadCode } from "../unread-code.js";
import type { Value } from "../value.js";
import { parseJavaScript } from "./parse.js";
import { ScriptReader } from "./reader.js";

export function runGithubScript(
  step: Step,
  part: YamlNode,
  pasted: Pasted,
  inputs: ReadonlyMap<string, Value>,
): StepOutcome {
  const exports = new Exports(step, part);
  const program = parseJavaScript(pasted.text, part);
  if (program) new ScriptReader(step, part, pasted, program, { exports, inputs }).read();
  else {
    exports.passToUnreadCode(step.given);
    reachUnreadCode(step, "a script that does not parse", part.at, step.runner.trace.payload.eventAt([]).marks);
  }
  const [first] = program?.body ?? [];
  const alwaysFails = first && /^(core\.setFailed\(|throw )/.test(pasted.text.slice(first.start));
  return exports.outcome(bool(!alwaysFails));
}
