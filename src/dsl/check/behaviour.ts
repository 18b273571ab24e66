// Checks the declarations that hold expressions: `type`, `define`, `value`, `contract` and `rule`. Each function
// returns the fields that its kind adds to `Declared`.
import type { Expr } from "../../ir/syntax.js";
import type { Clause, Type } from "../../ir/type.js";
import { MAX_NESTING } from "../limits.js";
import { Fault, quote } from "../problems.js";
import type { Contract, Declared, Rule, Value } from "../spec.js";
import type { BlockNode, CallNode, TypeNode, Word } from "../tree.js";
import { Body } from "./body.js";
import { checkCallRule } from "./call-rules.js";
import { checkFits } from "./calls.js";
import { checkExpression } from "./expressions.js";
import { checkPath } from "./globs.js";
import { casesOf, describe, elementOf, UNKNOWN, unionOf } from "./shapes.js";
import { declareTypeParameters, localsOf, refuseRepeats, resolveParams, resolveType } from "./types.js";
import { type ClauseScope, type Unit, within } from "./unit.js";

/** What a kind of declaration adds to those that all have. */
export type Own<T> = Omit<T, keyof Declared>;

export function checkType({ unit }: Body): object {
  const { name, type, at } = unit.node;
  declareTypeParameters(unit);
  unit.type = unit.bounded({ kind: "named", name: name.text, type: resolveType(unit, type as TypeNode) }, at);
  return { type: unit.type };
}

export function checkDefine({ unit }: Body): object {
  const { node } = unit;
  declareTypeParameters(unit);
  const params = resolveParams(unit, node.params ?? []);
  const locals = localsOf(unit, node.params ?? [], params);
  const body = checkExpression(unit, node.body as Expr, { locals: new Map(locals), facts: true });
  const result = node.type ? resolveType(unit, node.type) : body.type;
  if (node.type) checkFits(unit, body, result);
  const { at } = body.expr;
  const patterns = locals.map(
    ([name, local]) => ({ kind: "target", target: { kind: "local", name, at: local.at ?? at } }) as const,
  );
  const rest = params.at(-1)?.rest ? { rest: patterns.pop() } : {};
  const expr: Expr = node.params
    ? {
        kind: "function",
        fn: { params: patterns, ...rest, body: [{ kind: "return", value: body.expr, at }], arrow: true, at },
        at,
      }
    : body.expr;
  unit.term = { expr: unit.bounded(expr, node.at), type: node.params ? { kind: "function", params, result } : result };
  return {};
}

export function checkValue({ unit }: Body): Own<Value> {
  const { type, words = [], file } = unit.node;
  unit.type = resolveType(unit, type as TypeNode);
  return { type: unit.type, path: words.map(({ text }) => text), file: checkPath(unit, file as Word) };
}

export function checkFunctionName(unit: Unit, { text, at }: Word): void {
  if (!/^[^\d.-][^.-]*(?:\.[^\d.-][^.-]*)?$/.test(text))
    unit.error("bad-name", `${quote(text)} is no function's name`, at, "write `name`, `Class.method` or `default`");
}

export function checkContract(body: Body): Own<Contract> {
  const { unit } = body;
  const { name, params: nodes = [], type, file } = unit.node;
  checkFunctionName(unit, name);
  declareTypeParameters(unit);
  const params = resolveParams(unit, nodes);
  for (const [index, { name }] of nodes.entries()) {
    if (name.text === "this" && index > 0) unit.error("bad-parameter", "`this` is the first parameter", name.at);
    if (name.text === "result")
      unit.error(
        "bad-parameter",
        "`result` is what the function returns",
        name.at,
        "rename it; parameters are matched by position",
      );
  }
  const result = resolveType(unit, type as TypeNode);
  const entry: ClauseScope = { locals: new Map(localsOf(unit, nodes, params)) };
  const exit: ClauseScope = { ...within(entry, [["result", { type: settled(result) }]]), old: true, called: true };
  for (const word of body.words("modifies")) {
    const local = entry.locals.get(word.text);
    if (local) unit.mention({ at: word.at, target: local.at, type: local.type });
    else body.unknown("parameter", word, [...entry.locals.keys()]);
  }
  const callRules = body
    .all("at")
    .map(({ call, rule, at }) =>
      checkCallRule(new Body(unit, rule as BlockNode), call as CallNode, { ...entry, called: true }, at),
    );
  return {
    file: checkPath(unit, file as Word),
    params,
    result,
    requires: body.conditions("requires", entry),
    throws: body.conditions("throws", entry),
    mayThrow: body.has("may throw"),
    ensures: body.conditions("ensures", exit),
    modifies: body.texts("modifies"),
    byTesting: body.has("by testing"),
    satisfies: body.requirements("satisfies"),
    // These are absent unless they are used, since approvals sign fingerprints, and every field is part of one.
    ...(body.has("may hang") && { mayHang: true }),
    ...(body.has("checks callers") && { checksCallers: true }),
    ...(callRules.length > 0 && { callRules }),
  };
}

/** The `result` of an asynchronous function is what its promise settles to. */
export function settled(type: Type): Type {
  const cases = casesOf(type);
  return cases.some(({ kind }) => kind === "promise")
    ? unionOf(cases.map((one) => (one.kind === "promise" ? one.value : one)))
    : type;
}

export function checkRule(body: Body): Own<Rule> {
  const { unit } = body;
  let scope: ClauseScope = { locals: new Map(), facts: true };
  refuseRepeats(unit, body.words("for"));
  const loops = body.all("for");
  if (loops.length > MAX_NESTING)
    throw new Fault({
      code: "limit",
      message: `this rule has more than the limit of ${MAX_NESTING} \`for\` clauses`,
      at: unit.node.name.at,
    });
  const subjects = loops.map(({ words, value }) => {
    const { text: variable, at } = words[0] as Word;
    const source = value as Clause;
    const { expr, type } = checkExpression(unit, source.expr, { ...scope, isSubject: source.expr.kind === "local" });
    const isList = casesOf(type).some(({ kind }) => kind === "array" || kind === "tuple" || kind === "unknown");
    if (!isList) unit.error("ill-typed", `\`for\` needs a list, but this is ${describe(type)}`, source.at);
    const item = (isList && elementOf(type)) || UNKNOWN;
    unit.mention({ at, target: at, type: item });
    scope = within(scope, [[variable, { type: item, at }]]);
    return { variable, source: { ...source, expr } };
  });
  body.need("must", "condition");
  // A syntax error may have taken a `for` with it, and its variable would be reported at each use.
  const lostSubject = unit.node.broken && subjects.length === 0;
  const when = lostSubject ? [] : body.conditions("when", scope);
  const must = lostSubject ? [] : body.conditions("must", scope);
  return {
    subjects,
    when,
    must,
    level: body.choice("level", ["block", "review", "warn"]) ?? "block",
    help: body.prose("help"),
    satisfies: body.requirements("satisfies"),
    facts: [...unit.facts].sort(),
    values: [...unit.values].sort(),
  };
}
