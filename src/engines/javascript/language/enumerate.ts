// Listing and copying the keys of objects, Maps and Sets.

import { bare } from "../../../ir/bare-type.js";
import type { Type } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import { asOnEntry } from "../inputs/entry-snapshot.js";
import { freshValue, keysAsked } from "../inputs/fresh.js";
import { whole, ZERO } from "../numbers/num.js";
import { numberText } from "../numbers/text.js";
import { asPlainData } from "../outside/members.js";
import { sameValueZero } from "../state/equality.js";
import type { Machine } from "../state/machine.js";
import type { Path } from "../state/path.js";
import { compacted, inside, mapped, type Seq, sequence } from "../state/sequence.js";
import { type Entry, lookUp, overlaid, type Table } from "../state/table.js";
import * as v from "../state/value.js";
import { type Atom, type Obj, of, type Value } from "../state/value.js";
import { isList, itemsOf } from "./arrays.js";
import { textLength } from "./convert.js";
import { raise } from "./errors.js";
import { define, get } from "./properties.js";

export const MAX_KEYS: number = 2 ** 30;
const MAX_KEYS_PLACED = 16;

const enumerations = (): Map<Table, { path: Path; keys: Seq }> => new Map();
const isVisible = ({ hidden, key }: Entry): boolean => !hidden && key.kind !== "symbol";
const mayBeAccessor = ({ value }: Entry): boolean => value.some(({ atom }) => atom.kind === "accessor");
const valueUnder = (table: Table, key: Value): Value => v.mapCases(key, (atom) => lookUp(table, atom).value);

/** Any key of a collection whose keys all come from known places. */
function knownKey(m: Machine, { entries, base, baseKey, size }: Table, name: string, index: Term): Value | undefined {
  if (!size || (base && !baseKey)) return undefined;
  const sources = [...entries.map(({ key }) => of(key)), baseKey?.(m.symbol(`${name}.pick`, t.INT, [index])) ?? []];
  return sources.reduce((rest, key, i) => v.merge(m.symbol(`${name}.from${i}`, t.BOOL, [index]), key, rest));
}

/**
 * Models the keys of a table whose order is unknown. The solver is told that each listed key is present, that none
 * repeats, and that every key which the run looked up and found is listed.
 */
function keysInSomeOrder(m: Machine, table: Table, keyType: Type, foreign = false): Seq {
  const known = m.own(enumerations).get(table);
  if (known && m.path.descendsFrom(known.path)) return known.keys;
  m.approximate("the order of keys that are not all known");
  const { path } = m;
  const name = m.freshName("key");
  const most = table.base ? MAX_KEYS : table.entries.length;
  const length = table.size ?? m.bounded(m.symbol(`${name}.count`, t.INT), { lo: 0, hi: most });
  const present = (key: Value): Term => v.holds(key, (atom) => lookUp(table, atom).present);
  const seen: [Term, Value][] = [];
  const keys = sequence(length, most, (index) => {
    const valid = t.and(path.term, inside(index, length));
    const key =
      knownKey(m, table, name, index) ?? freshValue(m, keyType, { name, args: [index], valid, root: "", foreign });
    const distinct = seen
      .slice(-MAX_KEYS_PLACED)
      .map(([i, other]) => t.implies(t.and(inside(i, length), sameValueZero(key, other)), t.eq(i, index)));
    seen.push([index, key]);
    for (const leaf of v.leavesOf(key)) m.facts.about(leaf, t.implies(valid, t.and(present(key), ...distinct)));
    return key;
  });
  // For each key that the run knows of, the fact that it has some position in the list if it is present.
  const placed = new Map<Atom, Term>();
  m.facts.later(length, () => {
    const written = table.entries.filter((entry) => table.size || isVisible(entry));
    const candidates = [...written.map(({ key }) => ({ key, when: TRUE })), ...keysAsked(m, table)];
    for (const { key, when } of candidates.slice(0, MAX_KEYS_PLACED)) {
      const cameFromList = seen.some(([, other]) => other.some(({ atom }) => atom === key));
      if (placed.has(key) || cameFromList) continue;
      const index = m.fresh("position", t.INT);
      const isPresent = t.and(path.term, when, present(of(key)));
      const isListed = t.and(inside(index, length), sameValueZero(keys.at(index), of(key)));
      placed.set(key, t.implies(isPresent, isListed));
    }
    return [...placed.values()];
  });
  if (!table.base && !table.size) {
    const visible = compacted(table.entries.filter(isVisible).map(({ present }) => [present, v.NULL]));
    m.know(length, t.eq(length, visible.length));
  }
  m.own(enumerations).set(table, { path, keys });
  return keys;
}

/** The array index that a key spells, or Infinity, which sorts it after those that do. */
const indexNamed = ({ key }: Entry): number => {
  const name = v.nameOf(key) ?? "";
  return /^(0|[1-9]\d*)$/.test(name) && Number(name) < 2 ** 32 - 1 ? Number(name) : Infinity;
};

/** Names that are indices come first, in rising order. Undefined if the order is not known. */
function entriesInKnownOrder(table: Table): Entry[] | undefined {
  const entries = table.entries.filter(isVisible);
  const hasComputedKey = entries.some(({ key }) => v.nameOf(key) === undefined);
  if (table.base || (entries.length > 1 && (table.unordered || hasComputedKey))) return undefined;
  return entries.sort((a, b) => indexNamed(a) - indexNamed(b) || 0);
}

