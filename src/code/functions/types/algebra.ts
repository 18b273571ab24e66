// TypeScript's type operators and utility types (`keyof`, `Pick`, `Omit` and so on), applied to the spec's types.
//
// Each gives `undefined` where it cannot be sure of the result.
import type { Property, Type } from "../../../ir/type.js";

export const UNKNOWN: Type = { kind: "unknown" };
export const UNDEFINED: Type = { kind: "undefined" };

const membersOf = (type: Type): Type[] => (type.kind === "union" ? type.members : [type]);
const isUnit = ({ kind }: Type): boolean => kind === "literal" || kind === "null" || kind === "undefined";

export function unionOf(members: Type[]): Type {
  const flat = members.flatMap((member) => (member.kind === "union" ? member.members : member));
  const distinct = [...new Map(flat.map((member) => [JSON.stringify(member), member])).values()];
  if (distinct.some(({ kind }) => kind === "unknown")) return UNKNOWN;
  return distinct.length === 1 ? (distinct[0] as Type) : { kind: "union", members: distinct };
}

function unionIfAny(members: (Type | undefined)[]): Type | undefined {
  return members.length > 0 && members.every((member) => member !== undefined) ? unionOf(members) : undefined;
}

function keys(type: Type): string[] | undefined {
  const names = membersOf(type).map((each) => (each.kind === "literal" ? String(each.value) : undefined));
  return names.every((name) => name !== undefined) ? names : undefined;
}

/** `keyof`, of a type that lists all its properties. A numeric key would be a number. */
export function keysOf(type: Type): Type | undefined {
  if (type.kind !== "object") return undefined;
  return unionIfAny(
    type.properties.map(({ name }) => (Number.isNaN(Number(name)) ? { kind: "literal", value: name } : undefined)),
  );
}

/** `type[index]`. */
export function indexed(type: Type, index: Type): Type | undefined {
  if (type.kind === "union") return unionIfAny(type.members.map((member) => indexed(member, index)));
  if (type.kind === "array" && index.kind === "number") return type.element;
  if (type.kind === "tuple" && index.kind === "number") return unionIfAny(type.elements);
  if (type.kind !== "object") return undefined;
  const found = keys(index)?.map((key) => type.properties.find(({ name }) => name === key));
  return unionIfAny(found?.flatMap((each) => (each?.optional ? [each.type, UNDEFINED] : [each?.type])) ?? []);
}

export function intersectionOf(parts: Type[]): Type | undefined {
  const [first] = parts;
  if (parts.length === 1) return first?.kind === "unknown" ? undefined : first;
  // `string & { __brand: "Id" }` is a string at run time.
  const primitive = parts.find(({ kind }) => kind === "string" || kind === "number" || kind === "bigint");
  if (primitive || parts.some(({ kind }) => kind !== "object")) return primitive;
  const all = parts.flatMap((part) => (part.kind === "object" ? part.properties : []));
  return { kind: "object", properties: [...new Map(all.map((property) => [property.name, property])).values()] };
}

export function standardType(name: string, [first = UNKNOWN, second = UNKNOWN]: Type[]): Type | undefined {
  const isListed = (type: Type): boolean =>
    membersOf(second).some((each) => JSON.stringify(each) === JSON.stringify(type));
  const reshaped = (change: (properties: Property[]) => Property[]): Type | undefined => {
    if (first.kind === "object") return { kind: "object", properties: change(first.properties) };
    return first.kind === "record" ? first : undefined;
  };
  switch (name.replace(/^Readonly(?=.)/, "")) {
    case "Array":
      return { kind: "array", element: first };
    case "Set":
      return { kind: "set", element: first };
    case "Map":
      return { kind: "map", key: first, value: second };
    case "Promise":
      return { kind: "promise", value: first };
    case "Date":
      return { kind: "date" };
    case "Uint8Array":
      return { kind: "bytes" };
    case "Readonly":
    case "NoInfer":
      return first;
    case "Record": {
      const properties = keys(first)?.map((key) => ({ name: key, type: second }));
      if (properties) return { kind: "object", properties };
      return first.kind === "string" ? { kind: "record", value: second } : undefined;
    }
    case "Partial":
    case "Required":
      return reshaped((all) => all.map((property) => ({ ...property, optional: name === "Partial" })));
    case "Pick":
    case "Omit":
      return (
        keys(second) && reshaped((all) => all.filter((each) => keys(second)?.includes(each.name) === (name === "Pick")))
      );
    case "NonNullable":
      return unionIfAny(membersOf(first).filter(({ kind }) => kind !== "null" && kind !== "undefined"));
    case "Exclude":
    case "Extract":
      if (![first, second].flatMap(membersOf).every(isUnit)) return undefined;
      return unionIfAny(membersOf(first).filter((member) => isListed(member) === (name === "Extract")));
    default:
      return undefined;
  }
}
