// Where a module writes into the objects that its names hold. Scopes are ignored, which can only find too much.
import type { Node } from "oxc-parser";
import { chainOf, descend } from "../nodes.js";

export interface Write {
  /** A name and the steps into it; `""` is any step. */
  chain: string[];
  node: Node;
}

const WRITERS = /^(?:Object|Reflect)\.(?:assign|set|defineProperty|defineProperties|deleteProperty)$/;
const MUTATORS = /^(?:push|pop|shift|unshift|splice|sort|reverse|fill|copyWithin)$/;
const MAX_ALIAS_STEPS = 20;

/** `declaring` are assignments that are no writes. */
export function writesIn(program: Node, declaring: Set<Node>): Write[] {
  const writes: Write[] = [];
  const aliases = new Map<string, string[]>();
  const into = (node: Node, holder: string[], step = ""): void => {
    // Setting a list's length drops its items.
    writes.push({ chain: [...holder, step === "length" ? "" : step], node });
  };
  const assign = (target: Node | null): void => {
    if (!target) return;
    if (target.type === "ArrayPattern") target.elements.forEach(assign);
    else if (target.type === "ObjectPattern") target.properties.forEach(assign);
    else if (target.type === "Property") assign(target.value);
    else if (target.type === "RestElement") assign(target.argument);
    else if (target.type === "AssignmentPattern") assign(target.left);
    else {
      const chain = chainOf(target);
      if (chain.length > 1) into(target, chain.slice(0, -1), chain.at(-1));
    }
  };
  descend(program, true, (node) => {
    if (node.type === "VariableDeclarator" && node.id.type === "Identifier" && node.init) {
      const chain = chainOf(node.init);
      if (chain[0] && chain[0] !== node.id.name) aliases.set(node.id.name, chain);
    } else if (
      node.type === "AssignmentExpression" ||
      node.type === "ForOfStatement" ||
      node.type === "ForInStatement"
    ) {
      if (!declaring.has(node)) assign(node.left);
    } else if (node.type === "UpdateExpression" || (node.type === "UnaryExpression" && node.operator === "delete"))
      assign(node.argument);
    else if (node.type === "CallExpression") {
      const [callee, [first]] = [chainOf(node.callee), node.arguments];
      if (first && WRITERS.test(callee.join("."))) into(first, chainOf(first));
      else if (MUTATORS.test(callee.at(-1) ?? "")) into(node.callee, callee.slice(0, -1));
    }
    return true;
  });
  return writes.flatMap(({ chain, node }) => {
    const chains = [chain];
    for (const [name = "", ...steps] of chains) {
      const alias = aliases.get(name);
      if (alias && chains.length < MAX_ALIAS_STEPS) chains.push([...alias, ...steps]);
    }
    return chains.map((found) => ({ chain: found, node }));
  });
}

/** A write to what the path from `name` leads to, to a part of that, or to a step on the way. */
export function writeTo(writes: Write[], name: string, path: readonly string[] = []): Node | undefined {
  const overlaps = (step: string, i: number): boolean => step === "" || i >= path.length || step === path[i];
  return writes.find(({ chain: [root, ...steps] }) => root === name && steps.every(overlaps))?.node;
}
