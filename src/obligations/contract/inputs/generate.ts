// Generates arguments of a contract's types, with fast-check.
//
// It favours edge values and the constants that the code mentions, since that is where faults are.
import fc from "fast-check";
import { evaluate } from "../../../ir/evaluate.js";
import { inType } from "../../../ir/membership.js";
import { printType } from "../../../ir/print.js";
import type { Domain, Type } from "../../../ir/type.js";
import { Bounds, type Constants, constantsIn, type Range } from "./constants.js";
import { SourceValue, sourceOf } from "./source.js";

type AnyArbitrary = fc.Arbitrary<unknown>;

const { MAX_SAFE_INTEGER, MAX_VALUE, MIN_VALUE } = Number;
const INTEGERS = [0, 1, -1, 2, 3, -0, 10, 100, -7, 2 ** 31, -(2 ** 31), 2 ** 32, MAX_SAFE_INTEGER, -MAX_SAFE_INTEGER];
const FRACTIONS = [0.5, -0.5, 0.1, 0.2, 1.5, Number.NaN, 1 / 0, -1 / 0, 2 ** 53, 1e21, MAX_VALUE, MIN_VALUE];
const STRINGS = [
  "",
  "a",
  "b",
  " ",
  "ab",
  "A",
  "0",
  "a b",
  "constructor",
  "__proto__",
  "\n",
  "é",
  "ß",
  "İ",
  "\u{1F600}",
  "\ud800",
];
const CHARACTERS = [...'abcABC019 -_./,:\n"\\$*é\u{1F600}'];
const MAX_ITEMS = 1000;
/** How many values may be drawn for each input that is wanted, since `requires` rejects some. */
const DRAWS_PER_INPUT = 30;

/** Up to `count` different argument lists that may lie in the domain. The same seed gives the same lists. */
export function* argumentsFor(
  domain: Domain,
  code: unknown,
  seed: number,
  count: number,
  standInAt?: (path: string) => SourceValue | undefined,
): Generator<unknown[]> {
  const { params, requires } = domain;
  const arbitraries = new Arbitraries(constantsIn([requires, params, code]), standInAt);
  const paths = new Map(params.map(({ name }) => [name, name]));
  for (const { expr } of requires) arbitraries.bounds.assume(expr, paths);
  const lists = fc.tuple(fc.nat(7), fc.tuple(...params.map(({ name, type }) => arbitraries.of(type, name))));
  const seen = new Set<string>();
  let given = 0;
  for (let round = 0; round < DRAWS_PER_INPUT; round++) {
    let fresh = false;
    for (const [die, drawn] of fc.sample(lists, { seed: seed + round, numRuns: count })) {
      // One time in eight, the same object is passed for several parameters.
      const values = die === 0 ? withSharedObjects(domain, drawn) : drawn;
      const key = `${sourceOf(values)}${values.map((value) => values.indexOf(value))}`;
      if (seen.has(key)) continue;
      seen.add(key);
      fresh = true;
      if (!mayAdmit(domain, values)) continue;
      yield values;
      if (++given === count) return;
    }
    if (!fresh) return;
  }
}

/**
 * Rejects, without the sandbox, values that are plainly outside the domain. If it cannot tell, it lets them through.
 */
export function mayAdmit({ params, requires }: Domain, values: unknown[]): boolean {
  if (/=>|Promise/.test(sourceOf(values))) return true;
  const locals = Object.fromEntries(params.map(({ name }, index) => [name, values[index]]));
  const host = { steps: 100_000 };
  try {
    return (
      params.every(({ type }, i) => inType(values[i], type, host)) &&
      requires.every(({ expr }) => evaluate(expr, locals, host))
    );
  } catch {
    return true;
  }
}

/** Replaces each argument by an earlier object that fits its type, if there is one. */
function withSharedObjects({ params }: Domain, values: unknown[]): unknown[] {
  return values.map((value, index) => {
    const type = params[index]?.type as Type;
    const fits = (other: unknown): boolean =>
      typeof other === "object" &&
      other !== null &&
      mayAdmit({ params: [{ name: "it", type }], requires: [] }, [other]);
    const earlier = values.slice(0, index).filter((other) => !/=>|Promise|\$outside/.test(sourceOf(other)));
    return params[index]?.rest || sourceOf(value).includes("$outside") ? value : (earlier.find(fits) ?? value);
  });
}

