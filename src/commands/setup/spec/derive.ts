// Writes component declarations that describe the project's imports as they are today, for the first spec.
import { Cycles } from "../../../code/imports/chains.js";
import { type FileImports, importsOf, sourceFilesOf } from "../../../code/imports/graph.js";
import { EVERY_SOURCE, Outline } from "../../../code/imports/outline.js";
import { parseSettings } from "../../../code/resolve/files.js";
import { dependencyOn } from "../../../code/resolve/manifest.js";
import { child, isSourceFile } from "../../../code/resolve/paths.js";
import { canImport } from "../../../obligations/import/checks.js";
import { ownersOf } from "../../../obligations/import/owners.js";
import { type Cache, memoryCache } from "../../../repo/cache.js";
import type { Snapshot } from "../../../repo/snapshot.js";
import { literal, type Part, partsOf } from "./layout.js";

const INTRODUCTION = `// Each component may import itself, what it \`uses\`, and the types alone of what it lists under \`types\`.
// These lines describe the imports that exist today. Strike out those that should not exist: the old ones will be
// reported as inherited, and new ones refused. You can also add \`packages "a", "b"\`, \`packages none\`,
// \`exposes "src/a/index.ts"\` and \`never reaches a\`.`;

const NOTHING_FOUND = `// No source files were found. Declare components as the code grows, for example:
// component core { files "src/core/**"  packages none }
// component web { files "src/web/**"  uses core  acyclic }
`;

interface DerivedComponent extends Part {
  name: string;
  uses: Set<DerivedComponent>;
  types: Set<DerivedComponent>;
  acyclic: boolean;
  /** Files whose imports cannot all be followed. */
  unclear: string[];
  reasons: Set<string>;
}

/** The text of the declarations. The project passes them as it is: imports that cannot be followed get a waiver. */
export async function deriveComponents(snapshot: Snapshot, cache: Cache = memoryCache()): Promise<string> {
  const parts = partsOf(snapshot, await importsOf(snapshot, cache, sourceFilesOf(snapshot)));
  if (parts.length === 0) return NOTHING_FOUND;
  const names = namesOf(parts);
  const components = parts.map(
    (part, index): DerivedComponent => ({
      ...part,
      name: names[index] as string,
      uses: new Set(),
      types: new Set(),
      acyclic: true,
      unclear: [],
      reasons: new Set(),
    }),
  );
  const owners = ownersOf(components);
  const owned = snapshot.paths().filter((file) => isSourceFile(file) && owners(file).length > 0);
  const outline = await Outline.of(snapshot, cache, {
    ...EVERY_SOURCE,
    key: JSON.stringify(parts),
    files: () => owned,
  });
  const cycles = new Cycles(outline.runs, outline.numbering.files.length);
  for (const facts of await importsOf(snapshot, cache, owned)) {
    const group = cycles.groupOf(outline.numbering.of(facts.file));
    for (const component of owners(facts.file)) {
      recordImports(component, facts, owners);
      if (outline.runsOf(facts.file)?.some((target) => cycles.groupOf(target) === group)) component.acyclic = false;
    }
  }
  addDeclaredDependencies(snapshot, components);
  const waivers = components.filter(({ unclear }) => unclear.length > 0).map(waiverOf);
  return `${[INTRODUCTION, inLayers(components).map(declarationOf).join("\n"), ...waivers].join("\n\n")}\n`;
}

/** Adds one file's imports to its component's `uses` and `types`, and notes those that cannot be followed. */
function recordImports(
  component: DerivedComponent,
  { file, imports, fault }: FileImports,
  owners: (file: string) => DerivedComponent[],
): void {
  const reasons = fault ? ["code that does not parse"] : [];
  for (const { targets, typeOnly, workspace, computed, doubt } of imports) {
    if (doubt !== undefined) reasons.push("names that no package.json declares");
    if (targets.length === 0) reasons.push(computed ? "computed imports" : "imports that lead to no tracked file");
    for (const { kind, name } of targets) {
      if (kind === "package") continue;
      const asPackage = name.startsWith("../") && workspace !== undefined;
      if (kind !== "untracked" && !asPackage && canImport(name) && owners(name).length === 0)
        reasons.push("imports from outside the project");
      for (const owner of owners(name)) if (owner !== component) component[typeOnly ? "types" : "uses"].add(owner);
    }
  }
  if (reasons.length > 0) component.unclear.push(file);
  for (const reason of reasons) component.reasons.add(reason);
}

/** A workspace package may use what its package.json depends on, whether or not it does so yet. */
function addDeclaredDependencies(snapshot: Snapshot, components: DerivedComponent[]): void {
  const packages = components.flatMap((component) => {
    const manifest = component.home && parseSettings(snapshot.text(child(component.home, "package.json")) ?? "");
    return manifest ? [{ component, manifest }] : [];
  });
  for (const { component, manifest } of packages) {
    const shipped = { ...manifest, devDependencies: undefined };
    for (const other of packages) {
      const { name } = other.manifest;
      if (other.component !== component && typeof name === "string" && dependencyOn(shipped, name) !== undefined)
        component.uses.add(other.component);
    }
  }
}

/** The last segment of each label, with as many before it as make it unique. */
function namesOf(parts: Part[]): string[] {
  const nameOf = ({ label }: Part, segments: number): string => {
    const words =
      label
        .split("/")
        .slice(-segments)
        .join("-")
        .normalize("NFKD")
        .replace(/\p{M}/gu, "")
        .match(/[a-z\d]+/gi) ?? [];
    return words.join("-").replace(/^(?=\d|none$)/, "part-") || "part";
  };
  const taken = new Set<string>();
  return parts.map((part) => {
    const isUnique = (segments: number): boolean =>
      parts.every((other) => other === part || nameOf(other, segments) !== nameOf(part, segments));
    const wanted = nameOf(part, [1, 2, 3].find(isUnique) ?? 1);
    let name = wanted;
    for (let count = 2; taken.has(name); count++) name = `${wanted}-${count}`;
    taken.add(name);
    return name;
  });
}

/** Orders the components so that each comes after those that it uses, as far as cycles allow. */
function inLayers(components: DerivedComponent[]): DerivedComponent[] {
  const seen = new Set<DerivedComponent>();
  const ordered: DerivedComponent[] = [];
  const visit = (component: DerivedComponent): void => {
    if (seen.has(component)) return;
    seen.add(component);
    for (const used of component.uses) visit(used);
    ordered.push(component);
  };
  for (const component of components.toSorted((a, b) => a.uses.size - b.uses.size)) visit(component);
  return ordered;
}

function declarationOf({ name, files, uses, types, acyclic }: DerivedComponent): string {
  const namesIn = (list: Iterable<DerivedComponent>): string[] => [...list].map((component) => component.name).sort();
  const lists = {
    files: files.map((glob) => JSON.stringify(glob)),
    uses: namesIn(uses),
    types: namesIn([...types].filter((component) => !uses.has(component))),
  };
  const clauses = Object.entries(lists).flatMap(([keyword, items]) =>
    items.length > 0 ? `${keyword} ${items.join(", ")}` : [],
  );
  return `component ${name} { ${[...clauses, ...(acyclic ? ["acyclic"] : [])].join("  ")} }`;
}

function waiverOf({ name, unclear, reasons }: DerivedComponent): string {
  const files = unclear.map((file) => JSON.stringify(literal(file))).join(",\n  ");
  const because = `The gate cannot follow ${[...reasons].join(", or ")}.`;
  return `waive ${name} for ${files} {\n  because "${because}"\n}`;
}
