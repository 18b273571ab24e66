// The properties of an object, or the entries of a Map or Set, as an immutable table whose keys may be symbolic.

import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import * as n from "../numbers/num.js";
import { ONE, ZERO } from "../numbers/num.js";
import { sameKey } from "./equality.js";
import { type Atom, merge, NOTHING, nameOf, textAtom, type Value } from "./value.js";

export interface Slot {
  present: Term;
  value: Value;
}

export interface Entry extends Slot {
  key: Atom;
  /** Not enumerable. */
  hidden?: boolean;
}

export interface Table {
  /** In the order of insertion. No two that are present have the same key. */
  entries: readonly Entry[];
  /** What lies under the entries, when the keys are not all known. */
  base?: (key: Atom) => Slot;
  /** If the keys of `base` are known to come from somewhere: each is what this gives for some Int. */
  baseKey?: (pick: Term) => Value;
  /** Of a Map or Set. */
  size?: Term;
  /** The order of `entries` cannot be relied on. */
  unordered?: boolean;
}

/** A Map or a Set stores a key of -0 as 0. */
export const normalKey = (key: Atom): Atom =>
  key.kind === "number" ? { kind: "number", num: n.choose(key.num.minus, n.constant(0), key.num) } : key;

export const ABSENT: Slot = { present: FALSE, value: NOTHING };
export const NO_PROPERTIES: Table = { entries: [] };
export const NO_ENTRIES: Table = { entries: [], size: ZERO };

export function tableOf(values: Record<string, Value>, hidden = false): Table {
  return {
    entries: Object.entries(values).map(([key, value]) => ({ key: textAtom(key), present: TRUE, value, hidden })),
  };
}

/** The first slot where it is present, and otherwise the second. */
export function over(top: Slot, under: Slot): Slot {
  if (top.present === FALSE) return under;
  return { present: t.or(top.present, under.present), value: merge(top.present, top.value, under.value) };
}

function matches(entry: Entry, key: Atom): Term {
  const a = nameOf(entry.key);
  const b = nameOf(key);
  if (a !== undefined && b !== undefined) return a === b ? entry.present : FALSE;
  // No computed key reaches a private name.
  return entry.hidden && a?.startsWith("#") ? FALSE : t.and(entry.present, sameKey(entry.key, key));
}

export function lookUp(table: Table, key: Atom): Slot {
  let slot = ABSENT;
  for (const entry of table.entries) {
    const present = matches(entry, key);
    if (present === TRUE) return entry;
    slot = over({ present, value: entry.value }, slot);
  }
  return table.base && slot.present !== TRUE ? over(slot, table.base(key)) : slot;
}

export function withEntry(table: Table, key: Atom, value: Value, when: Term = TRUE, hidden = false): Table {
  if (when === FALSE) return table;
  const hits = table.entries.map((entry) => matches(entry, key));
  const entries = table.entries.map((entry, i) =>
    hits[i] === FALSE ? entry : { ...entry, value: merge(t.and(when, sameKey(entry.key, key)), value, entry.value) },
  );
  const present = t.and(when, t.not(t.anyOf(hits)));
  if (present !== FALSE) entries.push({ key, present, value, hidden });
  const size = table.size && t.add(table.size, t.ite(t.and(when, t.not(lookUp(table, key).present)), ONE, ZERO));
  return { ...table, entries, size };
}

export function withoutEntry(table: Table, key: Atom): Table {
  const { base } = table;
  const entries = table.entries.map((entry) => ({
    ...entry,
    present: t.and(entry.present, t.not(matches(entry, key))),
  }));
  return {
    ...table,
    entries: entries.filter(({ present }) => present !== FALSE),
    base: base && ((other) => ({ ...base(other), present: t.and(base(other).present, t.not(sameKey(key, other))) })),
    size: table.size && t.sub(table.size, t.ite(lookUp(table, key).present, ONE, ZERO)),
  };
}

/** Remembers answers, since tables that are merged again and again would ask their parts exponentially often. */
export function byKey(compute: (key: Atom) => Slot): (key: Atom) => Slot {
  const known = new Map<unknown, Slot>();
  return (key) => {
    const id = key.kind === "string" ? (key.term.value ?? key.term) : key;
    if (!known.has(id)) known.set(id, compute(key));
    return known.get(id) as Slot;
  };
}

/** The table with `top` laid over it: a key that `top` has takes its value from there. */
export function overlaid(table: Table, top: (key: Atom) => Slot): Table {
  return {
    entries: table.entries.map((entry) => ({ ...entry, value: over(top(entry.key), entry).value })),
    base: table.base || table.entries.length > 0 ? byKey((key) => over(top(key), table.base?.(key) ?? ABSENT)) : top,
  };
}

function mergeSlots(test: Term, a: Slot, b: Slot): Slot {
  return { present: t.ite(test, a.present, b.present), value: merge(test, a.value, b.value) };
}

export function mergeTables(test: Term, a: Table, b: Table): Table {
  if (a === b) return a;
  const entries: Entry[] = [];
  for (const [i, x] of a.entries.entries()) {
    const y = b.entries[i];
    if (!y || !x.hidden !== !y.hidden || (x.key !== y.key && sameKey(x.key, y.key) !== TRUE)) break;
    entries.push(x === y ? x : { ...x, ...mergeSlots(test, x, y), key: mergedKey(test, x.key, y.key) });
  }
  const shared = entries.length;
  for (const entry of a.entries.slice(shared)) entries.push({ ...entry, present: t.and(test, entry.present) });
  for (const entry of b.entries.slice(shared)) entries.push({ ...entry, present: t.and(t.not(test), entry.present) });
  const base = byKey((key) => mergeSlots(test, a.base?.(key) ?? ABSENT, b.base?.(key) ?? ABSENT));
  return {
    entries,
    base: a.base === b.base ? a.base : base,
    baseKey: mergedBaseKey(test, a, b),
    size: a.size && b.size && t.ite(test, a.size, b.size),
    unordered: a.unordered || b.unordered,
  };
}

function mergedBaseKey(test: Term, a: Table, b: Table): Table["baseKey"] {
  if (!a.base || !b.base) return a.base ? a.baseKey : b.baseKey;
  const yes = a.baseKey;
  const no = b.baseKey;
  return yes === no ? yes : yes && no && ((pick) => merge(test, yes(pick), no(pick)));
}

/** Equal numbers may still carry the bounds of different paths. */
function mergedKey(test: Term, a: Atom, b: Atom): Atom {
  if (a === b || a.kind !== "number") return a;
  return merge(test, [{ guard: TRUE, atom: a }], [{ guard: TRUE, atom: b }])[0]?.atom as Atom;
}
