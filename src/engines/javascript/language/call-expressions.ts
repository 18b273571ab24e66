// Evaluates member reads and call expressions, including optional chains and `super`.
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

export const SHORT_CIRCUIT: unique symbol = Symbol("optional chain");

function unlessNullish(m: Machine, value: Value, optional: boolean | undefined): Value {
  if (optional) m.branch(v.holds(value, v.isNullish), () => m.leave("break", UNDEFINED, SHORT_CIRCUIT));
  return optional ? refine(m.path, v.pruned(value.filter(({ atom }) => !v.isNullish(atom)))) : value;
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
  return readFrom(m, unlessNullish(m, m.language.evaluate(m, expr.object, scope), expr.optional), expr, scope);
}

function nextLink(m: Machine, chain: Chain, expr: Member, scope: Scope): Chain {
  const extended = extendChain(m, chain, expr);
  if (extended) return { ...extended, value: alsoNamed(m, extended.value, fieldNames(m, expr, scope)) };
  breakAt(m, chain);
  return { value: readFrom(m, unlessNullish(m, chain.value, expr.optional), expr, scope), isBroken: FALSE };
}

/** The object that a method is called on. */
function holderOf(m: Machine, expr: Expr, scope: Scope): Chain {
  if (expr.kind !== "member" || expr.object.kind === "super")
    return { value: m.language.evaluate(m, expr, scope), isBroken: FALSE };
  m.spend(1);
  return nextLink(m, holderOf(m, expr.object, scope), expr, scope);
}

export function callExpression(m: Machine, expr: Expr & { kind: "call" }, scope: Scope, awaited: boolean): Value {
  const { callee } = expr;
  const key = callee.kind === "member" && callee.key.kind === "literal" ? String(callee.key.value) : undefined;
  const apply = (fn: Value, self: Value, args: Seq): Value => {
    m.at = expr.at;
    m.own(waitState).awaited = awaited && fn.every(({ atom }) => atom.kind === "object");
    const owners = self.flatMap(({ atom }) => (atom.kind === "object" && !atom.input && atom.trail?.names) || []);
    return callWith(
      m,
      fn,
      refine(m.path, self),
      args,
      mapGuarded(unite(owners), (name) => name.member(key ?? "")),
    );
  };
  const withArguments = (found: Value, self: Value): Value =>
    apply(unlessNullish(m, found, expr.optional), self, evaluateList(m, expr.args, scope));
  if (callee.kind === "super")
    return scope.frame?.callSuper?.(fixedCount(m, evaluateList(m, expr.args, scope))) ?? m.giveUp("`super` here");
  if (callee.kind === "chain") return m.giveUp("calling an optional chain in parentheses");
  if (callee.kind !== "member") return withArguments(m.language.evaluate(m, callee, scope), UNDEFINED);
  if (callee.object.kind === "super") {
    const { found, self } = memberOfSuper(m, callee, scope);
    return withArguments(found, self);
  }

  const chain = holderOf(m, callee.object, scope);
  noteIndirectCall(m, chain.value, key);
  if (key === undefined || expr.optional || !v.outsidesIn(chain.value).some((each) => mayBeBuiltIn(m, each, key))) {
    const method = nextLink(m, chain, callee, scope);
    endChain(m, method);
    return withArguments(method.value, v.pruned(chain.value.filter(({ atom }) => !v.isNullish(atom))));
  }

  // Whether this is a built-in method depends on the arguments.
  breakAt(m, chain);
  const holder = unlessNullish(m, chain.value, callee.optional);
  raiseIf(m, v.holds(holder, v.isNullish), "TypeError");
  const args = evaluateList(m, expr.args, scope);
  const ordinary = (self: Value): Value => apply(get(m, self, v.textAtom(key)), self, args);
  const either = (outside: v.Outside, cases: Value): Value => {
    m.at = expr.at;
    const isBuiltIn = mayBeBuiltIn(m, outside, key) && fitsBuiltIn(key, args) && !isWrongGuess(m, expr, args);
    return isBuiltIn ? callAsBuiltIn(m, outside, cases, key, [...(args.items ?? [])]) : ordinary(cases);
  };
  return splitOutside(m, refine(m.path, holder), either, ordinary);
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

export const fixedCount = (m: Machine, args: Seq): Value[] => [
  ...(args.items ?? m.giveUp("spreading an array of unknown length into a call")),
];
