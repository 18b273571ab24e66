// What the code of a class may change in an instance, as far as its text shows. While one method waits, any of it may run.
//
//     this.state.open = false;                        // replaces `state.open`
//     for (const job of this.jobs) job.live = false;  // changes something inside `jobs`
//     shut(this);                                     // may change anything
import type { Expr, Fn, Pattern, Statement } from "../../../ir/syntax.js";
import { namesOf, nodesIn, parametersOf, targetsOf, walk } from "../../../ir/walk.js";

type Class = Expr & { kind: "class" };
type Node = Expr | Statement;

/** A place that is reached from `this`. With `isInside`, it stands for anything that lies inside that place. */
export interface FieldPath {
  keys: string[];
  isInside: boolean;
}

const anyOfNames = (names: string[]): RegExp => new RegExp(`^(${names.join("|")})$`);

/** The methods that are taken, by their names, not to change their receiver or their arguments. */
const READERS = anyOfNames([
  "(get|has|is)([A-Z]\\w*)?", // `get`, `getUser`, `isOpen`
  "to[A-Z]\\w*", // `toString`, `toSorted`
  "find\\w*",
  "at|keys|values|entries|includes|indexOf|lastIndexOf|join|slice|concat|flat",
  "map|flatMap|filter|forEach|some|every|reduce|bind",
]);
/** Of the methods that a package's class gives its heirs, these write, as React's `setState` does. */
const INHERITED_WRITERS = /^(set|update|reset|assign|merge|reload|refresh)($|[A-Z])/;
/** The methods whose result is no part of any object, such as `hasRole` or `indexOf`. */
const GIVES_PRIMITIVE = /^((has|is)([A-Z]\w*)?|includes|(last)?[iI]ndexOf|join|some|every|stringify|min|max)$/;
/** The functions of `Object` and `Reflect` that write to their first argument. */
const OBJECT_WRITERS = /^(assign|set$|define|deleteProperty)/;
/** A loop such as `node = node.next` would make paths of every length. */
const MAX_KEYS = 4;

const keyOf = (expr: Expr): string | undefined =>
  expr.kind === "member" && expr.key.kind === "literal" ? String(expr.key.value) : undefined;

const inside = ({ keys }: FieldPath): FieldPath => ({ keys, isInside: true });

/** The places that the variables of one member may hold, whatever the order of its statements. */
class Aliases {
  private readonly held = new Map<string, Map<string, FieldPath>>();
  private hasGrown = true;

  private readonly owner: ClassCode;

  /** `handed` is what each of the member's parameters is given. */
  constructor(owner: ClassCode, code: unknown, handed: [Pattern, FieldPath[]][] = []) {
    this.owner = owner;
    for (const [pattern, paths] of handed) this.bind(pattern, paths);
    const nodes = nodesIn(code);
    while (this.hasGrown) {
      this.hasGrown = false;
      for (const node of nodes) this.visit(node);
    }
  }

  pathsOf(expr: Expr | undefined): FieldPath[] {
    switch (expr?.kind) {
      case "this":
        return [{ keys: [], isInside: false }];
      case "local":
        return [...(this.held.get(expr.name)?.values() ?? [])];
      case "member":
        return [
          ...this.pathsOf(expr.object).map((path) => further(path, keyOf(expr))),
          ...this.owner.resultsOf(expr, "get"),
        ];
      case "chain":
        return this.pathsOf(expr.expr);
      case "await":
        return this.pathsOf(expr.operand);
      case "assign":
        return [...targetsOf(expr.target), expr.value].flatMap((part) => this.pathsOf(part));
      case "logical":
        return [expr.left, expr.right].flatMap((part) => this.pathsOf(part));
      case "conditional":
        return [expr.consequent, expr.alternate].flatMap((part) => this.pathsOf(part));
      case "array":
        return this.pathsIn(expr.items).map(inside);
      case "object":
        return this.pathsIn(expr.members.flatMap((each) => (each.kind === "property" ? each.value : []))).map(inside);
      case "call":
        return [...this.operandsOf(expr).map(inside), ...this.owner.resultsOf(expr.callee, "method")];
      default:
        return [];
    }
  }

  pathsIn(items: readonly (Expr | { kind: "spread"; operand: Expr } | null)[]): FieldPath[] {
    return items.flatMap((item) => this.pathsOf(item?.kind === "spread" ? item.operand : (item ?? undefined)));
  }

