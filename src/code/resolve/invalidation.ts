// Works out which import resolutions a change can affect, so that the others need not be redone.
import type { Snapshot } from "../../repo/snapshot.js";
import { isBundlerConfig } from "./aliases.js";
import { isConfigHelper } from "./config-script.js";
import { DENO_FIELDS, isDenoConfig } from "./deno.js";
import { isJson, type Json, parseSettings } from "./files.js";
import { LOCKFILE_STEM, LOCKFILES } from "./installed.js";
import { DEPENDENCY_FIELDS, dependencyOn, ENTRY_FIELDS } from "./manifest.js";
import { ancestors, folderOf, nameOf, rootedAt, stemOf } from "./paths.js";
import { folderStem } from "./patterns.js";
import { RESOLUTION_OPTIONS } from "./tsconfig.js";
import { pnpmPackages } from "./workspaces.js";

export interface Disturbance {
  /** Any resolution may have changed. */
  everything: boolean;
  /** The resolutions that looked for one of these stems may have changed. */
  stems: Set<string>;
  /**
   * If one of these files turns out to be read as settings, any resolution may have changed. From the repository's top.
   */
  ifSettings: string[];
}

const MANIFEST_FIELDS = ["name", "type", "exports", "imports", "workspaces", "tsconfig", ...ENTRY_FIELDS];
const ALIAS_FIELDS = ["alias", "_moduleAliases", "babel"];
const PROJECT_FIELDS = ["extends", "files", "include", "exclude", "references"];
const PROJECT_NAME = /^[jt]sconfig.*\.json$/;
const OTHER_NAMES = ["package.json", "lerna.json", "pnpm-workspace.yaml"];

/** Whether the name alone says that a file holds settings. Any other may be extended, referred to or linked to. */
export function isNamedAsSettings(file: string): boolean {
  const name = nameOf(file);
  return OTHER_NAMES.includes(name) || PROJECT_NAME.test(name) || isDenoConfig(name) || isBundlerConfig(name);
}

export function disturbanceOf(before: Snapshot, after: Snapshot, touched: Iterable<string>): Disturbance {
  const found: Disturbance = { everything: false, stems: new Set(), ifSettings: [] };
  const everything = { ...found, everything: true };
  const { toTop } = rootedAt(after.prefix);
  for (const file of touched) {
    const was = before.entry(file)?.kind;
    const is = after.entry(file)?.kind;
    if (was === "symlink" || is === "symlink" || (was === "submodule") !== (is === "submodule")) return everything;
    const name = nameOf(file);
    if (was !== is || name === ".gitignore") found.stems.add(stemOf(toTop(file)));
    if (was !== is) for (const folder of ancestors(folderOf(toTop(file)))) found.stems.add(folderStem(folder));
    if (LOCKFILES.includes(name)) found.stems.add(LOCKFILE_STEM);
    if (isNamedAsSettings(file)) {
      const old = settingsIn(before, file);
      const now = settingsIn(after, file);
      if (old.layout !== now.layout) return everything;
      for (const dependency of new Set([...old.dependencies.keys(), ...now.dependencies.keys()])) {
        if (old.dependencies.get(dependency) !== now.dependencies.get(dependency)) found.stems.add(dependency);
      }
    } else if (
      was !== is ||
      isConfigHelper(file) ||
      (mayBeSettings(name) && asAnySettings(before, file) !== asAnySettings(after, file))
    ) {
      found.ifSettings.push(toTop(file));
    }
  }
  return found;
}

function mayBeSettings(name: string): boolean {
  return /\.jsonc?$/.test(name) && name !== "package-lock.json";
}

/** All that resolution could read of a JSON file, in whichever role. */
function asAnySettings(snapshot: Snapshot, file: string): string {
  const json = parseSettings(snapshot.text(file) ?? "");
  const fields = [...MANIFEST_FIELDS, ...PROJECT_FIELDS, ...DEPENDENCY_FIELDS, ...DENO_FIELDS, "packages"];
  return json ? JSON.stringify([picked(json, fields), optionsOf(json)]) : "unreadable";
}

/** What resolution reads of a file that is named as settings. A new version, script or lint option leaves it as it was. */
function settingsIn(snapshot: Snapshot, file: string): { layout: string; dependencies: Map<string, string> } {
  const name = nameOf(file);
  const text = snapshot.text(file);
  const only = (layout: unknown) => ({ layout: JSON.stringify(layout), dependencies: new Map<string, string>() });
  if (text === undefined) return only(null);
  if (name === "pnpm-workspace.yaml") return only(pnpmPackages(text));
  if (isBundlerConfig(name)) return only(text);
  const json = parseSettings(text);
  if (!json) return only("unreadable");
  if (isDenoConfig(name)) return only(picked(json, DENO_FIELDS));
  if (name === "lerna.json") return only([json.packages]);
  if (name !== "package.json") return only([picked(json, PROJECT_FIELDS), optionsOf(json)]);
  const names = DEPENDENCY_FIELDS.flatMap((field) => (isJson(json[field]) ? Object.keys(json[field]) : []));
  const source = (range = ""): string => (/:|^\./.test(range) ? range : "registry");
  return {
    ...only([picked(json, [...MANIFEST_FIELDS, ...ALIAS_FIELDS]), optionsOf(json), Object.keys(json.engines ?? {})]),
    dependencies: new Map(names.map((dependency) => [dependency, source(dependencyOn(json, dependency))])),
  };
}

function optionsOf(json: Json): [string, unknown][] {
  return picked(isJson(json.compilerOptions) ? json.compilerOptions : {}, RESOLUTION_OPTIONS);
}

function picked(json: Json, keys: readonly string[]): [string, unknown][] {
  return keys.flatMap((key) => (key in json ? [[key, json[key]] as [string, unknown]] : []));
}
