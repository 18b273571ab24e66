// Scans the imports of many files, using the cache where it can.
//
// A file that might crash the parser is scanned in a child process, and one that is too large is refused.

import { decodeText } from "../../base/text/decode.js";
import type { Cache } from "../../repo/cache.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { scanInChildProcess } from "./child-process.js";
import { mayOverloadParser } from "./parser-limits.js";
import { type Language, languageOf, type Scan } from "./scan.js";

export const MAX_SOURCE_BYTES: number = 8 * 2 ** 20;
/** About as many files as fit in the pipe from git, which fills it while the batch before them is parsed. */
const BATCH = 24;
const MIN_FILES_FOR_BULK = 100;
const SPACE = "imports";

/** The scans of these regular files, in order. */
export async function scanFiles(snapshot: Snapshot, cache: Cache, files: readonly string[]): Promise<Scan[]> {
  const keys = files.map((file) => `${snapshot.entry(file)?.id}.${languageOf(file)}`);
  const scans = new Map(keys.map((key) => [key, cache.get<Scan>(SPACE, key)]));
  const unscanned = new Map<string, string>();
  for (const [index, key] of keys.entries()) if (!scans.get(key)) unscanned.set(key, files[index] as string);
  const inBulk = unscanned.size >= MIN_FILES_FOR_BULK;
  const filesOf = (batch: [key: string, file: string][]): string[] => batch.map(([, file]) => file);
  for (const pending = [...unscanned]; pending.length > 0; ) {
    const batch = pending.splice(0, BATCH);
    const blobs = snapshot.readMany(filesOf(batch), filesOf(pending.slice(0, BATCH)));
    for (const [index, [key, file]] of batch.entries()) {
      const scan = await scanBytes(blobs[index] ?? new Uint8Array(), languageOf(file), inBulk);
      scans.set(key, scan);
      cache.set(SPACE, key, scan);
    }
  }
  return keys.map((key) => scans.get(key) as Scan);
}

let scanner: Promise<typeof import("./scanner.js")> | undefined;

export async function scanBytes(bytes: Uint8Array, language: Language, inBulk = false): Promise<Scan> {
  if (bytes.length > MAX_SOURCE_BYTES) {
    const reason = `is larger than the limit of ${MAX_SOURCE_BYTES / 2 ** 20} MiB for a source file`;
    return { imports: [], fault: { reason, unread: true, line: 1, column: 1, endColumn: 1 } };
  }
  scanner ??= import("./scanner.js");
  const { scanRoughly, scanText } = await scanner;
  if (!mayOverloadParser(bytes)) return scanText(decodeText(bytes), language, inBulk);
  const scan = scanInChildProcess(bytes, language);
  return typeof scan === "string" ? scanRoughly(decodeText(bytes), scan) : scan;
}
