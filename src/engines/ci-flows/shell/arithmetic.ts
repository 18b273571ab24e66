// Finds the words that Bash evaluates as arithmetic. That is a sink, because an index such as `a[$(command)]` in a
// variable's text runs the command.
import type { Command } from "../../../base/text/shell.js";
import { validatedBy } from "./validation.js";

export const ARITHMETIC_HELP =
  'Test the text first, with `[[ "$NAME" =~ ^[0-9]+$ ]] || exit 1`, or compare it with `[ … ]`, which evaluates nothing.';

/**
 * The positions of the words that a command evaluates. Variables that it declares with `-i` are added to `integers`.
 */
export function arithmeticOperands(command: Command, integers: Set<string>): number[] {
  const texts = command.words.map(({ text }) => text);
  const [program = "", option = ""] = texts;
  if (program === "let") return [...texts.keys()].slice(1);
  if (program === "[[")
    return texts.flatMap((text, index) => (/^-(eq|ne|[lg][te])$/.test(text) ? unvalidated(command, index) : []));
  const declares = /^(declare|local|typeset|export|readonly)$/.test(program);
  if (declares && /^-\w*i/.test(option)) for (const text of texts.slice(2)) integers.add(text.split("=")[0] ?? "");
  return texts
    .slice(0, declares ? undefined : 1)
    .flatMap((text, index) => (text.includes("=") && integers.has(text.split(/\+?=/)[0] ?? "") ? index : []));
}

/** The positions of a comparison's sides, except for a variable that an earlier part of the same test has validated. */
function unvalidated(command: Command, operator: number): number[] {
  const { words } = command;
  const earlier = { commands: [{ ...command, keywords: [], words: words.slice(0, operator - 1) }], after: "" };
  const valid = validatedBy(earlier, words[operator - 2]?.text !== "||");
  return [operator - 1, operator + 1].filter(
    (side) => !valid.includes(words[side]?.text.replace(/^\$\{?|\}$/g, "") ?? ""),
  );
}
