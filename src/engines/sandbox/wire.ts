// The format in which values leave the sandbox: JSON that keeps object identity, -0, NaN and `undefined`.

import type { WatchedCall } from "../../ir/script.js";
import type { Recording } from "./recording.js";

/** A string or a boolean is itself, a number is an object's id, and the rest is `[type, text]`. */
export type WireValue = string | boolean | null | number | ["number" | "bigint" | "symbol" | "undefined", string];

export interface WireObject {
  type:
    | "object"
    | "array"
    | "map"
    | "set"
    | "bytes"
    | "function"
    | "promise"
    | "date"
    | "regexp"
    | "error"
    | "outside"
    | "other";
  /** For a stand-in, the name that messages use. Its `label` is its unique id. */
  name?: string;
  /** A class's name, a date's time, a regex's source, or the built-in kind of an error. */
  label?: string;
  /** An array's length. */
  length?: number;
  properties: [key: string, value: WireValue][];
  /** Accessors and class members, which are read only on demand. */
  lazy: string[];
  /** A collection's contents; a map's keys and values alternate. */
  items: WireValue[];
}

export interface Graph {
  roots: WireValue[];
  /** An object keeps its id from the making of the arguments to the end of the call. */
  objects: Record<number, WireObject>;
}

/** How a call ended. `before` is the number of calls that had begun by then. */
export interface Ending {
  value: Graph;
  before: number;
}

/** A call of a stand-in, or of a function that the script watches. */
export interface RecordedCall extends WatchedCall {
  /** As they were when it was made. */
  args: Graph;
  /** A stand-in answered it. */
  isScripted: boolean;
  /** Absent if it threw. */
  returned?: Ending;
  isPromise?: boolean;
  /** What awaiting it gave. Absent if it failed, or has not settled. */
  fulfilled?: Ending;
}

export interface Reply {
  calls?: RecordedCall[];
  recording?: Recording;
  graph?: Graph;
  ending?: "returned" | "threw";
  /** The function gave a promise, and `ending` is how that settled. */
  awaited?: boolean;
  /** It read the clock or a random number. */
  usedClockOrRandom?: boolean;
  /** Why the run says nothing about the function. */
  doubt?: string;
}
