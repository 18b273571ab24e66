// What a run records besides its state: exits, gaps, writes, calls and loop summaries. The prover builds its queries
// from these.
import type { CallPattern, CallRule } from "../../../ir/calls.js";
import type { Span } from "../../../ir/span.js";
import type { Hint } from "../../../ir/syntax.js";
import type { Term } from "../../../solver/index.js";
import type { Num } from "../numbers/num.js";
import type { Seq } from "./sequence.js";
import type { Cell, Outcome, State } from "./state.js";
import type { Trail } from "./trail.js";
import type { Obj, Value } from "./value.js";

/** A path that has left by `return`, `throw`, `break` or `continue`, and has not been caught yet. */
export interface Exit extends Outcome {
  kind: "return" | "throw" | "break" | "continue";
  label?: unknown;
}

export interface Remark {
  reason: string;
  at: Span | undefined;
  help?: string;
}

/** A path that met something with no model. `when` is its path condition. */
export interface Gap extends Remark {
  when: Term;
  /** A loop or recursion was cut here. */
  cut?: boolean;
  /** Taking the code for an outside call would not cover what it may do. */
  final?: boolean;
  /** The code that was skipped here has a loop or a recursion. */
  mayHang?: boolean;
}

export interface Write {
  target: Cell | Obj;
  /** The property, if only one of known name was set. */
  key?: string;
  when: Term;
  /** It was made in an arbitrary iteration of a loop, and stands for the writes of all the others. */
  repeated?: boolean;
  /** It was not written, but handed to the call of this name, which may write to it. */
  handedTo?: string;
  at?: Span;
}

/** A call of something outside, or of tracked code that a pattern names. */
export interface CallEvent {
  kind: "call";
  when: Term;
  at: Span | undefined;
  callee: Trail;
  self: Value;
  args: Seq;
  /** When it fails at once. */
  fails: Term;
  /** What it gives otherwise. Absent if the prover followed it. */
  result?: Value;
  /** `assumed`: the spec says what it returns. `passed`: it is a function that was passed in. */
  source: "outside" | "assumed" | "passed" | "built-in" | "tracked";
  isHarmless?: boolean;
  /** The functions among its arguments, by position, each with the arguments that it is taken to be called with. */
  callbacks: { position: number; args: Value[] }[];
}

/** A rule, held against one call. */
export interface CheckEvent {
  kind: "check";
  rule: CallRule;
  /** When the call is made, matches and meets the rule's `when`. */
  when: Term;
  at: Span | undefined;
  /** The calls of tracked functions that led here, outermost first. */
  stack: Span[];
  callee: Trail;
  /** When no earlier calls match the rule's `after`s. */
  unmatched: Term;
  /** When the rule is broken, in that way or another. */
  violation: Term;
  /** For a policy: when each `must` fails, with the latest calls that match the `after`s. */
  failedClauses: Term[];
  /** A guard may have been called that the run has no record of. */
  mayMissGuard: boolean;
  gaps: Gap[];
}

/** Code that was not followed may make a matching call. */
export interface HiddenEvent extends Gap {
  kind: "hidden";
  pattern: CallPattern;
  /** Where that code stands, if it is watched. Otherwise a value was handed to it. */
  code?: Span;
}

/** An `if`, for showing the path to a policy's site. */
export interface BranchEvent {
  kind: "branch";
  when: Term;
  test: Term;
  at: Span;
}

/** A condition that must hold while a function waits. */
export interface WaitEvent {
  kind: "wait";
  at: Span | undefined;
  violation: Term;
  gaps: Gap[];
}

/** The function under proof calls itself. What is recorded of that is the claim's own business. */
export interface RecursionEvent {
  kind: "recursion";
  call: unknown;
}

/** In a comparison: something that the outside can see. */
export interface StepEvent {
  kind: "step";
  what: string;
  values: readonly Value[];
  /** What it has changed, if it is a write. */
  written?: Cell | Obj;
  position: Num;
  /** The clocks, by which what the outside holds is known. */
  counters: Num[];
  /** Before and after the objects that leave in it got their names. */
  before: State;
  after: State;
  at: Span | undefined;
}

export type Event = StepEvent | RecursionEvent | CallEvent | CheckEvent | HiddenEvent | BranchEvent | WaitEvent;

/** A possible invariant. It may be assumed only once it is shown that it never `fails`. */
export interface Candidate {
  /** At the head of an arbitrary iteration. */
  holds: Term;
  failsOnEntry: Term;
  failsAfterStep: Term;
  hint?: Hint;
}

/** A loop that was replaced by one arbitrary iteration. */
export interface Summary {
  at: Span | undefined;
  /** Stands in the path condition for the candidates that turn out to hold. */
  invariant: Term;
  candidates(): Candidate[];
  /** Returns nothing if it plainly ends. */
  steps(): Steps | undefined;
}

/** A quantity that cannot get better for ever, across one step. */
export interface Measure {
  worsens: Term;
  improves: Term;
}

/** The iterations of a loop, or the calls of a recursion, which have to be shown to end. */
export interface Steps {
  what: "loop" | "recursion";
  at: Span | undefined;
  /** When one step leads to another. */
  when: Term;
  measures: Measure[];
  hint?: Hint;
}

/** What `Machine.aside` returns. `end` is absent if no path reached the end. */
export interface Aside {
  end: Outcome | undefined;
  exits: Exit[];
  gaps: Gap[];
  writes: Write[];
  summaries: Summary[];
  events: Event[];
  losses: number;
}
