// Runs deferred code: a callback that the outside holds, or the rest of an `async` call that nobody awaits at once.
//
// We do not know when such code really runs, so it is executed right away. That is correct on two conditions:
//
// 1. Nothing may see its writes too early. So whatever it writes is exposed, and reads as arbitrary from then on.
// 2. Nothing that it reads may change before it really runs. If the function later writes such a thing, the whole run
// restarts, and this time exposes that thing first.

import type { Fn, Pattern } from "../../../ir/syntax.js";
import * as t from "../../../solver/index.js";
import * as n from "../numbers/num.js";
import { callStack } from "../state/call-stack.js";
import type { Aside, Machine } from "../state/machine.js";
import { concatenated, listed, type Seq } from "../state/sequence.js";
import { Name, type Root } from "../state/trail.js";
import type { Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { arrayView } from "./array-views.js";
import { bookkeepingCell, boundaryOf } from "./boundary.js";
import { counts } from "./call-counts.js";
import { advance, type Exposable, expose, handOver, isExposed } from "./exposure.js";
import { mayMakeWatchedCall } from "./hidden-calls.js";
import type { Tracker } from "./late-accesses.js";
import { existed, isBookkeeping, keyOf, lateCode, siteOf, touchedBy } from "./late-accesses.js";
import { noteMiddleware } from "./self-changing.js";
import { exposeMentioned } from "./stranded.js";
import { exposeShared, step } from "./trace.js";
import { freshOutside } from "./values.js";

const MAX_TRIALS = 8;
const MAX_NESTED_CALLBACKS = 5;

/**
 * Runs some code again and again, each time after exposing more of what it touches, until nothing new has to be
 * exposed. `shared` picks those of its writes that other code could see.
 */
function runUntilStable(
  m: Machine,
  { by, startsLate }: { by: string; startsLate: boolean },
  site: string,
  run: () => Value | undefined,
  shared: (written: Exposable) => boolean,
): { trial: Aside; tracker: Tracker } {
  const timing = m.own(lateCode);
  const exposed = new Set<Exposable>();
  for (let trials = 0; trials < MAX_TRIALS; trials++) {
    const tracker: Tracker = { site, serial: m.serial, isLate: startsLate, reads: new Set(), writes: new Set() };
    const pending = timing.pending.length;
    timing.running.push(tracker);
    let trial: Aside;
    try {
      trial = m.aside(m.state, run);
    } finally {
      timing.running.pop();
    }
    const written = [...tracker.writes].filter((target) => existed(target, tracker) && shared(target));
    const stale = [...tracker.reads].filter((target) => boundaryOf(m).lessons.has(keyOf(tracker, target)));
    const fresh = [...written, ...stale].filter((target) => !exposed.has(target) && !isExposed(m, target.exposure));
    if (fresh.length === 0) return { trial, tracker };
    timing.pending.length = pending;
    for (const target of fresh) {
      exposed.add(target);
      expose(m, target, by);
    }
  }
  return m.giveUp("code that runs later and changes this much");
}

/** A parameter's own name starts a path. So does each property that it is taken apart into. */
function nameOf(pattern: Pattern | undefined): Name {
  if (pattern?.kind === "default") return nameOf(pattern.pattern);
  return new Name(pattern?.kind === "target" && pattern.target.kind === "local" ? [pattern.target.name] : []);
}

type Traits = Pick<Root, "related" | "borrowed" | "isPrismaClient">;

/** Any arguments at all for a function, named after its parameters. */
export function anyArguments(m: Machine, fn: Fn | undefined, kind: Root["kind"], traits: Traits = {}): Seq {
  const any = (pattern: Pattern | undefined, position: number): v.Outside => {
    const name = nameOf(pattern);
    const label = name.text || `argument ${position + 1}`;
    return freshOutside(m, { ...traits, kind: traits.isPrismaClient ? "service" : kind, label }, [name]);
  };
  const params = fn?.params ?? [undefined, undefined, undefined];
  const fixed = listed(params.map((pattern, i) => any(pattern, i).cases));
  noteMiddleware(fixed.items ?? []);
  const rest = fn?.rest && m.content(arrayView(m, any(fn.rest, params.length))).items;
  return rest ? concatenated(fixed, rest) : fixed;
}

/** Lets the outside call a function, any number of times and from now on. Gives the arguments that stand for any. */
export function runCallback(m: Machine, fn: Obj, by: string, traits: Traits = {}): Value[] | undefined {
  const timing = m.own(lateCode);
  const { code } = fn;
  if (boundaryOf(m).comparing) {
    // A comparison runs both sides' callbacks later, against each other.
    exposeShared(m, fn, by);
    if (code && !fn.origin?.loaded) exposeMentioned(m, code.fn, code.scope, by, new Set([fn]));
    return undefined;
  }
  const held = timing.held.get(fn) ?? bookkeepingCell("exposure", v.boolean(false), fn.serial);
  // A module's own function sees none of this call's variables, so only its calls and its arguments can matter.
  const isHandedData = traits.borrowed?.some(({ call }) => !call) || (traits.related?.length ?? 0) > 0;
  const cannotMatter = fn.origin?.loaded && !isHandedData && (!code || !mayMakeWatchedCall(m, code.fn));
  if (cannotMatter || v.truthy(m.storedValue(held)) === t.TRUE) return undefined;
  timing.held.set(fn, held);
  m.write(held, v.boolean(true));
  boundaryOf(m).isObserved = true;
  const isRunning =
    code && (timing.callbacks.includes(code.fn) || m.own(callStack).stack.some((call) => call.fn === code.fn));
  if (code && (isRunning || fn.vague || timing.callbacks.length >= MAX_NESTED_CALLBACKS)) {
    exposeMentioned(m, code.fn, code.scope, `a function that is handed to \`${by}\``);
    return undefined;
  }
  let args = listed([]);
  const run = (): undefined => {
    advance(m);
    args = anyArguments(m, code?.fn, "answer", traits);
    const self = freshOutside(m, { kind: "service", label: "this" }, [new Name(["this"])]).cases;
    const call = (): Value => fn.spread?.(self, args) ?? m.language.call(m, v.of(fn), self, [...(args.items ?? [])]);
    handOver(m, [m.catching(({ kind }) => kind === "throw", call)], { by });
    advance(m);
  };
  if (code) timing.callbacks.push(code.fn);
  try {
    const isShared = (written: Exposable): boolean => !isBookkeeping(written, "outcome") && !isLateCount(m, written);
    const { trial, tracker } = runUntilStable(m, { by, startsLate: true }, siteOf(code?.fn.at ?? m.at), run, isShared);
    const writes = trial.writes.filter(({ target }) => "input" in target);
    // The caller goes on whatever happens in the callback, so it cannot recover from a gap in it.
    const gaps = trial.gaps.map((gap) => ({ ...gap, final: true }));
    m.adopt({ gaps, summaries: trial.summaries, events: trial.events, writes });
    timing.pending.push(tracker);
  } finally {
    if (code) timing.callbacks.pop();
  }
  return [...(args.items ?? [])];
}

const isLateCount = (m: Machine, target: Exposable): boolean => m.own(counts).some(({ late }) => late === target);

/** Runs an `async` call that is not awaited at once. `run` gives its promise, and never throws. */
export function runTask(m: Machine, run: () => Value): Value {
  const lateBefore = m.own(counts).map(({ late }) => m.count(late));
  const { state: before, path } = m;
  const firstStep = v.number(m.count(boundaryOf(m).position));
  // What the task only passes to outside calls is exposed too early, which is safe.
  const isShared = (written: Exposable): boolean =>
    !isBookkeeping(written) && !isLateCount(m, written) && !(written.exposure && handedOn.has(written));
  const handedOn = new Set<Exposable>();
  const start = (): Value => {
    const promise = run();
    for (const target of m.own(lateCode).running.at(-1)?.writes ?? [])
      if (!m.writes.some((write) => !write.handedTo && touchedBy(write.target).includes(target))) handedOn.add(target);
    return promise;
  };
  const options = { by: "an `async` call that is not awaited at once", startsLate: false };
  const { trial, tracker } = runUntilStable(m, options, siteOf(m.at), start, isShared);
  m.adopt(trial);
  const promise = m.join([trial.end]);
  if (trial.losses === 0 && m.path.descendsFrom(path)) m.path = path;
  if (!tracker.isLate) return promise;
  // The steps since its first wait are really taken later, so both sides have to set the same ones aside.
  step(m, "task", [firstStep, promise]);

  // A guard that the task called counts as done only once the task has been awaited.
  const outcomes = [...tracker.writes].filter((target) => isBookkeeping(target, "outcome"));
  const reached = outcomes.map((cell) => m.storedValue(cell));
  for (const cell of outcomes) m.write(cell, (before.store.get(cell) as Value | undefined) ?? cell.initial);
  const lateCalls = m.own(counts).map(({ late }, i) => t.sub(m.count(late).value, lateBefore[i]?.value ?? n.ZERO));
  const finished = bookkeepingCell("outcome", v.boolean(false), ++m.serial);
  const onAwait = (): void => {
    const isFirst = t.not(v.truthy(m.storedValue(finished)));
    for (const [i, cell] of outcomes.entries())
      m.write(cell, v.merge(isFirst, reached[i] as Value, m.storedValue(cell)));
    for (const [i, { late }] of m.own(counts).entries()) {
      const left = t.sub(m.count(late).value, t.ite(isFirst, lateCalls[i] ?? n.ZERO, n.ZERO));
      if (left !== m.count(late).value) m.write(late, v.number(n.whole(left, 0, n.SAFE)));
    }
    m.write(finished, v.boolean(true));
  };
  for (const { atom } of promise) Object.assign(atom, { onAwait });
  m.own(lateCode).pending.push({ ...tracker, finished });
  advance(m);
  return promise;
}
