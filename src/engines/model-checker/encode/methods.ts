// The methods of lists and strings, and the functions of `Math`, `Number`, `Object` and `Array`.
//
// A list is a length and a function from an index to an element. So `slice` and `map` only wrap that function, and
// `every` becomes a quantifier. `filter`, `reduce` and the searches depend on the earlier elements, so they are
// unrolled, and a longer list is a gap: a case that the encoding does not cover.
//
// For a list `xs` of unknown length, `xs.every(x => x > 0)` becomes "for all k, if 0 <= k < length then xs[k] > 0".
// But `xs.findIndex(x => x > 0)` tries `xs[0]`, then `xs[1]`, and so on up to `UNROLLED_LENGTH` elements.
import * as smt from "../../../solver/index.js";
import type { Context } from "./context.js";
import { inCommonSort, makeWhole, toNumber, zeroLike } from "./numbers.js";
import { append, asKey, asTable, elementAt, has, viewOf, within } from "./objects.js";
import { binary, pairs, truthy, unary } from "./operators.js";
import {
  type Atom,
  boolean,
  choose,
  constant,
  isNullish,
  isText,
  known,
  type List,
  listOf,
  memoised,
  number,
  only,
  UNDEFINED,
  type Value,
  when,
} from "./value.js";

type Term = smt.Term;
type Collection = Extract<Atom, { kind: "list" | "view" }>;
type ElementTest = (item: Value, index: Value) => Term;

/** How far `filter`, `reduce` and the searches follow a list whose length is not fixed. */
const UNROLLED_LENGTH = 8;
const MAX_FIXED_LENGTH = 256n;

export function invoke(context: Context, callee: Value, args: Value[]): Value {
  return context.cases(callee, (atom) => (atom.kind === "function" ? atom.call(args) : context.fail()));
}

const hasFixedLength = ({ length }: List): boolean =>
  typeof length.value === "bigint" && length.value <= MAX_FIXED_LENGTH;
const isNotANumber = (atom: Atom): boolean => atom.kind === "constant" && Number.isNaN(atom.value);

/** Folds the elements in order; `step` runs only for those that exist and while `continues` holds. */
function fold(
  context: Context,
  list: List,
  start: Value,
  step: (accumulated: Value, item: Value, index: Value) => Value,
  continues: (accumulated: Value) => Term = () => smt.TRUE,
): Value {
  const count = hasFixedLength(list) ? Number(list.length.value) : UNROLLED_LENGTH;
  context.gap(`this method on a list of more than ${count} elements`, smt.gt(list.length, smt.int(count)));
  let accumulated = start;
  for (let i = 0; i < count; i++) {
    const index = smt.int(i);
    const before = accumulated;
    const runs = smt.and(smt.lt(index, list.length), continues(before));
    const after = context.under(runs, () => step(before, list.at(index), number(index)));
    accumulated = choose(runs, after, before);
  }
  return accumulated;
}

/** Whether a test holds of all elements, however many. A test that may throw on some element is a gap. */
export function forEvery(context: Context, items: Collection, test: ElementTest): Term {
  if (items.kind === "list" && hasFixedLength(items)) {
    const holds = (value: Value): Term => truthy(context, value);
    const testNext = (_: Value, item: Value, index: Value): Value => boolean(test(item, index));
    return holds(fold(context, items, constant(true), testNext, holds));
  }
  return quantifyOver(context, items, test);
}

function forSome(context: Context, items: Collection, test: ElementTest): Term {
  return smt.not(forEvery(context, items, (item, index) => smt.not(test(item, index))));
}

/** Runs the test once, on the element at an arbitrary key, and says that it holds at every key that is present. */
function quantifyOver(context: Context, items: Collection, test: ElementTest): Term {
  const key = smt.boundVariable("k", items.kind === "list" ? smt.INT : context.stringSort);
  const present = items.kind === "list" ? within(key, items.length) : has(items.table, key);
  const wasQuantified = context.quantified;
  context.quantified = true;
  const { value, throws, gaps } = context.isolated(() =>
    items.kind === "list" ? test(items.at(key), number(key)) : test(items.item(key), []),
  );
  context.quantified = wasQuantified;
  // What went wrong is said of the bound key, so it needs a quantifier of its own.
  const somewhere = (condition: Term): Term => smt.quantify("exists", [key], smt.and(present, condition));
  context.gap("a callback that may throw", throws === smt.FALSE ? throws : somewhere(throws));
  for (const { what, condition, at } of gaps) context.gap(what, somewhere(condition), at);
  return value === smt.TRUE ? value : smt.quantify("forall", [key], smt.implies(present, value));
}

