// The types of the spec language, and the clauses of a contract.
import type { CallRule } from "./calls.js";
import type { Span } from "./span.js";
import type { Expr } from "./syntax.js";

/** A set of JavaScript values. Types are finite trees: a named type carries its definition. */
export type Type =
  /** `int` is `Number.isSafeInteger`, `bytes` is `Uint8Array`, and `unknown` is an opaque value of any type. */
  | { kind: "number" | "int" | "bigint" | "boolean" | "string" | "null" | "undefined" | "void" | "bytes" | "unknown" }
  /** A `Date` object, which may be an invalid one. */
  | { kind: "date" }
  | { kind: "literal"; value: number | string | boolean }
  | { kind: "union"; members: Type[] }
  | { kind: "array" | "set"; element: Type }
  | { kind: "tuple"; elements: Type[] }
  /** Plain data, which may have further properties. */
  | { kind: "object"; properties: Property[]; isExact?: boolean }
  | { kind: "record" | "promise"; value: Type }
  | { kind: "map"; key: Type; value: Type }
  /** Unless it is `pure`, it may fail, and may answer differently each time. */
  | { kind: "function"; params: Param[]; result: Type; pure?: boolean }
  /** The condition reads the local `it`. */
  | { kind: "where"; base: Type; condition: Clause }
  | { kind: "named"; name: string; type: Type };

export interface Property {
  name: string;
  type: Type;
  optional?: boolean;
}

/** An optional parameter's type includes `undefined`; a rest parameter's is an array or a tuple. */
export interface Param {
  name: string;
  type: Type;
  rest?: boolean;
}

/** An expression of the spec with the words that it was written in. A `define` is inlined as a called arrow function. */
export interface Clause {
  expr: Expr;
  /** The expression's source, without its keyword. */
  text: string;
  at: Span;
}

/** What a contract says of a function. `ensures` read the locals `result` and the parameters; a method's first is `this`. */
export interface Behaviour {
  params: Param[];
  result: Type;
  requires: Clause[];
  throws: Clause[];
  mayThrow: boolean;
  ensures: Clause[];
  modifies: string[];
  /** `may hang`: it is not claimed to end. */
  mayHang?: boolean;
  /** Its `at` clauses. */
  callRules?: CallRule[];
}

/** The inputs that a function is claimed to handle. */
export type Domain = Pick<Behaviour, "params" | "requires">;
