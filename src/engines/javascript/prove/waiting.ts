// While a function waits, another call of the same code may run. It may change whatever the function lists in
// `modifies`, and any field of `this` that a method writes. Their types, and each condition that stands in both
// `requires` and `ensures`, are proved at the wait and assumed after it.

import { listenersIn } from "../../../ir/listeners.js";
import { meaningOf } from "../../../ir/meaning.js";
import type { Expr } from "../../../ir/syntax.js";
import type { Behaviour } from "../../../ir/type.js";
import { mentionsThis } from "../../../ir/walk.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import { mayViolate } from "../inputs/conforms.js";
import { boundaryOf, increment } from "../outside/boundary.js";
import { markExposed } from "../outside/exposure.js";
import { isPositional, storeMember } from "../outside/members.js";
import { entriesTakenFrom } from "../outside/self-changing.js";
import { outsideAt } from "../outside/values.js";
import { aliases } from "../state/equality.js";
import type { Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import { type Place, stepInto } from "../state/trail.js";
import type { Atom, Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { chainOf } from "../state/value.js";
import { judge, truthOf } from "./run.js";
import { changesBy, type FieldPath, fieldsNamedBy } from "./shared-fields.js";

export const conjunctsOf = (expr: Expr): Expr[] =>
  expr.kind === "logical" && expr.operator === "&&" ? [...conjunctsOf(expr.left), ...conjunctsOf(expr.right)] : [expr];

/** The conditions that stand in both `requires` and `ensures`. */
function invariantsOf({ requires, ensures }: Pick<Behaviour, "requires" | "ensures">): Expr[] {
  const required = new Set(requires.flatMap(({ expr }) => conjunctsOf(expr).map(meaningOf)));
  return ensures.flatMap(({ expr }) => conjunctsOf(expr)).filter((expr) => required.has(meaningOf(expr)));
}

const startsWith = (keys: readonly string[], start: readonly string[]): boolean =>
  start.length <= keys.length && start.every((key, i) => key === keys[i] || /^\[/.test(keys[i] as string));

/** Which properties of the object at a place of `this` the changes reach. */
function changeAt(
  changes: readonly FieldPath[],
  place: Place,
): { when: Term; keys?(key: string | undefined): boolean } {
  const here = place.keys;
  if (changes.some(({ keys }) => startsWith(here, keys))) return { when: TRUE };
  const own = changes.filter(({ keys, isInside }) => !isInside && keys.length === here.length + 1);
  const names = new Set(own.flatMap(({ keys }) => (startsWith(here, keys.slice(0, -1)) ? keys.slice(-1) : [])));
  // An array's elements and its length are not among its properties here.
  if ([...names].some((name) => isPositional(v.textAtom(name)))) return { when: TRUE };
  return { when: t.bool(names.size > 0), keys: (key) => key === undefined || names.has(key) };
}

/** Lets other calls change the fields of a `this` that is an outside value. */
function changeOutsideFields(m: Machine, self: v.Outside, changes: readonly FieldPath[], named: Set<string>): void {
  const replaced = changes.flatMap(({ keys, isInside }) => {
    if (keys.length === 0) return [...named];
    return keys.length === 1 && !isInside ? keys : [];
  });
  for (const field of new Set(replaced.filter((name) => named.has(name))))
    storeMember(m, self, field, outsideAt(m, m.fresh(field, t.INT), stepInto(self.trail, field)).cases);
  for (const { keys, isInside } of changes) {
    const holder = isInside ? keys : keys.slice(0, -1);
    if (!named.has(holder[0] ?? "")) continue;
    for (const place of holder.reduce(stepInto, self.trail).places.keys())
      for (const part of [place, ...entriesTakenFrom(m, place)])
        markExposed(m, part, "another call of a method of its class");
  }
}

/** Makes every later wait of the run one at which another call may run. `maker` is the class of `this`. */
export function allowConcurrentCalls(
  m: Machine,
  behaviour: Pick<Behaviour, "params" | "modifies" | "requires" | "ensures">,
  args: Value[],
  scope: Scope,
  maker?: Atom,
): void {
  const { params, modifies } = behaviour;
  const boundary = boundaryOf(m);
  const [outsideThis] = params[0]?.name === "this" ? v.outsidesIn(args[0] as Value) : [];
  const classes = params[0]?.name === "this" ? chainOf(maker).flatMap(({ declares }) => declares?.syntax ?? []) : [];
  const { assigned = [], changedInside = [] } = (classes.length > 0 && boundary.program?.writtenFields) || {};
  const changes = [
    ...changesBy(classes),
    ...assigned.map((name) => ({ keys: [name], isInside: false })),
    ...changedInside.map((name) => ({ keys: [name], isInside: true })),
  ];
  const changing = params.flatMap((param, i) => {
    const isShared = modifies.includes(param.name) || (param.name === "this" && changes.length > 0 && !outsideThis);
    return isShared ? [{ param, value: args[i] as Value }] : [];
  });
  if (changing.length === 0 && changes.length === 0) return;
  const invariants = invariantsOf(behaviour);

  boundary.concurrent = (object: Obj): { when: Term; keys?: (key: string | undefined) => boolean } => {
    const root = object.input?.root ?? "";
    if (modifies.includes(root)) return { when: TRUE };
    const [place] = object.trail?.places.keys() ?? [];
    if (root === "this" && changes.length > 0 && place) return changeAt(changes, place);
    const isOne = ({ value }: (typeof changing)[number]): Term =>
      v.holds(value, (atom) => (atom.kind === "object" && !atom.outside ? aliases(atom, object) : FALSE));
    return { when: t.anyOf(changing.filter(({ param }) => modifies.includes(param.name)).map(isOne)) };
  };

  const demand = (violation: () => Term): void => {
    const { fails, gaps } = judge(m, m.state, violation);
    m.events.push({ kind: "wait", at: m.at, violation: fails, gaps });
  };
  boundary.onWait = (): void => {
    if (boundary.inClause) return;
    for (const { param, value } of changing) demand(() => mayViolate(m, value, param.type));
    for (const expr of invariants) demand(() => t.not(truthOf(m, expr, scope)));
    m.approximate("what another call changes while this one waits");
    increment(m, m.rounds);
    if (outsideThis) changeOutsideFields(m, outsideThis, changes, fieldsNamedBy(classes));
    const assume = (): undefined => {
      for (const expr of invariants) m.assume(truthOf(m, expr, scope));
    };
    m.catching(
      ({ kind }) => kind === "throw",
      assume,
      () => m.abandon(),
    );
  };
  // A listener that the class has registered runs the class's code in the middle of this call, just as a wait does.
  if (listenersIn(classes).some(({ code }) => mentionsThis(code))) boundary.onEvent = boundary.onWait;
}
