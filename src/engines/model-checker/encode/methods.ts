// The methods of lists and strings, and the functions of `Math`, `Number`, `Object` and `Array`.
//
// A list is a length and a function from an index to an element. So `slice` and `map` only wrap that function, and
// `every` becomes a quantifier. `filter`, `reduce` and the searches depend on the earlier elements, so they are
// unrolled, and a longer list is a gap.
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

/** How far `filter`, `reduce` and the searches follow a list whose length is not fixed. */
const UNROLLED_LENGTH = 8;
const MAX_FIXED_LENGTH = 256n;

export function invoke(context: Context, callee: Value, args: Value[]): Value {
  return context.cases(callee, (atom) => (atom.kind === "function" ? atom.call(args) : context.fail()));
}

const isFixed = ({ length }: List): boolean => typeof length.value === "bigint" && length.value <= MAX_FIXED_LENGTH;
const isNotANumber = (atom: Atom): boolean => atom.kind === "constant" && Number.isNaN(atom.value);

/** Folds the elements in order; `step` runs only for those that exist and while `continues` holds. */
function fold(
  context: Context,
  list: List,
  start: Value,
  step: (accumulated: Value, item: Value, index: Value) => Value,
  continues: (accumulated: Value) => Term = () => smt.TRUE,
): Value {
  const count = isFixed(list) ? Number(list.length.value) : UNROLLED_LENGTH;
  context.gap(`this method on a list of more than ${count} elements`, smt.gt(list.length, smt.int(count)));
  let accumulated = start;
  for (let i = 0; i < count; i++) {
    const index = smt.int(i);
    const before = accumulated;
    const runs = smt.and(smt.lt(index, list.length), continues(before));
    accumulated = choose(
      runs,
      context.under(runs, () => step(before, list.at(index), number(index))),
      before,
    );
  }
  return accumulated;
}

/** Whether a test holds of all elements, however many. A test that may throw on some element is a gap. */
export function forEvery(context: Context, items: Collection, test: (item: Value, index: Value) => Term): Term {
  if (items.kind === "list" && isFixed(items)) {
    const holds = (value: Value): Term => truthy(context, value);
    return holds(fold(context, items, constant(true), (_, item, index) => boolean(test(item, index)), holds));
  }
  const key = smt.boundVariable("k", items.kind === "list" ? smt.INT : context.stringSort);
  const present = items.kind === "list" ? within(key, items.length) : has(items.table, key);
  const outer = context.quantified;
  context.quantified = true;
  const { value, throws, gaps } = context.isolated(() =>
    items.kind === "list" ? test(items.at(key), number(key)) : test(items.item(key), []),
  );
  context.quantified = outer;
  const somewhere = (condition: Term): Term => smt.quantify("exists", [key], smt.and(present, condition));
  context.gap("a callback that may throw", throws === smt.FALSE ? throws : somewhere(throws));
  for (const { what, condition, at } of gaps) context.gap(what, somewhere(condition), at);
  return value === smt.TRUE ? value : smt.quantify("forall", [key], smt.implies(present, value));
}

function withIndex(context: Context, value: Value | undefined, otherwise: Term, use: (index: Term) => Value): Value {
  return context.cases(value ?? UNDEFINED, (atom) => {
    if (atom.kind === "constant" && atom.value === undefined) return use(otherwise);
    return atom.kind === "number" && atom.term.sort === smt.INT
      ? use(atom.term)
      : context.gap("an index that is no `int`");
  });
}

