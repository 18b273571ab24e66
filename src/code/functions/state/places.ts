// The data of the points-to analysis: abstract objects (`Place`), and the `Heap` that records what each holds and where
// it may be written.
//
// Every set only grows, which is why the analysis ends. `flow.ts` has an example.
import { charge, stopIfOutOfWork } from "../../../base/platform/work.js";
import type { Span } from "../../../ir/span.js";
import { remembered } from "../../resolve/files.js";
import { BUILT_IN, GLOBAL_OBJECT } from "../search/patch-signs.js";

/** The objects that a value may be. A primitive is none. */
export type Places = ReadonlySet<Place>;
export const NONE: Places = new Set();

/** All the objects that one piece of syntax makes in one context, or one built-in. */
export class Place {
  readonly kind: "data" | "map" | "function" | "class" | "global" | "unknown";
  /** A global's dotted name, by segments; `?` is a segment that is not known. */
  readonly path: string[];
  readonly named: Map<string, Set<Place>> = new Map();
  /** What it holds under keys that are not known. */
  readonly others: Set<Place> = new Set();
  /** It may have keys that are not known, even if they hold no objects. */
  computed = false;
  /** The first place at which it may be written. */
  changedAt?: Span;
  /** The first place at which each key may be written; `undefined` stands for any key. */
  readonly writes: Map<string | undefined, Span> = new Map();
  frozen = false;
  /** An enum, a class or a built-in: like a function, it is not patched by code that merely holds it. */
  isDefinition: boolean;
  /** Where code that is not analysed gets hold of it, and so of all that it holds. */
  escapedAt?: Span;
  /** An array or a collection: its methods are the standard ones. */
  isCollection = false;
  /** A regular expression that remembers where it matched. */
  regex = false;
  /**
   * The top-level statement that makes it. Writes by that same statement count as initialisation, and not as changes.
   */
  madeBy?: object;
  /** A function's parameters, receiver and results. */
  readonly inputs: Set<Place>[] = [];
  readonly receiver: Set<Place> = new Set();
  readonly results: Set<Place> = new Set();
  /** The top-level statements that call a function as they run; `undefined` stands for a call at any other time. */
  readonly callers: Set<object | undefined> = new Set();
  /** A function or a class made inside a function, which may keep variables of its own. */
  closure = false;

  constructor(kind: Place["kind"], path: string[] = []) {
    this.kind = kind;
    this.path = path;
    this.isDefinition = kind === "global";
  }

  held(): Place[] {
    const held = [...this.others];
    for (const places of this.named.values()) for (const place of places) held.push(place);
    return held;
  }

  /** A place at which this key may be written. */
  writeOf(key: string): Span | undefined {
    return this.writes.get(key) ?? this.writes.get(undefined);
  }
}

/** One copy of some code. A top-level function has one for each call that is followed apart from the others. */
export class CallContext {
  readonly places: Map<unknown, Place> = new Map();
  /** The variables of each scope, by the syntax that opens it. */
  readonly scopes: Map<unknown, Map<string, Set<Place>>> = new Map();
}

/** Where the code under analysis runs. */
export interface Moment {
  context: CallContext;
  /** The top-level statement that it is a part of running, unless it may run later. */
  loading?: object;
}

export interface Patch {
  path: string[];
  at: Span;
}

const MAX_ANALYSIS_STEPS = 5_000_000;
const WORK_PER_STEP = 1;
/** Steps are charged to the budget in batches, since charging takes longer than a step. */
const STEPS_CHARGED_AT_ONCE = 2000;

export class TooMuchCode extends Error {}

/** Whether a dotted name is a part of the standard library that is worth telling apart from any other object. */
function isStandard([root, ...keys]: string[]): boolean {
  if (root === undefined || root === "?") return keys.length === 0 || keys.join() === "prototype";
  if (!BUILT_IN.test(root)) return false;
  const [first, second, third, ...more] = keys;
  if (first === "prototype") return more.length === 0 && (third ?? "call") === "call" && second !== "?";
  return second === undefined && first !== "?";
}

