// Turns a Z3 model into a script for the sandbox: what each outside call returns, and what each imported value holds.
// With it, a counterexample can be replayed against stand-ins. It reads in two phases, as `value-reader.ts` explains.
import { printPattern } from "../../../ir/print.js";
import type { Script, ScriptedCall } from "../../../ir/script.js";
import { patternKey, SCRIPTED_FAILURE } from "../../../ir/script.js";
import type { SkippedCode } from "../../../ir/syntax.js";
import * as t from "../../../solver/index.js";
import { clockReadings } from "../builtins/date-and-console.js";
import { outsideBindings } from "../language/modules.js";
import { settlementOf } from "../language/promises.js";
import { arrayView, isArray, usedAs } from "../outside/array-views.js";
import { typedPlaces } from "../outside/assumed-constants.js";
import { boundaryOf } from "../outside/boundary.js";
import { currentVersion } from "../outside/contents.js";
import { patternsInClauses } from "../outside/hidden-calls.js";
import { memberOf } from "../outside/members.js";
import { whenMatched } from "../outside/names.js";
import { services } from "../outside/services.js";
import { atomOf, numberOf } from "../outside/values.js";
import type { CallEvent, Machine } from "../state/machine.js";
import { COMPUTED, ELEMENT, type Name, type Place, shownName, type Trail } from "../state/trail.js";
import type { Obj, Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { keysAsked } from "./fresh.js";
import type { Model, Read, Reading } from "./value-reader.js";

const MAX_MEMBERS = 24;
const MAX_COMPUTED_KEYS = 3;
const MAX_DEPTH = 7;
const MAX_SCRIPTED_CALLS = 200;

/** The source of a settled promise, such as `Promise.resolve(1)`. Its groups are `resolve` or `reject`, and the value. */
const SETTLED_PROMISE = /^Promise\.(resolve|reject)\((.*)\)$/s;

/** How a call that does not throw ends, given the source of its result. */
function outcomeOf(result: string, isAsync: boolean): Pick<ScriptedCall, "outcome" | "value"> {
  const [, method, settled] = SETTLED_PROMISE.exec(result) ?? [];
  const value = settled ?? result;
  if (method === "reject") return { outcome: "rejects", value };
  return { outcome: method || isAsync ? "resolves" : "returns", value };
}

/** The pattern by which an `assume` would name a call. */
function patternFor(name: Name | undefined): string {
  const segments = name?.segments ?? [];
  const { module, path = [] } = name?.exported ?? {};
  if (module && path.length > 0 && !path.includes(COMPUTED) && !path.includes(ELEMENT))
    return printPattern({ text: path.join("."), module });
  const start = segments.findLastIndex((segment) => [COMPUTED, ELEMENT, "this"].includes(segment)) + 1;
  return printPattern({ text: segments.slice(start).join(".") || "*" });
}

/** The caller chooses what is passed in and what `this` holds. All else is up to a package. */
const isChosenByCaller = ({ root }: Place): boolean => root.kind === "argument" || root.label.startsWith("this");

export class ScriptReader {
  private readonly m: Machine;
  private readonly reading: Reading;
  /** The calls that a stand-in answers. The others are real code, which a replay runs. */
  private readonly calls: CallEvent[];

  constructor(m: Machine, reading: Reading, events: readonly CallEvent[]) {
    this.m = m;
    this.reading = reading;
    const isScripted = ({ source, callee }: CallEvent): boolean =>
      source === "passed"
        ? this.isSpokenOf(callee)
        : source !== "built-in" && source !== "tracked" && callee.places.size > 0;
    this.calls = events.filter(isScripted).slice(0, MAX_SCRIPTED_CALLS);
  }

  /** Whether some clause of the spec has a pattern that may match this callee. */
  isSpokenOf({ names }: Trail): boolean {
    return patternsInClauses(this.m).some((pattern) => whenMatched(pattern, names) !== t.FALSE);
  }

  private placeIn({ places }: Trail): (model: Model) => Place | undefined {
    const options = [...places].map(([place, when]) => ({ place, when: this.reading.ask(when) }));
    return (model) => (options.find(({ when }) => when(model)) ?? options[0])?.place;
  }

  /** Whether the model's run calls what lies at one of these places, or with `below`, something inside it. */
  private isCalled(places: Trail["places"], below: boolean): (model: Model) => boolean {
    const isAt = (place: Place | undefined): boolean => !!place && places.has(place);
    const isInside = (place: Place | undefined): boolean => !!place && (isAt(place.parent) || isInside(place.parent));
    const relevant = this.calls
      .filter(({ callee }) => [...callee.places.keys()].some(below ? isInside : isAt))
      .map(({ when, callee }) => ({ when: this.reading.ask(when), place: this.placeIn(callee) }));
    return (model) => relevant.some(({ when, place }) => when(model) && (below ? isInside : isAt)(place(model)));
  }

  standIn(trail: Trail): Read {
    const place = this.placeIn(trail);
    return (model) => `standIn(${JSON.stringify(place(model)?.label ?? "")})`;
  }

  /** The properties that the run read from an outside value, each as `key: value`. */
  private members(outside: Outside, depth: number): (model: Model) => string[] {
    const { m, reading } = this;
    const names = [...outside.trail.places.keys()].flatMap(({ children }) => [...children.keys()]);
    const object = currentVersion(m, atomOf(outside, "object") as Obj);
    const asked = names.includes(COMPUTED) && object.initial ? keysAsked(m, object.initial.props) : [];
    const computed = asked.map(({ key }) => key).filter((key) => key.kind === "string" && v.nameOf(key) === undefined);
    const named = [...new Set(names)].filter((name) => name !== COMPUTED && name !== ELEMENT).map(v.textAtom);
    const slots = [...named.slice(0, MAX_MEMBERS), ...computed.slice(0, MAX_COMPUTED_KEYS)].map((key) => {
      const { present, value } = memberOf(m, outside, key);
      return { key: reading.key(key), present: reading.ask(present), held: reading.value(value, depth + 1) };
    });
    return (model) =>
      slots
        .filter(({ present, held }) => held(model) !== "undefined" || present(model))
        .map(({ key, held }) => `${key(model)}: ${held(model)}`);
  }

  /** An outside value. `primitive` reads it where the model makes it no object. */
  outside(outside: Outside, cases: Value, primitive: Read, depth: number): Read {
    const { m, reading } = this;
    const { trail } = outside;
    const typed = [...trail.places.keys()].map((place) => m.own(typedPlaces).get(place)).find(Boolean);
    if (typed) return reading.value(typed, depth);
    const isObject = reading.ask(v.holds(cases, v.isObject));
    const isFunction = reading.ask(v.holds(cases, v.isCallable));
    if (depth > MAX_DEPTH || reading.isFull()) return (model) => (isObject(model) ? "{}" : primitive(model));
    const uses = new Set([...trail.places.keys()].flatMap((place) => [...(m.own(usedAs).get(place) ?? [])]));
    const promise =
      uses.has("promise") && !outside.isAwaited && !outside.prototype ? this.promise(outside, depth) : undefined;
    const items = uses.has("array") ? reading.list(arrayView(m, outside), depth) : undefined;
    const time = uses.has("date") ? reading.value(v.number(numberOf(m, outside.id)), depth) : undefined;
    const isList = reading.ask(isArray(m, atomOf(outside, "object")));
    const members = this.members(outside, depth);
    const isCalled = this.isCalled(trail.places, false);
    const holdsCallee = this.isCalled(trail.places, true);
    const standIn = this.standIn(trail);
    return (model) => {
      const settled = promise?.(model);
      if (settled) return `Promise.${settled.outcome === "rejects" ? "reject" : "resolve"}(${settled.value})`;
      if (!isObject(model) && !isCalled(model) && !holdsCallee(model)) return primitive(model);
      const shown = members(model);
      const data = shown.length > 0 ? `{ ${shown.join(", ")} }` : "{}";
      const withMembers = (base: string): string => (shown.length > 0 ? `Object.assign(${base}, ${data})` : base);
      if (isCalled(model)) return withMembers(standIn(model));
      if (isFunction(model) && !holdsCallee(model)) return withMembers("() => {}");
      if (time) return `new Date(${time(model)})`;
      const hasNoMembers = shown.length === 0;
      const isWrittenAsArray = items ? hasNoMembers || isList(model) : hasNoMembers && isList(model);
      return isWrittenAsArray ? withMembers(items?.(model) ?? "[]") : data;
    };
  }

  private promise(
    outside: Outside,
    depth: number,
  ): (model: Model) => Pick<ScriptedCall, "outcome" | "value"> | undefined {
    const { isPromise, rejects, value } = settlementOf(this.m, outside);
    const isOne = this.reading.ask(isPromise);
    const fails = this.reading.ask(rejects);
    const settled = this.reading.value(value.cases, depth);
    return (model) => {
      if (!isOne(model)) return undefined;
      return fails(model)
        ? { outcome: "rejects", value: SCRIPTED_FAILURE }
        : { outcome: "resolves", value: settled(model) };
    };
  }

  private call(event: CallEvent): (model: Model) => ScriptedCall[] {
    const { m, reading } = this;
    const { callee, source } = event;
    const isFixed = source !== "outside" || [...callee.places.keys()].every(isChosenByCaller);
    const read = () => ({
      fails: reading.ask(event.fails),
      result: reading.value(event.result ?? v.UNDEFINED, 0),
      callbacks: event.callbacks.map(({ position, args }) => ({
        position,
        args: args.map((arg) => reading.value(arg, 1)),
      })),
    });
    const { fails, result, callbacks } = isFixed ? read() : reading.loosely(read);
    const { when, place, matched } = reading.loosely(() => ({
      when: reading.ask(event.when),
      place: this.placeIn(callee),
      matched: patternsInClauses(m).map((pattern) => ({
        pattern,
        when: reading.ask(whenMatched(pattern, callee.names)),
      })),
    }));
    // A guard that has to be awaited is asynchronous, even in a run that forgets to wait for it.
    const guards = boundaryOf(m).rules.flatMap(({ after }) => after);
    const isAwaitedBySpec = guards.some(
      ({ awaited, pattern }) => awaited && whenMatched(pattern, callee.names) === t.TRUE,
    );
    return (model) => {
      if (!when(model)) return [];
      const returned = outcomeOf(result(model), isAwaitedBySpec);
      const call: ScriptedCall = {
        standIn: place(model)?.label ?? "",
        name: shownName(callee.names),
        pattern: patternFor([...callee.names.keys()][0]),
        matches: matched.filter((each) => each.when(model)).map(({ pattern }) => patternKey(pattern)),
        ...(fails(model) ? { outcome: "throws", value: SCRIPTED_FAILURE } : returned),
        callbacks: callbacks.map(({ position, args }) => ({ position, args: args.map((arg) => arg(model)) })),
        isOpen: !isFixed,
        isHarmless: event.isHarmless,
        unfollowed: (place(model)?.root.code?.[0] as { skipped?: SkippedCode } | undefined)?.skipped?.what,
      };
      return [call];
    };
  }

  /** The tracked functions that patterns speak of, each under the name by which a replay can watch it. */
  private watched(events: readonly CallEvent[]): Pick<Script, "watched" | "isPartial"> {
    const { m } = this;
    const script: Pick<Script, "watched" | "isPartial"> = { watched: {} };
    const tracked = events.filter(({ callee }) => callee.places.size === 0 && this.isSpokenOf(callee));
    for (const { callee } of tracked) {
      const name = shownName(callee.names);
      const key = name.startsWith("console.") ? name : this.bindingOf(callee);
      const matches = patternsInClauses(m)
        .filter((pattern) => whenMatched(pattern, callee.names) === t.TRUE)
        .map(patternKey);
      if (key === undefined) script.isPartial = true;
      else script.watched[key] = { name, matches };
    }
    return script;
  }

  /** The id of the top-level name that a module exports under one of a callee's names. */
  private bindingOf({ names }: Trail): string | undefined {
    const paths = [...names.keys()].map(({ exported }) => `${exported?.module}#${exported?.path}`);
    for (const [id, { exportedAs }] of Object.entries(boundaryOf(this.m).program?.bindings ?? {}))
      if (exportedAs?.some(({ module, path }) => paths.includes(`${module}#${path}`))) return id;
    return undefined;
  }

  /** Returns nothing if the run never met the outside. */
  script(events: readonly CallEvent[]): (model: Model) => Script | undefined {
    const { m, reading } = this;
    const imported = [...m.own(services)].filter(([, { trail }]) =>
      [...trail.places.keys()].every(({ root }) => root.isImport),
    );
    const supplied = [...imported.map(([key, { cases }]) => [key, cases] as const), ...m.own(outsideBindings)];
    const values = reading.loosely(() => supplied.map(([key, value]) => ({ key, read: reading.value(value, 0) })));
    const calls = this.calls.map((event) => this.call(event));
    const clock = m
      .own(clockReadings)
      .map(({ when, value }) => ({ when: reading.ask(when), read: reading.value(value, 0) }));
    const watched = this.watched(events);
    if (values.length + calls.length + clock.length + Object.keys(watched.watched).length === 0) return () => undefined;
    return (model) => ({
      ...watched,
      values: Object.fromEntries(values.map(({ key, read }) => [key, read(model)])),
      calls: calls.flatMap((call) => call(model)),
      clock: clock.filter(({ when }) => when(model)).map(({ read }) => Number(read(model))),
    });
  }
}
