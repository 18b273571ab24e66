// Builds Boolean terms: connectives, if-then-else, equality and quantifiers. Each builder simplifies what it can.
import { apply, BOOL, boundVariable, FALSE, type Sort, same, type Term, TRUE } from "./term.js";

export const bool = (value: boolean): Term => (value ? TRUE : FALSE);

export function not(a: Term): Term {
  if (a.value !== undefined) return bool(!a.value);
  return a.op === "not" ? (a.args[0] as Term) : apply("not", BOOL, [a]);
}

/** Longer lists stay nested, so that a growing path condition is not copied at every step. */
const MAX_FLATTENED = 24;

/** Builds `and` or `or`. It flattens, drops duplicates, and simplifies `a && !a` and `a && (a || b)`. */
function connective(op: "and" | "or", terms: readonly Term[]): Term {
  // The constant that decides the result on its own: true for `or`, false for `and`.
  const decisive = op === "or";
  const items = new Set<Term>();
  for (const term of terms) {
    if (term.value === decisive) return bool(decisive);
    if (term.op === op && term.args.length <= MAX_FLATTENED) for (const arg of term.args) items.add(arg);
    else if (term.value === undefined) items.add(term);
  }
  const dual = decisive ? "and" : "or";
  for (const item of items) {
    const negated = item.op === "not" ? (item.args[0] as Term) : undefined;
    if (negated && (items.has(negated) || (negated.op === op && negated.args.every((arg) => items.has(arg)))))
      return bool(decisive);
    if (item.op === dual && item.args.some((arg) => items.has(arg))) items.delete(item);
  }
  const list = [...items].sort((a, b) => a.id - b.id);
  return list.length > 1 ? apply(op, BOOL, list) : (list[0] ?? bool(!decisive));
}

export const allOf = (terms: readonly Term[]): Term => connective("and", terms);
export const anyOf = (terms: readonly Term[]): Term => connective("or", terms);
export const and = (...terms: Term[]): Term => connective("and", terms);
export const or = (...terms: Term[]): Term => connective("or", terms);
export const implies = (a: Term, b: Term): Term => or(not(a), b);

export function conjuncts(term: Term): readonly Term[] {
  if (term === TRUE) return [];
  return term.op === "and" ? term.args : [term];
}

export function ite(test: Term, yes: Term, no: Term): Term {
  if (test.value !== undefined) return test.value ? yes : no;
  if (same(yes, no)) return yes;
  if (test.op === "not") return ite(not(test), no, yes);
  if (yes.op === "ite" && yes.args[0] === test) return ite(test, yes.args[1] as Term, no);
  if (no.op === "ite" && no.args[0] === test) return ite(test, yes, no.args[2] as Term);
  if (yes.sort === BOOL) {
    if (yes.value !== undefined) return yes.value ? or(test, no) : and(not(test), no);
    if (no.value !== undefined) return no.value ? or(not(test), yes) : and(test, yes);
  }
  return apply("ite", yes.sort, [test, yes, no]);
}

/** Identity: for Float64, NaN equals itself and the zeros differ. */
export function eq(a: Term, b: Term): Term {
  if (a.sort !== b.sort) throw new TypeError(`cannot compare ${a.sort} with ${b.sort}`);
  if (same(a, b)) return TRUE;
  if (a.id < b.id) return eq(b, a);
  if (a.value !== undefined) return FALSE;
  if (b.value !== undefined) {
    if (a.sort === BOOL) return b.value ? a : not(a);
    const [test, yes, no] = a.args as [Term, Term, Term];
    if (a.op === "ite" && yes.value !== undefined && no.value !== undefined) return ite(test, eq(yes, b), eq(no, b));
  }
  return apply("=", BOOL, [a, b]);
}

export function quantify(op: "forall" | "exists", variables: readonly Term[], body: Term): Term {
  const used = variables.filter((bound) => body.open.includes(bound));
  return used.length === 0 ? body : apply(op, BOOL, [...used, body]);
}

const quantifier =
  (op: "forall" | "exists") =>
  (sort: Sort, body: (bound: Term) => Term): Term => {
    const bound = boundVariable("k", sort);
    return quantify(op, [bound], body(bound));
  };

export const forall: (sort: Sort, body: (bound: Term) => Term) => Term = quantifier("forall");
