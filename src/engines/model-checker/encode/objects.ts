// Reads and builds the compound values of a workflow. An object has fixed field names. A table is a record with any
// keys, given as a function from a key to its value, which is `ABSENT` for a key that it lacks.
import * as smt from "../../../solver/index.js";
import type { Context } from "./context.js";
import { concatenate } from "./operators.js";
import {
  ABSENT,
  type Atom,
  choose,
  constant,
  isAbsent,
  isNullish,
  isText,
  known,
  type List,
  memoised,
  number,
  only,
  type Struct,
  type Table,
  UNDEFINED,
  union,
  type Value,
  when,
} from "./value.js";

type Term = smt.Term;

const INHERITED = Object.getOwnPropertyNames(Object.prototype);

export const within = (index: Term, length: Term): Term => smt.and(smt.le(smt.int(0), index), smt.lt(index, length));
export const has = (table: Table, key: Term): Term => smt.not(when(table.at(key), isAbsent));

const ifAbsent = (value: Value, other: Value): Value =>
  choose(
    when(value, isAbsent),
    other,
    value.filter(({ atom }) => !isAbsent(atom)),
  );

export function asTable(context: Context, atom: Struct | Table): Table {
  if (atom.kind === "table") return atom;
  const at = (key: Term): Value =>
    [...atom.fields].reduce(
      (rest, [name, value]) => choose(smt.eq(key, context.literal(name)), value, rest),
      constant(ABSENT),
    );
  return { kind: "table", at, inherits: true };
}

export function asKey(context: Context, atom: Atom): Value {
  return isText(atom) ? only(atom) : concatenate(context, { kind: "constant", value: "" }, atom);
}

export function elementAt(list: List, index: Term): Value {
  return choose(within(index, list.length), list.at(index), UNDEFINED);
}

export function read(context: Context, object: Atom, key: Atom): Value {
  if (isNullish(object)) return context.fail();
  const name = known(key)?.value;
  const index = key.kind === "number" && key.term.sort === smt.INT ? key.term : undefined;
  if (object.kind === "list" && index) return elementAt(object, index);
  if (name === "length") {
    if (object.kind === "list") return number(object.length);
    if (object.kind === "view") return sizeOf(context, object.table);
    if (object.kind === "constant" && typeof object.value === "string") return constant(object.value.length);
    if (object.kind === "string") return number(smt.str.length(context.characters(object)));
  }
  if (object.kind !== "object" && object.kind !== "table") return context.gap("this property");
  if (object.kind === "object" && typeof name === "string" && !INHERITED.includes(name)) {
    return ifAbsent(object.fields.get(name) ?? UNDEFINED, UNDEFINED);
  }
  const table = asTable(context, object);
  return context.cases(asKey(context, key), (text) => {
    const term = context.string(text);
    if (table.inherits) {
      const isInherited = smt.anyOf(INHERITED.map((inherited) => smt.eq(term, context.literal(inherited))));
      context.gap(
        'a key that an object may inherit, such as `"constructor"`',
        smt.and(isInherited, smt.not(has(table, term))),
      );
    }
    return ifAbsent(table.at(term), UNDEFINED);
  });
}

/** All that is known about a table's size is whether it is zero. */
function sizeOf(context: Context, table: Table): Value {
  const empty = smt.forall(context.stringSort, (key) => smt.not(has(table, key)));
  if (empty.open.length > 0) return context.gap("the size of a record in a callback");
  const size = context.define("size", smt.INT, (count) => ({
    fact: smt.and(smt.ge(count, smt.int(0)), smt.eq(smt.eq(count, smt.int(0)), empty)),
    ideal: smt.TRUE,
  }));
  return number(size);
}

/** `{ ...under, ...over }`. */
export function overlay(context: Context, under: Struct | Table, over: Struct | Table): Value {
  if (under.kind === "object" && over.kind === "object") {
    const fields = new Map(under.fields);
    for (const [name, value] of over.fields) fields.set(name, ifAbsent(value, fields.get(name) ?? constant(ABSENT)));
    return only({ kind: "object", fields });
  }
  const lower = asTable(context, under);
  const upper = asTable(context, over);
  return only({ kind: "table", at: memoised((key) => ifAbsent(upper.at(key), lower.at(key))), inherits: true });
}

/** `{ [key]: value }`. */
export function singleton(context: Context, key: Value, value: Value): Value {
  return context.cases(
    context.cases(key, (atom) => asKey(context, atom)),
    (text) => {
      if (text.kind === "constant") return only({ kind: "object", fields: new Map([[String(text.value), value]]) });
      const at = (wanted: Term): Value => choose(smt.eq(wanted, context.string(text)), value, constant(ABSENT));
      return only({ kind: "table", at, inherits: true });
    },
  );
}

export function append(first: List, second: List): Value {
  const at = (index: Term): Value =>
    choose(smt.lt(index, first.length), first.at(index), second.at(smt.sub(index, first.length)));
  return only({ kind: "list", length: smt.add(first.length, second.length), at: memoised(at) });
}

/** `Object.keys`, `values` or `entries`. */
export function viewOf(context: Context, atom: Struct | Table, item: (key: Value, value: Value) => Value): Value {
  const table = asTable(context, atom);
  const present = (key: Term): Value => union(table.at(key).filter((entry) => !isAbsent(entry.atom)));
  return only({ kind: "view", table, item: (key) => item(only({ kind: "string", term: key }), present(key)) });
}
