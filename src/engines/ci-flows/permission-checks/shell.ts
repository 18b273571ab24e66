// Runs a shell script that checks the actor's permission, to see whether an outsider can get through it.
//
//   level=$(gh api repos/$REPO/collaborators/$GITHUB_ACTOR/permission --jq .permission)
//   if [ "$level" != admin ]; then exit 1; fi
//
// The first line starts one path for each answer that GitHub could give about an outsider. Here every path ends in `exit 1`,
// so the step keeps outsiders out. Where a test cannot be decided, both branches are taken. Only this small part of the shell
// is understood, and anything else that could change the outcome throws `NotFollowed`.
import { type Command, type Pipeline, parseScript, type Script, type Word } from "../../../base/text/shell.js";
import { branchesOf } from "../shell/validation.js";
import { INERT_PROGRAMS } from "../tables/programs.js";
import {
  ACTOR,
  inSequence,
  NotFollowed,
  OUTSIDER_PERMISSIONS,
  PASTED,
  type Path,
  startOf,
  withOutput,
  withVariable,
} from "./path.js";

/** A path, with a `status` that says whether the last command succeeded, if that is known. */
type ShellPath = Path<string> & { status?: boolean };

const ASKS_FOR_PERMISSION = new RegExp(
  `^gh api .*\\S*/collaborators/${ACTOR}/permission .*(--jq|-q) \\.(permission|role_name)$`,
);
/** Built-ins that end the script or set a variable. */
const CHANGES_STATE = /^(exit|return|read|mapfile|readarray|export|local|declare|readonly|unset|let|trap|\(\()$/;
const SETS_OUTPUT_OR_VARIABLE = /GITHUB_OUTPUT|::set-output|printf -v/;
/** The operators of `[ … ]`, the loosest first. One side that comes out as `decisive` settles the result. */
const CONNECTIVES = [
  { spellings: ["||", "-o"], decisive: true },
  { spellings: ["&&", "-a"], decisive: false },
];
/** What `gh` prints when the request fails. */
const FAILURES = ["", '{"message":"Not Found"}'];

export function shellPaths(script: string, env: ReadonlyMap<string, string>): Path<unknown>[] {
  return run(parseScript(script), startOf(env));
}

function run(script: Script, start: ShellPath): ShellPath[] {
  return inSequence(start, script, (pipeline, path) => {
    if (pipeline.after === "") return runPipeline(pipeline, path);
    // What follows `&&` runs only after a success, and what follows `||` only after a failure.
    const neededStatus = pipeline.after !== "||";
    if (path.status === neededStatus) return runPipeline(pipeline, path);
    const skipped = { ...path, status: !neededStatus };
    return path.status === undefined ? [skipped, ...runPipeline(pipeline, path)] : [skipped];
  });
}

/** Replaces a word's variables by their values. `PASTED` marks text that is not known. */
function expand({ text, variables }: Word, path: ShellPath): string {
  if (variables.length === 0) return text;
  return text.replace(/\$(\w+)|\$\{(\w+)\}/g, (_, bare, braced) => path.variables.get(bare ?? braced) ?? PASTED);
}

const isKnown = (text: string): boolean => !/[$`]/.test(text) && !text.includes(PASTED);

function runPipeline({ commands }: Pipeline, path: ShellPath): ShellPath[] {
  const [command] = commands as [Command];
  if (commands.length > 1) {
    for (const each of commands) requireInert(each);
    return [{ ...path, status: undefined }];
  }
  const negates = command.keywords.includes("!");
  return runCommand(command, path).map((after) =>
    negates && after.status !== undefined ? { ...after, status: !after.status } : after,
  );
}

/** A command may be stepped over only if it cannot end the script, set a variable or write an output. */
function requireInert({ body, words, source }: Command): void {
  const name = words[0]?.text ?? "";
  if (body || !INERT_PROGRAMS.has(name) || CHANGES_STATE.test(name) || SETS_OUTPUT_OR_VARIABLE.test(source))
    throw new NotFollowed();
}

/** Of the compound commands, only `{ … }` and an `if` without `elif` are understood. */
function runCompound({ opener, writes }: Command, body: Script, path: ShellPath): ShellPath[] {
  const branches = opener === "if" ? branchesOf(body) : undefined;
  if (writes.length > 0 || (opener !== "{" && !branches)) throw new NotFollowed();
  if (!branches) return run(body, path);
  if (branches.otherwise.some(({ commands }) => commands[0]?.keywords.includes("elif"))) throw new NotFollowed();
  return run([branches.test], path).flatMap((tested) => [
    ...(tested.status === false ? [] : run(branches.taken, tested)),
    ...(tested.status === true ? [] : run(branches.otherwise, { ...tested, status: true })),
  ]);
}

function runCommand(command: Command, path: ShellPath): ShellPath[] {
  const { body, words, writes } = command;
  if (body) return runCompound(command, body, path);
  if (words.length === 0 && writes.length === 0) return [path];
  const [name = "", ...args] = words.map((word) => expand(word, path));
  const [, variable, value = ""] = /^(\w+)=(.*)$/s.exec(name) ?? [];
  if (variable && args.length === 0) {
    return valuesOf(words[0] as Word, value, path).map((each) => ({
      ...withVariable(path, variable, each),
      status: undefined,
    }));
  }
  if (name === "exit") return [{ ...path, ended: true, failed: /^[1-9]\d?$/.test(args[0] ?? "") }];
  if (name === "[[" || name === "[") return [{ ...path, status: test(args.slice(0, -1)) }];
  const [, output, written = ""] = /^([\w-]+)=(.*)$/.exec(args.join(" ")) ?? [];
  if (name === "echo" && output && writes.some(({ text }) => text.includes("GITHUB_OUTPUT"))) {
    // What is not known may hold line breaks, and so set any output.
    if (!isKnown(written)) throw new NotFollowed();
    return [{ ...withOutput(path, output, written), status: true }];
  }
  requireInert(command);
  return [{ ...path, status: undefined }];
}

/** The values that an assignment may give. For `$(gh api … || echo none)`, that is every answer about an outsider. */
function valuesOf({ scripts }: Word, written: string, path: ShellPath): string[] {
  const [request, fallback, ...rest] = scripts[0] ?? [];
  const lineOf = (pipeline: Pipeline): string =>
    pipeline.commands.flatMap(({ words }) => words.map((word) => expand(word, path))).join(" ");
  const isOneSubstitution = scripts.length === 1 && /^\$\(.*\)$/s.test(written) && rest.length === 0;
  if (!request || !isOneSubstitution || !ASKS_FOR_PERMISSION.test(lineOf(request)))
    return [isKnown(written) ? written : PASTED];
  const otherwise = fallback ? (/^echo (\w*)$/.exec(lineOf(fallback))?.[1] ?? PASTED) : "";
  return [...OUTSIDER_PERMISSIONS, ...FAILURES.map((printed) => printed + otherwise)];
}

/** The result of `[ … ]`, or nothing if it is not known. */
function test(words: string[]): boolean | undefined {
  for (const { spellings, decisive } of CONNECTIVES) {
    const at = words.findIndex((word) => spellings.includes(word));
    if (at < 0) continue;
    const sides = [test(words.slice(0, at)), test(words.slice(at + 1))];
    if (sides.includes(decisive)) return decisive;
    return sides.includes(undefined) ? undefined : !decisive;
  }
  const [left = "", operator = "", right = ""] = words;
  const isComparison = words.length === 3 && ["=", "==", "!="].includes(operator);
  // Anything but letters on the right may be a pattern, or not be known.
  const isPlainWord = /^[a-z]*$/i.test(right);
  if (!isComparison || !isPlainWord || !isKnown(left) || left.includes(ACTOR)) return undefined;
  return operator === "!=" ? left !== right : left === right;
}
