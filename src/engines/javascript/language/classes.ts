// Evaluates a class: its constructor function, prototype, fields and decorators.
//
//   class Cart extends Base {
//     static count = 0;   // set on the class, after the members are defined and decorated
//     items = [];         // set on each instance, when `super(…)` returns
//     clear = () => {};   // a fixed field: the class never replaces it, so it can be treated as a method
//     total() {}          // defined on the prototype
//   }

import type { ClassMember, Expr } from "../../../ir/syntax.js";
import { targetsOf, walk } from "../../../ir/walk.js";
import { asKind, type Kind, onlyOutside } from "../outside/values.js";
import type { Machine } from "../state/machine.js";
import { type Frame, Scope } from "../state/scope.js";
import { listed } from "../state/sequence.js";
import { tableOf } from "../state/table.js";
import * as v from "../state/value.js";
import { type Atom, chainOf, type Obj, of, UNDEFINED, UNSET, type Value } from "../state/value.js";
import { asName, toKey } from "./convert.js";
import { Decoration } from "./decorators.js";
import { raise, raiseIf } from "./errors.js";
import { closure, defineAccessor, functionObject, instanceFor, invoke, orInstance } from "./functions.js";
import { privateKeys } from "./private-names.js";
import { define, getNamed, has } from "./properties.js";
import { initialise, openScope, readCell } from "./variables.js";

interface Field {
  key: Atom;
  member: ClassMember & { kind: "field" };
  /** It holds an arrow function or a constant, which the class never replaces. */
  isFixed: boolean;
  /** One of the constructor's own statements assigns it. */
  isSetAtOnce: boolean;
}

/** The names of the properties that some code assigns. */
function assignedBy(node: unknown): Set<unknown> {
  const names = new Set<unknown>();
  walk(node, (expr) => {
    for (const place of expr.kind === "assign" ? targetsOf(expr.target) : [])
      if (place.kind === "member" && place.key.kind === "literal") names.add(place.key.value);
  });
  return names;
}

/** Whether some code writes to `this` under names that it does not spell, as `Object.assign(this, options)` does. */
function assignsAnyName(node: unknown): boolean {
  let found = false;
  walk(node, (expr) => {
    for (const place of expr.kind === "assign" ? targetsOf(expr.target) : [])
      found ||= place.kind === "member" && place.object.kind === "this" && place.key.kind !== "literal";
    if (expr.kind !== "call" || expr.callee.kind !== "member" || expr.args[0]?.kind !== "this") return;
    const { object, key } = expr.callee;
    const isGlobalMethod = object.kind === "global" && key.kind === "literal";
    found ||= isGlobalMethod && /^(assign|set$|define)/.test(String(key.value));
  });
  return found;
}

function initialValue(m: Machine, { key, member, isFixed }: Field, self: Value, scope: Scope, home: Obj): Value {
  const inner = new Scope(scope, m.path, { self: m.cell("this", self), home });
  const value = member.value ? m.language.evaluate(m, member.value, inner) : UNDEFINED;
  if (isFixed && !member.isConstant) (v.only(value) as Obj).method = { of: v.only(self), key };
  return value;
}

function addFields(m: Machine, fields: Field[], self: Value, scope: Scope, home: Obj): void {
  for (const field of fields) {
    const { key, member } = field;
    const value = initialValue(m, field, self, scope, home);
    m.split(self, (atom) => {
      if (atom.kind !== "object") return m.giveUp("a field on a built-in");
      // Whether a bare `name;` wipes an inherited value depends on TypeScript's `useDefineForClassFields`.
      const isOnlyDeclared = !member.value && !field.isSetAtOnce;
      if (isOnlyDeclared && atom.outside) return undefined;
      if (isOnlyDeclared)
        m.giveUpIf(v.truthy(has(m, atom, key)), "a field with no initial value that hides an inherited one");
      return void define(m, atom, key, value, member.private);
    });
  }
}

/** The one thing that a value can be. A class whose shape depends on the input is not supported. */
function singleAtom(m: Machine, value: Value): Atom {
  return v.only(value) ?? m.giveUp("a class whose parent or keys are not fixed");
}

/**
 * Like `singleAtom`, but a value from outside code is taken to be of the given kind.
 * The class has loaded, so its parent must be a function that has a prototype.
 */
function singleAtomOfKind(m: Machine, kind: Kind, value: Value): Atom {
  const outside = onlyOutside(value);
  return singleAtom(m, outside ? asKind(m, outside, kind) : value);
}

/** Whether a field starts as an arrow function or a constant. */
function startsAsArrowOrConstant(member: Field["member"]): boolean {
  const isArrow = member.value?.kind === "function" && member.value.fn.arrow;
  return isArrow || member.isConstant === true;
}

type DecoratedMember = [member: ClassMember, home: Obj, key: Atom, fn?: Obj];

/** Runs the members' decorators, and installs any function that a decorator puts in place of the original. */
function decorateMembers(m: Machine, decoration: Decoration, decorated: DecoratedMember[]): void {
  for (const [member, home, key, fn] of decorated) {
    const replacement = decoration.member(member, home, key, fn);
    if (replacement && replacement !== fn) defineFunction(m, member, home, key, replacement);
  }
}

