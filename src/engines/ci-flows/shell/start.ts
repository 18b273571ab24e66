// Starts a program that is not built into the shell. A script of the repository, or one given inline, is followed.
// Marks that reach any other program are recorded as a gap.

import type { Command } from "../../../base/text/shell.js";
import { mayRunFork } from "../fork-files.js";
import { CHARACTERS_PER_STEP } from "../interpolation.js";
import { readScriptFile } from "../javascript/reader.js";
import { reach } from "../run.js";
import { EVALUATORS, INERT_PROGRAMS, treatsTextAsData } from "../tables/programs.js";
import { ADDRESS_OF_FILES } from "../tables/sources.js";
import { type Mark, ofKind, union, withHop } from "../taint.js";
import { reachUnreadCode } from "../unread-code.js";
import { record } from "../value.js";
import { resolve } from "../workspace.js";
import { POSITIONAL_PARAMETERS } from "./builtins.js";
import { commandsOfFind, invoke } from "./commands.js";
import { programOf } from "./evaluation.js";
import { carried, type Invocation, nameOf, type Piece } from "./invocation.js";
import { runOfMake } from "./make.js";
import type { Shell } from "./shell.js";
import { type TrackedCode, trackedCodeOf } from "./tracked-scripts.js";
import { fetchedByScript, runUnparsedScript } from "./unparsed-script.js";
import { Variables } from "./variables.js";

