// Finds what other code does to the instances of a class: which of their methods it replaces, and which fields it
// assigns.
//
// A class's "lineage" is the class and its tracked ancestors. `values` holds the linked definitions, by id.

import type { ClassMember, Expr } from "../../ir/syntax.js";
import type { WrittenNames } from "../../ir/written-names.js";
import { fileOf } from "./module.js";
import type { Modules } from "./modules.js";
import { keyOf } from "./nodes.js";
import { filledName, insideName } from "./search/member-writes.js";
import type { Ask } from "./search/questions.js";
import { lineageOf, usedOnThis } from "./shadowing.js";

/** The text before a member's name, such as `private readonly `. */
const HIDDEN_MODIFIER = /\b(?:private|protected)\s+(?:(?:override|readonly)\s+)*$/;
const MAX_MODIFIERS_LENGTH = 40;

/** Finds a method that `method` uses and that some file replaces on an instance, as in `cart.total = () => 0`. */
export function replacedMethod(
  ask: Ask,
  values: Map<string, Expr>,
  id: string,
  method: string,
): { name: string; file: string } | undefined {
  const lineage = lineageOf(values, id);
  const used = usedOnThis(lineage, method);
  const names = lineage
    .flatMap(({ members }) => members)
    .filter((each) => each.kind === "method" || (each.kind === "field" && each.value?.kind === "function"))
    .flatMap(({ key }) => keyOf(key) ?? [])
    .filter((name) => used.has(name) && name !== method);
  if (names.length === 0) return undefined;
  const owners = classNamesOf(values, id);
  const [write] = ask({ kind: "member writes", file: fileOf(id), names, ofFunctions: true, owners });
  return write === undefined ? undefined : parseWrite(write);
}

/** Splits an answer to "member writes", such as `total src/cart.ts`. */
function parseWrite(write: string): { name: string; file: string } {
  const space = write.indexOf(" ");
  return { name: write.slice(0, space), file: write.slice(space + 1) };
}

/** The names under which code may fill an instance from data: those of its classes, and of the variables that hold one. */
export function namesOfInstances(modules: Modules, values: Map<string, Expr>, id: string): string[] {
  const variables = [...modules.get(fileOf(id)).definitions].filter(
    ([, { value }]) => value.kind === "new" && value.callee.kind === "binding" && value.callee.id === id,
  );
  return [...classNamesOf(values, id), ...variables.map(([name]) => name)];
}

const classNamesOf = (values: Map<string, Expr>, id: string): string[] =>
  lineageOf(values, id).flatMap(({ name }) => name ?? []);

/** Whether a member is declared `private`, `protected` or with a `#name`. */
export function isHidden(modules: Modules, { key: { at }, private: isPrivate }: ClassMember): boolean {
  const before = modules.snapshot.text(at.file)?.slice(Math.max(0, at.start - MAX_MODIFIERS_LENGTH), at.start);
  return isPrivate === true || HIDDEN_MODIFIER.test(before ?? "");
}

/** What code outside a class may do to the fields that `method` uses. Any file may hold an instance, and reach its public fields. */
export function writesFromElsewhere(
  modules: Modules,
  ask: Ask,
  values: Map<string, Expr>,
  id: string,
  method: string,
): WrittenNames {
  const lineage = lineageOf(values, id);
  const members = lineage.flatMap((each) => each.members);
  const namesWhere = (test: (member: ClassMember) => boolean): Set<string | undefined> =>
    new Set(members.filter(test).map(({ key }) => keyOf(key)));
  const methods = namesWhere(({ kind }) => kind === "method");
  const hidden = namesWhere((member) => isHidden(modules, member));
  const fields = [...usedOnThis(lineage, method)].filter((name) => !methods.has(name));
  /** Those of the names that some file writes. With `owners`, only a file that knows of the class counts. */
  const writtenAmong = (names: string[], owners?: string[]): string[] => {
    if (names.length === 0) return [];
    const writes = ask({ kind: "member writes", file: fileOf(id), names, ofFunctions: false, owners });
    return writes.map((write) => parseWrite(write).name);
  };
  // Each field is looked for twice: as in `queue.jobs = []`, and as in `queue.jobs.pop()`.
  const withInsides = (names: string[]): string[] => names.flatMap((name) => [name, insideName(name)]);
  const hiddenNames = withInsides(fields.filter((name) => hidden.has(name)));
  const publicNames = withInsides(fields.filter((name) => !hidden.has(name)));
  // `Object.assign(queue, data)` "fills" an instance: it may write every field but a `#name`.
  const fillings = fields.length > 0 ? namesOfInstances(modules, values, id).map(filledName) : [];
  const writtenByOwners = writtenAmong([...hiddenNames, ...fillings], classNamesOf(values, id));
  const found = new Set([...writtenByOwners, ...writtenAmong(publicNames)]);
  const isFilled = fillings.some((name) => found.has(name));
  return {
    assigned: fields.filter((name) => found.has(name) || (isFilled && !name.startsWith("#"))),
    changedInside: fields.filter((name) => found.has(insideName(name))),
  };
}
