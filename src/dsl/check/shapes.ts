// Builds and compares types for the checker. The checker only reports what is surely a mistake. So it asks whether two
// types can share a value, and never whether one contains the other. `unknown` fits everything.
import { printType } from "../../ir/print.js";
import type { Property, Type } from "../../ir/type.js";
import { measure } from "../measure.js";
import { quote } from "../problems.js";

export const UNKNOWN: Type = { kind: "unknown" };
export const NUMBER: Type = { kind: "number" };
export const INT: Type = { kind: "int" };
export const BIGINT: Type = { kind: "bigint" };
export const BOOLEAN: Type = { kind: "boolean" };
export const STRING: Type = { kind: "string" };
export const NULL: Type = { kind: "null" };
export const UNDEFINED: Type = { kind: "undefined" };
export const REGEX: Type = { kind: "named", name: "RegExp", type: { kind: "object", properties: [] } };
/** A string that is compared only with the names of declared components. */
export const COMPONENT_NAME: Type = { kind: "string" };

export const arrayOf = (element: Type): Type => ({ kind: "array", element });
export const optional = (type: Type): Type => unionOf([type, UNDEFINED]);
export const oneOf = (...values: string[]): Type => unionOf(values.map((value) => ({ kind: "literal", value })));

export function objectOf(properties: Record<string, Type>): Type {
  return { kind: "object", properties: Object.entries(properties).map(([name, type]): Property => ({ name, type })) };
}

/** A parameter whose name starts with `...` takes the rest, and its type is that of one item. */
export function functionOf(params: Record<string, Type>, result: Type): Type {
  return {
    kind: "function",
    params: Object.entries(params).map(([name, type]) =>
      name.startsWith("...") ? { name: name.slice(3), type: arrayOf(type), rest: true } : { name, type },
    ),
    result,
  };
}

export function unionOf(types: Type[]): Type {
  const members = [...new Set(types.flatMap((type) => (type.kind === "union" ? type.members : [type])))];
  return members.length > 1 ? { kind: "union", members } : (members[0] ?? UNKNOWN);
}

const unionCases = new WeakMap<Type, readonly Type[]>();

/** The alternatives of a type, with no names, conditions or unions left at their top. */
export function casesOf(type: Type): readonly Type[] {
  if (type.kind === "named") return casesOf(type.type);
  if (type.kind === "where") return casesOf(type.base);
  if (type.kind !== "union") return [type];
  const cases = unionCases.get(type) ?? [...new Set(type.members.flatMap(casesOf))];
  unionCases.set(type, cases);
  return cases;
}

export type Family =
  "number" | "bigint" | "boolean" | "string" | "null" | "undefined" | "object" | "function" | "unknown";

export function familyOf(type: Type): Family {
  switch (type.kind) {
    case "literal":
      return typeof type.value as Family;
    case "int":
      return "number";
    case "void":
      return "undefined";
    case "number":
    case "bigint":
    case "boolean":
    case "string":
    case "null":
    case "undefined":
    case "function":
    case "unknown":
      return type.kind;
    default:
      return "object";
  }
}

export function isAbsent(type: Type): boolean {
  return type.kind === "null" || type.kind === "undefined" || type.kind === "void";
}

export function mayBe(type: Type, ...families: Family[]): boolean {
  return casesOf(type).some((one) => one.kind === "unknown" || families.includes(familyOf(one)));
}

/** The type without `null` and `undefined`. */
export function present(type: Type): Type {
  const cases = casesOf(type);
  return cases.some(isAbsent) ? unionOf(cases.filter((one) => !isAbsent(one))) : type;
}

/** Whether some value may have both types. Any two kinds of object are taken to overlap. */
export function overlap(a: Type, b: Type): boolean {
  const left = casesOf(a);
  const right = casesOf(b);
  const values = new Set(right.flatMap((one) => (one.kind === "literal" ? [one.value] : [])));
  const families = new Set(right.map(familyOf));
  const open = new Set(right.filter((one) => one.kind !== "literal").map(familyOf));
  return (
    families.has("unknown") ||
    left.some((one) => {
      if (one.kind === "literal") return values.has(one.value) || open.has(familyOf(one));
      return one.kind === "unknown" || families.has(familyOf(one));
    })
  );
}

/** What iterating gives, if the type can be iterated. */
export function elementOf(type: Type): Type | undefined {
  const elements = casesOf(type).flatMap((one): Type[] => {
    if (one.kind === "array" || one.kind === "set") return [one.element];
    if (one.kind === "tuple") return [unionOf(one.elements)];
    if (one.kind === "map") return [{ kind: "tuple", elements: [one.key, one.value] }];
    if (one.kind === "bytes") return [INT];
    if (one.kind === "unknown") return [UNKNOWN];
    return familyOf(one) === "string" ? [STRING] : [];
  });
  return elements.length > 0 ? unionOf(elements) : undefined;
}

const MAX_SHOWN_NODES = 5000;

export function typeText(type: Type): string {
  return type.kind === "named" || measure(type).nodes <= MAX_SHOWN_NODES ? printType(type) : type.kind;
}

export function describe(type: Type): string {
  return quote(typeText(type));
}
