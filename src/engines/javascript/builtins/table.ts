// The standard library. To add a function, add an entry to one of these tables.
import { getNamed } from "../language/properties.js";
import type { Machine } from "../state/machine.js";
import { type Atom, isObject, of, only, UNDEFINED, type Value } from "../state/value.js";
import { ARRAY } from "./array.js";
import { ARRAY_CALLBACKS } from "./array-callbacks.js";
import { ARRAY_CONSTRUCTORS, ARRAY_MAKING } from "./array-making.js";
import { COLLECTION, COLLECTION_CONSTRUCTORS } from "./collection.js";
import { DATE_AND_CONSOLE, DATE_CONSTRUCTORS } from "./date-and-console.js";
import type { BuiltIns, Constructors } from "./entry.js";
import { FOLDED_ONLY, folded } from "./fold.js";
import { FUNCTION } from "./function.js";
import { JSON_TEXT } from "./json.js";
import { MATH } from "./math.js";
import { NUMBER } from "./number.js";
import { OBJECT, OBJECT_CONSTRUCTORS } from "./object.js";
import { REFLECTION } from "./reflection.js";
import { REGEX, REGEX_CONSTRUCTORS } from "./regex.js";
import { SORT } from "./sort.js";
import { STRING } from "./string.js";
import { STRING_PATTERNS } from "./string-patterns.js";
import { STRING_RESHAPING } from "./string-reshaping.js";

const FUNCTIONS: BuiltIns = {
  ...FOLDED_ONLY,
  ...MATH,
  ...NUMBER,
  ...STRING,
  ...STRING_PATTERNS,
  ...STRING_RESHAPING,
  ...REGEX,
  ...ARRAY,
  ...ARRAY_MAKING,
  ...ARRAY_CALLBACKS,
  ...SORT,
  ...OBJECT,
  ...REFLECTION,
  ...COLLECTION,
  ...FUNCTION,
  ...JSON_TEXT,
  ...DATE_AND_CONSOLE,
};
const CONSTRUCTORS: Constructors = {
  ...ARRAY_CONSTRUCTORS,
  ...OBJECT_CONSTRUCTORS,
  ...COLLECTION_CONSTRUCTORS,
  ...REGEX_CONSTRUCTORS,
  ...DATE_CONSTRUCTORS,
};

export const builtInNames = (): string[] => Object.keys(FUNCTIONS);

const shown = (name: string): string => `\`${name.replace(/^get /, "").replace(/^\w+\.prototype/, "")}\``;

export function callBuiltIn(m: Machine, name: string, self: Value, args: Value[]): Value {
  const entry = Object.hasOwn(FUNCTIONS, name) ? FUNCTIONS[name] : undefined;
  return entry ? (folded(m, name, self, args) ?? entry(m, args, self) ?? UNDEFINED) : m.giveUp(shown(name));
}

export function constructBuiltIn(m: Machine, name: string, args: Value[], target: Atom): Value {
  const entry = Object.hasOwn(CONSTRUCTORS, name) ? CONSTRUCTORS[name] : undefined;
  const proto = entry && only(getNamed(m, of(target), "prototype"));
  const subclassed = target.kind !== "native" && !/Error$|^Object$/.test(name);
  return entry && proto && isObject(proto) && !subclassed
    ? entry(m, args, proto)
    : m.giveUp(`\`${subclassed ? "extends" : "new"} ${name}\``);
}
