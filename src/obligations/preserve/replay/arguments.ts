// Makes the arguments on which two versions are run.
//
// Where a type says nothing, the argument is a stand-in: an object that makes up its properties as the code reads them.
import { bare } from "../../../ir/bare-type.js";
import type { Param, Type } from "../../../ir/type.js";
import { memberShape, type Shape, type Usage } from "../../../ir/usage.js";
import { SourceValue, sourceOf } from "../../contract/inputs/source.js";

/** Gives the value for an `unknown` at a path such as `order.items[]`, if a stand-in is to take its place. */
export type StandInAt = (path: string) => SourceValue | undefined;

export const positionOf = (params: readonly Param[], index: number): string =>
  params[index]?.name === "this" ? "this" : `${params[0]?.name === "this" ? index - 1 : index}`;

/**
 * By default, an `unknown` gets a stand-in only if the code reads its members. With `always` every one does, since it
 * may be a type that could not be read.
 */
export function standInsFor(params: readonly Param[], usage: Usage, always: boolean): StandInAt {
  return (path) => {
    const [name = "", ...keys] = path.replaceAll("[]", ".[]").split(".");
    const index = params.findIndex((param) => param.name === name);
    if (index < 0) return always ? new SourceValue('"value"') : undefined;
    const position = positionOf(params, index);
    const shape = keys.reduce<Shape | undefined>(memberShape, usage.roots[`argument:${position}`]);
    if (!always && !shape?.members.length) return undefined;
    const steps = keys.map((key) => (key === "[]" ? "0" : key));
    return new SourceValue(`$outside(${[name, position, ...steps].map((word) => JSON.stringify(word)).join(", ")})`);
  };
}

/** The arguments as a reader is shown them. */
export const withoutStandIns = (source: string): string => source.replace(/\$outside\((?:"[^"]*"(?:, )?)*\)/g, "…");

/** A typical value of a type: every optional part is present, and each part differs from the others. */
export function ordinaryValue(full: Type, path: string, standInAt: StandInAt): unknown {
  const type = bare(full);
  const inner = (part: Type, step = ""): unknown => ordinaryValue(part, path + step, standInAt);
  const name = path.replace(/^.*\./, "").replaceAll("[]", "");
  switch (type.kind) {
    case "int":
    case "number":
      return 2 + ([...name].reduce((sum, character) => sum + character.charCodeAt(0), 0) % 8);
    case "bigint":
      return 2n;
    case "boolean":
      return true;
    case "null":
      return null;
    case "undefined":
    case "void":
      return undefined;
    case "literal":
      return type.value;
    case "union":
      return inner(type.members.find(({ kind }) => !/^(null|undefined)$/.test(kind)) ?? (type.members[0] as Type));
    case "array":
      return [inner(type.element, "[]")];
    case "set":
      return new Set([inner(type.element, "[]")]);
    case "tuple":
      return type.elements.map((element, index) => inner(element, `.${index}`));
    case "object":
      return Object.fromEntries(type.properties.map((each) => [each.name, inner(each.type, `.${each.name}`)]));
    case "record":
      return { key: inner(type.value, ".key") };
    case "map":
      return new Map();
    case "bytes":
      return new Uint8Array([1]);
    case "date":
      return new Date(Date.UTC(2023, 0, 15));
    case "promise":
      return new SourceValue(`Promise.resolve(${sourceOf(inner(type.value, ".(await)"))})`);
    case "function":
      return new SourceValue(`() => (${sourceOf(inner(type.result, ".()"))})`);
    case "unknown":
      return standInAt(path) ?? name;
    default:
      return name;
  }
}
