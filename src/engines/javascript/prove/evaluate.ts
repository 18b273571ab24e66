// The symbolic meaning on concrete arguments, to compare with a real engine's.

import type { Program } from "../../../ir/syntax.js";
import type { Evaluation } from "../api.js";
import { fromJavaScript, toJavaScript } from "../inputs/concrete.js";
import { createMachine } from "../language/interpreter.js";
import { boundaryOf } from "../outside/boundary.js";
import { isPastLimit } from "../state/budget.js";
import type { Obj, Value } from "../state/value.js";
import { callEntry, entryOf } from "./run.js";

/** For a method that is not static, the first argument is `this`. */
export function evaluateCall(program: Program, args: unknown[]): Evaluation {
  const m = createMachine({ encoding: "exact", unroll: 1, summarise: false, concrete: true });
  const params = args.map((_, i) => ({ name: i === 0 && program.method && !program.method.static ? "this" : "" }));
  let result: Evaluation | undefined;
  const run = (): undefined => {
    const converted = new Map<unknown, Value>();
    const given = args.map((arg) => fromJavaScript(m, arg, converted));
    const entry = entryOf(m, program, params[0]?.name ? given[0] : undefined);
    let status: "returned" | "threw" = "returned";
    const caught = (error: Value): Value => {
      status = "threw";
      return error;
    };
    const value = m.catching(
      ({ kind }) => kind === "throw",
      () => callEntry(m, entry, params, given),
      caught,
    );
    const functions = [...converted].flatMap(([real, [one]]) =>
      typeof real === "function" ? [[one?.atom as Obj, real] as const] : [],
    );
    const known = new Map<Obj, unknown>(functions);
    result = { status, value: toJavaScript(m, value, known), args: given.map((arg) => toJavaScript(m, arg, known)) };
  };
  try {
    m.attempt(run);
  } catch (error) {
    if (!isPastLimit(error)) throw error;
    return { status: "inexact", reason: error.message, at: m.at };
  }
  if (boundaryOf(m).mustRestart) m.approximate("the order in which `async` calls resume");
  const { reason, at } = m.approximations[0] ?? m.gaps[0] ?? {};
  return reason === undefined && result ? result : { status: "inexact", reason: reason ?? "it has no outcome", at };
}
