// Makes a symbolic value that can be any value of a type, as for the arguments of a contract.
//
// An object is an Int that identifies it, and its parts are uninterpreted functions of that Int. So `order.total` is
// `total(order)`, made when it is first read. Two arguments with equal Ints are the same object and agree in every
// part, which is how aliasing is covered.

import { bare } from "../../../ir/bare-type.js";
import type { Clause, Property, Type } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import { ANY_INT, ANY_NUMBER, ANY_TIME, namedNumber } from "../numbers/arbitrary.js";
import * as n from "../numbers/num.js";
import { failure, failureFlags } from "../outside/failures.js";
import { newRoot, outsideAt, outsideInput, UNKNOWN } from "../outside/values.js";
import type { Content } from "../state/content.js";
import type { Machine } from "../state/machine.js";
import { scopeOf } from "../state/scope.js";
import { inside, listed, MAX_ARRAY_LENGTH, sequence } from "../state/sequence.js";
import { refine } from "../state/state.js";
import { ABSENT, byKey, NO_PROPERTIES, normalKey, over, type Slot, type Table } from "../state/table.js";
import { COMPUTED, ELEMENT, stepInto, type Trail, trailFrom } from "../state/trail.js";
import * as v from "../state/value.js";
import { type Atom, type Obj, type ObjectClass, of, type Value } from "../state/value.js";
import { holdsObjects } from "./sharing.js";
import { keyTerms } from "./value-keys.js";

/** Where a new value comes from. Its term is the application `name(...args)`. */
export interface Source {
  name: string;
  args: readonly Term[];
  /** When it really exists, and so meets its `where` conditions. */
  valid: Term;
  /** The parameter through which it is reached. */
  root: string;
  /** It came from a call, and may be an object that the function itself made. */
  foreign?: boolean;
  /** How it is reached. Without one, an outside value in it cannot be read. */
  trail?: Trail;
  /** It belongs to the outside. */
  isOutside?: boolean;
}

interface Inputs {
  /** The keys that were looked up in each table. */
  asked: Map<unknown, { key: Atom; when: Term }[]>;
  /** When a `where` condition throws. */
  faults: Term[];
  /** The properties of arguments that were read although their types do not list them. */
  undeclared: Set<string>;
  /** The meaning of a function that was passed in. */
  apply?(fn: Obj, args: Value[], self: Value): Value;
}

export const inputs = (): Inputs => ({ asked: new Map(), faults: [], undeclared: new Set() });
const MAX_SIZE = 2 ** 30;
const CLASSES: Record<string, ObjectClass> = {
  array: "Array",
  tuple: "Array",
  bytes: "Uint8Array",
  map: "Map",
  set: "Set",
  promise: "Promise",
  date: "Date",
  function: "Function",
};

/**
 * The keys that were looked up in an argument's table. For a table that was derived from others, those of all tables.
 */
export function keysAsked(m: Machine, { base, size }: Table): { key: Atom; when: Term }[] {
  const { asked } = m.own(inputs);
  return asked.get(base) ?? (base ? [...asked.values()].flat().filter(({ key }) => size || key.kind === "string") : []);
}

