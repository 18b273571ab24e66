// Whether a concrete value is of a type.
//
// Symbolic values have tests of their own, because each engine represents them differently: `inputs/conforms.ts` in the
// JavaScript engine, and `encode/types.ts` in the model checker.
import { evaluate, type Host, Unevaluable } from "./evaluate.js";
import type { Type } from "./type.js";

/** The first place at which a value leaves a type. `path` reads like `.items[2]`, and is empty for the value itself. */
export interface Mismatch {
  path: string;
  value: unknown;
  expected: Type;
}

export function inType(value: unknown, type: Type, host: Host = {}): boolean {
  return mismatchOf(value, type, host) === undefined;
}

/** A part of a value, the type that it must have, and the step from the value to it, such as `[2]`. */
export type Part = [value: unknown, type: Type, step: string];

/** Tests a value that lies at `path`. */
export type TypeTest = (value: unknown, type: Type, path: string) => Mismatch | undefined;

export function firstMismatch(parts: Part[], path: string, test: TypeTest): Mismatch | undefined {
  for (const [value, type, step] of parts) {
    const mismatch = test(value, type, path + step);
    if (mismatch) return mismatch;
  }
  return undefined;
}

/** The kinds of type that mean the same in a contract and in a workflow. `test` is asked about a value's parts. */
export function commonMismatch(value: unknown, type: Type, path: string, test: TypeTest): Mismatch | undefined {
  const here = { path, value, expected: type };
  const unless = (holds: boolean): Mismatch | undefined => (holds ? undefined : here);
  const first = (parts: Part[]): Mismatch | undefined => firstMismatch(parts, path, test);
  switch (type.kind) {
    case "unknown":
      return undefined;
    case "null":
      return unless(value === null);
    case "undefined":
    case "void":
      return unless(value === undefined);
    case "literal":
      return unless(value === type.value);
    case "union":
      return unless(type.members.some((member) => !test(value, member, "")));
    case "array":
      return Array.isArray(value) ? first(Array.from(value, (item, i) => [item, type.element, `[${i}]`])) : here;
    case "tuple":
      if (!Array.isArray(value) || value.length !== type.elements.length) return here;
      return first(type.elements.map((element, i) => [value[i], element, `[${i}]`]));
    case "record":
      if (!isPlainObject(value)) return here;
      return first(Object.entries(value).map(([key, item]) => [item, type.value, `[${JSON.stringify(key)}]`]));
    default:
      return unless(typeof value === type.kind);
  }
}

/** For a function or a promise, only the kind of value is tested. A `where` that throws does not hold. */
export function mismatchOf(value: unknown, type: Type, host: Host = {}, path = ""): Mismatch | undefined {
  const test: TypeTest = (part, partType, partPath) => mismatchOf(part, partType, host, partPath);
  const here = { path, value, expected: type };
  const unless = (holds: boolean): Mismatch | undefined => (holds ? undefined : here);
  const first = (parts: Part[]): Mismatch | undefined => firstMismatch(parts, path, test);
  switch (type.kind) {
    case "int":
      return unless(Number.isSafeInteger(value));
    case "bytes":
      return unless(value instanceof Uint8Array);
    case "date":
      return unless(value instanceof Date);
    case "promise":
      return unless(value instanceof Promise);
    case "set":
      return value instanceof Set ? first(Array.from(value, (item) => [item, type.element, ""])) : here;
    case "map":
      if (!(value instanceof Map)) return here;
      return first([...value].map((entry) => [entry, { kind: "tuple", elements: [type.key, type.value] }, ""]));
    case "object": {
      if (!isPlainObject(value)) return here;
      const present = type.properties.filter(({ name, optional }) => !optional || value[name] !== undefined);
      return first(present.map((property) => [value[property.name], property.type, `.${property.name}`]));
    }
    case "named": {
      const mismatch = test(value, type.type, path);
      return mismatch?.path === path ? here : mismatch;
    }
    case "where":
      try {
        return test(value, type.base, path) ?? unless(!!evaluate(type.condition.expr, { it: value }, host));
      } catch (error) {
        if (error instanceof Unevaluable) throw error;
        return here;
      }
    default:
      return commonMismatch(value, type, path, test);
  }
}

/** Any object but an array. */
export function isPlainObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
