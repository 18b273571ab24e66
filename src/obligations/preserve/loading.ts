// Finds changes to what happens when a file loads, which no comparison of a function would show: its directives, its
// imports for effect, its re-exports, and the order of its statements.
import { hashOf } from "../../base/text/hash.js";
import type { Module } from "../../code/functions/module.js";
import { statementName } from "../../code/functions/parts.js";
import type { Statement } from "../../ir/syntax.js";
import { withoutSpans } from "../../ir/walk.js";
import { subjectsOf, TEST_FILE } from "./subjects.js";
import { directivesAmong, traitChange } from "./traits.js";
import type { Version, Versions } from "./versions.js";

const statementsOf = ({ units }: Module): Statement[][] =>
  units.flatMap(({ names, effects }) => {
    const isDirective = effects[0]?.kind === "expression" && effects[0].expr.kind === "literal";
    return names.length === 0 && effects.length > 0 && !isDirective ? [effects] : [];
  });

function preludesOf({ modules }: Version, file: string): string[] {
  const { preludes } = modules.get(file);
  return preludes.map((each) => `imports \`${modules.fileFor(file, each) ?? each.specifier}\` for its effects`);
}

/** Whether the items that both lists have stand in another order. */
function isReordered(before: string[], after: string[]): boolean {
  const shared = (some: string[], others: string[]): string => some.filter((each) => others.includes(each)).join();
  return shared([...new Set(before)], after) !== shared([...new Set(after)], before);
}

/** Describes each re-export that is gone, or that now comes from another package. */
function lostExports({ before, after }: Versions, oldFile: string, file: string): string[] {
  const old = before.modules.get(oldFile);
  const now = after.modules.get(file);
  const sourcesOf = ({ exports, stars, imports }: Module): unknown => [
    [...exports].map(([name, source]) => [name, typeof source === "string" ? imports.get(source) : source]),
    stars,
  ];
  if (hashOf(sourcesOf(old)) === hashOf(sourcesOf(now))) return [];
  const lostStars = old.stars.filter((specifier) => !now.stars.includes(specifier));
  const isPackage = (specifier: string): boolean => !before.modules.fileFor(oldFile, { specifier, style: "import" });
  const names = lostStars.length > 0 ? before.modules.exportNames(oldFile) : [...old.exports.keys()];
  const isLost = (name: string): boolean => {
    const source = old.exports.get(name);
    if (typeof source === "string" && !old.imports.has(source)) return false;
    const was = before.modules.exported(oldFile, name);
    const is = after.modules.exported(file, name);
    // A name with no value is a type.
    if (!was || (was.kind === "outside" && !was.origin)) return false;
    return !is || is.kind !== was.kind || (was.kind !== "binding" && hashOf(was) !== hashOf(is));
  };
  return [
    ...names.filter(isLost).map((name) => `passes on the same \`${name}\``),
    ...lostStars.filter(isPackage).map((specifier) => `passes on all of \`${specifier}\``),
  ];
}

/**
 * A sentence about the change, or nothing if the file loads as it did. What each statement does is compared elsewhere.
 */
export function loadingChange(versions: Versions, oldFile: string, file: string): string | undefined {
  const { before, after } = versions;
  if (!before.has(oldFile) || !after.has(file) || TEST_FILE.test(file)) return undefined;
  const old = before.modules.get(oldFile);
  const now = after.modules.get(file);
  // If the file no longer parses, each of its functions reports that. Only a file without functions needs a report
  // here.
  if (now.problem) return subjectsOf(before, oldFile).length > 0 ? undefined : `it ${now.problem.reason}`;
  const oldNames = statementsOf(old).map((each) => statementName(before.modules, each));
  const newNames = statementsOf(now).map((each) => statementName(after.modules, each));
  const countIn = (names: string[], name: string): number => names.filter((each) => each === name).length;
  const added = newNames.filter((name) => countIn(newNames, name) > countIn(oldNames, name));
  const directivesOf = ({ units }: Module): string[] => directivesAmong(units.flatMap(({ effects }) => effects));
  const oldPreludes = preludesOf(before, oldFile);
  const newPreludes = preludesOf(after, file);
  const change = traitChange(
    [...directivesOf(old), ...oldPreludes, ...lostExports(versions, oldFile, file)],
    [...directivesOf(now), ...newPreludes, ...added.map((name) => `runs a further \`${name.replaceAll("`", "")}\``)],
  );
  const textsOf = (module: Module): string[] => statementsOf(module).map((each) => hashOf(withoutSpans(each)));
  const isMoved =
    isReordered(oldPreludes, newPreludes) || isReordered(oldNames, newNames) || isReordered(textsOf(old), textsOf(now));
  return change ?? (isMoved ? "its top-level statements run in another order" : undefined);
}
