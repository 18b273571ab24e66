// Keeps copies of the files of refused commits. No ref points to them, so git would prune them, and `proviso replay`
// would have nothing to judge.

import fs from "node:fs";
import path from "node:path";
import { deflateSync, inflateSync } from "node:zlib";
import { OWNER_ONLY, readIfPresent, writeAtomically } from "../../base/platform/files.js";
import { decodeText } from "../../base/text/decode.js";
import { holdsSecret, isSecretFile } from "../../base/text/secrets.js";
import type { ObjectStore } from "../../repo/objects.js";
import type { Entry, Snapshot } from "../../repo/snapshot.js";
import type { Ledger } from "./log.js";

/** Content past this total is left to git's own store. */
const MAX_KEPT_BYTES = 16 << 20;

type Row = [file: string, entry: Entry | null, base64?: string];

function fileOf(ledger: Ledger, base: string, head: string): string {
  return path.join(ledger.folder, "refused", `${base}-${head}`.replace(/[^0-9a-f-]/g, ""));
}

/**
 * Keeps the files that differ from the base. For a file that is withheld or may hold a secret, only its git id is kept.
 */
export function keepRefused(
  ledger: Ledger,
  base: Snapshot,
  head: Snapshot,
  isWithheld: (file: string) => boolean,
): void {
  let room = MAX_KEPT_BYTES;
  const rows = base.differences(head).map((file): Row => {
    const entry = head.entry(file);
    if (!entry || entry.kind === "directory") return [file, null];
    const size = head.size(file);
    if (size === undefined || size > room || isWithheld(file) || isSecretFile(file)) return [file, entry];
    const content = Buffer.from(head.bytes(file) ?? []);
    if (holdsSecret(decodeText(content))) return [file, entry];
    room -= size;
    return [file, entry, content.toString("base64")];
  });
  const packed = deflateSync(JSON.stringify({ format: 1, rows }));
  writeAtomically(fileOf(ledger, base.id, head.id), packed, { mode: OWNER_ONLY, fsync: false });
}

export function restoreRefused(ledger: Ledger, store: ObjectStore, base: Snapshot, head: string): Snapshot | undefined {
  try {
    const kept = readIfPresent(fileOf(ledger, base.id, head));
    if (!kept) return undefined;
    const { rows } = JSON.parse(inflateSync(kept).toString()) as { rows: Row[] };
    for (const [, , content] of rows) if (content !== undefined) store.add("blob", Buffer.from(content, "base64"));
    // This throws if git has pruned content that was not kept.
    for (const [, entry] of rows) if (entry && entry.kind !== "submodule") store.size(entry.id);
    const state = base.with(new Map(rows.map(([file, entry]) => [file, entry])));
    return state.id === head ? state : undefined;
  } catch {
    return undefined;
  }
}

export function dropRefused(ledger: Ledger, kept: { base: string; head: string }[]): void {
  const folder = path.join(ledger.folder, "refused");
  const wanted = new Set(kept.map(({ base, head }) => fileOf(ledger, base, head)));
  for (const name of fs.existsSync(folder) ? fs.readdirSync(folder) : [])
    if (!wanted.has(path.join(folder, name))) fs.rmSync(path.join(folder, name), { force: true });
}