export function defineClass(m: Machine, node: Expr & { kind: "class" }, outer: Scope): Value {
  // Make the class and its prototype, and link them to each other and to the parent.
  const scope = openScope(m, outer, node.name ? [node.name] : []);
  const parent = node.parent && singleAtomOfKind(m, "function", m.language.evaluate(m, node.parent, scope));
  if (parent && !v.isCallable(parent)) m.giveUp("extending what is no class");
  const parentPrototype = parent && singleAtomOfKind(m, "object", getNamed(m, of(parent), "prototype"));
  const prototype = m.allocate("Object", {}, parentPrototype);
  const classObject = functionObject(m, node.construct, parent);
  define(m, classObject, v.textAtom("prototype"), of(prototype), true);
  define(m, prototype, v.textAtom("constructor"), of(classObject), true);
  if (node.name) initialise(m, scope, node.name, of(classObject), true);
  scope.capture();

  // Record which properties may change, because `makeInstance` may rely only on the others.
  const fields: Field[] = [];
  const statics: Field[] = [];
  const keys = privateKeys(node.members, parent);
  const assigned = assignedBy(node);
  const writesComputedNames = assignsAnyName(node);
  // A computed name can reach any property except a private one.
  const mayChange = (key: unknown): boolean =>
    assigned.has(key) || (writesComputedNames && !String(key).startsWith("#"));
  const variable = { has: mayChange };
  const constructorStatements = node.construct?.body.filter(({ kind }) => kind === "expression");
  const setAtOnce = assignedBy(constructorStatements);
  const methods = (self: Value): [string, Value][] =>
    fields.flatMap((field): [string, Value][] => {
      const name = v.nameOf(field.key);
      return field.isFixed && name ? [[name, initialValue(m, field, self, scope, prototype)]] : [];
    });
  Object.assign(classObject, { declares: { syntax: node, keys, variable, methods }, steady: node.steady });
  prototype.steady = node.steady;
  scope.owner = { maker: classObject, prototype };

  // Define methods and accessors in source order. Fields are only collected here, because their values come later.
  const decorated: DecoratedMember[] = [];
  for (const member of node.members) {
    const keyValue = toKey(m, m.language.evaluate(m, member.key, scope));
    const written = asName(m, singleAtom(m, keyValue));
    const key = member.private ? v.textAtom(keys.get(v.nameOf(written) as string) as string) : written;
    const home = member.static ? classObject : prototype;
    if (member.kind === "field") {
      const isFixed = startsAsArrowOrConstant(member) && !mayChange(v.nameOf(written));
      if (!isFixed && !member.static) assigned.add(v.nameOf(key));
      const isSetAtOnce = setAtOnce.has(v.nameOf(written));
      const list = member.static ? statics : fields;
      list.push({ key, member, isFixed, isSetAtOnce });
    }
    const fn = member.kind === "field" ? undefined : closure(m, member.fn, scope, home);
    if (fn) defineFunction(m, member, home, key, fn);
    if (member.decorators) decorated.push([member, home, key, fn]);
  }

  // Calling a class without `new` throws.
  classObject.call = () => raise(m, "TypeError");
  classObject.construct = constructorOf(m, { node, parent, prototype, fields, scope });
  // Static fields may name a top-level class before its declaration has ended.
  if (m.origin?.syntax === node) m.origin.value = of(classObject);
  const decoration = new Decoration(m, node, scope);
  decorateMembers(m, decoration, decorated);
  addFields(m, statics, of(classObject), scope, classObject);
  return of(decoration.finish(classObject, prototype));
}

interface ClassParts {
  node: Expr & { kind: "class" };
  parent: Atom | undefined;
  prototype: Obj;
  fields: Field[];
  scope: Scope;
}

/** What `new` does. A base class has its `this` at once, and a derived class gets it from `super(…)`. */
function constructorOf(m: Machine, { node, parent, prototype, fields, scope }: ClassParts): Obj["construct"] {
  return (args, target) => {
    const frame: Frame = { self: m.cell("this", UNSET), home: prototype, target: of(target) };
    const bindThis = (self: Value): Value => {
      const isBoundAlready = v.holds(m.read(frame.self), ({ kind }) => kind !== "unset");
      raiseIf(m, isBoundAlready, "ReferenceError");
      m.write(frame.self, self);
      addFields(m, fields, self, scope, prototype);
      return self;
    };
    if (parent) frame.callSuper = (given) => bindThis(m.language.construct(m, of(parent), given, target));
    else bindThis(of(instanceFor(m, target)));
    const returned = node.construct
      ? invoke(m, node.construct, scope, listed(args), frame)
      : (frame.callSuper?.(args) ?? UNDEFINED);
    if (parent) {
      const returnsPrimitive = v.holds(returned, (atom) => !v.isObject(atom) && atom.kind !== "undefined");
      raiseIf(m, returnsPrimitive, "TypeError");
    }
    return orInstance(m, returned, () => readCell(m, frame.self));
  };
}

function defineFunction(m: Machine, { kind }: ClassMember, home: Obj, key: Atom, fn: Obj): void {
  if (kind === "get" || kind === "set") defineAccessor(m, home, key, kind, fn, true);
  else define(m, home, key, of(fn), true);
}

/**
 * Turns an input object into an instance. Its arrow-function and constant fields go on an extra prototype, in front of
 * the class's own.
 */
export function makeInstance(m: Machine, object: Obj, classObject: Atom | undefined, prototype: Obj): void {
  const { serial } = m;
  const classes = chainOf(classObject).flatMap(({ declares }) => declares ?? []);
  // Parents come first, so that a subclass overrides them. A field that any of the classes may change is left out.
  const methods = classes
    .toReversed()
    .flatMap((each) => each.methods(of(object)))
    .filter(([key]) => !classes.some(({ variable }) => variable.has(key)));
  const props = tableOf(Object.fromEntries(methods), true);
  object.proto = methods.length > 0 ? m.allocate("Object", { props }, prototype) : prototype;
  if (methods.length > 0) m.publish(m.state, serial, "a method", false);
}
