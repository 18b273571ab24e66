// Ways of never ending that involve the outside, and that no measure of a loop shows. They leave `:ends` unknown.
import type { Argument, Expr, Fn, Statement } from "../../../ir/syntax.js";
import { namesOf, parametersOf, walk } from "../../../ir/walk.js";
import * as t from "../../../solver/index.js";
import type { Gap, Machine } from "../state/machine.js";
import { shownName, some, type Trail } from "../state/trail.js";
import type { Value } from "../state/value.js";
import { boundaryOf } from "./boundary.js";
import { mayLoop } from "./reachable-code.js";

export const endless = (): Gap[] => [];

export function noteEndless(m: Machine, reason: string, when: t.Term = t.TRUE): void {
  if (when === t.FALSE || m.origin) return;
  const help = "If it need not end, say `may hang` in the contract.";
  m.own(endless).push({ reason, help, at: m.at, when: t.and(m.path.term, when) });
}

/** A call of `memoize(spin)` runs `spin`. */
export function noteWrappedCode(m: Machine, callee: Trail): void {
  const loops = some(
    callee.places,
    ({ root, parent }) => !parent && (root.code ?? []).some((code) => mayLoop(boundaryOf(m), code as object)),
  );
  noteEndless(m, `\`${shownName(callee.names)}\` wraps a loop or a recursion that is not followed`, loops);
}

/** `leaves`: some path returns before the promise is settled. `continues`: some path goes on without settling it. */
type Progress = "settles" | "leaves" | "continues";

/** Follows an executor's text. Handing `resolve` to a call counts as settling, since an outside call is taken to end. */
class Settling {
  /** The names of `resolve`, `reject` and the local functions that always call one of those. */
  private readonly settlers: Set<string>;

  constructor(executor: Fn) {
    this.settlers = new Set(parametersOf(executor));
  }

  ofAll(body: readonly Statement[]): Progress {
    for (const statement of body) {
      const progress = this.of(statement);
      if (progress !== "continues") return progress;
    }
    return "continues";
  }

  private of(statement: Statement): Progress {
    switch (statement.kind) {
      case "block":
        return this.ofAll(statement.body);
      case "if":
        return this.ofEither([statement.consequent], statement.alternate ? [statement.alternate] : []);
      case "try":
        if (this.ofAll(statement.finalizer ?? []) === "settles") return "settles";
        return this.ofEither(statement.body, statement.handler?.body ?? statement.body);
      case "throw":
        return "settles";
      case "return":
        return this.settles(statement) ? "settles" : "leaves";
      case "declare":
        if (statement.value && this.isSettler(statement.value))
          for (const name of namesOf(statement.pattern)) this.settlers.add(name);
    }
    return this.settles(statement) ? "settles" : "continues";
  }

  private ofEither(one: readonly Statement[], other: readonly Statement[]): Progress {
    const both = [this.ofAll(one), this.ofAll(other)];
    if (both.includes("leaves")) return "leaves";
    return both.includes("continues") ? "continues" : "settles";
  }

  private isSettler(expr: Argument): boolean {
    if (expr.kind === "function") return this.ofAll(expr.fn.body) === "settles";
    if (expr.kind === "object")
      return expr.members.some((each) => each.kind === "property" && this.isSettler(each.value));
    return expr.kind === "local" && this.settlers.has(expr.name);
  }

  private settles(statement: Statement): boolean {
    let found = false;
    walk(statement, (expr) => {
      if (expr.kind === "call" || expr.kind === "new")
        found ||= [expr.callee, ...expr.args].some((part) => this.isSettler(part));
      if (expr.kind === "assign" && isEventHandler(expr)) found ||= this.isSettler(expr.value);
      return expr.kind !== "function";
    });
    return found;
  }
}

/** As in `image.onload = resolve`. */
function isEventHandler({ target }: Expr & { kind: "assign" }): boolean {
  const place = target.kind === "target" ? target.target : undefined;
  return place?.kind === "member" && place.key.kind === "literal" && String(place.key.value).startsWith("on");
}

export function noteNewPromise(m: Machine, executor: Value = []): void {
  const functions = executor.flatMap(({ atom }) => (atom.kind === "object" && atom.code?.fn) || []);
  if (functions.some((fn) => new Settling(fn).ofAll(fn.body) !== "settles"))
    noteEndless(m, "on some path, this promise is neither resolved nor rejected");
}