class Arbitraries {
  readonly bounds = new Bounds();

  constructor(
    readonly constants: Constants,
    /** Gives the value to use for an `unknown` at a path, where a random value would not do. */
    readonly standInAt?: (path: string) => SourceValue | undefined,
  ) {}

  of(type: Type, path: string): AnyArbitrary {
    switch (type.kind) {
      case "int":
      case "number":
        return this.#number(this.bounds.of(path), type.kind === "int");
      case "bigint": {
        const huge = fc.bigInt(-(2n ** 70n), 2n ** 70n);
        return weighted([4, this.#number(this.bounds.of(path), true).map(BigInt)], [1, huge]);
      }
      case "boolean":
        return fc.boolean();
      case "string":
        return this.#string(this.bounds.of(`${path}.length`));
      case "null":
        return fc.constant(null);
      case "undefined":
      case "void":
        return fc.constant(undefined);
      case "literal":
        return fc.constant(type.value);
      case "union":
        return fc.oneof(...type.members.map((member) => this.of(member, path)));
      case "array":
        return this.#list(this.of(type.element, `${path}[]`), path);
      case "set":
        return this.#list(this.of(type.element, `${path}[]`), path).map((items) => new Set(items));
      case "date":
        return this.standInAt ? fc.date({ min: new Date(0), max: new Date(2 ** 42), noInvalidDate: true }) : fc.date();
      case "bytes":
        return this.#list(fc.oneof(fc.nat(255), fc.constantFrom(0, 127, 128, 255)), path).map(
          (all) => new Uint8Array(all),
        );
      case "map":
        return this.#list(fc.tuple(this.of(type.key, "?"), this.of(type.value, "?")), path).map((all) => new Map(all));
      case "record":
        return this.#list(fc.tuple(this.of({ kind: "string" }, "?"), this.of(type.value, "?")), "?").map(
          Object.fromEntries,
        );
      case "tuple":
        return fc.tuple(...type.elements.map((element, index) => this.of(element, `${path}.${index}`)));
      case "object": {
        const members = type.properties.map(({ name, type: inner, optional }) => {
          const present = this.of(inner, `${path}.${name}`).map((value) => [[name, value]]);
          return optional ? weighted([2, present], [1, fc.constant([])]) : present;
        });
        return fc.tuple(...members).map((entries) => Object.fromEntries(entries.flat()));
      }
      case "promise":
        return this.of(type.value, "?").map((value) => new SourceValue(`Promise.resolve(${sourceOf(value)})`));
      case "function":
        return this.#function(type);
      case "named":
        return this.of(type.type, path);
      case "where":
        this.bounds.assume(type.condition.expr, new Map([["it", path]]));
        return this.of(type.base, path);
      case "unknown": {
        const standIn = this.standInAt?.(path);
        if (standIn) return fc.constant(standIn);
        const scalar = fc.oneof(
          ...(["int", "number", "string", "boolean", "null", "undefined"] as const).map((kind) =>
            this.of({ kind }, "?"),
          ),
        );
        const record = fc.array(fc.tuple(fc.constantFrom("a", "b"), scalar), { maxLength: 2 }).map(Object.fromEntries);
        return weighted([5, scalar], [1, fc.array(scalar, { maxLength: 3 })], [1, record]);
      }
    }
  }