/** Types with the same signature are encoded alike, so their values may share a name. */
export function signatureOf(full: Type): string {
  const type = bare(full);
  if (type.kind === "literal") return JSON.stringify(type.value).replace(/[#?]/g, escaped);
  return type.kind === "union" ? `(${type.members.map(signatureOf).join("|")})` : type.kind;
}

/** Escapes the characters that have a meaning in a symbol's name, such as the `#` of a fresh one. */
export const escaped = (text: string): string => text.replace(/[#?%:]/g, (char) => `%${char.charCodeAt(0)}`);

/** One of several values. Each but the last has a flag, and the first whose flag is set is the one. */
function choice(m: Machine, source: Source, options: ((source: Source) => Value)[]): Value {
  const flags = options.slice(1).map((_, i) => m.symbol(`${source.name}.is${i}`, t.BOOL, source.args));
  const cases = options.map((make, i): [Term, Value] => {
    const guard = t.and(flags[i] ?? TRUE, ...flags.slice(0, i).map(t.not));
    return [flags[i] ?? TRUE, make({ ...source, name: `${source.name}.${i}`, valid: t.and(source.valid, guard) })];
  });
  return v.oneOf(cases);
}

/** Assumes a type's `where` condition of a value, and returns the value narrowed by it. */
function constrained(m: Machine, value: Value, condition: Clause, { valid, args }: Source): Value {
  const start = { ...m.root, path: m.root.path.and(valid) };
  const check = (): Value => {
    m.assume(v.truthy(m.language.evaluate(m, condition.expr, scopeOf(m, [["it", value]]))));
    return refine(m.path, value);
  };
  const { end, exits, gaps } = m.aside(start, check, true);
  m.own(inputs).faults.push(...exits.map(({ state }) => state.path.term));
  const fact = t.implies(valid, t.or(end?.state.path.term ?? FALSE, ...gaps.map(({ when }) => when)));
  // The fact is attached to the element and not to its array, or each query would get the facts of every element.
  const outer = new Set(t.subterms(args));
  for (const leaf of v.leavesOf(value)) if (!outer.has(leaf)) m.facts.about(leaf, fact);
  if (gaps.length > 0) m.approximate(`the condition \`${condition.text}\``);
  return end && gaps.length === 0 && end.value.length > 0 ? end.value : value;
}

export function freshValue(m: Machine, type: Type, source: Source): Value {
  const leaf = (sort: t.Sort): Term => m.symbol(source.name, sort, source.args);
  switch (type.kind) {
    case "number":
    case "int":
      return v.number(namedNumber(m, source.name, source.args, type.kind === "int" ? ANY_INT : ANY_NUMBER));
    case "bigint":
      return v.bigint(leaf(t.INT));
    case "boolean":
      return v.boolean(leaf(t.BOOL));
    case "string":
      return v.string(leaf(t.STRING));
    case "null":
      return v.NULL;
    case "undefined":
    case "void":
      return v.UNDEFINED;
    case "literal":
      if (type.value === 0) return v.number(namedNumber(m, source.name, source.args, { ...ANY_INT, lo: 0, hi: 0 }));
      return v.primitive(type.value);
    case "named":
      return freshValue(m, type.type, source);
    case "where":
      return constrained(m, freshValue(m, type.base, source), type.condition, source);
    case "union":
      return choice(
        m,
        source,
        type.members.map((member) => (inner) => freshValue(m, member, inner)),
      );
    case "unknown":
      return outsideAt(m, leaf(t.INT), source.trail ?? untraced(m, source)).cases;
    default:
      return of(objectOf(m, type, source));
  }
}

function untraced(m: Machine, { root }: Source): Trail {
  return trailFrom(newRoot(m, { kind: "argument", label: root, isUnreadable: root === "" }));
}

export function objectOf(m: Machine, type: Type, source: Source, id?: Term): Obj {
  const object = objectAt(m, type, CLASSES[type.kind] ?? "Object", source, id);
  object.initial = contentOf(m, object, type, source);
  if (type.kind === "function")
    object.call = (self, args) => m.own(inputs).apply?.(object, args, self) ?? m.giveUp("this call");
  return object;
}

/**
 * Any value that a call may return. With a `root`, it is not an object that the function can write under another name.
 */
export function arbitraryValue(m: Machine, hint: string, type: Type = UNKNOWN, root = ""): Value {
  return freshValue(m, type, { name: m.freshName(hint), args: [], valid: m.path.term, root, foreign: true });
}

function objectAt(m: Machine, type: Type, kind: ObjectClass, source: Source, given?: Term): Obj {
  const { name, args, root, foreign, trail, isOutside } = source;
  const id = given ?? m.symbol(name, t.INT, args);
  const input = isOutside && trail ? outsideInput(id, type, trail) : { id, type, root };
  const unknown = foreign && { vague: true, readOnly: "an object that came from a call that is not followed" };
  return { kind: "object", serial: ++m.serial, class: kind, proto: v.prototypeNamed(kind), input, trail, ...unknown };
}

/** How a key is written in a trail: by its name, as any element, or as a computed key. */
function stepFor(key: Atom): string {
  const name = v.nameOf(key);
  if (key.kind === "number" || /^\d+$/.test(name ?? "")) return ELEMENT;
  return name ?? COMPUTED;
}

/** Makes the parts of one arbitrary object, each as a function of the object's id. */
class ObjectParts {
  private readonly m: Machine;
  private readonly source: Source;
  /** The arguments that every part's function starts with: the id, or none if parts are named after the object. */
  private readonly identity: Term[];

  constructor(m: Machine, id: Term, source: Source) {
    this.m = m;
    this.source = source;
    // Z3's procedure for Float64 is far quicker without functions. Dropping them only forgets that aliases agree.
    const avoidsFunctions = m.strategy.encoding === "float" && source.args.length === 0;
    this.identity = avoidsFunctions ? [] : [id];
  }

  private nameFor(label: string): string {
    return this.identity.length === 0 ? `${this.source.name}.${label}` : label;
  }

  /** A single term, such as `length(xs)`. */
  symbol(label: string, sort: t.Sort, ...args: Term[]): Term {
    return this.m.symbol(this.nameFor(label), sort, [...this.identity, ...args]);
  }

  /** A whole value, such as `item(xs, i)`, which exists only `when` that holds. `step` leads to it in the trail. */
  value(step: string | undefined, label: string, type: Type, when: Term, ...args: Term[]): Value {
    const { trail, valid } = this.source;
    return freshValue(this.m, type, {
      ...this.source,
      trail: trail && step !== undefined && holdsObjects(type) ? stepInto(trail, step) : trail,
      name: this.nameFor(`${label}:${signatureOf(type)}`),
      args: [...this.identity, ...args],
      valid: t.and(valid, when),
    });
  }

  /** What a record, a map or a set may hold under a key. */
  slot(label: string, key: Atom, type: Type): Slot {
    const [kind, terms] = keyTerms(this.m, key);
    const present = this.symbol(`has ${label} ${kind}`, t.BOOL, ...terms);
    return { present, value: this.value(stepFor(key), `${label} ${kind}`, type, present, ...terms) };
  }

  time(): n.Num {
    return namedNumber(this.m, this.nameFor("time"), [...this.identity], ANY_TIME);
  }
}

/** A table that makes each slot when it is first looked up. It records the keys, so that a counterexample can list them. */
function lazyTable(m: Machine, find: (key: Atom) => Slot, size?: Term): Table {
  const asked: { key: Atom; when: Term }[] = [];
  const base = byKey((key) => {
    asked.push({ key, when: m.path.term });
    return find(key);
  });
  m.own(inputs).asked.set(base, asked);
  return { entries: [], base, size };
}

/** The properties, elements or entries of an arbitrary object of a type. */
function contentOf(m: Machine, object: Obj, type: Type, source: Source): Content {
  const parts = new ObjectParts(m, object.input?.id as Term, source);
  switch (type.kind) {
    case "array":
    case "bytes": {
      if (type.kind === "bytes") m.own(byteInputs).add(type);
      const length = m.bounded(parts.symbol("length", t.INT), { lo: 0, hi: MAX_ARRAY_LENGTH });
      const at = (i: Term): Value => {
        if (type.kind === "array") return parts.value(ELEMENT, "item", type.element, inside(i, length), i);
        const byte = m.bounded(parts.symbol("byte", t.INT, i), { lo: 0, hi: 255 });
        return v.number(n.whole(byte, 0, 255));
      };
      return { props: NO_PROPERTIES, items: sequence(length, MAX_ARRAY_LENGTH, at) };
    }
    case "tuple": {
      const elements = type.elements.map((element, i) => parts.value(ELEMENT, "item", element, TRUE, t.int(i)));
      return { props: NO_PROPERTIES, items: listed(elements) };
    }
    case "promise": {
      const rejects = parts.symbol("rejects", t.BOOL);
      m.own(failureFlags).push(rejects);
      const reason = failure(m, parts.symbol("reason", t.INT), !source.isOutside);
      const settled = parts.value(undefined, "settled", type.value, t.not(rejects));
      return { props: NO_PROPERTIES, items: listed([v.boolean(rejects), v.merge(rejects, reason, settled)]) };
    }
    case "date":
      return { props: NO_PROPERTIES, items: listed([v.number(parts.time())]) };
    case "record":
      return {
        props: lazyTable(m, (key) => parts.slot("property", key, key.kind === "string" ? type.value : UNKNOWN)),
      };
    case "object":
      return { props: propertiesOf(m, object, type, source, parts) };
    case "map":
    case "set": {
      const size = m.bounded(parts.symbol("size", t.INT), { lo: 0, hi: MAX_SIZE });
      const find = (key: Atom): Slot => {
        const slot = parts.slot("entry", normalKey(key), type.kind === "map" ? type.value : { kind: "undefined" });
        m.facts.about(slot.present, t.implies(slot.present, t.lt(n.ZERO, size)));
        return slot;
      };
      return { props: NO_PROPERTIES, entries: lazyTable(m, find, size) };
    }
    default:
      return { props: NO_PROPERTIES };
  }
}

/** The properties that an object type declares. Unless the type is exact, any other key may hold anything. */
function propertiesOf(
  m: Machine,
  object: Obj,
  type: Type & { kind: "object" },
  source: Source,
  parts: ObjectParts,
): Table {
  const slots = new Map<string, Slot>();
  const declaredSlot = ({ name, type: declared, optional }: Property): Slot => {
    const label = `.${escaped(name)}`;
    const full: Type = optional ? { kind: "union", members: [declared, { kind: "undefined" }] } : declared;
    const present = optional ? parts.symbol(`has ${label}`, t.BOOL) : TRUE;
    if (!slots.has(name)) slots.set(name, { present, value: parts.value(name, label, full, present) });
    return slots.get(name) as Slot;
  };

  /** A computed key may spell any of the declared names, or none of them. */
  const computedSlot = (key: Term, undeclared: Slot): Slot => {
    const spells = ({ name }: Property): Term => t.eq(key, t.text(name));
    const spellsNone = type.properties.map((property) => t.not(spells(property)));
    let slot: Slot = { ...undeclared, present: t.and(undeclared.present, ...spellsNone) };
    for (const property of type.properties) {
      const { value } = declaredSlot(property);
      const present = t.and(spells(property), declaredSlot(property).present);
      slot = over({ present, value }, slot);
    }
    return slot;
  };

  return lazyTable(m, (key) => {
    const name = v.nameOf(key);
    const property = type.properties.find((each) => each.name === name);
    if (property) return declaredSlot(property);
    if (type.isExact && name !== undefined) return ABSENT;
    if (object.proto.kind === "object" && isMember(m, object.proto, key)) return ABSENT;
    noteUndeclared(m, source, name);
    const undeclared = parts.slot("property", key, UNKNOWN);
    const isComputed = key.kind === "string" && key.term.value === undefined;
    return isComputed ? computedSlot(key.term, undeclared) : undeclared;
  });
}

/** Records a read of a property that an argument's type lacks, so that a finding can suggest adding it. */
function noteUndeclared(m: Machine, { isOutside, trail }: Source, name: string | undefined): void {
  const [place] = isOutside ? [] : (trail?.places.keys() ?? []);
  if (!place || !name || name in Object.prototype || name === "then") return;
  m.own(inputs).undeclared.add(`${place.label}.${name}`.replaceAll(".[", "["));
}

/** An instance's further properties are assumed not to hide its class's methods. */
export function isMember(m: Machine, prototype: Atom, key: Atom): boolean {
  if (prototype.kind !== "object" || prototype.outside || v.nameOf(key) === undefined) return false;
  return (
    m.content(prototype).props.entries.some((entry) => v.nameOf(entry.key) === v.nameOf(key)) ||
    isMember(m, prototype.proto, key)
  );
}

/** The `Uint8Array` types of the inputs whose bytes have been looked at. Any of those inputs may be a `Buffer`. */
export const byteInputs = (): Set<Type> => new Set();
