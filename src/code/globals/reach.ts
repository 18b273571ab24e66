// Lists the packages and globals that some files can reach at run time, through any chain of imports.
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { edgesOf, importsOf } from "../imports/graph.js";
import { isDeclarationFile, isSourceFile } from "../resolve/paths.js";
import { syntaxOf } from "../syntax.js";
import { type GlobalUse, globalUses } from "./uses.js";

export interface Reached extends GlobalUse {
  file: string;
}

export interface Reach {
  packages: Reached[];
  globals: Reached[];
  /** Where the search has to stop: `name` says what could not be followed. */
  unreadable: Reached[];
}

const DATA = /\.(?:json|txt|csv|ya?ml|css|svg|md)$/;

export async function reachOf(snapshot: Snapshot, cache: Cache, from: readonly string[]): Promise<Reach> {
  const reach: Reach = { packages: [], globals: [], unreadable: [] };
  const seen = new Set(from.filter((file) => isSourceFile(file) && !isDeclarationFile(file)));
  for (let wave = [...seen]; wave.length > 0; ) {
    const scanned = await importsOf(snapshot, cache, wave);
    wave = [];
    for (const found of scanned) {
      const { file } = found;
      const uses = usesIn(snapshot, cache, file);
      if (uses) reach.globals.push(...uses.map((use) => ({ ...use, file })));
      else reach.unreadable.push({ name: "code that cannot be parsed", file, line: 1, column: 1 });
      for (const { to, package: name, specifier, typeOnly, line, column } of edgesOf(found)) {
        if (typeOnly) continue;
        if (name !== null) reach.packages.push({ name, file, line, column });
        else if (to === null || !snapshot.entry(to) || isDeclarationFile(to))
          reach.unreadable.push({ name: specifier, file, line, column });
        else if (!seen.has(to)) {
          seen.add(to);
          wave.push(to);
        }
      }
    }
  }
  return reach;
}

function usesIn(snapshot: Snapshot, cache: Cache, file: string): GlobalUse[] | null {
  const entry = snapshot.entry(file);
  if (entry?.kind !== "file" || DATA.test(file)) return [];
  const key = entry.id + file.slice(file.lastIndexOf("."));
  const known = cache.get<GlobalUse[]>("globals", key);
  if (known) return known;
  const syntax = syntaxOf(file, snapshot.bytes(file) ?? new Uint8Array());
  if (!syntax) return null;
  const uses = globalUses(syntax);
  cache.set("globals", key, uses);
  return uses;
}
