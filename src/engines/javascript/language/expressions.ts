// The meaning of each kind of expression.

import type { Expr, LogicalOperator } from "../../../ir/syntax.js";
import { ASSERTION_ERROR } from "../../../ir/syntax.js";
import * as t from "../../../solver/index.js";
import { regexObject } from "../builtins/regex.js";
import { freshValue } from "../inputs/fresh.js";
import { ONE } from "../numbers/num.js";
import { callsSoFar } from "../outside/call-counts.js";
import { hostGlobal, importedValue } from "../outside/services.js";
import { evaluateOrSkip } from "../outside/skip.js";
import { UNKNOWN } from "../outside/values.js";
import { isSloppy } from "../state/call-stack.js";
import type { Machine } from "../state/machine.js";
import { Scope } from "../state/scope.js";
import { refine } from "../state/state.js";
import * as v from "../state/value.js";
import { of, UNDEFINED, type Value } from "../state/value.js";
import { arrayOf } from "./arrays.js";
import { callExpression, evaluateList, fixedCount, member, SHORT_CIRCUIT } from "./call-expressions.js";
import { construct } from "./calls.js";
import { defineClass } from "./classes.js";
import { concatenate, toKey, toNumeric } from "./convert.js";
import { copyProperties } from "./enumerate.js";
import { closure, defineAccessor, markSteady } from "./functions.js";
import { globalNamed } from "./natives.js";
import { binary, unary } from "./operators.js";
import { bind, placeOf } from "./patterns.js";
import { resolve, waitForOthers } from "./promises.js";
import { define, remove } from "./properties.js";
import { readCell, readVariable } from "./variables.js";

type Node<Kind> = Expr & { kind: Kind };

export function evaluate(m: Machine, expr: Expr, scope: Scope): Value {
  m.spend(1);
  const outer = m.at;
  m.at = expr.at;
  const value = compute(m, expr, scope);
  m.at = outer;
  return value.length > 0 ? value : m.abandon();
}

function compute(m: Machine, expr: Expr, scope: Scope): Value {
  const value = (inner: Expr): Value => evaluate(m, inner, scope);
  switch (expr.kind) {
    case "literal":
      return v.primitive(expr.value);
    case "bigint":
      return v.primitive(BigInt(expr.digits));
    case "regex":
      return regexObject(m, expr.pattern, expr.flags);
    case "template":
      return expr.parts.reduce(
        (text, part, i) => concatenate(m, concatenate(m, text, value(part)), v.string(expr.texts[i + 1] ?? "")),
        v.string(expr.texts[0] ?? ""),
      );
    case "local":
      return readVariable(m, scope, expr.name);
    case "binding":
      return scope.bindings?.(expr.id) ?? m.giveUp(`\`${expr.id}\``);
    case "global":
      if (expr.name === ASSERTION_ERROR) return assertionError(m);
      if (expr.name === "new.target")
        return scope.frame?.target ?? m.giveUp("`new.target` outside a class's constructor");
      return globalNamed(expr.name) ?? hostGlobal(m, expr.name, false);
    case "this":
      return receiver(m, scope);
    case "array":
      return markSteady(arrayOf(m, evaluateList(m, expr.items, scope)), expr);
    case "object":
      return markSteady(objectLiteral(m, expr, scope), expr);
    case "member":
      return member(m, expr, scope);
    case "call":
      return evaluateCall(m, expr, scope, false);
    case "chain":
      return m.catching(
        ({ label }) => label === SHORT_CIRCUIT,
        () => value(expr.expr),
      );
    case "new":
      return evaluateOrSkip(m, expr, scope, () =>
        construct(m, value(expr.callee), fixedCount(m, evaluateList(m, expr.args, scope))),
      );
    case "unary":
      if (expr.operator === "delete") return deletion(m, expr.operand, scope);
      if (expr.operator === "typeof" && expr.operand.kind === "global" && isHostGlobal(expr.operand.name))
        return unary(m, "typeof", hostGlobal(m, expr.operand.name, true));
      return unary(m, expr.operator, value(expr.operand));
    case "binary":
      return binary(m, expr.operator, value(expr.left), value(expr.right));
    case "logical":
      return logical(m, expr.operator, value(expr.left), () => value(expr.right));
    case "conditional":
      return m.branch(
        v.truthy(value(expr.test)),
        () => value(expr.consequent),
        () => value(expr.alternate),
      );
    case "assign":
      return assignment(m, expr, scope);
    case "update": {
      const place = placeOf(m, expr.target, scope);
      const before = toNumeric(m, place.read());
      const after = m.split(before, (atom) =>
        binary(m, expr.operator === "++" ? "+" : "-", of(atom), atom.kind === "bigint" ? v.bigint(ONE) : v.number(1)),
      );
      place.write(after);
      return expr.prefix ? after : before;
    }
    case "sequence":
      return expr.items.map(value).at(-1) ?? UNDEFINED;
    case "await": {
      const promise = expr.operand.kind === "call" ? evaluateCall(m, expr.operand, scope, true) : value(expr.operand);
      m.at = expr.at;
      waitForOthers(m, promise);
      return resolve(m, promise);
    }
    case "function":
      return of(closure(m, expr.fn, scope));
    case "class":
      return defineClass(m, expr, scope);
    case "old":
      return evaluate(m, expr.operand, Object.assign(new Scope(scope), { onEntry: true }));
    case "called":
      return callsSoFar(m, expr.pattern);
    case "super":
      return m.giveUp("`super` here");
    case "outside":
      return importedValue(m, expr);
    case "unsupported":
      return m.giveUp(expr.what);
  }
}

