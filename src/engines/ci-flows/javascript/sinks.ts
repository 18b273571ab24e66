// The calls by which a script runs text or a fork's files.
import path from "node:path";
import { reach } from "../run.js";
import { BUILD_TOOLS, INERT_PROGRAMS, INTERPRETERS, treatsTextAsData } from "../tables/programs.js";
import { ofKind, union, withHop } from "../taint.js";
import { reachUnreadCode } from "../unread-code.js";
import type { Call } from "./call.js";

const EVALUATES_TEXT = /^(eval|(Async)?Function)$|\b(runIn(This|New)?Context|compileFunction)$|\bvm\)?\.Script$/;
const STARTS_PROCESS = /^(\w+\.|require\(.*\)\.)?((exec|execFile|spawn)(Sync)?|getExecOutput)$/;
/** `pattern.exec(text)` starts nothing, unless the object is named as a module for processes is. */
const REGEX_EXEC = /^(?!exec\.|cp\.|child_?process\.)\w+\.exec$/i;

export const startsProgram = (callee: string): boolean => STARTS_PROCESS.test(callee) && !REGEX_EXEC.test(callee);

/** Records a flow if the call evaluates text or starts a program. `written` is the callee as the script spells it. */
export function reportRunning({ step, callee, args, at }: Call, written: string): void {
  const withoutCallOrApply = callee.replace(/\.(call|apply)$/, "");
  const isProcess = startsProgram(withoutCallOrApply);
  if (!isProcess && !EVALUATES_TEXT.test(withoutCallOrApply)) return;
  const [command, argumentList] = withoutCallOrApply === callee ? args : args.slice(1);
  const program = /^["'`]([\w./-]+)/.exec(command?.source ?? "")?.[1] ?? "";
  const codeOption = INTERPRETERS.find(([name]) => name.test(path.posix.basename(program)))?.[1];
  const hasInlineCode = argumentList?.source.match(/-[\w-]+/g)?.some((word) => codeOption?.test(word));
  const usesShell = args.some(({ source }) => /\bshell:\s*(?!false)\S/.test(source));
  // The body of a `Function` comes after its parameters.
  const executed = withoutCallOrApply.endsWith("Function")
    ? args
    : [command, hasInlineCode || usesShell ? argumentList : undefined];
  const code = ofKind(union(...executed.map((arg) => arg?.marks ?? [])), "text");
  const script = step.script ?? step.part.get("with", "script") ?? step.part;
  reach(step, { kind: "eval", what: `\`${written}\``, at: at() }, withHop({ what: "the script", at: script.at }, code));
  if (isProcess && !treatsTextAsData(program))
    reachUnreadCode(step, `a program that \`${written}\` starts`, at(), union(...args.map(({ marks }) => marks)));
  if (!isProcess || INERT_PROGRAMS.has(program)) return;
  const isBuildTool = BUILD_TOOLS.has(program);
  const what = isBuildTool ? `\`${program}\`` : `\`${written}\`, which may run what it finds there`;
  reach(step, { kind: isBuildTool ? "code" : "unread", what, at: at() }, step.runner.workspace.codeAt("."));
}
