// Counts matching calls, for `called(...)` in a clause.

import type { CallPattern } from "../../../ir/calls.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import * as n from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import type { Cell } from "../state/state.js";
import type { Value } from "../state/value.js";
import * as v from "../state/value.js";
import { counterNamed, plus, someCount } from "./boundary.js";
import { isLate } from "./late-accesses.js";
import { samePattern } from "./names.js";

interface Count {
  pattern: CallPattern;
  made: Cell;
  /** How many of them an unawaited task made. Those may not really have happened yet. */
  late: Cell;
}
export const counts = (): Count[] => [];

function countOf(m: Machine, pattern: CallPattern): Count {
  const known = m.own(counts).find((each) => samePattern(each.pattern, pattern));
  const count = known ?? { pattern, made: counterNamed(pattern.text, "count"), late: counterNamed("late", undefined) };
  if (!known) m.own(counts).push(count);
  return count;
}

const numberIn = (value: Value): n.Num => (v.only(value) as { num: n.Num }).num;

/** The value of `called(pattern)`. */
export function callsSoFar(m: Machine, pattern: CallPattern): Value {
  const { made, late } = countOf(m, pattern);
  const counted = numberIn(m.read(made));
  // Deferred code is executed early here, so any number of further calls may come before it really runs.
  const most = isLate(m) ? plus(counted, someCount(m, m.fresh("between", t.INT))) : counted;
  const unsure = m.count(late);
  if (unsure.known === 0) return v.number(most);
  const missing = someCount(m, m.fresh("unfinished", t.INT)).value;
  return v.number(n.whole(t.max(t.sub(most.value, t.min(missing, unsure.value)), n.ZERO), 0, most.hi));
}

export function count(m: Machine, pattern: CallPattern, when: Term): void {
  const { made, late } = countOf(m, pattern);
  const step = n.whole(t.ite(when, n.ONE, n.ZERO), 0, 1);
  m.write(made, v.number(plus(numberIn(m.read(made)), step)));
  if (isLate(m)) m.write(late, v.number(plus(m.count(late), step)));
}
