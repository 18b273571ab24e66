// Whether a symbolic value has a type. `ir/membership.ts` answers the same for a concrete one.

import { bare } from "../../../ir/bare-type.js";
import { printType } from "../../../ir/print.js";
import type { Property, Type } from "../../../ir/type.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { itemsOf } from "../language/arrays.js";
import { collectionEntries } from "../language/enumerate.js";
import { getNamed } from "../language/properties.js";
import { isSafeInteger } from "../numbers/num.js";
import { arrayView, isArray } from "../outside/array-views.js";
import { boundaryOf } from "../outside/boundary.js";
import { isOpaque } from "../outside/values.js";
import { strictlyEqual } from "../state/equality.js";
import type { Machine } from "../state/machine.js";
import { scopeOf } from "../state/scope.js";
import { inside, type Seq } from "../state/sequence.js";
import { refine } from "../state/state.js";
import { lookUp } from "../state/table.js";
import type { Outside } from "../state/value.js";
import * as v from "../state/value.js";
import { type Atom, chainOf, type Obj, of, type Value } from "../state/value.js";

/**
 * A condition that is satisfiable if the value can be outside the type. It speaks of one arbitrary element where the
 * type speaks of all. So it may be asserted, but must never be negated.
 */
export function mayViolate(m: Machine, value: Value, type: Type): Term {
  if (bare(type) === type && type.kind === "unknown" && !m.own(strictness).plain) return t.FALSE;
  const judge = (): Value => m.split(refine(m.path, value), (atom) => v.boolean(violates(m, atom, type)));
  const { path } = m;
  const { end, exits, gaps, summaries } = m.aside(m.state, judge);
  m.adopt({ gaps, summaries });
  const thrown = exits.map(({ state }) => state.path.since(path));
  return t.or(end ? t.and(end.state.path.since(path), v.truthy(end.value)) : t.FALSE, ...thrown);
}

const strictness = (): { plain: boolean } => ({ plain: false });

/**
 * Like `mayViolate`, but also demands what is assumed of every argument: no accessors, no holes, and no impure
 * functions.
 */
export function mayBeIrregular(m: Machine, value: Value, type: Type): Term {
  const state = m.own(strictness);
  const { plain } = state;
  state.plain = true;
  try {
    return mayViolate(m, value, type);
  } finally {
    state.plain = plain;
  }
}

function isIrregular(m: Machine, atom: Atom, type: Type): boolean {
  if (type.kind === "function")
    return atom.kind !== "object" || !atom.input || printType(bare(atom.input.type)) !== printType(type);
  if (atom.kind !== "object") return atom.kind === "unset";
  if (atom.class === "Array" && m.content(atom).props.entries.length > 0) return true;
  if (!/^(object|record|unknown)$/.test(type.kind)) return false;
  if (type.kind !== "unknown" && (atom.class !== "Object" || atom.proto.kind === "null")) return true;
  const [own = [], ...inherited] = chainOf(atom).map((link) => (isOpaque(link) ? [] : m.content(link).props.entries));
  return (
    inherited.flat().some(({ hidden }) => !hidden) ||
    [own, ...inherited].flat().some(({ value }) => value.some((one) => one.atom.kind === "accessor"))
  );
}

/** Works out a violation only on the paths where the condition holds. Elsewhere there is none. */
function violationIf(m: Machine, condition: Term, violation: () => Term): Term {
  return v.truthy(
    m.branch(
      condition,
      () => v.boolean(violation()),
      () => v.boolean(false),
    ),
  );
}

function someItemViolates(m: Machine, seq: Seq, type: Type): Term {
  if (seq.items) return t.anyOf(seq.items.map((item) => mayViolate(m, item, type)));
  const index = m.fresh("k", t.INT);
  return violationIf(m, inside(index, seq.length), () => mayViolate(m, seq.at(index), type));
}

