// Finds out how two versions of a function use the values that come from outside.
//
//     const team = await prisma.team.findFirst(query);
//     if (!team) return [];
//     return team.members.map((member) => member.role === "ADMIN");
//
// This shows that `findFirst` gives a promise of null, or of an object with a list of `members`, whose `role` may be
// "ADMIN". It is a points-to analysis that ignores the order of statements, and is run over the code a few times. It only
// steers replays, so what it misses costs a difference that is not found, and never a proof.
import type { Argument, Expr, Fn, Pattern, Program, Statement } from "../../../ir/syntax.js";
import { ANY_KEY, ITEM, RESULT, SETTLED, type Usage, type Use } from "../../../ir/usage.js";
import { keyOf } from "../nodes.js";
import { type CallSite, callMethod, callStandard, passedThrough, stateNameOf } from "./library.js";
import { builtInUse, equate, read, settle, suggestKind } from "./operations.js";
import {
  type Constant,
  constantsOf,
  type Flow,
  Foreign,
  flowOf,
  foreignIn,
  joined,
  Made,
  madeIn,
  mark,
  pour,
  type Version,
} from "./values.js";

const PASSES = 4;
const STANDARD =
  /^(Object|Array|Promise|JSON|Math|Number|String|Boolean|BigInt|Symbol|Date|RegExp|Reflect|(Weak)?(Map|Set)|\w*Error|parse(Int|Float)|is(NaN|Finite)|(en|de)codeURI\w*|console)$/;
const TYPEOF_USES = /^(string|number|boolean|undefined)$/;

/** `promising` are the `MODULE#NAME`s of the outside functions that are known to be `async`. */
export function usageOf(programs: readonly [Program, Program], promising: readonly string[] = []): Usage {
  const roots = new Map<string, Foreign>();
  const root = (key: string): Foreign => {
    if (!roots.has(key)) roots.set(key, new Foreign([key]));
    return roots.get(key) as Foreign;
  };
  for (const id of promising) {
    const [module, name] = id.split("#");
    const owner = root(`package:${module}`);
    settle(flowOf((name ? owner.member(name) : owner)?.member(RESULT)), true);
  }
  const analyses = [new Analysis(programs[0], "before", root), new Analysis(programs[1], "after", root)];
  for (let pass = 0; pass < PASSES; pass++) for (const analysis of analyses) analysis.pass();
  return { roots: Object.fromEntries([...roots].map(([key, value]) => [key, value.toShape()])) };
}

class Analysis {
  /** Variables go by their name and by the top-level definition that they stand in. */
  readonly #variables = new Map<unknown, Flow>();
  readonly #made = new Map<unknown, Made>();
  #owner = "";
  #returns: Flow = new Set();
  #isGuarded = false;

  constructor(
    readonly program: Program,
    readonly version: Version,
    readonly root: (key: string) => Foreign,
  ) {}

  pass(): void {
    const { bindings, entry, method } = this.program;
    for (const [id, { value }] of Object.entries(bindings).reverse()) {
      this.#owner = id;
      pour(this.#variable(id), this.#evaluate(value));
    }
    const target = this.#variable(entry);
    const instances = flowOf(...madeIn(target).map(({ instance }) => instance));
    const entries = method ? read(method.static ? target : instances, method.name) : target;
    for (const { code } of madeIn(entries)) {
      if (!code) continue;
      const args = code.fn.params.map((_, position) => flowOf(this.root(`argument:${position}`)));
      if (!method?.static) pour(this.#variable(`${code.owner} this`), [this.root("argument:this")]);
      this.#handOut(settle(this.#apply(entries, args), false), "result");
    }
  }

  #variable(key: unknown): Flow {
    const flow = this.#variables.get(key) ?? new Set();
    this.#variables.set(key, flow);
    return flow;
  }

  #madeBy(syntax: unknown): Made {
    const made = this.#made.get(syntax) ?? new Made();
    this.#made.set(syntax, made);
    return made;
  }

