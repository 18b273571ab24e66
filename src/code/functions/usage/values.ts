// The abstract values of the usage analysis.
import type { Fn } from "../../../ir/syntax.js";
import { SETTLED, type Shape, type Use } from "../../../ir/usage.js";

const MAX_DEPTH = 14;
const MAX_CONSTANTS = 12;
const MAX_FLOW = 16;

export type Constant = string | number | boolean | null | undefined;
export type Version = "before" | "after";

/** An access path from outside, such as the `team` member of what a call gives. */
export class Foreign {
  readonly uses: Set<Use> = new Set();
  readonly constants: Set<string | number | boolean> = new Set();
  readonly fragments: Set<string> = new Set();
  readonly peers: Set<Foreign> = new Set();
  readonly callers: Set<Version> = new Set();
  readonly members: Map<string, Foreign> = new Map();
  /** What the code itself puts in this place, as it does with a cache on `globalThis`. */
  readonly stored: Flow = new Set();

  constructor(readonly path: readonly string[]) {}

  get key(): string {
    return this.path.at(-1) ?? "";
  }

  get isArgument(): boolean {
    return this.path[0]?.startsWith("argument:") === true;
  }

  /** Nothing past the limit, where a recursion would go on for ever. */
  member(key: string): Foreign | undefined {
    if (this.path.length > MAX_DEPTH) return undefined;
    const member = this.members.get(key) ?? new Foreign([...this.path, key]);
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
export class Made {
  readonly holds: Map<string, Flow> = new Map();
  /** What was spread into it, or what it inherits from. */
  readonly sources: Flow = new Set();
  constant?: { value: Constant };
  /** `owner` names the variables that it can see. */
  code?: { fn: Fn; owner: string };
  /** Of a class. */
  instance?: Made;

  slot(key: string): Flow {
    const flow = this.holds.get(key) ?? new Set();
    this.holds.set(key, flow);
    return flow;
  }
}

/** All that an expression may stand for. */
export type Flow = Set<Foreign | Made>;

export function pour(into: Flow, from: Iterable<Foreign | Made | undefined>): Flow {
  for (const value of from) if (value && into.size < MAX_FLOW) into.add(value);
  return into;
}

export const flowOf = (...values: (Foreign | Made | undefined)[]): Flow => pour(new Set(), values);
export const joined = (flows: Flow[]): Flow => flows.reduce((all: Flow, each) => pour(all, each), new Set());
export const foreignIn = (flow: Flow): Foreign[] => [...flow].filter((value) => value instanceof Foreign);
export const madeIn = (flow: Flow): Made[] => [...flow].filter((value) => value instanceof Made);

export function mark(flow: Flow | undefined, use: Use): void {
  for (const value of flow ? foreignIn(flow) : []) value.uses.add(use);
}

export const constantsOf = (flow: Flow): Constant[] =>
  madeIn(flow).flatMap(({ constant }) => (constant ? [constant.value] : []));
