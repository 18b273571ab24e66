// Runs a `github-script` that checks the actor's permission, once for each answer that GitHub can give about an
// outsider.
//
// The values are concrete, or else `UNKNOWN`, and an `if` on an unknown value takes both branches. Take `if
// (data.permission !== "admin") core.setFailed("no")`. It fails on every path, so no later step runs for an outsider.
// Any syntax that is not listed here throws `NotFollowed`.
import type * as oxc from "oxc-parser";
import {
  ACTOR,
  inSequence,
  NotFollowed,
  OUTSIDER_PERMISSIONS,
  PASTED,
  type Path,
  startOf,
  withOutput,
  withVariable,
} from "./path.js";

type Node = oxc.Node;
type ScriptPath = Path<unknown>;

const UNKNOWN = Symbol("unknown");

/** `actorAt` says whether a path below `context.payload` is the actor's login. */
export function scriptPaths(
  program: oxc.Program,
  text: string,
  env: ReadonlyMap<string, string>,
  actorAt: (keys: string[]) => boolean,
): Path<unknown>[] {
  return OUTSIDER_PERMISSIONS.flatMap((permission) =>
    new Walker(text, env, actorAt, permission).block(program.body, startOf(new Map())),
  );
}

class Walker {
  /** For each enclosing `try`, the states in which its `catch` may start. */
  private readonly thrown: ScriptPath[][] = [];
  private readonly declared = new Map<string, Node>();

  constructor(
    private readonly text: string,
    private readonly env: ReadonlyMap<string, string>,
    private readonly actorAt: (keys: string[]) => boolean,
    private readonly permission: string,
  ) {}

  block(statements: Node[], path: ScriptPath): ScriptPath[] {
    return inSequence(path, statements, (statement, before) => this.statement(statement, before));
  }

  private source({ start, end }: Node): string {
    return this.text.slice(start, end).replace(/\s|\?(?=\.)/g, "");
  }

  private statement(node: Node, path: ScriptPath): ScriptPath[] {
    this.thrown.at(-1)?.push(path);
    switch (node.type) {
      case "BlockStatement":
        return this.block(node.body, path);
      case "VariableDeclaration": {
        let after = path;
        for (const { id, init } of node.declarations)
          after = this.bind(id, init ? this.value(init, after) : undefined, after);
        return [after];
      }
      case "IfStatement": {
        const test = this.value(node.test, path);
        const paths: ScriptPath[] = [];
        if (test === UNKNOWN || test) paths.push(...this.block([node.consequent], path));
        if (test === UNKNOWN || !test) paths.push(...this.block(node.alternate ? [node.alternate] : [], path));
        return paths;
      }
      case "TryStatement": {
        if (node.finalizer || !node.handler) throw new NotFollowed();
        const { body } = node.handler;
        this.thrown.push([]);
        const completed = this.block([node.block], path);
        return [...completed, ...[...new Set(this.thrown.pop())].flatMap((state) => this.block([body], state))];
      }
      case "ThrowStatement":
        return this.thrown.length > 0 ? [] : [{ ...path, failed: true, ended: true }];
      case "ReturnStatement": {
        const result = node.argument ? textOf(this.value(node.argument, path), false) : undefined;
        return [{ ...withOutput(path, "result", result), ended: true }];
      }
      case "ExpressionStatement":
        return [this.effect(node.expression, path)];
      default:
        throw new NotFollowed();
    }
  }

  private effect(node: Node, path: ScriptPath): ScriptPath {
    if (node.type === "AssignmentExpression" && node.operator === "=" && node.left.type === "Identifier") {
      return withVariable(path, node.left.name, this.value(node.right, path));
    }
    const callee = node.type === "CallExpression" ? this.source(node.callee) : "";
    if (node.type !== "CallExpression" || !/^core\.(setFailed|setOutput)$/.test(callee)) {
      this.value(node, path);
      return path;
    }
    const [name, value] = node.arguments.map((arg) => this.value(arg, path));
    if (callee === "core.setFailed") return { ...path, failed: true };
    if (typeof name !== "string") throw new NotFollowed();
    return withOutput(path, name, textOf(value, true));
  }

  /** Scopes are not told apart, so a name may be declared only once. */
  private bind(target: Node, value: unknown, path: ScriptPath): ScriptPath {
    if (target.type === "Identifier") {
      if ((this.declared.get(target.name) ?? target) !== target) throw new NotFollowed();
      this.declared.set(target.name, target);
      return withVariable(path, target.name, value);
    }
    if (target.type !== "ObjectPattern") throw new NotFollowed();
    return target.properties.reduce((before, property) => {
      if (property.type !== "Property" || property.computed) throw new NotFollowed();
      return this.bind(property.value, member(value, this.source(property.key)), before);
    }, path);
  }

