// Makes symbolic values that can stand for any value of a type, such as the facts that a rule reads. Each comes with a
// function that reads its concrete value back from a Z3 model, so that a counterexample can be shown.
import type { Type } from "../../ir/type.js";
import * as smt from "../../solver/index.js";
import { type Encoder, literal } from "./encode.js";
import { MAX_COPIES, type Pool } from "./list-witnesses.js";
import { listOf } from "./lists.js";
import { anyNumber, anyWhole } from "./numbers.js";
import { boolean, type Model, nullish, type Sym, string } from "./symbols.js";

export interface Arbitrary {
  sym: Sym;
  /** Plain data, with only the fields that the formula reads. */
  read(model: Model): unknown;
}

/**
 * Makes one arbitrary value, whose variables are named after `key`. `exists` is the condition under which the value
 * exists, such as its list entry being present. Nothing is assumed of the value otherwise.
 */
export type Maker = (key: string, exists: smt.Term) => Arbitrary;

export class Arbitraries {
  readonly #encoder: Encoder;
  readonly #special: (type: Type) => Maker | undefined;

  /** `special` gives the maker for a named type of which more is known than its fields, such as a file. */
  constructor(encoder: Encoder, special: (type: Type) => Maker | undefined) {
    this.#special = special;
    this.#encoder = encoder;
  }

  readonly text: Maker = (key) => {
    const term = this.#encoder.context.variable(key, smt.STRING);
    return { sym: string(term), read: (model) => model(term) ?? "" };
  };

  readonly flag: Maker = (key) => {
    const term = this.#encoder.context.variable(key);
    return { sym: boolean(term), read: (model) => model(term) === true };
  };

  whole(low: number, high: number): Maker {
    return (key) => {
      const sym = anyWhole(this.#encoder.context, key, low, high);
      return { sym, read: (model) => Number(model(sym.term) ?? 0) };
    };
  }

  constant(value: string | number | boolean | null | undefined): Maker {
    return () => ({ sym: value === undefined ? nullish(value) : literal(value), read: () => value });
  }

  oneOf(...makers: Maker[]): Maker {
    const [first, ...others] = makers as [Maker, ...Maker[]];
    if (others.length === 0) return first;
    return (key, exists) => {
      const test = this.#encoder.context.variable(`first ${key}`);
      const yes = first(`${key}<`, smt.and(exists, test));
      const no = this.oneOf(...others)(`${key}>`, smt.and(exists, smt.not(test)));
      return {
        sym: { kind: "choice", key, test, yes: yes.sym, no: no.sym },
        read: (model) => (model(test) === false ? no : yes).read(model),
      };
    };
  }

  /** Each field is made when it is first read. One that is not listed is not modelled. */
  record(fields: Record<string, Maker>): Maker {
    return (key, exists) => {
      const made = new Map<string, Arbitrary>();
      const field = (name: string): Sym | undefined => {
        if (!made.has(name) && Object.hasOwn(fields, name))
          made.set(name, (fields[name] as Maker)(`${key}.${name}`, exists));
        return made.get(name)?.sym;
      };
      const read = (model: Model): object =>
        Object.fromEntries(
          [...made].flatMap(([name, part]) => (part.sym.kind === "function" ? [] : [[name, part.read(model)]])),
        );
      return { sym: { kind: "object", key, field }, read };
    };
  }

  list(item: Maker): Maker {
    return (key, exists) => {
      const made = new Map<Sym, Arbitrary>();
      const samples = new Map<string, Sym>();
      const make: Pool["make"] = (entryKey, present) => {
        const known = samples.get(entryKey);
        if (known) return known;
        const entry = item(entryKey, smt.and(exists, present));
        made.set(entry.sym, entry);
        samples.set(entryKey, entry.sym);
        return entry.sym;
      };
      const pool: Pool = { key, entries: [], make };
      const read = (model: Model): unknown[] =>
        pool.entries.flatMap(({ present, value, copies }) => {
          if (!model(present)) return [];
          const length = Math.min(MAX_COPIES, Math.max(1, Number(model(copies) ?? 1)));
          return Array.from({ length }, () => made.get(value)?.read(model));
        });
      return { sym: listOf(pool), read };
    };
  }

  readonly anything: Maker = (key) => ({ sym: { kind: "opaque", key }, read: (model) => this.#guess(key, model) });

  /** Makes up a value for an opaque symbol from how the formula used it: as an object, a number or a truth value. */
  #guess(key: string, model: Model): unknown {
    const { context, members } = this.#encoder;
    const fields = members.get(key);
    if (fields) return Object.fromEntries([...fields].map(([name, inner]) => [name, this.#guess(inner, model)]));
    const number = context.variables.get(`number ${context.key("number", key)} ${smt.REAL}`);
    if (number)
      return model(context.variable(`nan ${context.key("number", key)}`)) ? undefined : numberIn(model, number);
    return model(context.variable(`truthy ${key}`)) === true;
  }

  of(type: Type): Maker {
    const encoder = this.#encoder;
    switch (type.kind) {
      case "string":
        return this.text;
      case "boolean":
        return this.flag;
      case "int":
        return this.whole(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER);
      case "number":
        return (key) => {
          const sym = anyNumber(encoder.context, key);
          return { sym, read: (model) => (model(sym.nan) ? Number.NaN : numberIn(model, sym.term)) };
        };
      case "literal":
        return this.constant(type.value);
      case "null":
        return this.constant(null);
      case "undefined":
      case "void":
        return this.constant(undefined);
      case "union":
        return this.oneOf(...type.members.map((member) => this.of(member)));
      case "array":
        return this.list(this.of(type.element));
      case "object": {
        const fields = type.properties.map(({ name, type, optional }) => [
          name,
          optional ? this.oneOf(this.of(type), this.constant(undefined)) : this.of(type),
        ]);
        return this.record(Object.fromEntries(fields));
      }
      case "named":
        return this.#special(type) ?? this.of(type.type);
      case "where":
        return (key, exists) => {
          const made = this.of(type.base)(key, exists);
          const meetsCondition = encoder.holds(type.condition, () => made.sym);
          encoder.context.assumptions.push(smt.implies(exists, meetsCondition));
          return made;
        };
      default:
        return this.anything;
    }
  }
}

function numberIn(model: Model, variable: smt.Term): number {
  const value = model(variable);
  return typeof value === "object" ? smt.approximate(value) : 0;
}
