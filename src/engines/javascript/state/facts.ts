// Keeps the facts about the fresh terms that a run makes, such as the range of a length. Each fact holds in every real
// run, so leaving one out can lose a proof but never makes a false one. A query gets only the facts about the terms
// that it mentions.
//
// A statement about every index is instantiated here, so that Z3 sees no quantifier. If it speaks of `item(xs, k)` and
// the query mentions `item(xs, i + 1)`, it is stated for `k = i + 1`. This is a simple form of E-matching.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { atMost, nearest, ZERO } from "../numbers/num.js";
import { append } from "./path.js";
import { memoised } from "./sequence.js";
import { mentions, solvedFor } from "./terms.js";

interface Universal {
  index: Term;
  /** The applications that mention `index`: an instance is made for each like term in the query. */
  triggers: Term[];
  instance(index: Term): Term;
}

const ROUNDS = 3;
const MAX_INSTANCES = 400;
const MAX_ORDERED_ROUNDINGS = 12;
/** An anchor is a term that is known to be a double, so that no rounding can cross it. */
const MAX_ANCHORS = 24;

/** The function that a term applies, if it is one that can trigger an instance. */
function headOf(term: Term): string | undefined {
  if (term.op === "call" && term.name !== "round") return term.name;
  return term.op === "str.substr" ? term.op : undefined;
}

export class Facts {
  private readonly bySubject = new Map<Term, Term[]>();
  private readonly deferred = new Map<Term, (() => Term[])[]>();
  private readonly universals = new Map<Term, Universal[]>();
  private readonly doubles = new Map<Term, { subject: Term; when: Term[] }>();
  private readonly constants = new Map<number, Term>();

  /** Records a fact that is needed whenever a query mentions `subject`. */
  about(subject: Term, fact: Term): void {
    if (fact !== t.TRUE && subject.value === undefined && !this.bySubject.get(subject)?.includes(fact))
      append(this.bySubject, subject, fact);
  }

  /** Facts that depend on what has happened by the time of the query. */
  later(subject: Term, facts: () => Term[]): void {
    append(this.deferred, subject, facts);
  }

  /**
   * Records that `instance` holds of every index. The triggers are taken from `sample`, its terms at the variable
   * `index`.
   */
  always(subject: Term, index: Term, sample: Term[], instance: (index: Term) => Term): void {
    const triggers = t
      .subterms(sample, (sub) => sub.id < index.id)
      .filter((sub) => headOf(sub) && mentions(sub, index));
    append(this.universals, subject, { index, triggers, instance: memoised(instance) });
  }

  /** Notes that a term is a double when a condition holds: rounding never crosses it. */
  double(value: Term, when: Term, subject: Term = value): void {
    if (value.value !== undefined) this.constants.set(nearest(value.value), value);
    else {
      const earlier = this.doubles.get(value)?.when.slice(-3) ?? [];
      this.doubles.set(value, { subject, when: [when, ...earlier] });
    }
  }

  /**
   * The facts that bear on these terms, and on the terms of those facts in turn. `further` has more facts, by subject.
   */
  closure(roots: readonly Term[], further: ReadonlyMap<Term, readonly Term[]>): Term[] {
    const about = (term: Term): readonly Term[] => [...(this.bySubject.get(term) ?? []), ...(further.get(term) ?? [])];
    const facts = new Set<Term>();
    const seen = new Set<Term>();
    let instances = 0;
    for (let round = 0; ; round++) {
      gather([...roots, ...facts], about, seen, facts);
      if (round === ROUNDS) break;
      const before = facts.size;
      const applications = byHead(seen);
      for (const subject of [...seen]) {
        for (const produce of this.deferred.get(subject) ?? []) for (const fact of produce()) facts.add(fact);
        for (const universal of this.universals.get(subject) ?? [])
          for (const index of indicesFor(universal, applications)) {
            if (instances >= MAX_INSTANCES) break;
            const instance = universal.instance(index);
            if (!facts.has(instance)) instances++;
            facts.add(instance);
          }
      }
      if (facts.size === before) break;
    }
    return [...facts, ...this.monotonicity(seen)].filter((fact) => fact !== t.TRUE);
  }

  /** Rounding keeps order, and leaves a double as it is. */
  private monotonicity(seen: Set<Term>): Term[] {
    const roundings = [...seen].filter((term) => term.op === "call" && term.name === "round");
    if (roundings.length === 0 || roundings.length > MAX_ORDERED_ROUNDINGS) return [];
    const anchors: [Term, Term][] = [...this.constants.values()]
      .slice(-MAX_ANCHORS / 2)
      .map((value) => [value, t.TRUE]);
    for (const [value, { subject, when }] of this.doubles)
      if (seen.has(subject) && anchors.length < MAX_ANCHORS) anchors.push([value, t.anyOf(when)]);
    const keepsOrder = (x: Term, rounded: Term, y: Term, other: Term): Term =>
      t.and(t.implies(atMost(x, y), atMost(rounded, other)), t.implies(atMost(y, x), atMost(other, rounded)));
    return roundings.flatMap((rounded, i) => {
      const exact = rounded.args[0] as Term;
      const fixed = anchors.filter(([value]) => value !== rounded && (rounded.sort === t.REAL || value.id > 0));
      return [
        ...fixed.map(([value, when]) => t.implies(when, keepsOrder(exact, rounded, value, value))),
        ...roundings.slice(0, i).map((other) => keepsOrder(exact, rounded, other.args[0] as Term, other)),
      ];
    });
  }
}

function byHead(terms: Set<Term>): Map<string | undefined, Term[]> {
  const applications = new Map<string | undefined, Term[]>();
  for (const term of terms) if (headOf(term)) append(applications, headOf(term), term);
  return applications;
}

/** The indices at which a universal statement's triggers match applications in the query. */
function indicesFor({ index, triggers }: Universal, applications: Map<string | undefined, Term[]>): Term[] {
  const found = new Map<unknown, Term>();
  const mayEqual = (a: Term, b: Term): boolean => t.same(a, b) || (a.args.length > 0 && b.args.length > 0);
  for (const trigger of triggers) {
    const position = trigger.args.findIndex((arg) => mentions(arg, index));
    for (const { args } of applications.get(headOf(trigger)) ?? []) {
      if (args[position]?.sort !== t.INT) continue;
      if (!trigger.args.every((arg, i) => i === position || (args[i] && mayEqual(arg, args[i])))) continue;
      const solution = solvedFor(index, trigger.args[position] as Term, args[position]);
      if (solution) found.set(solution.value ?? solution, solution);
    }
  }
  return found.size > 0 ? [...found.values()] : [ZERO];
}

/** Adds the parts of the roots to `seen`, and what is known about those to `facts`, until no fact brings a new term. */
function gather(roots: Term[], about: (term: Term) => readonly Term[], seen: Set<Term>, facts: Set<Term>): void {
  // Making an instance can add facts about terms that were seen before.
  let pending = [...roots, ...[...seen].flatMap(about)];
  for (const fact of pending.slice(roots.length)) facts.add(fact);
  while (pending.length > 0) {
    const terms = t.subterms(pending, (term) => term.id === 0 || seen.has(term));
    for (const term of terms) seen.add(term);
    pending = terms.flatMap(about);
    for (const fact of pending) facts.add(fact);
  }
}
