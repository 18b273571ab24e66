// The lines that `echo` and `printf` print.
import { carried, type Piece } from "./invocation.js";

/** The lines that `echo` prints. Of several lines, only those with an expansion in them carry marks. */
export function echoed(operands: Piece[]): Piece[] {
  const whole = { text: operands.map(({ text }) => text).join(" "), marks: carried(operands) };
  const lines = whole.text.split("\n");
  if (lines.length === 1 || operands.some(({ text }) => /\$\(|`/.test(text))) return [whole];
  return lines.map((text) => ({ text, marks: /\$|__pasted/.test(text) ? whole.marks : [] }));
}

/** The text that `printf` prints. */
export function formatted([pattern, ...values]: Piece[]): string {
  return (pattern?.text ?? "")
    .replace(/%[sqbd]/g, () => values.shift()?.text ?? "")
    .replace(/\\n/g, "\n")
    .trimEnd();
}
