// The abstract values with which a loop is summarised.
//
// A `Shape` describes all that a variable may hold at the head of a loop, such as "an integer from 0 to 2^31 - 1, or
// `null`". `Widening` adds the values that a trial iteration produced, and pushes a numeric bound out to the next
// threshold so that the process ends. `anyValue` and `anyContent` then make an arbitrary value of a shape.

import type { Type } from "../../../ir/type.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { freshValue, signatureOf } from "../inputs/fresh.js";
import { keyTerms } from "../inputs/value-keys.js";
import { kindOf, type NumberKind, namedNumber } from "../numbers/arbitrary.js";
import { SAFE } from "../numbers/num.js";
import { exposedBefore } from "../outside/exposure.js";
import { atomOf, outsideAt } from "../outside/values.js";
import type { Content } from "../state/content.js";
import { sameKey } from "../state/equality.js";
import type { Machine } from "../state/machine.js";
import { inside, MAX_ARRAY_LENGTH, type Seq, sequence } from "../state/sequence.js";
import { refine } from "../state/state.js";
import { byKey, lookUp, type Table } from "../state/table.js";
import type { Trail } from "../state/trail.js";
import type { Outside } from "../state/value.js";
import * as v from "../state/value.js";
import { type Atom, type Obj, of, type Value } from "../state/value.js";
import { OutsideShape } from "./outside-shape.js";

/** The kinds of value that may occur. Values with the same key, such as all numbers, are joined into one `Part`. */
export type Shape = Map<unknown, Part>;

type Part =
  /** One fixed thing. */
  | { kind: "atom"; atom: Atom }
  | { kind: "term"; of: "boolean" | "string" | "bigint" | "symbol" }
  | { kind: "number"; number: NumberKind }
  /** Some part of an argument. */
  | { kind: "input"; type: Type; root: string; foreign: boolean; trail?: Trail }
  /** Some outside value. */
  | { kind: "outside"; shape: OutsideShape }
  /** Some object that the loop made. `isShared` says that a call may have been given it. */
  | { kind: "made"; like: Obj; content: ContentShape; isShared?: boolean; isExposed?: boolean };

interface TableShape {
  named: Map<string, { shape: Shape; optional: boolean; hidden?: boolean }>;
  /** The values under all other keys. */
  rest?: Shape;
}

export interface ContentShape {
  props?: TableShape;
  /** `length` is kept as long as it has only one value. */
  items?: { shape: Shape; length: Term | undefined };
  entries?: Shape;
  /** The keys of those entries, as long as all are primitives. */
  keys?: Shape | "any";
}

const THRESHOLDS = [0, 1, 255, 2 ** 31 - 1, 2 ** 32, SAFE, 2 ** 53, 2 ** 128, Infinity];
const MAX_DEPTH = 3;
const MAX_CONSTANT_STRINGS = 8;
/** The classes of which `anyContent` can make an arbitrary object. */
const SUMMARISED_CLASSES = ["Object", "Array", "Uint8Array", "Map", "Set", "Error", "Date", "Promise"];

/** Adds values to shapes, and notes whether anything grew. */
export class Widening {
  grew = false;
  private readonly m: Machine;
  /** Objects up to this serial were there before the loop. */
  private readonly before: number;
  private readonly isFixed: (term: Term) => boolean;

  constructor(m: Machine, before: number, isFixed: (term: Term) => boolean) {
    this.m = m;
    this.before = before;
    this.isFixed = isFixed;
  }

  value(shape: Shape, value: Value, depth = 0): Shape {
    const live = refine(this.m.path, value);
    const outsides = v.outsidesIn(live);
    for (const outside of outsides) this.outside(shape, outside, live);
    for (const { atom } of live) {
      if (outsides.some((outside) => v.isCaseOf(atom, outside))) continue;
      if (atom.kind === "number") this.number(shape, kindOf(atom.num));
      else if (atom.kind === "object") this.object(shape, atom, depth);
      else if (atom.kind === "accessor") this.m.giveUp("an accessor that a loop changes");
      else if (!("term" in atom))
        this.include(shape, atom.kind === "native" ? atom.name : atom.kind, { kind: "atom", atom });
      else if (!shape.has(atom.kind)) this.primitive(shape, atom);
    }
    return shape;
  }

