// Decides which of the project's own functions a run enters. One call in a service can lead to thousands of lines that
// the claim does not depend on. Such a function is treated as an outside call instead, and a costly initialiser as an
// outside value.
import { printPattern } from "../../../ir/print.js";
import type { Span } from "../../../ir/span.js";
import type { Fn } from "../../../ir/syntax.js";
import { callStack } from "../state/call-stack.js";
import type { Machine } from "../state/machine.js";
import type { Seq } from "../state/sequence.js";
import { always, Name } from "../state/trail.js";
import type { Obj, Value } from "../state/value.js";
import { boundaryOf, learn } from "./boundary.js";
import { callOutside } from "./calls.js";
import { hideCallsIn, mayMakeWatchedCall } from "./hidden-calls.js";
import { mayLoop } from "./reachable-code.js";
import { mayRecover, skipped } from "./skip.js";

/** Ends a run that has found a function too costly. The next run will not enter it. */
export class TooCostly extends Error {}

/** Skipping a function that may make a call which a clause speaks of leaves that clause in doubt, so it gets more room. */
const WATCHED_FACTOR = 3;

type Helper = Obj & { code: { fn: Fn } };

export function enterOrSkip(m: Machine, helper: Helper, self: Value, args: Seq, enter: () => Value): Value {
  const { depth, maxHelperTerms } = m.strategy;
  const { fn } = helper.code;
  const { stack } = m.own(callStack);
  const isDeep = depth !== undefined && stack.filter(({ isTopLevel }) => isTopLevel).length > depth;
  if (isDeep && mayRecover(m) && !mayMakeWatchedCall(m, fn)) return callUnentered(m, helper, self, args);

  if (stack.length === 0 || m.origin || boundaryOf(m).inClause || maxHelperTerms === undefined) return enter();
  const factor = mayMakeWatchedCall(m, fn) ? WATCHED_FACTOR : 1;
  return unlessCostly(m, "call", fn.at, enter, factor) ?? callUnentered(m, helper, self, args);
}

/** Runs the code, with a limit on the terms that it builds. Returns undefined if an earlier run hit that limit here. */
export function unlessCostly<T>(
  m: Machine,
  kind: "call" | "initialiser",
  at: Span,
  run: () => T,
  factor = 1,
): T | undefined {
  const boundary = boundaryOf(m);
  const { maxHelperTerms } = m.strategy;
  if (maxHelperTerms === undefined || boundary.comparing) return run();
  const allowance = maxHelperTerms * factor;
  const lesson = `the ${kind} at ${at.file}:${at.start} builds over ${allowance} terms`;
  if (boundary.lessons.has(lesson)) {
    m.met.add("costly");
    return undefined;
  }
  const { meetings } = boundary;
  return m.budget.allowing(kind, allowance, run, () => {
    // A claim is likely to depend on what pure code computes.
    if (boundary.meetings === meetings) return;
    learn(m, lesson);
    throw new TooCostly();
  });
}

/** What it is handed goes to code of which nothing is known. */
function callUnentered(m: Machine, { code: { fn }, origin }: Helper, self: Value, args: Seq): Value {
  const label = [...new Set([origin?.name, fn.name])].filter(Boolean).join(".");
  const line = `assume ${printPattern({ text: label, module: fn.at.file })} { modifies none }`;
  const help = `If the contract need not look into it, say in the spec what it does: \`${line}\`.`;
  const mayHang = mayLoop(boundaryOf(m), fn);
  m.own(skipped).push({ reason: `\`${label}\` is too large to follow`, help, at: m.at, when: m.path.term, mayHang });
  hideCallsIn(m, fn, `\`${label}\``, help);
  const names = always([new Name([label], undefined, false, true)]);
  return callOutside(m, { callee: { names, places: new Map() }, self, args, known: { source: "built-in" } });
}
