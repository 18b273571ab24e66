// Reads the hints that authors give the prover in comments: `// @invariant expression` above a loop, and `// @decreases
// expression` above a loop or a recursive function.
import { parseExpression } from "../../dsl/expression.js";
import type { Span } from "../../ir/span.js";
import type { Expr, Hint } from "../../ir/syntax.js";
import { freeLocals, substitute } from "../../ir/walk.js";
import type { TS } from "./compiler.js";
import type { Context } from "./context.js";
import { unsupported } from "./nodes.js";

const HINT = /(?<=(?:\/\/|\*)[ \t]*@(invariant|decreases)[ \t]+)\S.*/g;

function hintsBetween(cx: Context, from: number, to: number): Hint[] {
  return [...cx.source.text.slice(from, to).matchAll(HINT)].map((match) => {
    const text = match[0].replace(/\*\/.*/, "").trim();
    const start = from + match.index;
    const expr = lowerHint(cx, text, cx.span(start, start + text.length));
    return match[1] === "decreases" ? { text, expr, decreases: true } : { text, expr };
  });
}

export const hintsAbove = (cx: Context, node: TS.Statement): Hint[] =>
  hintsBetween(cx, node.pos, node.getStart(cx.source));

/** A function may begin in the middle of a declaration, so its hint is in the comment lines above its first line. */
export function hintsAboveFunction(cx: Context, node: TS.Node): Hint[] {
  const { text } = cx.source;
  const lineBefore = (position: number): number => text.lastIndexOf("\n", position - 2) + 1;
  const end = text.lastIndexOf("\n", node.getStart(cx.source)) + 1;
  let start = end;
  while (start > 0 && /^\s*(\/\/|\/?\*)/.test(text.slice(lineBefore(start), start))) start = lineBefore(start);
  return hintsBetween(cx, start, end).filter(({ decreases }) => decreases);
}

function lowerHint(cx: Context, text: string, at: Span): Expr {
  const { expr, diagnostics } = parseExpression(text, at, () => true);
  if (!expr) return unsupported(`a hint that does not parse (${diagnostics[0]?.message})`, at);
  const meaning = (name: string): Expr => (name === "this" ? { kind: "this", at } : cx.reference(name, at));
  return substitute(expr, new Map([...freeLocals(expr)].map((name) => [name, meaning(name)])));
}
