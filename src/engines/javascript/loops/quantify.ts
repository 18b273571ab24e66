// Makes statements about every element of an array of unknown length, for `every`, `map`, `find` and the like.
//
// No quantifier reaches Z3. "A test holds of all indices" is written as "the first index at which it fails is the
// length". `state/facts.ts` then states that of each index which a query mentions.
import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import { arbitraryValue } from "../inputs/fresh.js";
import { ZERO } from "../numbers/num.js";
import type { Aside, Machine } from "../state/machine.js";
import { inside, memoised } from "../state/sequence.js";
import { existedAt } from "../state/state.js";
import { merge, NOTHING, type Value } from "../state/value.js";

/** What a callback gives at one index, provided that `when` holds. */
export interface Instance {
  when: Term;
  value: Value;
  /** When it throws there instead. */
  throws: Term;
}

export interface Lifted {
  at(index: Term): Instance;
  /** Throws what the callback does, where a condition holds. The condition must imply that it throws at some index. */
  throwIf(condition: Term): void;
}

export type Test = (index: Term) => { when: Term; holds: Term };

/** The first index below `length` at which the test holds, or else `length`, on the path `path`. */
export function firstIndex(m: Machine, length: Term, test: Test, path: Term = m.path.term): Term {
  const first = m.fresh("first", t.INT);
  const there = test(first);
  const found = t.implies(t.and(t.lt(first, length), there.when), there.holds);
  m.facts.about(
    first,
    t.implies(t.and(path, t.le(ZERO, length)), t.and(t.le(ZERO, first), t.le(first, length), found)),
  );
  m.facts.always(first, first, [there.when, there.holds], (index) => {
    const { when, holds } = test(index);
    return t.not(t.and(path, inside(index, t.min(first, length)), when, holds));
  });
  return first;
}

/** Whether something holds of each index below `length`. */
export function forAll(m: Machine, length: Term, holds: (index: Term) => Term, path: Term = m.path.term): Term {
  if (length.value !== undefined && Number(length.value) <= 0) return t.TRUE;
  return t.le(
    length,
    firstIndex(m, length, (index) => ({ when: t.TRUE, holds: t.not(holds(index)) }), path),
  );
}

/**
 * Runs `body` for one arbitrary index. If it writes to nothing that already exists, the order of its runs does not
 * matter, and the result can give its value at any index on demand. Otherwise it returns nothing. Set `stops` if the
 * caller may end before the last index; the caller must then call `throwIf` itself.
 */
export function lift(m: Machine, length: Term, body: (index: Term) => Value, stops: boolean): Lifted | undefined {
  const from = m.state;
  const { serial, at } = m;
  const run = (index: Term, speculative: boolean): Aside => {
    const start = { ...from, path: from.path.and(inside(index, length)) };
    const inRange = (): Value => {
      m.at = at;
      return start.path.term === FALSE ? m.abandon() : body(index);
    };
    return m.aside(start, inRange, speculative);
  };
  const trial = run(m.fresh("k", t.INT), m.speculative);
  if (trial.writes.some(({ target }) => existedAt(target, serial))) return undefined;
  m.met.add("summarised");
  m.adopt({ gaps: trial.gaps, summaries: trial.summaries, events: trial.events });
  const instance = memoised((index): Instance => {
    const made = m.serial;
    const { end, gaps, exits } = run(index, true);
    if (end) m.publish(end.state, made, "an element of an array of unknown length that a callback made");
    // The trial's gaps will be proved unreachable for every index. At any other gap, the value is arbitrary.
    const unforeseen = t.anyOf(
      gaps.filter((gap) => !trial.gaps.some(({ reason }) => reason === gap.reason)).map(({ when }) => when),
    );
    const value =
      unforeseen === FALSE ? end?.value : merge(unforeseen, arbitraryValue(m, "result"), end?.value ?? NOTHING);
    return {
      when: end?.state.path.term ?? FALSE,
      value: value ?? NOTHING,
      throws: t.anyOf(exits.map(({ state }) => state.path.term)),
    };
  });
  const throwIf = (condition: Term): void => {
    if (trial.exits.length === 0) return;
    m.branch(condition, () => {
      const { path } = m;
      const error = m.join(trial.exits);
      m.path = path.and(m.path.since(from.path));
      return m.leave("throw", error);
    });
  };
  if (trial.exits.length > 0 && !stops) {
    const throws = m.fresh("throws", t.BOOL);
    m.facts.about(throws, t.implies(throws, t.anyOf(trial.exits.map(({ state }) => state.path.term))));
    const neverThrows = forAll(m, length, (index) => t.not(instance(index).throws));
    m.know(throws, t.or(throws, neverThrows));
    throwIf(throws);
  }
  return { at: instance, throwIf };
}

const definitions = (): Map<string, string> => new Map();

/**
 * Gives a name to the function of an index that `step` computes, by running it on a placeholder. Two steps that give
 * equal terms get the same name, so Z3 sees them as one function. Returns nothing if the terms depend on anything else
 * that varies.
 */
export function probe(
  m: Machine,
  step: (index: Term) => Term[] | undefined,
): { name: string; index: Term; terms: Term[] } | undefined {
  const index = m.symbol(`probe${m.probes}`, t.INT);
  m.probes++;
  let terms: Term[] | undefined;
  try {
    terms = step(index);
  } finally {
    m.probes--;
  }
  if (!terms || t.subterms(terms).some(({ name }) => name?.includes("?"))) return undefined;
  const key = terms.map((term) => (term.id > 0 ? term.id : t.print([], [term]).terms)).join();
  const known = m.own(definitions);
  if (!known.has(key)) known.set(key, m.freshName("fold"));
  return { name: known.get(key) as string, index, terms };
}
