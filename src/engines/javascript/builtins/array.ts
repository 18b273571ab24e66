// Arrays and Uint8Arrays: the methods that take no callback.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { byteInputs } from "../inputs/fresh.js";
import { arrayOf, elementAt, filled, itemsOf, setItems, solid } from "../language/arrays.js";
import { concatenate, toText, toWhole } from "../language/convert.js";
import { raiseIf } from "../language/errors.js";
import { collect, iteratorOver, withPairs } from "../language/iterate.js";
import { getNamed, toByte } from "../language/properties.js";
import { countUp } from "../loops/loop.js";
import * as n from "../numbers/num.js";
import { ONE, ZERO } from "../numbers/num.js";
import { noteElementWrite } from "../outside/array-views.js";
import { sameValueZero, strictlyEqual } from "../state/equality.js";
import type { Machine } from "../state/machine.js";
import * as s from "../state/sequence.js";
import { listed, type Seq } from "../state/sequence.js";
import * as v from "../state/value.js";
import { type Obj, of, UNDEFINED, type Value } from "../state/value.js";
import { arrayFrom } from "./array-making.js";
import { type BuiltIns, clamped, type Method, methodsOf, orDefault, relative, span, wholeOr } from "./entry.js";
import { indexValue, search } from "./iteration.js";

const from = (seq: Seq, start: Term): Seq => s.part(seq, start, t.sub(seq.length, start));
const lengthValue = (seq: Seq): Value => v.number(s.lengthOf(seq));
const stored = (m: Machine, self: Obj, value: Value = UNDEFINED): Value =>
  self.class === "Array" ? value : toByte(m, value);

/** A negative index counts from the end. The result may lie outside the sequence. */
const fromEitherEnd = (m: Machine, index: Term, { length }: Seq): Term =>
  m.ite(t.lt(index, ZERO), t.add(length, index), index);

function spliced(seq: Seq, start: Term, count: Term, inserted: Seq): Seq {
  return s.concatenated(s.concatenated(s.part(seq, ZERO, start), inserted), from(seq, t.add(start, count)));
}

function spliceRange(m: Machine, args: Value[], { length }: Seq): [Term, Term] {
  const start = relative(m, toWhole(m, args[0]), length);
  const rest = t.sub(length, start);
  if (args.length === 0) return [start, ZERO];
  return [start, args.length === 1 ? rest : clamped(m, toWhole(m, args[1]), rest)];
}

/** Adds items at one end, and gives the new length. */
export function extend(m: Machine, self: Obj, added: Seq, atEnd: boolean): Value {
  const items = atEnd ? s.concatenated(itemsOf(m, self), added) : s.concatenated(added, itemsOf(m, self));
  setItems(m, self, items);
  return lengthValue(items);
}

function concatenation(m: Machine, parts: Value[]): Value {
  const result = m.allocate("Array", { items: listed([]) });
  for (const part of parts)
    m.split(part, (atom) => {
      if (atom.kind === "object" && atom.class === "opaque") m.giveUp("joining an outside value to an array");
      return extend(
        m,
        result,
        atom.kind === "object" && atom.class === "Array" ? itemsOf(m, atom) : listed([of(atom)]),
        true,
      );
    });
  return of(result);
}

const takeFrom =
  (atEnd: boolean): Method =>
  (m, _, self) => {
    const seq = itemsOf(m, self);
    const last = t.sub(seq.length, ONE);
    const removed = (): Value => {
      setItems(m, self, s.part(seq, atEnd ? ZERO : ONE, last));
      return solid(m, filled(seq.at(atEnd ? last : ZERO)));
    };
    return m.branch(t.lt(ZERO, seq.length), removed);
  };

function indexWhere(m: Machine, seq: Seq, start: Term, matches: (item: Value) => Term): n.Num {
  const rest = start.value === 0n ? seq : from(seq, start);
  const found = search(m, rest, (i) => v.boolean(matches(rest.at(i))));
  return start.value === 0n
    ? found
    : n.choose(n.is(found, -1), n.constant(-1), n.whole(t.add(start, found.value), 0, seq.most));
}

function join(m: Machine, self: Obj, given: Value | undefined): Value {
  const seq = itemsOf(m, self);
  const separator = toText(m, orDefault(m, given, v.string(",")));
  const text = m.cell("text", v.string(""));
  countUp(
    m,
    () => seq,
    {},
    (i) => {
      const item = m.split(filled(seq.at(i)), (atom) => {
        if (v.isNullish(atom)) return v.string("");
        if (atom === self) return m.giveUp("joining an array that holds itself");
        return toText(m, of(atom));
      });
      const before = m.branch(
        t.eq(i, ZERO),
        () => m.read(text),
        () => concatenate(m, m.read(text), separator),
      );
      m.write(text, concatenate(m, before, item));
    },
  );
  return m.read(text);
}

