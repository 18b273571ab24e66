// Finds the project's own code that an outside value might be, because it was stored in a field or in module state
// before the call.
import { listenersIn } from "../../../ir/listeners.js";
import type { ClassMember, Expr } from "../../../ir/syntax.js";
import { walk } from "../../../ir/walk.js";
import { valuesOfField } from "../language/field-names.js";
import type { Machine } from "../state/machine.js";
import { COMPUTED, ELEMENT, type Place, type Trail } from "../state/trail.js";
import { boundaryOf } from "./boundary.js";
import { makesPrismaClient } from "./services.js";

/** `handler()`, `handlers[kind]()` and `plugins[i].run()` are such calls. `client.send()` is a method of a service. */
export function isStoredFunction(place: Place): boolean {
  const { moduleState } = place.root;
  if (!moduleState) return false;
  const { keys } = place;
  return keys.length <= (moduleState === "object" ? 1 : 0) || keys.some((key) => key === COMPUTED || key === ELEMENT);
}

/** What the class itself puts in the field of `this` through which a call goes, where that holds tracked code. */
export function codeInFields(m: Machine, { places }: Trail): object[] {
  const { classes = [], program, watchedCode } = boundaryOf(m);
  const fields = [...places.keys()].flatMap(
    ({ root, keys }) => (root.label === "this" && !watchedCode && keys[0]) || [],
  );
  const seen = new Set<string>();
  const holdsCode = (value: object): boolean => {
    let found = false;
    walk(value, (expr) => {
      found ||= expr.kind === "function" || expr.kind === "class" || (expr.kind === "outside" && !!expr.skipped);
      found ||= expr.kind === "member" && expr.key.kind === "literal" && expr.key.value === "bind";
      if (expr.kind !== "binding" || !program || seen.has(expr.id) || makesPrismaClient(program, expr)) return;
      seen.add(expr.id);
      found ||= holdsCode(program.bindings[expr.id]?.value ?? {});
    });
    return found;
  };
  return fields.flatMap((key): object[] =>
    key === COMPUTED ? classes : valuesOfField(classes, key).filter(holdsCode),
  );
}

/** The names by which a package's base class calls the methods of a subclass. */
const HOOK = /^(_[a-z]|(on|before|after|handle)[A-Z])/;

const nameOf = ({ key }: ClassMember): unknown => key.kind === "literal" && key.value;

/** The field of `this` that an expression starts from. It is empty for `this` itself. */
function fieldOf(expr: Expr): string | undefined {
  if (expr.kind === "this") return "";
  if (expr.kind !== "member" || expr.key.kind !== "literal") return undefined;
  return expr.object.kind === "this" ? String(expr.key.value) : fieldOf(expr.object);
}

/** The code that the class of `this` has left with what is called, in its constructor or in its other methods. */
function listenersOfThis(m: Machine, { keys }: Place): object[] {
  const { classes = [], program } = boundaryOf(m);
  const others = classes.flatMap(({ members }) => members).filter((each) => nameOf(each) !== program?.method?.name);
  const isInherited = keys.length === 1 && classes.at(-1)?.parent !== undefined;
  const isListed = keys.includes(ELEMENT) || keys.includes(COMPUTED);
  const listeners = listenersIn([classes.map(({ construct }) => construct), others]).filter(({ holder }) =>
    fieldOf(holder) === "" ? isInherited || isListed : fieldOf(holder) === keys[0],
  );
  const hooks = isInherited ? others.filter((each) => HOOK.test(String(nameOf(each)))) : [];
  return [...listeners.map(({ code }) => code), ...hooks.flatMap((each) => (each.kind === "field" ? [] : each.fn))];
}

/** The listeners and hooks that a call may run, as far as the class of `this` or a singleton's own module shows them. */
export function listenersOf(m: Machine, { names, places }: Trail): object[] {
  const { program, watchedCode } = boundaryOf(m);
  // A policy judges a listener where it is written.
  if (watchedCode) return [];
  const starts = [...names.keys()].map(({ segments }) => segments?.[0]);
  const ofModules = Object.entries(program?.bindings ?? {}).flatMap(([id, { listeners = [] }]) =>
    starts.includes(id.slice(id.lastIndexOf("#") + 1)) ? listeners : [],
  );
  const own = [...places.keys()].filter(({ root }) => root.label === "this");
  return [...ofModules, ...own.flatMap((place) => listenersOfThis(m, place))];
}
