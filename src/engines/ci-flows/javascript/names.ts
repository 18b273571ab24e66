// Resolves a callee to a canonical name, however a script has imported, destructured or wrapped it. After `const {
// execSync: run } = require("child_process")`, the name of `run` is `require(child_process).execSync`.
import type { Node } from "oxc-parser";

/** What the action hands to a script, and the globals and modules that can run code. */
const OF_INTEREST = /^(github|octokit|core|exec|eval|(Async)?Function|fetch|require)\b/;
const HANDED_IN: Record<string, string> = { "@actions/core": "core", "@actions/exec": "exec" };

export class Names {
  private readonly aliases = new Map<string, string>();

  constructor(private readonly source: (node: Node) => string) {}

  /** `require(child_process).execSync`, `github.rest.issues.list`; otherwise as it is written. */
  of(node: Node): string {
    switch (node.type) {
      case "Identifier":
        return this.aliases.get(node.name) ?? node.name.replace(/^__original_(require)__$/, "$1");
      case "MemberExpression":
        return memberName(this.of(node.object), this.keyOf(node.property, node.computed));
      case "AwaitExpression":
        return this.of(node.argument);
      case "ChainExpression":
      case "TSAsExpression":
      case "TSNonNullExpression":
        return this.of(node.expression);
      case "SequenceExpression":
        return this.of(node.expressions.at(-1) as Node);
      case "ImportExpression":
        return this.moduleOf(node.source);
      case "CallExpression":
      case "NewExpression": {
        const callee = this.of(node.callee);
        const [first] = node.arguments;
        if (first && callee === "require") return this.moduleOf(first);
        if (first && /\bpromisify$/.test(callee)) return this.of(first);
        if (/\b(getOctokit|Octokit)$/.test(callee)) return "github";
        // What a function returns is not that function, so its name must not be taken for one of interest.
        return callee.endsWith(".bind") ? callee.slice(0, -".bind".length) : `(${callee})`;
      }
      default:
        return `(${node.type})`;
    }
  }

  /** Notes what a declaration or an assignment gives names to. */
  learn(target: Node, name: string): void {
    if (!OF_INTEREST.test(name)) return;
    if (target.type === "Identifier") this.aliases.set(target.name, name);
    else if (target.type === "AssignmentPattern") this.learn(target.left, name);
    else if (target.type === "ObjectPattern") {
      for (const property of target.properties) {
        if (property.type === "RestElement") this.learn(property.argument, name);
        else this.learn(property.value, memberName(name, this.keyOf(property.key, property.computed)));
      }
    }
  }

  /** `*` if it is computed from something other than a literal. */
  keyOf(key: Node, computed: boolean): string {
    if (key.type === "Literal") return String(key.value);
    return computed ? "*" : this.source(key);
  }

  moduleOf(specifier: Node): string {
    const name = this.source(specifier).replace(/["'`]|node:/g, "");
    return Object.hasOwn(HANDED_IN, name) ? (HANDED_IN[name] as string) : `require(${name})`;
  }
}

export function memberName(object: string, key: string): string {
  if (key === "default") return object;
  return /^global(This)?$/.test(object) ? key : `${object}.${key}`;
}
