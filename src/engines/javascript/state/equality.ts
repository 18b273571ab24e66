// JavaScript's three kinds of equality, as conditions on symbolic values: `===`, `Object.is`, and SameValueZero, which
// `Map` and `includes` use.
import { bare } from "../../../ir/bare-type.js";
import type { Type } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import * as n from "../numbers/num.js";
import { type Atom, holds, isCallable, type Obj, type Value } from "./value.js";

function family(type: Type): string {
  if (type.kind === "literal") return typeof type.value;
  const families: Record<string, string> = { int: "number", void: "undefined", tuple: "array", record: "object" };
  return families[type.kind] ?? type.kind;
}

/** True only if no value has both types. */
function disjoint(first: Type, second: Type): boolean {
  const a = bare(first);
  const b = bare(second);
  if (a === b || a.kind === "unknown" || b.kind === "unknown") return false;
  if (a.kind === "union") return a.members.every((member) => disjoint(member, b));
  if (b.kind === "union") return disjoint(b, a);
  if (a.kind === "literal" && b.kind === "literal") return a.value !== b.value;
  if (a.kind === "tuple" && b.kind === "tuple") return a.elements.length !== b.elements.length;
  if (a.kind !== "object" || b.kind !== "object") return family(a) !== family(b);
  return a.properties.some((p) =>
    b.properties.some((q) => p.name === q.name && !p.optional && !q.optional && disjoint(p.type, q.type)),
  );
}

/** The condition that two objects which existed before the call are the same object. */
export function aliases(a: Obj, b: Obj): Term {
  if (!a.input || !b.input || isCallable(a) !== isCallable(b)) return FALSE;
  if ((a.input.isApart && !b.input.isOutside) || (b.input.isApart && !a.input.isOutside)) return FALSE;
  return disjoint(a.input.type, b.input.type) ? FALSE : t.eq(a.input.id, b.input.id);
}

/**
 * The condition that an input is an object which the run made: one that a module exports, or that a call was handed.
 */
function isMadeObject({ input }: Obj, other: Obj): Term {
  const isKnownOutside = other.origin?.loaded || (input?.isOutside && other.sharedAt !== undefined);
  if (!input || other.input || !isKnownOutside) return FALSE;
  return t.eq(input.id, t.variable(`id of object ${other.serial}`, t.INT));
}

function identical(a: Obj, b: Obj): Term {
  if (a.past || b.past) return identical(a.past?.of ?? a, b.past?.of ?? b);
  if (a === b) return TRUE;
  if (a.class !== b.class && a.class !== "opaque" && b.class !== "opaque") return FALSE;
  if (!a.vague && !b.vague) return t.or(aliases(a, b), isMadeObject(a, b), isMadeObject(b, a));
  return t.variable(`same?#${Math.min(a.serial, b.serial)}#${Math.max(a.serial, b.serial)}`, t.BOOL);
}

/** An object from outside may be one of the library's own. */
function isNative(object: Obj, name: string): Term {
  if (object.vague) return t.variable(`is ${name}?#${object.serial}`, t.BOOL);
  const possible = object.input && (object.class === "opaque" || object.class === "Function");
  return possible && object.input ? t.eq(object.input.id, t.variable(`id of ${name}`, t.INT)) : FALSE;
}

function compareAtoms(a: Atom, b: Atom, numbers: (a: n.Num, b: n.Num) => Term): Term {
  if (a.kind === "number" && b.kind === "number") return numbers(a.num, b.num);
  if (a.kind === "object" && b.kind === "object") return identical(a, b);
  if (a.kind === "native" && b.kind === "native") return t.bool(a.name === b.name);
  if (a.kind === "native" && b.kind === "object") return isNative(b, a.name);
  if (a.kind === "object" && b.kind === "native") return isNative(a, b.name);
  if (a.kind !== b.kind) return FALSE;
  return "term" in a && "term" in b ? t.eq(a.term, b.term) : TRUE;
}

type Comparison = (a: Value, b: Value) => Term;
const comparison =
  (numbers: (a: n.Num, b: n.Num) => Term): Comparison =>
  (a, b) =>
    holds(a, (x) => holds(b, (y) => compareAtoms(x, y, numbers)));

export const strictlyEqual: Comparison = comparison(n.equals);
export const sameValueZero: Comparison = comparison(n.sameValueZero);
export const sameValue: Comparison = (a, b) => (a === b ? TRUE : comparison(n.sameValue)(a, b));
export const sameKey = (a: Atom, b: Atom): Term => compareAtoms(a, b, n.sameValueZero);
