// Ways of never ending that involve the outside, and that no measure of a loop shows. They leave `:ends` unknown.

import * as t from "../../../solver/index.js";
import type { Gap, Machine } from "../state/machine.js";
import { shownName, some, type Trail } from "../state/trail.js";
import type { Value } from "../state/value.js";
import { boundaryOf } from "./boundary.js";
import { mayLoop } from "./reachable-code.js";
import { alwaysSettles } from "./settling.js";

export const endless = (): Gap[] => [];

export function noteEndless(m: Machine, reason: string, when: t.Term = t.TRUE): void {
  if (when === t.FALSE || m.origin) return;
  const help = "If it need not end, say `may hang` in the contract.";
  m.own(endless).push({ reason, help, at: m.at, when: t.and(m.path.term, when) });
}

/** A call of `memoize(spin)` runs `spin`. */
export function noteWrappedCode(m: Machine, callee: Trail): void {
  const loops = some(
    callee.places,
    ({ root, parent }) => !parent && (root.code ?? []).some((code) => mayLoop(boundaryOf(m), code as object)),
  );
  noteEndless(m, `\`${shownName(callee.names)}\` wraps a loop or a recursion that is not followed`, loops);
}

export function noteNewPromise(m: Machine, executor: Value = []): void {
  const functions = executor.flatMap(({ atom }) => (atom.kind === "object" && atom.code?.fn) || []);
  if (functions.some((fn) => !alwaysSettles(fn)))
    noteEndless(m, "on some path, this promise is neither resolved nor rejected");
}
