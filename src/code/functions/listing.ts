// Lists the functions and methods that a module defines, under the names that a contract would use.
import type { Span } from "../../ir/span.js";
import type { ClassMember, Expr, Fn, ObjectMember, Program } from "../../ir/syntax.js";
import { walk } from "../../ir/walk.js";
import { DEFAULT, fileOf, idOf } from "./module.js";
import { type Modules, NO_READING } from "./modules.js";
import { keyOf } from "./nodes.js";

const MAX_STEPS = 16;

export interface Listed {
  /** As a contract would name it. */
  name: string;
  /** The definition that holds it. */
  id: string;
  exported: boolean;
  /** Absent if the definition holds code that no name of this form reaches; `name` is then the definition's. */
  fn?: Fn;
  at: Span;
  /**
   * Set for a method of a parent class. It is `covered` if it behaves the same in an exported parent, where it is
   * listed too.
   */
  inherited?: { covered: boolean };
}

type Locals = ReadonlyMap<string, Expr>;

interface Method {
  name: string;
  static: boolean;
  /** Absent for a member that may hold code, but is not plainly a function that can be called by its name. */
  fn?: Fn;
  inherited?: Listed["inherited"];
}

/** Follows aliases, `Object.freeze` and calls of simple factories to the syntax that really makes a value. */
function underlyingValue(modules: Modules, value: Expr, locals: Locals = new Map(), steps = MAX_STEPS): [Expr, Locals] {
  const meaning = modules.meaningOf(value);
  const next = (inner: Expr | undefined, scope: Locals): [Expr, Locals] =>
    inner && steps > 0 ? underlyingValue(modules, inner, scope, steps - 1) : [value, locals];
  if (meaning?.kind === "binding" && meaning.path.length === 0)
    return next(modules.definition(meaning.id).value, new Map());
  if (value.kind === "local") return next(locals.get(value.name), locals);
  if (value.kind !== "call") return [value, locals];
  const { callee, args } = value;
  if (callee.kind === "member" && callee.object.kind === "global" && keyOf(callee.key) === "freeze")
    return next(args[0]?.kind === "spread" ? undefined : args[0], locals);
  const [factory] = next(callee, locals);
  const body = factory.kind === "function" && !factory.fn.async ? factory.fn.body : [];
  const declared = body.flatMap((each): [string, Expr][] => {
    const place = each.kind === "declare" && each.pattern.kind === "target" && each.pattern.target;
    return place && place.kind === "local" && each.value ? [[place.name, each.value]] : [];
  });
  const last = body.at(-1);
  const made = next(last?.kind === "return" ? last.value : undefined, new Map(declared));
  return /^(function|object|class)$/.test(made[0].kind) ? made : [value, locals];
}

/** Whether a value may be, or hold, a function. */
function mayHoldCode(modules: Modules, value: Expr, seen: Set<string> = new Set()): boolean {
  let found = false;
  walk(modules.linked(value), (expr) => {
    if (expr.kind !== "binding") found ||= /^(function|class|unsupported|outside)$/.test(expr.kind);
    else if (!found && !seen.has(expr.id))
      found = mayHoldCode(modules, modules.definition(expr.id).value, seen.add(expr.id));
    return !found;
  });
  return found;
}

/** The function that a value is, or has as a method, where the text makes that plain. */
export function functionIn(modules: Modules, written: Expr, method?: Program["method"]): Fn | undefined {
  const [value] = underlyingValue(modules, written);
  if (!method) return value.kind === "function" ? value.fn : undefined;
  return methodsOf(modules, written).findLast(
    ({ name, fn, static: isStatic }) => fn && name === method.name && isStatic === method.static,
  )?.fn;
}

function methodOf(modules: Modules, member: ObjectMember | ClassMember, locals: Locals): Method[] {
  if ("private" in member && member.private) return [];
  const name = (member.kind !== "spread" && keyOf(member.key)) || "";
  const isStatic = !("static" in member) || member.static;
  const propertyValue = "value" in member ? member.value : undefined;
  const held = member.kind === "spread" ? member.operand : propertyValue;
  const value = held && underlyingValue(modules, held, locals)[0];
  const heldFunction = value?.kind === "function" ? value.fn : undefined;
  const fn = "fn" in member ? member.fn : heldFunction;
  if (fn && member.kind !== "set" && /^[\w$]+$/.test(name)) return [{ name, static: isStatic, fn }];
  // The constructor's comparison covers the fields of an instance.
  const holdsCode = fn || (value && isStatic && mayHoldCode(modules, value));
  return holdsCode ? [{ name, static: isStatic }] : [];
}

