// The standard streams by their descriptors. Node's stream objects take longer to load than a hook takes to answer.
import fs from "node:fs";
import { sleep } from "./lock.js";

/**
 * Retries a read or a write, because a pipe that another process made non-blocking answers "try again" and does not
 * wait.
 */
function withRetries(transfer: () => number): number {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code === "EOF" || code === "EPIPE") return 0;
      if (code !== "EAGAIN") throw error;
      sleep(2);
    }
  }
}

/** All of standard input; nothing if it is a terminal. */
export function readInput(): Buffer {
  const chunks: Buffer[] = [];
  while (!fs.fstatSync(0).isCharacterDevice()) {
    const chunk = Buffer.allocUnsafe(1 << 16);
    const count = withRetries(() => fs.readSync(0, chunk));
    if (count === 0) break;
    chunks.push(chunk.subarray(0, count));
  }
  return Buffer.concat(chunks);
}

/** A reader such as `head` may leave early, which is no fault. */
export function write(descriptor: number, text: string): void {
  // Only the stream knows a Windows console's encoding.
  if (process.platform === "win32") return void (descriptor === 1 ? process.stdout : process.stderr).write(text);
  const bytes = Buffer.from(text);
  let written = 0;
  while (written < bytes.length) {
    const count = withRetries(() => fs.writeSync(descriptor, bytes, written));
    if (count <= 0) return;
    written += count;
  }
}
