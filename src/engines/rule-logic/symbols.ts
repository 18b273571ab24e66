// The values of a rule's expressions, for every change and repository at once.
//
// INVARIANT: each real state gives every variable a value under which all assumptions hold, and under which each
// symbol is what the evaluator computes. What is not modelled is a variable named by its key, and so may be anything.
import * as smt from "../../solver/index.js";
import type { Pool } from "./list-witnesses.js";
import { Strings } from "./strings.js";

type Term = smt.Term;

/** Symbols with equal keys have equal values. */
export type Sym = { key: string } & (
  | { kind: "boolean"; term: Term }
  | { kind: "string"; term: Term }
  /** An Int within `range`, or a Real in which the infinities lie beyond every double. */
  | { kind: "number"; term: Term; nan: Term; range?: [low: number, high: number] }
  | { kind: "nullish"; value: null | undefined }
  | { kind: "choice"; test: Term; yes: Sym; no: Sym }
  | { kind: "tuple"; items: Sym[] }
  /** The entries of a pool that are `kept`, each seen as `value`. */
  | { kind: "list"; pool: Pool; select(entry: Sym): { kept: Term; value: Sym } }
  | { kind: "object"; field(name: string): Sym | undefined }
  | { kind: "function"; arity: number; apply(args: Sym[]): Sym; summand?(entry: Sym): Sym }
  | { kind: "regex"; pattern: string; flags: string }
  | { kind: "opaque" }
);

/** Looks up a variable's value in a Z3 model. */
export type Model = (variable: Term) => smt.Constant | undefined;

export type Of<Kind extends Sym["kind"]> = Sym & { kind: Kind };

const termKey = (term: Term): string => (term.id === 0 ? JSON.stringify(term.value) : `t${term.id}`);

export const boolean = (term: Term): Of<"boolean"> => ({ kind: "boolean", term, key: termKey(term) });
export const string = (term: Term): Of<"string"> => ({ kind: "string", term, key: termKey(term) });
export const nullish = (value: null | undefined): Sym => ({ kind: "nullish", value, key: String(value) });
export const constantText = (sym: Sym | undefined): string | undefined =>
  sym?.kind === "string" ? (sym.term.value as string | undefined) : undefined;

/** Collects the variables, assumptions and throw conditions of one formula while it is built. */
export class Context {
  readonly assumptions: Term[] = [];
  /**
   * Conditions that are used only to find witnesses. They are not always true, but a model that meets them is likely
   * real.
   */
  readonly witnessHints: Term[] = [];
  /** Conditions that make a witness easy to read: short lists, and ordinary entries. */
  readonly preferences: { short: Term[]; ordinary: Term[] } = { short: [], ordinary: [] };
  readonly variables: Map<string, Term> = new Map();
  readonly strings: Strings = new Strings(this);
  readonly #keys = new Map<string, string>();
  #completes: Term = smt.TRUE;

  /** A short key that is equal exactly when the parts are. */
  key(...parts: string[]): string {
    const text = JSON.stringify(parts);
    const key = this.#keys.get(text) ?? `k${this.#keys.size}`;
    this.#keys.set(text, key);
    return key;
  }

  variable(name: string, sort: smt.Sort = smt.BOOL): Term {
    const term = this.variables.get(`${name} ${sort}`) ?? smt.variable(name, sort);
    this.variables.set(`${name} ${sort}`, term);
    return term;
  }

  /** Records that the expression being encoded throws unless this condition holds. */
  require(condition: Term): void {
    this.#completes = smt.and(this.#completes, condition);
  }

  /** Encodes something, and returns the condition under which it does not throw instead of recording it. */
  attempt<T>(compute: () => T): { value: T; completes: Term } {
    const outer = this.#completes;
    this.#completes = smt.TRUE;
    const value = compute();
    const completes = this.#completes;
    this.#completes = outer;
    return { value, completes };
  }

  /** Only the branch that is taken can throw. */
  branch(test: Term, yes: () => Sym, no: () => Sym): Sym {
    if (test.value !== undefined) return test.value ? yes() : no();
    const a = this.attempt(yes);
    const b = this.attempt(no);
    this.require(smt.ite(test, a.completes, b.completes));
    if (a.value.kind === "boolean" && b.value.kind === "boolean")
      return boolean(smt.ite(test, a.value.term, b.value.term));
    return {
      kind: "choice",
      test,
      yes: a.value,
      no: b.value,
      key: this.key("?", termKey(test), a.value.key, b.value.key),
    };
  }

  /** Applies an operation to each thing that a symbol may be. */
  split(sym: Sym, operation: (plain: Sym) => Sym): Sym {
    if (sym.kind !== "choice") return operation(sym);
    return this.branch(
      sym.test,
      () => this.split(sym.yes, operation),
      () => this.split(sym.no, operation),
    );
  }

  /** The result of an operation that is not modelled. It may throw, too. */
  opaque(...parts: string[]): Sym {
    const key = this.key(...parts);
    const completes = this.variable(`completes ${key}`);
    this.require(completes);
    this.witnessHints.push(completes);
    return { kind: "opaque", key };
  }

  truthy(sym: Sym): Term {
    switch (sym.kind) {
      case "boolean":
        return sym.term;
      case "string":
        return smt.not(this.strings.equal(sym.term, smt.text("")));
      case "number":
        return smt.and(smt.not(sym.nan), smt.not(smt.eq(smt.toReal(sym.term), smt.real(0))));
      case "nullish":
        return smt.FALSE;
      case "choice":
        return smt.ite(sym.test, this.truthy(sym.yes), this.truthy(sym.no));
      case "opaque":
        return this.variable(`truthy ${sym.key}`);
      default:
        return smt.TRUE;
    }
  }

  /** The condition that a symbol is `null` or `undefined`. */
  absent(sym: Sym): Term {
    if (sym.kind === "choice") return smt.ite(sym.test, this.absent(sym.yes), this.absent(sym.no));
    return sym.kind === "opaque" ? this.variable(`absent ${sym.key}`) : smt.bool(sym.kind === "nullish");
  }
}
