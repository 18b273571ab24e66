// The parts of a spec that are about calls: patterns, the rules that must hold at matching calls, and assumptions.
import { builderAt } from "./builder.js";
import type { Span } from "./span.js";
import type { Expr } from "./syntax.js";
import type { Clause, Param, Type } from "./type.js";
import { rewrite, walk } from "./walk.js";

/** `"token.{update,delete}"`, perhaps with `in "module"`. */
export interface CallPattern {
  text: string;
  /** A package's specifier, or a tracked file's path from the root. With it, the pattern matches a whole path from its exports. */
  module?: string;
  at: Span;
}

/** `after allowed = await "canEdit"(user, site)`. */
export interface EarlierCall {
  pattern: CallPattern;
  /** The names of its arguments. */
  params: string[];
  /** The name of its result. */
  result?: string;
  awaited: boolean;
  /** The last names of the guards that count only once they are awaited, although the clause does not say so. */
  asyncNames?: string[];
  /** Its source, without the keyword. */
  text: string;
  at: Span;
}

/** What holds at every matching call: a contract's `at`, or the body of a policy. */
export interface CallRule {
  pattern: CallPattern;
  /** The names of its arguments. */
  params: string[];
  when: Clause[];
  after: EarlierCall[];
  must: Precondition[];
  /** Set if the rule is a contract's precondition, checked at its callers. `===` then has its usual meaning. */
  signature?: Param[];
  /** Only a call that breaks the rule on every path to it counts. */
  isLenient?: boolean;
  at: Span;
}

export interface Precondition extends Clause {
  /** The expression's value has to be of this type, rather than truthy. */
  type?: Type;
}

/** What an `assume` says of the outside values that its pattern matches. */
export interface Assumption {
  pattern: CallPattern;
  signature?: { params: Param[]; result: Type };
  /** It is a constant of this type. */
  constant?: Type;
  /** They read `result` and the signature's parameters. */
  ensures: Clause[];
  /** Also true where it is `pure` or `harmless`, which both include it. */
  modifiesNone: boolean;
  pure: boolean;
  harmless: boolean;
}

const rewritten = new WeakMap<Expr, Expr>();

/** Rewrites `===` and `!==` so that NaN equals NaN. In a rule about calls, `===` means "is the same value". */
export function withSameValue(root: Expr): Expr {
  const result =
    rewritten.get(root) ??
    rewrite(root, (expr) => {
      if (expr.kind !== "binary" || (expr.operator !== "===" && expr.operator !== "!==")) return undefined;
      const { local, binary, logical, arrow, not } = builderAt(expr.at);
      const isNaNIn = (name: string): Expr => binary("!==", local(name), local(name));
      const test = logical("||", binary("===", local("a"), local("b")), logical("&&", isNaNIn("a"), isNaNIn("b")));
      const args = [withSameValue(expr.left), withSameValue(expr.right)];
      const same: Expr = { kind: "call", callee: arrow(["a", "b"], test), args, at: expr.at };
      return expr.operator === "===" ? same : not(same);
    });
  rewritten.set(root, result);
  return result;
}

/** Rewrites `a.b` to `a?.b`. In a `when`, a call with no `where` at all must count as one with no `where.teamId`. */
export function withOptionalMembers(root: Expr): Expr {
  return rewrite(root, (expr) => {
    const call = expr.kind === "call" ? expr : undefined;
    const member = call?.callee ?? expr;
    if (member.kind !== "member" || member.object.kind === "global") return undefined;
    const read = { ...member, object: withOptionalMembers(member.object), optional: true };
    const args = call?.args.map((arg) => (arg.kind === "spread" ? arg : withOptionalMembers(arg))) ?? [];
    return { kind: "chain", expr: call ? { ...call, callee: read, args } : read, at: expr.at };
  });
}

/** The patterns of `called(...)` in some syntax, each once. */
export function countedIn(syntax: unknown): CallPattern[] {
  const found = new Map<string, CallPattern>();
  walk(syntax, (expr) => {
    if (expr.kind === "called") found.set(`${expr.pattern.text} ${expr.pattern.module}`, expr.pattern);
  });
  return [...found.values()];
}

/**
 * The `what` of the `unsupported` node that replaces code which slicing left out, because no policy's call depends on
 * it.
 */
export const SLICED_AWAY = "code that has no bearing on the call";
