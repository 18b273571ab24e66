// Promises. An `async` function runs to its end when it is called. `outside/later.ts` makes that safe where the call
// is not awaited at once.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { noteUse } from "../outside/array-views.js";
import { boundaryOf, increment } from "../outside/boundary.js";
import { advance } from "../outside/exposure.js";
import { failure, failureFlags } from "../outside/failures.js";
import { noteWait } from "../outside/late-accesses.js";
import { runTask } from "../outside/later.js";
import { noteFulfilment } from "../outside/rules.js";
import { finishedPromises, isTracing, traceWait } from "../outside/trace.js";
import { isKind, outsideAt, splitOutside } from "../outside/values.js";
import { waitState } from "../state/call-stack.js";
import type { Machine } from "../state/machine.js";
import { listed } from "../state/sequence.js";
import { refine } from "../state/state.js";
import { rootsOf } from "../state/trail.js";
import * as v from "../state/value.js";
import { type Atom, type Outside, of, type Value } from "../state/value.js";
import { getNamed } from "./properties.js";

/** A promise is stored as two items: whether it is rejected, and its value or its reason. */
export const settledPromise = (m: Machine, value: Value, rejected: boolean): Value =>
  of(m.allocate("Promise", { items: listed([v.boolean(rejected), value]) }));

function noteAwaited(value: Value = []): void {
  for (const root of v.outsidesIn(value).flatMap(({ trail }) => rootsOf(trail))) root.wasAwaited = true;
}

/** Lets other code run, as `await` does. A comparison needs to know what is `awaited`. */
export function waitForOthers(m: Machine, awaited?: Value): void {
  m.own(waitState).waits++;
  noteAwaited(awaited);
  if (isTracing(m)) {
    noteWait(m);
    traceWait(m, awaited, () => {
      if (boundaryOf(m).written) increment(m, m.rounds);
      advance(m);
    });
    return;
  }
  if (!m.origin) boundaryOf(m).onWait?.();
  noteWait(m);
  advance(m);
}

const settlements = (): Map<Outside, { isPromise: Term; rejects: Term; value: Outside }> => new Map();

/** What awaiting an outside value gives. If it is no promise, that is the value itself. */
export function settlementOf(m: Machine, outside: Outside): { isPromise: Term; rejects: Term; value: Outside } {
  const known = m.own(settlements).get(outside);
  if (known) return known;
  const { id, trail } = outside;
  const thenable = (of: Term): Term => m.symbol("is thenable", t.BOOL, [of]);
  const isPromise = t.and(isKind(m, id, "object", "function"), thenable(id));
  const value = outsideAt(m, m.symbol("settled", t.INT, [id]), trail, { isAwaited: true });
  const isAssumedSafe = rootsOf(trail).every(({ neverRejects }) => neverRejects);
  const rejects = isAssumedSafe ? t.FALSE : t.and(isPromise, m.symbol("rejects", t.BOOL, [id]));
  m.facts.about(value.id, t.and(t.not(thenable(value.id)), t.or(isPromise, t.eq(value.id, id))));
  m.own(failureFlags).push(rejects);
  m.own(settlements).set(outside, { isPromise, rejects, value });
  return { isPromise, rejects, value };
}

function resolveOutside(m: Machine, outside: Outside, cases: Value): Value {
  if (outside.isAwaited || outside.prototype) return cases;
  noteUse(m, outside, "promise");
  noteAwaited(cases);
  const { rejects, value } = settlementOf(m, outside);
  const isPassed = rootsOf(outside.trail).every(({ kind }) => kind === "argument");
  m.branch(rejects, () => m.leave("throw", failure(m, m.symbol("reason", t.INT, [outside.id]), isPassed)));
  noteFulfilment(m, outside, value.cases);
  return value.cases;
}

function resolveAtom(m: Machine, atom: Atom): Value {
  if (atom.kind !== "object" || (atom.input && atom.class !== "Promise")) return of(atom);
  if (atom.class !== "Promise") {
    // An object that the outside has changed is still finite data.
    const then = atom.exposure ? v.UNDEFINED : getNamed(m, of(atom), "then");
    const isOwn = (each: Atom): boolean => v.isCallable(each) && !each.outside;
    m.giveUpIf(v.holds(then, isOwn), "an object with a `then` method");
    return of(atom);
  }
  atom.onAwait?.();
  const rejected = m.content(atom).items?.at(t.int(0)) as Value;
  const result = m.content(atom).items?.at(t.int(1)) as Value;
  m.branch(v.truthy(rejected), () => m.leave("throw", refine(m.path, result)));
  noteFulfilment(m, atom, refine(m.path, result));
  return refine(m.path, result);
}

/** What a value settles to, or the throw of its rejection. */
export function resolve(m: Machine, value: Value): Value {
  if (!value.some(({ atom }) => atom.kind === "object")) return value;
  return splitOutside(
    m,
    value,
    (outside, cases) => resolveOutside(m, outside, cases),
    (others) => m.split(others, (atom) => resolveAtom(m, atom)),
  );
}

/** Whether it may be a promise whose work is not part of this run. */
function mayBeUnsettled(value: Value): boolean {
  return value.some(({ atom }) => {
    if (atom.kind !== "object") return false;
    if (atom.class === "Promise") return true;
    return atom.class === "opaque" && atom.outside && !atom.outside.isAwaited && !atom.outside.prototype;
  });
}

/** The promise of running something. `awaited` says that the caller awaits it at once. */
export function promiseOf(m: Machine, run: () => Value, awaited: boolean): Value {
  const adopted = (): Value => {
    const result = run();
    if (mayBeUnsettled(result)) waitForOthers(m, result);
    return resolve(m, result);
  };
  const promise = (): Value =>
    m.catching(
      ({ kind }) => kind === "throw",
      () => settledPromise(m, adopted(), false),
      (error) => settledPromise(m, error, true),
    );
  if (!awaited) return runTask(m, promise);
  const finished = promise();
  for (const { atom } of finished) m.own(finishedPromises).add(atom);
  return finished;
}
