// The abstract values of the usage analysis: those that come from outside, and those that the code makes itself.
//
// `usage.ts` explains the idea.
import type { Fn } from "../../../ir/syntax.js";
import { SETTLED, type Shape, type Use } from "../../../ir/usage.js";

const MAX_DEPTH = 14;
const MAX_CONSTANTS = 12;
const MAX_SET_SIZE = 16;

export type Constant = string | number | boolean | null | undefined;
export type Version = "before" | "after";

/** An access path from outside, such as the `team` member of what a call gives. */
export class OutsideValue {
  readonly uses: Set<Use> = new Set();
  readonly constants: Set<string | number | boolean> = new Set();
  readonly fragments: Set<string> = new Set();
  readonly peers: Set<OutsideValue> = new Set();
  readonly callers: Set<Version> = new Set();
  readonly members: Map<string, OutsideValue> = new Map();
  /** What the code itself puts in this place, as it does with a cache on `globalThis`. */
  readonly stored: ValueSet = new Set();

  constructor(readonly path: readonly string[]) {}

  get key(): string {
    return this.path.at(-1) ?? "";
  }

  get isArgument(): boolean {
    return this.path[0]?.startsWith("argument:") === true;
  }

  /** Nothing past the limit, where a recursion would go on for ever. */
  member(key: string): OutsideValue | undefined {
    if (this.path.length > MAX_DEPTH) return undefined;
    const member = this.members.get(key) ?? new OutsideValue([...this.path, key]);
    this.members.set(key, member);
    return member;
  }

  compareWith(constant: Constant): void {
    if (constant === null) this.uses.add("null");
    else if (constant === undefined) this.uses.add("undefined");
    else if (this.constants.size < MAX_CONSTANTS) this.constants.add(constant);
  }

  toShape(): Shape {
    const [caller] = this.callers;
    // What a call gives may be a promise if it is returned, but not if it is used as data too.
    const isData = this.constants.size > 0 || [...this.uses].some((use) => use !== "dropped");
    // Code also awaits what may or may not be a promise, and no promise is used as text.
    const isPromise = !isData || (this.uses.has("awaited") && !this.uses.has("string"));
    const members = [...this.members].filter(([key]) => key !== SETTLED || isPromise);
    return {
      uses: [...this.uses],
      constants: [...this.constants],
      fragments: [...this.fragments],
      peers: [...this.peers].map(({ path }) => path.map((key) => key.replace(/^argument:/, ""))),
      members: members.map(([key, member]) => [key, member.toShape()]),
      onlyIn: this.callers.size === 1 ? caller : undefined,
    };
  }
}

/** A value that the code makes itself. */
export class OwnValue {
  readonly holds: Map<string, ValueSet> = new Map();
  /** What was spread into it, or what it inherits from. */
  readonly sources: ValueSet = new Set();
  constant?: { value: Constant };
  /** `owner` names the variables that it can see. */
  code?: { fn: Fn; owner: string };
  /** Of a class. */
  instance?: OwnValue;

  slot(key: string): ValueSet {
    const set = this.holds.get(key) ?? new Set();
    this.holds.set(key, set);
    return set;
  }
}

/** All that an expression may stand for. */
export type ValueSet = Set<OutsideValue | OwnValue>;

export function addAll(into: ValueSet, from: Iterable<OutsideValue | OwnValue | undefined>): ValueSet {
  for (const value of from) if (value && into.size < MAX_SET_SIZE) into.add(value);
  return into;
}

export const setOf = (...values: (OutsideValue | OwnValue | undefined)[]): ValueSet => addAll(new Set(), values);
export const unionOf = (sets: ValueSet[]): ValueSet =>
  sets.reduce((all: ValueSet, each) => addAll(all, each), new Set());
export const outsideIn = (set: ValueSet): OutsideValue[] => [...set].filter((value) => value instanceof OutsideValue);
export const ownIn = (set: ValueSet): OwnValue[] => [...set].filter((value) => value instanceof OwnValue);

export function noteUse(set: ValueSet | undefined, use: Use): void {
  for (const value of set ? outsideIn(set) : []) value.uses.add(use);
}

export const constantsOf = (set: ValueSet): Constant[] =>
  ownIn(set).flatMap(({ constant }) => (constant ? [constant.value] : []));
