// The fields of a class that always hold their first value, such as `private readonly max = 5`.
import type { Argument, Binding, ClassMember, Expr, Program } from "../../ir/syntax.js";
import { methodOf, targetsOf, walk } from "../../ir/walk.js";
import { fileOf, nameOf } from "./module.js";
import type { Modules } from "./modules.js";
import { keyOf } from "./nodes.js";
import { filledName } from "./search/member-writes.js";
import type { Ask } from "./search/questions.js";
import { handsOnThis, lineageOf, usedOnThis, writesToInstance } from "./shadowing.js";

type Bindings = Record<string, Binding>;

const HIDDEN_MODIFIER = /\b(?:private|protected)\s+(?:(?:override|readonly)\s+)*$/;
const MAX_MODIFIERS_LENGTH = 40;
const MAX_DEPTH = 8;
/** Each gives a primitive, and changes nothing. */
const QUERIES = /^(has|includes|indexOf|lastIndexOf|join|test|length|size)$/;
/** Each hands out the items one level down, and changes nothing itself. */
const ITEM_READERS = /^(get|at|find|some|every|map|filter|forEach|slice|concat|keys|values)$/;

const isGlobal = (expr: Expr, name: RegExp): boolean => expr.kind === "global" && name.test(expr.name);

/** What a constant name, or a member of one, was declared as. */
function declaredAs(bindings: Bindings, expr: Expr): Argument | undefined {
  if (expr.kind === "binding") return bindings[expr.id]?.stability === "fixed" ? bindings[expr.id]?.value : undefined;
  if (expr.kind !== "member") return expr;
  const holder = declaredAs(bindings, expr.object);
  if (holder?.kind !== "object" || holder.members.some(({ kind }) => kind !== "property")) return undefined;
  const member = holder.members.findLast((each) => each.kind === "property" && keyOf(each.key) === keyOf(expr.key));
  return member?.kind === "property" && keyOf(expr.key) !== undefined ? member.value : undefined;
}

/** How many objects deep a constant is: 0 for a primitive. It is infinite for anything that is no constant. */
function depthOf(bindings: Bindings, expr: Argument | undefined, level = 0): number {
  if (!expr || level > MAX_DEPTH) return Infinity;
  const deepest = (...parts: (Argument | undefined)[]): number =>
    Math.max(0, ...parts.map((part) => depthOf(bindings, part, level + 1)));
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
    case "new": {
      const [items] = expr.args;
      if (isGlobal(expr.callee, /^Set$/) && items) return deepest(items);
      return isGlobal(expr.callee, /^Map$/) && items ? Math.max(1, deepest(items) - 1) : Infinity;
    }
    default:
      return Infinity;
  }
}

/** Whether each use of `this.name` reads its way down to a primitive, so that no code gets hold of its objects. */
function isOnlyRead(code: unknown, name: string, depth: number): boolean {
  const written = new Set<Expr>();
  const callees = new Set<Expr>();
  const read = new Set<Expr>();
  let isSafe = true;
  /** How many levels an expression lies below the field. */
  const levelOf = (expr: Expr): number | undefined => {
    if (expr.kind === "call") return methodOf(expr) === "get" ? levelOf(expr.callee) : undefined;
    if (expr.kind !== "member") return undefined;
    if (keyOf(expr.key) === name) return 0;
    const above = levelOf(expr.object);
    return above === undefined ? undefined : above + 1;
  };
  walk(code, (expr) => {
    if (expr.kind === "assign") for (const place of targetsOf(expr.target)) written.add(place);
    if (expr.kind === "update") written.add(expr.target);
    if (expr.kind === "unary" && expr.operator === "delete") written.add(expr.operand);
    if (expr.kind === "call") callees.add(expr.callee);
    if (expr.kind === "call" && methodOf(expr) === "get") read.add(expr.callee);
    if (expr.kind === "member") read.add(expr.object);
    const level = levelOf(expr);
    if (level === undefined) return;
    const key = expr.kind === "member" && level > 0 ? (keyOf(expr.key) ?? "") : "";
    if (QUERIES.test(key) && !written.has(expr)) return;
    const callsWriter = callees.has(expr) && level <= depth && !ITEM_READERS.test(key);
    if (written.has(expr) || callsWriter || (level < depth && !read.has(expr))) isSafe = false;
  });
  return isSafe;
}

/** The names under which code may fill an instance from data: those of its classes, and of the variables that hold one. */
function namesOfInstances(modules: Modules, id: string, classNames: string[]): string[] {
  const variables = [...modules.get(fileOf(id)).definitions].filter(
    ([, { value }]) => value.kind === "new" && value.callee.kind === "binding" && value.callee.id === id,
  );
  return [nameOf(id), ...classNames, ...variables.map(([name]) => name)];
}

/**
 * Marks the constant fields that `method` uses. A public or decorated field is left out, since a framework may fill it
 * from a request or a row. The classes in `bindings` must be the program's own copies.
 */
export function markConstantFields(modules: Modules, ask: Ask, { entry, bindings }: Program, method: string): void {
  const values = new Map(Object.entries(bindings).map(([id, { value }]) => [id, value]));
  const lineage = lineageOf(values, entry);
  const used = usedOnThis(lineage, method);
  const written = new Set(writesToInstance(values, lineage).map(({ name }) => name));
  const isHidden = ({ key: { at } }: ClassMember): boolean => {
    const before = modules.snapshot.text(at.file)?.slice(Math.max(0, at.start - MAX_MODIFIERS_LENGTH), at.start);
    return HIDDEN_MODIFIER.test(before ?? "");
  };
  const classNames = lineage.flatMap(({ name }) => name ?? []);
  const fillings = namesOfInstances(modules, entry, classNames).map(filledName);
  const mayBeFilled = written.has(undefined) || handsOnThis(lineage);
  for (const member of lineage.flatMap(({ members }) => members)) {
    const name = keyOf(member.key);
    if (member.kind !== "field" || member.static || member.decorators || name === undefined) continue;
    if (!used.has(name) || written.has(name)) continue;
    const depth = depthOf(bindings, member.value);
    if (depth === Infinity || !isOnlyRead(lineage, name, depth)) continue;
    // No code outside the class can reach a `#name`.
    if (!member.private) {
      if (mayBeFilled || !isHidden(member)) continue;
      const names = [name, ...fillings];
      if (ask({ kind: "member writes", file: member.key.at.file, names, ofFunctions: false }).length > 0) continue;
    }
    member.isConstant = true;
  }
}

/** The names of the fields that are marked in a program. */
export function constantFieldsOf({ bindings }: Program): Set<string> {
  const members = Object.values(bindings).flatMap(({ value }) => (value.kind === "class" ? value.members : []));
  return new Set(members.flatMap((each) => (each.kind === "field" && each.isConstant && keyOf(each.key)) || []));
}
