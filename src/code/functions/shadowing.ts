// Finds methods that their own class hides with a field or a write to `this`.
//
// A caller would then run something other than the method, so a proof about the method would mislead.
import { partsOf } from "../../ir/decorators.js";
import type { Span } from "../../ir/span.js";
import type { Class, Expr, Fn, Program } from "../../ir/syntax.js";
import { methodOf, namesOf, targetsOf, walk } from "../../ir/walk.js";
import { keyOf } from "./nodes.js";

/** A write of one property of an instance. One with no name is computed. */
interface Write {
  name?: string;
  value?: Expr;
  at: Span;
}

export const valuesIn = (bindings: Program["bindings"]): Map<string, Expr> =>
  new Map(Object.entries(bindings).map(([id, { value }]) => [id, value]));

/** A class and its tracked ancestors. `values` holds the linked definitions. */
export function lineageOf(values: Map<string, Expr>, id: string): Class[] {
  const lineage = new Set<Class>();
  for (let next = values.get(id); next?.kind === "class" && !lineage.has(next); ) {
    lineage.add(next);
    next = next.parent;
    for (let step = 0; next?.kind === "binding" && step < values.size; step++) next = values.get(next.id);
  }
  return [...lineage];
}

/** A method's name, and those of the members that it uses on `this`, directly or through each other. */
export function usedOnThis(lineage: Class[], method: string): Set<string> {
  const members = lineage.flatMap((each) => each.members);
  const used = new Set([method]);
  const usesAll = (): void => {
    for (const { key } of members) used.add(keyOf(key) ?? "");
  };
  for (const name of used) {
    const code =
      name === "constructor"
        ? lineage.map(({ construct }) => construct)
        : members.filter(({ key }) => keyOf(key) === name);
    const receivers = new Set<Expr>();
    walk(code, (expr) => {
      if (expr.kind === "member" && expr.key.kind === "literal" && /^(this|super)$/.test(expr.object.kind)) {
        receivers.add(expr.object);
        used.add(String(expr.key.value));
      }
      // Code that is handed the instance may use any of its members.
      if (expr.kind === "this" && !receivers.has(expr)) usesAll();
    });
  }
  return used;
}

/** Whether some code passes `this` on as the first of several arguments, as `merge(this, options)` does. */
export function handsOnThis(code: unknown): boolean {
  let found = false;
  walk(code, (expr) => {
    found ||= expr.kind === "call" && expr.args[0]?.kind === "this" && expr.args.length > 1 && !passesReceiver(expr);
  });
  return found;
}

const passesReceiver = (call: Expr): boolean => /^(bind|call|apply)$/.test(String(methodOf(call)));

/** The first place that hides `method`, or a method that it uses on `this`. */
export function hiddenMethod(
  values: Map<string, Expr>,
  id: string,
  method: string,
): { name: string; at: Span; isComputed?: boolean } | undefined {
  const lineage = lineageOf(values, id);
  const members = lineage.flatMap((each) => each.members).filter((member) => !member.static);
  const constructors = lineage.flatMap(({ construct }) => construct ?? []);
  const used = usedOnThis(lineage, method);
  const methods = new Set(members.flatMap(({ kind, key }) => (kind === "method" ? keyOf(key) : [])));
  const replaced = constructors
    .flatMap(({ body }) => body)
    .find((each) => each.kind === "return" && each.value && each.value.kind !== "this");
  if (replaced && method !== "constructor") return { name: method, at: replaced.at };
  const fields = members.flatMap((each) =>
    each.kind === "field" ? { name: keyOf(each.key), value: each.value, at: each.key.at } : [],
  );
  for (const { name, value, at } of [...fields, ...writesToInstance(values, [members, constructors])]) {
    if (isBound(value, name)) continue;
    if (name === undefined ? isMadeFunction(value) : methods.has(name) && used.has(name))
      return { name: name ?? method, at, isComputed: name === undefined };
  }
  return undefined;
}

/** The writes to `this` in a class's own code, and in the tracked functions to which it passes `this`. */
export function writesToInstance(values: Map<string, Expr>, code: unknown): Write[] {
  const writes: Write[] = [];
  const visited = new Set<Fn>();
  const resolved = (expr: Expr): Expr => (expr.kind === "binding" ? (values.get(expr.id) ?? expr) : expr);
  const visit = (syntax: unknown, isInstance: (expr: Expr) => boolean): void =>
    walk(syntax, (expr) => {
      const { at } = expr;
      for (const place of expr.kind === "assign" ? targetsOf(expr.target) : [])
        if (expr.kind === "assign" && place.kind === "member" && isInstance(place.object))
          writes.push({ name: keyOf(place.key), value: expr.value, at });
      if (expr.kind === "update" && expr.target.kind === "member" && isInstance(expr.target.object))
        writes.push({ name: keyOf(expr.target.key), at });
      if (expr.kind !== "call") return;
      const { root, members, args } = partsOf(expr);
      const position = args.findIndex(isInstance);
      if (position === 0 && root.kind === "global")
        writes.push(...definedBy(members.join(), args.slice(1).map(resolved), at));
      const callee = resolved(expr.callee);
      if (position < 0 || callee.kind !== "function" || visited.has(callee.fn)) return;
      visited.add(callee.fn);
      const names = namesOf(callee.fn.params[position]);
      visit(callee.fn.body, (inner) => inner.kind === "local" && names.includes(inner.name));
    });
  visit(code, ({ kind }) => kind === "this");
  return writes;
}

/** The writes of `Object.assign(instance, …)` and of `Object.defineProperty(instance, …)`. */
function definedBy(name: string, args: Expr[], at: Span): Write[] {
  const [key, value] = args;
  if (/^(defineProperty|set)$/.test(name)) return [{ name: key && keyOf(key), value, at }];
  const sources = /^(assign|defineProperties)$/.test(name) ? args : [];
  return sources
    .flatMap((source) => (source.kind === "object" ? source.members : []))
    .flatMap((member) => (member.kind === "property" ? { name: keyOf(member.key), value: member.value, at } : []));
}

/** `this.name.bind(this)` is the same method. */
function isBound(value: Expr | undefined, name: string | undefined): boolean {
  if (value?.kind !== "call" || value.callee.kind !== "member" || keyOf(value.callee.key) !== "bind") return false;
  const { object } = value.callee;
  return (
    object.kind === "member" &&
    keyOf(object.key) === name &&
    value.args.length === 1 &&
    /^(this|local)$/.test(object.object.kind)
  );
}

/**
 * Whether a value is plainly a function: one that is written here, or a wrapper of a member. Other values are taken to
 * be data.
 */
function isMadeFunction(value: Expr | undefined): boolean {
  if (value?.kind === "object")
    return value.members.some(
      (each) => each.kind !== "spread" && (each.kind !== "property" || isMadeFunction(each.value)),
    );
  if (value?.kind !== "call") return value?.kind === "function";
  return value.args.some((arg) => arg.kind !== "spread" && (isMadeFunction(arg) || isOwnMember(arg)));
}

function isOwnMember(expr: Expr): boolean {
  if (expr.kind === "call" && expr.callee.kind === "member") return keyOf(expr.callee.key) === "bind";
  return expr.kind === "member" && expr.object.kind === "this" && expr.key.kind !== "literal";
}
