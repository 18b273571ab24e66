// Recognises shell commands and file edits by which an agent would skip the gate. It is meant to stop a habit, not a
// determined attacker: the check that counts is the one on the pull request.
import path from "node:path";
import { filesInPatch } from "./event.js";
import { skipByGit } from "./guard-git.js";
import { ASSIGNMENT, commandsIn, DECLARERS, type SimpleCommand } from "./shell.js";

const KEYWORDS = ["if", "then", "elif", "else", "while", "until", "do", "!", "{"];
/** Programs that run the rest of their arguments, and their options that take a value. */
const WRAPPERS: Record<string, string[]> = {
  env: ["-u", "-C"],
  sudo: ["-u", "-g"],
  nice: ["-n"],
  xargs: ["-n", "-I", "-P", "-L", "-d"],
  timeout: ["-s", "-k"],
  npx: ["-p", "--package"],
  pnpm: ["-C", "--dir", "--filter"],
  ...Object.fromEntries(
    [
      "command",
      "builtin",
      "exec",
      "time",
      "nohup",
      "stdbuf",
      "cross-env",
      "npm",
      "pnpx",
      "yarn",
      "bun",
      "bunx",
      "node",
    ].map((name) => [name, []]),
  ),
};
const RUNS_ITS_VALUE = ["npx -c", "npx --call", "env -S"];
const WRAPPER_ARGUMENT = /^(-|\d|(x|dlx|run|start)$)/;
const ALTERS_ALL = /^(rm|mv|chmod|unlink|truncate|tee|touch|(Set|Add|Clear)-Content|Out-File|(New|Remove|Move)-Item)$/i;
const MAX_DEPTH = 8;
const SHELLS = ["sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"];
/** An assignment to the environment that switches off husky, simple-git-hooks, lefthook, pre-commit or git's own hooks. */
const SWITCHES_OFF =
  /^(\$env:)?(HUSKY=0$|HUSKY_SKIP_HOOKS=|SKIP_SIMPLE_GIT_HOOKS=1$|LEFTHOOK=(0|false)$|(SKIP|LEFTHOOK_EXCLUDE)=.*proviso|GIT_CONFIG_(KEY_\d+|PARAMETERS)=.*core\.hookspath)/i;
/** The files that make the hooks run. They are untracked, so no commit would show a change to them. */
const HOOK_FILES =
  /(^|[\\/])(\.git[\\/](hooks([\\/]|$)|config$|proviso([\\/](ledger|hooks|husky|run$|dispatch$|standby$)|[\\/]?$))|\.husky[\\/]_([\\/]|$)|husky[\\/]init\.sh$)/;
const HOOK_SCRIPTS = /(^|\/)\.husky\/?(\*|pre-commit|pre-merge-commit|commit-msg|pre-push)?$/;
/** What a command line does to skip the gate, if anything. */
export function skipIn(text: string, depth = 0): string | undefined {
  if (depth > MAX_DEPTH) return undefined;
  for (const command of commandsIn(text)) {
    const found = skipBy(command, depth);
    if (found) return found;
  }
  return undefined;
}

export function skipByWriting(file: string): string | undefined {
  return HOOK_FILES.test(file) ? `writing \`${file}\` changes how the git hooks run` : undefined;
}

function programOf(word: string): string {
  return word.replace(/^.*[\\/]/, "").replace(/\.(exe|cmd|js)$/i, "");
}

/** What a command prints, where the text itself says so. */
function outputOf(command: SimpleCommand | undefined): string {
  const [first = "", ...args] = command?.words ?? [];
  const program = programOf(first);
  if (program === "cat") return command?.input.join("\n") ?? "";
  if (program !== "echo" && program !== "printf") return "";
  const text = program === "echo" ? args.join(" ").replace(/^(-[neE]+ )+/, "") : args.join("\n");
  return text.replaceAll("\\n", "\n");
}

/** A command's program and arguments, after the assignments and the programs that only run the rest of the line. */
function unwrapped(words: string[]): string[] {
  let wrapper: string[] | undefined;
  for (let at = 0; at < words.length; at++) {
    const word = words[at] as string;
    if (wrapper && RUNS_ITS_VALUE.includes(`${words[at - 1]} ${word}`)) return ["eval", ...words.slice(at + 1)];
    const isPrefix = ASSIGNMENT.test(word) || KEYWORDS.includes(word) || (wrapper && WRAPPER_ARGUMENT.test(word));
    if (Object.hasOwn(WRAPPERS, programOf(word))) wrapper = WRAPPERS[programOf(word)];
    else if (wrapper?.includes(word)) at++;
    else if (!isPrefix) return words.slice(at);
  }
  return [];
}

