// The trace of one side of a comparison: each call, wait and write that the outside can see is a step.
//
// Two sides behave alike if their steps at each position are alike. The outside then cannot tell them apart, which is
// why both may be given the same answers. An object that leaves the function is named after the step, and the place
// in it, at which it first left. What the outside does to it afterwards is a function of that name and of the clock.
import type { Fn } from "../../../ir/syntax.js";
import { parametersOf } from "../../../ir/walk.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import * as n from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import type { Cell, State } from "../state/state.js";
import type { Atom, Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { bookkeepingCell, boundaryOf, increment } from "./boundary.js";
import { markExposed } from "./exposure.js";
import { mentionsIn } from "./syntax.js";

/**
 * Learnt by one run for the next: the function writes to its arguments, so even an `await` of a plain value is a
 * visible step.
 */
export const WRITES_ARGUMENTS = "writes to its arguments";

/** The key of the cells that hold the name of each object or variable that has left the function. */
const nameCells = (): Map<Cell | Obj, Cell> => new Map();

/** True from a wait until the next step of another kind. */
export const hasWaited = (): Cell => bookkeepingCell("exposure", v.boolean(false), 0);

/** The promises of calls that were awaited at once, and so have nothing left to wait for. */
export const finishedPromises = (): WeakSet<Atom> => new WeakSet();

export const isTracing = (m: Machine): boolean =>
  boundaryOf(m).comparing === true && !m.origin && !boundaryOf(m).inClause;

/** The name of an object or a variable, which is a number. It is `undefined` until that has left the function. */
export function nameIn({ store }: State, m: Machine, target: Cell | Obj): Value {
  const cell = m.own(nameCells).get(target);
  return (cell && (store.get(cell) as Value | undefined)) ?? v.UNDEFINED;
}

/** Module state goes by its top-level name. */
function moduleName(m: Machine, target: Cell | Obj): Term | undefined {
  const isVariable = target.kind === "cell" && target.serial === 0;
  const id = target.kind === "cell" ? isVariable && target.origin?.id : v.bindingOf(target);
  const kind = target.kind === "cell" ? "variable" : target.class;
  return id ? m.symbol(`${kind} ${id.replace(/[#?]/g, "%")}`, t.INT) : undefined;
}

/** The Int that stands for something exposed on both sides. Where it has no name, nothing is known of it. */
export function identityOf(m: Machine, target: Cell | Obj): Term | undefined {
  if (target.origin?.loaded) return moduleName(m, target);
  const cell = m.own(nameCells).get(target);
  const names = cell ? m.storedValue(cell) : v.UNDEFINED;
  const [first, ...others] = names.map(({ guard, atom }) => ({
    guard,
    term: atom.kind === "number" ? atom.num.value : m.fresh("unnamed", t.INT),
  }));
  return cell && first && others.reduce((rest, { guard, term }) => t.ite(guard, term, rest), first.term);
}

/** The variables around a function that it mentions, by name. */
export function capturedBy({ fn, scope }: { fn: Fn; scope: Scope }): Map<string, Cell> {
  const { locals, usesThis } = mentionsIn(fn);
  const own = parametersOf(fn);
  const captured = new Map<string, Cell>();
  for (const name of locals) {
    const cell = own.includes(name) ? undefined : scope.find(name)?.cell;
    if (cell) captured.set(name, cell);
  }
  if (usesThis && fn.arrow && scope.frame) captured.set("this", scope.frame.self);
  return captured;
}

const isOwnObject = (atom: Atom): atom is Obj => atom.kind === "object" && !atom.input && !atom.origin?.loaded;
const storedIn = ({ store }: State, cell: Cell): Value => (store.get(cell) as Value | undefined) ?? cell.initial;

/** Whether a variable may get another value after a function that sees it has left. */
function mayChange(m: Machine, state: State, cell: Cell): boolean {
  const isAssigned = !cell.constant && boundaryOf(m).assigned?.has(cell.name) === true;
  return isAssigned || storedIn(state, cell).some(({ atom }) => atom.kind === "unset");
}

/** The variables through which a function, or one that it can call, shares something that can change. */
export function sharedWith(m: Machine, state: State, fn: Obj): Cell[] {
  const functions = new Set([fn]);
  const cells = new Set<Cell>();
  for (const { code } of functions)
    for (const cell of code ? capturedBy(code).values() : []) {
      if (cell.origin?.loaded) continue;
      const objects = storedIn(state, cell)
        .map(({ atom }) => atom)
        .filter(isOwnObject);
      for (const object of objects) if (object.code) functions.add(object);
      if (mayChange(m, state, cell) || objects.some((object) => !object.code)) cells.add(cell);
    }
  return [...cells];
}

/** Names the objects that leave the function at one step, and all that they hold. */
class Namer {
  readonly #open = new Set<Cell | Obj>();

  constructor(
    readonly m: Machine,
    readonly position: Term,
  ) {}

  value(value: Value, path: string, when: Term): void {
    for (const { guard, atom } of value)
      if (isOwnObject(atom) && !atom.vague) this.target(atom, path, t.and(when, guard));
  }

  target(target: Cell | Obj, path: string, when: Term): void {
    const { m } = this;
    const cell = m.own(nameCells).get(target) ?? bookkeepingCell("exposure", v.UNDEFINED, target.serial);
    m.own(nameCells).set(target, cell);
    const old = m.storedValue(cell);
    const isNew = m.decide(t.and(when, v.holds(old, v.isNullish)));
    if (isNew === t.FALSE || this.#open.has(target)) return;
    m.spend(1);
    const term = m.bounded(m.symbol(`left as ${path}`, t.INT, [this.position]), { lo: 0, hi: n.SAFE });
    m.write(cell, v.merge(isNew, v.number(n.whole(term, 0, n.SAFE)), old));
    this.#open.add(target);
    this.inside(target, path, isNew);
    this.#open.delete(target);
  }

  inside(target: Cell | Obj, path: string, when: Term): void {
    const { m } = this;
    if (target.kind === "cell") {
      this.value(m.storedValue(target), `${path} value`, when);
      return;
    }
    if (target.code) {
      for (const [index, cell] of sharedWith(m, m.state, target).entries())
        this.target(cell, `${path} sees ${index}`, when);
      return;
    }
    const { props, items, entries } = m.storedContent(target) ?? {};
    for (const { key, value, present } of props?.entries ?? [])
      this.value(value, `${path} ${(v.nameOf(key) ?? "").replace(/\W/g, "_")}`, t.and(when, present));
    const listed = [...(items?.items ?? []), ...(entries?.entries.map(({ value }) => value) ?? [])];
    for (const [index, item] of listed.entries()) this.value(item, `${path} ${index}`, when);
  }
}

/** Records a step. Two steps can be alike only if `what` is the same. `written` is what the step has changed. */
export function step(m: Machine, what: string, values: readonly Value[], written?: Cell | Obj): void {
  if (!isTracing(m)) return;
  if (m.probes > 0) m.giveUp("comparing the outside calls that a callback makes for each item of a list");
  const boundary = boundaryOf(m);
  const before = m.state;
  const position = m.count(boundary.position);
  const namer = new Namer(m, position.value);
  for (const [index, value] of values.entries()) namer.value(value, `${index}`, t.TRUE);
  if (written) namer.inside(written, "written", t.TRUE);
  const counters = [m.clock, boundary.outsideWrites].map((counter) => m.count(counter));
  m.events.push({ kind: "step", what, values, written, position, counters, before, after: m.state, at: m.at });
  increment(m, boundary.position);
  m.write(m.own(hasWaited), v.boolean(what === "wait"));
}

/** From now on, whatever a function shares may change at any turn of the outside, and each write to it is a step. */
export function exposeShared(m: Machine, fn: Obj, by: string): void {
  for (const cell of sharedWith(m, m.state, fn).filter((each) => mayChange(m, m.state, each))) {
    cell.readEarly = true;
    markExposed(m, cell, by);
  }
}

/** Records a write as a step, if the outside can see its target. */
export function traceWrite(m: Machine, target: Cell | Obj, isExposed: boolean): void {
  if (!isTracing(m) || "role" in target) return;
  const name = nameIn(m.state, m, target);
  const isNamed = v.holds(name, ({ kind }) => kind === "number");
  if (target.origin?.loaded) {
    const term = moduleName(m, target) ?? m.giveUp(`a write to a part of \`${target.origin.name}\``);
    step(m, "write", [v.bigint(term)], target);
  } else if (isExposed && m.decide(isNamed) !== t.TRUE) {
    const since = target.exposure ? m.storedValue(target.exposure.since) : v.number(0);
    const isSeen = v.holds(since, ({ kind }) => kind === "number");
    m.giveUpIf(t.and(isSeen, t.not(isNamed)), "comparing writes to something that later code may see");
  }
  if (!target.origin?.loaded) m.branch(isNamed, () => void step(m, "write", [name], target));
}

/**
 * Records an `await`, and calls `wait` on the paths where other code gets to run. Awaiting a plain value straight after
 * another wait changes nothing.
 */
export function traceWait(m: Machine, awaited: Value | undefined, wait: () => void): void {
  const isIdle = (atom: Atom): boolean =>
    atom.outside
      ? atom.outside.isAwaited === true
      : !("class" in atom) || atom.class !== "Promise" || m.own(finishedPromises).has(atom);
  const isStrict = boundaryOf(m).lessons.has(WRITES_ARGUMENTS);
  const idle = awaited ? v.holds(awaited, isIdle) : t.FALSE;
  const waitForPromise = (): undefined => {
    step(m, "wait", awaited ? [v.pruned(awaited.filter(({ atom }) => !isIdle(atom)))] : []);
    wait();
  };
  const waitForNothing = (): undefined => {
    if (isStrict) step(m, "wait", []);
    else m.write(m.own(hasWaited), v.boolean(true));
    wait();
  };
  m.branch(
    idle,
    () => m.branch(v.truthy(m.storedValue(m.own(hasWaited))), () => undefined, waitForNothing),
    waitForPromise,
  );
}
