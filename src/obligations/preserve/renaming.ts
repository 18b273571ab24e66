// Recognises two programs that differ only in the names of their variables. They behave alike, so no proof is needed.
import type { Linked } from "../../code/functions/link.js";
import { fileOf, nameOf } from "../../code/functions/module.js";
import { keyOf } from "../../code/functions/nodes.js";
import type { Twins } from "../../engines/javascript/index.js";
import { canonicalOf } from "../../ir/canonical.js";
import type { Expr, Program } from "../../ir/syntax.js";
import { walk } from "../../ir/walk.js";

/** It answers no if either program has unsupported syntax, or reads the `name` of a function or a class. */
export function sameButForNames(before: Linked, after: Linked): boolean {
  const a = canonical(before.program);
  const b = canonical(after.program);
  if (!ignoresNames(before.program) || !ignoresNames(after.program) || a.text !== b.text) return false;
  // Two classes, symbols, objects or variables that are written alike are still distinct, so they must correspond.
  const hasIdentity = (id: string): boolean =>
    before.program.bindings[id]?.stability !== "fixed" ||
    !/^(function|literal)$/.test(before.program.bindings[id]?.value.kind ?? "");
  return a.ids.every((id, i) => i === 0 || !hasIdentity(id) || isRenamedTo(before, after, id, b.ids[i] as string));
}

/** Whether `now` is `old`, perhaps renamed or moved. It is not if either version defines both. */
function isRenamedTo(before: Linked, after: Linked, old: string, now: string): boolean {
  const defines = ({ modules }: Linked, id: string): boolean => modules.get(fileOf(id)).definitions.has(nameOf(id));
  return old === now || (!defines(after, old) && !defines(before, now));
}

/**
 * The pairs of definitions that count as one object in both versions. An instance behaves as its methods do. So a class
 * qualifies only if it is unchanged, or if its methods are compared separately.
 */
export function twinsOf(before: Linked, after: Linked): Twins {
  const isCompared = (id: string): boolean =>
    id === before.entry.id || [...before.modules.get(fileOf(id)).exports.values()].includes(nameOf(id));
  const textOf = ({ program }: Linked, entry: string): string => canonical({ entry, bindings: program.bindings }).text;
  return Object.keys(before.program.bindings).flatMap((old): Twins => {
    const sameNamed = Object.keys(after.program.bindings).filter((now) => nameOf(now) === nameOf(old));
    const now = sameNamed.find((each) => isRenamedTo(before, after, old, each));
    return now && (isCompared(old) || textOf(before, old) === textOf(after, now)) ? [[old, now]] : [];
  });
}

/** Whether renaming cannot be observed: the program is fully lowered, and reads no `name` of a function or a class. */
function ignoresNames(program: Program): boolean {
  let isSafe = true;
  // The name of a function or a class shows through its `name`.
  const mayBeCode = (expr: Expr): boolean =>
    expr.kind === "binding"
      ? !/^(object|array|literal)$/.test(program.bindings[expr.id]?.value.kind ?? "")
      : !!program.method?.static;
  walk(program, (expr) => {
    const readsName = expr.kind === "member" && expr.key.kind === "literal" && expr.key.value === "name";
    const readsClassName = readsName && expr.object.kind === "member" && keyOf(expr.object.key) === "constructor";
    isSafe &&=
      !readsClassName &&
      expr.kind !== "unsupported" &&
      !(readsName && /^(binding|this)$/.test(expr.object.kind) && mayBeCode(expr.object));
  });
  return isSafe;
}

/** Each binding, and each local name within one, is numbered by its first appearance. */
function canonical({ entry, method, bindings }: Program): { text: string; ids: string[] } {
  const ids = new Map([[entry, 0]]);
  const texts = [JSON.stringify(method)];
  for (const id of ids.keys()) texts.push(canonicalOf(bindings[id]?.value, ids).text);
  return { text: texts.join("\n"), ids: [...ids.keys()] };
}
