// Finds the components that a file belongs to.

import { globFolder, globMatcher, type PathTest } from "../../base/text/glob.js";
import { EVERY_SOURCE, type OutlineScope } from "../../code/imports/outline.js";
import { ancestors, folderOf } from "../../code/resolve/paths.js";
import type { Component } from "../../dsl/spec.js";
import type { Snapshot } from "../../repo/snapshot.js";

type Holder = Pick<Component, "files">;
export type Owners<T = Component> = (file: string) => T[];

const known = new WeakMap<readonly Holder[], Owners<Holder>>();

/** Gives a function from a file to its components, in the order of the spec. More than one is an overlap. */
export function ownersOf<T extends Holder>(components: readonly T[]): Owners<T> {
  const owners = known.get(components) ?? indexed(components);
  known.set(components, owners);
  return owners as Owners<T>;
}

/** Indexes the globs by folder, so that a file is tested only against those of the folders above it. */
function indexed(components: readonly Holder[]): Owners<Holder> {
  const byFolder = new Map<string, number[]>();
  for (const [index, { files }] of components.entries()) {
    for (const folder of new Set(files.filter((glob) => !glob.startsWith("!")).map(globFolder))) {
      byFolder.set(folder, [...(byFolder.get(folder) ?? []), index]);
    }
  }
  const tests: PathTest[] = [];
  const answers = new Map<string, Holder[]>();
  const owners: Owners<Holder> = (file) => {
    const candidates = new Set(ancestors(folderOf(file)).flatMap((folder) => byFolder.get(folder) ?? []));
    return [...candidates]
      .sort((a, b) => a - b)
      .flatMap((index) => {
        const component = components[index] as Holder;
        tests[index] ??= globMatcher(component.files);
        return tests[index](file) ? component : [];
      });
  };
  return (file) => {
    const found = answers.get(file) ?? (file.startsWith("../") ? [] : owners(file));
    answers.set(file, found);
    return found;
  };
}

/** The folder of a component `for each` that holds the file, which is the deepest that matches. */
export function memberOf({ each }: Pick<Component, "each">, file: string): string | undefined {
  return each && ancestors(folderOf(file)).find(globMatcher(each));
}

/** The files that have an obligation: those of the components, and every source file once one limits what it exposes. */
export function scopeOf(components: readonly Component[]): OutlineScope {
  const owners = ownersOf(components);
  const everywhere = components.some(({ exposes }) => exposes !== undefined);
  const owned = (snapshot: Snapshot): string[] => components.flatMap(({ files }) => snapshot.match(files));
  return {
    key: JSON.stringify([everywhere, components.map(({ files }) => files)]),
    includes: (file) => owners(file).length > 0 || (everywhere && EVERY_SOURCE.includes(file)),
    files: (snapshot) => [...new Set([...owned(snapshot), ...(everywhere ? EVERY_SOURCE.files(snapshot) : [])])],
  };
}
