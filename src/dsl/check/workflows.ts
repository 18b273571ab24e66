// Checks a `workflow` and its actions.
import { quote } from "../problems.js";
import type { Action, Workflow } from "../spec.js";
import type { BlockNode, Word } from "../tree.js";
import { checkFunctionName, type Own } from "./behaviour.js";
import { Body } from "./body.js";
import { checkFits } from "./calls.js";
import { checkExpression } from "./expressions.js";
import { checkPath } from "./globs.js";
import { localsOf, refuseRepeats, resolveParams } from "./types.js";
import { type ClauseScope, type Unit, within } from "./unit.js";

export function checkWorkflow(body: Body): Own<Workflow> {
  const { unit } = body;
  body.need("state", "{ field: type }");
  const fields = body.all("state").flatMap((clause) => clause.fields ?? []);
  const state = resolveParams(unit, fields);
  const satisfies = body.requirements("satisfies");
  if (!body.has("state")) return { state, init: [], actions: [], invariants: [], reaches: [], satisfies };
  const scope: ClauseScope = { locals: new Map(localsOf(unit, fields, state)) };
  const nodes = body.all("action").map((clause) => clause.action as BlockNode);
  refuseRepeats(
    unit,
    nodes.map(({ name }) => name),
  );
  return {
    state,
    init: body.conditions("init", scope),
    actions: nodes.map((node) => checkAction(unit, node, scope)),
    invariants: body.conditions("invariant", scope),
    reaches: body.conditions("reaches", scope),
    satisfies,
  };
}

function checkAction(unit: Unit, node: BlockNode, state: ClauseScope): Action {
  const body = new Body(unit, node);
  const nodes = node.params ?? [];
  const params = resolveParams(unit, nodes);
  for (const { name, rest } of nodes) {
    if (state.locals.has(name.text))
      unit.error(
        "bad-parameter",
        `${quote(name.text)} is already a field of the state`,
        name.at,
        "rename the parameter",
      );
    if (rest) unit.error("bad-parameter", "an action has no rest parameter", name.at);
  }
  const scope = within(state, localsOf(unit, nodes, params));
  const assignments = body.all("set").flatMap((clause) => clause.assignments ?? []);
  refuseRepeats(
    unit,
    assignments.map(({ field }) => field),
  );
  const set = assignments.map(({ field, value }) => {
    const typed = checkExpression(unit, value.expr, scope);
    const local = state.locals.get(field.text);
    if (local) {
      unit.mention({ at: field.at, target: local.at, type: local.type });
      checkFits(unit, typed, local.type);
    } else body.unknown("field", field, [...state.locals.keys()]);
    return { field: field.text, value: { ...value, expr: typed.expr } };
  });
  return {
    name: node.name.text,
    params,
    when: body.conditions("when", scope),
    set,
    by: checkBy(body),
    route: checkRoute(body),
    ...(body.has("responds") && { responds: checkResponds(body) }),
    at: node.at,
  };
}

function checkBy(body: Body): Action["by"] {
  const [first, second] = body.all("by");
  if (second) body.unit.error("conflicting-clauses", "an action has one `by`", second.at, "keep one");
  if (!first) return undefined;
  const [name, file] = first.words as [Word, Word];
  checkFunctionName(body.unit, name);
  return { name: name.text, file: checkPath(body.unit, file), at: first.at };
}

function checkResponds(body: Body): number | undefined {
  const word = body.one("responds");
  if (word && !/^2\d\d$/.test(word.text))
    body.unit.error("bad-number", `${quote(word.text)} is no status of success`, word.at, "write one from 200 to 299");
  return word && Number(word.text);
}

function checkRoute(body: Body): Action["route"] {
  const word = body.one("route");
  if (!word) return undefined;
  const [, method, path] = /^(GET|POST|PUT|PATCH|DELETE) +(\/[^\s?#]*)$/.exec(word.text) ?? [];
  if (method && path && !/[{}]/.test(path.replace(/(?<=\/)\{\w+\}(?=\/|$)/g, ""))) return { method, path };
  body.unit.error(
    "bad-route",
    `${quote(word.text)} is no route`,
    word.at,
    'write a method and a path, such as `"POST /orders/{id}/refunds"`',
  );
  return undefined;
}
