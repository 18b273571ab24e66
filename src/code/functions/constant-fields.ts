// Finds the fields of a class that always hold their initial value, such as `private readonly max = 5`.
//
// A proof about a method may use that value. Every other field of `this` is unknown to it.
//
// A field that holds an object is constant only if no code can get hold of that object and change it. Two numbers
// decide that. With `private limits = { free: { seats: 1 } }`, the field's "depth" is 2, since its objects nest two
// deep. The "level" of `this.limits` is 0, that of `this.limits.free` is 1, and that of `this.limits.free.seats` is 2.
// An expression whose level is less than the depth may be an object, so code may only read further into it.

import { partsOf } from "../../ir/decorators.js";
import type { Argument, Binding, Expr, Program } from "../../ir/syntax.js";
import { methodOf, nodesIn, targetsOf, walk } from "../../ir/walk.js";
import { writtenNamesIn } from "../../ir/written-names.js";
import { isHidden } from "./instances.js";
import type { Modules } from "./modules.js";
import { keyOf } from "./nodes.js";
import { lineageOf, usedOnThis, valuesIn, writesToInstance } from "./shadowing.js";

type Bindings = Record<string, Binding>;

const MAX_DEPTH = 8;
/** Members that give a primitive, and change nothing. */
const QUERIES = /^(has|includes|indexOf|lastIndexOf|join|test)$/;
/** Methods that give access to the items one level down, and change nothing themselves. */
const ITEM_READERS = /^(get|at|find|some|every|map|filter|forEach|slice|concat|keys|values)$/;

/** In `this.save.bind(this)`, the instance goes only to a function that is to run on it. */
const RECEIVER_SETTERS = /^(bind|call|apply)$/;
/** The kinds of node in an empty store, such as `[]`, `{}` or `new Map()`. */
const EMPTY_STORE_KINDS = new Set(["array", "object", "new", "global"]);
/** The kinds of node whose value may differ from one instance to the next. */
const VARYING_KINDS = new Set(["outside", "local", "this", "function", "unsupported"]);

const isGlobal = (expr: Expr, name: string): boolean => expr.kind === "global" && expr.name === name;

/** What a constant name, or a member of one, was declared as. */
function declaredAs(bindings: Bindings, expr: Expr): Argument | undefined {
  if (expr.kind === "binding") return bindings[expr.id]?.stability === "fixed" ? bindings[expr.id]?.value : undefined;
  if (expr.kind !== "member") return expr;
  const holder = declaredAs(bindings, expr.object);
  if (holder?.kind === "class") {
    const field = holder.members.find((each) => each.static && keyOf(each.key) === keyOf(expr.key));
    return field?.kind === "field" && !field.decorators ? field.value : undefined;
  }
  if (holder?.kind !== "object" || holder.members.some(({ kind }) => kind !== "property")) return undefined;
  const member = holder.members.findLast((each) => each.kind === "property" && keyOf(each.key) === keyOf(expr.key));
  return member?.kind === "property" && keyOf(expr.key) !== undefined ? member.value : undefined;
}

/** How many objects deep a constant is: 0 for a primitive. It is infinite for anything that is no constant. */
function depthOf(bindings: Bindings, expr: Argument | undefined, steps = 0): number {
  if (!expr || steps > MAX_DEPTH) return Infinity;
  const deepest = (...parts: (Argument | undefined)[]): number =>
    Math.max(0, ...parts.map((part) => depthOf(bindings, part, steps + 1)));
  const ofPrimitives = (...parts: Expr[]): number => (deepest(...parts) === 0 ? 0 : Infinity);
  switch (expr.kind) {
    case "literal":
      return 0;
    case "unary":
      return ofPrimitives(expr.operand);
    case "binary":
      return ofPrimitives(expr.left, expr.right);
    case "template":
      return ofPrimitives(...expr.parts);
    case "regex":
      // With these flags, a pattern remembers where it last matched.
      return /[gy]/.test(expr.flags) ? Infinity : 1;
    case "binding":
    case "member":
      return deepest(declaredAs(bindings, expr));
    case "array":
      return 1 + deepest(...expr.items);
    case "object":
      return 1 + deepest(...expr.members.map((each) => (each.kind === "property" ? each.value : undefined)));
    case "call":
      return methodOf(expr) === "freeze" && isGlobal(partsOf(expr).root, "Object") ? deepest(expr.args[0]) : Infinity;
    case "new": {
      const [items] = expr.args;
      if (isGlobal(expr.callee, "Set") && items) return deepest(items);
      // The pairs in `new Map([["a", 1]])` are not kept, so they do not count.
      return isGlobal(expr.callee, "Map") && items ? Math.max(1, deepest(items) - 1) : Infinity;
    }
    default:
      return Infinity;
  }
}

/** What is spread, or gone through with `for`. */
function iteratedIn(code: unknown): Expr[] {
  return nodesIn(code).flatMap((node) => {
    if (node.kind === "each") return node.source;
    return node.kind === "array" ? node.items.flatMap((item) => (item?.kind === "spread" ? item.operand : [])) : [];
  });
}

/**
 * Whether code may write to a field without naming it on `this`: it gives `this` away, makes an instance of the class that
 * it is called on, or takes the field out in a pattern.
 */
