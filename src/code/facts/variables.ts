// Lists all that is ever put into each variable of a file, so that a call's name can be followed through aliases.
//
// After `const { token } = prisma`, the variable `token` has one source: the expression `prisma`, from which `token` is
// taken. The order of statements is ignored, so no source is missed.
import type { Node, Program } from "oxc-parser";
import { chainOf, keyOf } from "../nodes.js";
import { type Declared, type NodePath, outermost, readScopes } from "../scopes.js";
import { COMPUTED, type Origin } from "./facts.js";

/** In `holder.at = value.taken`, or the destructuring that does the same. */
export interface Source {
  at: string[];
  value: Node;
  taken: string[];
}

export interface Variable {
  name: string;
  kind: "import" | "top-level" | "parameter" | "local" | "this";
  sources: Source[];
  origin?: Origin;
  /** The keys that lead to a destructured parameter: `ctx`, `db` in `({ ctx: { db } }) => …`. */
  keys?: string[];
  /** It is a parameter that is handed a database client, as the callback of a `transaction` is. */
  isClient?: boolean;
}

export const isFunction = ({ type }: Node): boolean =>
  type === "ArrowFunctionExpression" || type === "FunctionExpression" || type === "FunctionDeclaration";

/** A key as one segment of a name. */
export function segmentOf(key: Node, computed: boolean): string {
  return key.type === "PrivateIdentifier" ? `#${key.name}` : keyOf(key, computed) || COMPUTED;
}

export class Variables {
  readonly places: NodePath[];
  readonly #declarations: Map<Node, Declared>;
  readonly #variables = new Map<Declared, Variable>();
  /** By `this` expression. All that stand in one class share a variable. */
  readonly #receivers = new Map<Node, Variable>();

  constructor(program: Program) {
    const { places, declarations } = readScopes(program);
    this.places = places;
    this.#declarations = declarations;
    const byClass = new Map<Node | undefined, Variable>();
    const receiverIn = (owner: Node | undefined): Variable => {
      const receiver = byClass.get(owner) ?? { name: "this", kind: "this", sources: [] };
      byClass.set(owner, receiver);
      return receiver;
    };
    for (const place of places) {
      const { node } = place;
      if (node.type === "PropertyDefinition" && node.value) {
        const at = [segmentOf(node.key, node.computed)];
        receiverIn(place.parent?.node).sources.push({ at, value: node.value, taken: [] });
      } else if (node.type === "ThisExpression") {
        const receiver = receiverIn(ownerOfThis(place));
        receiver.sources.push(...sourcesAt(place));
        this.#receivers.set(node, receiver);
      }
    }
  }

  /** Returns nothing for a global. */
  of(node: Node): Variable | undefined {
    const declared = this.#declarations.get(node);
    if (!declared) return this.#receivers.get(node);
    const variable = this.#variables.get(declared) ?? variableOf(declared);
    this.#variables.set(declared, variable);
    return variable;
  }
}

/** The class body, the object literal or the plain function that gives `this` its meaning. */
function ownerOfThis(from: NodePath): Node | undefined {
  for (let place: NodePath | undefined = from; place; place = place.parent) {
    const { type } = place.node;
    const isMethod = /^(?:Method|TSAbstractMethod)Definition$|^Property$/.test(place.parent?.node.type ?? "");
    if (type === "ClassBody") return place.node;
    if (type === "FunctionExpression" && isMethod) return place.parent?.parent?.node;
    if (type === "FunctionExpression" || type === "FunctionDeclaration") return place.node;
  }
  return undefined;
}

function variableOf({ name, isTopLevel, bindings, references }: Declared): Variable {
  const sources = [...bindings, ...references].flatMap(sourcesAt);
  const [first] = bindings;
  const origin = first && importedAt(first);
  if (origin) return { name, kind: "import", sources, origin };
  const pattern = first && climbPattern(first);
  if (pattern?.root.key !== "params") return { name, kind: isTopLevel ? "top-level" : "local", sources };
  const call = pattern.root.parent?.parent?.node;
  const callee = call?.type === "CallExpression" ? call.callee : undefined;
  // In `import("a").then((module) => …)`, the parameter is the module.
  if (callee?.type === "MemberExpression" && callee.object.type === "ImportExpression")
    sources.push({ at: [], value: callee.object, taken: pattern.taken });
  const isClient = call?.type === "CallExpression" && /^\$?transaction$/.test(chainOf(call.callee).at(-1) ?? "");
  return { name, kind: "parameter", sources, keys: pattern.taken, isClient };
}

