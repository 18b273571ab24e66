// Makes failing arguments small and readable.
//
// It knows nothing of types. The caller rejects a candidate that leaves the domain.
import { isPlain, sourceOf } from "./source.js";

const MAX_ATTEMPTS = 400;

/** Yields simpler arguments. The caller answers whether they still fail. If they do, shrinking goes on from them. */
export function* shrinking(values: unknown[]): Generator<unknown[], void, boolean> {
  const tried = new Set<string>();
  for (let best: unknown[] | undefined = values; best; ) {
    const candidates = simplerLists(best);
    best = undefined;
    for (const candidate of candidates) {
      const key = sourceOf(candidate);
      if (tried.has(key)) continue;
      if (tried.add(key).size > MAX_ATTEMPTS) return;
      if (!(yield candidate)) continue;
      best = candidate;
      break;
    }
  }
}

/** Equal arguments shrink together first, which also keeps an aliased object one object. */
function* simplerLists(values: unknown[]): Generator<unknown[]> {
  for (const value of new Set(values))
    if (values.indexOf(value) !== values.lastIndexOf(value))
      for (const next of simpler(value)) yield values.map((each) => (each === value ? next : each));
  yield* eachItem(values);
}

function* eachItem(items: unknown[]): Generator<unknown[]> {
  for (const [index, item] of items.entries()) for (const next of simpler(item)) yield items.with(index, next);
}

function* shorter<T>(items: T[]): Generator<T[]> {
  for (let size = items.length; size > 0; size >>= 1)
    for (let start = 0; start < items.length; start += size) yield items.toSpliced(start, size);
}

function* simpler(value: unknown): Generator<unknown> {
  if (typeof value === "number") yield* simplerNumbers(value);
  else if (typeof value === "bigint")
    yield* [0n, 1n, -1n, value / 1000n, value / 2n].filter((next) => next * next < value * value);
  else if (value === true) yield false;
  else if (typeof value === "string") {
    const characters = [...value];
    for (const next of shorter(characters)) yield next.join("");
    for (const [index, character] of characters.entries())
      if (character !== "a") yield characters.with(index, "a").join("");
  } else if (Array.isArray(value)) {
    yield* shorter(value);
    yield* eachItem(value);
  } else if (value instanceof Map || value instanceof Set || value instanceof Uint8Array) {
    const make = value.constructor as new (items: unknown) => unknown;
    const isPair = (entry: unknown): boolean => (entry as unknown[]).length === 2;
    for (const next of simpler([...value]))
      if (!(value instanceof Map) || (next as unknown[]).every(isPair)) yield new make(next);
  } else if (isPlain(value)) {
    const entries = Object.entries(value);
    for (const index of entries.keys()) yield Object.fromEntries(entries.toSpliced(index, 1));
    for (const [key, item] of entries) for (const next of simpler(item)) yield { ...value, [key]: next };
  }
}

function simplerNumbers(value: number): number[] {
  const cost = (number: number): number =>
    Number.isFinite(number)
      ? sourceOf(number).length +
        (Number.isSafeInteger(number) ? 0 : 1) +
        Math.min(0.9, Math.log1p(Math.abs(number)) / 50)
      : 6;
  const rounded = [1, 2, 4, 8].map((digits) => Number(value.toPrecision(digits)));
  const parts = [1000, 10, 2, 1.25, 1.05].map((divisor) => Math.trunc(value / divisor) + 0);
  const nearby = [
    0,
    1,
    2,
    -1,
    0.5,
    -0.5,
    0.1,
    -value,
    Math.trunc(value),
    ...parts,
    ...rounded,
    value - Math.sign(value),
  ];
  return [...new Set(nearby)].filter((next) => cost(next) < cost(value));
}
