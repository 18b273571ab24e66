// Lists what each top-level statement of a module mentions and assigns. It looks only at syntax.
import type { Span } from "../../../ir/span.js";
import type { Expr } from "../../../ir/syntax.js";
import { codeOf, type Module, nameOf, type Unit } from "../module.js";

export interface Outline {
  /** Where each of its names is assigned again. */
  assigned: Map<string, Span>;
  /** Where it mentions `eval`, which may assign any of them. */
  evalAt?: Span;
  /** One mention of each top-level name that a statement mentions. */
  mentions: Map<Unit, (Expr & { kind: "binding" })[]>;
}

const outlines = new WeakMap<Module, Outline>();

export function outlineOf(module: Module): Outline {
  const known = outlines.get(module);
  if (known) return known;
  const outline: Outline = { assigned: new Map(), mentions: new Map() };
  for (const unit of module.units) {
    const mentioned = new Map<string, Expr & { kind: "binding" }>();
    const visit = (node: unknown): void => {
      if (typeof node !== "object" || node === null) return;
      const expr = node as Expr;
      if (expr.kind === "binding") mentioned.set(expr.id, expr);
      if (expr.kind === "global" && expr.name === "eval") outline.evalAt ??= expr.at;
      // Both a pattern and `x++` keep the place that they write as their `target`.
      const { target } = node as { target?: Expr };
      if (target?.kind === "binding" && !outline.assigned.has(nameOf(target.id)))
        outline.assigned.set(nameOf(target.id), target.at);
      for (const key in node) if (key !== "at") visit((node as Record<string, unknown>)[key]);
    };
    visit(codeOf(module, unit));
    outline.mentions.set(unit, [...mentioned.values()]);
  }
  outlines.set(module, outline);
  return outline;
}

/** A place at which a top-level name may get another value. */
export function assignmentOf(module: Module, name: string): Span | undefined {
  const { assigned, evalAt } = outlineOf(module);
  const definition = module.definitions.get(name);
  return assigned.get(name) ?? evalAt ?? (definition?.redefined ? definition.at : undefined);
}
