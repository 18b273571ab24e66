// Detects ways of never ending that no loop measure would show, such as a promise that is never settled. They make the
// `:ends` obligation unknown.

import * as t from "../../../solver/index.js";
import type { Gap, Machine } from "../state/machine.js";
import { shownName, some, type Trail } from "../state/trail.js";
import type { Value } from "../state/value.js";
import { boundaryOf } from "./boundary.js";
import { mayLoop } from "./reachable-code.js";
import { alwaysSettles } from "./settling.js";

/** The key under which a run keeps these reasons: read them with `m.own(endless)`. */
export const endless = (): Gap[] => [];

/** Records that the function may never end on this path, wherever `when` holds. */
export function noteEndless(m: Machine, reason: string, when: t.Term = t.TRUE): void {
  // `m.origin` is set while a module loads, which is not part of the function.
  if (when === t.FALSE || m.origin) return;
  const help = "If it need not end, say `may hang` in the contract.";
  m.own(endless).push({ reason, help, at: m.at, when: t.and(m.path.term, when) });
}

/** Checks a call of an outside function that wraps tracked code. Calling `memoize(spin)` runs `spin`, which may loop. */
export function noteWrappedCode(m: Machine, callee: Trail): void {
  const loops = some(
    callee.places,
    ({ root, parent }) => !parent && (root.code ?? []).some((code) => mayLoop(boundaryOf(m), code as object)),
  );
  noteEndless(m, `\`${shownName(callee.names)}\` wraps a loop or a recursion that is not followed`, loops);
}

/** Checks `new Promise(executor)`. If the executor may call neither `resolve` nor `reject`, awaiting it may never end. */
export function noteNewPromise(m: Machine, executor: Value = []): void {
  const functions = executor.flatMap(({ atom }) => (atom.kind === "object" && atom.code?.fn) || []);
  if (functions.some((fn) => !alwaysSettles(fn)))
    noteEndless(m, "on some path, this promise is neither resolved nor rejected");
}
