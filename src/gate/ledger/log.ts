// Reads and writes the ledger's files. `log.jsonl` has one entry per line. `ends.json` records the first and last
// entry, so that entries removed from either end are noticed.
import fs from "node:fs";
import path from "node:path";
import { OWNER_ONLY, readIfPresent, writeAtomically } from "../../base/platform/files.js";
import { withLock } from "../../base/platform/lock.js";
import { hashOfEntry, type LedgerEntry, parseEntry, type RecordedVerdict } from "./entry.js";

export interface Ends {
  /** Entries before this number were pruned. */
  first: number;
  last: number;
  hash: string;
}

const NEWLINE = 10;

export class Ledger {
  readonly folder: string;
  readonly #log: string;
  readonly #ends: string;

  constructor(commonDir: string) {
    this.folder = path.join(commonDir, "proviso", "ledger");
    this.#log = path.join(this.folder, "log.jsonl");
    this.#ends = path.join(this.folder, "ends.json");
  }

  /** Whole lines only: what follows the last line end was being written by a process that died. */
  lines(): string[] {
    return (readIfPresent(this.#log)?.toString() ?? "").split("\n").slice(0, -1);
  }

  entries(): LedgerEntry[] {
    return this.lines().flatMap((line) => parseEntry(line) ?? []);
  }

  /** The entries within about this many bytes of the end, and at least the last. */
  recent(bytes: number): LedgerEntry[] {
    return this.#tail(bytes).lines.flatMap((line) => parseEntry(line) ?? []);
  }

  ends(): Ends | undefined {
    try {
      const ends = JSON.parse(fs.readFileSync(this.#ends, "utf8")) as Ends;
      return Number.isInteger(ends.first) && Number.isInteger(ends.last) ? ends : undefined;
    } catch {
      return undefined;
    }
  }

  locked<T>(work: () => T): T {
    fs.mkdirSync(this.folder, { recursive: true });
    // Entries quote commit messages, and refused files are kept here.
    fs.chmodSync(this.folder, 0o700);
    return withLock(path.join(this.folder, "lock"), work);
  }

  append(verdict: RecordedVerdict): LedgerEntry {
    return this.locked(() => {
      const { lines, torn } = this.#tail(1 << 12);
      if (torn !== undefined) fs.truncateSync(this.#log, torn);
      const ends = this.ends() ?? { first: 1, last: 0, hash: "" };
      // The log is ahead of `ends` after a crash between the two writes, and behind it only if entries were removed.
      const newest = parseEntry(lines.at(-1) ?? "");
      const isPastEnds = newest && newest.number > ends.last;
      const number = isPastEnds ? newest.number : ends.last;
      const previous = isPastEnds ? newest.hash : ends.hash;
      const content = { format: 1 as const, number: number + 1, previous, ...verdict };
      const entry = { ...content, hash: hashOfEntry(content) };
      fs.appendFileSync(this.#log, `${JSON.stringify(entry)}\n`);
      fs.chmodSync(this.#log, OWNER_ONLY);
      this.#setEnds({ first: ends.first, last: entry.number, hash: entry.hash });
      return entry;
    });
  }

  /** Drops the entries before the first one made at or after a time, and returns those kept. Hold the lock. */
  dropBefore(time: number): LedgerEntry[] {
    const entries = this.entries();
    const last = entries.at(-1);
    if (!last) return [];
    const start = entries.findIndex((entry) => Date.parse(entry.time) >= time);
    const kept = start < 0 ? [] : entries.slice(start);
    this.#setEnds({ first: kept[0]?.number ?? last.number + 1, last: last.number, hash: last.hash });
    writeAtomically(this.#log, kept.map((entry) => `${JSON.stringify(entry)}\n`).join(""), { mode: OWNER_ONLY });
    return kept;
  }

  #setEnds(ends: Ends): void {
    writeAtomically(this.#ends, JSON.stringify({ format: 1, ...ends }), { mode: OWNER_ONLY, fsync: false });
  }

  /** The whole lines in about the last `wanted` bytes. `torn` is the offset at which an unfinished last line starts. */
  #tail(wanted: number): { lines: string[]; torn?: number } {
    const size = fs.statSync(this.#log, { throwIfNoEntry: false })?.size ?? 0;
    if (size === 0) return { lines: [] };
    const start = Math.max(0, size - wanted);
    const buffer = Buffer.alloc(size - start);
    const descriptor = fs.openSync(this.#log, "r");
    try {
      fs.readSync(descriptor, buffer, 0, buffer.length, start);
    } finally {
      fs.closeSync(descriptor);
    }
    const lines = buffer
      .toString()
      .split("\n")
      .slice(start > 0 ? 1 : 0, -1);
    if (lines.length === 0 && start > 0) return this.#tail(wanted * 8);
    return { lines, torn: buffer.at(-1) === NEWLINE ? undefined : start + buffer.lastIndexOf(NEWLINE) + 1 };
  }
}
