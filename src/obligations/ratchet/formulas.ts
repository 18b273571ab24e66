// Helpers for building the expressions that the ratchet asks the prover about. They have no position in the spec.

import { type Builder, builderAt } from "../../ir/builder.js";
import type { Span } from "../../ir/span.js";
import type { Expr } from "../../ir/syntax.js";

export const NOWHERE: Span = { file: "", line: 1, column: 1, start: 0, end: 0 };
export const build: Builder = builderAt(NOWHERE);
export const UNDEFINED: Expr = build.global("undefined");

export const isTrue = (expr: Expr): boolean => expr.kind === "literal" && expr.value === true;

const joined = (operator: "&&" | "||", parts: Expr[]): Expr =>
  parts.length > 0 ? build.logical(operator, ...parts) : build.literal(operator === "&&");

export const all = (parts: Expr[]): Expr =>
  joined(
    "&&",
    parts.filter((part) => !isTrue(part)),
  );
export const any = (parts: Expr[]): Expr => parts.find(isTrue) ?? joined("||", parts);
