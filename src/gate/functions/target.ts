// `FILE[#NAME]`, as `diff` and `draft` take it.
import fs from "node:fs";
import path from "node:path";
import { ProvisoError } from "../../findings/finding.js";
import type { Repository } from "../../repo/repository.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { workTreeOf } from "../../repo/states.js";

export interface Target {
  /** From the repository's top; a folder stands for all that it holds. */
  path: string;
  name?: string;
}

/** The file is relative to the current folder, and must be in one of these states. */
export function targetOf(repo: Repository, written: string, states: Snapshot[]): Target {
  const [, file = "", name] = /^(.*?)(?:#([\w$.]+))?$/s.exec(written) ?? [];
  const real = (native: string): string => (fs.existsSync(native) ? fs.realpathSync.native(native) : native);
  const relative = path.isAbsolute(file)
    ? path.relative(real(workTreeOf(repo)), real(file))
    : path.join(repo.prefix, file);
  const place = relative.split(path.sep).join("/").replace(/\/$/, "").replace(/^\.$/, "");
  if (place === "" || (!place.startsWith("../") && states.some((state) => state.entry(place))))
    return { path: place, name };
  throw new ProvisoError(
    "no-such-file",
    `\`${file}\` is not a file of this repository`,
    "Name it from the current folder, as `src/fee.ts` or `src/fee.ts#fee`. Ignored files are not read.",
  );
}