/** Appends the items to `into`, skipping holes and opening arrays that are nested up to `depth` deep. */
export function flatten(m: Machine, into: Obj, seq: Seq, depth: number): void {
  const opens = (atom: v.Atom, kind: Obj["class"]): boolean =>
    depth >= 1 && atom.kind === "object" && atom.class === kind;
  const needsLook = (atom: v.Atom): boolean =>
    atom.kind === "unset" || opens(atom, "Array") || opens(atom, "Uint8Array") || opens(atom, "opaque");
  const append = (atom: v.Atom): undefined => {
    if (opens(atom, "opaque")) m.giveUp("flattening an outside value");
    m.spend(100);
    if (opens(atom, "Array")) flatten(m, into, itemsOf(m, atom as Obj), depth - 1);
    else if (atom.kind !== "unset") extend(m, into, listed([of(atom)]), true);
  };
  const appendItem = (i: Term): Value => m.split(seq.at(i), append);
  const sample = seq.items?.flat() ?? seq.at(m.fresh("k", t.INT));
  if (sample.some(({ atom }) => needsLook(atom))) countUp(m, () => seq, {}, appendItem);
  else extend(m, into, seq, true);
}

/** The methods that arrays and `Uint8Array`s both have. */
const SHARED: Record<string, Method> = {
  at: (m, [index], self) => {
    const seq = itemsOf(m, self);
    const given = toWhole(m, index);
    return elementAt(m, seq, fromEitherEnd(m, given, seq));
  },
  slice: (m, [start, end], self) => {
    const seq = itemsOf(m, self);
    const [first, count] = span(m, seq.length, start, end);
    return arrayOf(m, s.part(seq, first, count, Math.max(0, m.path.bounds(count).hi)), self.class);
  },
  includes: (m, [wanted = UNDEFINED, start], self) => {
    const seq = itemsOf(m, self);
    const first = relative(m, toWhole(m, start), seq.length);
    const index = indexWhere(m, seq, first, (item) => sameValueZero(filled(item), wanted));
    return v.boolean(t.not(n.is(index, -1)));
  },
  indexOf: (m, [wanted = UNDEFINED, start], self) => {
    const seq = itemsOf(m, self);
    return v.number(
      indexWhere(m, seq, relative(m, toWhole(m, start), seq.length), (item) => strictlyEqual(item, wanted)),
    );
  },
  lastIndexOf: (m, [wanted = UNDEFINED, given], self) => {
    const all = itemsOf(m, self);
    const last = given && fromEitherEnd(m, toWhole(m, given), all);
    const seq = last ? s.part(all, ZERO, clamped(m, t.add(last, ONE), all.length)) : all;
    const fromEnd = indexWhere(m, s.reversed(seq), ZERO, (item) => strictlyEqual(item, wanted));
    const isMissing = n.is(fromEnd, -1);
    const index = n.whole(t.sub(t.sub(seq.length, ONE), fromEnd.value), 0, seq.most);
    return v.number(n.choose(isMissing, n.constant(-1), index));
  },
  join: (m, [separator], self) => join(m, self, separator),
  reverse: (m, _, self) => {
    setItems(m, self, s.reversed(itemsOf(m, self)));
    return of(self);
  },
  toReversed: (m, _, self) => arrayOf(m, s.mapped(s.reversed(itemsOf(m, self)), filled), self.class),
  fill: (m, [given, start, end], self) => {
    const seq = itemsOf(m, self);
    const value = stored(m, self, given);
    noteElementWrite(m, self, value);
    const [first, count] = span(m, seq.length, start, end);
    const isCovered = (i: Term): Term => (start || end ? s.inside(t.sub(i, first), count) : t.TRUE);
    const itemAt = (i: Term): Value =>
      s.either(
        isCovered(i),
        () => value,
        () => seq.at(i),
      );
    setItems(m, self, s.sequence(seq.length, seq.most, itemAt));
    return of(self);
  },
  with: (m, [index, given], self) => {
    const seq = itemsOf(m, self);
    const position = toWhole(m, index);
    const value = stored(m, self, given);
    const i = fromEitherEnd(m, position, seq);
    raiseIf(m, t.not(s.inside(i, seq.length)), "RangeError");
    return arrayOf(m, s.replaced(s.mapped(seq, filled), i, value), self.class);
  },
  keys: (m, _, self) =>
    iteratorOver(
      m,
      self,
      s.mapped(itemsOf(m, self), (_, i) => indexValue(i, s.MAX_ARRAY_LENGTH)),
    ),
  values: (m, _, self) => iteratorOver(m, self, s.mapped(itemsOf(m, self), filled)),
  entries: (m, _, self) =>
    iteratorOver(
      m,
      self,
      withPairs(m, (pair) =>
        s.mapped(itemsOf(m, self), (item, i) => pair(indexValue(i, s.MAX_ARRAY_LENGTH), filled(item))),
      ),
    ),
};

