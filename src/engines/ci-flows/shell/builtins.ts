// Models the commands that are built into the shell, and that only read or set variables: `echo`, `read`, `set` and so
// on.
import { type Mark, onOneLine, union, withoutText } from "../taint.js";
import { record } from "../value.js";
import { matchesPlainText } from "./filters.js";
import { carried, type Piece } from "./invocation.js";
import { echoed, formatted } from "./printing.js";
import type { Variables } from "./variables.js";

/** `$1` to `$9`. */
export const POSITIONAL_PARAMETERS = 9;

export const operandsIn = (args: Piece[]): Piece[] => args.filter(({ text }) => !/^-\w+$/.test(text));

/** Gives the lines that the command prints. Returns nothing if it is none of these. */
export function runBuiltIn(
  variables: Variables,
  name: string,
  args: Piece[],
  stdin: Piece[],
  certain: boolean,
): Piece[] | undefined {
  const operands = operandsIn(args);
  switch (name) {
    case "set":
    case "shift":
      if (name === "shift" || args.some(({ text }) => text === "--")) {
        // Either may be in a branch or a loop, so afterwards any position may hold any of the values.
        const marks = carried([...variables.positional, ...args]);
        variables.positional = Array(POSITIONAL_PARAMETERS).fill({ text: "", marks });
      }
      return [];
    case "printenv":
      if (operands.length === 0) return [{ text: "", marks: record(variables.environment()).marks }];
      return operands.map(({ text }) => ({ text: "", marks: variables.get(text) }));
    case "echo":
    case "write-output":
      return echoed(operands);
    case "printf":
      if (args[0]?.text !== "-v") return [{ text: formatted(operands), marks: carried(operands) }];
      variables.assign(args[1]?.text ?? "", carried(args), certain);
      return [];
    case "read":
    case "mapfile":
    case "readarray": {
      const readsOneLine = name === "read" && !args.some(({ text }) => /^-\w*d/.test(text));
      const marks = readsOneLine ? onOneLine(carried(stdin)) : carried(stdin);
      for (const { text } of operands) variables.assign(text, marks, false);
      return [];
    }
    case "[[":
      captureGroups(variables, args);
      return [];
    default:
      return undefined;
  }
}

/** `[[ $subject =~ pattern ]]` puts what the groups capture into `BASH_REMATCH`. */
function captureGroups(variables: Variables, args: Piece[]): void {
  const operator = args.findIndex(({ text }) => text === "=~");
  const subject = args[operator - 1];
  const pattern = args[operator + 1]?.text ?? "";
  if (!subject) return;
  const isHarmless = (pattern.match(/\([^()]*\)/g) ?? [pattern]).every(matchesPlainText);
  variables.assign("BASH_REMATCH", isHarmless ? withoutText(subject.marks) : subject.marks, true);
}

/** `xargs` puts its input in place of each `{}`, or after the last argument. */
export function argumentsFromXargs(args: Piece[], input: Mark[]): Piece[] {
  const filled = args.map((arg) => (arg.text.includes("{}") ? { ...arg, marks: union(arg.marks, input) } : arg));
  return [...filled, { text: "", marks: input }];
}
