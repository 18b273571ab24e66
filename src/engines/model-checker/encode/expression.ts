// Turns an expression of a workflow into a symbolic value, given the values of the state's fields and the action's
// inputs.
//
// For example, `n > 0 ? n - 1 : null` gives two cases: the term `n - 1` under the guard `n > 0`, and `null` otherwise.
// Where the expression would throw, or uses something that is not modelled, the `Context` is told, and the value has no
// case for that path.
import { GLOBALS } from "../../../ir/library.js";
import type { Argument, Expr, Pattern } from "../../../ir/syntax.js";
import { methodOf } from "../../../ir/walk.js";
import { INT, int, not, type Rounding, str, type Term } from "../../../solver/index.js";
import { languageOf } from "../../../solver/regex-language.js";
import type { Context } from "./context.js";
import { callGlobal, callMethod, invoke } from "./methods.js";
import { isZero, quotient } from "./numbers.js";
import { append, elementAt, overlay, read, singleton } from "./objects.js";
import { binary, concatenate, pairs, truthy, unary } from "./operators.js";
import {
  type Atom,
  boolean,
  choose,
  constant,
  type Fields,
  isNullish,
  isText,
  type List,
  listOf,
  number,
  only,
  type Struct,
  UNDEFINED,
  type Value,
  when,
} from "./value.js";

/**
 * The value inside `a?.b.c` once `a` is nullish. It skips the remaining links, and becomes `undefined` at the chain's
 * end.
 */
const CUT_SHORT = Symbol("optional chain");
const isCutShort = (atom: Atom): boolean => atom.kind === "constant" && atom.value === CUT_SHORT;

export function encode(context: Context, expr: Expr, locals: Fields): Value {
  const outer = context.at;
  context.at = expr.at;
  const value = compute(context, expr, locals);
  context.at = outer;
  return value;
}

function compute(context: Context, expr: Expr, locals: Fields): Value {
  const inner = (part: Expr): Value => encode(context, part, locals);
  const branch = (test: Term, yes: () => Value, no: () => Value): Value =>
    choose(test, context.under(test, yes), context.under(not(test), no));
  switch (expr.kind) {
    case "literal":
      return constant(expr.value);
    case "bigint":
      return constant(BigInt(expr.digits));
    case "local": {
      const value = Object.hasOwn(locals, expr.name) ? locals[expr.name] : undefined;
      return value?.length ? value : context.gap(`\`${expr.name}\` here`);
    }
    case "global":
      return primitive(context, GLOBALS.has(expr.name) ? GLOBALS.get(expr.name) : {}, expr.name);
    case "template": {
      const parts = expr.parts.flatMap((part, i) => [inner(part), constant(expr.texts[i + 1])]);
      const join = (text: Value, part: Value): Value =>
        pairs(context, text, part, (a, b) => concatenate(context, a, b));
      return parts.reduce(join, constant(expr.texts[0]));
    }
    case "array":
      return arrayLiteral(context, expr, locals);
    case "object":
      return objectLiteral(context, expr, locals);
    case "member": {
      const [space, name] = globalName(expr)?.split(".") ?? [];
      if (space && name) return primitive(context, Object(GLOBALS.get(space))[name] ?? {}, `${space}.${name}`);
      return chainLink(context, inner(expr.object), expr.optional, (object) =>
        context.cases(inner(expr.key), (key) => read(context, object, key)),
      );
    }
    case "call":
      return call(context, expr, locals);
    case "chain":
      return context.cases(inner(expr.expr), (atom) => (isCutShort(atom) ? UNDEFINED : only(atom)));
    case "unary": {
      const found = expr.operator === "!" ? findsMatch(context, expr.operand, locals) : undefined;
      return unary(context, expr.operator, found ?? inner(expr.operand));
    }
    case "binary": {
      const isEquality = ["==", "===", "!=", "!=="].includes(expr.operator);
      const isTestForNull = isEquality && expr.right.kind === "literal" && expr.right.value === null;
      const found = isTestForNull ? findsMatch(context, expr.left, locals) : undefined;
      if (found) return expr.operator.startsWith("!") ? found : unary(context, "!", found);
      return binary(context, expr.operator, inner(expr.left), inner(expr.right));
    }
    case "logical": {
      const left = inner(expr.left);
      const right = (): Value => inner(expr.right);
      if (expr.operator === "??")
        return branch(when(left, isNullish), right, () => left.filter(({ atom }) => !isNullish(atom)));
      const test = truthy(context, left);
      if (expr.operator === "==>") return branch(test, right, () => constant(true));
      const settled = (): Value =>
        left.every(({ atom }) => atom.kind === "boolean") ? constant(expr.operator === "||") : left;
      return expr.operator === "&&" ? branch(test, right, settled) : branch(test, settled, right);
    }
    case "conditional":
      return branch(
        truthy(context, inner(expr.test)),
        () => inner(expr.consequent),
        () => inner(expr.alternate),
      );
    case "function": {
      const { params, rest, body } = expr.fn;
      const [statement] = body;
      if (rest || body.length !== 1 || statement?.kind !== "return" || !statement.value) break;
      const result = statement.value;
      const run = (args: Value[]): Value => {
        const scope = { ...locals };
        for (const [i, param] of params.entries()) bindPattern(context, param, args[i] ?? UNDEFINED, scope);
        return encode(context, result, scope);
      };
      return only({ kind: "function", call: run });
    }
  }
  return context.gap(expr.kind === "regex" ? "a regular expression" : "this expression");
}

