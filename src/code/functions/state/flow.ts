// Finds which module state can change after loading: an inclusion-based points-to analysis (after Andersen) that
// ignores the order of statements. It may see a write that cannot happen; it must not miss one in the code it is given.
import type { Span } from "../../../ir/span.js";
import type { Argument, Expr, Fn, Pattern, Statement } from "../../../ir/syntax.js";
import { codeOf, idOf, type Module } from "../module.js";
import type { Curiosity, Meaning, Modules } from "../modules.js";
import { DYNAMIC_IMPORT, keyOf } from "../nodes.js";
import { type Call, callMethod, callValue } from "./calls.js";
import { Heap, NONE, type Place, type Places, union } from "./places.js";

/** Where the code under analysis stands. Locals of one name share a variable throughout a top-level statement. */
interface Frame {
  locals: Map<string, Set<Place>>;
  receiver: Places;
  results?: Set<Place>;
}

export class Flow {
  readonly heap: Heap = new Heap();
  /** Where each top-level name is assigned again. */
  readonly reassigned: Map<string, Span> = new Map();
  /** The files that call `eval`, with the place. */
  readonly evaluating: Map<string, Span> = new Map();
  readonly curious: Curiosity = (name) => this.sought.has(name);
  readonly #bindings = new Map<string, Set<Place>>();
  readonly #locals = new Map<unknown, Frame["locals"]>();
  readonly #meanings = new Map<Expr, Meaning | undefined>();

  constructor(
    readonly modules: Modules,
    /** Exported names that are followed into files which have not been read, each with the bindings that bear it. */
    readonly sought: ReadonlyMap<string, string[]>,
  ) {
    for (const settled of [false, true]) {
      this.heap.settled = settled;
      do {
        this.heap.grown = false;
        for (const module of modules.read.values()) this.#module(module);
      } while (this.heap.grown);
    }
  }

  valueOf(id: string): Set<Place> {
    return setAt(this.#bindings, id);
  }

  #module(module: Module): void {
    const { heap } = this;
    for (const unit of module.units) {
      const locals = this.#locals.get(unit) ?? new Map();
      this.#locals.set(unit, locals);
      const frame = { locals, receiver: heap.unknown };
      const code = codeOf(module, unit);
      for (const [index, name] of unit.names.entries()) {
        const value = code[index] as Expr;
        if (module.definitions.get(name)?.kind === "enum") heap.made(value, "data").sturdy = true;
        heap.add(this.valueOf(idOf(module.file, name)), this.#value(value, frame));
      }
      for (const statement of unit.effects) this.#statement(statement, frame);
    }
    for (const name of module.exports.values()) {
      const definition = typeof name === "string" && module.definitions.get(name);
      if (definition) heap.publish(this.valueOf(idOf(module.file, name)), definition.at);
    }
  }

  #statement(node: Statement | undefined, frame: Frame): void {
    const value = (expr: Expr | undefined): Places => (expr ? this.#value(expr, frame) : NONE);
    const all = (...lists: (Statement | Statement[] | undefined)[]): void => {
      for (const statement of lists.flat()) this.#statement(statement, frame);
    };
    switch (node?.kind) {
      case "declare":
        this.#bind(node.pattern, value(node.value), frame);
        break;
      case "expression":
        value(node.expr);
        break;
      case "block":
      case "labelled":
        all(node.body);
        break;
      case "if":
        value(node.test);
        all(node.consequent, node.alternate);
        break;
      case "loop":
        [node.test, node.update].forEach(value);
        all(node.init, node.body);
        break;
      case "each": {
        const source = value(node.source);
        this.#bind(node.pattern, node.over === "keys" ? NONE : this.#items(source), frame);
        all(node.body);
        break;
      }
      case "switch":
        [node.subject, ...node.cases.map(({ test }) => test)].forEach(value);
        all(...node.cases.map(({ body }) => body));
        break;
      case "return":
        this.heap.add(frame.results ?? new Set(), value(node.value));
        break;
      case "throw":
        this.heap.escape(value(node.value), node.at);
        break;
      case "try":
        if (node.handler?.pattern) this.#bind(node.handler.pattern, this.heap.unknown, frame);
        all(node.body, node.handler?.body, node.finalizer);
        break;
    }
  }

  /** An object that is not known may be a namespace that holds what is sought. */
  #property(objects: Places, written: Expr): Places {
    const key = keyOf(written);
    // A typed array can be written through any other view of its buffer.
    if (key === "buffer")
      this.heap.write(
        [...objects].filter(({ indexed }) => indexed),
        undefined,
        written.at,
      );
    const ids =
      key !== undefined && [...this.heap.unknown].every((place) => objects.has(place)) && this.sought.get(key);
    const found = this.heap.read(objects, key);
    return ids ? union(found, ...ids.map((id) => this.valueOf(id))) : found;
  }

