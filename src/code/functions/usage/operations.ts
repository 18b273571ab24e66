// What reading, comparing and awaiting an outside value reveal about its shape, for the usage analysis.
import type { Expr } from "../../../ir/syntax.js";
import { ANY_KEY, ITEM, RESULT, SETTLED, type Use } from "../../../ir/usage.js";
import {
  addAll,
  constantsOf,
  noteUse,
  OutsideValue,
  type OwnValue,
  outsideIn,
  ownIn,
  setOf,
  unionOf,
  type ValueSet,
} from "./values.js";

/** The text that two outside values share, where the code asks whether they are equal. */
const SHARED_TEXT = "same";

export function read(values: ValueSet, key: string, seen: Set<OwnValue> = new Set()): ValueSet {
  const found: ValueSet = new Set();
  const isIndex = /^\d+$/.test(key);
  for (const value of values) {
    if (value instanceof OutsideValue) {
      if (key === "length") value.uses.add("sized");
      else if (isIndex || key === ITEM) value.uses.add("array");
      const member = key === "length" ? undefined : value.member(isIndex ? ITEM : key);
      addAll(found, [member, ...(member?.stored ?? [])]);
    } else if (!seen.has(value)) addAll(found, readOwn(value, isIndex && !value.holds.has(key) ? ITEM : key, seen));
  }
  return found;
}

function readOwn(value: OwnValue, key: string, seen: Set<OwnValue>): ValueSet {
  if (key === ANY_KEY) return unionOf([...value.holds.values()]);
  const own = value.holds.get(key);
  return own?.size ? own : unionOf([value.holds.get(ANY_KEY) ?? new Set(), read(value.sources, key, seen.add(value))]);
}

/**
 * What awaiting some values gives. With `certainly`, the code awaits these very values. Otherwise only the result of a
 * call is taken to be a promise.
 */
export function settle(values: ValueSet, certainly: boolean, seen: Set<OwnValue> = new Set()): ValueSet {
  const settled: ValueSet = new Set();
  for (const value of values) {
    if (value instanceof OutsideValue) {
      const isPromise = value.key === RESULT || value.members.has(SETTLED) || (certainly && value.key !== SETTLED);
      if (isPromise && certainly) value.uses.add("awaited");
      addAll(settled, [isPromise ? value.member(SETTLED) : value]);
      continue;
    }
    const promised = value.holds.get(SETTLED);
    if (!promised) addAll(settled, [value]);
    else if (!seen.has(value)) addAll(settled, settle(promised, false, seen.add(value)));
  }
  return settled;
}

/** Notes that the code asks whether two values are equal. */
export function noteComparison(left: ValueSet, right: ValueSet): void {
  compareEachWith(left, right);
  compareEachWith(right, left);
}

function compareEachWith(values: ValueSet, others: ValueSet): void {
  for (const value of outsideIn(values)) {
    for (const constant of constantsOf(others)) value.compareWith(constant);
    for (const peer of outsideIn(others)) if (peer !== value) compareOutsideValues(value, peer);
  }
}

/** A member such as `Status.DONE` of a package is a constant, for which its own name can stand. */
const isNamedConstant = (value: OutsideValue): boolean =>
  /^[A-Z][A-Z\d_]*$/.test(value.key) && value.path.length > 2 && value.path[0]?.startsWith("package:") === true;

function compareOutsideValues(value: OutsideValue, peer: OutsideValue): void {
  if (isNamedConstant(value)) return;
  if (isNamedConstant(peer)) value.compareWith(peer.key);
  else if (peer.isArgument && !value.isArgument) value.peers.add(peer);
  else if (value.isArgument === peer.isArgument) value.compareWith(SHARED_TEXT);
}

/** A value is most likely of the kind of the constant that replaces it, or that is added to it. */
export function suggestKind(values: ValueSet, beside: ValueSet): void {
  for (const constant of constantsOf(beside))
    if (/^(string|number|boolean)$/.test(typeof constant)) noteUse(values, typeof constant as Use);
  if (ownIn(beside).some(({ holds }) => holds.has(ITEM))) noteUse(values, "array");
}

/** The methods by which outside data shows what it is. Any other method is an outside call. */
const METHOD_USES = new Map<string, Use>();
for (const [use, names] of Object.entries({
  array: "map filter forEach some every find findIndex findLast flatMap reduce flat join sort toSorted reverse",
  sized: "includes indexOf lastIndexOf slice at concat",
  string:
    "trim trimStart trimEnd toLowerCase toUpperCase startsWith endsWith padStart padEnd substring substr charAt " +
    "charCodeAt split match matchAll replace replaceAll localeCompare normalize repeat",
  number: "toFixed toPrecision",
  date: "getTime toISOString getFullYear getMonth getDate getDay getHours getMinutes setDate setHours setMonth",
}))
  for (const name of names.split(" ")) METHOD_USES.set(name, use as Use);

const TAKES_CALLBACK = /^(map|filter|forEach|some|every|find\w*|flatMap|reduce)$/;

/**
 * The kind of data that a method call shows its receiver to be. Calls such as `repo.find({ id })` and `path.join(a, b)`
 * show none.
 */
export function builtInUse(receiver: OutsideValue, method: string, args: ValueSet[]): Use | undefined {
  if (receiver.path[0]?.startsWith("package:") && receiver.path.length === 1) return undefined;
  const [first = setOf()] = args;
  // An import such as `Boolean` is a function, and an argument such as the `id` of `repo.find(id)` most often is not.
  const mayBeCode = (value: OutsideValue): boolean =>
    value.isArgument ? value.uses.has("called") : value.path.length <= 2;
  const isGivenCode = ownIn(first).some(({ code }) => code) || outsideIn(first).some(mayBeCode);
  if (TAKES_CALLBACK.test(method) && !isGivenCode) return undefined;
  if (/^replace/.test(method) && args.length !== 2) return undefined;
  if (method === "join" && args.length > 1) return undefined;
  return METHOD_USES.get(method);
}

/** Notes what a binary operator shows about its operands. */
export function noteOperands(
  { operator, left, right }: Expr & { kind: "binary" },
  first: ValueSet,
  second: ValueSet,
): void {
  if (/^[!=]==?$/.test(operator)) noteComparison(first, second);
  else if (operator === "in") for (const key of constantsOf(first)) noteUse(read(second, `${key}`), "undefined");
  else if (operator === "+") {
    suggestKind(first, second);
    suggestKind(second, first);
  } else if (operator !== "instanceof") {
    const both = unionOf([first, second]);
    const isDate = left.kind === "new" || right.kind === "new";
    noteUse(both, isDate ? "date" : "number");
    if (/^[<>]/.test(operator) && constantsOf(both).length > 0) noteComparison(first, second);
  }
}
