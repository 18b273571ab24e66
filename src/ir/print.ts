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
  return new ExprPrinter(options).print(root);
}

/** An expression's text, and the precedence level of its outermost operator. */
type Rendered = [text: string, level: number];

class ExprPrinter {
  private readonly options: PrintOptions;

  constructor(options: PrintOptions) {
    this.options = options;
  }

  /** Adds parentheses if the expression binds less tightly than `minLevel`. */
  print(expr: Expr, minLevel = 0): string {
    const replaced = this.options.replace?.(expr, this.print.bind(this));
    const [text, level] = replaced === undefined ? this.render(expr) : [replaced, CALL];
    return level < minLevel ? `(${text})` : text;
  }

  private render(expr: Expr): Rendered {
    switch (expr.kind) {
      case "literal":
        if (typeof expr.value === "number") return [String(expr.value), UNARY];
        return [JSON.stringify(expr.value), CALL];
      case "bigint":
        return [`${expr.digits}n`, UNARY];
      case "regex":
        return [`/${expr.pattern}/${expr.flags}`, CALL];
      case "template":
        return [this.template(expr), CALL];
      case "local":
      case "global":
        return [expr.name, CALL];
      case "binding":
        return [expr.id.slice(expr.id.lastIndexOf("#") + 1), CALL];
      case "this":
      case "super":
        return [expr.kind, CALL];
      case "array":
        return [`[${this.list(expr.items)}]`, CALL];
      case "object":
        return [this.object(expr), CALL];
      case "member":
        return [this.member(expr), CALL];
      case "call":
        return [`${this.print(expr.callee, CALL)}${expr.optional ? "?." : ""}(${this.list(expr.args)})`, CALL];
      case "new":
        return [`new ${this.print(expr.callee, CALL)}(${this.list(expr.args)})`, CALL];
      case "chain":
        return [this.print(expr.expr), UNARY];
      case "old":
        return [`old(${this.print(expr.operand)})`, CALL];
      case "called":
        return [`called(${printPattern(expr.pattern)})`, CALL];
      case "unary":
        return [this.unary(expr), UNARY];
      case "binary":
      case "logical":
        return this.infix(expr);
      case "conditional":
        return [`${this.print(expr.test, 1)} ? ${this.print(expr.consequent)} : ${this.print(expr.alternate)}`, 0];
      case "function":
        return [this.arrow(expr.fn), 0];
      default:
        throw new Error(`\`${expr.kind}\` is no spec expression`);
    }
  }

  private template({ texts, parts }: Expr & { kind: "template" }): string {
    const [first, ...others] = texts.map(escapeInTemplate);
    const rest = parts.map((part, i) => `\${${this.print(part)}}${others[i]}`);
    return `\`${first}${rest.join("")}\``;
  }

  private object(expr: Expr & { kind: "object" }): string {
    const members = expr.members.map((member) => {
      if (member.kind === "spread") return `...${this.print(member.operand)}`;
      if (member.kind !== "property") throw new Error("an accessor is no spec expression");
      return `${this.key(member.key)}: ${this.print(member.value)}`;
    });
    return members.length > 0 ? `{ ${members.join(", ")} }` : "{}";
  }

  private member({ object, key, optional }: Expr & { kind: "member" }): string {
    const name = key.kind === "literal" && typeof key.value === "string" ? key.value : "";
    const step = isIdentifier(name) ? name : `[${this.print(key)}]`;
    const dot = isIdentifier(name) ? "." : "";
    return this.print(object, CALL) + (optional ? "?." : dot) + step;
  }

  private unary({ operator, operand }: Expr & { kind: "unary" }): string {
    const text = this.print(operand, UNARY);
    const isWord = operator.length > 1;
    // Without a space, `- -x` would read as a decrement.
    const wouldDouble = operator !== "!" && text.startsWith(operator);
    return isWord || wouldDouble ? `${operator} ${text}` : `${operator}${text}`;
  }

  private infix({ kind, operator, left, right }: Expr & { kind: "binary" | "logical" }): Rendered {
    const level = levelOf(operator);
    if (operator === "==>") {
      if (this.options.spec) return [`${this.print(left, level + 1)} ==> ${this.print(right, level)}`, level];
      return [`!${this.print(left, UNARY)} || ${this.print(right, levelOf("&&"))}`, levelOf("||")];
    }
    // JavaScript refuses `-a ** b` without parentheses.
    if (operator === "**") {
      const isUnsigned = left.kind === "literal" && Number(left.value) >= 0;
      return [`${this.print(left, isUnsigned ? 0 : CALL)} ** ${this.print(right, level)}`, level];
    }
    // It also refuses `??` beside `&&` or `||`.
    const rightLevel = operator === "??" ? levelOf("|") : level + 1;
    const repeats = left.kind === "logical" && left.operator === operator;
    const leftLevel = repeats || kind === "binary" ? level : rightLevel;
    return [`${this.print(left, leftLevel)} ${operator} ${this.print(right, rightLevel)}`, level];
  }

  private arrow(fn: Fn): string {
    const [statement] = fn.body;
    if (statement?.kind !== "return" || !statement.value) throw new Error("only a spec's functions can be printed");
    const body = this.print(statement.value);
    const params = this.pattern({ kind: "array", items: fn.params, rest: fn.rest }).slice(1, -1);
    return `(${params}) => ${body.startsWith("{") ? `(${body})` : body}`;
  }

  private list(items: Argument[]): string {
    const texts = items.map((item) => (item.kind === "spread" ? `...${this.print(item.operand)}` : this.print(item)));
    return texts.join(", ");
  }

  private key(expr: Expr): string {
    return expr.kind === "literal" && typeof expr.value === "string" ? printKey(expr.value) : `[${this.print(expr)}]`;
  }

  private pattern(part: Pattern | null): string {
    if (part === null) return "";
    if (part.kind === "target") return this.print(part.target);
    if (part.kind === "default") return `${this.pattern(part.pattern)} = ${this.print(part.value)}`;
    const rest = part.rest ? [`...${this.pattern(part.rest)}`] : [];
    if (part.kind === "array") {
      const items = part.items.map((item) => this.pattern(item));
      return `[${[...items, ...rest].join(", ")}]`;
    }
    const properties = part.properties.map(({ key, pattern }) => `${this.key(key)}: ${this.pattern(pattern)}`);
    return `{ ${[...properties, ...rest].join(", ")} }`;
  }
}

function escapeInTemplate(text: string): string {
  const escaped = JSON.stringify(text).slice(1, -1);
  return escaped.replace(/`|\$(?=\{)/g, "\\$&");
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
