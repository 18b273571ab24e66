// Creates and invokes the program's own functions.

import type { Fn, Steady } from "../../../ir/syntax.js";
import { arityOf, mentionsThis, parametersOf } from "../../../ir/walk.js";
import * as t from "../../../solver/index.js";
import { boundaryOf } from "../outside/boundary.js";
import { enterOrSkip } from "../outside/helpers.js";
import { evaluateOrSkip } from "../outside/skip.js";
import { callStack, waitState } from "../state/call-stack.js";
import type { Machine } from "../state/machine.js";
import type { Frame, Scope } from "../state/scope.js";
import { after, listed, type Seq } from "../state/sequence.js";
import { tableOf } from "../state/table.js";
import * as v from "../state/value.js";
import { type Atom, type Obj, of, UNDEFINED, type Value } from "../state/value.js";
import { arrayOf, elementAt } from "./arrays.js";
import { bind } from "./patterns.js";
import { promiseOf } from "./promises.js";
import { define, getNamed } from "./properties.js";
import { declaredIn, openScope, usingScope } from "./variables.js";

const MAX_DEPTH = 120;
/** A recursion that branches can double at every level. */
const MAX_BRANCHING_DEPTH = 12;

/** Marks a new object as never written to, if the analysis found that of the syntax that made it. */
export function markSteady(made: Value, syntax: Steady | undefined): Value {
  (v.only(made) as Obj).steady = syntax?.steady;
  return made;
}

function limitRecursion(m: Machine, fn: Fn): void {
  const { stack } = m.own(callStack);
  const paths = new Set(stack.filter((call) => call.fn === fn).map(({ path }) => path));
  if (paths.size > 1) m.met.add("unrolled");
  const maxBranchings = Math.min(Math.max(m.strategy.unroll, 1), m.strategy.summarise ? 4 : MAX_BRANCHING_DEPTH);
  if (stack.length < MAX_DEPTH && paths.size <= maxBranchings) return;
  m.gap({
    reason: `the recursion of ${fn.name ? `\`${fn.name}\`` : "this function"} has no small bound`,
    help: "Only the function under contract may recurse freely: bound the input with `requires`, or use a loop.",
    cut: true,
  });
}

/** Runs a function's body. `frame` is absent for an arrow. */
export function invoke(m: Machine, fn: Fn, outer: Scope, args: Seq, frame?: Frame): Value {
  const waiting = m.own(waitState);
  const { awaited } = waiting;
  waiting.awaited = false;
  const { stack } = m.own(callStack);
  const { at } = m;
  const run = (): Value =>
    usingScope(openScope(m, outer, parametersOf(fn), frame), (scope) => {
      for (const [i, param] of fn.params.entries())
        bind(m, param, () => (args.items ? (args.items[i] ?? UNDEFINED) : elementAt(m, args, t.int(i))), scope, "let");
      if (fn.rest) bind(m, fn.rest, () => markSteady(arrayOf(m, after(args, fn.params.length)), fn.rest), scope, "let");
      const [first] = fn.body;
      const result = fn.body.length === 1 && first?.kind === "return" ? first.value : undefined;
      if (result) return evaluateOrSkip(m, result, scope, () => m.language.evaluate(m, result, scope));
      return usingScope(openScope(m, scope, declaredIn(fn.body)), (inner) =>
        m.catching(
          ({ kind }) => kind === "return",
          () => void m.language.execute(m, fn.body, inner),
        ),
      );
    });
  limitRecursion(m, fn);
  if (boundaryOf(m).watchedCode && !m.origin) boundaryOf(m).entered.add(fn);
  stack.push({ fn, path: m.path, from: stack.length > 0 ? at : undefined, isTopLevel: !outer.path || !!outer.owner });
  try {
    return fn.async ? promiseOf(m, run, awaited) : run();
  } finally {
    stack.pop();
    m.at = at;
  }
}

/** A new object for `target`'s constructor to fill. */
export function instanceFor(m: Machine, target: Atom, kind: Obj["class"] = "Object"): Obj {
  const prototype = v.only(getNamed(m, of(target), "prototype"));
  return prototype && v.isObject(prototype)
    ? m.allocate(kind, {}, prototype)
    : m.giveUp("a constructor whose prototype is not fixed");
}

/** What `new` gives: the object that the constructor returned, or else the instance. */
export const orInstance = (m: Machine, returned: Value, instance: () => Value): Value =>
  m.split(returned, (atom) => (v.isObject(atom) ? of(atom) : instance()));

export function functionObject(m: Machine, fn: Fn | undefined, proto?: Atom): Obj {
  const length = v.number(fn ? arityOf(fn) : 0);
  return m.allocate("Function", { props: tableOf({ length }, true) }, proto);
}

/** `home` is the object or prototype that a method belongs to. */
export function closure(m: Machine, fn: Fn, scope: Scope, home?: Obj): Obj {
  scope.capture();
  const object = Object.assign(functionObject(m, fn), { steady: fn.steady, code: { fn, scope } });
  const spread = (self: Value, args: Seq): Value => {
    const { recursion, stack } = m.own(callStack);
    const recurs = recursion?.of === object && stack.length > 0;
    if (recurs && (recursion.covers(self) || !mentionsThis(fn))) return recursion.apply(self, args);
    const enter = (): Value => invoke(m, fn, scope, args, fn.arrow ? undefined : { self: m.cell("this", self), home });
    return object.origin?.loaded ? enterOrSkip(m, object, self, args, enter) : enter();
  };
  Object.assign(object, { spread, call: (self: Value, args: Value[]) => spread(self, listed(args)) });
  if (fn.arrow || fn.async || home) return object;
  const prototype = m.allocate("Object", { props: tableOf({ constructor: of(object) }, true) });
  define(m, object, v.textAtom("prototype"), of(prototype), true);
  object.construct = (args, target) => {
    const self = of(instanceFor(m, target));
    return orInstance(m, invoke(m, fn, scope, listed(args), { self: m.cell("this", self) }), () => self);
  };
  return object;
}

/** Adds a getter or a setter, keeping the other half. */
export function defineAccessor(
  m: Machine,
  object: Obj,
  key: Atom,
  half: "get" | "set",
  fn: Obj,
  hidden: boolean,
): void {
  const name = v.nameOf(key) ?? m.giveUp("an accessor with a computed name");
  const existing = v.only(m.content(object).props.entries.find((entry) => v.nameOf(entry.key) === name)?.value);
  define(
    m,
    object,
    key,
    of({ ...(existing?.kind === "accessor" && existing), kind: "accessor", [half]: of(fn) }),
    hidden,
  );
}
