// Evaluates member reads and call expressions, including optional chains and `super`.
//
// A call such as `order.items.includes(x)` takes three steps:
// 1. Evaluate the receiver, `order.items`, one property at a time. A `Chain` holds the result so far.
// 2. Read the method, `includes`, and evaluate the arguments.
// 3. Call the method with the receiver as `this`.
//
// A receiver that comes from outside code has no known type, so `includes` may be a built-in method or its own.
// The arguments help to decide which, so in that case they are evaluated before the method is read.
import type { Argument, Expr } from "../../../ir/syntax.js";
import { FALSE } from "../../../solver/index.js";
import { splitOffArrays } from "../outside/array-views.js";
import { isPositional } from "../outside/members.js";
import {
  breakAt,
  type Chain,
  callAsBuiltIn,
  endChain,
  extendChain,
  fitsBuiltIn,
  isWrongGuess,
  mayBeBuiltIn,
  noteIndirectCall,
  readProperty,
} from "../outside/methods.js";
import { alsoNamed, splitOutside } from "../outside/values.js";
import { waitState } from "../state/call-stack.js";
import type { Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import type { Seq } from "../state/sequence.js";
import { concatenated, listed } from "../state/sequence.js";
import { refine } from "../state/state.js";
import { mapGuarded, unite } from "../state/trail.js";
import * as v from "../state/value.js";
import { of, UNDEFINED, type Value } from "../state/value.js";
import { callWith } from "./calls.js";
import { toKey } from "./convert.js";
import { raiseIf } from "./errors.js";
import { fieldNames } from "./field-names.js";
import { collect } from "./iterate.js";
import { keyIn } from "./patterns.js";
import { get } from "./properties.js";
import { readCell } from "./variables.js";

type Member = Expr & { kind: "member" };
type Call = Expr & { kind: "call" };

export const SHORT_CIRCUIT: unique symbol = Symbol("optional chain");

const withoutNullish = (value: Value): Value => v.pruned(value.filter(({ atom }) => !v.isNullish(atom)));

/** Handles `?.`: paths where the value is null or undefined leave the optional chain, and the others go on. */
function shortCircuitIfNullish(m: Machine, value: Value, optional: boolean | undefined): Value {
  if (!optional) return value;
  m.branch(v.holds(value, v.isNullish), () => m.leave("break", UNDEFINED, SHORT_CIRCUIT));
  return refine(m.path, withoutNullish(value));
}

function memberOfSuper(m: Machine, expr: Member, scope: Scope): { found: Value; self: Value } {
  const { frame } = scope;
  if (!frame?.home) return m.giveUp("`super` here");
  const self = readCell(m, frame.self);
  const parent = of(frame.home.proto);
  return {
    found: m.split(toKey(m, m.language.evaluate(m, expr.key, scope)), (key) => get(m, parent, key, self)),
    self,
  };
}

function readFrom(m: Machine, holder: Value, expr: Member, scope: Scope): Value {
  const key = keyIn(m, expr, holder, scope);
  const read = (name: v.Atom): Value =>
    isPositional(name) ? get(m, splitOffArrays(m, holder), name) : readProperty(m, holder, name);
  return alsoNamed(m, refine(m.path, m.split(key, read)), fieldNames(m, expr, scope));
}

export function member(m: Machine, expr: Member, scope: Scope): Value {
  if (expr.object.kind === "super") return memberOfSuper(m, expr, scope).found;
  const object = m.language.evaluate(m, expr.object, scope);
  const holder = shortCircuitIfNullish(m, object, expr.optional);
  return readFrom(m, holder, expr, scope);
}

/** Reads one more property of a chain. If the chain cannot be extended, an ordinary read starts a new one. */
function nextLink(m: Machine, chain: Chain, expr: Member, scope: Scope): Chain {
  const extended = extendChain(m, chain, expr);
  if (extended) return { ...extended, value: alsoNamed(m, extended.value, fieldNames(m, expr, scope)) };
  breakAt(m, chain);
  return { value: readFrom(m, shortCircuitIfNullish(m, chain.value, expr.optional), expr, scope), isBroken: FALSE };
}

/** The object that a method is called on. */
function holderOf(m: Machine, expr: Expr, scope: Scope): Chain {
  if (expr.kind !== "member" || expr.object.kind === "super")
    return { value: m.language.evaluate(m, expr, scope), isBroken: FALSE };
  m.spend(1);
  return nextLink(m, holderOf(m, expr.object, scope), expr, scope);
}

/** A call expression that is being evaluated. */
interface CallSite {
  expr: Call;
  scope: Scope;
  awaited: boolean;
  /** The method's name, if the source spells it out, as in `list.push(x)`. */
  key: string | undefined;
}

/** Makes the call, once the function, its `this` and its arguments are all evaluated. */
function apply(m: Machine, { expr, awaited, key }: CallSite, fn: Value, self: Value, args: Seq): Value {
  m.at = expr.at;
  m.own(waitState).awaited = awaited && fn.every(({ atom }) => atom.kind === "object");
  const receiverNames = self.flatMap(({ atom }) => (atom.kind === "object" && !atom.input && atom.trail?.names) || []);
  const receiver = refine(m.path, self);
  const methodNames = mapGuarded(unite(receiverNames), (name) => name.member(key ?? ""));
  return callWith(m, fn, receiver, args, methodNames);
}

/** Evaluates the arguments and makes the call. `f?.(x)` is checked first, because it skips `x` when `f` is missing. */
function evaluateArgumentsAndCall(m: Machine, site: CallSite, found: Value, self: Value): Value {
  const fn = shortCircuitIfNullish(m, found, site.expr.optional);
  const args = evaluateList(m, site.expr.args, site.scope);
  return apply(m, site, fn, self, args);
}

export function callExpression(m: Machine, expr: Call, scope: Scope, awaited: boolean): Value {
  const { callee } = expr;
  const key = callee.kind === "member" && callee.key.kind === "literal" ? String(callee.key.value) : undefined;
  const site: CallSite = { expr, scope, awaited, key };
  if (callee.kind === "super")
    return scope.frame?.callSuper?.(fixedCount(m, evaluateList(m, expr.args, scope))) ?? m.giveUp("`super` here");
  if (callee.kind === "chain") return m.giveUp("calling an optional chain in parentheses");
  if (callee.kind !== "member")
    return evaluateArgumentsAndCall(m, site, m.language.evaluate(m, callee, scope), UNDEFINED);
  if (callee.object.kind === "super") {
    const { found, self } = memberOfSuper(m, callee, scope);
    return evaluateArgumentsAndCall(m, site, found, self);
  }
  return callMethod(m, site, callee);
}

/** Evaluates `receiver.method(…)`. */
function callMethod(m: Machine, site: CallSite, callee: Member): Value {
  const { expr, scope, key } = site;
  const chain = holderOf(m, callee.object, scope);
  noteIndirectCall(m, chain.value, key);
  const isPlainNamedCall = key !== undefined && !expr.optional;
  const mayCallBuiltIn = isPlainNamedCall && v.outsidesIn(chain.value).some((each) => mayBeBuiltIn(m, each, key));
  if (mayCallBuiltIn) return callPossibleBuiltIn(m, site, callee, chain, key);
  const method = nextLink(m, chain, callee, scope);
  endChain(m, method);
  return evaluateArgumentsAndCall(m, site, method.value, withoutNullish(chain.value));
}

/** Calls a method of an outside value. The arguments come first, because they decide whether it is a built-in. */
function callPossibleBuiltIn(m: Machine, site: CallSite, callee: Member, chain: Chain, key: string): Value {
  const { expr, scope } = site;
  breakAt(m, chain);
  const holder = shortCircuitIfNullish(m, chain.value, callee.optional);
  raiseIf(m, v.holds(holder, v.isNullish), "TypeError");
  const args = evaluateList(m, expr.args, scope);
  const callOrdinary = (self: Value): Value => apply(m, site, get(m, self, v.textAtom(key)), self, args);
  const callOnOutside = (outside: v.Outside, cases: Value): Value => {
    m.at = expr.at;
    const isBuiltIn = mayBeBuiltIn(m, outside, key) && fitsBuiltIn(key, args) && !isWrongGuess(m, expr, args);
    return isBuiltIn ? callAsBuiltIn(m, outside, cases, key, [...(args.items ?? [])]) : callOrdinary(cases);
  };
  return splitOutside(m, refine(m.path, holder), callOnOutside, callOrdinary);
}

/** The items of an array literal, or the arguments of a call, with each spread expanded. */
export function evaluateList(m: Machine, items: Argument[], scope: Scope): Seq {
  let seq: Seq = listed([]);
  let plain: Value[] = [];
  for (const item of items) {
    if (item.kind === "spread") {
      const before = concatenated(seq, listed(plain));
      seq = concatenated(before, collect(m, m.language.evaluate(m, item.operand, scope)));
      plain = [];
    } else plain.push(m.language.evaluate(m, item, scope));
  }
  return concatenated(seq, listed(plain));
}

/** The arguments as a plain array, for a call that needs to know how many there are. */
export const fixedCount = (m: Machine, args: Seq): Value[] => [
  ...(args.items ?? m.giveUp("spreading an array of unknown length into a call")),
];
