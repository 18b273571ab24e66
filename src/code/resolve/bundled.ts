// Decides whether a template import, such as import(`./locales/${tag}.json`), is handled by a bundler or by Node.
//
// A bundler fixes the possible files when it builds. Under Node the variable may hold `../`, so it can load anything.
// One package often has code of both kinds, so having a bundler is not enough: the importing file itself has to show
// signs of being bundled. `../imports/graph.ts` then checks that no Node script loads that file too.
import type { Files, Json } from "./files.js";
import { dependsOnAny } from "./installed.js";
import { below, child, folderOf, stemOf } from "./paths.js";

/** What a variable in the template may stand for. */
export type VariableReach = "one folder" | "subfolders";

export interface TemplateImport {
  importer: string;
  template: string;
  isRequire: boolean;
}

const FRAMEWORKS_ON_VITE = ["astro", "nuxt", "@sveltejs/kit"];
const OTHER_FRAMEWORKS = ["next", "react-scripts", "gatsby", "@vue/cli-service", "@angular/cli", "@docusaurus/core"];
const BUILT_ON_VITE = [...FRAMEWORKS_ON_VITE, "vite", "rollup"];
const OTHER_BUNDLERS = [...OTHER_FRAMEWORKS, "webpack", "parcel", "esbuild", "@rspack/core", "@rsbuild/core"];
export const BUNDLERS: string[] = [...BUILT_ON_VITE, ...OTHER_BUNDLERS];

/** Node can neither run such a file nor load it. */
const NEEDS_BUNDLER = /\.(?:vue|svelte|astro|mdx?|s?css|less|svg|png|jpe?g|gif|webp|avif|mp[34]|woff2?)(?:\?\w+)?$/;
/** The folders that a framework compiles itself. */
const ROUTES: Record<string, RegExp> = {
  next: /^(?:src\/)?(?:app|pages)\//,
  astro: /^src\/pages\//,
  "@sveltejs/kit": /^src\/routes\//,
};
/** A package with one of these has a server of its own, which may load any of its plain scripts. */
export const SERVERS: string[] = [
  "express",
  "fastify",
  "koa",
  "hono",
  "polka",
  "elysia",
  "@hapi/hapi",
  "@nestjs/core",
  "electron",
];
const RUN_BY_NODE =
  /(?:^|[/.])(?:server|backend|scripts?|bin|cli|tools|tasks|jobs|workers|migrations|seeds?|node|tests?|spec)[/.]|\.c[jt]s$|^[^/]*(?:config|gatsby-)[^/]*$/;
const PAGES = ["index.html", "public/index.html", "src/index.html"];

/** What the template's variable can match under the project's bundler. Undefined if Node may run the import. */
export function variableReach(files: Files, site: TemplateImport, stems: Set<string>): VariableReach | undefined {
  const reach = reachOf(files.readableManifestsAbove(folderOf(site.importer)), stems);
  return reach && isBundled(files, site, stems) ? reach : undefined;
}

function reachOf(manifests: Json[], stems: Set<string>): VariableReach | undefined {
  if (dependsOnAny(manifests, OTHER_BUNDLERS, stems)) return "subfolders";
  return dependsOnAny(manifests, BUILT_ON_VITE, stems) ? "one folder" : undefined;
}

function isBundled(files: Files, { importer, template, isRequire }: TemplateImport, stems: Set<string>): boolean {
  if (NEEDS_BUNDLER.test(importer) || NEEDS_BUNDLER.test(template)) return true;
  // In a workspace, the root's framework says nothing about this package.
  const [nearest] = files.manifestsAbove(folderOf(importer));
  if (!nearest) return false;
  const home = nearest.folder;
  const own = [nearest.json];
  const file = below(home, importer) ?? importer;
  const isRoute = Object.entries(ROUTES).some(
    ([name, routes]) => routes.test(file) && dependsOnAny(own, [name], stems),
  );
  if (isRoute) return true;
  if (RUN_BY_NODE.test(file) || dependsOnAny(own, SERVERS, stems)) return false;
  if (dependsOnAny(own, [...FRAMEWORKS_ON_VITE, ...OTHER_FRAMEWORKS], stems)) return true;
  const pages = PAGES.map((page) => child(home, page));
  for (const page of pages) stems.add(stemOf(page));
  if (file.startsWith("src/") && pages.some((page) => files.whole.entry(page))) return true;
  // Node's `import()` refuses JSON unless it is given attributes, and a call with those has no pattern.
  return !isRequire && template.endsWith(".json") && dependsOnAny(own, BUNDLERS, stems);
}
