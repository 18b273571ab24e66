// Works out which of a command's arguments are run as code, such as the text after `bash -c` or `node -e`.

import * as programs from "../tables/programs.js";
import { type Mark, union } from "../taint.js";
import { resolve } from "../workspace.js";
import { carried, type Invocation, isOption, nameOf, type Piece } from "./invocation.js";

const SCRIPT_FILE = /^[^-].*(\/|\.\w+$)/;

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
    if (SCRIPT_FILE.test(text) && !programs.TAKES_A_VALUE.test(args[index - 1]?.text ?? ""))
      return { file: args[index] };
  }
  return {
    file: args.find((arg, index) => !isOption(arg) && !programs.TAKES_A_VALUE.test(args[index - 1]?.text ?? "")),
  };
}

/** The program of `jq` or `yq`: the first operand, past the names and values that options take. */
export function queryIn(args: Piece[]): Piece | undefined {
  const isTaken = (index: number): boolean =>
    /^(--indent|-[LopI])$/.test(args[index - 1]?.text ?? "") ||
    args.slice(Math.max(0, index - 2), index).some(({ text }) => /^--(arg|argjson|slurpfile|rawfile)$/.test(text));
  return args.find((arg, index) => !isOption(arg) && !isTaken(index) && !/^(e|eval|ea|eval-all)$/.test(arg.text));
}

/** The values of these options, as in `-e VALUE` and `--expression=VALUE`. */
function valuesOf(args: Piece[], option: RegExp): Piece[] {
  return args.filter((arg, index) =>
    isOption(arg) ? option.test(arg.text.split("=")[0] ?? "") : option.test(args[index - 1]?.text ?? ""),
  );
}

/** The marks of all that a command runs as code. */
export function codeGivenTo({ program, args, stdin, step, folder }: Invocation, name: string): Mark[] {
  const run = (file: Piece): Mark[] => union(file.marks, step.runner.workspace.writtenTo(resolve(folder, file.text)));
  // Make expands a variable of its command line, and so runs any `$(shell …)` in its value.
  if (name === "make") return carried(args);
  if (programs.EVALUATORS.has(name)) return union(carried(args), name === "ssh" ? [] : stdin);
  if (programs.SCRIPTED_FILTERS.has(name)) {
    const script = args.find((arg, index) => !isOption(arg) && !/^-[vF]$/.test(args[index - 1]?.text ?? ""));
    const files = valuesOf(args, /^(-f|--file)$/).map(run);
    return union(script?.marks ?? [], carried(valuesOf(args, /^(-[a-zA-Z]*e|--expression)$/)), ...files);
  }
  if (programs.QUERY_FILTERS.has(name)) {
    const query = queryIn(args);
    const isFile = args.some(({ text }) => /^(-[a-zA-Z]*f|--from-file)$/.test(text));
    return query && isFile ? run(query) : (query?.marks ?? []);
  }
  if (name === "gh") return carried(valuesOf(args, /^(-q|--jq)$/));
  const given = programOf(name, args);
  if (given?.module) return args[args.findIndex(({ text }) => text === "-m") + 1]?.marks ?? [];
  if (given) return given.inline?.marks ?? (given.file ? run(given.file) : stdin);

  const introducer = programs.COMMAND_ARGUMENTS.get(name);
  const commands = args.filter((_, index) => introducer?.test(args[index - 1]?.text ?? ""));
  // `docker run IMAGE sh -c`, `find -exec sh -c`, `uv run python -c`.
  const inner = args.findIndex((arg) => !/^(\.|source)$/.test(nameOf(arg)) && programOf(nameOf(arg), []));
  const started = args[inner] && programOf(nameOf(args[inner]), args.slice(inner + 1));
  return union(
    program.text.includes("/") ? run(program) : program.marks,
    carried(commands),
    started?.inline?.marks ?? [],
  );
}
