// Gives the result of a zod schema's `parse` the type that the schema guarantees.
//
// A schema is built by ordinary outside calls, such as `z.number().min(1)`. For each call that is known here, the
// answer is remembered with the schema that it stands for. Where zod 3 and 4 differ, the wider type is used. An unknown
// part, such as a `transform`, may give anything.

import { builderAt } from "../../../ir/builder.js";
import type { Expr } from "../../../ir/syntax.js";
import type { Property, Type } from "../../../ir/type.js";
import { nodesIn, parametersOf } from "../../../ir/walk.js";
import { writtenNamesIn } from "../../../ir/written-names.js";
import { TRUE } from "../../../solver/index.js";
import { constantData } from "../builtins/json.js";
import type { Machine } from "../state/machine.js";
import type { Place, Trail } from "../state/trail.js";
import type { Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import type { Call } from "./calls.js";
import { onlyOutside, UNKNOWN } from "./values.js";

/** A bound on a number, or on the length of a string or an array. */
type Limit = [operator: "<" | "<=" | ">" | ">=", value: number];

type Schema = (
  | { kind: "number"; isWhole?: boolean; limits: Limit[] }
  | { kind: "string"; limits: Limit[] }
  | { kind: "array"; element: Schema; limits: Limit[] }
  | { kind: "object"; shape: Map<string, Schema>; isOpen?: boolean }
  | { kind: "union"; members: Schema[] }
  | { kind: "typed"; type: Type }
) & {
  /** Parsing runs code that is not known, which may do anything. */
  runsCode?: boolean;
};

type Limited = Extract<Schema, { limits: Limit[] }>;

const typed = (type: Type): Schema => ({ kind: "typed", type });
const ANYTHING: Schema = { ...typed(UNKNOWN), runsCode: true };
const UNDEFINED = typed({ kind: "undefined" });
const NULL = typed({ kind: "null" });

const schemas = (): Map<Place, Schema> => new Map();

function schemaAt(m: Machine, place: Place | undefined): Schema | undefined {
  const owner = place?.parent?.key === "shape" ? schemaAt(m, place.parent.parent) : undefined;
  return owner?.kind === "object" ? owner.shape.get(place?.key ?? "") : place && m.own(schemas).get(place);
}

function onlyPlace({ places }: Trail): Place | undefined {
  const [[place, when] = []] = places;
  return places.size === 1 && when === TRUE ? place : undefined;
}

export const isSchema = (m: Machine, { trail }: Outside): boolean => schemaAt(m, onlyPlace(trail)) !== undefined;

function schemaOf(m: Machine, value: Value | undefined): Schema {
  const outside = value && onlyOutside(value);
  return (outside && schemaAt(m, onlyPlace(outside.trail))) ?? ANYTHING;
}

function unionOf(...all: Schema[]): Schema {
  const members = all.flatMap((each) => (each.kind === "union" ? each.members : [each]));
  return { kind: "union", members: [...new Set(members)], runsCode: all.some(({ runsCode }) => runsCode) };
}

const objectOf = (shape: Map<string, Schema>): Schema => ({
  kind: "object",
  shape,
  runsCode: [...shape.values()].some(({ runsCode }) => runsCode),
});

const arrayOf = (element: Schema): Schema => ({ kind: "array", element, limits: [], runsCode: element.runsCode });

function literalOf(value: unknown): Schema {
  if (value === undefined || value === null) return value === null ? NULL : UNDEFINED;
  const isPlain = typeof value === "string" || typeof value === "boolean" || Number.isFinite(value);
  if (isPlain) return typed({ kind: "literal", value: value as string });
  return Array.isArray(value) && value.length === 0 ? typed({ kind: "tuple", elements: [] }) : typed(UNKNOWN);
}

/** The properties of an object that the code has spelt out. */
function shapeOf(m: Machine, value: Value | undefined): Map<string, Schema> | undefined {
  const object = v.only(value);
  const props =
    object?.kind === "object" && !object.input && object.class === "Object" ? m.content(object).props : undefined;
  const isPlain = props?.entries.every(({ key, present }) => v.nameOf(key) !== undefined && present === TRUE);
  if (!props || props.base || !isPlain) return undefined;
  return new Map(props.entries.map(({ key, value: held }) => [v.nameOf(key) as string, schemaOf(m, held)]));
}

function listOf(m: Machine, value: Value | undefined): Schema[] | undefined {
  const list = v.only(value);
  const items = list?.kind === "object" && list.class === "Array" ? m.content(list).items?.items : undefined;
  return items?.map((item) => schemaOf(m, item));
}

const SIMPLE = new Set(["boolean", "bigint", "date", "null", "undefined", "unknown"]);
const TEXT_FORMATS = /^(email|url|uuid|cuid2?|ulid|nanoid|emoji|base64|datetime|ipv4|ipv6)$/;

/** The schema that a function of the package itself makes, such as `z.object`. */
function schemaFromFunction(m: Machine, name: string, args: readonly Value[]): Schema | undefined {
  const [first, second] = args;
  const constant = first && constantData(m, first);
  if (name === "number" || name === "int") return { kind: "number", isWhole: name === "int", limits: [] };
  if (name === "string" || TEXT_FORMATS.test(name)) return { kind: "string", limits: [] };
  if (SIMPLE.has(name) || name === "any") return typed(name === "any" ? UNKNOWN : ({ kind: name } as Type));
  if (name === "literal" && constant) return unionOf(...[constant.value].flat().map(literalOf));
  if ((name === "enum" || name === "nativeEnum") && constant?.value)
    return unionOf(...Object.values(constant.value).map(literalOf));
  if (name === "array") return arrayOf(schemaOf(m, first));
  if (/^(optional|nullable|nullish)$/.test(name)) return schemaFromMethod(m, schemaOf(m, first), name, []);
  const shape = /^(object|strictObject|looseObject)$/.test(name) ? shapeOf(m, first) : undefined;
  if (shape) return { ...objectOf(shape), ...(name === "looseObject" && { isOpen: true }) };
  const members = /^(union|discriminatedUnion)$/.test(name) ? listOf(m, name === "union" ? first : second) : undefined;
  return members && unionOf(...members);
}

const LIMITS: Record<string, (bound: number) => Limit[]> = {
  min: (bound) => [[">=", bound]],
  gte: (bound) => [[">=", bound]],
  gt: (bound) => [[">", bound]],
  max: (bound) => [["<=", bound]],
  lte: (bound) => [["<=", bound]],
  lt: (bound) => [["<", bound]],
  length: (bound) => [
    [">=", bound],
    ["<=", bound],
  ],
};
const FIXED_LIMITS: Record<string, Limit> = {
  positive: [">", 0],
  nonnegative: [">=", 0],
  negative: ["<", 0],
  nonpositive: ["<=", 0],
  nonempty: [">=", 1],
};
/** These methods only reject more inputs, and do not change the result. */
const NARROWING =
  /^(describe|meta|openapi|brand|strict|strip|passthrough|finite|safe|multipleOf|regex|includes|startsWith|endsWith)$/;

function withLimits(schema: Limited, name: string, bound: unknown): Schema | undefined {
  if (Object.hasOwn(FIXED_LIMITS, name)) return { ...schema, limits: [...schema.limits, FIXED_LIMITS[name] as Limit] };
  if (Object.hasOwn(LIMITS, name))
    return Number.isFinite(bound)
      ? { ...schema, limits: [...schema.limits, ...(LIMITS[name]?.(bound as number) ?? [])] }
      : schema;
  if (schema.kind === "number" && name === "int") return { ...schema, isWhole: true };
  // These rewrite the text after the earlier checks have seen it. So does `url` in zod 4.
  if (schema.kind === "string" && /^(trim|toLowerCase|toUpperCase|url)$/.test(name)) return { ...schema, limits: [] };
  return schema.kind === "string" && TEXT_FORMATS.test(name) ? schema : undefined;
}

function schemaFromObjectMethod(
  m: Machine,
  shape: Map<string, Schema>,
  name: string,
  args: readonly Value[],
): Schema | undefined {
  const [first] = args;
  const mask = first && (constantData(m, first)?.value as Record<string, unknown> | undefined);
  const entries = [...shape];
  if ((name === "pick" || name === "omit") && mask)
    return objectOf(new Map(entries.filter(([key]) => (mask[key] === true) === (name === "pick"))));
  if (name === "partial") {
    const loosened = (key: string): boolean => !mask || !!mask[key];
    return objectOf(new Map(entries.map(([key, each]) => [key, loosened(key) ? unionOf(each, UNDEFINED) : each])));
  }
  const other = name === "merge" ? schemaOf(m, first) : undefined;
  const further = other?.kind === "object" ? other.shape : name === "extend" && shapeOf(m, first);
  return further ? objectOf(new Map([...entries, ...further])) : undefined;
}

/** Whether a check of the user's own plainly leaves the value as it is. */
function onlyReads(check: Value | undefined): boolean {
  const fn = v.only(check);
  if (fn?.kind !== "object" || !fn.code) return false;
  const { assigned, changedInside } = writtenNamesIn(fn.code.fn);
  const [value] = parametersOf(fn.code.fn);
  const handsItOn = nodesIn(fn.code.fn).some(
    (node) => node.kind === "call" && node.args.some((arg) => arg.kind === "local" && arg.name === value),
  );
  return assigned.length + changedInside.length === 0 && !handsItOn;
}

/** The schema that a method of another gives. */
function schemaFromMethod(m: Machine, schema: Schema, name: string, args: readonly Value[]): Schema | undefined {
  const [first] = args;
  const constant = first && constantData(m, first);
  if (name === "optional") return unionOf(schema, UNDEFINED);
  if (name === "nullable") return unionOf(schema, NULL);
  if (name === "nullish") return unionOf(schema, NULL, UNDEFINED);
  if (name === "array") return arrayOf(schema);
  if (name === "or") return unionOf(schema, schemaOf(m, first));
  if (name === "default") {
    // Zod 4 gives the default as it is, without parsing it.
    const members = schema.kind === "union" ? schema.members : [schema];
    const defined = members.filter((each) => each !== UNDEFINED);
    return {
      ...unionOf(...defined, constant ? literalOf(constant.value) : ANYTHING),
      runsCode: schema.runsCode || !constant,
    };
  }
  if (name === "passthrough" && schema.kind === "object") return { ...schema, isOpen: true };
  if (NARROWING.test(name)) return schema;
  if (/^(refine|superRefine)$/.test(name) && onlyReads(first)) return { ...schema, runsCode: true };
  if (schema.kind === "object") {
    const next = schemaFromObjectMethod(m, schema.shape, name, args);
    // A merged schema treats unknown keys as the other one does.
    return next?.kind === "object" ? { ...next, isOpen: schema.isOpen || name === "merge" } : next;
  }
  // A check of the user's own cannot change a number or a string.
  if (name === "refine" && (schema.kind === "number" || schema.kind === "string")) return { ...schema, runsCode: true };
  return "limits" in schema ? withLimits(schema, name, constant?.value) : undefined;
}

const NOWHERE = { file: "zod", line: 1, column: 1, start: 0, end: 0 };

function typeWithLimits(base: Type, schema: Limited): Type {
  const { local, literal, member, binary, logical, call, global } = builderAt(NOWHERE);
  const it = local("it");
  const size = schema.kind === "number" ? it : member(it, "length");
  const bound = (value: number): Expr =>
    value < 0 ? { kind: "unary", operator: "-", operand: literal(-value), at: NOWHERE } : literal(Math.abs(value));
  // Zod 4 counts the code points of a string, which are never more than its length.
  const points = member(
    { kind: "array", items: [{ kind: "spread", operand: it, at: NOWHERE }], at: NOWHERE },
    "length",
  );
  const sizeFor = (operator: string): Expr => (schema.kind === "string" && operator[0] === "<" ? points : size);
  const tests = schema.limits.map(([operator, value]) => binary(operator, sizeFor(operator), bound(value)));
  if (base.kind === "number")
    tests.unshift(
      schema.kind === "number" && schema.isWhole ? call(global("Number"), "isInteger", it) : binary("===", it, it),
    );
  if (tests.length === 0) return base;
  return {
    kind: "where",
    base,
    condition: { expr: logical("&&", ...tests), text: "what its schema checks", at: NOWHERE },
  };
}

function isSafe({ limits }: { limits: Limit[] }): boolean {
  const within = limits.filter(([, value]) => Math.abs(value) <= Number.MAX_SAFE_INTEGER);
  return ["<", ">"].every((side) => within.some(([operator]) => operator[0] === side));
}

function typeOf(schema: Schema): Type {
  switch (schema.kind) {
    case "typed":
      return schema.type;
    case "number":
      return typeWithLimits({ kind: schema.isWhole && isSafe(schema) ? "int" : "number" }, schema);
    case "string":
      return typeWithLimits({ kind: "string" }, schema);
    case "array":
      return typeWithLimits({ kind: "array", element: typeOf(schema.element) }, schema);
    case "union": {
      const members = schema.members.map(typeOf);
      if (members.length === 0 || members.some(({ kind }) => kind === "unknown")) return UNKNOWN;
      return members.length === 1 ? (members[0] as Type) : { kind: "union", members };
    }
    case "object": {
      const property = ([name, each]: [string, Schema]): Property => {
        const type = typeOf(each);
        const parts = type.kind === "union" ? type.members : [type];
        return { name, type, optional: parts.some(({ kind }) => kind === "undefined" || kind === "unknown") };
      };
      return { kind: "object", properties: [...schema.shape].map(property), isExact: !schema.isOpen };
    }
  }
}

function outcomeOf(data: Type): Type {
  const of = (success: boolean, ...properties: Property[]): Type => ({
    kind: "object",
    properties: [{ name: "success", type: { kind: "literal", value: success } }, ...properties],
  });
  const absent = (name: string): Property => ({ name, type: { kind: "undefined" }, optional: true });
  const error = { name: "error", type: { kind: "object" as const, properties: [] } };
  return {
    kind: "union",
    members: [of(true, { name: "data", type: data }, absent("error")), of(false, error, absent("data"))],
  };
}

/** The name of a function of the package, from `z.coerce.number` or an imported `object`. */
function packageFunction({ names }: Trail): string | undefined {
  for (const [{ exported, isResult }, when] of names) {
    if (when !== TRUE || isResult || !exported || !/^zod(\/v[34])?$/.test(exported.module)) continue;
    const [name, ...further] = exported.path.filter(
      (segment, i) => !(segment === "z" && i === 0) && segment !== "coerce",
    );
    if (further.length === 0) return name;
  }
  return undefined;
}

/** The same call, with what is known of it if it builds or uses a schema. */
export function withZodKnowledge(m: Machine, call: Call): Call {
  const args = call.args.items;
  const place = onlyPlace(call.callee);
  if (!args || !place || call.known || call.constructs) return call;
  const receiver = schemaAt(m, place.parent);
  const parses = receiver && /^(safeParse|parse)(Async)?$/.exec(place.key);
  if (receiver && parses) {
    const isSafeParse = parses[1] === "safeParse";
    const settled = isSafeParse ? outcomeOf(typeOf(receiver)) : typeOf(receiver);
    const result: Type = parses[2] ? { kind: "promise", value: settled } : settled;
    const isPlain = !receiver.runsCode;
    const effects = { readOnly: isPlain, isQuiet: isPlain, isInert: isPlain, neverFails: isPlain && isSafeParse };
    return { ...call, isMissing: undefined, known: { source: "outside", result, ...effects } };
  }
  const name = place.root.isImport ? packageFunction(call.callee) : undefined;
  const schema = receiver ? schemaFromMethod(m, receiver, place.key, args) : name && schemaFromFunction(m, name, args);
  if (!schema) return call;
  const onAnswer = (answer: Place): void => void m.own(schemas).set(answer, schema);
  const effects = { readOnly: true, isQuiet: true, isInert: true, neverFails: true, isFresh: true };
  return { ...call, constructs: {}, known: { source: "outside", ...effects, onAnswer } };
}
