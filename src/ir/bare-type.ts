// Helpers for looking inside a type.
import type { Type } from "./type.js";

/** Strips names and outer `where` conditions: `type Qty = int where it > 0` gives `int`. */
export function bare(type: Type): Type {
  if (type.kind === "named") return bare(type.type);
  return type.kind === "where" ? bare(type.base) : type;
}

/** The types of what a container holds: an array's element, an object's properties, and so on. */
export function contentsOf(type: Type): Type[] {
  switch (type.kind) {
    case "object":
      return type.properties.map((property) => property.type);
    case "array":
    case "set":
      return [type.element];
    case "tuple":
      return type.elements;
    case "record":
    case "promise":
      return [type.value];
    case "map":
      return [type.key, type.value];
    default:
      return [];
  }
}

function partsOf(type: Type): Type[] {
  if (type.kind === "named") return [type.type];
  if (type.kind === "where") return [type.base];
  if (type.kind === "union") return type.members;
  if (type.kind === "function") return [...type.params.map((param) => param.type), type.result];
  return contentsOf(type);
}

/** A type, and all those that it is made of. */
export const typesIn = (type: Type): Type[] => [type, ...partsOf(type).flatMap(typesIn)];
