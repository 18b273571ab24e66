// Restates an `ensures` over plain variables, so that two contracts can be compared without any code. An argument `xs`
// that the call may write to becomes two variables: `xs` on entry, and `xs$after`.

import { bare } from "../../ir/bare-type.js";
import type { Expr } from "../../ir/syntax.js";
import type { Param, Type } from "../../ir/type.js";
import { freeLocals, methodOf, rewrite, substitute, walk } from "../../ir/walk.js";
import { build } from "./formulas.js";
import { alternativesOf, containsType, isPrimitive, typeOfPath, unionOf } from "./type-shapes.js";

export const laterName = (name: string): string => `${name}$after`;

/** `old(e)` reads the inputs, and the rest reads what the call left of those that are `written`. */
export function afterCall(expr: Expr, written: Param[]): Expr {
  const onEntry = (inner: Expr): Expr =>
    rewrite(inner, (part) => {
      if (part.kind === "called") return build.literal(0);
      return part.kind === "old" ? onEntry(part.operand) : undefined;
    });
  const later = substitute(expr, new Map(written.map(({ name }) => [name, build.local(laterName(name))])));
  const back = new Map(written.map(({ name }) => [laterName(name), build.local(name)]));
  return rewrite(later, (part) => (part.kind === "old" ? substitute(onEntry(part.operand), back) : undefined));
}

function somePart(expr: Expr | Expr[], test: (part: Expr) => boolean): boolean {
  let found = false;
  walk(expr, (part) => {
    found ||= test(part);
  });
  return found;
}

/** The arguments inside which these clauses read an outside value, whose state can change without any `modifies`. */
export function withOutsideState(clauses: Expr[], params: Param[]): Param[] {
  const readsInside = (part: Expr): boolean => {
    if (part.kind !== "member" || part.object.kind === "global") return false;
    const owner = typeOfPath(part.object, params);
    return owner ? alternativesOf(owner).some(({ kind }) => kind === "unknown") : part.object.kind === "local";
  };
  const reading = clauses.filter((clause) => somePart(clause, readsInside));
  return params.filter(
    ({ name, type }) =>
      containsType(type, ({ kind }) => kind === "unknown") && reading.some((clause) => freeLocals(clause).has(name)),
  );
}

const IDENTITY_METHODS: unknown[] = ["is", "includes", "indexOf", "lastIndexOf", "has", "get"];

/**
 * Whether the clause may say that an object is the one that was there on entry. To the prover, equal objects have equal
 * contents, but here the call may have changed them. So such a clause must not be assumed.
 */
export function comparesObjectsAcrossCall(clause: Expr, params: Param[]): boolean {
  const mayBeObject = (expr: Expr): boolean => {
    if (expr.kind === "old") return mayBeObject(expr.operand);
    if (["literal", "bigint", "template", "unary", "binary", "global"].includes(expr.kind)) return false;
    if (expr.kind === "conditional") return mayBeObject(expr.consequent) || mayBeObject(expr.alternate);
    const type = typeOfPath(expr, params);
    return type ? !isPrimitive(type) : mayYieldObject(expr);
  };
  // What a call or a callback's parameter yields comes from the arguments, so it is an object only if they hold one.
  const mayYieldObject = (expr: Expr): boolean =>
    expr.kind !== "member" || expr.key.kind !== "literal" || !/^(length|size)$/.test(String(expr.key.value))
      ? params.some(({ name, type }) => freeLocals(clause).has(name) && holdsObjects(type))
      : false;
  const compares = (part: Expr): boolean => {
    if (part.kind === "binary") return /^[=!]=/.test(part.operator) && [part.left, part.right].every(mayBeObject);
    if (part.kind !== "call" || !IDENTITY_METHODS.includes(methodOf(part))) return false;
    return part.args.some((argument) => argument.kind === "spread" || mayBeObject(argument));
  };
  return somePart(clause, ({ kind }) => kind === "old") && somePart(clause, compares);
}

function holdsObjects(type: Type): boolean {
  const outermost = alternativesOf(type);
  return containsType(type, (part) => !outermost.includes(part) && !isPrimitive(part));
}

const PRIMITIVES: Type[] = (["number", "string", "boolean", "null", "undefined"] as const).map((kind) => ({ kind }));
const OBJECTS: Type[] = [
  { kind: "array", element: unionOf(PRIMITIVES) },
  { kind: "object", properties: [] },
  { kind: "bigint" },
];

/**
 * The extra kinds of value that the call may have written, as ever wider choices: none, primitives, and objects too.
 * Objects are only needed if a clause tests a value's kind, since otherwise they convert to primitives.
 */
export function extraKindChoices(clauses: Expr[]): Type[][] {
  const asksForKind = (part: Expr): boolean =>
    (part.kind === "unary" && part.operator === "typeof") || methodOf(part) === "isArray";
  return [[], PRIMITIVES, ...(somePart(clauses, asksForKind) ? [[...PRIMITIVES, ...OBJECTS]] : [])];
}

/** The type of an argument after a call that may write to it. It is still the same object, but it may hold anything. */
export function afterWrites(declared: Type, extraKinds: Type[]): Type {
  const type = bare(declared);
  const held = (part: Type): Type => {
    if (extraKinds.length === 0) return afterWrites(part, extraKinds);
    const containers = alternativesOf(part).filter((alternative) => !isPrimitive(alternative));
    return unionOf([...containers.map((container) => afterWrites(container, extraKinds)), ...extraKinds]);
  };
  switch (type.kind) {
    case "object":
      return {
        ...type,
        properties: type.properties.map((property) => ({
          ...property,
          type: held(property.type),
          optional: property.optional || extraKinds.length > 0,
        })),
      };
    case "array":
    case "set":
      return { ...type, element: held(type.element) };
    case "tuple":
      if (extraKinds.length === 0) return { ...type, elements: type.elements.map(held) };
      return { kind: "array", element: held(unionOf([...type.elements, ...PRIMITIVES])) };
    case "record":
      return { ...type, value: held(type.value) };
    case "map":
      return { ...type, key: held(type.key), value: held(type.value) };
    case "union":
      return { ...type, members: type.members.map((member) => afterWrites(member, extraKinds)) };
    default:
      return type;
  }
}