function methodsOf(modules: Modules, written: Expr, steps = MAX_STEPS): Method[] {
  const [value, locals] = underlyingValue(modules, written);
  if (value.kind !== "class" && value.kind !== "object") return [];
  const methods = value.members.flatMap((member) => methodOf(modules, member, locals));
  if (value.kind === "object") return methods;
  const meaning = value.parent && modules.meaningOf(value.parent);
  const exported = meaning?.kind === "binding" && exportNamesOf(modules, fileOf(meaning.id)).has(meaning.id);
  const parents = value.parent && steps > 0 ? methodsOf(modules, value.parent, steps - 1) : [];
  // Without a constructor of its own, a class still sets up its fields.
  const hasFields = value.members.some((member) => member.kind === "field" && !member.static);
  const implicit = value.parent
    ? parents.find(({ name }) => name === "constructor")?.fn
    : { params: [], body: [], arrow: false, at: value.at };
  const fn = value.construct ?? (hasFields ? implicit : undefined);
  const own = fn ? [{ name: "constructor", static: false, fn }, ...methods] : methods;
  // An inherited method may call one that is overridden.
  const overrides = methods.some(({ name }) => parents.some((each) => each.name === name));
  const kept = parents.filter(({ name }) => !own.some((each) => each.name === name));
  return [
    ...own,
    ...kept.map((method) => ({
      ...method,
      inherited: { covered: !overrides && (exported || !!method.inherited?.covered) },
    })),
  ];
}

/** The members of an object literal that hold no code, such as `port` in `{ port: 80, fetch() {} }`. */
export function dataMembersOf(modules: Modules, written: Expr): ObjectMember[] {
  const [value, locals] = underlyingValue(modules, written);
  const members = value.kind === "object" ? value.members : [];
  return members.filter((member) => methodOf(modules, member, locals).length === 0);
}

/** The name under which a file exports each of its own definitions. */
export function exportNamesOf(modules: Modules, file: string): Map<string, string> {
  const names = new Map<string, string>();
  modules.get(file);
  for (const name of modules.exportNames(file, NO_READING)) {
    const meaning = modules.exported(file, name, NO_READING);
    if (meaning?.kind !== "binding" || meaning.path.length > 0 || fileOf(meaning.id) !== file) continue;
    if (name !== "default" || !names.has(meaning.id)) names.set(meaning.id, name);
  }
  return names;
}

/** The functions of one definition, which goes by this name. */
export function functionsIn(modules: Modules, id: string, name: string, exported: boolean): Listed[] {
  const { value, at, redefined } = modules.definition(id);
  const fn = functionIn(modules, value);
  if (fn) return [{ name, id, exported, fn, at: fn.at }];
  const methods = methodsOf(modules, value);
  const listed = methods.flatMap(({ name: method, fn, inherited }): Listed[] =>
    fn ? [{ name: `${name}.${method}`, id, exported, fn, at: fn.at, inherited }] : [],
  );
  const holdsMore = /^(object|class)$/.test(underlyingValue(modules, value)[0].kind)
    ? redefined || methods.some((method) => !method.fn && !method.inherited?.covered)
    : mayHoldCode(modules, value);
  return holdsMore ? [...listed, { name, id, exported, at }] : listed;
}

/** What a file defines itself: re-exports are listed where they are defined. */
export function functionsOf(modules: Modules, file: string): Listed[] {
  const names = exportNamesOf(modules, file);
  return [...modules.get(file).definitions.keys()].flatMap((local) => {
    // `module.exports = { a, b }` only lists names.
    if (local === DEFAULT && modules.exported(file, "default", NO_READING)?.kind === "namespace") return [];
    const id = idOf(file, local);
    const name = names.get(id) ?? (local === DEFAULT ? "default" : local);
    return functionsIn(modules, id, name, names.has(id) || local === DEFAULT);
  });
}