  /** A few constant strings are kept apart, under keys that start with a quote. "Any string" replaces them. */
  private primitive(shape: Shape, atom: Extract<Atom, { term: Term }>): void {
    const constant = v.nameOf(atom);
    if (constant !== undefined && shape.size < MAX_CONSTANT_STRINGS) {
      this.include(shape, `"${constant}`, { kind: "atom", atom });
      return;
    }
    if (atom.kind === "string")
      for (const key of shape.keys()) if (typeof key === "string" && key[0] === '"') shape.delete(key);
    this.include(shape, atom.kind, { kind: "term", of: atom.kind });
  }

  content(shape: ContentShape, { props, items, entries }: Content, depth = 0): ContentShape {
    shape.props = this.table(shape.props, props, depth);
    if (items) shape.items = this.items(shape.items, items, depth);
    else if (shape.items) this.m.giveUp("an iterator that a loop uses up");
    if (entries) shape.entries = this.allValues(shape.entries ?? new Map(), entries, depth);
    if (entries) shape.keys = this.keys(shape.keys ?? new Map(), entries);
    return shape;
  }

  private keys(shape: Shape | "any", { entries, base, baseKey }: Table): Shape | "any" {
    if (shape === "any") return shape;
    const keys = [...entries.map(({ key }) => of(key)), baseKey?.(this.m.fresh("k", t.INT)) ?? []];
    if ((base && !baseKey) || keys.flat().some(({ atom }) => v.isObject(atom))) {
      this.grew = true;
      return "any";
    }
    for (const key of keys) this.value(shape, key);
    return shape;
  }

  private include(shape: Shape, key: unknown, part: Part): Part {
    if (!shape.has(key)) {
      shape.set(key, part);
      this.grew = true;
    }
    return shape.get(key) as Part;
  }

  private number(shape: Shape, next: NumberKind): void {
    const part = this.include(shape, "number", { kind: "number", number: next }) as Part & { kind: "number" };
    const old = part.number;
    const nextThreshold = (bound: number): number =>
      bound < 0 ? 0 : (THRESHOLDS.find((limit) => limit >= bound) as number);
    part.number = {
      lo: next.lo < old.lo ? -nextThreshold(-next.lo) : old.lo,
      hi: next.hi > old.hi ? nextThreshold(next.hi) : old.hi,
      whole: old.whole && next.whole,
      nan: old.nan || next.nan,
      minus: old.minus || next.minus,
    };
    this.grew ||= Object.values(part.number).join() !== Object.values(old).join();
  }

  private outside(shape: Shape, outside: Outside, value: Value): void {
    if (outside.prototype && this.isFixed(outside.id)) {
      this.include(shape, outside.id, { kind: "atom", atom: atomOf(outside, "object") });
      return;
    }
    const part = this.include(shape, "outside", { kind: "outside", shape: new OutsideShape(this.m, this.before) });
    if (part.kind === "outside" && part.shape.add(outside, value)) this.grew = true;
  }

  private object(shape: Shape, object: Obj, depth: number): void {
    const { input } = object;
    // It came from an argument or a call, and may be another object in each iteration.
    const varies = input !== undefined && !this.isFixed(input.id);
    const isAlwaysTheSame = object.serial <= this.before || (input && !varies) || object.origin?.loaded;
    if (varies && input.isOutside) {
      const outside = object.outside ?? outsideAt(this.m, input.id, object.trail as Trail);
      this.outside(shape, outside, of(atomOf(outside, object.call ? "function" : "object")));
    } else if (varies && !input.old && object.proto.kind === "native") this.partOfArgument(shape, object, input);
    else if (isAlwaysTheSame) this.include(shape, object, { kind: "atom", atom: object });
    else this.madeInLoop(shape, object, depth);
  }

