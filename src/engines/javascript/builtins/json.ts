// `JSON` and `structuredClone`. Constant data is computed exactly. Otherwise `stringify` gives an arbitrary string, and
// `parse` an outside value.
import * as t from "../../../solver/index.js";
import { arrayOf, itemsOf } from "../language/arrays.js";
import { textOf } from "../language/convert.js";
import { ownKeys } from "../language/enumerate.js";
import { raise, raiseIf } from "../language/errors.js";
import { define, get } from "../language/properties.js";
import { freshOutside } from "../outside/values.js";
import type { Machine } from "../state/machine.js";
import * as v from "../state/value.js";
import { type Atom, type Obj, of, UNDEFINED, type Value } from "../state/value.js";
import type { BuiltIns } from "./entry.js";
import { onHost } from "./fold.js";

const MAX_DEPTH = 24;

/** The parts of an array or a plain object whose keys are all known. */
function partsOf(m: Machine, object: Obj): [Atom, Value][] | undefined {
  if (object.proto.kind !== "native" || object.input || object.exposure) return undefined;
  if (object.class === "Array") {
    if (m.content(object).props.entries.length > 0) return undefined;
    return itemsOf(m, object).items?.map((item, i) => [v.textAtom(String(i)), item]);
  }
  if (object.class !== "Object") return undefined;
  const keys = ownKeys(m, object).items?.map(v.only);
  const { entries } = m.content(object).props;
  const hasAccessors = entries.some(({ value }) => value.some(({ atom }) => atom.kind === "accessor"));
  if (hasAccessors || !keys?.every((key) => key && v.nameOf(key) !== undefined)) return undefined;
  return (keys as Atom[]).map((key) => [key, get(m, of(object), key)]);
}

/** The value itself, if it is constant plain data. */
export function constantData(m: Machine, value: Value, depth = 0): { value: unknown } | undefined {
  const atom = v.only(value);
  if (atom?.kind !== "object") return v.constantOf(atom);
  if (depth >= MAX_DEPTH) return undefined;
  const parts = partsOf(m, atom)?.map(([key, item]) => ({ key, data: constantData(m, item, depth + 1) }));
  if (!parts?.every(({ data }) => data)) return undefined;
  if (atom.class === "Array") return { value: parts.map(({ data }) => data?.value) };
  return { value: Object.fromEntries(parts.map(({ key, data }) => [v.nameOf(key), data?.value])) };
}

/** Whether this is an argument that the program has not written to, and so cannot have given a `toJSON` of its own. */
const isUnwritten = (m: Machine, atom: Atom): boolean =>
  atom.kind === "object" &&
  !!atom.input &&
  !atom.vague &&
  atom.class !== "opaque" &&
  atom.proto.kind === "native" &&
  !m.state.log;

/** Throws where `JSON.stringify` would, and gives up where it might call the program's own code. */
function checkSerialisable(m: Machine, value: Value, depth: number): void {
  m.split(value, (atom) => {
    if (atom.kind === "bigint") raise(m, "TypeError");
    if (!v.isObject(atom)) return undefined;
    const list = atom.kind === "object" && atom.class === "Array" && depth < MAX_DEPTH ? itemsOf(m, atom) : undefined;
    if (list && !list.items) {
      const sample = list.at(m.fresh("k", t.INT));
      if (sample.every((one) => !v.isObject(one.atom) && one.atom.kind !== "bigint")) return undefined;
    }
    // Somewhere in an argument there may be a cycle or a bigint.
    if (isUnwritten(m, atom)) return void raiseIf(m, m.fresh("unwritable", t.BOOL), "TypeError");
    const parts = atom.kind === "object" && depth < MAX_DEPTH ? partsOf(m, atom) : undefined;
    for (const [, item] of parts ?? m.giveUp("`JSON.stringify` of an object whose properties are not all known"))
      checkSerialisable(m, item, depth + 1);
    return undefined;
  });
}

/** Whether `JSON.stringify` gives a string, and not `undefined`. An argument's `toJSON` may make it give either. */
function isWrittenAsText(m: Machine, atom: Atom): t.Term | boolean {
  if (atom.kind === "object" && atom.input && atom.class !== "Array") return m.fresh("written", t.BOOL);
  return atom.kind !== "undefined" && atom.kind !== "symbol";
}

function clone(m: Machine, value: Value, seen: Set<Obj>): Value {
  return m.split(value, (atom) => {
    if (!v.isObject(atom) && atom.kind !== "symbol") return of(atom);
    const parts = atom.kind === "object" && !seen.has(atom) && seen.add(atom) ? partsOf(m, atom) : undefined;
    if (!parts) return m.giveUp("`structuredClone` of anything but a tree of known shape");
    if (atom.kind === "object" && atom.class === "Array")
      return arrayOf(
        m,
        parts.map(([, item]) => clone(m, item, seen)),
      );
    const copy = m.allocate("Object");
    for (const [key, item] of parts) define(m, copy, key, clone(m, item, seen));
    return of(copy);
  });
}

export const JSON_TEXT: BuiltIns = {
  "JSON.stringify": (m, [value = UNDEFINED, replacer = UNDEFINED, indent = UNDEFINED]) => {
    const space = v.constantOf(v.only(indent));
    if (!replacer.every(({ atom }) => v.isNullish(atom)) || !space) return m.giveUp("`JSON.stringify` with a replacer");
    const known = constantData(m, value);
    if (known) return onHost(m, () => JSON.stringify(known.value, null, space.value as number));
    checkSerialisable(m, value, 0);
    m.approximate("`JSON.stringify`");
    const hasText = v.holds(value, (atom) => isWrittenAsText(m, atom));
    return m.branch(hasText, () => v.string(m.fresh("json", t.STRING)));
  },
  "JSON.parse": (m, [value, reviver]) => {
    const text = textOf(m, value);
    if (reviver) return m.giveUp("`JSON.parse` with a reviver");
    if (typeof text.value === "string") return onHost(m, () => JSON.parse(text.value as string));
    m.approximate("`JSON.parse`");
    raiseIf(m, t.not(m.symbol("isJson", t.BOOL, [text])), "SyntaxError");
    return freshOutside(m, { kind: "answer", label: "JSON.parse()", isFresh: true }).cases;
  },
  structuredClone: (m, [value]) => (value ? clone(m, value, new Set()) : raise(m, "TypeError")),
};
