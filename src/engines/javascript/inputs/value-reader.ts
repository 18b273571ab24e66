// Reads one symbolic value out of a Z3 model, as JavaScript source.
//
// Z3 has to be told in advance which terms to evaluate. So reading has two phases: each method here first `ask`s for
// the terms that it needs, and returns a `Read`, which is later given the model and returns the source.

import { bare } from "../../../ir/bare-type.js";
import { PASSED_FAILURE } from "../../../ir/script.js";
import type { Type } from "../../../ir/type.js";
import type { Constant, Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { collectionEntries, listedKeys } from "../language/enumerate.js";
import * as n from "../numbers/num.js";
import { deterministicCalls, typedPromises } from "../outside/calls.js";
import type { CallEvent, Machine } from "../state/machine.js";
import type { Seq } from "../state/sequence.js";
import type { Table } from "../state/table.js";
import type { Atom, Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { arbitraryValue, keysAsked } from "./fresh.js";
import { ScriptReader } from "./script.js";

export type Model = (term: Term) => Constant | undefined;
/** Gives a value's JavaScript source, once there is a model. */
export type Read = (model: Model) => string;

/** What the reader of a script needs from the reader of arguments. */
export interface Reading {
  ask(term: Term): (model: Model) => Constant | undefined;
  value(value: Value, depth: number): Read;
  list(object: Obj, depth: number): Read;
  /** A property's name, as an object literal writes it. */
  key(key: Atom): Read;
  /** Reads what a package decides, and the caller does not. */
  loosely<T>(read: () => T): T;
  isFull(): boolean;
}

/** How many elements of an array are read, by its depth of nesting. Of a deeper array, one is read. */
const ELEMENTS = [8, 4, 2];
const MAX_DEPTH = 8;
const MAX_KEYS_READ = 12;
const MAX_LENGTH = 100_000;
const MAX_TERMS = 6_000;
/** A modest string may be this many characters longer than a modest list. */
const STRING_ALLOWANCE = 9;

const PASSED_ERROR = `new Error(${JSON.stringify(PASSED_FAILURE)})`;

export class ValueReader {
  /** Every term that was asked for. */
  readonly terms: Set<Term> = new Set();
  /** Those of them that the caller chooses, and no package. */
  readonly callersTerms: Set<Term> = new Set();
  /** The numbers and the lengths that were read, which a readable counterexample keeps small. */
  readonly numbers: n.Num[] = [];
  readonly lengths: Term[] = [];
  /** Reads the values that come from outside the tracked code. */
  readonly outside: ScriptReader;
  private readonly m: Machine;
  private readonly events: readonly CallEvent[];
  private isReadingPackage = false;

  constructor(m: Machine, events: readonly CallEvent[]) {
    this.m = m;
    this.events = events;
    const reading: Reading = {
      ask: (term) => this.ask(term),
      value: (value, depth) => this.value(value, depth),
      list: (object, depth) => this.list(object, depth),
      key: (name) => this.key(name),
      loosely: (read) => this.loosely(read),
      isFull: () => this.isFull(),
    };
    this.outside = new ScriptReader(m, reading, events);
  }

  ask(term: Term): (model: Model) => Constant | undefined {
    if (term.value === undefined) {
      this.terms.add(term);
      if (!this.isReadingPackage) this.callersTerms.add(term);
    }
    return (model) => term.value ?? model(term);
  }

  /** The index of the case that a model takes, among those that a value may be. */
  caseTaken(cases: Value): (model: Model) => number {
    const guards = cases.map(({ guard }) => this.ask(guard));
    return (model) => {
      const index = guards.findIndex((guard) => guard(model));
      return Math.max(0, index);
    };
  }

  value(cases: Value, depth: number): Read {
    const outsides = v.outsidesIn(cases);
    const which = this.caseTaken(cases);
    const reads = cases.map(({ atom }): Read => {
      const isOutsideObject = atom.kind === "object" && atom.outside;
      return isOutsideObject ? () => "{}" : this.atom(atom, depth);
    });
    const readPlain: Read = (model) => reads[which(model)]?.(model) ?? "undefined";

    // An outside value is spread over several cases, which are read together.
    const outsideReads = new Map<v.Outside | undefined, Read>();
    for (const outside of outsides) {
      const ownCases = cases.filter(({ atom }) => v.isCaseOf(atom, outside));
      outsideReads.set(outside, this.outside.outside(outside, ownCases, readPlain, depth));
    }
    return (model) => {
      const taken = cases[which(model)];
      const read = outsideReads.get(taken?.atom.outside) ?? readPlain;
      return read(model);
    };
  }

  private isFull(): boolean {
    return this.terms.size > MAX_TERMS;
  }

  private loosely<T>(read: () => T): T {
    const wasReadingPackage = this.isReadingPackage;
    this.isReadingPackage = true;
    try {
      return read();
    } finally {
      this.isReadingPackage = wasReadingPackage;
    }
  }

  private key(name: Atom): Read {
    const read = this.atom(name, 0);
    return (model) => keySource(read(model));
  }

  private atom(atom: Atom, depth: number): Read {
    if (atom.kind === "number") return this.number(atom.num);
    if (atom.kind === "object") return this.object(atom, depth);
    if (atom.kind === "symbol") return () => "Symbol()";
    if (!("term" in atom)) return () => (atom.kind === "null" ? "null" : "undefined");
    const read = this.ask(atom.term);
    if (atom.kind === "boolean") return (model) => String(read(model) ?? false);
    if (atom.kind === "bigint") {
      this.numbers.push(n.whole(atom.term, -Infinity, Infinity));
      return (model) => `${read(model) ?? 0}n`;
    }
    this.lengths.push(t.sub(t.str.length(atom.term), t.int(STRING_ALLOWANCE)));
    return (model) => JSON.stringify(read(model) ?? "");
  }

  private number(num: n.Num): Read {
    this.numbers.push(num);
    if (num.float) {
      const float = this.ask(num.float);
      return (model) => numberSource(Number(float(model) ?? 0));
    }
    const value = this.ask(num.value);
    const isNan = this.ask(num.nan);
    const isMinusZero = this.ask(num.minus);
    return (model) => {
      if (isNan(model)) return "NaN";
      return isMinusZero(model) ? "-0" : numberSource(n.nearest(value(model) ?? 0n));
    };
  }

  private object(object: Obj, depth: number): Read {
    if (object.class === "Promise" && !object.input) return this.promise(this.m.own(typedPromises).get(object), depth);
    const type = object.input && bare(object.input.type);
    const { props, entries, items } = object.initial ?? {};
    if (!type || !props || depth > MAX_DEPTH) return () => (object.call ? "() => {}" : "{}");
    if (type.kind === "function") return this.passedFunction(object, type, depth);
    if (type.kind === "promise") return this.promise(items, depth);
    if (type.kind === "date") {
      const time = this.value(items?.items?.[0] ?? v.UNDEFINED, depth);
      return (model) => `new Date(${time(model)})`;
    }
    if (items) return this.list(object, depth);
    const table = entries ?? props;
    const read = this.entries(table, this.keysToRead(object, type, table), depth);
    return (model) => collectionSource(type, read(model));
  }

  /** The keys that the type declares, and then those that the run looked up. */
  private keysToRead(object: Obj, type: Type, table: Table): Atom[] {
    const { m } = this;
    const isCollection = table === object.initial?.entries;
    const declared = type.kind === "object" ? type.properties.map(({ name }) => v.textAtom(name)) : [];
    const listed = isCollection ? collectionEntries(m, object, (key) => key) : listedKeys(m, table);
    const firstKeys = listed ? [0, 1, 2].flatMap((i) => listed.at(t.int(i)).map(({ atom }) => atom)) : [];
    if (listed) this.lengths.push(t.sub(listed.length, t.int(declared.length)));

    const isDeclared = (key: Atom): boolean => declared.some((name) => v.nameOf(name) === v.nameOf(key));
    const lookedUp = keysAsked(m, table)
      .map(({ key }) => key)
      .filter((key) => isCollection || (key.kind === "string" && !isDeclared(key)))
      .filter((key) => !v.isObject(key) || firstKeys.includes(key));
    return [...declared, ...lookedUp];
  }

  /** The source of each key and value that a model has in the table. */
  private entries(table: Table, keys: Atom[], depth: number): (model: Model) => [string, string][] {
    const constantKeys = keys.filter(v.nameOf).length;
    const slots = keys.slice(0, MAX_KEYS_READ + constantKeys).map((key) => {
      const { present, value } = table.base?.(key) ?? { present: t.FALSE, value: v.NOTHING };
      return { key: this.atom(key, depth + 1), isPresent: this.ask(present), value: this.value(value, depth + 1) };
    });
    return (model) => {
      // Two symbolic keys may be the same in this model.
      const byKey = new Map<string, string>();
      for (const { key, isPresent, value } of slots) if (isPresent(model)) byKey.set(key(model), value(model));
      return [...byKey];
    };
  }

  /** Only the first elements are read, and the last of them is repeated for the rest. */
  private list(object: Obj, depth: number): Read {
    const seq = (object.initial ?? this.m.content(object)).items as Seq;
    const length = this.ask(seq.length);
    this.lengths.push(seq.length);
    const count = this.isFull() ? 1 : (ELEMENTS[depth] ?? 1);
    const firstItems = seq.items ?? Array.from({ length: count }, (_, i) => seq.at(t.int(i)));
    const reads = firstItems.map((item) => this.value(item, depth + 1));
    return (model) => {
      const size = Math.min(Number(length(model) ?? 0), MAX_LENGTH);
      const shown = reads.slice(0, size).map((read) => read(model));
      if (size > shown.length) shown.push(`...Array.from({ length: ${size - shown.length} }, () => (${shown.at(-1)}))`);
      return object.class === "Array" ? `[${shown.join(", ")}]` : `new Uint8Array([${shown.join(", ")}])`;
    };
  }

  private promise(slots: Seq | undefined, depth: number): Read {
    const [rejected = v.UNDEFINED, result = v.UNDEFINED] = slots?.items ?? [];
    const rejects = this.ask(v.truthy(rejected));
    const settled = this.value(result, depth);
    return (model) => (rejects(model) ? `Promise.reject(${PASSED_ERROR})` : `Promise.resolve(${settled(model)})`);
  }

  /** A function that gives the outcomes which the model has for its calls: by argument if it can, and else in turn. */
  private passedFunction(object: Obj, type: Type & { kind: "function" }, depth: number): Read {
    const { m, outside } = this;
    const { trail } = object;
    if (trail && (object.input?.isOutside || outside.isSpokenOf(trail))) return outside.standIn(trail);

    const isOwn = ({ callee }: CallEvent): boolean =>
      [...callee.places.keys()].some((place) => trail?.places.has(place));
    const deterministic = m.own(deterministicCalls).filter(isOwn);
    const isDeterministic = deterministic.length > 0;
    const calls = isDeterministic ? deterministic : this.events.filter(isOwn);
    const readIfPrimitive = (arg: Value): Read | undefined =>
      arg.some(({ atom }) => v.isObject(atom)) ? undefined : this.value(arg, depth + 1);
    const rows = calls.slice(0, MAX_KEYS_READ).map((call) => ({
      isMade: this.ask(isDeterministic ? t.TRUE : call.when),
      args: (call.args.items ?? []).map(readIfPrimitive),
      fails: this.ask(call.fails),
      result: this.value(call.result ?? v.UNDEFINED, depth + 1),
    }));
    const names = type.params.map((_, i) => (i === 0 ? "x" : `x${i}`));
    const fallback = this.value(arbitraryValue(m, "result", type.result), depth + 1);

    return (model) => {
      const made = rows.filter(({ isMade }) => isMade(model));
      const outcomes = made.map(({ fails, result }) =>
        fails(model) ? `(() => { throw ${PASSED_ERROR}; })()` : result(model),
      );
      const tests = made.map(({ args }) => testOfArguments(names, args, model));
      const otherwise = outcomes.at(-1) ?? fallback(model);
      const dependsOnArgumentsOnly = tests.every((test, i) => outcomes[tests.indexOf(test)] === outcomes[i]);
      if (!dependsOnArgumentsOnly && !isDeterministic) return answeringInTurn(outcomes);
      return answeringByArgument(names, tests, outcomes, otherwise);
    };
  }
}

const numberSource = (value: number): string => (Object.is(value, -0) ? "-0" : String(value));

/** `key` is the source of a string. In an object literal, only a computed `__proto__` makes a property. */
function keySource(key: string): string {
  if (key === '"__proto__"') return `[${key}]`;
  const isIdentifier = /^"[A-Za-z_$][\w$]*"$/.test(key);
  return isIdentifier ? key.slice(1, -1) : key;
}

function collectionSource(type: Type, entries: [string, string][]): string {
  if (type.kind === "set") {
    const members = entries.map(([key]) => key);
    return `new Set([${members.join(", ")}])`;
  }
  if (type.kind === "map") {
    const pairs = entries.map(([key, value]) => `[${key}, ${value}]`);
    return `new Map([${pairs.join(", ")}])`;
  }
  const properties = entries.map(([key, value]) => `${keySource(key)}: ${value}`);
  return properties.length > 0 ? `{ ${properties.join(", ")} }` : "{}";
}

/** A test that tells one call by its primitive arguments, such as `Object.is(x, 3)`. */
function testOfArguments(names: string[], args: (Read | undefined)[], model: Model): string {
  const parts = args.flatMap((arg, i) => (arg && names[i] ? [`Object.is(${names[i]}, ${arg(model)})`] : []));
  return parts.join(" && ") || "true";
}

/** The source of a function that gives each outcome in turn, and then repeats the last. */
function answeringInTurn(outcomes: string[]): string {
  const turns = outcomes.map((outcome) => `() => (${outcome})`).join(", ");
  return `((turns) => () => (turns.length > 1 ? turns.shift() : turns[0])())([${turns}])`;
}

/** The source of a function such as `(x) => (Object.is(x, 3) ? 1 : 0)`. */
function answeringByArgument(names: string[], tests: string[], outcomes: string[], otherwise: string): string {
  const cases = new Map<string, string | undefined>();
  for (const [i, test] of tests.entries()) if (outcomes[i] !== otherwise) cases.set(test, outcomes[i]);
  const branches = [...cases].map(([test, outcome]) => `${test} ? ${outcome} : `);
  return `(${names.join(", ")}) => (${branches.join("")}${otherwise})`;
}
