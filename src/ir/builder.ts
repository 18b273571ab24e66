// Shorthands for building expressions in code. The gate uses them for the type tests of the ratchet, and for the
// contracts of workflow actions.
import type { Span } from "./span.js";
import type { BinaryOperator, Expr, LogicalOperator } from "./syntax.js";

export interface Builder {
  literal(value: string | number | boolean | null): Expr;
  local(name: string): Expr;
  global(name: string): Expr;
  member(object: Expr, key: string | number | Expr): Expr;
  call(object: Expr, method: string, ...args: Expr[]): Expr;
  not(operand: Expr): Expr;
  typeOf(operand: Expr): Expr;
  binary(operator: BinaryOperator, left: Expr, right: Expr): Expr;
  /** It needs at least one part. */
  logical(operator: LogicalOperator, ...parts: Expr[]): Expr;
  arrow(params: string[], value: Expr): Expr;
}

/** A builder whose expressions all have the position `at`. */
export function builderAt(at: Span): Builder {
  const literal: Builder["literal"] = (value) => ({ kind: "literal", value, at });
  const local: Builder["local"] = (name) => ({ kind: "local", name, at });
  const member: Builder["member"] = (object, key) => ({
    kind: "member",
    object,
    key: typeof key === "object" ? key : literal(key),
    at,
  });
  return {
    literal,
    local,
    member,
    global: (name) => ({ kind: "global", name, at }),
    call: (object, method, ...args) => ({ kind: "call", callee: member(object, method), args, at }),
    not: (operand) => ({ kind: "unary", operator: "!", operand, at }),
    typeOf: (operand) => ({ kind: "unary", operator: "typeof", operand, at }),
    binary: (operator, left, right) => ({ kind: "binary", operator, left, right, at }),
    logical: (operator, ...parts) => parts.reduce((left, right) => ({ kind: "logical", operator, left, right, at })),
    arrow: (params, value) => ({
      kind: "function",
      fn: {
        params: params.map((name) => ({ kind: "target", target: local(name) })),
        body: [{ kind: "return", value, at }],
        arrow: true,
        at,
      },
      at,
    }),
  };
}
