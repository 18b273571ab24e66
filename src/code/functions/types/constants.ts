// Works out the types of literals, enums and `as const` values.
import type { Property, Type } from "../../../ir/type.js";
import { lowerEnum } from "../classes.js";
import { type TS, ts } from "../compiler.js";
import { Context } from "../context.js";
import { UNKNOWN, unionOf } from "./algebra.js";

const Syntax = ts.SyntaxKind;
const MAX_COMBINATIONS = 64;

export function literalType(node: TS.Node): Type | undefined {
  if (node.kind === Syntax.NullKeyword) return { kind: "null" };
  if (ts.isStringLiteralLike(node)) return { kind: "literal", value: node.text };
  if (node.kind === Syntax.TrueKeyword || node.kind === Syntax.FalseKeyword)
    return { kind: "literal", value: node.kind === Syntax.TrueKeyword };
  const value = Number(node.getText().replaceAll("_", ""));
  return Number.isFinite(value) ? { kind: "literal", value } : undefined;
}

/** The type of an enum's own object, without its reverse entries. */
export function enumObject(node: TS.EnumDeclaration): (Type & { kind: "object" }) | undefined {
  const lowered = lowerEnum(new Context("", node.getSourceFile()), node);
  if (lowered.kind !== "object" || lowered.members.length === 0) return undefined;
  const properties = lowered.members.flatMap((member): Property[] => {
    if (member.kind !== "property" || member.key.kind !== "literal" || member.value.kind !== "literal") return [];
    const type: Type = { kind: "literal", value: member.value.value as string | number };
    return Number.isNaN(Number(member.key.value)) ? [{ name: String(member.key.value), type }] : [];
  });
  return { kind: "object", properties };
}

/** With `flags`, a value of an enum whose members are written out as bits may be any of them or-ed together. */
export function enumType(node: TS.EnumDeclaration, flags: boolean): Type | undefined {
  const members = enumObject(node)?.properties.map(({ type }) => (type as { value: string | number }).value);
  const values = new Set(members);
  const numbers = members?.filter((value) => typeof value === "number") ?? [];
  const bits = numbers.filter((value) => (value & (value - 1)) === 0).reduce((all, bit) => all | bit, 0);
  const areBits = numbers.length === members?.length && numbers.every((value) => (value & bits) === value);
  if (flags && areBits && node.members.every(({ initializer }) => initializer))
    for (const value of values.add(0)) {
      for (const member of numbers) values.add((value as number) | member);
      if (values.size > MAX_COMBINATIONS) return undefined;
    }
  return members && unionOf([...values].map((value) => ({ kind: "literal", value })));
}

/** `typeof` a constant that is written out. A part that is not `as const` is `unknown`. */
export function constantType(node: TS.Expression, exact = false): Type | undefined {
  if (ts.isSatisfiesExpression(node) || ts.isParenthesizedExpression(node)) return constantType(node.expression, exact);
  if (ts.isAssertionExpression(node))
    return ts.isConstTypeReference(node.type) ? constantType(node.expression, true) : undefined;

  if (ts.isObjectLiteralExpression(node)) {
    const properties = node.properties.flatMap((each): Property[] => {
      if (!each.name || !(ts.isIdentifier(each.name) || ts.isStringLiteral(each.name))) return [];
      const type = ts.isPropertyAssignment(each) ? constantType(each.initializer, exact) : undefined;
      return [{ name: each.name.text, type: type ?? UNKNOWN }];
    });
    return properties.length === node.properties.length ? { kind: "object", properties } : undefined;
  }
  if (!exact) return undefined;
  if (!ts.isArrayLiteralExpression(node)) return literalType(node);
  const elements = node.elements.map((each) => constantType(each, true));
  return elements.every((each) => each !== undefined) ? { kind: "tuple", elements } : undefined;
}