function collectionMethod(context: Context, items: Collection, name: string, args: Value[]): Value | undefined {
  const [first = UNDEFINED, second] = args;
  // A view has no order, so its callbacks get no index: reading one finds a value without cases.
  const apply = (...values: Value[]): Value => invoke(context, first, [...values, only(items)]);
  const passes = (item: Value, index: Value): Term => truthy(context, apply(item, index));
  const equals = (item: Value): Term => truthy(context, binary(context, "===", item, first));
  if (name === "every") return boolean(forEvery(context, items, passes));
  if (name === "some") return boolean(smt.not(forEvery(context, items, (item, i) => smt.not(passes(item, i)))));
  if (name === "includes" && !second) {
    const found = (item: Value): Term =>
      smt.or(equals(item), smt.and(when(item, isNotANumber), when(first, isNotANumber)));
    return boolean(smt.not(forEvery(context, items, (item) => smt.not(found(item)))));
  }
  if (items.kind !== "list") return undefined;
  const { length } = items;
  const fromEnd = (index: Term): Term => smt.ite(smt.lt(index, smt.int(0)), smt.add(length, index), index);
  const search = (test: typeof passes): Value => {
    const missing = (accumulated: Value): Term => truthy(context, binary(context, "<", accumulated, constant(0)));
    return fold(
      context,
      items,
      constant(-1),
      (accumulated, item, index) => choose(test(item, index), index, accumulated),
      missing,
    );
  };
  const extend = (list: Value, more: (atom: Atom) => List, value: Value): Value =>
    pairs(context, list, value, (a, b) => append(a as List, more(b)));
  switch (name) {
    case "at":
      return withIndex(context, first, smt.int(0), (index) => elementAt(items, fromEnd(index)));
    case "slice": {
      const clamp = (index: Term): Term => smt.max(smt.int(0), smt.min(fromEnd(index), length));
      return withIndex(context, first, smt.int(0), (from) =>
        withIndex(context, second, length, (to) => {
          const at = memoised((index) => items.at(smt.add(index, clamp(from))));
          return only({ kind: "list", length: smt.max(smt.int(0), smt.sub(clamp(to), clamp(from))), at });
        }),
      );
    }
    case "concat":
      return args.reduce(
        (list, arg) => extend(list, (b) => (b.kind === "list" ? b : listOf([only(b)])), arg),
        only(items),
      );
    case "map": {
      // The elements are computed when they are read, so what may go wrong in any of them is found now.
      forEvery(context, items, (item, index) => smt.or(passes(item, index), smt.TRUE));
      const at = memoised((index) => context.isolated(() => apply(items.at(index), number(index))).value);
      return only({ kind: "list", length, at });
    }
    case "filter":
      return fold(context, items, only(listOf([])), (accumulated, item, index) =>
        choose(
          passes(item, index),
          extend(accumulated, () => listOf([item]), UNDEFINED),
          accumulated,
        ),
      );
    case "reduce":
      return second && fold(context, items, second, apply);
    case "indexOf":
      return second ? undefined : search(equals);
    case "findIndex":
      return search(passes);
    case "find":
      return withIndex(context, search(passes), length, (index) => elementAt(items, index));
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
  const less = (a: Value, b: Value): Term => truthy(context, binary(context, "<", a, b));
  switch (name) {
    case "Math.min":
    case "Math.max": {
      const [start = constant(name === "Math.min" ? Infinity : -Infinity), ...others] = args.map((arg) =>
        toNumber(context, arg),
      );
      const better = (best: Value, next: Value): Value =>
        choose(smt.or(when(next, isNotANumber), name === "Math.min" ? less(next, best) : less(best, next)), next, best);
      return others.reduce(better, start);
    }
    case "Math.abs":
      return eachNumber((atom) => choose(less(only(atom), constant(0)), unary(context, "-", only(atom)), only(atom)));
    case "Math.sign":
      return eachNumber((atom) => {
        if (!("term" in atom)) return constant(Math.sign(known(atom)?.value as number));
        const zero = zeroLike(atom.term);
        return choose(smt.lt(atom.term, zero), constant(-1), choose(smt.eq(atom.term, zero), constant(0), constant(1)));
      });
    case "Math.floor":
    case "Math.ceil":
    case "Math.trunc":
    case "Math.round":
      return eachNumber((atom) => makeWhole(context, name.slice("Math.".length) as "floor", atom));
    case "Number.isInteger":
      return boolean(when(first, isWhole));
    case "Number.isSafeInteger": {
      const size = callGlobal(context, "Math.abs", [first.filter(({ atom }) => atom.kind === "number")]);
      return boolean(smt.and(when(first, isWhole), less(size, constant(2 ** 53))));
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
