// Turns a rule's expressions into symbols and formulas. `holds` gives the formula for one clause, and `fails` for a
// whole rule.
//
// For example, `f.lines <= 400` becomes a comparison of an Int variable with 400. An expression that is not modelled,
// such as `f.path.split("/")`, becomes an opaque symbol with a key that is made from its parts. Two rules that contain
// the same expression therefore get the same symbol, which is often all that comparing them needs.
import type { Rule } from "../../dsl/spec.js";
import { printExpr } from "../../ir/print.js";
import type { Argument, Expr, Fn } from "../../ir/syntax.js";
import type { Clause } from "../../ir/type.js";
import { freeLocals, parametersOf, substitute } from "../../ir/walk.js";
import * as smt from "../../solver/index.js";
import { TooIntricate } from "./automata.js";
import { Pools } from "./list-witnesses.js";
import { Lists } from "./lists.js";
import { anyNumber, arithmetic, callMath, compare, literalNumber, type Num, negate, whole } from "./numbers.js";
import { textMethod } from "./string-methods.js";
import { boolean, Context, constantText, nullish, type Sym, string } from "./symbols.js";

export type Scope = (name: string) => Sym;
type RuleBody = Pick<Rule, "subjects" | "when" | "must">;

const MAX_STEPS = 300_000;
const MAX_TEXT_LENGTH = 2 ** 30;
const ORDERS = new Set(["<", "<=", ">", ">="]);
const GLOBALS: Record<string, Sym> = {
  undefined: nullish(undefined),
  NaN: literalNumber(Number.NaN),
  Infinity: literalNumber(Number.POSITIVE_INFINITY),
};

const withVariable =
  (scope: Scope, name: string, value: Sym): Scope =>
  (wanted) =>
    wanted === name ? value : scope(wanted);

interface SimpleArrow {
  params: string[];
  body: Expr;
}

/** A function that returns one expression, and whose parameters are plain names. */
function simpleArrow(fn: Fn): SimpleArrow | undefined {
  const [statement] = fn.body;
  const body = statement?.kind === "return" ? statement.value : undefined;
  if (!body || fn.rest || fn.params.some(({ kind }) => kind !== "target")) return undefined;
  return { params: parametersOf(fn), body };
}

/** For `(total, f) => total + f.added`, the expression `f.added`. */
function summandOf({ params, body }: SimpleArrow): Expr | undefined {
  if (params.length !== 2 || body.kind !== "binary" || body.operator !== "+") return undefined;
  const total = params[0] as string;
  const sides = [body.left, body.right];
  if (!sides.some((side) => side.kind === "local" && side.name === total)) return undefined;
  return sides.find((side) => !freeLocals(side).has(total));
}

/** Replaces each of these variables by the prefix and its position, such as `#0`. */
function withNumberedNames(expr: Expr, names: string[], prefix: string): Expr {
  return substitute(expr, new Map(names.map((name, i) => [name, { kind: "global", name: prefix + i, at: expr.at }])));
}

export class Encoder {
  readonly context: Context = new Context();
  readonly pools: Pools = new Pools(this.context);
  readonly lists: Lists = new Lists(this.context, this.pools);
  /** For each opaque symbol, the properties that were read from it and their keys. A witness is built from them. */
  readonly members: Map<string, Map<string, string>> = new Map();
  #steps = 0;
  #rules = 0;

  /** The condition that a clause is truthy and does not throw. */
  holds({ expr }: Clause, scope: Scope): smt.Term {
    const { value, completes } = this.context.attempt(() => this.context.truthy(this.value(expr, scope)));
    return smt.and(completes, value);
  }

  /**
   * The condition that some choice of the rule's subjects meets every `when` and breaks a `must`, or that a clause
   * throws.
   */
  fails(rule: RuleBody, facts: Scope): smt.Term {
    return this.#failsForSome(rule, 0, facts, `rule ${this.#rules++}`);
  }

