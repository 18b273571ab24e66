// The structure of the standard library, read from the running Node: which names exist, and what inherits from what.
// What the functions do is modelled in `builtins/`.
import { METADATA_FUNCTION } from "../../../ir/syntax.js";
import { type Atom, of, type Primitive, primitive, type Value } from "../state/value.js";

const ROOTS = (
  "Object Function Array String Number Boolean BigInt Symbol Math JSON Map Set WeakMap WeakSet Promise RegExp Date " +
  "Error TypeError RangeError SyntaxError ReferenceError EvalError URIError AggregateError Reflect ArrayBuffer " +
  "DataView Uint8Array isNaN isFinite parseInt parseFloat encodeURIComponent decodeURIComponent encodeURI decodeURI " +
  "structuredClone console"
).split(" ");

/** Members that newer engines have. Where this one lacks them, their absence proves nothing. */
const NEWER = new Set(
  (
    "union intersection difference symmetricDifference isSubsetOf isSupersetOf isDisjointFrom isWellFormed " +
    "toWellFormed getOrInsert getOrInsertComputed toBase64 toHex setFromBase64 setFromHex toTemporalInstant"
  ).split(" "),
);

interface Library {
  atoms: Map<unknown, Atom & { kind: "native" }>;
  objects: Map<string, object>;
}

let library: Library | undefined;

function read(): Library {
  const { atoms, objects }: Library = { atoms: new Map(), objects: new Map() };
  const name = (path: string, value: unknown): void => {
    if (Object(value) !== value || atoms.has(value)) return;
    atoms.set(value, { kind: "native", name: path, callable: typeof value === "function" });
    objects.set(path, value as object);
  };
  for (const root of ROOTS) name(root, Reflect.get(globalThis, root));
  name("TypedArray", Object.getPrototypeOf(Uint8Array));
  name("Iterator.prototype", Object.getPrototypeOf([].values()));
  for (const [path, object] of [...objects]) name(`${path}.prototype`, Reflect.get(object, "prototype"));
  for (const [path, object] of [...objects])
    for (const key of Object.getOwnPropertyNames(object))
      name(`${path}.${key}`, Object.getOwnPropertyDescriptor(object, key)?.value);
  return { atoms, objects };
}

function host(): Library {
  library ??= read();
  return library;
}

export const hostObject = (name: string): object | undefined => host().objects.get(name);
const nativeNamed = (name: string): Atom | undefined => host().atoms.get(hostObject(name));
export const nativeKeys = (name: string): string[] => Object.getOwnPropertyNames(hostObject(name));

export function nativePrototype(name: string): Atom {
  const parent: unknown = Object.getPrototypeOf(hostObject(name));
  return parent === null ? { kind: "null" } : (host().atoms.get(parent) ?? (nativeNamed("Object.prototype") as Atom));
}

/** An own property: `unmodelled` if it is, or may be, something that has no meaning here. */
export function nativeProperty(name: string, key: string): Value | "unmodelled" | undefined {
  const object = hostObject(name) as object;
  const found = Object.getOwnPropertyDescriptor(object, key);
  if (!found) {
    const open = !name.endsWith(".prototype") || name === "Iterator.prototype";
    const inherited = key in Object.prototype || (typeof object === "function" && key in object);
    const mayBeInNewerNode = NEWER.has(key) && name !== "Object.prototype";
    return (open && !inherited) || mayBeInNewerNode ? "unmodelled" : undefined;
  }
  if (found.get)
    return of({ kind: "accessor", get: of({ kind: "native", name: `get ${name}.${key}`, callable: true }) });
  if (typeof found.value === "symbol" || key === "stackTraceLimit") return "unmodelled";
  if (Object(found.value) !== found.value) return primitive(found.value as Primitive);
  const atom = host().atoms.get(found.value);
  return atom ? of(atom) : "unmodelled";
}

export function globalNamed(name: string): Value | undefined {
  if (name === "undefined" || name === "NaN" || name === "Infinity") return primitive(Reflect.get(globalThis, name));
  if (METADATA_FUNCTION.test(name)) return of({ kind: "native", name, callable: true });
  return ROOTS.includes(name) ? of(nativeNamed(name) as Atom) : undefined;
}
