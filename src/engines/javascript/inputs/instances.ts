// Models `instanceof` for an argument or an outside value, whose class is not known.

import type { Term } from "../../../solver/index.js";
import * as t from "../../../solver/index.js";
import { isOpaque } from "../outside/values.js";
import type { Machine } from "../state/machine.js";
import type { Atom, Input, Obj } from "../state/value.js";
import * as v from "../state/value.js";
import { chainOf } from "../state/value.js";
import { escaped } from "./fresh.js";

/**
 * Whether an object may or may not inherit from a prototype. A spec's type lists properties, and says nothing of
 * classes.
 */
export function mayBeInstance(atom: Atom, prototype: Atom): atom is Obj & { input: Input } {
  if (isOpaque(atom)) return !atom.outside.prototype;
  if (atom.kind !== "object" || !atom.input || atom.class !== "Object" || atom.proto.kind === "object") return false;
  return prototype.kind === "object" || (prototype.kind === "native" && prototype.name.endsWith("Error.prototype"));
}

/** Whether such an argument inherits from a prototype. A class is known by its top-level name and its ancestors. */
export function inherits(m: Machine, object: Obj & { input: Input }, prototype: Atom): Term {
  m.approximate("the class of an argument");
  const own = chainOf(prototype);
  const last = own.at(-1)?.proto ?? prototype;
  const names = own.map((link) => v.bindingOf(link) ?? m.giveUp("`instanceof` a class that has no top-level name"));
  if (last.kind === "native") names.push(last.name);
  if (last.kind === "native" && /.Error\.prototype$/.test(last.name)) names.push("Error.prototype");
  const tests = names.map((_, i) =>
    m.symbol(`inherits ${escaped(names.slice(i).join(" "))}`, t.BOOL, [object.input.id]),
  );
  return t.allOf(tests);
}
