// A policy's site may stand in code that the prover skips, such as a generator or a `for...in` loop. The call is then
// judged by itself, as a callback whose parameters are all the variables that the skipped code declares or assigns.
//
//     for (const key in input) await db.token.delete({ where: { teamId, key } });
//     outside(async (key) => db.token.delete({ where: { teamId, key } }));        // what is judged instead

import type { Span } from "../../../ir/span.js";
import type { Expr, Fn, Pattern } from "../../../ir/syntax.js";
import { namesOf, walk } from "../../../ir/walk.js";
import type { Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import type { Obj } from "../state/value.js";
import * as v from "../state/value.js";
import { boundaryOf, containsRange, isAt } from "./boundary.js";
import { handOver, markExposed } from "./exposure.js";
import { hideCallsIn } from "./hidden-calls.js";
import { mentionsIn } from "./syntax.js";

/** The calls that are being judged in this way. Meeting one of them again would never end. */
export const strandedCalls = (): Set<Expr> => new Set();

/** The key of the places of the calls that a run has judged in this way. */
export const judgedAlone = (): Span[] => [];

/**
 * The watched calls in some skipped code. It gives nothing if there are none, or if some watched place is not a call.
 */
function strandedIn(m: Machine, syntax: object): Expr[] | undefined {
  const { at } = syntax as { at?: Span };
  const places = at && !m.origin ? boundaryOf(m).watchedCode?.filter((place) => containsRange(at, place)) : undefined;
  if (!places?.length) return undefined;
  const calls = places.map((place) => {
    let found: Expr | undefined;
    walk(syntax, (expr) => {
      const isCall = expr.kind === "call" || expr.kind === "new";
      if (isCall && isAt(expr.at, place) && containsRange(place, expr.at)) found ??= expr;
    });
    return found !== syntax && found && !m.own(strandedCalls).has(found) ? found : undefined;
  });
  return calls.every((call) => call !== undefined) ? calls : undefined;
}

function namesBoundIn(part: unknown): string[] {
  if (typeof part !== "object" || part === null) return [];
  if ("kind" in part && part.kind === "target") return namesOf(part as Pattern);
  return Object.entries(part).flatMap(([key, child]) => (key === "at" ? [] : namesBoundIn(child)));
}

/** `syntax` is the skipped code, all of whose variables have been exposed. */
function judgeStranded(m: Machine, calls: Expr[], syntax: object, scope: Scope, what: string): void {
  const bound = new Set([...namesBoundIn(syntax), ...mentionsIn(syntax).assigned]);
  for (const call of calls) {
    const { at } = call;
    const names = [...mentionsIn(call).locals].filter((name) => bound.has(name) || !scope.find(name));
    const params = names.map((name): Pattern => ({ kind: "target", target: { kind: "local", name, at } }));
    // The call may be a link in a chain such as `a?.b().c`.
    const value: Expr = { kind: "chain", expr: call, at };
    const fn: Fn = { params, body: [{ kind: "return", value, at }], arrow: false, async: true, at };
    const made = v.only(m.language.evaluate(m, { kind: "function", fn, at }, scope)) as Obj;
    m.own(judgedAlone).push(at);
    m.own(strandedCalls).add(call);
    try {
      m.language.runCallback(m, made, what);
    } finally {
      m.own(strandedCalls).delete(call);
    }
  }
}

/** Exposes all that some code can reach through the variables that it names, and notes the calls that it may make. */
export function exposeMentioned(
  m: Machine,
  syntax: object,
  scope: Scope,
  what: string,
  seen: Set<Obj> = new Set(),
): void {
  const { locals, assigned, usesThis, bindings } = mentionsIn(syntax);
  const cells = [...locals].flatMap((name) => scope.find(name)?.cell ?? []);
  const values = cells.map((cell) => m.storedValue(cell));
  if (usesThis && scope.frame) values.push(m.storedValue(scope.frame.self));
  for (const cell of cells) if (assigned.has(cell.name) && !cell.constant) markExposed(m, cell, what);
  // A variable that is declared later is read later too, by a function that the code has made.
  for (const cell of cells) if (cell.constant === undefined && cell.initial === v.UNSET) markExposed(m, cell, what);
  const runCallback = (fn: Obj): void => {
    if (seen.has(fn) || !fn.code) return;
    exposeMentioned(m, fn.code.fn, fn.code.scope, what, seen.add(fn));
  };
  const stranded = strandedIn(m, syntax);
  if (!stranded) hideCallsIn(m, syntax, what);
  handOver(m, values, { by: what, runCallback });
  if (bindings.size > 0) boundaryOf(m).isObserved = true;
  if (stranded) judgeStranded(m, stranded, syntax, scope, what);
}
