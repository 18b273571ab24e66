// Guesses at what a function ensures, from its types and from what it was seen to return.
import { unionOf } from "../../code/functions/types/algebra.js";
import { isIdentifier, printValue } from "../../ir/print.js";
import type { Param, Type } from "../../ir/type.js";
import { isPlain } from "../../obligations/contract/inputs/source.js";

const MAX_OUTCOMES = 5;
const MAX_PARTS = 8;

/** A value that a clause can name. */
interface Part {
  text: string;
  type: Type;
}

/** The narrowest plain type that holds all these values. */
export function typeOfAll(values: unknown[], depth = 0): Type {
  if (values.length === 0 || depth > 2) return { kind: "unknown" };
  const arrays = values.filter(Array.isArray);
  const objects = values.filter(isPlain);
  const kinds = values.flatMap((value): Type | [] => {
    if (Array.isArray(value) || isPlain(value)) return [];
    const kind = value === null ? "null" : typeof value;
    return { kind: /^(object|function|symbol)$/.test(kind) ? "unknown" : (kind as "number") };
  });
  if (arrays.length > 0) kinds.push({ kind: "array", element: typeOfAll(arrays.flat(), depth + 1) });
  const shared = Object.keys(objects[0] ?? {}).filter((key) => objects.every((object) => Object.hasOwn(object, key)));
  const properties = shared.map((name) => ({
    name,
    type: typeOfAll(
      objects.map((object) => object[name]),
      depth + 1,
    ),
  }));
  return unionOf(objects.length > 0 ? [...kinds, { kind: "object", properties }] : kinds);
}

function partsOf(text: string, type: Type): Part[] {
  if (type.kind === "array" || type.kind === "string")
    return [
      { text, type },
      { text: `${text}.length`, type: { kind: "int" } },
    ];
  if (type.kind !== "object") return [{ text, type }];
  const always = type.properties.filter(({ name, optional }) => !optional && isIdentifier(name));
  return always.flatMap(({ name, type: inner }) => partsOf(`${text}.${name}`, inner)).slice(0, MAX_PARTS);
}

const isNumeric = ({ type }: Part): boolean => type.kind === "number" || type.kind === "int";

/** `requires` that would keep NaN and the infinities out. */
export function finiteness(params: Param[]): string[] {
  return params
    .flatMap(({ name, type }) => partsOf(name, type))
    .flatMap(({ text, type }) => {
      if (type.kind === "array" && type.element.kind === "number") return `${text}.every(x => Number.isFinite(x))`;
      return type.kind === "number" ? `Number.isFinite(${text})` : [];
    });
}

/**
 * Candidate `ensures` clauses, in chains from the strongest to the weakest, such as `result > 0` and then `result >=
 * 0`. Only the first of a chain that holds is worth stating. `seen` has the results of sample runs.
 */
export function candidatesFor(params: Param[], result: Type, modifies: string[], seen: unknown[]): string[][] {
  const written = params.filter(({ name }) => modifies.includes(name)).flatMap(({ name, type }) => partsOf(name, type));
  const inputs = params.flatMap(({ name, type }) =>
    partsOf(name, type).map((part) => (modifies.includes(name) ? { ...part, text: `old(${part.text})` } : part)),
  );
  const outcomes = [...new Set(seen.map((value) => (typeof value === "object" ? "" : printValue(value))))];
  const mayListOutcomes =
    result.kind !== "boolean" && result.kind !== "void" && result.kind !== "union" && result.kind !== "undefined";
  const hasFewOutcomes =
    mayListOutcomes && outcomes.length <= MAX_OUTCOMES && seen.length > outcomes.length && !outcomes.includes("");
  const isOneOfOutcomes = outcomes
    .toSorted()
    .map((text) => `result === ${text}`)
    .join(" || ");
  const chains = hasFewOutcomes ? [[isOneOfOutcomes]] : [];
  for (const output of [...partsOf("result", result), ...written]) {
    const { text, type } = output;
    const comparableInputs = inputs.filter(
      (input) => input.type.kind === type.kind || (isNumeric(input) && isNumeric(output)),
    );
    if (isNumeric(output)) {
      // A bound on a length alone says next to nothing.
      if (!text.endsWith(".length") && !(hasFewOutcomes && text === "result"))
        chains.push(...numericChains(text, seen));
      for (const input of comparableInputs) {
        const equal = `${text} === ${input.text}`;
        chains.push([equal, `${text} <= ${input.text}`], [equal, `${text} >= ${input.text}`]);
      }
    } else if (type.kind === "string")
      chains.push(
        ...comparableInputs.flatMap(({ text: input }) =>
          [`${input}.includes(${text})`, `${text}.includes(${input})`].map((weaker) => [
            `${text} === ${input}`,
            weaker,
          ]),
        ),
      );
    else if (type.kind === "array")
      chains.push(...comparableInputs.map((input) => [`${text}.every(x => ${input.text}.includes(x))`]));
    else if (type.kind === "boolean")
      for (const input of comparableInputs)
        chains.push(...["", "!"].flatMap((a) => ["", "!"].map((b) => [`${a}${input.text} ==> ${b}${text}`])));
    else if (type.kind === "union" && text !== "result")
      chains.push(...comparableInputs.map((input) => [`${text} === ${input.text}`]));
  }
  return chains;
}

function numericChains(text: string, seen: unknown[]): string[][] {
  const numbers = text === "result" ? seen.filter((value) => typeof value === "number") : [];
  // An extreme that is reached again and again is likely a real bound.
  const bound = (operator: string, extreme: number): string[] =>
    Number.isFinite(extreme) && numbers.filter((value) => value === extreme).length > 2
      ? [`${text} ${operator} ${extreme}`]
      : [];
  return [
    [...bound(">=", Math.min(...numbers)), `${text} > 0`, `${text} >= 0`],
    [...bound("<=", Math.max(...numbers)), `${text} <= 1`],
    [`Number.isInteger(${text})`, `Number.isFinite(${text})`, `!Number.isNaN(${text})`],
  ];
}
