// What the names of a script carry, and the parameters of its functions. Scopes are not told apart.
import type * as oxc from "oxc-parser";
import { union } from "../taint.js";
import { memberOf, NULL, unknown, type Value } from "../value.js";
import { either } from "./merge.js";
import type { Names } from "./names.js";

type Node = oxc.Node;

export class Bindings {
  readonly values: Map<string, Value> = new Map();
  /** The parameters of each function, by its name or its key. A module's own function is `default`. */
  readonly parameters: Map<string, Node[]> = new Map();

  constructor(
    private readonly names: Names,
    private readonly source: (node: Node) => string,
  ) {}

  /** Adds a value to what each name in a pattern carries. A write to a property counts for the whole object. */
  bind(target: Node, value: Value): void {
    switch (target.type) {
      case "ObjectPattern":
        for (const property of target.properties) {
          if (property.type === "RestElement") this.bind(property.argument, value);
          else this.bind(property.value, memberOf(value, this.names.keyOf(property.key, property.computed)));
        }
        break;
      case "ArrayPattern":
        for (const element of target.elements) if (element) this.bind(element, unknown(value.marks));
        break;
      case "AssignmentPattern":
        this.bind(target.left, value);
        break;
      case "RestElement":
        this.bind(target.argument, value);
        break;
      case "MemberExpression":
        this.bind(target.object, unknown(value.marks));
        break;
      case "VariableDeclaration":
        for (const { id } of target.declarations) this.bind(id, value);
        break;
      case "Identifier":
        this.add(target.name, value);
        break;
      case "ThisExpression":
        this.add("this", value);
    }
  }

  private add(name: string, value: Value): void {
    const known = this.values.get(name);
    if (value.marks.length > 0 && known !== value) this.values.set(name, known ? either(known, value) : value);
  }

  /** If `value` is a function or names one, notes it under the name by which calls know `target`. */
  defineFunction(target: string, value: Node): void {
    if (!("params" in value) && value.type !== "Identifier") return;
    const name = target === "module.exports" ? "default" : (target.split(".").at(-1) as string);
    const parameters = this.parametersOf(value);
    if (parameters) this.parameters.set(name, [...parameters]);
  }

  /** The parameters of a function that is written out or named. */
  parametersOf(node: Node): Node[] | undefined {
    return "params" in node ? node.params : this.parameters.get(this.source(node));
  }

  /** Hands arguments to a function, and gives what that returns. Returns nothing if there is none of this name. */
  callFunction(name: string, args: Value[]): Value | undefined {
    const parameters = this.parameters.get(name);
    if (!parameters) return undefined;
    for (const [index, parameter] of parameters.entries()) {
      if (parameter.type !== "RestElement") this.bind(parameter, args[index] ?? NULL);
      else this.bind(parameter, unknown(union(...args.slice(index).map(({ marks }) => marks))));
    }
    return this.values.get(name) ?? NULL;
  }
}
