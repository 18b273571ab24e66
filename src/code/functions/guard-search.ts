// Finds out which code may call a policy's guards. A "guard" is a call that the policy's `after` demands.
//
// The answers go by names, and only choose which code is worth linking.

import { isBeginning, matchesEnd, matchesWhole } from "../../ir/call-pattern.js";
import type { CallPattern } from "../../ir/calls.js";
import type { Expr } from "../../ir/syntax.js";
import { walk } from "../../ir/walk.js";
import { exportsMatching } from "./export-names.js";
import { fileOf, nameOf } from "./module.js";
import type { Modules } from "./modules.js";
import { keyOf } from "./nodes.js";
import { someIn } from "./relevance.js";

/** The `auth.` of the pattern `auth.{canEdit,canView}`. */
const ALL_BUT_LAST_SEGMENT = /^[^{]*\./;

export class GuardSearch {
  readonly #modules: Modules;
  readonly #guards: CallPattern[];
  readonly #maxSteps: number;
  /** Patterns for the last segment of each guard's name, such as `**.canEdit` for `auth.canEdit`. */
  readonly #lastNames: string[];
  readonly #answers = new Map<object, boolean>();

  /** `maxSteps` is the most calls that `leadsToGuard` will be asked to look through. */
  constructor(modules: Modules, guards: CallPattern[], maxSteps: number) {
    this.#modules = modules;
    this.#guards = guards;
    this.#maxSteps = maxSteps;
    this.#lastNames = guards.map(({ text }) => `**.${text.replace(ALL_BUT_LAST_SEGMENT, "")}`);
  }

  /** Whether a top-level definition is a guard, or has one as a member. */
  isGuard(id: string): boolean {
    const { value } = this.#modules.definition(id);
    if (isNamedBy(this.#guards, this.#modules, id, value)) return true;
    return this.#guards.some((guard) => this.#isExportedAs(guard, id));
  }

  /** Whether some code mentions the last name of a guard, or reaches a function that does within `steps` calls. */
  leadsToGuard(code: object, steps: number): boolean {
    if (this.#guards.length === 0 || steps < 0) return false;
    const known = this.#answers.get(code);
    if (known !== undefined) return known;
    // An import may give a package's function another name.
    const linked = steps > 0 ? this.#modules.linked(code) : [];
    const mentionsGuard = someIn([code, linked], (expr) => this.#isLastName(wordOf(expr)));
    const leadsOn = (id: string): boolean =>
      this.isGuard(id) || this.leadsToGuard(this.#modules.definition(id).value, steps - 1);
    const leads = mentionsGuard || (steps > 0 && definitionsNamedIn(this.#modules, code).some(leadsOn));
    // A "no" from a shallow search is not kept, since a deeper one may find a guard.
    if (leads || steps >= this.#maxSteps - 1) this.#answers.set(code, leads);
    return leads;
  }

  /** Whether it is a call such as `timed(() => check())`, in which a tracked helper decides if the guard has finished. */
  passesGuardToHelper(expr: Expr): boolean {
    return expr.kind === "call" && expr.callee.kind === "binding" && this.leadsToGuard(expr.args, 0);
  }

  #isLastName(word: unknown): boolean {
    return typeof word === "string" && this.#lastNames.some((text) => matchesWhole(text, [word]));
  }

  /** Whether a pattern with `in`, such as `"canEdit" in "src/auth.ts"`, speaks of a definition. */
  #isExportedAs({ text, module }: CallPattern, id: string): boolean {
    if (module === undefined || this.#modules.snapshot.entry(module)?.kind !== "file") return false;
    const name = [nameOf(id)];
    if (module === fileOf(id) && (matchesWhole(text, name) || isBeginning(text, name))) return true;
    const exports = exportsMatching(this.#modules, module, text, []);
    return exports.some(({ meaning }) => meaning.kind === "binding" && meaning.id === id);
  }
}

/** The ids of the top-level definitions that some code names, in its own file or through an import. */
export function definitionsNamedIn(modules: Modules, code: unknown): string[] {
  const ids: string[] = [];
  walk(code, (expr) => {
    if (!modules.meaningOf(expr)) return true;
    walk(modules.linked(expr), (inner) => {
      if (inner.kind === "binding") ids.push(inner.id);
    });
    return false;
  });
  return ids;
}

/** The other names under which a definition's own file exports it, such as the `b` of `export { a as b }`. */
export function aliasesOf(modules: Modules, id: string): string[] {
  const own = nameOf(id);
  const exports = [...modules.get(fileOf(id)).exports];
  const names = exports.filter(([, held]) => held === own).map(([name]) => name);
  return names.filter((name) => ![own, "default", "*"].includes(name));
}

/** Whether a pattern with no `in` speaks of a tracked function, or of a member of a tracked object or class. */
export function isNamedBy(patterns: CallPattern[], modules: Modules, id: string, value: Expr): boolean {
  const members = value.kind === "class" || value.kind === "object" ? value.members : [];
  const keys = members.flatMap((member) => ("key" in member ? (keyOf(member.key) ?? []) : []));
  const ownNames = [nameOf(id), ...aliasesOf(modules, id)];
  const memberPaths = keys.flatMap((key) => [...ownNames, "this"].map((owner) => [owner, key]));
  const paths = [...ownNames.map((name) => [name]), ...memberPaths];
  return patterns.some(({ text, module }) => module === undefined && paths.some((path) => matchesEnd(text, path)));
}

/** The name that an expression spells. The `b` of `a.b` is a literal. */
function wordOf(expr: Expr): unknown {
  if (expr.kind === "binding") return nameOf(expr.id);
  if (expr.kind === "outside") return expr.path.at(-1) ?? "default";
  if (expr.kind === "local" || expr.kind === "global") return expr.name;
  return expr.kind === "literal" && expr.value;
}
