// Symbolic values and the spec's types: any value of a type, whether one fits, and what a field keeps of it.
//
// `fits` is the symbolic form of `mismatch` in `../values.ts`, and `stored` of `withDeclaredProperties`.

import type { Type } from "../../../ir/type.js";
import * as smt from "../../../solver/index.js";
import { describeType, membersOf, typeOfProperty } from "../shapes.js";
import type { Context } from "./context.js";
import { encode } from "./expression.js";
import { forEvery } from "./methods.js";
import { double, inCommonSort } from "./numbers.js";
import { asTable, has, viewOf } from "./objects.js";
import { identical, truthy, typeOf } from "./operators.js";
import {
  ABSENT,
  type Atom,
  boolean,
  choose,
  constant,
  isAbsent,
  isCompound,
  listOf,
  memoised,
  number,
  only,
  restrict,
  type Struct,
  type Table,
  UNDEFINED,
  union,
  type Value,
  when,
} from "./value.js";

type Term = smt.Term;

const isUndefined = (atom: Atom): boolean => atom.kind === "constant" && (atom.value === undefined || isAbsent(atom));
const replaceMissing = (value: Value, by: Value): Value =>
  union(value.flatMap((entry) => (isUndefined(entry.atom) ? restrict(by, entry.guard) : [entry])));

function property(context: Context, atom: Struct | Table, name: string): Value {
  const value = atom.kind === "object" ? atom.fields.get(name) : atom.at(context.literal(name));
  return replaceMissing(value ?? UNDEFINED, UNDEFINED);
}

/**
 * An arbitrary value of a type's shape. Any assignment of its variables gives such a value, so they need no
 * constraints. Inside a list or a table, the variables are functions of `keys`. One element is built at once, so that
 * its gaps are recorded.
 */
export function arbitrary(context: Context, type: Type, name: string, keys: Term[] = []): Value {
  const leaf = (suffix: string, sort: smt.Sort): Term => smt.call(name + suffix, sort, keys);
  const part = (inner: Type, suffix: string, more: Term[] = []): Value =>
    arbitrary(context, inner, name + suffix, [...keys, ...more]);
  switch (type.kind) {
    case "named":
      return part(type.type, "");
    case "where":
      return part(type.base, "");
    case "int":
      return number(leaf("", smt.INT));
    case "bigint":
      return only({ kind: "bigint", term: leaf("", smt.INT) });
    case "number":
      context.hasDoubles = true;
      return choose(leaf("?nan", smt.BOOL), constant(Number.NaN), double(leaf("", smt.REAL)));
    case "boolean":
      return boolean(leaf("", smt.BOOL));
    case "string":
      return only({ kind: "string", term: leaf("", context.stringSort) });
    case "literal":
      return constant(type.value);
    case "null":
      return constant(null);
    case "undefined":
    case "void":
      return UNDEFINED;
    case "union": {
      const tag = leaf("?", smt.INT);
      const last = type.members.length - 1;
      const isMember = (i: number): Term => {
        if (last === 0) return smt.TRUE;
        if (i === 0) return smt.le(tag, smt.int(0));
        return i === last ? smt.ge(tag, smt.int(last)) : smt.eq(tag, smt.int(i));
      };
      return union(type.members.flatMap((member, i) => restrict(part(member, `|${i}`), isMember(i))));
    }
    case "tuple":
      return only(listOf(type.elements.map((element, i) => part(element, `[${i}]`))));
    case "array": {
      part(type.element, "[]");
      const at = memoised((index) => part(type.element, "[]", [index]));
      return only({ kind: "list", length: smt.max(smt.int(0), leaf("#", smt.INT)), at });
    }
    case "object": {
      const fields = type.properties.map((field) => {
        const value = part(typeOfProperty(field), `.${JSON.stringify(field.name)}`);
        return [field.name, replaceMissing(value, constant(ABSENT))] as const;
      });
      return only({ kind: "object", fields: new Map(fields) });
    }
    case "record": {
      part(type.value, "{}");
      const at = (key: Term): Value =>
        choose(smt.call(`${name}?has`, smt.BOOL, [...keys, key]), part(type.value, "{}", [key]), constant(ABSENT));
      return only({ kind: "table", at: memoised(at), inherits: false });
    }
    default:
      return context.gap(`the type \`${describeType(type)}\``);
  }
}

/** The condition under which a value is not of a type. With `shape`, `where` conditions are left out. */
export function whenIllTyped(context: Context, value: Value, type: Type, depth: "shape" | "full"): Term {
  const wrong = context.cases(value, (atom) => boolean(smt.not(fits(context, atom, type, depth))));
  return truthy(context, wrong);
}

