// Program slicing for policies. Most of a large function has no bearing on a given call, and following all of it can take
// minutes. What is left out is not dropped. It becomes code that the prover skips, which may do anything with the
// variables that it names. So a bad guess about what matters can lose a proof, but can never give a false one.
//
//     const where = { teamId };                    // kept: the site is handed this object
//     const rows = await render(input.items);      // left out, so `rows` may be anything
//     if (!teamId) throw new NotFound(id);         // kept, except for what is thrown, if a caller may pass a constant
//     await db.token.delete({ where });            // the site
//     await notify(rows);                          // left out, like all that follows the last site
import { SLICED_AWAY } from "../../ir/calls.js";
import type { Span } from "../../ir/span.js";
import type { Expr, Fn, Statement } from "../../ir/syntax.js";
import { namesOf, rewrite } from "../../ir/walk.js";
import { run, thunk, unsupported } from "./nodes.js";
import { childrenOf, type Focus, localsIn, Relevance, someIn } from "./relevance.js";

/** A copy of a function, a method or a top-level statement, with only what bears on the anchors in it. */
export function sliced<Code extends object>(code: Code, focus: Focus): Code {
  return new Slicer(code, focus).inside(code, false);
}

const isCostly = (value: Expr): boolean => someIn(value, ({ kind }) => ["call", "new", "template"].includes(kind));

class Slicer {
  readonly #relevance: Relevance;
  readonly #focus: Focus;

  constructor(code: object, focus: Focus) {
    this.#relevance = new Relevance(code, focus);
    this.#focus = focus;
  }

