// Models one call to the outside. `perform` records the call, exposes its arguments, runs any callbacks among them,
// advances the clock, branches on failure, and makes a fresh value for the result.

import { bare } from "../../../ir/bare-type.js";
import type { Assumption } from "../../../ir/calls.js";
import { callsListeners } from "../../../ir/listeners.js";
import type { Type } from "../../../ir/type.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term } from "../../../solver/index.js";
import { freshValue, signatureOf } from "../inputs/fresh.js";
import { argumentKey, valueKey } from "../inputs/value-keys.js";
import { arrayOf } from "../language/arrays.js";
import { settledPromise } from "../language/promises.js";
import type { CallEvent, Machine } from "../state/machine.js";
import { listed, type Seq } from "../state/sequence.js";
import { always, mapGuarded, Place, type Root, rootsOf, shownName, type Trail } from "../state/trail.js";
import type { Obj, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { assumeEnsures, type Effects, effectsOf, whenFitting, withAssumptions } from "./assumptions.js";
import { boundaryOf, increment, isAtSite, meetOutside } from "./boundary.js";
import { noteWrappedCode } from "./endless.js";
import { advance, handOver, type Reach } from "./exposure.js";
import { failure, failureFlags } from "./failures.js";
import { leadsToWatchedCall } from "./hidden-calls.js";
import { runCallback } from "./later.js";
import { endsProcess, withPlatformKnowledge, withResponseKnowledge } from "./platform.js";
import { checkedCall } from "./rules.js";
import {
  changeLinkedObjects,
  changeOwnedAnswers,
  knownTo,
  noteLookup,
  noteOwner,
  repeatRequestPart,
} from "./self-changing.js";
import { isTracing, step } from "./trace.js";
import { asKind, newRoot, onlyOutside, outsideAt, UNKNOWN } from "./values.js";
import { withZodKnowledge } from "./zod.js";

export interface Call {
  callee: Trail;
  /** The function itself, if it is a value of the program. */
  fn?: Value;
  self: Value;
  args: Seq;
  /** When the callee is no function, so that the call fails whatever the outside does. */
  isMissing?: Term;
  /** It is made with `new`, and gives an instance of this tracked class, if of any. */
  constructs?: { prototype?: Obj };
  /** What is known of it without an `assume`. */
  known?: Effects & {
    result?: Type;
    source: CallEvent["source"];
    identity?: Term;
    isInert?: boolean;
    /** Its answer holds nothing that it was handed. */
    isFresh?: boolean;
    /** Is told where its answer lies. */
    onAnswer?(place: Place): void;
  };
}

/** The name and arguments of the solver symbols for a call's outcome. Calls with equal namings have equal outcomes. */
interface Naming {
  name: string;
  args: Term[];
}

function outcomeNaming(m: Machine, call: Call, effects: Effects): Naming {
  const boundary = boundaryOf(m);
  if (effects.isDeterministic && call.args.items) {
    const { kinds, terms } = argumentKey(m, call.args.items);
    const { identity } = call.known ?? {};
    // Only a name that starts at a package, a global or a module tells one function from all others.
    const [place, ...others] = call.callee.places.keys();
    const isNamed = others.length === 0 && (!place || place.root.kind === "service");
    const name = identity ? "applied" : `pure ${(place?.label ?? shownName(call.callee.names)).replace(/[#?]/g, "")}`;
    // `formats[currency].format` and the `format` of two calls' results share a name, and are different functions.
    const owners = /[[(]/.test(place?.label ?? "") ? [call.fn ?? [], call.self].map((each) => valueKey(m, each)) : [];
    if (identity || isNamed)
      return { name: `${name}(${kinds})`, args: [...(identity ? [identity] : owners), ...terms] };
  }
  if (!boundary.comparing || effects.isHarmless) return { name: m.freshName("answer"), args: [] };
  const position = m.count(boundary.position).value;
  if (isTracing(m)) traceCall(m, call);
  else increment(m, boundary.position);
  return { name: "answer", args: [position] };
}

/** A method is known by its receiver and its name, and a package's function by its path, however it was imported. */
function traceCall(m: Machine, { callee, fn, self, args, constructs, known }: Call): void {
  const given = args.items ?? [arrayOf(m, args)];
  const [place, ...others] = callee.places.keys();
  const only = others.length === 0 ? place : undefined;
  const verb = `${constructs ? "new" : "call"}${args.items ? "" : " with a list"}`;
  const exported = only?.root.isImport && /^(package:[^#]*#)\.?([^.]*)$/.exec(only.label);
  const holder = onlyOutside(self)?.trail.places;
  const isMethod = only?.parent && holder?.size === 1 && holder.has(only.parent) && !only.key.startsWith("[");
  if (constructs?.prototype) m.giveUp("comparing instances of a class that extends an outside one");
  if (known?.source === "built-in" && only) step(m, `${verb} ${only.label}`, [self, ...given]);
  else if (exported && (isMethod || self === v.UNDEFINED)) step(m, `${verb} ${exported[1]}${exported[2]}`, given);
  else if (isMethod) step(m, `${verb} the method ${only.key}`, [self, ...given]);
  else step(m, verb, [fn ?? m.giveUp("comparing this call"), self, ...given]);
}

function answerRoot(m: Machine, call: Call, effects: Effects, reach: Reach): Root {
  const isPrismaClient = isPrismaCall(call);
  const isFresh = isPrismaClient || call.known?.isFresh;
  const handed = effects.readOnly && !isFresh;
  const objects = handed ? [...reach.objects, ...reach.functions] : [];
  // A policy has judged the functions that the call was handed, on any arguments, so its answer hides none of their calls.
  const isJudged = boundaryOf(m).watchedCode !== undefined && !m.origin;
  const functions = isJudged ? [] : [...reach.functions];
  const held: object[] = functions.flatMap(({ code }) => code?.fn ?? []);
  // As a module loads, `promisify(db.token.delete)` and `db.token.delete.bind(db)` give a watched call another name.
  const isBinding = shownName(call.callee.names).endsWith(".bind");
  const wrapped = [...reach.names, ...(isBinding ? v.outsidesIn(call.self).map(({ trail }) => trail.names) : [])];
  if (m.origin && wrapped.some((names) => leadsToWatchedCall(m, names))) held.push(m.origin.syntax as object);
  return newRoot(m, {
    kind: m.origin ? "service" : "answer",
    label: `${shownName(call.callee.names)}()`,
    related: handed ? [...reach.places] : undefined,
    borrowed: objects.length > 0 || boundaryOf(m).sharesArguments ? objects : undefined,
    isFresh,
    // A transaction gives whatever its callback returned.
    isPrismaAnswer: isPrismaClient && !call.constructs && !shownName(call.callee.names).includes("$"),
    neverRejects: effects.neverFails,
    code: held.length > 0 ? held : undefined,
    // These give a client again.
    isPrismaClient: isPrismaClient && /(^PrismaClient|\$extends)$/.test(shownName(call.callee.names)),
  });
}

function isPrismaCall({ callee, constructs }: Call): boolean {
  if (constructs) return [...callee.names.keys()].some(({ segments }) => segments?.at(-1) === "PrismaClient");
  const roots = rootsOf(callee);
  return roots.length > 0 && roots.every(({ isPrismaClient }) => isPrismaClient);
}

function answerOf(m: Machine, call: Call, type: Type, trail: Trail, { name, args }: Naming): Value {
  const source = { name: `${name}:${signatureOf(type)}`, args, valid: m.path.term, root: "", trail, isOutside: true };
  if (!call.constructs) return freshValue(m, type, source);
  return asKind(m, outsideAt(m, m.symbol(source.name, t.INT, args), trail, call.constructs), "object");
}

/** Equal results of a `pure` call need not be one object: `startOfDay(a) === startOfDay(a)` is false. */
function withOwnIdentity(m: Machine, call: Call, type: Type, trail: Trail, given: Value): Value {
  const another = (): Value => {
    const value = answerOf(m, call, type, trail, { name: m.freshName("answer"), args: [] });
    m.assume(v.holds(value, v.isObject));
    return value;
  };
  return m.branch(v.holds(given, v.isObject), another, () => given);
}

/** The result of a call that did not throw, constrained by its type and by the assumptions about it. */
function answer(m: Machine, call: Call, assumed: Assumption[], effects: Effects, trail: Trail, naming: Naming): Value {
  const isPassed = call.known?.source === "passed";
  const typed = (full: Type, ensuring: Assumption[]): Value => {
    const type = bare(full);
    const settles = (inner: Type): Value => {
      const given = answerOf(m, call, inner, trail, naming);
      const isAssumedPure = effects.isDeterministic && !call.known?.identity && !boundaryOf(m).comparing;
      const value = isAssumedPure ? withOwnIdentity(m, call, inner, trail, given) : given;
      for (const assumption of ensuring) assumeEnsures(m, assumption, call.args, value);
      return value;
    };
    if (type.kind !== "promise") return settles(full);
    const rejects = effects.neverFails ? FALSE : m.symbol(`${naming.name} rejects`, t.BOOL, naming.args);
    m.own(failureFlags).push(rejects);
    const reason = (): Value => failure(m, m.symbol(`${naming.name} reason`, t.INT, naming.args), isPassed);
    const promise = (value: Value, rejected: boolean): Value => {
      const made = settledPromise(m, value, rejected);
      m.own(typedPromises).set(v.only(made) as Obj, listed([v.boolean(rejected), value]));
      return made;
    };
    return m.branch(
      rejects,
      () => promise(reason(), true),
      () => promise(settles(type.value), false),
    );
  };
  const signed = assumed.filter(({ signature }) => signature);
  const unsigned = assumed.filter(({ signature }) => !signature);
  const [first] = signed;
  const otherwise = (): Value => typed(call.known?.result ?? UNKNOWN, unsigned);
  if (!first?.signature) return otherwise();
  const { result } = first.signature;
  return m.branch(whenFitting(m, first, call.args), () => typed(result, [first, ...unsigned]), otherwise);
}

/** How each promise returned by a call settles. A counterexample needs this. */
export const typedPromises = (): Map<Obj, Seq> => new Map();

/** The calls of `pure` functions, including those in clauses. A counterexample's stubs are written from them. */
export const deterministicCalls = (): CallEvent[] => [];

function perform(m: Machine, call: Call, assumed: Assumption[]): Value {
  const boundary = boundaryOf(m);
  const { callee, self, args, known } = call;
  const by = shownName(callee.names);
  const declared = effectsOf(assumed);
  const has = (effect: keyof Effects): boolean => !!(declared[effect] || known?.[effect]);
  const effects: Effects = {
    readOnly: has("readOnly") || isPrismaCall(call),
    isQuiet: has("isQuiet"),
    neverFails: has("neverFails"),
    isDeterministic: has("isDeterministic"),
    isHarmless: has("isHarmless"),
  };
  const naming = outcomeNaming(m, call, effects);
  const ownFailure = effects.neverFails ? FALSE : m.symbol(`${naming.name} fails`, t.BOOL, naming.args);
  m.own(failureFlags).push(ownFailure, call.isMissing ?? FALSE);
  const fails = effects.neverFails ? FALSE : t.or(ownFailure, call.isMissing ?? FALSE);
  const source = assumed.some(({ signature }) => signature) ? "assumed" : (known?.source ?? "outside");
  const event: CallEvent = {
    kind: "call",
    when: m.path.term,
    at: m.at,
    callee,
    self,
    args,
    fails,
    source,
    isHarmless: effects.isHarmless,
    callbacks: [],
  };
  m.events.push(event);
  if (effects.isDeterministic) m.own(deterministicCalls).push(event);
  if (!effects.isHarmless && !effects.isDeterministic) boundary.onCall?.(event);

  const given = args.items ?? [args.at(m.fresh("k", t.INT))];
  const isInert = known?.isInert || effects.isQuiet || isPrismaCall(call);
  const callbacks: Obj[] = [];
  const reach = handOver(m, given, {
    by,
    readOnly: effects.readOnly,
    isInert,
    receiver: [self, ...knownTo(m, callee)].flat(),
    runCallback: (fn) => callbacks.push(fn),
  });
  if (!effects.readOnly) {
    changeOwnedAnswers(m, callee, given, by);
    changeLinkedObjects(m, callee, by);
  }
  const root = answerRoot(m, call, effects, reach);
  for (const fn of callbacks) {
    // A call that changes nothing itself, such as `map`, still hands a callback the parts of what it was given.
    const from = source === "built-in" || effects.readOnly ? { related: root.related, borrowed: root.borrowed } : {};
    const position = given.findIndex((arg) => arg.some(({ atom }) => atom === fn));
    const received = runCallback(m, fn, by, {
      ...from,
      isPrismaClient: /\$transaction$/.test(by) && isPrismaCall(call),
    });
    if (received && position >= 0) event.callbacks.push({ position, args: received });
  }
  if (!effects.isQuiet || callbacks.length > 0) advance(m);
  if (!effects.isQuiet && callsListeners(by.slice(by.lastIndexOf(".") + 1))) boundary.onEvent?.();

  m.at = event.at;
  m.branch(fails, () =>
    m.leave("throw", failure(m, m.symbol(`${naming.name} failure`, t.INT, naming.args), source === "passed")),
  );
  if (endsProcess(callee) && !boundary.comparing) return m.abandon();
  const place = new Place(root);
  known?.onAnswer?.(place);
  if (!root.isFresh) boundary.answers.push(place);
  if (!root.isFresh && !call.constructs && !boundary.comparing && args.items) noteLookup(m, args.items, place);
  if (!root.isFresh && !call.constructs) noteOwner(m, callee, given, place);
  if (assumed.length === 0) noteWrappedCode(m, callee);
  const trail = { names: mapGuarded(callee.names, (name) => name.result), places: always([place]) };
  event.result = withResponseKnowledge(m, call, answer(m, call, assumed, effects, trail, naming));
  if (!boundary.comparing) repeatRequestPart(m, call, event.result);
  return event.result;
}

/** A call that may do anything, but for what is known or assumed of it. */
export function callOutside(m: Machine, call: Call): Value {
  const boundary = boundaryOf(m);
  const { names } = call.callee;
  if (!call.known?.identity) {
    if (boundary.inClause) m.giveUp(`a call of \`${shownName(names)}\` in a clause`);
    meetOutside(m, `a call of \`${shownName(names)}\``);
  }
  return checkedCall(m, call, () =>
    withAssumptions(m, names, (assumed) => perform(m, withZodKnowledge(m, withPlatformKnowledge(call)), assumed)),
  );
}

/** A call of tracked code. A pattern with `in` may speak of it, and an `assume` may stand in for it. */
export function callTracked(m: Machine, call: Call, follow: () => Value): Value {
  if ((call.callee.names.size === 0 && !isAtSite(m)) || boundaryOf(m).inClause) return follow();
  const run = (assumed: Assumption[]): Value => {
    if (assumed.length > 0) return perform(m, call, assumed);
    const { callee, self, args } = call;
    m.events.push({
      kind: "call",
      when: m.path.term,
      at: m.at,
      callee,
      self,
      args,
      fails: FALSE,
      source: "tracked",
      callbacks: [],
    });
    return follow();
  };
  return checkedCall(m, call, () => withAssumptions(m, call.callee.names, run));
}
