// The call boundary. Whatever the prover does not follow is outside: a package, a host global, a service that was
// passed in, module state that can change, or tracked code that it cannot or need not enter. A call to the outside
// may return anything, may fail, may change what it was handed, then or later, and may call back. The run goes on.
//
//     const box = { n: 1 };
//     send(box);      // `box` is exposed at time 0, and the clock moves on to 1
//     return box.n;   // last known at time 0, so it reads as some outside value
//
// Words used in this folder:
//
// - An object is *exposed* once the outside can reach it, usually because it was passed to an outside call.
// - The outside *has a turn* at each outside call and each `await`. The *clock* counts turns.
// - An exposed object is *stale* if the outside has had a turn since we last knew its contents.
// - An *answer* is what an outside call returns.
// - A *place* is where an outside value came from, such as `req.body.id`. Its *trail* is its places and its names.
// - A *lesson* is something that a run found out too late, such as a wrong guess. The run then restarts knowing it.
//
// `values.ts` makes outside values, `exposure.ts` and `contents.ts` track what the outside can reach and has changed,
// `calls.ts` makes a call, `rules.ts` holds it against the spec, `later.ts` runs callbacks and tasks, and `skip.ts`
// covers code that cannot be followed. This file holds what they share during one run.

import type { Assumption, CallPattern, CallRule } from "../../../ir/calls.js";
import type { Expr, Fn, Program } from "../../../ir/syntax.js";
import type { InstanceUse, WrittenNames } from "../../../ir/written-names.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { CodeRange } from "../api.js";
import * as n from "../numbers/num.js";
import type { CallEvent, Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import type { Cell } from "../state/state.js";
import type { Place } from "../state/trail.js";
import type { Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";

/** What the caller of a run says about the outside. */
export interface Settings {
  assumptions: readonly Assumption[];
  /** Each is held against every matching call. */
  rules: readonly CallRule[];
  /** The calls that match the rules by their text, whatever names the run has for their callees. */
  sites?: readonly CodeRange[];
  /** For a policy: its sites and the ways to them. Only code that holds one of these can hide a call. */
  watchedCode?: readonly CodeRange[];
  /** Where the rules' other names are found. */
  ruleScope?: Scope;
  /** The patterns of `called(...)`. */
  counted: readonly CallPattern[];
  /**
   * Two versions are being compared. So that both get the same answers, an answer depends only on the call's position.
   */
  comparing?: boolean;
  /** What earlier runs of the same code found out too late to act on. */
  lessons: Set<string>;
  /** In a comparison: the names of the variables that either side assigns, and the top-level names that both share. */
  assigned?: ReadonlySet<string>;
  unchanged?: ReadonlySet<string>;
  /** In a comparison: what another call of the same code may change during a wait. */
  written?: WrittenNames & InstanceUse;
  /**
   * Even methods such as `.map` on outside data count as outside calls. That is enough if both versions make the same
   * ones.
   */
  isShallow?: boolean;
  /** Told of each call that is not harmless, before it takes effect. */
  onCall?(call: CallEvent): void;
  /** Told of each wait, before it takes effect. */
  onWait?(): void;
  /** Told of each call such as `emit`, which runs listeners before it returns. */
  onEvent?(): void;
  /** When another call may change a typed argument during a wait, and which of its properties if not all. */
  concurrent?(object: Obj): { when: Term; keys?: (key: string | undefined) => boolean };
}

export interface Boundary extends Settings {
  /** The program that is running, for looking into code that is skipped. */
  program?: Program;
  /** The class of `this` and its ancestors, nearest first. */
  classes?: (Expr & { kind: "class" })[];
  /** Counts the writes to outside objects, any of which may be an object that was exposed. */
  outsideWrites: Cell;
  /** Counts the steps, in a comparison. */
  position: Cell;
  /** Something has been exposed, so turns matter. Until then the clock stands still, which keeps loops simple. */
  isObserved: boolean;
  /** A clause of the spec is being evaluated, which makes no outside call and skips nothing. */
  inClause: boolean;
  /** The function that a call is about to make is being looked up. */
  readsCallee: boolean;
  /** The answers so far that may be objects which the function also knows. */
  answers: Place[];
  /** Exposed objects and variables that have been written, so that they may hold something that is still private. */
  rewritten: Set<Cell | Obj>;
  /** The typed arguments that were handed on. */
  exposedArguments: Obj[];
  /** Some call has been given a typed argument. */
  sharesArguments: boolean;
  /**
   * For each call's name, a Boolean for "it changes what it was given". Proofs leave it open; explanations try false.
   */
  suspects: Map<string, Term>;
  used: Set<Assumption>;
  /** The functions that have been run, if some code is watched. */
  entered: Set<Fn>;
  /** This run has added to the lessons, so its results do not count. */
  mustRestart: boolean;
  /** Counts the times that the run has met the outside. */
  meetings: number;
}

export const counterNamed = (name: string, role: Cell["role"]): Cell => ({
  kind: "cell",
  serial: 0,
  name,
  initial: v.number(0),
  role,
});

const create = (): Boundary => ({
  assumptions: [],
  rules: [],
  counted: [],
  lessons: new Set(),
  mustRestart: false,
  outsideWrites: counterNamed("outside writes", "clock"),
  position: counterNamed("position", "clock"),
  isObserved: false,
  inClause: false,
  readsCallee: false,
  answers: [],
  rewritten: new Set(),
  exposedArguments: [],
  sharesArguments: false,
  suspects: new Map(),
  used: new Set(),
  entered: new Set(),
  meetings: 0,
});

export const boundaryOf = (m: Machine): Boundary => m.own(create);

export function configure(m: Machine, settings: Partial<Settings>): void {
  const boundary = Object.assign(boundaryOf(m), settings);
  boundary.isObserved ||= settings.comparing === true;
}

export const containsRange = (outer: CodeRange, inner: CodeRange): boolean =>
  outer.file === inner.file && outer.start <= inner.start && inner.end <= outer.end;

/** No two calls end at the same place. */
export const isAt = (at: CodeRange | undefined, { file, end }: CodeRange): boolean =>
  at?.end === end && at.file === file;

/** Whether the call that is being made is one of a policy's sites. */
export const isAtSite = (m: Machine): boolean => boundaryOf(m).sites?.some((site) => isAt(m.at, site)) === true;

/** Notes that the run depends on the outside, and so has no one concrete result. */
export function meetOutside(m: Machine, what: string): void {
  m.met.add("outside");
  boundaryOf(m).meetings++;
  if (m.strategy.concrete) m.approximate(what);
}

/** Notes something that the run should have known from its start. */
export function learn(m: Machine, lesson: string): void {
  const boundary = boundaryOf(m);
  boundary.mustRestart ||= !boundary.lessons.has(lesson);
  boundary.lessons.add(lesson);
}

/** No run makes 2^53 calls, so a count stays a safe integer. */
export const plus = (a: n.Num, b: n.Num): n.Num =>
  n.whole(t.add(a.value, b.value), a.lo + b.lo, Math.min(a.hi + b.hi, n.SAFE));

export function increment(m: Machine, counter: Cell): void {
  m.write(counter, v.number(plus(m.count(counter), n.constant(1))));
}

/** Some number of calls or turns. */
export const someCount = (m: Machine, term: Term): n.Num => n.whole(m.bounded(term, { lo: 0, hi: n.SAFE }), 0, n.SAFE);

/** The clock plus the number of writes to outside objects, since any such write may hit an exposed object of ours. */
export const momentOf = (m: Machine): n.Num => plus(m.count(m.clock), m.count(boundaryOf(m).outsideWrites));

/**
 * A Boolean for whether the call of this name changes anything. A proof leaves it open, and an explanation tries it
 * false.
 */
export function changeFlag(m: Machine, name: string): Term {
  const { suspects } = boundaryOf(m);
  const flag = suspects.get(name) ?? m.symbol(`changes ${suspects.size}`, t.BOOL);
  suspects.set(name, flag);
  // Both sides of a comparison must agree on it, although they may call it by different names.
  return boundaryOf(m).comparing ? t.TRUE : flag;
}

/** Evaluates a part of the spec. */
export function inClause<T>(m: Machine, run: () => T): T {
  const boundary = boundaryOf(m);
  const before = boundary.inClause;
  boundary.inClause = true;
  try {
    return run();
  } finally {
    boundary.inClause = before;
  }
}

/** A variable for one of the prover's own records. It counts as made at `serial`. */
export const bookkeepingCell = (role: Cell["role"], initial: Value, serial: number): Cell => ({
  kind: "cell",
  serial,
  name: role ?? "",
  initial,
  role,
});
