// Runs a loop. It is unrolled for as long as the strategy allows. After that it is either summarised by invariants, or
// cut off with a gap, in which case the run can still find a counterexample but no proof.
import type { Span } from "../../../ir/span.js";
import type { Hint } from "../../../ir/syntax.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { tightened } from "../language/arrays.js";
import { type Num, ONE, whole } from "../numbers/num.js";
import type { Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import { lengthOf, type Seq } from "../state/sequence.js";
import { number, only, UNDEFINED, type Value } from "../state/value.js";
import { summarise } from "./summary.js";

export interface Loop {
  at: Span | undefined;
  hints?: Hint[];
  /** Where the hints' names are found. */
  scope?: Scope;
  /** Runs one iteration. The loop ends when this leaves by a `break`, a `return` or a `throw`. */
  step(): void;
  /** A bound on the number of iterations, where one is known beforehand. */
  most?: number;
  /** The length of the sequence that it goes through, in the present state. */
  length?(): Term;
}

/** Iterations that do not branch are cheap, but each one may make a term longer. */
const MAX_PLAIN_ITERATIONS = 1_100;

/** The loops of this run that have already failed to unroll, so that it is not tried again. */
const tooLong = (): Set<unknown> => new Set();

/** Whether the loop ended within the limits. */
function unroll(m: Machine, loop: Loop, limit: number): boolean {
  let branching = 0;
  let plain = 0;
  const ended = !m.attempt(() => {
    while (branching <= limit && (plain < MAX_PLAIN_ITERATIONS || m.strategy.concrete)) {
      const { path } = m;
      m.spend(1);
      loop.step();
      if (m.path === path) plain++;
      else branching++;
    }
    return undefined;
  });
  if (branching > 1 && ended) m.met.add("unrolled");
  return ended;
}

export function repeat(m: Machine, loop: Loop): never {
  const { unroll: limit, summarise: maySummarise } = m.strategy;
  if (!maySummarise) {
    // A loop that has a small bound of its own is followed to its end.
    if (unroll(m, loop, loop.most !== undefined && loop.most <= 16 ? Math.max(limit, 17) : limit)) return m.end();
    return m.gap({ reason: `the loop may run more than ${limit} times`, at: loop.at, cut: true });
  }
  if (!m.own(tooLong).has(loop.at) && (loop.most ?? 0) <= limit) {
    let ended = false;
    const attempt = (): undefined => {
      ended = unroll(m, loop, loop.hints?.length ? 0 : limit);
      return ended ? m.end() : undefined;
    };
    const trial = m.aside(m.state, attempt);
    if (ended) {
      m.adopt(trial);
      return m.end();
    }
    m.own(tooLong).add(loop.at);
  }
  return summarise(m, loop);
}

/** Runs `visit` on each index of a sequence that may change meanwhile. */
export function countUp(
  m: Machine,
  items: () => Seq,
  context: Pick<Loop, "hints" | "scope">,
  visit: (index: Term) => void,
): Value {
  const counter = m.cell("index", number(0));
  const { at } = m;
  const step = (): void => {
    const { num } = only(m.read(counter)) as { num: Num };
    const length = lengthOf(tightened(m, items()));
    m.operands.push({ op: "compare", a: num, b: length });
    m.branch(num.lo >= length.hi ? t.TRUE : t.not(t.lt(num.value, length.value)), () =>
      m.leave("break", UNDEFINED, counter),
    );
    visit(num.value);
    m.write(counter, number(whole(t.add(num.value, ONE), num.lo + 1, Math.min(num.hi + 1, length.hi))));
  };
  const first = tightened(m, items());
  try {
    return m.catching(
      ({ label }) => label === counter,
      () =>
        repeat(m, { ...context, at, step, length: () => items().length, most: first.items ? undefined : first.most }),
    );
  } finally {
    counter.dead = true;
  }
}