  private value(node: Node, path: ScriptPath): unknown {
    const of = (child: Node): unknown => this.value(child, path);
    switch (node.type) {
      case "Literal":
        return typeof node.value === "object" || String(node.value).includes(PASTED) ? UNKNOWN : node.value;
      case "Identifier":
        return path.variables.has(node.name) ? path.variables.get(node.name) : UNKNOWN;
      case "AwaitExpression":
        return of(node.argument);
      case "ChainExpression":
        return of(node.expression);
      case "TemplateLiteral":
        node.expressions.forEach(of);
        return UNKNOWN;
      case "ArrayExpression":
        return node.elements.map((element) => (element ? of(element) : UNKNOWN));
      case "ObjectExpression":
        return new Map(
          node.properties.map((each) =>
            each.type === "Property" && !each.computed
              ? [this.source(each.key), of(each.value)]
              : ["...", of(each.type === "Property" ? each.value : each.argument)],
          ),
        );
      case "MemberExpression": {
        const [root, first, ...keys] = this.source(node).split(".");
        if (root === "context" && first === "actor" && keys.length === 0) return ACTOR;
        if (root === "context" && first === "payload" && this.actorAt(keys)) return ACTOR;
        if (root === "process" && first === "env" && keys.length === 1)
          return this.env.get(keys[0] as string) ?? UNKNOWN;
        return node.computed ? UNKNOWN : member(of(node.object), this.source(node.property));
      }
      case "UnaryExpression": {
        if (node.operator === "delete") throw new NotFollowed();
        const operand = of(node.argument);
        return node.operator === "!" && operand !== UNKNOWN ? !operand : UNKNOWN;
      }
      case "LogicalExpression": {
        const left = of(node.left);
        const right = of(node.right);
        if (left === UNKNOWN || node.operator === "??") return UNKNOWN;
        return node.operator === "&&" ? left && right : left || right;
      }
      case "ConditionalExpression": {
        const test = of(node.test);
        const yes = of(node.consequent);
        const no = of(node.alternate);
        if (test === UNKNOWN) return UNKNOWN;
        return test ? yes : no;
      }
      case "BinaryExpression": {
        const left = of(node.left);
        const right = of(node.right);
        const comparable =
          /^[=!]==?$/.test(node.operator) &&
          isKnownPrimitive(left) &&
          isKnownPrimitive(right) &&
          typeof left === typeof right;
        return comparable ? (left === right) === node.operator.startsWith("=") : UNKNOWN;
      }
      case "CallExpression":
      case "NewExpression":
        return this.call(node, path);
      default:
        throw new NotFollowed();
    }
  }

  private call(node: oxc.CallExpression | oxc.NewExpression, path: ScriptPath): unknown {
    const callee = this.source(node.callee);
    const receiver = node.callee.type === "MemberExpression" ? this.value(node.callee.object, path) : UNKNOWN;
    const [first] = node.arguments.map((arg) => this.value(arg, path));
    if (callee.endsWith(".getCollaboratorPermissionLevel") && member(first, "username") === ACTOR) {
      const { permission } = this;
      return new Map([
        ["data", new Map(Object.entries({ permission: permission.replace("triage", "read"), role_name: permission }))],
      ]);
    }
    if (Array.isArray(receiver) && callee.endsWith(".includes") && node.arguments.length === 1) {
      return isKnownPrimitive(first) && receiver.every(isKnownPrimitive) ? receiver.includes(first) : UNKNOWN;
    }
    const harmless =
      /^(console\.\w+|core\.(info|debug|notice|warning|error)|github\.(rest\.)?\w+\.\w+|Error|String|JSON\.stringify)$/;
    if (
      harmless.test(callee) ||
      (typeof receiver !== "object" && /\.(trim|toLowerCase|startsWith|includes)$/.test(callee))
    )
      return UNKNOWN;
    throw new NotFollowed();
  }
}

/** The outsider chooses their login, so it compares as nothing known. */
function isKnownPrimitive(value: unknown): boolean {
  return (
    typeof value === "boolean" || typeof value === "number" || (typeof value === "string" && !value.includes(ACTOR))
  );
}

function member(value: unknown, key: string): unknown {
  return value instanceof Map && value.has(key) && !value.has("...") ? value.get(key) : UNKNOWN;
}

/** A returned string is quoted or not by `result-encoding`, so it is left unknown. */
function textOf(value: unknown, strings: boolean): string | undefined {
  return isKnownPrimitive(value) && (strings || typeof value !== "string") ? String(value) : undefined;
}