  #items(source: Places): Places {
    return this.heap.read(source, undefined);
  }

  #value(expr: Expr, frame: Frame): Places {
    const { heap } = this;
    const value = (inner: Expr): Places => this.#value(inner, frame);
    heap.spend(1);
    const meaning = expr.kind === "binding" || expr.kind === "member" ? this.#meaning(expr) : undefined;
    if (meaning) return this.#meant(meaning, expr.at);
    switch (expr.kind) {
      case "local":
        return setAt(frame.locals, expr.name);
      case "global":
        if (expr.name === "new.target") return union([heap.anyClass], heap.unknown);
        if (expr.name === "eval") this.evaluating.set(expr.at.file, expr.at);
        return /^(undefined|NaN|Infinity)$/.test(expr.name) ? NONE : new Set([heap.global([expr.name])]);
      case "this":
      case "super":
        return frame.receiver;
      case "regex":
        if (!/[gy]/.test(expr.flags)) return NONE;
        heap.made(expr, "data").regex = true;
        return this.#made(expr, expr.flags.includes("y") ? heap.unknown : NONE);
      case "array":
        return this.#made(expr, union(...expr.items.map((item) => this.#argument(item, frame))));
      case "object":
      case "class":
        return new Set([this.#holder(expr, frame)]);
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
        const [left, right] = [value(expr.left), value(expr.right)];
        // A class may answer `instanceof` with a method of its own.
        if (expr.operator === "instanceof" && [...right].some(({ others }) => others.size > 0))
          heap.escape(left, expr.at);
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

  #meaning(expr: Expr): Meaning | undefined {
    if (!this.#meanings.has(expr)) this.#meanings.set(expr, this.modules.meaningOf(expr, this.curious));
    return this.#meanings.get(expr);
  }

  #meant(meaning: Meaning | undefined, at: Span, seen = new Set<string>()): Places {
    if (meaning?.kind === "binding") {
      const whole = union(this.valueOf(meaning.id), this.reassigned.has(meaning.id) ? this.heap.unknown : NONE);
      return meaning.path.reduce((object, key) => this.heap.read(object, key), whole);
    }
    if (meaning?.kind !== "namespace" || seen.has(meaning.file)) return this.heap.unknown;
    const namespace = this.heap.made(`namespace ${meaning.file}`, "data");
    seen.add(meaning.file);
    for (const name of new Set([...this.modules.exportNames(meaning.file, this.curious), ...this.sought.keys()]))
      this.heap.hold(namespace, name, this.#meant(this.modules.exported(meaning.file, name, this.curious), at, seen));
    return union([namespace], this.heap.unknown);
  }

  #made(site: unknown, items: Places, indexed = true): Places {
    const place = this.heap.made(site, "data");
    place.indexed = indexed;
    this.heap.hold(place, undefined, items);
    return new Set([place]);
  }

  #argument(item: Argument, frame: Frame): Places {
    return item.kind === "spread" ? this.#items(this.#value(item.operand, frame)) : this.#value(item, frame);
  }

  #holder(expr: Expr & { kind: "object" | "class" }, frame: Frame): Place {
    const { heap } = this;
    const holder = heap.made(expr, expr.kind === "object" ? "data" : "class");
    if (expr.kind === "class") {
      holder.closure = frame.results !== undefined;
      holder.sturdy = !expr.members.some((member) => member.kind === "field" && member.static);
      if (expr.parent) heap.hold(holder, undefined, this.#items(this.#value(expr.parent, frame)));
      if (expr.construct) heap.escape([this.#function(expr.construct, frame)], expr.at);
    }
    for (const member of expr.members) {
      if (member.kind === "spread") {
        heap.hold(holder, undefined, this.#argument({ ...member, at: expr.at }, frame));
        continue;
      }
      this.#value(member.key, frame);
      const isOwn = !("static" in member) || member.static;
      const inside = "static" in member ? { ...frame, receiver: isOwn ? new Set([holder]) : heap.unknown } : frame;
      const value =
        "fn" in member
          ? new Set([this.#function(member.fn, frame)])
          : member.value && this.#value(member.value, inside);
      const isAccessor = member.kind === "get" || member.kind === "set";
      if (isOwn) for (const place of value ?? NONE) if (place.kind === "function") heap.add(place.receiver, [holder]);
      if (!isOwn || isAccessor || keyOf(member.key) === undefined) heap.escape(value ?? NONE, member.key.at);
      if (isOwn) heap.hold(holder, keyOf(member.key), isAccessor ? heap.unknown : (value ?? NONE));
    }
    return holder;
  }

  #function(fn: Fn, outer: Frame): Place {
    const { heap } = this;
    const place = heap.made(fn, "function");
    place.closure = outer.results !== undefined;
    while (place.inputs.length <= fn.params.length) place.inputs.push(new Set());
    if (place.escapedAt) for (const input of place.inputs) heap.add(input, heap.unknown);
    const receiver = fn.arrow ? outer.receiver : union(place.receiver, heap.unknown);
    const frame = { locals: outer.locals, receiver, results: place.results };
    for (const [index, param] of fn.params.entries()) this.#bind(param, place.inputs[index] ?? NONE, frame);
    if (fn.rest) this.#bind(fn.rest, this.#made(fn.rest, place.inputs.at(-1) ?? NONE), frame);
    for (const statement of fn.body) this.#statement(statement, frame);
    // What comes back is a promise, whose methods are not followed.
    if (fn.async || place.escapedAt) heap.escape(place.results, fn.at);
    if (fn.async) heap.add(place.results, heap.unknown);
    return place;
  }

  #call(expr: Expr & { kind: "call" | "new" }, frame: Frame): Places {
    const { args, at } = expr;
    // Parentheses around an optional chain keep its receiver.
    const callee = expr.callee.kind === "chain" ? expr.callee.expr : expr.callee;
    const loaded = this.#loaded(expr);
    if (loaded) return loaded;
    const call: Call = {
      site: expr,
      args: args.map((item) => this.#argument(item, frame)),
      spread: args.some(({ kind }) => kind === "spread"),
      key: args[1]?.kind === "literal" ? keyOf(args[1]) : undefined,
      fresh: args[0]?.kind === "object" || args[0]?.kind === "array",
      at,
    };
    if (callee.kind === "member" && expr.kind === "call" && !this.#meaning(callee)) {
      this.#value(callee.key, frame);
      return callMethod(this.heap, this.#value(callee.object, frame), keyOf(callee.key), call);
    }
    const callees = this.#value(callee, frame);
    const result = callValue(this.heap, callees.size > 0 || !this.heap.settled ? callees : this.heap.unknown, call);
    const builtIn = [...callees].every(({ kind }) => kind === "global");
    return expr.kind === "new" && !builtIn ? union(result, this.heap.unknown) : result;
  }

  /** What `import("a")` or `require("a")` gives. */
  #loaded({ callee, args: [first], at }: Expr & { kind: "call" | "new" }): Places | undefined {
    const isImport = callee.kind === "unsupported" && callee.what === DYNAMIC_IMPORT;
    if (first?.kind !== "literal" || !(isImport || (callee.kind === "global" && callee.name === "require")))
      return undefined;
    const file = this.modules.fileFor(at.file, {
      specifier: String(first.value),
      style: isImport ? "dynamic" : "require",
    });
    return file === undefined ? undefined : this.#meant({ kind: "namespace", file }, at);
  }

  #bind(pattern: Pattern, value: Places, frame: Frame): void {
    if (pattern.kind === "target") this.#store(pattern.target, value, frame);
    else if (pattern.kind === "default")
      this.#bind(pattern.pattern, union(value, this.#value(pattern.value, frame)), frame);
    else {
      if (pattern.kind === "array")
        for (const item of pattern.items) item && this.#bind(item, this.#items(value), frame);
      else
        for (const { key, pattern: inner } of pattern.properties) {
          this.#value(key, frame);
          this.#bind(inner, this.#property(value, key), frame);
        }
      if (pattern.rest)
        this.#bind(pattern.rest, this.#made(pattern, this.#items(value), pattern.kind === "array"), frame);
    }
  }

  #store(place: Expr, value: Places, frame: Frame): void {
    const { heap } = this;
    if (place.kind === "local") {
      heap.add(setAt(frame.locals, place.name), value);
      return;
    }
    heap.escape(value, place.at);
    const meaning = this.#meaning(place);
    if (meaning?.kind === "binding" && !this.reassigned.has(meaning.id)) {
      this.reassigned.set(meaning.id, place.at);
      heap.grown = true;
    }
    if (place.kind === "global") heap.write([heap.global([])], place.name, place.at);
    else if (place.kind !== "member") this.#value(place, frame);
    else {
      this.#value(place.key, frame);
      heap.write(this.#value(place.object, frame), keyOf(place.key), place.at);
    }
  }
}

function setAt<K>(sets: Map<K, Set<Place>>, key: K): Set<Place> {
  const set = sets.get(key) ?? new Set();
  sets.set(key, set);
  return set;
}
