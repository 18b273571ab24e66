// Records how an outside value was reached. Its `Trail` has two parts.
//
// Its `Name`s, such as `prisma.token.delete`, are what the spec's patterns match. Its `Place`s are positions in a tree
// of outside data, and remember whether that part has been handed to a call that may change it. After a branch a value
// may have several of each, so every one has a condition.
import type { ExportPath } from "../../../ir/syntax.js";
import * as t from "../../../solver/index.js";
import { FALSE, type Term, TRUE } from "../../../solver/index.js";
import type { Cell } from "./state.js";
import type { Obj, Value } from "./value.js";

/** The segment for a key that is computed as the code runs. */
export const COMPUTED = "[?]";
/** The segment for any element of an array. */
export const ELEMENT = "[]";

/** A dotted path such as `prisma.token.delete`. */
export class Name {
  /** Absent for tracked code, which only a pattern with `in` can match. */
  readonly segments: readonly string[] | undefined;
  readonly exported: ExportPath | undefined;
  /** It names what a call gave, and not the function that was called. */
  readonly isResult: boolean;
  /** It names a built-in that is not followed, which no pattern speaks of. */
  readonly isBuiltIn: boolean;
  private readonly members = new Map<string, Name>();
  private ofResult: Name | undefined;

  constructor(segments: readonly string[] | undefined, exported?: ExportPath, isResult = false, isBuiltIn = false) {
    this.isBuiltIn = isBuiltIn;
    this.segments = segments;
    this.exported = exported;
    this.isResult = isResult;
  }

  member(key: string): Name {
    const exported = this.exported && { ...this.exported, path: [...this.exported.path, key] };
    const name = this.members.get(key) ?? new Name(this.segments && [...this.segments, key], exported);
    this.members.set(key, name);
    return name;
  }

  get result(): Name {
    this.ofResult ??= this.isResult ? this : new Name(this.segments, this.exported, true, this.isBuiltIn);
    return this.ofResult;
  }

  get text(): string {
    return (this.segments ?? this.exported?.path ?? []).join(".").replaceAll(".[", "[");
  }
}

/** Where a tree of outside data starts. */
export interface Root {
  /**
   * `argument`: the caller passed it in. `service`: a package, a global, `this` or a module's singleton.
   * `answer`: a call gave it, or handed it to a callback. `state`: it stands for something that may have been changed.
   */
  kind: "argument" | "service" | "answer" | "state";
  /** The same in every run of the same code. */
  label: string;
  /** Orders it among objects and variables. */
  serial: number;
  /** Set if it may change at every outside call although it was never handed on: what to blame for that. */
  changedBy?: string;
  /** It may be, or hold, what lies at these places and these objects. */
  related?: Place[];
  borrowed?: Obj[];
  /** The answers to the same call, any of which may be this very one. */
  twins?: Place[];
  /** The code has awaited it, so it is taken for a copy, and not for a part of the object that gave it. */
  wasAwaited?: boolean;
  /** What calling it may change, although the call is not handed that. */
  knows?: Value[];
  /** It stands for a variable or an object of a module, which other code may have changed. */
  moduleState?: "cell" | "object";
  /** Nothing else knows it, as with a row from a database. */
  isFresh?: boolean;
  /** It is what a query of a Prisma client gave. */
  isPrismaAnswer?: boolean;
  isPrismaClient?: boolean;
  /** It is a package's export or a host global. */
  isImport?: boolean;
  /** The spec says that it never changes. */
  isConstant?: boolean;
  /** It came from a call that is assumed never to fail. */
  neverRejects?: boolean;
  /** Tracked code that it may hold. */
  code?: unknown[];
  /** It may be an object that the function itself still changes, so it cannot be read. */
  isUnreadable?: boolean;
}

/** A position in a tree of outside data. Handing it on lets everything below it change. */
export class Place {
  readonly root: Root;
  readonly parent: Place | undefined;
  readonly key: string;
  readonly children: Map<string, Place> = new Map();
  /** Set once some path has handed it on. */
  exposure: Exposure | undefined;

