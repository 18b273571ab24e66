// Compares two versions of a `component`.
import { canonicalPackage } from "../../code/resolve/manifest.js";
import type { Component } from "../../dsl/spec.js";
import { covers, isPattern } from "../import/checks.js";
import { loosenedRules } from "./component-rules.js";
import { pathBeyond, pathWeakening } from "./paths.js";
import { beyond, type Comparer, type Weakening, when } from "./row.js";

export const compareComponents: Comparer<Component> = async (before, after, edit) => {
  const { name, clauses } = after;
  const at =
    (keyword: string) =>
    (found: Weakening): Weakening => ({ ...found, at: clauses[keyword]?.at });
  const exposed = before.exposes && {
    within: [after.files, after.exposes ?? ["**"]],
    outside: [before.exposes],
    word: (path: string) => `${path} may now be imported from outside`,
  };
  // Listing itself in `uses` only allows something new under `for each`, whose folders may not import each other.
  const itself = before.each ? [] : [name];
  return [
    ...joinedFolders(before.each, after.each).map(at("for each")),
    ...beyond(after.uses, [...itself, ...before.uses], (names) => `it may now import ${names}`).map(at("uses")),
    ...beyond(
      after.types,
      [...itself, ...before.uses, ...before.types],
      (names) => `it may now import the types of ${names}`,
    ).map(at("types")),
    ...pathBeyond(before.files, after.files, (path) => `${path} leaves \`${name}\``).map(at("files")),
    ...(exposed ? pathWeakening(exposed) : []).map(at("exposes")),
    ...morePackages(before.packages, after.packages).map(at("packages")),
    ...beyond(before.neverReaches, after.neverReaches, (names) => `it may now reach ${names}`),
    ...when(before.acyclic && !after.acyclic, "it may now have import cycles"),
    ...when(before.compiled && !after.compiled, "it is no longer `compiled`"),
    ...(await loosenedRules(before, after, edit)).map(at("files")),
  ];
};

/**
 * Under `for each`, a file belongs to the deepest folder that matches. So adding a glob only divides the folders
 * further.
 */
function joinedFolders(before: string[] | undefined, after: string[] | undefined): Weakening[] {
  if (!before) return [];
  if (!after) return [{ message: "its folders may now import each other" }];
  return pathBeyond(before, after, (folder) => `the folder ${folder} is no longer kept apart from the others`);
}

function morePackages(before: string[] | undefined, after: string[] | undefined): Weakening[] {
  if (!before) return [];
  if (!after) return [{ message: "it may now import any package" }];
  const word = (names: string): string => `it may now import ${names}`;
  const plain = after.filter(
    (listed) => !isPattern(listed) && !before.some((old) => covers(old, canonicalPackage(listed))),
  );
  const globsOf = (packages: string[]): string[] =>
    packages
      .map((listed) => (isPattern(listed) ? listed : canonicalPackage(listed)))
      .flatMap((glob) => [glob, `${glob}/**`]);
  return [...beyond(plain, [], word), ...pathBeyond(globsOf(after.filter(isPattern)), globsOf(before), word)];
}
