// The types of the globals and methods that `ir/library` lets a spec use.
import { DATE_GETTERS, GLOBALS } from "../../ir/library.js";
import type { Type } from "../../ir/type.js";
import {
  arrayOf,
  BIGINT,
  BOOLEAN,
  elementOf,
  familyOf,
  functionOf as fn,
  INT,
  NULL,
  NUMBER,
  objectOf,
  optional,
  REGEX,
  STRING,
  UNDEFINED,
  UNKNOWN,
  unionOf,
} from "./shapes.js";

type Members = Readonly<Record<string, Type>>;

const each = (names: string, type: Type): Members => Object.fromEntries(names.split(" ").map((name) => [name, type]));
const index = optional(NUMBER);
const test = fn({ value: UNKNOWN }, BOOLEAN);
const pattern = unionOf([STRING, REGEX]);

const MATH: Members = {
  ...Object.fromEntries(
    Object.entries(GLOBALS.get("Math") as object).map(([name, value]) => [
      name,
      typeof value === "number" ? NUMBER : fn({ x: NUMBER }, NUMBER),
    ]),
  ),
  ...each("pow atan2 imul", fn({ x: NUMBER, y: NUMBER }, NUMBER)),
  ...each("min max hypot", fn({ "...values": NUMBER }, NUMBER)),
};

const PARSING: Members = {
  parseInt: fn({ text: STRING, radix: index }, NUMBER),
  parseFloat: fn({ text: STRING }, NUMBER),
};

/** A global that is a function as well as a namespace. */
const callable = (result: Type, members: Members): Type => unionOf([fn({ value: UNKNOWN }, result), objectOf(members)]);

const GLOBAL_SHAPES: Members = {
  undefined: UNDEFINED,
  ...each("NaN Infinity", NUMBER),
  ...each("isNaN isFinite Boolean", test),
  ...PARSING,
  Math: objectOf(MATH),
  Number: callable(NUMBER, {
    ...each("isInteger isSafeInteger isFinite isNaN", test),
    ...each(
      "MAX_SAFE_INTEGER MIN_SAFE_INTEGER MAX_VALUE MIN_VALUE EPSILON NaN POSITIVE_INFINITY NEGATIVE_INFINITY",
      NUMBER,
    ),
    ...PARSING,
  }),
  String: callable(STRING, each("fromCharCode fromCodePoint", fn({ "...codes": NUMBER }, STRING))),
  BigInt: callable(BIGINT, each("asIntN asUintN", fn({ bits: NUMBER, value: BIGINT }, BIGINT))),
  Object: objectOf({
    is: fn({ a: UNKNOWN, b: UNKNOWN }, BOOLEAN),
    hasOwn: fn({ object: UNKNOWN, key: unionOf([STRING, NUMBER]) }, BOOLEAN),
    keys: fn({ object: UNKNOWN }, arrayOf(STRING)),
    values: fn({ object: UNKNOWN }, arrayOf(UNKNOWN)),
    entries: fn({ object: UNKNOWN }, arrayOf({ kind: "tuple", elements: [STRING, UNKNOWN] })),
  }),
  Array: objectOf({ isArray: test }),
  JSON: objectOf({ stringify: fn({ value: UNKNOWN }, STRING) }),
};

export const GLOBAL_TYPES: ReadonlyMap<string, Type> = new Map(
  Object.entries(GLOBAL_SHAPES).map(([name, type]) => [
    name,
    type.kind === "object" || type.kind === "union" ? { kind: "named", name, type } : type,
  ]),
);

const STRING_MEMBERS: Members = {
  length: INT,
  at: fn({ index: NUMBER }, optional(STRING)),
  charAt: fn({ index: NUMBER }, STRING),
  charCodeAt: fn({ index: NUMBER }, NUMBER),
  codePointAt: fn({ index: NUMBER }, optional(INT)),
  concat: fn({ "...texts": STRING }, STRING),
  ...each("includes startsWith endsWith", fn({ text: STRING, position: index }, BOOLEAN)),
  ...each("indexOf lastIndexOf", fn({ text: STRING, position: index }, INT)),
  match: fn({ pattern }, unionOf([arrayOf(STRING), NULL])),
  search: fn({ pattern }, INT),
  normalize: fn({ form: optional(STRING) }, STRING),
  ...each("padStart padEnd", fn({ length: NUMBER, filler: optional(STRING) }, STRING)),
  repeat: fn({ count: NUMBER }, STRING),
  ...each("replace replaceAll", fn({ pattern, replacement: STRING }, STRING)),
  ...each("slice substring", fn({ start: index, end: index }, STRING)),
  split: fn({ separator: pattern, limit: index }, arrayOf(STRING)),
  ...each("toLowerCase toUpperCase toString trim trimStart trimEnd", fn({}, STRING)),
};

