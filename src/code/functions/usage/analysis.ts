// Visits one version of a program, and notes each use of an outside value. `usage.ts` explains the idea.

import type { Argument, Expr, Fn, Pattern, Program, Statement } from "../../../ir/syntax.js";
import { ANY_KEY, ITEM, RESULT, SETTLED, type Use } from "../../../ir/usage.js";
import { keyOf } from "../nodes.js";
import { type CallSite, callMethod, callStandard, passedThrough, standardName, stateNameOf } from "./library.js";
import { builtInUse, noteComparison, noteOperands, read, settle, suggestKind } from "./operations.js";
import {
  addAll,
  type Constant,
  constantsOf,
  noteUse,
  OutsideValue,
  OwnValue,
  outsideIn,
  ownIn,
  setOf,
  unionOf,
  type ValueSet,
  type Version,
} from "./values.js";

const TYPEOF_USES = /^(string|number|boolean|undefined)$/;

export class Analysis {
  /**
   * The values of each variable, keyed by the top-level definition that holds it and by its name. Inner scopes are
   * ignored.
   */
  readonly #variables = new Map<unknown, ValueSet>();
  readonly #made = new Map<unknown, OwnValue>();
  #owner = "";
  #returns: ValueSet = new Set();
  #isInTry = false;

  constructor(
    readonly program: Program,
    readonly version: Version,
    readonly root: (key: string) => OutsideValue,
  ) {}

  pass(): void {
    const { bindings, entry, method } = this.program;
    for (const [id, { value }] of Object.entries(bindings).reverse()) {
      this.#owner = id;
      addAll(this.#variable(id), this.#evaluate(value));
    }
    const target = this.#variable(entry);
    const instances = setOf(...ownIn(target).map(({ instance }) => instance));
    const entries = method ? read(method.static ? target : instances, method.name) : target;
    for (const { code } of ownIn(entries)) {
      if (!code) continue;
      const args = code.fn.params.map((_, position) => setOf(this.root(`argument:${position}`)));
      if (!method?.static) addAll(this.#variable(`${code.owner} this`), [this.root("argument:this")]);
      this.#passToOutside(settle(this.#apply(entries, args), false), "result");
    }
  }

  #variable(key: unknown): ValueSet {
    const values = this.#variables.get(key) ?? new Set();
    this.#variables.set(key, values);
    return values;
  }

  #ownValueAt(syntax: unknown): OwnValue {
    const made = this.#made.get(syntax) ?? new OwnValue();
    this.#made.set(syntax, made);
    return made;
  }

