// Reading, writing and deleting properties, along the prototype chain.

import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import { wrap } from "../numbers/bitwise.js";
import * as n from "../numbers/num.js";
import { noteElementWrite } from "../outside/array-views.js";
import { isPositional, isTrackedMember, memberOf, writeMember } from "../outside/members.js";
import { atomOf, isOpaque, splitOutside } from "../outside/values.js";
import { isSloppy } from "../state/call-stack.js";
import type { Machine } from "../state/machine.js";
import { inside, lengthOf, MAX_ARRAY_LENGTH } from "../state/sequence.js";
import { ABSENT, lookUp, over, type Slot, withEntry, withoutEntry } from "../state/table.js";
import type { Outside } from "../state/value.js";
import * as v from "../state/value.js";
import { type Atom, type Obj, of, UNDEFINED, type Value } from "../state/value.js";
import { filled, isList, itemsOf, setElement, setItems, withLength } from "./arrays.js";
import { asName, textLength, toNumber } from "./convert.js";
import { raise, raiseIf } from "./errors.js";
import { nativeKeys, nativeProperty, nativePrototype } from "./natives.js";

const WRAPPERS: Record<string, string> = {
  string: "String",
  number: "Number",
  boolean: "Boolean",
  bigint: "BigInt",
  symbol: "Symbol",
};

/** The own properties that real objects of these classes have, and that the model may lack. */
const UNMODELLED_PROPERTIES: Partial<Record<Obj["class"], string[]>> = {
  Function: ["name", "length"],
  Error: ["stack"],
};

export function prototypeOf(m: Machine, atom: Atom): Atom {
  if (atom.kind === "native") return nativePrototype(atom.name);
  if (atom.kind !== "object") return v.prototypeNamed(WRAPPERS[atom.kind] ?? raise(m, "TypeError"));
  if (atom.class === "opaque" || (atom.input && atom.call)) m.giveUp("looking into a value of unknown type");
  return atom.proto;
}

/** The number that a key spells, for something that has elements. */
function numberIn(m: Machine, key: Atom): n.Num | undefined {
  if (key.kind !== "string") return key.kind === "number" ? key.num : undefined;
  const name = v.nameOf(key) ?? m.giveUp("a computed name on an array or a string");
  return String(Number(name)) === name ? n.constant(Number(name)) : undefined;
}

const isPosition = (index: n.Num, length: Term): Term =>
  t.and(t.not(index.nan), n.hasNoFraction(index), inside(t.floor(index.value), length));

/** An element or the `length` of a string or an array. Returns nothing for any other key. */
function elementSlot(m: Machine, atom: Atom, key: Atom): Slot | undefined {
  if (atom.kind !== "string" && !(atom.kind === "object" && isList(atom))) return undefined;
  const seq = atom.kind === "object" ? itemsOf(m, atom) : undefined;
  const length = atom.kind === "string" ? textLength(m, atom.term) : lengthOf(seq as NonNullable<typeof seq>);
  if (v.nameOf(key) === "length") return { present: TRUE, value: v.number(length) };
  const index = numberIn(m, key);
  if (!index) return undefined;
  const present = m.decide(isPosition(index, length.value));
  const position = t.floor(index.value);
  if (present === FALSE) return ABSENT;
  if (atom.kind === "string") return { present, value: v.string(t.str.at(atom.term, position)) };
  const value = seq?.at(position) ?? v.NOTHING;
  return { present: t.and(present, t.not(v.holds(value, ({ kind }) => kind === "unset"))), value: filled(value) };
}

/** A property of a built-in object, such as `Array.prototype`. */
function nativeSlot(m: Machine, name: string, key: Atom): Slot {
  if (key.kind === "symbol" && key.term.value === undefined && name !== "Object.prototype")
    m.giveUp("a key that may be any symbol");
  if (key.kind !== "string") return ABSENT;
  const known = v.nameOf(key);
  if (known === undefined && name !== "Object.prototype") m.giveUp(`a computed name on \`${name}\``);
  let slot = ABSENT;
  for (const candidate of known === undefined ? nativeKeys(name) : [known]) {
    const value = nativeProperty(name, candidate);
    if (value === "unmodelled") m.giveUp(`\`${name}.${candidate}\``);
    if (value) slot = over({ present: t.eq(key.term, t.text(candidate)), value }, slot);
  }
  return slot;
}

