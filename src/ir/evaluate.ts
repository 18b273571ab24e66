// An interpreter for spec expressions on concrete values. It does not use `eval`. Where JavaScript would throw, it
// throws the same error.
import { GLOBALS, isWithheld } from "./library.js";
import { applyBinary, applyUnary } from "./operators.js";
import type { Span } from "./span.js";
import type { Argument, Expr, Fn, Pattern } from "./syntax.js";

const MAX_EVALUATION_STEPS = 50_000_000;
/** The longest string or array that a call may produce. */
const MAX_EVALUATED_LENGTH = 10_000_000;
const MAX_BIGINT_BITS = 100_000;

/** The values of the free locals. Only own properties count, and a getter is read when it is needed. */
export type Locals = Readonly<Record<string, unknown>>;

/** What the caller can add to, or observe in, an evaluation. */
export interface Host {
  /**
   * Makes the value of a regex literal. Without it one is `Unevaluable`, since Node's own matcher can take exponential
   * time.
   */
  regex?(pattern: string, flags: string): unknown;
  /** Asked first for every `receiver.name(...)`. Functions that the locals hold are callable without it. */
  method?(receiver: unknown, name: string, args: unknown[]): { value: unknown } | undefined;
  /** The locals on entry, for `old`. */
  old?: Locals;
  /** Told the value of each sub-expression, to explain a result. */
  observe?(expr: Expr, value: unknown): void;
  steps?: number;
}

/**
 * The interpreter cannot evaluate this, though JavaScript might. It means "unknown", not that the expression throws.
 */
export class Unevaluable extends Error {
  readonly at: Span;

  constructor(message: string, at: Span) {
    super(message);
    this.at = at;
  }
}

interface Scope {
  locals: Locals;
  parent?: Scope;
}

/** The result of a link in an optional chain that has short-circuited. */
const SHORT_CIRCUITED = Symbol("optional chain");

export function evaluate(expr: Expr, locals: Locals = {}, host: Host = {}): unknown {
  return new Evaluator(host).value(expr, { locals });
}

class Evaluator {
  private readonly host: Host;
  private steps: number;

  constructor(host: Host) {
    this.host = host;
    this.steps = host.steps ?? MAX_EVALUATION_STEPS;
  }

  value(expr: Expr, scope: Scope): unknown {
    this.spend(1, expr.at);
    const value = this.compute(expr, scope);
    if (value !== SHORT_CIRCUITED) this.host.observe?.(expr, value);
    return value;
  }

  private spend(steps: number, at: Span): void {
    this.steps -= steps;
    if (this.steps < 0)
      throw new Unevaluable(`it takes more than the limit of ${this.host.steps ?? MAX_EVALUATION_STEPS} steps`, at);
  }