  /** All the parts of one type are joined. If they come from different parameters, the result names none. */
  private partOfArgument(shape: Shape, object: Obj, input: v.Input): void {
    const first: Part = { kind: "input", type: input.type, root: input.root, foreign: false, trail: object.trail };
    const part = this.include(shape, input.type, first) as Part & { kind: "input" };
    const root = part.root === input.root ? part.root : "";
    const foreign = part.foreign || !!object.vague;
    this.grew ||= root !== part.root || foreign !== part.foreign;
    Object.assign(part, { root, foreign });
  }

  /** All the objects with one prototype are joined. */
  private madeInLoop(shape: Shape, object: Obj, depth: number): void {
    const { proto } = object;
    const hasNewPrototype = proto.kind === "object" && proto.serial > this.before && !proto.origin;
    if (object.input || depth >= MAX_DEPTH || !SUMMARISED_CLASSES.includes(object.class) || hasNewPrototype)
      this.m.giveUp(`keeping ${object.call ? "a function" : "this object"} from one iteration of a loop to the next`);
    let key = "made";
    if (proto.kind === "native") key = `made ${proto.name}`;
    if (proto.kind === "object") key = `made ${proto.serial}`;
    const part = this.include(shape, key, { kind: "made", like: object, content: {} }) as Part & { kind: "made" };
    const isShared = part.isShared || object.exposure !== undefined || object.sharedAt !== undefined;
    this.grew ||= isShared && !part.isShared;
    part.isShared = isShared;
    part.isExposed ||= object.exposure !== undefined;
    this.content(part.content, this.m.content(object), depth + 1);
  }

  private items(old: ContentShape["items"], seq: Seq, depth: number): ContentShape["items"] {
    const shape = old?.shape ?? new Map();
    const index = this.m.fresh("k", t.INT);
    if (seq.items) for (const item of seq.items) this.value(shape, item, depth);
    else this.m.branch(inside(index, seq.length), () => void this.value(shape, seq.at(index), depth));
    const hasSameLength = !old || (old.length && t.same(old.length, seq.length));
    const length = this.isFixed(seq.length) && hasSameLength ? seq.length : undefined;
    this.grew ||= !old || Boolean(old.length) !== Boolean(length);
    return { shape, length };
  }

  private allValues(shape: Shape, table: Table, depth: number): Shape {
    for (const { value } of table.entries) this.value(shape, value, depth);
    const sample = table.base?.(v.textAtom(this.m.fresh("key", t.STRING)));
    return sample ? this.value(shape, sample.value, depth) : shape;
  }

  private table(old: TableShape | undefined, table: Table, depth: number): TableShape {
    const shape: TableShape = old ?? { named: new Map() };
    const names = new Set(table.entries.map(({ key }) => v.nameOf(key)));
    const open = table.base !== undefined || names.has(undefined);
    for (const { key, hidden } of table.entries) {
      const name = v.nameOf(key);
      if (name === undefined || shape.named.has(name) || shape.rest) continue;
      shape.named.set(name, { shape: new Map(), optional: old !== undefined, hidden });
      this.grew = true;
    }
    for (const [name, field] of shape.named) {
      const { present, value } = lookUp(table, v.textAtom(name));
      const optional = field.optional || this.m.decide(present) !== t.TRUE;
      this.grew ||= optional !== field.optional;
      field.optional = optional;
      this.value(field.shape, value, depth);
    }
    if (open || shape.rest) {
      this.grew ||= !shape.rest;
      const others = table.entries.filter(({ key }) => !shape.named.has(v.nameOf(key) as string));
      shape.rest = this.allValues(shape.rest ?? new Map(), { ...table, entries: others }, depth);
    }
    return shape;
  }
}

/** Says that a new value is to be the application `name(...args)`, and that it exists where `valid` holds. */
export interface Naming {
  name: string;
  args: readonly Term[];
  valid: Term;
}

export function anyValue(m: Machine, shape: Shape, { name, args, valid }: Naming): Value {
  const parts = [...shape.values()];
  const flags = parts.slice(1).map((_, i) => m.symbol(`${name}.is${i}`, t.BOOL, args));
  return v.oneOf(
    parts.map((part, i) => {
      const guard = t.and(valid, flags[i] ?? t.TRUE, ...flags.slice(0, i).map(t.not));
      return [flags[i] ?? t.TRUE, anyOfPart(m, part, { name: `${name}.${i}`, args, valid: guard })];
    }),
  );
}

