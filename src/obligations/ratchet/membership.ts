// Turns "this value has that type" into an expression, so that the prover can compare the types of two versions of a
// contract.
//
// For example, testing `x` for `int | null` gives `Number.isSafeInteger(x) || x === null`. Parts that already follow
// from the type which the value is known to have are left out.

import { bare } from "../../ir/bare-type.js";
import { meaningOf } from "../../ir/meaning.js";
import type { Expr } from "../../ir/syntax.js";
import type { Property, Type } from "../../ir/type.js";
import { rewrite, substitute } from "../../ir/walk.js";
import { all, any, build, isTrue, NOWHERE, UNDEFINED } from "./formulas.js";
import { alternativesOf, isPrimitive, UNKNOWN, unionOf } from "./type-shapes.js";

const { arrow, binary, call, global, literal, local, member, not } = build;

/** Stands for a test that no expression can make. It counts as false, so a proof with it holds and a witness may not. */
const UNTESTABLE: Expr = { kind: "literal", value: false, at: { ...NOWHERE, file: "untestable" } };

/** The goal with every untestable part taken for true, under which a witness is certain. Returns nothing if it has none. */
export function assumingUntestable(goal: Expr): Expr | undefined {
  let found = false;
  const relaxed = rewrite(goal, (part) => {
    if (part.at.file !== UNTESTABLE.at.file) return undefined;
    found = true;
    return literal(true);
  });
  return found ? relaxed : undefined;
}

/** Whether the shapes of the two types show, without a solver, that every value of `have` is of `want`. */
function isSubtype(have: Type, want: Type): boolean {
  if (want.kind === "unknown" || meaningOf(have) === meaningOf(want)) return true;
  if (want.kind === "named") return isSubtype(have, want.type);
  if (have.kind === "named") return isSubtype(have.type, want);
  if (have.kind === "union") return have.members.every((part) => isSubtype(part, want));
  if (want.kind === "union" && want.members.some((part) => isSubtype(have, part))) return true;
  if (have.kind === "where") return isSubtype(have.base, want);
  switch (want.kind) {
    case "number":
      return have.kind === "int";
    case "array":
    case "set":
      return have.kind === want.kind && isSubtype(have.element, want.element);
    case "record":
    case "promise":
      return have.kind === want.kind && isSubtype(have.value, want.value);
    case "map":
      return have.kind === "map" && isSubtype(have.key, want.key) && isSubtype(have.value, want.value);
    case "object":
      return have.kind === "object" && want.properties.every((wanted) => hasProperty(have.properties, wanted));
    case "function":
      return (
        have.kind === "function" &&
        (have.pure === true || !want.pure) &&
        meaningOf(have.params.map(({ type, rest }) => [type, rest])) ===
          meaningOf(want.params.map(({ type, rest }) => [type, rest])) &&
        isSubtype(have.result, want.result)
      );
    default:
      return false;
  }
}

function hasProperty(properties: Property[], wanted: Property): boolean {
  const had = properties.find(({ name }) => name === wanted.name);
  return had !== undefined && (wanted.optional === true || !had.optional) && isSubtype(had.type, wanted.type);
}

/** A test that `value`, known to be of type `have`, is of type `want`. */
export function membership(value: Expr, want: Type, have: Type, depth = 0): Expr {
  if (isSubtype(have, want)) return literal(true);
  const known = alternativesOf(have);
  const isArray = call(global("Array"), "isArray", value);
  const each = (list: Expr, element: Type, had: Type): Expr => {
    const item = `item${depth}$`;
    const test = membership(local(item), element, had, depth + 1);
    return isTrue(test) ? test : call(list, "every", arrow([item], test));
  };
  switch (want.kind) {
    case "named":
      return membership(value, want.type, have, depth);
    case "where":
      return all([
        membership(value, want.base, have, depth),
        substitute(want.condition.expr, new Map([["it", value]])),
      ]);
    case "union":
      return any(want.members.map((part) => membership(value, part, have, depth)));
    case "int":
      return call(global("Number"), "isSafeInteger", value);
    case "number":
    case "string":
    case "boolean":
    case "bigint":
      return hasTypeOf(value, want.kind);
    case "literal":
    case "null":
      return binary("===", value, literal(want.kind === "literal" ? want.value : null));
    case "undefined":
    case "void":
      return binary("===", value, UNDEFINED);
    case "array": {
      const elements = each(value, want.element, elementOf(known));
      return known.every(({ kind }) => kind === "array") ? elements : all([isArray, elements]);
    }
    case "tuple": {
      const items = want.elements.map((element, i) =>
        membership(member(value, i), element, elementOf(known, i), depth),
      );
      return all([isArray, binary("===", member(value, "length"), literal(items.length)), ...items]);
    }
    case "record": {
      const type = bare(have);
      return type.kind === "record"
        ? each(call(global("Object"), "values", value), want.value, type.value)
        : UNTESTABLE;
    }
    case "object":
      return all([
        isPlainData(value, known),
        ...want.properties.map((wanted) => propertyTest(value, wanted, known, depth)),
      ]);
    default:
      return UNTESTABLE;
  }
}

const hasTypeOf = (value: Expr, name: string): Expr => binary("===", build.typeOf(value), literal(name));

/** What the arrays among these types hold, at one index or at any. */
function elementOf(known: Type[], index?: number): Type {
  const elements = known.flatMap((type): Type[] => {
    if (type.kind === "array") return [type.element];
    if (type.kind === "tuple") return index === undefined ? type.elements : type.elements.slice(index, index + 1);
    return type.kind === "unknown" ? [UNKNOWN] : [];
  });
  return elements.length > 0 ? unionOf(elements) : UNKNOWN;
}

const isData = ({ kind }: Type): boolean => kind === "object" || kind === "record";

/** A `Set` has a `size` and a `Date` has methods, but neither is plain data, and no expression tells them from it. */
function isPlainData(value: Expr, known: Type[]): Expr {
  const others = known.filter((type) => !isData(type));
  if (others.length === 0) return literal(true);
  if (!others.every((type) => isPrimitive(type) || type.kind === "array" || type.kind === "tuple")) return UNTESTABLE;
  const isArray = call(global("Array"), "isArray", value);
  return all([hasTypeOf(value, "object"), binary("!==", value, literal(null)), not(isArray)]);
}

function propertyTest(value: Expr, { name, type, optional }: Property, known: Type[], depth: number): Expr {
  const candidates = known.filter(isData).map((data): Property => {
    if (data.kind === "record") return { name, type: data.value, optional: true };
    const listed = data.kind === "object" && data.properties.find((property) => property.name === name);
    return listed || { name, type: UNKNOWN, optional: true };
  });
  const isListed = known.some((data) => data.kind !== "object" || data.properties.some((own) => own.name === name));
  // A property that the known type does not list may hold anything.
  if (!isListed && !(optional && bare(type).kind === "unknown")) return UNTESTABLE;
  const had = candidates.length > 0 ? unionOf(candidates.map((property) => property.type)) : UNKNOWN;
  const read = member(value, name);
  const test = membership(read, type, had, depth);
  if (optional) return any([binary("===", read, UNDEFINED), test]);
  if (!candidates.some((property) => property.optional)) return test;
  // Code can tell a property that is missing from one that holds `undefined`.
  const isPresent = call(global("Object"), "hasOwn", value, literal(name));
  return all([isPresent, membership(read, type, unionOf([had, { kind: "undefined" }]), depth)]);
}
