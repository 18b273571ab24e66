// Stores the packages that a `setup` command installs, so that it only runs again when the lockfile changes.
import fs from "node:fs";
import path from "node:path";
import type { Snapshot } from "../../repo/snapshot.js";
import { ownedFolder, removeFolder } from "./copy.js";
import { packageFolders } from "./dependencies.js";
import { LOCKFILE } from "./inputs.js";

const INSTALLS_KEPT = 4;
/** What a package manager leaves beside `node_modules` and no test needs. */
const BY_PRODUCT = /(?:^|\/)(?:\.yarn|\.husky\/_|[^/]*\.log)$/;

export function findInstall(store: string, key: string): string | undefined {
  const folder = path.join(store, key);
  if (!fs.existsSync(folder)) return undefined;
  try {
    fs.utimesSync(folder, new Date(), new Date());
  } catch {
    // A store that cannot be written still serves what it holds.
  }
  return folder;
}

/**
 * Stores the `node_modules` of a copy in which `setup` has just run. A setup that made or changed anything else may
 * have built it from the sources, which the key does not cover, so it is not stored.
 */
export function keepInstall(store: string, key: string, state: Snapshot, top: string, since: number): void {
  const whole = state.at("");
  const modules = packageFolders(state).map((folder) => `${folder}node_modules`);
  const written = filesWrittenSince(whole, top, "", since);
  if (written.some((file) => !modules.includes(file) && !BY_PRODUCT.test(file) && !LOCKFILE.test(file))) return;

  let draft: string | undefined;
  try {
    fs.mkdirSync(store, { recursive: true });
    draft = ownedFolder(store);
    for (const folder of written.filter((file) => modules.includes(file)))
      fs.cpSync(path.join(top, folder), path.join(draft, folder), { recursive: true, verbatimSymlinks: true });
    fs.renameSync(draft, path.join(store, key));
    const installs = fs.readdirSync(store).map((name) => path.join(store, name));
    const usedAt = (folder: string): number => fs.statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    for (const old of installs.sort((a, b) => usedAt(b) - usedAt(a)).slice(INSTALLS_KEPT)) removeFolder(old);
  } catch {
    // Another gate has stored the same install, or the store cannot be written: the next run installs again.
    if (draft !== undefined) removeFolder(draft);
  }
}

/** The files in the copy that are new, or that were written after `since`. */
function filesWrittenSince(whole: Snapshot, top: string, folder: string, since: number): string[] {
  return fs.readdirSync(path.join(top, folder), { withFileTypes: true }).flatMap((found) => {
    const file = folder + found.name;
    const kind = whole.entry(file)?.kind;
    if (kind === "directory" && found.isDirectory()) return filesWrittenSince(whole, top, `${file}/`, since);
    return kind === undefined || fs.lstatSync(path.join(top, file)).mtimeMs > since ? [file] : [];
  });
}
