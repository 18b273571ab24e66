// Lets an interrupted ranking resume without running its tests again.
//
// The ordinary cache keeps no failing run, and most runs of a ranking fail. So a ranking records all of its runs in a
// journal, which is dropped when the ranking ends.
import { randomUUID } from "node:crypto";
import type { Runner } from "../../engines/test-runner/index.js";
import type { Run } from "../../engines/test-runner/result.js";
import type { Session } from "../../gate/session.js";

export async function withJournal<T>(
  session: Session,
  runner: Runner,
  base: string,
  work: () => Promise<T>,
): Promise<T> {
  const { cache } = session.services;
  const id = cache.get<string>("ranking", base) ?? randomUUID();
  cache.set("ranking", base, id);
  runner.journal = {
    get: (key) => cache.get<Run>("ranking-runs", `${id} ${key}`),
    add(key, run) {
      cache.set("ranking-runs", `${id} ${key}`, run);
      session.save();
    },
  };
  try {
    return await work();
  } finally {
    cache.set("ranking", base, null);
  }
}
