// The import graph of a snapshot. Paths are relative to the project root.
//
// It is built in two steps. A file's text is scanned for what it says (`scan-files.ts`), which depends on nothing else
// and so is cached by the file's content. Each specifier is then resolved in the snapshot (`../resolve/resolver.ts`).
//
// For example, the scan of `import { rows } from "@db/rows"` has the specifier `@db/rows`, and a tsconfig's `paths` may
// resolve that to the target `src/db/rows.ts`. An import has several targets where builds differ, and none where the
// gate cannot tell what it loads.
import { tunedForOnePass } from "../../base/platform/optimizer.js";
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { splitPackage } from "../resolve/manifest.js";
import { NODE_STEM, nodeScriptsOf } from "../resolve/node-scripts.js";
import { isDeclarationFile, isSourceFile, rootedAt } from "../resolve/paths.js";
import { VARIABLE } from "../resolve/patterns.js";
import { type Resolution, Resolver } from "../resolve/resolver.js";
import { AutomaticImports } from "./automatic.js";
import { resolvePattern } from "./pattern-imports.js";
import type { Mention, Position, Scan } from "./scan.js";
import { scanFiles } from "./scan-files.js";

export interface Import extends Position, Resolution {
  specifier: string;
  /** Nothing of it is left at run time. */
  typeOnly: boolean;
  dynamic: boolean;
  /** `specifier` is then the source of the call, and there are no targets. */
  computed: boolean;
  /** The framework adds it, and `specifier` is the name that the file uses. */
  automatic?: boolean;
  /** Why what is taken for a package may as well be an alias, as the end of a sentence. */
  doubt?: string;
  /** For a template import that is normally bundled: the script through which Node also runs it, unbundled. */
  runBy?: string;
}

export interface FileImports {
  file: string;
  imports: Import[];
  fault?: Scan["fault"];
  /** The file stems that were looked up for this file, besides those of its imports. */
  stems: ReadonlySet<string>;
  /** Its template imports whose targets are only limited if a bundler loads the file. */
  templates?: Import[];
}

/** One import and one thing that it may lead to. Both `to` and `package` are null if it is computed or leads nowhere. */
export interface ImportEdge extends Position {
  from: string;
  to: string | null;
  /** Without its subpath; a built-in has `node:`. */
  package: string | null;
  specifier: string;
  typeOnly: boolean;
  dynamic: boolean;
}

const NO_RESOLUTION: Resolution = { targets: [], stems: new Set() };
const MAX_GRAPHS = 6;
const MIN_FILES_FOR_TUNING = 500;
/** The most recently used last. A range holds all its snapshots to the end, and must not hold all their graphs. */
const graphs = new Map<Snapshot, Graph>();

interface Graph {
  resolver: Resolver;
  automatic: AutomaticImports;
  known: Map<string, FileImports>;
  /** Each file that Node loads, with a script that leads to it. */
  loadedByNode?: Promise<Map<string, string>>;
}

function newGraph(snapshot: Snapshot, cache: Cache): Graph {
  const resolver = new Resolver(snapshot, cache);
  return { resolver, automatic: new AutomaticImports(snapshot, cache, resolver), known: new Map() };
}

function graphOf(snapshot: Snapshot, cache: Cache): Graph {
  const graph = graphs.get(snapshot) ?? newGraph(snapshot, cache);
  graphs.delete(snapshot);
  graphs.set(snapshot, graph);
  for (const oldest of graphs.keys()) if (graphs.size > MAX_GRAPHS) graphs.delete(oldest);
  return graph;
}