  #constant(value: Constant): Flow {
    const made = this.#madeBy(`${typeof value} ${value}`);
    made.constant = { value };
    return flowOf(made);
  }

  /** A function that leaves the code is called with outside values, which go by the name under which it left. */
  #handOut(flow: Flow, name: string): void {
    for (const made of madeIn(flow)) {
      const given = made.code?.fn.params.map((_, i) => flowOf(this.root(`callback:${name}`).member(`${i}`)));
      if (given) this.#apply(flowOf(made), given);
    }
  }

  #apply(callee: Flow, args: Flow[]): Flow {
    const results: Flow = new Set();
    const owner = this.#owner;
    for (const made of madeIn(callee)) {
      if (!made.code) continue;
      const { fn } = made.code;
      this.#owner = made.code.owner;
      for (const [position, param] of fn.params.entries()) this.#bind(param, args[position] ?? flowOf());
      pour(results, fn.async ? [this.#promiseOf(fn)] : this.#variable(fn));
    }
    this.#owner = owner;
    return results;
  }

  #promiseOf(fn: Fn): Made {
    const promise = this.#madeBy(fn.body);
    pour(promise.slot(SETTLED), this.#variable(fn));
    return promise;
  }

  #function(fn: Fn): Flow {
    const made = this.#madeBy(fn);
    made.code = { fn, owner: this.#owner };
    const outer = this.#returns;
    this.#returns = this.#variable(fn);
    this.#execute(fn.body);
    this.#returns = outer;
    return flowOf(made);
  }

  #bind(pattern: Pattern | null | undefined, flow: Flow): void {
    if (!pattern) return;
    if (pattern.kind === "target") this.#assign(pattern.target, flow);
    else if (pattern.kind === "default") {
      // A default value may hold a call of the very function that it belongs to.
      const fallback = /^(call|new|function)$/.test(pattern.value.kind) ? flowOf() : this.#evaluate(pattern.value);
      mark(flow, "undefined");
      suggestKind(flow, fallback);
      this.#bind(pattern.pattern, joined([flow, fallback]));
    } else if (pattern.kind === "array") {
      for (const [position, item] of pattern.items.entries()) this.#bind(item, this.#itemAt(flow, position));
      this.#bind(pattern.rest, flow);
    } else {
      for (const each of pattern.properties) this.#bind(each.pattern, read(flow, keyOf(each.key) ?? ANY_KEY));
      if (pattern.rest) mark(flow, "listed");
      this.#bind(pattern.rest, flow);
    }
  }

  /** An outside list that is taken apart is a tuple, whose items differ in kind. */
  #itemAt(flow: Flow, position: number): Flow {
    const items = foreignIn(flow).map((value) => value.member(`${position}`));
    return pour(read(flowOf(...madeIn(flow)), `${position}`), items);
  }

  #assign(target: Expr, flow: Flow): void {
    if (target.kind === "local") pour(this.#variable(`${this.#owner} ${target.name}`), flow);
    if (target.kind === "binding") pour(this.#variable(target.id), flow);
    if (target.kind !== "member") return;
    const key = keyOf(target.key) ?? ANY_KEY;
    const holder = this.#evaluate(target.object);
    for (const made of madeIn(holder)) pour(made.slot(key), flow);
    for (const value of foreignIn(holder)) pour(value.member(key)?.stored ?? flowOf(), flow);
  }

  /** Each of a component's states has a shape of its own, although one function gives them all. */
  #declare(node: Statement & { kind: "declare" }): void {
    const value = this.#evaluate(node.value);
    const name = stateNameOf(node);
    const state = name === undefined ? undefined : this.root(`state:${name}`);
    state?.callers.add(this.version);
    this.#bind(node.pattern, state ? flowOf(state) : value);
  }

  #execute(statements: readonly (Statement | undefined)[]): void {
    for (const statement of statements) if (statement) this.#statement(statement);
  }

  #statement(node: Statement): unknown {
    switch (node.kind) {
      case "declare":
        return this.#declare(node);
      case "expression":
        return mark(this.#evaluate(node.expr), "dropped");
      case "block":
        return this.#execute(node.body);
      case "if":
        mark(this.#evaluate(node.test), "tested");
        return this.#execute([node.consequent, node.alternate]);
      case "loop":
        this.#execute([...node.init, node.body]);
        this.#evaluate(node.update);
        return mark(this.#evaluate(node.test), "tested");
      case "each":
        if (node.over === "keys") mark(this.#evaluate(node.source), "listed");
        else this.#bind(node.pattern, read(this.#evaluate(node.source), ITEM));
        return this.#execute([node.body]);
      case "switch":
        equate(this.#evaluate(node.subject), joined(node.cases.map(({ test }) => this.#evaluate(test))));
        return this.#execute(node.cases.flatMap(({ body }) => body));
      case "labelled":
        return this.#execute([node.body]);
      case "return":
        return pour(this.#returns, this.#evaluate(node.value));
      case "throw":
        return this.#evaluate(node.value);
      case "try": {
        const wasGuarded = this.#isGuarded;
        this.#isGuarded = true;
        this.#execute(node.body);
        this.#isGuarded = wasGuarded;
        return this.#execute([...(node.handler?.body ?? []), ...(node.finalizer ?? [])]);
      }
      default:
        return undefined;
    }
  }

  #evaluate(expr: Expr | undefined): Flow {
    switch (expr?.kind) {
      case "literal":
        return this.#constant(expr.value);
      case "local":
        return this.#variable(`${this.#owner} ${expr.name}`);
      case "this":
        return this.#variable(`${this.#owner} this`);
      case "binding":
        return this.#variable(expr.id);
      case "global":
        return expr.name === "undefined" ? this.#constant(undefined) : flowOf(this.root(`global:${expr.name}`));
      case "outside":
        return expr.path.reduce(
          (flow, key) => read(flow, key),
          flowOf(this.root(`package:${expr.module.replace(/^node:/, "")}`)),
        );
      case "function":
        return this.#function(expr.fn);
      case "array":
        return this.#array(expr);
      case "object":
        return this.#object(expr);
      case "class":
        return this.#class(expr);
      case "member":
        return this.#member(expr, this.#evaluate(expr.object));
      case "call":
      case "new":
        return this.#call(expr);
      case "chain":
        return this.#evaluate(expr.expr);
      case "await":
        return settle(this.#evaluate(expr.operand), true);
      case "conditional":
        mark(this.#evaluate(expr.test), "tested");
        return joined([this.#evaluate(expr.consequent), this.#evaluate(expr.alternate)]);
      case "logical":
        return this.#logical(expr);
      case "assign": {
        const value = this.#evaluate(expr.value);
        this.#bind(expr.target, value);
        return value;
      }
      case "unary": {
        const use = { "!": "tested", "-": "number", "+": "digits", void: "dropped" }[expr.operator as string];
        const operand = this.#evaluate(expr.operand);
        if (use) mark(operand, use as Use);
        return flowOf();
      }
      case "binary":
        this.#binary(expr);
        return flowOf();
      case "update":
        mark(this.#evaluate(expr.target), "number");
        return flowOf();
      case "sequence":
        return expr.items.map((item) => this.#evaluate(item)).at(-1) ?? flowOf();
      case "template":
      case "unsupported":
        for (const part of expr.parts ?? []) this.#evaluate(part);
        return flowOf();
      default:
        return flowOf();
    }
  }

  #logical({ operator, left, right }: Expr & { kind: "logical" }): Flow {
    const first = this.#evaluate(left);
    const second = this.#evaluate(right);
    mark(first, "tested");
    if (operator === "&&") return second;
    suggestKind(first, second);
    return joined([first, second]);
  }

  #binary({ operator, left, right }: Expr & { kind: "binary" }): void {
    const first = this.#evaluate(left);
    const second = this.#evaluate(right);
    if (left.kind === "unary" && left.operator === "typeof") {
      for (const kind of constantsOf(second))
        if (TYPEOF_USES.test(`${kind}`)) mark(this.#evaluate(left.operand), kind as Use);
    } else if (/^[!=]==?$/.test(operator)) equate(first, second);
    else if (operator === "in") for (const key of constantsOf(first)) mark(read(second, `${key}`), "undefined");
    else if (operator === "+") {
      suggestKind(first, second);
      suggestKind(second, first);
    } else if (operator !== "instanceof") {
      const isDate = [left, right].some((side) => side.kind === "new");
      mark(joined([first, second]), isDate ? "date" : "number");
      if (/^[<>]/.test(operator) && constantsOf(joined([first, second])).length > 0) equate(first, second);
    }
  }

  #member(expr: Expr & { kind: "member" }, holder: Flow): Flow {
    if (expr.optional) mark(holder, "tested");
    const key = keyOf(expr.key);
    if (key !== undefined) return read(holder, key);
    const names = madeIn(holder).flatMap(({ holds }) => (holds.has(ITEM) ? [] : [...holds.keys()]));
    for (const value of foreignIn(this.#evaluate(expr.key)))
      for (const name of names) if (name !== ANY_KEY) value.compareWith(name);
    const isList = foreignIn(holder).some(({ uses }) => uses.has("array") || uses.has("sized"));
    return read(holder, isList ? ITEM : ANY_KEY);
  }

  #argument(arg: Argument): Flow {
    return arg.kind === "spread" ? read(this.#evaluate(arg.operand), ITEM) : this.#evaluate(arg);
  }

  #array(expr: Expr & { kind: "array" }): Flow {
    const list = this.#madeBy(expr);
    const all = list.slot(ITEM);
    for (const [position, item] of expr.items.entries())
      pour(all, pour(list.slot(`${position}`), this.#argument(item)));
    return flowOf(list);
  }

  #object(expr: Expr & { kind: "object" }): Flow {
    const object = this.#madeBy(expr);
    for (const member of expr.members) {
      if (member.kind === "spread") {
        mark(pour(object.sources, this.#evaluate(member.operand)), "listed");
        continue;
      }
      const key = keyOf(member.key) ?? ANY_KEY;
      const value = member.kind === "property" ? this.#evaluate(member.value) : this.#function(member.fn);
      pour(object.slot(key), value);
      if (!expr.jsx) this.#handOut(value, key);
    }
    return flowOf(object);
  }

  #class(expr: Expr & { kind: "class" }): Flow {
    const maker = this.#madeBy(expr);
    maker.instance ??= new Made();
    const { instance } = maker;
    pour(this.#variable(`${this.#owner} this`), [instance]);
    const parents = this.#evaluate(expr.parent);
    mark(parents, "called");
    for (const parent of madeIn(parents)) pour(instance.sources, [parent.instance]);
    if (expr.construct) pour(instance.slot("constructor"), this.#function(expr.construct));
    for (const member of expr.members) {
      const value = member.kind === "field" ? this.#evaluate(member.value) : this.#function(member.fn);
      pour((member.static ? maker : instance).slot(keyOf(member.key) ?? ANY_KEY), value);
    }
    return flowOf(maker);
  }

  #call(expr: Expr & { kind: "call" | "new" }): Flow {
    const { callee } = expr;
    const args = expr.args.map((arg) => this.#argument(arg));
    const site: CallSite = { args, made: () => this.#madeBy(expr), apply: (fn, given) => this.#apply(fn, given) };
    const standard = standardName(callee);
    if (standard) {
      this.#evaluate(callee);
      return callStandard(standard, site);
    }
    const method = callee.kind === "member" ? keyOf(callee.key) : undefined;
    if (callee.kind !== "member" || method === undefined) return this.#invoke(this.#evaluate(callee), expr, site);
    const receiver = this.#evaluate(callee.object);
    if (callee.optional) mark(receiver, "tested");
    const data: Flow = new Set();
    const holders: Flow = new Set();
    for (const value of receiver) {
      const use = value instanceof Foreign ? builtInUse(value, method, args) : undefined;
      if (use) mark(flowOf(value), use);
      const isData = value instanceof Foreign ? use : read(flowOf(value), method).size === 0;
      (isData || /^(then|catch|finally|toString)$/.test(method) ? data : holders).add(value);
    }
    const builtIn = data.size > 0 ? callMethod(data, method, site) : flowOf();
    return joined([builtIn, this.#invoke(read(holders, method), expr, site)]);
  }

  #invoke(callee: Flow, expr: Expr & { kind: "call" | "new" }, site: CallSite): Flow {
    const results = this.#apply(callee, site.args);
    for (const { instance } of madeIn(callee)) {
      this.#apply(instance?.holds.get("constructor") ?? flowOf(), site.args);
      pour(results, [instance]);
    }
    if ("optional" in expr && expr.optional) mark(callee, "undefined");
    for (const fn of foreignIn(callee)) {
      fn.uses.add("called");
      fn.callers.add(this.version);
      if (this.#isGuarded) fn.uses.add("guarded");
      const name = fn.key.replace(/^\w+:/, "");
      for (const arg of site.args) this.#handOut(arg, name);
      const isTransaction = /transaction$/i.test(name);
      if (isTransaction) pour(results, joined(site.args.map((arg) => this.#apply(arg, []))));
      pour(results, passedThrough(name, site) ?? [fn.member(RESULT)]);
    }
    return results;
  }
}

/** Such as `Object.keys` or `parseInt`. */
function standardName(callee: Expr): string | undefined {
  if (callee.kind === "global") return STANDARD.test(callee.name) ? callee.name : undefined;
  const owner = callee.kind === "member" && callee.object.kind === "global" ? standardName(callee.object) : undefined;
  return owner && callee.kind === "member" ? `${owner}.${keyOf(callee.key)}` : undefined;
}
