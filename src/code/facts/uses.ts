// The places at which a function or a service is used as a value, and not called: `router.post("/", wipe)`.
import type { Node, PropertyDefinition } from "oxc-parser";
import { chainOf, unwrapped } from "../nodes.js";
import { type NodePath, outermost } from "../scopes.js";
import { commonJsName } from "./exports.js";
import type { FieldFact, UseFact } from "./facts.js";
import { reachedOf } from "./names.js";
import type { FileContext } from "./scanner.js";

/** The usual names of a database client that is passed in. `clients.ts` finds one that has another name. */
export const CLIENT: RegExp = /(?:^|\.)(?:tx|trx|transaction|\w*(?:db|Db|DB|[dD]atabase|[pP]risma|[cC]lient))\./;

const NO_VALUE = /^(?:callee|tag|id|key|property|label|imported|exported|local|meta|params|param)$/;
const TAKES_FUNCTION = /^(?:map|flatMap|forEach|then|use|subscribe|process)$/;
const ADDS_ROUTE = /^(?:get|post|put|patch|delete|all|use|on|once|handle|process)$/;
const TOP_LEVEL = /^(?:Program|Export\w+)$/;

/** The whole chain of members that starts at a variable or a call, if that is used as a value. */
export function valueAt(from: NodePath): NodePath | undefined {
  let place = outermost(from);
  while (place.key === "object" && place.parent?.node.type === "MemberExpression") place = outermost(place.parent);
  const holder = place.parent?.node as { computed?: boolean } | undefined;
  const isComputedKey = /^(?:key|property)$/.test(place.key) && holder?.computed;
  return (NO_VALUE.test(place.key) && !isComputedKey) || isDeclared(place) ? undefined : place;
}

export function useAt({ variables, rangeOf }: FileContext, from: NodePath): UseFact | undefined {
  const { node } = from;
  if (node.type === "JSXIdentifier") return elementAt(rangeOf, from);
  if (node.type !== "Identifier" && node.type !== "ThisExpression") return undefined;
  const place = valueAt(from);
  if (!place || (node.type === "Identifier" && node.name === "undefined")) return undefined;
  const { kind, isClient } = variables.of(node) ?? {};
  const isData = (kind === "local" || kind === "parameter") && !isClient;
  const isCode = CLIENT.test(chainOf(place.node).join(".")) || isImported(variables, node) || isHandler(place);
  if (isData && !isCode) return undefined;
  if (isAlias(place)) return undefined;
  const writer = place.parent?.node.type;
  const isWritten = (writer === "AssignmentExpression" && place.key === "left") || writer === "UpdateExpression";
  return { ...rangeOf(place.node, place.node), ...reachedOf(variables, place.node), isWritten: isWritten || undefined };
}

/** It is a member that stands where a function is expected, as in `router.post("/", controller.wipe)`. */
function isHandler({ node, key, parent }: NodePath): boolean {
  const call = parent?.node;
  if (node.type !== "MemberExpression" || key !== "arguments" || call?.type !== "CallExpression") return false;
  const method = chainOf(call.callee).at(-1) ?? "";
  const [first] = call.arguments;
  return first === node ? TAKES_FUNCTION.test(method) : ADDS_ROUTE.test(method) && first?.type === "Literal";
}

/** Other classes and files can call through such a field, and their text does not show what it holds. */
export function fieldAt({ variables, rangeOf }: FileContext, { node }: NodePath): FieldFact | undefined {
  const isAssigned = node.type === "AssignmentExpression" && chainOf(node.left)[0] === "this";
  const value = isAssigned ? node.right : node.type === "PropertyDefinition" && node.value;
  if (!value || !/^(?:MemberExpression|Identifier)$/.test(unwrapped(value).type)) return undefined;
  const field = isAssigned ? chainOf(node.left).at(-1) : chainOf((node as PropertyDefinition).key).at(-1);
  return field ? { ...rangeOf(value, value), ...reachedOf(variables, value), field } : undefined;
}

/** A local variable that is given the result of `require("…")` or `import("…")`, or a part of it. */
function isImported(variables: FileContext["variables"], node: Node): boolean {
  const loads = (value: Node): boolean => {
    if (value.type === "AwaitExpression") return loads(value.argument);
    return (
      value.type === "ImportExpression" || (value.type === "CallExpression" && chainOf(value.callee)[0] === "require")
    );
  };
  return variables.of(node)?.sources.some(({ value }) => loads(value)) ?? false;
}

/** `<Panel />` and `<Ui.Panel />` use whatever those are, which is settled once the file's imports are known. */
function elementAt(rangeOf: FileContext["rangeOf"], from: NodePath): UseFact | undefined {
  const { name } = from.node as Node & { name: string };
  const members: string[] = [];
  let place = from;
  while (place.key === "object" && place.parent?.node.type === "JSXMemberExpression") {
    members.push(place.parent.node.property.name);
    place = place.parent;
  }
  const { node, parent } = place;
  if (parent?.node.type !== "JSXOpeningElement" || (members.length === 0 && !/^[A-Z]/.test(name))) return undefined;
  const use = { ...rangeOf(node, node), names: [[name, ...members].join(".")] };
  let root = parent;
  while (root.parent) root = root.parent;
  for (const statement of root.node.type === "Program" ? root.node.body : []) {
    if (statement.type !== "ImportDeclaration") continue;
    const imported = statement.specifiers.find(({ local }) => local.name === name);
    if (!imported) continue;
    const whole = imported.type === "ImportDefaultSpecifier" ? ["default"] : [];
    const exported = imported.type === "ImportSpecifier" ? chainOf(imported.imported) : whole;
    return { ...use, origins: [{ specifier: statement.source.value, path: [...exported, ...members] }] };
  }
  return { ...use, origins: [{ path: [name, ...members] }] };
}

/** It is a name that a pattern binds. */
function isDeclared({ key, parent }: NodePath): boolean {
  const type = parent?.node.type;
  if (type === "Property") return parent?.parent?.node.type === "ObjectPattern";
  return type === "ArrayPattern" || type === "RestElement" || (type === "AssignmentPattern" && key === "left");
}

/** It only gives the value one more name, at the top level or in a field, and names are followed to where they are used. */
export function isAlias({ key, parent }: NodePath): boolean {
  const node = parent?.node;
  if (node?.type === "VariableDeclarator") return TOP_LEVEL.test(parent?.parent?.parent?.node.type ?? "");
  if (node?.type === "Property" && parent?.parent) return isExported(outermost(parent.parent));
  if (node?.type === "AssignmentExpression" && key === "left") return commonJsName(node.left) !== undefined;
  if (node?.type === "AssignmentExpression")
    return commonJsName(node.left) !== undefined || chainOf(node.left)[0] === "this";
  return node?.type === "PropertyDefinition" || node?.type === "ExportDefaultDeclaration";
}

function isExported({ parent }: NodePath): boolean {
  return parent?.node.type === "AssignmentExpression" && commonJsName(parent.node.left) === "default";
}
