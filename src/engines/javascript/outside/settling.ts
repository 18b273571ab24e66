// Whether the executor of a `new Promise` settles it on every path, as far as its text shows. Handing `resolve` to an
// outside call counts as settling, since such a call is taken to end.
import type { Argument, Expr, Fn, Statement } from "../../../ir/syntax.js";
import { methodOf, namesOf, walk } from "../../../ir/walk.js";

/** `leaves`: some path returns before the promise is settled. `continues`: some path goes on without settling it. */
type Progress = "settles" | "leaves" | "continues";

/** A list's method calls its callback only if the list has items. */
const LIST_METHOD = /^(forEach|map|filter|some|every|find\w*|reduce)$/;
/** An event that need not come, so that listening to it settles nothing. */
const FAILURE_EVENT = /^(on)?(error|abort|timeout)$/;

export const alwaysSettles = (executor: Fn): boolean => new Settling(executor).ofFunction(executor, false);

class Settling {
  /** The names of `resolve`, `reject` and the local functions that always call one of those. */
  readonly #settlers: Set<string>;
  /** A failure here does not reject the promise: the code is in a callback or an `async` function, outside any `try`. */
  #losesFailures = false;

  constructor(executor: Fn) {
    this.#settlers = new Set(executor.params.flatMap(namesOf));
  }

  ofFunction(fn: Fn, isCallback: boolean): boolean {
    return this.#with(isCallback || fn.async === true, () => this.#ofAll(fn.body)) === "settles";
  }

  #with(losesFailures: boolean, follow: () => Progress): Progress {
    const outer = this.#losesFailures;
    this.#losesFailures = losesFailures;
    const progress = follow();
    this.#losesFailures = outer;
    return progress;
  }

  #ofAll(body: readonly Statement[]): Progress {
    for (const statement of body) {
      const progress = this.#of(statement);
      if (progress !== "continues") return progress;
    }
    return "continues";
  }

  #of(statement: Statement): Progress {
    switch (statement.kind) {
      case "block":
        return this.#ofAll(statement.body);
      case "if": {
        if (this.#losesFailures && waits(statement.test)) return "leaves";
        const otherwise = statement.alternate ? this.#of(statement.alternate) : "continues";
        return either([this.#of(statement.consequent), otherwise]);
      }
      case "switch": {
        const cases = statement.cases.map(({ body }) => (body.length > 0 ? this.#ofAll(body) : "settles"));
        return either(statement.cases.some(({ test }) => !test) ? cases : [...cases, "continues"]);
      }
      case "loop":
      case "each":
        // A loop may have no turn at all.
        return either([this.#of(statement.body), "continues"]);
      case "try": {
        const { body, handler, finalizer = [] } = statement;
        if (this.#ofAll(finalizer) === "settles") return "settles";
        if (!handler) return this.#ofAll(body);
        return either([this.#with(false, () => this.#ofAll(body)), this.#ofAll(handler.body)]);
      }
      case "throw":
        return this.#losesFailures ? "leaves" : "settles";
      case "declare":
        if (statement.value && this.#isSettler(statement.value))
          for (const name of namesOf(statement.pattern)) this.#settlers.add(name);
    }
    if (this.#losesFailures && waits(statement)) return "leaves";
    if (this.#settles(statement)) return "settles";
    return statement.kind === "return" ? "leaves" : "continues";
  }

  #isSettler(expr: Argument): boolean {
    if (expr.kind === "function") return this.ofFunction(expr.fn, true);
    if (expr.kind === "object")
      return expr.members.some((each) => each.kind === "property" && this.#isSettler(each.value));
    return expr.kind === "local" && this.#settlers.has(expr.name);
  }

  /** Which outcomes of the promise at its start a chain such as `job.then(resolve).catch(reject)` passes on. */
  #ofChain(expr: Expr): { onValue: boolean; onFailure: boolean } {
    if (!isPromiseMethod(expr) || expr.kind !== "call" || expr.callee.kind !== "member")
      return { onValue: false, onFailure: false };
    const { onValue, onFailure } = this.#ofChain(expr.callee.object);
    const method = methodOf(expr);
    const [first = false, second = false] = expr.args.map((arg) => this.#isSettler(arg));
    if (method !== "then")
      return { onValue: onValue || (first && method === "finally"), onFailure: onFailure || first };
    return { onValue: onValue || first, onFailure: onFailure || second || (first && isCaught(expr.callee.object)) };
  }

  /** Whether evaluating some code is sure to settle the promise, or to hand that duty on. */
  #settles(code: Statement | Expr): boolean {
    let found = false;
    walk(code, (expr) => {
      if (isPromiseMethod(expr)) {
        const { onValue, onFailure } = this.#ofChain(expr);
        found ||= onValue && onFailure;
        return false;
      }
      if (expr.kind === "conditional") found ||= this.#settles(expr.consequent) && this.#settles(expr.alternate);
      if (expr.kind === "logical") found ||= this.#settles(expr.left);
      if (expr.kind === "call" || expr.kind === "new")
        found ||= this.#isSettler(expr.callee) || (callsBack(expr) && expr.args.some((arg) => this.#isSettler(arg)));
      if (expr.kind === "assign" && setsHandler(expr)) found ||= this.#isSettler(expr.value);
      return !/^(function|conditional|logical|chain)$/.test(expr.kind);
    });
    return found;
  }
}

function either(all: Progress[]): Progress {
  if (all.includes("leaves")) return "leaves";
  return all.includes("continues") ? "continues" : "settles";
}

const isPromiseMethod = (expr: Expr): boolean => /^(then|catch|finally)$/.test(String(methodOf(expr)));

const isCaught = (promise: Expr): boolean => methodOf(promise) === "catch";

/** Whether a call is sure to call the function that it is handed, and does not merely store it. */
function callsBack(call: Expr & { kind: "call" | "new" }): boolean {
  const method = String(methodOf(call));
  const [first] = call.args;
  const listensForFailure = first?.kind === "literal" && FAILURE_EVENT.test(String(first.value));
  const isStored = /^(push|unshift|add)$/.test(method);
  return !listensForFailure && !isStored && !LIST_METHOD.test(method);
}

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
function setsHandler({ target }: Expr & { kind: "assign" }): boolean {
  const place = target.kind === "target" ? target.target : undefined;
  const name = place?.kind === "member" && place.key.kind === "literal" ? String(place.key.value) : "";
  return name.startsWith("on") && !FAILURE_EVENT.test(name);
}
