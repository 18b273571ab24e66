// The calls of the points-to analysis: what each may do to the objects that it is given.
//
// The standard library is summarised here. Any other callee that is not analysed may do anything.
//
// Each function here returns the places that the call's result may be. For `rows.push(row)`, the place of `rows` is
// marked as changed and now holds that of `row`. For `send(rows)` with an unknown `send`, `rows` escapes. `places.ts`
// explains places and the heap.
import type { Span } from "../../../ir/span.js";
import { type Heap, NONE, type Place, type Places, reachableFrom, union } from "./places.js";

export interface Call {
  /** Names the objects that it makes. */
  site: object;
  args: Places[];
  /** Some argument is spread, so positions cannot be trusted. */
  spread: boolean;
  /** The second argument, if it is a literal. */
  key?: string;
  /** The first argument is a literal, which nothing else holds yet. */
  fresh: boolean;
  at: Span;
}

const words = (text: string): Set<string> => new Set(text.split(" "));

/** The global functions that neither change nor keep their first argument. */
const ONLY_READS = new RegExp(
  `^(?:${[
    String.raw`(?:Math|Number|String|BigInt|console)(?:\.\w+)?`,
    String.raw`Boolean|Symbol(?:\.for)?`,
    String.raw`parse(?:Int|Float)|is(?:NaN|Finite)|(?:en|de)codeURI\w*`,
    String.raw`Array\.isArray|Object\.(?:is|hasOwn|isFrozen)|JSON\.stringify`,
    String.raw`Object\.prototype\.(?:hasOwnProperty|toString)\.call`,
  ].join("|")})$`,
);
/** Those that make a new object from their first argument, such as `Object.values` and `Uint8Array`. */
const COPIES =
  /^(?:Object\.(?:keys|values|entries|fromEntries|getOwnPropertyNames)|Array\.from|Set|Map|RegExp|\w+\d+(?:Clamped)?Array|structuredClone)$/;
/** Those that change their first argument. */
const WRITES = /^(?:Object|Reflect)\.(?:set|defineProperty|defineProperties|deleteProperty|setPrototypeOf)$/;

/** These return a primitive. */
const QUERY_METHODS = words(
  "includes indexOf lastIndexOf has join some every findIndex findLastIndex forEach hasOwnProperty toString",
);
/** These may return an element. */
const ITEM_METHODS = words("at get find findLast reduce reduceRight");
/** These return a new collection. */
const COPY_METHODS = words("filter map flatMap flat slice concat keys values entries toSorted toReversed");
const MUTATING_METHODS = words("push unshift add set fill splice sort reverse pop shift delete clear");
const NO_CALLBACK_METHODS = words("includes indexOf lastIndexOf has get hasOwnProperty concat");
/** These restart a global regular expression, so they do not depend on its `lastIndex`. */
const MATCH_METHODS = words("replace replaceAll match matchAll split search");

export function callValue(heap: Heap, callees: Places, call: Call, receiver: Places = NONE): Places {
  const results = [...callees].map((callee) => {
    if (callee.kind === "global") return callGlobal(heap, callee.path.join("."), call);
    return callee.kind === "function" ? callFunction(heap, callee, call, receiver) : callUnknown(heap, call, receiver);
  });
  return union(...results);
}

function callFunction(heap: Heap, callee: Place, call: Call, receiver: Places): Places {
  const all = union(...call.args);
  // The last input stands for the rest parameter.
  const last = callee.inputs.length - 1;
  for (const [index, input] of callee.inputs.entries()) {
    const given = index === last ? union(...call.args.slice(last)) : (call.args[index] ?? NONE);
    heap.add(input, call.spread ? all : given);
  }
  heap.add(callee.receiver, receiver);
  heap.grown ||= !callee.callers.has(heap.now.loading);
  callee.callers.add(heap.now.loading);
  return callee.results;
}

const functionsIn = (places: Places): Place[] => [...places].filter(({ kind }) => kind === "function");