/** The arguments that may be files which a program changes. */
function alteredBy(program: string, args: string[]): string[] {
  const inPlace = ["sed", "perl"].includes(program) && args.some((arg) => /^-(p?i|-in-place)/.test(arg));
  if (inPlace || ALTERS_ALL.test(program)) return args;
  return ["cp", "ln"].includes(program) ? args.slice(-1) : [];
}

/** The files that a command line plainly writes, from the folder that it starts in. */
export function filesWrittenBy(text: string, depth = 0): string[] {
  let folder = ".";
  return commandsIn(text).flatMap(({ words, writes, input }) => {
    const [first = "", ...args] = unwrapped(words);
    const program = programOf(first);
    const fromStart = (file: string): string => (path.isAbsolute(file) ? file : path.join(folder, file));
    if (program === "cd") folder = fromStart(args[0] ?? ".");
    const script = SHELLS.includes(program) && depth < MAX_DEPTH ? scriptIn(args) : undefined;
    const files = [
      ...writes.filter((file) => !/^(\d$|-$|\/dev\/)/.test(file)),
      ...alteredBy(program, args).filter((arg) => !arg.startsWith("-")),
      ...(program === "apply_patch" ? filesInPatch([...args, ...input].join("\n")) : []),
      ...(script ? filesWrittenBy(script, depth + 1) : []),
    ];
    return files.map(fromStart);
  });
}

/** What a shell is told to run, as in `bash -c SCRIPT`. */
function scriptIn(args: string[]): string | undefined {
  const flag = args.findIndex((arg) => /^(-[a-z]*c|-command|\/c)$/i.test(arg));
  return flag < 0 ? undefined : args.slice(flag + 1).join(" ");
}

function runsApprove(program: string, args: string[]): boolean {
  // The program may be a path, a package with a version, or the substitution that the hooks themselves use.
  const isProviso = /^proviso(-gate)?(@|$)|^\$\(.*proviso/.test(program);
  const wantsHelp = args.some((arg) => /^(-h|--help)$/.test(arg));
  return isProviso && args.find((arg) => arg !== "--") === "approve" && !wantsHelp;
}

function postsApproval(program: string, args: string[]): boolean {
  const postsComment = program === "gh" && /^(pr comment|pr review|issue comment|api)/.test(args.join(" "));
  return postsComment && args.some((arg) => /(^|=|\n)\s*\/proviso (approve|override)/.test(arg));
}

function skipBy({ words, writes, input, after }: SimpleCommand, depth: number): string | undefined {
  const [first = "", ...args] = unwrapped(words);
  const program = programOf(first);
  const switchedOff = words.slice(0, words.length - args.length).find((word) => SWITCHES_OFF.test(word));
  if (switchedOff) return `\`${switchedOff}\` switches the git hooks off`;
  const written = writes.map(skipByWriting).find(Boolean);
  if (written) return written;
  // PowerShell allows spaces in an assignment.
  if (/^\$env:/i.test(first) && SWITCHES_OFF.test(words.join(""))) return `\`${first}\` switches the git hooks off`;
  if (program === "git") return skipByGit(args, (text) => skipIn(text, depth + 1));
  if (program === "eval") return skipIn(args.join(" "), depth + 1);
  if (SHELLS.includes(program)) {
    const script = scriptIn(args);
    if (script !== undefined) return skipIn(script, depth + 1);
    // Given a script, the shell hands its input on, and does not run it.
    const runsInput = args.includes("-s") || args.every((arg) => arg.startsWith("-") || arg === "pipefail");
    return runsInput ? skipIn([...input, outputOf(after)].join("\n"), depth + 1) : undefined;
  }
  if (DECLARERS.includes(program)) {
    const setting = args.find((arg) => SWITCHES_OFF.test(arg));
    return setting && `\`${setting}\` switches the git hooks off`;
  }
  if (runsApprove(program, args)) return "`proviso approve` is an owner's act";
  if (postsApproval(program, args)) return "`/proviso approve` is an owner's act";
  if (["lefthook", "pre-commit", "husky"].includes(program) && args[0] === "uninstall")
    return `\`${program} uninstall\` removes the git hooks`;
  const harmed = alteredBy(program, args).find(
    (arg) => HOOK_FILES.test(arg) || (["rm", "mv"].includes(program) && HOOK_SCRIPTS.test(arg)),
  );
  const makesExecutable = program === "chmod" && /\+x$|^0?7/.test(args[0] ?? "");
  return harmed && !makesExecutable ? `\`${program}\` on \`${harmed}\` changes how the git hooks run` : undefined;
}
