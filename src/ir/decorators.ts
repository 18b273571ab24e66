// Works out where a decorator comes from, and whether an `assume … harmless` covers it.
import { matchesEnd, matchesWhole } from "./call-pattern.js";
import type { Assumption, CallPattern } from "./calls.js";
import type { Decorator, ExportPath, Expr, Program } from "./syntax.js";

const MAX_INDIRECTION = 6;

/**
 * One of the names that a decorator goes by. `tracked`: it is the project's own code, which only a pattern with `in`
 * can name.
 */
export interface DecoratorName extends ExportPath {
  tracked?: boolean;
}

/** How far the spec's assumptions cover a decorator. */
export interface DecoratorCoverage {
  /** The assumptions that say that it does not change what it decorates. */
  used: Assumption[];
  /**
   * The patterns that would still have to be assumed harmless. If there are none and `isFollowed` is unset, it changes
   * nothing.
   */
  missing: Pick<CallPattern, "text" | "module">[];
  /**
   * It is the project's own code, which the prover has to execute. `missing` then names the assumption that would avoid
   * that.
   */
  isFollowed?: boolean;
}

/**
 * A tracked decorator that only passes on a package's, as in `const Allow = (role) => SetMetadata("role", role)`, is
 * covered by an assumption about either.
 */
export function coverageOfDecorator(
  expr: Expr,
  bindings: Program["bindings"],
  assumptions: readonly Assumption[],
  depth = 0,
): DecoratorCoverage {
  const { root, members, args } = partsOf(expr);
  const names = namesOf(root, bindings).map((name) => ({ ...name, path: [...name.path, ...members] }));
  const assumed = assumptions.find(
    ({ pattern, harmless }) => harmless && names.some((name) => isNamedBy(pattern, name)),
  );
  const [first] = names;
  const missing = first ? [{ text: first.path.join(".") || "default", module: first.module }] : [];
  const inner = (part: Expr): DecoratorCoverage => coverageOfDecorator(part, bindings, assumptions, depth + 1);
  if (root.kind === "outside" && !root.skipped && first?.path.at(-1) === "applyDecorators" && depth < MAX_INDIRECTION) {
    const parts = args.map(inner);
    return {
      used: [...(assumed ? [assumed] : []), ...parts.flatMap(({ used }) => used)],
      missing: [...(assumed ? [] : missing), ...parts.flatMap((part) => part.missing)],
    };
  }
  if (assumed) return { used: [assumed], missing: [] };
  if (root.kind === "outside") return { used: [], missing };
  const passedOn = root.kind === "binding" && members.length === 0 ? madeBy(bindings[root.id], expr) : undefined;
  const behind = passedOn && depth < MAX_INDIRECTION ? inner(passedOn) : undefined;
  if (behind && !behind.isFollowed) return behind;
  return {
    used: [],
    missing: missing.length > 0 ? missing : [{ text: "NAME", module: expr.at.file }],
    isFollowed: true,
  };
}

/** Every decorator of a class and of its members. */
export function decoratorsIn(node: Expr & { kind: "class" }): Decorator[] {
  return [...(node.decorators ?? []), ...node.members.flatMap(({ decorators }) => decorators ?? [])];
}

/** `a.b(x).c(y)` has the root `a`, the members `b` and `c`, and the arguments of its last call. */
export function partsOf(expr: Expr): { root: Expr; members: string[]; args: Expr[] } {
  if (expr.kind === "call") {
    const args = expr.args.map((each) => (each.kind === "spread" ? each.operand : each));
    return { ...partsOf(expr.callee), args };
  }
  if (expr.kind !== "member" || expr.key.kind !== "literal") return { root: expr, members: [], args: [] };
  const { root, members } = partsOf(expr.object);
  return { root, members: [...members, String(expr.key.value)], args: [] };
}

/** What a top-level name gives, if it is an alias, the result of a call, or a factory that only returns one. */
function madeBy(binding: Program["bindings"][string] | undefined, use: Expr): Expr | undefined {
  const value = binding?.stability === "variable" ? undefined : binding?.value;
  if (value?.kind !== "function") return value;
  const [only, ...others] = value.fn.body;
  return use.kind === "call" && only?.kind === "return" && others.length === 0 ? only.value : undefined;
}

function namesOf(root: Expr, bindings: Program["bindings"]): DecoratorName[] {
  const tracked = (name: ExportPath): DecoratorName => ({ ...name, tracked: true });
  if (root.kind === "outside") {
    const own = { module: root.module, path: root.path, tracked: root.skipped !== undefined };
    return [own, ...(root.aliases ?? []).map(tracked)];
  }
  if (root.kind !== "binding") return [];
  const mark = root.id.lastIndexOf("#");
  const name = root.id.slice(mark + 1);
  const own = { module: root.id.slice(0, mark), path: name === "$default" ? [] : [name] };
  return [own, ...(bindings[root.id]?.exportedAs ?? [])].map(tracked);
}

function isNamedBy({ text, module }: CallPattern, name: DecoratorName): boolean {
  if (module !== undefined)
    return module === name.module && matchesWhole(text, name.path.length > 0 ? name.path : ["default"]);
  return !name.tracked && matchesEnd(text, name.path.length > 0 ? name.path : [name.module]);
}