/** `name` is undefined if it is computed. */
export function callMethod(heap: Heap, receivers: Places, name: string | undefined, call: Call): Places {
  if (receivers.size === 0) return callOnPrimitive(heap, name, call);
  const [first = NONE, ...others] = call.args;
  const withoutRegex = { ...call, args: [new Set([...first].filter(({ regex }) => !regex)), ...others] };
  // What a method that is not analysed gets hold of.
  const escaping = MATCH_METHODS.has(name ?? "") ? withoutRegex : call;
  const onlyReads = [QUERY_METHODS, ITEM_METHODS, COPY_METHODS].some((methods) => methods.has(name ?? ""));
  const results = [...receivers].map((receiver) => {
    const self = new Set([receiver]);
    if (receiver.isCollection) {
      if (name && MUTATING_METHODS.has(name)) return callWriter(heap, receiver, name, call);
      return name && onlyReads ? callReader(heap, receiver, name, call) : callUnknown(heap, escaping, self);
    }
    const isGlobal = receiver.kind === "global";
    const methods = heap.read(self, name);
    const given = receiver.kind === "unknown" ? escaping : call;
    const result = callValue(heap, methods, given, isGlobal ? NONE : self);
    const hasMethod = name === undefined ? receiver.named.size > 0 : receiver.named.has(name);
    if (isGlobal || hasMethod || name === "hasOwnProperty" || name === "toString") return result;
    // The method may be inherited from code that is not analysed.
    return union(result, callUnknown(heap, escaping, receiver.kind === "class" ? NONE : self));
  });
  return union(...results);
}

/** With no object in sight, the receiver is a primitive or a plain regular expression, whose methods keep nothing. */
function callOnPrimitive(heap: Heap, name: string | undefined, call: Call): Places {
  if (!heap.isComplete) return NONE;
  if (name === undefined || /^(call|apply|bind)$/.test(name)) return callUnknown(heap, call, NONE);
  heap.escape(functionsIn(union(...call.args)), call.at);
  if (!/^(split|match|matchAll|exec)$/.test(name)) return NONE;
  const parts = heap.placeFor(call.site, "data");
  parts.isCollection = true;
  // A match holds further objects, such as its groups.
  if (name !== "split") heap.hold(parts, undefined, [parts]);
  return new Set([parts]);
}

function callUnknown(heap: Heap, call: Call, receiver: Places): Places {
  heap.escape(union(receiver, ...call.args), call.at);
  return heap.unknown;
}

/** A method that changes its collection. */
function callWriter(heap: Heap, receiver: Place, name: string, call: Call): Places {
  const self = new Set([receiver]);
  const elements = heap.read(self, undefined);
  let added = /^(sort|delete)$/.test(name) ? NONE : union(...call.args);
  if (name === "sort") callValue(heap, call.args[0] ?? NONE, { ...call, args: [elements, elements], spread: false });
  // A map holds its entries as pairs, and a list of what `splice` removes is an object of its own.
  const list = heap.placeFor(call.site, "data");
  list.isCollection = true;
  heap.hold(list, undefined, name === "splice" ? elements : added);
  if (receiver.kind === "map") added = new Set([list]);
  heap.store(self, undefined, added, call.at);
  if (name === "splice") return new Set([list]);
  if (name === "pop" || name === "shift") return elements;
  return /^(push|unshift|delete|clear)$/.test(name) ? NONE : self;
}

/** A method that leaves its collection alone. It may call a callback on the elements, and may return them. */
function callReader(heap: Heap, receiver: Place, name: string, call: Call): Places {
  const direct = heap.read([receiver], undefined);
  const elements = receiver.kind === "map" ? heap.read(direct, undefined) : direct;
  const isReduce = name.startsWith("reduce");
  const result = heap.placeFor(call.site, "data");
  const callbacks = new Set([...(call.args[0] ?? NONE)].filter(({ kind }) => kind !== "data" && kind !== "map"));
  const rest = union(...call.args.slice(name === "concat" ? 0 : 1));
  // A callback gets `(element, index, list)`, or `(accumulator, element, index, list)`. The element is also given in
  // the second position, which errs on the safe side.
  const first = isReduce ? union(elements, rest, result.others) : elements;
  const args = [first, elements, ...(isReduce ? [NONE] : []), new Set([receiver])];
  const takesCallback = !NO_CALLBACK_METHODS.has(name);
  const callbackCall = { ...call, args, fresh: false, key: undefined };
  const returned = takesCallback ? callValue(heap, callbacks, callbackCall, rest) : NONE;
  // As in `names.forEach(table.add, table)`, a built-in may write to the `this` that it is given.
  const isFollowed = callbacks.size > 0 ? [...callbacks].every(({ kind }) => kind === "function") : !heap.isComplete;
  if (takesCallback && !isReduce && !isFollowed) heap.escape(rest, call.at);
  if (QUERY_METHODS.has(name)) return NONE;
  const kept = name === "map" || name === "flatMap" ? returned : union(elements, rest, isReduce ? returned : NONE);
  heap.hold(result, undefined, /^(flat|concat)/.test(name) ? reachableFrom(kept) : kept);
  if (name === "entries") heap.hold(result, undefined, [result]);
  result.isCollection = true;
  return ITEM_METHODS.has(name) ? result.others : new Set([result]);
}

