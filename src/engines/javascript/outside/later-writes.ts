// A rule such as `must query.where === checked` is meant to say that the call gets what the guard saw. One object that
// is written in between is still the same object, and so would meet it.
import type { CallRule } from "../../../ir/calls.js";
import { walk } from "../../../ir/walk.js";
import * as t from "../../../solver/index.js";
import type { Gap, Machine } from "../state/machine.js";
import type { Place } from "../state/trail.js";
import type { Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { isExposed } from "./exposure.js";

/** How far the list of writes had come. */
export interface WriteMark {
  writes: Machine["writes"];
  count: number;
}

export const markWrites = ({ writes }: Machine): WriteMark => ({ writes, count: writes.length });

export function namesComparedWhole({ must }: CallRule): Set<string> {
  const names = new Set<string>();
  walk(must, (expr) => {
    if (expr.kind !== "binary" || expr.operator !== "===") return;
    const isWithConstant = [expr.left, expr.right].some(({ kind }) => kind === "literal" || kind === "global");
    for (const side of isWithConstant ? [] : [expr.left, expr.right]) if (side.kind === "local") names.add(side.name);
  });
  return names;
}

/** The objects that a value holds now, at any depth, and the places of the outside values among them. */
function partsOf(m: Machine, value: Value): { objects: Set<Obj>; places: Set<Place> } {
  const objects = new Set<Obj>();
  const places = new Set<Place>();
  for (const { atom } of value) if (atom.kind === "object") objects.add(atom.past?.of ?? atom);
  for (const object of objects) {
    for (const place of object.trail?.places.keys() ?? [])
      for (const part of [place, ...place.descendants]) places.add(part);
    const content = object.input ? undefined : m.storedContent(object);
    const held = [...(content?.props.entries.map((entry) => entry.value) ?? []), ...(content?.items?.items ?? [])];
    for (const { atom } of held.flat()) if (atom.kind === "object" && !atom.call) objects.add(atom);
  }
  return { objects, places };
}

/** Puts a call in doubt wherever the program's own code has written to a value since a mark. */
export function gapIfWritten(m: Machine, name: string, value: Value, mark: WriteMark): Gap[] {
  if (!value.some(({ atom }) => v.isObject(atom))) return [];
  const { objects, places } = partsOf(m, value);
  const since = [...mark.writes.slice(mark.count), ...(mark.writes === m.writes ? [] : m.writes)];
  const writes = since.filter(
    ({ target, handedTo }) =>
      target.kind === "object" &&
      handedTo === undefined &&
      (objects.has(target) || [...(target.trail?.places.keys() ?? [])].some((place) => places.has(place))),
  );
  const isAssignedTo = [...places].some(({ exposure }) => exposure?.by === "Object.assign" && isExposed(m, exposure));
  const when = t.and(m.path.term, t.or(t.bool(isAssignedTo), ...writes.map((write) => write.when)));
  return when === t.FALSE ? [] : [{ reason: `\`${name}\` is written to between the two calls`, at: m.at, when }];
}
