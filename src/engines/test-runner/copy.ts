// Makes and removes scratch folders, and writes a snapshot's files into one.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { ProvisoError } from "../../base/findings/finding.js";
import { hashOf } from "../../base/text/hash.js";
import type { Snapshot } from "../../repo/snapshot.js";
import { undoOnExit } from "./cleanup.js";

const FILES_AT_ONCE = 500;
const PID_NAMESPACE = "/proc/self/ns/pid";
/** Names that git refuses to check out, though a tree can hold them. */
const UNSAFE =
  process.platform === "win32" ? /(?:^|\/)(?:\.\.?|\.git)(?:\/|$)|[\\:]/i : /(?:^|\/)(?:\.\.?|\.git)(?:\/|$)/i;
/** A tracked file here could stand in for `node` or the test runner. */
const PROGRAMS = /(?:^|\/)node_modules\/\.bin(?:\/|$)/;

export interface Scratch {
  folder: string;
  remove(): void;
}

export function scratchFolder(): Scratch {
  const folder = ownedFolder(os.tmpdir());
  return { folder, remove: undoOnExit(() => removeFolder(folder)) };
}

/** A new folder that is named for this process. Those of processes that were killed are removed first. */
export function ownedFolder(parent: string): string {
  // Containers can share a temporary folder, and a process id means nothing in another one.
  const namespace = fs.existsSync(PID_NAMESPACE) ? fs.readlinkSync(PID_NAMESPACE) : "";
  const prefix = `proviso-run-${hashOf(os.hostname(), namespace).slice(0, 6)}-`;
  for (const name of fs.readdirSync(parent)) {
    const isAbandoned = name.startsWith(prefix) && hasEnded(Number.parseInt(name.slice(prefix.length), 10));
    if (isAbandoned) removeFolder(path.join(parent, name));
  }
  return fs.realpathSync(fs.mkdtempSync(path.join(parent, `${prefix}${process.pid}-`)));
}

function hasEnded(pid: number): boolean {
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

export function removeFolder(folder: string): void {
  const remove = (): void => fs.rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  try {
    try {
      remove();
    } catch {
      // An overlay, and some tests, leave folders that even their owner may not enter.
      unlock(folder);
      remove();
    }
  } catch {
    // A command can leave what we may not remove. That is no reason to lose its verdict.
  }
}

function unlock(folder: string): void {
  if (!fs.lstatSync(folder).isDirectory()) return;
  fs.chmodSync(folder, 0o700);
  for (const name of fs.readdirSync(folder)) unlock(path.join(folder, name));
}

/** Writes the whole repository into a folder. A submodule is an empty folder, as in a fresh clone. */
export function writeTree(whole: Snapshot, top: string): void {
  const paths = whole.paths().filter((file) => !PROGRAMS.test(file));
  const unsafe = paths.find((file) => UNSAFE.test(file));
  if (unsafe !== undefined)
    throw new ProvisoError(
      "unsafe-path",
      `\`${unsafe}\` cannot be checked out to run evidence`,
      "Rename or remove it.",
    );
  const ofKind = (kind: string): string[] => paths.filter((file) => whole.entry(file)?.kind === kind);
  for (const folder of new Set([".", ...paths.map((file) => path.posix.dirname(file)), ...ofKind("submodule")]))
    fs.mkdirSync(path.join(top, folder), { recursive: true });

  const files = ofKind("file");
  for (let start = 0; start < files.length; start += FILES_AT_ONCE) {
    const batch = files.slice(start, start + FILES_AT_ONCE);
    const contents = whole.readMany(batch);
    for (const [index, file] of batch.entries()) {
      const mode = whole.entry(file)?.executable ? 0o755 : 0o644;
      fs.writeFileSync(path.join(top, file), contents[index] ?? "", { mode });
    }
  }
  // Links come last, so that nothing is written through one.
  for (const link of ofKind("symlink")) fs.symlinkSync(whole.text(link) ?? "", path.join(top, link));
}

export function isInside(folder: string, file: string): boolean {
  return file === folder || file.startsWith(folder + path.sep);
}