const MAX_SCRIPT_DEPTH = 6;
const POSIX_SHELL = /^(ba|z|da|k)?sh$/;
/** `$@`, `$*` or `${@…`. */
const ALL_PARAMETERS = /\$\{?[@*]/;
/** An argument of `make` that is an option, a number (as in `-j 4`) or a variable's value. */
const NO_GOAL = /^(-|\d+$)|=/;
const MAKE_OPTION_WITH_PATH = /^(-[Cf]|--(directory|file|makefile))$/;
const MAKE_HELP = 'Read the variable in the recipe\'s shell, as `"$$NAME"`, so that make does not expand it.';

/** Returns what the program prints. */
export function startProgram(
  shell: Shell,
  call: Invocation,
  command: Command,
  stdin: Piece[],
  certain: boolean,
): Piece[] {
  const { program, args } = call;
  const name = nameOf(program);
  const marks = invoke(call);
  const started = name === "find" ? commandsOfFind(call) : [];
  const inner = started.flatMap((words) => shell.simple({ ...command, source: "" }, words, [], false));
  const followed = followTrackedProgram(shell, call, stdin, certain);
  if (followed) return followed;
  const given = union(carried(args), call.stdin);
  if (!INERT_PROGRAMS.has(name)) shell.exports.passToUnreadCode(union(shell.step.given, given));
  if (name === "envsubst") {
    const sink = { kind: "opaque", what: "`envsubst`, which puts any variable into it", at: call.at() } as const;
    if (args.length === 0) reach(shell.step, sink, ofKind(call.stdin, "text"));
    return [{ text: "", marks: union(marks, record(shell.variables.environment()).marks) }];
  }
  if (followInlineProgram(shell, name, args, stdin))
    return [{ text: "", marks: union(marks, ...readByInlineProgram(shell, call, stdin)) }];
  if (!treatsTextAsData(name) && !EVALUATORS.has(name)) recordUnreadProgram(shell, call, given);
  return [{ text: "", marks }, ...inner];
}

/** What a program such as `python -c "…"` may print: the event, what it fetches, and any variable that it names. */
function readByInlineProgram(shell: Shell, { program, args, at }: Invocation, stdin: Piece[]): Mark[][] {
  const code = [...args, ...stdin].map(({ text }) => text).join(" ");
  const words = [...new Set(code.match(/\b[A-Za-z_]\w*/g))];
  const event = words.includes("GITHUB_EVENT_PATH") ? shell.step.runner.trace.payload.eventAt([]).marks : [];
  const fetched = fetchedByScript(shell.step, { what: `a \`${nameOf(program)}\` script`, text: code, at: at() });
  return [event, fetched, ...words.map((word) => shell.variables.get(word))];
}

/** Records all that reaches a program whose code is not read, including the files that its arguments name. */
function recordUnreadProgram(shell: Shell, call: Invocation, given: Mark[]): void {
  const { program, args, folder } = call;
  const { workspace, trace } = shell.step.runner;
  const files = args.map(({ text }) =>
    text.includes("$GITHUB_EVENT_PATH") ? trace.payload.eventAt([]).marks : workspace.unpackedAt(resolve(folder, text)),
  );
  const what = `\`${nameOf(program)}\`, whose code is not read`;
  handToUnreadCode(shell, what, call, union(given, ...files));
  const addresses = args.filter(({ text }) => ADDRESS_OF_FILES.test(text));
  if (addresses.length > 0) mayRunFork(shell.step, what, call.at(), ofKind(carried(addresses), "code"));
}

/** Follows a program that is spelled out for an interpreter. False if there is none. */
function followInlineProgram(shell: Shell, name: string, args: Piece[], stdin: Piece[]): boolean {
  const program = programOf(name, args);
  if (!program || program.file || program.module) return false;
  const lines = program.inline ? [program.inline] : stdin;
  // One that holds an outsider's text is a finding already.
  if (ofKind(carried(lines), "text").length > 0) return true;
  const text = lines.map((line) => line.text).join("\n");
  const after = program.inline ? args.slice(args.indexOf(program.inline) + 1) : args;
  const input = program.inline ? stdin : [];
  if (!POSIX_SHELL.test(name)) {
    const given = carried([...after, ...input]);
    const step = { ...shell.step, env: shell.variables.environment() };
    if (name === "node" && readScriptFile(step, shell.part.holding(text), { exports: shell.exports, given }))
      return true;
    runUnparsedScript(shell.step, { what: `a \`${name}\` script`, text, at: shell.part.at, given }, shell.variables);
    return true;
  }
  shell.inline(text, program.inline ? after.slice(1) : [], input);
  return text !== "";
}

/** Follows code of the repository, and returns what it prints. Returns nothing if it cannot be followed. */
function followTrackedProgram(shell: Shell, call: Invocation, stdin: Piece[], certain: boolean): Piece[] | undefined {
  const code = trackedCodeOf(call);
  if (!code) return undefined;
  const callers = shell.step.scripts ?? [];
  // One file can hold several programs, as a Makefile and a `package.json` do. Only the same one again is a recursion.
  const goals = code.language === "make" ? code.args.map(({ text }) => text) : "";
  const identity = `${code.part.at.file} ${code.text.slice(0, 200)} ${goals}`;
  if (callers.includes(identity) || callers.length >= MAX_SCRIPT_DEPTH) return undefined;
  const env = code.sourced ? shell.step.env : shell.variables.environment();
  const step = { ...shell.step, env, script: code.part, scripts: [...callers, identity] };
  const given = carried([...code.args, ...stdin]);
  const { exports } = shell;
  if (code.language === "javascript") {
    const printed = readScriptFile(step, code.part, { exports, given });
    return printed && [{ text: "", marks: printed }];
  }
  if (code.language === "other") {
    const script = { what: `\`${code.part.at.file}\``, text: code.text, at: call.at(), given };
    const marks = runUnparsedScript(shell.step, script, shell.variables);
    exports.passToUnreadCode(marks);
    return [{ text: "", marks }];
  }
  const text = code.language === "make" ? recipesOf(shell, code, call) : code.text;
  // The parameters of a PowerShell script are not matched with its arguments.
  if (code.language === "powershell")
    reach(shell.step, { kind: "opaque", what: `\`${code.part.at.file}\``, at: call.at() }, ofKind(given, "text"));
  step.runner.trace.spend(shell.part, text.length / CHARACTERS_PER_STEP);
  // A script that is run with `source` shares the variables and functions of the shell that runs it.
  const variables = code.sourced ? shell.variables : new Variables(step);
  const { positional } = variables;
  if (!code.sourced || code.args.length > 0) variables.positional = passedTo(code, call);
  const functions = code.sourced ? shell.functions : new Map();
  const pasted = { text, marksIn: shell.pasted.marksIn };
  const setting = {
    step,
    part: code.part,
    pasted,
    isBash: code.language !== "powershell",
    exports,
    variables,
    functions,
  };
  const printed = shell.child(setting, code.folder).run(text, stdin, certain || !code.sourced);
  variables.positional = positional;
  return printed;
}

/** The shell script that `make` runs for the goals that it is given. */
function recipesOf(shell: Shell, { part, args, text }: TrackedCode, call: Invocation): string {
  const isGoal = (arg: Piece, index: number): boolean =>
    !NO_GOAL.test(arg.text) && !MAKE_OPTION_WITH_PATH.test(args[index - 1]?.text ?? "");
  const goals = args.filter(isGoal).map((arg) => arg.text);
  const { script, expanded, incomplete } = runOfMake(text, goals);
  const environment = shell.variables.environment();
  for (const name of expanded) {
    const sink = {
      kind: "eval",
      what: `\`make\` as \`$(${name})\``,
      at: part.place(`$(${name}`),
      help: MAKE_HELP,
    } as const;
    reach(shell.step, sink, ofKind(environment.get(name.toLowerCase())?.marks ?? [], "text"));
  }
  if (incomplete) handToUnreadCode(shell, `\`${part.at.file}\`, of which a part is not read`, call, []);
  return script;
}

/** Records that code which is not read gets these marks, and the whole environment. */
function handToUnreadCode(shell: Shell, what: string, { at }: Invocation, given: Mark[]): void {
  reachUnreadCode(shell.step, what, at(), given, record(shell.variables.environment()).marks);
}

/** The arguments as the script sees them, with the call on their way. */
function passedTo({ args, part }: TrackedCode, { at }: Invocation): Piece[] {
  const hop = { what: `an argument of \`${part.at.file}\``, at: at() };
  const passed = args.map((arg) => ({ ...arg, marks: withHop(hop, arg.marks) }));
  // A word that is split may fill any position from its own on.
  const first = passed.findIndex(
    ({ splits, text, marks }) => marks.length > 0 && (splits || ALL_PARAMETERS.test(text)),
  );
  if (first < 0) return passed;
  return [
    ...passed.slice(0, first),
    ...Array(POSITIONAL_PARAMETERS).fill({ text: "", marks: carried(passed.slice(first)) }),
  ];
}
