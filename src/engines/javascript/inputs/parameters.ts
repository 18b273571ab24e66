// Makes the symbolic arguments of a claim, and gives a meaning to calls of the functions among them.

import { bare } from "../../../ir/bare-type.js";
import type { Param, Type } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import { arrayOf } from "../language/arrays.js";
import { boundaryOf, learn } from "../outside/boundary.js";
import { callOutside } from "../outside/calls.js";
import { aliasedArguments } from "../outside/contents.js";
import { noteMiddleware } from "../outside/self-changing.js";
import type { Machine } from "../state/machine.js";
import { listed } from "../state/sequence.js";
import { Name, type Place, type Trail, trailFrom } from "../state/trail.js";
import { type Obj, of, outsidesIn, UNDEFINED, type Value } from "../state/value.js";
import { mayViolate } from "./conforms.js";
import { freshValue, inputs } from "./fresh.js";

type FunctionType = Type & { kind: "function" };

/** Calls a function that was passed in. It is an outside call, whose arguments must be of the declared types. */
function callPassedFunction(m: Machine, fn: Obj, given: Value[], self: Value): Value {
  const type = bare(fn.input?.type as Type) as FunctionType;
  const args = type.params.flatMap(({ rest }, i) => (rest ? given.slice(i) : [given[i] ?? UNDEFINED]));
  for (const [i, param] of type.params.entries()) {
    const value = param.rest ? arrayOf(m, given.slice(i)) : (args[i] as Value);
    const reason = `calling a function that was passed in with \`${param.name}\` outside its type is beyond the prover`;
    m.branch(mayViolate(m, value, param.type), () => m.gap({ reason, final: true }));
  }
  const { inClause } = boundaryOf(m);
  const isPure = type.pure === true;
  // A function that a clause calls is taken to be deterministic, and that must hold of the earlier calls too.
  const lesson = `deterministic ${[...(fn.trail?.places.keys() ?? [])][0]?.label}`;
  if (inClause && !isPure) learn(m, lesson);
  const known = {
    source: fn.input?.isOutside ? ("outside" as const) : ("passed" as const),
    result: type.result,
    identity: fn.input?.id,
    isDeterministic: isPure || boundaryOf(m).lessons.has(lesson),
    neverFails: isPure,
    readOnly: isPure || inClause,
    isQuiet: isPure || inClause,
  };
  const callee = fn.trail ?? { names: new Map(), places: new Map() };
  // A comparison looks at all that a call is given, since the real function may use more than its type says.
  if (boundaryOf(m).comparing && !isPure)
    return callOutside(m, { callee, fn: of(fn), self, args: listed(given), known });
  return callOutside(m, { callee, self: UNDEFINED, args: listed(args), known });
}

/** The start of the paths into an argument. */
export function argumentTrail(name: string): Trail {
  return trailFrom({ kind: name === "this" ? "service" : "argument", label: name, serial: 0 }, [new Name([name])]);
}

export function freshArguments(m: Machine, params: readonly Param[]): Value[] {
  m.own(inputs).apply = (fn, args, self) => callPassedFunction(m, fn, args, self);
  const args = params.map(({ name, type }) => {
    const trail = argumentTrail(name);
    const value = freshValue(m, type, { name: `$${name}`, args: [], valid: t.TRUE, root: name, trail });
    const [place] = trail.places.keys();
    for (const outside of name === "this" ? [] : outsidesIn(value))
      m.own(aliasedArguments).push({ outside, place: place as Place });
    return value;
  });
  noteMiddleware(args.filter((_, i) => params[i]?.name !== "this"));
  return args;
}
