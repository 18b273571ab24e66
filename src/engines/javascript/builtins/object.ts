// The functions of `Object` and its prototype, and the constructors of the errors.

import * as t from "../../../solver/index.js";
import { arrayOf, solid } from "../language/arrays.js";
import { concatenate, toKey, toText } from "../language/convert.js";
import { copyProperties, ownEntries, ownKeys } from "../language/enumerate.js";
import { raise, raiseIf } from "../language/errors.js";
import { iterate, withPairs } from "../language/iterate.js";
import { define, get, getNamed, has, ownSlot, prototypeOf, set } from "../language/properties.js";
import { countUp } from "../loops/loop.js";
import { asPlainData } from "../outside/members.js";
import { sameValue } from "../state/equality.js";
import type { Machine } from "../state/machine.js";
import { refine } from "../state/state.js";
import * as v from "../state/value.js";
import { type Atom, of, UNDEFINED, type Value } from "../state/value.js";
import { type BuiltIn, type BuiltIns, type Constructors, orDefault } from "./entry.js";

const ERRORS = "Error TypeError RangeError SyntaxError ReferenceError EvalError URIError".split(" ");

const onObject =
  (run: (m: Machine, atom: Atom, rest: Value[]) => Value | undefined): BuiltIn =>
  (m, [value = UNDEFINED, ...rest]) =>
    m.split(value, (atom) => (v.isNullish(atom) ? raise(m, "TypeError") : run(m, atom, rest)));

/**
 * Like `onObject`, for a function that only reads own properties. An outside value then need not be split by its kind.
 */
const onData =
  (run: (m: Machine, atom: Atom, rest: Value[]) => Value | undefined): BuiltIn =>
  (m, [value = UNDEFINED, ...rest]) => {
    raiseIf(m, v.holds(value, v.isNullish), "TypeError");
    const data = asPlainData(m, refine(m.path, value));
    return m.split(data, (atom) => run(m, v.isNullish(atom) ? (v.only(v.boolean(true)) as Atom) : atom, rest));
  };

const hasOwn = onData((m, atom, [key = UNDEFINED]) =>
  m.split(toKey(m, key), (name) => v.boolean(ownSlot(m, atom, name).present)),
);

/** Runs `use` on the key and the value of each pair that an iterable gives. */
export function forEachPair(m: Machine, source: Value, use: (key: Value, value: Value) => void): void {
  m.split(source, (atom) => {
    const items = iterate(m, atom);
    return countUp(m, items, {}, (i) => {
      const pair = solid(m, items().at(i));
      raiseIf(m, t.not(v.holds(pair, v.isObject)), "TypeError");
      const itemAt = (index: number): Value => get(m, pair, v.only(v.number(index)) as Atom);
      const key = itemAt(0);
      const value = itemAt(1);
      use(key, value);
    });
  });
}

function tagOf(m: Machine, atom: Atom): string {
  if (atom.kind === "native" || (atom.kind === "object" && /opaque|Iterator|Function/.test(atom.class)))
    m.giveUp("the tag of this object");
  if (atom.kind === "object") return atom.class;
  return atom.kind === "bigint" ? "BigInt" : atom.kind.replace(/^./, (first) => first.toUpperCase());
}

function newError(m: Machine, [message = UNDEFINED, options = UNDEFINED]: Value[], proto: Atom): Value {
  const error = m.allocate("Error", {}, proto);
  m.split(message, (atom) =>
    atom.kind === "undefined" ? undefined : void define(m, error, v.textAtom("message"), toText(m, of(atom)), true),
  );
  const cause = v.textAtom("cause");
  m.split(options, (atom) =>
    v.isObject(atom)
      ? m.branch(v.truthy(has(m, atom, cause)), () => void define(m, error, cause, get(m, of(atom), cause), true))
      : undefined,
  );
  return of(error);
}

export const OBJECT_CONSTRUCTORS: Constructors = {
  Object: (m, args, proto) =>
    args.length === 0 ? of(m.allocate("Object", {}, proto)) : m.giveUp("`new Object` of a value"),
  ...Object.fromEntries(ERRORS.map((name) => [name, newError])),
};

