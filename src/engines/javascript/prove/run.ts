// Running a program's entry, and judging clauses about it.

import type { Expr, Program } from "../../../ir/syntax.js";
import type { Clause, Param, Type } from "../../../ir/type.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { callWithSequence } from "../builtins/variadic.js";
import { freshValue } from "../inputs/fresh.js";
import { argumentTrail } from "../inputs/parameters.js";
import { makeInstance } from "../language/classes.js";
import { collect } from "../language/iterate.js";
import { moduleScope } from "../language/modules.js";
import { resolve, waitForOthers } from "../language/promises.js";
import { getNamed } from "../language/properties.js";
import { boundaryOf, inClause } from "../outside/boundary.js";
import { atomOf, isOpaque, onlyOutside, outsideAt, splitOutside } from "../outside/values.js";
import { waitState } from "../state/call-stack.js";
import type { Gap, Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import { scopeOf } from "../state/scope.js";
import { concatenated, listed } from "../state/sequence.js";
import type { State } from "../state/state.js";
import * as v from "../state/value.js";
import { chainOf, UNDEFINED, type Value } from "../state/value.js";

export interface Entry {
  fn: Value;
  /** Its `this`. With none it is a class, to be called with `new`. */
  receiver?: Value;
  /** The class that it is a method of. */
  owner?: v.Atom;
}

/** A `this` that the signature leaves out may be anything that the function could be called on. */
function anyReceiver(m: Machine, type: Type): Value {
  return m.strategy.concrete
    ? UNDEFINED
    : freshValue(m, type, { name: "$this", args: [], valid: t.TRUE, root: "this", trail: argumentTrail("this") });
}

/** `this: unknown` is an instance of the class, each of whose fields is an outside value. */
function asInstance(m: Machine, self: Value, maker: v.Atom | undefined, prototype: v.Obj): Value {
  const outside = onlyOutside(self);
  if (!outside) return self;
  const instance = outsideAt(m, outside.id, outside.trail, { prototype });
  const object = atomOf(instance, "object") as v.Obj;
  m.assume(instance.cases.find(({ atom }) => atom === object)?.guard ?? t.TRUE);
  makeInstance(m, object, maker, prototype);
  instance.prototype = object.proto as v.Obj;
  return v.of(object);
}

/** The function under proof. An argument called `this` becomes an instance of its class. */
export function entryOf(m: Machine, program: Program, self?: Value): Entry {
  const { method } = program;
  const target = moduleScope(m, program).bindings?.(program.entry) as Value;
  if (v.outsidesIn(target).length > 0)
    m.gap({ reason: "the function is made by code that is outside, which decides what calling it does", final: true });
  if (!method) return { fn: target, receiver: self ?? anyReceiver(m, { kind: "unknown" }) };
  if (method.static) return { fn: getNamed(m, target, method.name), receiver: self ?? target };
  if (method.name === "constructor") return { fn: target };
  const prototype = v.only(getNamed(m, target, "prototype"));
  if (prototype?.kind !== "object") return m.giveUp("a method of what is no class");
  boundaryOf(m).classes = chainOf(v.only(target)).flatMap(({ declares }) => declares?.syntax ?? []);
  const receiver = asInstance(m, self ?? anyReceiver(m, { kind: "object", properties: [] }), v.only(target), prototype);
  const declared = (start: v.Atom): Value => {
    const entries = chainOf(start).flatMap((link) => m.content(link).props.entries);
    const slot = entries.find(({ key }) => v.nameOf(key) === method.name);
    const held = v.only(slot?.value);
    if (held?.kind === "accessor") return held.get ?? held.set ?? UNDEFINED;
    return slot?.value ?? m.giveUp("a method that is held in a field which may change");
  };
  const fn = v.mapCases(receiver, (atom) => {
    if (isOpaque(atom) && atom.outside.prototype) return declared(atom.proto);
    if (atom.kind !== "object" || atom.class !== "Object") return declared(prototype);
    makeInstance(m, atom, v.only(target), prototype);
    return declared(atom.proto);
  });
  return { fn, receiver, owner: v.only(target) };
}

/** A claim about a method covers its owner, or the instances of its very class; any other says what `this` may be. */
export const coveredBy =
  ({ method }: Program, { receiver = [] }: Entry) =>
  (self: Value): boolean => {
    const areOfOneClass = (a: v.Atom, b: v.Atom): boolean =>
      a.kind === "object" && b.kind === "object" && a.proto === b.proto;
    const alike = (atom: v.Atom, own: v.Atom): boolean => atom === own || (!method?.static && areOfOneClass(atom, own));
    return !method || self.every(({ atom }) => receiver.some((own) => alike(atom, own.atom)));
  };

export const selfOf = (params: readonly Param[], args: readonly Value[]): Value | undefined =>
  params[0]?.name === "this" ? args[0] : undefined;

/** Calls it as a contract's signature says. What it returns may be a promise. */
export function startEntry(
  m: Machine,
  { fn, receiver: self }: Entry,
  params: readonly Pick<Param, "name" | "rest">[],
  args: readonly Value[],
): Value {
  const skipped = params[0]?.name === "this" ? 1 : 0;

  const rest = params.at(-1)?.rest ? collect(m, args.at(-1) as Value) : listed([]);
  const given = concatenated(listed(args.slice(skipped, params.at(-1)?.rest ? -1 : undefined)), rest);
  if (!self)
    return m.language.construct(m, fn, [...(given.items ?? m.giveUp("a constructor with any number of arguments"))]);
  m.own(waitState).awaited = true;
  return given.items
    ? m.language.call(m, fn, self, [...given.items])
    : m.split(fn, (callee) => callWithSequence(m, callee, self, given));
}

export const isPromise = (atom: v.Atom): boolean => atom.kind === "object" && atom.class === "Promise";

/** Waits for a result that is a promise. With `anyway`, an outside value is awaited too. */
export function settled(m: Machine, result: Value, anyway = false): Value {
  if (anyway && v.outsidesIn(result).some(({ isAwaited }) => !isAwaited)) waitForOthers(m);
  return splitOutside(
    m,
    result,
    (_, cases) => (anyway ? resolve(m, cases) : cases),
    (others) => m.split(others, (atom) => (isPromise(atom) ? resolve(m, v.of(atom)) : v.of(atom))),
  );
}

export const callEntry = (...call: Parameters<typeof startEntry>): Value => settled(call[0], startEntry(...call));

export function scopeFor(m: Machine, params: readonly Param[], args: readonly Value[]): Scope {
  return scopeOf(
    m,
    params.map(({ name }, i) => [name, args[i] as Value]),
  );
}

export interface Judgement {
  /** When it is falsy or throws. */
  fails: Term;
  gaps: Gap[];
}

/** Judges a condition in a state, leaving the machine as it was. */
export function judge(m: Machine, state: State, violation: () => Term): Judgement {
  const { end, exits, gaps, summaries } = inClause(m, () => m.aside(state, () => v.boolean(violation())));
  m.adopt({ summaries });
  return {
    fails: t.or(
      end ? t.and(end.state.path.term, v.truthy(end.value)) : t.FALSE,
      ...exits.map((exit) => exit.state.path.term),
    ),
    gaps,
  };
}

export const truthOf = (m: Machine, expr: Expr, scope: Scope): Term =>
  v.truthy(inClause(m, () => m.language.evaluate(m, expr, scope)));

/** Later clauses are evaluated only where the earlier ones do not hold. */
export function anyHolds(m: Machine, clauses: readonly Clause[], scope: Scope): Term {
  return clauses.reduce(
    (earlier, { expr }) =>
      v.truthy(
        m.branch(
          earlier,
          () => v.boolean(true),
          () => v.boolean(truthOf(m, expr, scope)),
        ),
      ),
    t.FALSE,
  );
}
