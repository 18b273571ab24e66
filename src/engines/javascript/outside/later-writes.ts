// Notices a write to an object between a guard and the call that it guards.
//
//     await check(where);
//     where.id = other;
//     await db.site.delete({ where });
//
// The rule `must query.where === checked` is meant to say that the call gets what the guard saw. Here it is still the
// same object, so the rule alone would hold. The write therefore leaves the call in doubt.
import type { CallRule } from "../../../ir/calls.js";
import { walk } from "../../../ir/walk.js";
import * as t from "../../../solver/index.js";
import type { Gap, Machine } from "../state/machine.js";
import type { Place } from "../state/trail.js";
import type { Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { isExposed } from "./exposure.js";

type Writes = Machine["writes"];

/** A position in the run's list of writes. */
export interface WriteMark {
  writes: Writes;
  count: number;
}

export const markWrites = ({ writes }: Machine): WriteMark => ({ writes, count: writes.length });

function writesSince(m: Machine, mark: WriteMark): Writes {
  const later = mark.writes.slice(mark.count);
  // A callback that began after the mark has a list of its own.
  return mark.writes === m.writes ? later : [...later, ...m.writes];
}

/** The names that a rule compares whole with another value: `checked` in `query.where === checked`. */
export function namesComparedWhole({ must }: CallRule): Set<string> {
  const names = new Set<string>();
  walk(must, (expr) => {
    if (expr.kind !== "binary" || expr.operator !== "===") return;
    const sides = [expr.left, expr.right];
    const hasConstant = sides.some(({ kind }) => kind === "literal" || kind === "global");
    if (hasConstant) return;
    for (const side of sides) if (side.kind === "local") names.add(side.name);
  });
  return names;
}

/** The objects that a value is or holds now, at any depth. */
function objectsIn(m: Machine, value: Value): Set<Obj> {
  const objects = new Set<Obj>();
  for (const { atom } of value) if (atom.kind === "object") objects.add(atom.past?.of ?? atom);
  // The set grows as it is gone through. What an argument or an outside value holds is not listed.
  for (const object of objects) {
    if (object.input) continue;
    const { props, items } = m.storedContent(object);
    const held = [...props.entries.map((entry) => entry.value), ...(items?.items ?? [])].flat();
    for (const { atom } of held) if (atom.kind === "object" && !atom.call) objects.add(atom);
  }
  return objects;
}

/** Where an argument or an outside value lies. An object that the code made lies nowhere. */
const placesOf = ({ trail }: Obj): Place[] => [...(trail?.places.keys() ?? [])];

/** A gap on the paths where the program's own code has written to a value since the mark. `name` is the rule's name for it. */
export function gapIfWritten(m: Machine, name: string, value: Value, mark: WriteMark): Gap[] {
  if (!value.some(({ atom }) => v.isObject(atom))) return [];
  const objects = objectsIn(m, value);
  const places = [...objects].flatMap(placesOf).flatMap((place) => [place, ...place.descendants]);
  const isPart = (target: Obj): boolean =>
    objects.has(target) || placesOf(target).some((each) => places.includes(each));
  const ownWrites = writesSince(m, mark).filter(({ handedTo }) => handedTo === undefined);
  const conditions = ownWrites.flatMap(({ target, when }) => (target.kind === "object" && isPart(target) ? when : []));
  // `Object.assign` on an outside value is not followed, so it leaves no write in the list.
  const wasAssignedTo = places.some(({ exposure }) => exposure?.by === "Object.assign" && isExposed(m, exposure));
  const when = t.and(m.path.term, wasAssignedTo ? t.TRUE : t.anyOf(conditions));
  return when === t.FALSE ? [] : [{ reason: `\`${name}\` is written to between the two calls`, at: m.at, when }];
}
