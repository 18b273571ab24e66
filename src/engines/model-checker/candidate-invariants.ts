// Guesses lemmas from the states that a concrete exploration has seen. A guess counts only once induction proves it.
//
// If every state seen has `status` "open" or "paid" and `paid <= total`, both become candidates. "Control" fields are
// those with few values, such as `status`. "Amounts" are the `int` fields and the lengths of lists.

import { bare } from "../../ir/bare-type.js";
import { isPlainObject } from "../../ir/membership.js";
import { printValue } from "../../ir/print.js";
import type { Param } from "../../ir/type.js";
import * as smt from "../../solver/index.js";
import { numbersIn, type System } from "./encode/system.js";
import { equal } from "./encode/types.js";
import { constant, type Fields, isCompound, listOf, only, type Value, when } from "./encode/value.js";
import type { Lemma } from "./induction.js";
import type { State } from "./values.js";

const MAX_AMOUNTS = 10;
/** A field with no more values than this is taken to be part of the finite control. */
const MAX_CONTROL_VALUES = 12;
const MAX_CONTROL_STATES = 400;
const MAX_OBSERVED = 2000;

function symbolicOf(value: unknown): Value {
  if (Array.isArray(value)) return only(listOf(value.map(symbolicOf)));
  if (!isPlainObject(value)) return constant(value);
  return only({
    kind: "object",
    fields: new Map(Object.entries(value).map(([name, item]) => [name, symbolicOf(item)])),
  });
}

/**
 * The condition that the fields have the values that one of the rows gives them. It is false for a field that is a
 * record.
 */
export function isAmong(system: System, params: Param[], values: Fields, rows: State[]): smt.Term {
  const matches = (row: State): smt.Term =>
    smt.allOf(params.map(({ name }) => equal(system.context, values[name] ?? [], symbolicOf(row[name]))));
  return smt.anyOf(rows.map(matches));
}

export function guessedCandidates(system: System, states: State[]): Lemma[] {
  const observed = states.slice(0, MAX_OBSERVED);
  return observed.length === 0 ? [] : [...controlGuesses(system, observed), ...amountGuesses(system, observed)];
}

/** Guesses that the fields with few values take only the values seen, and only in the combinations seen. */
function controlGuesses(system: System, states: State[]): Lemma[] {
  const rowsOf = (fields: Param[]): State[] => [
    ...new Map(states.map((state) => [printValue(fields.map(({ name }) => state[name])), state])).values(),
  ];
  const control = system.workflow.state.filter(
    (field) =>
      !system.start[field.name]?.some(({ atom }) => isCompound(atom)) && rowsOf([field]).length <= MAX_CONTROL_VALUES,
  );
  return [...control.map((field) => [field]), control].flatMap((fields): Lemma[] => {
    const rows = rowsOf(fields);
    return rows.length > MAX_CONTROL_STATES ? [] : [(state) => isAmong(system, fields, state, rows)];
  });
}

/** A claim about the amounts of a state, which are given in the order of their fields. */
type AmountGuess = (amounts: smt.Term[]) => smt.Term;

/** Bounds, remainders, orderings and linear equations of the counters and the lists' lengths. */
function amountGuesses(system: System, states: State[]): Lemma[] {
  const fields = system.workflow.state
    .filter(({ type }) => ["int", "array"].includes(bare(type).kind))
    .slice(0, MAX_AMOUNTS);
  const amountOf = (value: unknown): bigint => BigInt(Array.isArray(value) ? value.length : (value as number));
  const rows = states.map((state) => fields.map(({ name }) => amountOf(state[name])));
  const constants = [...new Set([0, ...numbersIn(system.workflow).filter(Number.isSafeInteger)])].map(BigInt);
  const guesses: AmountGuess[] = [];
  for (const i of fields.keys()) {
    const seen = rows.map((row) => row[i] as bigint);
    for (const test of rangeGuesses(seen, constants)) guesses.push((amounts) => test(amounts[i] as smt.Term));
    for (const j of fields.keys()) {
      const isNeverAbove = i !== j && rows.every((row) => (row[i] as bigint) <= (row[j] as bigint));
      if (isNeverAbove) guesses.push((amounts) => smt.le(amounts[i] as smt.Term, amounts[j] as smt.Term));
    }
  }
  guesses.push(...equationGuesses(rows));
  return guesses.map((guess) => (state) => holdsOfAmounts(guess, fields, state));
}

/** From the values 2, 6 and 10 it guesses `x >= 2`, `x <= 10` and `(x - 2) % 4 == 0`, and each constant as a looser bound. */
function rangeGuesses(values: bigint[], constants: bigint[]): ((amount: smt.Term) => smt.Term)[] {
  const seen = values.toSorted((a, b) => Number(a - b));
  const low = seen[0] ?? 0n;
  const high = seen.at(-1) ?? 0n;
  const step = seen.reduce((divisor, value) => gcd(divisor, value - low), 0n);
  const guesses: ((amount: smt.Term) => smt.Term)[] = [];
  for (const bound of [low, ...constants.filter((value) => value < low)])
    guesses.push((x) => smt.ge(x, smt.int(bound)));
  for (const bound of [high, ...constants.filter((value) => value > high)])
    guesses.push((x) => smt.le(x, smt.int(bound)));
  if (step > 1n) guesses.push((x) => smt.eq(smt.mod(smt.sub(x, smt.int(low)), smt.int(step)), smt.int(0)));
  return guesses;
}

/** Equations such as `free + held - 10 == 0`. A last column of ones gives them their constant. */
function equationGuesses(rows: bigint[][]): AmountGuess[] {
  return equationsOf(rows.map((row) => [...row, 1n])).map((factors) => (amounts) => {
    const products = factors.map((factor, i) => smt.mul(smt.int(factor), amounts[i] ?? smt.int(1)));
    return smt.eq(products.reduce(smt.add), smt.int(0));
  });
}

/** A field's value may have several cases, so the fields are split one by one. `amounts` has the terms chosen so far. */
function holdsOfAmounts(guess: AmountGuess, fields: Param[], state: Fields, amounts: smt.Term[] = []): smt.Term {
  const field = fields[amounts.length];
  if (!field) return guess(amounts);
  return when(state[field.name] ?? [], (atom) => {
    if (atom.kind === "list") return holdsOfAmounts(guess, fields, state, [...amounts, atom.length]);
    return "term" in atom && holdsOfAmounts(guess, fields, state, [...amounts, atom.term]);
  });
}

function gcd(a: bigint, b: bigint): bigint {
  if (b !== 0n) return gcd(b, a % b);
  return a < 0n ? -a : a;
}

/**
 * The linear equations that all rows satisfy, each as its factors. It starts from the unit vectors, and each row that
 * some vector fails eliminates one.
 */
function equationsOf(rows: bigint[][]): bigint[][] {
  const columns = [...(rows[0] ?? []).keys()];
  let basis = columns.map((i) => columns.map((j): bigint => (i === j ? 1n : 0n)));
  for (const row of rows) {
    const dot = (vector: bigint[]): bigint => vector.reduce((sum, factor, i) => sum + factor * (row[i] as bigint), 0n);
    const pivot = basis.findLast((vector) => dot(vector) !== 0n);
    if (!pivot) continue;
    basis = basis
      .filter((vector) => vector !== pivot)
      .map((vector) => vector.map((factor, i) => factor * dot(pivot) - (pivot[i] as bigint) * dot(vector)))
      .map((vector) => vector.map((factor) => factor / vector.reduce(gcd, 0n)));
  }
  return basis;
}
