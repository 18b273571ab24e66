// Resolves a type as it was written, such as `Record<string, Cents>`, to a `Type` of the IR with its names looked up.
import type { Param, Property, Type } from "../../ir/type.js";
import { quote } from "../problems.js";
import type { FieldNode, TypeNode, Word } from "../tree.js";
import { GENERIC, SIMPLE, typeNames } from "./built-in-types.js";
import { checkCondition } from "./expressions.js";
import { casesOf, describe, optional, UNKNOWN } from "./shapes.js";
import type { Local, Unit } from "./unit.js";

/** What other languages call a built-in type. */
const FOREIGN_NAMES = new Map(
  Object.entries({ any: "unknown", integer: "int", float: "number", double: "number", bool: "boolean", str: "string" }),
);

export function resolveType(unit: Unit, node: TypeNode): Type {
  const inner = (part: TypeNode): Type => unit.deeper(part.at, () => resolveType(unit, part));
  switch (node.kind) {
    case "name":
      return resolveName(unit, node.name, node.args.map(inner));
    case "literal":
      return { kind: "literal", value: node.value };
    case "union":
      return unit.bounded({ kind: "union", members: node.members.map(inner) }, node.at);
    case "array":
      return { kind: "array", element: inner(node.element) };
    case "tuple":
      return { kind: "tuple", elements: node.elements.map(inner) };
    case "function":
      return {
        kind: "function",
        params: resolveParams(unit, node.params),
        result: inner(node.result),
        ...(node.pure && { pure: true }),
      };
    case "object": {
      refuseRepeats(
        unit,
        node.fields.map(({ name }) => name),
      );
      const properties = node.fields.map(
        ({ name, type, optional }): Property => ({ name: name.text, type: inner(type), ...(optional && { optional }) }),
      );
      return { kind: "object", properties };
    }
    case "where": {
      const base = inner(node.base);
      return {
        kind: "where",
        base,
        condition: checkCondition(unit, node.condition, { locals: new Map([["it", { type: base }]]) }),
      };
    }
  }
}

function resolveName(unit: Unit, { text, at }: Word, args: Type[]): Type {
  const takes = (count: number): boolean => {
    if (args.length !== count)
      unit.error("type-arguments", `${quote(text)} takes ${count || "no"} type argument${count === 1 ? "" : "s"}`, at);
    return args.length === count;
  };
  const known = unit.typeParameters.get(text) ?? SIMPLE.get(text);
  if (known) return takes(0) ? known : UNKNOWN;
  const generic = GENERIC.get(text);
  const [first = UNKNOWN, second = UNKNOWN] = args;
  if (generic && !takes(generic.length)) return UNKNOWN;
  if (text === "Record" && unnamed(first).kind !== "string") return keyedRecord(unit, { text, at }, first, second);
  if (generic) return generic(first, second);

  const node = unit.find("type", text);
  // A spec may declare a `Date` of its own, which then hides the built-in one.
  if (!node && text === "Date") return takes(0) ? { kind: "date" } : UNKNOWN;
  if (!node) {
    const problem = { code: "unknown-type", message: `there is no type ${quote(text)}`, at };
    const names = [...unit.typeParameters.keys(), ...typeNames(unit.around.symbols)];
    const help = "a spec does not see the code's types; declare it here with `type`";
    unit.suggest({ ...problem, help }, FOREIGN_NAMES.get(text) ?? text, names);
    return UNKNOWN;
  }
  const other = unit.follow(node, at);
  if (!other?.type || !takes(other.typeParameters.size)) return UNKNOWN;
  if (args.length === 0) return other.type;
  const copies = new Map<unknown, unknown>(
    [...other.typeParameters.values()].map((parameter, i) => [parameter, args[i]]),
  );
  return unit.bounded(instantiate(other.type, copies) as Type, at);
}

function unnamed(type: Type): Type {
  return type.kind === "named" ? unnamed(type.type) : type;
}

/** `Record<"a" | "b", T>` has exactly those properties. */
function keyedRecord(unit: Unit, { at }: Word, key: Type, type: Type): Type {
  const namesOf = (part: Type): (string | undefined)[] => {
    const one = unnamed(part);
    return one.kind === "union"
      ? one.members.flatMap(namesOf)
      : [one.kind === "literal" ? String(one.value) : undefined];
  };
  const names = namesOf(key);
  if (names.every((name) => name !== undefined))
    return { kind: "object", properties: [...new Set(names)].map((name) => ({ name, type })) };
  if (unit.problems.length === 0 || key.kind !== "unknown")
    unit.error(
      "type-arguments",
      `the keys of a \`Record\` are \`string\` or literals, not ${describe(key)}`,
      at,
      "use `Map` for other keys",
    );
  return UNKNOWN;
}

/** Copies a generic type. `copies` starts with the argument for each type parameter, and keeps shared parts shared. */
function instantiate(part: unknown, copies: Map<unknown, unknown>): unknown {
  if (typeof part !== "object" || part === null || "expr" in part) return part;
  if (!copies.has(part)) {
    const copy = (child: unknown): unknown => instantiate(child, copies);
    copies.set(
      part,
      Array.isArray(part)
        ? part.map(copy)
        : Object.fromEntries(Object.entries(part).map(([key, child]) => [key, copy(child)])),
    );
  }
  return copies.get(part);
}

/** A type parameter stands for any value within its bound. */
export function declareTypeParameters(unit: Unit): void {
  const parameters = unit.node.typeParameters ?? [];
  refuseRepeats(
    unit,
    parameters.map(({ name }) => name),
  );
  for (const { name, bound } of parameters)
    unit.typeParameters.set(name.text, {
      kind: "named",
      name: name.text,
      type: bound ? resolveType(unit, bound) : UNKNOWN,
    });
}

export function resolveParams(unit: Unit, nodes: FieldNode[]): Param[] {
  refuseRepeats(
    unit,
    nodes.map(({ name }) => name),
  );
  return nodes.map(({ name, rest, ...node }, index) => {
    const type = unit.deeper(name.at, () => resolveType(unit, node.type));
    if (name.text === "none") unit.error("bad-name", "`none` is reserved", name.at, "choose another name");
    if (rest && index < nodes.length - 1) unit.error("bad-parameter", "a rest parameter comes last", name.at);
    if (rest && (node.optional || !casesOf(type).every(({ kind }) => kind === "array" || kind === "tuple")))
      unit.error("bad-parameter", "a rest parameter's type is an array or a tuple", node.type.at);
    return { name: name.text, type: node.optional ? optional(type) : type, ...(rest && { rest }) };
  });
}

export function localsOf(unit: Unit, nodes: FieldNode[], params: Param[]): [string, Local][] {
  return params.map(({ name, type }, index) => {
    const { at } = (nodes[index] as FieldNode).name;
    unit.mention({ at, target: at, type });
    return [name, { type, at }];
  });
}

export function refuseRepeats(unit: Unit, names: Word[]): void {
  const seen = new Set<string>();
  for (const { text, at } of names) {
    if (seen.has(text)) unit.error("duplicate-name", `${quote(text)} stands here twice`, at);
    seen.add(text);
  }
}
