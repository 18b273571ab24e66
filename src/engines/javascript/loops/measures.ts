// Why a loop or a recursion ends: some measure gets better in every step, and cannot do so for ever.
//
// There are finitely many doubles, so a number that strictly rises or falls is such a measure. A length and a bigint
// also need a bound. Measures combine in order: one that never gets worse accounts for the steps in which it gets
// better, and the next has to account for only the rest. In a binary search `low` never falls, and wherever it does
// not rise, `high` falls.
import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import * as n from "../numbers/num.js";
import type { Machine, Measure } from "../state/machine.js";
import type * as v from "../state/value.js";
import type { Value } from "../state/value.js";

/** A value's size. */
export interface Quantity {
  kind: "number" | "bigint" | "length";
  size: Term;
  /** When the value is of another kind, or NaN. */
  isMissing: Term;
}

function sizeOf(m: Machine, atom: v.Atom): Quantity | undefined {
  if (atom.kind === "number") return { kind: "number", size: atom.num.value, isMissing: atom.num.nan };
  if (atom.kind === "bigint") return { kind: "bigint", size: atom.term, isMissing: FALSE };
  if (atom.kind === "string") return { kind: "length", size: t.str.length(atom.term), isMissing: FALSE };
  if (atom.kind !== "object" || !["Array", "Uint8Array", "Map", "Set"].includes(atom.class)) return undefined;
  const { items, entries } = m.content(atom);
  const size = items?.length ?? entries?.size;
  return size && { kind: "length", size, isMissing: FALSE };
}

/** Of a value with several cases, it takes those of the first kind that has a size. In the others it is missing. */
export function quantityOf(m: Machine, value: Value): Quantity | undefined {
  const sized = value.flatMap(({ guard, atom }) => {
    const quantity = atom.outside && value.length > 1 ? undefined : sizeOf(m, atom);
    return quantity ? [{ guard, ...quantity }] : [];
  });
  const alike = sized.filter(({ kind }) => kind === sized[0]?.kind);
  const last = alike.at(-1);
  if (!last) return undefined;
  const size = alike.slice(0, -1).reduceRight((rest, each) => n.pick(each.guard, each.size, rest), last.size);
  const present = alike.length === value.length && alike.every(({ isMissing }) => isMissing === FALSE);
  const isMissing = present ? FALSE : t.not(t.anyOf(alike.map((each) => t.and(each.guard, t.not(each.isMissing)))));
  return { kind: last.kind, size, isMissing };
}

/** One quantity before and after a step. */
export interface Change {
  before: Quantity;
  after: Quantity;
  /** Fixed terms that it is compared with. */
  bounds: Term[];
}

/** `size` falls, and never below `floor` if there is one. Unless it is a double, it falls by a whole step. */
function falling(sizes: [before: Term, after: Term], isMissing: Term, isDouble: boolean, floor?: Term): Measure {
  const [before, after] = sizes;
  const falls = isDouble ? n.below(after, before) : n.atMost(n.plus(after, n.ONE), before);
  const isAbove = floor ? n.atMost(floor, before) : t.TRUE;
  return { worsens: t.or(isMissing, n.below(before, after)), improves: t.and(t.not(isMissing), falls, isAbove) };
}

/** The measure that a `// @decreases` hint gives. */
export function hintedMeasure(before: Quantity | undefined, after: Quantity | undefined): Measure[] {
  if (!before || before.kind !== after?.kind) return [];
  return [
    falling([before.size, after.size], t.or(before.isMissing, after.isMissing), before.kind === "number", n.ZERO),
  ];
}

const MAX_CHANGES = 6;

const eitherIsMissing = ({ before, after }: Change): Term => t.or(before.isMissing, after.isMissing);

/** The measures that one quantity rises or falls, towards each bound that it may have. */
function measuresOfOne(change: Change, needsBound: boolean): Measure[] {
  const { before, after, bounds } = change;
  const isDouble = before.kind === "number";
  const down = (floor?: Term): Measure => falling([before.size, after.size], eitherIsMissing(change), isDouble, floor);
  const up = (ceiling?: Term): Measure =>
    falling([t.neg(before.size), t.neg(after.size)], eitherIsMissing(change), isDouble, ceiling && t.neg(ceiling));
  if (isDouble && !needsBound) return [up(), down()];
  if (before.kind === "length") return [...bounds.map(up), down(n.ZERO)];
  const limits = [...bounds, n.ZERO];
  return [...limits.map(up), ...limits.map(down)];
}

/** The measure that `a - b` falls towards zero, as `high - low` does in a binary search. */
function measureOfDistance(a: Change, b: Change): Measure {
  const before = n.minus(a.before.size, b.before.size);
  const after = n.minus(a.after.size, b.after.size);
  return falling([before, after], t.or(eitherIsMissing(a), eitherIsMissing(b)), false, n.ZERO);
}

/** The likeliest come first. `areCompared` says which two quantities the step holds against each other. */
export function measuresFrom(all: readonly Change[], areCompared: (a: Change, b: Change) => boolean): Measure[] {
  const changes = all.filter(({ before, after }) => before.kind === after.kind && !t.same(before.size, after.size));
  // A counter that chases a growing array would rise for ever, although no array is taken to outgrow the engine.
  const mayChase = changes.some(({ before }) => before.kind === "length");
  const tried = changes.slice(0, MAX_CHANGES);
  const single = tried.flatMap((change) => measuresOfOne(change, mayChase));
  const distances = tried.flatMap((a) => {
    const partners = changes.filter((b) => a !== b && areCompared(a, b));
    return partners.map((b) => measureOfDistance(a, b));
  });
  return [...single, ...distances];
}

/** Whether a step plainly adds a constant to a number, which needs no solver. */
export function plainlyCounts(changes: readonly Change[]): boolean {
  const counts = ({ before, after }: Change): boolean =>
    before.kind === "number" &&
    after.isMissing === FALSE &&
    after.size.op === "+" &&
    after.size.args[0] === before.size &&
    !!after.size.args[1]?.value;
  const isNoLength = (change: Change): boolean => change.before.kind !== "length";
  return changes.some(counts) && changes.every(isNoLength);
}
