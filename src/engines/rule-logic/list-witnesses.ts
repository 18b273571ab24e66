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
/** How long a chain of witnesses may be, where each is added for a claim about the one before. */
const MAX_GENERATIONS = 3;
export const MAX_COPIES = 5000;
/** The place values in which `#timesInBinary` writes a number of copies. */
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

/** A `some` or a sum over one list. Its `term` is a variable that only the axioms give a meaning. */
interface Claim {
  pool: Pool;
  term: Term;
  /** For `some`, whether the entry passes the test. For a sum, the amount that the entry adds. */
  termFor(entry: Sym): Term;
  generation: number;
  /** How many of the pool's entries it has been asserted of. */
  entriesCovered: number;
  /** The witnesses added so far: `undefined` for the claim itself, and another sum for "this sum exceeds that one". */
  witnessed: Set<Claim | undefined>;
}

// A term's polarity says whether it stands under an even number of negations, an odd number, or both. A positive `some`
// needs a witness. A negative one is a claim about all entries. The values are bits, so `|` combines them.
const POSITIVE = 1;
const NEGATIVE = 2;
const BOTH = 3;

/** The polarity that a term passes on to its arguments. */
function polarityOfArguments(term: Term, polarity: number): number {
  if (term.op === "and" || term.op === "or") return polarity;
  if (term.op === "not" && polarity === POSITIVE) return NEGATIVE;
  if (term.op === "not" && polarity === NEGATIVE) return POSITIVE;
  return BOTH;
}

