// While a function waits, another call of the same code may run. It may change whatever the function lists in
// `modifies`, and any field of `this` that a method writes. Their types, and each condition that stands in both
// `requires` and `ensures`, are proved at the wait and assumed after it.
//
// Take a function that modifies `account`, and both requires and ensures `account.balance >= 0`. At each `await`, the
// balance must be proved not to be negative, because another call may start there. After the `await`, the balance may
// be any number that is not negative, because that call may have changed it.

import { listenersIn } from "../../../ir/listeners.js";
import { meaningOf } from "../../../ir/meaning.js";
import type { Expr } from "../../../ir/syntax.js";
import type { Behaviour } from "../../../ir/type.js";
import { conjunctsOf, mentionsThis } from "../../../ir/walk.js";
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

/** What another call may change in one object. */
interface Change {
  /** The condition under which the object may change. */
  when: Term;
  /** Whether a property may change. Without this test, all of them may. */
  keys?: (key: string | undefined) => boolean;
}

/** A parameter whose value another call may change. */
interface SharedArgument {
  param: Behaviour["params"][number];
  value: Value;
}

/** The conditions that stand in both `requires` and `ensures`. */
function invariantsOf({ requires, ensures }: Pick<Behaviour, "requires" | "ensures">): Expr[] {
  const required = new Set(requires.flatMap(({ expr }) => conjunctsOf(expr).map(meaningOf)));
  return ensures.flatMap(({ expr }) => conjunctsOf(expr)).filter((expr) => required.has(meaningOf(expr)));
}