export function sourceFilesOf(snapshot: Snapshot): string[] {
  return snapshot.paths().filter((file) => isSourceFile(file) && !/(?:^|\/)node_modules\//.test(file));
}

/** The imports of each file, in order. What is absent or is no source file has none, and a link imports its target. */
export async function importsOf(snapshot: Snapshot, cache: Cache, files: readonly string[]): Promise<FileImports[]> {
  const graph = graphOf(snapshot, cache);
  const all = await importsAsBundled(graph, snapshot, cache, files);
  if (!all.some(({ templates }) => templates)) return all;
  graph.loadedByNode ??= filesLoadedByNode(graph, snapshot, cache);
  const scripts = await graph.loadedByNode;
  return all.map((facts) =>
    facts.templates && scripts.has(facts.file) ? asRunBy(facts, scripts.get(facts.file)) : facts,
  );
}

/** Under Node, a template's variable may hold `../`, so these imports become computed ones that may lead anywhere. */
function asRunBy(facts: FileImports, runBy: string | undefined): FileImports {
  const { imports, templates = [] } = facts;
  const unbounded = templates.map((site) => ({ ...site, targets: [], problem: undefined, computed: true, runBy }));
  return { ...facts, imports: [...imports.filter((site) => !templates.includes(site)), ...unbounded] };
}

async function filesLoadedByNode(graph: Graph, snapshot: Snapshot, cache: Cache): Promise<Map<string, string>> {
  const scripts = nodeScriptsOf(snapshot.at("")).map(rootedAt(snapshot.prefix).fromTop);
  const found = new Map(scripts.map((script) => [script, script]));
  for (let pending = scripts; pending.length > 0; ) {
    const importers = await importsAsBundled(graph, snapshot, cache, pending);
    pending = [];
    for (const { file, imports } of importers) {
      for (const { kind, name } of imports.flatMap(({ typeOnly, targets }) => (typeOnly ? [] : targets))) {
        if (kind !== "file" || found.has(name) || !/\.[cm]?[jt]sx?$/.test(name)) continue;
        found.set(name, found.get(file) as string);
        pending.push(name);
      }
    }
  }
  return found;
}

/** Each template is taken to be bounded if its own file shows that a bundler loads it. */
async function importsAsBundled(
  graph: Graph,
  snapshot: Snapshot,
  cache: Cache,
  files: readonly string[],
): Promise<FileImports[]> {
  const { known } = graph;
  const regular: string[] = [];
  for (const file of files) {
    if (known.has(file)) continue;
    const kind = isSourceFile(file) ? snapshot.entry(file)?.kind : undefined;
    if (kind === "file") regular.push(file);
    else if (kind === "symlink") known.set(file, resolved(graph, file, linkScan(snapshot, file)));
    else known.set(file, { file, imports: [], stems: NO_RESOLUTION.stems });
  }
  const readRegular = async (): Promise<void> => {
    for (const [index, scan] of (await scanFiles(snapshot, cache, regular)).entries()) {
      const file = regular[index] as string;
      known.set(file, resolved(graph, file, scan));
    }
  };
  await (regular.length >= MIN_FILES_FOR_TUNING ? tunedForOnePass(readRegular) : readRegular());
  return files.map((file) => known.get(file) as FileImports);
}

/** The resolver that the next call of `importsOf` will use. */
export function resolverOfGraph(snapshot: Snapshot, cache: Cache): Resolver {
  return graphOf(snapshot, cache).resolver;
}

/** The graph as a flat list, by default of every source file below the root. */
export async function importEdges(
  snapshot: Snapshot,
  cache: Cache,
  files: readonly string[] = sourceFilesOf(snapshot),
): Promise<ImportEdge[]> {
  return (await importsOf(snapshot, cache, files)).flatMap(edgesOf);
}

export function edgesOf({ file, imports }: FileImports): ImportEdge[] {
  return imports.flatMap(({ targets, specifier, typeOnly, dynamic, line, column, endColumn }): ImportEdge[] => {
    const edge = { from: file, to: null, package: null, specifier, typeOnly, dynamic, line, column, endColumn };
    const running = targets.filter(({ kind }) => kind !== "declaration");
    if (targets.length === 0) return [edge];
    return (running.length > 0 ? running : targets).map(({ kind, name }) =>
      kind === "package" ? { ...edge, package: packageName(name) } : { ...edge, to: name },
    );
  });
}

/** `react-dom/client` is in `react-dom`, and `node:fs/promises` in `node:fs`. A URL is its own name. */
export function packageName(specifier: string): string {
  const [, scheme = "", rest = ""] = /^(\w+:)?(.*)/s.exec(specifier) ?? [];
  return scheme + (splitPackage(rest)?.name ?? rest);
}

function linkScan(snapshot: Snapshot, file: string): Scan {
  const specifier = (snapshot.text(file) ?? "").replace(/^(?!\.{0,2}\/)/, "./");
  return { imports: [{ specifier, style: "import", line: 1, column: 1, endColumn: 1 }] };
}

function resolved({ resolver, automatic }: Graph, file: string, scan: Scan): FileImports {
  const isErased = ({ types }: Mention): boolean =>
    types === "always" || isDeclarationFile(file) || (types === "inline" && !resolver.keepsEmptyImports(file));
  const fileStems = new Set<string>();
  const imports: Import[] = [];
  const templates: Import[] = [];
  for (const mention of scan.imports) {
    const { specifier, style, line, column, endColumn, patterns } = mention;
    const matched = patterns && resolvePattern(resolver, file, { patterns, isRequire: style !== "dynamic" }, fileStems);
    const computed = mention.computed === true && !matched;
    const resolution = matched ?? (computed ? NO_RESOLUTION : resolver.resolve(file, specifier, style));
    const { targets, problem, workspace, stems, assumedPackage } = resolution;
    const doubt = assumedPackage === undefined ? undefined : resolver.doubtAbout(file, assumedPackage, fileStems);
    const typeOnly = isErased(mention);
    const dynamic = style === "dynamic";
    const site = {
      specifier,
      typeOnly,
      dynamic,
      computed,
      line,
      column,
      endColumn,
      targets,
      problem,
      workspace,
      stems,
      doubt,
    };
    if (matched && patterns?.[0]?.includes(VARIABLE)) templates.push(site);
    // A pattern that matches no file imports nothing.
    if (!matched || targets.length > 0 || problem !== undefined) imports.push(site);
  }
  imports.push(...automatic.of(file, fileStems));
  if (templates.length === 0) return { file, fault: scan.fault, imports, stems: fileStems };
  return { file, fault: scan.fault, imports, stems: fileStems.add(NODE_STEM), templates };
}
