// Declaring, reading and assigning variables.

import type { Statement } from "../../../ir/syntax.js";
import { namesOf } from "../../../ir/walk.js";
import { asOnEntry } from "../inputs/entry-snapshot.js";
import { waitState } from "../state/call-stack.js";
import type { Machine } from "../state/machine.js";
import { Scope } from "../state/scope.js";
import type { Cell } from "../state/state.js";
import { of, UNSET, type Value } from "../state/value.js";
import { raise } from "./errors.js";

const declared = new WeakMap<readonly Statement[], string[]>();

export function declaredIn(body: readonly Statement[]): string[] {
  if (!declared.has(body))
    declared.set(
      body,
      body.flatMap((statement) => (statement.kind === "declare" ? namesOf(statement.pattern) : [])),
    );
  return declared.get(body) as string[];
}

/** A scope in which these names exist and cannot be read yet. */
export function openScope(m: Machine, parent: Scope, names: readonly string[], frame?: Scope["frame"]): Scope {
  const scope = new Scope(parent, m.path, frame);
  for (const name of names) scope.cells.set(name, m.cell(name, UNSET));
  return scope;
}

/** Runs something in a scope, and then closes the scope. */
export function usingScope<T>(scope: Scope, run: (scope: Scope) => T): T {
  try {
    return run(scope);
  } finally {
    scope.close();
  }
}

export function initialise(m: Machine, scope: Scope, name: string, value: Value, constant = false): void {
  const cell = scope.cells.get(name) as Cell;
  // The first value can be kept on the cell instead of in the store, unless another path could see the variable without
  // passing here.
  const unseen = !scope.branching && !cell.readEarly && (scope.path === m.path || !scope.captured);
  if (unseen && cell.constant === undefined) cell.initial = value;
  else m.write(cell, value);
  cell.constant = constant;
}

export function readCell(m: Machine, cell: Cell): Value {
  const value = m.read(cell);
  if (!value.some(({ atom }) => atom.kind === "unset")) return value;
  cell.readEarly = true;
  return m.split(value, (atom) => {
    if (atom.kind !== "unset") return of(atom);
    // What follows a wait is run early here, and may really find the variable declared.
    return m.own(waitState).waits > 0
      ? m.giveUp(`reading \`${cell.name}\`, perhaps before its declaration,`)
      : raise(m, "ReferenceError");
  });
}

export function readVariable(m: Machine, scope: Scope, name: string): Value {
  const { cell, old } = scope.find(name) ?? m.giveUp(`the name \`${name}\``);
  return old && cell.initial !== UNSET ? asOnEntry(m, cell.initial) : readCell(m, cell);
}

export function assignVariable(m: Machine, scope: Scope, name: string, value: Value): void {
  const { cell } = scope.find(name) ?? m.giveUp(`the name \`${name}\``);
  readCell(m, cell);
  if (cell.constant) raise(m, "TypeError");
  m.write(cell, value);
}
