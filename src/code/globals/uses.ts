// Lists the globals that a file uses, such as `Math.random` or `Date()`, from its syntax tree.
import type { Node } from "oxc-parser";
import { positionsIn } from "../imports/scan.js";
import { keyOf } from "../nodes.js";
import { type NodePath, outermost, readScopes } from "../scopes.js";
import type { Syntax } from "../syntax.js";

export interface GlobalUse {
  /**
   * `Math.random` for a member. `Date()` if it is called, or constructed with no argument. `Date` if it is constructed
   * with one, or only tested. `Math.*` if it is handed on or indexed, so that any member may be used.
   */
  name: string;
  line: number;
  column: number;
}

const GLOBAL_OBJECT = /^(?:globalThis|global|window|self)$/;

/** The first use under each name. */
export function globalUses({ program, text }: Syntax): GlobalUse[] {
  const position = positionsIn(text);
  const { places, free } = readScopes(program);
  const found = [
    ...free.map((place) => [place, usesOf((place.node as { name: string }).name, place)] as const),
    ...places.flatMap((place) => (mayReachFunctionConstructor(place) ? [[place, ["Function()"]] as const] : [])),
    ...places.flatMap((place) => (isImportMeta(place.node) ? [[place, ["import.meta"]] as const] : [])),
  ].sort(([a], [b]) => a.node.start - b.node.start);
  const uses = new Map<string, GlobalUse>();
  for (const [{ node }, names] of found) {
    for (const name of names.filter((name) => !uses.has(name))) {
      const { line, column } = position(node.start, node.start);
      uses.set(name, { name, line, column });
    }
  }
  return [...uses.values()];
}

const isImportMeta = (node: Node): boolean => node.type === "MetaProperty" && node.meta.name === "import";

function usesOf(name: string, from: NodePath): string[] {
  const { key, parent } = outermost(from);
  const user = parent?.node;
  if (!parent || !user) return [name];
  if (user.type === "MemberExpression" && key === "object") {
    const member = keyOf(user.property, user.computed);
    return member !== undefined && GLOBAL_OBJECT.test(name) ? usesOf(member, parent) : [`${name}.${member ?? "*"}`];
  }
  if (user.type === "VariableDeclarator" && user.id.type === "ObjectPattern") {
    return user.id.properties.map((property) => {
      const member = property.type === "Property" ? keyOf(property.key, property.computed) : undefined;
      return member !== undefined && GLOBAL_OBJECT.test(name) ? `${member}.*` : `${name}.${member ?? "*"}`;
    });
  }
  if (key === "callee") {
    const given = user.type === "NewExpression" && user.arguments.some(({ type }) => type !== "SpreadElement");
    return [given ? name : `${name}()`];
  }
  return [user.type === "BinaryExpression" || user.type === "UnaryExpression" ? name : `${name}.*`];
}

/** Any function's `constructor` is `Function`, which compiles code without being named. */
function mayReachFunctionConstructor(place: NodePath): boolean {
  const { node } = place;
  if (node.type === "Property" && place.parent?.node.type === "ObjectPattern")
    return keyOf(node.key, node.computed) === "constructor";
  if (node.type !== "MemberExpression" || keyOf(node.property, node.computed) !== "constructor") return false;
  if (node.object.type === "ThisExpression") return false;
  return usesOf("", place).some((use) => use !== "" && use !== ".name");
}
