// The meaning of each kind of statement.

import type { Statement } from "../../../ir/syntax.js";
import { namesOf } from "../../../ir/walk.js";
import * as t from "../../../solver/index.js";
import { countUp, repeat } from "../loops/loop.js";
import { asIterable } from "../outside/array-views.js";
import { boundaryOf } from "../outside/boundary.js";
import { noteEndless } from "../outside/endless.js";
import { noteDiscarded } from "../outside/methods.js";
import { evaluateOrSkip, executeOrSkip } from "../outside/skip.js";
import { growsItsSource } from "../outside/syntax.js";
import { strictlyEqual } from "../state/equality.js";
import type { Exit, Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import type { Seq } from "../state/sequence.js";
import type { Outcome } from "../state/state.js";
import * as v from "../state/value.js";
import { UNDEFINED, type Value } from "../state/value.js";
import { filled, solid } from "./arrays.js";
import { ownKeys } from "./enumerate.js";
import { evaluate } from "./expressions.js";
import { iterate } from "./iterate.js";
import { bind } from "./patterns.js";
import { has } from "./properties.js";
import { declaredIn, initialise, openScope, usingScope } from "./variables.js";

type Node<Kind> = Statement & { kind: Kind };

export function execute(m: Machine, body: readonly Statement[], scope: Scope): void {
  for (const statement of body) executeOrSkip(m, statement, scope, () => run(m, statement, scope, []));
}

function block(m: Machine, body: Statement[], scope: Scope): undefined {
  const names = declaredIn(body);
  if (names.length === 0) execute(m, body, scope);
  else usingScope(openScope(m, scope, names), (inner) => execute(m, body, inner));
}

const jumps = (kind: Exit["kind"], labels: unknown[]) => (exit: Exit) =>
  exit.kind === kind && labels.includes(exit.label);

function run(m: Machine, statement: Statement, scope: Scope, labels: string[]): undefined {
  m.at = statement.at;
  const value = (expr: Parameters<typeof evaluate>[1] | undefined): Value =>
    expr ? evaluateOrSkip(m, expr, scope, () => evaluate(m, expr, scope)) : UNDEFINED;
  const nested = (inner: Statement | undefined) => () => inner && block(m, [inner], scope);
  switch (statement.kind) {
    case "declare":
      return void bind(m, statement.pattern, () => value(statement.value), scope, statement.constant ? "const" : "let");
    case "expression":
      noteDiscarded(statement.expr);
      return void evaluate(m, statement.expr, scope);
    case "block":
      return block(m, statement.body, scope);
    case "if": {
      const test = v.truthy(value(statement.test));
      if (boundaryOf(m).watchedCode) m.events.push({ kind: "branch", when: m.path.term, test, at: statement.test.at });
      return void m.branch(test, nested(statement.consequent), nested(statement.alternate));
    }
    case "loop":
      return void m.catching(jumps("break", [undefined]), () => loop(m, statement, scope, labels));
    case "each":
      return void m.catching(jumps("break", [undefined]), () => each(m, statement, scope, labels));
    case "switch":
      return void m.catching(jumps("break", [undefined]), () => switchOn(m, statement, scope));
    case "labelled":
      return void m.catching(jumps("break", [statement.label]), () =>
        run(m, statement.body, scope, [...labels, statement.label]),
      );
    case "break":
    case "continue":
      return m.leave(statement.kind, UNDEFINED, statement.label);
    case "return":
    case "throw":
      return m.leave(statement.kind, value(statement.value));
    case "try":
      return tryBlock(m, statement, scope);
  }
}

function loop(m: Machine, node: Node<"loop">, outer: Scope, labels: string[]): undefined {
  const first = openScope(m, outer, declaredIn(node.init));
  execute(m, node.init, first);
  /** Each iteration gets a copy of the loop's variables, since a closure keeps those of the iteration that made it. */
  const copy = (from: Scope): Scope => {
    const scope = openScope(m, outer, [...from.cells.keys()]);
    for (const [name, cell] of from.cells) initialise(m, scope, name, m.read(cell), cell.constant);
    return scope;
  };
  const loopScope = first.captured ? copy(first) : first;
  const needsCopies = loopScope.cells.size > 0 && makesClosures(node);
  const test = (scope: Scope): void => {
    if (node.test) m.branch(t.not(v.truthy(evaluate(m, node.test, scope))), () => m.leave("break"));
  };
  const phase = (work: (scope: Scope) => void): void => {
    const scope = needsCopies ? copy(loopScope) : loopScope;
    work(scope);
    if (needsCopies)
      for (const [name, cell] of loopScope.cells)
        if (!cell.constant) m.write(cell, m.read(scope.cells.get(name) ?? cell));
  };
  const step = (): void => {
    phase((scope) => {
      if (!node.testAfter) test(scope);
      m.catching(jumps("continue", [undefined, ...labels]), () => block(m, [node.body], scope));
      if (node.testAfter) test(scope);
    });
    const { update } = node;
    if (update && makesClosures(update)) m.giveUp("a function in a loop's update");
    if (update) evaluate(m, update, loopScope);
  };
  return usingScope(loopScope, () => repeat(m, { at: node.at, hints: node.hints, scope: loopScope, step }));
}

const closureMakers = new WeakMap<object, boolean>();

function makesClosures(node: object): boolean {
  const search = (part: unknown): boolean =>
    typeof part === "object" &&
    part !== null &&
    ("arrow" in part || Object.entries(part).some(([key, child]) => key !== "hints" && search(child)));
  if (!closureMakers.has(node)) closureMakers.set(node, search(node));
  return closureMakers.get(node) as boolean;
}

/** A key that is deleted before its turn is skipped. Inherited names would be listed too, but classes hide theirs. */
function keysForIn(m: Machine, atom: v.Atom): () => Seq {
  if (atom.outside) m.giveUp("`for...in` over an outside value");
  for (let link = atom.kind === "object" ? atom.proto : atom; link.kind === "object"; link = link.proto)
    if (ownKeys(m, link).most > 0) m.giveUp("`for...in` over inherited properties");
  const keys = ownKeys(m, atom);
  return () => keys;
}

/** An outside value stands for one list, so that the body is not run once for each kind that it may be. */
function sourceOf(m: Machine, node: Node<"each">, scope: Scope): Value {
  const source = evaluateOrSkip(m, node.source, scope, () => evaluate(m, node.source, scope));
  return node.over === "values" ? asIterable(m, source) : source;
}

function each(m: Machine, node: Node<"each">, scope: Scope, labels: string[]): Value {
  return m.split(sourceOf(m, node, scope), (source) => {
    if (node.over === "keys" && v.isNullish(source)) return undefined;
    const items = node.over === "keys" ? keysForIn(m, source) : iterate(m, source);
    const visit = (item: Value): Value =>
      usingScope(openScope(m, scope, node.declares ? namesOf(node.pattern) : []), (inner) => {
        const unlessConstant = node.declares ? "let" : "assign";
        bind(m, node.pattern, () => item, inner, node.constant ? "const" : unlessConstant);
        return m.catching(jumps("continue", [undefined, ...labels]), () => block(m, [node.body], inner));
      });
    const keyed = node.over === "keys" && source.kind === "object" && source.class === "Object";
    const before = keyed && m.content(source);
    m.at = node.at;
    if (source.outside && growsItsSource(node)) noteEndless(m, "the loop adds to the list that it goes through");
    return countUp(m, items, { hints: node.hints, scope }, (index) => {
      const item = solid(m, filled(items().at(index)));
      if (!keyed || m.content(source) === before) visit(item);
      else m.branch(v.truthy(m.split(item, (key) => has(m, source, key))), () => visit(item));
    });
  });
}

function switchOn(m: Machine, node: Node<"switch">, outer: Scope): undefined {
  const subject = evaluate(m, node.subject, outer);
  const scope = Object.assign(
    openScope(
      m,
      outer,
      node.cases.flatMap(({ body }) => declaredIn(body)),
    ),
    { branching: true },
  );
  const start = m.exits.length;
  const unmatched = m.attempt(() => {
    for (const one of node.cases)
      if (one.test)
        m.branch(strictlyEqual(subject, evaluate(m, one.test, scope)), () => m.leave("break", UNDEFINED, one));
    return undefined;
  });
  let falling: Outcome | undefined;
  for (const one of node.cases) {
    const entries = [falling, ...(one.test ? m.take(start, ({ label }) => label === one) : [unmatched])];
    falling = m.attempt(() => {
      m.join(entries);
      return void execute(m, one.body, scope);
    });
  }
  m.join([falling, node.cases.some(({ test }) => !test) ? undefined : unmatched]);
}

function tryBlock(m: Machine, { body, handler, finalizer }: Node<"try">, scope: Scope): undefined {
  const guarded = (): Value | undefined => {
    if (!handler) return block(m, body, scope);
    return m.catching(
      ({ kind }) => kind === "throw",
      () => block(m, body, scope),
      (error) =>
        usingScope(openScope(m, scope, namesOf(handler.pattern)), (inner) => {
          if (handler.pattern) bind(m, handler.pattern, () => error, inner, "let");
          return block(m, handler.body, inner);
        }),
    );
  };
  if (!finalizer) return void guarded();
  const start = m.exits.length;
  const normal = m.attempt(guarded);
  const pending = m.take(start, () => true);
  for (const [i, { kind, label }] of pending.entries()) {
    const alike = (exit: Exit): boolean => exit.kind === kind && exit.label === label;
    if (pending.findIndex(alike) < i) continue;
    m.attempt(() => {
      const value = m.join(pending.filter(alike));
      block(m, finalizer, scope);
      return m.leave(kind, value, label);
    });
  }
  m.join([normal]);
  return block(m, finalizer, scope);
}
