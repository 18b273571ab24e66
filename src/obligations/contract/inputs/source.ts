// Prints generated arguments as source text, which both the sandbox and the reader of a finding are given.

import type { Inputs } from "../../../engines/javascript/index.js";
import { printKey, printValue } from "../../../ir/print.js";
import type { Param } from "../../../ir/type.js";

/** A value that exists only as source text until the sandbox evaluates it: a function or a promise. */
export class SourceValue {
  constructor(readonly text: string) {}
}

export function sourceOf(value: unknown): string {
  if (value instanceof SourceValue) return value.text;
  if (Array.isArray(value)) return `[${value.map(sourceOf).join(", ")}]`;
  if (value instanceof Map || value instanceof Set) return `new ${value.constructor.name}(${sourceOf([...value])})`;
  if (!isPlain(value)) return printValue(value);
  const members = Object.entries(value).map(([key, item]) => `${printKey(key)}: ${sourceOf(item)}`);
  return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
}

export function isPlain(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/** The source text of each argument. If an object is passed twice, the second is the name of the first parameter. */
export function inputsOf(params: Param[], values: unknown[]): Inputs {
  return Object.fromEntries(
    params.map(({ name }, index) => {
      const value = values[index];
      const first = typeof value === "object" && value !== null ? values.indexOf(value) : index;
      return [name, first < index ? (params[first] as Param).name : sourceOf(value)];
    }),
  );
}

/** The call, ready to paste. An object that is given twice is named where it first stands. */
export function callOf(name: string, params: Param[], inputs: Inputs): string {
  const named = new Set(Object.values(inputs).filter((text) => Object.hasOwn(inputs, text)));
  const args = params
    .filter((param) => param.name !== "this")
    .map(({ name, rest }) => {
      const text = named.has(name) ? `${name} = ${inputs[name]}` : (inputs[name] as string);
      if (!rest) return text;
      return /^\[.*\]$/s.test(text) ? text.slice(1, -1) : `...${text}`;
    });
  const alone = name.replace(/^(.*)\.constructor$/, "new $1");
  const callee = params[0]?.name === "this" ? `(${inputs.this}).${name.replace(/^.*\./, "")}` : alone;
  return `${callee}(${args.filter(Boolean).join(", ")})`;
}
