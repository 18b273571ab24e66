// The record of one run of a function during a comparison: each call, write and callback, in order.
//
// "The outside" is whatever the function does not own, such as packages and services. Stand-ins play it and make up
// their answers. Each answer that could have been different is a `Choice`, which a later run may vary.
import type { Graph } from "./wire.js";

/** For each choice's id, the index of the option to take. A choice that is not listed takes its first option. */
export type Choices = Record<string, number>;

/** Asks a run to also write its made-up values as source, for a generated test. */
export const WITH_MOCKS: Choices = { "with mocks": 1 };

/** Something that the outside had to decide during a run. */
export interface Choice {
  id: string;
  /** How the code would name what is decided: "`team.findFirst` returns" or "`team.role` is". */
  subject: string;
  options: Option[];
}

export interface Option {
  /** JavaScript source, or words such as `empty`. */
  text: string;
  /** Nothing in the code suggests it. */
  isGuess?: boolean;
  isFailure?: boolean;
}

export interface CallStep {
  kind: "call";
  /** Identifies the callee by where it comes from, so it is the same in both versions. */
  id: string;
  name: string;
  /** The id of the stand-in that it was called on, or `new`. */
  receiver?: string;
  args: Graph;
  /** It is a package's, the host's or an unchanged module's, and was not passed in. */
  isImported: boolean;
  /** It is imported or is named like a getter, and gives a value at once, which the code uses. */
  isQuery: boolean;
  /** The other version never calls it. */
  isOneSided: boolean;
}

export type Step =
  | CallStep
  /** The promise of a call has settled. That happens only once the code can do nothing else. */
  | { kind: "settle"; id: string; name: string }
  | { kind: "write"; id: string; name: string; args: Graph }
  /** The outside calls a function that it was given. `text` is a hash of its code. */
  | { kind: "callback"; id: "given" | "again"; name: string; text: string }
  /** The roots of `args` are the result, and then the arguments as they are now. */
  | { kind: "end"; ending: "returned" | "threw"; awaited: boolean; args: Graph };

export interface Recording {
  steps: Step[];
  /** Why the steps stop short. */
  doubt?: string;
  choices: Choice[];
  /** The ids of the functions that its modules called as they loaded. */
  loaded: string[];
  /** What the sandbox answered in the host's place, such as `toLocaleString["de"]`. */
  approximated: string[];
  /** Source by the id of each made-up value. Only with the choice `WITH_MOCKS`, and if the run needs no import. */
  mocks?: Record<string, string>;
  /** The probes that the run has passed. */
  reached: number[];
  /** The code read a property that the usage analysis did not predict, and got a value that may make no sense. */
  readUnpredicted: boolean;
}
