// The part of the standard library that a spec expression may use. The spec comes from the change being judged and is
// evaluated in the gate's own process, so nothing here may write, wait, or give access to `Function`.

function pick(source: object, names: string): Record<string, unknown> {
  return Object.fromEntries(names.split(" ").map((name) => [name, Reflect.get(source, name)]));
}

const allOf = (source: object): Record<string, unknown> => pick(source, Object.getOwnPropertyNames(source).join(" "));
const { random: _random, ...MATH } = allOf(Math);
const { prototype: _prototype, ...NUMBER } = allOf(Number);

export const GLOBALS: ReadonlyMap<string, unknown> = new Map<string, unknown>([
  ...Object.entries(pick(globalThis, "undefined NaN Infinity isNaN isFinite parseInt parseFloat")),
  ["Math", MATH],
  ["Number", Object.defineProperties((value: unknown) => Number(value), Object.getOwnPropertyDescriptors(NUMBER))],
  ["String", Object.assign((value: unknown) => String(value), pick(String, "fromCharCode fromCodePoint"))],
  ["Boolean", (value: unknown) => Boolean(value)],
  ["BigInt", Object.assign((value: number) => BigInt(value), pick(BigInt, "asIntN asUintN"))],
  ["Object", pick(Object, "is keys values entries hasOwn")],
  ["Array", pick(Array, "isArray")],
  ["JSON", pick(JSON, "stringify")],
]);

const SEQUENCE =
  "at every some filter map reduce reduceRight find findIndex findLast findLastIndex includes indexOf lastIndexOf " +
  "join slice toReversed toSorted toString keys values entries";

/** The methods that read one number of a `Date`. */
export const DATE_GETTERS: string = ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds", "Milliseconds"]
  .flatMap((part) => [`get${part}`, `getUTC${part}`])
  .concat("getTime", "getTimezoneOffset", "valueOf")
  .join(" ");

const METHODS: [object, string][] = [
  [Array.prototype, `${SEQUENCE} concat flat flatMap`],
  [Uint8Array.prototype, SEQUENCE],
  [
    String.prototype,
    "at charAt charCodeAt codePointAt concat endsWith includes indexOf lastIndexOf match normalize padEnd padStart " +
      "repeat replace replaceAll search slice split startsWith substring toLowerCase toString toUpperCase trim trimEnd trimStart",
  ],
  [Number.prototype, "toString toFixed toPrecision toExponential"],
  [BigInt.prototype, "toString"],
  [Boolean.prototype, "toString"],
  [Date.prototype, `${DATE_GETTERS} toISOString toUTCString toJSON`],
  [Map.prototype, "get has keys values entries"],
  [Set.prototype, "has keys values"],
  [Object.prototype, "hasOwnProperty"],
];

const PERMITTED = new Set(METHODS.flatMap(([prototype, names]) => Object.values(pick(prototype, names))));
const BUILT_IN = new Set<unknown>([Function.prototype, RegExp.prototype, ...METHODS.map(([prototype]) => prototype)]);
BUILT_IN.add(Object.getPrototypeOf(Uint8Array.prototype));

/** Whether reading this property would hand a spec some part of the engine that is not listed above. */
export function isWithheld(object: unknown, key: string, value: unknown): boolean {
  if (key === "__proto__") return value !== undefined && !Object.hasOwn(Object(object), key);
  if (typeof value !== "function" || PERMITTED.has(value) || Object.hasOwn(Object(object), key)) return false;
  if (key === "constructor") return true;
  let owner: object | null = Object(object);
  while (owner && !Object.hasOwn(owner, key)) owner = Object.getPrototypeOf(owner);
  return BUILT_IN.has(owner);
}
