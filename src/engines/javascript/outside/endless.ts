// Ways of never ending that involve the outside, and that no measure of a loop shows. They leave `:ends` unknown.
import type { Argument, Expr, Fn, Statement } from "../../../ir/syntax.js";
import { methodOf, namesOf, parametersOf, walk } from "../../../ir/walk.js";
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

  /** The code is in an `async` function, and no `catch` is around it, so a failure there rejects another promise. */
  private losesFailures = false;

  constructor(executor: Fn) {
    this.settlers = new Set(parametersOf(executor));
  }

  alwaysSettles(fn: Fn): boolean {
    return this.with(fn.async === true, () => this.ofAll(fn.body)) === "settles";
  }

  private with(losesFailures: boolean, follow: () => Progress): Progress {
    const outer = this.losesFailures;
    this.losesFailures = losesFailures;
    const progress = follow();
    this.losesFailures = outer;
    return progress;
  }

  private ofAll(body: readonly Statement[]): Progress {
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
        if (this.losesFailures && waits(statement.test)) return "leaves";
        return either(this.of(statement.consequent), this.ofAll(statement.alternate ? [statement.alternate] : []));
      case "try": {
        const { body, handler, finalizer = [] } = statement;
        if (this.ofAll(finalizer) === "settles") return "settles";
        if (!handler) return this.ofAll(body);
        return either(
          this.with(false, () => this.ofAll(body)),
          this.ofAll(handler.body),
        );
      }
      case "throw":
        return this.losesFailures ? "leaves" : "settles";
      case "declare":
        if (statement.value && this.isSettler(statement.value))
          for (const name of namesOf(statement.pattern)) this.settlers.add(name);
    }
    if (this.losesFailures && waits(statement)) return "leaves";
    if (this.settles(statement)) return "settles";
    return statement.kind === "return" ? "leaves" : "continues";
  }

  private isSettler(expr: Argument): boolean {
    if (expr.kind === "function") return this.alwaysSettles(expr.fn);
    if (expr.kind === "object")
      return expr.members.some((each) => each.kind === "property" && this.isSettler(each.value));
    return expr.kind === "local" && this.settlers.has(expr.name);
  }

  /** Which outcomes of the promise at its start a chain such as `job.then(resolve).catch(reject)` passes on. */
  private ofChain(expr: Expr): { onValue: boolean; onFailure: boolean } {
    if (!isPromiseMethod(expr) || expr.kind !== "call" || expr.callee.kind !== "member")
      return { onValue: false, onFailure: false };
    const { onValue, onFailure } = this.ofChain(expr.callee.object);
    const method = methodOf(expr);
    const [first = false, second = false] = expr.args.map((arg) => this.isSettler(arg));
    if (method === "then")
      return { onValue: onValue || first, onFailure: onFailure || second || (first && isCaught(expr.callee.object)) };
    return { onValue: onValue || (first && method === "finally"), onFailure: onFailure || first };
  }

  private settles(statement: Statement): boolean {
    let found = false;
    walk(statement, (expr) => {
      if (isPromiseMethod(expr)) {
        const { onValue, onFailure } = this.ofChain(expr);
        found ||= onValue && onFailure;
        return false;
      }
      if (expr.kind === "call" || expr.kind === "new")
        found ||= [expr.callee, ...expr.args].some((part) => this.isSettler(part));
      if (expr.kind === "assign" && isEventHandler(expr)) found ||= this.isSettler(expr.value);
      return expr.kind !== "function";
    });
    return found;
  }
}

function either(...both: Progress[]): Progress {
  if (both.includes("leaves")) return "leaves";
  return both.includes("continues") ? "continues" : "settles";
}

const isPromiseMethod = (expr: Expr): boolean => /^(then|catch|finally)$/.test(String(methodOf(expr)));

const isCaught = (promise: Expr): boolean => methodOf(promise) === "catch";

/** Whether code waits for a promise that may reject. */
function waits(code: unknown): boolean {
  let found = false;
  walk(code, (expr) => {
    found ||= expr.kind === "await" && !isCaught(expr.operand);
    return expr.kind !== "function";
  });
  return found;
}

/** As in `image.onload = resolve`. */
function isEventHandler({ target }: Expr & { kind: "assign" }): boolean {
  const place = target.kind === "target" ? target.target : undefined;
  return place?.kind === "member" && place.key.kind === "literal" && String(place.key.value).startsWith("on");
}

export function noteNewPromise(m: Machine, executor: Value = []): void {
  const functions = executor.flatMap(({ atom }) => (atom.kind === "object" && atom.code?.fn) || []);
  if (functions.some((fn) => !new Settling(fn).alwaysSettles(fn)))
    noteEndless(m, "on some path, this promise is neither resolved nor rejected");
}
