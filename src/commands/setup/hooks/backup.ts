// Backs up files and folders in memory, so that a set-up that fails can be undone.
import fs from "node:fs";
import path from "node:path";
import { writeAtomically } from "../../../base/platform/files.js";

type Saved = { kind: "folder" } | { kind: "link"; target: string } | { kind: "file"; content: Buffer; mode: number };

/** Returns a function that restores `places`. It rewrites only what differs, and removes what is new. */
export function backUp(places: string[]): () => void {
  const before = new Map(places.flatMap(contentsOf));
  return () => {
    const now = new Map(places.flatMap(contentsOf));
    for (const [file, { kind }] of now)
      if (before.get(file)?.kind !== kind) fs.rmSync(file, { recursive: true, force: true });
    for (const [file, saved] of before) restore(file, saved, now.get(file));
  };
}

function contentsOf(place: string): [string, Saved][] {
  const stats = fs.lstatSync(place, { throwIfNoEntry: false });
  if (stats?.isSymbolicLink()) return [[place, { kind: "link", target: fs.readlinkSync(place) }]];
  if (stats?.isFile()) return [[place, { kind: "file", content: fs.readFileSync(place), mode: stats.mode }]];
  if (!stats?.isDirectory()) return [];
  return [[place, { kind: "folder" }], ...fs.readdirSync(place).flatMap((name) => contentsOf(path.join(place, name)))];
}

function restore(file: string, saved: Saved, now: Saved | undefined): void {
  if (saved.kind === "folder") fs.mkdirSync(file, { recursive: true });
  else if (saved.kind === "link") {
    if (now?.kind !== "link") fs.symlinkSync(saved.target, file);
  } else if (now?.kind !== "file" || now.mode !== saved.mode || !now.content.equals(saved.content))
    writeAtomically(file, saved.content, { mode: saved.mode });
}
