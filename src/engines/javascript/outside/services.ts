// Models the outside values that exist before the function is called: packages, host globals and modules' singletons.
import type { Expr, Fn, Program } from "../../../ir/syntax.js";
import * as t from "../../../solver/index.js";
import { raiseIf } from "../language/errors.js";
import type { Machine } from "../state/machine.js";
import { Name, type Root, trailFrom } from "../state/trail.js";
import type { Outside, Value } from "../state/value.js";
import * as v from "../state/value.js";
import { assumedConstant } from "./assumed-constants.js";
import { boundaryOf, meetOutside } from "./boundary.js";
import { canonicalModule, packageName, trackedName } from "./names.js";
import { isKind, outsideAt } from "./values.js";

/**
 * The key of a run's services. Each has the name that a replay uses: `package:lodash#clamp`, `global:fetch`, or a
 * top-level name's id.
 */
export const services = (): Map<string, Outside> => new Map();

export function service(m: Machine, key: string, names: Name[], traits: Partial<Root> = {}): Value {
  const known = m.own(services).get(key);
  if (known) return known.cases;
  const id = m.symbol(`service ${key.replace(/[#?]/g, "%")}`, t.INT);
  const outside = outsideAt(m, id, trailFrom({ kind: "service", label: key, serial: 0, ...traits }, names));
  m.own(services).set(key, outside);
  return outside.cases;
}

/** A package's export, or tracked code that linking left out. */
export function importedValue(m: Machine, expr: Expr & { kind: "outside" }): Value {
  const { module, path, skipped, aliases = [] } = expr;
  const own = skipped ? trackedName({ module, path }) : packageName({ module, path });
  meetOutside(m, `\`${own.text}\` from \`${module}\``);
  // Code that two versions share may be module state, which any of its other functions can change.
  const changedBy = boundaryOf(m).comparing ? "a call" : undefined;
  const traits = skipped ? { code: [expr], changedBy } : { isImport: true };
  const key = `package:${canonicalModule(module)}#${path.join(".")}`;
  return assumedConstant(m, service(m, key, [own, ...aliases.map(trackedName)], traits));
}

/** The globals that every supported version of Node has, beside the standard library. */
const HOST_GLOBALS = new Set(
  (
    "globalThis global process fetch crypto performance Buffer URL URLSearchParams Request Response Headers FormData " +
    "Blob TextEncoder TextDecoder AbortController AbortSignal Intl Proxy WeakRef Event EventTarget ReadableStream " +
    "WritableStream TransformStream setTimeout clearTimeout setInterval clearInterval setImmediate clearImmediate " +
    "queueMicrotask atob btoa"
  ).split(" "),
);

/** A global that is not part of the standard library. Reading one that does not exist throws, unless under `typeof`. */
export function hostGlobal(m: Machine, name: string, mayBeAbsent: boolean): Value {
  if (name === "eval") m.gap({ reason: "`eval` is beyond the prover", final: true });
  meetOutside(m, `the global \`${name}\``);
  const value = service(m, `global:${name}`, [new Name([name])], { isImport: true });
  const [{ id }] = v.outsidesIn(value) as [Outside];
  if (HOST_GLOBALS.has(name)) m.assume(isKind(m, id, "object", "function"));
  else if (!mayBeAbsent)
    raiseIf(m, t.and(isKind(m, id, "undefined"), m.symbol("is undeclared", t.BOOL, [id])), "ReferenceError");
  return assumedConstant(m, value);
}

/** The expressions that a function's top-level `return`s give, looking through local variables. */
function resultsOf({ body }: Fn): Expr[] {
  const returned = body.flatMap((statement) => (statement.kind === "return" && statement.value) || []);
  const declared = (name: string): Expr[] =>
    body.flatMap((each) => {
      const target = each.kind === "declare" && each.pattern.kind === "target" ? each.pattern.target : undefined;
      return (each.kind === "declare" && target?.kind === "local" && target.name === name && each.value) || [];
    });
  return returned.flatMap((value) => (value.kind === "local" ? declared(value.name) : [value]));
}

const MAX_INDIRECTION = 6;

/**
 * Whether an initialiser gives a Prisma client. Applications cache theirs on `globalThis` in many ways, such as
 * `cached ?? new PrismaClient()` and `remember("db", () => new PrismaClient())`.
 */
export function makesPrismaClient(program: Program, expr: Expr, depth = 0): boolean {
  const any = (...parts: Expr[]): boolean =>
    depth < MAX_INDIRECTION && parts.some((part) => makesPrismaClient(program, part, depth + 1));
  const functionIn = (part: Expr): Fn | undefined => {
    const value = part.kind === "binding" ? program.bindings[part.id]?.value : part;
    return value?.kind === "function" ? value.fn : undefined;
  };
  const lastWord = (part: Expr): unknown => {
    if (part.kind === "outside") return part.path.at(-1);
    if (part.kind === "binding") return part.id.slice(part.id.lastIndexOf("#") + 1);
    return part.kind === "member" && part.key.kind === "literal" ? part.key.value : undefined;
  };
  if (expr.kind === "new") return lastWord(expr.callee) === "PrismaClient";
  if (expr.kind === "binding") return any(...[program.bindings[expr.id]?.value ?? []].flat());
  if (expr.kind === "logical") return any(expr.left, expr.right);
  if (expr.kind === "conditional") return any(expr.consequent, expr.alternate);
  if (expr.kind === "assign") return any(expr.value);
  if (expr.kind !== "call") return false;
  if (expr.callee.kind === "member" && lastWord(expr.callee) === "$extends") {
    const { object } = expr.callee;
    return any((object.kind === "binding" && program.bindings[object.id]?.value) || object);
  }
  const functions = [expr.callee, ...expr.args].flatMap((part) =>
    part.kind === "spread" ? [] : (functionIn(part) ?? []),
  );
  return any(...functions.flatMap(resultsOf));
}
