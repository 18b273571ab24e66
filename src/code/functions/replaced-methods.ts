// Finds the methods whose callers may not get what the body says, because something else stands in their place.
//
//     @IgnoreErrors async check() { await auth.require(); }
//
// A call of `check` can return although `auth.require` threw. A policy must not rely on a guard in such a method.
import { partsOf } from "../../ir/decorators.js";
import type { Class, ClassMember, Decorator, Expr, Fn, Statement } from "../../ir/syntax.js";
import { nodesIn, targetsOf, walk } from "../../ir/walk.js";
import type { Module } from "./module.js";
import type { Modules } from "./modules.js";
import { keyOf, unsupported } from "./nodes.js";

type Node = Expr | Statement;

export function mayBeReplaced(modules: Modules, node: Class, member: ClassMember): boolean {
  const name = keyOf(member.key);
  if (nodesIn(node.construct).some(copiesIntoThis)) return true;
  if (name !== undefined && assignedMethodsIn(modules.get(node.at.file)).has(name)) return true;
  return (member.decorators ?? []).some((decorator) => mayCutShort(modules, decorator));
}

/** The function, but able to return anything before its body has run. */
export function replaceable(fn: Fn): Fn {
  const { at, name } = fn;
  const unknown = unsupported(`\`${name ?? "a method"}\`, which a decorator or an assignment may replace,`, at);
  const early: Statement = { kind: "if", test: unknown, consequent: { kind: "return", value: unknown, at }, at };
  return { ...fn, body: [early, ...fn.body] };
}

const callsMethod = (node: Node, names: RegExp): boolean =>
  node.kind === "call" && node.callee.kind === "member" && names.test(keyOf(node.callee.key) ?? "");

/** `Object.assign(this, options)` may bring any method. */
function copiesIntoThis(node: Node): boolean {
  return node.kind === "call" && callsMethod(node, /^assign$/) && node.args[0]?.kind === "this";
}

const assignedMethods = new WeakMap<Module, Set<string>>();

/** The properties to which a file assigns something that may be another function. */
function assignedMethodsIn(module: Module): Set<string> {
  const known = assignedMethods.get(module);
  if (known) return known;
  const names = new Set<string>();
  const code = [[...module.definitions.values()].map(({ value }) => value), module.units.map(({ effects }) => effects)];
  walk(code, (expr) => {
    if (expr.kind !== "assign" || expr.value.kind === "literal") return;
    for (const place of targetsOf(expr.target)) {
      const name = place.kind === "member" ? keyOf(place.key) : undefined;
      // `this.check = this.check.bind(this)` replaces nothing.
      if (name !== undefined && partsOf(expr.value).members.join() !== `${name},bind`) names.add(name);
    }
  });
  assignedMethods.set(module, names);
  return names;
}

/** Whether a decorator of the project wraps the method in code that may swallow its error, or answer in its place. */
function mayCutShort(modules: Modules, { expr }: Decorator): boolean {
  const meaning = modules.meaningOf(partsOf(expr).root);
  if (meaning?.kind !== "binding") return false;
  const nodes = nodesIn(modules.definition(meaning.id).value);
  const callsOriginal = (node: Node): boolean => callsMethod(node, /^(apply|call)$/);
  const wrappers = nodes.filter((node) => node.kind === "function" && nodesIn(node).some(callsOriginal));
  // The outer functions only make the wrapper, which is the last to hold the call.
  const inWrapper = nodesIn(wrappers.findLast((node) => node.kind === "function" && !node.fn.arrow) ?? wrappers);
  return inWrapper.some((node) => {
    if (node.kind === "try") return node.handler !== undefined && node.handler.body.at(-1)?.kind !== "throw";
    if (node.kind !== "if") return callsMethod(node, /^catch$/);
    const branch = nodesIn(node.consequent);
    return branch.some(({ kind }) => kind === "return") && !branch.some(callsOriginal);
  });
}
