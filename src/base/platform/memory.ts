import { Worker } from "node:worker_threads";

/**
 * Kills this process, after writing `message` to standard error, once it holds more than this many bytes. Node limits
 * only its own heap, and native code may block the main thread, so another thread keeps watch.
 */
export function killWhenMemoryExceeds(bytes: number, message: string): void {
  const watch = `setInterval(() => {
    if (process.memoryUsage.rss() < ${bytes}) return;
    require("node:fs").writeSync(2, ${JSON.stringify(message)});
    process.kill(process.pid, "SIGKILL");
  }, 10);`;
  new Worker(watch, { eval: true }).unref();
}
