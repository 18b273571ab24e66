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
  if (typeof value === "function") {
    object.call = (_, args) => callOnHost(m, value as HostFunction, args, inner);
  } else if (value instanceof Map || value instanceof Set) {
    let entries = NO_ENTRIES;
    for (const [key, item] of value.entries())
      entries = withEntry(entries, v.only(inner(key)) as Atom, value instanceof Map ? inner(item) : v.UNDEFINED);
    m.change(object, (content) => ({ ...content, entries }));
  } else if (object.class !== "Object") {
    const items = listed(value instanceof Date ? [v.number(value.getTime())] : Array.from(value as unknown[], inner));
    m.change(object, (content) => ({ ...content, items }));
  } else {
    for (const [key, item] of Object.entries(value as object)) define(m, object, v.textAtom(key), inner(item));
  }
  return of(object);
}

type HostFunction = (...args: unknown[]) => unknown;

/** Calls a real function on symbolic arguments. `convert` makes a symbolic value of what it returns or throws. */
function callOnHost(m: Machine, fn: HostFunction, args: Value[], convert: (outcome: unknown) => Value): Value {
  const given = args.map((arg) => toJavaScript(m, arg));
  let result: unknown;
  try {
    result = fn(...given);
  } catch (error) {
    return m.leave("throw", convert(error));
  }
  return convert(result);
}

/** Gives up if anything about the value is left open. A function comes back as one that does nothing. */
export function toJavaScript(m: Machine, value: Value, known: Map<Obj, unknown> = new Map()): unknown {
  return new RealValues(m, known).of(value);
}

class RealValues {
  private readonly m: Machine;
  /** The real object for each symbolic one. It is entered before it is filled, so that cycles and sharing are kept. */
  private readonly known: Map<Obj, unknown>;

  constructor(m: Machine, known: Map<Obj, unknown>) {
    this.m = m;
    this.known = known;
  }

  of(value: Value): unknown {
    const atom = v.only(value) ?? this.giveUp();
    if (atom.kind === "native") return hostObject(atom.name);
    if (atom.kind !== "object") return (v.constantOf(atom) ?? this.giveUp()).value;
    if (this.known.has(atom)) return this.known.get(atom);
    if (atom.call) return this.remember(atom, () => undefined);
    if (atom.pattern) return this.remember(atom, new RegExp(atom.pattern.source, atom.pattern.flags));
    switch (atom.class) {
      case "Date": {
        const time = this.of(itemsOf(this.m, atom).at(t.int(0)));
        return this.remember(atom, new Date(time as number));
      }
      case "Uint8Array": {
        const bytes = this.allOf(itemsOf(this.m, atom)).map((byte) => this.of(byte));
        return this.remember(atom, Uint8Array.from(bytes as number[]));
      }
      case "Array":
        return this.array(atom);
      case "Map":
      case "Set":
        return this.collection(atom);
      case "Object":
      case "Error":
        return this.object(atom, value);
      default:
        return this.giveUp();
    }
  }

  private giveUp(): never {
    return this.m.giveUp("a value that is not fully known");
  }

  private allOf(seq: Seq): readonly Value[] {
    return seq.items ?? this.giveUp();
  }

  private remember<T>(object: Obj, real: T): T {
    this.known.set(object, real);
    return real;
  }

  private array(object: Obj): unknown[] {
    const items = this.allOf(itemsOf(this.m, object));
    const array = this.remember(object, new Array<unknown>(items.length));
    for (const [i, item] of items.entries()) if (v.only(item)?.kind !== "unset") array[i] = this.of(item);
    for (const { key, value } of this.m.content(object).props.entries)
      Reflect.set(array, v.nameOf(key) ?? this.giveUp(), this.of(value));
    return array;
  }

  private collection(object: Obj): unknown {
    const real = this.remember(object, object.class === "Map" ? new Map() : new Set());
    const values = this.allOf(collectionEntries(this.m, object, (_, value) => value));
    const keys = this.allOf(collectionEntries(this.m, object, (key) => key));
    for (const [i, key] of keys.entries()) {
      if (real instanceof Map) real.set(this.of(key), this.of(values[i] as Value));
      else real.add(this.of(key));
    }
    return real;
  }

  /** The program's own classes have no real counterpart, so it inherits from the nearest built-in prototype. */
  private object(object: Obj, value: Value): object {
    const { m } = this;
    let proto = object.proto;
    while (proto.kind === "object") proto = proto.proto;
    const real = this.remember<object>(object, object.class === "Error" ? new Error() : {});
    Object.setPrototypeOf(real, proto.kind === "native" ? (hostObject(proto.name) ?? null) : null);
    const put = (name: string, item: unknown, enumerable: boolean): void => {
      Object.defineProperty(real, name, { value: item, enumerable, writable: true, configurable: true });
    };
    if (object.class === "Error") {
      const message = v.constantOf(v.only(getNamed(m, value, "message")));
      put("message", message?.value ?? "", false);
    }
    for (const key of this.allOf(ownKeys(m, object))) {
      const name = this.of(key) as string;
      put(name, this.of(get(m, value, v.only(key) as Atom)), true);
    }
    return real;
  }
}
