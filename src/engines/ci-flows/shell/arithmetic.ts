// Finds the words that Bash evaluates as arithmetic. That is a sink, because an index such as `a[$(command)]` in a
// variable's text runs the command.
import type { Command } from "../../../base/text/shell.js";
import { validatedBy } from "./validation.js";

export const ARITHMETIC_HELP =
  'Test the text first, with `[[ "$NAME" =~ ^[0-9]+$ ]] || exit 1`, or compare it with `[ … ]`, which evaluates nothing.';

/** `-eq`, `-ne`, `-lt`, `-le`, `-gt` and `-ge`. */
const NUMERIC_COMPARISON = /^-(eq|ne|[lg][te])$/;
const DECLARATION = /^(declare|local|typeset|export|readonly)$/;
/** The `-i` of `declare -i count`, which makes Bash evaluate whatever is assigned to `count`. */
const INTEGER_OPTION = /^-\w*i/;
/** What stands round the name in `$NAME` and `${NAME}`. */
const AROUND_VARIABLE = /^\$\{?|\}$/g;

/**
 * The positions of the words that a command evaluates. Variables that it declares with `-i` are added to `integers`.
 */
export function arithmeticOperands(command: Command, integers: Set<string>): number[] {
  const texts = command.words.map(({ text }) => text);
  const [program = "", option = ""] = texts;
  if (program === "let") return [...texts.keys()].slice(1);
  if (program === "[[")
    return texts.flatMap((text, index) => (NUMERIC_COMPARISON.test(text) ? unvalidated(command, index) : []));
  const declares = DECLARATION.test(program);
  if (declares && INTEGER_OPTION.test(option))
    for (const text of texts.slice(2)) integers.add(text.split("=")[0] ?? "");
  const assignsInteger = (text: string): boolean => text.includes("=") && integers.has(text.split(/\+?=/)[0] ?? "");
  // Outside a declaration, only the first word is taken for an assignment.
  const candidates = declares ? texts : texts.slice(0, 1);
  return candidates.flatMap((text, index) => (assignsInteger(text) ? index : []));
}

/** The positions of a comparison's sides, except for a variable that an earlier part of the same test has validated. */
function unvalidated(command: Command, operator: number): number[] {
  const { words } = command;
  const earlier = { commands: [{ ...command, keywords: [], words: words.slice(0, operator - 1) }], after: "" };
  // After `||`, the comparison is reached only if the earlier part has failed.
  const earlierSucceeded = words[operator - 2]?.text !== "||";
  const validated = validatedBy(earlier, earlierSucceeded);
  const variableAt = (position: number): string => words[position]?.text.replace(AROUND_VARIABLE, "") ?? "";
  return [operator - 1, operator + 1].filter((side) => !validated.includes(variableAt(side)));
}