/** Whether a path begins with `prefix`. A key in brackets may be any key, so it matches all. */
function startsWith(path: readonly string[], prefix: readonly string[]): boolean {
  if (prefix.length > path.length) return false;
  return prefix.every((key, i) => key === path[i] || /^\[/.test(path[i] as string));
}

/** Which properties of the object at a place of `this` the changes reach. */
function changeAt(changes: readonly FieldPath[], place: Place): Change {
  const here = place.keys;
  const isWithinChange = changes.some(({ keys }) => startsWith(here, keys));
  if (isWithinChange) return { when: TRUE };

  const oneLevelDown = changes.filter(({ keys, isInside }) => !isInside && keys.length === here.length + 1);
  const ownProperties = oneLevelDown.filter(({ keys }) => startsWith(here, keys.slice(0, -1)));
  const names = new Set(ownProperties.flatMap(({ keys }) => keys.slice(-1)));
  // An array's elements and its length are not among its properties here, so the whole array counts as changed.
  if ([...names].some((name) => isPositional(v.textAtom(name)))) return { when: TRUE };
  return { when: t.bool(names.size > 0), keys: (key) => key === undefined || names.has(key) };
}

/** Lets other calls change the fields of a `this` that is an outside value. Only the `named` fields are followed. */
function changeOutsideFields(m: Machine, self: v.Outside, changes: readonly FieldPath[], named: Set<string>): void {
  replaceAssignedFields(m, self, changes, named);
  exposeChangedObjects(m, self, changes, named);
}

/** Gives an arbitrary new value to each field that another call may assign, as in `this.queue = []`. */
function replaceAssignedFields(m: Machine, self: v.Outside, changes: readonly FieldPath[], named: Set<string>): void {
  const assigned = changes.flatMap(({ keys, isInside }) => {
    // An empty path stands for `this` itself, so any field may be assigned.
    if (keys.length === 0) return [...named];
    const isFieldItself = keys.length === 1 && !isInside;
    return isFieldItself ? keys : [];
  });
  for (const field of new Set(assigned.filter((name) => named.has(name)))) {
    const newValue = outsideAt(m, m.fresh(field, t.INT), stepInto(self.trail, field));
    storeMember(m, self, field, newValue.cases);
  }
}

/** Marks as exposed each object under a field that another call may write into, as in `this.queue.size = 0`. */
function exposeChangedObjects(m: Machine, self: v.Outside, changes: readonly FieldPath[], named: Set<string>): void {
  for (const { keys, isInside } of changes) {
    const objectPath = isInside ? keys : keys.slice(0, -1);
    const field = objectPath[0] ?? "";
    if (!named.has(field)) continue;
    const trail = objectPath.reduce(stepInto, self.trail);
    for (const place of trail.places.keys())
      for (const part of [place, ...entriesTakenFrom(m, place)])
        markExposed(m, part, "another call of a method of its class");
  }
}

/** The condition under which the value is this very object. */
function isSameObject(value: Value, object: Obj): Term {
  return v.holds(value, (atom) => (atom.kind === "object" && !atom.outside ? aliases(atom, object) : FALSE));
}

/** Records that the violation must be impossible at this wait. */
function checkAtWait(m: Machine, violation: () => Term): void {
  const { fails, gaps } = judge(m, m.state, violation);
  m.events.push({ kind: "wait", at: m.at, violation: fails, gaps });
}

/** Assumes the invariants after a wait. An invariant that throws does not hold, so that path is abandoned. */
function assumeInvariants(m: Machine, invariants: readonly Expr[], scope: Scope): void {
  const assumeAll = (): undefined => {
    for (const expr of invariants) m.assume(truthOf(m, expr, scope));
  };
  m.catching(
    ({ kind }) => kind === "throw",
    assumeAll,
    () => m.abandon(),
  );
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
  const hasThis = params[0]?.name === "this";
  const [outsideThis] = hasThis ? v.outsidesIn(args[0] as Value) : [];
  const classes = hasThis ? chainOf(maker).flatMap(({ declares }) => declares?.syntax ?? []) : [];
  // Code outside the class may write fields too, as in `queue.paused = true`.
  const writtenElsewhere = classes.length > 0 ? boundary.program?.writtenFields : undefined;
  const { assigned = [], changedInside = [] } = writtenElsewhere ?? {};
  const fieldChanges = [
    ...changesBy(classes),
    ...assigned.map((name) => ({ keys: [name], isInside: false })),
    ...changedInside.map((name) => ({ keys: [name], isInside: true })),
  ];
  const fieldsMayChange = fieldChanges.length > 0;
  const sharedArguments = params.flatMap((param, i): SharedArgument[] => {
    const isChangingThis = param.name === "this" && fieldsMayChange && !outsideThis;
    const isShared = modifies.includes(param.name) || isChangingThis;
    return isShared ? [{ param, value: args[i] as Value }] : [];
  });
  if (sharedArguments.length === 0 && !fieldsMayChange) return;
  const invariants = invariantsOf(behaviour);

  boundary.concurrent = (object: Obj): Change => {
    const root = object.input?.root ?? "";
    if (modifies.includes(root)) return { when: TRUE };
    const [place] = object.trail?.places.keys() ?? [];
    if (root === "this" && fieldsMayChange && place) return changeAt(fieldChanges, place);
    // Any other object still changes if the caller also passed it as a modified argument.
    const modified = sharedArguments.filter(({ param }) => modifies.includes(param.name));
    return { when: t.anyOf(modified.map(({ value }) => isSameObject(value, object))) };
  };

  boundary.onWait = (): void => {
    if (boundary.inClause) return;
    // Another call may start here, and it relies on the types and the invariants.
    for (const { param, value } of sharedArguments) checkAtWait(m, () => mayViolate(m, value, param.type));
    for (const expr of invariants) checkAtWait(m, () => t.not(truthOf(m, expr, scope)));

    m.approximate("what another call changes while this one waits");
    // In a new round, the contents of an object are read afresh wherever `boundary.concurrent` allows a change.
    increment(m, m.rounds);
    if (outsideThis) changeOutsideFields(m, outsideThis, fieldChanges, fieldsNamedBy(classes));
    assumeInvariants(m, invariants, scope);
  };
  // A listener that the class has registered runs the class's code in the middle of this call, just as a wait does.
  if (listenersIn(classes).some(({ code }) => mentionsThis(code))) boundary.onEvent = boundary.onWait;
}