function violates(m: Machine, atom: Atom, type: Type): Term {
  if (m.own(strictness).plain && isIrregular(m, atom, type)) return t.TRUE;
  switch (type.kind) {
    case "unknown":
      return t.FALSE;
    case "named":
      return violates(m, atom, type.type);
    case "where": {
      const base = violates(m, atom, type.base);
      const fails = (): Term =>
        t.not(v.truthy(m.language.evaluate(m, type.condition.expr, scopeOf(m, [["it", of(atom)]]))));
      return t.or(base, violationIf(m, t.not(base), fails));
    }
    case "union":
      return type.members.reduce(
        (all, member) =>
          t.and(
            all,
            violationIf(m, all, () => mayViolate(m, of(atom), member)),
          ),
        t.TRUE,
      );
    case "literal":
      return t.not(strictlyEqual(of(atom), v.primitive(type.value)));
    case "int":
      return atom.kind === "number" ? t.not(isSafeInteger(atom.num)) : t.TRUE;
    case "function":
      return t.bool(!v.isCallable(atom));
    case "void":
      return t.bool(atom.kind !== "undefined");
    case "number":
    case "bigint":
    case "boolean":
    case "string":
    case "null":
    case "undefined":
      return t.bool(atom.kind !== type.kind);
    default:
      if (atom.kind !== "object") return t.TRUE;
      if (atom.input && bare(atom.input.type) === type && isUntouched(m, atom)) return t.FALSE;
      return isOpaque(atom) ? opaqueViolates(m, atom, type) : objectViolates(m, atom, type);
  }
}

/** Whether an argument and all that it holds are as they were passed in. */
const isUntouched = (m: Machine, { input }: Obj): boolean =>
  !m.state.log && !(input?.isOutside ? boundaryOf(m).isObserved : boundaryOf(m).exposedArguments.length > 0);

function opaqueViolates(m: Machine, object: Obj & { outside: Outside }, type: Type): Term {
  const listed = isArray(m, object);
  if (type.kind === "object") return object.call ? t.TRUE : t.or(listed, propertiesViolate(m, object, type.properties));
  if (type.kind !== "array" && type.kind !== "tuple") return objectViolates(m, object, type);
  return t.or(
    t.not(listed),
    violationIf(m, listed, () => objectViolates(m, arrayView(m, object.outside), type)),
  );
}

function propertiesViolate(m: Machine, object: Obj, properties: Property[]): Term {
  return t.anyOf(
    properties.map(({ name, type, optional }) => {
      const value = getNamed(m, of(object), name);
      return violationIf(m, optional ? v.holds(value, ({ kind }) => kind !== "undefined") : t.TRUE, () =>
        mayViolate(m, value, type),
      );
    }),
  );
}

const keysOf = (m: Machine, collection: Obj): Seq => collectionEntries(m, collection, (key) => key);
const valuesOf = (m: Machine, collection: Obj): Seq => collectionEntries(m, collection, (_, value) => value);

function objectViolates(m: Machine, object: Obj, type: Type): Term {
  const { props } = m.content(object);
  const ifClassIs = (kind: Obj["class"], violation: () => Term): Term => (object.class === kind ? violation() : t.TRUE);
  switch (type.kind) {
    case "array":
      return ifClassIs("Array", () => someItemViolates(m, itemsOf(m, object), type.element));
    case "tuple":
      return ifClassIs("Array", () => {
        const { length, at } = itemsOf(m, object);
        const fits = t.eq(length, t.int(type.elements.length));
        return t.or(
          t.not(fits),
          violationIf(m, fits, () => t.anyOf(type.elements.map((element, i) => mayViolate(m, at(t.int(i)), element)))),
        );
      });
    case "promise":
      return ifClassIs("Promise", () => {
        // A promise that rejects is still a promise of its type.
        const [rejected, settled] = itemsOf(m, object).items as [Value, Value];
        return violationIf(m, t.not(v.truthy(rejected)), () => mayViolate(m, settled, type.value));
      });
    case "set":
      return ifClassIs("Set", () => someItemViolates(m, keysOf(m, object), type.element));
    case "map":
      return ifClassIs("Map", () =>
        t.or(someItemViolates(m, keysOf(m, object), type.key), someItemViolates(m, valuesOf(m, object), type.value)),
      );
    case "record":
      return ifClassIs("Object", () => {
        const slots = props.base
          ? [lookUp(props, v.textAtom(m.fresh("key", t.STRING)))]
          : props.entries.filter(({ hidden }) => !hidden);
        return t.anyOf(
          slots.map(({ present, value }) => violationIf(m, present, () => mayViolate(m, value, type.value))),
        );
      });
    case "object":
      return object.class === "Array" || object.call ? t.TRUE : propertiesViolate(m, object, type.properties);
    case "date":
      return ifClassIs("Date", () => t.FALSE);
    default:
      return ifClassIs("Uint8Array", () => t.FALSE);
  }
}
