// The types that a spec can name without declaring them.
import type { Type } from "../../ir/type.js";
import type { Symbols } from "./symbols.js";

export const SIMPLE: ReadonlyMap<string, Type> = new Map<string, Type>([
  ...(["number", "int", "bigint", "boolean", "string", "null", "undefined", "void", "unknown"] as const).map(
    (kind): [string, Type] => [kind, { kind }],
  ),
  ["Uint8Array", { kind: "bytes" }],
  ["true", { kind: "literal", value: true }],
  ["false", { kind: "literal", value: false }],
]);

type Generic = (first: Type, second: Type) => Type;

export const GENERIC: ReadonlyMap<string, Generic> = new Map<string, Generic>([
  ["Array", (element) => ({ kind: "array", element })],
  ["ReadonlyArray", (element) => ({ kind: "array", element })],
  ["Set", (element) => ({ kind: "set", element })],
  ["Promise", (value) => ({ kind: "promise", value })],
  ["Map", (key, value) => ({ kind: "map", key, value })],
  ["Record", (_key, value) => ({ kind: "record", value })],
]);

export function isBuiltInType(name: string): boolean {
  return SIMPLE.has(name) || GENERIC.has(name);
}

export function typeNames(symbols: Symbols): string[] {
  return [...symbols.named("type").keys(), ...SIMPLE.keys(), ...GENERIC.keys(), "Date"];
}
