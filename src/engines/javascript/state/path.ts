// The path condition, and a cheap test of what follows from it without a solver.
//
// After `i < 10`, `decide` answers that `i < 20` is true, so that branch need not be split. It knows the conditions
// that were taken, and an interval for each number. Deciding less only makes terms larger, but whatever it decides must
// really follow.
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import { EVERYTHING, hull, magnitude, nearest, type Range, SAFE } from "../numbers/num.js";

/** A bound that a comparison has put on a term: `other` is its upper or lower limit. */
interface Limit {
  path: Path;
  other: Term;
  upper: boolean;
  strict: boolean;
}

/** Shared by all paths of a run. An item counts only on paths that descend from the one that recorded it. */
interface Knowledge {
  literals: Map<Term, { path: Path; holds: boolean }[]>;
  limits: Map<Term, Limit[]>;
  /** Bounds that hold on every path. */
  ranges: Map<Term, Range>;
}

const MAX_DEPTH = 3;
/** A wider conjunction or disjunction is usually a whole earlier path. It is costly to search, and seldom decided. */
const MAX_NESTED_WIDTH = 12;
const unwrapped = (term: Term): Term => (term.op === "to_real" ? (term.args[0] as Term) : term);

export function append<K, V>(map: Map<K, V[]>, key: K, item: V): void {
  const list = map.get(key);
  if (list) list.push(item);
  else map.set(key, [item]);
}

export class Path {
  /** The whole condition. */
  readonly term: Term;
  private readonly step: Term;
  private readonly chain: Path[];
  private readonly knowledge: Knowledge;
  /** The parts of a condition are shared, so without this each would be looked at many times. */
  private decisions: Map<Term, Term> | undefined;

  constructor(parent?: Path, step: Term = TRUE) {
    this.step = step;
    this.term = parent ? t.and(parent.term, step) : step;
    this.chain = parent ? [...parent.chain, this] : [this];
    this.knowledge = parent?.knowledge ?? { literals: new Map(), limits: new Map(), ranges: new Map() };
    this.learn(step, true);
  }

  and(condition: Term): Path {
    return condition === TRUE ? this : new Path(this, condition);
  }

  /** What this path adds to one of its ancestors. */
  since(ancestor: Path): Term {
    return t.allOf(this.chain.slice(ancestor.chain.length).map((path) => path.step));
  }

  sharedWith(other: Path): Path {
    return this.chain.findLast((path) => other.descendsFrom(path)) as Path;
  }

  descendsFrom(path: Path): boolean {
    return this.chain[path.chain.length - 1] === path;
  }

  declareRange(term: Term, range: Range): void {
    this.knowledge.ranges.set(term, range);
  }

  /** The condition, or a constant if the path settles it. */
  decide(condition: Term, depth: number = MAX_DEPTH): Term {
    if (condition.value !== undefined) return condition;
    if (condition.op === "not") return t.not(this.decide(condition.args[0] as Term, depth));
    const known = this.knowledge.literals.get(condition)?.find(({ path }) => this.descendsFrom(path));
    if (known) return t.bool(known.holds);
    if (depth > 0 && (condition.op === "and" || condition.op === "or")) {
      if (depth < MAX_DEPTH && condition.args.length > MAX_NESTED_WIDTH) return condition;
      const parts = condition.args.map((part) => this.decide(part, depth - 1));
      if (parts.every((part, i) => part === condition.args[i])) return condition;
      return condition.op === "and" ? t.allOf(parts) : t.anyOf(parts);
    }
    if (!isComparison(condition)) return condition;
    this.decisions ??= new Map();
    const decision = this.decisions.get(condition) ?? this.compare(condition);
    this.decisions.set(condition, decision);
    return decision;
  }

  private compare(condition: Term): Term {
    const [a, b] = condition.args.map((side) => this.bounds(side)) as [Range, Range];
    // Bounds are rounded, so two that touch say something only of integers that doubles hold exactly.
    const touching = (x: number, y: number): boolean =>
      x === y && Math.abs(x) <= SAFE && condition.args[0]?.sort === t.INT;
    if (a.lo > b.hi) return FALSE;
    if (a.hi < b.lo) return t.bool(condition.op !== "=");
    if (condition.op === "<=" && touching(a.hi, b.lo)) return TRUE;
    return condition.op === "<" && touching(a.lo, b.hi) ? FALSE : condition;
  }

