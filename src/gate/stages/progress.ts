// Tells the user what the check is waiting for: the task that has been running longest.
import type { Kind } from "../../base/findings/finding.js";
import type { Task } from "../../obligations/plan.js";

export class Progress {
  readonly #say: (text: string) => void;
  readonly #kinds = new Map<Task, Kind>();
  readonly #running = new Set<Task>();
  #done = 0;

  constructor(say: (text: string) => void) {
    this.#say = say;
  }

  expect(kind: Kind, tasks: Task[]): void {
    for (const task of tasks) this.#kinds.set(task, kind);
  }

  /** Gives the task's kind. */
  start(task: Task): Kind {
    this.#running.add(task);
    if (this.#running.size === 1) this.#tell();
    return this.#kinds.get(task) as Kind;
  }

  finish(task: Task): void {
    this.#running.delete(task);
    this.#done++;
    this.#tell();
  }

  #tell(): void {
    const [oldest] = this.#running;
    if (!oldest) return;
    const name = oldest.proof ? ` ${oldest.proof.name}` : "";
    this.#say(`${this.#kinds.get(oldest)}${name}: ${this.#done} of ${this.#kinds.size} done`);
  }
}
