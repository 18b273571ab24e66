// Finds the edits to a contract that accept the same arguments or more, and still take a promise away.

import { contentsOf } from "../../ir/bare-type.js";
import { meaningOf } from "../../ir/meaning.js";
import { printExpr } from "../../ir/print.js";
import type { Expr } from "../../ir/syntax.js";
import type { Behaviour, Type } from "../../ir/type.js";
import { walk } from "../../ir/walk.js";
import { beyond, type Weakening } from "./row.js";
import { alternativesOf, containsType, isPrimitive, typeOfPath, unionOf } from "./type-shapes.js";

const isImpure = (type: Type): boolean => type.kind === "function" && !type.pure;

function expressionsOf({ requires, throws, ensures, callRules = [] }: Behaviour): Expr[] {
  const clauses = [...requires, ...throws, ...ensures, ...callRules.flatMap(({ when, must }) => [...when, ...must])];
  return clauses.map(({ expr }) => expr);
}

/** A function that a clause calls has to give equal outcomes for equal arguments, so fewer functions are covered. */
export function newlyCalledFunctions(before: Behaviour, after: Behaviour): Weakening[] {
  const { params } = before;
  const kept = new Set(expressionsOf(before).map(meaningOf));
  const called: string[] = [];
  walk(expressionsOf(before), (expr) => {
    if (expr.kind !== "call") return;
    for (const part of [expr.callee, ...expr.args]) if (part.kind !== "spread") called.push(printExpr(part));
  });

  const perhapsCalled = new Set<string>();
  const isPath = (expr: Expr): boolean => typeOfPath(expr, params) !== undefined;
  const visit = (expr: Expr): boolean => {
    if (expr.kind === "unary" && isPath(expr.operand)) return false;
    if (
      expr.kind === "binary" &&
      isPath(expr.left) &&
      (isPath(expr.right) || /^(literal|global)$/.test(expr.right.kind))
    )
      return false;
    const type = typeOfPath(expr, params);
    if (!type) return true;
    if (containsType(type, isImpure)) perhapsCalled.add(printExpr(expr));
    // What follows an array is one of its methods, which may hand the elements to a callback.
    const isMethod = type.kind === "unknown";
    return isMethod || (expr.kind === "member" && expr.key.kind !== "literal");
  };
  walk(
    expressionsOf(after).filter((expr) => !kept.has(meaningOf(expr))),
    visit,
  );
  return beyond(
    [...perhapsCalled],
    called,
    (names) => `a clause now calls ${names}, so it no longer covers a function that answers differently each time`,
  );
}

/** `modifies` says nothing of the inner state of an `unknown`, so an object that becomes one may be written to. */
export function newlyOutside(before: Behaviour, after: Behaviour): Weakening[] {
  const exposed = before.params.filter(({ type }, i) => {
    const now = after.params[i];
    return now !== undefined && losesShape(type, now.type);
  });
  return beyond(
    exposed.map(({ name }) => name),
    before.modifies,
    (names) => `${names} is now of unknown shape, so its inner state may change`,
  );
}

function losesShape(before: Type, after: Type): boolean {
  const isUnknown = ({ kind }: Type): boolean => kind === "unknown";
  const olds = alternativesOf(before).filter((type) => !isPrimitive(type) && type.kind !== "function");
  const news = alternativesOf(after);
  if (olds.length === 0 || olds.some(isUnknown)) return false;
  if (news.some(isUnknown)) return true;
  return olds.some((old) =>
    news.some((now) => {
      if (old.kind !== "object" || now.kind !== "object")
        return contentsOf(now).length > 0 && losesShape(unionOf(contentsOf(old)), unionOf(contentsOf(now)));
      return old.properties.some(({ name, type }) =>
        now.properties.some((property) => property.name === name && losesShape(type, property.type)),
      );
    }),
  );
}
