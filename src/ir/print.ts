// Prints spec expressions, types and values as source text.
import type { CallPattern } from "./calls.js";
import type { Argument, Expr, Fn, Pattern } from "./syntax.js";
import type { Param, Type } from "./type.js";

export interface PrintOptions {
  /** Keep `==>`, as a spec has it. Otherwise the text is JavaScript. */
  spec?: boolean;
  /** Overrides the text of any node; it must bind as tightly as a call. */
  replace?(expr: Expr, print: (inner: Expr) => string): string | undefined;
}

/** Precedence levels, from the loosest to the tightest. */
const LEVELS = [
  ["=>", "?:"],
  ["==>"],
  ["||", "??"],
  ["&&"],
  ["|"],
  ["^"],
  ["&"],
  ["==", "!=", "===", "!=="],
  ["<", "<=", ">", ">=", "in", "instanceof"],
  ["<<", ">>", ">>>"],
  ["+", "-"],
  ["*", "/", "%"],
  ["**"],
  ["unary"],
  ["call"],
];
const levelOf = (operator: string): number => LEVELS.findIndex((level) => level.includes(operator));
const UNARY = levelOf("unary");
const CALL = levelOf("call");

export const isIdentifier = (name: string): boolean => /^[A-Za-z_$][\w$]*$/.test(name);

/** A key as an object literal needs it: a plain `__proto__` would set the prototype. */
export function printKey(name: string): string {
  if (name === "__proto__") return `["__proto__"]`;
  return isIdentifier(name) ? name : JSON.stringify(name);
}

