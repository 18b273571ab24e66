// Functions that code leaves with something else, to be called when an event comes.
import type { Expr } from "./syntax.js";
import { methodOf, walk } from "./walk.js";

const REGISTERS = /^\$?(on|once|(add|prepend)\w*Listener|subscribe|use|extends|register\w*|push|add|set)$/;
const ANNOUNCES = /^(emit\w*|dispatch\w*|publish|trigger|notify\w*|fire|next|abort)$/;

export interface Listener {
  /** What it is left with: the `bus` of `bus.on("paid", listener)`. */
  holder: Expr;
  code: Expr;
}

/** Whether a call of a method with this name is the kind that runs listeners at once. */
export const announces = (method: string): boolean => ANNOUNCES.test(method);

function mayBeCode(expr: Expr): boolean {
  if (expr.kind === "object") return expr.members.some((each) => each.kind === "property" && mayBeCode(each.value));
  return expr.kind === "function" || expr.kind === "binding" || methodOf(expr) === "bind";
}

export function listenersIn(code: unknown): Listener[] {
  const listeners: Listener[] = [];
  walk(code, (expr) => {
    if (expr.kind !== "call" || expr.callee.kind !== "member" || !REGISTERS.test(String(methodOf(expr)))) return;
    for (const arg of expr.args)
      if (arg.kind !== "spread" && mayBeCode(arg)) listeners.push({ holder: expr.callee.object, code: arg });
  });
  return listeners;
}
