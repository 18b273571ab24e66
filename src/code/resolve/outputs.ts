// Maps a path of build output, which git does not track, back to the source that it is built from.
import { globFolder } from "../../base/text/glob.js";
import type { Files } from "./files.js";
import { ancestors, below, child, folderOf } from "./paths.js";
import type { Project, Projects } from "./tsconfig.js";

const OUTPUT_FOLDER = /^_?(?:dist|lib|build|out|output|esm?|cjs|mjs|umd|commonjs|types|typings|dts)(?:[-.]\w+)?$/;

/** Where the source of an output path may lie, likeliest first. Extensions are left for the caller to try. */
export function sourcesOf(output: string, files: Files, projects: Projects): string[] {
  const script = output.replace(/\.d\.([cm]?)ts$/, ".$1js");
  const found: string[] = [];
  for (const folder of ancestors(folderOf(script))) {
    for (const project of projects.allIn(folder)) found.push(...compiledFrom(project, script));
    if (!files.isFile(child(folder, "package.json"))) continue;
    found.push(...bundledFrom(folder, script));
    if (found.length > 0) break;
  }
  // Bundlers name their formats as they please: `index.mjs` and `index.esm.js` both come from `index.ts`.
  const bare = found.map((source) => source.replace(/(?:\.(?:esm?|cjs|umd|min|modern))*\.[cm]?js$/, ""));
  return [...new Set([...found, ...bare])].filter((source) => source !== output);
}

function compiledFrom(project: Project, output: string): string[] {
  const home = folderOf(project.file);
  const included = (project.include ?? []).map((pattern) => (/[*?]/.test(pattern) ? globFolder(pattern) : pattern));
  const roots = project.rootDir === undefined ? [...included, child(home, "src"), home] : [project.rootDir];
  return [project.outDir, project.declarationDir].flatMap((folder) => {
    const rest = folder === undefined ? undefined : below(folder, output);
    return rest === undefined ? [] : roots.map((root) => (rest === "" ? root : child(root, rest)));
  });
}

/** Bundlers are configured in code, so convention stands in: `dist/esm/a.js` comes from `src/a.ts`. */
function bundledFrom(home: string, output: string): string[] {
  const segments = (below(home, output) ?? "").split("/");
  const found: string[] = [];
  while (OUTPUT_FOLDER.test(segments[0] ?? "")) {
    segments.shift();
    for (const root of [["src"], ["source"], []]) found.push([home, ...root, ...segments].filter(Boolean).join("/"));
  }
  return found.filter((source) => source !== home);
}
