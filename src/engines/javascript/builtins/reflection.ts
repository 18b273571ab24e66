// Models `Reflect.ownKeys`, `Object.getOwnPropertyNames` and the like, and the functions of `reflect-metadata`.
import { arrayOf } from "../language/arrays.js";
import { ownKeys } from "../language/enumerate.js";
import { raise } from "../language/errors.js";
import { freshOutside } from "../outside/values.js";
import type { Machine } from "../state/machine.js";
import * as v from "../state/value.js";
import { type Atom, UNDEFINED } from "../state/value.js";
import type { BuiltIn, BuiltIns } from "./entry.js";

/** Gives up unless every key of the object is known, and none is a symbol. Says whether some are hidden. */
function hasHiddenKeys(m: Machine, atom: Atom): boolean {
  if (atom.kind !== "object" || atom.input || atom.vague) return m.giveUp("listing every key of this value");
  const { props } = m.content(atom);
  if (props.base || props.entries.some(({ key }) => key.kind === "symbol"))
    m.giveUp("listing keys that may be symbols");
  return atom.class !== "Object" || props.entries.some(({ hidden }) => hidden);
}

const everyKey =
  (coerces: boolean): BuiltIn =>
  (m, [value = UNDEFINED]) =>
    m.split(value, (atom) => {
      if (v.isNullish(atom) || (!coerces && !v.isObject(atom))) raise(m, "TypeError");
      return hasHiddenKeys(m, atom) ? m.giveUp("listing keys that are not enumerable") : arrayOf(m, ownKeys(m, atom));
    });

/** `reflect-metadata` keeps its records apart from the objects that they are about. Decorators use it as a module loads. */
const onLoad =
  (run: BuiltIn): BuiltIn =>
  (m, args, self) =>
    m.origin ? run(m, args, self) : m.giveUp("the metadata of a class");

const readMetadata = onLoad((m) => freshOutside(m, { kind: "state", label: "metadata" }).cases);

export const REFLECTION: BuiltIns = {
  "Reflect.defineMetadata": onLoad(() => undefined),
  "Reflect.getMetadata": readMetadata,
  "Reflect.getOwnMetadata": readMetadata,
  "Reflect.hasMetadata": readMetadata,
  "Reflect.hasOwnMetadata": readMetadata,
  "Reflect.ownKeys": everyKey(false),
  "Object.getOwnPropertyNames": everyKey(true),
  "Object.getOwnPropertySymbols": (m, [value = UNDEFINED]) =>
    m.split(value, (atom) => {
      if (v.isNullish(atom)) raise(m, "TypeError");
      if (v.isObject(atom)) hasHiddenKeys(m, atom);
      return arrayOf(m, []);
    }),
  "ArrayBuffer.isView": (m, [value = UNDEFINED]) =>
    m.split(value, (atom) =>
      atom.kind === "object" && atom.class === "opaque"
        ? m.giveUp("looking into a value of unknown type")
        : v.boolean(atom.kind === "object" && atom.class === "Uint8Array"),
    ),
};
