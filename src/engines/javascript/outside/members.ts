// Reads and writes the properties of outside values.

import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import { isMember } from "../inputs/fresh.js";
import { keyTerms } from "../inputs/value-keys.js";
import type { Content } from "../state/content.js";
import type { Machine } from "../state/machine.js";
import { lookUp, type Slot, withEntry, withoutEntry } from "../state/table.js";
import { ELEMENT, type Place, stepInto } from "../state/trail.js";
import type { Atom, Obj, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { objectIn } from "./array-views.js";
import { assumedConstant } from "./assumed-constants.js";
import { meetOutside } from "./boundary.js";
import { currentVersion, versionOf } from "./contents.js";
import { advance, handOver } from "./exposure.js";
import { asOf, readIn } from "./past.js";
import { liveValue } from "./self-changing.js";
import { afterOtherWrites, mayHaveSetters } from "./shared-names.js";
import { step } from "./trace.js";
import { isKind, kindOf, outsideAt, splitOutside } from "./values.js";

const PRIMITIVE_PROTOTYPES = [String, Number, Boolean, BigInt, Symbol].map(({ prototype }) => prototype as object);

/** Whether a key reads an element or the length, which strings and arrays have of their own. */
export function isPositional(key: Atom): boolean {
  return key.kind === "number" || /^(length|0|[1-9]\d*)$/.test(v.nameOf(key) ?? "");
}

/** A row that a Prisma query gave has its columns as its own properties, so a spread copies them. */
function isOwnOrAbsent({ trail, isAwaited }: Outside, key: Atom): boolean {
  const name = v.nameOf(key);
  const isRow = ({ root, parent, key: step }: Place): boolean =>
    root.isPrismaAnswer === true && (parent ? step === ELEMENT && !parent.parent : isAwaited === true);
  const isInherited = name === undefined || [Array, Date, Function].some(({ prototype }) => name in prototype);
  return !isInherited && trail.places.size > 0 && [...trail.places.keys()].every(isRow);
}

function inherits(m: Machine, outside: Outside, key: Atom): Term {
  if (isOwnOrAbsent(outside, key)) return FALSE;
  const [kind, terms] = keyTerms(m, key);
  return m.symbol(`inherits ${kind}`, t.BOOL, [versionOf(m, objectIn(outside)), ...terms]);
}

/** A property, whether it is the object's own or inherited. Where it is absent its value is `undefined`. */
export function memberOf(m: Machine, outside: Outside, key: Atom): Slot {
  if (outside.past) {
    const { of, state } = outside.past;
    const slot = readIn(m, state, () => memberOf(m, of, key));
    return { ...slot, value: asOf(m, state, slot.value) };
  }
  const object = objectIn(outside);
  const { props } = m.content(object);
  const base = currentVersion(m, object).initial?.props.base;
  const original = base?.(key) as Slot;
  const inherited = inherits(m, outside, key);
  const [held] = v.outsidesIn(original.value);
  const name = v.nameOf(key);
  if (held) {
    const isMissing = isKind(m, held.id, "undefined");
    const absent = t.not(t.or(original.present, inherited));
    const primitivesLackIt = name !== undefined && PRIMITIVE_PROTOTYPES.every((prototype) => !(name in prototype));
    const isPrimitive = primitivesLackIt ? t.not(isKind(m, outside.id, "object", "function")) : FALSE;
    m.facts.about(kindOf(m, held.id), t.implies(t.or(absent, isPrimitive), isMissing));
  }
  const own = lookUp(props, key);
  const present = t.or(own.present, inherited);
  const now = (value: Value): Slot => ({ present, value: afterOtherWrites(m, outside, name, value) });
  if (own === original) return now(liveValue(m, outside, name, assumedConstant(m, original.value)));
  // Deleting an own property uncovers whatever the object inherits.
  const below = props.base === base ? original.value : inheritedValue(m, outside, name);
  return now(v.merge(own.present, own.value, below));
}

const inheritedValue = (m: Machine, { trail }: Outside, name = ""): Value =>
  outsideAt(m, m.fresh("inherited", t.INT), stepInto(trail, name)).cases;

/** Whether a key names a method or an accessor of the tracked class that this is an instance of. */
export const isTrackedMember = (m: Machine, { prototype }: Outside, key: Atom): boolean =>
  prototype !== undefined && isMember(m, prototype, key);

/** A `URL` or an element of a page turns what is written to these into other text, and may change its other parts. */
const REWRITTEN = /^(href|pathname|innerHTML|textContent|className)$/;

const hasSetters = ({ trail }: Obj, name: string): boolean =>
  [...(trail?.names.keys() ?? [])].some(({ segments = [], isResult }) => {
    const isMade = isResult && /^(URL|createElement|querySelector|getElementById)$/.test(segments.at(-1) ?? "");
    return isMade || (REWRITTEN.test(name) && segments.join() !== "this");
  });

export function writeMember(m: Machine, object: Obj, key: Atom, value: Value | undefined): void {
  const name = v.nameOf(key);
  const by = `a write to ${name === undefined ? "a computed property" : `\`${name}\``}`;
  step(m, value ? "set" : "delete", [v.of(object), v.of(key), value ?? v.UNDEFINED]);
  // The outside may already know the object, and so can reach what is stored in it.
  handOver(m, [value ?? []], { by });
  if (name === undefined || isPositional(key) || hasSetters(object, name) || mayHaveSetters(m, object)) {
    handOver(m, [v.of(object)], { by, isInert: true, runCallback: () => undefined });
    advance(m);
    return;
  }
  storeMember(m, object.outside as Outside, name, value);
}

/** Logs a write to an outside object, or with no value a deletion. */
export function storeMember(m: Machine, outside: Outside, name: string, value: Value | undefined): void {
  const key = v.textAtom(name);
  const update = (content: Content): Content => ({
    ...content,
    props: value ? withEntry(content.props, key, value) : withoutEntry(content.props, key),
  });
  meetOutside(m, "a write to an outside value");
  m.change({ ...objectIn(outside), class: "Object" }, update, name);
}

/** An outside value whose own properties are copied or listed. Those of a string or an array are among the possible. */
export function asPlainData(m: Machine, value: Value): Value {
  const object = (outside: Outside, cases: Value): Value =>
    m.branch(
      v.holds(cases, ({ kind }) => kind === "object" || kind === "string"),
      () => v.of(objectIn(outside)),
      () => v.UNDEFINED,
    );
  return splitOutside(m, value, object, (others) => others);
}
