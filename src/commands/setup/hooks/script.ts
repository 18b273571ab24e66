// Finds and inserts the lines that call Proviso in a hook's shell script.
import type { LocalHook } from "../../../base/platform/hook-names.js";

const MARK = "# Proviso judges what is about to be committed or pushed.";
const SHELL = /^#!.*\b(sh|bash|dash|zsh|ksh)\b/;
/** A shebang, comments, options, and the line by which husky 5 to 8 starts its scripts again. */
const PREAMBLE = /^\s*(#.*|set -\w+( \w+)?|\. .*_\/husky\.sh"?)?\s*$/;

function callPattern(hook: LocalHook): RegExp {
  return new RegExp(`^[^#\\r\\n]*proviso.*\\bhook ${hook}(?![\\w-])`, "m");
}

export function callsProviso(script: string, hook: LocalHook): boolean {
  return callPattern(hook).test(script);
}

/** Nothing of the project's own runs before Proviso, so the hook can be tried without side effects. */
export function callsProvisoFirst(script: string, hook: LocalHook): boolean {
  const first = script.split(/\r?\n/).find((line) => !PREAMBLE.test(line) && !line.startsWith("proviso_refs="));
  return first !== undefined && callsProviso(first, hook);
}

/** A line of Proviso's own that starts the installed copy directly fails in a worktree that has none. */
export function withLauncher(script: string, command: string): string {
  const direct =
    /(?<=^|\| )([\w@./-]*node_modules\/\.bin\/proviso|"\$\(git config proviso\.command \|\| echo proviso\)")(?= hook )/gm;
  return script.includes(MARK) ? script.replace(direct, () => command) : script;
}

export function isShellScript(script: string): boolean {
  return !script.includes("\0") && (!script.startsWith("#!") || SHELL.test(script));
}

/** The lines that call Proviso. If the script goes on (`followed`), `pre-push` has to pass its standard input on. */
export function callOf(command: string, hook: LocalHook, followed: boolean): string[] {
  const call = `${command} hook ${hook}${hook.endsWith("-commit") ? "" : ' "$@"'}`;
  if (hook !== "pre-push" || !followed) return [`${call} || exit $?`];
  return [
    "proviso_refs=$(cat)",
    `printf '%s\\n' "$proviso_refs" | ${call} || exit $?`,
    '[ -z "$proviso_refs" ] || exec <<PROVISO_REFS',
    "$proviso_refs",
    "PROVISO_REFS",
  ];
}

/** Proviso goes first, since a script may end in `exit` or `exec`. A shell cannot run CRLF, so line ends become LF. */
export function withProviso(script: string, command: string, hook: LocalHook): string {
  const lines = script.split(/\r?\n/);
  const body = lines.findIndex((line) => !PREAMBLE.test(line));
  if (body < 0)
    return `${[script.trim().replaceAll("\r", ""), MARK, ...callOf(command, hook, false)].filter(Boolean).join("\n")}\n`;
  // Comments just above the first command are about that command.
  const at = lines.slice(0, body).findLastIndex((line) => !/^\s*#(?!!)/.test(line)) + 1;
  return [...lines.slice(0, at), MARK, ...callOf(command, hook, true), "", ...lines.slice(at)].join("\n");
}

export function quoted(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