export class Heap {
  /** Whether anything has been learnt since this was last cleared. */
  grown = false;
  /** Until it is set, an empty set may only be one that has not been filled yet. */
  isComplete = false;
  readonly root: CallContext = new CallContext();
  now: Moment = { context: this.root };
  readonly #unknown = new Place("unknown");
  readonly unknown: Places = new Set([this.#unknown]);
  /** What `.constructor` may lead to. */
  readonly anyClass: Place = new Place("class");
  /** Writes to the standard library or to other globals. */
  readonly patches: Map<string, Patch> = new Map();
  /** Each piece of syntax that makes objects, with those objects in every context. */
  readonly sites: Map<unknown, Place[]> = new Map();
  #steps = 0;
  #charged = 0;

  /** The place that stands for all that a piece of syntax makes in one context. */
  placeFor(site: unknown, kind: Place["kind"], moment: Moment = this.now, path?: string[]): Place {
    return remembered(moment.context.places, site, () => {
      const place = new Place(kind, path);
      place.madeBy = moment.loading;
      remembered(this.sites, site, () => []).push(place);
      return place;
    });
  }

  global(written: string[]): Place {
    const path = GLOBAL_OBJECT.test(written[0] ?? "") ? written.slice(1) : written;
    return isStandard(path) ? this.placeFor(path.join("."), "global", { context: this.root }, path) : this.#unknown;
  }

  isUnknown(places: Places): boolean {
    return places.has(this.#unknown);
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_ANALYSIS_STEPS) throw new TooMuchCode();
    if (this.#steps - this.#charged < STEPS_CHARGED_AT_ONCE) return;
    charge((this.#steps - this.#charged) * WORK_PER_STEP);
    this.#charged = this.#steps;
    stopIfOutOfWork();
  }

  /** Data that has escaped is like any unknown object, and passing it on as one keeps the sets small. */
  add(into: Set<Place>, places: Iterable<Place>): void {
    const size = into.size;
    for (const place of places) {
      this.spend(1);
      if (into.has(place)) continue;
      const isLost = place.escapedAt && place.changedAt && !place.isDefinition && place.kind !== "function";
      into.add(isLost ? this.#unknown : place);
    }
    this.grown ||= into.size > size;
  }

  /** Adds to what an object holds under a key. `undefined` stands for any key. */
  hold(holder: Place, key: string | undefined, places: Iterable<Place>): void {
    this.grown ||= key === undefined ? !holder.computed : !holder.named.has(key);
    holder.computed ||= key === undefined;
    this.add(key === undefined ? holder.others : remembered(holder.named, key, () => new Set()), places);
    if (holder.escapedAt) this.escape(places, holder.escapedAt);
  }

  /** Makes an object hold what others do, each under its key, but for the keys that are `omitted`. */
  copy(holder: Place, sources: Places, omitted: (string | undefined)[] = []): void {
    for (const source of sources) {
      for (const [key, held] of source.named) if (!omitted.includes(key)) this.hold(holder, key, held);
      if (source.computed) this.hold(holder, undefined, source.others);
      if (source.changedAt || source.kind === "unknown" || source.kind === "global")
        this.hold(holder, undefined, this.unknown);
    }
  }

  /** What these objects may hold under a key. `undefined` stands for any key. */
  read(objects: Iterable<Place>, key: string | undefined): Places {
    const found = new Set<Place>();
    for (const object of objects) {
      const held = key === undefined ? object.held() : [...(object.named.get(key) ?? []), ...object.others];
      this.spend(1 + held.length);
      if (object.kind === "global") found.add(this.global([...object.path, key ?? "?"]));
      else if (key === "prototype" && object.kind !== "unknown") found.add(object);
      else if (key === "constructor") found.add(this.anyClass);
      if (key === "__proto__" || (object === this.anyClass && key === "prototype"))
        found.add(this.global(["?", "prototype"]));
      if ((key === "length" || key === "size") && object.isCollection) continue;
      for (const place of held) found.add(place);
      if (object.kind === "unknown" || object.changedAt) found.add(this.#unknown);
    }
    return found;
  }

  /** Puts values into objects. With no object in sight, it is not known where they go. */
  store(objects: Places, key: string | undefined, values: Places, at: Span): void {
    if (objects.size === 0 && this.isComplete) this.escape(values, at);
    for (const object of objects) {
      if (object.kind === "global" || object.kind === "unknown" || object === this.anyClass) this.escape(values, at);
      else this.hold(object, key, values);
      if (object.madeBy === undefined || object.madeBy !== this.now.loading) this.write([object], key, at);
    }
  }

  /** Notes that a key of these objects may be written after they were made. */
  write(objects: Iterable<Place>, written: string | undefined, at: Span): void {
    for (const object of objects) {
      // Setting the length of a list drops its items.
      const key = written === "length" && object.isCollection ? undefined : written;
      if (object.kind === "global") {
        const path = [...object.path, key ?? "?"];
        if (!this.patches.has(path.join("."))) this.patches.set(path.join("."), { path, at });
      } else if (!object.frozen && !object.writes.has(key) && object.kind !== "unknown") {
        object.changedAt ??= at;
        object.writes.set(key, at);
        this.grown = true;
      }
    }
  }

  /**
   * Records that code which is not analysed gets these. It may change any data among them, but is assumed not to patch
   * functions, classes or built-ins.
   */
  escape(places: Iterable<Place>, at: Span): void {
    const reached = new Set(places);
    for (const place of reached) {
      if (place.kind === "global" || place.kind === "unknown" || place === this.anyClass) continue;
      this.spend(1);
      if (place.escapedAt) continue;
      place.escapedAt = at;
      this.grown = true;
      if (place.kind !== "function" && !place.isDefinition) this.write([place], undefined, at);
      for (const next of [...place.held(), ...place.results]) reached.add(next);
    }
  }

  /**
   * Records that other code can reach these, and so may call the functions among them. Its writes are found when that
   * code is analysed.
   */
  publish(places: Iterable<Place>, at: Span): void {
    for (const place of reachableFrom(places)) if (place.kind === "function") this.escape([place], at);
  }
}

/** These, and all that they hold at any depth. */
export function reachableFrom(places: Iterable<Place>): Set<Place> {
  const reached = new Set(places);
  for (const place of reached) for (const next of place.held()) reached.add(next);
  return reached;
}

export function union(...sets: Iterable<Place>[]): Places {
  const all = new Set<Place>();
  for (const places of sets) for (const place of places) all.add(place);
  return all;
}