/** Calls `use` on an index argument, or on `otherwise` if the argument is missing or `undefined`. */
function withIndex(context: Context, value: Value | undefined, otherwise: Term, use: (index: Term) => Value): Value {
  return context.cases(value ?? UNDEFINED, (atom) => {
    if (atom.kind === "constant" && atom.value === undefined) return use(otherwise);
    return atom.kind === "number" && atom.term.sort === smt.INT
      ? use(atom.term)
      : context.gap("an index that is no `int`");
  });
}

/** A negative index counts from the end, as in `xs.at(-1)`. */
function resolveIndex({ length }: List, index: Term): Term {
  return smt.ite(smt.lt(index, smt.int(0)), smt.add(length, index), index);
}

/** The index of the first element that passes the test, or -1. */
function firstIndexWhere(context: Context, list: List, test: ElementTest): Value {
  const isNotFoundYet = (found: Value): Term => truthy(context, binary(context, "<", found, constant(0)));
  const tryNext = (found: Value, item: Value, index: Value): Value => choose(test(item, index), index, found);
  return fold(context, list, constant(-1), tryNext, isNotFoundYet);
}

function sliceList(context: Context, list: List, start: Value, end: Value | undefined): Value {
  const clamp = (index: Term): Term => smt.max(smt.int(0), smt.min(resolveIndex(list, index), list.length));
  return withIndex(context, start, smt.int(0), (from) =>
    withIndex(context, end, list.length, (to) => {
      const at = memoised((index) => list.at(smt.add(index, clamp(from))));
      const length = smt.max(smt.int(0), smt.sub(clamp(to), clamp(from)));
      return only({ kind: "list", length, at });
    }),
  );
}

/** An argument that is a list adds its elements. Any other argument is added as one element. */
function concatLists(context: Context, list: List, args: Value[]): Value {
  const asList = (atom: Atom): List => (atom.kind === "list" ? atom : listOf([only(atom)]));
  const appendArgument = (joined: Value, arg: Value): Value =>
    pairs(context, joined, arg, (head, tail) => append(head as List, asList(tail)));
  return args.reduce(appendArgument, only(list));
}

function filterList(context: Context, list: List, test: ElementTest): Value {
  return fold(context, list, only(listOf([])), (kept, item, index) => {
    const isKept = test(item, index);
    // The item is appended whole, not case by case, so `UNDEFINED` only fills the second place of `pairs`.
    const withItem = pairs(context, kept, UNDEFINED, (head) => append(head as List, listOf([item])));
    return choose(isKept, withItem, kept);
  });
}

/** Encodes a method of a list or a view. The result is `undefined` if this use of it is not supported. */
function collectionMethod(context: Context, items: Collection, name: string, args: Value[]): Value | undefined {
  const [first = UNDEFINED, second] = args;
  // A view has no order, so its callbacks get no index: reading one finds a value without cases.
  const callback = (...values: Value[]): Value => invoke(context, first, [...values, only(items)]);
  const passes = (item: Value, index: Value): Term => truthy(context, callback(item, index));
  const equals = (item: Value): Term => truthy(context, binary(context, "===", item, first));
  if (name === "every") return boolean(forEvery(context, items, passes));
  if (name === "some") return boolean(forSome(context, items, passes));
  if (name === "includes" && !second) {
    // Unlike `===`, `includes` finds `NaN`.
    const areBothNaN = (item: Value): Term => smt.and(when(item, isNotANumber), when(first, isNotANumber));
    return boolean(forSome(context, items, (item) => smt.or(equals(item), areBothNaN(item))));
  }

  // The other methods need the elements to have an order.
  if (items.kind !== "list") return undefined;
  const { length } = items;
  switch (name) {
    case "at":
      return withIndex(context, first, smt.int(0), (index) => elementAt(items, resolveIndex(items, index)));
    case "slice":
      return sliceList(context, items, first, second);
    case "concat":
      return concatLists(context, items, args);
    case "map": {
      // The elements are computed only when they are read. So the callback is run on all of them now, just to record
      // what may go wrong. The test is always true, so that no element is skipped.
      forEvery(context, items, (item, index) => smt.or(passes(item, index), smt.TRUE));
      const at = memoised((index) => context.isolated(() => callback(items.at(index), number(index))).value);
      return only({ kind: "list", length, at });
    }
    case "filter":
      return filterList(context, items, passes);
    case "reduce":
      return second ? fold(context, items, second, callback) : undefined;
    case "indexOf":
      return second ? undefined : firstIndexWhere(context, items, equals);
    case "findIndex":
      return firstIndexWhere(context, items, passes);
    case "find": {
      const found = firstIndexWhere(context, items, passes);
      return withIndex(context, found, length, (index) => elementAt(items, index));
    }
  }
  return undefined;
}

const TEXT_TESTS = new Map([
  ["startsWith", smt.str.startsWith],
  ["endsWith", smt.str.endsWith],
  ["includes", smt.str.contains],
]);

