// The commands that a script starts and that fetch something: `gh`, `git`, `curl`, and whatever installs a package.
import { reach } from "../run.js";
import { runFetchedCode } from "../shell/downloads.js";
import { request } from "../shell/gh.js";
import { git } from "../shell/git.js";
import type { Piece } from "../shell/invocation.js";
import { codeBehind, type Mark, union } from "../taint.js";
import type { Call } from "./call.js";

/** Stands for the value of an expression. */
const HOLE = "$value";
const PIPES_INTO_INTERPRETER = /\|\s*(?:sudo )?((?:ba|z)?sh|node|python3?)\b/;

/** What the commands print. Returns nothing unless each of them is one that prints what it fetched. */
export function outputOfCommands({ step, args, at }: Call): Mark[] | undefined {
  const [command, list] = args;
  const spelled = [command, list?.source.startsWith("[") ? list : undefined].flatMap((arg) => arg ?? []);
  const given = union(...args.map(({ marks }) => marks));
  const line = spelled.map(({ source }) => textOf(source)).join(" ");
  // The line is pieced together from JavaScript strings, and is not valid shell. So it is only split, and not parsed.
  const printed = line.split(/&&|;/).map((part) => {
    const words = part.match(/[^\s"']+/g) ?? [];
    const [program, ...rest] = words.map((text): Piece => ({ text, marks: text.includes("$") ? given : [] }));
    if (!program) return [];
    const call = { step, program, args: rest, stdin: [], folder: ".", at };
    runFetchedCode(call);
    if (!/^(git|gh|curl|wget)$/.test(program.text)) return undefined;
    const output = program.text === "git" ? git(call) : request(call);
    const interpreter = PIPES_INTO_INTERPRETER.exec(part)?.[1];
    if (interpreter) reach(step, { kind: "code", what: `\`${interpreter}\``, at: at() }, codeBehind(output));
    return output;
  });
  return printed.includes(undefined) ? undefined : union(...(printed as Mark[][]));
}

/** The text of a string, a sum of strings or a list of them. */
function textOf(source: string): string {
  const tokens = source.match(/(["'`])(?:\\.|(?!\1).)*\1|[\w$.]+|,/gs) ?? [];
  const textIn = (token: string): string => {
    if (token === ",") return " ";
    return /^["'`]/.test(token) ? token.slice(1, -1).replace(/\$\{[^}]*\}/g, () => HOLE) : HOLE;
  };
  return tokens.map(textIn).join("");
}
