// The names of a value: every path by which the file reaches it. An expression is read backwards, carrying the keys
// that are still to be taken from it. For `t.delete` after `const t = db.token`, that is `t` with `delete`, then
// `db.token` with `delete`, then the import `db` with `token.delete`.
import type { Node } from "oxc-parser";
import { chainOf, stringOf, unwrapped } from "../nodes.js";
import { NAMELESS, type Origin, type Reached } from "./facts.js";
import { mayBeSameKey, segmentOf, sourcesOf, type Variable, type Variables } from "./variables.js";

const MAX_NAMING_STEPS = 1000;

export interface Part {
  value: Node;
  path: string[];
}

/** The expressions that `node.path` may be, if `node` only chooses among them or holds them. */
export function partsOf(node: Node, path: string[]): Part[] | undefined {
  const each = (...values: Node[]): Part[] => values.map((value) => ({ value, path }));
  const [key, ...rest] = path;
  switch (node.type) {
    case "AwaitExpression":
      return each(node.argument);
    case "ConditionalExpression":
      return each(node.consequent, node.alternate);
    case "LogicalExpression":
      return node.operator === "&&" && key !== undefined ? each(node.right) : each(node.left, node.right);
    case "SequenceExpression":
      return each(...node.expressions.slice(-1));
    case "AssignmentExpression":
      return node.operator === "=" ? each(node.right) : each(node.left, node.right);
    case "ObjectExpression":
      if (key === undefined) return undefined;
      return node.properties.flatMap((property) => {
        if (property.type === "SpreadElement") return each(property.argument);
        return mayBeSameKey(segmentOf(property.key, property.computed), key)
          ? { value: property.value, path: rest }
          : [];
      });
    case "ArrayExpression":
      if (key === undefined) return undefined;
      return node.elements.flatMap((item, index) =>
        item && item.type !== "SpreadElement" && mayBeSameKey(String(index), key) ? { value: item, path: rest } : [],
      );
    default:
      return undefined;
  }
}

/** The module that `require("…")` or `import("…")` loads. */
function specifierOf(node: Node): string | undefined {
  if (node.type === "ImportExpression") return stringOf(node.source);
  const isRequire =
    node.type === "CallExpression" && node.callee.type === "Identifier" && node.callee.name === "require";
  return isRequire && node.arguments[0] ? stringOf(node.arguments[0]) : undefined;
}

/** Whether it only gives another name to something: `prisma.token`, but not `new Stripe(key)`. */
function isAlias(wrapped: Node): boolean {
  let node = unwrapped(wrapped);
  while (node.type === "MemberExpression") node = unwrapped(node.object);
  return node.type === "Identifier" || node.type === "ThisExpression" || specifierOf(node) !== undefined;
}

class Naming {
  readonly names: Set<string> = new Set();
  readonly origins: Map<string, Origin> = new Map();
  steps = 0;
  readonly #variables: Variables;
  /** The values that are being read. In `q = q.where(…)`, meeting one again would only repeat a segment. */
  readonly #open = new Set<Node>();

  constructor(variables: Variables) {
    this.#variables = variables;
  }

  read(wrapped: Node, path: string[]): void {
    if (++this.steps > MAX_NAMING_STEPS) return;
    const node = unwrapped(wrapped);
    const specifier = specifierOf(node);
    if (specifier !== undefined) this.#imported({ specifier, path });
    else if (node.type === "Identifier" || node.type === "ThisExpression") this.#variable(node, path);
    else if (node.type === "Super") this.#name("super", path);
    else if (node.type === "MemberExpression")
      this.read(node.object, [segmentOf(node.property, node.computed), ...path]);
    else if (node.type === "CallExpression" && chainOf(node.callee).join(".") === "Promise.all" && path.length > 0)
      for (const list of node.arguments) this.read(list, path);
    // In `const load = () => import("a")`, a call of `load` gives the module.
    else if (
      node.type === "ArrowFunctionExpression" &&
      unwrapped(node.body).type === "ImportExpression" &&
      path.length > 0
    )
      this.read(node.body, path);
    else if (node.type === "CallExpression" || node.type === "NewExpression") this.read(unbound(node.callee), path);
    else if (node.type === "TaggedTemplateExpression") this.read(node.tag, path);
    else for (const part of partsOf(node, path) ?? []) this.read(part.value, part.path);
  }

  #variable(node: Node, path: string[]): void {
    const variable = this.#variables.of(node);
    if (!variable) {
      this.#name(node.type === "Identifier" ? node.name : "this", path);
      return;
    }
    const { origin, keys = [] } = variable;
    const sources = sourcesOf(variable, path).filter(({ value }) => !this.#open.has(value));
    if (origin)
      this.#imported(
        { ...origin, path: [...origin.path, ...path] },
        origin.path.length > 0 && origin.path[0] !== "default",
      );
    if (keys.length > 0) this.#name(keys.join("."), path);
    if (startsPath(variable, sources)) this.#own(variable, path);
    for (const { value } of sources) this.#open.add(value);
    for (const source of sources) this.read(source.value, source.path);
    for (const { value } of sources) this.#open.delete(value);
    this.#own(variable, path);
    if (variable.isClient) this.#name("tx", [...keys, ...path]);
  }

  #own({ name, kind }: Variable, path: string[]): void {
    this.#name(name, path);
    if (kind === "top-level") this.#origin({ path: [name, ...path] });
  }

  /** A whole module has no name until it is known whether it is a package. */
  #imported(origin: Origin, isNamed = false): void {
    this.#origin(origin);
    if (isNamed) this.names.add(origin.path.join("."));
  }

  #origin(origin: Origin): void {
    this.origins.set(`${origin.specifier}\0${origin.path.join(".")}`, origin);
  }

  #name(root: string, path: string[]): void {
    this.names.add([root, ...path].join("."));
  }
}

/** Whether the variable's own name is a better one to show than those of what it holds. */
function startsPath({ kind }: Variable, sources: Part[]): boolean {
  if (kind === "local") return false;
  return kind === "parameter" || kind === "this" || !sources.some(({ value }) => isAlias(value));
}

/** `f.bind(…)` gives a function that calls `f`. */
function unbound(wrapped: Node): Node {
  const callee = unwrapped(wrapped);
  const binds = callee.type === "MemberExpression" && segmentOf(callee.property, callee.computed) === "bind";
  return binds ? callee.object : callee;
}

/** With `isCallee`, `f.call` and `f.apply` are also named `f`. */
export function reachedOf(variables: Variables, node: Node, isCallee = false): Reached {
  const naming = new Naming(variables);
  naming.read(node, []);
  const inner = unwrapped(node);
  const key = inner.type === "MemberExpression" ? segmentOf(inner.property, inner.computed) : undefined;
  if (isCallee && inner.type === "MemberExpression" && (key === "call" || key === "apply"))
    naming.read(inner.object, []);
  if (isCallee && naming.names.size === 0) naming.names.add(key ? `${NAMELESS}.${key}` : NAMELESS);
  return {
    names: [...naming.names],
    origins: [...naming.origins.values()],
    ...(naming.steps > MAX_NAMING_STEPS && { incomplete: true }),
  };
}

/** The name of a decorator or a wrapper: `Allow`, however it was imported. */
export function shortNameOf(variables: Variables, callee: Node): string {
  const { names, origins } = reachedOf(variables, callee, true);
  const [origin] = origins;
  const isExport = origin?.specifier !== undefined && origin.path.length > 0 && origin.path[0] !== "default";
  return isExport ? origin.path.join(".") : (names[0] ?? NAMELESS);
}
