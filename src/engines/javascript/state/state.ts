// A snapshot of a run, and how two snapshots are joined where their paths meet.
//
// A state has a path condition and two kinds of memory. Variables, and objects that the run made, are in the `store`.
// Objects that existed before the call may be aliases of each other, so writes to them go into a `log`. Reading such an
// object applies each logged write under the condition that its target is that object.

import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import * as n from "../numbers/num.js";
import { type Content, mergeContents } from "./content.js";
import { aliases } from "./equality.js";
import type { Path } from "./path.js";
import type { Exposure } from "./trail.js";
import { type Atom, merge, type Obj, type Origin, pruned, type Value } from "./value.js";

/** A variable. */
export interface Cell {
  kind: "cell";
  serial: number;
  name: string;
  /** What it holds wherever the store says nothing. */
  initial: Value;
  /** Undefined until it is declared. */
  constant?: boolean;
  /** Some path has read it before its declaration. */
  readEarly?: boolean;
  /** Nothing can read it any more. */
  dead?: boolean;
  readOnly?: string;
  origin?: Origin;
  /** Set once some path has let the outside assign it, through a callback. */
  exposure?: Exposure;
  /**
   * For the prover's own records. A `clock` and a `count` of calls only grow. An `exposure` is the `since` of one.
   * An `outcome` says how a call or a task ended, and holds only once that has really happened.
   */
  role?: "clock" | "count" | "exposure" | "outcome";
}

/** Writes to objects that existed before the call, newest first. Any two of those may be the same object. */
export interface Log {
  previous: Log | undefined;
  length: number;
  when: Term;
  /** How many turns the outside had had. */
  time: Term;
  /** How often other calls of the same code had had one. */
  round: Term;
  target: Obj;
  update(content: Content, object: Obj): Content;
  /** When it reaches an object, if that is not just when the object is `target`. */
  reaches?(object: Obj): Term;
  results: Map<Obj, Content>;
}

export type Store = Map<Cell | Obj, Value | Content>;

export interface State {
  path: Path;
  store: Store;
  log: Log | undefined;
}

export interface Outcome {
  state: State;
  value: Value;
}

export function logged(
  previous: Log | undefined,
  write: Pick<Log, "when" | "time" | "round" | "target" | "update" | "reaches">,
): Log {
  return { ...write, previous, length: (previous?.length ?? 0) + 1, results: new Map() };
}

const isTarget = (write: Log) => (object: Obj) => aliases(write.target, object);

export function contentIn({ store, log }: Omit<State, "path">, object: Obj): Content {
  if (!object.input) return (store.get(object) ?? object.initial) as Content;
  const pending: Log[] = [];
  let entry = object.input.old ? undefined : log;
  for (; entry && !entry.results.has(object); entry = entry.previous) pending.push(entry);
  let content = (entry?.results.get(object) ?? object.initial) as Content;
  for (const write of pending.reverse()) {
    const reached = write.target.class === object.class ? (write.reaches ?? isTarget(write))(object) : FALSE;
    const hit = t.and(write.when, reached, t.not(object.isLost?.(write) ?? FALSE));
    if (hit !== FALSE) content = mergeContents(hit, write.update(content, object), content);
    write.results.set(object, content);
  }
  return content;
}

/**
 * A copy of an argument object with an arbitrary identity, so that it shows every write that may have reached its type.
 */
export const standIn = (object: Obj, id: Term): Obj => ({ ...object, input: object.input && { ...object.input, id } });

/** The targets of logged writes that stand for a loop's writes to any number of objects. */
export function scatteredIn({ log }: State): Obj[] {
  const targets: Obj[] = [];
  for (let write = log; write; write = write.previous) if (write.reaches) targets.push(write.target);
  return targets;
}

