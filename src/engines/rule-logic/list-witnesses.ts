// Encodes claims about lists of any length without quantifiers.
//
// Each list has a pool of a few symbolic entries. A claim that some entry passes a test adds one entry, its witness. A
// claim about all entries is asserted of each entry in the pool. Every such axiom is true of the real list, so leaving
// one out can lose a proof but never makes a false one. In a model, the entries that are present form a small concrete
// list.
//
// Take `files.some(f => f.big) && files.every(f => !f.big)`. The first claim adds an entry that is present and big. The
// second says that this entry, if present, is not big. Z3 finds the contradiction.
import * as smt from "../../solver/index.js";
import { anyWhole, type Num } from "./numbers.js";
import type { Context, Sym } from "./symbols.js";

type Term = smt.Term;

/** No list in a repository is longer. */
export const MAX_LIST_LENGTH: number = 2 ** 24;
const MAX_ENTRIES = 24;
/** Each pair of sums over one list costs two entries. */
const MAX_COMPARED_SUMS = 4;
const MAX_GENERATIONS = 3;
export const MAX_COPIES = 5000;
const BINARY_PLACES = [1, 2, 4, 8, 16, 32, 64];

export interface Entry {
  present: Term;
  value: Sym;
  /** In a witness, how many entries like this one the list has. */
  copies: Term;
  /** A claim about an entry can add another entry. This counts those steps, so that they can be limited. */
  generation: number;
}

export interface Pool {
  key: string;
  entries: Entry[];
  /** Makes an arbitrary entry. Its type's conditions are assumed only where `present` holds. */
  make(key: string, present: Term): Sym;
}

interface Claim {
  pool: Pool;
  term: Term;
  /** For `some`, whether the entry passes the test. For a sum, the amount that the entry adds. */
  of(entry: Sym): Term;
  generation: number;
  /** How many of the pool's entries it has been asserted of. */
  entriesCovered: number;
  /** The witnesses added so far: `undefined` for the claim itself, and another sum for "this sum exceeds that one". */
  witnessed: Set<Claim | undefined>;
}

// Whether a term stands under an even number of negations, an odd number, or both. Only the first needs a witness.
const POSITIVE = 1;
const NEGATIVE = 2;
const BOTH = 3;

export class Pools {
  readonly #context: Context;
  readonly #claims = new Map<Term, Claim>();
  readonly #polarity = new Map<Term, number>();
  #generation = 0;
  #probes = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Calls `use` on an arbitrary entry that is not added to the pool. Nested probes get different entries. */
  probe<T>(pool: Pool, use: (entry: Sym) => T): T {
    const result = use(pool.make(`${pool.key}[any ${this.#probes++}]`, smt.FALSE));
    this.#probes--;
    return result;
  }

  some(pool: Pool, key: string, test: (entry: Sym) => Term): Term {
    return this.#claim(pool, this.#context.variable(`some ${key}`), test);
  }

