// Collects the import aliases that do not come from a tsconfig: those of bundlers, frameworks, Babel and Deno.
import { bundlerAliases } from "./bundlers.js";
import { denoAliases, isDenoConfig } from "./deno.js";
import { type Files, isJson, remembered, stringsOf, UnreadableSettings } from "./files.js";
import { matchPattern } from "./manifest.js";
import { below, child, folderOf, join, nameOf } from "./paths.js";

export interface Line {
  file: string;
  line: number;
}

/** Each `*` in a target stands for what the `*` of the key matched. */
export interface Alias {
  key: string;
  /** Targets that are paths, from the repository's top. */
  paths: string[];
  /** Targets that are specifiers themselves, and so are resolved again. */
  names: string[];
  /** The place of a target that could only be found by running the configuration. */
  unread?: Line;
}

export interface AliasTable {
  file: string;
  aliases: Alias[];
  /** Folders in which a bare name is looked for. */
  roots: string[];
  /** The place of an alias table whose keys could only be found by running the configuration. */
  unread?: Line;
  /** It applies to the files below this folder. */
  scope: string;
}

const TOOLS =
  "vite|electron\\.vite|astro|svelte|nuxt|next|vue|craco|rollup|rolldown|rsbuild|metro|babel|react-router|remix";
const TOOL_CONFIG = new RegExp(
  `^(?:(?:${TOOLS})(?:\\.[\\w-]+)?\\.config|(?:webpack|rspack)(?:\\.[\\w-]+)*|\\.babelrc)\\.[cm]?[jt]s$`,
);
const BABEL_JSON = /^(?:\.babelrc(?:\.json)?|babel\.config\.json)$/;
const MAY_BE_CONFIG = /\.config\.|^(?:webpack|rspack|deno)\.|^\.babelrc/;
/** Projects that have several webpack configurations keep them in one of these. */
const WEBPACK_FOLDERS = ["config", "build", "webpack"];
/** A file without one of these sets no alias, and so need not be parsed. */
const MAY_SET_ALIASES = /alias|modules|resolver|srcDir|\blib\b|["']\.\.?\//i;

export function isBundlerConfig(name: string): boolean {
  return TOOL_CONFIG.test(name) || BABEL_JSON.test(name);
}

/** The aliases that claim a specifier, with their targets filled in. Only the nearest folder that has any counts. */
export function aliasesFor(tables: AliasTable[], specifier: string): Alias[] {
  const found: Alias[] = [];
  let claimedIn: string | undefined;
  for (const { aliases, scope } of tables) {
    if (claimedIn !== undefined && scope !== claimedIn) break;
    const keys = aliases.map(({ key }) => key);
    // An import map takes the longest key that matches, and a bundler takes the first.
    const longest = matchPattern(keys, specifier)?.key;
    if (longest === undefined) continue;
    const first = keys.find((key) => matchPattern([key], specifier));
    claimedIn = scope;
    for (const alias of aliases.filter(({ key }) => key === longest || key === first)) {
      const star = matchPattern([alias.key], specifier)?.star ?? "";
      const filled = (target: string): string => target.replace("*", () => star);
      found.push({ ...alias, paths: alias.paths.map(filled), names: alias.names.map(filled) });
    }
  }
  return found;
}

export class Aliases {
  readonly #files: Files;
  readonly #above = new Map<string, AliasTable[]>();

  constructor(files: Files) {
    this.#files = files;
  }

  /** The tables for the files of a folder, nearest first. */
  of(folder: string): AliasTable[] {
    const applies = ({ scope }: AliasTable): boolean => below(scope, folder) !== undefined;
    return this.#tablesAbove(folder).filter(applies);
  }

  #tablesAbove(folder: string): AliasTable[] {
    return remembered(this.#above, folder, () => [
      ...this.#tablesIn(folder),
      ...(folder === "" ? [] : this.#tablesAbove(folderOf(folder))),
    ]);
  }

  #tablesIn(folder: string): AliasTable[] {
    const { whole } = this.#files;
    const has = (name: string): boolean => whole.entry(child(folder, name)) !== undefined;
    // Tools are started in the folder of a package, so no other folder has to be listed.
    if (folder !== "" && !["package.json", "deno.json", "deno.jsonc"].some(has)) return [];
    const names = whole.children(folder, MAY_BE_CONFIG);
    const inner = WEBPACK_FOLDERS.flatMap((name) =>
      whole.children(child(folder, name), /^webpack\./).map((file) => `${name}/${file}`),
    );
    const configs = [...names, ...inner].filter((name) => isBundlerConfig(nameOf(name)));
    const manifest = this.#files.json(child(folder, "package.json"));
    if (manifest?.babel !== undefined) configs.push("package.json");
    const tables = [
      ...names.filter(isDenoConfig).flatMap((name) => denoAliases(this.#files, child(folder, name))),
      ...configs.flatMap((name) => this.#ofBundler(child(folder, name), folder)),
      manifestAliases(folder, manifest?.alias, manifest?._moduleAliases),
    ];
    return tables.filter(({ aliases, roots, unread }) => aliases.length + roots.length > 0 || unread);
  }

  #ofBundler(file: string, home: string): AliasTable[] {
    if (!MAY_SET_ALIASES.test(this.#files.text(file) ?? "")) return [];
    try {
      return [bundlerAliases(this.#files, file, home)];
    } catch (error) {
      if (!(error instanceof UnreadableSettings)) throw error;
      return [{ file, scope: home, aliases: [], roots: [], unread: { file: error.file, line: 1 } }];
    }
  }
}

/** Parcel reads the field `alias` of package.json, and the package module-alias reads `_moduleAliases`. */
function manifestAliases(folder: string, parcel: unknown, moduleAlias: unknown): AliasTable {
  const aliasesIn = (field: unknown, isPath: (target: string) => boolean): Alias[] =>
    Object.entries(isJson(field) ? field : {}).flatMap(([name, value]) =>
      stringsOf(value).flatMap((target) =>
        (name.includes("*") ? [""] : ["", "/*"]).map((rest): Alias => {
          const written = target.replace("$1", "*") + rest;
          if (isPath(target)) return { key: name + rest, paths: [join(folder, written)], names: [] };
          return { key: name + rest, paths: [], names: [written] };
        }),
      ),
    );
  const aliases = [...aliasesIn(parcel, (target) => target.startsWith(".")), ...aliasesIn(moduleAlias, () => true)];
  return { file: child(folder, "package.json"), scope: folder, aliases, roots: [] };
}
