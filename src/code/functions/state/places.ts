// The objects that a points-to analysis tells apart, and what can happen to them. Every set only grows.
import type { Span } from "../../../ir/span.js";

/** The objects that a value may be. A primitive is none. */
export type Places = ReadonlySet<Place>;
export const NONE: Places = new Set();

/** All the objects that one piece of syntax makes, or one built-in. */
export class Place {
  readonly named: Map<string, Set<Place>> = new Map();
  /** What it holds under keys that are not known. */
  readonly others: Set<Place> = new Set();
  /** The first place at which it may be written. */
  changedAt?: Span;
  frozen = false;
  /** An enum, or a class with no static fields: like a function, it is not patched by code that merely holds it. */
  sturdy = false;
  /** Where code that is not analysed gets hold of it, and so of all that it holds. */
  escapedAt?: Span;
  /** An array or a collection: its methods are the standard ones. */
  indexed = false;
  /** A regular expression that remembers where it matched. */
  regex = false;
  /** A function's parameters, receiver and results. */
  readonly inputs: Set<Place>[] = [];
  readonly receiver: Set<Place> = new Set();
  readonly results: Set<Place> = new Set();
  /** A function or a class made inside a function, which may keep variables of its own. */
  closure = false;

  constructor(
    readonly kind: "data" | "map" | "function" | "class" | "global" | "unknown",
    /** A global's dotted name, by segments; `?` is a segment that is not known. */
    readonly path: string[] = [],
  ) {}

  held(): Place[] {
    return [...this.others, ...[...this.named.values()].flatMap((places) => [...places])];
  }
}

export interface Patch {
  path: string[];
  at: Span;
}

export const MAX_ANALYSIS_STEPS = 5_000_000;

export class TooMuchCode extends Error {}

const GLOBAL_OBJECT = /^(globalThis|window|global|self)$/;
const STANDARD =
  /^(?:Math|Number|String|Boolean|BigInt|Symbol|Object|Array|Function|Map|Set|Weak\w+|Promise|RegExp|Date|JSON|Reflect|\w*Error|\w+\d+(?:Clamped)?Array|console|parse(?:Int|Float)|is(?:NaN|Finite)|(?:en|de)codeURI\w*|structuredClone)$/;

/** Whether a dotted name is a part of the standard library that is worth telling apart from any other object. */
function isStandard([root, ...keys]: string[]): boolean {
  if (root === undefined || root === "?") return keys.length === 0 || keys.join() === "prototype";
  if (!STANDARD.test(root)) return false;
  const [first, second, third, ...more] = keys;
  if (first === "prototype") return more.length === 0 && (third ?? "call") === "call" && second !== "?";
  return second === undefined && first !== "?";
}

export class Heap {
  /** Whether anything has been learnt since this was last cleared. */
  grown = false;
  /** Until it is set, an empty set may only be one that has not been filled yet. */
  settled = false;
  readonly #unknown = new Place("unknown");
  readonly unknown: Places = new Set([this.#unknown]);
  /** What `.constructor` may lead to. */
  readonly anyClass: Place = new Place("class");
  /** Writes to the standard library or to other globals. */
  readonly patches: Map<string, Patch> = new Map();
  #steps = 0;
  readonly #made = new Map<unknown, Place>();

  made(site: unknown, kind: Place["kind"], path?: string[]): Place {
    const place = this.#made.get(site) ?? new Place(kind, path);
    this.#made.set(site, place);
    return place;
  }

  /** Each piece of syntax that makes objects, with those objects. */
  get sites(): ReadonlyMap<unknown, Place> {
    return this.#made;
  }

  global(written: string[]): Place {
    const path = GLOBAL_OBJECT.test(written[0] ?? "") ? written.slice(1) : written;
    return isStandard(path) ? this.made(path.join("."), "global", path) : this.#unknown;
  }

  spend(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MAX_ANALYSIS_STEPS) throw new TooMuchCode();
  }

  /** Data that has escaped is like any unknown object, and passing it on as one keeps the sets small. */
  add(into: Set<Place>, places: Iterable<Place>): void {
    const size = into.size;
    for (const place of places) {
      this.spend(1);
      if (!into.has(place))
        into.add(
          place.escapedAt && place.changedAt && place.kind !== "function" && place.kind !== "class"
            ? this.#unknown
            : place,
        );
    }
    this.grown ||= into.size > size;
  }

  hold(holder: Place, key: string | undefined, places: Iterable<Place>): void {
    if (key !== undefined && !holder.named.has(key)) holder.named.set(key, new Set());
    this.add((key !== undefined && holder.named.get(key)) || holder.others, places);
    if (holder.escapedAt) this.escape(places, holder.escapedAt);
  }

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
      if ((key === "length" || key === "size") && object.indexed) continue;
      for (const place of object.kind === "unknown" || object.changedAt ? [...held, ...this.unknown] : held)
        found.add(place);
    }
    return found;
  }

  write(objects: Iterable<Place>, key: string | undefined, at: Span): void {
    for (const object of objects) {
      if (object.kind === "global") {
        const path = [...object.path, key ?? "?"];
        if (!this.patches.has(path.join("."))) this.patches.set(path.join("."), { path, at });
      } else if (!object.frozen && !object.changedAt && object.kind !== "unknown") {
        object.changedAt = at;
        this.grown = true;
      }
    }
  }

  /** Code that is not analysed gets these, and may do anything to them but patch a function or a built-in. */
  escape(places: Iterable<Place>, at: Span): void {
    const reached = new Set(places);
    for (const place of reached) {
      if (place.kind === "global" || place.kind === "unknown" || place === this.anyClass) continue;
      this.spend(1);
      if (place.escapedAt) continue;
      place.escapedAt = at;
      this.grown = true;
      if (place.kind !== "function" && !place.sturdy) this.write([place], undefined, at);
      for (const next of [...place.held(), ...place.results]) reached.add(next);
    }
  }

  /** Other modules can reach these: they may call the functions among them. What they write is judged where they do. */
  publish(places: Iterable<Place>, at: Span): void {
    for (const place of closure(places)) if (place.kind === "function") this.escape([place], at);
  }
}

/** These, and all that they hold at any depth. */
export function closure(places: Iterable<Place>): Set<Place> {
  const reached = new Set(places);
  for (const place of reached) for (const next of place.held()) reached.add(next);
  return reached;
}

export function union(...sets: Iterable<Place>[]): Places {
  const all = new Set<Place>();
  for (const places of sets) for (const place of places) all.add(place);
  return all;
}