const NUMBER_MEMBERS = each("toString toFixed toPrecision toExponential", fn({ digits: index }, STRING));
const TO_STRING = each("toString", fn({ radix: index }, STRING));
const DATE_MEMBERS: Members = {
  ...each(DATE_GETTERS, fn({}, NUMBER)),
  ...each("toISOString toUTCString", fn({}, STRING)),
  toJSON: fn({}, unionOf([STRING, NULL])),
};
const OBJECT_MEMBERS = each("hasOwnProperty", fn({ key: unionOf([STRING, NUMBER]) }, BOOLEAN));

/** Each is built when it is asked for, from the item's type and the list's. */
const LIST_MEMBERS = new Map<string, (item: Type, list: Type) => Type>();

function onLists(names: string, make: (item: Type, list: Type) => Type): void {
  for (const name of names.split(" ")) LIST_MEMBERS.set(name, make);
}

const visiting = (result: (item: Type) => Type) => (item: Type, list: Type) =>
  fn({ visit: fn({ item, index: INT, list }, UNKNOWN) }, result(item));

onLists("length", () => INT);
onLists("at", (item) => fn({ index: NUMBER }, optional(item)));
onLists(
  "every some",
  visiting(() => BOOLEAN),
);
onLists("filter", visiting(arrayOf));
onLists(
  "map flatMap",
  visiting(() => arrayOf(UNKNOWN)),
);
onLists("find findLast", visiting(optional));
onLists(
  "findIndex findLastIndex",
  visiting(() => INT),
);
onLists("reduce reduceRight", (item, list) =>
  fn({ combine: fn({ total: UNKNOWN, item, index: INT, list }, UNKNOWN), initial: optional(UNKNOWN) }, UNKNOWN),
);
onLists("includes", (item) => fn({ item, from: index }, BOOLEAN));
onLists("indexOf lastIndexOf", (item) => fn({ item, from: index }, INT));
onLists("join toString", () => fn({ separator: optional(STRING) }, STRING));
onLists("slice", (item) => fn({ start: index, end: index }, arrayOf(item)));
onLists("toReversed values", (item) => fn({}, arrayOf(item)));
onLists("toSorted", (item) => fn({ compare: optional(fn({ a: item, b: item }, NUMBER)) }, arrayOf(item)));
onLists("keys", () => fn({}, arrayOf(INT)));
onLists("entries", (item) => fn({}, arrayOf({ kind: "tuple", elements: [INT, item] })));
onLists("concat", () => fn({ "...more": UNKNOWN }, arrayOf(UNKNOWN)));
onLists("flat", () => fn({ depth: index }, arrayOf(UNKNOWN)));

const isList = (type: Type): boolean => type.kind === "array" || type.kind === "tuple" || type.kind === "bytes";

function builtIn(type: Type): Members {
  if (type.kind === "set")
    return {
      size: INT,
      has: fn({ item: type.element }, BOOLEAN),
      ...each("keys values", fn({}, arrayOf(type.element))),
    };
  if (type.kind === "map") {
    const { key, value } = type;
    return {
      size: INT,
      has: fn({ key }, BOOLEAN),
      get: fn({ key }, optional(value)),
      keys: fn({}, arrayOf(key)),
      values: fn({}, arrayOf(value)),
      entries: fn({}, arrayOf({ kind: "tuple", elements: [key, value] })),
    };
  }
  if (type.kind === "object" || type.kind === "record") return OBJECT_MEMBERS;
  if (type.kind === "date") return DATE_MEMBERS;
  const family = familyOf(type);
  if (family === "bigint" || family === "boolean") return TO_STRING;
  if (family === "string") return STRING_MEMBERS;
  return family === "number" ? NUMBER_MEMBERS : {};
}

/** `type` is one of `casesOf`. */
export function memberOf(type: Type, name: string): Type | undefined {
  if (type.kind === "unknown") return UNKNOWN;
  if (isList(type)) return LIST_MEMBERS.get(name)?.(elementOf(type) ?? UNKNOWN, type);
  const property = type.kind === "object" ? type.properties.find((one) => one.name === name) : undefined;
  if (property) return property.optional ? optional(property.type) : property.type;
  const members = builtIn(type);
  if (Object.hasOwn(members, name)) return members[name];
  return type.kind === "record" ? type.value : undefined;
}

export function memberNames(type: Type): string[] {
  if (isList(type)) return [...LIST_MEMBERS.keys()];
  return type.kind === "object" ? type.properties.map(({ name }) => name) : Object.keys(builtIn(type));
}

/** What `object[key]` gives for a key that is computed. */
export function indexedOf(type: Type, key: Type): Type | undefined {
  if (type.kind === "tuple" && key.kind === "literal") return type.elements[Number(key.value)];
  if (type.kind === "record") return type.value;
  if (type.kind === "object") return UNKNOWN;
  return type.kind === "map" || type.kind === "set" ? undefined : elementOf(type);
}
