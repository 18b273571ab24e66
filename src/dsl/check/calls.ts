// Type-checks a call in a spec's expression: the number and types of its arguments, arrow functions that are passed to
// it, and `old(…)`.
import type { Argument, Expr, Pattern, Statement } from "../../ir/syntax.js";
import type { Param, Type } from "../../ir/type.js";
import { targetsOf } from "../../ir/walk.js";
import { quote } from "../problems.js";
import { checkCalled, checkPattern, isCalled } from "./call-patterns.js";
import { checkArgument, checkExpression, propertyOf } from "./expressions.js";
import { checkGlob } from "./globs.js";
import { checkSpelling } from "./operators.js";
import { arrayOf, casesOf, describe, elementOf, isAbsent, mayBe, overlap, REGEX, UNKNOWN, unionOf } from "./shapes.js";
import { refuseRepeats } from "./types.js";
import { type ClauseScope, type Local, type Typed, type Unit, within } from "./unit.js";

type Call = Expr & { kind: "call" };
type Signature = Type & { kind: "function" };

const SEARCHES = new Set<unknown>(["includes", "indexOf", "lastIndexOf"]);

export function checkCall(unit: Unit, call: Call, scope: ClauseScope): Typed {
  if (call.callee.kind === "local" && call.callee.name === "old" && !scope.locals.has("old"))
    return checkOld(unit, call, scope);
  if (isCalled(unit, call, scope)) return checkCalled(unit, call, scope);
  const callee = checkExpression(unit, call.callee, scope);
  const signatures = casesOf(callee.type).filter((one) => one.kind === "function");
  if (!mayBe(callee.type, "function"))
    unit.error("ill-typed", `this is ${describe(callee.type)}, which cannot be called`, call.callee.at);
  const [signature] = signatures;
  const method =
    call.callee.kind === "member" && call.callee.key.kind === "literal" ? call.callee.key.value : undefined;
  const wanted = call.args.map((_, index) =>
    unionOf(signatures.map(({ params }) => parameterAt(params, index) ?? UNKNOWN)),
  );
  const args = call.args.map((arg, index) => {
    if (arg.kind === "regex") return checkRegex(unit, arg);
    if (arg.kind !== "function") return checkArgument(unit, arg, scope);
    const expected = casesOf(wanted[index] ?? UNKNOWN).filter((one) => one.kind === "function");
    return unit.deeper(arg.at, () => checkArrow(unit, arg, scope, expected));
  });
  const isFactMethod = scope.facts === true && (method === "matches" || method === "calls");
  const isSpread = call.args.some(({ kind }) => kind === "spread");
  if (signature && signatures.length === 1 && !isSpread) checkCount(unit, call, signature);
  for (const [index, { expr, type }] of args.entries()) {
    if (expr.kind === "spread") break;
    const searched =
      index === 0 && SEARCHES.has(method) && callee.expr.kind === "member" ? callee.expr.object : undefined;
    if (searched?.kind === "array") checkListed(unit, searched.items, type);
    else checkFits(unit, { expr, type }, wanted[index] ?? UNKNOWN);
    if (signature?.params[0]?.name === "globs" && method === "matches" && expr.kind === "literal")
      args[index] = { expr: { ...expr, value: checkGlob(unit, { text: String(expr.value), at: expr.at }) }, type };
    if (signature?.params[0]?.name === "patterns" && isFactMethod && expr.kind === "literal")
      checkPattern(unit, { text: String(expr.value), at: expr.at });
  }
  const result = unionOf(signatures.map((one) => one.result));
  const expr: Expr = { ...call, callee: callee.expr, args: args.map((arg) => arg.expr) };
  const isGlobalFunction = callee.expr.kind === "member" && callee.expr.object.kind === "global";
  const takesCallback = signature?.params[0]?.name === "visit" || signature?.params[0]?.name === "combine";
  return { expr, type: (isGlobalFunction || takesCallback ? resultFromArguments(method, args) : undefined) ?? result };
}

/** The results that depend on the arguments' types. */
function resultFromArguments(method: unknown, [first, second]: { type: Type }[]): Type | undefined {
  if (first?.type.kind === "function") {
    const { result } = first.type;
    if (method === "map") return arrayOf(result);
    if (method === "flatMap")
      return arrayOf(unionOf(casesOf(result).map((one) => (one.kind === "array" ? one.element : one))));
    return method === "reduce" || method === "reduceRight" ? unionOf([result, second?.type ?? UNKNOWN]) : undefined;
  }
  const value = unionOf(casesOf(first?.type ?? UNKNOWN).map((one) => (one.kind === "record" ? one.value : UNKNOWN)));
  if (method === "entries") return arrayOf({ kind: "tuple", elements: [{ kind: "string" }, value] });
  return method === "values" ? arrayOf(value) : undefined;
}

