// Handles a component whose own code is unchanged, but which renders components that have changed.
//
// It does not call them, so it behaves as before exactly if they do. Comparing only them saves comparing every page
// above a changed button, which would be slow and could show nothing new.
import { fileOf, nameOf } from "../../code/functions/module.js";
import { walk } from "../../ir/walk.js";
import type { ChangedFunction } from "./changed.js";
import { type Subject, subjectsOf } from "./subjects.js";
import type { Versions } from "./versions.js";

/** The changed components that it renders. Nothing if it has changed in any other way. */
export function changedChildren(versions: Versions, before: Subject, after: Subject): ChangedFunction[] | undefined {
  const { hash, needs } = versions.before.digestOf(before.code);
  if (hash !== versions.after.digestOf(after.code).hash) return undefined;
  const rendered: string[] = [];
  walk(versions.before.modules.linked(before.code), (expr) => {
    const [type] = expr.kind === "object" && expr.jsx ? expr.members : [];
    if (type?.kind === "property" && type.value.kind === "binding") rendered.push(type.value.id);
  });
  const changed = needs.filter((id) => !versions.isUnchanged(id));
  if (changed.length !== rendered.filter((id) => changed.includes(id)).length) return undefined;
  const children = [...new Set(changed)].map((id): ChangedFunction | undefined => {
    const file = fileOf(id);
    const name = nameOf(id);
    const old = subjectsOf(versions.before, file).filter((each) => each.name.split(".")[0] === name);
    const now = subjectsOf(versions.after, file).find((each) => each.name === name);
    if (old.length !== 1 || !old[0]?.entry || !now) return undefined;
    // Whether its file still exports it makes no difference to its parent.
    const child = { before: { ...old[0], exportedAs: undefined }, after: now };
    return { name, oldFile: file, file, exported: false, at: old[0].at, ...child };
  });
  return children.every((child) => child !== undefined) ? children : undefined;
}
