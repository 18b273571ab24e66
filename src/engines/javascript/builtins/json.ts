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
  if (object.proto.kind !== "native" || object.input || object.exposure || !/^(Array|Object)$/.test(object.class))
    return undefined;
  if (object.class === "Array")
    return m.content(object).props.entries.length > 0
      ? undefined
      : itemsOf(m, object).items?.map((item, i) => [v.textAtom(String(i)), item]);
  const keys = ownKeys(m, object).items?.map(v.only);
  const plain = m
    .content(object)
    .props.entries.every(({ value }) => value.every(({ atom }) => atom.kind !== "accessor"));
  return plain && keys?.every((key) => key && v.nameOf(key) !== undefined)
    ? (keys as Atom[]).map((key) => [key, get(m, of(object), key)])
    : undefined;
}

/** The value itself, if it is constant plain data. */
export function constantData(m: Machine, value: Value, depth = 0): { value: unknown } | undefined {
  const atom = v.only(value);
  if (atom?.kind !== "object") return v.constantOf(atom);
  const parts =
    depth < MAX_DEPTH
      ? partsOf(m, atom)?.map(([key, item]) => [v.nameOf(key), constantData(m, item, depth + 1)] as const)
      : undefined;
  if (!parts?.every(([, item]) => item)) return undefined;
  return {
    value:
      atom.class === "Array"
        ? parts.map(([, item]) => item?.value)
        : Object.fromEntries(parts.map(([key, item]) => [key, item?.value])),
  };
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
    return m.branch(
      v.holds(value, (atom) =>
        atom.kind === "object" && atom.input && atom.class !== "Array"
          ? m.fresh("written", t.BOOL)
          : atom.kind !== "undefined" && atom.kind !== "symbol",
      ),
      () => v.string(m.fresh("json", t.STRING)),
    );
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
