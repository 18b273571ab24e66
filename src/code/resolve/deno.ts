// Reads the import map and the workspace of a `deno.json`, and gives them as aliases for the resolver.
import type { Alias, AliasTable } from "./aliases.js";
import { type Files, isJson, type Json, stringsOf } from "./files.js";
import { child, folderOf, join } from "./paths.js";

const NAMES = ["deno.json", "deno.jsonc"];
/** All of a deno.json that resolution reads. */
export const DENO_FIELDS: readonly string[] = ["imports", "scopes", "importMap", "workspace", "name", "exports"];

export function isDenoConfig(name: string): boolean {
  return NAMES.includes(name);
}

/** The tables of narrower scopes come first. */
export function denoAliases(files: Files, config: string): AliasTable[] {
  const settings = files.json(config) ?? {};
  const [named] = stringsOf(settings.importMap);
  const file = named === undefined || settings.imports ? config : join(folderOf(config), named);
  const map = files.json(file) ?? {};
  const folder = folderOf(file);
  const scoped = Object.entries(isJson(map.scopes) ? map.scopes : {})
    .filter(([scope]) => scope.startsWith("."))
    .sort(([a], [b]) => b.length - a.length)
    .map(([scope, imports]): AliasTable => {
      const path = join(folder, scope);
      return {
        file,
        aliases: aliasesOf(imports, folder),
        roots: [],
        scope: scope.endsWith("/") ? path : folderOf(path),
      };
    });
  const members = [folderOf(config), ...denoMembers(files, folderOf(config))];
  const exported = members.flatMap((member) => exportsOf(configIn(files, member), member));
  const longestFirst = (a: Alias, b: Alias): number => b.key.length - a.key.length;
  const aliases = [...exported, ...aliasesOf(map.imports, folder)].sort(longestFirst);
  return [...scoped, { file, scope: folderOf(config), aliases, roots: [] }];
}

/** The folders of the workspace whose root is this folder. */
export function denoMembers(files: Files, root: string): string[] {
  const { workspace } = configIn(files, root);
  return stringsOf(isJson(workspace) ? workspace.members : workspace).flatMap((member) => {
    const folder = join(root, member);
    if (!folder.includes("*")) return folder;
    return files.whole.match([`${folder}/deno.{json,jsonc}`]).map(folderOf);
  });
}

function configIn(files: Files, folder: string): Json {
  return NAMES.map((name) => files.json(child(folder, name))).find(Boolean) ?? {};
}

function exportsOf({ name, exports }: Json, folder: string): Alias[] {
  if (typeof name !== "string") return [];
  return Object.entries(isJson(exports) ? exports : { ".": exports }).flatMap(([subpath, target]) =>
    stringsOf(target).map((file) => ({ key: name + subpath.slice(1), paths: [join(folder, file)], names: [] })),
  );
}

function aliasesOf(imports: unknown, folder: string): Alias[] {
  return Object.entries(isJson(imports) ? imports : {}).flatMap(([name, target]): Alias[] => {
    if (typeof target !== "string") return [];
    const rest = name.endsWith("/") ? "*" : "";
    if (/^[./]/.test(target)) return [{ key: name + rest, paths: [join(folder, `./${target}${rest}`)], names: [] }];
    const alias = { key: name + rest, paths: [], names: [target + rest] };
    // The name of a package from a registry also stands for its subpaths.
    const hasSubpaths = rest === "" && /^(?:jsr|npm):/.test(target);
    return hasSubpaths ? [alias, { key: `${name}/*`, paths: [], names: [`${target}/*`] }] : [alias];
  });
}
