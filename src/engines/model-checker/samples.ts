// Makes a few concrete values for a workflow's inputs and initial states, from the constants that the workflow names.
// The simplest values come first.

import type { Workflow } from "../../dsl/spec.js";
import type { Expr } from "../../ir/syntax.js";
import type { Param, Type } from "../../ir/type.js";
import { conjunctsOf, freeLocals, walk } from "../../ir/walk.js";
import { numbersIn } from "./encode/system.js";
import { ifEvaluable } from "./goal.js";
import { isInitial } from "./machine.js";
import { membersOf, typeOfProperty } from "./shapes.js";
import { mismatch, type State, withDeclaredProperties } from "./values.js";

const MAX_SAMPLES = 64;
/** 0, 1, -1, 2, -2 and so on. An `int` whose condition keeps it inside this range is listed in full. */
const SMALL_INTEGERS = Array.from({ length: 65 }, (_, i) => (i % 2 ? (i + 1) / 2 : 0 - i / 2));

/** The Cartesian product of the lists, thinned out to at most `MAX_SAMPLES` rows. */
function combinations<T>(lists: T[][]): T[][] {
  return lists.reduce<T[][]>(
    (rows, list) => {
      const all = rows.flatMap((row) => list.map((item) => [...row, item]));
      if (all.length <= MAX_SAMPLES) return all;
      // A stride that is a prime visits every list's items in turn, whatever their number.
      return Array.from({ length: MAX_SAMPLES }, (_, i) => all[(i * 7919) % all.length] ?? []);
    },
    [[]],
  );
}

export function samplesOf(workflow: Workflow, params: Param[]): State[] {
  const numbers = [...new Set([0, 1, 2, ...numbersIn(workflow), -1])];
  const strings = new Set(["", "a", "b"]);
  const propertyKeys = new Set<Expr>();
  walk(workflow, (expr) => {
    if (expr.kind === "member") propertyKeys.add(expr.key);
    if (expr.kind === "object") for (const member of expr.members) if ("key" in member) propertyKeys.add(member.key);
    if (expr.kind === "literal" && typeof expr.value === "string" && !propertyKeys.has(expr)) strings.add(expr.value);
  });
  const rowsOf = (fields: Param[]): State[] =>
    combinations(fields.map(({ type }) => samplesOfType(type))).map((row) =>
      Object.fromEntries(fields.map(({ name }, i) => [name, row[i]])),
    );
  const samplesOfType = (type: Type): unknown[] => {
    const fits = (value: unknown): boolean => ifEvaluable(() => !mismatch(type, value, "full")) ?? false;
    const isNarrow = !SMALL_INTEGERS.slice(-2).some(fits) && SMALL_INTEGERS.some(fits);
    const all = membersOf(type).flatMap((member) =>
      member.kind === "int" && isNarrow ? SMALL_INTEGERS : samplesOfMember(member),
    );
    return all.filter(fits).map((value) => withDeclaredProperties(type, value));
  };
  const samplesOfMember = (type: Type): unknown[] => {
    switch (type.kind) {
      case "int":
        return numbers;
      case "number":
        return [...numbers, 0.1, 0.2, Number.NaN, Infinity];
      case "bigint":
        return numbers.filter(Number.isInteger).map(BigInt);
      case "string":
        return [...strings];
      case "boolean":
        return [false, true];
      case "literal":
        return [type.value];
      case "null":
        return [null];
      case "array":
        return [[], ...samplesOfType(type.element).map((item) => [item])];
      case "record":
        return [{}, ...samplesOfType(type.value).map((item) => ({ a: item }))];
      case "tuple":
        return combinations(type.elements.map(samplesOfType));
      case "object":
        return rowsOf(type.properties.map((field) => ({ name: field.name, type: typeOfProperty(field) })));
      default:
        return [undefined];
    }
  };
  return rowsOf(params);
}

/** Each field is first narrowed by those parts of `init` which read no other field. */
export function sampleInitialStates(workflow: Workflow): State[] {
  const parts = workflow.init.flatMap((clause) => conjunctsOf(clause.expr).map((expr) => ({ ...clause, expr })));
  const choices = workflow.state.map((field) => {
    const init = parts.filter(({ expr }) => [...freeLocals(expr)].every((name) => name === field.name));
    return samplesOf(workflow, [field]).filter((state) =>
      ifEvaluable(() => isInitial({ ...workflow, state: [field], init }, state)),
    );
  });
  const states = combinations(choices).map((row): State => Object.assign({}, ...row));
  return states.filter((state) => ifEvaluable(() => isInitial(workflow, state)));
}