  /** What a call such as `this.jobs.get(id)` or `Object.values(this.jobs)` may give a part of. */
  private operandsOf({ callee, args }: Expr & { kind: "call" }): FieldPath[] {
    if (callee.kind !== "member" || GIVES_PRIMITIVE.test(keyOf(callee) ?? "")) return [];
    if (callee.object.kind === "global") return this.pathsIn(args);
    return callee.object.kind !== "this" && READERS.test(keyOf(callee) ?? "") ? this.pathsOf(callee.object) : [];
  }

  private note(names: string[], paths: FieldPath[]): void {
    for (const name of names)
      for (const path of paths) {
        const known = this.held.get(name) ?? new Map<string, FieldPath>();
        const key = JSON.stringify(path);
        this.hasGrown ||= !known.has(key);
        this.held.set(name, known.set(key, path));
      }
  }

  private bind(pattern: Pattern, paths: FieldPath[]): void {
    if (pattern.kind !== "object") {
      this.note(namesOf(pattern), pattern.kind === "target" ? paths : paths.map(inside));
      return;
    }
    for (const { key, pattern: part } of pattern.properties) {
      const name = key.kind === "literal" ? String(key.value) : undefined;
      const below = paths.map((path) => further(path, name));
      this.bind(part, below);
    }
  }

  private visit(node: Node): void {
    if (node.kind === "declare") this.bind(node.pattern, this.pathsOf(node.value));
    if (node.kind === "assign") this.bind(node.target, this.pathsOf(node.value));
    if (node.kind === "each") this.bind(node.pattern, this.pathsOf(node.source).map(inside));
    if (node.kind === "call" && node.callee.kind === "member" && node.callee.object.kind !== "this")
      for (const arg of node.args)
        if (arg.kind === "function") this.note(parametersOf(arg.fn), this.operandsOf(node).map(inside));
  }
}

/** The place one key below another. If that cannot be named, it is "something inside" the other. */
function further(path: FieldPath, key: string | undefined): FieldPath {
  const isKnown = key !== undefined && !path.isInside && path.keys.length < MAX_KEYS;
  return isKnown ? { keys: [...path.keys, key], isInside: false } : inside(path);
}

/** The code of a class and its ancestors. */
class ClassCode {
  readonly changes: FieldPath[] = [];
  private readonly classes: readonly Class[];
  private readonly results = new Map<Fn, FieldPath[]>();
  private readonly followed = new Set<string>();

  constructor(classes: readonly Class[]) {
    this.classes = classes;
    for (const member of classes.flatMap(({ members }) => members)) {
      this.collect(member);
      // Whoever is given a field's object may change it.
      const given = member.kind === "field" || member.private ? [] : this.returnedBy(member.fn);
      this.changes.push(...given.filter(({ keys }) => keys.length > 0).map(inside));
    }
    // A constructor has ended before any method runs, but the functions that it made may still be called.
    for (const { construct } of classes) {
      const functions = nodesIn(construct).filter(({ kind }) => kind === "function");
      const aliases = new Aliases(this, construct);
      this.collect(functions, aliases);
      // So may the code that it gave the instance to.
      const handsItself = (node: Node): boolean =>
        (node.kind === "call" || node.kind === "new") &&
        !READERS.test(keyOf(node.callee) ?? "") &&
        node.args.some(({ kind }) => kind === "this") &&
        !(node.callee.kind === "member" && node.callee.object.kind === "global");
      if (nodesIn(construct).some(handsItself)) this.changes.push({ keys: [], isInside: true });
    }
  }

  /** The places that `this.name` gives as a getter, or `this.name()` as a method. */
  resultsOf(expr: Expr, kind: "get" | "method"): FieldPath[] {
    return this.functionsAt(expr, kind).flatMap((fn) => this.returnedBy(fn));
  }

  private returnedBy(fn: Fn): FieldPath[] {
    if (!this.results.has(fn)) {
      this.results.set(fn, []);
      const aliases = new Aliases(this, fn);
      const returned = nodesIn(fn).flatMap((node) => (node.kind === "return" ? aliases.pathsOf(node.value) : []));
      this.results.set(fn, [...new Map(returned.map((path) => [JSON.stringify(path), path])).values()]);
    }
    return this.results.get(fn) ?? [];
  }