function mayReachUnseen(code: unknown, name: string, depth: number): boolean {
  // A node comes before its parts, so a harmless `this` is in the set by the time it is met.
  const harmless = new Set<Argument | undefined>();
  return nodesIn(code).some((node) => {
    if (node.kind === "member") harmless.add(node.object);
    if (node.kind === "return") harmless.add(node.value);
    if (node.kind === "call" && RECEIVER_SETTERS.test(String(methodOf(node)))) harmless.add(node.args[0]);
    if (node.kind === "declare" && node.pattern.kind === "object" && !node.pattern.rest) {
      const takesIt = node.pattern.properties.some(({ key }) => (keyOf(key) ?? name) === name);
      if (depth === 0 || !takesIt) harmless.add(node.value);
    }
    return node.kind === "this" && !harmless.has(node);
  });
}

/** Whether a field starts with a value that depends on nothing but the program's own constants, and is not an empty store. */
function looksFixed(value: Expr | undefined): boolean {
  const kinds = nodesIn(value).map(({ kind }) => kind);
  const isEmpty = kinds.every((kind) => EMPTY_STORE_KINDS.has(kind));
  const isSelfContained = !kinds.some((kind) => VARYING_KINDS.has(kind));
  const makesService = value?.kind === "new" && value.callee.kind !== "global";
  return !isEmpty && isSelfContained && !makesService;
}

/** How many levels an expression lies below the field `name`, if it does. A map's `.get(key)` counts as one level. */
function levelOf(expr: Expr, name: string): number | undefined {
  if (expr.kind === "call") return methodOf(expr) === "get" ? levelOf(expr.callee, name) : undefined;
  if (expr.kind !== "member") return undefined;
  if (keyOf(expr.key) === name) return 0;
  const above = levelOf(expr.object, name);
  return above === undefined ? undefined : above + 1;
}

/**
 * Whether every use of `this.name` only reads primitives from it, so that no other code can get hold of its objects.
 */
function isOnlyRead(code: unknown, name: string, depth: number): boolean {
  const written = new Set<Expr>();
  const callees = new Set<Expr>();
  const read = new Set<Expr>(depth === 1 ? iteratedIn(code) : []);
  let isSafe = true;
  // The walk meets an expression before its parts, so the sets say how each part is used by the time it is met.
  walk(code, (expr) => {
    if (expr.kind === "assign") for (const place of targetsOf(expr.target)) written.add(place);
    if (expr.kind === "update") written.add(expr.target);
    if (expr.kind === "unary" && expr.operator === "delete") written.add(expr.operand);
    if (expr.kind === "call") callees.add(expr.callee);
    if (expr.kind === "call" && methodOf(expr) === "get") read.add(expr.callee);
    if (expr.kind === "member") read.add(expr.object);
    const level = levelOf(expr, name);
    if (level === undefined) return;
    const key = expr.kind === "member" && level > 0 ? (keyOf(expr.key) ?? "") : "";
    if (callees.has(expr) && QUERIES.test(key)) return;
    const callsWriter = callees.has(expr) && level <= depth && !ITEM_READERS.test(key);
    const leaksObject = level < depth && !read.has(expr);
    if (written.has(expr) || callsWriter || leaksObject) isSafe = false;
  });
  return isSafe;
}

/**
 * Marks the constant fields that `method` uses. A public or decorated field is left out, since a framework may fill it
 * from a request or a row. The classes in `bindings` must be the program's own copies.
 *
 * A field that only looks constant gets the mark `isLikelyConstant`, and stays unknown to the proof.
 */
export function markConstantFields(modules: Modules, program: Program, method: string): void {
  const { entry, bindings, writtenFields } = program;
  const values = valuesIn(bindings);
  const lineage = lineageOf(values, entry);
  const members = lineage.flatMap((each) => each.members);
  const used = usedOnThis(lineage, method);
  const writes = writesToInstance(values, lineage);
  // These leave out the constructors.
  const laterWrites = new Set(writesToInstance(values, members).map(({ name }) => name));
  const { changedInside } = writtenNamesIn(lineage);
  const hasComputedWrite = writes.some(({ name }) => name === undefined);
  const writtenElsewhere = [...(writtenFields?.assigned ?? []), ...(writtenFields?.changedInside ?? [])];
  for (const member of members) {
    const name = keyOf(member.key);
    if (member.kind !== "field" || member.static || member.decorators || name === undefined) continue;
    if (!used.has(name)) continue;
    const isChangedByClass = laterWrites.has(name) || changedInside.includes(name);
    if (isChangedByClass || !isHidden(modules, member)) continue;
    const assigned = writes.filter((write) => write.name === name).map(({ value }) => value);
    const depth = depthOf(bindings, member.value);
    const isExposed = writtenElsewhere.includes(name) || hasComputedWrite || mayReachUnseen(lineage, name, depth);
    // No code outside the class can reach a `#name`, and no pattern can take one out.
    const isSafe = member.private || !isExposed;
    const keepsConstant = isSafe && assigned.length === 0 && depth < Infinity;
    const firstValues = assigned.length > 0 ? assigned : [member.value];
    if (keepsConstant && isOnlyRead(lineage, name, depth)) member.isConstant = true;
    else if (firstValues.every(looksFixed)) member.isLikelyConstant = true;
  }
}

/** The names of the fields of a program that have a mark. */
export function fieldsMarked({ bindings }: Program, mark: "isConstant" | "isLikelyConstant"): Set<string> {
  const members = Object.values(bindings).flatMap(({ value }) => (value.kind === "class" ? value.members : []));
  const fields = members.filter((each) => each.kind === "field" && each[mark]);
  return new Set(fields.flatMap(({ key }) => keyOf(key) || []));
}
