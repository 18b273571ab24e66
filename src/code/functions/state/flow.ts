// Finds which module state can change after loading. It is an inclusion-based points-to analysis (after Andersen) that
// ignores the order of statements. It may see a write that cannot happen, and must not miss one in the code that it is
// given.
//
//     const rates = { eur: 1 };
//     function set(table) { table.eur = 2; }
//     export const reset = () => set(rates);
//
// The literal is a `Place`, and `rates` holds it. The call adds it to what `table` holds, so the assignment marks it as
// written. Every set only grows, and the statements are visited again until none does.
import type { Span } from "../../../ir/span.js";
import type { Argument, Decorator, Expr, Fn, Pattern } from "../../../ir/syntax.js";
import { remembered } from "../../resolve/files.js";
import { codeOf, idOf, type Module, type Unit } from "../module.js";
import { keyOf } from "../nodes.js";
import { type Call, callMethod, callValue } from "./calls.js";
import { callLibrary } from "./libraries.js";
import { CallContext, type Heap, type Moment, NONE, type Place, type Places, union } from "./places.js";
import { type Frame, inScopeOf, Statements } from "./statements.js";
import type { TopLevel } from "./top-level.js";
import { Variables } from "./variables.js";

/** A copy of a top-level function, for one call of it. */
interface Copy {
  fn: Fn;
  context: CallContext;
  place: Place;
}

export class Flow {
  /** While it is set, calls are still being discovered, so a function that has no caller yet is left for later. */
  exploring = true;
  readonly #top: TopLevel;
  readonly #heap: Heap;
  readonly #statements: Statements;
  /** By the call, and by the statement that makes it as it loads. */
  readonly #copies = new Map<Expr, Map<object | undefined, Copy>>();