const isHostGlobal = (name: string): boolean => name !== ASSERTION_ERROR && name !== "new.target" && !globalNamed(name);

function evaluateCall(m: Machine, expr: Node<"call">, scope: Scope, awaited: boolean): Value {
  return evaluateOrSkip(m, expr, scope, () => callExpression(m, expr, scope, awaited));
}

/** Its details count as wording, so nothing is known of it but that each side of a comparison throws the like. */
function assertionError(m: Machine): Value {
  return freshValue(m, UNKNOWN, { name: ASSERTION_ERROR, args: [], valid: t.TRUE, root: "", foreign: true });
}

function receiver(m: Machine, scope: Scope): Value {
  if (!scope.frame) return scope.find("this") ? readVariable(m, scope, "this") : UNDEFINED;
  const self = readCell(m, scope.frame.self);
  if (isSloppy(m)) m.giveUpIf(t.not(v.holds(self, v.isObject)), "`this` of a plain call outside strict mode");
  return self;
}

function logical(m: Machine, operator: LogicalOperator, left: Value, right: () => Value): Value {
  const truthy = v.truthy(left);
  let evaluatesRight = truthy;
  if (operator === "??") evaluatesRight = v.holds(left, v.isNullish);
  if (operator === "||") evaluatesRight = t.not(truthy);
  return m.branch(evaluatesRight, right, () => {
    if (operator === "==>") return v.boolean(true);
    const kept = left.filter(({ atom }) => !v.isNullish(atom) || operator === "&&");
    const settled = (atom: v.Atom): v.Atom =>
      atom.kind === "boolean" && operator !== "??" ? { kind: "boolean", term: t.bool(operator === "||") } : atom;
    const value = refine(m.path, v.pruned(kept.map(({ guard, atom }) => ({ guard, atom: settled(atom) }))));
    return value.length > 0 ? value : m.abandon();
  });
}

function assignment(m: Machine, { operator, target, value }: Node<"assign">, scope: Scope): Value {
  let assigned = UNDEFINED;
  const produce = (): Value => {
    assigned = evaluate(m, value, scope);
    return assigned;
  };
  if (!operator || target.kind !== "target") {
    bind(m, target, produce, scope, "assign");
    return assigned;
  }
  const place = placeOf(m, target.target, scope);
  const store = (result: Value): Value => {
    place.write(result);
    return result;
  };
  if (operator === "&&" || operator === "||" || operator === "??" || operator === "==>")
    return logical(m, operator, place.read(), () => store(produce()));
  return store(binary(m, operator, place.read(), produce()));
}

function deletion(m: Machine, operand: Expr, scope: Scope): Value {
  if (operand.kind !== "member") return m.giveUp("this `delete`");
  const object = evaluate(m, operand.object, scope);
  return m.split(toKey(m, evaluate(m, operand.key, scope)), (key) => remove(m, object, key));
}

function objectLiteral(m: Machine, { members }: Node<"object">, scope: Scope): Value {
  const object = m.allocate("Object");
  for (const one of members) {
    if (one.kind === "spread") {
      copyProperties(m, object, evaluate(m, one.operand, scope));
      continue;
    }
    const key = toKey(m, evaluate(m, one.key, scope));
    const value = one.kind === "property" ? evaluate(m, one.value, scope) : UNDEFINED;
    m.split(key, (name) => {
      if (one.kind === "property") define(m, object, name, value);
      else defineAccessor(m, object, name, one.kind, closure(m, one.fn, scope, object), false);
      return undefined;
    });
  }
  return of(object);
}
