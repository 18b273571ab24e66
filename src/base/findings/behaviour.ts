// What a change does to each function, as `diff` and the summary of a pull request tell it.
import type { Location } from "./finding.js";

/** An input on which the two versions behave differently. */
export interface Witness {
  /** JavaScript source by parameter. `…` stands for an outside value, which `when` describes. */
  inputs: Record<string, string>;
  call: string;
  /** What each version does at the first step where they differ. */
  before: string;
  after: string;
  /** The difference in one line. */
  summary: string;
  /** What the outside has to do for it, beyond answering in the ordinary way. */
  when: string[];
  /** What the old version does on it, if a test can say that without mocking a module. */
  test?: TestCase;
}

export interface TestCase {
  /**
   * JavaScript source that makes the call. A function that is passed in pushes `[name, ...arguments]` to `calls`.
   * `spy(name, ...answers)` stands for one that does so and then gives what its next answer, a function, gives.
   */
  call: string;
  /** What the old version returns, as source, or the kind of error that it throws. */
  returns?: string;
  throws?: string;
  awaited: boolean;
  /** The source of what `calls` then holds. */
  calls?: string;
}

export interface Notes {
  /** With `same`: the parameters whose declared types the proof rests on. */
  types?: string[];
  /** With `same`: an error has another message, which is not compared. */
  isReworded?: boolean;
  /** With `unknown`: the outside calls of each version, where they use different imported functions. */
  calls?: { before: string[]; after: string[] };
  /** With `unknown`: the runs that reached the changed code, and on which both behaved alike. */
  runs?: number;
}

export interface FunctionDiff extends Notes {
  name: string;
  location: Location;
  /** `same` is proved. `different` has been run, or shows in how the function is declared. */
  status: "same" | "different" | "unknown" | "removed";
  /** Why it cannot tell. */
  reason?: string;
  witness?: Witness;
  /** With a witness's `test`: the name under which its file exports it, which may be `default`. */
  exportedAs?: string;
}

/** What a proof rests on, or how far a comparison got. */
export function notesOn({ types, isReworded, calls, runs }: Notes): string[] {
  const listed = (all: string[]): string => all.join("; ") || "nothing";
  return [
    ...(types ? [`for the declared types: ${types.join(", ")}`] : []),
    ...(isReworded ? ["an error has another message, which is not compared"] : []),
    ...(calls ? [`before, it calls ${listed(calls.before)}`, `now it calls ${listed(calls.after)}`] : []),
    ...(runs ? [`no difference showed on ${runs} ${runs === 1 ? "run" : "runs"} that reached the changed code`] : []),
  ];
}
