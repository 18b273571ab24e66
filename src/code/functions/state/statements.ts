// The statements of the points-to analysis. Order and conditions are ignored, so each part is simply visited once.
import type { Expr, Pattern, Statement } from "../../../ir/syntax.js";
import { type Heap, type Moment, NONE, type Place, type Places } from "./places.js";
import { Variables } from "./variables.js";

/** Where the code under analysis stands. */
export interface Frame extends Moment {
  variables: Variables;
  receiver: Places;
  /** What the enclosing function returns. It is absent at the top level. */
  results?: Set<Place>;
}

/** What `flow.ts` does with the expressions and the patterns in a statement. */
export interface Expressions {
  value(expr: Expr, frame: Frame): Places;
  bind(pattern: Pattern, value: Places, frame: Frame): void;
}

/** The frame inside a piece of syntax, with the variables that these patterns and statements declare. */
export function inScopeOf(outer: Frame, syntax: unknown, declaring: (Pattern | Statement | undefined)[]): Frame {
  return { ...outer, variables: Variables.open(outer.context, syntax, outer.variables, declaring) };
}

export class Statements {
  constructor(
    private readonly heap: Heap,
    private readonly expressions: Expressions,
  ) {}

  block(statements: Statement[] | undefined, outer: Frame): void {
    const frame = inScopeOf(outer, statements, statements ?? []);
    for (const statement of statements ?? []) this.visit(statement, frame);
  }

  visit(node: Statement | undefined, frame: Frame): void {
    const { heap } = this;
    const value = (expr: Expr | undefined, where = frame): Places =>
      expr ? this.expressions.value(expr, where) : NONE;
    switch (node?.kind) {
      case "declare":
        this.expressions.bind(node.pattern, value(node.value), frame);
        break;
      case "expression":
        value(node.expr);
        break;
      case "block":
        this.block(node.body, frame);
        break;
      case "labelled":
        this.visit(node.body, frame);
        break;
      case "if":
        value(node.test);
        this.visit(node.consequent, frame);
        this.visit(node.alternate, frame);
        break;
      case "loop": {
        const inner = inScopeOf(frame, node, node.init);
        for (const statement of [...node.init, node.body]) this.visit(statement, inner);
        value(node.test, inner);
        value(node.update, inner);
        break;
      }
      case "each": {
        const inner = inScopeOf(frame, node, node.declares ? [node.pattern] : []);
        const source = value(node.source);
        this.expressions.bind(node.pattern, node.over === "keys" ? NONE : heap.read(source, undefined), inner);
        this.visit(node.body, inner);
        break;
      }
      case "switch": {
        const statements = node.cases.flatMap(({ body }) => body);
        const inner = inScopeOf(frame, node, statements);
        value(node.subject);
        for (const { test } of node.cases) value(test, inner);
        for (const statement of statements) this.visit(statement, inner);
        break;
      }
      case "return":
        heap.add(frame.results ?? new Set(), value(node.value));
        break;
      case "throw":
        heap.escape(value(node.value), node.at);
        break;
      case "try": {
        const inner = inScopeOf(frame, node, [node.handler?.pattern]);
        if (node.handler?.pattern) this.expressions.bind(node.handler.pattern, heap.unknown, inner);
        this.block(node.body, frame);
        this.block(node.handler?.body, inner);
        this.block(node.finalizer, frame);
        break;
      }
    }
  }
}
