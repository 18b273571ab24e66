// Calls or constructs a value, whether it is a function of the program, a built-in or an outside value.

import * as t from "../../../solver/index.js";
import { callBuiltIn, constructBuiltIn } from "../builtins/table.js";
import { callWithSequence } from "../builtins/variadic.js";
import { boundaryOf, isAtSite } from "../outside/boundary.js";
import { callOutside, callTracked } from "../outside/calls.js";
import { patternsInClauses } from "../outside/hidden-calls.js";
import { matches } from "../outside/names.js";
import { callUnmodelled, isComparedAsCall, recoveringBuiltIn } from "../outside/skip.js";
import { splitOutside } from "../outside/values.js";
import type { Machine } from "../state/machine.js";
import { listed, type Seq } from "../state/sequence.js";
import { always, type Guarded, Name, type Trail, unite } from "../state/trail.js";
import type { Atom, Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { raise } from "./errors.js";
import { getNamed } from "./properties.js";

const NO_NAMES: Guarded<Name> = new Map();

function trailOf(fn: Obj, names: Guarded<Name>): Trail {
  return { names: unite([names, fn.trail?.names ?? NO_NAMES]), places: NO_NAMES as never };
}

/**
 * The name under which the spec's call patterns see a built-in. Any pattern can match `console`, and a policy can also
 * match `JSON.parse` or `RegExp`.
 */
function nativeTrail(m: Machine, name: string): Trail | undefined {
  const isHost = name.startsWith("console.");
  if (!isHost && (!boundaryOf(m).watchedCode || name.includes(".prototype."))) return undefined;
  const own = new Name(name.split("."));
  const isNamed = isHost || patternsInClauses(m).some((pattern) => matches(pattern, own));
  return isNamed ? { names: always([own]), places: new Map() } : undefined;
}

function callNative(m: Machine, name: string, self: Value, args: Seq): Value {
  const { items } = args;
  if (!items) return callWithSequence(m, { kind: "native", name, callable: true }, self, args);
  if (isComparedAsCall(m, name)) return callUnmodelled(m, name, self, [...items], false);
  const run = (): Value =>
    recoveringBuiltIn(
      m,
      () => callBuiltIn(m, name, self, [...items]),
      () => callUnmodelled(m, name, self, [...items], false),
    );
  const callee = nativeTrail(m, name);
  return callee ? callTracked(m, { callee, self, args }, run) : run();
}

function callAtom(m: Machine, atom: Atom, self: Value, args: Seq, names: Guarded<Name>): Value {
  if (atom.kind === "native" && atom.callable) return callNative(m, atom.name, self, args);
  if (atom.kind !== "object" || !atom.call) return raise(m, "TypeError");
  if (atom.vague && !atom.input) m.giveUp("calling a function that was made in a loop");
  const { call: apply } = atom;
  const run = (): Value => (args.items ? apply(self, [...args.items]) : callWithSequence(m, atom, self, args));
  const isNamed = !atom.input && (atom.trail !== undefined || names.size > 0 || isAtSite(m));
  return isNamed ? callTracked(m, { callee: trailOf(atom, names), self, args }, run) : run();
}

/** `names` are those that a tracked function has by the object that it is called on. */
export function callWith(m: Machine, callee: Value, self: Value, args: Seq, names: Guarded<Name> = NO_NAMES): Value {
  return splitOutside(
    m,
    callee,
    ({ trail }, cases) =>
      callOutside(m, { callee: trail, fn: cases, self, args, isMissing: t.not(v.holds(cases, v.isCallable)) }),
    (others) => m.split(others, (atom) => callAtom(m, atom, self, args, names)),
  );
}

export const call = (m: Machine, callee: Value, self: Value, args: Value[]): Value =>
  callWith(m, callee, self, listed(args));

function constructAtom(m: Machine, atom: Atom, args: Value[], target: Atom): Value {
  if (atom.kind === "native" && atom.callable) {
    const run = (): Value => constructBuiltIn(m, atom.name, args, target);
    if (target !== atom) return run();
    const make = (): Value => recoveringBuiltIn(m, run, () => callUnmodelled(m, atom.name, v.UNDEFINED, args, true));
    const callee = nativeTrail(m, atom.name);
    return callee ? callTracked(m, { callee, self: v.UNDEFINED, args: listed(args), constructs: {} }, make) : make();
  }
  if (atom.kind !== "object" || !atom.call) return raise(m, "TypeError");
  const { construct: make } = atom;
  if (!make || atom.vague) return m.giveUp("`new` on this function");
  const made = { callee: trailOf(atom, NO_NAMES), self: v.UNDEFINED, args: listed(args), constructs: {} };
  return callTracked(m, made, () => make(args, target));
}

export function construct(m: Machine, callee: Value, args: Value[], target?: Atom): Value {
  const outside = ({ trail }: v.Outside, cases: Value): Value => {
    // A tracked class that extends an outside one gives its own methods to the outside's object.
    const prototype =
      target?.kind === "object" && !target.outside ? v.only(getNamed(m, v.of(target), "prototype")) : undefined;
    const constructs = { prototype: prototype?.kind === "object" ? prototype : undefined };
    const isMissing = t.not(v.holds(cases, v.isCallable));
    return callOutside(m, { callee: trail, fn: cases, self: v.UNDEFINED, args: listed(args), isMissing, constructs });
  };
  return splitOutside(m, callee, outside, (others) =>
    m.split(others, (atom) => constructAtom(m, atom, args, target ?? atom)),
  );
}
