// Finds the project folder that `init`, `doctor` and `hook install` work on.
import fs from "node:fs";
import path from "node:path";
import { nearestRoot } from "../../gate/roots.js";
import type { Repository } from "../../repo/repository.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { workTreeOf } from "../../repo/states.js";

export interface SetupRoot {
  prefix: string;
  folder: string;
  hasSpec: boolean;
}

/** The project that a set-up command is about: the nearest with a spec, else the nearest package, else the top. */
export function setupRoot(repo: Repository, state: Snapshot): SetupRoot {
  const folderOf = (prefix: string): string => path.resolve(workTreeOf(repo), prefix);
  const governed = nearestRoot([state], repo.prefix);
  let prefix = governed ?? repo.prefix;
  while (governed === undefined && prefix !== "" && !fs.existsSync(path.join(folderOf(prefix), "package.json")))
    prefix = prefix.replace(/[^/]*\/$/, "");
  return { prefix, folder: folderOf(prefix), hasSpec: governed !== undefined };
}