export function refineNumber(path: Path, num: n.Num): n.Num {
  if (num.known !== undefined) return num;
  const nan = path.decide(num.nan);
  if (num.float) return num;
  const bounds = path.bounds(num.value);
  let lo = Math.max(num.lo, bounds.lo);
  let hi = Math.min(num.hi, bounds.hi);
  const integer = n.isWhole(num) || path.decide(n.hasNoFraction(num)) === t.TRUE;
  if (integer) {
    lo = Math.ceil(lo);
    hi = Math.floor(hi);
  }
  if (lo > hi) return num;
  const minus = lo > 0 || hi < 0 ? FALSE : path.decide(num.minus);
  const value = integer ? t.floor(num.value) : num.value;
  const hasSameRange = lo === num.lo && hi === num.hi;
  const hasSameTerms = nan === num.nan && minus === num.minus && value === num.value;
  if (hasSameRange && hasSameTerms) return num;
  return n.settled({ value, nan, minus, lo, hi, quotient: num.quotient });
}

/** The same value, without what the path rules out. */
export function refine(path: Path, value: Value): Value {
  const narrow = (atom: Atom): Atom => {
    if (atom.kind !== "number") return atom;
    const num = refineNumber(path, atom.num);
    return num === atom.num ? atom : { ...atom, num };
  };
  const [first] = value;
  if (first && value.length === 1) {
    const atom = narrow(first.atom);
    return atom === first.atom ? value : [{ guard: t.TRUE, atom }];
  }
  return pruned(value.map(({ guard, atom }) => ({ guard: path.decide(guard), atom: narrow(atom) })));
}

function mergeLogs(test: Term, first: Log | undefined, second: Log | undefined): Log | undefined {
  const writes: Log[] = [];
  let a = first;
  let b = second;
  while (a !== b) {
    if (a && a.length >= (b?.length ?? 0)) {
      writes.push({ ...a, when: t.and(test, a.when) });
      a = a.previous;
    } else if (b) {
      writes.push({ ...b, when: t.and(t.not(test), b.when) });
      b = b.previous;
    }
  }
  return writes.reduceRight(logged, a);
}

function mergeStores(test: Term, a: State, b: State): Store {
  if (a.store === b.store) return a.store;
  const store: Store = new Map();
  const visit = (_: unknown, place: Cell | Obj): void => {
    if (store.has(place)) return;
    const x = a.store.get(place) ?? place.initial;
    const y = b.store.get(place) ?? place.initial;
    if (x !== y && place.kind === "cell" && place.dead) return;
    // An object that one side does not know was made on the other.
    if (x === y || !x || !y) store.set(place, (x ?? y) as Value | Content);
    else if (place.kind === "cell")
      store.set(place, merge(test, refine(a.path, x as Value), refine(b.path, y as Value)));
    else store.set(place, mergeContents(test, x as Content, y as Content));
  };
  a.store.forEach(visit);
  b.store.forEach(visit);
  return store;
}

/** The two paths must exclude each other. */
export function joined(a: Outcome, b: Outcome): Outcome {
  const shared = a.state.path.sharedWith(b.state.path);
  const test = a.state.path.since(shared);
  const state = {
    path: shared.and(t.or(test, b.state.path.since(shared))),
    store: mergeStores(test, a.state, b.state),
    log: mergeLogs(test, a.state.log, b.state.log),
  };
  if (a.value === b.value) return { state, value: a.value };
  return { state, value: merge(test, refine(a.state.path, a.value), refine(b.state.path, b.value)) };
}

/**
 * Whether something existed when the run was at this serial. An argument's parts did, although they are made on demand.
 */
export const existedAt = (target: Cell | Obj, serial: number): boolean => target.serial <= serial || "input" in target;

/** Whether a module made it as it loaded, and other code may have changed it since. */
export function isModuleState(target: Cell | Obj): boolean {
  const assigned = target.origin?.volatile;
  if (!assigned) return false;
  return target.kind === "cell" ? assigned.has(target.name) : !target.steady && !target.input;
}
