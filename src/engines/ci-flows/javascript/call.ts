// The description of a call that the reader of JavaScript hands to `sinks.ts`, `known-calls.ts` and `octokit.ts`.
import type { Location } from "../../../base/findings/finding.js";
import type { Step } from "../run.js";
import type { Mark } from "../taint.js";

/** One call in a script, with what its arguments carry. */
export interface Call {
  step: Step;
  /** As `Names` resolves it. */
  callee: string;
  args: Argument[];
  /** The first argument's text or pattern, if that is a literal. */
  literal: string | undefined;
  at(): Location;
}

export interface Argument {
  source: string;
  /** What it is, if it names a function. */
  name: string;
  marks: Mark[];
}
