// What is true of the names that execution invents. Each fact holds in every real run, whatever path that takes, so
// leaving one out can lose a proof but never make one. A query gets the facts about the terms that it mentions.
// Statements about every index are instantiated here, so that the solver sees no quantifier.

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
const MAX_ANCHORS = 24;

function headOf(term: Term): string | undefined {
  if (term.op === "call" && term.name !== "round") return term.name;
  return term.op === "str.substr" ? term.op : undefined;
}

export class Facts {
  private readonly plain = new Map<Term, Term[]>();
  private readonly late = new Map<Term, (() => Term[])[]>();
  private readonly universals = new Map<Term, Universal[]>();
  private readonly doubles = new Map<Term, { subject: Term; when: Term[] }>();
  private readonly constants = new Map<number, Term>();

  about(subject: Term, fact: Term): void {
    if (fact !== t.TRUE && subject.value === undefined && !this.plain.get(subject)?.includes(fact))
      append(this.plain, subject, fact);
  }

  /** Facts that depend on what has happened by the time of the query. */
  later(subject: Term, facts: () => Term[]): void {
    append(this.late, subject, facts);
  }

  /** `sample` holds what an instance at the variable `index` reads, which shows what to look for. */
  always(subject: Term, index: Term, sample: Term[], instance: (index: Term) => Term): void {
    const triggers = t
      .subterms(sample, (sub) => sub.id < index.id)
      .filter((sub) => headOf(sub) && mentions(sub, index));
    append(this.universals, subject, { index, triggers, instance: memoised(instance) });
  }

  /** Notes that a term is a double when a condition holds: rounding never crosses it. */
  double(value: Term, when: Term, subject: Term = value): void {
    if (value.value !== undefined) this.constants.set(nearest(value.value), value);
    else this.doubles.set(value, { subject, when: [when, ...(this.doubles.get(value)?.when.slice(-3) ?? [])] });
  }

  /** The facts that bear on these terms. */
  closure(roots: readonly Term[], further: ReadonlyMap<Term, readonly Term[]>): Term[] {
    const about = (term: Term): readonly Term[] => [...(this.plain.get(term) ?? []), ...(further.get(term) ?? [])];
    const facts = new Set<Term>();
    const seen = new Set<Term>();
    let instances = 0;
    for (let round = 0; ; round++) {
      gather([...roots, ...facts], about, seen, facts);
      if (round === ROUNDS) break;
      const before = facts.size;
      const applications = new Map<string | undefined, Term[]>();
      for (const term of seen) if (headOf(term)) append(applications, headOf(term), term);
      for (const subject of [...seen]) {
        for (const produce of this.late.get(subject) ?? []) for (const fact of produce()) facts.add(fact);
        for (const universal of this.universals.get(subject) ?? [])
          for (const index of indicesFor(universal, applications)) {
            const size = facts.size;
            if (instances < MAX_INSTANCES) instances += facts.add(universal.instance(index)).size - size;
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
    const keeps = (x: Term, rounded: Term, y: Term, other: Term): Term =>
      t.and(t.implies(atMost(x, y), atMost(rounded, other)), t.implies(atMost(y, x), atMost(other, rounded)));
    return roundings.flatMap((rounded, i) => {
      const exact = rounded.args[0] as Term;
      const fixed = anchors.filter(([value]) => value !== rounded && (rounded.sort === t.REAL || value.id > 0));
      return [
        ...fixed.map(([value, when]) => t.implies(when, keeps(exact, rounded, value, value))),
        ...roundings.slice(0, i).map((other) => keeps(exact, rounded, other.args[0] as Term, other)),
      ];
    });
  }
}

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
