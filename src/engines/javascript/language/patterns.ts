// Assignment targets and destructuring.

import type { Expr, Pattern } from "../../../ir/syntax.js";
import * as t from "../../../solver/index.js";
import { readProperty } from "../outside/methods.js";
import type { Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import { after, type Seq } from "../state/sequence.js";
import { holds, isNullish, of, pruned, type Value } from "../state/value.js";
import { arrayOf, elementAt } from "./arrays.js";
import { toKey } from "./convert.js";
import { copyProperties } from "./enumerate.js";
import { raiseIf } from "./errors.js";
import { collect } from "./iterate.js";
import { privateKey } from "./private-names.js";
import { get, remove, set } from "./properties.js";
import { assignVariable, initialise, readVariable } from "./variables.js";

export interface WriteTarget {
  read(): Value;
  write(value: Value): void;
}

/** The key by which a member is found in an object. */
export function keyIn(m: Machine, member: Expr & { kind: "member" }, object: Value, scope: Scope): Value {
  const key = toKey(m, m.language.evaluate(m, member.key, scope));
  return member.private ? privateKey(m, key, object, scope) : key;
}

export function placeOf(m: Machine, target: Expr, scope: Scope): WriteTarget {
  if (target.kind === "local")
    return {
      read: () => readVariable(m, scope, target.name),
      write: (value) => assignVariable(m, scope, target.name, value),
    };
  if (target.kind === "binding") {
    const cell = scope.moduleVariable?.(target.id) ?? m.giveUp(`a write to \`${target.id.split("#").at(-1)}\``);
    return { read: () => m.read(cell), write: (value) => m.write(cell, value) };
  }
  if (target.kind !== "member" || target.object.kind === "super")
    return m.giveUp(target.kind === "unsupported" ? target.what : "this assignment");
  const object = m.language.evaluate(m, target.object, scope);
  const key = keyIn(m, target, object, scope);
  return {
    read: () => m.split(key, (name) => get(m, object, name)),
    write: (value) => void m.split(key, (name) => void set(m, object, name, value)),
  };
}

export type Binding = "let" | "const" | "assign";

/** `produce` runs after the target's own parts have been evaluated, as the standard orders it. */
export function bind(m: Machine, pattern: Pattern, produce: () => Value, scope: Scope, how: Binding): void {
  if (pattern.kind === "target") {
    const { target } = pattern;
    if (how !== "assign" && target.kind === "local") initialise(m, scope, target.name, produce(), how === "const");
    else placeOf(m, target, scope).write(produce());
  } else if (pattern.kind === "default") {
    const orDefault = (): Value => {
      const value = produce();
      if (value.every(({ atom }) => atom.kind !== "undefined")) return value;
      return m.branch(
        holds(value, ({ kind }) => kind === "undefined"),
        () => m.language.evaluate(m, pattern.value, scope),
        () => pruned(value.filter(({ atom }) => atom.kind !== "undefined")),
      );
    };
    bind(m, pattern.pattern, orDefault, scope, how);
  } else if (pattern.kind === "array") {
    const source = produce();
    const first = collect(m, source);
    const writes = m.writes.length;
    // An array is read as the pattern goes, which may write to it.
    const isList = source.every(({ atom }) => atom.kind !== "object" || /Array|opaque/.test(atom.class));
    const items = (): Seq =>
      isList && m.writes.slice(writes).some(({ target }) => target.kind === "object") ? collect(m, source) : first;
    for (const [i, item] of pattern.items.entries())
      if (item) bind(m, item, () => elementAt(m, items(), t.int(i)), scope, how);
    if (pattern.rest) bind(m, pattern.rest, () => arrayOf(m, after(items(), pattern.items.length)), scope, how);
  } else bindProperties(m, pattern, produce(), scope, how);
}

function bindProperties(
  m: Machine,
  pattern: Pattern & { kind: "object" },
  object: Value,
  scope: Scope,
  how: Binding,
): void {
  raiseIf(m, holds(object, isNullish), "TypeError");
  const keys = pattern.properties.map((property) => {
    const key = toKey(m, m.language.evaluate(m, property.key, scope));
    bind(m, property.pattern, () => m.split(key, (name) => readProperty(m, object, name)), scope, how);
    return key;
  });
  const rest = (): Value => {
    const copy = m.allocate("Object");
    copyProperties(m, copy, object);
    for (const key of keys) m.split(key, (name) => remove(m, of(copy), name));
    return of(copy);
  };
  if (pattern.rest) bind(m, pattern.rest, rest, scope, how);
}
