// Models `#private` names as hidden properties.
//
// A class and its parent may both declare `#x`, and those are different fields. So the subclass's key gets a prime:
// `#x'`.

import type { ClassMember } from "../../../ir/syntax.js";
import * as t from "../../../solver/index.js";
import type { Machine } from "../state/machine.js";
import type { Scope } from "../state/scope.js";
import type { Atom, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { chainOf } from "../state/value.js";
import { has } from "./properties.js";

export function privateKeys(members: ClassMember[], parent: Atom | undefined): Map<string, string> {
  const names = members.flatMap(({ key, private: hidden }) =>
    hidden && key.kind === "literal" ? String(key.value) : [],
  );
  const uses = (name: string): number => chainOf(parent).filter(({ declares }) => declares?.keys.has(name)).length;
  return new Map(names.map((name) => [name, name + "'".repeat(uses(name))]));
}

/** The key for a private name. Using it on an object of another class throws, and that is not followed. */
export function privateKey(m: Machine, written: Value, object: Value, scope: Scope): Value {
  const name = v.nameOf(v.only(written) as Atom) as string;
  let home: Scope | undefined = scope;
  while (home && !home.owner?.maker.declares?.keys.has(name)) home = home.parent;
  const { maker, prototype } = home?.owner ?? m.giveUp(`\`${name}\` outside its class`);
  const key = v.textAtom(maker.declares?.keys.get(name) as string);
  const fits = m.split(object, (atom) => {
    if (v.isNullish(atom)) return v.boolean(true);
    if (atom.kind !== "object" || (atom !== maker && !chainOf(atom.proto).includes(prototype))) return v.boolean(false);
    return atom.input ? v.boolean(true) : has(m, atom, key);
  });
  m.giveUpIf(t.not(v.truthy(fits)), `\`${name}\` of an object that may not have it`);
  return v.of(key);
}