function arrayLiteral(context: Context, { items }: Expr & { kind: "array" }, locals: Fields): Value {
  const join = (list: Atom, more: Atom): Value =>
    more.kind === "list" ? append(list as List, more) : context.gap("this spread");
  let list = only(listOf([]));
  for (const item of items) {
    const more =
      item.kind === "spread" ? encode(context, item.operand, locals) : only(listOf([encode(context, item, locals)]));
    list = pairs(context, list, more, join);
  }
  return list;
}

function objectLiteral(context: Context, { members }: Expr & { kind: "object" }, locals: Fields): Value {
  const inner = (part: Expr): Value => encode(context, part, locals);
  const join = (object: Atom, more: Atom): Value => {
    if (more.kind === "object" || more.kind === "table") return overlay(context, object as Struct, more);
    return isNullish(more) ? only(object) : context.gap("this spread");
  };
  let object = only({ kind: "object", fields: new Map() });
  for (const member of members) {
    if (member.kind === "spread") object = pairs(context, object, inner(member.operand), join);
    else if (member.kind !== "property") object = context.gap("an accessor");
    else object = pairs(context, object, singleton(context, inner(member.key), inner(member.value)), join);
  }
  return object;
}

/** For `text.match(/pattern/)`, whether there is a match. Its groups are not modelled, so nothing else may be asked. */
function findsMatch(context: Context, expr: Expr, locals: Fields): Value | undefined {
  if (expr.kind !== "call" || expr.callee.kind !== "member" || methodOf(expr) !== "match") return undefined;
  const [regex] = expr.args;
  if (regex?.kind !== "regex" || expr.args.length > 1) return undefined;
  const language = languageOf({ source: regex.pattern, flags: regex.flags });
  if (!language) return undefined;
  return context.cases(encode(context, expr.callee.object, locals), (text) => {
    if (isText(text)) return boolean(str.matches(context.characters(text), language));
    return isNullish(text) ? context.fail() : context.gap("this use of `match`");
  });
}

function primitive(context: Context, value: unknown, name: string): Value {
  return Object(value) === value ? context.gap(`\`${name}\` as a value`) : constant(value);
}

/** `Math.min` or `Number`, for an expression that is no more than that. */
function globalName(expr: Expr): string | undefined {
  if (expr.kind === "global") return expr.name;
  if (expr.kind !== "member" || expr.object.kind !== "global" || expr.key.kind !== "literal") return undefined;
  return `${expr.object.name}.${expr.key.value}`;
}

function chainLink(context: Context, target: Value, optional: boolean | undefined, next: (atom: Atom) => Value): Value {
  return context.cases(target, (atom) =>
    isCutShort(atom) || (optional && isNullish(atom)) ? constant(CUT_SHORT) : next(atom),
  );
}

/** `Math.floor(a / b)` and the like. Of two `int`s it is an exact division of Ints, with no double in between. */
function roundedDivision(context: Context, rounding: Rounding, a: Atom, b: Atom): Value {
  if (a.kind !== "number" || b.kind !== "number" || a.term.sort !== INT || b.term.sort !== INT)
    return callGlobal(context, `Math.${rounding}`, [binary(context, "/", only(a), only(b))]);
  const isByZero = isZero(b.term);
  const byZero = context.under(isByZero, () => binary(context, "/", only(a), constant(0)));
  return choose(isByZero, byZero, number(quotient(rounding, a.term, b.term)));
}

function call(context: Context, { callee, args, optional }: Expr & { kind: "call" }, locals: Fields): Value {
  const inner = (part: Argument): Value =>
    part.kind === "spread" ? context.gap("spread arguments") : encode(context, part, locals);
  const name = globalName(callee);
  const [division] = args;
  const rounding = /^Math\.(floor|ceil|trunc|round)$/.exec(name ?? "")?.[1] as Rounding | undefined;
  const isOfDivision = args.length === 1 && division?.kind === "binary" && division.operator === "/";
  if (rounding && isOfDivision) {
    return pairs(context, inner(division.left), inner(division.right), (a, b) =>
      roundedDivision(context, rounding, a, b),
    );
  }
  if (name) return callGlobal(context, name, args.map(inner));
  if (callee.kind !== "member")
    return chainLink(context, inner(callee), optional, (atom) => invoke(context, only(atom), args.map(inner)));
  if (optional || callee.key.kind !== "literal") return context.gap("this call");
  const method = String(callee.key.value);
  return chainLink(context, inner(callee.object), callee.optional, (atom) =>
    callMethod(context, atom, method, args.map(inner)),
  );
}

function bindPattern(context: Context, pattern: Pattern, value: Value, scope: Fields): void {
  if (pattern.kind === "target" && pattern.target.kind === "local") scope[pattern.target.name] = value;
  else if (pattern.kind === "array" && !pattern.rest) {
    for (const [i, item] of pattern.items.entries()) {
      const element = context.cases(value, (atom) =>
        atom.kind === "list" ? elementAt(atom, int(i)) : context.gap("this parameter"),
      );
      if (item) bindPattern(context, item, element, scope);
    }
  } else if (pattern.kind === "object" && !pattern.rest) {
    for (const { key, pattern: part } of pattern.properties) {
      bindPattern(
        context,
        part,
        pairs(context, value, encode(context, key, scope), (a, b) => read(context, a, b)),
        scope,
      );
    }
  } else context.gap("this parameter");
}
