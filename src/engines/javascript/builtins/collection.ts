// `Map`, `Set` and their iterators.
import * as t from "../../../solver/index.js";
import { filled, solid } from "../language/arrays.js";
import { collectionEntries, MAX_KEYS } from "../language/enumerate.js";
import { iterate, iteratorOver, withPairs } from "../language/iterate.js";
import { countUp } from "../loops/loop.js";
import { firstIndex, type Test } from "../loops/quantify.js";
import * as n from "../numbers/num.js";
import { sameValueZero } from "../state/equality.js";
import type { Machine } from "../state/machine.js";
import { after, inside, type Seq } from "../state/sequence.js";
import { byKey, lookUp, NO_ENTRIES, normalKey, type Table, tableOf, withEntry, withoutEntry } from "../state/table.js";
import * as v from "../state/value.js";
import { type Atom, type Obj, of, UNDEFINED, type Value } from "../state/value.js";
import { type BuiltIns, type Constructors, callback, type Method, methodsOf } from "./entry.js";
import { isLong } from "./iteration.js";
import { forEachPair } from "./object.js";

/** The entries of a map or a set. A set's entries have only keys. */
const tableIn = (m: Machine, self: Obj): Table => m.content(self).entries as Table;

function update(m: Machine, self: Obj, change: (table: Table) => Table): void {
  m.spend(tableIn(m, self).entries.length >> 2);
  m.change(self, (content) => ({ ...content, entries: change(content.entries as Table) }));
}

function put(m: Machine, self: Obj, key: Value = UNDEFINED, value: Value = UNDEFINED): Value {
  m.split(key, (atom) => void update(m, self, (table) => withEntry(table, normalKey(atom), value)));
  return of(self);
}

/** The methods that maps and sets both have. `entryValue` gives an entry's value, which in a set is its key. */
const shared = (entryValue: (key: Value, value: Value) => Value): Record<string, Method> => ({
  has: (m, [key = UNDEFINED], self) => v.boolean(v.holds(key, (atom) => lookUp(tableIn(m, self), atom).present)),
  delete: (m, [key = UNDEFINED], self) =>
    m.split(key, (atom) => {
      const { present } = lookUp(tableIn(m, self), atom);
      m.branch(present, () => void update(m, self, (table) => withoutEntry(table, atom)));
      return v.boolean(present);
    }),
  clear: (m, _, self) => void update(m, self, () => NO_ENTRIES),
  "get size": (m, _, self) => {
    const { size = n.ZERO, base, entries } = tableIn(m, self);
    m.know(size, t.le(n.ZERO, size));
    return v.number(n.whole(size, 0, entries.length + (base ? MAX_KEYS : 0)));
  },
  values: (m, _, self) => iteratorOver(m, self, collectionEntries(m, self, entryValue)),
  entries: (m, _, self) =>
    iteratorOver(
      m,
      self,
      withPairs(m, (pair) => collectionEntries(m, self, (key, value) => pair(key, entryValue(key, value)))),
    ),
  forEach: (m, [fn, receiver], self) => {
    const run = callback(m, fn, receiver);
    const values = collectionEntries(m, self, entryValue);
    const keyIterator = iteratorOver(
      m,
      self,
      collectionEntries(m, self, (key) => key),
    );
    const keys = iterate(m, v.only(keyIterator) as Atom);
    countUp(m, keys, {}, (i) => run(solid(m, values.at(i)), solid(m, keys().at(i)), of(self)));
    return undefined;
  },
});

/** The entries of `new Set(items)` for a sequence of unknown length. A key is present if some item equals it. */
function distinctItems(m: Machine, { length, at }: Seq): Table {
  m.met.add("summarised");
  const path = m.path.term;
  const size = m.bounded(m.fresh("size", t.INT), { lo: 0, hi: MAX_KEYS });
  m.know(size, t.and(t.le(size, length), t.eq(t.lt(n.ZERO, size), t.lt(n.ZERO, length))));
  const base = byKey((key) => {
    const test: Test = (i) => ({ when: t.TRUE, holds: sameValueZero(filled(at(i)), of(key)) });
    return { present: t.lt(firstIndex(m, length, test, path), length), value: UNDEFINED };
  });
  const baseKey = (pick: t.Term): Value => {
    m.facts.about(pick, t.implies(t.and(path, t.lt(n.ZERO, length)), inside(pick, length)));
    return v.mapCases(filled(at(pick)), (atom) => of(normalKey(atom)));
  };
  return { entries: [], base, baseKey, size };
}

export const COLLECTION_CONSTRUCTORS: Constructors = {
  Map: (m, [source = UNDEFINED]) => {
    const map = m.allocate("Map", { entries: NO_ENTRIES });
    m.split(source, (atom) =>
      v.isNullish(atom) ? undefined : void forEachPair(m, of(atom), (key, value) => put(m, map, key, value)),
    );
    return of(map);
  },
  Set: (m, [source = UNDEFINED]) => {
    const set = m.allocate("Set", { entries: NO_ENTRIES });
    m.split(source, (atom) => {
      if (v.isNullish(atom)) return undefined;
      const items = iterate(m, atom);
      if (isLong(m, items())) return void update(m, set, () => distinctItems(m, items()));
      return countUp(m, items, {}, (i) => put(m, set, solid(m, filled(items().at(i)))));
    });
    return of(set);
  },
};

export const COLLECTION: BuiltIns = {
  ...methodsOf("Map", "Map", {
    ...shared((_, value) => value),
    keys: (m, _, self) =>
      iteratorOver(
        m,
        self,
        collectionEntries(m, self, (key) => key),
      ),
    set: (m, [key, value], self) => put(m, self, key, value),
    get: (m, [key = UNDEFINED], self) =>
      m.split(key, (atom) => {
        const { present, value } = lookUp(tableIn(m, self), atom);
        return m.branch(present, () => solid(m, value));
      }),
  }),
  ...methodsOf("Set", "Set", { ...shared((key) => key), add: (m, [key], self) => put(m, self, key) }),
  ...methodsOf("Iterator", "Iterator", {
    next: (m, _, self) => {
      const items = m.content(self).items ?? m.giveUp("using an iterator twice");
      self.recheck?.();
      m.change(self, (content) => ({ ...content, items: after(items, 1) }));
      const done = t.eq(items.length, n.ZERO);
      const value = m.branch(t.not(done), () => solid(m, items.at(n.ZERO)));
      return of(m.allocate("Object", { props: tableOf({ value, done: v.boolean(done) }) }));
    },
  }),
};
