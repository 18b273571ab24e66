// Finds the folder of the repository that a package's name stands for, as with `"lib": "workspace:*"` or
// `"file:../lib"`.
import type { Json } from "./files.js";
import { dependencyOn } from "./manifest.js";
import { join } from "./paths.js";

/** A dependency on a folder, as opposed to a version or a tarball. */
const LINKED = /^(?:(?:file|link|portal):|workspace:(?=\.)|(?=\.\.?\/))(?!.*\.(?:tgz|tar|gz)$)(.*)/;

/** `manifests` are those above the importer, nearest first. Returns nothing for a package that is installed from elsewhere. */
export function packageHome(
  name: string,
  manifests: { folder: string; json: Json }[],
  findMember: (name: string) => string | undefined,
): string | undefined {
  const [own] = manifests;
  const declaring = manifests.find(({ json }) => dependencyOn(json, name) !== undefined);
  if (own?.json.name === name && (own.json.exports !== undefined || !declaring)) return own.folder;
  const range = (declaring && dependencyOn(declaring.json, name)) ?? "";
  const linked = LINKED.exec(range)?.[1];
  if (declaring && linked !== undefined) return join(declaring.folder, linked);
  if (range.startsWith("npm:")) return undefined;
  const renamed = /^workspace:(@?[^@]+)@/.exec(range)?.[1];
  return findMember(renamed ?? name);
}
