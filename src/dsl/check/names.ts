// What a name in an expression stands for: a local, then a `define` or `value`, then a fact, then a global.
import type { Span } from "../../ir/span.js";
import { FACT_TYPES, isFact, UNRESERVED_FACTS } from "../facts.js";
import { quote } from "../problems.js";
import type { DeclarationNode } from "../tree.js";
import { GLOBAL_TYPES } from "./members.js";
import { COMPONENT_NAME, UNKNOWN } from "./shapes.js";
import type { ClauseScope, Typed, Unit } from "./unit.js";

const ADVICE = new Map(
  Object.entries({
    result: "only a contract's `ensures` sees `result`",
    it: "only the condition of a `where` sees `it`",
    this: "declare `this` as the contract's first parameter",
    old: "write `old(expression)`, in an `ensures`",
    called: 'write `called("pattern")`, in a contract\'s `ensures` or `at`',
    report: "only an evidence's `must` sees `report`",
    not: "write `!`",
    none: "write `null` or `[]`",
  }),
);

export function resolveName(unit: Unit, name: string, at: Span, scope: ClauseScope): Typed {
  const expr = { kind: "local", name, at } as const;
  const local = scope.locals.get(name);
  if (local) {
    unit.mention({ at, target: local.at, type: local.type });
    return { expr, type: local.type };
  }
  const { symbols } = unit.around;
  const node = unit.find("define", name);
  if (node?.kind === "define") return inline(unit, node, at, scope) ?? { expr, type: UNKNOWN };
  if (node && !scope.facts)
    unit.error("wrong-place", `only a rule can read the value ${quote(name)}`, at, "name a constant with `define`");
  if (node) {
    unit.values.add(name);
    return { expr, type: unit.follow(node, at)?.type ?? UNKNOWN };
  }
  const isHidden = UNRESERVED_FACTS.has(name) && !scope.isSubject && unit.find("component", name);
  const fact = scope.facts && isFact(name) && !isHidden ? name : undefined;
  const type = fact ? FACT_TYPES[fact] : GLOBAL_TYPES.get(name);
  if (type) {
    if (fact) unit.facts.add(fact);
    unit.mention({ at, type });
    return { expr: fact ? expr : { kind: "global", name, at }, type };
  }
  const component = scope.facts ? unit.find("component", name) : undefined;
  if (component) {
    unit.mention({ at, target: component.name.at, declaration: component });
    return { expr: { kind: "literal", value: name, at }, type: COMPONENT_NAME };
  }
  const terms = [...symbols.named("define").values()].filter(({ kind }) => kind === "define" || scope.facts);
  const names = [
    ...scope.locals.keys(),
    ...terms.map((term) => term.name.text),
    ...(scope.facts ? Object.keys(FACT_TYPES) : []),
    ...(scope.old ? ["old"] : []),
    ...(scope.called ? ["called"] : []),
    ...GLOBAL_TYPES.keys(),
    "true",
    "false",
    "null",
  ];
  const problem = { code: "unknown-name", message: `there is no ${quote(name)} here`, at };
  const advice = isFact(name) ? "only a rule sees this fact" : ADVICE.get(name);
  const inScope = [...scope.locals.keys()].slice(0, 12).map(quote).join(", ");
  const help = advice ?? (inScope ? `this clause sees ${inScope}` : undefined);
  // Where there is advice, the empty word is passed, so that no misspelling is suggested in its place.
  unit.suggest({ ...problem, help }, advice ? "" : name, names);
  return { expr, type: UNKNOWN };
}

/** A `define` reads facts and values as free locals, so it may only go where they are visible and not hidden. */
function inline(unit: Unit, node: DeclarationNode, at: Span, scope: ClauseScope): Typed | undefined {
  const other = unit.follow(node, at);
  if (!other?.term) return undefined;
  for (const name of [...other.facts, ...other.values]) {
    const reads = `${quote(node.name.text)} reads ${quote(name)}`;
    if (!scope.facts) unit.error("wrong-place", `${reads}, which only a rule sees`, at);
    else if (scope.locals.has(name))
      unit.error("wrong-place", `${reads}, which a variable hides here`, at, "rename the variable");
  }
  for (const fact of other.facts) unit.facts.add(fact);
  for (const value of other.values) unit.values.add(value);
  return { expr: { ...other.term.expr, at }, type: other.term.type };
}
