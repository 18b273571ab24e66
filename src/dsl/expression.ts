// Parses a single spec expression outside a spec file, such as a loop invariant in a source comment.
import type { Diagnostic } from "../base/findings/finding.js";
import { GLOBALS } from "../ir/library.js";
import { topOfFile } from "../ir/span.js";
import type { Expr } from "../ir/syntax.js";
import { rewrite, substitute } from "../ir/walk.js";
import { MAX_DEPTH } from "./limits.js";
import { measure } from "./measure.js";
import { inputOf, parser } from "./parse.js";
import type { Origin } from "./parser/base.js";
import { diagnosticOf } from "./problems.js";

export interface ParsedExpression {
  /** Absent if there is a diagnostic. */
  expr?: Expr;
  diagnostics: Diagnostic[];
}

/**
 * One spec expression that stands at `origin` in some file, such as a loop's hint. Nothing is checked: `Math`, `NaN`
 * and the like are globals unless `shadowed` says otherwise, and every other name, `this` too, is a `local`.
 */
export function parseExpression(
  text: string,
  origin: Origin = topOfFile(""),
  shadowed: (name: string) => boolean = () => false,
): ParsedExpression {
  const input = inputOf(text, origin);
  const clause = parser().readExpression(input);
  if (clause && measure(clause.expr).depth > MAX_DEPTH)
    input.problems.push({ code: "limit", message: `this is deeper than the limit of ${MAX_DEPTH}`, at: clause.at });
  if (!clause || input.problems.length > 0) {
    const inPlace = " ".repeat(origin.start) + text;
    return {
      diagnostics: input.problems.map((problem) => ({ ...diagnosticOf(problem, inPlace), excerpt: undefined })),
    };
  }
  const globals = [...GLOBALS.keys()].filter((name) => !shadowed(name));
  const values = new Map(globals.map((name): [string, Expr] => [name, { kind: "global", name, at: clause.at }]));
  return { expr: withOld(substitute(clause.expr, values)), diagnostics: [] };
}

function withOld(root: Expr): Expr {
  return rewrite(root, (expr) => {
    if (expr.kind !== "call" || expr.callee.kind !== "local" || expr.callee.name !== "old") return undefined;
    const [operand, ...more] = expr.args;
    if (!operand || operand.kind === "spread" || more.length > 0) return undefined;
    return { kind: "old", operand: withOld(operand), at: expr.at };
  });
}
