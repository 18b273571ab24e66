// Adds a script to `package.json`, so that installing the dependencies switches the hooks on in every clone.
import path from "node:path";
import { readText, requireEditable, writeAtomically } from "../../base/platform/files.js";
import { merge } from "./json.js";
import { declarationOf, installedIn, type Manifest, manifestIn, packageManagerOf } from "./package-manager.js";

// A production install has no Proviso, and must not fail for that.
const SWITCH_ON = "proviso hook install || exit 0";
const ADD_DEPENDENCY =
  "So that other clones get the hooks too, add Proviso as a dev dependency, and run `proviso init` again.";
const PUBLISHED_WITH_YARN =
  "Yarn never runs `prepare`, and a `postinstall` script would also run for those who install this package. " +
  'Run `yarn proviso hook install` once in each clone; or, if it is not published, set `"private": true` and run `proviso init` again.';

export interface InstallScript {
  /** The manifest, if it was edited. Its layout is kept. */
  edited?: string;
  advice?: string;
}

export async function addInstallScript(top: string, root: string): Promise<InstallScript> {
  const declared = declarationOf(top, root)?.folder;
  const isYarn = (await packageManagerOf(top, root)) === "yarn@berry";
  // Yarn lets only the package that depends on a program run it.
  const folder = isYarn ? (declared ?? installedIn(top, root)) : (installedIn(top, root) ?? declared);
  if (folder === undefined) return { advice: ADD_DEPENDENCY };
  const file = path.join(folder, "package.json");
  const text = readText(file);
  const manifest = manifestIn(folder);
  const name = isYarn ? "postinstall" : "prepare";
  const earlier = manifest.scripts?.[name] ?? "";
  if (text === undefined || typeof earlier !== "string" || /\bproviso hook install\b/.test(earlier)) return {};
  if (isYarn && mayBePublished(manifest)) return { advice: PUBLISHED_WITH_YARN };
  requireEditable(file);
  const script = earlier === "" ? SWITCH_ON : `${earlier} && (${SWITCH_ON})`;
  writeAtomically(file, merge(["scripts", name], script, () => false)(text, path.relative(top, file)));
  return { edited: file };
}

function mayBePublished(manifest: Manifest): boolean {
  const offersCode = ["main", "exports", "bin", "files"].some((field) => field in manifest);
  return manifest.private !== true && "version" in manifest && offersCode;
}