export function callMethod(context: Context, receiver: Atom, name: string, args: Value[]): Value {
  if (isNullish(receiver)) return context.fail();
  const unsupported = (): Value => context.gap(`this use of \`${name}\``);
  if (receiver.kind === "list" || receiver.kind === "view")
    return collectionMethod(context, receiver, name, args) ?? unsupported();
  const test = TEXT_TESTS.get(name);
  const [argument, extra] = args;
  if (!isText(receiver) || !test || !argument || extra) return unsupported();
  return context.cases(argument, (part) => {
    if (!isText(part)) return unsupported();
    const whole = known(receiver)?.value;
    const piece = known(part)?.value;
    if (typeof whole === "string" && typeof piece === "string") return boolean(test(smt.text(whole), smt.text(piece)));
    return boolean(test(context.characters(receiver), context.characters(part)));
  });
}

function isLess(context: Context, a: Value, b: Value): Term {
  return truthy(context, binary(context, "<", a, b));
}

function minOrMax(context: Context, name: "Math.min" | "Math.max", args: Value[]): Value {
  const isMin = name === "Math.min";
  const numbers = args.map((arg) => toNumber(context, arg));
  const [start = constant(isMin ? Infinity : -Infinity), ...others] = numbers;
  return others.reduce((best, next) => {
    // One `NaN` makes the result `NaN`. Once it is the best, it stays, because no comparison with it holds.
    const isNextNaN = when(next, isNotANumber);
    const isNextBetter = isMin ? isLess(context, next, best) : isLess(context, best, next);
    return choose(smt.or(isNextNaN, isNextBetter), next, best);
  }, start);
}

function absoluteValueOf(context: Context, atom: Atom): Value {
  const isNegative = isLess(context, only(atom), constant(0));
  return choose(isNegative, unary(context, "-", only(atom)), only(atom));
}

function signOf(atom: Atom): Value {
  if (!("term" in atom)) return constant(Math.sign(known(atom)?.value as number));
  const zero = zeroLike(atom.term);
  return choose(smt.lt(atom.term, zero), constant(-1), choose(smt.eq(atom.term, zero), constant(0), constant(1)));
}

/** `name` is a global function's, with its namespace: `Math.min`. */
export function callGlobal(context: Context, name: string, args: Value[]): Value {
  const [first = UNDEFINED, second = UNDEFINED] = args;
  const eachNumber = (operation: (atom: Atom) => Value): Value => context.cases(toNumber(context, first), operation);
  const eachObject = (operation: (atom: Extract<Atom, { kind: "object" | "table" }>) => Value): Value =>
    context.cases(first, (atom) =>
      atom.kind === "object" || atom.kind === "table" ? operation(atom) : context.gap(`this use of \`${name}\``),
    );
  const isWhole = (atom: Atom): Term | boolean =>
    atom.kind === "number" && smt.eq(...inCommonSort(atom.term, smt.floor(atom.term)));
  switch (name) {
    case "Math.min":
    case "Math.max":
      return minOrMax(context, name, args);
    case "Math.abs":
      return eachNumber((atom) => absoluteValueOf(context, atom));
    case "Math.sign":
      return eachNumber(signOf);
    case "Math.floor":
    case "Math.ceil":
    case "Math.trunc":
    case "Math.round":
      return eachNumber((atom) => makeWhole(context, name.slice("Math.".length) as "floor", atom));
    case "Number.isInteger":
      return boolean(when(first, isWhole));
    case "Number.isSafeInteger": {
      const numberCases = first.filter(({ atom }) => atom.kind === "number");
      const size = callGlobal(context, "Math.abs", [numberCases]);
      return boolean(smt.and(when(first, isWhole), isLess(context, size, constant(2 ** 53))));
    }
    case "Number.isFinite":
      return boolean(when(first, (atom) => atom.kind === "number"));
    case "Number.isNaN":
      return boolean(when(first, isNotANumber));
    case "Number":
      return toNumber(context, args[0] ?? constant(0));
    case "String":
      return context.cases(args[0] ?? constant(""), (atom) => asKey(context, atom));
    case "Boolean":
      return boolean(truthy(context, first));
    case "Array.isArray":
      return boolean(when(first, (atom) => atom.kind === "list" || atom.kind === "view"));
    case "Object.keys":
      return eachObject((atom) => viewOf(context, atom, (key) => key));
    case "Object.values":
      return eachObject((atom) => viewOf(context, atom, (_, value) => value));
    case "Object.entries":
      return eachObject((atom) => viewOf(context, atom, (key, value) => only(listOf([key, value]))));
    case "Object.hasOwn":
      return eachObject((atom) => {
        const key = context.cases(second, (part) => asKey(context, part));
        return boolean(when(key, (text) => has(asTable(context, atom), context.string(text))));
      });
  }
  return context.gap(`\`${name}\``);
}
