// Searches and rewrites solver terms. A term's `id` is larger than those of its parts, so a search can skip all older
// terms.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";

const REBUILD: Record<string, (args: [Term, Term, Term]) => Term> = {
  "+": ([a, b]) => t.add(a, b),
  "-": ([a, b]) => (b ? t.sub(a, b) : t.neg(a)),
  "*": ([a, b]) => t.mul(a, b),
  "<": ([a, b]) => t.lt(a, b),
  "<=": ([a, b]) => t.le(a, b),
  "=": ([a, b]) => t.eq(a, b),
  not: ([a]) => t.not(a),
  and: t.allOf,
  or: t.anyOf,
  ite: ([test, yes, no]) => t.ite(test, yes, no),
  to_real: ([a]) => t.toReal(a),
};

export function rebuilt(term: Term, args: Term[]): Term {
  if (args.every((arg, i) => arg === term.args[i])) return term;
  return REBUILD[term.op]?.(args as [Term, Term, Term]) ?? t.apply(term.op, term.sort, args, term.name);
}

export function substituted(root: Term, changes: ReadonlyMap<Term, Term>): Term {
  const oldest = Math.min(...[...changes.keys()].map(({ id }) => id));
  const results = new Map(changes);
  for (const term of t.subterms([root], (sub) => sub.id < oldest || changes.has(sub))) {
    const args = term.args.map((arg) => results.get(arg) ?? arg);
    results.set(term, rebuilt(term, args));
  }
  return results.get(root) ?? root;
}

export function mentions(root: Term, part: Term): boolean {
  return t.subterms([root], (sub) => sub.id < part.id).includes(part);
}

/** Whether a term uses no fresh name made after `serial`, apart from those excepted. Fresh names hold `#serial`. */
export function predates(root: Term, serial: number, except: readonly Term[] = []): boolean {
  return t
    .subterms([root], (sub) => except.includes(sub))
    .every(
      ({ name }) => !name?.includes("#") || [...name.matchAll(/#(\d+)/g)].every(([, made]) => Number(made) <= serial),
    );
}

/** The value of `unknown` at which `pattern`, a sum in which it occurs once, equals `target`. */
export function solvedFor(unknown: Term, pattern: Term, target: Term): Term | undefined {
  if (pattern === unknown) return target;
  const [a, b] = pattern.args as [Term, Term?];
  if (pattern.op !== "+" && pattern.op !== "-") return undefined;
  if (!b) return solvedFor(unknown, a, t.neg(target));
  if (mentions(a, unknown) === mentions(b, unknown)) return undefined;
  const without = (other: Term): Term =>
    target.op === "+" && target.args.includes(other)
      ? (target.args[target.args[0] === other ? 1 : 0] as Term)
      : t.sub(target, other);
  if (mentions(a, unknown)) return solvedFor(unknown, a, pattern.op === "+" ? without(b) : t.add(target, b));
  if (pattern.op === "+") return solvedFor(unknown, b, without(a));
  return solvedFor(
    unknown,
    b,
    target.op === "-" && target.args[0] === a && target.args[1] ? target.args[1] : t.sub(a, target),
  );
}
