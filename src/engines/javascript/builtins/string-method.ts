// What the methods of strings share.
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { textLength, textOf } from "../language/convert.js";
import { raiseIf } from "../language/errors.js";
import type { Machine } from "../state/machine.js";
import type { Value } from "../state/value.js";
import * as v from "../state/value.js";
import { type BuiltIn, type BuiltIns, prefixed } from "./entry.js";

export const EMPTY: Term = t.text("");
const { str } = t;

export type Method = (m: Machine, args: Value[], text: Term, length: Term) => Value | undefined;

/** Makes a built-in of a method, by converting its `this` to a string. */
export const method =
  (run: Method): BuiltIn =>
  (m, args, self) => {
    raiseIf(m, v.holds(self, v.isNullish), "TypeError");
    const text = textOf(m, self);
    return run(m, args, text, textLength(m, text).value);
  };

/** The rest of a text from `start` on. */
export const from = (text: Term, start: Term, length: Term): Term =>
  start.value === 0n ? text : str.substr(text, start, t.sub(length, start));

export const stringMethods = (methods: Record<string, Method>): BuiltIns =>
  prefixed("String.prototype", Object.fromEntries(Object.entries(methods).map(([name, run]) => [name, method(run)])));
