// Converts real JavaScript values into symbolic ones, and back where nothing about them is left open.
import * as t from "../../../solver/index.js";
import { regexObject } from "../builtins/regex.js";
import { itemsOf } from "../language/arrays.js";
import { collectionEntries, ownKeys } from "../language/enumerate.js";
import { hostObject } from "../language/natives.js";
import { define, get, getNamed } from "../language/properties.js";
import type { Machine } from "../state/machine.js";
import { listed, type Seq } from "../state/sequence.js";
import { NO_ENTRIES, withEntry } from "../state/table.js";
import * as v from "../state/value.js";
import { type Atom, type Obj, of, type Primitive, type Value } from "../state/value.js";

export function fromJavaScript(m: Machine, value: unknown, known: Map<unknown, Value> = new Map()): Value {
  if (typeof value === "symbol") return m.giveUp("a symbol as an argument");
  if (Object(value) !== value) return v.primitive(value as Primitive);
  if (known.has(value)) return known.get(value) as Value;
  if (value instanceof RegExp) return regexObject(m, value.source, value.flags);
  const classes = [Array, Uint8Array, Map, Set, Date, Function] as const;
  const object = m.allocate((classes.find((type) => value instanceof type)?.name ?? "Object") as Obj["class"]);
  known.set(value, of(object));
  const inner = (item: unknown): Value => fromJavaScript(m, item, known);
  if (typeof value === "function")
    object.call = (_, args) => {
      const given = args.map((arg) => toJavaScript(m, arg));
      let result: unknown;
      try {
        result = value(...given);
      } catch (error) {
        return m.leave("throw", inner(error));
      }
      return inner(result);
    };
  else if (value instanceof Map || value instanceof Set) {
    let entries = NO_ENTRIES;
    for (const [key, item] of value.entries())
      entries = withEntry(entries, v.only(inner(key)) as Atom, value instanceof Map ? inner(item) : v.UNDEFINED);
    m.change(object, (content) => ({ ...content, entries }));
  } else if (object.class !== "Object") {
    const items = listed(value instanceof Date ? [v.number(value.getTime())] : Array.from(value as unknown[], inner));
    m.change(object, (content) => ({ ...content, items }));
  } else for (const [key, item] of Object.entries(value as object)) define(m, object, v.textAtom(key), inner(item));
  return of(object);
}

/** Gives up if anything about the value is left open. A function comes back as one that does nothing. */
export function toJavaScript(m: Machine, value: Value, known: Map<Obj, unknown> = new Map()): unknown {
  const open = (): never => m.giveUp("a value that is not fully known");
  const atom = v.only(value) ?? open();
  if (atom.kind === "native") return hostObject(atom.name);
  if (atom.kind !== "object") return (v.constantOf(atom) ?? open()).value;
  if (known.has(atom)) return known.get(atom);
  const inner = (item: Value): unknown => toJavaScript(m, item, known);
  const all = (seq: Seq): readonly Value[] => seq.items ?? open();
  const remember = <T>(made: T): T => known.set(atom, made).get(atom) as T;
  if (atom.call) return remember(() => undefined);
  if (atom.pattern) return remember(new RegExp(atom.pattern.source, atom.pattern.flags));
  if (atom.class === "Date") return remember(new Date(inner(itemsOf(m, atom).at(t.int(0))) as number));
  if (atom.class === "Uint8Array") return remember(Uint8Array.from(all(itemsOf(m, atom)).map(inner) as number[]));
  if (atom.class === "Array") {
    const items = all(itemsOf(m, atom));
    const array = remember(new Array<unknown>(items.length));
    for (const [i, item] of items.entries()) if (v.only(item)?.kind !== "unset") array[i] = inner(item);
    for (const { key, value: item } of m.content(atom).props.entries)
      Reflect.set(array, v.nameOf(key) ?? open(), inner(item));
    return array;
  }
  if (atom.class === "Map" || atom.class === "Set") {
    const made = remember(atom.class === "Map" ? new Map() : new Set());
    const values = all(collectionEntries(m, atom, (_, item) => item));
    for (const [i, key] of all(collectionEntries(m, atom, (item) => item)).entries())
      if (made instanceof Map) made.set(inner(key), inner(values[i] as Value));
      else made.add(inner(key));
    return made;
  }
  if (atom.class !== "Object" && atom.class !== "Error") return open();
  let proto = atom.proto;
  while (proto.kind === "object") proto = proto.proto;
  const object = remember<object>(atom.class === "Error" ? new Error() : {});
  Object.setPrototypeOf(object, proto.kind === "native" ? (hostObject(proto.name) ?? null) : null);
  const put = (name: string, item: unknown, enumerable: boolean): void =>
    void Object.defineProperty(object, name, { value: item, enumerable, writable: true, configurable: true });
  if (atom.class === "Error") put("message", v.constantOf(v.only(getNamed(m, value, "message")))?.value ?? "", false);
  for (const key of all(ownKeys(m, atom))) put(inner(key) as string, inner(get(m, value, v.only(key) as Atom)), true);
  return object;
}