const byteLength: Method = (m, _, self) => lengthValue(itemsOf(m, self));

/** The view shares its bytes, so from here on neither may be written. */
const view =
  (viewBy: Obj["viewBy"]): Method =>
  (m, [start, end], self) => {
    const seq = itemsOf(m, self);
    const made = m.allocate("Uint8Array", { items: s.part(seq, ...span(m, seq.length, start, end)) });
    const { serial } = m;
    m.refusals.push((target) => {
      if (target.kind !== "object" || target.class !== "Uint8Array") return false;
      const isOriginalOrView = target === self || target.serial === serial;
      const mayBeAlias = self.input && target.input;
      return isOriginalOrView || mayBeAlias ? "bytes that a `subarray` shares" : false;
    });
    return of(Object.assign(made, { viewBy }));
  };

const mayBeBuffer = (m: Machine): boolean => m.own(byteInputs).size > 0;

/** Wraps a method that behaves differently on a `Buffer`, unless its argument is a number. */
const unlessBuffer =
  (name: string): Method =>
  (m, args, self) => {
    const isNumber = args[0]?.every(({ atom }) => atom.kind === "number") && name !== "toString";
    if (mayBeBuffer(m) && !isNumber) m.giveUp(`\`${name}\` on bytes that may be a \`Buffer\``);
    return (SHARED[name] as Method)(m, args, self);
  };

export const ARRAY: BuiltIns = {
  "Array.prototype.toString": (m, _, self) => m.language.call(m, getNamed(m, self, "join"), self, []),
  ...methodsOf("Array", "Array", {
    ...SHARED,
    push: (m, args, self) => extend(m, self, listed(args), true),
    unshift: (m, args, self) => extend(m, self, listed(args), false),
    pop: takeFrom(true),
    shift: takeFrom(false),
    concat: (m, args, self) => concatenation(m, [of(self), ...args]),
    splice: (m, args, self) => {
      const seq = itemsOf(m, self);
      const [start, count] = spliceRange(m, args, seq);
      setItems(m, self, spliced(seq, start, count, listed(args.slice(2))));
      return arrayOf(m, s.part(seq, start, count));
    },
    toSpliced: (m, args, self) => {
      const seq = s.mapped(itemsOf(m, self), filled);
      return arrayOf(m, spliced(seq, ...spliceRange(m, args, seq), listed(args.slice(2))));
    },
    flat: (m, [given], self) => {
      const result = m.allocate("Array", { items: listed([]) });
      const seq = itemsOf(m, self);
      const depth = wholeOr(m, given, ONE).value ?? m.giveUp("`flat` to an unknown depth");
      flatten(m, result, seq, Math.min(Number(depth), 100));
      return of(result);
    },
  }),
  ...methodsOf("TypedArray", "Uint8Array", {
    ...SHARED,
    "get length": byteLength,
    "get byteLength": byteLength,
    set: (m, [source = UNDEFINED, given], self) => {
      const offset = toWhole(m, given);
      raiseIf(m, t.lt(offset, ZERO), "RangeError");
      if (source.some(({ atom }) => atom.kind !== "object" || !atom.class.endsWith("Array")))
        m.giveUp("`set` from what may be no array");
      const seq = itemsOf(m, self);
      const added = collect(m, arrayFrom(m, [source], "Uint8Array"));
      raiseIf(m, t.lt(seq.length, t.add(offset, added.length)), "RangeError");
      setItems(
        m,
        self,
        s.mapped(seq, (item, i) => v.merge(s.inside(t.sub(i, offset), added.length), added.at(t.sub(i, offset)), item)),
      );
      return undefined;
    },
    subarray: view("subarray"),
    // A `Buffer` is a `Uint8Array` too. Its `slice` is a view, and it also searches for text and fills with it.
    slice: (m, args, self) => (mayBeBuffer(m) ? view("slice") : (SHARED.slice as Method))(m, args, self),
    ...Object.fromEntries(
      ["toString", "fill", "includes", "indexOf", "lastIndexOf"]
        .filter((name) => Object.hasOwn(SHARED, name))
        .map((name) => [name, unlessBuffer(name)]),
    ),
  }),
};
