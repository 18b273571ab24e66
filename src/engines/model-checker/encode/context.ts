// What encoding an expression needs besides its operands: the path that is being taken, fresh names, and how strings
// are represented.
//
// It also collects two kinds of side condition. `fail` notes where the expression throws, as `hold.until` does when
// `hold` is null. `gap` notes where the encoding cannot say what happens, as for `filter` on a list of more than 8
// elements. Each is recorded under the current path, so `hold !== null && hold.until > 0` never throws.
import type { Span } from "../../../ir/span.js";
import {
  and,
  anyOf,
  type Constant,
  FALSE,
  INT,
  int,
  type Sort,
  STRING,
  subterms,
  type Term,
  TRUE,
  text,
  variable,
} from "../../../solver/index.js";
import { type Atom, restrict, union, type Value } from "./value.js";

/** Where `condition` holds, the encoding says nothing about the expression. A proof must show that it never does. */
export interface Gap {
  condition: Term;
  what: string;
  at: Span;
}

export interface Effects {
  throws: Term;
  gaps: Gap[];
}

export const anyGap = (gaps: Gap[]): Term => anyOf(gaps.map(({ condition }) => condition));

/** Thrown by an encoding that numbers its strings, on meeting an operation that looks inside one. */
export class NeedsText extends Error {}

export class Context {
  /** Strings that are only compared are numbered: the Horn solver knows integers, and not strings. */
  readonly stringSort: Sort;
  /** The numbers that the workflow names. A rounded result stays on the same side of each as the exact result. */
  readonly namedNumbers: number[];
  /** Whether any input is a `number`, which unlike an `int` has JavaScript's limits. */
  hasDoubles = false;
  /**
   * Whether a quantifier's body is being encoded. One fresh variable cannot stand there for a value that varies by
   * element.
   */
  quantified = false;
  /** The variable that stands for each exact result, rounded. It means something only with this context's definitions. */
  readonly roundings: Map<Term, Term> = new Map();
  at: Span;
  private path: Term = TRUE;
  private effects: { throws: Term[]; gaps: Gap[] } = { throws: [], gaps: [] };
  private readonly strings: string[] = [""];
  private readonly definitions = new Map<Term, { fact: Term; ideal: Term }>();
  private serial = 0;

  constructor(strings: "numbered" | "text", namedNumbers: number[], at: Span) {
    this.stringSort = strings === "text" ? STRING : INT;
    this.namedNumbers = namedNumbers;
    this.at = at;
  }

  name(hint: string): string {
    return `${hint}.${this.serial++}`;
  }

  /**
   * A new variable of which only `fact` is known, which some value must satisfy. `ideal` is a stronger condition, such
   * as "no rounding happened", under which a model is more likely to replay.
   */
  define(hint: string, sort: Sort, describe: (term: Term) => { fact: Term; ideal: Term }): Term {
    const term = variable(this.name(hint), sort);
    this.definitions.set(term, describe(term));
    return term;
  }

  /** The definitions that these terms depend on. */
  definitionsIn(terms: readonly Term[]): { fact: Term; ideal: Term }[] {
    const found: { fact: Term; ideal: Term }[] = [];
    const seen = new Set<Term>();
    for (let roots = terms; roots.length > 0 && this.definitions.size > 0; ) {
      const inner = subterms(roots, (term) => seen.has(term));
      for (const term of inner) seen.add(term);
      const definitions = inner.flatMap((term) => this.definitions.get(term) ?? []);
      found.push(...definitions);
      roots = definitions.map(({ fact }) => fact);
    }
    return found;
  }

  /** The term of a string atom. */
  string(atom: Atom): Term {
    return "term" in atom ? atom.term : this.literal((atom as { value: string }).value);
  }

  literal(value: string): Term {
    if (this.stringSort === STRING) return text(value);
    if (!this.strings.includes(value)) this.strings.push(value);
    return int(this.strings.indexOf(value));
  }

  /** The term of a string atom, for an operation that looks at its characters. */
  characters(atom: Atom): Term {
    if (this.stringSort !== STRING) throw new NeedsText();
    return this.string(atom);
  }

  /** Reads the strings of one model: a number that stands for no literal gets a short name of its own. */
  stringReader(): (value: Constant | undefined) => string {
    const invented = new Map<unknown, string>();
    let count = 0;
    return (value) => {
      if (typeof value === "string") return value;
      let name = this.strings[Number(value)] ?? invented.get(value);
      while (name === undefined) {
        const candidate = (10 + count++).toString(36);
        if (!this.strings.includes(candidate)) name = candidate;
      }
      invented.set(value, name);
      return name;
    };
  }

  /** Runs `work` on the path on which `guard` holds too. */
  under(guard: Term, work: () => Value): Value {
    const { path, at } = this;
    this.path = and(path, guard);
    const value = this.path === FALSE ? [] : work();
    this.path = path;
    this.at = at;
    return value;
  }

  /** Applies an operation to each case of a value. */
  cases(value: Value, operation: (atom: Atom) => Value): Value {
    const results = value.flatMap(({ guard, atom }) => {
      const result = this.under(guard, () => operation(atom));
      return restrict(result, guard);
    });
    return union(results);
  }

  /** Runs `work` on a path of its own, and hands back what it may throw or leave out. */
  isolated<T>(work: () => T): Effects & { value: T } {
    const { path, effects, at } = this;
    this.path = TRUE;
    this.effects = { throws: [], gaps: [] };
    const value = work();
    const { throws, gaps } = this.effects;
    this.path = path;
    this.effects = effects;
    this.at = at;
    return { value, throws: anyOf(throws), gaps };
  }

  fail(condition: Term = TRUE): Value {
    this.effects.throws.push(and(this.path, condition));
    return [];
  }

  gap(what: string, where: Term = TRUE, at: Span = this.at): Value {
    const condition = and(this.path, where);
    if (condition !== FALSE) this.effects.gaps.push({ condition, what, at });
    return [];
  }
}
