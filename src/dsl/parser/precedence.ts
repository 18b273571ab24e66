// Groups a run of operands and operators as JavaScript does, with `==>` below all the others.
import type { Span } from "../../ir/span.js";
import type { BinaryOperator, Expr, LogicalOperator } from "../../ir/syntax.js";
import { Fault } from "../problems.js";

/** `outer` includes the parentheses, if there are any. */
export interface Operand {
  expr: Expr;
  outer: Span;
}

const LEVELS = ["==>", "|| ??", "&&", "|", "^", "&", "== != === !==", "< <= > >=", "<< >> >>>", "+ -", "* / %", "**"];
export const PRECEDENCE: ReadonlyMap<string, number> = new Map(
  LEVELS.flatMap((operators, level) => operators.split(" ").map((operator) => [operator, level] as const)),
);
const LAST_LOGICAL = 2;

export function group(operands: Operand[], operators: string[]): Expr {
  let next = 0;
  const climb = (least: number): Operand => {
    let left = operands[next] as Operand;
    for (let operator = operators[next]; operator !== undefined; operator = operators[next]) {
      const level = PRECEDENCE.get(operator) ?? 0;
      if (level < least) break;
      next++;
      left = join(left, operator, climb(operator === "==>" || operator === "**" ? level : level + 1), level);
    }
    return left;
  };
  return climb(0).expr;
}

function join(left: Operand, operator: string, right: Operand, level: number): Operand {
  const at = { ...left.outer, end: right.outer.end };
  const unparenthesised = ({ expr, outer }: Operand): Expr | undefined =>
    outer.start === expr.at.start ? expr : undefined;
  const refuse = (message: string): never => {
    throw new Fault({ code: "syntax", message, at, help: "add parentheses" });
  };
  if (operator === "**" && unparenthesised(left)?.kind === "unary")
    refuse("a prefix operator before `**` is ambiguous");
  if (level > LAST_LOGICAL)
    return {
      expr: { kind: "binary", operator: operator as BinaryOperator, left: left.expr, right: right.expr, at },
      outer: at,
    };
  for (const side of [unparenthesised(left), unparenthesised(right)])
    if (operator !== "==>" && side?.kind === "logical" && (side.operator === "??") !== (operator === "??"))
      refuse("`??` beside `&&` or `||` is ambiguous");
  return {
    expr: { kind: "logical", operator: operator as LogicalOperator, left: left.expr, right: right.expr, at },
    outer: at,
  };
}