  #number({ min, max }: Range, whole: boolean): fc.Arbitrary<number> {
    const near = [...this.constants.numbers, min, max].flatMap((value) => [value, value - 1, value + 1]);
    const fits = (value: number): boolean =>
      (!whole || Number.isSafeInteger(value)) &&
      (Number.isNaN(value) ? min === -1 / 0 && max === 1 / 0 : value >= min && value <= max);
    const low = Math.max(Math.ceil(min), -MAX_SAFE_INTEGER);
    const high = Math.min(Math.floor(max), MAX_SAFE_INTEGER);
    const origin = Math.min(Math.max(0, low), high);
    const around = (radius: number): fc.Arbitrary<number> =>
      low > high
        ? fc.constant(min)
        : fc.integer({ min: Math.max(low, origin - radius) + 0, max: Math.min(high, origin + radius) + 0 });
    const among = (values: number[]): fc.Arbitrary<number> =>
      values.some(fits) ? fc.constantFrom(...values.filter(fits)) : around(1);
    const integers = weighted(
      [3, around(4)],
      [2, around(100)],
      [2, among(INTEGERS)],
      [3, among(near)],
      [1, around(1e5)],
      [1, around(2 ** 53)],
    );
    if (whole || !(min < max)) return integers;
    const hundredths = around(1000).map((value) => origin + (value - origin) / 100);
    return weighted([5, integers], [3, among(FRACTIONS)], [1, hundredths], [1, fc.double({ min, max, noNaN: true })]);
  }

  #string(lengths: Range): fc.Arbitrary<string> {
    const { strings, patterns } = this.constants;
    // `<<b>b>` still contains `<b>` after one `replace` has removed it, which is a common fault.
    const nested = strings.flatMap((text) => (text.length > 1 ? text.slice(0, 1) + text + text.slice(1) : []));
    const piece = fc.constantFrom(...STRINGS, ...strings, ...strings, ...nested);
    const character = fc.constantFrom(...CHARACTERS, ...strings.flatMap((text) => [...text].slice(0, 3)));
    const matching = patterns.flatMap((pattern) => {
      try {
        // A pattern with large or many counts would make fast-check slow.
        return /\{\d*,?\d{3}|\}.*\}.*\}.*\}/.test(pattern) || pattern.length > 200
          ? []
          : fc.stringMatching(new RegExp(pattern));
      } catch {
        return [];
      }
    });
    const joined = (parts: string[]): string => parts.join("");
    return weighted(
      [3, piece],
      [2, fc.array(piece, { minLength: 2, maxLength: 3 }).map(joined)],
      [3, sized(character, lengths, this.constants.numbers).map(joined)],
      [matching.length > 0 ? 3 : 0, matching.length > 0 ? fc.oneof(...matching) : piece],
    );
  }

  #list<T>(item: fc.Arbitrary<T>, path: string): fc.Arbitrary<T[]> {
    const list = sized(
      item,
      this.bounds.of(`${path}.length`),
      path.includes("[]") || path === "?" ? [] : this.constants.numbers,
    );
    const ascending = (items: T[]): T[] =>
      items.every((each) => typeof each === "number" || typeof each === "string")
        ? items.toSorted((a, b) => (a < b ? -1 : +(a > b)))
        : items;
    return weighted([4, list], [1, list.map(ascending)]);
  }

  #function({ params, result }: Type & { kind: "function" }): AnyArbitrary {
    const value = this.of(result, "?").map((each) => sourceOf(each).replace(/^\{.*/s, "($&)"));
    const tests = ["(x) => x ?", "(x) => x > 1 ?", '(x) => typeof x === "string" ?', "(x, y) => x < y ?"];
    const shapes = [value.map((text) => `() => ${text}`)];
    if (params.length > 0) {
      const test = fc.constantFrom(...tests.slice(0, params.length > 1 ? undefined : -1));
      shapes.push(fc.tuple(test, value, value).map(([head, yes, no]) => `${head} ${yes} : ${no}`));
    }
    if (params[0] && !params[0].rest && printType(params[0].type) === printType(result))
      shapes.push(fc.constant("(x) => x"));
    return fc.oneof(...shapes).map((text) => new SourceValue(text));
  }
}

function weighted<T>(...choices: [number, fc.Arbitrary<T>][]): fc.Arbitrary<T> {
  return fc.oneof(...choices.map(([weight, arbitrary]) => ({ weight, arbitrary })));
}

/** Mostly short, and now and then just longer than some number that the code mentions. */
function sized<T>(item: fc.Arbitrary<T>, { min, max }: Range, mentioned: number[]): fc.Arbitrary<T[]> {
  const minLength = Math.min(Math.max(0, Math.ceil(min)), MAX_ITEMS);
  const upTo = (extra: number): fc.Arbitrary<T[]> =>
    fc.array(item, {
      minLength,
      maxLength: Math.max(minLength, Math.min(Math.floor(max), minLength + extra)),
      size: "max",
    });
  const longest = Math.max(8, ...mentioned.filter((length) => length <= 100).map(Math.ceil));
  return weighted([6, upTo(3)], [3, upTo(8)], [1, upTo(longest + 2)]);
}