function importedAt({ parent }: NodePath): Origin | undefined {
  const binder = parent?.node;
  if (binder?.type === "TSImportEqualsDeclaration" && binder.moduleReference.type === "TSExternalModuleReference")
    return { specifier: binder.moduleReference.expression.value, path: [] };
  const declaration = parent?.parent?.node;
  if (declaration?.type !== "ImportDeclaration") return undefined;
  const specifier = declaration.source.value;
  if (binder?.type === "ImportSpecifier") return { specifier, path: [segmentOf(binder.imported, false)] };
  return { specifier, path: binder?.type === "ImportDefaultSpecifier" ? ["default"] : [] };
}

interface Climbed {
  /** The whole pattern. */
  root: NodePath;
  /** The keys from the whole pattern down to the place. */
  taken: string[];
  /** The default values on the way, each with the keys from there down. */
  defaults: Omit<Source, "at">[];
}

function climbPattern(from: NodePath): Climbed {
  const climbed: Climbed = { root: from, taken: [], defaults: [] };
  for (let parent = from.parent; parent; parent = parent.parent) {
    const { node } = parent;
    const { key, node: child } = climbed.root;
    if (node.type === "AssignmentPattern" && key === "left")
      climbed.defaults.push({ value: node.right, taken: [...climbed.taken] });
    else if (node.type === "Property" && key === "value" && parent.parent?.node.type === "ObjectPattern")
      climbed.taken.unshift(segmentOf(node.key, node.computed));
    else if (node.type === "ArrayPattern" && child.type !== "RestElement")
      climbed.taken.unshift(String((node.elements as unknown[]).indexOf(child)));
    else if (!/^(?:ObjectPattern|ArrayPattern|RestElement|TSParameterProperty)$/.test(node.type)) break;
    climbed.root = parent;
  }
  return climbed;
}

/** What is written to the variable that stands at this place, or to a property of it. */
function sourcesAt(from: NodePath): Source[] {
  const at: string[] = [];
  let target = outermost(from);
  while (target.key === "object" && target.parent?.node.type === "MemberExpression") {
    at.push(segmentOf(target.parent.node.property, target.parent.node.computed));
    target = outermost(target.parent);
  }
  const call = target.key === "callee" ? target.parent?.node : undefined;
  if (call?.type === "CallExpression" && at.at(-1) === "push")
    return call.arguments.map((value) => ({ at: at.with(-1, COMPUTED), value, taken: [] }));
  const { root, taken, defaults } = climbPattern(target);
  const sources = defaults.map((source) => ({ ...source, at }));
  const writer = root.parent?.node;
  const loop = writer?.type === "VariableDeclarator" ? root.parent?.parent?.parent?.node : writer;
  if (writer?.type === "VariableDeclarator" && root.key === "id" && writer.init)
    sources.unshift({ at, value: writer.init, taken });
  else if (writer?.type === "AssignmentExpression" && root.key === "left")
    sources.unshift({ at, value: writer.right, taken });
  else if (loop?.type === "ForOfStatement" && (root.key === "id" || root.key === "left"))
    sources.unshift({ at, value: loop.right, taken: [COMPUTED, ...taken] });
  return sources;
}

/** The sources that may be what `variable.path` holds, each with the path that is left to read from its value. */
export function sourcesOf({ sources }: Variable, path: string[]): { value: Node; path: string[] }[] {
  return sources
    .filter(({ at }) => at.length <= path.length && at.every((key, index) => mayBeSameKey(key, path[index])))
    .map(({ at, value, taken }) => ({ value, path: [...taken, ...path.slice(at.length)] }));
}

/** The values that were written into the object which `variable.path` holds. */
export function valuesInside({ sources }: Variable, path: string[]): Node[] {
  return sources
    .filter(({ at }) => at.length > path.length && path.every((key, index) => mayBeSameKey(key, at[index])))
    .map(({ value }) => value);
}

export function mayBeSameKey(written: string, read: string | undefined): boolean {
  return written === read || written === COMPUTED || read === COMPUTED;
}
