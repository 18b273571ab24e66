// The cache on disk, in the git directory.
//
// Entries are spread over bucket files, one `key<TAB>json` row each, newest first. Every file starts with a SHA-1
// checksum. A file that is missing, half written or unwritable only causes a cache miss.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";
import { OWNER_ONLY, readIfPresent, writeAtomically } from "../base/platform/files.js";
import type { Cache } from "../repo/cache.js";

const BUCKETS = 32;
/** A bucket drops its oldest entries past this size. */
const MAX_BUCKET_BYTES = 2 << 20;
/** A larger entry gets a file of its own, so that its neighbours do not pay for reading it. */
const MAX_ROW_BYTES = 8 << 10;
/** Stands in a bucket's row for a value that has a file of its own. */
const OWN_FILE = "@";
const CHECKSUM_LENGTH = 40;
const MAX_CACHE_BYTES = 256 << 20;

export class DiskCache implements Cache {
  readonly #top: string;
  readonly #folder: string;
  readonly #limit: number;
  readonly #values = new Map<string, unknown>();
  readonly #buckets = new Map<string, Map<string, string>>();
  readonly #unsaved = new Map<string, Map<string, unknown>>();

  constructor(top: string, build: string, limit: number = MAX_CACHE_BYTES) {
    this.#top = top;
    this.#folder = path.join(top, build);
    this.#limit = limit;
  }

  get<T>(space: string, key: string): T | undefined {
    const name = `${space}\n${key}`;
    if (!this.#values.has(name)) this.#values.set(name, this.#load(space, key));
    return this.#values.get(name) as T | undefined;
  }

  set(space: string, key: string, value: unknown): void {
    this.#values.set(`${space}\n${key}`, value);
    const bucket = bucketOf(space, key);
    this.#unsaved.set(bucket, (this.#unsaved.get(bucket) ?? new Map()).set(JSON.stringify(key), value));
  }

  /** Two gates that save at once may drop each other's entries, which only costs time. */
  save(): void {
    let grown = 0;
    try {
      for (const [bucket, entries] of this.#unsaved) {
        let rows = "";
        for (const [key, value] of entries) {
          const json = JSON.stringify(value) ?? "";
          if (json.length > MAX_ROW_BYTES) this.#write(ownFile(bucket, key), json);
          rows += `\n${key}\t${json.length > MAX_ROW_BYTES ? OWN_FILE : json}`;
          grown += json.length + key.length;
        }
        const older = this.#read(bucket)
          .split("\n")
          .filter((row) => row !== "" && !entries.has(row.slice(0, row.indexOf("\t"))));
        const text = older.length > 0 ? `${rows}\n${older.join("\n")}` : rows;
        this.#write(
          bucket,
          text.length > MAX_BUCKET_BYTES ? text.slice(0, text.lastIndexOf("\n", MAX_BUCKET_BYTES)) : text,
        );
      }
      if (grown > 0) this.#countWritten(grown);
    } catch {
      // A full disk or a read-only git directory must not change a verdict.
    }
    this.#unsaved.clear();
  }

  #load(space: string, key: string): unknown {
    const bucket = bucketOf(space, key);
    const rows = this.#buckets.get(bucket) ?? this.#rowsOf(bucket);
    this.#buckets.set(bucket, rows);
    const row = rows.get(JSON.stringify(key)) ?? "";
    const json = row === OWN_FILE ? this.#read(ownFile(bucket, JSON.stringify(key))) : row;
    return json === "" ? undefined : JSON.parse(json);
  }

  /** The values stay text until they are asked for. */
  #rowsOf(bucket: string): Map<string, string> {
    const rows = new Map<string, string>();
    for (const row of this.#read(bucket).split("\n")) {
      const tab = row.indexOf("\t");
      if (tab > 0) rows.set(row.slice(0, tab), row.slice(tab + 1));
    }
    return rows;
  }

  #read(name: string): string {
    try {
      const content = readIfPresent(path.join(this.#folder, name));
      if (!content) return "";
      const stored = content.toString("latin1", 0, CHECKSUM_LENGTH);
      const body = content.subarray(CHECKSUM_LENGTH);
      return stored === this.#checksum(name, body) ? body.toString("utf8") : "";
    } catch {
      return "";
    }
  }

  #write(name: string, text: string): void {
    writeAtomically(path.join(this.#folder, name), this.#checksum(name, text) + text, {
      mode: OWNER_ONLY,
      fsync: false,
    });
  }

  #checksum(name: string, content: string | Buffer): string {
    return createHash("sha1").update(path.basename(this.#folder)).update(name).update(content).digest("hex");
  }

  /**
   * Adds to the count of bytes written since the last eviction, and evicts once that reaches a quarter of the limit.
   */
  #countWritten(bytes: number): void {
    const counter = path.join(this.#top, "added");
    const total = (Number(readIfPresent(counter)?.toString()) || 0) + bytes;
    const due = total > this.#limit / 4;
    fs.writeFileSync(counter, due ? "0" : String(total));
    if (due) this.#evictOldest(this.#limit * 0.75);
  }

  /** Deletes the oldest files, of any build, until the rest fit in `room` bytes. */
  #evictOldest(room: number): void {
    const files = fs.readdirSync(this.#top, { recursive: true, encoding: "utf8" }).flatMap((name) => {
      const stats = fs.statSync(path.join(this.#top, name), { throwIfNoEntry: false });
      return stats?.isFile() ? [{ name, size: stats.size, time: stats.mtimeMs }] : [];
    });
    let used = 0;
    for (const { name, size } of files.sort((a, b) => b.time - a.time)) {
      used += size;
      if (used > room) fs.rmSync(path.join(this.#top, name), { force: true });
    }
  }
}

function bucketOf(space: string, key: string): string {
  let hash = 0;
  for (let at = 0; at < key.length; at++) hash = (Math.imul(hash, 31) + key.charCodeAt(at)) | 0;
  return `${encodeURIComponent(space)}.${(Math.imul(hash, 0x9e3779b1) >>> 16) % BUCKETS}`;
}

function ownFile(bucket: string, key: string): string {
  return `${bucket}.${createHash("sha1").update(key).digest("hex")}`;
}
