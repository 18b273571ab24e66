// PowerShell scripts are read with the shell's parser. This file handles the few differences that matter for following
// text.

import type { Command } from "../../../base/text/shell.js";
import { reach } from "../run.js";
import { ofKind, union } from "../taint.js";
import { carried, type Piece } from "./invocation.js";
import type { Shell } from "./shell.js";

/** Rewrites PowerShell's escapes as the shell's, keeping every character at its offset. */
export function asShellText(script: string): string {
  return script
    .replaceAll("\\", "/")
    .replace(/`(.)/gs, (_, escaped: string) => (/[\n"$]/.test(escaped) ? `\\${escaped}` : "  "));
}

/** Commands that write their input, or their other arguments, to a file. */
export const FILE_WRITERS: RegExp = /^(tee|tee-object|out-file|add-content|set-content|ac)$/;

/** `[IO.File]::AppendAllText($env:GITHUB_ENV, $text)`, with the file as its group. */
const WRITING_METHOD: RegExp = /::(?:Append|Write)All(?:Text|Lines)\(\s*([^,]+),/i;

const COMPILING_METHOD: RegExp = /\[scriptblock\]::create\(|\.(InvokeScript|ExpandString)\(/i;

/** A statement that starts with a string or a variable is a value, and is printed. */
const VALUE: RegExp = /^(@?["']|\$)/;

/** PowerShell can write a file, or compile a script, by a method of .NET. */
export function callMethod(shell: Shell, command: Command): void {
  const { source } = command;
  const names = [...source.matchAll(/\$\{?(?:env:)?(\w+)/gi)].map(([, name]) => shell.variables.get(name as string));
  const marks = union(...names);
  const file = WRITING_METHOD.exec(source)?.[1];
  if (file !== undefined)
    shell.write(file, [{ text: source.split(",")[1]?.replace(/^\s*"/, "") ?? "", marks }], command);
  if (COMPILING_METHOD.test(source))
    reach(shell.step, { kind: "eval", what: "a script block", at: shell.placeOf(command) }, ofKind(marks, "text"));
}

/** PowerShell's assignments, and its statements that are only a value. Returns nothing for a command. */
export function evaluateExpression(
  shell: Shell,
  command: Command,
  words: Piece[],
  stdin: Piece[],
  certain: boolean,
): Piece[] | undefined {
  const [assignment, scope, name, appends] = /^\$(env:)?(\w+)\s*(\+?)=(?!=)\s*/i.exec(command.source) ?? [];
  if (assignment && name) {
    const source = command.source.slice(assignment.length);
    const rest = words.slice(words.findIndex(({ text }) => text.includes("=")) + 1);
    const isValue = VALUE.test(source) || !/^[A-Za-z.]/.test(source) || !/=\s/.test(assignment);
    const value = isValue
      ? [...(rest.length > 0 ? [] : words), ...rest]
      : shell.simple({ ...command, source }, rest, stdin, false);
    shell.variables.assign(name, carried(value), certain && !appends && rest.length > 0);
    if (scope) shell.variables.export(name);
    return [];
  }
  const isCalled = /(^|[^&])&\s*$/.test(shell.pasted.text.slice(Math.max(0, command.offset - 4), command.offset));
  if (!VALUE.test(command.source) || isCalled) return undefined;
  return [{ text: words.map(({ text }) => text).join(" "), marks: carried(words) }];
}
