// A lock between processes that a killed holder does not keep.
//
// The lock is a folder holding one file, named for its holder. It is taken by renaming a filled folder into place, which
// fails while another holder's file is there. To break it, remove that very file: two who do so at once harm nobody.
import fs from "node:fs";
import path from "node:path";

const STALE_MS = 20_000;
const MAX_WAIT_MS = 30_000;

export function sleep(milliseconds: number): void {
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, milliseconds);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function ignoringErrors(work: () => void): void {
  try {
    work();
  } catch {
    // Another process got there first.
  }
}

function breakIfAbandoned(lock: string): void {
  for (const holder of fs.readdirSync(lock)) {
    const age = Date.now() - fs.statSync(path.join(lock, holder)).mtimeMs;
    if (age > STALE_MS || !isAlive(Number.parseInt(holder, 10))) fs.unlinkSync(path.join(lock, holder));
  }
  fs.rmdirSync(lock);
}

export function withLock<T>(lock: string, work: () => T): T {
  const holder = `${process.pid}-${Math.random().toString(36).slice(2)}`;
  const mine = `${lock}.${holder}`;
  fs.mkdirSync(mine, { recursive: true });
  for (const start = Date.now(); ; sleep(2 + Math.random() * 8)) {
    try {
      fs.writeFileSync(path.join(mine, holder), "");
      fs.renameSync(mine, lock);
      break;
    } catch (error) {
      const held = ["ENOTEMPTY", "EEXIST", "EPERM"].includes((error as NodeJS.ErrnoException).code ?? "");
      if (!held || Date.now() - start > MAX_WAIT_MS) {
        fs.rmSync(mine, { recursive: true, force: true });
        throw error;
      }
      ignoringErrors(() => breakIfAbandoned(lock));
    }
  }
  try {
    return work();
  } finally {
    ignoringErrors(() => fs.unlinkSync(path.join(lock, holder)));
    ignoringErrors(() => fs.rmdirSync(lock));
  }
}
