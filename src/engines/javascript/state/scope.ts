// The variables that are in scope while a function is interpreted. Each name leads to a `Cell`, whose value is in the
// store.
import type { Machine } from "./machine.js";
import type { Path } from "./path.js";
import type { Cell } from "./state.js";
import type { Obj, Value } from "./value.js";

/** What an ordinary function gives to the code in it, and an arrow inherits. */
export interface Frame {
  self: Cell;
  /** The object whose prototype `super.name` reads. */
  home?: Obj;
  /** In a class's constructor: `new.target`. */
  target?: Value;
  /** In the constructor of a derived class. */
  callSuper?(args: Value[]): Value;
}

export class Scope {
  readonly cells: Map<string, Cell> = new Map();
  readonly parent: Scope | undefined;
  readonly frame: Frame | undefined;
  /** The path on which it was entered. */
  readonly path: Path | undefined;
  /** A closure may read its variables at any time. */
  captured = false;
  /** Of a `switch`, where a path can jump over a declaration. */
  branching = false;
  /** Inside `old(...)`. */
  onEntry = false;
  /** Of a class's body: the class, and its prototype. */
  owner: { maker: Obj; prototype: Obj } | undefined;

  /** Gives the value of a top-level name. */
  bindings: ((id: string) => Value) | undefined;
  /** Gives the variable behind a top-level name that can be assigned. */
  moduleVariable: ((id: string) => Cell | undefined) | undefined;

  constructor(parent?: Scope, path?: Path, frame?: Frame) {
    this.bindings = parent?.bindings;
    this.moduleVariable = parent?.moduleVariable;
    this.parent = parent;
    this.path = path;
    this.frame = frame ?? parent?.frame;
  }

  capture(): void {
    for (let scope: Scope | undefined = this; scope && !scope.captured; scope = scope.parent) scope.captured = true;
  }

  /** `old` is true of a variable that lies outside an `old(...)` around this scope. */
  find(name: string): { cell: Cell; old: boolean } | undefined {
    let old = false;
    for (let scope: Scope | undefined = this; scope; scope = scope.parent) {
      const cell = scope.cells.get(name);
      if (cell) return { cell, old };
      old ||= scope.onEntry;
    }
    return undefined;
  }

  close(): void {
    if (!this.captured) for (const cell of this.cells.values()) cell.dead = true;
  }
}

/** A scope of given values. */
export function scopeOf(m: Machine, values: Iterable<readonly [string, Value]>, parent?: Scope): Scope {
  const scope = new Scope(parent);
  for (const [name, value] of values) scope.cells.set(name, m.cell(name, value));
  return scope;
}
