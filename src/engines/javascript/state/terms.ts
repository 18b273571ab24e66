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

/** `total - part`, where `(x + part) - part` is written as `x`. */
function without(total: Term, part: Term): Term {
  if (total.op !== "+" || !total.args.includes(part)) return t.sub(total, part);
  const [first, second] = total.args as [Term, Term];
  return first === part ? second : first;
}

/**
 * The value of `unknown` at which `pattern`, a sum in which it occurs once, equals `target`. For the unknown `k`, the
 * pattern `k + 1` and the target `i`, that is `i - 1`.
 */
export function solvedFor(unknown: Term, pattern: Term, target: Term): Term | undefined {
  if (pattern === unknown) return target;
  if (pattern.op !== "+" && pattern.op !== "-") return undefined;
  const [a, b] = pattern.args as [Term, Term?];
  if (!b) return solvedFor(unknown, a, t.neg(target));
  const isInFirst = mentions(a, unknown);
  if (isInFirst === mentions(b, unknown)) return undefined;
  if (pattern.op === "+")
    return isInFirst ? solvedFor(unknown, a, without(target, b)) : solvedFor(unknown, b, without(target, a));
  if (isInFirst) return solvedFor(unknown, a, t.add(target, b));
  // `b` is `a - target`, where `a - (a - x)` is written as `x`.
  const subtracted = target.op === "-" && target.args[0] === a ? target.args[1] : undefined;
  return solvedFor(unknown, b, subtracted ?? t.sub(a, target));
}
