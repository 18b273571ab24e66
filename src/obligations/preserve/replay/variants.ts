// Makes arguments that differ from given ones in a single part.
//
// Random arguments rarely meet a condition such as `origin === "*" && credentials`. But arguments that meet its first
// half are only one step away.
import { bare } from "../../../ir/bare-type.js";
import type { Type } from "../../../ir/type.js";
import { walk } from "../../../ir/walk.js";
import { type Constants, constantsIn } from "../../contract/inputs/constants.js";
import { SourceValue } from "../../contract/inputs/source.js";
import { ordinaryValue, type StandInAt } from "./arguments.js";

const MAX_CONSTANTS = 8;
const MAX_DEPTH = 3;

/** The comparisons in some code. Their constants are the likeliest to lead to another branch. */
function comparisonsIn(code: unknown): unknown[] {
  const comparisons: unknown[] = [];
  walk(code, (expr) => {
    const isOfType = expr.kind === "binary" && expr.left.kind === "unary" && expr.left.operator === "typeof";
    if (expr.kind === "binary" && /^[<>=!]/.test(expr.operator) && !isOfType) comparisons.push(expr);
  });
  return comparisons;
}

export class Variants {
  readonly #constants: Constants;
  readonly #improvised: StandInAt;

  constructor(code: unknown, improvised: StandInAt) {
    this.#constants = constantsIn([comparisonsIn(code), code]);
    this.#improvised = improvised;
  }

  /** Other values of a type. `path` leads to the value from its parameter. */
  of(full: Type, value: unknown, path: string): unknown[] {
    if (value instanceof SourceValue || path.split(/[.[]/).length > MAX_DEPTH + 1) return [];
    const type = bare(full);
    switch (type.kind) {
      case "boolean":
        return [!value];
      case "int":
      case "number":
        return [0, ...this.#constants.numbers.filter(Number.isSafeInteger).slice(0, MAX_CONSTANTS)];
      case "string":
        return ["", ...this.#constants.strings.slice(0, MAX_CONSTANTS)];
      case "union":
        return type.members.flatMap((member) => {
          const ordinary = ordinaryValue(member, path, this.#improvised);
          const isOwn = type.members.filter((each) => mayHold(each, value)).length === 1 && mayHold(member, value);
          return isOwn ? this.of(member, value, path) : [ordinary];
        });
      case "array": {
        const items = value as unknown[];
        const changed = items.length > 0 ? this.of(type.element, items[0], `${path}[]`) : [];
        // A second item that is unlike the first, on either side of it, shows what depends on their order.
        const pairs = changed.slice(0, 2).flatMap((other) => [
          [items[0], other],
          [other, items[0]],
        ]);
        return [[], ...pairs, ...changed.map((item) => items.with(0, item))];
      }
      case "object":
        return type.properties.flatMap(({ name, type: inner, optional }) => {
          const { [name]: held, ...others } = value as Record<string, unknown>;
          const own = `${path}.${name}`;
          const isAbsent = optional && held === undefined;
          const changed = isAbsent ? [ordinaryValue(inner, own, this.#improvised)] : this.of(inner, held, own);
          const replaced = changed.map((each) => ({ ...(value as object), [name]: each }));
          return optional && !isAbsent ? [others, ...replaced] : replaced;
        });
      case "record": {
        // Code that goes through a table often treats one key apart, as in `if (key === "style")`.
        const ordinary = ordinaryValue(type.value, `${path}.key`, this.#improvised);
        const items = type.value.kind === "unknown" ? [ordinary, { someKey: "Some value" }] : [ordinary];
        const keys = this.#constants.strings.slice(0, MAX_CONSTANTS);
        return [{}, ...keys.flatMap((key) => items.map((item) => ({ [key]: item })))];
      }
      default:
        return [];
    }
  }
}

/** Whether a value is of the sort that a type's values are. */
function mayHold(full: Type, value: unknown): boolean {
  const type = bare(full);
  if (type.kind === "array") return Array.isArray(value);
  if (type.kind === "object") return value?.constructor === Object;
  return typeof value === (type.kind === "int" ? "number" : type.kind);
}