export function ownSlot(m: Machine, atom: Atom, key: Atom): Slot {
  const element = elementSlot(m, atom, key);
  if (element) return element;
  if (atom.kind === "native") return nativeSlot(m, atom.name, key);
  if (atom.kind !== "object") return ABSENT;
  const name = asName(m, key);
  const slot = lookUp(m.content(atom).props, name);
  if (atom.class === "Function" && !atom.input && v.nameOf(name) === "name" && slot.present === FALSE) {
    // A bundler may change it.
    m.approximate("the `name` of a function");
    return { present: TRUE, value: v.string(m.symbol(`name#${atom.serial}`, t.STRING)) };
  }
  const unlisted = UNMODELLED_PROPERTIES[atom.class] ?? [];
  for (const hidden of name.kind === "string" ? unlisted : [])
    m.giveUpIf(
      t.and(t.not(slot.present), t.eq((name as { term: Term }).term, t.text(hidden))),
      `reading \`${hidden}\``,
    );
  if (atom.input && atom.call)
    m.giveUpIf(
      t.not(v.holds(of(name), (one) => /^(call|apply|bind)$/.test(v.nameOf(one) ?? ""))),
      "a property of a function that was passed in",
    );
  return slot;
}

/** A number that is not known stays a number, which spares the solver its text. */
const outsideKey = (m: Machine, key: Atom): Atom => (v.constantOf(key) ? asName(m, key) : key);

/** Goes up the chain to the first holder of a key. */
function find(
  m: Machine,
  start: Atom,
  key: Atom,
  found: (value: Value, holder: Atom) => Value | undefined,
  missing: () => Value | undefined,
): Value {
  if (start.kind === "null") return missing() ?? UNDEFINED;
  if (isOpaque(start)) {
    if (isTrackedMember(m, start.outside, key)) return find(m, start.proto, key, found, missing);
    const slot = memberOf(m, start.outside, outsideKey(m, key));
    return m.branch(slot.present, () => found(slot.value, start), missing);
  }
  const { present, value } = ownSlot(m, start, key);
  const next = (): Value => find(m, start.kind === "object" ? start.proto : prototypeOf(m, start), key, found, missing);
  return m.branch(present, () => found(value, start), next);
}

export function get(m: Machine, object: Value, key: Atom, receiver?: Value): Value {
  const each = (cases: Value): Value => getFromEach(m, cases, key, receiver);
  const ofOutside = (outside: Outside, cases: Value): Value => {
    if (isPositional(key) || isTrackedMember(m, outside, key)) return each(cases);
    raiseIf(m, v.holds(cases, v.isNullish), "TypeError");
    return memberOf(m, outside, key).value;
  };
  return splitOutside(m, object, ofOutside, each);
}

function getFromEach(m: Machine, object: Value, key: Atom, receiver?: Value): Value {
  return m.split(object, (atom) => {
    if (v.isNullish(atom)) raise(m, "TypeError");
    const read = (value: Value): Value => {
      if (value.length === 0) m.abandon();
      if (!value.some((one) => one.atom.kind === "accessor")) return value;
      return m.split(value, (one) =>
        one.kind === "accessor" ? one.get && m.language.call(m, one.get, receiver ?? of(atom), []) : of(one),
      );
    };
    return find(m, atom, key, read, () => undefined);
  });
}

export const getNamed = (m: Machine, object: Value, name: string): Value => get(m, object, v.textAtom(name));

export function has(m: Machine, atom: Atom, key: Atom): Value {
  if (!v.isObject(atom)) raise(m, "TypeError");
  return find(
    m,
    atom,
    key,
    () => v.boolean(true),
    () => v.boolean(false),
  );
}

/** Gives an object an own property, whatever its prototypes say. */
export function define(m: Machine, object: Obj, key: Atom, value: Value, hidden = false, when: Term = TRUE): void {
  const name = asName(m, key);
  if (isOpaque(object)) return void m.branch(when, () => void writeMember(m, object, name, value));
  m.change(
    object,
    (content) => ({ ...content, props: withEntry(content.props, name, value, when, hidden) }),
    v.nameOf(name),
  );
}

