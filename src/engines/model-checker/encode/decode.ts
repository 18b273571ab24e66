// Reads concrete values back from a Z3 model.
//
// Z3 has to be told in advance which terms to evaluate. So each method here notes the terms that it needs, and returns
// a function that gives the value once `load` has been called with Z3's answer.
import * as smt from "../../../solver/index.js";
import type { State } from "../values.js";
import type { Context } from "./context.js";
import { ABSENT, type Atom, type Fields, type Value } from "./value.js";

type Term = smt.Term;

/** Only so many elements of a list are asked for. */
const MAX_DECODED_LENGTH = 12;

/** Collects the terms that a witness needs, and reads them once the solver has given their values. */
export class Decoder {
  readonly terms: Term[] = [];
  private readonly context: Context;
  private readonly keys: Term[];
  private readonly numbers: Term[] = [];
  private readonly lengths: Term[] = [];
  private model: (smt.Constant | undefined)[] = [];
  private string: (value: smt.Constant | undefined) => string = String;

  /** Only those keys of a table are decoded that `formula` uses to look into some table. */
  constructor(context: Context, formula: Term) {
    this.context = context;
    const calls = smt.subterms([formula]).filter((term) => term.op === "call");
    const keys = calls
      .flatMap((term) => term.args)
      .filter((key) => key.sort === context.stringSort && key.open.length === 0);
    this.keys = [...new Set(keys)];
  }

  load(model: (smt.Constant | undefined)[]): void {
    this.model = model;
    this.string = this.context.stringReader();
  }

  /** The condition that every number is whole and lies in this range, and that every list is short. */
  within(low: number, high: number): Term {
    return smt.allOf([
      ...this.numbers.flatMap((term) => {
        const whole = smt.floor(term);
        return [smt.le(smt.int(low), whole), smt.le(whole, smt.int(high)), smt.eq(smt.toReal(whole), smt.toReal(term))];
      }),
      ...this.lengths.map((length) => smt.le(length, smt.int(Math.min(high, MAX_DECODED_LENGTH)))),
    ]);
  }

  term(term: Term): () => smt.Constant | undefined {
    const index = this.terms.push(term) - 1;
    return () => this.model[index];
  }

  fields(fields: Fields): () => State {
    const parts = Object.entries(fields).map(([name, value]) => [name, this.value(value)] as const);
    return () => Object.fromEntries(parts.map(([name, read]) => [name, read()]));
  }

  private value(value: Value): () => unknown {
    const cases = value.map(({ guard, atom }) => [this.term(guard), this.atom(atom)] as const);
    return () => cases.find(([holds]) => holds() === true)?.[1]();
  }

  private atom(atom: Atom): () => unknown {
    const present = (entries: (readonly [string, unknown])[]): State =>
      Object.fromEntries(entries.filter(([, value]) => value !== ABSENT));
    switch (atom.kind) {
      case "constant":
        return () => atom.value;
      case "boolean":
      case "bigint":
        return this.term(atom.term);
      case "string": {
        const read = this.term(atom.term);
        return () => this.string(read());
      }
      case "number": {
        const read = this.term(atom.term);
        if (atom.term.op === "variable" || atom.term.op === "call") this.numbers.push(atom.term);
        return () => (typeof read() === "object" ? smt.approximate(read() as smt.Ratio) : Number(read()));
      }
      case "list": {
        const length = this.term(atom.length);
        if (atom.length.value === undefined) this.lengths.push(atom.length);
        const count = Number(atom.length.value ?? MAX_DECODED_LENGTH);
        const items = Array.from({ length: count }, (_, i) => this.value(atom.at(smt.int(i))));
        return () => items.slice(0, Number(length())).map((read) => read());
      }
      case "object": {
        const read = this.fields(Object.fromEntries(atom.fields));
        return () => present(Object.entries(read()));
      }
      case "table": {
        const entries = this.keys.map((key) => [this.term(key), this.value(atom.at(key))] as const);
        return () => Object.setPrototypeOf(present(entries.map(([key, read]) => [this.string(key()), read()])), null);
      }
      default:
        return () => undefined;
    }
  }
}
