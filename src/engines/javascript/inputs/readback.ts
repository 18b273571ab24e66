// Turns a Z3 model into the arguments of a counterexample, as JavaScript source.
//
// Z3 has to be told in advance which terms to evaluate. So reading has two phases: each function here first `ask`s for
// the terms that it needs, and returns a `Read`, which is later given the model and returns the source.

import { bare } from "../../../ir/bare-type.js";
import { PASSED_FAILURE, type Script } from "../../../ir/script.js";
import type { Param, Type } from "../../../ir/type.js";
import type { Constant, Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { Inputs } from "../api.js";
import { collectionEntries, listedKeys } from "../language/enumerate.js";
import * as n from "../numbers/num.js";
import { deterministicCalls, typedPromises } from "../outside/calls.js";
import { aliases } from "../state/equality.js";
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

/** How many elements of an array are read, by its depth of nesting. The last is repeated for the rest. */
const ELEMENTS = [8, 4, 2];
const MAX_KEYS_READ = 12;
const MAX_LENGTH = 100_000;
const MAX_TERMS = 6_000;

export interface Readback {
  terms: Term[];
  /** Holds of a model in which no number is larger than `size` and nothing is longer than `length`. */
  modest(size: number, length: number): Term;
  /** Holds of the models that give these terms other values. */
  differs(model: Model): Term;
  inputs(model: Model): Inputs;
  /** Returns nothing if the run does not depend on the outside. */
  script(model: Model): Script | undefined;
  /** Holds of the models that agree with this one on all that the caller chooses, and differ only in what packages do. */
  sameChoices(model: Model): Term;
}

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

const PASSED_ERROR = `new Error(${JSON.stringify(PASSED_FAILURE)})`;

const numberSource = (value: number): string => (Object.is(value, -0) ? "-0" : String(value));
function keySource(key: string): string {
  if (/^"[A-Za-z_$][\w$]*"$/.test(key) && key !== '"__proto__"') return key.slice(1, -1);
  return key === '"__proto__"' ? `[${key}]` : key;
}

/** Prepares to read back these arguments, and the outside's answers to these calls. */
export function readback(
  m: Machine,
  params: readonly Param[],
  args: readonly Value[],
  events: readonly CallEvent[] = [],
): Readback {
  const terms = new Set<Term>();
  const callersTerms = new Set<Term>();
  let isReadingPackage = false;
  const numbers: n.Num[] = [];
  const lengths: Term[] = [];
  const ask = (term: Term): ((model: Model) => Constant | undefined) => {
    if (term.value === undefined) terms.add(term);
    if (term.value === undefined && !isReadingPackage) callersTerms.add(term);
    return (model) => term.value ?? model(term);
  };

  function number(num: n.Num): Read {
    numbers.push(num);
    if (num.float) {
      const float = ask(num.float);
      return (model) => numberSource(Number(float(model) ?? 0));
    }
    const value = ask(num.value);
    const nan = ask(num.nan);
    const minus = ask(num.minus);
    return (model) => {
      if (nan(model)) return "NaN";
      return minus(model) ? "-0" : numberSource(n.nearest(value(model) ?? 0n));
    };
  }

  function readEntries(table: Table, keys: Atom[], depth: number): (model: Model) => [string, string][] {
    const slots = keys.slice(0, MAX_KEYS_READ + keys.filter(v.nameOf).length).map((key) => {
      const { present, value: held } = table.base?.(key) ?? { present: t.FALSE, value: v.NOTHING };
      return { key: atom(key, depth + 1), present: ask(present), held: value(held, depth + 1) };
    });
    return (model) => [
      ...new Map(slots.filter((slot) => slot.present(model)).map(({ key, held }) => [key(model), held(model)])),
    ];
  }

  function readList(object: Obj, depth: number): Read {
    const seq = (object.initial ?? m.content(object)).items as Seq;
    const length = ask(seq.length);
    lengths.push(seq.length);
    const count = terms.size > MAX_TERMS ? 1 : (ELEMENTS[depth] ?? 1);
    const items = (seq.items ?? Array.from({ length: count }, (_, i) => seq.at(t.int(i)))).map((item) =>
      value(item, depth + 1),
    );
    return (model) => {
      const size = Math.min(Number(length(model) ?? 0), MAX_LENGTH);
      const shown = items.slice(0, size).map((item) => item(model));
      if (size > shown.length) shown.push(`...Array.from({ length: ${size - shown.length} }, () => (${shown.at(-1)}))`);
      return object.class === "Array" ? `[${shown.join(", ")}]` : `new Uint8Array([${shown.join(", ")}])`;
    };
  }

  /** A function that gives the outcomes which the model has for its calls: by argument if it can, and else in turn. */
  function readFunction(object: Obj, type: Type & { kind: "function" }, depth: number): Read {
    if (object.trail && (object.input?.isOutside || outside.isSpokenOf(object.trail)))
      return outside.standIn(object.trail);
    const isOwn = ({ callee }: CallEvent): boolean =>
      [...callee.places.keys()].some((place) => object.trail?.places.has(place));
    const deterministic = m.own(deterministicCalls).filter(isOwn);
    const calls = (deterministic.length > 0 ? deterministic : events.filter(isOwn)).slice(0, MAX_KEYS_READ);
    const simple = (given: Value): boolean => given.every((one) => !v.isObject(one.atom));
    const rows = calls.map((call) => ({
      isMade: ask(deterministic.length > 0 ? t.TRUE : call.when),
      args: (call.args.items ?? []).map((arg) => (simple(arg) ? value(arg, depth + 1) : undefined)),
      fails: ask(call.fails),
      result: value(call.result ?? v.UNDEFINED, depth + 1),
    }));
    const names = type.params.map((_, i) => `x${i || ""}`);
    const fallback = value(arbitraryValue(m, "result", type.result), depth + 1);
    return (model) => {
      const made = rows.filter(({ isMade }) => isMade(model));
      const outcomes = made.map(({ fails, result }) =>
        fails(model) ? `(() => { throw ${PASSED_ERROR}; })()` : result(model),
      );
      const tests = made.map(({ args: given }) => {
        const parts = given.flatMap((arg, i) => (arg && names[i] ? [`Object.is(${names[i]}, ${arg(model)})`] : []));
        return parts.join(" && ") || "true";
      });
      const last = outcomes.at(-1) ?? fallback(model);
      const isFunctionOfArguments = tests.every((test, i) => outcomes[tests.indexOf(test)] === outcomes[i]);
      if (!isFunctionOfArguments && deterministic.length === 0) {
        const inTurn = outcomes.map((outcome) => `() => (${outcome})`).join(", ");
        return `((turns) => () => (turns.length > 1 ? turns.shift() : turns[0])())([${inTurn}])`;
      }
      const cases = new Map(tests.flatMap((test, i) => (outcomes[i] === last ? [] : [[test, outcomes[i]] as const])));
      return `(${names.join(", ")}) => (${[...cases].map(([when, result]) => `${when} ? ${result} : `).join("")}${last})`;
    };
  }

  function readPromise(slots: Seq | undefined, depth: number): Read {
    const [rejected = v.UNDEFINED, result = v.UNDEFINED] = slots?.items ?? [];
    const rejects = ask(v.truthy(rejected));
    const settled = value(result, depth);
    return (model) => (rejects(model) ? `Promise.reject(${PASSED_ERROR})` : `Promise.resolve(${settled(model)})`);
  }

  function object(input: Obj, depth: number): Read {
    if (input.class === "Promise" && !input.input) return readPromise(answers.get(input), depth);
    const type = input.input && bare(input.input.type);
    const { props, entries, items } = input.initial ?? {};
    if (!type || !props || depth > 8) return () => (input.call ? "() => {}" : "{}");
    if (type.kind === "function") return readFunction(input, type, depth);
    if (type.kind === "promise") {
      return readPromise(items, depth);
    }
    if (type.kind === "date") {
      const time = value(items?.items?.[0] ?? v.UNDEFINED, depth);
      return (model) => `new Date(${time(model)})`;
    }
    if (items) return readList(input, depth);
    const declared = type.kind === "object" ? type.properties.map(({ name }) => v.textAtom(name)) : [];
    const table = entries ?? props;
    const some = entries ? collectionEntries(m, input, (key) => key) : listedKeys(m, props);
    const members = some ? [0, 1, 2].flatMap((i) => some.at(t.int(i)).map((one) => one.atom)) : [];
    if (some) lengths.push(t.sub(some.length, t.int(declared.length)));
    const asked = keysAsked(m, table)
      .map(({ key }) => key)
      .filter(
        (key) => entries || (key.kind === "string" && !declared.some((name) => v.nameOf(name) === v.nameOf(key))),
      );
    const read = readEntries(
      table,
      [...declared, ...asked.filter((key) => !v.isObject(key) || members.includes(key))],
      depth,
    );
    return (model) => {
      if (type.kind === "set")
        return `new Set([${read(model)
          .map(([key]) => key)
          .join(", ")}])`;
      if (type.kind === "map")
        return `new Map([${read(model)
          .map(([key, held]) => `[${key}, ${held}]`)
          .join(", ")}])`;
      const shown = read(model).map(([key, held]) => `${keySource(key)}: ${held}`);
      return shown.length > 0 ? `{ ${shown.join(", ")} }` : "{}";
    };
  }

  function atom(one: Atom, depth: number): Read {
    if (one.kind === "number") return number(one.num);
    if (one.kind === "object") return object(one, depth);
    if (one.kind === "symbol") return () => "Symbol()";
    if (!("term" in one)) return () => (one.kind === "null" ? "null" : "undefined");
    const read = ask(one.term);
    if (one.kind === "boolean") return (model) => String(read(model) ?? false);
    if (one.kind === "bigint") {
      numbers.push(n.whole(one.term, -Infinity, Infinity));
      return (model) => `${read(model) ?? 0}n`;
    }
    lengths.push(t.sub(t.str.length(one.term), t.int(9)));
    return (model) => JSON.stringify(read(model) ?? "");
  }

  const caseTaken = (cases: Value): ((model: Model) => number) => {
    const guards = cases.map(({ guard }) => ask(guard));
    return (model) =>
      Math.max(
        0,
        guards.findIndex((guard) => guard(model)),
      );
  };

  function value(cases: Value, depth: number): Read {
    const outsides = v.outsidesIn(cases);
    const readCase = ({ atom: one }: Value[number]): Read =>
      one.kind === "object" && one.outside ? () => "{}" : atom(one, depth);
    const which = caseTaken(cases);
    const reads = cases.map(readCase);
    const plain: Read = (model) => reads[which(model)]?.(model) ?? "undefined";
    const wholes = new Map(
      outsides.map((each) => [
        each,
        outside.outside(
          each,
          cases.filter((one) => v.isCaseOf(one.atom, each)),
          plain,
          depth,
        ),
      ]),
    );
    return (model) => (wholes.get(cases[which(model)]?.atom.outside as v.Outside) ?? plain)(model);
  }

  const loosely = <T>(read: () => T): T => {
    const wasLoose = isReadingPackage;
    isReadingPackage = true;
    try {
      return read();
    } finally {
      isReadingPackage = wasLoose;
    }
  };
  const key = (name: Atom): Read => {
    const read = atom(name, 0);
    return (model) => keySource(read(model));
  };
  const isFull = (): boolean => terms.size > MAX_TERMS;
  const answers = m.own(typedPromises);
  const outside: ScriptReader = new ScriptReader(m, { ask, value, list: readList, key, loosely, isFull }, events);

  const reads = args.map((arg) => value(arg, 0));
  const identities = args.map((arg) => {
    const which = caseTaken(arg);
    const ids = arg.map((one) =>
      one.atom.kind === "object" && one.atom.input && !one.atom.outside?.prototype
        ? { object: one.atom, id: ask(one.atom.input.id) }
        : undefined,
    );
    return (model: Model) => ids[which(model)];
  });
  const script = outside.script(events);
  const objects = args.flat().flatMap((one) => (one.atom.kind === "object" ? [one.atom] : []));
  const areDistinct = objects.flatMap((a, i) => objects.slice(0, i).map((b) => t.not(aliases(a, b))));
  return {
    terms: [...terms],
    script,
    sameChoices: (model) =>
      t.allOf(
        [...callersTerms].flatMap((term) =>
          model(term) === undefined ? [] : [t.eq(term, t.constant(term.sort, model(term) as Constant))],
        ),
      ),
    modest: (size, length) =>
      t.and(
        ...numbers.map((num) =>
          t.and(
            n.within(num, -size, size),
            t.not(num.minus),
            size <= 100 && !num.float ? n.hasNoFraction(num) : t.TRUE,
          ),
        ),
        ...lengths.map((term) => t.le(term, t.int(length))),
        ...(size <= 10 ? areDistinct : []),
      ),
    differs: (model) =>
      t.anyOf(
        [...terms].flatMap((term) =>
          model(term) === undefined ? [] : [t.not(t.eq(term, t.constant(term.sort, model(term) as Constant)))],
        ),
      ),
    inputs(model) {
      const found = identities.map((identity) => identity(model));
      const earlierAliasOf = (i: number): number => {
        const own = found[i];
        if (!own) return -1;
        return found.slice(0, i).findIndex((other) => {
          if (!other || aliases(other.object, own.object) === t.FALSE) return false;
          return other.id(model) === own.id(model) && covers(other.object, own.object);
        });
      };
      return Object.fromEntries(
        params.map(({ name }, i) => [name, params[earlierAliasOf(i)]?.name ?? (reads[i] as Read)(model)]),
      );
    },
  };
}

/** Whether what is written for one object also has the properties that the other's type asks for. */
function covers(first: Obj, second: Obj): boolean {
  const a = bare(first.input?.type as Type);
  const b = bare(second.input?.type as Type);
  return (
    a.kind !== "object" ||
    b.kind !== "object" ||
    b.properties.every(({ name, optional }) => optional || a.properties.some((other) => other.name === name))
  );
}