  /** Each weight is a whole number from 0 to `most`. */
  sum(pool: Pool, key: string, most: number, weight: (entry: Sym) => Term): Num {
    const total = anyWhole(this.#context, `sum ${key}`, 0, most * MAX_LIST_LENGTH);
    this.#claim(pool, total.term, weight);
    return total;
  }

  #claim(pool: Pool, term: Term, of: Claim["of"]): Term {
    if (!this.#claims.has(term))
      this.#claims.set(term, { pool, term, of, generation: this.#generation, entriesCovered: 0, witnessed: new Set() });
    return term;
  }

  /** Adds the axioms of each claim that the assumptions lead to. */
  close(): void {
    const { assumptions, witnessHints, preferences } = this.#context;
    for (let seen = 0; seen < assumptions.length; ) {
      for (; seen < assumptions.length; seen++) this.#markPolarity(assumptions[seen] as Term, POSITIVE);
      for (const claim of this.#usedClaims()) {
        if (claim.term.sort === smt.BOOL) this.#addAxiomsOfSome(claim);
        else this.#addAxiomsOfSum(claim);
      }
    }
    for (const { pool, term, of } of this.#usedClaims().filter(({ term }) => term.sort === smt.INT)) {
      const shares = pool.entries.map(({ present, value, copies }) =>
        smt.ite(present, this.#times(copies, of(value)), smt.int(0)),
      );
      witnessHints.push(smt.eq(term, shares.reduce(smt.add, smt.int(0))));
      for (const { copies } of pool.entries) {
        witnessHints.push(smt.ge(copies, smt.int(1)), smt.le(copies, smt.int(MAX_COPIES)));
        preferences.short.push(smt.eq(copies, smt.int(1)));
      }
    }
  }

  /**
   * `copies * weight`, kept linear by writing `copies` in binary. Z3 can overrun any budget on a product of variables.
   */
  #times(copies: Term, weight: Term): Term {
    if (weight.value !== undefined) return smt.mul(copies, weight);
    const [test, yes, no] = weight.args as [Term, Term, Term];
    if (weight.op === "ite") return smt.ite(test, this.#times(copies, yes), this.#times(copies, no));
    const digits = BINARY_PLACES.map((place) => ({
      place,
      set: this.#context.variable(`${copies.name} has ${place}`),
    }));
    const scaled = (term: Term): Term =>
      digits.map(({ place, set }) => smt.ite(set, smt.mul(smt.int(place), term), smt.int(0))).reduce(smt.add, term);
    this.#context.witnessHints.push(smt.eq(copies, scaled(smt.int(1))));
    this.#context.preferences.short.push(...digits.map(({ set }) => smt.not(set)));
    return scaled(weight);
  }

  #usedClaims(): Claim[] {
    return [...this.#claims.values()].filter(({ term }) => this.#polarity.has(term));
  }

  #markPolarity(root: Term, polarity: number): void {
    for (const pending: [Term, number][] = [[root, polarity]]; pending.length > 0; ) {
      const [term, wanted] = pending.pop() as [Term, number];
      const known = this.#polarity.get(term) ?? 0;
      if ((known | wanted) === known) continue;
      this.#polarity.set(term, known | wanted);
      const flipped = wanted === BOTH ? BOTH : BOTH - wanted;
      let inner = BOTH;
      if (term.op === "and" || term.op === "or") inner = wanted;
      if (term.op === "not") inner = flipped;
      for (const arg of term.args) pending.push([arg, inner]);
    }
  }

  /** An axiom mentions its own claim, which must not count as a use of it. */
  #axiom(condition: Term, consequence: Term): void {
    const axiom = smt.implies(condition, consequence);
    this.#markPolarity(consequence, POSITIVE);
    this.#polarity.set(axiom, axiom.op === "or" ? BOTH : (this.#polarity.get(axiom) ?? POSITIVE));
    this.#context.assumptions.push(axiom);
  }

  #addAxiomsOfSome(claim: Claim): void {
    const polarity = this.#polarity.get(claim.term) ?? 0;
    if (polarity & POSITIVE) this.#addWitness(claim, undefined, claim.term, claim.of);
    if (polarity & NEGATIVE) this.#assertOfEachEntry(claim, smt.not(claim.term), (entry) => smt.not(claim.of(entry)));
  }

  #addAxiomsOfSum(claim: Claim): void {
    const zero = smt.int(0);
    this.#addWitness(claim, undefined, smt.gt(claim.term, zero), (entry) => smt.gt(claim.of(entry), zero));
    const otherSums = this.#usedClaims().filter(
      (other) => other !== claim && other.pool === claim.pool && other.term.sort === smt.INT,
    );
    for (const other of otherSums.length <= MAX_COMPARED_SUMS ? otherSums : [])
      this.#addWitness(claim, other, smt.gt(claim.term, other.term), (entry) =>
        smt.gt(claim.of(entry), other.of(entry)),
      );
    this.#assertOfEachEntry(claim, smt.TRUE, (entry) => smt.ge(claim.term, claim.of(entry)));
  }

  #addWitness(claim: Claim, otherSum: Claim | undefined, condition: Term, test: (entry: Sym) => Term): void {
    const { pool, witnessed } = claim;
    const generation = Math.max(claim.generation, otherSum?.generation ?? 0) + 1;
    if (witnessed.has(otherSum) || generation > MAX_GENERATIONS || pool.entries.length >= MAX_ENTRIES) return;
    witnessed.add(otherSum);
    const key = `${pool.key}[${pool.entries.length}]`;
    const present = this.#context.variable(`present ${key}`);
    const entry = {
      present,
      value: pool.make(key, present),
      copies: this.#context.variable(`copies ${key}`, smt.INT),
      generation,
    };
    pool.entries.push(entry);
    this.#generation = generation;
    this.#axiom(condition, smt.and(present, test(entry.value)));
  }

  #assertOfEachEntry(claim: Claim, condition: Term, fact: (entry: Sym) => Term): void {
    for (; claim.entriesCovered < claim.pool.entries.length; claim.entriesCovered++) {
      const { present, value, generation } = claim.pool.entries[claim.entriesCovered] as Entry;
      this.#generation = Math.max(generation, claim.generation);
      this.#axiom(condition, smt.implies(present, fact(value)));
    }
  }
}