  private compute(expr: Expr, scope: Scope): unknown {
    switch (expr.kind) {
      case "literal":
        return expr.value;
      case "bigint":
        return BigInt(expr.digits);
      case "regex":
        if (!this.host.regex) throw new Unevaluable("a regular expression cannot be used here", expr.at);
        return this.host.regex(expr.pattern, expr.flags);
      case "template":
        return expr.parts.reduce(
          (text, part, index) => `${text}${this.value(part, scope)}${expr.texts[index + 1]}`,
          expr.texts[0],
        );
      case "local":
        return lookUp(expr.name, scope, expr.at);
      case "this":
        return lookUp("this", scope, expr.at);
      case "global":
        if (!GLOBALS.has(expr.name)) throw new Unevaluable(`\`${expr.name}\` cannot be used here`, expr.at);
        return GLOBALS.get(expr.name);
      case "array":
        return this.list(expr.items, scope);
      case "object":
        return Object.fromEntries(
          expr.members.flatMap((member) => {
            if (member.kind === "spread") return Object.entries(this.value(member.operand, scope) ?? {});
            if (member.kind !== "property") throw new Unevaluable("an accessor cannot be used here", expr.at);
            return [[String(this.value(member.key, scope)), this.value(member.value, scope)]];
          }),
        );
      case "member": {
        const object = this.value(expr.object, scope);
        if (object === SHORT_CIRCUITED || (expr.optional && object == null)) return SHORT_CIRCUITED;
        return read(object, String(this.value(expr.key, scope)), expr.at);
      }
      case "call":
        return this.call(expr, scope);
      case "chain": {
        const value = this.value(expr.expr, scope);
        return value === SHORT_CIRCUITED ? undefined : value;
      }
      case "unary":
        if (expr.operator === "delete") break;
        return applyUnary(expr.operator, this.value(expr.operand, scope));
      case "binary": {
        const left = this.value(expr.left, scope);
        const right = this.value(expr.right, scope);
        if (typeof left === "bigint" && typeof right === "bigint" && isHuge(expr.operator, left, right))
          throw new Unevaluable(`a bigint would exceed the limit of ${MAX_BIGINT_BITS} bits`, expr.at);
        return this.checkLength(applyBinary(expr.operator, left, right), expr.at);
      }
      case "logical": {
        const left = this.value(expr.left, scope);
        if (expr.operator === "==>") return !left || this.value(expr.right, scope);
        let shortCircuits = left != null;
        if (expr.operator === "&&") shortCircuits = !left;
        if (expr.operator === "||") shortCircuits = Boolean(left);
        return shortCircuits ? left : this.value(expr.right, scope);
      }
      case "conditional":
        return this.value(this.value(expr.test, scope) ? expr.consequent : expr.alternate, scope);
      case "function":
        return (...args: unknown[]) => this.apply(expr.fn, args, scope);
      case "old":
        return this.value(expr.operand, this.onEntry(scope));
    }
    throw new Unevaluable(
      `${expr.kind === "unsupported" ? expr.what : `\`${expr.kind}\``} cannot be used here`,
      expr.at,
    );
  }

  /**
   * The scope for `old(…)`. Arrow parameters keep their values, and only the outermost locals get their values on
   * entry.
   */
  private onEntry(scope: Scope): Scope {
    if (scope.parent) return { locals: scope.locals, parent: this.onEntry(scope.parent) };
    return this.host.old ? { locals: this.host.old, parent: scope } : scope;
  }

  private list(items: Argument[], scope: Scope): unknown[] {
    const values: unknown[] = [];
    for (const item of items) {
      if (item.kind !== "spread") values.push(this.value(item, scope));
      else for (const value of this.value(item.operand, scope) as Iterable<unknown>) values.push(value);
    }
    this.spend(values.length, items[0]?.at as Span);
    return values;
  }

  private call(expr: Expr & { kind: "call" }, scope: Scope): unknown {
    const { callee } = expr;
    let receiver: unknown;
    let target: unknown;
    let name: string | undefined;
    if (callee.kind === "member") {
      receiver = this.value(callee.object, scope);
      if (receiver === SHORT_CIRCUITED || (callee.optional && receiver == null)) return SHORT_CIRCUITED;
      name = String(this.value(callee.key, scope));
      target = read(receiver, name, callee.at);
    } else target = this.value(callee, scope);
    if (target === SHORT_CIRCUITED || (expr.optional && target == null)) return SHORT_CIRCUITED;
    const args = this.list(expr.args, scope);
    const answer = name === undefined ? undefined : this.host.method?.(receiver, name, args);
    if (answer) return answer.value;
    if (typeof target !== "function") throw new TypeError(`${name ?? "the callee"} is not a function`);
    return this.checkLength(Reflect.apply(target, receiver, args), expr.at);
  }

  private checkLength(value: unknown, at: Span): unknown {
    if (typeof value !== "string" && !Array.isArray(value)) return value;
    if (value.length > MAX_EVALUATED_LENGTH)
      throw new Unevaluable(`a value is longer than the limit of ${MAX_EVALUATED_LENGTH}`, at);
    this.spend(value.length >> 6, at);
    return value;
  }

  private apply(fn: Fn, args: unknown[], parent: Scope): unknown {
    const [statement] = fn.body;
    if (fn.body.length !== 1 || statement?.kind !== "return" || !statement.value)
      throw new Unevaluable("a function with statements cannot be used here", fn.at);
    const scope = { locals: Object.create(null), parent };
    this.bind({ kind: "array", items: fn.params, rest: fn.rest }, args, scope, fn.at);
    return this.value(statement.value, scope);
  }

  private bind(pattern: Pattern, value: unknown, scope: { locals: Record<string, unknown> }, at: Span): void {
    if (pattern.kind === "target" && pattern.target.kind === "local") scope.locals[pattern.target.name] = value;
    else if (pattern.kind === "default")
      this.bind(pattern.pattern, value === undefined ? this.value(pattern.value, scope) : value, scope, at);
    else if (pattern.kind === "array") {
      const items = Array.isArray(value) ? value : [...(value as Iterable<unknown>)];
      for (const [index, item] of pattern.items.entries()) if (item) this.bind(item, items[index], scope, at);
      if (pattern.rest) this.bind(pattern.rest, items.slice(pattern.items.length), scope, at);
    } else if (pattern.kind === "object" && !pattern.rest) {
      for (const property of pattern.properties)
        this.bind(property.pattern, read(value, String(this.value(property.key, scope)), at), scope, at);
    } else throw new Unevaluable("this parameter cannot be used here", at);
  }
}

function lookUp(name: string, from: Scope, at: Span): unknown {
  for (let scope: Scope | undefined = from; scope; scope = scope.parent)
    if (Object.hasOwn(scope.locals, name)) return scope.locals[name];
  throw new Unevaluable(`\`${name}\` has no value here`, at);
}

/** Reads a property. A forbidden built-in is replaced by a dummy of the same `typeof`, since it does exist. */
function read(object: unknown, key: string, at: Span): unknown {
  if (object == null) throw new TypeError(`cannot read \`${key}\` of ${object}`);
  const value = (object as Record<string, unknown>)[key];
  if (!isWithheld(object, key, value)) return value;
  if (typeof value !== "function") return Object.freeze({});
  return () => {
    throw new Unevaluable(`\`${key}\` cannot be called here`, at);
  };
}

function isHuge(operator: string, left: bigint, right: bigint): boolean {
  const bits = (value: bigint): number => value.toString(16).length * 4;
  if (operator === "**") return (left > 1n || left < -1n) && bits(left) * Number(right) > MAX_BIGINT_BITS;
  if (operator === "*") return bits(left) + bits(right) > MAX_BIGINT_BITS;
  return (operator === "<<" || operator === ">>") && Number(operator === "<<" ? right : -right) > MAX_BIGINT_BITS;
}
