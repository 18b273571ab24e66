// `by f in "file"` as a contract: in any state that meets the invariants, `f(state, ...params)` returns the `set`
// state when the guard holds, and throws otherwise.

import { hashOf } from "../../base/text/hash.js";
import type { Action, Contract, Workflow } from "../../dsl/spec.js";
import { membersOf } from "../../engines/model-checker/index.js";
import { type Builder, builderAt } from "../../ir/builder.js";
import { meaningOf } from "../../ir/meaning.js";
import { printExpr } from "../../ir/print.js";
import type { Expr } from "../../ir/syntax.js";
import type { Clause, Type } from "../../ir/type.js";
import { substitute } from "../../ir/walk.js";

export function contractsOf(workflow: Workflow): Contract[] {
  return workflow.actions.flatMap((action) => (action.by ? contractOf(workflow, action, action.by) : []));
}

function contractOf(workflow: Workflow, action: Action, by: NonNullable<Action["by"]>): Contract {
  const { at } = by;
  const build = builderAt(at);
  const names = action.params.map(({ name }) => (name === "result" ? "result_" : name));
  let subject = "state";
  while (names.includes(subject)) subject += "_";
  const field = (object: string, name: string): Expr => build.member(build.local(object), name);
  const fields = workflow.state.map(({ name }) => [name, field(subject, name)] as const);
  const params = action.params.map(({ name }, i) => [name, build.local(names[i] ?? name)] as const);
  const inAction = ({ expr }: Clause): Expr => substitute(expr, new Map([...fields, ...params]));
  const behaviour = {
    params: [
      { name: subject, type: { kind: "object", properties: workflow.state } as Type },
      ...action.params.map((param, i) => ({ ...param, name: names[i] ?? param.name })),
    ],
    // What the values are is said by `ensures`, and that they stay within their types by the workflow's own proof.
    result: {
      kind: "object",
      properties: workflow.state.map(({ name, type }) => ({ name, type: widened(type) })),
    } as Type,
    requires: workflow.invariants.map((clause) => ({ ...clause, expr: substitute(clause.expr, new Map(fields)) })),
    throws: action.when.map(
      (clause): Clause => ({ expr: build.not(inAction(clause)), text: `!(${clause.text})`, at: clause.at }),
    ),
    mayThrow: false,
    ensures: workflow.state.map(({ name, type }): Clause => {
      const value = action.set.find((assignment) => assignment.field === name)?.value;
      const expected = value ? inAction(value) : field(subject, name);
      const text = printExpr(build.binary("===", field("result", name), expected));
      return { expr: equality(build, [type], field("result", name), expected, 0), text, at: value?.at ?? at };
    }),
    modifies: [],
  };
  const [first, ...others] = behaviour.throws;
  // A later guard may rely on an earlier one, so they are tested in order within one condition.
  const joined = (all: Clause, next: Clause): Clause => ({
    expr: build.logical("||", all.expr, next.expr),
    text: `${all.text} || ${next.text}`,
    at: all.at,
  });
  const throws = first ? [others.reduce(joined, first)] : [];
  return {
    ...behaviour,
    throws,
    key: `contract:${by.file}#${by.name}@${workflow.name}.${action.name}`,
    name: by.name,
    file: by.file,
    at,
    because: workflow.because,
    fingerprint: hashOf(meaningOf([behaviour, by])),
    refers: workflow.refers,
    byTesting: false,
    satisfies: [],
  };
}

/** The type without its conditions, and with `number` for `int`, which in a workflow has no bounds. */
function widened(type: Type): Type {
  switch (type.kind) {
    case "named":
      return widened(type.type);
    case "where":
      return widened(type.base);
    case "int":
      return { kind: "number" };
    case "union":
      return { ...type, members: type.members.map(widened) };
    case "array":
      return { ...type, element: widened(type.element) };
    case "tuple":
      return { ...type, elements: type.elements.map(widened) };
    case "record":
      return { ...type, value: widened(type.value) };
    case "object":
      return {
        ...type,
        properties: type.properties.map((property) => ({ ...property, type: widened(property.type) })),
      };
    default:
      return type;
  }
}

/**
 * An expression that says that `a` and `b`, each of one of these types, are deeply equal in all that the types declare.
 */
function equality(build: Builder, types: Type[], a: Expr, b: Expr, depth: number): Expr {
  const { binary, logical, member, local, call, global } = build;
  const members = types.flatMap(membersOf);
  const equalAt = (parts: Type[], key: string | Expr): Expr =>
    equality(build, parts, member(a, key), member(b, key), depth + 1);
  const ofBothIfUnion = (test: (value: Expr) => Expr): Expr[] => (members.length > 1 ? [test(a), test(b)] : []);
  const isList = (value: Expr): Expr => call(global("Array"), "isArray", value);
  const isObject = (value: Expr): Expr =>
    logical(
      "&&",
      binary("===", build.typeOf(value), build.literal("object")),
      binary("!==", value, build.literal(null)),
      build.not(isList(value)),
    );
  // No name in a spec has a space, so these capture none.
  const item = `item ${depth}`;
  const key = `key ${depth}`;
  const elements = members.flatMap((type) => {
    if (type.kind === "array") return [type.element];
    return type.kind === "tuple" ? type.elements : [];
  });
  const values = members.flatMap((type) => (type.kind === "record" ? [type.value] : []));
  const properties = members.flatMap((type) => (type.kind === "object" ? type.properties : []));
  const alternatives = [binary("===", a, b)];
  if (members.some(({ kind }) => kind === "number"))
    alternatives.push(logical("&&", binary("!==", a, a), binary("!==", b, b)));
  if (elements.length > 0) {
    const each = call(a, "every", build.arrow([item, key], equalAt(elements, local(key))));
    alternatives.push(
      logical("&&", ...ofBothIfUnion(isList), binary("===", member(a, "length"), member(b, "length")), each),
    );
  }
  if (values.length > 0) {
    const keysAgree = (x: Expr, y: Expr): Expr =>
      call(
        call(global("Object"), "keys", x),
        "every",
        build.arrow([key], logical("&&", call(global("Object"), "hasOwn", y, local(key)), equalAt(values, local(key)))),
      );
    alternatives.push(logical("&&", ...ofBothIfUnion(isObject), keysAgree(a, b), keysAgree(b, a)));
  } else if (properties.length > 0) {
    const each = [...new Set(properties.map(({ name }) => name))].map((name) => {
      const declared = properties.filter((property) => property.name === name);
      const always =
        declared.length === members.filter(({ kind }) => kind === "object").length &&
        !declared.some(({ optional }) => optional);
      return equalAt([...declared.map(({ type }) => type), ...(always ? [] : [{ kind: "undefined" } as const])], name);
    });
    alternatives.push(logical("&&", ...ofBothIfUnion(isObject), ...each));
  }
  return logical("||", ...alternatives);
}
