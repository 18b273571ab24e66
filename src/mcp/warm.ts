// Keeps one session open across MCP calls, so that the solver and the caches stay warm.
import { Session } from "../gate/session.js";

/** A session keeps every work tree that it has seen, so it is replaced now and then. */
const CALLS_PER_SESSION = 500;

/** Runs calls one at a time in a shared session. The session caches only by content, so it never goes stale. */
export class WarmSession {
  #session: Session | undefined;
  #calls = 0;
  #queue: Promise<unknown> = Promise.resolve();

  use<T>(work: (session: Session) => T | Promise<T>): Promise<T> {
    const result = this.#queue.then(() => {
      this.#session ??= new Session();
      return work(this.#session);
    });
    // The cache is written after the answer has gone out.
    this.#queue = result
      .then(nextTurn, nextTurn)
      .then(() => (++this.#calls % CALLS_PER_SESSION === 0 ? this.#close() : this.#session?.save()));
    return result;
  }

  async close(): Promise<void> {
    await this.#queue;
    await this.#close();
  }

  async #close(): Promise<void> {
    const session = this.#session;
    this.#session = undefined;
    await session?.close();
  }
}

function nextTurn(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
