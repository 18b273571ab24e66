// Runs the gate in a worker thread after each save.
import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { Report } from "../base/findings/report.js";
import { workerPath } from "../base/platform/install.js";

/** Judges one work tree at a time. If several saves of a project are waiting, only the last is judged and reported. */
export class BackgroundJudge {
  private readonly waiting = new Map<string, (report: Report | Error) => void>();
  private worker: Worker | undefined;
  private busy = false;

  request(root: string, done: (report: Report | Error) => void): void {
    this.waiting.set(root, done);
    if (!this.busy) void this.drain();
  }

  private async drain(): Promise<void> {
    this.busy = true;
    for (const [root, done] of this.waiting) {
      this.waiting.delete(root);
      const report = await this.run(root);
      if (!this.waiting.has(root)) done(report);
    }
    this.busy = false;
  }

  private async run(root: string): Promise<Report | Error> {
    // Standard output carries the protocol, so the worker gets its own.
    this.worker ??= new Worker(workerPath("verdicts"), { stdout: true }).on("error", () => {
      this.worker = undefined;
    });
    this.worker.postMessage(root);
    return once(this.worker, "message").then(
      ([report]) => report as Report,
      (error: Error) => error,
    );
  }
}
