// Questions about a rule that its syntax alone answers, such as which fields it reads.
import type { Fact, Rule, Spec, Value } from "../../dsl/spec.js";
import type { Expr } from "../../ir/syntax.js";
import { freeLocals, walk } from "../../ir/walk.js";
import type { Fields } from "./facts/item.js";

function expressionsOf({ subjects, when, must }: Rule): Expr[] {
  return [...subjects.map(({ source }) => source), ...when, ...must].map(({ expr }) => expr);
}

/** The names of the properties that a rule may read. With a computed key or destructuring, that is any name. */
export function fieldsOf(rule: Rule): Fields {
  const names = new Set<string>();
  let any = false;
  walk(expressionsOf(rule), (expr) => {
    if (expr.kind === "member" && expr.key.kind === "literal") names.add(String(expr.key.value));
    else if (expr.kind === "member" || expr.kind === "object") any = true;
    else if (expr.kind === "global") any ||= expr.name === "Object" || expr.name === "JSON";
    else if (expr.kind === "function") any ||= expr.fn.params.some(({ kind }) => kind !== "target");
  });
  return any ? { has: () => true } : names;
}

/** The fact that a rule judges entry by entry, reading nothing else of the repository. */
export function entrywiseFact(rule: Rule): Fact | undefined {
  const [source, ...rest] = expressionsOf(rule);
  const [fact] = rule.facts;
  if (rule.subjects.length === 0 || rule.facts.length !== 1 || source?.kind !== "local" || source.name !== fact)
    return undefined;
  return rest.some((expr) => freeLocals(expr).has(fact)) ? undefined : fact;
}

export function valuesOf(rule: Rule, spec: Spec): Value[] {
  return rule.values.length === 0 ? [] : spec.values.filter(({ name }) => rule.values.includes(name));
}

/** Two values are the same figure when they point to the same place, whatever they are called. */
export const sourceOf = ({ file, path }: Value): string => `${path.join(".")} in ${file}`;
