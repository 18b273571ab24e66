// Makes outside values. Each is one Int that identifies it, with a case for each of the nine kinds of value that it may
// be.
import type { Type } from "../../../ir/type.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { ANY_NUMBER, namedNumber } from "../numbers/arbitrary.js";
import type { Num } from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import { listed } from "../state/sequence.js";
import {
  type Guarded,
  mergeTrails,
  type Name,
  type Root,
  rootsOf,
  type Trail,
  trailFrom,
  unite,
} from "../state/trail.js";
import type { Atom, Input, Obj, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";

export const UNKNOWN: Type = { kind: "unknown" };

const KINDS = ["undefined", "null", "boolean", "number", "string", "bigint", "symbol", "object", "function"] as const;
export type Kind = (typeof KINDS)[number];

export const kindOf = (m: Machine, id: Term): Term =>
  m.bounded(m.symbol("kind", t.INT, [id]), { lo: 0, hi: KINDS.length - 1 });

export const isKind = (m: Machine, id: Term, ...kinds: Kind[]): Term =>
  t.anyOf(kinds.map((kind) => t.eq(kindOf(m, id), t.int(KINDS.indexOf(kind)))));

/** The number that it is, or else the one that it converts to. */
export const numberOf = (m: Machine, id: Term): Num => namedNumber(m, "number of", [id], ANY_NUMBER);
/** The string that it is, or else the one that it converts to. */
export const stringOf = (m: Machine, id: Term): Term => m.symbol("text of", t.STRING, [id]);

export const isOpaque = (atom: Atom): atom is Obj & { input: Input; outside: Outside } =>
  atom.kind === "object" && atom.class === "opaque";

/** The identity of an object that belongs to the outside. */
export function outsideInput(id: Term, type: Type, trail: Trail): Input {
  const isApart = rootsOf(trail).every(({ kind, isFresh, borrowed }) => kind === "answer" && (isFresh || !borrowed));
  return { id, type, root: "", isOutside: true, isApart };
}

type Traits = Pick<Outside, "prototype" | "isAwaited" | "past">;

export function outsideAt(m: Machine, id: Term, trail: Trail, traits: Traits = {}): Outside {
  m.spend(KINDS.length);
  const mergedWith = (test: Term, other: Outside): Outside | undefined => {
    if (traits.prototype || other.prototype || traits.past || other.past) return undefined;
    const isAwaited = traits.isAwaited && other.isAwaited;
    return outsideAt(m, t.ite(test, id, other.id), mergeTrails(test, trail, other.trail), { isAwaited });
  };
  const outside: Outside = { ...traits, id, trail, cases: [], mergedWith };
  const object = (): Obj => ({
    kind: "object",
    serial: ++m.serial,
    class: "opaque",
    proto: traits.prototype ?? v.prototypeNamed("opaque"),
    input: outsideInput(id, UNKNOWN, trail),
    vague: rootsOf(trail).some(({ isUnreadable }) => isUnreadable),
    trail,
    outside,
  });
  const callable = object();
  callable.spread = (self, args) => m.language.callOutside(m, { callee: trail, fn: v.of(callable), self, args });
  callable.call = (self, args) =>
    m.language.callOutside(m, { callee: trail, fn: v.of(callable), self, args: listed(args) });
  const atoms: Record<Kind, Atom> = {
    undefined: { kind: "undefined", outside },
    null: { kind: "null", outside },
    boolean: { kind: "boolean", term: m.symbol("truth of", t.BOOL, [id]), outside },
    number: { kind: "number", num: numberOf(m, id), outside },
    string: { kind: "string", term: stringOf(m, id), outside },
    bigint: { kind: "bigint", term: m.symbol("bigint of", t.INT, [id]), outside },
    symbol: { kind: "symbol", term: m.symbol("symbol of", t.INT, [id]), outside },
    object: object(),
    function: callable,
  };
  outside.cases = KINDS.map((kind) => ({ guard: isKind(m, id, kind), atom: atoms[kind] }));
  return outside;
}

/** The same value, where it is known to be of one kind. */
export function asKind(m: Machine, outside: Outside, kind: Kind): Value {
  m.assume(isKind(m, outside.id, kind));
  return v.of(atomOf(outside, kind));
}

export const atomOf = (outside: Outside, kind: Kind): Atom => outside.cases[KINDS.indexOf(kind)]?.atom as Atom;

export const newRoot = (m: Machine, root: Omit<Root, "serial">): Root => ({ ...root, serial: ++m.serial });

/** A value of which nothing is known, at the start of a tree of its own. */
export function freshOutside(m: Machine, root: Omit<Root, "serial">, names: readonly Name[] = []): Outside {
  return outsideAt(m, m.fresh(root.label, t.INT), trailFrom(newRoot(m, root), names));
}

/** The same value, which is also known by these names. */
export function alsoNamed(m: Machine, value: Value, names: Guarded<Name>): Value {
  if (names.size === 0) return value;
  return v.outsidesIn(value).reduce((renamed, outside) => {
    const trail = { ...outside.trail, names: unite([names, outside.trail.names]) };
    return v.recast(renamed, outside, outsideAt(m, outside.id, trail, outside));
  }, value);
}

/** The outside value that this is, if it can be nothing else. */
export function onlyOutside(value: Value): Outside | undefined {
  const [outside] = v.outsidesIn(value);
  return outside && value.every(({ atom }) => v.isCaseOf(atom, outside)) ? outside : undefined;
}

/** Like `Machine.split`, but it takes all the cases of an outside value at once. */
export function splitOutside(
  m: Machine,
  value: Value,
  onOutside: (outside: Outside, cases: Value) => Value | undefined,
  onOthers: (cases: Value) => Value | undefined,
): Value {
  const [outside] = v.outsidesIn(value);
  if (!outside) return onOthers(value) ?? v.UNDEFINED;
  const own = value.filter(({ atom }) => v.isCaseOf(atom, outside));
  if (own.length === value.length) return onOutside(outside, value) ?? v.UNDEFINED;
  const others = value.filter((one) => !own.includes(one));
  return m.branch(
    t.anyOf(others.map(({ guard }) => guard)),
    () => splitOutside(m, v.pruned(others), onOutside, onOthers),
    () => onOutside(outside, v.pruned(own)),
  );
}