/** A spec expression as runnable JavaScript, where `old(e)` reads as a call. */
export function printExpr(root: Expr, options: PrintOptions = {}): string {
  const print = (expr: Expr, minLevel = 0): string => {
    const replaced = options.replace?.(expr, print);
    const [text, level] = replaced === undefined ? render(expr) : [replaced, CALL];
    return level < minLevel ? `(${text})` : text;
  };
  const list = (items: Argument[]): string =>
    items.map((item) => (item.kind === "spread" ? `...${print(item.operand)}` : print(item))).join(", ");
  const key = (expr: Expr): string =>
    expr.kind === "literal" && typeof expr.value === "string" ? printKey(expr.value) : `[${print(expr)}]`;
  const pattern = (part: Pattern | null): string => {
    if (part === null) return "";
    if (part.kind === "target") return print(part.target);
    if (part.kind === "default") return `${pattern(part.pattern)} = ${print(part.value)}`;
    const rest = part.rest ? [`...${pattern(part.rest)}`] : [];
    if (part.kind === "array") return `[${[...part.items.map(pattern), ...rest].join(", ")}]`;
    return `{ ${[...part.properties.map((item) => `${key(item.key)}: ${pattern(item.pattern)}`), ...rest].join(", ")} }`;
  };
  const arrow = (fn: Fn): string => {
    const [statement] = fn.body;
    if (statement?.kind !== "return" || !statement.value) throw new Error("only a spec's functions can be printed");
    const body = print(statement.value);
    const params = pattern({ kind: "array", items: fn.params, rest: fn.rest }).slice(1, -1);
    return `(${params}) => ${body.startsWith("{") ? `(${body})` : body}`;
  };
  const render = (expr: Expr): [string, number] => {
    switch (expr.kind) {
      case "literal":
        if (typeof expr.value === "number") return [String(expr.value), UNARY];
        return [JSON.stringify(expr.value), CALL];
      case "bigint":
        return [`${expr.digits}n`, UNARY];
      case "regex":
        return [`/${expr.pattern}/${expr.flags}`, CALL];
      case "template": {
        const texts = expr.texts.map((text) =>
          JSON.stringify(text)
            .slice(1, -1)
            .replace(/`|\$(?=\{)/g, "\\$&"),
        );
        return [`\`${texts[0]}${expr.parts.map((part, i) => `\${${print(part)}}${texts[i + 1]}`).join("")}\``, CALL];
      }
      case "local":
      case "global":
        return [expr.name, CALL];
      case "binding":
        return [expr.id.slice(expr.id.lastIndexOf("#") + 1), CALL];
      case "this":
      case "super":
        return [expr.kind, CALL];
      case "array":
        return [`[${list(expr.items)}]`, CALL];
      case "object": {
        const members = expr.members.map((member) => {
          if (member.kind === "spread") return `...${print(member.operand)}`;
          if (member.kind !== "property") throw new Error("an accessor is no spec expression");
          return `${key(member.key)}: ${print(member.value)}`;
        });
        return [members.length > 0 ? `{ ${members.join(", ")} }` : "{}", CALL];
      }
      case "member": {
        const name = expr.key.kind === "literal" && typeof expr.key.value === "string" ? expr.key.value : "";
        const step = isIdentifier(name) ? name : `[${print(expr.key)}]`;
        const dot = isIdentifier(name) ? "." : "";
        return [print(expr.object, CALL) + (expr.optional ? "?." : dot) + step, CALL];
      }
      case "call":
        return [`${print(expr.callee, CALL)}${expr.optional ? "?." : ""}(${list(expr.args)})`, CALL];
      case "new":
        return [`new ${print(expr.callee, CALL)}(${list(expr.args)})`, CALL];
      case "chain":
        return [print(expr.expr), UNARY];
      case "old":
        return [`old(${print(expr.operand)})`, CALL];
      case "called":
        return [`called(${printPattern(expr.pattern)})`, CALL];
      case "unary": {
        const operand = print(expr.operand, UNARY);
        const gap = expr.operator.length > 1 || (expr.operator !== "!" && operand.startsWith(expr.operator));
        return [`${expr.operator}${gap ? " " : ""}${operand}`, UNARY];
      }
      case "binary":
      case "logical": {
        const { operator, left, right } = expr;
        const level = levelOf(operator);
        if (operator === "==>" && options.spec) return [`${print(left, level + 1)} ==> ${print(right, level)}`, level];
        if (operator === "==>") return [`!${print(left, UNARY)} || ${print(right, level + 2)}`, level + 1];
        // JavaScript refuses `-a ** b`, and `??` beside `&&` or `||`, without parentheses.
        const isNumber = left.kind === "literal" && Number(left.value) >= 0;
        if (operator === "**") return [`${print(left, isNumber ? 0 : CALL)} ** ${print(right, level)}`, level];
        const repeats = left.kind === "logical" && left.operator === operator;
        const tight = operator === "??" ? levelOf("|") : level + 1;
        const leftLevel = repeats || expr.kind === "binary" ? level : tight;
        return [`${print(left, leftLevel)} ${operator} ${print(right, tight)}`, level];
      }
      case "conditional":
        return [`${print(expr.test, 1)} ? ${print(expr.consequent)} : ${print(expr.alternate)}`, 0];
      case "function":
        return [arrow(expr.fn), 0];
      default:
        throw new Error(`\`${expr.kind}\` is no spec expression`);
    }
  };
  return print(root);
}

/** A type as a spec writes it. */
export function printType(type: Type): string {
  const inner = (part: Type, loose: string[]): string =>
    loose.includes(part.kind) ? `(${printType(part)})` : printType(part);
  const nested = (part: Type): string => inner(part, ["where"]);
  switch (type.kind) {
    case "bytes":
      return "Uint8Array";
    case "date":
      return "Date";
    case "literal":
      return JSON.stringify(type.value);
    case "union":
      return type.members.map((member) => inner(member, ["where", "function"])).join(" | ");
    case "array":
      return `${inner(type.element, ["where", "function", "union"])}[]`;
    case "set":
      return `Set<${nested(type.element)}>`;
    case "map":
      return `Map<${nested(type.key)}, ${nested(type.value)}>`;
    case "tuple":
      return `[${type.elements.map(nested).join(", ")}]`;
    case "object": {
      const properties = type.properties.map(
        ({ name, optional, type }) =>
          `${isIdentifier(name) ? name : JSON.stringify(name)}${optional ? "?" : ""}: ${nested(type)}`,
      );
      return properties.length > 0 ? `{ ${properties.join(", ")} }` : "{}";
    }
    case "record":
      return `Record<string, ${nested(type.value)}>`;
    case "promise":
      return `Promise<${nested(type.value)}>`;
    case "function":
      return `${type.pure ? "pure " : ""}(${printParams(type.params)}) => ${nested(type.result)}`;
    case "where":
      return `${inner(type.base, ["where", "function"])} where ${type.condition.text}`;
    case "named":
      return type.name;
    default:
      return type.kind;
  }
}

/** A pattern as a spec writes it. `signature` stands between the pattern and its module. */
export function printPattern({ text, module }: Omit<CallPattern, "at">, signature = ""): string {
  return JSON.stringify(text) + signature + (module === undefined ? "" : ` in ${JSON.stringify(module)}`);
}

export function printParams(params: Param[]): string {
  return params.map(({ name, type, rest }) => `${rest ? "..." : ""}${name}: ${printType(type)}`).join(", ");
}

/** Plain data as JavaScript source that gives it back. */
export function printValue(value: unknown): string {
  if (typeof value === "string") return JSON.stringify(value);
  if (typeof value === "bigint") return `${value}n`;
  if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
  if (Array.isArray(value)) return `[${value.map(printValue).join(", ")}]`;
  if (value instanceof Date) return `new Date(${value.getTime()})`;
  for (const kind of [Map, Set, Uint8Array])
    if (value instanceof kind) return `new ${kind.name}(${printValue([...value])})`;
  const members = Object.entries(value).map(([key, item]) => `${printKey(key)}: ${printValue(item)}`);
  return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
}
