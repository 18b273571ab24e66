// Small questions about a workflow's types and clauses, such as the members of a union or the conditions of a type.

import { bare, typesIn } from "../../ir/bare-type.js";
import { printType } from "../../ir/print.js";
import type { Clause, Property, Type } from "../../ir/type.js";

/** The alternatives of a type in the order in which a value is matched: objects with more properties come first. */
export function membersOf(type: Type): Type[] {
  const inner = bare(type);
  if (inner.kind !== "union") return [inner];
  const width = (member: Type): number => (member.kind === "object" ? member.properties.length : 0);
  return inner.members.flatMap(membersOf).sort((a, b) => width(b) - width(a));
}

export function typeOfProperty({ type, optional }: Property): Type {
  return optional ? { kind: "union", members: [{ kind: "undefined" }, type] } : type;
}

export function conditionsOf(type: Type): Clause[] {
  return typesIn(type).flatMap((part) => (part.kind === "where" ? part.condition : []));
}

export const describeType = (type: Type): string => oneLine(printType(type));

export function oneLine(text: string): string {
  return text.replace(/\s*[\r\n]\s*/g, " ");
}