  private functionsAt(expr: Expr, kind: "get" | "method"): Fn[] {
    if (expr.kind !== "member" || expr.object.kind !== "this") return [];
    return this.classes
      .flatMap(({ members }) => members)
      .filter(({ key }) => key.kind === "literal" && key.value === keyOf(expr))
      .flatMap((member) => {
        if (member.kind !== "field") return member.kind === kind ? member.fn : [];
        return kind === "method" && member.value?.kind === "function" ? member.value.fn : [];
      });
  }

  private collect(code: unknown, aliases: Aliases = new Aliases(this, code)): void {
    const write = (place: Expr): void => {
      if (place.kind === "member") this.changes.push(...aliases.pathsOf(place));
    };
    walk(code, (expr) => {
      if (expr.kind === "assign") targetsOf(expr.target).forEach(write);
      if (expr.kind === "update") write(expr.target);
      if (expr.kind === "unary" && expr.operator === "delete") write(expr.operand);
      if (expr.kind === "call" || expr.kind === "new") this.collectCall(expr, aliases);
    });
  }

  private collectCall(call: Expr & { kind: "call" | "new" }, aliases: Aliases): void {
    const own = this.functionsAt(call.callee, "method");
    for (const fn of own) this.followMethod(fn, call, aliases);
    if (own.length === 0) this.collectForeignCall(call, aliases);
  }

  /** Looks through a method of the class once more, knowing which places its parameters are given. */
  private followMethod(fn: Fn, { args }: Expr & { kind: "call" | "new" }, aliases: Aliases): void {
    const handed = fn.params.map((param, i): [Pattern, FieldPath[]] => [param, aliases.pathsIn(args.slice(i, i + 1))]);
    const key = JSON.stringify([fn.at, handed.map(([, paths]) => paths)]);
    if (this.followed.has(key) || handed.every(([, paths]) => paths.length === 0)) return;
    this.followed.add(key);
    this.collect(fn, new Aliases(this, fn, handed));
  }

  /** Code that is not the class's own may change its receiver and its arguments, unless its name says that it only reads. */
  private collectForeignCall({ callee, args }: Expr & { kind: "call" | "new" }, aliases: Aliases): void {
    const method = keyOf(callee) ?? "";
    const holder = callee.kind === "member" ? callee.object : undefined;
    if (holder?.kind === "global") {
      if (OBJECT_WRITERS.test(method)) this.changes.push(...aliases.pathsIn(args.slice(0, 1)).map(inside));
      return;
    }
    // In `this.jobs.forEach(stop)`, the text of `stop` is not at hand.
    const hasUnseenCallback = args[0]?.kind === "binding" || args[0]?.kind === "unsupported";
    const visitsItems = (method === "forEach" || method === "map") && hasUnseenCallback;
    const mayWrite = visitsItems || !READERS.test(method);
    const isWritten = ({ keys }: FieldPath): boolean => keys.length > 0 || INHERITED_WRITERS.test(method);
    const receivers = mayWrite ? aliases.pathsOf(holder).filter(isWritten) : [];
    const handed = READERS.test(method) ? [] : aliases.pathsIn(args);
    this.changes.push(...[...receivers, ...handed].map(inside));
  }
}

const knownChanges = new WeakMap<Class, FieldPath[]>();

/** The first class is that of `this`, and the rest are its ancestors. */
export function changesBy(classes: readonly Class[]): FieldPath[] {
  const [own] = classes;
  if (!own) return [];
  const all = knownChanges.get(own) ?? new ClassCode(classes).changes;
  const distinct = [...new Map(all.map((path) => [`${path.isInside} ${path.keys}`, path])).values()];
  knownChanges.set(own, distinct);
  return distinct;
}

/** The names that the code of some classes reads from `this`. */
export function fieldsNamedBy(classes: readonly Class[]): Set<string> {
  const names = new Set<string>();
  for (const node of nodesIn(classes)) {
    const isTakenApart = node.kind === "declare" && node.value?.kind === "this";
    const keys = isTakenApart && node.pattern.kind === "object" ? node.pattern.properties.map(({ key }) => key) : [];
    if (node.kind === "member" && node.object.kind === "this") keys.push(node.key);
    for (const key of keys) if (key.kind === "literal") names.add(String(key.value));
  }
  return names;
}