  /** Slices the functions in some code. Here and below, `precedesAnchor` says that an anchor may be met after it. */
  inside<Code>(code: Code, precedesAnchor: boolean): Code {
    const relevance = this.#relevance;
    const slicedFn = (fn: Fn): Fn =>
      relevance.holdsAnchor(fn) ? { ...fn, body: this.#body(fn.body, precedesAnchor) } : fn;
    if (typeof code === "object" && code && "fn" in code) return { ...code, fn: slicedFn(code.fn as Fn) };
    return rewrite(code, (expr) => {
      if (!relevance.holdsAnchor(expr) || expr.kind === "unsupported") return expr;
      if (expr.kind === "function") return { ...expr, fn: slicedFn(expr.fn) };
      if (expr.kind === "call" && relevance.isAnchor(expr)) {
        const args = expr.args.map((arg) => (arg.kind === "spread" ? arg : this.#argument(arg, precedesAnchor)));
        return { ...expr, callee: this.inside(expr.callee, true), args };
      }
      if (expr.kind === "call" && expr.callee.kind === "member" && this.#focus.isTopLevel) {
        // In `server.router(contract, { … })`, evaluating the schemas behind that name would cost more than all the rest.
        const args = expr.args.map((arg) =>
          arg.kind === "binding" && !relevance.holdsAnchor(arg) && !relevance.matters(arg, true)
            ? this.#skippedValue(arg)
            : this.inside(arg, precedesAnchor),
        );
        return { ...expr, callee: this.inside(expr.callee, precedesAnchor), args };
      }
      if (expr.kind !== "object") return undefined;
      const members = expr.members.map((member) =>
        member.kind === "property" && this.#isOtherRoute(member.value)
          ? { ...member, value: this.#skippedValue(member.value) }
          : this.inside(member, precedesAnchor),
      );
      return { ...expr, members };
    });
  }

  /** An argument of an anchor, without the costly parts that the rule does not read. */
  #argument(value: Expr, precedesAnchor: boolean): Expr {
    const relevance = this.#relevance;
    if (relevance.isRead(value) || relevance.enclosesAnchor(value)) return this.inside(value, precedesAnchor);
    if (value.kind !== "object")
      return isCostly(value) && !relevance.matters(value, true) ? this.#skippedValue(value) : value;
    const members = value.members.map((member) =>
      member.kind === "property" ? { ...member, value: this.#argument(member.value, precedesAnchor) } : member,
    );
    return { ...value, members };
  }

  /** Such as `list: procedure.query(() => …)`, in a router that also holds the route with the anchor. */
  #isOtherRoute(value: Expr): boolean {
    const isRoute = value.kind === "call" && value.args.some(({ kind }) => kind === "function");
    return isRoute && this.#focus.isTopLevel && !this.#relevance.holdsAnchor(value);
  }

  #body(statements: Statement[], precedesAnchor: boolean): Statement[] {
    const last = precedesAnchor
      ? statements.length
      : statements.findLastIndex((each) => this.#relevance.holdsAnchor(each));
    const kept = statements.map((statement, index) => this.#kept(statement, index < last));
    const used = new Set(localsIn(kept));
    const result: Statement[] = [];
    const omitted: Statement[] = [];
    for (const [index, statement] of statements.entries()) {
      const isUsed = statement.kind === "declare" && namesOf(statement.pattern).some((name) => used.has(name));
      const shown = kept[index] ?? (isUsed ? this.#withoutValue(statement) : undefined);
      if (!kept[index] && index < last) this.#focus.onOmitted(statement);
      if (shown) result.push(...this.#skippedStatements(omitted.splice(0)), shown);
      else omitted.push(statement);
    }
    return [...result, ...this.#skippedStatements(omitted)];
  }

  /** Nothing if the whole statement is left out. */
  #kept(statement: Statement, precedesAnchor: boolean): Statement | undefined {
    const relevance = this.#relevance;
    if (relevance.holdsAnchor(statement)) return this.#opened(statement, precedesAnchor);
    const isBranching = childrenOf(statement).length > 0;
    // In `if (!allowed) deny()`, all that the condition leads to matters.
    const isDecisive = statement.kind === "if" && relevance.matters(statement.test, precedesAnchor);
    if (relevance.matters(statement, precedesAnchor))
      return isBranching && !isDecisive ? this.#opened(statement, precedesAnchor) : statement;
    if (statement.kind === "declare") {
      // A function or a `var` is hoisted, so it does not stand where the text has it.
      const isHoisted = statement.value === undefined || statement.value.kind === "function";
      return isHoisted || (precedesAnchor && relevance.decidesPath(statement)) ? statement : undefined;
    }
    if (!relevance.decidesPath(statement) || (isBranching && !precedesAnchor)) return undefined;
    return isBranching ? this.#opened(statement, precedesAnchor) : this.#withoutValue(statement);
  }

  /** The statement itself, with the statements and functions in it sliced. */
  #opened(statement: Statement, precedesAnchor: boolean): Statement {
    const block = (inner: Statement, innerPrecedesAnchor: boolean): Statement => ({
      kind: "block",
      body: this.#body(inner.kind === "block" ? inner.body : [inner], innerPrecedesAnchor),
      at: inner.at,
    });
    switch (statement.kind) {
      case "block":
        return block(statement, precedesAnchor);
      case "if": {
        const { test, consequent, alternate } = statement;
        const isDecisive = this.#relevance.matters(test, true);
        const branch = (inner: Statement): Statement =>
          isDecisive && precedesAnchor && !this.#relevance.holdsAnchor(inner) ? inner : block(inner, precedesAnchor);
        const branches = { consequent: branch(consequent), alternate: alternate && branch(alternate) };
        return { ...statement, test: this.inside(test, precedesAnchor), ...branches };
      }
      case "loop":
      case "each":
        return { ...statement, body: block(statement.body, true) };
      case "try": {
        const { body, handler, finalizer } = statement;
        const later = [...(handler?.body ?? []), ...(finalizer ?? [])];
        const innerPrecedesAnchor = precedesAnchor || later.some((each) => this.#relevance.holdsAnchor(each));
        // A handler often ends the request through a helper that throws, so it is kept whole where that matters.
        const isWhole = innerPrecedesAnchor && body.some((each) => this.#relevance.matters(each, true));
        return {
          ...statement,
          body: this.#body(body, innerPrecedesAnchor),
          handler: handler && (isWhole ? handler : { ...handler, body: this.#body(handler.body, innerPrecedesAnchor) }),
          finalizer: finalizer && this.#body(finalizer, precedesAnchor),
        };
      }
      default:
        return this.inside(statement, precedesAnchor);
    }
  }

  /** The same declaration or jump, of a value that is not known. */
  #withoutValue(statement: Statement): Statement {
    const value = "value" in statement ? statement.value : undefined;
    if (!value || (!isCostly(value) && statement.kind !== "declare")) return statement;
    return { ...statement, value: this.#skippedValue(value) } as Statement;
  }

  /** The prover skips the nearest call around what it cannot follow, so the value is made a call. */
  #skippedValue(value: Expr): Expr {
    return { kind: "call", callee: this.#skipped(value, value.at), args: [], at: value.at };
  }

  #skippedStatements(statements: Statement[]): Statement[] {
    const first = statements[0]?.at;
    if (!first) return [];
    const at = { ...first, end: Math.max(...statements.map((each) => each.at.end)) };
    return [run(this.#skipped(thunk(statements, at), at))];
  }

  /** Top-level names are blanked, so that linking does not read the files behind them. */
  #skipped(code: Expr, at: Span): Expr {
    const blanked = rewrite(code, (expr) =>
      expr.kind === "binding" ? { kind: "global", name: "undefined", at: expr.at } : undefined,
    );
    return unsupported(SLICED_AWAY, at, [blanked]);
  }
}