export const OBJECT: BuiltIns = {
  ...Object.fromEntries(
    ERRORS.map((name): [string, BuiltIn] => [name, (m, args) => newError(m, args, v.prototypeNamed(name))]),
  ),
  "Error.captureStackTrace": (m, [error = UNDEFINED]) =>
    error.every(({ atom }) => atom.kind === "object" && atom.class === "Error")
      ? undefined
      : m.giveUp("a stack trace on what is no error"),
  "Error.prototype.toString": (m, _, self) => {
    const textOr = (key: string, fallback: string): Value =>
      toText(m, orDefault(m, getNamed(m, self, key), v.string(fallback)));
    const name = textOr("name", "Error");
    const message = textOr("message", "");
    const both = (): Value => concatenate(m, concatenate(m, name, v.string(": ")), message);
    return m.branch(t.and(v.truthy(name), v.truthy(message)), both, () => concatenate(m, name, message));
  },
  Object: (m, [value = UNDEFINED]) =>
    m.split(value, (atom) => {
      if (v.isObject(atom)) return of(atom);
      return v.isNullish(atom) ? of(m.allocate("Object")) : m.giveUp("a primitive in an object");
    }),
  "Object.is": (_, [a = UNDEFINED, b = UNDEFINED]) => v.boolean(sameValue(a, b)),
  "Object.keys": onData((m, atom) => arrayOf(m, ownKeys(m, atom))),
  "Object.values": onData((m, atom) =>
    arrayOf(
      m,
      ownEntries(m, atom, (_, value) => value),
    ),
  ),
  "Object.entries": onData((m, atom) =>
    arrayOf(
      m,
      withPairs(m, (pair) => ownEntries(m, atom, pair)),
    ),
  ),
  "Object.hasOwn": hasOwn,
  "Object.assign": onObject((m, target, sources) => {
    if (target.kind !== "object" || target.outside) return m.giveUp("assigning to what is no plain object");
    for (const source of sources) copyProperties(m, target, source, (key, value) => set(m, of(target), key, value));
    return of(target);
  }),
  "Object.fromEntries": (m, [source = UNDEFINED]) => {
    const object = m.allocate("Object");
    forEachPair(m, source, (key, value) => m.split(toKey(m, key), (name) => void define(m, object, name, value)));
    return of(object);
  },
  // Any later write to it, on any path, leaves a gap.
  "Object.freeze": (m, [value = UNDEFINED]) =>
    m.split(value, (atom) => {
      if (atom.kind === "native" || (atom.kind === "object" && (atom.input || atom.class === "Uint8Array")))
        m.giveUp("freezing an argument");
      if (atom.kind === "object")
        Object.assign(atom, {
          frozen: t.or(atom.frozen ?? t.FALSE, m.path.term),
          readOnly: atom.readOnly ?? "a frozen object",
        });
      return of(atom);
    }),
  "Object.create": (m, [proto = UNDEFINED, properties]) =>
    m.split(proto, (atom) => {
      const plain =
        atom.kind === "null" ||
        (atom.kind === "native" && atom.name === "Object.prototype") ||
        (atom.kind === "object" && atom.class === "Object" && !atom.input && !atom.readOnly);
      return plain && !properties ? of(m.allocate("Object", {}, atom)) : m.giveUp("this `Object.create`");
    }),
  "Object.getPrototypeOf": onObject((m, atom) => of(prototypeOf(m, atom))),
  // Code that extends `Error` often sets the prototype that its object has already.
  "Object.setPrototypeOf": onObject((m, atom, [proto]) =>
    v.only(proto) === prototypeOf(m, atom) ? of(atom) : m.giveUp("changing a prototype"),
  ),
  "get Object.prototype.__proto__": (m, _, self) => m.split(self, (atom) => of(prototypeOf(m, atom))),
  "Object.prototype.hasOwnProperty": (m, [key = UNDEFINED], self) => hasOwn(m, [self, key], UNDEFINED),
  "Object.prototype.valueOf": (m, _, self) =>
    self.every(({ atom }) => v.isObject(atom)) ? self : m.giveUp("a primitive in an object"),
  "Object.prototype.toString": (m, _, self) => m.split(self, (atom) => v.string(`[object ${tagOf(m, atom)}]`)),
};
