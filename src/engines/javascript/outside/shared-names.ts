// Models concurrency in a comparison. While the function waits, other code may run. That code may change any field of
// `this` except the injected services. In other objects, it may change the properties that the compared code itself
// writes. So these two lines differ:
//
//     this.total += await price();                  // reads `total` before the wait
//     const n = await price(); this.total += n;     // reads it afterwards, and so may see another value
import { bare } from "../../../ir/bare-type.js";
import type { InstanceUse, WrittenNames } from "../../../ir/written-names.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import * as n from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { type Place, stepInto, type Trail } from "../state/trail.js";
import type { Obj, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { boundaryOf, configure, increment } from "./boundary.js";
import { LIVE_PROPERTY } from "./self-changing.js";
import { onlyOutside, outsideAt } from "./values.js";

export type SharedNames = WrittenNames & InstanceUse;

const hasWaited = (m: Machine): Term => t.lt(n.ZERO, m.count(m.rounds).value);

const isThis = ({ parent, root }: Place): boolean => !parent && root.label === "this";

function isChangedInside({ changedInside }: SharedNames, place: Place): boolean {
  const isField = place.parent !== undefined && isThis(place.parent);
  return isField || changedInside.includes(place.parent ? place.key : place.root.label);
}

function isAssigned({ assigned, injected }: SharedNames, holder: Trail | undefined, name: string): boolean {
  const isField = [...(holder?.places.keys() ?? [])].some(isThis);
  return assigned.includes(name) || (isField && !injected.includes(name));
}

export function shareWrittenNames(m: Machine, written: SharedNames): void {
  const concurrent = ({ trail, input }: Obj): { when: Term; keys?: (key: string | undefined) => boolean } => {
    const places = [...(trail?.places.keys() ?? [])].flatMap(({ holders }) => holders);
    if (places.some((place) => isChangedInside(written, place))) return { when: TRUE };
    const keys = (key: string | undefined): boolean =>
      key === undefined || isAssigned(written, trail, key) || LIVE_PROPERTY.test(key);
    const type = input && bare(input.type);
    const isShared = type?.kind === "object" ? type.properties.some(({ name }) => keys(name)) : false;
    return { when: t.bool(isShared || written.assigned.length > 0), keys };
  };
  configure(m, { written, concurrent, onCall: written.hasListeners ? () => increment(m, m.rounds) : undefined });
}

/** When other code may have changed the outside data at a place. */
export function whenChangedByOthers(m: Machine, place: Place): Term {
  const { written, readsCallee } = boundaryOf(m);
  const isShared = written && !readsCallee && place.holders.some((holder) => isChangedInside(written, holder));
  return isShared ? hasWaited(m) : FALSE;
}

/** What a property of an outside value holds now, given what it would hold if no other code had run. */
export function afterOtherWrites(m: Machine, holder: Outside, name: string | undefined, alone: Value): Value {
  const { written, outsideWrites } = boundaryOf(m);
  if (name === undefined || !written || !isAssigned(written, holder.trail, name)) return alone;
  if (m.count(m.rounds).known === 0) return alone;
  const earlier = onlyOutside(alone)?.id;
  const inputs = [holder.id, m.count(m.rounds).value, earlier ?? m.count(outsideWrites).value];
  const id = m.symbol(`${earlier ? "kept" : "written"} ${name.replace(/\W/g, "_")}`, t.INT, inputs);
  return v.merge(hasWaited(m), outsideAt(m, id, stepInto(holder.trail, name)).cases, alone);
}

/** In a comparison, any object but `this` may have a setter that changes its other properties. */
export const mayHaveSetters = (m: Machine, { trail }: Obj): boolean =>
  boundaryOf(m).comparing === true && ![...(trail?.places.keys() ?? [])].every(isThis);