  constructor(root: Root, parent?: Place, key = "") {
    this.root = root;
    this.parent = parent;
    this.key = key;
  }

  child(key: string): Place {
    const place = this.children.get(key) ?? new Place(this.root, this, key);
    this.children.set(key, place);
    return place;
  }

  get label(): string {
    return this.parent ? `${this.parent.label}.${this.key}` : this.root.label;
  }

  /** The keys that lead to it from its root. */
  get keys(): string[] {
    return this.parent ? [...this.parent.keys, this.key] : [];
  }

  /** The places that may be this very one. A computed key may be any key. */
  get equivalents(): Place[] {
    if (!this.parent) return [this];
    const mayBeSame = ({ key }: Place): boolean => key === this.key || key === COMPUTED || this.key === COMPUTED;
    return this.parent.equivalents.flatMap(({ children }) => [...children.values()].filter(mayBeSame));
  }

  /** The places that may be this one, or hold it. */
  get holders(): Place[] {
    return [...this.equivalents, ...(this.parent?.holders ?? [])];
  }

  /** All the places below this one that the run has met. */
  get descendants(): Place[] {
    return [...this.children.values()].flatMap((child) => [child, ...child.descendants]);
  }
}

/** The record of something that the outside can reach. */
export interface Exposure {
  /** Undefined while it is private. After that, the time at which its contents were last known. */
  since: Cell;
  /** The name of the first call that it was handed to. */
  by: string;
  /** It was handed on as an argument, and not just as the receiver of a method. */
  wasArgument?: boolean;
}

/** Each item applies when its condition holds. */
export type Guarded<T> = ReadonlyMap<T, Term>;

export interface Trail {
  /** The first is the one that messages use. */
  names: Guarded<Name>;
  places: Guarded<Place>;
}

export const always = <T>(items: readonly T[]): Guarded<T> => new Map(items.map((item) => [item, TRUE]));

export function mapGuarded<T>(items: Guarded<T>, change: (item: T) => T): Guarded<T> {
  return unite([...items].map(([item, when]) => new Map([[change(item), when]])));
}

export function unite<T>(all: readonly Guarded<T>[]): Guarded<T> {
  const united = new Map<T, Term>();
  for (const items of all) for (const [item, when] of items) united.set(item, t.or(united.get(item) ?? FALSE, when));
  return united;
}

/** The condition under which some item passes a test. */
export function some<T>(items: Guarded<T>, test: (item: T) => Term | boolean): Term {
  const passes = (item: T): Term => {
    const result = test(item);
    return typeof result === "boolean" ? t.bool(result) : result;
  };
  return t.anyOf([...items].map(([item, when]) => t.and(when, passes(item))));
}

export const trailFrom = (root: Root, names: readonly Name[] = []): Trail => ({
  names: always(names),
  places: always([new Place(root)]),
});

export function stepInto({ names, places }: Trail, key: string): Trail {
  return {
    names: mapGuarded(names, (name) => name.member(key)),
    places: mapGuarded(places, (place) => place.child(key)),
  };
}

function mergeGuarded<T>(test: Term, yes: Guarded<T>, no: Guarded<T>): Guarded<T> {
  const items = new Set([...yes.keys(), ...no.keys()]);
  return new Map([...items].map((item) => [item, t.ite(test, yes.get(item) ?? FALSE, no.get(item) ?? FALSE)]));
}

export function mergeTrails(test: Term, yes: Trail, no: Trail): Trail {
  return { names: mergeGuarded(test, yes.names, no.names), places: mergeGuarded(test, yes.places, no.places) };
}

export const rootsOf = (trail: Trail | undefined): Root[] => [...(trail?.places.keys() ?? [])].map(({ root }) => root);

export const shownName = (names: Guarded<Name>): string => [...names.keys()][0]?.text || "an outside function";