  constructor(top: TopLevel) {
    this.#top = top;
    this.#heap = top.heap;
    this.#statements = new Statements(top.heap, {
      value: (expr, frame) => this.#value(expr, frame),
      bind: (pattern, value, frame) => this.#bind(pattern, value, frame),
    });
  }

  /** Runs until nothing more is learnt of the statements that are under analysis. */
  solve(): void {
    const heap = this.#heap;
    do {
      heap.grown = false;
      this.#top.startPass();
      for (const [unit, module] of this.#top.analysed) this.#topLevelStatement(module, unit);
      for (const copies of this.#copies.values())
        for (const [loading, { fn, context }] of copies) this.#function(fn, this.#outermost({ context, loading }));
    } while (heap.grown);
  }

  #outermost(moment: Moment, syntax?: unknown): Frame {
    const heap = this.#heap;
    heap.now = moment;
    return { ...moment, variables: Variables.open(moment.context, syntax, undefined), receiver: heap.unknown };
  }

  #topLevelStatement(module: Module, unit: Unit): void {
    const heap = this.#heap;
    const frame = this.#outermost({ context: heap.root, loading: unit }, unit);
    const code = codeOf(module, unit);
    for (const [index, name] of unit.names.entries()) {
      const value = code[index] as Expr;
      const held = this.#top.valueOf(idOf(module.file, name));
      if (module.definitions.get(name)?.kind === "enum") heap.placeFor(value, "data").isDefinition = true;
      heap.add(held, this.#value(value, frame));
      if (!this.#top.isExported(module, name) || this.#top.traced === idOf(module.file, name)) continue;
      const at = module.definitions.get(name)?.at ?? value.at;
      if (value.kind === "function" && !module.commonJs)
        this.#exposeToCallers(functionPlace(heap, value.fn, frame), at);
      else heap.publish(held, at);
    }
    for (const statement of unit.effects) this.#statements.visit(statement, frame);
  }

  /** Records that other files may call an exported function with anything, and may reach what it returns. */
  #exposeToCallers(place: Place, at: Span): void {
    const heap = this.#heap;
    heap.grown ||= !place.callers.has(undefined);
    place.callers.add(undefined);
    for (const input of place.inputs) heap.add(input, heap.unknown);
    heap.publish(place.results, at);
  }

  #property(objects: Places, written: Expr): Places {
    const key = keyOf(written);
    // A typed array can be written through any other view of its buffer.
    const viewed = key === "buffer" ? [...objects].filter(({ isCollection }) => isCollection) : [];
    this.#heap.write(viewed, undefined, written.at);
    return this.#heap.read(objects, key);
  }

  #items(source: Places): Places {
    return this.#heap.read(source, undefined);
  }

  #value(expr: Expr, frame: Frame): Places {
    const heap = this.#heap;
    const value = (inner: Expr): Places => this.#value(inner, frame);
    heap.spend(1);
    const named = expr.kind === "binding" || expr.kind === "member" ? this.#top.read(expr, frame.loading) : undefined;
    if (named) return named;
    switch (expr.kind) {
      case "local":
        return frame.variables.get(expr.name);
      case "global":
        if (expr.name === "new.target") return union([heap.anyClass], heap.unknown);
        return /^(undefined|NaN|Infinity)$/.test(expr.name) ? NONE : new Set([heap.global([expr.name])]);
      case "this":
      case "super":
        return frame.receiver;
      case "regex":
        if (!/[gy]/.test(expr.flags)) return NONE;
        heap.placeFor(expr, "data").regex = true;
        return this.#newList(expr, expr.flags.includes("y") ? heap.unknown : NONE);
      case "array":
        return this.#newList(expr, union(...expr.items.map((item) => this.#argument(item, frame))));
      case "object":
        return expr.jsx ? this.#jsxElement(expr, frame) : new Set([this.#objectOrClass(expr, frame)]);
      case "class":
        return new Set([this.#objectOrClass(expr, frame)]);
      case "function":
        return new Set([this.#function(expr.fn, frame)]);
      case "member":
        value(expr.key);
        return this.#property(value(expr.object), expr.key);
      case "call":
      case "new":
        return this.#call(expr, frame);
      case "chain":
        return value(expr.expr);
      case "await":
        return value(expr.operand);
      case "logical":
        return union(value(expr.left), value(expr.right));
      case "conditional":
        value(expr.test);
        return union(value(expr.consequent), value(expr.alternate));
      case "sequence":
        return expr.items.map(value).at(-1) ?? NONE;
      case "assign": {
        const assigned = value(expr.value);
        this.#bind(expr.target, assigned, frame);
        return expr.operator && expr.target.kind === "target" ? union(assigned, value(expr.target.target)) : assigned;
      }
      case "update":
        this.#store(expr.target, NONE, frame);
        return NONE;
      case "unary":
        if (expr.operator !== "delete") value(expr.operand);
        else this.#store(expr.operand.kind === "chain" ? expr.operand.expr : expr.operand, NONE, frame);
        return NONE;
      case "binary": {
        const left = value(expr.left);
        const right = value(expr.right);
        if (expr.operator !== "instanceof") return NONE;
        // A class may answer `instanceof` with a method of its own.
        this.#top.functionToCopy(expr.right, [left], undefined);
        if ([...right].some(({ others }) => others.size > 0)) heap.escape(left, expr.at);
        return NONE;
      }
      case "template":
        expr.parts.forEach(value);
        return NONE;
      case "unsupported":
        heap.escape(union(...(expr.parts ?? []).map(value)), expr.at);
        return heap.unknown;
      default:
        return NONE;
    }
  }

  /** The list that a piece of syntax makes, which holds these items. */
  #newList(site: unknown, items: Places, isCollection = true): Places {
    const place = this.#heap.placeFor(site, "data");
    place.isCollection = isCollection;
    this.#heap.hold(place, undefined, items);
    return new Set([place]);
  }

  #argument(item: Argument, frame: Frame): Places {
    return item.kind === "spread" ? this.#items(this.#value(item.operand, frame)) : this.#value(item, frame);
  }

  #objectOrClass(expr: Expr & { kind: "object" | "class" }, frame: Frame): Place {
    const heap = this.#heap;
    const holder = heap.placeFor(expr, expr.kind === "object" ? "data" : "class");
    if (expr.kind === "class") {
      holder.closure = frame.results !== undefined;
      holder.isDefinition = true;
      if (expr.parent) heap.hold(holder, undefined, this.#items(this.#value(expr.parent, frame)));
      if (expr.construct) heap.escape([this.#function(expr.construct, frame)], expr.at);
      this.#decorators(expr.decorators, frame);
    }
    for (const member of expr.members) {
      if (member.kind === "spread") {
        heap.copy(holder, this.#value(member.operand, frame));
        continue;
      }
      this.#value(member.key, frame);
      const isOwn = !("static" in member) || member.static;
      let value = NONE;
      if ("fn" in member) value = new Set([this.#function(member.fn, frame)]);
      else if (member.kind === "property") value = this.#value(member.value, frame);
      else if (member.value && isOwn) value = this.#value(member.value, { ...frame, receiver: new Set([holder]) });
      else if (member.value) value = this.#valueAfterLoading(member.value, { ...frame, receiver: heap.unknown });
      if ("static" in member) this.#decorators(member.decorators, frame);
      const functions = [...value].filter(({ kind }) => kind === "function");
      const isAccessor = member.kind === "get" || member.kind === "set";
      if (isOwn) for (const place of functions) heap.add(place.receiver, [holder]);
      if (!isOwn || isAccessor) heap.escape(value, member.key.at);
      // A computed key may be one that the language calls by itself, such as `Symbol.iterator`.
      else if (keyOf(member.key) === undefined) heap.escape(functions, member.key.at);
      if (isOwn) heap.hold(holder, keyOf(member.key), isAccessor ? heap.unknown : value);
    }
    return holder;
  }

  /** Visits decorators only for what they let escape. Their effect on the class is left to the prover. */
  #decorators(decorators: Decorator[] | undefined, frame: Frame): void {
    for (const { expr } of decorators ?? []) this.#heap.escape(this.#valueAfterLoading(expr, frame), expr.at);
  }

  /** Code that stands in a top-level statement, but is no part of making its value. */
  #valueAfterLoading(expr: Expr, outer: Frame): Places {
    const frame = { ...outer, loading: undefined };
    this.#heap.now = frame;
    const value = this.#value(expr, frame);
    this.#heap.now = outer;
    return value;
  }

  #function(fn: Fn, outer: Frame): Place {
    const heap = this.#heap;
    const place = functionPlace(heap, fn, outer);
    place.closure = outer.results !== undefined;
    if (this.exploring && outer.loading && !place.escapedAt && place.callers.size === 0) return place;
    if (place.escapedAt) for (const input of place.inputs) heap.add(input, heap.unknown);
    const runsAtOnce = !place.escapedAt && !fn.async && place.callers.size === 1 && place.callers.has(outer.loading);
    const frame: Frame = {
      ...inScopeOf(outer, fn, [...fn.params, fn.rest]),
      receiver: fn.arrow ? outer.receiver : union(place.receiver, heap.unknown),
      results: place.results,
      loading: runsAtOnce ? outer.loading : undefined,
    };
    heap.now = frame;
    for (const [index, param] of fn.params.entries()) this.#bind(param, place.inputs[index] ?? NONE, frame);
    if (fn.rest) this.#bind(fn.rest, this.#newList(fn.rest, place.inputs.at(-1) ?? NONE), frame);
    this.#statements.block(fn.body, frame);
    heap.now = outer;
    if (place.escapedAt) heap.escape(place.results, fn.at);
    // A promise stands for its result, which escapes if one of the promise's own methods is called.
    if (fn.async) heap.add(place.results, heap.unknown);
    return place;
  }

  /** An element's props reach its component, and nothing else. */
  #jsxElement(element: Expr & { kind: "object" }, frame: Frame): Places {
    const [type, props, key] = element.members.map((member) => (member as { value: Expr }).value) as [Expr, Expr, Expr];
    const given = this.#value(props, frame);
    this.#value(key, frame);
    if (type.kind === "literal") {
      // The page calls the handlers, and fills in a `ref`.
      this.#heap.publish(given, element.at);
      this.#heap.escape(union(...[...given].map(({ named }) => named.get("ref") ?? NONE)), element.at);
    } else {
      const call = { site: element, args: [given], spread: false, fresh: false, at: element.at };
      this.#heap.escape(this.#callOf(type, call, { ...frame, loading: undefined }), element.at);
    }
    return NONE;
  }

  #call(expr: Expr & { kind: "call" | "new" }, frame: Frame): Places {
    const { args, at } = expr;
    // Parentheses around an optional chain keep its receiver.
    const callee = expr.callee.kind === "chain" ? expr.callee.expr : expr.callee;
    const call: Call = {
      site: expr,
      args: args.map((item) => this.#argument(item, frame)),
      spread: args.some(({ kind }) => kind === "spread"),
      key: args[1]?.kind === "literal" ? keyOf(args[1]) : undefined,
      fresh: args[0]?.kind === "object" || args[0]?.kind === "array",
      at,
    };
    const result = this.#callOf(callee, call, frame);
    const isBuiltIn = callee.kind === "global";
    return expr.kind === "new" && !isBuiltIn ? union(result, this.#heap.unknown) : result;
  }

  /**
   * Uses a summary for a known library's function. A top-level function gets a separate copy for each call, so that
   * callers do not mix.
   */
  #callOf(callee: Expr, call: Call, frame: Frame): Places {
    const heap = this.#heap;
    const top = this.#top;
    const known = callLibrary(heap, top.modules, callee, call);
    if (known) {
      this.#value(callee, frame);
      return known;
    }
    const fn = top.functionToCopy(callee, call.args, frame.loading);
    if (fn) return callValue(heap, new Set([this.#copy(fn, callee, frame.loading)]), call);
    if (callee.kind === "member" && (call.site as Expr).kind === "call" && !top.isName(callee)) {
      this.#value(callee.key, frame);
      return callMethod(heap, this.#value(callee.object, frame), keyOf(callee.key), call);
    }
    const callees = this.#value(callee, frame);
    // The call may yet get a copy of its own, and until then its arguments must not mix with those of other calls.
    if (this.exploring && top.isFunction(callee)) return union(...[...callees].map(({ results }) => results));
    return callValue(heap, callees.size > 0 || !heap.isComplete ? callees : heap.unknown, call);
  }

  #copy(fn: Fn, callee: Expr, loading: object | undefined): Place {
    const copies = remembered(this.#copies, callee, () => new Map<object | undefined, Copy>());
    return remembered(copies, loading, () => {
      const context = new CallContext();
      this.#heap.grown = true;
      return { fn, context, place: functionPlace(this.#heap, fn, { context, loading }) };
    }).place;
  }

  #bind(pattern: Pattern, value: Places, frame: Frame): void {
    if (pattern.kind === "target") this.#store(pattern.target, value, frame);
    else if (pattern.kind === "default")
      this.#bind(pattern.pattern, union(value, this.#value(pattern.value, frame)), frame);
    else if (pattern.kind === "array") {
      for (const item of pattern.items) if (item) this.#bind(item, this.#items(value), frame);
      if (pattern.rest) this.#bind(pattern.rest, this.#newList(pattern, this.#items(value)), frame);
    } else {
      for (const { key, pattern: inner } of pattern.properties) {
        this.#value(key, frame);
        this.#bind(inner, this.#property(value, key), frame);
      }
      if (!pattern.rest) return;
      const rest = this.#heap.placeFor(pattern, "data");
      const taken = pattern.properties.map(({ key }) => keyOf(key));
      this.#heap.copy(rest, value, taken);
      this.#bind(pattern.rest, new Set([rest]), frame);
    }
  }

  #store(place: Expr, value: Places, frame: Frame): void {
    const heap = this.#heap;
    if (place.kind === "local") heap.add(frame.variables.get(place.name), value);
    else if (place.kind === "global") heap.store(new Set([heap.global([])]), place.name, value, place.at);
    else if (place.kind === "member") {
      this.#value(place.key, frame);
      const objects = this.#value(place.object, frame);
      // Assigning to a prototype defines a method, which any instance's holder may call.
      heap.publish([...objects].some(({ kind }) => kind === "function" || kind === "class") ? value : NONE, place.at);
      heap.store(objects, keyOf(place.key), value, place.at);
    } else {
      heap.escape(value, place.at);
      if (place.kind !== "binding") this.#value(place, frame);
    }
  }
}

function functionPlace(heap: Heap, fn: Fn, moment: Moment): Place {
  const place = heap.placeFor(fn, "function", moment);
  while (place.inputs.length <= fn.params.length) place.inputs.push(new Set());
  return place;
}
