// What other code does to the instances of a class: which of their methods it replaces, and which fields it assigns.
import type { Expr } from "../../ir/syntax.js";
import { fileOf } from "./module.js";
import { keyOf } from "./nodes.js";
import type { Ask } from "./search/questions.js";
import { lineageOf, usedOnThis } from "./shadowing.js";

/** A method that `method` uses, and a file that gives some instance its own, as `cart.total = () => 0` does. */
export function replacedMethod(
  ask: Ask,
  values: Map<string, Expr>,
  id: string,
  method: string,
): { name: string; file: string } | undefined {
  const lineage = lineageOf(values, id);
  const used = usedOnThis(lineage, method);
  const names = lineage
    .flatMap(({ members }) => members)
    .filter((each) => each.kind === "method" || (each.kind === "field" && each.value?.kind === "function"))
    .flatMap(({ key }) => keyOf(key) ?? [])
    .filter((name) => used.has(name) && name !== method);
  if (names.length === 0) return undefined;
  const [write] = ask({ kind: "member writes", file: fileOf(id), names, ofFunctions: true });
  if (write === undefined) return undefined;
  const space = write.indexOf(" ");
  return { name: write.slice(0, space), file: write.slice(space + 1) };
}

/** The fields that `method` uses, and that a file which loads its class assigns on some object other than `this`. */
export function fieldsWrittenElsewhere(ask: Ask, values: Map<string, Expr>, id: string, method: string): string[] {
  const names = [...usedOnThis(lineageOf(values, id), method)].filter((name) => name !== method);
  const writes = names.length > 0 ? ask({ kind: "member writes", file: fileOf(id), names, ofFunctions: false }) : [];
  return [...new Set(writes.map((write) => write.slice(0, write.indexOf(" "))))];
}
