// What other code does to the instances of a class: which of their methods it replaces, and which fields it leaves alone.
import type { ClassMember, Expr } from "../../ir/syntax.js";
import { walk } from "../../ir/walk.js";
import { fileOf } from "./module.js";
import type { Modules } from "./modules.js";
import { keyOf } from "./nodes.js";
import type { Ask } from "./search/questions.js";
import { lineageOf, usedOnThis, writesToInstance } from "./shadowing.js";

const HIDDEN_MODIFIER = /\b(?:private|protected)\s+(?:(?:override|readonly)\s+)*$/;
const MAX_MODIFIERS_LENGTH = 40;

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

function isConstantExpression(value: Expr): boolean {
  let isConstant = true;
  walk(value, ({ kind }) => {
    isConstant &&= kind === "literal" || kind === "unary" || kind === "binary" || kind === "template";
  });
  return isConstant;
}

/**
 * Marks the fields such as `private readonly max = 5` that `method` uses and that nothing assigns. A public or decorated
 * field is left out, since a framework may fill it from a request or a row. The classes must be the program's own copies.
 */
export function markConstantFields(
  modules: Modules,
  ask: Ask,
  values: Map<string, Expr>,
  id: string,
  method: string,
): void {
  const lineage = lineageOf(values, id);
  const used = usedOnThis(lineage, method);
  const written = new Set(writesToInstance(values, lineage).map(({ name }) => name));
  if (written.has(undefined)) return;
  const isHidden = ({ key: { at } }: ClassMember): boolean => {
    const before = modules.snapshot.text(at.file)?.slice(Math.max(0, at.start - MAX_MODIFIERS_LENGTH), at.start);
    return HIDDEN_MODIFIER.test(before ?? "");
  };
  for (const member of lineage.flatMap(({ members }) => members)) {
    const name = keyOf(member.key);
    if (member.kind !== "field" || member.static || member.decorators || name === undefined) continue;
    if (!used.has(name) || written.has(name) || !member.value || !isConstantExpression(member.value)) continue;
    if (!isHidden(member)) continue;
    const writes = ask({ kind: "member writes", file: member.key.at.file, names: [name], ofFunctions: false });
    if (writes.length === 0) member.isConstant = true;
  }
}