  /** The same, when `scope` already has a choice for the subjects before `depth`. `key` names that choice. */
  #failsForSome(rule: RuleBody, depth: number, scope: Scope, key: string): smt.Term {
    const { context, lists } = this;
    const subject = rule.subjects[depth];
    if (!subject) return this.#failsFor(rule, scope);
    const failsForItem = (item: Sym): smt.Term =>
      this.#failsForSome(rule, depth + 1, withVariable(scope, subject.variable, item), context.key(key, item.key));
    const failsIn = (source: Sym): Sym => {
      const isList = source.kind === "list" || source.kind === "tuple";
      const list = isList ? source : lists.assumeList({ kind: "opaque", key: source.key });
      return boolean(lists.exists(list, key, failsForItem));
    };
    const { value, completes } = context.attempt(() => context.split(this.value(subject.source.expr, scope), failsIn));
    return smt.or(smt.not(completes), context.truthy(value));
  }

  /** The same, when `scope` has a choice for every subject. A `when` counts only where those before it hold. */
  #failsFor({ when, must }: RuleBody, scope: Scope): smt.Term {
    const { context } = this;
    let fails = smt.not(smt.allOf(must.map((clause) => this.holds(clause, scope))));
    for (const { expr } of when.toReversed()) {
      const { value, completes } = context.attempt(() => context.truthy(this.value(expr, scope)));
      fails = smt.or(smt.not(completes), smt.and(value, fails));
    }
    return fails;
  }

  value(expr: Expr, scope: Scope): Sym {
    if (++this.#steps > MAX_STEPS)
      throw new TooIntricate(`its formula takes more than the limit of ${MAX_STEPS} steps to build`);
    const { context } = this;
    const valueOfPart = (part: Expr): Sym => this.value(part, scope);
    switch (expr.kind) {
      case "literal":
        return literal(expr.value);
      case "regex":
        return {
          kind: "regex",
          key: context.key("regex", expr.pattern, expr.flags),
          pattern: expr.pattern,
          flags: expr.flags,
        };
      case "template":
        return expr.parts.reduce<Sym>(
          (text, part, i) => this.#join(this.#join(text, valueOfPart(part)), literal(expr.texts[i + 1] ?? "")),
          literal(expr.texts[0] ?? ""),
        );
      case "local":
        return scope(expr.name);
      case "global":
        return GLOBALS[expr.name] ?? { kind: "object", key: `global ${expr.name}`, field: () => undefined };
      case "array": {
        if (expr.items.some(({ kind }) => kind === "spread")) break;
        const items = (expr.items as Expr[]).map(valueOfPart);
        return { kind: "tuple", items, key: context.key("tuple", ...items.map(({ key }) => key)) };
      }
      case "member":
      case "call":
        return this.#chainLink(expr, scope, (value) => value);
      case "chain":
        return valueOfPart(expr.expr);
      case "unary": {
        if (expr.operator === "!") return boolean(smt.not(context.truthy(valueOfPart(expr.operand))));
        return context.split(valueOfPart(expr.operand), (operand) => {
          if (expr.operator === "-" && operand.kind === "number") return negate(context, operand);
          if (expr.operator === "typeof" && ["string", "number", "boolean"].includes(operand.kind))
            return literal(operand.kind);
          return context.opaque("unary", expr.operator, operand.key);
        });
      }
      case "binary":
        return this.#binary(expr.operator, valueOfPart(expr.left), valueOfPart(expr.right));
      case "logical": {
        const left = valueOfPart(expr.left);
        const right = () => valueOfPart(expr.right);
        if (expr.operator === "??")
          return context.split(left, (plain) => context.branch(context.absent(plain), right, () => plain));
        const test = context.truthy(left);
        if (expr.operator === "||") return context.branch(test, () => left, right);
        return context.branch(test, right, () => (expr.operator === "&&" ? left : boolean(smt.TRUE)));
      }
      case "conditional":
        return context.branch(
          context.truthy(valueOfPart(expr.test)),
          () => valueOfPart(expr.consequent),
          () => valueOfPart(expr.alternate),
        );
      case "function":
        return this.#function(expr, expr.fn, scope);
    }
    return context.opaque(this.#textKey(expr, scope));
  }

  /** Equal for expressions that differ only in the names of their variables, where those have equal values. */
  #textKey(expr: Expr, scope: Scope): string {
    const free = [...freeLocals(expr)];
    const numbered = withNumberedNames(expr, free, "#");
    const arrow = numbered.kind === "function" ? simpleArrow(numbered.fn) : undefined;
    const printed = printExpr(arrow ? withNumberedNames(arrow.body, arrow.params, "@") : numbered);
    return this.context.key(arrow ? "arrow" : "text", printed, ...free.map((name) => scope(name).key));
  }

  #function(expr: Expr, fn: Fn, scope: Scope): Sym {
    const key = this.#textKey(expr, scope);
    const arrow = simpleArrow(fn);
    if (!arrow) return { kind: "opaque", key };
    const { params, body } = arrow;
    const apply = (args: Sym[]): Sym => {
      const inner = params.reduce((outer, name, i) => withVariable(outer, name, args[i] ?? nullish(undefined)), scope);
      return this.value(body, inner);
    };
    const added = summandOf(arrow);
    const summand = added && ((entry: Sym) => this.value(added, withVariable(scope, params[1] as string, entry)));
    return { kind: "function", key, arity: params.length, apply, summand };
  }

  /** One link of `a.b?.c(d)`. `rest` is the remainder of the chain, which `?.` cuts short. */
  #chainLink(expr: Expr, scope: Scope, rest: (value: Sym) => Sym): Sym {
    const { context } = this;
    const withReceiver = (holder: Expr, optional: boolean | undefined, step: (receiver: Sym) => Sym): Sym => {
      const goOn = (receiver: Sym): Sym => {
        const isCutShort = optional ? context.absent(receiver) : smt.FALSE;
        return context.branch(
          isCutShort,
          () => nullish(undefined),
          () => rest(step(receiver)),
        );
      };
      return this.#chainLink(holder, scope, (value) => context.split(value, goOn));
    };
    if (expr.kind === "member")
      return withReceiver(expr.object, expr.optional, (receiver) =>
        this.#member(receiver, this.value(expr.key, scope)),
      );
    if (expr.kind !== "call") return rest(this.value(expr, scope));
    const { callee } = expr;
    if (callee.kind !== "member" || expr.optional)
      return withReceiver(callee, expr.optional, (target) => this.#apply(target, this.#arguments(expr.args, scope)));
    return withReceiver(callee.object, callee.optional, (receiver) => {
      const args = this.#arguments(expr.args, scope);
      return this.#method(receiver, this.value(callee.key, scope), args);
    });
  }

  /** A spread of unknown length becomes one symbol that is marked `spread`, which makes the whole call opaque. */
  #arguments(args: Argument[], scope: Scope): Sym[] {
    return args.flatMap((arg) => {
      if (arg.kind !== "spread") return [this.value(arg, scope)];
      const value = this.value(arg.operand, scope);
      return value.kind === "tuple" ? value.items : [{ ...this.context.opaque("spread", value.key), spread: true }];
    });
  }

  #apply(target: Sym, args: Sym[]): Sym {
    if (target.kind === "function" && !args.some((arg) => "spread" in arg)) return target.apply(args);
    return this.context.opaque("call", target.key, ...args.map(({ key }) => key));
  }

  #member(receiver: Sym, key: Sym): Sym {
    const { context } = this;
    const name = constantText(key);
    if (receiver.kind === "nullish") context.require(smt.FALSE);
    if (name === "length") {
      if (receiver.kind === "list") return this.lists.length(receiver);
      if (receiver.kind === "tuple") return literalNumber(receiver.items.length);
      if (receiver.kind === "string")
        return whole(context.key(name, receiver.key), context.strings.length(receiver.term), 0, MAX_TEXT_LENGTH);
    }
    const field = name !== undefined && receiver.kind === "object" ? receiver.field(name) : undefined;
    if (field) return field;
    if (name === undefined) return context.opaque("member", receiver.key, key.key);
    context.require(smt.not(context.absent(receiver)));
    const inner = context.key("member", receiver.key, key.key);
    this.members.set(receiver.key, (this.members.get(receiver.key) ?? new Map()).set(name, inner));
    return { kind: "opaque", key: inner };
  }

  #method(receiver: Sym, key: Sym, args: Sym[]): Sym {
    const { context } = this;
    const [first] = args;
    if (first?.kind === "choice")
      return context.split(first, (plain) => this.#method(receiver, key, [plain, ...args.slice(1)]));
    if (receiver.kind === "nullish") context.require(smt.FALSE);
    const name = constantText(key);
    const result =
      name === undefined || args.some((arg) => "spread" in arg) ? undefined : this.#knownMethod(receiver, name, args);
    return result ?? context.opaque("method", receiver.key, key.key, ...args.map((arg) => arg.key));
  }

  #knownMethod(receiver: Sym, name: string, args: Sym[]): Sym | undefined {
    const [first] = args;
    switch (receiver.kind) {
      case "string":
        return textMethod(this.context, receiver, name, args);
      case "object": {
        if (receiver.key === "global Math" && args.every(({ kind }) => kind === "number"))
          return callMath(this.context, name, args as Num[]);
        const method = receiver.field(name);
        return method && this.#apply(method, args);
      }
      case "opaque":
        return ["some", "every", "filter", "map"].includes(name)
          ? this.lists.method(this.lists.assumeList(receiver), name, args)
          : undefined;
      case "list":
      case "tuple": {
        const plain =
          first?.kind === "string" || first?.kind === "nullish" || (first?.kind === "number" && first.range);
        if (name !== "includes" || !plain || args.length > 1) return this.lists.method(receiver, name, args);
        const equal = (item: Sym): smt.Term => this.context.truthy(this.#binary("===", item, first));
        return boolean(this.lists.exists(receiver, `includes ${first.key}`, equal));
      }
      default:
        return undefined;
    }
  }

  #join(left: Sym, right: Sym): Sym {
    if (left.kind === "string" && right.kind === "string") return string(smt.str.concat(left.term, right.term));
    return string(this.context.variable(`text ${this.context.opaque("join", left.key, right.key).key}`, smt.STRING));
  }

  #binary(operator: string, left: Sym, right: Sym): Sym {
    const { context } = this;
    if (operator === "!==" || operator === "!=")
      return boolean(smt.not(context.truthy(this.#binary(`=${operator.slice(1)}`, left, right))));
    return context.split(left, (a) =>
      context.split(right, (b) => {
        if (operator === "===" || operator === "==") return boolean(this.#equal(operator, a, b));
        // Beside a number, anything is compared as a number.
        const asNumber = (sym: Sym, other: Sym): Sym =>
          ORDERS.has(operator) && sym.kind === "opaque" && other.kind === "number"
            ? anyNumber(context, context.opaque("number", sym.key).key)
            : sym;
        const x = asNumber(a, b);
        const y = asNumber(b, a);
        if (x.kind === "number" && y.kind === "number" && !["in", "instanceof"].includes(operator)) {
          const order = compare(operator, x, y);
          return order ? boolean(order) : arithmetic(context, operator, x, y);
        }
        if (operator === "+" && a.kind === "string" && b.kind === "string") return this.#join(a, b);
        return context.opaque(operator, a.key, b.key);
      }),
    );
  }

  #equal(operator: string, a: Sym, b: Sym): smt.Term {
    const { context } = this;
    if (operator === "==" && (a.kind === "nullish" || b.kind === "nullish"))
      return smt.and(context.absent(a), context.absent(b));
    if (a.kind === "number" && b.kind === "number") return compare("===", a, b) as smt.Term;
    if (a.kind === "nullish" && b.kind === "nullish") return smt.bool(a.value === b.value);
    if (a.kind === "string" && b.kind === "string") return context.strings.equal(a.term, b.term);
    if (a.kind === "boolean" && b.kind === "boolean") return smt.eq(a.term, b.term);
    const primitive = [a, b].some(({ kind }) => ["string", "number", "boolean", "nullish"].includes(kind));
    if (operator === "==") return context.truthy(context.opaque(operator, a.key, b.key));
    if (primitive && a.kind !== "opaque" && b.kind !== "opaque") return smt.FALSE;
    return context.variable(`same ${context.key(...[a.key, b.key].sort())}`);
  }
}

export function literal(value: string | number | boolean | null): Sym {
  if (typeof value === "string") return string(smt.text(value));
  if (typeof value === "number") return literalNumber(value);
  return value === null ? nullish(null) : boolean(smt.bool(value));
}
