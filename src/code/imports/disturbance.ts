// Works out which imports of untouched files a change may redirect. It adds Nuxt's automatic imports and the scripts
// that Node runs to what `resolve/` reports.
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { type Disturbance, disturbanceOf } from "../resolve/invalidation.js";
import { mayChangeWhatNodeLoads, NODE_STEM } from "../resolve/node-scripts.js";
import { AUTOMATIC_STEM, isInNuxtProject } from "../resolve/nuxt.js";
import { isSourceFile, rootedAt } from "../resolve/paths.js";
import { namesOf } from "./names.js";

export function importDisturbance(before: Snapshot, after: Snapshot, cache: Cache, touched: string[]): Disturbance {
  const found = disturbanceOf(before, after, touched);
  if (found.everything) return found;
  const whole = after.at("");
  const { toTop } = rootedAt(after.prefix);
  const exportsIn = (snapshot: Snapshot, file: string): string => {
    const { exports, stars } = namesOf(snapshot, cache, file);
    return [...exports, "*", ...stars].join("\n");
  };
  // A component's name comes from its path, and any other automatic import from the exports of a script.
  const changesNames = (file: string): boolean =>
    before.entry(file)?.kind !== after.entry(file)?.kind ||
    (!file.endsWith(".vue") && exportsIn(before, file) !== exportsIn(after, file));
  const isInNuxt = (file: string): boolean =>
    isInNuxtProject((config) => whole.entry(config) !== undefined, toTop(file));
  if (touched.some((file) => isSourceFile(file) && isInNuxt(file) && changesNames(file)))
    found.stems.add(AUTOMATIC_STEM);
  if (touched.some((file) => mayChangeWhatNodeLoads(before.at(""), whole, toTop(file)))) found.stems.add(NODE_STEM);
  return found;
}
