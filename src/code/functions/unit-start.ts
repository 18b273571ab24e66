// Turns a unit of code (a function, a method, a callback or a top-level statement) into something that the prover can call.

import type { ClassMember, Expr, Fn, Start, Statement } from "../../ir/syntax.js";
import { namesOf, walk } from "../../ir/walk.js";
import type { Unit } from "../facts/call-graph.js";
import { idOf } from "./module.js";
import type { Modules } from "./modules.js";
import { functionOf, keyOf, local, target } from "./nodes.js";
import { withOnly } from "./pruned-code.js";

export interface UnitStart {
  start: Start;
  /** The function to call or, for a method, its class. */
  value: Expr;
  /** The method, if the unit is one. */
  member?: ClassMember;
}

/** A unit is matched to its code by where it ends. One that no top-level name holds gets a made-up name. */
export function startOf(modules: Modules, unit: Unit): UnitStart | undefined {
  const { file, end } = unit;
  const { definitions, units } = modules.get(file);
  const madeUpId = idOf(file, `${unit.name.replaceAll("#", "")} at ${unit.start}`);
  const defined = [...definitions.values()].map(({ value }) => value);
  const effects = units.flatMap((each) => each.effects);
  if (unit.kind === "statement") {
    const isInside = ({ at }: Expr | Statement): boolean => unit.start <= at.start && at.end <= end;
    const value = asFunction(unit, defined.filter(isInside), effects.filter(isInside));
    return { start: { entry: madeUpId }, value };
  }
  for (const [name, { value }] of definitions) {
    const entry = idOf(file, name);
    if (value.kind === "function" && value.fn.at.end === end) return { start: { entry }, value };
    if (value.kind !== "class") continue;
    const member = value.members.find((each) => functionOf(each)?.at.end === end);
    if (!member || member.kind === "set") continue;
    const key = keyOf(member.key);
    if (key) return { start: { entry, method: { name: key, static: member.static } }, value, member };
  }
  const fn = nestedFunctionOf(unit, [defined, effects]);
  return fn && { start: { entry: madeUpId }, value: { kind: "function", fn, at: fn.at } };
}

/** The function of a unit that lies inside other code, as the callback in `app.get("/", (req) => …)` does. */
function nestedFunctionOf(unit: Unit, code: unknown): Fn | undefined {
  let found: Fn | undefined;
  walk(code, (expr) => {
    const parts = expr.kind === "class" || expr.kind === "object" ? expr.members : [expr];
    const functions = parts.flatMap((part) => ("fn" in part ? part.fn : []));
    // A curried function ends where its inner one does. The last that starts no later than the unit is the unit's.
    found = functions.find(({ at }) => at.end === unit.end && at.start <= unit.start) ?? found;
  });
  return found;
}

/**
 * A top-level statement as a function that returns all that the statement defines. For a class it returns an instance,
 * so `class A { constructor(db) {} }` becomes `async (db) => [new A(db)]`.
 */
function asFunction({ file, start, end, line, column }: Unit, values: Expr[], effects: Statement[]): Expr {
  const at = { file, start, end, line, column };
  const params = new Set<string>();
  const items = values.flatMap((value): Expr[] => {
    if (value.kind !== "class") return [value];
    const names = value.construct?.params.map((param, index) => namesOf(param)[0] ?? `argument${index}`) ?? [];
    for (const name of names) params.add(name);
    const decorators = [value, ...value.members].flatMap((each) => each.decorators ?? []).map(({ expr }) => expr);
    const callee = withOnly(value, new Set(value.members));
    return [...decorators, { kind: "new", callee, args: names.map((name) => local(name, at)), at: value.at }];
  });
  const body: Statement[] = [...effects, { kind: "return", value: { kind: "array", items, at }, at }];
  const patterns = [...params].map((name) => target(local(name, at)));
  return { kind: "function", fn: { params: patterns, body, arrow: true, async: true, at }, at };
}