function anyOfPart(m: Machine, part: Part, naming: Naming): Value {
  const { name, args } = naming;
  if (part.kind === "atom") return of(part.atom);
  if (part.kind === "number") return v.number(namedNumber(m, name, args, part.number));
  if (part.kind === "term")
    return of({
      kind: part.of,
      term: m.symbol(name, { boolean: t.BOOL, string: t.STRING, bigint: t.INT, symbol: t.INT }[part.of], args),
    });
  if (part.kind === "outside") return part.shape.any(naming);
  if (part.kind === "input") {
    return freshValue(m, part.type, {
      ...naming,
      name: `${name}:${signatureOf(part.type)}`,
      root: part.root,
      foreign: part.foreign,
      trail: part.root === "" ? undefined : part.trail,
    });
  }
  const readOnly = "an object that an earlier iteration of a loop made";
  return of({
    kind: "object",
    serial: ++m.serial,
    class: part.like.class,
    proto: part.like.proto,
    initial: anyContent(m, part.content, naming),
    vague: true,
    sharedAt: part.isShared ? 0 : undefined,
    exposure: part.isExposed ? exposedBefore("a call in a loop") : undefined,
    readOnly,
  });
}

/** The unlisted part of a table: any key, `except` some, may be present with an arbitrary value of the shape. */
function anyBase(
  m: Machine,
  shape: Shape,
  { name, args, valid }: Naming,
  except: (key: Atom) => Term = () => t.FALSE,
): Table["base"] {
  return byKey((key) => {
    const [kind, terms] = keyTerms(m, key);
    const present = t.and(
      shape.size > 0 ? m.symbol(`${name}.has ${kind}`, t.BOOL, [...args, ...terms]) : t.FALSE,
      t.not(except(key)),
    );
    return {
      present,
      value: anyValue(m, shape, {
        name: `${name}.at ${kind}`,
        args: [...args, ...terms],
        valid: t.and(valid, present),
      }),
    };
  });
}

export function anyContent(m: Machine, shape: ContentShape, naming: Naming): Content {
  const { name, args, valid } = naming;
  const named = [...(shape.props?.named ?? [])];
  const entries = named.map(([key, field], i) => {
    const present = field.optional ? m.symbol(`${name}.has${i}`, t.BOOL, args) : t.TRUE;
    const value = anyValue(m, field.shape, { name: `${name}.field${i}`, args, valid: t.and(valid, present) });
    return { key: v.textAtom(key), present, value, hidden: field.hidden };
  });
  const listed = (key: Atom): Term => t.anyOf(entries.map((entry) => sameKey(entry.key, key)));
  const base = shape.props?.rest && anyBase(m, shape.props.rest, { ...naming, name: `${name}.rest` }, listed);
  const content: Content = { props: { entries, base, unordered: entries.length > 1 } };
  if (shape.items) {
    const element = shape.items.shape;
    const length =
      shape.items.length ??
      m.bounded(m.symbol(`${name}.length`, t.INT, args), { lo: 0, hi: element.size > 0 ? MAX_ARRAY_LENGTH : 0 });
    content.items = sequence(length, MAX_ARRAY_LENGTH, (i) =>
      anyValue(m, element, { name: `${name}.item`, args: [...args, i], valid: t.and(valid, inside(i, length)) }),
    );
  }
  if (shape.entries) {
    const size = m.bounded(m.symbol(`${name}.size`, t.INT, args), { lo: 0, hi: 2 ** 30 });
    const { keys } = shape;
    const base = anyBase(m, shape.entries, { ...naming, name: `${name}.entry` });
    const baseKey =
      keys instanceof Map
        ? (pick: Term): Value => anyValue(m, keys, { name: `${name}.key`, args: [...args, pick], valid })
        : undefined;
    content.entries = { entries: [], base, baseKey, size };
  }
  return content;
}
