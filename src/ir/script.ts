// A script lists what external code does during one run: what each call returns or throws, and what the clock shows.
// The prover writes it from the solver's model, and the stubs of a replay follow it.
import type { CallPattern } from "./calls.js";

/** The message of the error with which a counterexample's function or promise fails. */
export const PASSED_FAILURE = "what was passed in has failed";

/** The source of the error with which a scripted call fails. */
export const SCRIPTED_FAILURE = 'new Error("the call failed")';

export const patternKey = ({ text, module = "" }: CallPattern): string => `${text} ${module}`;

/** A call that a replay watches. */
export interface WatchedCall {
  /** As messages show it: `prisma.token.delete`. */
  name: string;
  /** The keys of the spec's patterns that match it. */
  matches: string[];
}

export interface ScriptedCall extends WatchedCall {
  /** The label of the function that answers it, which source text makes with `standIn(label)`. */
  standIn: string;
  /** The pattern by which an `assume` would name it, as a spec writes that. */
  pattern: string;
  outcome: "returns" | "throws" | "resolves" | "rejects";
  /** JavaScript source. */
  value: string;
  /** The functions among its arguments that it calls first, each with the source of its arguments. */
  callbacks: { position: number; args: string[] }[];
  /** It is a package's function, and the spec assumes nothing about its result. */
  isOpen: boolean;
  isHarmless?: boolean;
  /** If the callee is tracked code that linking left out: that code and why, as a noun phrase. */
  unfollowed?: string;
}

export interface Script {
  /** JavaScript source, by `package:MODULE#PATH`, `global:NAME` or the id of a top-level name. */
  values: Record<string, string>;
  /** In the order in which they are made. */
  calls: ScriptedCall[];
  /** What the clock shows each time that it is read. */
  clock: number[];
  /** Real functions whose calls are recorded, by the id of a top-level name or by `console.NAME`. */
  watched: Record<string, WatchedCall>;
  /** The spec speaks of calls that a replay cannot see. */
  isPartial?: boolean;
}
