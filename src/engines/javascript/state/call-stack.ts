// The calls that a run is inside, and how often it has met an `await`.

import type { Span } from "../../../ir/span.js";
import type { Fn } from "../../../ir/syntax.js";
import type { Machine } from "./machine.js";
import type { Path } from "./path.js";
import type { Seq } from "./sequence.js";
import type { Obj, Value } from "./value.js";

interface CallStack {
  /** `from` is where the call was made. */
  stack: { fn: Fn; path: Path; from?: Span; isTopLevel: boolean }[];
  /** Stands in for a call of the function under proof from within itself, on a `this` that the claim covers. */
  recursion?: { of: Obj; covers(self: Value): boolean; apply(self: Value, args: Seq): Value };
}

export const callStack = (): CallStack => ({ stack: [] });

/** Whether the code that is running is outside strict mode, where a failed write is silent and `this` is never primitive. */
export const isSloppy = (m: Machine): boolean => m.own(callStack).stack.at(-1)?.fn.sloppy === true;

interface WaitState {
  /** How many times anything has waited. */
  waits: number;
  /** The call that is about to be made is awaited at once. */
  awaited: boolean;
}

export const waitState = (): WaitState => ({ waits: 0, awaited: false });
