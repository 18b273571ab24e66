// Decides whether a bare name is an installed package. If not, it may be an alias that the gate cannot see.
import { type Files, isJson, type Json, remembered } from "./files.js";
import { dependencyOn } from "./manifest.js";
import { ancestors, child } from "./paths.js";

export const LOCKFILES: readonly string[] = [
  "package-lock.json",
  "npm-shrinkwrap.json",
  "pnpm-lock.yaml",
  "yarn.lock",
  "bun.lock",
];
/** The stem of every resolution that searched a lockfile. */
export const LOCKFILE_STEM = "/lockfile";

/** The names that a declared package lets its users import. */
const PROVIDED: Record<string, RegExp> = {
  nuxt: /^(?:vue|vue-router|h3|nitropack|ofetch|ufo|@nuxt\/(?:kit|schema)|@unhead\/vue)$/,
  unocss: /^uno\.css$/,
  "@docusaurus/core": /^@(?:docusaurus|theme|theme-original|generated)\//,
};
/** What a runtime provides under a bare name. `node` is how `/// <reference types>` names Node's types. */
const RUNTIMES = ["bun", "node"];

/** The dependencies of the manifests above a file. Each question notes the names that its answer rests on in `stems`. */
export class Installed {
  readonly #files: Files;
  readonly #locked = new Map<string, boolean>();

  constructor(files: Files) {
    this.#files = files;
  }

  /** Whether some manifest makes the name importable: as a dependency, through `@types`, or through a framework. */
  isDeclared(manifests: Json[], name: string, stems: Set<string>): boolean {
    const providers = Object.keys(PROVIDED).filter((provider) => PROVIDED[provider]?.test(name));
    const types = `@types/${name.replace(/^@/, "").replace("/", "__")}`;
    const isEngine = manifests.some(({ engines }) => isJson(engines) && Object.hasOwn(engines, name));
    return RUNTIMES.includes(name) || isEngine || dependsOnAny(manifests, [name, types, ...providers], stems);
  }

  /** Whether a lockfile installs the package, as it does a dependency's dependency. */
  isLocked(folder: string, name: string, stems: Set<string>): boolean {
    stems.add(LOCKFILE_STEM);
    const lockfiles = ancestors(folder).flatMap((above) => LOCKFILES.map((lockfile) => child(above, lockfile)));
    return lockfiles.some((file) =>
      remembered(this.#locked, `${file}\0${name}`, () => {
        const escaped = name.replaceAll(".", "\\.");
        // The entry of npm, of Bun, and of pnpm or Yarn.
        const entry = new RegExp(
          `"node_modules/${escaped}":|^ {4}"${escaped}": \\[|^ {0,2}["'/]?${escaped}(?:@|/\\d)`,
          "m",
        );
        return entry.test(this.#files.text(file) ?? "");
      }),
    );
  }
}

export function dependsOnAny(manifests: Json[], names: readonly string[], stems: Set<string>): boolean {
  for (const name of names) stems.add(name);
  return names.some((name) => manifests.some((manifest) => dependencyOn(manifest, name) !== undefined));
}
