// Pastes the values of `${{ }}` expressions into a script, as GitHub does before anything parses the script.
import { Unreadable, type YamlNode } from "./document.js";
import { holeValue } from "./expression.js";
import { reach, type Step } from "./run.js";
import { type Mark, ofKind, union, withoutText } from "./taint.js";
import { templateOf } from "./template.js";

/** A script as it will run. Each value that is not constant is a placeholder, which reads as a word in any language. */
export interface Pasted {
  text: string;
  /** What the placeholders in a piece of the text carry. */
  marksIn(piece: string): Mark[];
}

const MAX_SCRIPT = 100_000;
/** For the limit on steps, this much script counts as one. */
export const CHARACTERS_PER_STEP = 100;
const GUESS_HELP = "Pass the output through the step's `env`, and read the variable in the script.";
const PLACEHOLDER = /__pasted(\d+)__/g;

/** Reports any outsider's text as an injection at once, because no quoting in the script can make it safe. */
export function pasteInto(step: Step, part: YamlNode, kind: "shell" | "script", what: string): Pasted {
  const carried: Mark[][] = [];
  const pieces = templateOf(part).map((piece) => {
    if (typeof piece === "string") return piece;
    const value = holeValue(piece, part, step.scope);
    if (value.type === "constant") return String(value.constant ?? "");
    const words = ofKind(value.marks, "text");
    if (words.length > 0) reach(step, { kind, what, at: part.place(piece.source, piece.offset) }, words);
    const guesses = ofKind(value.marks, "guess");
    if (guesses.length > 0)
      reach(step, { kind: "opaque", what, at: part.place(piece.source, piece.offset), help: GUESS_HELP }, guesses);
    return `__pasted${carried.push(withoutText(value.marks)) - 1}__`;
  });
  const text = pieces.join("");
  if (text.length > MAX_SCRIPT) throw new Unreadable(`a script is over the limit of ${MAX_SCRIPT} characters`, part.at);
  step.runner.trace.spend(part, text.length / CHARACTERS_PER_STEP);
  return {
    text,
    marksIn: (piece) => union(...[...piece.matchAll(PLACEHOLDER)].map(([, index]) => carried[Number(index)] ?? [])),
  };
}
