// Describes how code uses the values that come from outside it. When two versions of a function are compared, the stubs
// for those values are built from this.

export type Use =
  | "called"
  /** A call's result is dropped somewhere, so the call is made for its effect. */
  | "dropped"
  /** It is a promise for certain, and is not merely returned. */
  | "awaited"
  /** It is called inside a `try`. */
  | "guarded"
  /** It stands in a condition, or before `?.` or `??`. */
  | "tested"
  | "null"
  | "undefined"
  | "boolean"
  | "number"
  | "string"
  /** It is text that is read as a number. */
  | "digits"
  /** It is text that is read as JSON. */
  | "json"
  | "date"
  | "array"
  /** It is used as both a string and an array can be. */
  | "sized"
  /** All its properties are copied or listed. */
  | "listed";

/** The keys of `Shape.members` that are no property names. */
export const RESULT = "()";
export const SETTLED = "(await)";
export const ITEM = "[]";
export const ANY_KEY = "[?]";

export interface Shape {
  uses: Use[];
  /** The constants that it is compared with. */
  constants: (string | number | boolean)[];
  /** The pieces of text that are looked for in it. */
  fragments: string[];
  /** The parts of the arguments that it is compared with, each as a position and then property names. */
  peers: string[][];
  members: [key: string, shape: Shape][];
  /** Only one of the two versions calls it. */
  onlyIn?: "before" | "after";
}

export interface Usage {
  /** By `package:MODULE`, `global:NAME`, `argument:POSITION`, `callback:NAME` or `state:VARIABLE`. */
  roots: Record<string, Shape>;
}

export const memberShape = (shape: Shape | undefined, key: string): Shape | undefined =>
  shape?.members.find(([name]) => name === key)?.[1];
