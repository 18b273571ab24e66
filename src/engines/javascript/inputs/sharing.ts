// Objects that reach code which is not followed.

import { bare } from "../../../ir/bare-type.js";
import type { Type } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import type { Machine } from "../state/machine.js";
import { nameOf, type Obj, of, type Value } from "../state/value.js";

/** Makes these objects, and all that they hold, read-only from now on. Code that is not followed may have kept them. */
export function share(m: Machine, value: Value, seen: Set<Obj> = new Set()): void {
  for (const { atom } of value) {
    if (atom.kind === "accessor" || (atom.kind === "object" && atom.call && !atom.input))
      m.giveUp("handing a function to code that is not followed");
    if (atom.kind !== "object" || atom.input || seen.has(atom)) continue;
    seen.add(atom);
    atom.readOnly ??= "an object that was handed to code that is not followed";
    const { props, items, entries } = m.content(atom);
    // A class's prototype is left out, but not one that `Object.create` was given.
    const { proto } = atom;
    if (proto.kind === "object" && !m.content(proto).props.entries.some(({ key }) => nameOf(key) === "constructor"))
      share(m, of(proto), seen);
    const listed = [...props.entries, ...(entries?.entries ?? [])].flatMap((entry) => [of(entry.key), entry.value]);
    for (const inner of [...listed, ...(items?.items ?? (items ? [items.at(m.fresh("k", t.INT))] : []))])
      share(m, inner, seen);
  }
}

export const holdsObjects = (type: Type): boolean => {
  const inner = bare(type);
  return inner.kind === "union"
    ? inner.members.some(holdsObjects)
    : !/^(number|int|bigint|boolean|string|null|undefined|void|literal)$/.test(inner.kind);
};
