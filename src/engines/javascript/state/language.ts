// The interface through which the machine calls back into the interpreter.
import type { BinaryOperator, Expr, Statement } from "../../../ir/syntax.js";
import type { Call } from "../outside/calls.js";
import type { Content } from "./content.js";
import type { Machine } from "./machine.js";
import type { Scope } from "./scope.js";
import type { Cell } from "./state.js";
import type { Atom, Obj, Value } from "./value.js";

/**
 * The points at which a lower layer re-enters the interpreter. Reading a property may run a getter, and an outside call
 * may run a callback. They go through this interface so that the files do not import each other in a cycle.
 */
export interface Language {
  evaluate(m: Machine, expr: Expr, scope: Scope): Value;
  execute(m: Machine, body: Statement[], scope: Scope): void;
  get(m: Machine, object: Value, key: Atom): Value;
  call(m: Machine, callee: Value, self: Value, args: Value[]): Value;
  construct(m: Machine, callee: Value, args: Value[], target?: Atom): Value;
  binary(m: Machine, operator: BinaryOperator, left: Value, right: Value): Value;
  callOutside(m: Machine, call: Call): Value;
  /** Lets the outside call a function of the program. `by` names the call that was handed it. */
  runCallback(m: Machine, fn: Obj, by: string): void;
  /** What an object or a variable holds now, given that the outside may have changed it. */
  contentNow(m: Machine, object: Obj): Content;
  valueNow(m: Machine, cell: Cell): Value;
  /** Makes a write with `store`, and does what follows from it if the outside can see the target. */
  writeAndNotify(m: Machine, target: Cell | Obj, store: () => void): void;
}