function fits(context: Context, atom: Atom, type: Type, depth: "shape" | "full"): Term {
  const inner = (value: Value, part: Type): Term => smt.not(whenIllTyped(context, value, part, depth));
  const isObject = atom.kind === "object" || atom.kind === "table";
  switch (type.kind) {
    case "named":
      return fits(context, atom, type.type, depth);
    case "where": {
      const base = fits(context, atom, type.base, depth);
      if (depth === "shape" || base === smt.FALSE) return base;
      const { value, throws, gaps } = context.isolated(() => encode(context, type.condition.expr, { it: only(atom) }));
      for (const { what, condition, at } of gaps) context.gap(what, smt.and(base, condition), at);
      return smt.and(base, smt.not(throws), truthy(context, value));
    }
    case "union":
      return smt.anyOf(type.members.map((member) => fits(context, atom, member, depth)));
    case "int":
      return atom.kind === "number" ? smt.eq(...inCommonSort(atom.term, smt.floor(atom.term))) : smt.FALSE;
    case "literal":
      return when(constant(type.value), (literal) => identical(context, atom, literal));
    case "null":
      return smt.bool(atom.kind === "constant" && atom.value === null);
    case "void":
      return smt.bool(isUndefined(atom));
    case "tuple":
    case "array": {
      if (atom.kind === "view") context.gap("a list in the order of a record's keys");
      if (atom.kind !== "list") return smt.FALSE;
      if (type.kind !== "tuple") return forEvery(context, atom, (item) => inner(item, type.element));
      const elements = type.elements.map((element, i) => inner(atom.at(smt.int(i)), element));
      return smt.allOf([smt.eq(atom.length, smt.int(elements.length)), ...elements]);
    }
    case "object":
      if (!isObject) return smt.FALSE;
      return smt.allOf(
        type.properties.map((field) => inner(property(context, atom, field.name), typeOfProperty(field))),
      );
    case "record": {
      if (!isObject) return smt.FALSE;
      const values = viewOf(context, atom, (_, value) => value);
      return when(values, (view) => view.kind === "view" && forEvery(context, view, (item) => inner(item, type.value)));
    }
    default:
      return smt.bool(typeOf(atom) === type.kind);
  }
}

/** The value as a field of this type stores it: without the properties that the type does not declare. */
export function stored(context: Context, value: Value, type: Type): Value {
  return union(
    value.flatMap(({ guard, atom }) => {
      const kept = membersOf(type).reduceRight((rest: Value, member) => {
        const matches = context.isolated(() => fits(context, atom, member, "shape")).value;
        if (matches === smt.FALSE) return rest;
        return rest.length === 0 ? trim(context, atom, member) : choose(matches, trim(context, atom, member), rest);
      }, []);
      return restrict(kept, guard);
    }),
  );
}

function trim(context: Context, atom: Atom, type: Type): Value {
  if (type.kind === "literal") return constant(type.value);
  if (atom.kind === "number") return number(type.kind === "int" ? smt.floor(atom.term) : smt.toReal(atom.term));
  if (atom.kind === "list" && type.kind === "tuple") {
    return only(listOf(type.elements.map((element, i) => stored(context, atom.at(smt.int(i)), element))));
  }
  if (atom.kind === "list" && type.kind === "array") {
    return only({ ...atom, at: memoised((index) => stored(context, atom.at(index), type.element)) });
  }
  if (atom.kind !== "object" && atom.kind !== "table") return only(atom);
  if (type.kind === "object") {
    const fields = type.properties.map((field) => {
      const value = stored(context, property(context, atom, field.name), typeOfProperty(field));
      return [field.name, replaceMissing(value, constant(ABSENT))] as const;
    });
    return only({ kind: "object", fields: new Map(fields) });
  }
  if (type.kind !== "record") return only(atom);
  const table = asTable(context, atom);
  const present = (key: Term): Value => table.at(key).filter((entry) => !isAbsent(entry.atom));
  const at = (key: Term): Value => choose(has(table, key), stored(context, present(key), type.value), constant(ABSENT));
  return only({ kind: "table", at: memoised(at), inherits: false });
}

/** Whether two stored values are equal all the way down. */
export function equal(context: Context, left: Value, right: Value): Term {
  if (left === right) return smt.TRUE;
  return when(left, (a) =>
    when(right, (b) => {
      if (a.kind === "constant" && b.kind === "constant") return Object.is(a.value, b.value);
      if (!isCompound(a) || !isCompound(b)) return identical(context, a, b);
      if (a.kind === "list" && b.kind === "list") {
        const same = (item: Value, index: Value): Term =>
          when(index, (i) => "term" in i && equal(context, item, b.at(i.term)));
        return smt.and(smt.eq(a.length, b.length), context.isolated(() => forEvery(context, a, same)).value);
      }
      if (a.kind === "table" && b.kind === "table")
        return smt.forall(context.stringSort, (key) => equal(context, a.at(key), b.at(key)));
      if (a.kind !== "object" || b.kind !== "object") return false;
      const names = [...new Set([...a.fields.keys(), ...b.fields.keys()])];
      return smt.allOf(names.map((name) => equal(context, property(context, a, name), property(context, b, name))));
    }),
  );
}