  #constant(value: Constant): ValueSet {
    const made = this.#ownValueAt(`${typeof value} ${value}`);
    made.constant = { value };
    return setOf(made);
  }

  /**
   * A function that is passed to untracked code may be called with outside values. They are named `callback:<name>`.
   */
  #passToOutside(values: ValueSet, name: string): void {
    for (const made of ownIn(values)) {
      const given = made.code?.fn.params.map((_, i) => setOf(this.root(`callback:${name}`).member(`${i}`)));
      if (given) this.#apply(setOf(made), given);
    }
  }

  #apply(callee: ValueSet, args: ValueSet[]): ValueSet {
    const results: ValueSet = new Set();
    const owner = this.#owner;
    for (const made of ownIn(callee)) {
      if (!made.code) continue;
      const { fn } = made.code;
      this.#owner = made.code.owner;
      for (const [position, param] of fn.params.entries()) this.#bind(param, args[position] ?? setOf());
      addAll(results, fn.async ? [this.#promiseOf(fn)] : this.#variable(fn));
    }
    this.#owner = owner;
    return results;
  }

  #promiseOf(fn: Fn): OwnValue {
    const promise = this.#ownValueAt(fn.body);
    addAll(promise.slot(SETTLED), this.#variable(fn));
    return promise;
  }

  #function(fn: Fn): ValueSet {
    const made = this.#ownValueAt(fn);
    made.code = { fn, owner: this.#owner };
    const outer = this.#returns;
    this.#returns = this.#variable(fn);
    this.#execute(fn.body);
    this.#returns = outer;
    return setOf(made);
  }

  #bind(pattern: Pattern | null | undefined, values: ValueSet): void {
    if (!pattern) return;
    if (pattern.kind === "target") this.#assign(pattern.target, values);
    else if (pattern.kind === "default") {
      // A default value may hold a call of the very function that it belongs to.
      const fallback = /^(call|new|function)$/.test(pattern.value.kind) ? setOf() : this.#evaluate(pattern.value);
      noteUse(values, "undefined");
      suggestKind(values, fallback);
      this.#bind(pattern.pattern, unionOf([values, fallback]));
    } else if (pattern.kind === "array") {
      for (const [position, item] of pattern.items.entries()) this.#bind(item, this.#itemAt(values, position));
      this.#bind(pattern.rest, values);
    } else {
      for (const each of pattern.properties) this.#bind(each.pattern, read(values, keyOf(each.key) ?? ANY_KEY));
      if (pattern.rest) noteUse(values, "listed");
      this.#bind(pattern.rest, values);
    }
  }

  /** An outside list that is taken apart is a tuple, whose items differ in kind. */
  #itemAt(values: ValueSet, position: number): ValueSet {
    const items = outsideIn(values).map((value) => value.member(`${position}`));
    return addAll(read(setOf(...ownIn(values)), `${position}`), items);
  }

  #assign(target: Expr, values: ValueSet): void {
    if (target.kind === "local") addAll(this.#variable(`${this.#owner} ${target.name}`), values);
    if (target.kind === "binding") addAll(this.#variable(target.id), values);
    if (target.kind !== "member") return;
    const key = keyOf(target.key) ?? ANY_KEY;
    const holder = this.#evaluate(target.object);
    for (const made of ownIn(holder)) addAll(made.slot(key), values);
    for (const value of outsideIn(holder)) addAll(value.member(key)?.stored ?? setOf(), values);
  }

  /** Declares a variable. Each `useState` gets an outside value of its own, so that the states' shapes do not mix. */
  #declare(node: Statement & { kind: "declare" }): void {
    const value = this.#evaluate(node.value);
    const name = stateNameOf(node);
    const state = name === undefined ? undefined : this.root(`state:${name}`);
    state?.callers.add(this.version);
    this.#bind(node.pattern, state ? setOf(state) : value);
  }

  #execute(statements: readonly (Statement | undefined)[]): void {
    for (const statement of statements) if (statement) this.#statement(statement);
  }

  #statement(node: Statement): unknown {
    switch (node.kind) {
      case "declare":
        return this.#declare(node);
      case "expression":
        return noteUse(this.#evaluate(node.expr), "dropped");
      case "block":
        return this.#execute(node.body);
      case "if":
        noteUse(this.#evaluate(node.test), "tested");
        return this.#execute([node.consequent, node.alternate]);
      case "loop":
        this.#execute([...node.init, node.body]);
        this.#evaluate(node.update);
        return noteUse(this.#evaluate(node.test), "tested");
      case "each":
        if (node.over === "keys") noteUse(this.#evaluate(node.source), "listed");
        else this.#bind(node.pattern, read(this.#evaluate(node.source), ITEM));
        return this.#execute([node.body]);
      case "switch":
        noteComparison(this.#evaluate(node.subject), unionOf(node.cases.map(({ test }) => this.#evaluate(test))));
        return this.#execute(node.cases.flatMap(({ body }) => body));
      case "labelled":
        return this.#execute([node.body]);
      case "return":
        return addAll(this.#returns, this.#evaluate(node.value));
      case "throw":
        return this.#evaluate(node.value);
      case "try": {
        const wasGuarded = this.#isInTry;
        this.#isInTry = true;
        this.#execute(node.body);
        this.#isInTry = wasGuarded;
        return this.#execute([...(node.handler?.body ?? []), ...(node.finalizer ?? [])]);
      }
      default:
        return undefined;
    }
  }

  #evaluate(expr: Expr | undefined): ValueSet {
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
        return expr.name === "undefined" ? this.#constant(undefined) : setOf(this.root(`global:${expr.name}`));
      case "outside":
        return expr.path.reduce(
          (values, key) => read(values, key),
          setOf(this.root(`package:${expr.module.replace(/^node:/, "")}`)),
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
        noteUse(this.#evaluate(expr.test), "tested");
        return unionOf([this.#evaluate(expr.consequent), this.#evaluate(expr.alternate)]);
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
        if (use) noteUse(operand, use as Use);
        return setOf();
      }
      case "binary":
        this.#binary(expr);
        return setOf();
      case "update":
        noteUse(this.#evaluate(expr.target), "number");
        return setOf();
      case "sequence":
        return expr.items.map((item) => this.#evaluate(item)).at(-1) ?? setOf();
      case "template":
      case "unsupported":
        for (const part of expr.parts ?? []) this.#evaluate(part);
        return setOf();
      default:
        return setOf();
    }
  }

  #logical({ operator, left, right }: Expr & { kind: "logical" }): ValueSet {
    const first = this.#evaluate(left);
    const second = this.#evaluate(right);
    noteUse(first, "tested");
    if (operator === "&&") return second;
    suggestKind(first, second);
    return unionOf([first, second]);
  }

  #binary(expr: Expr & { kind: "binary" }): void {
    const { left, right } = expr;
    const first = this.#evaluate(left);
    const second = this.#evaluate(right);
    if (left.kind !== "unary" || left.operator !== "typeof") noteOperands(expr, first, second);
    else
      for (const kind of constantsOf(second))
        if (TYPEOF_USES.test(`${kind}`)) noteUse(this.#evaluate(left.operand), kind as Use);
  }

  #member(expr: Expr & { kind: "member" }, holder: ValueSet): ValueSet {
    if (expr.optional) noteUse(holder, "tested");
    const key = keyOf(expr.key);
    if (key !== undefined) return read(holder, key);
    const names = ownIn(holder).flatMap(({ holds }) => (holds.has(ITEM) ? [] : [...holds.keys()]));
    for (const value of outsideIn(this.#evaluate(expr.key)))
      for (const name of names) if (name !== ANY_KEY) value.compareWith(name);
    const isList = outsideIn(holder).some(({ uses }) => uses.has("array") || uses.has("sized"));
    return read(holder, isList ? ITEM : ANY_KEY);
  }

  #argument(arg: Argument): ValueSet {
    return arg.kind === "spread" ? read(this.#evaluate(arg.operand), ITEM) : this.#evaluate(arg);
  }

  #array(expr: Expr & { kind: "array" }): ValueSet {
    const list = this.#ownValueAt(expr);
    const all = list.slot(ITEM);
    for (const [position, item] of expr.items.entries())
      addAll(all, addAll(list.slot(`${position}`), this.#argument(item)));
    return setOf(list);
  }

  #object(expr: Expr & { kind: "object" }): ValueSet {
    const object = this.#ownValueAt(expr);
    for (const member of expr.members) {
      if (member.kind === "spread") {
        noteUse(addAll(object.sources, this.#evaluate(member.operand)), "listed");
        continue;
      }
      const key = keyOf(member.key) ?? ANY_KEY;
      const value = member.kind === "property" ? this.#evaluate(member.value) : this.#function(member.fn);
      addAll(object.slot(key), value);
      if (!expr.jsx) this.#passToOutside(value, key);
    }
    return setOf(object);
  }

  #class(expr: Expr & { kind: "class" }): ValueSet {
    const maker = this.#ownValueAt(expr);
    maker.instance ??= new OwnValue();
    const { instance } = maker;
    addAll(this.#variable(`${this.#owner} this`), [instance]);
    const parents = this.#evaluate(expr.parent);
    noteUse(parents, "called");
    for (const parent of ownIn(parents)) addAll(instance.sources, [parent.instance]);
    if (expr.construct) addAll(instance.slot("constructor"), this.#function(expr.construct));
    for (const member of expr.members) {
      const value = member.kind === "field" ? this.#evaluate(member.value) : this.#function(member.fn);
      addAll((member.static ? maker : instance).slot(keyOf(member.key) ?? ANY_KEY), value);
    }
    return setOf(maker);
  }

  #call(expr: Expr & { kind: "call" | "new" }): ValueSet {
    const { callee } = expr;
    const args = expr.args.map((arg) => this.#argument(arg));
    const site: CallSite = { args, made: () => this.#ownValueAt(expr), apply: (fn, given) => this.#apply(fn, given) };
    const standard = standardName(callee);
    if (standard) {
      this.#evaluate(callee);
      return callStandard(standard, site);
    }
    const method = callee.kind === "member" ? keyOf(callee.key) : undefined;
    if (callee.kind !== "member" || method === undefined) return this.#invoke(this.#evaluate(callee), expr, site);
    const receiver = this.#evaluate(callee.object);
    if (callee.optional) noteUse(receiver, "tested");
    const data: ValueSet = new Set();
    const holders: ValueSet = new Set();
    for (const value of receiver) {
      const use = value instanceof OutsideValue ? builtInUse(value, method, args) : undefined;
      if (use) noteUse(setOf(value), use);
      const isData = value instanceof OutsideValue ? use : read(setOf(value), method).size === 0;
      (isData || /^(then|catch|finally|toString)$/.test(method) ? data : holders).add(value);
    }
    const builtIn = data.size > 0 ? callMethod(data, method, site) : setOf();
    return unionOf([builtIn, this.#invoke(read(holders, method), expr, site)]);
  }

  #invoke(callee: ValueSet, expr: Expr & { kind: "call" | "new" }, site: CallSite): ValueSet {
    const results = this.#apply(callee, site.args);
    for (const { instance } of ownIn(callee)) {
      this.#apply(instance?.holds.get("constructor") ?? setOf(), site.args);
      addAll(results, [instance]);
    }
    if ("optional" in expr && expr.optional) noteUse(callee, "undefined");
    for (const fn of outsideIn(callee)) {
      fn.uses.add("called");
      fn.callers.add(this.version);
      if (this.#isInTry) fn.uses.add("guarded");
      const name = fn.key.replace(/^\w+:/, "");
      for (const arg of site.args) this.#passToOutside(arg, name);
      const isTransaction = /transaction$/i.test(name);
      if (isTransaction) addAll(results, unionOf(site.args.map((arg) => this.#apply(arg, []))));
      addAll(results, passedThrough(name, site) ?? [fn.member(RESULT)]);
    }
    return results;
  }
}
