// What reading, comparing and awaiting a value show about it.
import { ANY_KEY, ITEM, RESULT, SETTLED, type Use } from "../../../ir/usage.js";
import { constantsOf, type Flow, Foreign, flowOf, foreignIn, joined, type Made, madeIn, mark, pour } from "./values.js";

/** The text that two outside values share, where the code asks whether they are equal. */
const SHARED_TEXT = "same";

export function read(flow: Flow, key: string, seen: Set<Made> = new Set()): Flow {
  const found: Flow = new Set();
  const isIndex = /^\d+$/.test(key);
  for (const value of flow) {
    if (value instanceof Foreign) {
      if (key === "length") value.uses.add("sized");
      else if (isIndex || key === ITEM) value.uses.add("array");
      const member = key === "length" ? undefined : value.member(isIndex ? ITEM : key);
      pour(found, [member, ...(member?.stored ?? [])]);
    } else if (!seen.has(value)) pour(found, readMade(value, isIndex && !value.holds.has(key) ? ITEM : key, seen));
  }
  return found;
}

function readMade(value: Made, key: string, seen: Set<Made>): Flow {
  if (key === ANY_KEY) return joined([...value.holds.values()]);
  const own = value.holds.get(key);
  return own?.size ? own : joined([value.holds.get(ANY_KEY) ?? new Set(), read(value.sources, key, seen.add(value))]);
}

/** With `certainly`, the code awaits this very value. Otherwise only what a call gave is taken for a promise. */
export function settle(flow: Flow, certainly: boolean, seen: Set<Made> = new Set()): Flow {
  const settled: Flow = new Set();
  for (const value of flow) {
    if (value instanceof Foreign) {
      const isPromise = value.key === RESULT || value.members.has(SETTLED) || (certainly && value.key !== SETTLED);
      if (isPromise && certainly) value.uses.add("awaited");
      pour(settled, [isPromise ? value.member(SETTLED) : value]);
      continue;
    }
    const promised = value.holds.get(SETTLED);
    if (!promised) pour(settled, [value]);
    else if (!seen.has(value)) pour(settled, settle(promised, false, seen.add(value)));
  }
  return settled;
}

/** Notes that the code asks whether two values are equal. */
export function equate(left: Flow, right: Flow): void {
  for (const [one, other] of [
    [left, right],
    [right, left],
  ] as const)
    for (const value of foreignIn(one)) {
      for (const constant of constantsOf(other)) value.compareWith(constant);
      for (const peer of foreignIn(other)) if (peer !== value) equateForeign(value, peer);
    }
}

/** A member such as `Status.DONE` of a package is a constant, for which its own name can stand. */
const isNamedConstant = (value: Foreign): boolean =>
  /^[A-Z][A-Z\d_]*$/.test(value.key) && value.path.length > 2 && value.path[0]?.startsWith("package:") === true;

function equateForeign(value: Foreign, peer: Foreign): void {
  if (isNamedConstant(value)) return;
  if (isNamedConstant(peer)) value.compareWith(peer.key);
  else if (peer.isArgument && !value.isArgument) value.peers.add(peer);
  else if (value.isArgument === peer.isArgument) value.compareWith(SHARED_TEXT);
}

/** A value is most likely of the kind of the constant that replaces it, or that is added to it. */
export function suggestKind(flow: Flow, beside: Flow): void {
  for (const constant of constantsOf(beside))
    if (/^(string|number|boolean)$/.test(typeof constant)) mark(flow, typeof constant as Use);
  if (madeIn(beside).some(({ holds }) => holds.has(ITEM))) mark(flow, "array");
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

/** `repo.find({ id })`, `router.replace(url)` and `path.join(a, b)` are no uses as data. */
export function builtInUse(receiver: Foreign, method: string, args: Flow[]): Use | undefined {
  if (receiver.path[0]?.startsWith("package:") && receiver.path.length === 1) return undefined;
  const [first = flowOf()] = args;
  // An import such as `Boolean` is a function, and an argument such as the `id` of `repo.find(id)` most often is not.
  const mayBeCode = (value: Foreign): boolean => (value.isArgument ? value.uses.has("called") : value.path.length <= 2);
  const isGivenCode = madeIn(first).some(({ code }) => code) || foreignIn(first).some(mayBeCode);
  if (TAKES_CALLBACK.test(method) && !isGivenCode) return undefined;
  if (/^replace/.test(method) && args.length !== 2) return undefined;
  if (method === "join" && args.length > 1) return undefined;
  return METHOD_USES.get(method);
}
