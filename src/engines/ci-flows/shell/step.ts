// Follows an outsider's text through the script of a `run:` step, by interpreting the script on marks in place of text.
//
//   name=$(echo "$TITLE" | tr a-z A-Z)
//   eval "echo $name"
//
// Each word expands to a `Piece`, which has the text that is known and the marks that it carries. Each command takes
// pieces as its arguments and its input, and returns the pieces that it prints. So the mark of `TITLE` passes through
// the pipe into `name`, and reaches `eval`, which is a sink.
//
// The flag `certain` says that a command runs on every path through the script. Only then does an assignment replace
// what a variable carried, rather than add to it, and only then does an `exit` stop the job.

import { bool } from "../../../solver/index.js";
import type { YamlNode } from "../document.js";
import { Exports } from "../exports.js";
import { type Pasted, pasteInto } from "../interpolation.js";
import { reach, type Step, type StepOutcome } from "../run.js";
import { CODE_VARIABLES } from "../tables/programs.js";
import { ofKind } from "../taint.js";
import { Session } from "./session.js";
import { runUnparsedScript } from "./unparsed-script.js";
import { Variables } from "./variables.js";

export function runShell(step: Step, part: YamlNode, shell: string, folder: string): StepOutcome {
  return runPasted(step, part, pasteInto(step, part, "shell", "a shell command"), shell, folder);
}

export function runPasted(step: Step, part: YamlNode, pasted: Pasted, shell: string, folder: string): StepOutcome {
  const isBash = !/^(pwsh|powershell|cmd)\b/.test(shell);
  const exports = new Exports(step, part);
  const variables = new Variables(step);
  const session = new Session({ step, part, pasted, isBash, exports, variables, functions: new Map() }, folder);
  // `cmd` pastes a variable's value into the line before it parses it.
  const expanded = /^cmd\b/.test(shell) ? (pasted.text.match(/(?<=%)\w+(?=%)/g) ?? []) : [];
  for (const name of new Set([...CODE_VARIABLES, ...expanded])) {
    const what = CODE_VARIABLES.has(name) ? `\`${name}\`` : `\`cmd\` as \`%${name}%\``;
    reach(step, { kind: "eval", what, at: part.at }, ofKind(step.env.get(name.toLowerCase())?.marks ?? [], "text"));
  }
  if (isBash && !/\b(ba|z|da|k)?sh\b|^msys2|\$\{\{/.test(shell)) {
    const what = `a \`${shell}\` script`;
    exports.passToUnreadCode(runUnparsedScript(step, { what, text: pasted.text, at: part.at, given: [] }, variables));
    const sink = { kind: "unread", what: `${what}, which may run what it finds there`, at: part.at } as const;
    reach(step, sink, step.runner.workspace.codeAt(folder));
  } else session.run(pasted.text, [], true);
  return exports.outcome(bool(session.exit === undefined || session.exit === "0"));
}