function callGlobal(heap: Heap, name: string, call: Call): Places {
  const [first = NONE, ...others] = call.args;
  if (call.spread && !ONLY_READS.test(name)) return callUnknown(heap, call, NONE);
  // A replacer is handed every part of the value.
  const replacers = name === "JSON.stringify" ? [...(others[0] ?? NONE)] : [];
  if (replacers.some(({ isCollection }) => !isCollection)) return callUnknown(heap, call, NONE);
  if (ONLY_READS.test(name)) {
    heap.escape(functionsIn(union(...others)), call.at);
    return NONE;
  }
  if (name === "Object.freeze") {
    for (const place of call.fresh ? first : NONE) place.frozen = true;
    return first;
  }
  if (name.endsWith(".getPrototypeOf")) return new Set([heap.global(["?", "prototype"])]);
  if (name === "Object.assign") return callAssign(heap, call);
  if (WRITES.test(name)) {
    const namesOneKey = name.endsWith("Property") || name.endsWith(".set");
    heap.store(first, namesOneKey ? call.key : undefined, heap.unknown, call.at);
    heap.escape(union(...others), call.at);
    return first;
  }
  const isCopy = COPIES.test(name) && (name === "RegExp" || others.length === 0);
  return isCopy ? callCopier(heap, name, call) : callUnknown(heap, call, NONE);
}

/** `Object.assign(target, ...sources)`. */
function callAssign(heap: Heap, call: Call): Places {
  const [target = NONE, ...others] = call.args;
  for (const source of union(...others)) {
    for (const [key, held] of source.named) heap.store(target, key, held, call.at);
    const hasOtherKeys = source.kind !== "data" || source.isCollection || source.changedAt || source.computed;
    if (hasOtherKeys) heap.store(target, undefined, heap.read([source], undefined), call.at);
  }
  // With no source in sight, the target still counts as changed.
  if (heap.isComplete && union(...others).size === 0) heap.store(target, undefined, NONE, call.at);
  return target;
}

/** A built-in that makes a new object from its first argument, such as `Object.values` or `new Map`. */
function callCopier(heap: Heap, name: string, call: Call): Places {
  const [first = NONE, ...others] = call.args;
  // With neither `g` nor `y`, a regular expression remembers nothing.
  const flags = others.length > 0 ? (call.key ?? "g") : "";
  if (name === "RegExp" && first.size === 0 && !/[gy]/.test(flags)) return NONE;
  const copy: Place = heap.placeFor(call.site, name === "Map" ? "map" : "data");
  const holdsOnlyStrings = /keys|Names|RegExp/.test(name);
  const items = holdsOnlyStrings ? NONE : heap.read(first, undefined);
  copy.isCollection = !/fromEntries|Clone/.test(name);
  copy.regex = name === "RegExp";
  // The parts of a deep copy are copies too, which nothing else names.
  if (name === "structuredClone") heap.hold(copy, undefined, [copy]);
  // Entries are arrays of their own, so that a value taken from one is not mistaken for the list.
  const holder = name.endsWith(".entries") ? Object.assign(heap.placeFor(copy, "data"), { isCollection: true }) : copy;
  heap.hold(holder, undefined, name.endsWith("fromEntries") ? heap.read(items, undefined) : items);
  if (holder !== copy) heap.hold(copy, undefined, [holder]);
  return new Set([copy]);
}