export const toByte = (m: Machine, value: Value): Value => v.number(wrap(m, toNumber(m, value), { lo: 0, hi: 255 }));

const refuseWrite = (m: Machine): never =>
  isSloppy(m) ? m.giveUp("a write that fails outside strict mode") : raise(m, "TypeError");

/** Writes an element or the `length`. Returns false if the key is neither. */
function setInList(m: Machine, array: Obj, key: Atom, value: Value): boolean {
  if (v.nameOf(key) === "length") {
    if (array.class !== "Array") refuseWrite(m);
    const length = toNumber(m, value);
    raiseIf(m, t.not(t.and(n.hasNoFraction(length), n.within(length, 0, MAX_ARRAY_LENGTH))), "RangeError");
    setItems(m, array, withLength(itemsOf(m, array), t.floor(length.value), length.hi));
    return true;
  }
  const index = numberIn(m, key);
  if (!index) return false;
  noteElementWrite(m, array, value);
  const item = array.class === "Array" ? value : toByte(m, value);
  m.branch(
    isPosition(index, t.int(MAX_ARRAY_LENGTH)),
    () => void setElement(m, array, t.floor(index.value), item),
    () => (array.class === "Array" ? m.giveUp("a write to an array at what may be no index") : undefined),
  );
  return true;
}

export function set(m: Machine, object: Value, key: Atom, value: Value): void {
  const each = (cases: Value): undefined => void setInEach(m, cases, key, value);
  const ofOutside = (outside: Outside, cases: Value): undefined => {
    if (isTrackedMember(m, outside, key)) return each(cases);
    m.branch(t.not(v.holds(cases, v.isObject)), () => refuseWrite(m));
    writeMember(m, atomOf(outside, "object") as Obj, outsideKey(m, key), value);
  };
  splitOutside(m, object, ofOutside, each);
}

function setInEach(m: Machine, object: Value, key: Atom, value: Value): void {
  m.split(object, (atom) => {
    if (atom.kind === "native") m.giveUp(`a write to \`${atom.name}\``);
    if (atom.kind !== "object") return v.isNullish(atom) ? raise(m, "TypeError") : refuseWrite(m);
    if (isList(atom) && setInList(m, atom, key, value)) return undefined;
    const name = asName(m, key);
    const throughSetter = (held: Atom, holder: Atom): Value | undefined => {
      if (held.kind !== "accessor") return v.boolean(false);
      if (held.set) m.language.call(m, held.set, of(atom), [value]);
      else if (holder.kind !== "native" || holder.name !== "Object.prototype") refuseWrite(m);
      else
        m.giveUpIf(
          v.holds(value, (one) => v.isObject(one) || one.kind === "null"),
          "a write to `__proto__`",
        );
      return v.boolean(true);
    };
    const found = (held: Value, holder: Atom): Value =>
      held.some((one) => one.atom.kind === "accessor")
        ? m.split(held, (one) => throughSetter(one, holder))
        : v.boolean(false);
    if (atom.class === "Function" && /^(name|length)$/.test(v.nameOf(name) ?? "name"))
      m.giveUp("a write to a function's own properties");
    return m.branch(
      t.not(v.truthy(find(m, atom, name, found, () => v.boolean(false)))),
      () => void define(m, atom, name, value),
    );
  });
}

export function remove(m: Machine, object: Value, key: Atom): Value {
  return m.split(object, (atom) => {
    if (v.isNullish(atom)) raise(m, "TypeError");
    if (atom.outside && atom.kind !== "object") return v.boolean(true);
    if (isOpaque(atom)) {
      writeMember(m, atom, outsideKey(m, key), undefined);
      return v.boolean(true);
    }
    if (atom.kind !== "object" || atom.class !== "Object") m.giveUp("`delete` on anything but a plain object");
    const name = asName(m, key);
    m.change(atom, (content) => ({ ...content, props: withoutEntry(content.props, name) }));
    return v.boolean(true);
  });
}