  /** Bounds on the double nearest to an Int or Real term. */
  bounds(wrapped: Term, depth: number = MAX_DEPTH): Range {
    const term = unwrapped(wrapped);
    if (term.value !== undefined) return { lo: nearest(term.value), hi: nearest(term.value) };
    let { lo, hi } = this.knowledge.ranges.get(term) ?? this.structural(term, depth);
    for (const { path, other, upper, strict } of this.knowledge.limits.get(term) ?? []) {
      if (!this.descendsFrom(path) || (depth <= 0 && other.value === undefined)) continue;
      const limit = this.bounds(other, depth - 2)[upper ? "hi" : "lo"];
      // Between integers, `a < b` means `a <= b - 1`.
      const areIntegers = term.sort === t.INT && other.sort === t.INT;
      const gap = strict && areIntegers && Math.abs(limit) <= SAFE ? 1 : 0;
      if (upper) hi = Math.min(hi, limit - gap);
      else lo = Math.max(lo, limit + gap);
    }
    return { lo, hi };
  }

  /** Bounds that follow from a term's operator and the bounds of its operands. */
  private structural(term: Term, depth: number): Range {
    if (term.op === "str.len") return { lo: 0, hi: Infinity };
    if (depth <= 0 || term.sort !== t.INT || !["+", "-", "ite"].includes(term.op)) return EVERYTHING;
    const [a, b] = term.args.slice(-2).map((arg) => this.bounds(arg, depth - 1)) as [Range, Range?];
    if (!b) return { lo: -a.hi, hi: -a.lo };
    if (term.op === "ite") return hull(a, b);
    const sum = (x: number, y: number, otherwise: number): number =>
      magnitude({ lo: x, hi: y }) <= SAFE ? x + y : otherwise;
    const lo = term.op === "+" ? b.lo : -b.hi;
    const hi = term.op === "+" ? b.hi : -b.lo;
    return { lo: sum(a.lo, lo, -Infinity), hi: sum(a.hi, hi, Infinity) };
  }

  /** Records that a condition is true or false on this path, with what follows for its parts and for bounds. */
  private learn(condition: Term, holds: boolean): void {
    if (condition.value !== undefined) return;
    const [a, b] = condition.args as [Term, Term];
    if (condition.op === "not") {
      this.learn(a, !holds);
      return;
    }
    append(this.knowledge.literals, condition, { path: this, holds });
    if (condition.op === (holds ? "and" : "or")) for (const part of condition.args) this.learn(part, holds);
    if (!isComparison(condition)) return;
    if (condition.op !== "=") {
      // Where `a < b` is false, `b <= a` holds.
      if (holds) this.order(a, b, condition.op === "<");
      else this.order(b, a, condition.op !== "<");
    } else if (holds) {
      this.order(a, b, false);
      this.order(b, a, false);
    } else this.learnUnequal(a, b);
  }

  /** An integer that is at least 0, and is not 0, is above it. The same goes for the other end of its range. */
  private learnUnequal(term: Term, constant: Term): void {
    if (constant.value === undefined || term.sort !== t.INT) return;
    const excluded = Number(constant.value);
    if (!(Math.abs(excluded) <= SAFE)) return;
    const { lo, hi } = this.bounds(term);
    if (lo === excluded) this.order(constant, term, true);
    if (hi === excluded) this.order(term, constant, true);
  }

  private order(lesser: Term, greater: Term, strict: boolean): void {
    const low = unwrapped(lesser);
    const high = unwrapped(greater);
    if (low.value === undefined) append(this.knowledge.limits, low, { path: this, other: high, upper: true, strict });
    if (high.value === undefined) append(this.knowledge.limits, high, { path: this, other: low, upper: false, strict });
  }
}

function isComparison({ op, args }: Term): boolean {
  if (op === "<" || op === "<=") return true;
  const sort = args[0]?.sort;
  return op === "=" && (sort === t.INT || sort === t.REAL);
}
