// Builds the component graph for `proviso report`: the imports that really exist, compared with what the spec allows.
import { importsOf, packageName, sourceFilesOf } from "../../code/imports/graph.js";
import { Outline } from "../../code/imports/outline.js";
import type { Spec } from "../../dsl/spec.js";
import { checksOf, holds } from "../../obligations/import/checks.js";
import { ownersOf, scopeOf } from "../../obligations/import/owners.js";
import { Reach } from "../../obligations/import/reach.js";
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";

export interface ImportSite {
  file: string;
  line: number;
  target: string;
  typeOnly: boolean;
  /** The clause that it breaks. */
  breaks?: string;
  /** The base has no such import. */
  added?: boolean;
}

export interface Dependency {
  from: string;
  to: string;
  /** `types` is allowed for types alone; `unused` is allowed and never imported; `gone` was imported in the base only. */
  kind: "allowed" | "types" | "unused" | "forbidden" | "gone";
  imports: ImportSite[];
  /** It has imports in the head and none in the base, or the other way round. */
  change?: "added" | "removed";
}

export interface Architecture {
  components: { name: string; files: number; packages: string[]; touched?: number }[];
  dependencies: Dependency[];
  sourceFiles: number;
  /** The source files that are in no component. */
  outside: string[];
}

export async function architectureOf(state: Snapshot, spec: Spec, cache: Cache): Promise<Architecture> {
  const owners = ownersOf(spec.components);
  const sources = sourceFilesOf(state);
  const needsReach = spec.components.some(({ acyclic, neverReaches }) => acyclic || neverReaches.length > 0);
  const reach = needsReach ? new Reach(await Outline.of(state, cache, scopeOf(spec.components)), owners) : undefined;
  const components = new Map(spec.components.map(({ name }) => [name, { files: 0, packages: new Set<string>() }]));
  const dependencies = new Map<string, Dependency>();
  const dependency = (from: string, to: string): Dependency => {
    const found = dependencies.get(`${from} ${to}`) ?? { from, to, kind: "unused", imports: [] };
    dependencies.set(`${from} ${to}`, found);
    return found;
  };
  for (const { name, uses, types } of spec.components)
    for (const to of [...uses, ...types]) if (to !== name) dependency(name, to);

  const ownedFiles = sources.filter((file) => owners(file).length > 0);
  for (const facts of await importsOf(state, cache, ownedFiles)) {
    const packages = facts.imports.flatMap(({ targets }) => targets).filter(({ kind }) => kind === "package");
    for (const own of owners(facts.file).flatMap(({ name }) => components.get(name) ?? [])) {
      own.files++;
      for (const { name } of packages) own.packages.add(packageName(name));
    }
    const checks = checksOf(facts, owners, reach);
    const broken = checks.filter((check) => !holds(check));
    for (const check of checks) {
      if (check.clause !== "uses") continue;
      const { component, owner, site, target, typeOnly } = check;
      const breaks = broken.find((other) => "site" in other && other.site === site && other.target === target)?.clause;
      const edge = dependency(component.name, owner.name);
      edge.imports.push({ file: facts.file, line: site.line, target, typeOnly, breaks });
      if (breaks) edge.kind = "forbidden";
      if (edge.kind !== "forbidden") edge.kind = component.uses.includes(owner.name) ? "allowed" : "types";
    }
  }
  return {
    components: [...components].map(([name, { files, packages }]) => ({ name, files, packages: [...packages].sort() })),
    dependencies: [...dependencies.values()],
    sourceFiles: sources.length,
    outside: sources.filter((file) => owners(file).length === 0),
  };
}

/**
 * Marks the imports of `head` that `base` lacks, and adds the dependencies that are gone. Both use the same components.
 */
export function markChanges(
  head: Architecture,
  base: Architecture,
  spec: Spec,
  files: { path: string; oldPath: string }[],
): Architecture {
  const owners = ownersOf(spec.components);
  const moved = new Map(files.map(({ oldPath, path }) => [oldPath, path]));
  const known = new Set(
    base.dependencies.flatMap(({ imports }) =>
      imports.map(({ file, target }) => `${moved.get(file) ?? file}\0${moved.get(target) ?? target}`),
    ),
  );
  const pairOf = ({ from, to }: Dependency): string => `${from} ${to}`;
  const before = new Map(
    base.dependencies.filter(({ imports }) => imports.length > 0).map((edge) => [pairOf(edge), edge]),
  );
  const kept = head.dependencies.map((edge): Dependency => {
    const had = before.delete(pairOf(edge));
    const has = edge.imports.length > 0;
    const imports = edge.imports.map((site) => ({
      ...site,
      added: !known.has(`${site.file}\0${site.target}`) || undefined,
    }));
    const change = has ? "added" : "removed";
    return { ...edge, imports, change: had === has ? undefined : change };
  });
  const lost = [...before.values()].map(
    (edge): Dependency => ({ ...edge, kind: "gone", imports: [], change: "removed" }),
  );
  const touched = (name: string): number =>
    files.filter(({ path, oldPath }) => [...owners(path), ...owners(oldPath)].some((owner) => owner.name === name))
      .length;
  return {
    ...head,
    components: head.components.map((row) => ({ ...row, touched: touched(row.name) })),
    dependencies: [...kept, ...lost],
  };
}
