// Records what callbacks and unawaited tasks read and write. `later.ts` runs such code, and says why this is needed.

import type { Span } from "../../../ir/span.js";
import type { Fn } from "../../../ir/syntax.js";
import * as t from "../../../solver/index.js";
import type { Machine } from "../state/machine.js";
import { type Cell, existedAt } from "../state/state.js";
import { Place } from "../state/trail.js";
import type { Obj } from "../state/value.js";
import * as v from "../state/value.js";
import { boundaryOf, learn } from "./boundary.js";
import type { Exposable } from "./exposure.js";

/** What a callback or a task has read and written since it began to run at an unknown time. */
export interface Tracker {
  site: string;
  serial: number;
  /** A task runs at a known time until it first waits. */
  isLate: boolean;
  reads: Set<Exposable>;
  writes: Set<Exposable>;
  /** True once a task has been awaited, and so reads nothing more. */
  finished?: Cell;
}

export interface LateCode {
  /** The callbacks and tasks that the run is inside. */
  running: Tracker[];
  /** Those that have been run here, but that may really run later. */
  pending: Tracker[];
  callbacks: Fn[];
  /** By function, whether the outside holds it already. */
  held: Map<Obj, Cell>;
}

export const lateCode = (): LateCode => ({
  running: [],
  pending: [],
  callbacks: [],
  held: new Map(),
});

export const siteOf = (at: Span | undefined): string => `${at?.file}:${at?.start}`;

/**
 * Names a variable, an object or a place in a way that the next run will too. Those that share a key are exposed
 * together.
 */
export function keyOf({ site }: Tracker, target: Exposable): string {
  if (target instanceof Place) return `${site} place ${target.label}`;
  if (target.kind === "cell") return `${site} variable ${target.name}`;
  return `${site} object ${target.input ? "argument" : siteOf(target.site as Span | undefined)}`;
}

export const existed = (target: Exposable, { serial }: Tracker): boolean =>
  target instanceof Place ? target.root.serial <= serial : existedAt(target, serial);

/**
 * Whether it is one of the prover's own cells, and not a variable of the code. With `roles`, it must have one of them.
 */
export const isBookkeeping = (target: Exposable, ...roles: Cell["role"][]): target is Cell =>
  "role" in target && (roles.length === 0 || roles.includes(target.role));

export const isLate = (m: Machine): boolean => m.own(lateCode).running.some((tracker) => tracker.isLate);

/** Records a read by each callback or task that may be running late. */
export function noteRead(m: Machine, target: Exposable): void {
  const { running } = m.own(lateCode);
  for (const tracker of running.length > 0 && !boundaryOf(m).readsCallee ? running : [])
    if (tracker.isLate && !isBookkeeping(target) && existed(target, tracker)) tracker.reads.add(target);
}

/** A write to an outside object counts as one to its places. */
export const touchedBy = (target: Exposable): Exposable[] =>
  "input" in target && target.input?.isOutside ? [...(target.trail?.places.keys() ?? [])] : [target];

function readsThatSee({ reads }: Tracker, written: Exposable): Exposable[] {
  if (written instanceof Place)
    return [...reads].filter((read) => read instanceof Place && read.holders.includes(written));
  if ("input" in written) return [...reads].filter((read) => "input" in read);
  return reads.has(written) ? [written] : [];
}

/**
 * Records a write. If a pending callback has read the same thing, it may really see this write, so the next run exposes
 * it.
 */
export function noteWrite(m: Machine, target: Exposable): void {
  const timing = m.own(lateCode);
  if (timing.running.length + timing.pending.length === 0 || isBookkeeping(target, "clock", "exposure")) return;
  for (const written of touchedBy(target)) {
    for (const tracker of timing.running) if (tracker.isLate) tracker.writes.add(written);
    for (const tracker of timing.pending) {
      const isFinished = tracker.finished && v.truthy(m.storedValue(tracker.finished)) === t.TRUE;
      for (const read of isFinished ? [] : readsThatSee(tracker, written)) learn(m, keyOf(tracker, read));
    }
  }
}

/** From here on, every task that is running may really run at any later time. */
export function noteWait(m: Machine): void {
  for (const tracker of m.own(lateCode).running) tracker.isLate = true;
}
