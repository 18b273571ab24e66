// Works out which of a command's arguments are run as code, such as the text after `bash -c` or `node -e`.

import * as programs from "../tables/programs.js";
import { type Mark, union } from "../taint.js";
import { resolve } from "../workspace.js";
import { carried, type Invocation, isOption, nameOf, type Piece } from "./invocation.js";

/** A word with a slash or an extension that is no option, such as `./run` or `build.py`. */
const SCRIPT_FILE = /^[^-].*(\/|\.\w+$)/;

// The options of `jq` and `yq`.
const TAKES_ONE_WORD = /^(--indent|-[LopI])$/;
const TAKES_TWO_WORDS = /^--(arg|argjson|slurpfile|rawfile)$/;
const YQ_SUBCOMMAND = /^(e|eval|ea|eval-all)$/;
const QUERY_IS_IN_FILE = /^(-[a-zA-Z]*f|--from-file)$/;

// The options of `awk` and `sed`.
const AWK_SETTING = /^-[vF]$/;
const SCRIPT_FILE_OPTION = /^(-f|--file)$/;
const SCRIPT_TEXT_OPTION = /^(-[a-zA-Z]*e|--expression)$/;

const GH_QUERY_OPTION = /^(-q|--jq)$/;

/** Whether the argument at `index` comes straight after such an option. */
const follows = (option: RegExp, args: Piece[], index: number): boolean => option.test(args[index - 1]?.text ?? "");

/** What an interpreter is told to run. With none of the three, it is the standard input. */
export interface Program {
  inline?: Piece;
  module?: boolean;
  file?: Piece;
}

/** Returns nothing if `name` is not an interpreter. Options after a script or a module belong to that script. */
export function programOf(name: string, args: Piece[]): Program | undefined {
  const option = programs.INTERPRETERS.find(([interpreter]) => interpreter.test(name))?.[1];
  if (!option) return undefined;
  for (const [index, { text, marks }] of args.entries()) {
    if (option.test(text)) return { inline: args[index + 1] ?? { text: "", marks: [] } };
    if (option.test(text.split("=")[0] ?? "")) return { inline: { text, marks } };
    if (text === "-m" && name.startsWith("python")) return { module: true };
    if (text === "-") return {};
    if (SCRIPT_FILE.test(text) && !follows(programs.TAKES_A_VALUE, args, index)) return { file: args[index] };
  }
  return { file: args.find((arg, index) => !isOption(arg) && !follows(programs.TAKES_A_VALUE, args, index)) };
}

/** The program of `jq` or `yq`: the first operand, past the names and values that options take. */
export function queryIn(args: Piece[]): Piece | undefined {
  const isTaken = (index: number): boolean =>
    follows(TAKES_ONE_WORD, args, index) ||
    follows(TAKES_TWO_WORDS, args, index) ||
    follows(TAKES_TWO_WORDS, args, index - 1);
  return args.find((arg, index) => !isOption(arg) && !isTaken(index) && !YQ_SUBCOMMAND.test(arg.text));
}

/** The values of these options, as in `-e VALUE` and `--expression=VALUE`. */
function valuesOf(args: Piece[], option: RegExp): Piece[] {
  return args.filter((arg, index) =>
    isOption(arg) ? option.test(arg.text.split("=")[0] ?? "") : follows(option, args, index),
  );
}

/** The marks of all that a command runs as code. */
export function codeGivenTo({ program, args, stdin, step, folder }: Invocation, name: string): Mark[] {
  // To run a file is to run both its name and what was written to it.
  const run = (file: Piece): Mark[] => union(file.marks, step.runner.workspace.writtenTo(resolve(folder, file.text)));
  // Make expands a variable of its command line, and so runs any `$(shell …)` in its value.
  if (name === "make") return carried(args);
  if (programs.EVALUATORS.has(name)) return union(carried(args), name === "ssh" ? [] : stdin);
  if (programs.SCRIPTED_FILTERS.has(name)) {
    const script = args.find((arg, index) => !isOption(arg) && !follows(AWK_SETTING, args, index));
    const files = valuesOf(args, SCRIPT_FILE_OPTION).map(run);
    return union(script?.marks ?? [], carried(valuesOf(args, SCRIPT_TEXT_OPTION)), ...files);
  }
  if (programs.QUERY_FILTERS.has(name)) {
    const query = queryIn(args);
    const isFile = args.some(({ text }) => QUERY_IS_IN_FILE.test(text));
    return query && isFile ? run(query) : (query?.marks ?? []);
  }
  if (name === "gh") return carried(valuesOf(args, GH_QUERY_OPTION));
  const given = programOf(name, args);
  if (given?.module) return args[args.findIndex(({ text }) => text === "-m") + 1]?.marks ?? [];
  if (given) return given.inline?.marks ?? (given.file ? run(given.file) : stdin);

  const introducer = programs.COMMAND_ARGUMENTS.get(name);
  const commands = introducer ? args.filter((_, index) => follows(introducer, args, index)) : [];
  const ofProgram = program.text.includes("/") ? run(program) : program.marks;
  return union(ofProgram, carried(commands), nestedInlineProgram(args)?.marks ?? []);
}

/** The text for an interpreter that is itself an argument, as in `docker run IMAGE sh -c TEXT` and `uv run python -c TEXT`. */
function nestedInlineProgram(args: Piece[]): Piece | undefined {
  // As an argument, `.` or `source` is a folder.
  const isInterpreter = (name: string): boolean => name !== "." && name !== "source" && !!programOf(name, []);
  const position = args.findIndex((arg) => isInterpreter(nameOf(arg)));
  const interpreter = args[position];
  return interpreter && programOf(nameOf(interpreter), args.slice(position + 1))?.inline;
}
