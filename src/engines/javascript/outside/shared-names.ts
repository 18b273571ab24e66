// While one side of a comparison waits, another call of the same code may run, and change whatever that code writes.
//
//     this.total += await price();                  // reads `total` before the wait
//     const n = await price(); this.total += n;     // reads it afterwards, and so may see another value
import type { WrittenNames } from "../../../ir/written-names.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import * as n from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { type Place, stepInto } from "../state/trail.js";
import type { Obj, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { boundaryOf, configure } from "./boundary.js";
import { onlyOutside, outsideAt } from "./values.js";

const hasWaited = (m: Machine): Term => t.lt(n.ZERO, m.count(m.rounds).value);

const isChangedInside = ({ changedInside }: WrittenNames, place: Place): boolean =>
  changedInside.includes(place.parent ? place.key : place.root.label);

export function shareWrittenNames(m: Machine, written: WrittenNames): void {
  if (written.assigned.length + written.changedInside.length === 0) return;
  const keys = (key: string | undefined): boolean => key === undefined || written.assigned.includes(key);
  const concurrent = ({ trail }: Obj): { when: Term; keys?: typeof keys } => {
    const places = [...(trail?.places.keys() ?? [])].flatMap(({ holders }) => holders);
    if (places.some((place) => isChangedInside(written, place))) return { when: TRUE };
    return { when: t.bool(written.assigned.length > 0), keys };
  };
  configure(m, { written, concurrent });
}

/** When another call may have changed the outside data at a place. */
export function whenChangedByOthers(m: Machine, place: Place): Term {
  const { written, readsCallee } = boundaryOf(m);
  const isShared = written && !readsCallee && place.holders.some((holder) => isChangedInside(written, holder));
  return isShared ? hasWaited(m) : FALSE;
}

/** What a property of an outside value holds now, given what it would hold if no other call had run. */
export function afterOtherWrites(m: Machine, holder: Outside, name: string | undefined, alone: Value): Value {
  const { written, outsideWrites } = boundaryOf(m);
  if (name === undefined || !written?.assigned.includes(name) || m.count(m.rounds).known === 0) return alone;
  const earlier = onlyOutside(alone)?.id;
  const inputs = [holder.id, m.count(m.rounds).value, earlier ?? m.count(outsideWrites).value];
  const id = m.symbol(`${earlier ? "kept" : "written"} ${name.replace(/\W/g, "_")}`, t.INT, inputs);
  return v.merge(hasWaited(m), outsideAt(m, id, stepInto(holder.trail, name)).cases, alone);
}
