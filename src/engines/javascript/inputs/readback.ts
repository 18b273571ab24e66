// Turns a Z3 model into the arguments of a counterexample, as JavaScript source. It also builds the conditions with
// which the search asks for a smaller model, or for another one. `value-reader.ts` reads each single value.

import { bare } from "../../../ir/bare-type.js";
import type { Script } from "../../../ir/script.js";
import type { Param, Type } from "../../../ir/type.js";
import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import type { Inputs } from "../api.js";
import * as n from "../numbers/num.js";
import { aliases } from "../state/equality.js";
import type { CallEvent, Machine } from "../state/machine.js";
import type { Obj, Value } from "../state/value.js";
import { type Model, type Read, ValueReader } from "./value-reader.js";

/** Up to this size, a modest model has only whole numbers. */
const MAX_SIZE_WITHOUT_FRACTIONS = 100;
/** Up to this size, no two arguments of a modest model are the same object. */
const MAX_SIZE_WITHOUT_ALIASES = 10;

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

/** The object that an argument is in some model. Two arguments with the same `id` are one object. */
interface Identity {
  object: Obj;
  id: ReturnType<Model>;
}

/** Prepares to read back these arguments, and the outside's answers to these calls. */
export function readback(
  m: Machine,
  params: readonly Param[],
  args: readonly Value[],
  events: readonly CallEvent[] = [],
): Readback {
  const reader = new ValueReader(m, events);
  const reads = args.map((arg) => reader.value(arg, 0));
  const identities = args.map((arg) => readIdentity(reader, arg));
  const script = reader.outside.script(events);
  const objects = args.flat().flatMap(({ atom }) => (atom.kind === "object" ? [atom] : []));
  const areDistinct = objects.flatMap((a, i) => objects.slice(0, i).map((b) => t.not(aliases(a, b))));
  return {
    terms: [...reader.terms],
    script,
    sameChoices: (model) => t.allOf(equationsOf(model, reader.callersTerms, (equation) => equation)),
    differs: (model) => t.anyOf(equationsOf(model, reader.terms, t.not)),
    modest(size, length) {
      const areSmall = reader.numbers.map((num) => isModestNumber(num, size));
      const areShort = reader.lengths.map((term) => t.le(term, t.int(length)));
      return t.and(...areSmall, ...areShort, ...(size <= MAX_SIZE_WITHOUT_ALIASES ? areDistinct : []));
    },
    inputs(model) {
      const found = identities.map((identity) => identity(model));
      const sources = params.map(({ name }, i) => {
        // An argument that is the same object as an earlier one is written as that one's name.
        const alias = params[earlierAliasOf(found, i)];
        return [name, alias?.name ?? (reads[i] as Read)(model)];
      });
      return Object.fromEntries(sources);
    },
  };
}

/** For each term that the model evaluates, the equation that gives it that value, passed through `wrap`. */
function equationsOf(model: Model, terms: Set<Term>, wrap: (equation: Term) => Term): Term[] {
  return [...terms].flatMap((term) => {
    const value = model(term);
    return value === undefined ? [] : [wrap(t.eq(term, t.constant(term.sort, value)))];
  });
}

function isModestNumber(num: n.Num, size: number): Term {
  const mustBeWhole = size <= MAX_SIZE_WITHOUT_FRACTIONS && !num.float;
  return t.and(n.within(num, -size, size), t.not(num.minus), mustBeWhole ? n.hasNoFraction(num) : t.TRUE);
}

function readIdentity(reader: ValueReader, arg: Value): (model: Model) => Identity | undefined {
  const which = reader.caseTaken(arg);
  const cases = arg.map(({ atom }) => {
    if (atom.kind !== "object" || !atom.input || atom.outside?.prototype) return undefined;
    return { object: atom, readId: reader.ask(atom.input.id) };
  });
  return (model) => {
    const taken = cases[which(model)];
    return taken && { object: taken.object, id: taken.readId(model) };
  };
}

/** The index of the first earlier argument that is the same object as this one, or -1. */
function earlierAliasOf(identities: (Identity | undefined)[], index: number): number {
  const own = identities[index];
  if (!own) return -1;
  return identities.slice(0, index).findIndex((other) => {
    if (!other || aliases(other.object, own.object) === t.FALSE) return false;
    return other.id === own.id && covers(other.object, own.object);
  });
}

/** Whether what is written for one object also has the properties that the other's type asks for. */
function covers(first: Obj, second: Obj): boolean {
  const written = bare(first.input?.type as Type);
  const wanted = bare(second.input?.type as Type);
  if (written.kind !== "object" || wanted.kind !== "object") return true;
  const names = written.properties.map(({ name }) => name);
  return wanted.properties.every(({ name, optional }) => optional || names.includes(name));
}
