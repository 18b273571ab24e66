// Guesses a simple type for a variable from how clauses read it: `query.where.teamId` suggests `{ where: { teamId?: … }
// }`. A proof has to cover values of any type, but a counterexample of this type is easier to find and to read.

import type { Expr } from "../../ir/syntax.js";
import type { Type } from "../../ir/type.js";
import { methodOf, walk } from "../../ir/walk.js";
import { unionOf } from "./type-shapes.js";

const SCALAR = unionOf([{ kind: "int" }, { kind: "string" }, { kind: "boolean" }]);

export function plainTypeOf(name: string, clauses: Expr[]): Type {
  const keysTo = (expr: Expr | undefined): string[] | undefined => {
    if (expr?.kind === "local") return expr.name === name ? [] : undefined;
    if (expr?.kind === "chain") return keysTo(expr.expr);
    if (expr?.kind !== "member" || expr.key.kind !== "literal") return undefined;
    const owner = keysTo(expr.object);
    return owner && [...owner, String(expr.key.value)];
  };
  const paths: string[][] = [];
  const methods = new Set<Expr>();
  walk(clauses, (expr) => {
    if (expr.kind === "call") methods.add(expr.callee);
    const [object, key] = expr.kind === "call" && methodOf(expr) === "hasOwn" ? expr.args : [];
    const owner = object?.kind !== "spread" && keysTo(object);
    if (owner && key?.kind === "literal") paths.push([...owner, String(key.value)]);
    const keys = methods.has(expr) ? undefined : keysTo(expr);
    if (keys && keys.at(-1) !== "length") paths.push(keys);
  });
  return typeHolding(paths);
}

function typeHolding(paths: string[][]): Type {
  const names = new Set(paths.flatMap(([first]) => first ?? []));
  const properties = [...names].map((name) => {
    const type = typeHolding(paths.filter(([first]) => first === name).map((keys) => keys.slice(1)));
    return { name, type, optional: type === SCALAR };
  });
  return properties.length > 0 ? { kind: "object", properties } : SCALAR;
}
