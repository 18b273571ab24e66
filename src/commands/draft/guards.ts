// Finds the conditions under which a function's guard clauses throw, and writes them as spec expressions. For `if (qty
// < 1) throw …`, that is `qty < 1`.
import { builderAt } from "../../ir/builder.js";
import { GLOBALS } from "../../ir/library.js";
import { printExpr } from "../../ir/print.js";
import type { Expr, Fn, Pattern, Program, Statement } from "../../ir/syntax.js";
import type { Param } from "../../ir/type.js";
import { freeLocals, rewrite, substitute, walk } from "../../ir/walk.js";

/** The kinds of expression that the spec language has. */
const SPEC_EXPRESSION_KIND =
  /^(literal|bigint|template|local|this|global|member|call|chain|unary|binary|logical|conditional|array|function|regex)$/;

type Declaration = Statement & { kind: "declare" };

/** Maps a function's local variables to expressions over the parameter names that its contract uses. */
export class SpecNames {
  readonly #known = new Map<string, Expr>();
  readonly #bindings: Program["bindings"];

  constructor(fn: Fn, params: Param[], { bindings }: Program) {
    this.#bindings = bindings;
    const names = params.map(({ name }) => name).filter((name) => name !== "this");
    for (const [index, pattern] of [...fn.params, fn.rest].entries()) {
      const name = names[index];
      if (pattern && name !== undefined) this.#bind(pattern, { kind: "local", name, at: fn.at });
    }
  }

  /** Whether the constant's value can be written in a spec. If so, later expressions may use it. */
  declare({ constant, pattern, value }: Declaration): boolean {
    const translated = constant && value && this.translate(value);
    if (translated) this.#bind(pattern, translated);
    return !!translated;
  }

  /** Lets a constant keep its own name, which the clause then has to bind. */
  keep({ constant, pattern }: Declaration): string | undefined {
    if (!constant || pattern.kind !== "target" || pattern.target.kind !== "local") return undefined;
    this.#known.set(pattern.target.name, pattern.target);
    return pattern.target.name;
  }

  /** The expression in the contract's terms, or undefined if a spec cannot express it. */
  translate(written: Expr): Expr | undefined {
    if ([...freeLocals(written)].some((name) => !this.#known.has(name))) return undefined;
    const expr = rewrite(substitute(written, this.#known), (inner) => {
      const binding = inner.kind === "binding" ? this.#bindings[inner.id] : undefined;
      return binding?.stability === "fixed" && binding.value.kind !== "function" ? binding.value : undefined;
    });
    let fits = true;
    walk(expr, (inner) => {
      fits &&= SPEC_EXPRESSION_KIND.test(inner.kind) && (inner.kind !== "global" || GLOBALS.has(inner.name));
      fits &&= inner.kind !== "function" || (inner.fn.body.length === 1 && inner.fn.body[0]?.kind === "return");
    });
    return fits ? expr : undefined;
  }

  #bind(pattern: Pattern, value: Expr): void {
    const { member, logical } = builderAt(value.at);
    if (pattern.kind === "default") this.#bind(pattern.pattern, logical("??", value, pattern.value));
    if (pattern.kind === "target" && pattern.target.kind === "local") this.#known.set(pattern.target.name, value);
    if (pattern.kind === "object")
      for (const each of pattern.properties) this.#bind(each.pattern, member(value, each.key));
  }
}

/** Follows the function's opening `if`s and `const`s, for as long as they depend on its parameters alone. */
export function guardsOf(fn: Fn, params: Param[], program: Program): string[] {
  const names = new SpecNames(fn, params, program);
  const guards: string[] = [];
  const both = (left: Expr, right: Expr): Expr => ({ kind: "logical", operator: "&&", left, right, at: left.at });
  /** `path` holds what must be true to get here without having returned. */
  const follow = (statements: Statement[], path: Expr[]): void => {
    for (const statement of statements.flatMap((each) => (each.kind === "block" ? each.body : each))) {
      if (statement.kind === "throw")
        guards.push(path.length > 0 ? printExpr(path.reduce(both), { spec: true }) : "true");
      if (statement.kind === "declare") {
        names.declare(statement);
        continue;
      }
      const test = statement.kind === "if" && names.translate(statement.test);
      if (!test) return;
      const otherwise: Expr = { kind: "unary", operator: "!", operand: test, at: test.at };
      follow([statement.consequent], [...path, test]);
      const last = statement.consequent.kind === "block" ? statement.consequent.body.at(-1) : statement.consequent;
      if (statement.alternate) follow([statement.alternate], last?.kind === "throw" ? path : [...path, otherwise]);
      if (last?.kind === "return") path.push(otherwise);
    }
  };
  follow(fn.body, []);
  return guards;
}
