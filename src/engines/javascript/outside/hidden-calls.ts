// Records hidden calls. A hidden call is one that a clause of the spec is about, and that might be made by code which
// the run does not follow. No such clause is proved on a path that has one.

import type { CallPattern } from "../../../ir/calls.js";
import { printPattern } from "../../../ir/print.js";
import type { Span } from "../../../ir/span.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import type { Gap, Machine } from "../state/machine.js";
import { type Guarded, type Name, shownName, some } from "../state/trail.js";
import { boundaryOf, containsRange } from "./boundary.js";
import { leadsToMatch, samePattern } from "./names.js";
import { gatewayFrom, mayCall } from "./reachable-code.js";

/** The patterns whose calls must all be seen. */
export function watchedPatterns(m: Machine): CallPattern[] {
  const { rules, counted } = boundaryOf(m);
  return m.origin ? [] : [...rules.map(({ pattern }) => pattern), ...counted];
}

/** All the patterns of the clauses about calls. */
export function patternsInClauses(m: Machine): CallPattern[] {
  const { rules, counted } = boundaryOf(m);
  return [...rules.flatMap(({ pattern, after }) => [pattern, ...after.map((each) => each.pattern)]), ...counted];
}

export function noteHiddenCall(m: Machine, pattern: CallPattern, when: Term, reason: string, help?: string): void {
  if (when === FALSE) return;
  m.events.push({ kind: "hidden", pattern, when: t.and(m.path.term, when), at: m.at, reason, help });
}

/** Notes the matching calls that code could make with a value of these names. */
export function hideCallsThrough(m: Machine, names: Guarded<Name>, by: string): void {
  for (const pattern of watchedPatterns(m)) {
    const reason = `\`${shownName(names)}\` is handed to \`${by}\`, which may make a call of \`${pattern.text}\` with it`;
    noteHiddenCall(
      m,
      pattern,
      some(names, (name) => leadsToMatch(pattern, name)),
      reason,
    );
  }
}

export function leadsToWatchedCall(m: Machine, names: Guarded<Name>): boolean {
  const { rules, counted } = boundaryOf(m);
  const patterns = [...rules.map(({ pattern }) => pattern), ...counted];
  return [...names.keys()].some((name) => patterns.some((pattern) => leadsToMatch(pattern, name)));
}

/** For a policy: where some code stands, if it holds a site or the way to one. */
function watchedPlace(m: Machine, syntax: object): Span | undefined {
  const { at } = syntax as { at?: Span };
  return at && !m.origin && boundaryOf(m).watchedCode?.some((place) => containsRange(at, place)) ? at : undefined;
}

export function mayMakeWatchedCall(m: Machine, syntax: object): boolean {
  if (watchedPlace(m, syntax)) return true;
  return watchedPatterns(m).some((pattern) => mayCall(boundaryOf(m), syntax, pattern));
}

/** Notes the matching calls that some code which is not followed could make. `what` names that code. */
export function hideCallsIn(m: Machine, syntax: object, what: string, help?: string): void {
  if (boundaryOf(m).watchedCode) {
    // Every other call in that code is a site of its own.
    const code = watchedPlace(m, syntax);
    const reason = `${what} is not followed`;
    for (const pattern of code ? watchedPatterns(m) : [])
      m.events.push({ kind: "hidden", pattern, when: m.path.term, at: m.at, reason, code });
    return;
  }
  for (const pattern of watchedPatterns(m).filter((each) => mayCall(boundaryOf(m), syntax, each))) {
    const reason = `${what} is not followed, and may make a call of \`${pattern.text}\``;
    const gateway = gatewayFrom(boundaryOf(m), syntax, pattern);
    if (!gateway) noteHiddenCall(m, pattern, TRUE, reason, help);
    else {
      const line = `assume ${printPattern({ text: gateway.path.join("."), module: gateway.module })} { modifies none }`;
      const advice = `If that makes no such call, say so in the spec: \`${line}\`.`;
      noteHiddenCall(m, pattern, TRUE, `${reason} through \`${gateway.path.join(".")}\``, advice);
    }
  }
}

/** The places at which code that was not followed may have made a call of one of these patterns. */
export function hiddenCalls(m: Machine, patterns: readonly CallPattern[]): Gap[] {
  const hidden = m.events.filter((event) => event.kind === "hidden");
  return hidden.filter((event) => patterns.some((pattern) => samePattern(pattern, event.pattern)));
}
