// Finds the top-level names that a file uses, as it loads, before they have a value.
//
//     app.get("/", home);
//     const home = () => {};
//
// This throws, although it ran while `home` was a function declaration. No comparison of `home` would show that.
import { idOf, type Module, nameOf } from "../../code/functions/module.js";
import { walk } from "../../ir/walk.js";

export function namesUsedTooEarly({ units, definitions }: Module, file: string): string[] {
  const idsOf = (names: string[]): string[] => names.map((name) => idOf(file, name));
  const own = new Set(idsOf([...definitions.keys()]));
  const unset = new Set(units.flatMap(({ names, hoisted }) => (hoisted ? [] : idsOf(names))));
  const early = new Set<string>();
  const entered = new Set<string>();
  const visit = (code: unknown): void =>
    walk(code, (expr) => {
      if (expr.kind === "binding" && unset.has(expr.id)) early.add(nameOf(expr.id));
      if (expr.kind === "class") visit(expr.parent);
      if (expr.kind === "call" && expr.callee.kind === "binding") enter(expr.callee.id);
      return expr.kind !== "function" && expr.kind !== "class";
    });
  const enter = (id: string): void => {
    const value = own.has(id) && !entered.has(id) ? definitions.get(nameOf(id))?.value : undefined;
    entered.add(id);
    if (value?.kind === "function") visit(value.fn.body);
  };
  for (const { names, effects } of units) {
    for (const id of idsOf(names)) unset.delete(id);
    visit([names.map((name) => definitions.get(name)?.value), effects]);
  }
  return [...early];
}
