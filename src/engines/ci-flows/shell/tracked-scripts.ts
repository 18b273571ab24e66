// The code of the repository that a command starts: a script, a task of `package.json`, or a recipe of a Makefile.
import path from "node:path";
import { scriptsIn } from "../../../code/settings/scripts.js";
import type { YamlNode } from "../document.js";
import { trackedAt } from "../unread-code.js";
import { resolve } from "../workspace.js";
import { programOf } from "./evaluation.js";
import { type Invocation, isOption, nameOf, optionValue, type Piece } from "./invocation.js";

export type Language = "shell" | "powershell" | "javascript" | "make" | "other";

export interface TrackedCode {
  language: Language;
  /** The file that holds it. */
  part: YamlNode;
  /** The code itself, which may be only a part of the file. */
  text: string;
  args: Piece[];
  folder: string;
  /** It runs in the calling shell, and so shares its variables. */
  sourced?: boolean;
}

const LANGUAGES: [hint: RegExp, language: Language][] = [
  [/^((ba|z|da|k)?sh|source|\.)$/, "shell"],
  [/^(pwsh|powershell|ps1)$/, "powershell"],
  [/^(node|tsx|ts-node|bun|deno|[cm]?[jt]s)$/, "javascript"],
];
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
const IN_OTHER_PACKAGES = /^(-(r|w|ws|F)|--(recursive|filter|workspaces?)(=.*)?|workspaces?)$/;

const languageOf = (hint: string): Language => LANGUAGES.find(([name]) => name.test(hint))?.[1] ?? "other";

/** Returns nothing if the command starts no tracked code that can be read. */
export function trackedCodeOf(call: Invocation): TrackedCode | undefined {
  const name = nameOf(call.program);
  if (name === "make") return makefileOf(call);
  return (PACKAGE_MANAGER.test(name) ? taskOf(call) : undefined) ?? scriptOf(withoutLauncher(call));
}

/** `npx tsx a.ts`, `uv run python a.py` and `bun run a.ts` start what `tsx a.ts` and the like do. */
function withoutLauncher(call: Invocation): Invocation {
  const name = nameOf(call.program);
  if (!/^(npx|pnpm|yarn|bunx|bun|deno|uv|poetry)$/.test(name)) return call;
  const start = call.args.findIndex((arg) => !isOption(arg) && !/^(run|exec|dlx)$/.test(arg.text));
  const [program, ...args] = start < 0 ? [] : call.args.slice(start);
  if (!program) return call;
  const isFile = /\.\w+$/.test(program.text) && !program.text.includes("/");
  return { ...call, program: isFile ? { ...program, text: `./${program.text}` } : program, args };
}

function read({ step, folder }: Invocation, written: string): YamlNode | undefined {
  // A script names its neighbours by way of its own folder: `"$(dirname "$0")/lib.sh"`.
  const neighbour = step.script && /^\$.*?[)}\w]\/([^$()]*)$/.exec(written)?.[1];
  const beside = neighbour && path.posix.join(path.posix.dirname(step.script?.at.file ?? ""), neighbour);
  const file = trackedAt(step, resolve(folder, written)) ?? (beside ? trackedAt(step, beside) : undefined);
  return file === undefined ? undefined : step.runner.trace.readScript(file);
}

function scriptOf(call: Invocation): TrackedCode | undefined {
  const { program, args, folder } = call;
  const name = nameOf(program);
  const interpreted = programOf(name, args);
  const file = interpreted ? interpreted.file : program.text.includes("/") && program;
  const part = file ? read(call, file.text) : undefined;
  if (!file || !part) return undefined;
  const shebang = /^#!\s*\S*\/(?:env\s+(?:-S\s+)?)?(\w+)/.exec(part.text)?.[1];
  const hint = interpreted ? name : (shebang ?? (path.posix.extname(file.text).slice(1) || "sh"));
  const own = args.slice(args.indexOf(file) + 1);
  return { language: languageOf(hint), part, text: part.text, args: own, folder, sourced: /^(source|\.)$/.test(name) };
}

function taskOf(call: Invocation): TrackedCode | undefined {
  const { args, step } = call;
  if (args.some(({ text }) => IN_OTHER_PACKAGES.test(text))) return undefined;
  const elsewhere = optionValue(args, /^(-C|--prefix|--cwd|--dir)$/);
  const folder = resolve(call.folder, elsewhere ?? ".");
  const task = args.find((arg) => !isOption(arg) && arg.text !== elsewhere && !/^run(-script)?$/.test(arg.text));
  const part = task && read({ ...call, folder }, "package.json");
  const scripts = part && scriptsIn(step.runner.trace.snapshot, part.at.file);
  if (!task || !part || !scripts?.has(task.text) || /^(install|ci|add|publish|version|pack)$/.test(task.text))
    return undefined;
  // The package manager quotes the arguments, and puts them at the end of the task's own command.
  const commands = [scripts.get(`pre${task.text}`), `${scripts.get(task.text)} "$@"`, scripts.get(`post${task.text}`)];
  const own = args.slice(args.indexOf(task) + 1).filter(({ text }) => text !== "--");
  return { language: "shell", part, text: commands.filter(Boolean).join("\n"), args: own, folder };
}

function makefileOf(call: Invocation): TrackedCode | undefined {
  const { args } = call;
  const folder = resolve(call.folder, optionValue(args, /^(-C|--directory)$/) ?? ".");
  const named = optionValue(args, /^(-f|--file|--makefile)$/);
  for (const name of named === undefined ? ["GNUmakefile", "makefile", "Makefile"] : [named]) {
    const part = read({ ...call, folder }, name);
    if (part) return { language: "make", part, text: part.text, args, folder };
  }
  return undefined;
}
