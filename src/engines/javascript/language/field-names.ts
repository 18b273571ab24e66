// Finds the other names of an outside value that is held in a field, so that call patterns match it. If a class assigns
// `this.tokens = prisma.token`, then `this.tokens.delete` also matches `prisma.token.delete`. This is read from the
// class's text, since a method is proved without running the constructor.
import type { Class, Expr, Statement } from "../../../ir/syntax.js";
import { namesOf as localsOf, targetsOf, walk } from "../../../ir/walk.js";
import { boundaryOf } from "../outside/boundary.js";
import { packageName } from "../outside/names.js";
import type { Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import { always, type Guarded, Name } from "../state/trail.js";
import { chainOf } from "../state/value.js";

const NONE: Guarded<Name> = new Map();
const MAX_ALIASES = 4;

/** Equal paths give the same name, so that joins keep them together. */
const roots = (): Map<string, Name> => new Map();

export function rootName(m: Machine, word: string): Name {
  const name = m.own(roots).get(word) ?? new Name([word]);
  m.own(roots).set(word, name);
  return name;
}

const keyOf = (expr: Expr): string | undefined =>
  expr.kind === "member" && expr.key.kind === "literal" ? String(expr.key.value) : undefined;

const assignments = new WeakMap<Class, Map<string, Expr[]>>();

/** By field, all that a class's own code assigns to it. */
function assignedIn(node: Class): Map<string, Expr[]> {
  const found = assignments.get(node) ?? new Map<string, Expr[]>();
  if (assignments.has(node)) return found;
  const add = (key: string | undefined, value: Expr | undefined): void => {
    if (key !== undefined && value) found.set(key, [...(found.get(key) ?? []), value]);
  };
  for (const member of node.members)
    if (member.kind === "field" && member.key.kind === "literal") add(String(member.key.value), member.value);
  walk(node, (expr) => {
    if (expr.kind !== "assign" || expr.target.kind !== "target") return;
    for (const place of targetsOf(expr.target))
      if (place.kind === "member" && place.object.kind === "this") add(keyOf(place), expr.value);
  });
  assignments.set(node, found);
  return found;
}

/** What a constructor's own statements declare a variable to be, as in `const db = connect()`. */
function initialisersOf(name: string, body: readonly Statement[]): Expr[] {
  return body.flatMap((statement) => {
    if (statement.kind !== "declare" || statement.pattern.kind !== "target") return [];
    return statement.value && localsOf(statement.pattern).includes(name) ? [statement.value] : [];
  });
}

/**
 * An expression in the class at `level`, and all that it may stand for. A variable of the constructor stands for its
 * initialiser. A parameter stands for its default, and for what the nearest child's constructor hands to `super(…)`.
 */
function withSources(classes: readonly Class[], level: number, value: Expr): Expr[] {
  if (value.kind !== "local") return [value];
  const { params = [], body = [] } = classes[level]?.construct ?? {};
  const position = params.findIndex((param) => localsOf(param).includes(value.name));
  const param = params[position];
  if (!param) return [value, ...initialisersOf(value.name, body)];

  const sources = param.kind === "default" ? [value, param.value] : [value];
  const child = classes.findLastIndex(({ construct }, i) => i < level && construct);
  walk(classes[child]?.construct, (expr) => {
    const arg = expr.kind === "call" && expr.callee.kind === "super" ? expr.args[position] : undefined;
    if (arg && arg.kind !== "spread") sources.push(...withSources(classes, child, arg));
  });
  return sources;
}

/** All that some classes, nearest first, store in a field. */
export function valuesOfField(classes: readonly Class[], key: string): Expr[] {
  return classes.flatMap((node, level) => {
    const assigned = assignedIn(node).get(key) ?? [];
    return assigned.flatMap((value) => withSources(classes, level, value));
  });
}

/** The names that an expression has by its text alone. `depth` counts the assignments that were followed to reach it. */
function namesOf(m: Machine, expr: Expr, classes: Class[], depth: number): Name[] {
  const again = (inner: Expr): Name[] => (depth < MAX_ALIASES ? namesOf(m, inner, classes, depth + 1) : []);
  if (expr.kind === "this") return [rootName(m, "this")];
  if (expr.kind === "outside") return expr.skipped ? [] : [packageName(expr)];
  if (expr.kind === "local" || expr.kind === "global") return depth > 0 ? [rootName(m, expr.name)] : [];
  if (expr.kind === "binding") {
    const value = depth > 0 ? boundaryOf(m).program?.bindings[expr.id]?.value : undefined;
    return [rootName(m, expr.id.slice(expr.id.lastIndexOf("#") + 1)), ...(value ? again(value) : [])];
  }
  if (expr.kind === "call" || expr.kind === "new")
    return depth > 0 ? again(expr.callee).map(({ result }) => result) : [];
  if (expr.kind === "chain") return namesOf(m, expr.expr, classes, depth);
  if (expr.kind === "logical") return depth > 0 ? [expr.left, expr.right].flatMap(again) : [];
  const key = keyOf(expr);
  if (expr.kind !== "member" || key === undefined) return [];
  const assigned = expr.object.kind === "this" ? valuesOfField(classes, key) : [];
  return [...namesOf(m, expr.object, classes, depth).map((name) => name.member(key)), ...assigned.flatMap(again)];
}

function classesAround(scope: Scope | undefined): Class[] {
  if (!scope) return [];
  if (!scope.owner) return classesAround(scope.parent);
  return chainOf(scope.owner.maker).flatMap(({ declares }) => declares?.syntax ?? []);
}

/** The names of `this.field` and `topLevel.property`, for an outside value that is found there. */
export function fieldNames(m: Machine, expr: Expr & { kind: "member" }, scope: Scope): Guarded<Name> {
  if (expr.object.kind !== "this" && expr.object.kind !== "binding") return NONE;
  const { assumptions, rules, counted } = boundaryOf(m);
  if (!m.met.has("outside") && assumptions.length + rules.length + counted.length === 0) return NONE;
  const self = scope.frame && m.storedValue(scope.frame.self);
  const isReceiver = self?.every(({ atom }) => atom.kind === "object" && atom.input) === true;
  const classes = classesAround(scope);
  const { classes: lineage = [] } = boundaryOf(m);
  return always(namesOf(m, expr, isReceiver && lineage.includes(classes[0] as Class) ? lineage : classes, 0));
}
