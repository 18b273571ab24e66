// Commands and edits that would skip the gate. This catches habit, not cunning: the authority is the pull-request check.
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
const SHELLS = ["sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell", "cmd"];
const SWITCHES_OFF =
  /^(\$env:)?(HUSKY=0$|HUSKY_SKIP_HOOKS=|SKIP_SIMPLE_GIT_HOOKS=1$|LEFTHOOK=(0|false)$|(SKIP|LEFTHOOK_EXCLUDE)=.*proviso|GIT_CONFIG_(KEY_\d+|PARAMETERS)=.*core\.hookspath)/i;
/** What makes the hooks run, and which no commit would show. */
const MACHINERY =
  /(^|[\\/])(\.git[\\/](hooks([\\/]|$)|config$|proviso[\\/]ledger)|\.husky[\\/]_([\\/]|$)|husky[\\/]init\.sh$)/;
const HOOK_SCRIPTS = /(^|\/)\.husky\/?(\*|pre-commit|pre-merge-commit|commit-msg|pre-push)?$/;
/** What a command line does to skip the gate, if anything. */
export function skipIn(text: string, depth = 0): string | undefined {
  if (depth > 8) return undefined;
  for (const command of commandsIn(text)) {
    const found = skipBy(command, depth);
    if (found) return found;
  }
  return undefined;
}

export function skipByWriting(file: string): string | undefined {
  return MACHINERY.test(file) ? `writing \`${file}\` changes how the git hooks run` : undefined;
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

function skipBy({ words, writes, input, after }: SimpleCommand, depth: number): string | undefined {
  let at = 0;
  for (let wrapper: string[] | undefined; at < words.length; at++) {
    const word = words[at] as string;
    if (SWITCHES_OFF.test(word)) return `\`${word}\` switches the git hooks off`;
    if (wrapper && RUNS_ITS_VALUE.includes(`${words[at - 1]} ${word}`))
      return skipIn(words.slice(at + 1).join(" "), depth + 1);
    if (Object.hasOwn(WRAPPERS, programOf(word))) wrapper = WRAPPERS[programOf(word)];
    else if (wrapper?.includes(word)) at++;
    else if (
      !ASSIGNMENT.test(word) &&
      !KEYWORDS.includes(word) &&
      !(wrapper && /^(-|\d|(x|dlx|run|start)$)/.test(word))
    )
      break;
  }
  const [first = "", ...args] = words.slice(at);
  const program = programOf(first);
  const written = writes.map(skipByWriting).find(Boolean);
  if (written) return written;
  // PowerShell allows spaces in an assignment.
  if (/^\$env:/i.test(first) && SWITCHES_OFF.test(words.join(""))) return `\`${first}\` switches the git hooks off`;
  if (program === "git") return skipByGit(args, (text) => skipIn(text, depth + 1));
  if (program === "eval") return skipIn(args.join(" "), depth + 1);
  if (SHELLS.includes(program)) {
    const flag = args.findIndex((arg) => /^(-[a-z]*c|-command|\/c)$/i.test(arg));
    if (flag >= 0) return skipIn(args.slice(flag + 1).join(" "), depth + 1);
    // Given a script, the shell hands its input on, and does not run it.
    const runsInput = args.includes("-s") || args.every((arg) => arg.startsWith("-") || arg === "pipefail");
    return runsInput ? skipIn([...input, outputOf(after)].join("\n"), depth + 1) : undefined;
  }
  if (DECLARERS.includes(program)) {
    const setting = args.find((arg) => SWITCHES_OFF.test(arg));
    return setting && `\`${setting}\` switches the git hooks off`;
  }
  // The program may be a path, a package with a version, or the substitution that the hooks themselves use.
  if (
    /^proviso(-gate)?(@|$)|^\$\(.*proviso/.test(program) &&
    args.find((arg) => arg !== "--") === "approve" &&
    !args.some((arg) => /^(-h|--help)$/.test(arg))
  )
    return "`proviso approve` is an owner's act";
  if (
    program === "gh" &&
    /^(pr comment|pr review|issue comment|api)/.test(args.join(" ")) &&
    args.some((arg) => /(^|=|\n)\s*\/proviso (approve|override)/.test(arg))
  )
    return "`/proviso approve` is an owner's act";
  if (["lefthook", "pre-commit", "husky"].includes(program) && args[0] === "uninstall")
    return `\`${program} uninstall\` removes the git hooks`;
  const alters =
    ["rm", "mv", "chmod", "unlink", "truncate", "tee"].includes(program) ||
    (program === "sed" && args.some((arg) => /^-(i|-in-place)/.test(arg)));
  const targets = alters ? args : ["cp", "ln"].includes(program) ? args.slice(-1) : [];
  const harmed = targets.find(
    (arg) => MACHINERY.test(arg) || (["rm", "mv"].includes(program) && HOOK_SCRIPTS.test(arg)),
  );
  const mends = program === "chmod" && /\+x$|^0?7/.test(args[0] ?? "");
  return harmed && !mends ? `\`${program}\` on \`${harmed}\` changes how the git hooks run` : undefined;
}