export class Pools {
  readonly #context: Context;
  readonly #claims = new Map<Term, Claim>();
  readonly #polarity = new Map<Term, number>();
  /** The generation of the entry under test. A claim that the test makes inherits it. */
  #generation = 0;
  #probeDepth = 0;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Calls `use` on an arbitrary entry that is not added to the pool. Nested probes get different entries. */
  probe<T>(pool: Pool, use: (entry: Sym) => T): T {
    const result = use(pool.make(`${pool.key}[any ${this.#probeDepth++}]`, smt.FALSE));
    this.#probeDepth--;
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

  #claim(pool: Pool, term: Term, termFor: Claim["termFor"]): Term {
    if (!this.#claims.has(term))
      this.#claims.set(term, {
        pool,
        term,
        termFor,
        generation: this.#generation,
        entriesCovered: 0,
        witnessed: new Set(),
      });
    return term;
  }

  /** Adds the axioms of each claim that the assumptions lead to. */
  close(): void {
    this.#addAllAxioms();
    const sums = this.#usedClaims().filter(({ term }) => term.sort === smt.INT);
    for (const sum of sums) this.#addHintsOfSum(sum);
  }

  /** An axiom is an assumption too, and may use further claims. So this repeats until a pass adds nothing. */
  #addAllAxioms(): void {
    const { assumptions } = this.#context;
    let marked = 0;
    while (marked < assumptions.length) {
      for (; marked < assumptions.length; marked++) this.#markPolarity(assumptions[marked] as Term, POSITIVE);
      for (const claim of this.#usedClaims()) {
        if (claim.term.sort === smt.BOOL) this.#addAxiomsOfSome(claim);
        else this.#addAxiomsOfSum(claim);
      }
    }
  }

  /**
   * Asks for a model in which the pool's entries, with their copies, add up to the sum. This is a hint and not an
   * axiom, because the real list may have entries that the pool lacks.
   */
  #addHintsOfSum({ pool, term, termFor }: Claim): void {
    const { witnessHints, preferences } = this.#context;
    const shares = pool.entries.map(({ present, value, copies }) =>
      smt.ite(present, this.#times(copies, termFor(value)), smt.int(0)),
    );
    const total = shares.reduce(smt.add, smt.int(0));
    witnessHints.push(smt.eq(term, total));
    for (const { copies } of pool.entries) {
      witnessHints.push(smt.ge(copies, smt.int(1)), smt.le(copies, smt.int(MAX_COPIES)));
      preferences.short.push(smt.eq(copies, smt.int(1)));
    }
  }

  /** `copies * weight`, kept linear because Z3 can overrun any budget on a product of variables. */
  #times(copies: Term, weight: Term): Term {
    const isConstant = weight.value !== undefined;
    if (isConstant) return smt.mul(copies, weight);
    if (weight.op === "ite") {
      const [test, yes, no] = weight.args as [Term, Term, Term];
      return smt.ite(test, this.#times(copies, yes), this.#times(copies, no));
    }
    return this.#timesInBinary(copies, weight);
  }

  /** Writes `copies - 1` in binary. With 6 copies, the product is `weight + 1 * weight + 4 * weight`. */
  #timesInBinary(copies: Term, weight: Term): Term {
    const digits = BINARY_PLACES.map((place) => ({
      place,
      isSet: this.#context.variable(`${copies.name} has ${place}`),
    }));
    const timesCopies = (term: Term): Term => {
      const multiples = digits.map(({ place, isSet }) => smt.ite(isSet, smt.mul(smt.int(place), term), smt.int(0)));
      return multiples.reduce(smt.add, term);
    };
    this.#context.witnessHints.push(smt.eq(copies, timesCopies(smt.int(1))));
    this.#context.preferences.short.push(...digits.map(({ isSet }) => smt.not(isSet)));
    return timesCopies(weight);
  }

  /** The claims that occur in an assumption. The others need no axioms. */
  #usedClaims(): Claim[] {
    return [...this.#claims.values()].filter(({ term }) => this.#polarity.has(term));
  }

  /** Records the polarity of a term and of every term inside it. */
  #markPolarity(root: Term, rootPolarity: number): void {
    const pending: [Term, number][] = [[root, rootPolarity]];
    while (pending.length > 0) {
      const [term, polarity] = pending.pop() as [Term, number];
      const known = this.#polarity.get(term) ?? 0;
      const combined = known | polarity;
      if (combined === known) continue;
      this.#polarity.set(term, combined);
      const inner = polarityOfArguments(term, polarity);
      for (const arg of term.args) pending.push([arg, inner]);
    }
  }

  /** Assumes that the condition implies the consequence. */
  #addAxiom(condition: Term, consequence: Term): void {
    const axiom = smt.implies(condition, consequence);
    this.#markPolarity(consequence, POSITIVE);
    // The condition mentions the axiom's own claim, which must not count as a use of it. Recording the axiom as
    // already marked keeps `#markPolarity` from looking inside.
    const polarity = axiom.op === "or" ? BOTH : (this.#polarity.get(axiom) ?? POSITIVE);
    this.#polarity.set(axiom, polarity);
    this.#context.assumptions.push(axiom);
  }

  #addAxiomsOfSome(claim: Claim): void {
    const polarity = this.#polarity.get(claim.term) ?? 0;
    if (polarity & POSITIVE) this.#addWitness(claim, undefined, claim.term, claim.termFor);
    if (polarity & NEGATIVE)
      this.#assertOfEachEntry(claim, smt.not(claim.term), (entry) => smt.not(claim.termFor(entry)));
  }

  #addAxiomsOfSum(claim: Claim): void {
    const zero = smt.int(0);
    // A positive sum has an entry with a positive weight.
    this.#addWitness(claim, undefined, smt.gt(claim.term, zero), (entry) => smt.gt(claim.termFor(entry), zero));
    const otherSums = this.#usedClaims().filter(
      (other) => other !== claim && other.pool === claim.pool && other.term.sort === smt.INT,
    );
    const comparedSums = otherSums.length <= MAX_COMPARED_SUMS ? otherSums : [];
    // If this sum exceeds another, some entry adds more to this one than to the other.
    for (const other of comparedSums) {
      const addsMore = (entry: Sym): Term => smt.gt(claim.termFor(entry), other.termFor(entry));
      this.#addWitness(claim, other, smt.gt(claim.term, other.term), addsMore);
    }
    // No weight is negative, so the sum is at least the weight of each entry.
    this.#assertOfEachEntry(claim, smt.TRUE, (entry) => smt.ge(claim.term, claim.termFor(entry)));
  }

  /** Adds an entry that is present and passes the test whenever the condition holds. */
  #addWitness(claim: Claim, otherSum: Claim | undefined, condition: Term, test: (entry: Sym) => Term): void {
    const { pool, witnessed } = claim;
    const generation = Math.max(claim.generation, otherSum?.generation ?? 0) + 1;
    if (witnessed.has(otherSum)) return;
    const isOverLimit = generation > MAX_GENERATIONS || pool.entries.length >= MAX_ENTRIES;
    if (isOverLimit) return;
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
    this.#addAxiom(condition, smt.and(present, test(entry.value)));
  }

  /** Asserts the fact, under the condition, of each entry that the claim has not yet covered. */
  #assertOfEachEntry(claim: Claim, condition: Term, fact: (entry: Sym) => Term): void {
    for (; claim.entriesCovered < claim.pool.entries.length; claim.entriesCovered++) {
      const { present, value, generation } = claim.pool.entries[claim.entriesCovered] as Entry;
      this.#generation = Math.max(generation, claim.generation);
      this.#addAxiom(condition, smt.implies(present, fact(value)));
    }
  }
}
