// Checks the declarations about calls anywhere in the code: `policy` and `assume`.
import { quote } from "../problems.js";
import type { Assume, Policy } from "../spec.js";
import { type Own, settled } from "./behaviour.js";
import type { Body } from "./body.js";
import { checkPattern } from "./call-patterns.js";
import { checkCallRule } from "./call-rules.js";
import { UNKNOWN } from "./shapes.js";
import { declareTypeParameters, localsOf, resolveParams, resolveType } from "./types.js";

/** The rule is absent only where an error has been reported. */
export function checkPolicy(body: Body): Partial<Own<Policy>> {
  const { unit } = body;
  body.need("at", '"pattern"(names)');
  const [first, ...others] = body.all("at");
  for (const { keyword } of others)
    unit.error("conflicting-clauses", "a policy has one `at`", keyword.at, 'join the patterns, as in `"{a,b}"`');
  return {
    files: body.has("files") ? body.globs("files") : ["**"],
    rule: first?.call && checkCallRule(body, first.call, { locals: new Map() }, first.at),
    level: body.choice("level", ["block", "review", "warn"]) ?? "block",
    help: body.prose("help"),
    satisfies: body.requirements("satisfies"),
  };
}

const CLAUSES_OF_CALLS = ["ensures", "modifies", "pure", "harmless"];

export function checkAssume(body: Body): Own<Assume> {
  const { unit } = body;
  const { name, file, params: nodes, type: typeNode } = unit.node;
  declareTypeParameters(unit);
  const params = resolveParams(unit, nodes ?? []);
  for (const parameter of nodes ?? [])
    if (parameter.name.text === "result" || parameter.name.text === "this")
      unit.error("bad-parameter", `${quote(parameter.name.text)} is reserved`, parameter.name.at, "rename it");
  const type = typeNode && resolveType(unit, typeNode);
  const locals = new Map(localsOf(unit, nodes ?? [], params));
  locals.set("result", { type: settled(type ?? UNKNOWN) });
  checkClausesFit(body);
  const pure = body.has("pure");
  const harmless = body.has("harmless");
  return {
    pattern: checkPattern(unit, name, file),
    ...(type && nodes && { signature: { params, result: type } }),
    ...(type && !nodes && { constant: type }),
    ensures: body.conditions("ensures", { locals }),
    modifiesNone: body.has("modifies") || pure || harmless,
    pure,
    harmless,
  };
}

function checkClausesFit(body: Body): void {
  const { unit } = body;
  const { name, params, type, broken } = unit.node;
  const clauses = CLAUSES_OF_CALLS.flatMap((keyword) => body.all(keyword));
  if (!type && clauses.length === 0 && !broken) {
    const help = "add a signature, `ensures`, `modifies none`, `pure` or `harmless`";
    unit.error("missing-clause", `nothing is assumed of ${quote(name.text)}`, name.at, help);
  }
  if (type && !params)
    for (const { keyword } of clauses) {
      const message = `${quote(keyword.text)} speaks of a call, but this is a constant`;
      unit.error("wrong-place", message, keyword.at, "write its parameters, or `()`, after the pattern");
    }
  for (const { at } of body.words("modifies"))
    unit.error(
      "wrong-place",
      "an `assume` can only say `modifies none`",
      at,
      "leave it out if the call may change an argument",
    );
}
