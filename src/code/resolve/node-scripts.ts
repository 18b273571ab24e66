// Finds the scripts that Node runs directly, with no bundler. Node also loads whatever they import, even if a bundler
// does so too. Paths are from the repository's top.
import type { Snapshot } from "../../repo/snapshot.js";
import { BUNDLERS, SERVERS } from "./bundled.js";
import { ancestors, below, child, folderOf, isDeclarationFile, isSourceFile, join } from "./paths.js";

/** The stem of every resolution that depends on what these files load. */
export const NODE_STEM = "/node-scripts";

const PLAIN_SCRIPT = /\.[cm]?[jt]s$/;
const NOT_IN_PRODUCTION =
  /(?:^|\/)(?:node_modules|tests?|__tests__|__mocks__|e2e|cypress|fixtures|\.storybook)\/|[._-](?:test|spec|stories|bench)\.\w+$|(?:^|\/)(?:vitest|jest)\.[^/]*$/;
/** From a package's own folder. */
const RUN_BY_PLACE = /^(?:(?:scripts?|bin|migrations|seeds?)\/|(?:server|gatsby-node|[^/]*\.config)\.\w+$)/;
/** Folders whose files are usually bundled. */
const APPLICATION = /^(?:src|app|pages|components|composables|plugins|hooks|lib|utils|client|public|static|assets)\//;
/** A path with one of these words in it is worth reading, to see whether the file starts by itself. */
const MAY_BE_RUN = /(?:^|[/.])(?:scripts?|bin|cli|tools|tasks|jobs|workers?|migrations|migrate|seeds?|server)[/.]/;

const STARTS_BY_ITSELF = /^#!|\bprocess\.argv\b|\brequire\.main\b|\bimport\.meta\.main\b/;
const EXPORTS = /^\s*export\b|\bexports\b/m;

/** Files in which a command may start a script. */
const HOLDS_COMMANDS =
  /(?:^|\/)(?:package\.json|Procfile|Makefile|[^/]*Dockerfile[^/]*|[^/]*\.sh|[^/]*compose[^/]*\.ya?ml)$|^\.github\/.*\.ya?ml$/;
/** A runtime and its arguments, as in `node dist/main.js` or `CMD ["tsx", "main.ts"]`, but not `bun build`. */
const COMMAND = /(?<![\w./-])(?:node|tsx|ts-node|nodemon|esno|jiti|bun|deno)["',]* (?! *build\b)[^\n&|;]{1,300}/g;
const NAMED_SCRIPT = /[\w./-]+\.[cm]?[jt]sx?\b/g;
/** What a file imports, and which of its imports are only of types. It serves to notice that these have changed. */
const SPECIFIER = /\b(?:from|import|require)\s*\(?\s*["'`][^"'`\n]*|\b(?:import|export)\s+type\s*(?=[{*]|\w+ from)/g;

export function nodeScriptsOf(whole: Snapshot): string[] {
  const files = whole.paths().filter((file) => !NOT_IN_PRODUCTION.test(file));
  const named = files.filter((file) => HOLDS_COMMANDS.test(file)).flatMap((file) => scriptsNamedIn(whole, file));
  const hasServer = new Map<string, boolean>();
  const isRun = (file: string): boolean => {
    const home = homeOf(whole, file);
    const local = below(home, file) ?? file;
    if (RUN_BY_PLACE.test(local) || whole.entry(file)?.executable) return true;
    hasServer.set(home, hasServer.get(home) ?? mentionsAny(whole, home, SERVERS));
    // A file without exports may be a script, or a browser application's entry. In application folders, we assume a
    // script only for a server.
    const mayBeEntry = !APPLICATION.test(local) || (hasServer.get(home) && !mentionsAny(whole, home, BUNDLERS));
    if (!mayBeEntry && !MAY_BE_RUN.test(local)) return false;
    const text = whole.text(file) ?? "";
    return STARTS_BY_ITSELF.test(text) || (!!mayBeEntry && !EXPORTS.test(text));
  };
  const scripts = files.filter((file) => PLAIN_SCRIPT.test(file) && !isDeclarationFile(file));
  return [...new Set([...named.filter((file) => whole.entry(file)), ...scripts.filter(isRun)])];
}

/** Whether an edit to this file may change which files Node loads, in a repository where a bundler may load them too. */
export function mayChangeWhatNodeLoads(before: Snapshot, after: Snapshot, file: string): boolean {
  if (NOT_IN_PRODUCTION.test(file)) return false;
  if (HOLDS_COMMANDS.test(file)) return scriptsNamedIn(before, file).join() !== scriptsNamedIn(after, file).join();
  if (!isSourceFile(file)) return false;
  const outline = (state: Snapshot): string => {
    const text = state.text(file) ?? "";
    return [
      state.entry(file)?.executable,
      STARTS_BY_ITSELF.test(text),
      EXPORTS.test(text),
      text.match(SPECIFIER),
    ].join();
  };
  const mayShareCode = (folder: string): boolean =>
    mentionsAny(after, folder, [...BUNDLERS, "workspaces"]) || !!after.entry(child(folder, "pnpm-workspace.yaml"));
  return (MAY_BE_RUN.test(file) || ancestors(folderOf(file)).some(mayShareCode)) && outline(before) !== outline(after);
}

/** A command may start in the file's own folder, or at the top. */
function scriptsNamedIn(whole: Snapshot, file: string): string[] {
  const names = whole.text(file)?.match(COMMAND)?.join(" ").match(NAMED_SCRIPT) ?? [];
  const folders = file.endsWith("package.json") ? [folderOf(file)] : [folderOf(file), ""];
  return names.flatMap((name) => folders.map((folder) => join(folder, name)));
}

function homeOf(whole: Snapshot, file: string): string {
  return ancestors(folderOf(file)).find((folder) => whole.entry(child(folder, "package.json"))) ?? "";
}

function mentionsAny(whole: Snapshot, folder: string, names: string[]): boolean {
  const text = whole.text(child(folder, "package.json")) ?? "";
  return names.some((name) => text.includes(`"${name}"`));
}
