// Short constructors for the IR nodes that lowering has to make up.
import type { Span } from "../../ir/span.js";
import type { ClassMember, Expr, Fn, Pattern, Statement } from "../../ir/syntax.js";

export const literal = (value: string | number | boolean | null, at: Span): Expr => ({ kind: "literal", value, at });
export const local = (name: string, at: Span): Expr => ({ kind: "local", name, at });
export const target = (place: Expr): Pattern => ({ kind: "target", target: place });
export const run = (expr: Expr): Statement => ({ kind: "expression", expr, at: expr.at });

export function member(object: Expr, name: string, at: Span = object.at): Expr {
  return { kind: "member", object, key: literal(name, at), at };
}

export function unsupported(what: string, at: Span, parts: Expr[] = []): Expr {
  return parts.length > 0 ? { kind: "unsupported", what, parts, at } : { kind: "unsupported", what, at };
}

export function declare(name: string, value: Expr | undefined, constant: boolean, at: Span): Statement {
  return { kind: "declare", pattern: target(local(name, at)), value, constant, at };
}

export function thunk(body: Statement[], at: Span): Expr {
  return { kind: "function", fn: { params: [], body, arrow: true, at }, at };
}

/** The value that a local has after these statements have run in a scope of their own. */
export function computed(body: Statement[], name: string, at: Span): Expr {
  return { kind: "call", callee: thunk([...body, { kind: "return", value: local(name, at), at }], at), args: [], at };
}

/** The property that a key names, if that is plain from the text. */
export function keyOf(key: Expr): string | undefined {
  return key.kind === "literal" ? String(key.value) : undefined;
}

/** The function of a method, of an accessor, or of a field that holds one. */
export function functionOf(member: ClassMember): Fn | undefined {
  if (member.kind !== "field") return member.fn;
  return member.value?.kind === "function" ? member.value.fn : undefined;
}