/** The own enumerable names of anything. */
export function ownKeys(m: Machine, atom: Atom): Seq {
  if (v.isNullish(atom)) raise(m, "TypeError");
  if (atom.kind === "native") m.giveUp(`listing the keys of \`${atom.name}\``);
  const indices = (length: Term, most: number): Seq =>
    sequence(length, most, (i) => v.string(numberText(m, whole(i, 0, most))));
  if (atom.kind === "string") return indices(t.str.length(atom.term), textLength(m, atom.term).hi);
  if (atom.kind !== "object") return indices(ZERO, 0);
  const { props } = m.content(atom);
  if (atom.input && atom.call && !atom.outside) m.giveUp("a property of a function that was passed in");
  if (isList(atom)) {
    const { length, most, at } = itemsOf(m, atom);
    const samples = itemsOf(m, atom).items ?? [at(m.fresh("k", t.INT))];
    const hasHoles = samples.some((item) => item.some((one) => one.atom.kind === "unset"));
    if (hasHoles || props.entries.length > 0) m.giveUp("listing the keys of an irregular array");
    return indices(length, most);
  }
  const entries = entriesInKnownOrder(props);
  if (entries) return compacted(entries.map(({ present, key }) => [present, of(key)]));
  if (props.entries.some((entry) => !isVisible(entry))) m.giveUp("listing keys that are not all known");
  return keysInSomeOrder(m, props, { kind: "string" });
}

/** Each own enumerable property, as `pair` makes of it. */
export function ownEntries(m: Machine, atom: Atom, pair: (key: Value, value: Value) => Value): Seq {
  const keys = ownKeys(m, atom);
  const read = (key: Value): Value => m.split(key, (name) => get(m, of(atom), name));
  if (keys.items) return mapped(keys, (key) => pair(key, read(key)));
  if (atom.kind !== "object") return m.giveUp("listing the characters of a string by key");
  if (isList(atom)) {
    const items = itemsOf(m, atom);
    return mapped(keys, (key, i) => pair(key, items.at(i)));
  }
  const { props } = m.content(atom);
  if (props.entries.some(mayBeAccessor)) m.giveUp("listing an object that has getters");
  return mapped(keys, (key) => pair(key, valueUnder(props, key)));
}

/** The entries of a Map or Set, in the order of insertion. */
export function collectionEntries(m: Machine, object: Obj, pair: (key: Value, value: Value) => Value): Seq {
  const table = m.content(object).entries as Table;
  if (!table.base && !table.unordered)
    return compacted(table.entries.map(({ present, key, value }) => [present, pair(of(key), value)]));
  const type = object.input && table === object.initial?.entries ? bare(object.input.type) : undefined;
  let keyType: Type | undefined;
  if (type?.kind === "map") keyType = type.key;
  if (type?.kind === "set") keyType = type.element;
  // Unless it is as it was passed in, a key may be an object that the function made.
  const keys = keysInSomeOrder(m, table, keyType ?? { kind: "unknown" }, !keyType || object.vague);
  if (!keyType && table.entries.some(({ key }) => v.isObject(key)))
    m.giveUp("listing a collection of objects that is not all known");
  return mapped(keys, (key) => pair(object.input?.old ? asOnEntry(m, key) : key, valueUnder(table, key)));
}

/** Copies the properties of a source whose keys are not known, by laying them over the target's own. */
function copyUnlisted(m: Machine, target: Obj, base: NonNullable<Table["base"]>, runsSetters: boolean): void {
  const hasAccessors = m.content(target).props.entries.some(mayBeAccessor);
  if (runsSetters) {
    if (hasAccessors || target.class !== "Object" || target.proto.kind === "object")
      m.giveUp("assigning unknown keys to an object that may have setters");
    m.giveUpIf(base(v.textAtom("__proto__")).present, "a write to `__proto__`");
  }
  m.change(target, (content) => ({ ...content, props: overlaid(content.props, base) }));
}

/** `{ ...source }` into `target`. With `write`, as `Object.assign` does it. */
export function copyProperties(
  m: Machine,
  target: Obj,
  source: Value,
  write?: (key: Atom, value: Value) => void,
): void {
  const put = write ?? ((key: Atom, value: Value): void => define(m, target, key, value));
  m.split(asPlainData(m, source), (atom) => {
    if (v.isNullish(atom)) return undefined;
    // In `{ ...(name && { name }) }`, the only string that is spread is the empty one.
    if (atom.kind === "string" && !ownKeys(m, atom).items)
      return void m.giveUpIf(v.truthy(of(atom)), "spreading a string of unknown length into an object");
    if (atom.kind !== "object" || isList(atom)) {
      const keys = ownKeys(m, atom).items ?? m.giveUp("spreading an array of unknown length into an object");
      for (const key of keys) m.split(key, (name) => void put(name, get(m, of(atom), name)));
      return undefined;
    }
    const { props } = m.content(atom);
    if (props.base) copyUnlisted(m, target, props.base, write !== undefined);
    if (props.unordered) m.change(target, (content) => ({ ...content, props: { ...content.props, unordered: true } }));
    for (const entry of props.entries) {
      const { key, present, value, hidden } = entry;
      if (hidden || present === FALSE) continue;
      m.branch(present, () => void put(key, mayBeAccessor(entry) ? get(m, of(atom), key) : value));
    }
    return undefined;
  });
}

/** The keys of a table, if the run has listed them. */
export const listedKeys = (m: Machine, table: Table): Seq | undefined => m.own(enumerations).get(table)?.keys;
