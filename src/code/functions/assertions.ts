// Lowers calls of `node:assert` to what they mean: `assert(x)` becomes `if (!x) throw …`.

import type { Assertion } from "../../ir/bundle.js";
import type { Span } from "../../ir/span.js";
import { ASSERTION_ERROR, type Expr, type Statement } from "../../ir/syntax.js";
import type { Import } from "./module.js";
import { literal, local, member, run, target, unsupported } from "./nodes.js";

/** What an import stands for, if it comes from `node:assert`. */
export function importedAssertion({ specifier, name, style }: Import): Assertion | undefined {
  if (!/^(node:)?assert(\/strict)?$/.test(specifier)) return undefined;
  const strict = specifier.endsWith("/strict");
  if (name === "*") return { strict, name: style === "require" ? "default" : "*" };
  return memberOf({ strict, name: "*" }, name);
}

export function memberOf({ strict, name }: Assertion, key: string): Assertion | undefined {
  if (name !== "*" && (name !== "default" || key === "default")) return undefined;
  return key === "strict" ? { strict: true, name: "default" } : { strict, name: key };
}

/** The IR of a call. It gives nothing for an assertion other than `ok`, `equal` and `strictEqual`. */
export function assertionCall({ strict, name }: Assertion, call: Expr & { kind: "call" }): Expr | undefined {
  const { args, at } = call;
  const operands = name === "default" || name === "ok" ? ["actual"] : ["actual", "expected"];
  if (!/^(default|ok|equal|strictEqual)$/.test(name) || args.length < operands.length) return undefined;
  if (args.some(({ kind }) => kind === "spread")) return undefined;
  const holds = operands.length === 1 ? local("actual", at) : equality(strict || name === "strictEqual", at);
  const body: Statement[] = [
    { kind: "if", test: holds, consequent: { kind: "return", at }, at },
    ...["object", "function"].map((type): Statement => {
      const left: Expr = { kind: "unary", operator: "typeof", operand: local("message", at), at };
      const test: Expr = { kind: "binary", operator: "===", left, right: literal(type, at), at };
      return { kind: "if", test, consequent: run(unsupported("an assertion whose message is an object", at)), at };
    }),
    { kind: "throw", value: { kind: "global", name: ASSERTION_ERROR, at }, at },
  ];
  const params = [...operands, "message"].map((each) => target(local(each, at)));
  return { kind: "call", callee: { kind: "function", fn: { params, body, arrow: true, at }, at }, args, at };
}

/** The test of `equal` or `strictEqual`. In both, NaN equals itself. */
function equality(strict: boolean, at: Span): Expr {
  const left = local("actual", at);
  const right = local("expected", at);
  const callee = member({ kind: "global", name: "Object", at }, "is");
  const same: Expr = { kind: "call", callee, args: [left, right], at };
  const loose: Expr = { kind: "binary", operator: "==", left, right, at };
  return strict ? same : { kind: "logical", operator: "||", left: same, right: loose, at };
}