function parameterAt(params: Param[], index: number): Type | undefined {
  const last = params.at(-1);
  return last?.rest && index >= params.length - 1 ? elementOf(last.type) : params[index]?.type;
}

function checkCount(unit: Unit, { args, at }: Call, { params }: Signature): void {
  const isNeeded = ({ rest, type }: Param): boolean => !rest && !casesOf(type).some(({ kind }) => kind === "undefined");
  const least = params.findLastIndex(isNeeded) + 1;
  const most = params.at(-1)?.rest ? Number.POSITIVE_INFINITY : params.length;
  if (args.length >= least && args.length <= most) return;
  const hasTooFew = args.length < least;
  const bound = hasTooFew ? "at least " : "at most ";
  const count = hasTooFew ? least : most;
  const takes = `${least === most ? "" : bound}${count} argument${count === 1 ? "" : "s"}`;
  unit.error("ill-typed", `this call takes ${takes}, but has ${args.length}`, at);
}

export function checkFits(unit: Unit, value: Typed, wanted: Type): void {
  if (checkSpelling(unit, value, wanted) || overlap(value.type, wanted)) return;
  if (value.expr.kind === "function" || !casesOf(value.type).every(isAbsent) || unit.node.kind === "workflow")
    unit.error("ill-typed", `expected ${describe(wanted)}, but this is ${describe(value.type)}`, value.expr.at);
}

/** In `["a", "b"].includes(x)`, each item should be something that `x` can be. */
function checkListed(unit: Unit, items: Argument[], sought: Type): void {
  if (sought.kind === "literal") return;
  for (const expr of items)
    if (expr.kind === "literal" && expr.value !== null)
      checkFits(unit, { expr, type: { kind: "literal", value: expr.value } }, sought);
}

function checkOld(unit: Unit, { args, at }: Call, scope: ClauseScope): Typed {
  const [operand] = args;
  if (!scope.old)
    unit.error(
      "wrong-place",
      "`old` only has a meaning in a contract's `ensures` and in the `must` of evidence",
      at,
      "elsewhere, everything is seen on entry",
    );
  if (!operand || operand.kind === "spread" || args.length > 1) {
    unit.error("ill-typed", "`old` takes one expression", at);
    return { expr: { kind: "literal", value: null, at }, type: UNKNOWN };
  }
  const isResult = scope.locals.get("result")?.at === undefined;
  const locals = new Map([...scope.locals].filter(([name]) => name !== "result" || !isResult));
  const { expr, type } = checkExpression(unit, operand, { ...scope, locals, called: false });
  return { expr: { kind: "old", operand: expr, at }, type };
}

function checkRegex(unit: Unit, expr: Expr & { kind: "regex" }): Typed {
  try {
    // Only compiled, never run.
    new RegExp(expr.pattern, expr.flags);
  } catch (error) {
    const reason = (error as Error).message.split(": ").at(-1) ?? "";
    unit.error("bad-regex", `this regular expression is malformed: ${quote(reason.toLowerCase())}`, expr.at);
  }
  return { expr, type: REGEX };
}

export function checkArrow(
  unit: Unit,
  arrow: Expr & { kind: "function" },
  scope: ClauseScope,
  expected: Signature[],
): Typed {
  const { fn } = arrow;
  unit.spend(scope.locals.size, arrow.at);
  const params = fn.params.map((_, index) => ({
    name: `_${index + 1}`,
    type: unionOf(expected.map((one) => parameterAt(one.params, index) ?? UNKNOWN)),
  }));
  const targets = fn.params.flatMap(targetsOf);
  refuseRepeats(
    unit,
    targets.map((target) => ({ text: target.kind === "local" ? target.name : "", at: target.at })),
  );
  const locals = fn.params.flatMap((pattern, index) => bind(unit, pattern, params[index]?.type ?? UNKNOWN));
  const [statement] = fn.body as [Statement & { kind: "return"; value: Expr }];
  const body = checkExpression(unit, statement.value, within(scope, locals));
  return {
    expr: { ...arrow, fn: { ...fn, body: [{ kind: "return", value: body.expr, at: statement.at }] } },
    type: { kind: "function", params, result: body.type },
  };
}

function bind(unit: Unit, pattern: Pattern | null, type: Type): [string, Local][] {
  if (pattern?.kind === "target" && pattern.target.kind === "local") {
    const { name, at } = pattern.target;
    unit.mention({ at, target: at, type });
    return [[name, { type, at }]];
  }
  if (pattern?.kind === "object")
    return pattern.properties.flatMap(({ key, pattern }) => bind(unit, pattern, propertyOf(unit, type, key)));
  const itemAt = (index: number): Type =>
    unionOf(casesOf(type).map((one) => (one.kind === "tuple" ? one.elements[index] : elementOf(one)) ?? UNKNOWN));
  return pattern?.kind === "array" ? pattern.items.flatMap((item, index) => bind(unit, item, itemAt(index))) : [];
}
