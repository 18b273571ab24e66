// Finds event listeners: functions that code registers with an object, to be called later.
import type { Expr } from "./syntax.js";
import { methodOf, walk } from "./walk.js";

const REGISTERS_LISTENER = /^\$?(on|once|(add|prepend)\w*Listener|subscribe|use|extends|register\w*|push|add|set)$/;
const CALLS_LISTENERS = /^(emit\w*|dispatch\w*|publish|trigger|notify\w*|fire|next|abort)$/;

export interface Listener {
  /** What it is left with: the `bus` of `bus.on("paid", listener)`. */
  holder: Expr;
  code: Expr;
}

/** Whether a method of this name usually calls the registered listeners at once, as `emit` does. */
export const callsListeners = (method: string): boolean => CALLS_LISTENERS.test(method);

function mayBeCode(expr: Expr): boolean {
  if (expr.kind === "object") return expr.members.some((each) => each.kind === "property" && mayBeCode(each.value));
  return expr.kind === "function" || expr.kind === "binding" || methodOf(expr) === "bind";
}

export function listenersIn(code: unknown): Listener[] {
  const listeners: Listener[] = [];
  walk(code, (expr) => {
    if (expr.kind !== "call" || expr.callee.kind !== "member" || !REGISTERS_LISTENER.test(String(methodOf(expr))))
      return;
    for (const arg of expr.args)
      if (arg.kind !== "spread" && mayBeCode(arg)) listeners.push({ holder: expr.callee.object, code: arg });
  });
  return listeners;
}
